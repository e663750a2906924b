"""OpenCV behind the same server and framework as Compositor's, with nothing else."""

import socket
from pathlib import Path

import cv2
import uvicorn
from fastapi import FastAPI, Response

from benchmarks.contenders.opencv import OpenCV
from benchmarks.workloads import Piece

app, painter = FastAPI(), OpenCV()
cv2.setNumThreads(1)  # The requests themselves fill the cores.


@app.post("/")
def composite(job: dict) -> Response:
    pieces = [Piece(**each | {"file": Path(each["file"])}) for each in job["pieces"]]
    return Response(painter.encode(painter.draw(job["size"], pieces), job["format"]).tobytes())


with socket.create_server(("127.0.0.1", 0)) as listener:
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
