"""Adding recordings to a catalog, with a label or without."""

from collections.abc import Sequence

from sqlalchemy import select, update

from slgpn.diagnosis.catalog import MAX_UNLABELLED, Catalog
from slgpn.diagnosis.classes import Sample, clean_label
from slgpn.errors import BadSignal
from slgpn.records.catalogs import Enrolment, Refinement, SampleMark
from slgpn.records.submission import Submission, Submissions, as_submissions
from slgpn.registry.loading import row_of
from slgpn.registry.operation import Operations
from slgpn.registry.saving import add_samples
from slgpn.registry.store import Draft
from slgpn.registry.tables import samples

MAX_UNLABELLED_POINTS = 64_000_000


def mark_of(catalog: Catalog, sample_id: str) -> SampleMark:
    if (doubt := catalog.suspects.get(sample_id)) is None:
        return SampleMark(sample_id, False, None, None)
    return SampleMark(sample_id, True, doubt.fits, doubt.reason)


class Embedded:
    """Recordings embedded before the lock is taken, so that other writers need not wait."""

    def __init__(self, catalog: Catalog, items: Sequence[Submission]) -> None:
        self.items = items
        self._embed(catalog)

    def _embed(self, catalog: Catalog) -> None:
        self._basis = catalog.model, catalog.sample_rate
        try:
            self.rate, self.samples = catalog.embed([item.recording for item in self.items])
        except BadSignal:
            _name_the_source(catalog, self.items)
            raise

    def store(self, draft: Draft, *, labelled: bool) -> list[Sample]:
        """The samples in the order given. Those that the catalog lacks get their rows."""
        catalog = draft.catalog
        if self._basis != (catalog.model, catalog.sample_rate):
            self._embed(catalog)
        pooled = set() if labelled else {sample.id for sample in catalog.unlabelled}
        new = {
            sample.id: (sample, item)
            for sample, item in zip(self.samples, self.items, strict=True)
            if sample.id not in pooled and catalog.class_of(sample.id) is None
        }
        added = add_samples(
            draft.connection, draft.row, catalog.model, [*new.values()], draft.author
        )
        self.added = {sample.id: sample for sample in added}
        return [self.added.get(sample.id, sample) for sample in self.samples]


class Enrolments(Operations):
    def enroll(
        self,
        label: str,
        recordings: Submissions,
        *,
        catalog: str,
        healthy: bool | None = None,
        confirmed: bool = False,
        dry_run: bool = False,
        note: str | None = None,
    ) -> Enrolment:
        """All of the recordings or none. The catalog and the class are made if need be."""
        clean_label(label)
        known = self.store.cached.get(catalog) or self.store.find(catalog)
        start = known.catalog if known else Catalog(self.store.base_model(), catalog)
        embedded = Embedded(start, as_submissions(recordings))
        with self.store.edit(catalog, self.author, create_on=start.model) as draft:
            old, members = draft.catalog, embedded.store(draft, labelled=True)
            new = old.with_samples(
                label, members, embedded.rate, healthy=healthy, confirmed=confirmed
            )
            entry = new[label]
            if new is not old and not dry_run:
                summary = f"Enrolled {len(embedded.added)} samples as {entry.label!r}"
                new = draft.commit(new, "enroll", summary, note)
        marks = [mark_of(new, sample.id) for sample in members]
        warnings = new.warnings
        if repeats := len(members) - len(embedded.added):
            warnings.append(f"{repeats} of the recordings were enrolled already, and count once.")
        if doubted := len(new.suspects.keys() - old.suspects.keys()):
            warnings.append(f"{doubted} samples became suspect. Confirm or relabel them.")
        return Enrolment(
            catalog=catalog,
            revision=draft.catalog.revision,
            label=entry.label,
            class_code=entry.code,
            created_catalog=draft.created,
            created_class=old.find(label) is None,
            warnings=warnings,
            samples=marks,
            dry_run=dry_run,
        )

    def refine(
        self,
        recordings: Submissions,
        *,
        catalog: str,
        dry_run: bool = False,
        note: str | None = None,
    ) -> Refinement:
        """Purify the prototypes with unlabelled recordings, which are kept within a bound."""
        items = as_submissions(recordings)[-MAX_UNLABELLED:]
        embedded = Embedded(self.store.get(catalog).catalog, items)
        with self.store.edit(catalog, self.author) as draft:
            old = draft.catalog
            new = old.with_unlabelled(embedded.store(draft, labelled=False))
            if new is not old:
                new = _within_bound(draft, new, [*old.unlabelled, *embedded.added.values()])
                if not dry_run:
                    summary = f"Refined with {len(embedded.added)} unlabelled recordings"
                    draft.commit(new, "refine", summary, note)
        return Refinement(
            catalog, draft.catalog.revision, len(embedded.added), len(new.unlabelled), dry_run
        )


def _name_the_source(catalog: Catalog, items: Sequence[Submission]) -> None:
    """Among many files, the name of the bad one says more than its position."""
    for item in items:
        try:
            if item.source:
                catalog.embed(item.recording)
        except BadSignal as error:
            raise BadSignal(f"{item.source}: {error}", field=error.field) from error


def _within_bound(draft: Draft, catalog: Catalog, candidates: Sequence[Sample]) -> Catalog:
    """Let the oldest recordings go. Their embeddings stay, so that a rollback is still exact."""
    rows = [row_of(sample) for sample in catalog.unlabelled]
    sizes = select(samples.c.points).where(samples.c.id.in_(rows)).order_by(samples.c.id.desc())
    total, count = 0, 0
    for points in draft.connection.scalars(sizes).all():
        total += points
        count += total <= MAX_UNLABELLED_POINTS
    staying = catalog.unlabelled[-max(count, 1) :]
    if leaving := {row_of(s) for s in candidates} - {row_of(s) for s in staying}:
        draft.connection.execute(
            update(samples).where(samples.c.id.in_(leaving)).values(recording=None)
        )
    return catalog.changed(unlabelled=staying, revision=catalog.revision)
