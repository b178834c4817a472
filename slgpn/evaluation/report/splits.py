"""What to enrol and what to ask, split by time, by condition and by physical bearing."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from slgpn.evaluation.manifest import Entry
from slgpn.evaluation.protocols import STANDARD, Cells, Split
from slgpn.evaluation.report.segments import grouped, spread
from slgpn.signals.recording import Recording

MAX_TURNS = 6
MAX_CLASS_TURNS = 120
"""With many classes there are fewer turns, since leaving one out takes a fit each time."""
MAX_SOURCES, MAX_POOLED_SOURCES = 8, 24
"""A class is enrolled from this many pairs of a condition and a bearing at most."""
MAX_QUERIES, MAX_QUERY_POINTS = 240, 20_000_000
"""What one protocol aims at. Every class is still asked about in every turn."""


class Skipped(Exception):
    """The data does not allow a protocol. The message says what it would take."""


class Sides(NamedTuple):
    """One class in one turn."""

    enrolled: list[Entry]
    asked: list[Entry]


@dataclass(frozen=True)
class Planner:
    """`segments` share no sample, and each split puts a segment on one side of a turn only."""

    segments: Sequence[Entry]
    shots: int = STANDARD.shots

    def same_condition(self) -> Split:
        """A turn for each condition: its earlier segments are enrolled, its later ones asked."""
        turns = {at: self._by_time(segments) for at, segments in self._conditions().items()}
        return self._split(
            turns,
            "It needs two classes at one condition, and two recordings or a longer one of a class.",
        )

    def all_conditions(self) -> Split:
        """One catalog of the earlier segments at every condition, as a site would enrol it."""
        if len(grouped(self.segments, _condition)) < 2:
            raise Skipped("There is one condition only, so it would repeat the first test.")
        return self._split(
            {"all": self._by_time(self.segments, MAX_POOLED_SOURCES)},
            "It needs two recordings, or a longer one, of a class.",
        )

    def across_conditions(self) -> Split:
        """A turn enrols at one condition and asks at the others, so all of their segments serve."""
        turns: dict[str, dict[str, Sides]] = {}
        for at, segments in replace(self, segments=self._same_bearings())._conditions().items():
            sides = self._by_time(segments).items()
            turns[at] = {name: Sides(first, first + later) for name, (first, later) in sides}
        seen = Counter(label for classes in turns.values() for label in classes)
        pairs = sum(count * (count - 1) for count in seen.values())
        enrolled = [at for at in turns if self._tells(turns[at])]
        if not any(seen[label] > 1 for at in enrolled for label in turns[at]):
            raise Skipped(
                "It needs classes recorded at two speeds or loads, told apart by the manifest's "
                "`condition` or `rpm`."
            )
        split = _as_split(turns, max(2 * self._budget() // pairs, 1))
        return Split({at: split.support[at] for at in enrolled}, split.queries)

    def across_bearings(self) -> Split:
        """Each turn holds out whole bearings, under whatever labels they appear."""
        named = [segment for segment in self.segments if segment.bearing_id]
        if not named:
            raise Skipped("It needs the manifest's `bearing_id`, with two bearings of a class.")
        turns = {}
        for turn, held in enumerate(_deal_bearings(named, self._max_turns()), start=1):
            asked = grouped((s for s in named if s.bearing_id in held), _label)
            rest = self._by_time([s for s in named if s.bearing_id not in held])
            turns[f"turn {turn}"] = {
                label: Sides(sides.enrolled, asked.get(label, [])) for label, sides in rest.items()
            }
        return self._split(turns, "Each class is one physical bearing. It needs two of a class.")

    def everything(self) -> dict[str, list[Recording]]:
        """By label, for a catalog that enrols none of them."""
        classes = grouped(self.segments, _label)
        count = max(self._budget() // len(classes), 1)
        return {label: _recordings(spread(members, count)) for label, members in classes.items()}

    def _by_time(self, segments: Sequence[Entry], limit: int = MAX_SOURCES) -> dict[str, Sides]:
        classes = {}
        for label, members in grouped(segments, _label).items():
            sources = grouped(members, lambda s: (s.condition, s.bearing_id)).values()
            halves = [
                _halves(source, self.shots)
                for source in spread([each for each in sources if len(each) > 1], limit)
            ]
            if lone := [each[0] for each in sources if len(each) == 1]:
                halves.append(_halves(lone, self.shots))
            classes[label] = Sides(
                [segment for half in halves for segment in half.enrolled],
                [segment for half in halves for segment in half.asked],
            )
        return classes

    def _same_bearings(self) -> list[Entry]:
        """Of each class, the bearings seen at the most conditions, so that only those change."""
        kept = []
        for members in grouped(self.segments, _label).values():
            bearings = grouped(members, lambda segment: segment.bearing_id).values()
            ranked = sorted(bearings, key=lambda each: -len(grouped(each, _condition)))
            kept += [segment for each in ranked[:MAX_SOURCES] for segment in each]
        return sorted(kept, key=lambda segment: segment.row)

    def _conditions(self) -> dict[str, list[Entry]]:
        """Those that take a turn: the ones with the most classes, spread over the manifest."""
        conditions = list(grouped(self.segments, _condition).items())
        ranks = grouped(conditions, lambda item: len(grouped(item[1], _label)))
        chosen: list[tuple[str, list[Entry]]] = []
        for size in sorted(ranks, reverse=True):
            chosen += spread(ranks[size], self._max_turns() - len(chosen))
        return dict(chosen)

    def _split(self, turns: Mapping[str, Mapping[str, Sides]], needs: str) -> Split:
        asked = {at: sum(bool(s.asked) for s in classes.values()) for at, classes in turns.items()}
        kept = {at: classes for at, classes in turns.items() if asked[at] and self._tells(classes)}
        if not kept:
            raise Skipped(needs)
        return _as_split(kept, max(self._budget() // sum(asked[at] for at in kept), 2))

    def _tells(self, classes: Mapping[str, object]) -> bool:
        """A catalog of one class is never wrong, so it is tested only if there is no other."""
        return len(classes) >= min(self._class_count(), 2)

    def _class_count(self) -> int:
        return len({segment.label for segment in self.segments})

    def _max_turns(self) -> int:
        return min(max(MAX_CLASS_TURNS // self._class_count(), 2), MAX_TURNS)

    def _budget(self) -> int:
        points = sum(len(segment.recording.samples) for segment in self.segments)
        return min(MAX_QUERY_POINTS * len(self.segments) // points, MAX_QUERIES)


def reshaped(cells: Cells, change: Callable[[list[Recording]], list[Recording]]) -> Cells:
    """`cells` with each one changed, and without those that `change` empties."""
    return {
        at: {label: changed for label, cell in classes.items() if (changed := change(cell))}
        for at, classes in cells.items()
    }


def _halves(source: Sequence[Entry], shots: int) -> Sides:
    """Of several rows, none lies on both sides: a row's segments are more alike than two rows."""
    rows = list(grouped(source, lambda segment: segment.row).values())
    if len(rows) == 1:
        count = min(shots, (len(source) + 1) // 2)
        return Sides(list(source[:count]), list(source[count:]))
    count = min(shots, (len(rows) + 1) // 2)
    earlier = [segment for row in rows[:count] for segment in row]
    return Sides(spread(earlier, shots), list(source[len(earlier) :]))


def _deal_bearings(segments: Sequence[Entry], max_turns: int) -> list[set[str | None]]:
    """The bearings that each turn holds out, so that every class is spread over the turns."""
    classes = [list(grouped(m, lambda s: s.bearing_id)) for m in grouped(segments, _label).values()]
    classes = sorted((bearings for bearings in classes if len(bearings) > 1), key=len)
    count = min(max(map(len, classes), default=0), max_turns)
    turns: list[set[str | None]] = [set() for _ in range(count)]
    for bearings in classes:
        for bearing in bearings:
            if not any(bearing in held for held in turns):
                min(turns, key=lambda held: len(held.intersection(bearings))).add(bearing)
    return turns


def _as_split(turns: Mapping[str, Mapping[str, Sides]], queries: int) -> Split:
    split = Split({}, {})
    for at, classes in turns.items():
        split.support[at] = {label: _recordings(s.enrolled) for label, s in classes.items()}
        split.queries[at] = {
            label: _recordings(spread(s.asked, queries)) for label, s in classes.items() if s.asked
        }
    return split


def _recordings(segments: Sequence[Entry]) -> list[Recording]:
    return [segment.recording for segment in segments]


def _label(segment: Entry) -> str:
    return segment.label


def _condition(segment: Entry) -> str:
    return segment.condition or ""
