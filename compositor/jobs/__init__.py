"""A job is a batch whose rows and pictures are in the store, so that it outlives its caller and its process.

`desk` takes jobs and answers for them. `dispatcher` leases one at a time and hands it to a process that does
`running`. `webhooks` tells of their ends, and `archive` makes a zip of their files.
"""
