"""Bundles in the database, and their running models."""

import hashlib
import threading
from weakref import WeakValueDictionary

from sqlalchemy import Connection, func, insert, select

from slgpn.diagnosis.bundle import Bundle
from slgpn.diagnosis.model import Model
from slgpn.diagnosis.session import Device
from slgpn.errors import InvalidInput, NotFound
from slgpn.records.names import check_name
from slgpn.registry.tables import MAX_INTEGER, models, now

MODEL_ID = models.c.name + ":" + models.c.version.cast(models.c.name.type)


class StoredModel(Model):
    row: int


class ModelStore:
    def __init__(self, device: Device) -> None:
        self.device = device
        self._running: WeakValueDictionary[tuple[int, str, str], StoredModel]
        self._running = WeakValueDictionary()
        self._lock = threading.Lock()

    def load(self, connection: Connection, row: int) -> StoredModel:
        """One session a model, for as long as something uses it."""
        found = select(MODEL_ID, models.c.checksum).where(models.c.id == row)
        name, checksum = connection.execute(found).one()
        with self._lock:
            model = self._running.get((row, name, checksum))
            if model is None:
                bundle = Bundle.from_bytes(bundle_bytes(connection, row))
                model = StoredModel(bundle, id=name, device=self.device)
                model.row = row
                self._running[row, name, checksum] = model
                # `auto` is settled once: a later model must not slip onto the CPU unnoticed.
                self.device = model.session.device
            return model


def find_model(connection: Connection, reference: str) -> int:
    """The row of `name:version`, or of the latest version of `name`."""
    name, _, version = check_name(reference, "model").partition(":")
    query = select(models.c.id).where(models.c.name == name).order_by(models.c.version.desc())
    if version:
        valid = version.isdecimal() and int(version) <= MAX_INTEGER
        query = query.where(models.c.version == (int(version) if valid else 0))
    if (row := connection.scalar(query.limit(1))) is None:
        raise NotFound(
            f"No model {reference!r} is registered. See GET /models or `slgpn models list`.",
            field="model",
        )
    return int(row)


def bundle_bytes(connection: Connection, row: int) -> bytes:
    return bytes(connection.execute(select(models.c.bundle).where(models.c.id == row)).scalar_one())


def find_bundle(connection: Connection, data: bytes, name: str | None = None) -> int | None:
    query = select(models.c.id).where(models.c.checksum == hashlib.sha256(data).hexdigest())
    if name is not None:
        query = query.where(models.c.name == name)
    row: int | None = connection.scalar(query.order_by(models.c.id).limit(1))
    return row


def add_model(connection: Connection, data: bytes, author: str, name: str | None = None) -> int:
    """Store a bundle as the next version of its name. The same bytes again keep their row."""
    if name is not None:
        check_name(name, "name")
    if (row := find_bundle(connection, data, name)) is not None:
        return row
    bundle = Bundle.from_bytes(data)
    name = check_name(name or bundle.card.name, "name")
    if ":" in name:
        raise InvalidInput(
            "A model's name has no colon: the registry adds the version.", field="name"
        )
    latest = connection.scalar(select(func.max(models.c.version)).where(models.c.name == name))
    added = insert(models).values(
        name=name,
        version=(latest or 0) + 1,
        checksum=hashlib.sha256(data).hexdigest(),
        sample_rate=bundle.sample_rate,
        labels=[entry.label for entry in bundle.classes],
        card=bundle.card,
        author=author,
        created_at=now(),
        bundle=data,
    )
    return int(connection.execute(added.returning(models.c.id)).scalar_one())
