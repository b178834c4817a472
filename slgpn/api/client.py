"""A typed client for the service."""

import os
import ssl
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, Self

import numpy as np
import orjson

from slgpn.api import resources
from slgpn.api.answers import Results
from slgpn.api.transport import Transport, given
from slgpn.diagnosis.answer import Diagnosis
from slgpn.records.assets import Reading
from slgpn.records.catalogs import Enrolment, Refinement
from slgpn.records.health import Health
from slgpn.records.submission import Submission, Submissions, as_submissions
from slgpn.signals.recording import Recording

DESCRIPTORS = (
    "sample_rate",
    "unit",
    "rpm",
    "tach",
    "pulses_per_rev",
    "angle",
    "angle_rate",
    "bearing",
)


class Client:
    """Raises the errors of `slgpn.errors`, as the same call on a local catalog would.

    The key defaults to `SLGPN_API_KEY`. A request is retried only where that is safe.
    """

    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        key: str | None = None,
        *,
        timeout: float = 300,
        retries: int = 3,
        verify: ssl.SSLContext | bool = True,
    ) -> None:
        key = key or os.environ.get("SLGPN_API_KEY")
        self._http = Transport(url, key, timeout=timeout, retries=retries, verify=verify)
        self.catalogs = resources.Catalogs(self._http)
        self.labels = resources.Labels(self._http)
        self.models = resources.Models(self._http)
        self.assets = resources.Assets(self._http)
        self.history = resources.History(self._http)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def health(self) -> Health:
        return self._http.call(Health, "GET", "/health")

    def diagnose(
        self,
        recording: Recording,
        *,
        catalog: str | None = None,
        asset: str | None = None,
        timestamp: datetime | None = None,
        spectrum: bool = False,
        min_revision: int | None = None,
    ) -> Diagnosis:
        """With an `asset`, the answer is a `Reading`, which also has the asset's state."""
        items = _stamped([Submission(recording, None, asset, timestamp)])
        fields = given(catalog=catalog, spectrum=spectrum or None, min_revision=min_revision)
        return self._http.call(
            Reading if asset else Diagnosis, "POST", "/diagnose", **_upload(items, fields)
        )

    def diagnose_batch(
        self,
        recordings: Submissions,
        *,
        catalog: str | None = None,
        spectrum: bool = False,
        min_revision: int | None = None,
    ) -> list[Diagnosis]:
        if not (items := _stamped(as_submissions(recordings))):
            return []
        fields = given(catalog=catalog, spectrum=spectrum or None, min_revision=min_revision)
        return self._http.call(Results, "POST", "/diagnose/batch", **_upload(items, fields)).results

    def enroll(
        self,
        label: str,
        recordings: Submissions = (),
        *,
        catalog: str | None = None,
        diagnosis_ids: Sequence[int] = (),
        healthy: bool | None = None,
        confirmed: bool = False,
        dry_run: bool = False,
        note: str | None = None,
    ) -> Enrolment:
        fields = given(label=label, healthy=healthy, confirmed=confirmed)
        fields |= given(
            catalog=catalog, diagnosis_ids=list(diagnosis_ids) or None, dry_run=dry_run, note=note
        )
        return self._http.call(
            Enrolment, "POST", "/enroll", **_upload(as_submissions(recordings), fields)
        )

    def refine(
        self,
        recordings: Submissions = (),
        *,
        catalog: str | None = None,
        diagnosis_ids: Sequence[int] = (),
        dry_run: bool = False,
        note: str | None = None,
    ) -> Refinement:
        fields = given(
            catalog=catalog, diagnosis_ids=list(diagnosis_ids) or None, dry_run=dry_run, note=note
        )
        return self._http.call(
            Refinement, "POST", "/refine", **_upload(as_submissions(recordings), fields)
        )


def _stamped(items: list[Submission]) -> list[Submission]:
    """An asset's reading gets its time here, so that a retry counts once."""
    now = datetime.now(UTC)
    return [
        item._replace(timestamp=now + timedelta(microseconds=position))
        if item.asset and item.timestamp is None
        else item
        for position, item in enumerate(items)
    ]


def _upload(items: list[Submission], fields: dict[str, Any]) -> dict[str, Any]:
    """Binary where one query describes all the recordings, else JSON.

    All of these can be repeated: the server counts the same recording once.
    """
    described = [
        given(
            **{name: getattr(item.recording, name) for name in DESCRIPTORS},
            source=item.source,
            asset=item.asset,
            timestamp=item.timestamp and item.timestamp.isoformat(),
        )
        for item in items
    ]
    samples = [item.recording.samples for item in items]
    traced = any("tach" in own or "angle" in own for own in described)
    uniform = len({len(signal) for signal in samples}) == 1 and len(samples[0]) > 0
    if (
        uniform
        and not traced
        and "diagnosis_ids" not in fields
        and all(own == described[0] for own in described)
    ):
        query = fields | described[0] | {"length": len(samples[0])}
        if "bearing" in query:
            query["bearing"] = orjson.dumps(
                query["bearing"], option=orjson.OPT_SERIALIZE_NUMPY
            ).decode()
        content = np.concatenate(samples, dtype="<f4").tobytes()
        return {"query": query, "content": content, "repeatable": True}
    signals = [
        {
            name: np.ascontiguousarray(v) if isinstance(v, np.ndarray) else v
            for name, v in (own | {"signal": signal}).items()
        }
        for own, signal in zip(described, samples, strict=True)
    ]
    return {"json": fields | given(signals=signals or None), "repeatable": True}
