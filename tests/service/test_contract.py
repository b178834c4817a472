"""Generated requests find no 500, and no answer that the OpenAPI document does not describe."""

import subprocess
import sys
from pathlib import Path

import pytest

import slgpn
from slgpn.records.assets import Sensor
from tests.support.machine import RATE, recording, recordings

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance,response_headers_conformance"
)
# Half of the generated requests name what exists, so that they get past the first 404.
CONFIG = """
[dictionaries.names]
values = ["site"]

[parameters]
"path.name" = { dictionary = "names", probability = 0.6 }
"""


@pytest.mark.parametrize(
    ("phases", "examples"),
    [
        ("examples,fuzzing", 4),
        pytest.param("examples,coverage,fuzzing", 100, marks=pytest.mark.soak),
    ],
)
def test_schemathesis_finds_nothing(start_server, tmp_path, phases, examples):
    server = start_server()
    with slgpn.Client(server.url) as client:
        client.enroll("normal", recordings("normal"), catalog="site")
        client.assets.put([Sensor("site", "site", RATE)])
        client.diagnose(recording("outer"), asset="site")
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    options = f"--checks={CHECKS} --phases={phases} --max-examples={examples}"
    options += " --seed=1 --suppress-health-check=all"
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    result = subprocess.run(
        [*command, *options.split()], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout[-6000:]
