"""Clients for a running service. They load neither wgpu nor FastAPI."""

from compositor.client.asynchronous import AsyncBoard, AsyncClient
from compositor.client.blocking import Client

__all__ = ["AsyncBoard", "AsyncClient", "Client"]
