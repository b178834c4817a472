import numpy as np
import pytest

from slgpn.signals.bearing import Bearing
from slgpn.signals.evidence.envelopes import Bands
from slgpn.signals.evidence.patterns import Match, Search, patterns
from slgpn.signals.evidence.result import PARTS
from slgpn.signals.evidence.verdict import verdict

PATTERNS = {p.part: p for p in patterns(Bearing(3.5848, 5.4152, 2.3567, 0.3983))}


@pytest.mark.parametrize(
    ("fits", "candidates"),
    [
        ({"cage": 10, "ball": 8.5}, ("cage", "ball")),
        ({"cage": 10, "ball": 7}, ("cage",)),
        ({"cage": 6.5, "ball": 5.5}, ("cage",)),
        ({"ball": 10, "cage": 8.5}, ("ball",)),
        ({"outer": 10, "ball": 8.5}, ("outer",)),
    ],
)
def test_the_cages_lines_do_not_rule_out_a_ball_that_shows_clearly(fits, candidates):
    matches = [Match(PATTERNS[part], z, PATTERNS[part].order, 0) for part, z in fits.items()]
    search = Search(matches, dict.fromkeys(PARTS, 6.0), np.ones((1, 4096), np.float32), 128, 64)
    evidence = verdict(search, Bands.carrying(160, 12_000), 1800, spectrum=False)
    assert evidence.candidates == candidates
