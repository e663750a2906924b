"""For load balancers and supervisors."""

from typing import Literal

from compositor.api.parameters import TheService
from fastapi import APIRouter
from pydantic import BaseModel

from compositor.queries import Adapter

router = APIRouter(tags=["Health"])


class Alive(BaseModel):
    status: Literal["ok"] = "ok"


class Ready(Alive):
    adapter: Adapter


@router.get("/healthz")
async def healthz() -> Alive:
    """The process is alive. This waits for nothing."""
    return Alive()


@router.get("/readyz")
def readyz(service: TheService) -> Ready:
    """It can draw and store; 503 if not."""
    return Ready(adapter=service.check())
