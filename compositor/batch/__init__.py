"""One scene and many rows give a folder of pictures.

`rows` turns a table, a folder or Python's dicts into overrides. `run` makes a `Task` of each row and hands the
tasks to an `Executor`, which calls a `Worker` on them wherever it likes. A worker only adds a hidden file. `folder`
alone names, replaces and deletes files, and `ledger` is its proof of which are a batch's.
"""
