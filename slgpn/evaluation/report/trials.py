"""The protocols in the order of the report, with the words that it uses for them."""

from collections.abc import Callable
from typing import NamedTuple

from slgpn.evaluation.report.bench import Bench
from slgpn.evaluation.report.results import Result


class Trial(NamedTuple):
    run: Callable[[Bench], Result]
    title: str
    method: str

    @property
    def name(self) -> str:
        return self.run.__name__


TRIALS = (
    Trial(
        Bench.same_condition,
        "Same condition",
        "Up to five early segments of each class are enrolled at one condition, and later ones "
        "from that condition are diagnosed. Each condition takes a turn.",
    ),
    Trial(
        Bench.all_conditions,
        "All conditions enrolled",
        "The early segments of the conditions go together into one catalog, and later "
        "ones are diagnosed.",
    ),
    Trial(
        Bench.other_condition,
        "Other condition",
        "The classes are enrolled at one condition and diagnosed at the others, in turn.",
    ),
    Trial(
        Bench.other_bearing,
        "Other bearing",
        "Whole bearings are held out in turn, and diagnosed by a catalog of the others.",
    ),
    Trial(
        Bench.wrong_labels,
        "30% wrong labels",
        "Up to ten segments a class, of half the length where that can be, are enrolled with "
        "three in ten under another class. Later ones are diagnosed.",
    ),
    Trial(
        Bench.short_queries,
        "Short queries",
        "Whole segments are enrolled, and the first window of later ones is diagnosed.",
    ),
    Trial(
        Bench.short_enrolment,
        "Short enrolment",
        "The first window of each segment is enrolled, and whole later ones are diagnosed.",
    ),
    Trial(
        Bench.model_classes,
        "The model's own classes",
        "The classes that came with the model diagnose the rows whose labels they share. They fit "
        "only the machine that it was trained on, so this has no part in the verdict.",
    ),
    Trial(
        Bench.unknown,
        "Unknown class",
        "Each class in turn is left out of the catalog, and then diagnosed.",
    ),
    Trial(Bench.unknown_short_queries, "Unknown, short queries", "The same, asking one window."),
    Trial(
        Bench.unknown_short_enrolment, "Unknown, short enrolment", "The same, enrolling one window."
    ),
    Trial(
        Bench.location,
        "Location",
        "Nothing is enrolled. The envelope spectrum, the motion and the bearing's geometry alone "
        "name the damaged part.",
    ),
)
