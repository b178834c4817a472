"""From a machine, a defect and a motion to the samples that a sensor would give."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from slgpn.errors import InvalidInput
from slgpn.signals.arrays import Doubles, Floats
from slgpn.signals.recording import MAX_POINTS, Recording, check_rate
from slgpn.signals.simulator.impacts import Defect, ringing, strikes
from slgpn.signals.simulator.machine import Machine, Resonance
from slgpn.signals.simulator.motion import Motion, Path, Steady

RESPONSE_POINTS = 4096
NOISE_CORNER_HZ = 100.0
NOISE_FLOOR = 0.3
ANTI_ALIAS = 0.45
# Peak heights in multiples of the healthy machine's RMS.
KNOCK_HEIGHT = 3.0
BACKLASH_HEIGHT = 12.0


def simulate(
    machine: Machine,
    defect: Defect | None = None,
    motion: Motion | None = None,
    *,
    duration: float = 2.0,
    sample_rate: float = 12_000.0,
    seed: int | Sequence[int] = 0,
) -> Recording:
    """A recording with its motion and bearing. Equal arguments give equal samples.

    The motion defaults to the machine's nominal speed, where the healthy machine's RMS is about 1.
    Impacts, tones and rolling noise grow in proportion to the speed.
    """
    check_rate(sample_rate, "sample_rate")
    if not 2 <= duration * sample_rate <= MAX_POINTS:
        raise InvalidInput(
            f"duration times sample_rate must be from 2 to {MAX_POINTS} points.", field="duration"
        )
    motion = motion or Steady(machine.rpm)
    # Each defect has a stream of its own, so that two classes never share their noise.
    stream = [] if defect is None else [*defect.part.encode(), defect.seed]
    seeds = seed if isinstance(seed, Sequence) else [seed]
    rng = np.random.default_rng([machine.seed, 3, *seeds, *stream])
    length = round(duration * sample_rate)
    path = motion.path(duration, rng)
    times = np.arange(fft.next_fast_len(length, real=True)) / sample_rate
    pace = np.abs(np.gradient(path.turns, path.times)) * 60 / machine.rpm
    speed = np.interp(times, path.times, pace).astype(np.float32)
    turns = np.interp(times, path.times, path.turns)

    structure = _response(machine.resonances, sample_rate)
    samples = _noise(machine, structure, turns, speed, sample_rate, rng)
    top_hz = pace.max() * machine.rpm / 60
    samples += speed * _tones(machine, turns, ANTI_ALIAS * sample_rate / max(top_hz, 1e-9), rng)
    samples += _knocks(machine, structure, path, len(times), sample_rate, rng)
    if defect is not None:
        when, force = strikes(machine, defect, path, rng)
        turn_points = sample_rate * 60 / machine.rpm
        force *= np.interp(when, path.times, pace) * 10 ** (defect.snr_db / 20) * turn_points**0.5
        response = _response(ringing(machine, defect), sample_rate)
        samples += _ring(when * sample_rate, force, response, len(times))
    return motion.report(Recording(samples[:length], sample_rate, bearing=machine.bearing), path)


def _response(modes: Iterable[Resonance], rate: float) -> Floats:
    """The impulse response, with unit energy. Modes above half the rate do not alias."""
    hz = fft.rfftfreq(RESPONSE_POINTS, 1 / rate).astype(np.float64)
    response = fft.irfft(np.sum([mode.response(hz) for mode in modes], axis=0))
    return np.asarray(np.roll(response, 16) / np.linalg.norm(response), np.float32)


def _ring(points: Doubles, forces: Doubles, response: Floats, length: int) -> Floats:
    """Impulses at `points` through `response`. The last ones ring on into the start."""
    inside = (points >= 0) & (points < length)
    train = np.bincount(points[inside].astype(np.intp), forces[inside], length).astype(np.float32)
    return np.asarray(fft.irfft(fft.rfft(train) * fft.rfft(response, length), length), np.float32)


def _knocks(
    machine: Machine,
    structure: Floats,
    path: Path,
    length: int,
    rate: float,
    rng: np.random.Generator,
) -> Floats:
    """Impacts that are no bearing fault: stray ones, and the drive's backlash at each reversal."""
    stray = rng.uniform(0, length, rng.poisson(machine.knock_rate * length / rate))
    points = np.concatenate([stray, path.reversals * rate])
    if not len(points):
        return np.zeros(length, np.float32)
    heights = np.repeat([KNOCK_HEIGHT, BACKLASH_HEIGHT], [len(stray), len(path.reversals)])
    forces = heights * rng.lognormal(0, 0.3, len(points)) / np.abs(structure).max()
    return _ring(points, forces, structure, length)


def _noise(
    machine: Machine,
    structure: Floats,
    turns: Doubles,
    speed: Floats,
    rate: float,
    rng: np.random.Generator,
) -> Floats:
    length = len(turns)
    hz = fft.rfftfreq(length, 1 / rate).astype(np.float32)
    slope = (1 + hz / NOISE_CORNER_HZ) ** np.float32(machine.noise_slope)
    slope /= np.sqrt(np.mean(slope**2))
    modes = np.abs(fft.rfft(structure, length))

    def coloured(shape: NDArray[np.floating], power: float) -> Floats:
        white = rng.standard_normal(2 * len(hz), np.float32).view(np.complex64)
        gain = math.sqrt(power * length / 2 / float(np.mean(shape**2)))
        return np.asarray(fft.irfft(white * shape * gain, length), np.float32)

    rolling = coloured(
        np.hypot(modes, NOISE_FLOOR * slope), 1 - machine.tone_power - machine.ambient_power
    )
    rolling *= speed * (1 + machine.rub * (_wave(turns) + 0.5 * _wave(2 * turns + 0.3)))
    return rolling + coloured(np.hypot(NOISE_FLOOR * modes, slope), machine.ambient_power)


def _tones(machine: Machine, turns: Doubles, max_order: float, rng: np.random.Generator) -> Floats:
    total, swell = np.zeros(len(turns), np.float32), _wave(turns + rng.random())
    power = sum(tone.amplitude**2 / 2 for tone in machine.tones)
    for tone, phase in zip(machine.tones, rng.random(len(machine.tones)), strict=True):
        if tone.order + 1 < max_order:
            amplitude = tone.amplitude * math.sqrt(machine.tone_power / power)
            total += amplitude * (1 + tone.modulation * swell) * _wave(tone.order * turns + phase)
    return total


def _wave(cycles: Doubles) -> Floats:
    radians = 2 * np.pi * (cycles - np.floor(cycles))
    return np.asarray(np.cos(radians.astype(np.float32)))
