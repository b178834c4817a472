"""The objects that wrap lists in answers, so that a field can be added beside one later."""

from dataclasses import dataclass

from slgpn.diagnosis.answer import Diagnosis
from slgpn.records.assets import Asset, AssetEvent, Reading
from slgpn.records.catalogs import CatalogInfo, ModelInfo, Revision


@dataclass(frozen=True)
class Results:
    results: list[Reading | Diagnosis]


@dataclass(frozen=True)
class CatalogList:
    catalogs: list[CatalogInfo]


@dataclass(frozen=True)
class RevisionList:
    revisions: list[Revision]


@dataclass(frozen=True)
class ModelList:
    models: list[ModelInfo]


@dataclass(frozen=True)
class AssetList:
    assets: list[Asset]


@dataclass(frozen=True)
class EventList:
    events: list[AssetEvent]
