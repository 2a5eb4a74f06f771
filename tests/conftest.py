import pytest

from helpers.servers import running_server
from liveness import Checker
from liveness.media.encode import encode_clip
from liveness.render.samples import PORTRAIT, approach_frames


@pytest.fixture(scope="session")
def checker():
    return Checker()


@pytest.fixture(scope="session")
def still():
    return PORTRAIT.read_bytes()


@pytest.fixture(scope="session")
def frames():
    return list(approach_frames())


@pytest.fixture(scope="session")
def clip(frames):
    return encode_clip(frames)


@pytest.fixture(scope="session")
def server():
    with running_server() as started:
        yield started
