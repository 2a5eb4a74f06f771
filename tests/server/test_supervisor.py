import os
import re
import shutil
import signal
import socket
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from helpers.servers import BIN, ROOT, free_port, listens, run_cli, running_server, wait_until


def workers_of(server):
    children = Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children").read_text().split()
    return [int(pid) for pid in children if "spawn_main" in Path(f"/proc/{pid}/cmdline").read_text()]


def sockets_of(pid):
    return sum(os.path.realpath(fd).count("socket:") for fd in Path(f"/proc/{pid}/fd").iterdir())


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def test_workers_share_a_burst_need_no_temporary_folder_and_end_with_a_killed_parent(tmp_path):
    command = ["env", f"TMPDIR={tmp_path}", BIN / "liveness", "serve"]
    with running_server(command, workers=2, profile="fast") as server, ExitStack() as stack:
        wait_until(lambda: server.log().count("Serving") == 2)
        workers = workers_of(server)
        assert not list(tmp_path.glob("liveness*"))
        metrics = Path(re.search(r"/\S+/liveness-\w+", Path(f"/proc/{workers[0]}/maps").read_text())[0])

        os.kill(workers[0], signal.SIGSTOP)
        before = sockets_of(workers[1])
        burst = [stack.enter_context(socket.create_connection(("127.0.0.1", server.port))) for _ in range(60)]
        os.kill(workers[0], signal.SIGCONT)
        for connection in burst:
            connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert Counter(connection.recv(12) for connection in burst) == {b"HTTP/1.1 200": 60}
        assert 10 < sockets_of(workers[1]) - before < 50

        server.process.kill()
        wait_until(lambda: not any(map(is_running, workers)))
        assert not listens(server.port)
        assert not metrics.exists()


def test_workers_that_cannot_start_stop_the_server_with_the_cause_said_once(tmp_path):
    shutil.copy(ROOT / "models/manifest.json", tmp_path)
    result = run_cli("serve", "--workers", 2, models=tmp_path, port=free_port(), grpc_port=free_port())
    assert (result.returncode, result.stderr.count("\n"), ".onnx" in result.stderr) == (2, 1, True), result.stderr
