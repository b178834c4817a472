import os
import sys
import uuid
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import orjson
import pytest
from hypothesis import settings

import slgpn
from slgpn.registry.registry import Registry
from slgpn.settings import Settings
from tests.support.machine import recordings
from tests.support.server import Server

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_settings_of_the_user(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith("SLGPN_") and not name.startswith("SLGPN_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SLGPN_DATA_DIR", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings: cwru, cwru-fan-end, hit, uestc and formats."""
    folder = os.environ.get("SLGPN_TEST_DATA")
    if not folder:
        pytest.skip("SLGPN_TEST_DATA does not name the folder of real recordings")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def postgres():
    programs = os.environ.get("SLGPN_TEST_POSTGRES")
    if not programs:
        pytest.skip("SLGPN_TEST_POSTGRES does not name the folder that holds initdb")
    from tests.support.postgres import Postgres

    with closing(Postgres(programs)) as cluster:
        yield cluster


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/registry.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def open_registry():
    """Opens registries with the given settings, and closes them afterwards."""
    with ExitStack() as stack:
        yield lambda **given: stack.enter_context(
            closing(Registry.open(Settings(device="cpu", **given), "tester"))
        )


@pytest.fixture
def registry(open_registry, database_url):
    return open_registry(database_url=database_url)


@pytest.fixture
def start_server(tmp_path):
    """Starts servers of the test's own. They share one data folder unless told otherwise."""
    with ExitStack() as stack:

        def start(data_dir=tmp_path / "data", *, wait=True, **given):
            server = stack.enter_context(closing(Server(data_dir, **given).launch()))
            return server.wait() if wait else server

        yield start


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server for all tests that keep to catalogs and assets of their own."""
    with closing(Server(tmp_path_factory.mktemp("shared") / "data").launch()) as shared:
        yield shared.wait()


@pytest.fixture(scope="session")
def client(server):
    with slgpn.Client(server.url) as connected:
        yield connected


@pytest.fixture
def name():
    """A name that no other test uses."""
    return f"t{uuid.uuid4().hex[:8]}"


@pytest.fixture
def catalog(client, name):
    """The name of a catalog on the shared server that knows `normal` and `outer`."""
    for label in ("normal", "outer"):
        client.enroll(label, recordings(label), catalog=name)
    return name


@pytest.fixture
def run(monkeypatch, capfd):
    """Runs the command line in this process, on the test's own data folder."""
    from slgpn.cli.main import main

    def invoke(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["slgpn", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capfd.readouterr()
        assert stop.value.code == code, err
        return SimpleNamespace(out=out, err=err, json=lambda: orjson.loads(out))

    return invoke
