"""Making, renaming and removing catalogs, and their history."""

from sqlalchemy import Connection, delete, func, select, update

from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.model import Model
from slgpn.errors import Conflict
from slgpn.records.catalogs import CatalogInfo, ClassInfo, Revision, Rollback
from slgpn.records.names import check_text
from slgpn.registry.database import announce
from slgpn.registry.loading import Stored, load
from slgpn.registry.model_store import MODEL_ID, find_model
from slgpn.registry.operation import Operations
from slgpn.registry.store import Draft, head_of, missing_catalog
from slgpn.registry.tables import MAX_INTEGER, assets, catalogs, models, revisions
from slgpn.signals.recording import check_rate


def describe(stored: Stored) -> CatalogInfo:
    catalog, rate = stored.catalog, stored.catalog.sample_rate
    return CatalogInfo(
        name=catalog.name,
        description=stored.description,
        revision=catalog.revision,
        model=catalog.model.id,
        sample_rate=rate,
        min_duration=catalog.model.bundle.front_end.window / rate if rate else None,
        classes=[
            ClassInfo(
                label=entry.label,
                class_code=entry.code,
                healthy=entry.healthy,
                sample_count=len(entry.samples) + len(entry.inherited),
                bundled_count=len(entry.inherited),
                suspect_count=len(entry.by_id.keys() & catalog.suspects.keys()),
            )
            for entry in catalog.classes
        ],
        unlabelled_count=len(catalog.unlabelled),
        warnings=catalog.warnings,
    )


