"""slgpn beside Mosec and plain FastAPI: small requests, and batches beside bare ONNX Runtime."""

import tempfile
from functools import cache
from pathlib import Path

import slgpn
from benchmarks.peers.models import paper_network
from benchmarks.rig import BINARY, median_ms, peer, show, slgpn_server, window_json, windows, wrk
from slgpn.diagnosis.bundle import Bundle, Calibration, ModelCard
from tests.support.machine import RATE
from tests.support.server import ROOT, free_port

PEER_PYTHON = ROOT / ".venv-peers/bin/python"
PEERS = {
    "Mosec": "-m benchmarks.peers.on_mosec --address 127.0.0.1 --port {} --log-level error",
    "FastAPI": "-m uvicorn benchmarks.peers.on_fastapi:app --port {} --log-level error",
}


@cache
def paper_bundle():
    """Table 2 of the paper. Its speed does not depend on its weights, so it is not trained."""
    import torch

    from slgpn.training.backbones.paper import PaperBackbone
    from slgpn.training.export import export_graph

    torch.manual_seed(0)
    backbone = PaperBackbone()
    graph = export_graph(backbone, torch.randn(4, 1024))
    return Bundle(graph, backbone.front_end, Calibration(), ModelCard("paper", "paper"), RATE)


def measure(name, url, body, seconds):
    wrk(url, body, connections=32, seconds=1)
    rate = wrk(url, body, connections=32, seconds=seconds).rate
    latency = wrk(url, body, connections=1, seconds=seconds).median_ms
    show(name, f"{rate:6.0f} requests/s at 32 connections, median {latency:.2f} ms at 1")
    return rate, latency


def small_requests(seconds):
    peers = {}
    with tempfile.TemporaryDirectory() as folder:
        (graph := Path(folder, "paper.onnx")).write_bytes(paper_bundle().graph)
        for model, path in (("the paper's network", str(graph)), ("the default model", "")):
            for name, command in PEERS.items():
                url = f"http://127.0.0.1:{(port := free_port())}/diagnose"
                environment = {
                    "PAPER_GRAPH": path,
                    "PYTHONPATH": str(ROOT),
                    "OPENBLAS_NUM_THREADS": "1",
                }
                with peer([PEER_PYTHON, *command.format(port).split()], url, environment):
                    peers[name, bool(path)] = measure(
                        f"{name}, {model}", url, window_json(), seconds
                    )
    with slgpn_server() as server, slgpn.Client(server.url) as client:
        url = f"{server.url}/diagnose"
        rate, latency = measure("slgpn, the default model", url, window_json(), seconds)
        client.catalogs.put("paper", model=client.models.register(paper_bundle().to_bytes()).id)
        for number in range(10):
            samples = [slgpn.Recording(window, RATE) for window in windows(5, seed=number + 1)]
            client.enroll(f"class {number}", samples, catalog="paper", confirmed=True)
        on_paper, _ = measure(
            "slgpn, the paper's network", url, window_json(catalog="paper"), seconds
        )
    rates, latencies = zip(*(peers[name, True] for name in PEERS), strict=True)
    show("Rate over the best peer's (target 2)", f"{rate / max(rates):.2f}")
    show("Latency over the best peer's (target 0.5)", f"{latency / min(latencies):.2f}")
    show(
        "Rate on the paper's network over Mosec's (target 1)",
        f"{on_paper / peers['Mosec', True][0]:.2f}",
    )


def batches(seconds):
    batch, network = windows(256), paper_network(paper_bundle().graph)
    # Bare ONNX Runtime gets the batch size that suits it best.
    bare = max(
        size * 1000 / median_ms(lambda _, size=size: network(batch[:size]), 10)
        for size in (8, 32, 256)
    )
    with slgpn_server() as server:
        url = f"{server.url}/diagnose/batch?sample_rate={RATE}&length=1024"
        served = 256 * wrk(url, batch.tobytes(), connections=2, seconds=seconds, kind=BINARY).rate
    show("The paper's network on bare ONNX Runtime", f"{bare:6.0f} windows/s")
    show("slgpn, binary batches of 256", f"{served:6.0f} windows/s")
    show("Ratio (target 10)", f"{served / bare:.1f}")
