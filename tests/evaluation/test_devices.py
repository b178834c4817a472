from slgpn.diagnosis.bundle import Bundle
from slgpn.diagnosis.model import Model
from slgpn.evaluation.devices import BATCH_SIZES, compare
from tests.support.bundles import scale_embedding, variant


def test_a_device_that_computes_the_same_passes():
    result = compare(Model.load(), Model.load(), seconds=0)
    assert (result.tested, result.differing, result.largest_gap) == (512, 0, 0)
    assert tuple(speed.batch for speed in result.speeds) == BATCH_SIZES


def test_one_that_computes_something_else_is_caught():
    broken = Model(Bundle.from_bytes(variant(edit=lambda model: scale_embedding(model, 0))))
    assert compare(Model.load(), broken, seconds=0).differing > 100
