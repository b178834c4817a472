"""What a simulated machine sounds like without a defect."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from slgpn.signals.arrays import Doubles
from slgpn.signals.bearing import Bearing

# A four-point contact blade bearing: 120 balls of 50 mm on a circle of 2.3 m.
PITCH_BEARING = Bearing.from_geometry(
    elements=120, element_diameter=50, pitch_diameter=2300, contact_angle=45
)
SHAFT_HARMONICS = 6


@dataclass(frozen=True)
class Resonance:
    hz: float
    damping: float
    """The share of critical damping."""
    gain: float

    def response(self, hz: Doubles) -> NDArray[np.complex128]:
        ratio = hz / self.hz
        loss = 2j * self.damping * ratio
        return np.asarray(self.gain * loss / (1 - ratio**2 + loss))


@dataclass(frozen=True)
class Tone:
    order: float
    amplitude: float
    modulation: float = 0.0
    """The depth of its swell once a turn, which gives it sidebands."""


@dataclass(frozen=True)
class Machine:
    """A structure, its bearing and its sensor. Powers are shares of the whole at `rpm`."""

    seed: int
    bearing: Bearing
    rpm: float
    """The nominal speed, at which a defect's signal-to-noise ratio holds."""
    resonances: tuple[Resonance, ...]
    tones: tuple[Tone, ...]
    tone_power: float
    ambient_power: float
    """Noise that goes on at standstill. What tones and this leave is rolling noise."""
    noise_slope: float
    """The noise's amplitude goes as frequency to this power, beside the resonances."""
    rub: float
    """The depth to which rolling noise swells with the shaft's first harmonics."""
    knock_rate: float
    """Stray knocks a second, at random times."""
    slip: float
    """The share by which the cage lags its kinematic speed."""
    jitter: float
    """The random change from one impact to the next, as a share of their spacing."""
    preload: float
    """The load on an element opposite the load zone, as a share of the greatest."""

    @classmethod
    def random(
        cls,
        seed: int,
        *,
        rpm: float = 1500.0,
        bandwidth: float = 6000.0,
        bearing: Bearing | None = None,
    ) -> Self:
        """A geared machine with its resonances below `bandwidth` Hz, half the sensor's rate."""
        rng = np.random.default_rng([seed, 0])
        drawn = Bearing.from_geometry(
            elements=(elements := int(rng.integers(7, 21))),
            element_diameter=float(np.sin(np.pi / elements) * rng.uniform(0.5, 0.75)),
            pitch_diameter=1.0,
            contact_angle=float(rng.choice([0, 0, 12, 25])),
        )
        resonances = [
            Resonance(
                bandwidth * rng.uniform(0.08, 0.85),
                log_uniform(rng, 0.01, 0.06),
                log_uniform(rng, 0.3, 1.0),
            )
            for _ in range(rng.integers(4, 9))
        ]
        shaft = [Tone(k, rng.uniform(0.1, 1) / k) for k in range(1, SHAFT_HARMONICS + 1)]
        teeth, modulation = int(rng.integers(17, 80)), rng.uniform(0, 0.5)
        mesh = [Tone(teeth * k, rng.uniform(0.1, 1.2) / k, modulation) for k in (1, 2, 3)]
        return cls(
            seed=seed,
            bearing=bearing or drawn,
            rpm=rpm,
            resonances=tuple(resonances),
            tones=(*shaft, *mesh),
            tone_power=rng.uniform(0.1, 0.7),
            ambient_power=rng.uniform(0.05, 0.2),
            noise_slope=rng.uniform(-0.8, 0.1),
            rub=rng.uniform(0, 0.4),
            knock_rate=log_uniform(rng, 0.02, 1.0),
            slip=rng.uniform(0, 0.015),
            jitter=rng.uniform(0.003, 0.015),
            preload=rng.uniform(0.05, 0.4),
        )

    @classmethod
    def pitch(cls, seed: int, *, bandwidth: float = 2000.0) -> Self:
        """A blade bearing at 2 rpm: preloaded, in a noisy hub, with a geared pitch drive."""
        machine = cls.random(seed, rpm=2.0, bandwidth=bandwidth, bearing=PITCH_BEARING)
        rng = np.random.default_rng([seed, 1])
        motor = rng.uniform(900, 1600)
        orders = (int(rng.integers(130, 170)), motor, 2 * motor, motor * int(rng.integers(9, 15)))
        return replace(
            machine,
            tones=tuple(Tone(order, rng.uniform(0.2, 1)) for order in orders),
            tone_power=rng.uniform(0.1, 0.3),
            ambient_power=rng.uniform(0.3, 0.5),
            knock_rate=rng.uniform(0.02, 0.1),
            slip=rng.uniform(0, 0.005),
            jitter=rng.uniform(0.002, 0.006),
            preload=rng.uniform(0.6, 0.9),
        )


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())
