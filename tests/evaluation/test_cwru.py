import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from scipy.io import savemat
from typer.testing import CliRunner

from benchmarks.sample_files import written
from slgpn.cli.main import app
from slgpn.errors import Conflict, Unavailable
from slgpn.evaluation import cwru
from slgpn.evaluation.manifest import OPTIONAL, REQUIRED, read_manifest
from slgpn.signals.files.sheets import read_rows


def stand_in(source):
    arrays = {source.channel: np.arange(9.0) + source.number, "X000_FE_time": np.ones(9)}
    return written(lambda file: savemat(file, arrays))


@pytest.fixture
def site(monkeypatch):
    """A local server with small stand-ins for the 40 files."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(name := self.path.removeprefix("/"))
            self.send_response(200 if name in server.files else 404)
            self.end_headers()
            self.wfile.write(server.files.get(name, b""))

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked = {each.path: stand_in(each) for each in cwru.SOURCES}, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        sums = {n: hashlib.sha256(server.files[f"{n}.mat"]).hexdigest() for n in cwru.SHA256}
        server.fetch = lambda folder: cwru.fetch(folder, url=server.url, checksums=sums, retries=0)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_the_manifest_gives_ten_classes_at_four_loads_and_their_true_rates(site, tmp_path):
    entries = read_manifest(site.fetch(tmp_path / "new"))
    assert len({(entry.label, entry.condition) for entry in entries}) == len(entries) == 40
    for entry in entries:
        assert entry.recording.sample_rate == (48_000 if entry.label == "normal" else 12_000)
        assert f"{entry.recording.samples[0]:.0f}.mat" == entry.path


def test_a_broken_off_fetch_goes_on_where_it_stopped(site, tmp_path):
    held_back = site.files.pop("121.mat")
    with pytest.raises(Unavailable, match=r"121.mat cannot be fetched \(404\)"):
        site.fetch(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["118.mat", "119.mat", "120.mat"]
    site.files["121.mat"] = held_back
    site.fetch(tmp_path)
    assert len(site.asked) == 41


@pytest.mark.parametrize("name", ["118.mat", "98.mat"], ids=["pinned", "unpinned"])
def test_a_wrong_file_is_not_kept(site, tmp_path, name):
    site.files[name] = site.files[name][:-20]
    with pytest.raises(Unavailable, match="did not send the published file"):
        site.fetch(tmp_path)
    assert not (tmp_path / name).exists()
    assert not (tmp_path / "manifest.csv").exists()


@pytest.mark.parametrize("name", ["manifest.csv", "118.mat"])
def test_other_files_are_not_overwritten(site, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(Conflict, match=name):
        site.fetch(tmp_path)
    assert (tmp_path / name).read_text() == "mine"


def test_the_command_fetches_the_published_files_and_labels_them(site, tmp_path, real_data):
    for number in cwru.SHA256:
        folder = real_data / ("formats/mat" if number == 97 else "cwru")
        site.files[f"{number}.mat"] = (folder / f"{number}.mat").read_bytes()
    arguments = ["datasets", "fetch", "cwru", "--out", str(tmp_path), "--url", site.url, "--json"]
    answer = json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)
    assert answer["unpinned"] == ["98.mat", "99.mat", "100.mat"]

    def facts(folder):
        data = (folder / "manifest.csv").read_bytes()
        rows = read_rows(data, required=REQUIRED, optional=OPTIONAL)
        return [{**row.cells, "path": None, "sample_rate": None} for row in rows]

    assert facts(tmp_path) == facts(real_data / "cwru")
