"""Recordings of one simulated machine, for the tests that need some but are not about them."""

from datetime import UTC, datetime, timedelta
from functools import cache

from slgpn.signals.recording import Recording
from slgpn.signals.simulator import Defect, Machine, simulate

RATE = 12_000
MACHINE = Machine.random(3)
BEARING = vars(MACHINE.bearing)
DEFECTS = {
    "normal": None,
    "outer": Defect("outer", snr_db=8, seed=1),
    "inner": Defect("inner", snr_db=8, seed=2),
    "ball": Defect("ball", snr_db=8, seed=3),
}


@cache
def moving(kind, seed=0, duration=0.5):
    """With its rpm and bearing."""
    seed = seed * len(DEFECTS) + list(DEFECTS).index(kind)
    return simulate(MACHINE, DEFECTS[kind], None, duration=duration, sample_rate=RATE, seed=seed)


def recording(kind, seed=0, duration=0.5, gain=1.0):
    return Recording(moving(kind, seed, duration).samples * gain, RATE)


def recordings(kind, count=5, first=0):
    return [recording(kind, seed) for seed in range(first, first + count)]


def body(kind, seed=100, **fields):
    """A JSON body with one recording."""
    return {"signal": recording(kind, seed).samples.tolist(), "sample_rate": RATE, **fields}


def hour(number):
    return datetime(2026, 3, 1, tzinfo=UTC) + timedelta(hours=number)
