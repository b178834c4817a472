"""The fault classes of one kind of machine and sensor position, as an immutable value."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from os import PathLike
from typing import Any, Self

from slgpn.diagnosis.answer import Diagnosis
from slgpn.diagnosis.classes import HEALTHY_LABELS, FaultClass, Sample, clean_label, label_key
from slgpn.diagnosis.classifier import Classifier
from slgpn.diagnosis.model import Model
from slgpn.diagnosis.observation import embed_samples
from slgpn.diagnosis.pipeline import diagnose_all
from slgpn.diagnosis.sifting import Suspicion
from slgpn.errors import Conflict, InvalidInput, NotFound
from slgpn.signals.recording import Recording, as_recordings

MAX_UNLABELLED = 500


@dataclass(frozen=True, eq=False, repr=False)
class Catalog:
    """Methods that change a catalog return a new one and leave this one as it is.

    >>> catalog = Catalog().enroll("normal", healthy).enroll("outer", faulty)
    >>> catalog.diagnose(recording).fault_class
    """

    model: Model = field(default_factory=Model.load)
    name: str = "local"
    sample_rate: float | None = None
    """Hz. If not stated, the first enrolment sets it."""
    revision: int = 0
    classes: tuple[FaultClass, ...] = ()
    unlabelled: tuple[Sample, ...] = ()
    """What `refine` was given, oldest first."""
    last_code: int = 0
    """The highest class code ever given out."""
    _earlier_fit: list[Classifier] = field(default_factory=list)

    @classmethod
    def from_bundle(cls, path: str | PathLike[str] | None = None) -> Self:
        """A bundle's training classes: by default the ten of the CWRU laboratory motor."""
        return cls(Model.load(path), "default" if path is None else "local").with_model_classes()

    def with_model_classes(self) -> Self:
        """Start from the classes that the model was trained on, in the place of any others."""
        bundle = self.model.bundle
        classes = tuple(
            FaultClass(entry.label, code, entry.healthy, (), entry.samples, entry.label)
            for code, entry in enumerate(bundle.classes, start=self.last_code + 1)
        )
        last_code = self.last_code + len(classes)
        return self.changed(classes=classes, sample_rate=bundle.sample_rate, last_code=last_code)

    @classmethod
    def from_model(cls, model: Model) -> Self:
        return cls(model).with_model_classes()

    def diagnose(self, recording: Recording, *, spectrum: bool = False) -> Diagnosis:
        """With `spectrum`, the evidence includes the envelope spectrum."""
        return diagnose_all(as_recordings([recording]), self, spectrum=spectrum)[0]

    def diagnose_batch(
        self, recordings: Sequence[Recording], *, spectrum: bool = False
    ) -> list[Diagnosis]:
        return diagnose_all(as_recordings(recordings), self, spectrum=spectrum)

    def enroll(
        self,
        label: str,
        recordings: Recording | Sequence[Recording],
        *,
        healthy: bool | None = None,
        confirmed: bool = False,
    ) -> Self:
        """Add labelled recordings. `healthy` defaults to true for `normal` and `healthy`."""
        rate, samples = self.embed(recordings)
        return self.with_samples(label, samples, rate, healthy=healthy, confirmed=confirmed)

    def refine(self, recordings: Recording | Sequence[Recording]) -> Self:
        """Purify the prototypes with unlabelled recordings (ISSPN). The newest ones are kept."""
        return self.with_unlabelled(self.embed(recordings)[1])

    def with_unlabelled(self, samples: Iterable[Sample]) -> Self:
        if not self.classes:
            raise Conflict("An empty catalog has no prototypes to refine. Enrol a class first.")
        kept = {sample.id: sample for sample in self.unlabelled}
        for sample in samples:
            if self.class_of(sample.id) is None:
                kept.setdefault(sample.id, sample)
        if len(kept) == len(self.unlabelled):
            return self
        return self.changed(unlabelled=tuple(kept.values())[-MAX_UNLABELLED:])

    def embed(self, recordings: Recording | Sequence[Recording]) -> tuple[float, list[Sample]]:
        """The recordings as samples, and the rate at which this catalog works with them."""
        batch = as_recordings(recordings)
        if not batch:
            raise InvalidInput("Give at least one recording.", field="signals")
        rate = self.sample_rate or min(recording.sample_rate for recording in batch)
        return rate, embed_samples(batch, self.model, rate)

    def with_samples(
        self,
        label: str,
        samples: Iterable[Sample],
        rate: float,
        *,
        healthy: bool | None = None,
        confirmed: bool = False,
    ) -> Self:
        """Enrol samples that this catalog's model has embedded at `rate`."""
        target = self.find(label) or FaultClass(
            clean_label(label),
            self.last_code + 1,
            label_key(label) in HEALTHY_LABELS if healthy is None else healthy,
        )
        if healthy not in (None, target.healthy):
            raise Conflict(
                f"The class {target.label!r} has healthy={str(target.healthy).lower()}. Leave "
                "`healthy` out, or change the class first.",
                field="healthy",
            )
        members = {sample.id: sample for sample in target.samples}
        for sample in samples:
            owner = self.class_of(sample.id)
            if owner is not None and owner.code != target.code:
                raise Conflict(
                    f"This recording is already sample {sample.id} of {owner.label!r}. Relabel it "
                    f"with PATCH /catalogs/{self.name}/samples/{sample.id} or "
                    "`slgpn catalogs relabel`.",
                    field="label",
                )
            kept = members.setdefault(sample.id, sample)
            if confirmed and not kept.confirmed:
                members[sample.id] = replace(kept, confirmed=True)
        ordered = tuple(members[key] for key in sorted(members))
        if ordered == target.samples:
            return self
        return self.with_class(
            replace(target, samples=ordered),
            sample_rate=rate,
            unlabelled=tuple(sample for sample in self.unlabelled if sample.id not in members),
        )

    def with_class(self, entry: FaultClass, **changes: Any) -> Self:
        """Put `entry` in the place of the class with its code. Without samples, it is dropped."""
        classes = [other for other in self.classes if other.code != entry.code]
        if entry.samples or entry.inherited:
            classes.append(entry)
        return self.changed(
            classes=tuple(sorted(classes, key=lambda other: other.code)),
            last_code=max(self.last_code, entry.code),
            **changes,
        )

    def changed(self, **changes: Any) -> Self:
        """The next revision, which reuses what it can of this one's prototypes."""
        fitted = vars(self).get("classifier")
        reusable = [fitted] if fitted else list(self._earlier_fit)
        changes.setdefault("revision", self.revision + 1)
        return replace(self, _earlier_fit=[] if "model" in changes else reusable, **changes)

    def find(self, label: str) -> FaultClass | None:
        key = label_key(label)
        return next((entry for entry in self.classes if label_key(entry.label) == key), None)

    def class_of(self, sample_id: str) -> FaultClass | None:
        return next((entry for entry in self.classes if sample_id in entry.by_id), None)

    def __getitem__(self, label: str) -> FaultClass:
        if (entry := self.find(label)) is None:
            raise NotFound(f"{self.name!r} has no class {label[:100]!r}.", field="label")
        return entry

    def __repr__(self) -> str:
        return f"<Catalog {self.name!r} revision {self.revision}: {', '.join(self.labels)}>"

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(entry.label for entry in self.classes)

    @cached_property
    def classifier(self) -> Classifier | None:
        """Fitted on first use, so that a chain of changes pays for one fit."""
        previous = self._earlier_fit.pop() if self._earlier_fit else None
        if not self.classes:
            return None
        calibration = self.model.bundle.calibration
        return Classifier(self.classes, self.unlabelled, calibration, previous=previous)

    @property
    def suspects(self) -> Mapping[str, Suspicion]:
        """The samples whose labels are doubted, by id."""
        return self.classifier.sifting.suspects if self.classifier else {}

    @property
    def warnings(self) -> list[str]:
        if self.classifier is None:
            return []
        notes = [
            f"The classes {first!r} and {second!r} cannot be told apart. Merge them, or check "
            "their labels."
            for first, second in self.classifier.sifting.confusable
        ]
        notes += [
            f"All samples of the healthy class {label!r} are suspect, so it answers nothing. "
            "Relabel or confirm them."
            for label in compress(self.labels, self.classifier.sifting.unbacked)
        ]
        if odd := self.classifier.sifting.odd_healthy:
            notes.append(
                f"Unlike most of their healthy class: {len(odd)} of its samples, such as {odd[0]}. "
                "A fault filed as healthy hides that fault. Relabel them, or confirm them."
            )
        if not any(entry.healthy for entry in self.classes):
            notes.append(
                "The catalog has no healthy class, so a sound bearing cannot be recognised. "
                "Enrol one as `normal`."
            )
        return notes
