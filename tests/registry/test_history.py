from dataclasses import asdict, replace

import numpy as np
import pytest
from sqlalchemy import func, select

from slgpn.errors import BadSignal, Conflict, NotFound
from slgpn.registry import enrolment, tables
from slgpn.signals.recording import Recording
from tests.support.machine import RATE, moving, recording, recordings

QUERIES = [recording(kind, 100) for kind in ("normal", "outer", "inner")]


def answers(registry, catalog="site"):
    found = registry.diagnose_batch(QUERIES, catalog=catalog)
    return [replace(answer, revision=0, catalog="") for answer in found]


def count(registry, table):
    with registry.store.database.read() as connection:
        return connection.scalar(select(func.count()).select_from(table))


@pytest.fixture
def site(registry):
    for label in ("normal", "outer"):
        registry.enroll(label, recordings(label), catalog="site")
    return registry


def test_an_empty_registry_gets_the_default_catalog_once(registry, open_registry, database_url):
    again = open_registry(database_url=database_url)
    [default] = again.catalogs.all()
    assert (default.name, default.revision, default.model) == ("default", 1, "base:1")
    assert len(default.classes) == 10
    assert "laboratory" in default.description


def test_each_revision_is_read_back_as_it_was_served(site, open_registry, database_url):
    """A replica that follows step by step, a fresh process and a rollback all agree exactly."""
    follower = open_registry(database_url=database_url)
    first, second = (sample.id for sample in site.labels.samples("site", label="outer").samples[:2])
    steps = [
        lambda: site.enroll("inner", recordings("inner"), catalog="site"),
        lambda: site.labels.change_sample("site", first, label="inner"),
        lambda: site.labels.change_sample("site", first, confirmed=True),
        lambda: site.refine(recordings("outer", 3, first=20), catalog="site"),
        lambda: site.labels.change_class("site", "OUTER", new_label="outer race"),
        lambda: site.labels.remove_sample("site", second),
        lambda: site.labels.remove_class("site", "normal"),
    ]
    served = {}
    for step in steps:
        step()
        served[site.catalogs.get("site").revision] = answers(site)
        assert answers(follower) == answers(site)
    assert list(served) == list(range(3, 10))
    assert answers(open_registry(database_url=database_url)) == served[9]
    for revision, expected in served.items():
        site.catalogs.rollback("site", revision)
        assert answers(site) == answers(follower) == expected


def test_a_revision_says_who_when_and_why(site):
    site.acting_as("night shift").labels.remove_class("site", "outer", note="Wrong turbine")
    latest, *earlier = site.catalogs.revisions("site")
    assert (latest.revision, latest.author, latest.note) == (3, "night shift", "Wrong turbine")
    assert "outer" in latest.summary
    assert latest.created_at >= earlier[0].created_at


def test_a_rollback_lists_what_it_drops_and_no_code_is_reused(site):
    result = site.catalogs.rollback("site", 1)
    assert result.dropped_classes == ["outer"]
    assert result.dropped_samples == sorted(r.fingerprint for r in recordings("outer"))
    assert site.enroll("inner", recordings("inner"), catalog="site").class_code == 3


def test_a_revision_stores_only_what_it_changed(site):
    before = count(site, tables.memberships), count(site, tables.classes)
    site.enroll("normal", recording("normal", 50), catalog="site")
    assert (count(site, tables.memberships), count(site, tables.classes)) == (
        before[0] + 1,
        before[1],
    )


def test_the_same_recording_counts_once(site):
    result = site.enroll("NORMAL", recordings("normal") * 2, catalog="site")
    assert (result.revision, result.label, result.created_class) == (2, "normal", False)
    assert site.labels.samples("site").total == count(site, tables.samples) == 10


@pytest.mark.parametrize(
    ("spoiler", "error"),
    [(recording("normal"), Conflict), (Recording(np.zeros(6000), RATE), BadSignal)],
)
def test_an_enrolment_is_all_or_nothing(site, spoiler, error):
    with pytest.raises(error):
        site.enroll("inner", [recording("inner"), spoiler], catalog="site")
    assert site.catalogs.get("site").revision == 2
    assert count(site, tables.samples) == 10


def test_a_dry_run_stores_nothing(registry):
    result = registry.enroll("normal", recordings("normal"), catalog="site", dry_run=True)
    assert result.created_catalog
    assert [catalog.name for catalog in registry.catalogs.all()] == ["default"]
    assert count(registry, tables.samples) == 0


def test_a_removed_catalog_comes_back_with_a_rollback_unless_purged(site):
    expected = answers(site)
    site.catalogs.remove("site")
    with pytest.raises(NotFound):
        answers(site)
    site.catalogs.rollback("site", 2)
    assert answers(site) == expected
    site.catalogs.remove("site", purge=True)
    with pytest.raises(NotFound):
        site.catalogs.rollback("site", 2)
    assert count(site, tables.samples) == 0


def test_a_rename_takes_no_name_that_is_in_use(site):
    expected = answers(site)
    with pytest.raises(Conflict):
        site.catalogs.rename("site", "default")
    site.catalogs.remove("default")
    site.catalogs.rename("site", "default")
    assert answers(site, "default") == expected
    assert [catalog.name for catalog in site.catalogs.all()] == ["default"]


def test_put_never_empties_a_catalog(site):
    assert len(site.catalogs.put("site", description="Main bearings").classes) == 2
    with pytest.raises(Conflict):
        site.catalogs.put("site", sample_rate=25_600)


def test_unlabelled_recordings_are_bounded_and_a_rollback_is_still_exact(site, monkeypatch):
    monkeypatch.setattr(enrolment, "MAX_UNLABELLED_POINTS", 3 * 6000)
    site.refine(recordings("outer", 3, first=20), catalog="site")
    expected = answers(site)
    assert site.refine(recordings("normal", 3, first=20), catalog="site").kept == 3
    with site.store.database.read() as connection:
        assert connection.scalar(select(func.count(tables.samples.c.recording))) == 13
    site.catalogs.rollback("site", 3)
    assert answers(site) == expected


def test_a_sample_is_kept_whole_with_its_motion(registry):
    from slgpn.registry.saving import recordings_of

    plain = moving("outer")
    sent = replace(
        plain, rpm=None, tach=np.arange(0, 0.6, 60 / plain.rpm), pulses_per_rev=1, unit="g"
    )
    registry.enroll("outer", sent, catalog="site")
    with registry.store.database.read() as connection:
        [(_, kept)] = recordings_of(connection, registry.store.get("site").catalog["outer"].samples)
    np.testing.assert_equal(asdict(kept.recording), asdict(sent))
