"""One module for each part of the API. A route reads its request, calls the service, and writes the reply.

Routes are plain functions, which FastAPI runs on worker threads. Only the body is read on the event loop.
"""
