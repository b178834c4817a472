"""From an upload's raw parts to recordings, each with its catalog and asset, within the limits."""

from fastapi import Request

from slgpn.api.uploads import UploadFields
from slgpn.errors import CatalogFailure, Conflict, InvalidInput, NotFound, SlgpnError, TooLarge
from slgpn.records.assets import Sensor
from slgpn.records.submission import Submission
from slgpn.registry import routing
from slgpn.registry.routing import Query
from slgpn.service import decoding
from slgpn.service.decoding import F, File, Part, Upload
from slgpn.service.lanes import Lane
from slgpn.service.mirror import Mirror
from slgpn.service.site import Site
from slgpn.settings import Settings
from slgpn.signals.recording import Recording


async def take(request: Request, schema: type[F], site: Site, lane: Lane) -> Upload[F]:
    """Decode the request, and see that this process knows the catalogs and assets that it names."""
    body = await decoding.receive(request, site.settings)
    if body.is_small:
        upload = decoding.decode(body, schema, site.settings)
    else:
        upload = await lane.run(decoding.decode, body, schema, site.settings)
    try:
        _check_known(upload, site.mirror)
    except SlgpnError:
        await site.mirror.catch_up()
        try:
            _check_known(upload, site.mirror)
        except _Outdated:
            site.mirror.require_database()
            raise
        except (CatalogFailure, Conflict, NotFound):
            pass  # Whether that is an error, and whose, depends on the route.
    return upload


class _Outdated(Conflict):
    pass


def _check_known(upload: Upload[F], mirror: Mirror) -> None:
    wanted = upload.fields.min_revision
    named = {(p.fields.catalog, p.fields.asset) for p in upload.parts if isinstance(p, Part)}
    for name, asset in named or [(upload.fields.catalog, upload.fields.asset)]:
        catalog = mirror.catalog(routing.catalog_name(name, mirror.sensor(asset)))
        if wanted is not None and catalog.revision < wanted:
            raise _Outdated(
                f"{catalog.name!r} is at revision {catalog.revision}. Ask for no more.",
                field="min_revision",
            )


class Builder:
    """Makes a request's recordings in turn, counting their points against the limits."""

    def __init__(self, mirror: Mirror, settings: Settings) -> None:
        self._mirror, self._settings = mirror, settings
        self._points = 0
        self._last: tuple[UploadFields, Query] | None = None

    def submission(self, part: Part | SlgpnError) -> Submission:
        if isinstance(part, SlgpnError):
            raise part
        return self._submission(part, self._mirror.sensor(part.fields.asset))

    def query(self, part: Part | SlgpnError, spectrum: bool) -> Query:
        if isinstance(part, SlgpnError):
            raise part
        content, fields = part
        if self._last and self._last[0] is fields and not isinstance(content, File):
            item, catalog, sensor, _ = self._last[1]
            # The rows of a batch differ only in their samples.
            if len(content) == len(item.recording.samples):
                recording = self._counted(item.recording.with_samples(content))
                return Query(Submission(recording, *item[1:]), catalog, sensor, spectrum)
        sensor = self._mirror.sensor(fields.asset)
        catalog = self._mirror.catalog(routing.catalog_name(fields.catalog, sensor))
        item = self._submission(part, sensor)
        recording = item.recording
        if catalog.sample_rate and catalog.sample_rate > recording.sample_rate:
            self._check_length(len(recording.samples) * catalog.sample_rate / recording.sample_rate)
        if sensor is not None:
            item = item._replace(recording=routing.as_seen_by(sensor, recording))
        self._last = fields, Query(item, catalog, sensor, spectrum)
        return self._last[1]

    def _submission(self, part: Part, sensor: Sensor | None) -> Submission:
        content, fields = part
        rate = fields.sample_rate or (sensor.sample_rate if sensor else None)
        source = fields.source
        if isinstance(content, File):
            recording, source = self._read(content, fields, rate), source or content.name
        elif rate is None:
            raise InvalidInput(
                "sample_rate is required, in Hz, unless the asset states it. It is never guessed.",
                field="sample_rate",
            )
        else:
            self._check_length(len(content))
            recording = Recording(
                content,
                rate,
                unit=fields.unit,
                rpm=fields.rpm,
                tach=fields.tach,
                pulses_per_rev=fields.pulses_per_rev,
                angle=fields.angle,
                angle_rate=fields.angle_rate,
                bearing=fields.bearing,
            )
        return Submission(self._counted(recording), source, fields.asset, fields.timestamp)

    def _counted(self, recording: Recording) -> Recording:
        trace = recording.tach if recording.angle is None else recording.angle
        if trace is not None:
            self._check_length(len(trace))
            self._points += len(trace)
        self._points += len(recording.samples)
        if self._points > self._settings.max_request_points:
            raise decoding.too_many_points(self._settings)
        return recording

    def _read(self, file: File, fields: UploadFields, rate: float | None) -> Recording:
        from slgpn.signals.files import read

        return read(
            file.content,
            name=file.name,
            sample_rate=fields.sample_rate,
            default_rate=rate,
            max_points=self._settings.max_recording_points,
            **{name: getattr(fields, name) for name in FILE_FIELDS},
        )

    def _check_length(self, points: float) -> None:
        if points > self._settings.max_recording_points:
            raise TooLarge(
                f"A recording may have {self._settings.max_recording_points} points at most, also "
                "at the catalog's rate. Check sample_rate, or send a shorter one.",
                field="signal",
            )


FILE_FIELDS = (
    "channel",
    "angle_channel",
    "tach_channel",
    "unit",
    "rpm",
    "tach",
    "pulses_per_rev",
    "angle",
    "angle_rate",
    "bearing",
)
