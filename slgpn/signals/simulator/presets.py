"""The three bearings of a wind turbine, each as it is usually recorded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from slgpn.errors import InvalidInput
from slgpn.signals.bearing import Bearing
from slgpn.signals.evidence.result import PARTS
from slgpn.signals.recording import Recording
from slgpn.signals.simulator.impacts import Defect
from slgpn.signals.simulator.machine import PITCH_BEARING, Machine
from slgpn.signals.simulator.motion import Motion, Oscillating, Steady, Varying
from slgpn.signals.simulator.synthesis import simulate

HEALTHY = "normal"
LABELS = (HEALTHY, *PARTS)


@dataclass(frozen=True)
class Rig:
    """A machine with its sensor, from which labelled recordings are drawn."""

    bearing: Bearing
    rpm: float
    motion: Literal["steady", "varying", "oscillating"]
    duration: float
    sample_rate: float
    blade: bool = False
    """Whether it has a blade bearing's preload and drive."""
    stroke: float = 60.0
    snr_db: float = 0.0
    machine_seed: int = 0

    def check(self, labels: Sequence[str], speeds: Sequence[float]) -> None:
        """Refuse a wrong label or speed before the first recording is drawn."""
        for label in labels:
            self._defect(label)
        for rpm in speeds:
            self._motion(rpm)

    def record(self, label: str, rpm: float, *, seed: int | Sequence[int]) -> Recording:
        seed_of, bandwidth = self.machine_seed, self.sample_rate / 2
        if self.blade:
            machine = replace(Machine.pitch(seed_of, bandwidth=bandwidth), bearing=self.bearing)
        else:
            machine = Machine.random(
                seed_of, rpm=self.rpm, bandwidth=bandwidth, bearing=self.bearing
            )
        return simulate(
            machine,
            self._defect(label),
            self._motion(rpm),
            duration=self.duration,
            sample_rate=self.sample_rate,
            seed=seed,
        )

    def _defect(self, label: str) -> Defect | None:
        if label not in LABELS:
            raise InvalidInput(f"A label is one of: {', '.join(LABELS)}.", field="label")
        return next((Defect(part, self.snr_db) for part in PARTS if part == label), None)

    def _motion(self, rpm: float) -> Motion:
        if self.motion == "oscillating":
            return Oscillating(rpm, self.stroke)
        if self.motion == "varying":
            # A slow shaft has a finer tacho, so that it gives pulses about as often.
            return Varying(rpm, pulses_per_rev=4 if rpm > 100 else 360)
        return Steady(rpm)


PRESETS = {
    "generator": Rig(
        Bearing.from_geometry(elements=9, element_diameter=45, pitch_diameter=215),
        rpm=1500,
        motion="steady",
        duration=2,
        sample_rate=12_000,
    ),
    "main": Rig(
        Bearing.from_geometry(
            elements=27, element_diameter=72, pitch_diameter=740, contact_angle=11
        ),
        rpm=15,
        motion="varying",
        duration=60,
        sample_rate=4000,
    ),
    "pitch": Rig(
        PITCH_BEARING, rpm=2, motion="oscillating", duration=60, sample_rate=4000, blade=True
    ),
}
