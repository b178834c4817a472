"""The schema. A change here needs a migration in migrations/versions.

History is kept as intervals: a class or a membership holds from revision `since` up to, but
not including, `until`. A revision thus costs only the rows that it changed.
"""

from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)

SCHEMA_REVISION = "0001"
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
MAX_INTEGER = 2**31 - 1
MAX_ID = 2**63 - 1

# SQLite numbers rows only under the type name INTEGER, which has 64 bits there.
Id = BigInteger().with_variant(Integer(), "sqlite")


class Instant(TypeDecorator[datetime]):
    """Microseconds since 1970, which every database orders and compares alike."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else (value - EPOCH) // MICROSECOND

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else EPOCH + value * MICROSECOND


def now() -> datetime:
    return datetime.now(UTC)


metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def _numbered(name: str, *items: Any) -> Table:
    return Table(
        name, metadata, Column("id", Id, primary_key=True), *items, sqlite_autoincrement=True
    )


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _owner(name: str, table: str, *, key: bool = False) -> Column[Any]:
    target = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return Column(name, Id, target, nullable=False, primary_key=key)


topics = Table("topics", metadata, Column("name", Text, primary_key=True), _required("token", Text))
"""A write replaces its topic's token. That locks out other writers and tells the replicas."""

models = _numbered(
    "models",
    _required("name", Text),
    _required("version", Integer),
    _required("checksum", Text),
    _required("sample_rate", Double),
    _required("labels", JSON),
    _required("card", JSON),
    _required("author", Text),
    _required("created_at", Instant),
    _required("bundle", LargeBinary),
    UniqueConstraint("name", "version"),
)

catalogs = _numbered(
    "catalogs",
    _required("name", Text),
    _required("description", Text),
    _required("revision", Integer),
    _required("last_code", Integer),
    _required("removed", Boolean),
    UniqueConstraint("name"),
)

revisions = Table(
    "revisions",
    metadata,
    _owner("catalog_id", "catalogs", key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    _required("token", Text),
    Column("model_id", Id, ForeignKey("models.id"), nullable=False),
    Column("sample_rate", Double),
    _required("action", Text),
    _required("summary", Text),
    _required("author", Text),
    Column("note", Text),
    _required("created_at", Instant),
)

classes = _numbered(
    "classes",
    _owner("catalog_id", "catalogs"),
    _required("code", Integer),
    _required("label", Text),
    _required("healthy", Boolean),
    Column("origin", Text),
    _required("since", Integer),
    Column("until", Integer),
    Index(None, "catalog_id", "until"),
)

samples = _numbered(
    "samples",
    _owner("catalog_id", "catalogs"),
    _required("fingerprint", Text),
    _required("sample_rate", Double),
    _required("points", Integer),
    Column("rpm", Double),
    Column("source", Text),
    Column("asset", Text),
    Column("recorded_at", Instant),
    _required("author", Text),
    _required("created_at", Instant),
    Column("recording", LargeBinary),  # Null only for an unlabelled one past its bound.
    Index(None, "catalog_id", "asset"),
)

embeddings = Table(
    "embeddings",
    metadata,
    _owner("sample_id", "samples", key=True),
    _owner("model_id", "models", key=True),
    _required("data", LargeBinary),
)

memberships = _numbered(
    "memberships",
    _owner("catalog_id", "catalogs"),
    _owner("sample_id", "samples"),
    _required("class_code", Integer),  # 0 is the unlabelled pool.
    _required("confirmed", Boolean),
    _required("since", Integer),
    Column("until", Integer),
    Index(None, "catalog_id", "class_code"),
    Index(None, "catalog_id", "since"),
    Index(None, "catalog_id", "until"),
    Index(None, "sample_id"),
)

keys = _numbered(
    "keys",
    _required("name", Text),
    _required("role", Text),
    _required("digest", Text),
    _required("created_at", Instant),
    Column("revoked_at", Instant),
    UniqueConstraint("digest"),
)

assets = _numbered(
    "assets",
    _required("name", Text),
    Column("catalog_id", Id, ForeignKey("catalogs.id"), nullable=False),
    Column("sample_rate", Double),
    Column("unit", Text),
    Column("bearing", JSON),
    _required("speed_ratio", Double),
    Column("min_rpm", Double),
    Column("baseline_rms", Double),
    Column("baseline_max_rms", Double),
    Column("baseline_samples", JSON),  # The ids of what its baselines enrolled.
    _required("watch", JSON),  # The alarm state now.
    _required("latched", Boolean),
    Column("alarm_causes", JSON),
    # The state at the last acknowledgement, baseline or reset, and the readings that it covers.
    _required("settled_watch", JSON),
    _required("settled_id", BigInteger),
    Column("settled_at", Instant),
    Column("reset_at", Instant),
    _required("reset_id", BigInteger),
    Column("heard_at", Instant),
    Column("last_reading_at", Instant),
    Column("latest", JSON),
    UniqueConstraint("name"),
)

readings = _numbered(
    "readings",
    _owner("asset_id", "assets"),
    _required("timestamp", Instant),
    _required("received_at", Instant),
    _required("fingerprint", Text),
    Column("rpm", Double),
    _required("state", Text),
    _required("signs", JSON),
    _required("watch", JSON),
    _required("diagnosis", JSON),
    UniqueConstraint("asset_id", "timestamp"),
    Index(None, "received_at"),
)

kept = Table(
    "kept",
    metadata,
    _owner("reading_id", "readings", key=True),
    _owner("asset_id", "assets"),
    _required("status", Text),
    _required("size", Integer),
    _required("recording", LargeBinary),
    Index(None, "asset_id", "reading_id", "size"),
)

asset_events = _numbered(
    "asset_events",
    _owner("asset_id", "assets"),
    _required("action", Text),
    Column("author", Text),
    Column("note", Text),
    _required("created_at", Instant),
    Index(None, "asset_id"),
)
