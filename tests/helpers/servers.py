"""Real server processes on loopback."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

BIN = Path(sys.executable).parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def environment(**settings):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("LIVENESS_")}
    return inherited | {f"LIVENESS_{name.upper()}": str(value) for name, value in settings.items()}


def run_cli(*arguments, command="liveness", **settings):
    return subprocess.run(
        [BIN / command, *map(str, arguments)], env=environment(**settings), capture_output=True, text=True, timeout=300
    )


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)


@contextmanager
def running(command, **options):
    """The process, and a function that reads what it has printed."""
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=subprocess.STDOUT, **options)
        try:
            yield process, Path(log.name).read_text
        finally:
            process.terminate()
            try:
                process.wait(20)
            finally:
                process.kill()


@dataclass
class Server:
    process: subprocess.Popen
    log: object
    port: int
    http: httpx.Client

    def answers(self, path="/healthz"):
        assert self.process.poll() is None, self.log()
        try:
            return self.http.get(path).status_code == 200
        except httpx.TransportError:
            return False


@contextmanager
def running_server(**settings):
    port = free_port()
    with (
        running([BIN / "liveness", "serve", "--port", port], env=environment(**settings)) as (process, log),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as http,
    ):
        server = Server(process, log, port, http)
        wait_until(server.answers)
        yield server
