"""A session's life: created by a backend, claimed by one attempt at a time, and read once."""

import hashlib
import hmac
import re
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass

from liveness.errors import (
    Forbidden,
    MediaReused,
    NotFound,
    SessionExpired,
    SessionUsed,
    Unauthorised,
    Unavailable,
)
from liveness.sessions.evidence import Evidence
from liveness.sessions.lockouts import Lockouts, lockout_name
from liveness.sessions.record import Record
from liveness.sessions.schema import Arrival, NewSession, SessionOptions, SessionResult
from liveness.sessions.store import Store
from liveness.settings import ServerSettings
from liveness.verdict import Decision, Mode, Outcome

TOKEN_PREFIX = "lvt_"
TOKEN = re.compile(TOKEN_PREFIX + r"([0-9a-f]{32})_[0-9a-f]{48}")
JUDGING_S = 30
"""An attempt's lease lasts this much longer than its media may take to arrive."""


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@dataclass(frozen=True)
class Snapshot:
    """A record and the bytes that it was read from. A change applies only if those are still stored."""

    record: Record
    stored: bytes


class Sessions:
    def __init__(self, store: Store, settings: ServerSettings) -> None:
        self._store, self._settings = store, settings
        self.lockouts = Lockouts(store, settings)

    async def create(self, owner: str, options: SessionOptions) -> NewSession:
        if self._settings.workers > 1 and not self._settings.redis_url:
            raise Unavailable("Several workers cannot share sessions in memory. Set LIVENESS_REDIS_URL.")
        lockout = lockout_name(owner, options.lockout_key) if options.lockout_key else None
        await self.lockouts.check(lockout)
        name = secrets.token_hex(16)
        token = f"{TOKEN_PREFIX}{name}_{secrets.token_hex(24)}"
        record = Record(
            **options.model_dump(exclude={"lockout_key"}),
            id=name,
            owner=owner,
            token_digest=digest(token),
            lockout=lockout,
            expires_at=time.time() + self._settings.session_ttl_s,
            attempts_left=self._settings.session_attempts,
        )
        await self._write(None, record)
        return NewSession(id=name, token=token, expires_at=record.result().expires_at, mode=record.mode)

    async def read(self, owner: str, name: str, *, remove: bool = False) -> SessionResult:
        """Another key's session looks like no session. Of simultaneous removals, one gets the result."""
        found = await self._load(name)
        if found and hmac.compare_digest(found.record.owner, owner):
            if not remove:
                return found.record.result()
            if taken := await self._store.take(f"session:{name}"):
                return Record.model_validate_json(taken).result()
        raise NotFound("This key has no such session. It may have expired, or its result may be spent.")

    async def find(self, token: str) -> Snapshot:
        parts = TOKEN.fullmatch(token)
        found = await self._load(parts[1]) if parts else None
        if not found or not hmac.compare_digest(found.record.token_digest, digest(token)):
            raise Unauthorised("The key or token is not known. Send an API key, or a current session's token.")
        return found

    async def claim(self, found: Snapshot, mode: Mode | None, arrival: Arrival) -> Snapshot:
        """Begin an attempt. It is spent now, so that a crash cannot give it back."""
        record = found.record
        if record.status == "expired":
            raise SessionExpired("The session has expired. Ask the backend for a new one.")
        if mode and mode != record.mode:
            raise Forbidden(f"This session is for the {record.mode} check.")
        if arrival == "upload" and not record.allow_upload:
            raise Forbidden("This session takes a stream only. The backend can create one with `allow_upload`.")
        if record.status == "pending":
            await self.lockouts.check(record.lockout)
            wait = self._settings.max_stream_s if arrival == "stream" else self._settings.upload_timeout_s
            changes = {"attempts_left": record.attempts_left - 1, "busy_until": time.time() + wait + JUDGING_S}
            if claim := await self._write(found, record.model_copy(update=changes)):
                return claim
        raise SessionUsed("The session is in use or finished. Ask the backend for a new one.")

    async def release(self, claim: Snapshot) -> None:
        """Give back an attempt from which the client learnt nothing. After `settle`, this changes nothing."""
        changes = {"attempts_left": claim.record.attempts_left + 1, "busy_until": 0}
        with suppress(Unavailable):
            await self._write(claim, claim.record.model_copy(update=changes))

    async def settle(self, claim: Snapshot, evidence: Evidence, arrival: Arrival) -> Outcome:
        """Store the verdict. The client hears of it only after that."""
        record, verdict = claim.record, evidence.verdict
        await self.lockouts.check(record.lockout)
        if evidence.judged:
            keys = [f"media:{mark}" for mark in (*evidence.judged, *evidence.also_sent)]
            before = await self._store.mark(keys, record.id.encode(), self._settings.media_ttl_s)
            if set(before[: len(evidence.judged)]) - {None, record.id.encode()}:
                raise MediaReused("This media was already judged in another session. Capture it afresh.")
        if verdict.decision == Decision.SPOOF:
            await self.lockouts.add_spoof(record.lockout)
        left = record.attempts_left if verdict.decision == Decision.RETRY else 0
        changes = {"verdict": verdict, "received_by": arrival, "face_jpeg": evidence.face_jpeg}
        if not await self._write(claim, record.model_copy(update={**changes, "attempts_left": left, "busy_until": 0})):
            raise SessionUsed("The session ended before its verdict. Ask the backend for a new one.")
        return Outcome(decision=verdict.decision, reasons=verdict.reasons, attempts_left=left)

    async def _load(self, name: str) -> Snapshot | None:
        stored = await self._store.get(f"session:{name}")
        return Snapshot(Record.model_validate_json(stored), stored) if stored else None

    async def _write(self, before: Snapshot | None, record: Record) -> Snapshot | None:
        open_for = 0 if record.status == "complete" else max(record.expires_at, record.busy_until) - time.time()
        stored, ttl_s = record.encoded(), max(0, open_for) + self._settings.result_ttl_s
        written = await self._store.swap(f"session:{record.id}", before.stored if before else None, stored, ttl_s)
        return Snapshot(record, stored) if written else None
