"""A door's backend. Run it with `uvicorn backend:app --port 9000`."""

import base64
import os

from fastapi import FastAPI, HTTPException

from liveness import Decision, LivenessError
from liveness.client import AsyncClient, SessionOptions

app = FastAPI()
liveness = AsyncClient(os.environ.get("LIVENESS_URL", "http://127.0.0.1:8000"), os.environ.get("LIVENESS_API_KEY"))


def recognise(face_jpeg: bytes, badge: str) -> bool:
    """Compare the face with the badge holder's enrolled one. Until you put your recogniser here, nobody gets in."""
    return False


@app.post("/entries")
async def begin(badge: str, can_lean_in: bool = True) -> dict[str, str]:
    options = SessionOptions(mode="cooperative" if can_lean_in else "passive", reference=badge, lockout_key=badge)
    try:
        session = await liveness.create_session(options)
    except LivenessError as error:
        raise HTTPException(error.status, error.code) from None
    return {"id": session.id, "token": session.token}


@app.post("/entries/{session_id}")
async def finish(session_id: str) -> dict[str, bool]:
    """Nothing that the kiosk says is trusted: the verdict, the face and the badge all come from the session."""
    try:
        result = await liveness.finish_session(session_id)
    except LivenessError as error:
        raise HTTPException(error.status, error.code) from None
    if not (result.verdict and result.verdict.decision == Decision.LIVE and result.face_jpeg and result.reference):
        return {"live": False, "open": False}
    return {"live": True, "open": recognise(base64.b64decode(result.face_jpeg), result.reference)}
