"""The FastAPI application."""

from functools import partial

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from slgpn import __version__
from slgpn.api.answers import Results
from slgpn.diagnosis.answer import Diagnosis
from slgpn.records.assets import Reading
from slgpn.records.catalogs import Enrolment, Refinement
from slgpn.records.views import RecordingView
from slgpn.service import openapi
from slgpn.service.gate import Gate
from slgpn.service.responses import handle_errors
from slgpn.service.routes import (
    assets,
    catalogs,
    console,
    diagnose,
    enroll,
    models,
    operations,
    views,
)
from slgpn.service.routes.context import RawRoute
from slgpn.service.site import Site

DESCRIPTION = """Diagnoses bearing faults from vibration, given a few labelled samples.

Recordings travel as JSON, as little-endian float32 or as files. Errors are RFC 9457 problem
documents. A key has the role `diagnose`, `enroll` or `admin`."""


def create_app(site: Site) -> FastAPI:
    app = FastAPIOffline(
        title="slgpn",
        version=__version__,
        description=DESCRIPTION,
        static_url="/docs/static",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False},
        lifespan=lambda _: site.running(),
    )
    pages = app.router.routes.copy()
    app.router.routes.clear()  # Routes are tried in order, and /diagnose goes first.
    upload = partial(
        app.router.add_api_route,
        methods=["POST"],
        tags=["Recordings"],
        route_class_override=RawRoute,
    )
    upload("/diagnose", diagnose.diagnose, response_model=Reading | Diagnosis)
    upload("/diagnose/batch", diagnose.diagnose_batch, response_model=Results)
    upload(
        "/enroll",
        enroll.enroll,
        response_model=Enrolment,
        status_code=201,
        responses={200: {"model": Enrolment}},
    )
    upload("/refine", enroll.refine, response_model=Refinement)
    upload("/view", views.view_upload, response_model=RecordingView, tags=["Views"])
    for group in (operations, catalogs, models, assets, views, console):
        app.include_router(group.router)
    app.router.routes.extend(pages)
    app.add_middleware(Gate, site=site)
    handle_errors(app)
    app.openapi = partial(openapi.document, app)  # type: ignore[method-assign]
    return app
