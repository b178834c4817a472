"""A picture of a recording and of the evidence found in it."""

import warnings
from os import PathLike
from pathlib import Path
from textwrap import fill
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from slgpn.errors import InvalidInput, StorageFull
from slgpn.signals.arrays import Doubles
from slgpn.signals.evidence.result import Evidence
from slgpn.signals.evidence.track import follow
from slgpn.signals.recording import Recording
from slgpn.text import printable

FORMATS = ("png", "svg", "pdf")
COLUMNS = 2000
FRAME_POINTS = 2048
MAX_FRAMES = 1000
MARKED_HARMONICS = 5
INK, SHADE = "#24364b", "#f0b429"
# Okabe and Ito's colours, which stay apart for the colour-blind.
MARKS = {
    "outer": ("BPFO", "#d55e00"),
    "inner": ("BPFI", "#009e73"),
    "ball": ("2 x BSF", "#0072b2"),
    "cage": ("FTF", "#cc79a7"),
}


def draw(
    recording: Recording, evidence: Evidence | None, path: str | PathLike[str], *, title: str
) -> None:
    """Write the waveform, the spectrum and, if `evidence` has one, the envelope spectrum.

    The suffix of `path` picks the format.
    """
    kind = Path(path).suffix.lower().lstrip(".")
    if kind not in FORMATS:
        raise InvalidInput("The plot's name must end in .png, .svg or .pdf.", field="plot")
    figure = Figure(figsize=(11, 9 if evidence else 6), layout="constrained")
    text = printable(title[:300])
    figure.suptitle(fill(text, 100), parse_math=False, fontweight="bold")
    panels = figure.subplots(3 if evidence else 2)
    samples = np.nan_to_num(recording.samples, posinf=0, neginf=0).astype(np.float64)
    if len(samples) > 1:
        _waveform(panels[0], recording, samples)
        _spectrum(panels[1], samples - samples.mean(), recording.sample_rate, evidence)
    if evidence:
        _envelope(panels[2], evidence)
    try:
        with warnings.catch_warnings():
            # A title in a script that the font lacks still leaves a useful plot.
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
            figure.savefig(path, format=kind, dpi=120)
    except OSError as error:
        raise StorageFull(f"{path} cannot be written: {error.strerror}.", field="plot") from error


def _waveform(axes: Axes, recording: Recording, samples: Doubles) -> None:
    # Each column's extremes keep every impact in sight, however long the recording.
    starts = np.unique(np.linspace(0, len(samples), COLUMNS, endpoint=False).astype(np.intp))
    extremes = np.stack([f.reduceat(samples, starts) for f in (np.minimum, np.maximum)], axis=1)
    axes.plot(np.repeat(starts / recording.sample_rate, 2), extremes.ravel(), color=INK, lw=0.5)
    axes.set(xlabel="Time (s)", xlim=(0, recording.duration))
    axes.set_ylabel(recording.unit or "Amplitude", parse_math=False)
    axes.set_title("Waveform", loc="left")
    track = follow(recording) if recording.has_motion else None
    if track and (moving := track.moving(recording)) is not None:
        gaps = np.concatenate([[0], moving.ravel(), [len(samples)]]).reshape(-1, 2)
        spans = [(start, stop - start) for start, stop in gaps / recording.sample_rate]
        across = axes.get_xaxis_transform()
        axes.broken_barh(spans, (0, 1), transform=across, color="0.88", lw=0, label="left out")
        axes.legend(loc="upper right")


def _spectrum(axes: Axes, samples: Doubles, rate: float, evidence: Evidence | None) -> None:
    size = min(FRAME_POINTS, len(samples))
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    frames = frames[:: len(frames) // MAX_FRAMES + 1]
    window = np.hanning(size + 2)[1:-1]
    power = (np.abs(np.fft.rfft(frames * window)) ** 2).mean(axis=0) * 2 / (rate * window @ window)
    levels = 10 * np.log10(np.maximum(power, 1e-12 * power.max() + 1e-300))
    axes.plot(np.fft.rfftfreq(size, 1 / rate)[1:], levels[1:], color=INK, lw=0.7)
    axes.set(xlabel="Frequency (Hz)", ylabel="Power density (dB)", xlim=(0, rate / 2))
    axes.set_title("Spectrum", loc="left")
    if evidence and evidence.band_hz:
        low, high = evidence.band_hz
        label = f"demodulated: {low:.0f} to {high:.0f} Hz"
        axes.axvspan(low, high, color=SHADE, alpha=0.25, lw=0, label=label)
        axes.legend(loc="upper right")


def _envelope(axes: Axes, evidence: Evidence) -> None:
    axes.set_title(
        f"Envelope spectrum: {' or '.join(evidence.candidates) or 'no finding'}", loc="left"
    )
    if (spectrum := evidence.spectrum) is None:
        reason = " ".join(finding.message for finding in evidence.findings)
        axes.text(0.5, 0.5, fill(reason, 90), ha="center", va="center", parse_math=False)
        axes.set_axis_off()
        return
    top = max(max(spectrum.levels_db), 15) * 1.25
    for part, order in spectrum.fault_orders.items():
        name, colour = MARKS[part]
        lines = order * np.arange(1, MARKED_HARMONICS + 1)
        style: Literal["solid", "dotted"] = "solid" if part in evidence.candidates else "dotted"
        axes.vlines(
            lines, 0, top, colors=colour, linestyles=style, lw=1, label=f"{name} {order:.4g}"
        )
    axes.plot(spectrum.orders, spectrum.levels_db, color=INK, lw=0.7)
    if peaks := evidence.peaks:
        orders, levels = [peak.order for peak in peaks], [peak.level_db for peak in peaks]
        axes.plot(orders, levels, "o", color=MARKS[peaks[0].part][1], mfc="none", label="peaks")
    axes.set(
        xlabel="Shaft orders",
        ylabel="Above the noise floor (dB)",
        xlim=(0, spectrum.orders[-1]),
        ylim=(0, top),
    )
    axes.legend(loc="upper right", ncols=5, framealpha=1)
