"""Lock-outs after repeated spoofs."""

import hashlib
import math

from liveness.errors import LockedOut
from liveness.sessions.store import Store
from liveness.settings import ServerSettings


def lockout_name(owner: str, lockout_key: str) -> str:
    """One backend's lock-outs never touch another's."""
    return "lockout:" + hashlib.sha256(f"{owner}:{lockout_key}".encode()).hexdigest()


class Lockouts:
    """Spoofs are forgotten `lockout_s` after the latest. A name of None is never locked out."""

    def __init__(self, store: Store, settings: ServerSettings) -> None:
        self._store, self._limit, self._seconds = store, settings.lockout_spoofs, settings.lockout_s

    async def check(self, name: str | None) -> None:
        if name and int(await self._store.get(name) or 0) >= self._limit:
            raise LockedOut(
                f"Too many spoofs. The lock-out ends within {self._seconds:g} s, or the backend can lift it.",
                math.ceil(self._seconds),
            )

    async def add_spoof(self, name: str | None) -> None:
        if name:
            await self._store.count(name, self._seconds)

    async def lift(self, name: str) -> None:
        await self._store.take(name)
