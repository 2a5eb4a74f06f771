"""Who is calling: a backend with a key, or a client with a session's token."""

import hmac
import ipaddress
import time
from dataclasses import dataclass

from liveness.errors import RateLimited, Unauthorised
from liveness.sessions.lifecycle import TOKEN_PREFIX, Sessions, Snapshot, digest
from liveness.sessions.store import Store
from liveness.settings import ServerSettings


@dataclass(frozen=True)
class KeyHolder:
    """`owner` is the key's digest. It is empty on a server without keys."""

    owner: str


Caller = KeyHolder | Snapshot


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def bearer(header: str | None) -> str:
    scheme, _, credential = (header or "").partition(" ")
    return credential.strip() if scheme.lower() == "bearer" else ""


class Access:
    def __init__(self, settings: ServerSettings, store: Store, sessions: Sessions) -> None:
        self._settings, self._store, self._sessions = settings, store, sessions
        self._keys = [digest(key.get_secret_value()) for key in settings.api_keys]

    async def identify(self, credential: str) -> Caller:
        """Each call counts toward the caller's rate limit."""
        if credential.startswith(TOKEN_PREFIX):
            found = await self._sessions.find(credential)
            await self._count(found.record.id, self._settings.session_requests_per_minute)
            return found
        return await self.backend(credential)

    async def backend(self, credential: str) -> KeyHolder:
        holder = self.check_key(credential)
        if holder.owner:
            await self._count(holder.owner, self._settings.key_requests_per_minute)
        return holder

    def check_key(self, credential: str) -> KeyHolder:
        """Needs no store, so that metrics can be read while Redis is down."""
        if credential.startswith(TOKEN_PREFIX):
            raise Unauthorised("A session's token cannot do this. Call it from the backend, with an API key.")
        if not self._keys:
            return KeyHolder("")
        given = digest(credential)
        if not sum(hmac.compare_digest(given, key) for key in self._keys):
            raise Unauthorised("The API key is missing or not known. Send `Authorization: Bearer KEY`.")
        return KeyHolder(given)

    async def _count(self, name: str, limit: int) -> None:
        minute, second = divmod(int(time.time()), 60)
        if await self._store.count(f"rate:{name}:{minute}", 60) > limit:
            raise RateLimited(f"The limit is {limit} requests a minute. Wait for the next minute.", 60 - second)
