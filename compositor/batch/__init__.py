"""One scene and many rows give a folder of pictures.

`rows` turns a table, a folder or Python's dicts into overrides. `planning` makes a `Task` of each row and hands the
tasks to an `Executor`, which calls a `Worker` on them wherever it likes. `run` takes the outcomes to a folder, as
`compositor.jobs` takes them to the store. A worker only adds a hidden file. `folder` alone names, replaces and deletes
files, and `ledger` is its proof of which are a batch's.
"""
