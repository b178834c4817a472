import itertools
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

import slgpn
from slgpn.signals.recording import Recording
from tests.support.bundles import variant
from tests.support.machine import RATE, recording
from tests.support.server import eventually

GROUP = 3
KILLS_A_CATALOG = 5
"""Then it starts afresh, or each promotion would take longer than the last."""


def windows(number):
    """Different for every number."""
    samples = recording("outer", number // 1000, duration=1).samples[number % 1000 :]
    return [Recording(samples[i * 2048 : (i + 1) * 2048], RATE) for i in range(GROUP)]


@pytest.mark.parametrize("kills", [2, pytest.param(50, marks=pytest.mark.soak)])
def test_kills_during_enrolment_and_promotion(start_server, open_registry, database_url, kills):
    setup = open_registry(database_url=database_url)
    setup.models.register(variant())
    server = start_server(database_url=database_url)
    numbers, chance = itertools.count(1), random.Random(0)
    acknowledged = {
        sample.id for sample in setup.enroll("outer", windows(0), catalog="site").samples
    }
    promotions = set()

    def enrol():
        with slgpn.Client(server.url, retries=0) as client, suppress(slgpn.Unavailable):
            for number in numbers:
                result = client.enroll("outer", windows(number), catalog="site")
                acknowledged.update(sample.id for sample in result.samples)

    def promote():
        with slgpn.Client(server.url, retries=0) as client, suppress(slgpn.Unavailable):
            for model in itertools.cycle(["field", "base"]):
                if (result := client.models.promote("site", model, force=True)).promoted:
                    promotions.add(result.revision)

    for kill in range(kills):
        if kill:
            server.start()
        if kill % KILLS_A_CATALOG == KILLS_A_CATALOG - 1:
            setup.catalogs.remove("site", purge=True)
            acknowledged.clear()
            promotions.clear()
            first = setup.enroll("outer", windows(0), catalog="site")
            acknowledged.update(sample.id for sample in first.samples)
        with ThreadPoolExecutor(2) as pool:
            # Every other kill follows a promotion's answer; the rest mostly cut into one.
            awaited = promotions if kill % 2 else acknowledged
            before, jobs = len(awaited), [pool.submit(enrol), pool.submit(promote)]
            try:
                eventually(lambda done=awaited, before=before: len(done) > before, timeout=60)
                time.sleep(chance.uniform(0, 0.4))
            finally:
                server.kill()
        for job in jobs:
            job.result()
        survivor = open_registry(database_url=database_url)
        catalog, history = (
            survivor.store.get("site").catalog,
            survivor.catalogs.revisions("site", limit=10**6),
        )
        survivor.close()
        assert acknowledged <= catalog["outer"].by_id.keys()
        assert [entry.revision for entry in history] == list(range(catalog.revision, 0, -1))
        assert len(catalog["outer"].samples) == GROUP * sum(
            entry.action == "enroll" for entry in history
        )
        assert promotions <= {entry.revision for entry in history if entry.action == "promote"}
