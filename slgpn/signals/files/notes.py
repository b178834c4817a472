"""What the lines above a text table state: the rate, the unit, the number of samples."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from slgpn.signals.files import names, timing

_NOTE = re.compile(r'[#%\s"]*([^\W\d][^:=\t;,"]{0,60})[:=\t;,"][:=\t;,"\s]*(.{1,100}?)[\t;,"\s]*')
_BARE_NOTE = re.compile(r"[#%\s]*([^\W\d]\D{0,60}) (\d.{0,40})")
# A value, and the gap before the next name, in a line such as `fs=12000, unit=g`.
_NEXT_NOTE = re.compile(r"([:=][^:=]+?)(?:[,;\t|] *(?=[^\W\d][^:=,;\t]*[:=])| (?=[^\W\d]\w*=))")
_CELL_GAP = re.compile(r"\s*[,;\t]\s*")
_DIGIT_GAP = re.compile(r"(?<=\d)[^\S\t](?=\d{3}(?!\d))|(?<=\d)'(?=\d)")
_BRACKETED = re.compile(r"[(\[].*?[)\]]")
_QUANTITY = re.compile(r"(\d+(?:[.,]\d+)?(?:[eE][+-]?\d{1,3})?)[\s,;]*([^\d\s,;]*)\D*")


@dataclass(frozen=True)
class Notes:
    rates: list[timing.Claim]
    unit: str | None
    count: int
    spectrum: bool


def read_notes(preamble: Sequence[str]) -> Notes:
    lines = [line[:200] for line in preamble]
    pairs = list(_pairs(lines))
    stated = {names.meaning(name): text for name, text in reversed(pairs)}
    spectrum = any(
        names.split_unit(name)[0] in ("xaxisunit", "xunit", "xunits")
        and re.search(r"\bk?hz\b|frequency", text, re.IGNORECASE)
        for name, text in pairs
    )
    for titles, values in pairwise(map(_CELL_GAP.split, lines)):  # Names above their values.
        if len(titles) == len(values) > 1 and not re.search(r"\d", "".join(titles)):
            pairs += zip(titles, values, strict=True)
    rates = [claim(*pair) for pair in pairs if names.meaning(pair[0]) in ("rate", "step")]
    # `Units,s,g` has one for each column.
    units = {u for u in _CELL_GAP.split(stated.get("unit", "")) if u not in names.SECONDS}
    count = stated.get("count", "")
    return Notes(
        [] if spectrum else rates,
        names.stated_unit(units.pop()) if len(units) == 1 else None,
        int(count) if count.isdecimal() else 0,
        spectrum,
    )


def claim(name: str, text: str, unit: str | None = None) -> timing.Claim:
    unit = unit or names.split_unit(name)[1]
    return timing.Claim(name.strip(), partial(_rate, names.meaning(name), text, unit))


def _pairs(lines: Sequence[str]) -> Iterator[tuple[str, str]]:
    for line in lines:
        for part in _NEXT_NOTE.sub("\\1\n", line).split("\n"):
            if note := _NOTE.fullmatch(part) or _BARE_NOTE.fullmatch(part):
                yield note[1], note[2]


def _rate(meaning: str | None, text: str, unit: str | None) -> timing.Rate | None:
    """The rate in `25.6 kHz`, `12k` or `12 000 Hz (nominal)`, or in a step such as `39.0625 us`."""
    text = _BRACKETED.sub(lambda remark: remark[0] if names.is_unit(remark[0]) else "", text)
    quantity = _QUANTITY.fullmatch(_DIGIT_GAP.sub("", text))
    if quantity is None:
        return None
    number, unit = quantity[1], names.unit_key(quantity[2] or unit or "")
    if meaning == "step":
        scale = names.SECONDS.get(unit or "s")
        return timing.from_printed_step(number, scale) if scale else None
    scale = {**names.HERTZ, "": 1.0, "k": 1e3}.get(unit)
    if scale == 1 and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", number):
        # 25,600 is surely 25600 Hz and not 25.6, but a rate is never guessed.
        return timing.Rate(float(re.sub(r"\D", "", number)) / 1000, 2 * timing.MAX_DOUBT, False)
    hz = float(number.replace(",", ".")) * (scale or 0)
    return timing.Rate(round(hz, 9)) if hz else None
