"""Properties of the request decoder."""

import json
from contextlib import suppress

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from slgpn.api.problem import Problem
from slgpn.api.uploads import EnrollFields
from slgpn.errors import InvalidInput, SlgpnError
from slgpn.service.decoding import BINARY, JSON, Body, decode
from slgpn.service.responses import encode
from slgpn.settings import Settings

SETTINGS = Settings()
NAMES = st.sampled_from([*EnrollFields.model_fields, "bpfo", "elements", "\0", "\ud800"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=6,
)


@given(
    st.lists(
        st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(2**53), 2**53), min_size=1
    )
)
def test_samples_arrive_exactly(signal):
    content = json.dumps({"label": "x", "signal": signal}).encode()
    [part] = decode(Body(JSON, content, [], []), EnrollFields, SETTINGS).parts
    np.testing.assert_array_equal(part.content, np.array(signal, float))


@settings(max_examples=300)
@given(
    st.dictionaries(NAMES, VALUES, max_size=3),
    st.lists(st.tuples(NAMES, VALUES), max_size=2),
    st.booleans(),
)
def test_any_fields_decode_or_get_a_clear_error(document, query, binary):
    text = [(name, json.dumps(value)) for name, value in query if name.isascii()]
    content = json.dumps({"label": "x"} | document).encode()
    with suppress(SlgpnError):
        upload = decode(Body(BINARY if binary else JSON, content, text, []), EnrollFields, SETTINGS)
        assert isinstance(upload.fields.label, str)


@given(st.text(st.characters(), max_size=20), st.integers(1, 5000))
def test_a_problem_stays_under_two_kilobytes(text, times):
    assert len(encode(Problem.of(InvalidInput(text * times, field=text * times)))) < 2048
