import json
import os
import re
import subprocess
import sys

import pytest

from helpers.servers import environment


@pytest.fixture
def site(tmp_path, captures):
    captures(tmp_path / "site/live", 3, 1.0)
    captures(tmp_path / "site/attack/print", 4, 0.5)
    return tmp_path / "site"


def test_the_report_keeps_names_as_text_and_loads_nothing(site, cli, models, tmp_path):
    (site / "broken.jpg").write_text("not a picture")
    rows = ["live/0.jpg;attack;<b>door;<i>$screen{{7*7}}", "live/1.jpg;live;<B>Door", "attack/print/0.jpg;live;gate"]
    (table := site / "labels.csv").write_text("\n".join(["path;label;source;attack_kind", *rows, "broken.jpg;attack"]))
    result = cli("evaluate", table, "--json", "--models", models, "--report", report := tmp_path / "report.html")
    found, page = json.loads(result.stdout), report.read_text()
    assert (found["overall"]["attacks"], found["overall"]["unreadable"]) == (2, 1)
    assert (found["overall"]["apcer"]["value"], list(found["by_source"])) == (1, ["(none)", "<b>door", "gate"])
    for text in ("DET curves", "live/0.jpg", "broken.jpg", "APNRR", "&lt;b&gt;door", "&lt;i&gt;$screen{{7*7}}"):
        assert text in page
    assert not re.search(r'<img|<b>|<i>|<script|src=|href="[^#]|url\([^#]', page)
    assert "BPNRR" in cli("evaluate", table, "--faces", "--models", models, "--report", report).stdout
    assert "data:image/jpeg" in report.read_text()


def test_every_file_in_a_folder_is_judged_or_listed(site, cli, models, captures, tmp_path):
    captures(tmp_path / "elsewhere", 2, 0.5)
    (site / "attack/screen").symlink_to(tmp_path / "elsewhere")
    (site / "live/0.jpg").rename(site / "live/0.jfif")
    (site / "live/1.jpg").rename(site / os.fsdecode(b"live/caf\xe9.dat"))
    result = cli("evaluate", site, "--json", "--models", models, "--report", report := tmp_path / "report.html")
    found = json.loads(result.stdout)
    assert (found["overall"]["live"], found["overall"]["attacks"]) == (2, 6)
    assert list(found["skipped"]) == [f"{site}/live/caf\\xe9.dat"]
    assert ".dat. Its suffix" in result.stderr
    assert "caf\\xe9.dat" in report.read_text()


@pytest.mark.parametrize("name", ["labels.csv", "link.html", "live/0.jpg"])
def test_a_report_overwrites_no_input(site, cli, name):
    (table := site / "labels.csv").write_text("path,label\nlive/0.jpg,live\n")
    (site / "link.html").symlink_to(table)
    before = (site / name).read_bytes()
    result = cli("evaluate", table, "--report", site / name)
    assert (result.exit_code, (site / name).read_bytes()) == (2, before)
    assert "not an earlier report" in result.stderr


@pytest.mark.parametrize("row", ["live/0.jpg,live", "attack/print/0.jpg,attack", "labels.csv,attack"])
def test_one_file_is_enough_for_a_report(site, cli, models, row):
    (table := site / "labels.csv").write_text(f"path,label\n{row}\n")
    assert cli("evaluate", table, "--models", models, "--report", site / "report.html").exit_code == 0
    assert ("<svg" in (site / "report.html").read_text()) == ("jpg" in row)


def test_serving_and_checking_load_no_library_of_the_report(site):
    program = """
import sys
import liveness.server
from liveness.cli import app
app(["check", sys.argv[1]], standalone_mode=False)
print(sorted({"jinja2", "matplotlib", "scipy"} & set(sys.modules)))
"""
    command = [sys.executable, "-c", program, "live/0.jpg"]
    printed = subprocess.run(command, cwd=site, env=environment(), capture_output=True, text=True, check=True).stdout
    assert ("0.jpg" in printed, printed.splitlines()[-1]) == (True, "[]")
