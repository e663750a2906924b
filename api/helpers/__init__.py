"""More processes for requests that store nothing, since the Python of one process runs on one core at a time.

The worker keeps the port, the keys, the queue, the log and the stored scenes' caches, so every limit and count stays
in one place. A helper runs a route's function, once the worker has read its request and given it a turn.
"""
