"""A catalog as one file, to move it to another site or to retrain on its samples.

The file is a ZIP archive: `catalog.json`, the model's bundle, and one member a recording.
It holds the latest revision; the history stays behind.
"""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, BinaryIO

import orjson
from pydantic import AwareDatetime, Field, TypeAdapter

from slgpn.diagnosis.catalog import MAX_UNLABELLED, Catalog
from slgpn.diagnosis.classes import FaultClass, Sample, clean_label, label_key
from slgpn.diagnosis.model import Model
from slgpn.diagnosis.observation import embed_samples
from slgpn.diagnosis.vetting import vet
from slgpn.errors import InvalidInput, TooLarge
from slgpn.evaluation.manifest import Entry
from slgpn.records.catalogs import CatalogInfo
from slgpn.records.names import check_name, check_text
from slgpn.records.submission import Submission
from slgpn.registry.catalogs import Catalogs, free_name
from slgpn.registry.loading import row_of
from slgpn.registry.model_store import add_model, bundle_bytes, find_bundle
from slgpn.registry.packing import pack, unpack
from slgpn.registry.saving import add_samples, recordings_of
from slgpn.registry.store import Draft
from slgpn.registry.tables import MAX_INTEGER
from slgpn.signals.recording import check_rate

FORMAT_VERSION = 1
INDEX, BUNDLE = "catalog.json", "model.slgpn"
Code = Annotated[int, Field(ge=0, lt=MAX_INTEGER // 2)]


@dataclass(frozen=True)
class Member:
    file: str
    confirmed: bool
    suspect: bool
    source: str | None
    asset: str | None
    recorded_at: AwareDatetime | None


@dataclass(frozen=True)
class ArchivedClass:
    label: str
    code: Code
    healthy: bool
    origin: str | None
    samples: list[Member]


@dataclass(frozen=True)
class Index:
    format: int
    name: str
    description: str
    model_name: str
    sample_rate: float | None
    last_code: Code
    classes: list[ArchivedClass]
    unlabelled: list[Member]


class Archive:
    """An exported catalog, open for reading."""

    def __init__(self, members: zipfile.ZipFile) -> None:
        self._members = members
        # Members are stored as they are, so that reading one costs no more than the file's size.
        if any(member.compress_type != zipfile.ZIP_STORED for member in members.infolist()):
            raise ValueError("compressed member")
        raw = orjson.loads(members.read(INDEX))
        if raw["format"] > FORMAT_VERSION:
            raise InvalidInput("This catalog was exported by a newer slgpn. Upgrade slgpn.")
        self.index = index = TypeAdapter(Index).validate_python(raw)
        files = [m.file for entry in index.classes for m in entry.samples]
        keys = [label_key(clean_label(entry.label)) for entry in index.classes]
        codes = [0, *(entry.code for entry in index.classes)]
        if any(len(set(values)) < len(values) for values in (files, keys, codes)):
            raise ValueError("repeated sample, label or code")
        if max(codes) > index.last_code or len(index.unlabelled) > MAX_UNLABELLED:
            raise ValueError("inconsistent index")
        if index.classes or index.unlabelled or index.sample_rate is not None:
            check_rate(index.sample_rate, "sample_rate")

    def bundle(self) -> bytes:
        return self._members.read(BUNDLE)

    def submission(self, member: Member) -> Submission:
        asset = member.asset and check_name(member.asset, "asset")
        recording = unpack(self._members.read(member.file))
        return Submission(recording, member.source, asset, member.recorded_at)

    def entries(self, *, suspect_too: bool) -> Iterator[Entry]:
        """The labelled recordings, as a manifest holds them."""
        pairs = [
            (c, m) for c in self.index.classes for m in c.samples if suspect_too or not m.suspect
        ]
        for row, (entry, member) in enumerate(pairs, start=2):
            recording = self.submission(member).recording
            yield Entry(row, member.file, entry.label, recording, None, member.asset, entry.healthy)


@contextmanager
def open_archive(file: Path | BinaryIO) -> Iterator[Archive]:
    try:
        with zipfile.ZipFile(file) as members:
            yield Archive(members)
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        TypeError,
        ValueError,
        RuntimeError,
    ) as error:
        raise InvalidInput(
            "This is not a whole catalog file. Use the one that `slgpn catalogs export` wrote."
        ) from error


class PortableCatalogs(Catalogs):
    """The operations on catalogs, with export and import."""

    def export(self, name: str, file: BinaryIO) -> None:
        stored = self.store.get(name)
        catalog = stored.catalog
        with self.store.database.read() as connection, zipfile.ZipFile(file, "w") as members:

            def write(samples: tuple[Sample, ...]) -> list[Member]:
                written = []
                for sample, item in recordings_of(connection, samples):
                    members.writestr(path := f"recordings/{sample.id}", pack(item.recording))
                    doubted = sample.id in catalog.suspects
                    written.append(Member(path, sample.confirmed, doubted, *item[1:]))
                return written

            index = Index(
                FORMAT_VERSION,
                name,
                stored.description,
                catalog.model.id.partition(":")[0],
                catalog.sample_rate,
                catalog.last_code,
                [
                    ArchivedClass(c.label, c.code, c.healthy, c.origin, write(c.samples))
                    for c in catalog.classes
                ],
                write(catalog.unlabelled),
            )
            members.writestr(BUNDLE, bundle_bytes(connection, row_of(catalog.model)))
            members.writestr(INDEX, orjson.dumps(index, option=orjson.OPT_INDENT_2))

    def import_(
        self, file: BinaryIO, *, name: str | None = None, note: str | None = None
    ) -> CatalogInfo:
        """As a new catalog, with its model and its class codes. Nothing is overwritten."""
        with open_archive(file) as archive:
            index, bundle = archive.index, archive.bundle()
            name = name or index.name
            vet(bundle)
            with self.store.database.write("catalogs") as connection:
                free_name(connection, name)
                row = find_bundle(connection, bundle)
                row = row or add_model(connection, bundle, self.author, index.model_name)
            with self.store.database.read() as connection:
                model = self.store.models.load(connection, row)
            embedded = self._embed(archive, model)
            with self.store.edit(name, self.author, create_on=model) as draft:
                if not draft.created:
                    free_name(draft.connection, name)
                draft.description = check_text(index.description, "description") or ""
                draft.commit(
                    self._rebuild(draft, archive, embedded),
                    "import",
                    f"Imported {index.name!r}",
                    note,
                )
        return self.get(name)

    def _embed(self, archive: Archive, model: Model) -> dict[str, Sample]:
        """By member. This is the long part, done before other writers have to wait."""
        index, embedded = archive.index, {}
        members = [*index.unlabelled, *(m for entry in index.classes for m in entry.samples)]
        for member in members:
            recording = archive.submission(member).recording
            if len(recording.samples) > self.settings.max_recording_points:
                raise TooLarge(f"{member.file[:100]} exceeds SLGPN_MAX_RECORDING_POINTS.")
            [sample] = embed_samples([recording], model, index.sample_rate or 0)
            embedded[member.file] = replace(sample, confirmed=member.confirmed)
        if len({sample.id for sample in embedded.values()}) < len(members):
            raise ValueError("repeated recording")
        return embedded

    def _rebuild(self, draft: Draft, archive: Archive, embedded: dict[str, Sample]) -> Catalog:
        index, model = archive.index, draft.catalog.model

        def restore(members: list[Member]) -> list[Sample]:
            stored = []
            for member in members:
                pair = embedded[member.file], archive.submission(member)
                stored += add_samples(draft.connection, draft.row, model, [pair], self.author)
            return stored

        bundled = {entry.label: entry.samples for entry in model.bundle.classes}
        classes = []
        for entry in sorted(index.classes, key=lambda entry: entry.code):
            own = tuple(sorted(restore(entry.samples), key=lambda sample: sample.id))
            inherited = () if entry.origin is None else bundled[entry.origin]
            if not (own or inherited):
                raise ValueError("empty class")
            classes.append(
                FaultClass(entry.label, entry.code, entry.healthy, own, inherited, entry.origin)
            )
        return draft.catalog.changed(
            classes=tuple(classes),
            unlabelled=tuple(restore(index.unlabelled)),
            sample_rate=index.sample_rate,
            last_code=index.last_code,
        )
