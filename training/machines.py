"""Simulated machines for pretraining, each with six bearings at two speeds."""

from dataclasses import dataclass, replace

import numpy as np

from slgpn.signals.arrays import Doubles, Floats
from slgpn.signals.evidence.result import PARTS
from slgpn.signals.features import FrontEnd
from slgpn.signals.simulator import Defect, Machine, Steady, simulate
from slgpn.signals.simulator.machine import Resonance, Tone, log_uniform
from slgpn.training.episodes import segment_features

RATES_HZ = (12_000.0, 12_000.0, 25_600.0, 51_200.0)
BEARINGS = 6
"""Two healthy ones and two of each of two defects. A pair differs by mounting and severity."""
WINDOWS = 10
"""The length of each recording."""


@dataclass(frozen=True)
class Spectra:
    """Features of shape (BEARINGS, 2 speeds, ..., width)."""

    whole: Floats
    windows: Floats


def simulated_spectra(seed: int, front_end: FrontEnd) -> Spectra:
    rng = np.random.default_rng(seed)
    rate = float(rng.choice(RATES_HZ))
    machine = _machine(seed, rate, rng)
    speeds = machine.rpm * np.exp(log_uniform(rng, 0.01, 0.7) * np.array([-0.5, 0.5]))
    loads = [_loaded(machine, rng) for _ in speeds]
    defects = [None] + [
        Defect(PARTS[part], rng.uniform(-5, 20), int(rng.integers(2**20)))
        for part in rng.integers(3, size=BEARINGS // 2 - 1)
    ]
    signals, echoes = [], []
    for number, kind in enumerate(2 * defects):
        defect = kind and replace(kind, snr_db=kind.snr_db + rng.normal(0, 3))
        resonances = _remounted(machine.resonances, rng)
        for rpm, load in zip(speeds, loads, strict=True):
            recording = simulate(
                replace(load, resonances=resonances),
                defect,
                Steady(rpm),
                duration=WINDOWS * front_end.window / rate,
                sample_rate=rate,
                seed=number + round(rpm) * BEARINGS,
            )
            signals.append(recording.samples)
        echoes.append(_echo(speeds / machine.rpm, front_end.bands, rng) * (defect is not None))
    stack, shape = np.array(signals), (BEARINGS, 2, -1, front_end.width)
    colour = np.pad(np.array(echoes, np.float32), [(0, 0), (0, 0), (0, front_end.floor_bands)])
    whole, windows = (
        segment_features(part, front_end).numpy().reshape(shape) + colour[:, :, None]
        for part in (stack, stack.reshape(-1, front_end.window))
    )
    return Spectra(whole[:, :, 0], windows)


def _machine(seed: int, rate: float, rng: np.random.Generator) -> Machine:
    """Richer in resonances and tones than the simulator's own, as real machines are."""
    machine = Machine.random(seed, rpm=log_uniform(rng, 600, 2400), bandwidth=rate / 2)
    resonances = [
        Resonance(
            rate * rng.uniform(0.005, 0.45), log_uniform(rng, 0.01, 0.05), log_uniform(rng, 0.1, 1)
        )
        for _ in range(rng.integers(4, 12))
    ]
    top_order = 0.4 * rate * 60 / machine.rpm
    tones = [
        Tone(log_uniform(rng, 5, top_order), log_uniform(rng, 0.03, 0.5))
        for _ in range(rng.integers(14))
    ]
    return replace(
        machine,
        resonances=(*machine.resonances, *resonances),
        tones=(*machine.tones, *tones),
        jitter=log_uniform(rng, 0.0005, 0.01),
    )


def _loaded(machine: Machine, rng: np.random.Generator) -> Machine:
    tones = [replace(t, amplitude=t.amplitude * rng.lognormal(0, 0.5)) for t in machine.tones]
    return replace(machine, tones=tuple(tones))


def _remounted(modes: tuple[Resonance, ...], rng: np.random.Generator) -> tuple[Resonance, ...]:
    return tuple(
        replace(m, hz=m.hz * rng.lognormal(0, 0.02), damping=m.damping * rng.lognormal(0, 0.3))
        for m in modes
    )


def _echo(paces: Doubles, bands: int, rng: np.random.Generator) -> Doubles:
    """The log gain (speeds, bands) of a defect that is struck on entry and again on exit.

    The delay falls with speed, so the notches that it cuts into the low bands move.
    """
    band = np.arange(bands) + 0.5
    strength = rng.uniform(0, 0.8) * np.exp(-band / rng.uniform(10, 70))
    phase = 2 * np.pi * band / (log_uniform(rng, 7, 55) * paces[:, None])
    return np.asarray(np.log(1 + strength**2 + 2 * strength * np.cos(phase)))
