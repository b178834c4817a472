"""The story: a blade bearing is enrolled, diagnosed, meets an unknown fault, and learns it."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from slgpn.demo.space import Space, marked
from slgpn.diagnosis.answer import Diagnosis
from slgpn.records.submission import Submission
from slgpn.signals.recording import Recording
from slgpn.signals.simulator import Defect, Machine, Oscillating, simulate

RATE_HZ = 4000.0
DURATION_S = 60.0
N_SHOT = 5
BLADE = Machine.pitch(1, bandwidth=RATE_HZ / 2)
DEFECTS = {"normal": None, "outer race": Defect("outer", 0), "ball": Defect("ball", 0)}
TEST_STROKES = Oscillating(rpm=2, stroke=60)


@dataclass(frozen=True)
class Trial:
    truth: str
    """What was simulated. The catalog is not told."""
    rpm: float
    stroke: float
    """In degrees."""
    diagnosis: Diagnosis


@dataclass(frozen=True)
class Step:
    narration: str
    trials: list[Trial]


def record(label: str, motion: Oscillating, seed: int) -> Recording:
    defect = DEFECTS[label]
    return simulate(BLADE, defect, motion, duration=DURATION_S, sample_rate=RATE_HZ, seed=seed)


def tell(space: Space, now: datetime) -> Iterator[Step]:
    """Each step is done by the time that it is yielded. No recording is used twice."""
    registry, catalog, seeds = space.registry, space.create("pitch"), itertools.count()

    def enrol(label: str) -> None:
        recordings = [record(label, TEST_STROKES, next(seeds)) for _ in range(N_SHOT)]
        items = [Submission(each, "simulated", timestamp=marked(now)) for each in recordings]
        registry.enroll(label, items, catalog=catalog)

    def ask(label: str, rpm: float, stroke: float) -> Trial:
        recording = record(label, Oscillating(rpm, stroke), next(seeds))
        return Trial(label, rpm, stroke, registry.diagnose_batch(recording, catalog=catalog)[0])

    enrol("normal")
    enrol("outer race")
    yield Step(
        f"Simulated a blade bearing with 120 balls, swinging {TEST_STROKES.stroke:g} degrees at "
        f"{TEST_STROKES.rpm:g} rpm. Enrolled {N_SHOT} one-minute recordings as 'normal' and "
        f"{N_SHOT} as 'outer race', in the catalog {catalog}.",
        [],
    )
    yield Step(
        "Diagnosed new recordings, with other speeds and strokes.",
        [ask("normal", 2.2, 45), ask("outer race", 1.8, 80)],
    )
    yield Step(
        "Diagnosed a damaged bearing that hardly moved, so that few balls passed its defect.",
        [ask("outer race", 1, 4)],
    )
    yield Step("Damaged a ball: a fault that the catalog has never seen.", [ask("ball", 2, 70)])
    enrol("ball")
    yield Step(
        f"Enrolled {N_SHOT} recordings of it as 'ball', with no training, and diagnosed another.",
        [ask("ball", 2.2, 50)],
    )
