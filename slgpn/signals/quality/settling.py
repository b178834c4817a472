"""A sensor's bias that is still settling, which gives the spectrum its "ski slope"."""

import numpy as np

from slgpn.signals.arrays import Floats, Mask
from slgpn.signals.quality.flaw import Flaw, flaw
from slgpn.signals.quality.series import total

BLOCKS = 64
# In standard deviations: the mean of the first eighth, from which a signal is looked at.
SCREEN = 0.6
# The shares of the variance in the decay from which it is a finding, and a fault.
MILD_SHARE, FATAL_SHARE = 0.25, 0.5
# How much of the slow movement the decay must explain. Part of a slow wave explains less.
MIN_FIT = 0.9
# A decay slower than this share of the recording is hard to tell from a straight drift.
MAX_CLEAR_DECAY = 0.45
FATAL_DRIFT_SHARE = 0.9
# In a shorter recording, part of a shaft's turn can look like either.
MIN_SECONDS = 0.03
# In a longer one, a straight drift can be gravity on a blade that pitches.
MAX_DRIFT_SECONDS = 20.0

_TIME_CONSTANTS = np.geomspace(0.01, 4, 24)
_DECAYS = np.exp(-(np.arange(BLOCKS) + 0.5) / BLOCKS / _TIME_CONSTANTS[:, None])
_DECAYS -= _DECAYS.mean(axis=1, keepdims=True)
_DECAYS /= np.linalg.norm(_DECAYS, axis=1, keepdims=True)


def screen(series: Floats) -> Mask:
    """Which of the standardised `series`, of shape (length, ...), start far from their mean."""
    head = len(series) // 8
    tripped: Mask = abs(total(series[:head])) > SCREEN * head
    return tripped


def check(standardised: Floats, rate: float) -> list[Flaw]:
    """Fit an exponential decay from the first sample to the means of short blocks."""
    size = len(standardised) // BLOCKS
    if not size:
        return []
    means = standardised[: size * BLOCKS].reshape(BLOCKS, size).sum(axis=1) / size
    explained = (_DECAYS @ means) ** 2 / BLOCKS
    best = int(explained.argmax())
    share, slow = float(explained[best]), float(means @ means) / BLOCKS
    if share < MILD_SHARE or share < MIN_FIT * slow:
        return []
    seconds = len(standardised) / rate
    if _TIME_CONSTANTS[best] <= MAX_CLEAR_DECAY:
        fatal = share >= FATAL_SHARE
    else:
        fatal = share >= FATAL_DRIFT_SHARE and seconds <= MAX_DRIFT_SECONDS
    return [
        flaw(
            "settling",
            f"A drifting bias (ski slope) makes up {share:.0%} of the signal's variance. Let the "
            "sensor settle after power-up or a shock, and check its mounting and cable.",
            fatal=fatal and seconds >= MIN_SECONDS,
        )
    ]
