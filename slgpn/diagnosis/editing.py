"""Corrections to a catalog. Each returns a new one."""

from collections.abc import Collection
from dataclasses import replace

from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.classes import FaultClass, Sample, clean_label
from slgpn.errors import Conflict, NotFound


def locate(catalog: Catalog, sample_id: str) -> tuple[FaultClass, Sample]:
    if (entry := catalog.class_of(sample_id)) is None:
        raise NotFound(f"{catalog.name!r} has no sample {sample_id[:100]!r}.", field="id")
    return entry, entry.by_id[sample_id]


def without_samples(catalog: Catalog, ids: Collection[str]) -> Catalog:
    """A class goes with its last sample."""
    for entry in catalog.classes:
        if not entry.by_id.keys().isdisjoint(ids):
            rest = tuple(sample for sample in entry.samples if sample.id not in ids)
            catalog = catalog.with_class(replace(entry, samples=rest))
    return catalog


def with_sample_changed(
    catalog: Catalog, sample_id: str, *, label: str | None, confirmed: bool | None
) -> Catalog:
    """Confirmation is of a label, so a sample that moves loses it unless it is given again."""
    entry, sample = locate(catalog, sample_id)
    if label is not None and catalog.find(label) is not entry:
        assert catalog.sample_rate is not None
        moved = replace(sample, confirmed=bool(confirmed))
        return without_samples(catalog, {sample_id}).with_samples(
            label, [moved], catalog.sample_rate
        )
    if confirmed is None or confirmed == sample.confirmed:
        return catalog
    members = tuple(replace(s, confirmed=confirmed) if s is sample else s for s in entry.samples)
    return catalog.with_class(replace(entry, samples=members))


def with_class_changed(
    catalog: Catalog, label: str, *, new_label: str | None, healthy: bool | None
) -> Catalog:
    entry = catalog[label]
    new_label = entry.label if new_label is None else clean_label(new_label)
    if catalog.find(new_label) not in (None, entry):
        raise Conflict(
            f"{catalog.name!r} already has a class {new_label!r}. To merge the two, relabel the "
            "samples of one.",
            field="label",
        )
    healthy = entry.healthy if healthy is None else healthy
    if (new_label, healthy) == (entry.label, entry.healthy):
        return catalog
    return catalog.with_class(replace(entry, label=new_label, healthy=healthy))


def without_class(catalog: Catalog, label: str) -> Catalog:
    return catalog.with_class(replace(catalog[label], samples=(), inherited=()))
