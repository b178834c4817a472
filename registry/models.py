"""Registering bundles, and moving a catalog from one model to another."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row, select

from slgpn.diagnosis.bundle import ModelCard
from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.classes import Sample, label_key
from slgpn.diagnosis.embeddings import Embeddings
from slgpn.diagnosis.model import Model
from slgpn.diagnosis.observation import STACK_POINTS, embed_samples
from slgpn.diagnosis.vetting import vet
from slgpn.errors import BadSignal, Conflict
from slgpn.evaluation.holdout import hold_out
from slgpn.records.catalogs import ModelInfo, Promotion, Score
from slgpn.registry.loading import row_of
from slgpn.registry.model_store import add_model, find_model
from slgpn.registry.operation import Operations
from slgpn.registry.saving import add_embeddings, recordings_of
from slgpn.registry.tables import embeddings, models, samples
from slgpn.signals.recording import Recording

NOT_COMPARED = (
    "The models were not compared, since the catalog has no enrolled sample to hold out. Check the "
    "new one with `slgpn evaluate`."
)
DESCRIPTION = select(*(column for column in models.c if column is not models.c.bundle))


class Models(Operations):
    def all(self) -> list[ModelInfo]:
        with self.store.database.read() as connection:
            return [_describe(row) for row in connection.execute(DESCRIPTION.order_by(models.c.id))]

    def register(self, bundle: bytes, *, name: str | None = None) -> ModelInfo:
        """Check a bundle and store it. No catalog uses it until it is promoted."""
        vet(bundle)
        with self.store.database.write("catalogs") as connection:
            row = add_model(connection, bundle, self.author, name)
            return _describe(connection.execute(DESCRIPTION.where(models.c.id == row)).one())

    def promote(
        self,
        catalog: str,
        model: str,
        *,
        dry_run: bool = False,
        force: bool = False,
        note: str | None = None,
    ) -> Promotion:
        """Embed and compare while the old revision serves; then switch in one transaction."""
        old = self.store.get(catalog).catalog
        with self.store.database.read() as connection:
            move = _Move(self.store.models.load(connection, find_model(connection, model)))
            new = move.apply(connection, old)
        # Doubted labels would reward the model that repeats them.
        ids = {s.id for entry in old.classes for s in entry.samples} - old.suspects.keys()
        current = Score(old.model.id, *hold_out(old, ids))
        candidate = Score(new.model.id, *hold_out(new, ids))
        dropped, objections = _objections(old, new, current, candidate)
        warnings = [NOT_COMPARED] if old.classes and not current.tested else []
        if dry_run or old.model is new.model:
            return Promotion(
                catalog, old.revision, False, current, candidate, dropped, objections, warnings
            )
        with self.store.edit(catalog, self.author) as draft:
            if draft.catalog.revision != old.revision:
                new = move.apply(draft.connection, draft.catalog)
                dropped, objections = _objections(draft.catalog, new, current, candidate)
            if objections and not force:
                raise Conflict(
                    f"{' '.join(objections)[:1200]} To promote anyway, use `force`.", field="model"
                )
            move.save(draft.connection, draft.row, new)
            summary = f"Moved from {draft.catalog.model.id} to {new.model.id}"
            new = draft.commit(new, "promote", summary + (", forced" if objections else ""), note)
        return Promotion(
            catalog, new.revision, True, current, candidate, dropped, objections, warnings
        )


class _Move:
    """Embeds a catalog's recordings under another model, each only once."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._embedded: dict[int, Embeddings | None] = {}

    def apply(self, connection: Connection, old: Catalog) -> Catalog:
        if old.model is self.model:
            return old
        bundle = self.model.bundle
        # A bundle's classes are embeddings at its own rate, and fit a catalog only at that one.
        fitting = bundle.classes if bundle.sample_rate == old.sample_rate else ()
        bundled = {label_key(entry.label): entry for entry in fitting}
        classes = []
        for entry in old.classes:
            source = None
            if entry.origin is not None:
                source = bundled.get(label_key(entry.label)) or bundled.get(label_key(entry.origin))
            moved = replace(
                entry,
                samples=self._embed(connection, old, entry.samples),
                inherited=source.samples if source else (),
                origin=source.label if source else None,
            )
            if moved.samples or moved.inherited:
                classes.append(moved)
        unlabelled = self._embed(connection, old, old.unlabelled)
        return old.changed(model=self.model, classes=tuple(classes), unlabelled=unlabelled)

    def save(self, connection: Connection, catalog_id: int, new: Catalog) -> None:
        """Embeddings from an earlier stay on this model are there still, and never change."""
        present = select(embeddings.c.sample_id).join_from(embeddings, samples)
        present = present.where(samples.c.catalog_id == catalog_id)
        rows = set(connection.scalars(present.where(embeddings.c.model_id == row_of(self.model))))
        members = [*new.unlabelled, *(s for entry in new.classes for s in entry.samples)]
        add_embeddings(connection, self.model, [s for s in members if row_of(s) not in rows])

    def _embed(
        self, connection: Connection, catalog: Catalog, members: tuple[Sample, ...]
    ) -> tuple[Sample, ...]:
        pending = [sample for sample in members if row_of(sample) not in self._embedded]
        chunk: dict[int, Recording] = {}
        for sample, item in recordings_of(connection, pending):
            chunk[row_of(sample)] = item.recording
            if len(chunk) * len(item.recording.samples) >= STACK_POINTS:
                self._embed_together(chunk, catalog.sample_rate or 0)
                chunk = {}
        self._embed_together(chunk, catalog.sample_rate or 0)
        return tuple(
            replace(sample, embeddings=embedded)
            for sample in members
            if (embedded := self._embedded.get(row_of(sample))) is not None
        )

    def _embed_together(self, chunk: dict[int, Recording], rate: float) -> None:
        try:
            fresh = embed_samples([*chunk.values()], self.model, rate)
            self._embedded.update(zip(chunk, (sample.embeddings for sample in fresh), strict=True))
        except BadSignal:  # Such as one that is shorter than the new model's window.
            for row, recording in chunk.items():
                self._embedded[row] = None
                if len(chunk) > 1:
                    self._embed_together({row: recording}, rate)


def _objections(
    old: Catalog, new: Catalog, current: Score, candidate: Score
) -> tuple[list[str], list[str]]:
    dropped = [label for label in old.labels if label not in new.labels]
    thinned = [e.label for e in new.classes if old[e.label].inherited and not e.inherited]
    lost = sum(len(e.samples) for e in old.classes) - sum(len(e.samples) for e in new.classes)
    objections = []
    if candidate.right < current.right or candidate.misled > current.misled:
        objections.append(
            f"{candidate.model} scores worse: of {current.tested} held-out samples it gets "
            f"{candidate.right} right and {candidate.misled} wrong, against {current.right} and "
            f"{current.misled}."
        )
    if lost:
        objections.append(f"{lost} samples cannot be used with {new.model.id}.")
    absent = f"{new.model.id} has no such class at {old.sample_rate or 0:g} Hz"
    if dropped:
        objections.append(f"It would drop {', '.join(dropped)}: {absent}.")
    if thinned:
        objections.append(f"It would drop the bundled samples of {', '.join(thinned)}: {absent}.")
    return dropped, objections


def _describe(row: Row[Any]) -> ModelInfo:
    return ModelInfo(
        id=f"{row.name}:{row.version}",
        name=row.name,
        version=row.version,
        checksum=row.checksum,
        sample_rate=row.sample_rate,
        classes=row.labels,
        card=ModelCard(**row.card),
        author=row.author,
        created_at=row.created_at,
    )
