"""The suite `memory`: stored vectors, beside sqlite-vec and LanceDB.

contest     the measurements and their tables
stores      each library behind one interface
memories    the data, the questions and their exact answers
"""
