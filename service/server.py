"""Starting the service: the registry, the first key, and uvicorn with its workers."""

import gc
import logging
import os
import signal
import socket
import ssl
import sys
import tempfile
from typing import Any

import uvicorn
from fastapi import FastAPI

from slgpn.errors import SetupError
from slgpn.registry.keys import new_key
from slgpn.registry.registry import Registry
from slgpn.service import logs
from slgpn.service.access import is_loopback
from slgpn.service.app import create_app
from slgpn.service.metrics import SHARED_FOLDER
from slgpn.service.protocol import Protocol
from slgpn.service.site import Site
from slgpn.settings import Settings, read_secret

KEY_FILE = "admin.key"
KEEP_ALIVE_S = 75
"""Longer than a proxy's usual 60 s, so that it never sends on a connection being closed."""
THREAD_SWITCH_S = 0.0005
"""How long heavy work may keep the interpreter from the event loop. Python's default is 5 ms."""

log = logging.getLogger(__name__)


def serve(settings: Settings) -> None:
    logs.configure(settings.log_level)
    _check_network(settings)
    # uvicorn raises the signal again once it has drained. By default that would skip all clean-up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    registry = Registry.open(settings)
    _ensure_key(registry)
    options: dict[str, Any] = {
        "host": settings.host,
        "port": settings.port,
        "http": Protocol,
        "ws": "none",
        "log_config": None,
        "access_log": False,
        "proxy_headers": False,
        "server_header": False,
        "timeout_keep_alive": KEEP_ALIVE_S,
        "timeout_graceful_shutdown": settings.drain_seconds,
        "ssl_certfile": settings.tls_certificate,
        "ssl_keyfile": settings.tls_key,
    }
    if settings.workers == 1:
        uvicorn.run(_application(registry), **options)
        return
    registry.store.refresh()
    registry.store.require_a_catalog()  # A device that does not work stops the start here, once.
    registry.close()
    with tempfile.TemporaryDirectory(prefix="slgpn-") as folder:
        os.environ.update(settings.as_variables(), **{SHARED_FOLDER: folder})
        uvicorn.run(
            f"{__name__}:worker",
            factory=True,
            workers=settings.workers,
            timeout_worker_healthcheck=60,
            **options,
        )


def worker() -> FastAPI:
    settings = Settings.load()
    logs.configure(settings.log_level)
    return _application(Registry.open(settings))


def _application(registry: Registry) -> FastAPI:
    app = create_app(Site(registry))
    sys.setswitchinterval(THREAD_SWITCH_S)
    # What start-up made lives for good. Left in the collector's view, it costs a pause each time.
    gc.freeze()
    return app


def _check_network(settings: Settings) -> None:
    if settings.tls_certificate or settings.tls_key:
        try:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(settings.tls_certificate or "", settings.tls_key)
        except OSError as error:
            raise SetupError(
                f"SLGPN_TLS_CERTIFICATE and SLGPN_TLS_KEY must name a matching PEM pair: {error}."
            ) from error
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        socket.create_server((settings.host, settings.port), family=family).close()
    except OSError as error:
        raise SetupError(
            f"Cannot listen on {settings.host}, port {settings.port}: {error.strerror}. Choose "
            "another with --host or --port."
        ) from error


def _ensure_key(registry: Registry) -> None:
    """A service that others can reach is never without a key. The key itself is never logged."""
    settings, path = registry.settings, registry.settings.data_dir / KEY_FILE

    def make() -> str:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            path.touch(mode=0o600)
            path.write_text((key := new_key()) + "\n")
        except OSError as error:
            raise SetupError(
                f"Cannot write {path}: {error.strerror}. Set SLGPN_ADMIN_KEY_FILE."
            ) from error
        return key

    if (given := settings.admin_key_file) is not None:
        if registry.keys.ensure_first(lambda: read_secret(given)):
            log.info("The first admin key was taken from %s", given)
    elif not is_loopback(settings.host) and registry.keys.ensure_first(make):
        log.warning("The first admin key was written to %s", path)
