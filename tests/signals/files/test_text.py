import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slgpn.errors import InvalidInput, UnreadableFile
from slgpn.signals.files import read

VALUES = np.random.default_rng(0).normal(size=60).round(4)
ROWS = [f"{index / 1000:.3f},{value:.4f}" for index, value in enumerate(VALUES)]
BODY = "\n".join(ROWS) + "\n"
TABLE = "time,accel\n" + BODY
COLUMN = "".join(f"{value}\n" for value in VALUES)


def each_line(change, text=TABLE):
    return "".join(change(line) + "\n" for line in text.splitlines())


def with_times(times, title="time"):
    return (
        f"{title},accel\n" + "".join(f"{t},{(-1) ** i}\n" for i, t in enumerate(times))
    ).encode()


STATING_THE_RATE = {
    "no header": BODY,
    "bom": "\ufeff" + TABLE,
    "crlf": TABLE.replace("\n", "\r\n"),
    "cr": TABLE.replace("\n", "\r"),
    "doubled line ends": TABLE.replace("\n", "\r\r\n"),
    "no last line end": TABLE.rstrip(),
    "tabs": TABLE.replace(",", "\t"),
    "aligned": "Time (s)   Accel (g)\n"
    + each_line(lambda line: f"  {line}", BODY).replace(",", "  "),
    "decimal commas": TABLE.replace(",", ";").replace(".", ","),
    "quoted decimal commas": each_line(lambda line: '"' + line.replace(",", '","') + '"').replace(
        ".", ","
    ),
    "spaces and decimal commas": TABLE.replace(",", " ").replace(".", ","),
    "empty rows": TABLE.replace("\n0.030", "\n\n,\n  \n0.030") + ",\n,\n",
    "trailing separator": each_line(lambda line: line + ","),
    "time last": each_line(lambda line: ",".join(line.split(",")[::-1])),
    "remarks": each_line(lambda line: line + ",checked"),
    "row numbers": ",time,accel\n" + "".join(f"{i},{row}\n" for i, row in enumerate(ROWS)),
    "titles": "Export 12 of 2025\n\nTurbine:,7\n" + TABLE,
    "units row": "time,accel\nms,g\n" + "".join(f"{i},{v}\n" for i, v in enumerate(VALUES)),
    "typographic minus": TABLE.replace("-", "\N{MINUS SIGN}"),
    "note just above": "Sample rate:,1000\n" + BODY,
    "note in kilohertz": "# Sampling frequency = 1 kHz\n" + COLUMN,
    "note with grouped digits": "Sample rate: 1 000 Hz\n" + COLUMN,
    "note with a k": "Sample rate: 1k\n" + COLUMN,
    "note with a remark": "Sample rate: 1000 Hz (nominal, 24 bit)\n" + COLUMN,
    "notes in one line": "# unit=g fs=1000, gain=2\n" + COLUMN,
    "notes under their names": "SampleRate,Sensor\n1000,A\naccel\n" + COLUMN,
    "rate of the shaft too": "Rate: 150\nfs: 25\nSample rate: 1000\n" + COLUMN,
    "column of the shaft's rate": "# dt: 0.001\naccel,rate\n" + COLUMN.replace("\n", ",25\n"),
    "comment and empty rows": TABLE.replace("\n0.030", "\n# marker" + "\n" * 20 + "0.030"),
    "one channel in long form": "time,accel,channel\n" + BODY.replace("\n", ",Süd\n"),
    "note of the step": "dt [ms];1,0000\n" + COLUMN.replace(".", ","),
    "unit column first": "unit,time,accel\n" + each_line(lambda line: "T7," + line, BODY),
    "clock with a zone": each_line(lambda line: "12:00:0" + line.replace(",", "+01:00,"), BODY),
    "rate column": "accel,sample_rate\n" + each_line(lambda line: line + ",1000", COLUMN),
    "clock": "stamp,accel\n" + each_line(lambda line: "2025-03-01 12:00:0" + line, BODY),
}
WITHOUT_A_RATE = {
    "column": COLUMN,
    "column of decimal commas": COLUMN.replace(".", ","),
    "an empty row after each": COLUMN.replace("\n", "\n\n"),
    "a few empty rows": COLUMN.replace("\n", "\n\n\n\n", 3),
    "empty rows and a comment at the end": COLUMN + "\n" * 300 + "# end\n",
    "only the shaft's rate": "Rate: 25\n" + COLUMN,
    "pandas series": ",0\n" + "".join(f"{i},{v}\n" for i, v in enumerate(VALUES)),
    "row": COLUMN.replace("\n", ","),
    "row with spaces": "Turbine 7\n" + COLUMN.replace("\n", " "),
    "row of decimal commas": COLUMN.replace(".", ",").replace("\n", ";"),
    "list": str(VALUES.tolist()),
}


