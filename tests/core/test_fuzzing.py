"""Any input to a parser of ours ends in a result or a clear refusal."""

import contextlib
import json
import os

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from support import REFERENCE, notebook, write_files, zipped

from tightbound.checks import Choice, Choices, Direction, Number, YesNo
from tightbound.core.checking.conform import conform
from tightbound.core.findings import Failure, Part
from tightbound.core.loading import top_level
from tightbound.core.messages import wire
from tightbound.core.running.session import Outcome, Stopped, read_reply
from tightbound.core.submission.choose_file import choose_file
from tightbound.core.submission.program import Program
from tightbound.core.submission.source import Source
from tightbound.core.submission.unpacking import Unreadable, Upload

fuzz = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 150)),
    derandomize=True,
    deadline=None,
    database=None,
)
scalars = (
    st.none() | st.booleans() | st.integers(-(2**70), 2**70) | st.floats() | st.text(max_size=9)
)
blocks = arrays.arrays(
    st.sampled_from("?ifdD"), arrays.array_shapes(min_dims=0, min_side=0, max_side=3)
)
values = st.recursive(
    scalars | blocks, lambda v: st.lists(v, max_size=4) | st.tuples(v, v), max_leaves=8
)
tags = st.sampled_from("array bytes rng opaque list tuple ... <f8 |b1 O value raised".split())
headers = st.recursive(scalars | tags, lambda v: st.lists(v, max_size=5), max_leaves=12)
FRAGMENTS = ['"""', "'", "(", ")", "\\\n", "\n", "\t", "\0", "\f", "@", "%", "!", "?", "é", "\r"]
FRAGMENTS += [
    "\ndef f(",
    "\nelse:",
    "\n%%time\n",
    "\n%time ",
    "\nfrom . import *\n",
    "\nglobal x\n",
]


def spliced(original, pieces):
    edits = st.tuples(st.integers(0, len(original)), st.integers(0, 30), pieces)

    def apply(changes):
        text = original
        for start, length, piece in changes:
            text = text[:start] + piece + text[start + length :]
        return text

    return st.lists(edits, max_size=5).map(apply)


REPLY = "value", np.eye(2), ([0], False, {}, True), "", b""


def message(header, data=b""):
    text = json.dumps(header).encode()
    return len(text).to_bytes(4, "little") + text + data


@fuzz
@given(
    st.builds(message, headers, st.binary(max_size=40))
    | spliced(
        wire.encode(("value", np.eye(2), ([0], False, {}, True), "", b"")), st.binary(max_size=3)
    )
    | st.tuples(tags, values, values, values, values).map(wire.encode)
)
@example(message(["tuple", ["array", "<f8", [2]], None, None, ""], bytes(16)))
@example(message(["array", "<f8", [2**24, 2**24, 2**24, 0]]))
@example((200_000).to_bytes(4, "little") + b"[" * 200_000)
def test_a_workers_reply(reply):
    with contextlib.suppress(Stopped):
        assert isinstance(read_reply(reply)[0], Outcome)


@fuzz
@given(values, st.sampled_from([1.5, 2, np.eye(2), np.arange(3), [1.0], (np.eye(2), [1.0])]))
@example([[1.0], [1.0, 2.0]], np.eye(2))
def test_a_returned_value(value, like):
    with contextlib.suppress(Failure), np.errstate(all="ignore"):
        conformed = conform(wire.decode(wire.encode(value)), like, "it")
        assert isinstance(like, tuple | list) or np.shape(conformed) == np.shape(like)


@fuzz
@given(blocks)
def test_arrays_cross_the_wire_unchanged(array):
    np.testing.assert_array_equal(wire.decode(wire.encode(array)), array)


@fuzz
@given(
    values | st.text("0123456789.,/%()*^-+e√ lnsqrt[]", max_size=14),
    st.sampled_from([Number(), Direction(2), YesNo(), Choice(a="x"), Choices(2, "a", "b")]),
)
def test_a_self_check_answer(value, form):
    with contextlib.suppress(ValueError), np.errstate(all="ignore"):
        answer = form.read(wire.decode(wire.encode(value)))
        assert form.equal(answer, answer)


@fuzz
@given(spliced(REFERENCE[:1800], st.sampled_from(FRAGMENTS)))
@example("x = " + "+".join("1" * 200_000))
@example("x = " + "(" * 5_000)
@example("x = " + "-" * 9_000 + "1")
@example("@a\n" * 3_000)
@example("(\n" * 20_000)
@example("%a\n" * 20_000)
def test_the_statement_loader(text):
    last = "\n\n\ndef last():\n    pass\n"
    program = Program(Source("a.py", [Part("a.py", text), Part("b.py", last)]))
    assert program.statements[-1].binds == {"last"}
    assert top_level.pack(program)


@fuzz
@given(
    st.sampled_from(["a.py", "a.ipynb", "a.zip"]),
    spliced(zipped({"x/hw2_em.py": "def bic(): return 1"}), st.binary(max_size=4))
    | spliced(notebook("%%time\ndef bic(): return 1").encode(), st.binary(max_size=2))
    | headers.map(
        lambda cells: json.dumps({"cells": [{"cell_type": "code", "source": cells}]}).encode()
    ),
)
@example("a.ipynb", notebook("def bic(): '\ud800'").encode())
def test_intake(tmp_path_factory, name, content):
    path = write_files(tmp_path_factory.getbasetemp() / "fuzzed", {name: content}) / name
    try:
        assert choose_file(Upload.read(path), "hw2_em", ["bic"], lambda program: 0).statements
    except Unreadable as reason:
        assert name in str(reason)
