"""A week in the life of a small wind farm, sent through the registry reading by reading."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from slgpn.demo import blade
from slgpn.demo.space import Space, marked
from slgpn.records.assets import Sensor
from slgpn.records.submission import Submission
from slgpn.signals.recording import Recording
from slgpn.signals.simulator import Defect, Machine, Oscillating, Steady, simulate
from slgpn.signals.simulator.machine import Resonance

RATE_HZ = 12_000.0
DURATION_S = 1.0
GENERATOR = Machine.random(3, bandwidth=RATE_HZ / 2)
HEALTHY_RMS_G = 0.12
RPM_RANGE = (1440, 1560)
TURBINES = range(1, 11)
BLADE_TURBINES = (1, 2)
INTERVAL = timedelta(hours=8)
ROUNDS, COMMISSIONING_ROUNDS, ROUNDS_A_DAY = 21, 6, 3

SPALLING, BROKEN_SENSOR, WHINING, HUMMING = 4, 6, 7, 9
"""The turbines to which something happens."""
SPALL_DB = (-11.0, 11.0)
FIRST_ROUND = {SPALLING: 11, BROKEN_SENSOR: 17, WHINING: 16, HUMMING: 19}
NEW_NOISE = {WHINING: Resonance(4300, 0.03, 2.5), HUMMING: Resonance(620, 0.04, 2.5)}
LIBRARY_DB = (3, 4, 5, 6, 7, 8, 9, 10)
"""The severities of the faults that are known from earlier repairs."""


def run(space: Space, now: datetime, report: Callable[[int, int, str], None]) -> None:
    """Commission every sensor, take its first two days as healthy, and watch it for five more."""
    registry, catalog = space.registry, space.create("generator")
    generators = {turbine: space.asset(turbine, "generator") for turbine in TURBINES}
    blades = {turbine: space.asset(turbine, "pitch") for turbine in BLADE_TURBINES}
    pitch = space.catalog("pitch")
    registry.assets.put(
        [Sensor(name, catalog, RATE_HZ, "g", GENERATOR.bearing) for name in generators.values()]
        + [
            Sensor(name, pitch, blade.RATE_HZ, None, blade.BLADE.bearing)
            for name in blades.values()
        ]
    )
    for number in range(ROUNDS):
        recordings = {name: _reading(turbine, number) for turbine, name in generators.items()}
        if (ROUNDS - 1 - number) % ROUNDS_A_DAY == 0:
            recordings |= {name: _swing(turbine, number) for turbine, name in blades.items()}
        moment = marked(now - timedelta(minutes=1) - (ROUNDS - 1 - number) * INTERVAL)
        registry.diagnose_batch(
            [Submission(each, asset=name, timestamp=moment) for name, each in recordings.items()]
        )
        if number == COMMISSIONING_ROUNDS - 1:
            for name in recordings:
                registry.assets.baseline(name, note="Commissioning")
            _enrol_known_faults(space, catalog, moment)
        report(number + 1, ROUNDS, f"day {number // ROUNDS_A_DAY + 1}")


def _enrol_known_faults(space: Space, catalog: str, moment: datetime) -> None:
    """One recording was made after its bearing had been replaced, and is filed wrongly."""
    faults: dict[str, list[Defect | None]] = {
        "outer race": [Defect("outer", level, 1) for level in LIBRARY_DB],
        "inner race": [*(Defect("inner", level, 2) for level in LIBRARY_DB), None],
    }
    for label, defects in faults.items():
        items = [
            Submission(_record(GENERATOR, defect, seed), f"repair {seed + 1}", timestamp=moment)
            for seed, defect in enumerate(defects)
        ]
        space.registry.enroll(label, items, catalog=catalog, note="From earlier repairs")


def _reading(turbine: int, number: int) -> Recording:
    rng = np.random.default_rng(turbine)
    # No two turbines, and no two mountings of a sensor, are quite alike.
    modes = [replace(mode, gain=mode.gain * rng.uniform(0.9, 1.1)) for mode in GENERATOR.resonances]
    age = number - FIRST_ROUND.get(turbine, ROUNDS)
    if age >= 0 and turbine in NEW_NOISE:
        modes.append(NEW_NOISE[turbine])
    defect = None
    if age >= 0 and turbine == SPALLING:
        level = np.interp(number, [FIRST_ROUND[SPALLING], ROUNDS - 1], SPALL_DB)
        defect = Defect("outer", float(level), 1)
    recording = _record(replace(GENERATOR, resonances=tuple(modes)), defect, 100 * turbine + number)
    samples = recording.samples * np.float32(rng.uniform(0.85, 1.15))
    if age >= 0 and turbine == BROKEN_SENSOR:
        samples[len(samples) // 5 :] = 0
    return replace(recording, samples=samples)


def _record(machine: Machine, defect: Defect | None, seed: int) -> Recording:
    motion = Steady(round(np.random.default_rng(seed).uniform(*RPM_RANGE)))
    made = simulate(machine, defect, motion, duration=DURATION_S, sample_rate=RATE_HZ, seed=seed)
    return replace(made, samples=made.samples * np.float32(HEALTHY_RMS_G), unit="g")


def _swing(turbine: int, number: int) -> Recording:
    seed = 100 * turbine + number
    motion = Oscillating(rpm=2, stroke=np.random.default_rng(seed).uniform(45, 80))
    return blade.record("normal", motion, seed)
