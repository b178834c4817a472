"""How far from each mode a query may lie. A novelty above 1 is too far."""

from typing import NamedTuple

import numpy as np

from slgpn.diagnosis.layout import Layout, View
from slgpn.diagnosis.spread import GUESS_ROWS, HALF_DRIFT_GAP
from slgpn.signals.arrays import Doubles, Floats


class Tolerance(NamedTuple):
    """Multiples of the squared distances that are expected."""

    noise: float
    doubt: float
    """Added to that, over the number of windows that have shown how much the class varies."""
    drift: float
    room: float
    """What long recordings get on top of MOOD_TAIL, where classes lie far apart."""
    window_room: float
    """The same for windows. Only a second class can justify it."""


FINE = Tolerance(noise=2.0, doubt=6.0, drift=3.0, room=3.0, window_room=2.0)
BROAD = Tolerance(noise=1.18, doubt=12.0, drift=10.0, room=7.5, window_room=2.0)
FREE = Tolerance(noise=1.7, doubt=3.0, drift=2.5, room=1.0, window_room=0.0)
"""For an embedding that is no spectrum. It has no other test, and its training drew the classes
apart, so the space between them is no room."""
MOOD_TAIL = 0.38
"""Added for long recordings. A machine's slow moods, which are what is left in them, have long
tails."""
ROOM_SHARE = 0.5
"""The room ends at this share of the squared distance to the nearest other class."""
HEALTHY_ROOM = 0.5
"""A healthy class gets this share of the room. It is steadier, and must not hide a new fault."""

CONTRAST_SHARE, CONTRAST_PER_GAP, MAX_CONTRAST_SHARE = 0.35, 0.3, 0.6
"""A query may lack this share of a mode's peaks and troughs, and differ from it by this share of
its squared distance from plain noise. A tone and other machines lie beyond that."""
NOISE_MARGIN, FEATURE_ERRORS = 1.5, 4.5
"""Beside that, it may differ by this multiple of the noise, and lack so many standard errors."""
LEAST_MARGIN = 1.9
"""A mode with no contrast to share still accepts this multiple of the noise."""
MAX_GROWTH_GAP = 1.0
TELLING_CONTRAST = 2.5
"""From this squared distance to plain noise, a spectrum tells its machine without the floor."""


class _Ruler:
    def __init__(self, view: View) -> None:
        self._whitening, self._pulls = view.whitening, -2 * view.centres.T
        self._lengths: Doubles = np.vecdot(view.centres, view.centres)

    def whiten(self, vectors: Floats) -> Doubles:
        return (vectors @ self._whitening).astype(np.float64)

    def distances(self, whitened: Doubles) -> Doubles:
        """Squared, (n, modes). Rounding can leave one just below 0."""
        distances = whitened @ self._pulls
        distances += self._lengths
        distances += np.vecdot(whitened, whitened)[:, None]
        return distances


class Reach(_Ruler):
    """The distance that noise and the speed `gaps` explain, and more where there is room."""

    def __init__(
        self, layout: Layout, view: View, noise: float, gaps: Doubles, tolerance: Tolerance
    ) -> None:
        super().__init__(view)
        window, sample = layout.noise_variances(view.metric, noise)
        steady = layout.drift_variance(view.metric, 0.0)
        moods, drift = sample + steady, layout.drift_variance(view.metric, gaps) - steady
        factor = tolerance.noise + tolerance.doubt / (layout.rows + GUESS_ROWS)
        # A class whose windows vary most would swallow its neighbours, so it meets them halfway.
        narrowed = np.sqrt(np.minimum(view.metric.window.mean() / view.metric.window, 1))
        least = (
            factor * (narrowed[layout.owner] * window + moods)
            + MOOD_TAIL * moods
            + tolerance.drift * drift
        )
        room = tolerance.room * moods + (len(layout.starts) > 1) * tolerance.window_room * window
        room *= np.where(layout.healthy, HEALTHY_ROOM, 1)
        apart = view.separation[layout.owner]
        self.limits: Doubles = np.clip(ROOM_SHARE * apart, least, least + room)

    def novelty(self, vectors: Floats) -> Doubles:
        return self.distances(self.whiten(vectors)) / self.limits


class Likeness(_Ruler):
    """Whether a query has a mode's resonances, which no change of speed moves.

    The reach for a short recording or another speed is wide enough to hold plain noise, if the
    mode is smooth. Beside the mode's own contrast, and along it, the two are still far apart.
    """

    def __init__(self, layout: Layout, noise: float, gaps: Doubles, coverage: float) -> None:
        self._moved = bool(gaps.max() > HALF_DRIFT_GAP)
        view = _telling_view(layout, noise, coverage, moved=self._moved)
        super().__init__(view)
        noisy, modes = layout.noise_variance(view.metric, noise), layout.modes
        contrast = np.maximum(self._lengths - noisy * modes.noise / (noise + modes.noise), 0)
        share = np.minimum(CONTRAST_SHARE + CONTRAST_PER_GAP * gaps, MAX_CONTRAST_SHARE)
        self._limits = np.maximum(NOISE_MARGIN * noisy + share * contrast, LEAST_MARGIN * noisy)
        error = np.sqrt(self._lengths * noisy / layout.axis.bands) + np.finfo(np.float32).tiny
        self._contrast = contrast
        self._allowed = np.maximum(share * contrast, FEATURE_ERRORS * error)
        # Resonances stand out more at a higher speed, against noise that does not follow it.
        self._share, self._growth = share, contrast * np.expm1(2 * np.minimum(gaps, MAX_GROWTH_GAP))

    def novelty(self, vectors: Floats) -> Doubles:
        whitened = self.whiten(vectors)
        squares, pulled = np.vecdot(whitened, whitened)[:, None], whitened @ self._pulls
        lacking = (self._contrast + pulled / 2) / self._allowed
        limits = self._limits
        if self._moved:
            limits = limits + self._share * np.clip(squares - self._lengths, 0, self._growth)
        return np.asarray(np.maximum((pulled + self._lengths + squares) / limits, lacking))


def _telling_view(layout: Layout, noise: float, coverage: float, *, moved: bool) -> View:
    """The floor smears gear tones into humps, which move with speed, so it is then left out.

    Not so if a class is smooth: those humps are all that sets it apart from noise.
    """
    if moved:
        view = layout.far_view(noise, coverage, floor=False)
        if np.vecdot(view.centres, view.centres)[layout.largest].min() >= TELLING_CONTRAST:
            return view
    return layout.far_view(noise, coverage, floor=True)
