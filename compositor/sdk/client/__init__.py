"""Clients for a running service. They load neither wgpu nor FastAPI."""

from compositor.sdk.client.asynchronous import AsyncBoard, AsyncClient, AsyncJob
from compositor.sdk.client.blocking import Client

__all__ = ["AsyncBoard", "AsyncClient", "AsyncJob", "Client"]
