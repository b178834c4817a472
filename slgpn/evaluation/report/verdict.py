"""The figures in plain words."""

from collections.abc import Mapping, Sequence

from slgpn.evaluation.metrics import Share
from slgpn.evaluation.report.figures import Figure
from slgpn.evaluation.report.results import Answer, Grade, Result, Skip, Verdict

MIN_QUERIES = 30
"""Fewer cannot show that it works: 29 right of 29 fit a true rate of 88%."""
GOOD_PERCENT, LIMITED_PERCENT = 95.0, 80.0
RARE_PERCENT, TOLERABLE_PERCENT = 1.0, 5.0
"""Of queries that were misled. False alarms and misses may reach the second and still be good."""
BASELINE_LEAD = 2.0

QUESTIONS = {
    "same_condition": "Does it recognise what was enrolled?",
    "all_conditions": "With every speed and load enrolled?",
    "other_condition": "At a speed or load that was not enrolled?",
    "other_bearing": "On a bearing that was not enrolled?",
    "unknown": "Does it say so when a fault is new to it?",
    "wrong_labels": "Does it survive wrong labels?",
}
BY_TIME = ("same_condition", "all_conditions")
LIMITS = {
    "same_condition": "at the enrolled conditions",
    "all_conditions": "with all conditions in one catalog",
    "other_condition": "at conditions that were not enrolled",
    "other_bearing": "on bearings that were not enrolled",
    "unknown": "on new kinds of fault",
    "wrong_labels": "with wrong labels",
}
ERRORS = {"false_alarms": "healthy ones raised an alarm", "misses": "faulty ones raised no alarm"}
ADVICE = {
    "same_condition": "Check the labels and the sensor's mounting, and enrol more recordings.",
    "all_conditions": "Enrol more recordings at each condition, each with its speed.",
    "other_condition": "Enrol each speed and load that you monitor at.",
    "other_bearing": "Enrol more bearings of each class, and each bearing's own healthy state.",
    "unknown": "Have an analyst confirm the class before a repair is planned.",
    "wrong_labels": "Check the labels before you enrol.",
}


def verdict(
    results: Sequence[Result], skipped: Sequence[Skip], *, classes: int, trained_on: bool
) -> Verdict:
    answers = {result.name: _answer(result) for result in results if result.name in QUESTIONS} | {
        skip.name: Answer(
            QUESTIONS[skip.name], "open", "Not tested. " + skip.reason.replace("`", "")
        )
        for skip in skipped
        if skip.name in QUESTIONS and skip.name != "all_conditions"
    }
    grades = {name: answers[name].grade for name in QUESTIONS if name in answers}
    grade, text = _overall(grades, classes, results)
    if trained_on and grade in ("good", "limited"):
        grade, text = (
            "open",
            "These recordings cannot tell: the model was trained on some of them, so the figures "
            "flatter it. Evaluate it on recordings that it has not seen.",
        )
    return Verdict(grade, text, [answers[name] for name in grades])


def _overall(
    grades: Mapping[str, Grade], classes: int, results: Sequence[Result]
) -> tuple[Grade, str]:
    enrolled = {grades.get(name, "open") for name in BY_TIME}
    if classes < 2:
        return "open", (
            "One class cannot tell. The figures show only whether it is recognised again, not "
            "whether a fault would stand out from it. Add recordings of a second class."
        )
    if enrolled == {"open"}:
        tried = [result.model["accuracy"] for result in results if result.name in BY_TIME]
        so_far = f" So far, {_count(tried[0])} segments got the right class." if tried else ""
        return "open", f"There is too little data to tell.{so_far} Add more or longer recordings."
    if "poor" in enrolled and "good" not in enrolled:
        return "poor", "No. It does not tell these classes apart well enough to rely on."

    def where(grade: Grade) -> list[str]:
        return [LIMITS[name] for name in grades if grades[name] == grade]

    poor, limited, untested = where("poor"), where("limited"), where("open")
    text = "Yes, with limits." if poor or limited else "Yes, as far as these recordings show."
    if "good" not in enrolled:
        text = "Only in part."
    elif poor or limited:
        text += " It recognises what was enrolled."
    text += f" Do not rely on it {_either(poor)}." if poor else ""
    text += f" It is weaker {_either(limited, 'and')}." if limited else ""
    text += f" The data cannot show how it does {_either(untested)}." if untested else ""
    return "limited" if poor or limited else "good", text


def _answer(result: Result) -> Answer:
    figures = result.model
    name = "caught" if "caught" in figures else "accuracy"
    main, misled = figures[name], figures["misled"]
    grade = _grade_unknown(main) if name == "caught" else _grade(figures)
    if name == "caught":
        text = f"With their class left out, {_count(main)} segments were called unknown."
    else:
        others = {"a wrong one": misled.count, "none": figures["unanswered"].count}
        parts = [f"{count} got {what}" for what, count in others.items() if count]
        text = _either([f"{_count(main)} segments got the right class", *parts], "and") + "."
    recalls = {k: Share(row.get(k, 0), sum(row.values())) for k, row in result.confusion.items()}
    if len(recalls) > 1:
        label, worst = min(recalls.items(), key=lambda item: item[1].percent)
        if worst.percent < LIMITED_PERCENT:
            text += f" The weakest class is {label!r}, with {worst.count} of {worst.total}."
    for key, words in ERRORS.items():
        if key in figures and figures[key].count:
            text += f" {figures[key].count} of {figures[key].total} {words}."
    if (plain := result.baseline)[name].percent > main.percent + BASELINE_LEAD:
        right, wrong = plain[name].count, plain["misled"].count
        text += f" The baseline got more right: {right}, with {wrong} wrong."
    if grade != "poor" and main.total < MIN_QUERIES:
        grade, text = "open", f"{text} That is too few segments to rely on."
    elif grade != "good":
        text += f" {ADVICE[result.name]}"
    return Answer(QUESTIONS[result.name], grade, text)


def _grade(figures: Mapping[str, Figure]) -> Grade:
    """A rare class that is never found shows in macro F1, though not in accuracy."""
    right = min(figures[name].percent for name in ("accuracy", "macro_f1") if name in figures)
    misled = figures["misled"].percent
    alarms = max(
        (figures[n].percent for n in ("false_alarms", "misses") if n in figures), default=0
    )
    if right >= GOOD_PERCENT and misled <= RARE_PERCENT and alarms <= TOLERABLE_PERCENT:
        return "good"
    usable = right >= LIMITED_PERCENT and alarms <= 100 - LIMITED_PERCENT
    return "limited" if usable and misled <= TOLERABLE_PERCENT else "poor"


def _grade_unknown(caught: Figure) -> Grade:
    if caught.percent >= GOOD_PERCENT:
        return "good"
    return "limited" if caught.percent >= LIMITED_PERCENT else "poor"


def _count(figure: Figure) -> str:
    return f"{figure.count} of {figure.total}"


def _either(phrases: Sequence[str], word: str = "or") -> str:
    *first, last = phrases
    return f"{', '.join(first)} {word} {last}" if first else last
