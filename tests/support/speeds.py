"""The simulated machine at any speed, and catalogs of it."""

from functools import cache

from slgpn.diagnosis.catalog import Catalog
from slgpn.diagnosis.model import Model
from slgpn.signals.recording import Recording
from slgpn.signals.simulator import Steady, simulate
from tests.support.machine import DEFECTS, MACHINE, RATE

model = cache(Model.load)


def at(kind, rpm, count, first=0):
    """Half-second recordings with their speed, and no bearing."""
    seeds = range(round(rpm) * 100 + first, round(rpm) * 100 + first + count)
    takes = [simulate(MACHINE, DEFECTS[kind], Steady(rpm), duration=0.5, seed=s) for s in seeds]
    return [Recording(take.samples, RATE, rpm=rpm) for take in takes]


def enrolled(classes):
    catalog = Catalog(model())
    for label, recordings in classes.items():
        catalog = catalog.enroll(label, recordings)
    return catalog


def statuses(catalog, recordings):
    """The classes that were named, and the reasons where none was."""
    return {each.fault_class or each.reason.code for each in catalog.diagnose_batch(recordings)}
