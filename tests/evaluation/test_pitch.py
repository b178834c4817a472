from slgpn.diagnosis.model import Model
from slgpn.evaluation.pitch import CLASSES, FIRST_UNSEEN_SEED, run_machine, score


def test_a_clear_fault_is_recognised_at_another_speed_and_stroke():
    queries = list(run_machine(Model.load(), FIRST_UNSEEN_SEED, snr_db=0, n_query=1))
    assert [query.label for query in queries] == list(CLASSES)
    assert len({query.motion for query in queries}) == 4
    result = score(queries)
    assert (result.total, result.nearest_right, result.misled, result.evidence.wrong) == (
        4,
        4,
        0,
        0,
    )
