"""Listing and correcting a catalog's samples and classes."""

from collections.abc import Sequence

from sqlalchemy import select

from slgpn.diagnosis import editing
from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.classes import FaultClass, Sample
from slgpn.records.catalogs import CatalogInfo, SampleInfo, SamplePage
from slgpn.registry.catalogs import describe
from slgpn.registry.enrolment import mark_of
from slgpn.registry.loading import row_of
from slgpn.registry.operation import Operations
from slgpn.registry.tables import samples


class Labels(Operations):
    def samples(
        self,
        catalog: str,
        *,
        label: str | None = None,
        suspect: bool | None = None,
        offset: int = 0,
        limit: int = 1000,
    ) -> SamplePage:
        """In the order of their enrolment."""
        current = self.store.get(catalog).catalog
        members = [
            (entry, sample)
            for entry in (current.classes if label is None else [current[label]])
            for sample in entry.samples
            if suspect in (None, sample.id in current.suspects)
        ]
        members.sort(key=lambda member: row_of(member[1]))
        return SamplePage(self._describe(current, members[offset : offset + limit]), len(members))

    def change_sample(
        self,
        catalog: str,
        sample_id: str,
        *,
        label: str | None = None,
        confirmed: bool | None = None,
        note: str | None = None,
    ) -> CatalogInfo:
        with self.store.edit(catalog, self.author) as draft:
            old = draft.catalog
            new = editing.with_sample_changed(old, sample_id, label=label, confirmed=confirmed)
            (was, _), (entry, sample) = (
                editing.locate(old, sample_id),
                editing.locate(new, sample_id),
            )
            if was.code != entry.code:
                summary = f"Moved sample {sample_id} from {was.label!r} to {entry.label!r}"
                draft.commit(new, "relabel", summary, note)
            elif new is not old:
                verb = "Confirmed" if sample.confirmed else "Withdrew the confirmation of"
                draft.commit(new, "confirm", f"{verb} sample {sample_id} as {entry.label!r}", note)
        return describe(self.store.get(catalog))

    def remove_sample(
        self, catalog: str, sample_id: str, *, note: str | None = None
    ) -> CatalogInfo:
        with self.store.edit(catalog, self.author) as draft:
            entry, _ = editing.locate(draft.catalog, sample_id)
            new = editing.without_samples(draft.catalog, {sample_id})
            draft.commit(
                new, "remove_sample", f"Removed sample {sample_id} of {entry.label!r}", note
            )
        return describe(self.store.get(catalog))

    def change_class(
        self,
        catalog: str,
        label: str,
        *,
        new_label: str | None = None,
        healthy: bool | None = None,
        note: str | None = None,
    ) -> CatalogInfo:
        """The class keeps its code."""
        with self.store.edit(catalog, self.author) as draft:
            old = draft.catalog
            new = editing.with_class_changed(old, label, new_label=new_label, healthy=healthy)
            if new is not old:
                entry = new[new_label or label]
                kind = "healthy" if entry.healthy else "a fault"
                summary = f"The class {old[label].label!r} is now {entry.label!r}, {kind}"
                draft.commit(new, "change_class", summary, note)
        return describe(self.store.get(catalog))

    def remove_class(self, catalog: str, label: str, *, note: str | None = None) -> CatalogInfo:
        with self.store.edit(catalog, self.author) as draft:
            entry = draft.catalog[label]
            summary = f"Removed the class {entry.label!r} with {len(entry.samples)} samples"
            draft.commit(editing.without_class(draft.catalog, label), "remove_class", summary, note)
        return describe(self.store.get(catalog))

    def _describe(
        self, catalog: Catalog, members: Sequence[tuple[FaultClass, Sample]]
    ) -> list[SampleInfo]:
        columns = [column for column in samples.c if column is not samples.c.recording]
        query = select(*columns).where(samples.c.id.in_([row_of(s) for _, s in members]))
        with self.store.database.read() as connection:
            rows = connection.execute(query.order_by(samples.c.id)).all()
        return [
            SampleInfo(
                **vars(mark_of(catalog, sample.id)),
                label=entry.label,
                confirmed=sample.confirmed,
                sample_rate=row.sample_rate,
                duration=row.points / row.sample_rate,
                rpm=row.rpm,
                source=row.source,
                asset=row.asset,
                recorded_at=row.recorded_at,
                author=row.author,
                created_at=row.created_at,
            )
            for (entry, sample), row in zip(members, rows, strict=True)
        ]
