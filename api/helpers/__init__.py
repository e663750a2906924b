"""More processes for requests that store nothing, since the Python of one process runs on one core at a time.

The worker keeps the port, the keys, the queue, the log and the stored scenes' caches, so every limit and count stays
in one place. A helper runs the same routes, on requests that have had their turn there.
"""
