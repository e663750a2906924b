"""The cards script behind signed links, in Compositor's server and framework, with nothing else.

It takes that script's arguments, and then the secret. It draws on its event loop, so start one for each core.
"""

import base64
import hmac
import io
import json
import socket
import sys

import uvicorn
from cards_pillow import QUICKEST, drawn
from fastapi import FastAPI, Response

app, secret = FastAPI(), sys.argv[4].encode()


@app.get("/v1/links/{signature}/{variant}")
async def follow(signature: str, variant: str) -> Response:
    if not hmac.compare_digest(_decoded(signature), hmac.digest(secret, variant.encode(), "sha256")):
        return Response(status_code=403)
    document, format = variant.split(".")
    overrides, file = json.loads(_decoded(document))["overrides"], io.BytesIO()
    row = {f"{layer}.{field}": value for layer, patch in overrides.items() for field, value in patch.items()}
    drawn(row).save(file, format, **QUICKEST)
    return Response(file.getvalue(), media_type=f"image/{format}")


def _decoded(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "==")


with socket.create_server(("127.0.0.1", 0)) as listener:
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", http="httptools")).run([listener])
