"""The manual's commands and recipes, run against a real server."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

import slgpn
from slgpn.records.assets import Sensor
from slgpn.settings import Settings
from tests.support.machine import RATE, recording
from tests.support.server import ROOT, environment

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RECIPES = {
    "diagnose.sh": ("curl", "sh"),
    "Diagnose.java": ("javac", "java"),
    "diagnose.mjs": ("node", "node"),
}


def blocks(page, language, url):
    found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M)
    return "\n".join(found).replace("http://127.0.0.1:8000", url).replace(".venv/bin/", "")


def shell(script, folder, **settings):
    program = f'slgpn() {{ "{sys.executable}" -m slgpn "$@"; }}\n{script}'
    variables = environment(data_dir=folder / "unused", **settings)
    result = subprocess.run(
        ["bash", "-ec", program], cwd=folder, env=variables, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr[-2000:]
    return result.stdout


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_the_readme_leads_to_a_diagnosis(server, tmp_path):
    answer = json.loads(shell(blocks("README.md", "sh", server.url), tmp_path).splitlines()[-1])
    assert (answer["condition"], answer["fault_class"], answer["evidence"]["location"]) == (
        "fault",
        "outer",
        "outer",
    )


def test_the_guide_goes_as_it_says(server, client, tmp_path):
    shell(blocks("docs/guide.md", "sh", server.url), tmp_path, url=server.url)
    readings = client.history.page("wtg07-gen-de").diagnoses[::-1]
    assert [(r.status, r.state) for r in readings[-3:]] == [
        ("unknown", s) for s in ("normal", "warning", "alarm")
    ]
    actions = [revision.action for revision in client.catalogs.revisions("generator-de")[::-1]]
    assert actions == ["create", "baseline", "enroll", "promote", "reset"]
    answer = client.diagnose(slgpn.read(next(tmp_path.glob("later/*.npz"))), catalog="generator-de")
    assert (answer.model, answer.fault_class) == ("field:1", "outer race")
    assert (tmp_path / "worn.png").stat().st_size > 10_000


def test_the_python_example(server, capsys):
    exec(blocks("docs/integration.md", "python", server.url), {})
    assert capsys.readouterr().out == "outer race\nhealthy\n"


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_recipe_gets_its_reading_stored(server, client, catalog, tmp_path, recipe):
    needed, program = RECIPES[recipe]
    if not shutil.which(needed):
        pytest.skip(f"{needed} is not installed")
    client.assets.put([Sensor(asset := f"{catalog} & co", catalog, RATE)])
    recording("outer", 100).samples.tofile(file := tmp_path / "samples")
    command = [program, ROOT / "docs/recipes" / recipe, asset, "2026-03-01T01:00:00+01:00", file]
    variables = os.environ | {"SLGPN_URL": server.url, "SLGPN_API_KEY": "unused"}
    answer = json.loads(subprocess.check_output(command, env=variables))
    assert (answer["fault_class"], answer["asset"], answer["stored"]) == ("outer", asset, True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_setting_is_in_the_manual():
    page = (ROOT / "docs/operations.md").read_text()
    assert [name for name in Settings.model_fields if f"`{name.upper()}`" not in page] == []
