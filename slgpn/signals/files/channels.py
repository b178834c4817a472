"""What every format offers, a list of channels, and the choice among them."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from slgpn.errors import InvalidInput, TooLarge, UnreadableFile
from slgpn.signals.files.names import quote
from slgpn.signals.files.timing import Rate

MAX_CHANNELS = 1024
MAX_LISTED_BYTES = 550
# Beside a channel of the first length, a vector of up to the second holds settings.
LONG_POINTS, SETTINGS_POINTS = 1024, 16
# What may be unpacked in one piece to get at a channel, such as a matrix or a MATLAB struct.
MIN_UNPACK_BYTES = 256 * 2**20

SPECTRUM = "is a spectrum, not a time history. Export the time waveform"
TIME_AXIS = "is a time axis or a counter, not a signal"
NOT_NUMBERS = "does not hold numbers"
STATES_RATE = "states the sample rate"
UNNUMBERED = (TIME_AXIS, NOT_NUMBERS, STATES_RATE)


@dataclass(frozen=True)
class Trace:
    values: NDArray[Any]
    rate: Rate | None = None
    unit: str | None = None


@dataclass(frozen=True)
class Channel:
    name: str
    length: int
    """Known before `load` does any work. A text file gives a lower bound, and counts as it goes."""
    load: Callable[[], Trace]
    problem: str | None = None
    """Why it cannot be the vibration, as the rest of a sentence that starts with its name."""


def find(channels: Sequence[Channel], wanted: str, field: str) -> Channel:
    """The channel of that name, or with that last part of a name, or of that number from 1."""
    text = re.sub(r"^(\d+)[.,]0+$", r"\1", wanted)  # As a spreadsheet may write 2.
    key = _fold(text)
    rules: list[Callable[[str], bool]] = [
        lambda name: name == text,
        lambda name: _fold(name) == key,
        lambda name: not key.isdecimal() and _fold(name).endswith((f".{key}", f"/{key}")),
        lambda name: _fold(re.sub(r"[(\[][^(\[]*$", "", name)) == key,
    ]
    for rule in rules:
        matches = [channel for channel in channels if rule(channel.name)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InvalidInput(
                f"{field} {quote(text)} fits several channels. Give its full name or its number: "
                f"{_listing(channels, matches)}.",
                field=field,
            )
    usable = _numbered(channels)
    if re.fullmatch(r"\d{1,6}", text) and 1 <= int(text) <= len(usable):
        return usable[int(text) - 1]
    raise InvalidInput(
        f"There is no channel {quote(text)}. Set {field} to a name, or a number counted from 1: "
        f"{_listing(channels, usable or channels)}.",
        field=field,
    )


def vibration(
    channels: Sequence[Channel], wanted: str | None, taken: Collection[Channel]
) -> Channel:
    """The `wanted` channel, or the only one that could be meant."""
    free = [channel for channel in channels if channel not in taken]
    candidates = [channel for channel in free if not channel.problem]
    if any(channel.length >= LONG_POINTS for channel in candidates):
        candidates = [channel for channel in candidates if channel.length > SETTINGS_POINTS]
    if not free:
        raise UnreadableFile("The file holds no channel of vibration samples.")
    if wanted is not None:
        chosen = find(channels, wanted, "channel")
    elif len(candidates) > 1:
        raise InvalidInput(
            f"The file has {len(candidates)} channels. Set channel to the name or number of one: "
            f"{_listing(channels, candidates)}.",
            field="channel",
        )
    else:
        chosen = (candidates or sorted(free, key=lambda channel: channel.problem == TIME_AXIS))[0]
    if chosen in taken:
        raise InvalidInput("channel and the motion's channel are the same.", field="channel")
    if chosen.problem:
        others = f". The signals are: {_listing(channels, candidates)}" if candidates else ""
        raise UnreadableFile(f"Channel {quote(chosen.name)} {chosen.problem}{others}.")
    return chosen


def check_points(count: int, max_points: int) -> None:
    if count > max_points:
        raise TooLarge(
            f"The channel has more than the {max_points:,} points that a recording may have. "
            "Export a shorter stretch."
        )


def check_unpacked(size: int, max_points: int) -> None:
    if size > (limit := max(MIN_UNPACK_BYTES, 16 * max_points)):
        raise TooLarge(
            f"The data unpacks to more than {limit // 2**20} MiB. Export only the channel needed."
        )


def check_channel_count(count: int) -> None:
    if count > MAX_CHANNELS:
        raise TooLarge(
            f"The file holds more than {MAX_CHANNELS:,} channels or variables. Export only those "
            "needed."
        )


def truncated(detail: str) -> UnreadableFile:
    return UnreadableFile(f"The file is truncated: {detail}. Copy or export it again.")


def _fold(name: str) -> str:
    return " ".join(name.split()).casefold()


def _numbered(channels: Sequence[Channel]) -> list[Channel]:
    """Time and text columns take no number, so that channel 2 of `time, ch1, ch2` is ch2."""
    return [channel for channel in channels if channel.problem not in UNNUMBERED]


def _listing(channels: Sequence[Channel], shown: Sequence[Channel]) -> str:
    numbers = {id(channel): f"{n} " for n, channel in enumerate(_numbered(channels), start=1)}
    parts: list[str] = []
    for channel in shown:
        if len(", ".join(parts).encode()) > MAX_LISTED_BYTES:
            return f"{', '.join(parts)} and {len(shown) - len(parts)} more"
        is_number = re.fullmatch(r"\d{1,6}", channel.name)
        named = numbers.get(id(channel), "") + quote(channel.name, 100)
        parts.append(channel.name if is_number else named)
    return ", ".join(parts) or "it has none"
