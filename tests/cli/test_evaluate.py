import re
import subprocess
import sys
from html.parser import HTMLParser

import pytest

from slgpn.evaluation.manifest import write_manifest
from tests.support.bundles import variant
from tests.support.machine import recording
from tests.support.manifests import entries
from tests.support.server import environment

MARKUP = "<script>alert(1)</script> [red]&"


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    rows = [
        (label, recording(kind, seed, 0.1), f"{MARKUP}{seed % 2}")
        for kind, label in (("normal", "normal"), ("outer", MARKUP))
        for seed in range(16)
    ]
    return write_manifest(entries(*rows), tmp_path_factory.mktemp("site"))


@pytest.fixture(autouse=True)
def _in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, text):
        self.texts.append(text.strip())


def test_it_prints_the_figures_the_skips_and_the_verdict(run, manifest):
    shown = run("evaluate", manifest)
    assert re.search(r"Other condition +[\d.]+ \(\d+/32\).*\n +baseline", shown.out)
    assert "Skipped: Other bearing. It needs the manifest's `bearing_id`" in shown.out
    assert "Will it work?" in shown.out
    assert "Evaluating" in shown.err


def test_the_report_stands_alone_and_keeps_labels_as_text(run, manifest, tmp_path):
    run("evaluate", manifest)
    page = Page(tmp_path / "evaluation.html")
    assert "svg" in page.tags
    assert not page.tags & {"script", "link", "img", "iframe"}
    assert not page.attributes & {"src", "href"}
    assert not any("url(" in text or "@import" in text for text in page.texts)
    assert MARKUP in page.texts


def test_json_repeats_for_a_seed_and_replaces_an_earlier_report(run, manifest):
    first, second = (run("evaluate", manifest, "--json", "--seed", 3).json() for _ in range(2))
    assert first == second
    same = first["protocols"][0]
    assert same["model"]["accuracy"]["total"] == same["baseline"]["accuracy"]["total"] == 16


def test_a_file_that_is_no_report_is_never_replaced(run, manifest):
    before = manifest.read_bytes()
    assert "not an evaluation report" in run("evaluate", manifest, "--out", manifest, code=1).err
    assert manifest.read_bytes() == before


def test_a_bundle_or_a_registered_model_is_evaluated(run, manifest, tmp_path):
    (bundle := tmp_path / "field.slgpn").write_bytes(variant("field"))
    assert run("evaluate", manifest, "--bundle", bundle, "--json").json()["model"] == "field:1"
    run("models", "register", bundle, "--name", "site")
    assert run("evaluate", manifest, "--model", "site", "--json").json()["model"] == "site:1"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--bundle", "a", "--model", "b"], "not both"),
        (["--model", "absent:1"], "No model 'absent:1'"),
        (["--segment", "nan"], "in seconds"),
        (["--out", "."], "not a regular file"),
    ],
)
def test_bad_options_name_the_cause(run, manifest, options, cause):
    assert cause in run("evaluate", manifest, *options, code=1).err


def test_it_needs_no_torch(manifest, tmp_path):
    script = "import sys; sys.modules['torch'] = None; from slgpn.cli.main import main; main()"
    command = [sys.executable, "-c", script, "evaluate", manifest]
    subprocess.run(command, env=environment(), check=True, capture_output=True)
    assert (tmp_path / "evaluation.html").exists()