@pytest.mark.parametrize("form", STATING_THE_RATE)
def test_a_table_reads_the_same_however_it_is_saved(form):
    recording = read(STATING_THE_RATE[form].encode())
    np.testing.assert_array_equal(recording.samples, VALUES.astype(np.float32))
    assert recording.sample_rate == 1000


@pytest.mark.parametrize("form", WITHOUT_A_RATE)
def test_bare_samples_read_the_same_however_they_are_saved(form):
    recording = read(WITHOUT_A_RATE[form].encode(), sample_rate=5000)
    np.testing.assert_array_equal(recording.samples, VALUES.astype(np.float32))


def test_a_header_in_another_encoding_is_no_obstacle():
    assert len(read(("Größe: 3 m/s²\n" + TABLE).encode("latin-1")).samples) == 60


def test_a_long_table_reads_across_blocks():
    values = np.arange(100_000) % 977 - 400
    lines = [f"{value}.5" for value in values]
    lines.insert(70_000, "  ")
    recording = read("\n".join(lines).encode(), sample_rate=100)
    np.testing.assert_array_equal(recording.samples, values + np.where(values < 0, -0.5, 0.5))


@pytest.mark.parametrize("row", [0, 1, 40])
@pytest.mark.parametrize("cell", ["", "NaN", "n/a", "#DIV/0!", "about 0.4711"])
@pytest.mark.parametrize("timed", [False, True])
def test_a_damaged_cell_is_located_and_not_echoed(row, cell, timed):
    lines = list(ROWS) if timed else COLUMN.split()
    lines[row] = f"{row / 1000},{cell}" if timed else cell or '""'
    text = "\n".join(["time,accel" if timed else "accel", *lines, ""])
    with pytest.raises(UnreadableFile, match=f"Line {row + 2}, column {1 + timed}") as caught:
        read(text.encode(), sample_rate=1000)
    assert "4711" not in str(caught.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TABLE.replace(ROWS[30] + "\n", ""), "gap in time after sample 30"),
        (TABLE + BODY, "runs backwards after sample 60"),
        (TABLE.replace(ROWS[30], ROWS[30].replace(",", ",7,")), "Line 32 does not have"),
        (TABLE.replace("time", "Frequency (Hz)"), "is a spectrum"),
        (TABLE.replace("time", "f"), "is a spectrum"),
        ("X Axis Unit:\tHz\n" + COLUMN, "is a spectrum"),
        ("Sample Rate: 2000\n" + TABLE, "states 2000 Hz, but its times give 1000 Hz"),
        ("Block Size: 64\n" + TABLE, "holds 60 of the 64 samples"),
        ("counts\n" + "987\n1.234\n-2.005\n" * 9, "thousands or for decimals"),
        (COLUMN.replace("\n", ",").replace(f",{VALUES[9]},", ",,"), "empty cell"),
        (("1.5," * 300 + "\n") * 2, "Give each channel a column"),
        (TABLE.replace("time", "Freq [CPM]"), "is a spectrum"),
        ("fs: 1000\nsr: 2000\n" + COLUMN, "two rates: 1000 Hz as 'fs' and 2000 Hz as 'sr'"),
        (f"# channel 1\n{COLUMN}# channel 2\n{COLUMN}", "line 63, after a comment"),
        (COLUMN + "\n" * 300 + COLUMN, "line 361, after 300 empty rows"),
        (COLUMN + "\n" * 600_000 + COLUMN, "after 600,000 empty rows"),
        (COLUMN + "\n0.0712\n", "Line 62 stands apart"),
        (COLUMN + "\n\n0.0712\n\n0.98\n\n", "Line 63 stands apart"),
        (COLUMN.replace("\n", "\n\n") + "\n0.0712", "Line 122 stands apart"),
        (COLUMN * 1000 + "\n0.0712\n", "Line 60,002 stands apart"),
        ("12000\n4096\n" + COLUMN, "Value 1 is a whole number"),
        ("60\n" + "".join(f"{v * 99}\n" for v in VALUES), "Value 1 is a whole number"),
        ("x,0.5\ny,0.25\n" * 30, "Column 1 labels the rows"),
        ("value,channel\n" + "0.5,1\n0.25,2\n" * 30, "Column 2 labels the rows"),
        ("sensor,value\n" + "a,0.5\n" * 500 + "b,0.5\n" * 500, "Column 1 labels the rows"),
        ("time,accel\n", "No rows of numbers"),
    ],
    ids=lambda value: value[:20],
)
def test_a_table_that_is_no_even_recording_is_refused_with_the_cause(text, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(text.encode())


def test_jitter_is_refused():
    times = (np.arange(500) + np.random.default_rng(0).uniform(-0.3, 0.3, 500)) / 1000
    with pytest.raises(UnreadableFile, match="uneven"):
        read(with_times(times))


RATES = st.sampled_from([1000, 1024, 2560, 11_000, 12_000, 25_600, 44_100, 48_000, 51_200])
STYLES = st.sampled_from(["{:.6f}", "{:.8f}", "{:.6g}", "{:.5e}", "{!r}"])


@given(RATES, STYLES, st.integers(1100, 3000), st.booleans())
def test_rounded_times_give_the_true_rate(rate, style, count, single):
    times = (np.arange(count) / rate).astype(np.float32 if single else np.float64)
    assert read(with_times(map(style.format, times.tolist()))).sample_rate == rate


@given(RATES, STYLES, st.integers(1, 1098))
def test_one_lost_sample_is_found(rate, style, lost):
    times = np.delete(np.arange(1100) / rate, lost)
    with pytest.raises(UnreadableFile, match=f"gap in time after sample {lost:,}\\."):
        read(with_times(map(style.format, times.tolist())))


def test_a_note_just_above_the_samples_is_not_their_header():
    assert read(("Unit:,mm/s\n" + BODY).encode()).unit == "mm/s"


@pytest.mark.parametrize("note", ["# fs=1000, unit=g", "Units,s,g"])
def test_the_unit_is_found_among_other_notes(note):
    assert read(f"{note}\n{TABLE}".encode()).unit == "g"


def test_a_remark_that_changes_is_not_a_label_of_channels():
    text = "accel,state\n" + "0.5,run\n" * 500 + "0.25,idle\n" * 500
    assert len(read(text.encode(), sample_rate=1000).samples) == 1000


def test_a_whole_first_sample_is_kept():
    assert read(("1\n" + COLUMN).encode(), sample_rate=1000).samples[0] == 1


NOISE = np.random.default_rng(1).normal(size=500)


@pytest.mark.parametrize("titles", ["0", "0,1"])
@pytest.mark.parametrize(
    "cells",
    [
        [str(value) for value in NOISE],
        [str(value) for value in NOISE.astype(np.float32)],
        [str(value) for value in NOISE.round(2)],
        [f"{value:.6f}" for value in NOISE],
        [f"{value:.3e}" for value in NOISE],
    ],
    ids=["float64", "float32", "rounded", "fixed", "exponent"],
)
def test_the_numbers_that_pandas_gives_as_titles_are_no_samples(titles, cells):
    rows = [",".join([cell] * len(titles.split(","))) for cell in cells]
    recording = read("\r\n".join([titles, *rows, ""]).encode(), channel="1", sample_rate=1000)
    np.testing.assert_array_equal(recording.samples, np.array(cells, float).astype(np.float32))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "style", ["{}", "{:.0f}", "{:.6f}", *(f"{{:.{n}g}}" for n in range(6, 19))]
)
def test_a_first_sample_of_zero_is_kept(style, dtype):
    values = np.r_[0, NOISE].astype(dtype).tolist()
    text = "".join(style.format(value) + "\n" for value in values)
    assert len(read(text.encode(), sample_rate=1000).samples) == len(values)


def test_the_title_of_pandas_is_found_beside_an_empty_column():
    text = "".join(f"{value},\n" for value in [0, *NOISE])
    assert len(read(text.encode(), sample_rate=1000).samples) == len(NOISE)


def test_a_zero_below_a_title_is_a_sample():
    text = "accel\n0\n" + "".join(f"{value}\n" for value in NOISE)
    assert read(text.encode(), sample_rate=1000).samples[0] == 0


def test_times_since_1970_give_the_rate():
    assert read(with_times(1.7e9 + np.arange(5000) / 25_600)).sample_rate == 25_600


@pytest.mark.parametrize(
    "data",
    [
        with_times(np.arange(2000) / 25.6),
        with_times(f"{time:.3f}" for time in np.arange(2000) / 25_600),
        ("Sample rate: 25,600\n" + COLUMN).encode(),
    ],
    ids=["milliseconds", "coarse", "grouped"],
)
def test_a_doubtful_rate_must_be_stated_and_is_still_checked(data):
    with pytest.raises(InvalidInput, match="Set sample_rate"):
        read(data)
    with pytest.raises(InvalidInput, match="but the file says"):
        read(data, sample_rate=12_000)
    assert read(data, sample_rate=25_600).sample_rate == 25_600
