"""Plain FastAPI with a pydantic body. The route is async, which is its faster form here."""

from fastapi import FastAPI
from pydantic import BaseModel

from benchmarks.peers.models import chosen

app, model = FastAPI(), chosen()


class Window(BaseModel):
    signal: list[float]
    sample_rate: float


@app.post("/diagnose")
async def diagnose(window: Window):
    return model([window.signal])[0]