class Catalogs(Operations):
    def all(self) -> list[CatalogInfo]:
        return [describe(stored) for stored in self.store.refresh()]

    def get(self, name: str) -> CatalogInfo:
        return describe(self.store.get(name))

    def put(
        self,
        name: str,
        *,
        description: str | None = None,
        sample_rate: float | None = None,
        model: str | None = None,
        with_classes: bool = False,
        note: str | None = None,
    ) -> CatalogInfo:
        """Make a catalog, empty or `with_classes` of its model. It never empties one."""
        if sample_rate is not None:
            check_rate(sample_rate, "sample_rate")
        check_text(description, "description")
        chosen = self.model_named(model)
        with self.store.edit(name, self.author, create_on=chosen) as draft:
            old_description, catalog = draft.description, draft.catalog
            draft.description = old_description if description is None else description
            if draft.created:
                _start(draft, sample_rate, with_classes, note)
            elif (model and chosen is not catalog.model) or (
                with_classes and not any(entry.origin for entry in catalog.classes)
            ):
                raise Conflict(
                    f"The catalog {name!r} exists, on {catalog.model.id}. Promote it to another "
                    "model, or choose another name.",
                    field="model",
                )
            elif sample_rate not in (None, catalog.sample_rate):
                if catalog.classes or catalog.unlabelled:
                    raise Conflict(
                        f"The classes of {name!r} are enrolled at {catalog.sample_rate:g} Hz. Make "
                        "a new catalog for another rate.",
                        field="sample_rate",
                    )
                summary = f"Set the rate to {sample_rate:g} Hz"
                draft.commit(catalog.changed(sample_rate=sample_rate), "update", summary, note)
            elif draft.description != old_description:
                draft.commit(catalog, "update", "Changed the description", note)
        return self.get(name)

    def rename(self, name: str, new_name: str, *, note: str | None = None) -> CatalogInfo:
        """Its assets follow it."""
        with self.store.edit(name, self.author) as draft:
            if new_name != name:
                free_name(draft.connection, new_name)
                summary = f"Renamed {name!r} to {new_name!r}"
                draft.commit(draft.catalog.changed(name=new_name), "rename", summary, note)
                announce(draft.connection, "assets")
        return self.get(new_name)

    def remove(self, name: str, *, purge: bool = False, note: str | None = None) -> None:
        """A rollback brings a removed catalog back, unless it was purged."""
        with self.store.edit(name, self.author, removed_too=purge) as draft:
            users = select(func.count()).where(assets.c.catalog_id == draft.row)
            if count := draft.connection.scalar(users):
                raise Conflict(
                    f"{count} assets use {name!r}. Move them to another catalog, or remove them.",
                    field="catalog",
                )
            empty = draft.catalog.changed(classes=(), unlabelled=(), sample_rate=None)
            draft.commit(empty, "remove", "Removed the catalog", note, removed=True)
            if purge:
                draft.connection.execute(delete(catalogs).where(catalogs.c.id == draft.row))

    def revisions(
        self, name: str, *, before: int | None = None, limit: int = 100
    ) -> list[Revision]:
        """Newest first."""
        with self.store.database.read() as connection:
            if (head := head_of(connection, name)) is None:
                raise missing_catalog(name)
            rows = connection.execute(
                select(revisions, MODEL_ID.label("model"))
                .join_from(revisions, models)
                .where(revisions.c.catalog_id == head.id)
                .where(revisions.c.number < min(before or MAX_INTEGER, MAX_INTEGER))
                .order_by(revisions.c.number.desc())
                .limit(limit)
            )
            return [
                Revision(r.number, r.action, r.summary, r.model, r.author, r.note, r.created_at)
                for r in rows
            ]

    def rollback(self, name: str, revision: int, *, note: str | None = None) -> Rollback:
        """Go back, model included, as a new revision."""
        with self.store.database.read() as connection:
            if (head := head_of(connection, name)) is None:
                raise missing_catalog(name)
            target = load(connection, self.store.models, head, number=revision)
        _ = target.catalog.classifier  # The long part, done before other writers have to wait.
        with self.store.edit(name, self.author, removed_too=True) as draft:
            if draft.row != target.row:
                raise Conflict(f"{name!r} was replaced meanwhile. Check its revisions again.")
            old, codes = draft.catalog, {entry.code for entry in target.catalog.classes}
            classes = [entry.label for entry in old.classes if entry.code not in codes]
            dropped = sorted(_sample_ids(old) - _sample_ids(target.catalog))
            summary = (
                f"Went back to revision {revision}, dropping {len(dropped)} samples and the "
                f"classes {classes}"
                if classes
                else f"Went back to revision {revision}, dropping {len(dropped)} samples"
            )
            new = draft.commit(target.catalog, "rollback", summary, note)
        return Rollback(name, new.revision, revision, new.model.id, classes, dropped)

    def model_named(self, reference: str | None) -> Model:
        if reference is None:
            return self.store.base_model()
        with self.store.database.read() as connection:
            return self.store.models.load(connection, find_model(connection, reference))


def free_name(connection: Connection, name: str) -> None:
    """Make sure that `name` is unused. A removed catalog that holds it steps aside."""
    if (head := head_of(connection, name)) is None:
        return
    if not head.removed:
        raise Conflict(f"There is already a catalog {name!r}. Choose another name.", field="name")
    aside = f"{name[:60]}.removed-{head.id}-{head.revision}"
    connection.execute(update(catalogs).where(catalogs.c.id == head.id).values(name=aside))


def _start(draft: Draft, sample_rate: float | None, with_classes: bool, note: str | None) -> None:
    catalog, model = draft.catalog, draft.catalog.model
    if not with_classes:
        draft.commit(catalog.changed(sample_rate=sample_rate), "create", "Made empty", note)
        return
    if sample_rate not in (None, model.bundle.sample_rate):
        raise Conflict(
            f"The classes of {model.id} are at {model.bundle.sample_rate:g} Hz. Leave sample_rate "
            "out: faster recordings are resampled.",
            field="sample_rate",
        )
    draft.commit(
        catalog.with_model_classes(), "create", f"Made with the classes of {model.id}", note
    )


def _sample_ids(catalog: Catalog) -> set[str]:
    return {sample.id for entry in catalog.classes for sample in entry.samples}
