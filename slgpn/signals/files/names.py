"""What the names and units in a file say of its contents."""

import re
import unicodedata

from slgpn.text import printable

SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0}
HERTZ = {"hz": 1.0, "khz": 1e3, "mhz": 1e6, "s/s": 1.0, "ks/s": 1e3, "sps": 1.0, "ksps": 1e3}
DEGREES = {"deg": 1.0, "rad": 57.29577951308232, "rev": 360.0}
LEVELS = {"g", "mg", "m/s2", "mm/s2", "in/s2", "m/s", "mm/s", "in/s", "mm", "um", "v", "mv", "pa"}
_SPELLINGS = {
    "s": "sec secs second seconds",
    "ms": "msec millisecond milliseconds",
    "us": "usec microsecond microseconds",
    "hz": "hertz",
    "s/s": "samples/s samples/sec sa/s",
    "deg": "° degree degrees",
    "rad": "radian radians",
    "g": "gs g's gn",
    "m/s2": "m/s/s ms-2 m/sec2 mps2 m/ss",
    "mm/s": "mm/sec",
    "in/s": "ips in/sec",
    "v": "volt volts",
}
_UNITS = {other: unit for unit, others in _SPELLINGS.items() for other in others.split()}

_RATE = re.compile(r"fs|sr|rate|(sampl(e|ing)|scan)(rate|freq(uency)?)|abtastrate")
_STEP = re.compile(r"dt|delta[tx]|timestep|xaxisstep|tinterval|sampl(e|ing)(interval|period)")
_COUNT = re.compile(r"blocksize|(n|num|numberof|total)?(samples|points)|samplecount")
_UNIT = re.compile(r"(y|yaxis|engineering)?units?")
_TIME = re.compile(r"(x|elapsed|rel|relative|date)?(times?|timestamps?)|seconds|elapsed|zeit|temps")
_FREQUENCY = re.compile(r"x?(freqs?|frequency|frequencies|frequenz|hz|orders?)(cpm)?|cpm")
_SPECTRUM = re.compile(r"(?<![a-z])(spectrum|fft|psd)(?![a-z])", re.IGNORECASE)


def quote(text: str, limit: int = 40) -> str:
    """A user's text for a message: short, and on one line."""
    shown = printable(text[:limit])
    shown = shown.encode()[:limit].decode(errors="ignore")
    return f"'{shown}'" if len(shown) == len(text) else f"'{shown}...'"


def unit_key(unit: str) -> str:
    """What the spellings of one unit share, such as `m/s²` and `M/S^2`."""
    key = unicodedata.normalize("NFKC", unit).casefold()
    key = re.sub(r"[\s^*·()\[\]]", "", key).replace("\N{GREEK SMALL LETTER MU}", "u")
    return _UNITS.get(key, key)


def is_unit(text: str) -> bool:
    return any(unit_key(text) in units for units in (SECONDS, HERTZ, DEGREES, LEVELS))


def stated_unit(text: object) -> str | None:
    """A file's unit field, unless it is blank, a placeholder or garbled."""
    unit = text.strip(" \t\0()[]") if isinstance(text, str) else ""
    if unit.casefold() in ("", "none", "-", "eu", "unknown") or len(unit) > 32:
        return None
    return unit if unit.isprintable() and "\N{REPLACEMENT CHARACTER}" not in unit else None


def split_unit(name: str) -> tuple[str, str | None]:
    """`Time (ms)` and `time_ms` both give the key `time` and the unit `ms`."""
    name, unit = name[:200].strip(), None
    match = re.fullmatch(r"(.*)[(\[](.+)[)\]]", name) or re.fullmatch(r"(.+?)[_ /](\S+)", name)
    for candidate in (match, re.fullmatch(r"(.+)[_ ](\S+)", name)):
        if candidate and is_unit(candidate[2]):
            name, unit = candidate[1], candidate[2].strip()
            break
    return re.sub(r"[\W_]", "", name.casefold()), unit


def rate_rank(name: str) -> int:
    """How surely `name` gives the sample rate. `fs` and, above all, `rate` may be the shaft's."""
    key, _ = split_unit(name)
    return 1 if _STEP.fullmatch(key) else {"rate": 0, "fs": 2, "sr": 2}.get(key, 3)


def meaning(name: str) -> str | None:
    """`time`, `frequency`, `spectrum`, `rate`, `step`, `count` or `unit`, if `name` says so."""
    key, _ = split_unit(name)
    if key == "t" and "t" in name:  # A capital T is as often torque or temperature.
        return "time"
    patterns = {
        "time": _TIME,
        "frequency": _FREQUENCY,
        "rate": _RATE,
        "step": _STEP,
        "count": _COUNT,
        "unit": _UNIT,
    }
    found = next((kind for kind, pattern in patterns.items() if pattern.fullmatch(key)), None)
    return found or ("spectrum" if _SPECTRUM.search(name[:200]) else None)
