"""What a database holds, and who may change it. Each part depends only on those after it.

opening              the database that a name stands for
transactions         one connection's transaction, and its turn to write
stored_database      a catalog in a folder
stored_definitions   its tables and views as JSON
database             a catalog that connections share
entries              tables and views, and a catalog of them as a value
"""
