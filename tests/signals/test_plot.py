from dataclasses import replace

import matplotlib
import pytest

from slgpn.errors import InvalidInput, SlgpnError
from slgpn.signals.evidence.analysis import analyse
from slgpn.signals.plot import draw
from slgpn.signals.recording import Recording
from slgpn.signals.simulator import Defect, Machine, Oscillating, simulate

RECORDING = simulate(Machine.random(2), Defect("outer"), duration=1)


def drawn(recording, folder, title="Title"):
    evidence, path = analyse(recording, spectrum=True).evidence, folder / "plot.svg"
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        draw(recording, evidence, path, title=title)
    return path.read_text(encoding="utf-8")


def test_the_plot_shows_the_band_the_orders_and_the_title_as_typed(tmp_path):
    text = drawn(replace(RECORDING, unit="$m^{$"), tmp_path, title="$x^{$ 轴承.csv")
    for label in ("$x^{$ 轴承.csv", "Envelope spectrum: outer", "BPFO", "demodulated", "peaks"):
        assert label in text


def test_without_an_envelope_spectrum_the_plot_gives_the_reason(tmp_path):
    assert "cannot resolve the fault orders" in drawn(RECORDING.cut(0, 1024), tmp_path)


def test_standstill_is_shaded(tmp_path):
    recording = simulate(Machine.pitch(0), None, Oscillating(), duration=30, sample_rate=1000)
    assert "left out" in drawn(recording, tmp_path)


def test_a_dead_sensor_can_be_drawn(tmp_path):
    draw(Recording([float("nan")] * 50, 100), None, tmp_path / "plot.PNG", title="")
    assert (tmp_path / "plot.PNG").read_bytes().startswith(b"\x89PNG")


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(InvalidInput, match=r"\.png"):
        draw(RECORDING, None, tmp_path / "plot.doc", title="")


def test_a_missing_folder_is_a_clear_error(tmp_path):
    with pytest.raises(SlgpnError, match="cannot be written"):
        draw(RECORDING, None, tmp_path / "missing" / "plot.png", title="")
