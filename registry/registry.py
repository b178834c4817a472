"""The registry's operations under one name. `slgpn.Client` offers the same over HTTP."""

from collections.abc import Sequence
from typing import Self

from sqlalchemy import func, select

from slgpn.diagnosis.answer import Diagnosis
from slgpn.errors import InvalidInput
from slgpn.records.assets import Sensor
from slgpn.records.catalogs import Enrolment, Refinement
from slgpn.records.submission import Submission, Submissions, as_submissions
from slgpn.registry import routing, tables
from slgpn.registry.archive import PortableCatalogs
from slgpn.registry.baselines import AssetCare
from slgpn.registry.database import Database
from slgpn.registry.enrolment import Enrolments
from slgpn.registry.history import History
from slgpn.registry.keys import Keys
from slgpn.registry.labels import Labels
from slgpn.registry.models import Models
from slgpn.registry.readings import Readings
from slgpn.registry.schema import migrate
from slgpn.registry.store import Store
from slgpn.settings import Settings

DEFAULT_DESCRIPTION = (
    "A laboratory motor's drive-end bearing (Case Western Reserve University), there to try things "
    "on. It knows nothing of your machines: give each kind of turbine a catalog of its own."
)


class Registry:
    def __init__(self, store: Store, settings: Settings, author: str) -> None:
        self.store, self.settings, self.author = store, settings, author
        self.catalogs = PortableCatalogs(store, settings, author)
        self.labels = Labels(store, settings, author)
        self.models = Models(store, settings, author)
        self.assets = AssetCare(store, settings, author)
        self.readings = Readings(store, settings, author)
        self.history = History(store, settings, author)
        self.keys = Keys(store, settings, author)
        self._enrolments = Enrolments(store, settings, author)

    @classmethod
    def open(cls, settings: Settings, author: str = "slgpn") -> Self:
        """Migrate the database, and give an empty one the bundled model and `default`."""
        database = Database.from_settings(settings)
        registry = cls(Store(database, settings.device), settings, author)
        try:
            migrate(database)
            with database.read() as connection:
                used = connection.scalar(select(func.max(tables.catalogs.c.id)))
            if not used:
                registry.acting_as("slgpn").catalogs.put(
                    routing.DEFAULT_CATALOG, description=DEFAULT_DESCRIPTION, with_classes=True
                )
        except BaseException:
            database.close()
            raise
        return registry

    def acting_as(self, author: str) -> Self:
        return type(self)(self.store, self.settings, author)

    def close(self) -> None:
        self.store.database.close()

    def diagnose_batch(
        self, recordings: Submissions, *, catalog: str | None = None, spectrum: bool = False
    ) -> list[Diagnosis]:
        """Those with an asset are stored, and move its state."""
        routed = self._route(recordings, catalog)
        catalogs = {name: self.store.get(name).catalog for name in {name for *_, name in routed}}
        queries = [routing.Query(item, catalogs[name], s, spectrum) for item, s, name in routed]
        answers = routing.diagnose(queries)
        if watched := [position for position, query in enumerate(queries) if query.sensor]:
            stored = self.readings.store_all([(queries[p].item, answers[p]) for p in watched])
            for position, result in zip(watched, stored, strict=True):
                answers[position] = routing.result_for(queries[position].catalog, result)
        return answers

    def enroll(
        self,
        label: str,
        recordings: Submissions = (),
        *,
        catalog: str | None = None,
        diagnosis_ids: Sequence[int] = (),
        healthy: bool | None = None,
        confirmed: bool = False,
        dry_run: bool = False,
        note: str | None = None,
    ) -> Enrolment:
        items, name = self._gather(recordings, diagnosis_ids, catalog)
        return self._enrolments.enroll(
            label,
            items,
            catalog=name,
            healthy=healthy,
            confirmed=confirmed,
            dry_run=dry_run,
            note=note,
        )

    def refine(
        self,
        recordings: Submissions = (),
        *,
        catalog: str | None = None,
        diagnosis_ids: Sequence[int] = (),
        dry_run: bool = False,
        note: str | None = None,
    ) -> Refinement:
        items, name = self._gather(recordings, diagnosis_ids, catalog)
        return self._enrolments.refine(items, catalog=name, dry_run=dry_run, note=note)

    def _route(
        self, recordings: Submissions, catalog: str | None
    ) -> list[tuple[Submission, Sensor | None, str]]:
        items = as_submissions(recordings)
        sensors = {name: self.assets.get(name) for name in {i.asset for i in items} if name}
        routed = []
        for item in items:
            sensor: Sensor | None = sensors.get(item.asset or "")
            seen = item._replace(recording=routing.as_seen_by(sensor, item.recording))
            routed.append((seen, sensor, routing.catalog_name(catalog, sensor)))
        return routed

    def _gather(
        self, recordings: Submissions, diagnosis_ids: Sequence[int], catalog: str | None
    ) -> tuple[list[Submission], str]:
        """The recordings sent and those kept, and the one catalog that they are for."""
        routed = self._route(recordings, catalog)
        kept = self.history.recordings(diagnosis_ids) if diagnosis_ids else []
        if not routed and not kept:
            raise InvalidInput("Give at least one recording.", field="signals")
        names = {name for _, sensor, name in routed if sensor}
        if catalog is None:
            names |= {self.assets.get(asset or "").catalog for asset in {i.asset for i in kept}}
            if len(names) != 1:
                raise InvalidInput(
                    "Name the `catalog` to change, or an `asset` that belongs to it.",
                    field="catalog",
                )
        return [item for item, *_ in routed] + kept, names.pop() if catalog is None else catalog
