import csv
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slgpn.errors import InvalidInput
from slgpn.signals.files.sheets import csv_line, read_rows

TEXTS = st.text("=+-@'\";, \t\na1é", min_size=1, max_size=8).filter(lambda s: s == s.strip())


def rows(text):
    return read_rows(text.encode(), required=["name"], optional=["sample_rate", "ratio"])


@pytest.mark.parametrize(
    "text",
    [
        "name,sample_rate,ratio\nT1,12000,1.5\n",
        "\ufeff Name ;Sample Rate (Hz);RATIO;Remarks\r\n\r\nT1;12.000;1,5;new\r\n;;;\r\n",
        "Fleet, north\n\nratio\tname\tSample-rate\n1.5\t T1 \t1.2E4",
        'sep=,\rname,sample_rate,ratio,\r"T1","12,000","1.5",\r',
        'name, sample_rate, ratio\nT1, "12\N{NO-BREAK SPACE}000,0", "1,5"\n',
    ],
)
def test_a_table_reads_the_same_however_it_is_saved(text):
    (row,) = rows(text)
    assert (row.text("name"), row.integer("sample_rate"), row.number("ratio")) == ("T1", 12000, 1.5)


def test_a_row_knows_its_line():
    assert [row.line for row in rows('Title\nname\n\n"T\n1"\nT2\n')] == [4, 6]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name;sample_rate\nT1;12,000\n", "thousands or decimals"),
        ("name,sample_rate\nT1,fast\n", "'fast', which is not a number"),
        ("name,sample_rate\nT1,1.5\n", "whole number"),
        ("name,sample_rte\nT1,100\n", "Rename it to sample_rate"),
        ("name,sample_rate (kHz)\nT1,12\n", "Rename it to sample_rate"),
        ("name,Name\nT1,T2\n", "appears twice"),
        ("name,sample_rate\nT1,12,5\n", "row 2 has more cells"),
        ("title,sample_rate\nT1,100\n", "no column named name"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        rows(text)[0].integer("sample_rate")


@given(TEXTS)
def test_text_never_becomes_a_formula_and_reads_back(text):
    line = csv_line([text, -1.5, None])
    cell, number, empty = next(csv.reader(io.StringIO(line)))
    assert not re.search(r'(^|[;\t\n])[\s"]*[=+@-]', cell)
    assert (number, empty) == ("-1.5", "")
    assert rows("name,ratio,other\r\n" + line)[0].text("name") == text


@given(st.text('name,;\t"\n\r1.\0', max_size=30))
def test_any_text_is_read_or_refused(text):
    try:
        found = rows("name,ratio\n" + text)
        numbers = [row.number("ratio") for row in found]
    except InvalidInput:
        return
    assert all(number is None or number >= 0 for number in numbers)
