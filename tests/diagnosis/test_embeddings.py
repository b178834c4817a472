from dataclasses import astuple

import numpy as np
import pytest

from slgpn.diagnosis.embeddings import Embeddings
from slgpn.diagnosis.observation import SAMPLE_WINDOWS, embed_samples, observe
from slgpn.signals.recording import Recording
from slgpn.signals.simulator import Machine, Oscillating, simulate
from tests.support.machine import RATE, moving, recording
from tests.support.speeds import model


def rows_of(one, rate=RATE):
    return embed_samples([one], model(), rate)[0].embeddings


def test_bytes_give_back_every_column():
    rows = rows_of(moving("outer"))
    for stored, given in zip(
        astuple(Embeddings.from_bytes(rows.to_bytes())), astuple(rows), strict=True
    ):
        np.testing.assert_array_equal(stored, given)


def test_bytes_that_end_within_a_row_are_refused():
    with pytest.raises(ValueError, match="reshape"):
        Embeddings.from_bytes(rows_of(recording("outer")).to_bytes()[:-4])


def test_the_first_row_of_a_sample_is_what_a_query_gets():
    [seen] = observe([recording("inner")], model(), RATE)
    np.testing.assert_array_equal(rows_of(recording("inner")).vectors[:1], seen.embeddings.vectors)


@pytest.mark.parametrize(("points", "rows"), [(2047, 1), (2048, 3), (60_000, 1 + SAMPLE_WINDOWS)])
def test_a_sample_keeps_a_bounded_number_of_windows(points, rows):
    assert len(rows_of(recording("normal", duration=points / RATE))) == rows


def test_standstill_is_left_out():
    motion = Oscillating(rpm=2, stroke=60, pause=5)
    swinging = simulate(Machine.pitch(1), None, motion, duration=40, sample_rate=4000)
    assert 0.25 < rows_of(swinging, 4000).points[0] / len(swinging.samples) < 0.6


def test_the_spectrum_peaks_at_a_resonance():
    rng = np.random.default_rng(0)
    shape = 1 + 10 * np.exp(-(((np.fft.rfftfreq(RATE, 1 / RATE) - 2000) / 100) ** 2))
    rows = rows_of(Recording(np.fft.irfft(np.fft.rfft(rng.normal(size=RATE)) * shape), RATE))
    levels = model().spectrum(rows)[0]
    assert model().band_frequencies(RATE)[levels.argmax()] == pytest.approx(2000, abs=50)
    assert levels.max() - np.median(levels) == pytest.approx(21, abs=5)
