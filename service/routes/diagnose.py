"""POST /diagnose and /diagnose/batch."""

import asyncio
from collections.abc import Sequence

from fastapi import Request, Response

from slgpn.api.answers import Results
from slgpn.api.uploads import DiagnoseFields
from slgpn.diagnosis.answer import Diagnosis
from slgpn.diagnosis.catalog import Catalog
from slgpn.errors import InvalidInput, SlgpnError, StorageFull, TooLarge, Unavailable
from slgpn.records.assets import Reading
from slgpn.registry import routing
from slgpn.registry.readings import as_reading, in_order
from slgpn.registry.routing import Query
from slgpn.service.decoding import File, Part, Upload
from slgpn.service.intake import Builder, take
from slgpn.service.responses import encode, json_response
from slgpn.service.site import Site

LIGHT_RESULTS = 512
LIGHT_POINTS = 16_384
"""Up to here, and with no envelope analysis, a diagnosis is quick enough for the event loop."""


async def diagnose(request: Request) -> Response:
    """Diagnose one recording. With an `asset`, the answer is stored and moves its alarm state."""
    site: Site = request.scope["site"]
    upload = await take(request, DiagnoseFields, site, site.heavy)
    if len(upload.parts) != 1:
        raise InvalidInput(
            "Send one recording, as `signal`, a binary body or a `file`. "
            "Several go to /diagnose/batch.",
            field="signal",
        )
    part, spectrum = upload.parts[0], upload.fields.spectrum
    build = Builder(site.mirror, site.settings).query
    query = (
        build(part, spectrum) if _is_short(part) else await site.heavy.run(build, part, spectrum)
    )
    if _is_light(query):
        answer = await site.diagnoses.submit(query)
    else:
        [answer] = await site.heavy.run(site.diagnose, [query])
    if query.sensor is not None:
        [stored] = await _store(site, [(query, answer)])
        if isinstance(stored, SlgpnError):
            raise stored
        answer = stored
    return json_response(encode(answer))


async def diagnose_batch(request: Request) -> Response:
    """Diagnose several recordings, in order. One that cannot be used spoils only its own result,
    which is `bad_signal` with the cause as its `reason`."""
    site: Site = request.scope["site"]
    upload = await take(request, DiagnoseFields, site, site.heavy)
    if not upload.parts:
        raise InvalidInput("Send at least one recording.", field="signals")
    queries, answers = await site.heavy.run(_diagnose_parts, site, upload)
    if watched := [position for position, query in queries.items() if query.sensor]:
        stored = await _store(site, [(queries[p], answers[p]) for p in watched])
        for position, result in zip(watched, stored, strict=True):
            answers[position] = routing.result_for(queries[position].catalog, result)
    if len(answers) > LIGHT_RESULTS:
        return json_response(await site.heavy.run(_encode_in_pieces, answers))
    return json_response(encode(Results(answers)))


def _encode_in_pieces(answers: list[Diagnosis]) -> bytes:
    """The encoder holds the interpreter for as long as one call takes."""
    return b'{"results":[%s]}' % b",".join(encode(answer) for answer in answers)


def _diagnose_parts(
    site: Site, upload: Upload[DiagnoseFields]
) -> tuple[dict[int, Query], list[Diagnosis]]:
    builder, shared = Builder(site.mirror, site.settings), upload.fields
    # What is wrong with the request's own fields is wrong for the request as a whole.
    sensor = site.mirror.sensor(shared.asset)
    name = routing.catalog_name(shared.catalog, sensor)
    if shared.catalog is not None:
        site.mirror.catalog(name)
    queries: dict[int, Query] = {}
    errors: dict[int, SlgpnError] = {}
    for position, part in enumerate(upload.parts):
        try:
            queries[position] = builder.query(part, shared.spectrum)
        except TooLarge:
            raise
        except SlgpnError as error:
            errors[position] = error
    if (
        not queries
        and len({str(error) for error in errors.values()}) == 1
        and _is_shared(upload, errors[0])
    ):
        raise errors[0]
    answers = dict(zip(queries, site.diagnose([*queries.values()]), strict=True))
    if errors:
        catalog = _stand_in(site, name)
        answers |= {
            position: routing.result_for(catalog, error) for position, error in errors.items()
        }
    return queries, [answers[position] for position in range(len(upload.parts))]


def _is_shared(upload: Upload[DiagnoseFields], error: SlgpnError) -> bool:
    """Whether an error that every recording met lies in the fields that they share."""
    first = upload.parts[0]
    return (
        isinstance(first, Part)
        and first.fields is upload.fields
        and error.code != "unreadable_file"
    )


def _stand_in(site: Site, name: str) -> Catalog:
    """The catalog that a spoiled result names: the request's, or else any."""
    cached = site.registry.store.cached
    return site.mirror.catalog(name if name in cached else next(iter(cached), name))


def _is_short(part: Part | SlgpnError) -> bool:
    if isinstance(part, SlgpnError):
        return True
    traced = part.fields.tach is not None or part.fields.angle is not None
    return not (traced or isinstance(part.content, File)) and len(part.content) <= LIGHT_POINTS


def _is_light(query: Query) -> bool:
    recording = query.item.recording
    analysed = recording.has_trace or (recording.has_motion and recording.bearing is not None)
    return not analysed and len(recording.samples) <= LIGHT_POINTS


async def _store(
    site: Site, pairs: Sequence[tuple[Query, Diagnosis]]
) -> list[Reading | SlgpnError]:
    """Readings that arrive together share one commit. Without a database they go out unstored."""
    futures = {}
    if not site.mirror.database_down:
        order = sorted(range(len(pairs)), key=lambda position: in_order(pairs[position][0].item))
        futures = {p: site.readings.submit((pairs[p][0].item, pairs[p][1])) for p in order}
    pending = set(futures.values())
    while pending and not site.mirror.database_down:
        _, pending = await asyncio.wait(pending, timeout=1)
    results: list[Reading | SlgpnError] = []
    for position, (query, answer) in enumerate(pairs):
        name, future = query.item.asset or "", futures.get(position)
        if (
            future is None
            or future.cancel()
            or isinstance(future.exception(), StorageFull | Unavailable)
        ):
            results.append(as_reading(answer, query.item, site.mirror.states.get(name, "no_data")))
        else:
            results.append(result := future.result())
            if isinstance(result, Reading):
                site.mirror.states[name] = result.state
    return results
