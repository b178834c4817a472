"""The client's side of catalogs, labels, models and assets: the registry's methods, over HTTP."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import BinaryIO

from slgpn.api.answers import AssetList, CatalogList, EventList, ModelList, RevisionList
from slgpn.api.transport import Transport, given, path
from slgpn.records.assets import Asset, AssetEvent, Baseline, HistoryPage, Sensor
from slgpn.records.catalogs import CatalogInfo, ModelInfo, Promotion, Revision, Rollback, SamplePage


@dataclass(frozen=True)
class Resource:
    http: Transport


class Catalogs(Resource):
    def all(self) -> list[CatalogInfo]:
        return self.http.call(CatalogList, "GET", "/catalogs").catalogs

    def get(self, name: str) -> CatalogInfo:
        return self.http.call(CatalogInfo, "GET", path("catalogs", name))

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
        body = given(
            description=description,
            sample_rate=sample_rate,
            model=model,
            with_classes=with_classes,
            note=note,
        )
        return self.http.call(CatalogInfo, "PUT", path("catalogs", name), json=body)

    def rename(self, name: str, new_name: str, *, note: str | None = None) -> CatalogInfo:
        body = given(name=new_name, note=note)
        return self.http.call(CatalogInfo, "PATCH", path("catalogs", name), json=body)

    def remove(self, name: str, *, purge: bool = False, note: str | None = None) -> None:
        self.http.send("DELETE", path("catalogs", name), query=given(purge=purge, note=note))

    def revisions(
        self, name: str, *, before: int | None = None, limit: int = 100
    ) -> list[Revision]:
        url, query = path("catalogs", name, "revisions"), given(before=before, limit=limit)
        return self.http.call(RevisionList, "GET", url, query=query).revisions

    def rollback(self, name: str, revision: int, *, note: str | None = None) -> Rollback:
        body = given(revision=revision, note=note)
        return self.http.call(Rollback, "POST", path("catalogs", name, "rollback"), json=body)

    def export(self, name: str, file: BinaryIO) -> None:
        file.write(self.http.send("GET", path("catalogs", name, "export")).content)

    def import_(
        self, file: BinaryIO, *, name: str | None = None, note: str | None = None
    ) -> CatalogInfo:
        query = given(name=name, note=note)
        return self.http.call(CatalogInfo, "POST", "/catalogs", query=query, content=file.read())


class Labels(Resource):
    def samples(
        self,
        catalog: str,
        *,
        label: str | None = None,
        suspect: bool | None = None,
        offset: int = 0,
        limit: int = 1000,
    ) -> SamplePage:
        query = given(label=label, suspect=suspect, offset=offset, limit=limit)
        return self.http.call(SamplePage, "GET", path("catalogs", catalog, "samples"), query=query)

    def change_sample(
        self,
        catalog: str,
        sample_id: str,
        *,
        label: str | None = None,
        confirmed: bool | None = None,
        note: str | None = None,
    ) -> CatalogInfo:
        url = path("catalogs", catalog, "samples", sample_id)
        body = given(label=label, confirmed=confirmed, note=note)
        return self.http.call(CatalogInfo, "PATCH", url, json=body, repeatable=True)

    def remove_sample(
        self, catalog: str, sample_id: str, *, note: str | None = None
    ) -> CatalogInfo:
        url = path("catalogs", catalog, "samples", sample_id)
        return self.http.call(CatalogInfo, "DELETE", url, query=given(note=note))

    def change_class(
        self,
        catalog: str,
        label: str,
        *,
        new_label: str | None = None,
        healthy: bool | None = None,
        note: str | None = None,
    ) -> CatalogInfo:
        url = path("catalogs", catalog, "classes", label)
        body = given(label=new_label, healthy=healthy, note=note)
        return self.http.call(CatalogInfo, "PATCH", url, json=body)

    def remove_class(self, catalog: str, label: str, *, note: str | None = None) -> CatalogInfo:
        url = path("catalogs", catalog, "classes", label)
        return self.http.call(CatalogInfo, "DELETE", url, query=given(note=note))


class Models(Resource):
    def all(self) -> list[ModelInfo]:
        return self.http.call(ModelList, "GET", "/models").models

    def register(self, bundle: bytes, *, name: str | None = None) -> ModelInfo:
        query = given(name=name)
        return self.http.call(
            ModelInfo, "POST", "/models", query=query, content=bundle, repeatable=True
        )

    def promote(
        self,
        catalog: str,
        model: str,
        *,
        dry_run: bool = False,
        force: bool = False,
        note: str | None = None,
    ) -> Promotion:
        body = given(model=model, dry_run=dry_run, force=force, note=note)
        return self.http.call(Promotion, "POST", path("catalogs", catalog, "promote"), json=body)


class Assets(Resource):
    def all(self) -> list[Asset]:
        return self.http.call(AssetList, "GET", "/assets").assets

    def get(self, name: str) -> Asset:
        return self.http.call(Asset, "GET", path("assets", name))

    def put(self, sensors: Sequence[Sensor]) -> list[Asset]:
        body = {"assets": [asdict(sensor) for sensor in sensors]}
        return self.http.call(AssetList, "PUT", "/assets", json=body).assets

    def remove(self, name: str) -> None:
        self.http.send("DELETE", path("assets", name))

    def acknowledge(self, name: str, *, note: str | None = None) -> Asset:
        return self.http.call(
            Asset, "POST", path("assets", name, "acknowledge"), json=given(note=note)
        )

    def reset(self, name: str, *, note: str | None = None) -> Asset:
        return self.http.call(Asset, "POST", path("assets", name, "reset"), json=given(note=note))

    def baseline(
        self,
        name: str,
        *,
        start: datetime | None = None,
        end: datetime | None = None,
        label: str | None = None,
        note: str | None = None,
    ) -> Baseline:
        body = given(start=start, end=end, label=label, note=note)
        return self.http.call(Baseline, "POST", path("assets", name, "baseline"), json=body)

    def events(self, name: str, *, limit: int = 100) -> list[AssetEvent]:
        url = path("assets", name, "events")
        return self.http.call(EventList, "GET", url, query={"limit": limit}).events


class History(Resource):
    def page(
        self,
        asset: str,
        *,
        since: datetime | None = None,
        before: datetime | None = None,
        limit: int = 100,
    ) -> HistoryPage:
        query = given(
            since=since and since.isoformat(), before=before and before.isoformat(), limit=limit
        )
        return self.http.call(HistoryPage, "GET", path("assets", asset, "diagnoses"), query=query)
