"""Helper processes for batches and the service, since the Python of one process runs on one core at a time.

`multiprocessing` would run the caller's script again, and its pools cannot call off work that has begun.
"""
