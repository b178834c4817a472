"""Seeded recordings of simulated bearings, for tests, demonstrations and pretraining.

>>> machine = Machine.random(seed=1)
>>> simulate(machine, Defect("outer"), Steady(1500), duration=2, sample_rate=12_000, seed=7)
"""

from slgpn.signals.simulator.impacts import Defect
from slgpn.signals.simulator.machine import PITCH_BEARING, Machine
from slgpn.signals.simulator.motion import Motion, Oscillating, Steady, Varying
from slgpn.signals.simulator.synthesis import simulate

__all__ = [
    "PITCH_BEARING",
    "Defect",
    "Machine",
    "Motion",
    "Oscillating",
    "Steady",
    "Varying",
    "simulate",
]
