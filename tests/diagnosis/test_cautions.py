from slgpn.signals.recording import Recording
from slgpn.signals.simulator import Machine, Steady, simulate
from tests.support.machine import RATE
from tests.support.speeds import at, enrolled


def another_machine(rpm):
    samples = simulate(Machine.random(5), None, Steady(rpm), duration=0.5).samples
    return Recording(samples, RATE, rpm=rpm)


def test_an_odd_healthy_sample_is_kept_and_named_until_it_is_confirmed():
    odd = another_machine(1500)
    catalog = enrolled({"normal": [odd, *at("normal", 1500, 5)]})
    [warning] = catalog.warnings
    assert odd.fingerprint in warning
    assert not catalog.suspects
    assert catalog.enroll("normal", odd, confirmed=True).warnings == []


def test_a_healthy_sample_at_a_speed_of_its_own_is_not_odd():
    assert enrolled({"normal": [another_machine(900), *at("normal", 1500, 5)]}).warnings == []
