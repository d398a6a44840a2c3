"""An agent's memory, as SQL over one stored table. Each part depends only on those after it.

agent_memory    the class `Memory`
additions       what is added, as one Arrow table
conditions      a mapping of values, as a WHERE clause with parameters
schema          the table's columns, and how new values change them
metadata        Python's values as Arrow columns
embeddings      vectors as one checked matrix
refusal         the error for a bad argument
"""

from kote.memory.agent_memory import Memory

__all__ = ["Memory"]
