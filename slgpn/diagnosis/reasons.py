"""What a classifier says when it names no class, or doubts a label."""

from slgpn.diagnosis.answer import SPEED_OUT_OF_RANGE
from slgpn.signals.finding import Finding

UNLIKE = Finding(
    "unlike_any_class",
    "The recording is like no enrolled class. Have it looked at, then enrol it under its label.",
)
UNLIKE_WITHOUT_SPEED = Finding(
    UNLIKE.code,
    "The recording is like no enrolled class. If the speed has changed, send `rpm` when you enrol "
    "and when you diagnose. Otherwise have it looked at, then enrol it under its label.",
)
MOTION_NEEDED = Finding(
    SPEED_OUT_OF_RANGE,
    "The nearest class was enrolled turning slowly, and this recording does not say whether the "
    "bearing moved. Send `angle` with it, or `rpm` if the shaft turned steadily.",
)
FAULT_AS_HEALTHY = Finding(
    "fault_evidence",
    "It is filed as healthy, but its envelope spectrum shows a bearing fault. Relabel it, or "
    "confirm it if the bearing is known to be sound.",
)
IMPACTS_AS_HEALTHY = Finding(
    FAULT_AS_HEALTHY.code,
    "It is filed as healthy, but it knocks far more than most of its class. Relabel it, or "
    "confirm it if the bearing is known to be sound.",
)


def all_suspect(label: str) -> Finding:
    return Finding(
        UNLIKE.code,
        f"The nearest class, {label!r}, is healthy, but all of its samples are suspect. Relabel "
        "or confirm them, and have this bearing looked at.",
    )


def speed_out_of_range(rpm: float, label: str, slowest: float, fastest: float) -> Finding:
    low, high = f"{slowest:.4g}", f"{fastest:.4g}"
    speeds = low if low == high else f"{low} to {high}"
    return Finding(
        SPEED_OUT_OF_RANGE,
        f"{rpm:.4g} rpm is not among the speeds at which the nearest class, {label!r}, was "
        f"enrolled ({speeds} rpm). Record at one of them, or enrol this speed.",
    )


def ambiguous(first: str, second: str) -> Finding:
    return Finding(
        "ambiguous",
        f"The recording may be {first!r} or {second!r}. Send a longer one, or enrol both classes "
        "at this speed.",
    )


def fits_another_class(label: str) -> Finding:
    return Finding(
        "fits_another_class",
        f"It fits the class {label!r} better. Relabel it, or confirm it if its label is right.",
    )
