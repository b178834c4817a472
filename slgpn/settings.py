"""Every setting, from a flag or from an `SLGPN_*` variable."""

from pathlib import Path
from typing import Any, Literal, Self

from platformdirs import user_data_path
from pydantic import Field, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from slgpn.errors import SetupError
from slgpn.signals.recording import MAX_POINTS

MIB = 2**20


class Settings(BaseSettings):
    """docs/operations.md says what each one does."""

    model_config = SettingsConfigDict(env_prefix="SLGPN_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("slgpn", appauthor=False))
    database_url: SecretStr | None = None
    database_password_file: Path | None = None

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    workers: PositiveInt = 1
    device: Literal["auto", "cpu", "cuda"] = "auto"
    admin_key_file: Path | None = None
    tls_certificate: Path | None = None
    tls_key: Path | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    drain_seconds: PositiveInt = 30

    max_body_bytes: PositiveInt = 256 * MIB
    max_queue_bytes: PositiveInt = 256 * MIB
    max_recording_points: PositiveInt = MAX_POINTS
    max_request_points: PositiveInt = 32_000_000
    max_request_recordings: PositiveInt = 32_768
    max_wait_seconds: PositiveFloat = 30
    upload_timeout_seconds: PositiveFloat = 300

    warning_readings: PositiveInt = 2
    alarm_readings: PositiveInt = 3
    unknown_readings: PositiveInt = 3
    reading_interval_seconds: float = Field(default=300, ge=0)
    level_factor: float = Field(default=3, gt=1)
    silent_after_seconds: PositiveFloat = 24 * 3600
    retention_days: float | None = Field(default=None, gt=0, le=36_500)
    kept_recordings: PositiveInt = 100
    kept_bytes: PositiveInt = 64 * MIB

    @classmethod
    def load(cls, **flags: Any) -> Self:
        """Flags that are not None win over the variables."""
        try:
            return cls(**{name: value for name, value in flags.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0]).upper()
            raise SetupError(f"The setting SLGPN_{name} is wrong: {first['msg']}.") from None

    def as_variables(self) -> dict[str, str]:
        """For worker processes. The database's URL is a variable already, if it is set."""
        values = self.model_dump(exclude_none=True, exclude={"database_url"})
        return {f"SLGPN_{name.upper()}": str(value) for name, value in values.items()}


def read_secret(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig").strip()
    except (OSError, UnicodeDecodeError) as error:
        raise SetupError(f"Cannot read the secret in {path}: {error}.") from error
