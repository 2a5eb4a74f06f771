import re
import subprocess

import pytest

from helpers.servers import ROOT
from liveness.errors import ConfigurationError
from liveness.settings import ServerSettings, Settings, load_settings

SERVICE_LINKS = {
    "SERVICE_HOST": "10.0.0.1",
    "SERVICE_PORT": "80",
    "SERVICE_PORT_HTTP": "80",
    "PORT": "tcp://10.0.0.1:80",
    "PORT_80_TCP": "tcp://10.0.0.1:80",
    "PORT_80_TCP_PROTO": "tcp",
    "PORT_80_TCP_PORT": "80",
    "PORT_80_TCP_ADDR": "10.0.0.1",
}


@pytest.mark.parametrize("kind", [Settings, ServerSettings])
@pytest.mark.parametrize(
    ("typo", "meant"),
    [
        ("LIVENESS_OPERATING_PIONT", "OPERATING_POINT"),
        ("liveness_profle", "PROFILE"),
        ("LIVENESS_KEY_FILE", "KEYS_FILE"),
        ("LIVENESS_GPRC_PORT", "GRPC_PORT"),
    ],
)
def test_a_misspelt_setting_is_refused_with_the_nearest(monkeypatch, kind, typo, meant):
    monkeypatch.setenv(typo, "private")
    with pytest.raises(ConfigurationError, match=rf"^{typo} is not a setting. The nearest is LIVENESS_{meant}\.$"):
        load_settings(kind)


def test_a_program_that_embeds_the_library_keeps_its_own_variables(monkeypatch):
    monkeypatch.setenv("LIVENESS_PROBE_PATH", "/healthz")
    assert load_settings(Settings).operating_point == "balanced"
    with pytest.raises(ConfigurationError, match="LIVENESS_PROBE_PATH"):
        load_settings(ServerSettings)


def test_what_kubernetes_sets_is_no_typo_and_moves_no_port(monkeypatch):
    for service in ("LIVENESS", "LIVENESS_GRPC", "LIVENESS_REDIS"):
        for name, value in SERVICE_LINKS.items():
            monkeypatch.setenv(f"{service}_{name}", value)
    settings = load_settings(ServerSettings)
    assert (settings.port, settings.grpc_port) == (8000, 50051)


def test_no_variable_that_the_project_names_is_taken_for_a_typo(monkeypatch):
    places = [
        "service",
        "training",
        "examples",
        "docs",
        "k8s",
        "README.md",
        "Dockerfile",
        *ROOT.glob("docker-compose*"),
    ]
    found = subprocess.check_output(["grep", "-rhoIE", r"LIVENESS_[A-Z_]*[A-Z]\b", *places], cwd=ROOT, text=True)
    for name in set(found.split()):
        monkeypatch.setenv(name, "")
    assert load_settings(ServerSettings).keyless


def test_every_setting_is_documented():
    documented = re.findall(r"`([A-Z_]+)`", (ROOT / "docs/settings.md").read_text())
    assert not {name.upper() for name in ServerSettings.model_fields} - set(documented)


def test_a_given_value_beats_the_environment_and_an_empty_variable_is_unset(monkeypatch):
    monkeypatch.setenv("liveness_max_clip_s", "7")
    monkeypatch.setenv("LIVENESS_PROFILE", "")
    assert (Settings().max_clip_s, Settings().profile, Settings(max_clip_s=9).max_clip_s) == (7, None, 9)
