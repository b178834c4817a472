"""The checks behind `slgpn doctor`. They change nothing in the registry."""

import shutil
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from sqlalchemy import select, text

from slgpn.diagnosis.bundle import shipped_bundle
from slgpn.diagnosis.model import Model
from slgpn.diagnosis.session import runtime
from slgpn.diagnosis.vetting import vet
from slgpn.errors import CatalogFailure, InvalidBundle, SetupError, SlgpnError, Unavailable
from slgpn.registry import tables
from slgpn.registry.database import Database
from slgpn.registry.model_store import MODEL_ID, bundle_bytes
from slgpn.registry.schema import revision_of
from slgpn.registry.store import Store
from slgpn.settings import Settings

MIN_FREE_BYTES = 256 * 2**20


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str
    """What was found or, for a failure, how to mend it."""


def run_checks(settings: Settings) -> list[Check]:
    steps: dict[str, Callable[[Settings], str]] = {
        "runtime": _runtime,
        "device": _device,
        "database": _database,
        "model": _models,
        "catalogs": _catalogs,
    }
    checks = []
    for name, step in steps.items():
        try:
            checks.append(Check(name, True, step(settings)))
        except SlgpnError as error:
            checks.append(Check(name, False, str(error)))
    return checks


def _runtime(_: Settings) -> str:
    version = runtime().__version__
    if {"onnxruntime", "onnxruntime-gpu"} <= {package.name for package in metadata.distributions()}:
        raise SetupError(
            "onnxruntime and onnxruntime-gpu are both installed, and overwrite each other. "
            "Uninstall both, then install the `cpu` or the `gpu` extra."
        )
    return f"ONNX Runtime {version}"


def _device(settings: Settings) -> str:
    if settings.device == "cpu":
        return "cpu, as set"
    try:
        return Model.load(device="cuda").session.device
    except SetupError as error:
        if settings.device == "cuda":
            raise
        return f"{Model.load().session.device}. {error}"


def _database(settings: Settings) -> str:
    with closing(Database.from_settings(settings)) as database:
        try:
            with database.read() as connection:
                revision = revision_of(connection)
                verdict = (
                    connection.scalar(text("PRAGMA quick_check(1)")) if database.is_sqlite else "ok"
                )
        except Unavailable as error:
            cause = str(getattr(error.__cause__, "orig", error)).splitlines()[0]
            mend = (
                "Check the file's permissions, or restore a backup."
                if database.is_sqlite
                else "Check that the server runs, and SLGPN_DATABASE_URL."
            )
            raise SetupError(f"{database} cannot be used ({cause}). {mend}") from error
    if verdict != "ok":
        raise SetupError(
            f"{database} is damaged ({verdict}). Move it aside and run `slgpn restore`."
        )
    if (
        database.is_sqlite
        and shutil.disk_usage(Path(database.url.database or "")).free < MIN_FREE_BYTES
    ):
        raise SetupError(
            f"The disk of {database} is nearly full. Free some space, or set SLGPN_RETENTION_DAYS."
        )
    return f"{database}, {f'schema {revision}' if revision else 'empty until first use'}"


def _models(settings: Settings) -> str:
    bundles = {"the bundled model": shipped_bundle()}
    try:
        with closing(Database.from_settings(settings)) as database, database.read() as connection:
            if revision_of(connection):
                heads = tables.catalogs.join(tables.revisions).join(tables.models)
                used = select(tables.models.c.id, MODEL_ID).select_from(heads).distinct()
                rows = connection.execute(
                    used.where(tables.revisions.c.number == tables.catalogs.c.revision)
                )
                bundles |= {name: bundle_bytes(connection, row) for row, name in rows.all()}
    except (SetupError, Unavailable):
        pass  # The database's own check reports this.
    for name, data in bundles.items():
        try:
            vet(data)
        except InvalidBundle as error:
            raise SetupError(f"{name}: {error} Reinstall slgpn, or restore a backup.") from error
    return f"passed a trial run: {', '.join(bundles)}"


def _catalogs(settings: Settings) -> str:
    try:
        with closing(Database.from_settings(settings)) as database:
            with database.read() as connection:
                if not revision_of(connection):
                    return "none yet"
            store = Store(database, "cpu")
            loaded = store.refresh()
    except (SetupError, Unavailable):
        return "not checked, as the database cannot be used"
    if store.failures:
        raise CatalogFailure(" ".join(store.failures.values()))
    return f"{len(loaded)} loaded"
