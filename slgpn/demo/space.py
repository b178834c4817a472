"""The demo's corner of a registry, which never takes in anything of the user's."""

import itertools
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from sqlalchemy import select

from slgpn.registry import tables
from slgpn.registry.registry import Registry

MARK_MICROSECOND = 271_828
"""Every simulated recording is dated with it, which tells it from one that the user added."""
DESCRIPTIONS = {
    "pitch": "Simulated by slgpn demo: blade bearings with 120 balls, which swing at 1 to 3 rpm.",
    "generator": "Simulated by slgpn demo: the drive-end bearings of generators, near 1,500 rpm.",
}


def marked(moment: datetime) -> datetime:
    return moment.replace(microsecond=MARK_MICROSECOND)


@dataclass(frozen=True)
class Space:
    """The catalogs and assets whose names start with `prefix`."""

    registry: Registry
    prefix: str

    @classmethod
    def claim(cls, registry: Registry) -> Self:
        """Clear away an earlier demo. If the user has data under its names, take the next ones."""
        prefixes = (f"demo{number if number > 1 else ''}-" for number in itertools.count(1))
        return next(space for prefix in prefixes if (space := cls(registry, prefix)).clear())

    @classmethod
    def all_in(cls, registry: Registry) -> list[Self]:
        prefixes = {
            catalog.name.removesuffix(kind)
            for catalog in registry.catalogs.all()
            for kind, description in DESCRIPTIONS.items()
            if catalog.description == description and catalog.name.endswith(f"-{kind}")
        }
        return [cls(registry, prefix) for prefix in sorted(prefixes) if prefix.startswith("demo")]

    def catalog(self, kind: str) -> str:
        return f"{self.prefix}{kind}"

    def asset(self, turbine: int, kind: str) -> str:
        return f"{self.prefix}T{turbine:02}-{kind}"

    def create(self, kind: str) -> str:
        return self.registry.catalogs.put(self.catalog(kind), description=DESCRIPTIONS[kind]).name

    def clear(self) -> bool:
        """Remove all that is here, unless any of it is the user's. Says whether it did."""
        if (found := self._if_only_simulated()) is None:
            return False
        catalogs, assets = found
        for name in assets:
            self.registry.assets.acknowledge(name)
            self.registry.assets.remove(name)
        for name in catalogs:
            self.registry.catalogs.remove(name, purge=True)
        return True

    def _if_only_simulated(self) -> tuple[list[str], list[str]] | None:
        """The catalogs and assets. Removed catalogs and samples count: a rollback restores them."""
        catalogs, assets, samples = tables.catalogs, tables.assets, tables.samples
        described = {self.catalog(kind): text for kind, text in DESCRIPTIONS.items()}
        named = {self.asset(turbine, kind) for turbine in range(100) for kind in DESCRIPTIONS}
        with self.registry.store.database.read() as connection:
            heads = connection.execute(select(catalogs).where(catalogs.c.name.in_(described))).all()
            ids = [head.id for head in heads]
            here = assets.c.name.in_(named) | assets.c.catalog_id.in_(ids)
            sensors = connection.execute(select(assets).where(here)).all()
            if any(head.description != described[head.name] for head in heads) or any(
                sensor.name not in named or sensor.catalog_id not in ids for sensor in sensors
            ):
                return None
            enrolled = select(samples.c.recorded_at).where(samples.c.catalog_id.in_(ids))
            diagnosed = select(tables.readings.c.timestamp).join(assets).where(here)
            moments = [*connection.scalars(enrolled), *connection.scalars(diagnosed)]
        if any(moment is None or moment.microsecond != MARK_MICROSECOND for moment in moments):
            return None
        return [head.name for head in heads], [sensor.name for sensor in sensors]
