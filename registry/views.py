"""Pictures of recordings and of catalogs. Nothing here stores anything."""

from collections.abc import Iterable

import numpy as np

from slgpn.diagnosis import editing
from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.classes import FaultClass, Sample
from slgpn.diagnosis.embeddings import Embeddings
from slgpn.errors import NotFound
from slgpn.evaluation.projection import discount_spread, project
from slgpn.records.views import Comparison, MapPoint, RecordingView, SampleMap, Spectrum, Waveform
from slgpn.registry import routing
from slgpn.registry.assets import asset_row
from slgpn.registry.history import kept_recording
from slgpn.registry.routing import Query
from slgpn.registry.saving import recordings_of
from slgpn.registry.store import Store
from slgpn.signals import curves
from slgpn.signals.recording import Recording

WAVEFORM_COLUMNS = 4096
MAP_POINTS = 1500
COMPARED_SAMPLES = 500


def view_of(query: Query) -> RecordingView:
    recording, rate = query.item.recording, query.item.recording.sample_rate
    [diagnosis] = routing.diagnose([query._replace(spectrum=True)])
    step, low, high = curves.outline(recording.samples, WAVEFORM_COLUMNS)
    hz, levels = curves.density_db(recording.samples, rate)
    nearest = diagnosis.nearest_class
    return RecordingView(
        diagnosis=diagnosis,
        sample_rate=rate,
        duration=recording.duration,
        unit=recording.unit,
        waveform=Waveform(step / rate, _short(low), _short(high)),
        spectrum=Spectrum(_short(hz), _short(levels)),
        comparison=None if nearest is None else _compare(recording, query.catalog, nearest),
    )


def view_of_reading(store: Store, reading_id: int) -> RecordingView:
    with store.database.read() as connection:
        item = kept_recording(connection, reading_id)
        catalog = asset_row(connection, item.asset or "").catalog
    return view_of(Query(item, store.get(catalog).catalog))


def view_of_sample(store: Store, name: str, sample_id: str) -> RecordingView:
    """Judged without the sample itself, which would only find its own label again."""
    catalog = store.get(name).catalog
    _, sample = editing.locate(catalog, sample_id)
    with store.database.read() as connection:
        found = [item for _, item in recordings_of(connection, [sample])]
    if not found:
        raise NotFound(f"The recording of sample {sample_id} is no longer kept.", field="id")
    rest = editing.without_samples(catalog, {sample_id}).changed(revision=catalog.revision)
    return view_of(Query(found[0], rest))


def map_of(store: Store, name: str) -> SampleMap:
    catalog = store.get(name).catalog
    total = sum(len(entry.samples) + len(entry.inherited) for entry in catalog.classes)
    share = total if total <= MAP_POINTS else max(MAP_POINTS // len(catalog.classes), 1)
    shown = [(e, sample) for e in catalog.classes for sample in _thinned(catalog, e, share)]
    points = []
    if shown:
        # A suspect counts as its own class, or the way to its true one would pass for spread.
        codes = [-n if s.id in catalog.suspects else e.code for n, (e, s) in enumerate(shown)]
        vectors = _wholes(sample for _, sample in shown).vectors
        places = project(discount_spread(vectors, np.array(codes))).tolist()
        for (entry, sample), (x, y) in zip(shown, places, strict=True):
            own = sample.id if sample.id in entry.by_id else None
            points.append(MapPoint(own, entry.label, x, y, own in catalog.suspects))
    return SampleMap(name, catalog.revision, points, total)


def _thinned(catalog: Catalog, entry: FaultClass, count: int) -> list[Sample]:
    """Samples are in order of their fingerprints, so the first few are a fair draw."""
    members = (*entry.samples, *entry.inherited)
    return sorted(members, key=lambda sample: sample.id not in catalog.suspects)[:count]


def _compare(recording: Recording, catalog: Catalog, label: str) -> Comparison | None:
    entry, model = catalog[label], catalog.model
    members = (*entry.samples, *entry.inherited)
    trusted = [sample for sample in members if sample.id not in catalog.suspects] or members
    rate, own = catalog.embed(recording)
    rows = _wholes([*own, *trusted[:COMPARED_SAMPLES]])
    if (levels := model.spectrum(rows)) is None:
        return None
    typical, low, high = map(_short, np.quantile(levels[1:], [0.5, 0.05, 0.95], axis=0))
    hz = _short(model.band_frequencies(rate))
    return Comparison(label, len(rows) - 1, hz, _short(levels[0]), typical, low, high)


def _wholes(samples: Iterable[Sample]) -> Embeddings:
    return Embeddings.join([sample.embeddings[:1] for sample in samples])


def _short(values: np.ndarray) -> list[float]:
    """Six digits are more than a screen shows, and a third of the bytes."""
    return [float(f"{value:.6g}") for value in values.tolist()]
