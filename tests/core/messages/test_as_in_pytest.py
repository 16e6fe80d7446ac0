"""A check gives the verdict that it gives in plain pytest, whatever crosses on the way."""

import collections
import collections.abc
import contextlib
import copy
import datetime
import decimal
import itertools
import json
import math
import operator
import os
import types
import warnings
import zoneinfo

import numpy as np
import pandas as pd
import pytest
import scipy.optimize
import scipy.sparse
from authoring.courses import assignment
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from tightbound.core.checking.check import BrokenChecks, Check
from tightbound.core.checking.checker import Checker
from tightbound.core.messages import wire
from tightbound.core.running.in_process import session_of
from tightbound.grading.solutions import Solutions

many = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 120)),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    """Gives a check's verdict in plain pytest and in the kit, for a module of these names."""
    course = assignment(tmp_path_factory.mktemp("course"), "def f(): pass", "f")

    def both(check, right, student=None, **options):
        student = student or right
        try:
            check(types.SimpleNamespace(**student))
            plain = True
        except (Exception, pytest.fail.Exception):
            plain = False
        solutions = Solutions(course)
        vars(solutions.module).update(right)
        checker = Checker(solutions, solutions.forms)
        with contextlib.closing(session_of(dict(student), 10)) as session:
            written = Check("f", "it", "value", check, {"student": checker.student}, **options)
            try:
                return plain, not checker.run(written, session, None, []).failure
            except BrokenChecks:  # Staff are told of it, and nobody passes.
                return plain, False

    return both


def returning(value):
    return {"f": lambda: copy.deepcopy(value)}


Point = collections.namedtuple("Point", "x y")
zones = st.sampled_from([None, datetime.timezone.utc, zoneinfo.ZoneInfo("Europe/Oslo")])
keys = st.integers(-3, 3) | st.text("ab", max_size=2) | st.tuples(st.booleans())
dtypes = arrays.scalar_dtypes() | arrays.unicode_string_dtypes(max_len=3)
dtypes |= st.just(np.dtype([("age", "i2"), ("height", "f4", 2)]))
blocks = arrays.arrays(dtypes, arrays.array_shapes(min_dims=0, min_side=0, max_side=3))
tables = arrays.arrays("f8", (2, 3), elements=st.sampled_from([0, 0, 1.5, -2]))
scalars = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-(2**80), 2**80),
    st.floats(),
    st.complex_numbers(),
    st.fractions(),
    st.decimals(allow_nan=False),
    st.text(max_size=5),
    st.binary(max_size=3),
    st.binary(max_size=3).map(bytearray),
    st.dates(),
    st.times(),
    st.datetimes(timezones=zones),
    st.timedeltas(),
    st.builds(range, st.integers(-5, 5), st.integers(-5, 9), st.sampled_from([1, 2, -1])),
    arrays.scalar_dtypes().flatmap(lambda dtype: arrays.from_dtype(dtype).map(dtype.type)),
    blocks,
    tables.map(lambda table: table.view(np.matrix)),
    tables.map(lambda table: np.ma.masked_less(table, 0)),
    tables.map(scipy.sparse.csr_matrix),
    tables.map(scipy.sparse.coo_array),
    st.floats().map(lambda number: [number] * 1500),
)


def containers(inner):
    items, mappings = st.lists(inner, max_size=3), st.dictionaries(keys, inner, max_size=3)
    return st.one_of(
        items,
        items.map(tuple),
        items.map(lambda each: collections.deque(each, maxlen=4)),
        items.map(lambda each: np.fromiter(each, object)),
        st.builds(Point, inner, inner),
        mappings,
        mappings.map(collections.OrderedDict),
        mappings.map(lambda each: collections.defaultdict(list, each)),
        st.lists(keys).map(collections.Counter),
        st.sets(keys),
        st.frozensets(keys),
    )


values = st.recursive(scalars, containers, max_leaves=5)


def all_about(value):
    """All that a test could tell about a value, in a form that `==` compares."""
    facts = [type(value).__name__, *(getattr(value, n, 0) for n in ("maxlen", "default_factory"))]
    if scipy.sparse.issparse(value):
        return [*facts, all_about(value.toarray())]
    if isinstance(value, np.ndarray):
        entries = value.ravel().tolist() if value.dtype == object else repr(value.tolist())
        return [*facts, value.dtype, value.shape, all_about(entries)]
    if isinstance(value, (set, frozenset)):
        return [*facts, sorted(map(repr, value))]
    if isinstance(value, dict):
        return [*facts, [(all_about(key), all_about(item)) for key, item in value.items()]]
    if isinstance(value, (list, tuple, collections.deque)):
        return [*facts, getattr(value, "_fields", ()), list(map(all_about, value))]
    return [*facts, repr(value)]


@many
@given(values, values)
@example(collections.OrderedDict(a=1, b=2), collections.OrderedDict(b=2, a=1))
@example(collections.OrderedDict(a=1), {"a": 1})
@example(3, np.int64(3))
@example([1.0, 2.0], np.array([1.0, 2.0]))
@example(np.ones(2, "f4"), np.ones(2))
@example(Point(1, 2), (1, 2))
@example(decimal.Decimal("0.10"), 0.1)
def test_a_value(verdicts, right, other):
    def check(student):
        assert all_about(student.f()) == all_about(right)

    assert verdicts(check, returning(right)) == (True, True)
    plain, kit = verdicts(check, returning(right), returning(other))
    assert plain == kit


@many
@given(values)
def test_an_argument(verdicts, value):
    def check(student):
        assert student.f(value) == repr(all_about(value))

    assert verdicts(check, {"f": lambda given: repr(all_about(given))}) == (True, True)


@many
@given(st.lists(st.integers(0, 2), max_size=3), st.lists(st.integers(0, 2), max_size=3), st.data())
def test_a_list_of_numbers_is_a_list_to_a_plain_test(verdicts, right, other, data):
    use = data.draw(
        st.sampled_from(
            [lambda x: x + [1], lambda x: x[:2], lambda x: x.count(1), json.dumps, str, bool]
        )
    )

    def check(student):
        assert use(student.f()) == use(right)

    plain, kit = verdicts(check, returning(right), returning(other))
    assert plain == kit


def test_whether_a_result_is_the_argument_itself(verdicts):
    def check(student):
        items = ["a"]
        assert student.f(items) is not items

    assert verdicts(check, {"f": lambda items: list(items)}) == (True, True)
    assert verdicts(check, {"f": lambda items: list(items)}, {"f": lambda x: x}) == (False, False)


def column_of(numbers, kind):
    moments = pd.to_datetime(numbers, unit="D")
    sizes = pd.Series(numbers).map(dict(enumerate(["low", "mid", "high"])))
    return {
        "numpy": lambda: np.array(numbers, "f4"),
        "complex": lambda: np.array(numbers, complex),
        "nullable integers": lambda: pd.array(numbers, "UInt8"),
        "nullable floats": lambda: pd.array(numbers, "Float32"),
        "nullable booleans": lambda: pd.array(numbers, "Int8") > 0,
        "text": lambda: sizes.array,
        "nullable text": lambda: sizes.astype("string").array,
        "objects": lambda: np.fromiter([(str(n), pd.NA, pd.NaT) for n in numbers], object),
        "categories": lambda: pd.Categorical(sizes, ["mid", "high", "low", "unused"]),
        "ordered categories": lambda: pd.Categorical(sizes, ["low", "mid", "high"], ordered=True),
        "bins": lambda: pd.cut(np.array(numbers, float), [-1, 0.5, 3]),
        "moments": lambda: moments.as_unit("ns") + pd.Timedelta(1),
        "moments in a zone": lambda: moments.tz_localize("Asia/Kolkata"),
        "moments in UTC": lambda: moments.tz_localize("UTC"),
        "spans": lambda: moments - pd.Timestamp(0),
        "periods": lambda: moments.to_period("Q"),
        "intervals": lambda: pd.interval_range(0, len(numbers), closed="left"),
        "sparse": lambda: pd.arrays.SparseArray(np.array(numbers, float), fill_value=0),
        "business days": lambda: pd.bdate_range("2031-01-01", periods=len(numbers)),
        "a range": lambda: pd.RangeIndex(2, 2 + 2 * len(numbers), 2),
    }[kind]()


KINDS = """numpy, complex, nullable integers, nullable floats, nullable booleans, text, \
nullable text, objects, categories, ordered categories, bins, moments, moments in a zone, \
moments in UTC, spans, periods, intervals, sparse, business days, a range""".split(", ")


@st.composite
def frames(draw):
    size = draw(st.integers(0, 3))
    numbers = st.lists(st.sampled_from([0, 1, 2, math.nan]), min_size=size, max_size=size)
    columns = st.builds(column_of, numbers, st.sampled_from(KINDS))
    frame = pd.DataFrame(dict(enumerate(draw(st.lists(columns, min_size=1, max_size=3)))))
    index = pd.Index(draw(columns), name=draw(st.sampled_from([None, "row"])), tupleize_cols=False)
    frame = frame.set_axis(index)
    if draw(st.booleans()):
        frame.columns = pd.MultiIndex.from_product([["top"], frame.columns], names=["a", None])
    frame.attrs = draw(st.sampled_from([{}, {"unit": "kg"}]))
    return draw(st.sampled_from([frame, frame.iloc[:, 0], frame.iloc[:, :0], frame.index]))


@settings(many, max_examples=many.max_examples // 2)
@given(frames(), frames())
def test_a_table(verdicts, right, other):
    same = {pd.DataFrame: pd.testing.assert_frame_equal, pd.Series: pd.testing.assert_series_equal}

    def check(student):
        got = student.f()
        same.get(type(right), pd.testing.assert_index_equal)(got, right, check_exact=True)
        assert type(got) is type(right) and repr(got) == repr(right)
        assert getattr(got, "attrs", 0) == getattr(right, "attrs", 0)

    assert verdicts(check, returning(right)) == (True, True)
    plain, kit = verdicts(check, returning(right), returning(other))
    assert plain == kit


@pytest.mark.parametrize("kind", KINDS)
def test_a_column_and_its_entries(kind):
    column = pd.Series(column_of([2, math.nan, 0], kind))
    pd.testing.assert_series_equal(wire.sent(column), column, check_exact=True)
    assert list(map(repr, wire.sent(list(column)))) == list(map(repr, column))


class Empty(ValueError):
    code = 7


class Overdrawn(Empty, KeyError):
    def __init__(self, *args):
        super().__init__(*args)
        self.amounts = list(args)

    def __str__(self):
        return f"short of {self.amounts}"


Empty.__module__ = Overdrawn.__module__ = "a_students_file"
CLASSES = [Empty, Overdrawn, ValueError, KeyError, OSError, StopIteration, np.linalg.LinAlgError]
errors = st.tuples(
    st.sampled_from(CLASSES),
    st.lists(st.integers(0, 3) | st.sampled_from(["no", "x" * 600]), max_size=3),
    st.sampled_from([None, *CLASSES]),
)


def raising(kind, args, cause):
    def f():
        raise kind(*args) from cause and cause("the cause")

    return {"f": f, "Empty": Empty, "Overdrawn": Overdrawn}


def all_about_error(error):
    names = "args code amounts errno strerror filename value".split()
    facts = [type(error).__name__, str(error), *(getattr(error, name, ...) for name in names)]
    return error and [*facts, all_about_error(error.__cause__)]


@many
@given(errors, errors, st.sampled_from(["Empty", "Overdrawn", *CLASSES[2:]]), st.booleans())
def test_an_exception(verdicts, right, other, expected, looks_inside):
    with pytest.raises(Exception) as due:  # noqa: B017, PT011
        raising(*right)["f"]()

    def check(student):
        kind = getattr(student, expected) if isinstance(expected, str) else expected
        with pytest.raises(kind) as caught:
            student.f()
        assert not looks_inside or all_about_error(caught.value) == all_about_error(due.value)

    for student in (right, other):
        plain, kit = verdicts(check, raising(*right), raising(*student))
        assert plain == kit


def entered(box):
    with box as inside:
        raise KeyError(inside)


def added_to(box):
    box += 2
    return box.size


USES = {
    "len": len,
    "iter": list,
    "reversed": lambda box: list(reversed(box)),
    "contains": lambda box: 2 in box,
    "getitem": lambda box: box[1:],
    "call": lambda box: box(2),
    "bool": bool,
    "hash": hash,
    "index": lambda box: "abcd"[box],
    "round": lambda box: round(box, 1),
    "format": lambda box: f"{box:>4}",
    "invert": operator.invert,
    "xor": lambda box: box ^ 1,
    "rsub": lambda box: 5 - box,
    "lt": lambda box: box < 2,
    "iadd": added_to,
    "enter": entered,
    "array": lambda box: np.asarray(box, float).tolist(),
}
ASKED = [callable, lambda box: hasattr(box, "__len__"), lambda box: type(box).__name__]
ASKED += [lambda box: isinstance(box, collections.abc.Sized)]


def box_class(size, methods):
    def iadd(self, other):
        self.size *= other
        return self

    bodies = {
        "iter": lambda self: iter(range(size)),
        "reversed": lambda self: iter([size]),
        "getitem": lambda self, key: list(range(size))[key],
        "bool": lambda self: size > 1,
        "format": lambda self, spec: format(size, spec),
        "iadd": iadd,
        "array": lambda self, dtype=None, copy=None: np.arange(size),
    }
    members = {f"__{name}__": bodies.get(name, lambda self, *args: size) for name in methods}
    members["__exit__"] = lambda self, kind, error, trace: kind is KeyError and error.args == (2,)
    return {"f": type("Box", (), {"size": size, **members})}


@many
@given(st.sampled_from(list(USES)), st.sampled_from([None, *ASKED]), st.data())
def test_an_object(verdicts, method, question, data):
    use, sizes, methods = (
        question or USES[method],
        st.integers(1, 3),
        st.sets(st.sampled_from(list(USES))),
    )
    right = box_class(2, {method, *data.draw(methods)})
    due = use(right["f"]()) if use is not entered else None

    def check(student):
        assert use(student.f()) == due

    assert verdicts(check, right) == (True, True)
    plain, kit = verdicts(check, right, box_class(data.draw(sizes), data.draw(methods)))
    assert plain == kit


def shelf_class(keeps, shows, adds):
    class Shelf:
        def __init__(self, rows):
            self.rows = keeps(rows)

        def add(self, item):
            adds(self.rows, item)

        def show(self):
            return shows(self.rows)

    return {"f": Shelf}


COPYING = [lambda rows: rows, list, copy.deepcopy, lambda rows: [rows[0]] * len(rows)]
ADDING = [lambda rows, n: rows.append([n]), lambda rows, n: rows[0].append(n)]
ADDING += [lambda rows, n: rows.reverse()]
shelves = st.tuples(*map(st.sampled_from, [COPYING, COPYING, ADDING]))
MOVES = "add show spoil_the_last spoil_a_row_of_the_last spoil_the_given make_another".split()


def story(f, moves):
    """Everything that a test holds after each of these moves, and which of it is one object."""
    held, told = [[["a"], ["b"]]], []
    shelf = f(held[0])
    for word, move in zip("cdefghijk", moves, strict=False):
        if move == "add":
            shelf.add(word)
        elif move == "show":
            held.append(shelf.show())
        elif move == "make_another":
            shelf = f(held[-1])
        else:
            rows = held[0 if move == "spoil_the_given" else -1]
            rows[-1].append(word) if "row" in move else rows.append([word])
        told.append((copy.deepcopy(held), [a is b for a in held for b in held]))
    return told


@many
@given(shelves, shelves, st.lists(st.sampled_from(MOVES), max_size=8))
def test_a_list_that_both_sides_hold(verdicts, right, other, moves):
    due = story(shelf_class(*right)["f"], [*moves, "show"])

    def check(student):
        assert story(student.f, [*moves, "show"]) == due

    for student in (right, other):
        classes = shelf_class(*right), shelf_class(*student)
        plain, kit = verdicts(check, *classes, sees_aliases=True, watch=["arguments"])
        assert plain == kit


def test_a_check_keeps_what_it_passed_unless_it_is_marked_in_place(verdicts):
    def emptying(values):
        values.clear()
        return 0

    def check(student):
        values = [1, 2]
        assert student.f(values) == sum(values)

    assert verdicts(check, {"f": sum}, {"f": emptying}, sees_aliases=True) == (True, False)


def test_a_check_may_change_a_result_that_is_read_only_where_it_was_made(verdicts):
    def check(student):
        student.f()[0] = 5
        assert student.f()[0] == 1

    viewing = {"f": lambda: np.broadcast_to(1.0, 3)}
    assert verdicts(check, {"f": lambda: np.ones(3)}, viewing, sees_aliases=True)[1]


def test_an_iterator_moves_on_as_far_as_it_is_read(verdicts):
    def check(student):
        numbers = itertools.count()
        assert student.f(numbers) == 0 and next(numbers) == 1
        assert student.f(iter([])) is None

    right = {"f": lambda items: next(iter(items), None)}
    assert verdicts(check, right) == (True, True)
    greedy = {"f": lambda items: [*itertools.islice(items, 2), None][0]}
    assert verdicts(check, right, greedy) == (False, False)


@pytest.mark.parametrize(
    "header",
    [
        ["array", "|O8", [1]],
        ["array", "[('a', '|O')]", [1]],
        ["array", "<U1", [2]],
        ["builtins.range", 0, 10**15, 1, ["array", "<i8", [1]]],
        ["builtins.bytearray", 10**12],
        ["array", "<U1", [2**24, 2**24, 0]],
        ["collections.Counter", ["array", "|b1", [8]]],
        ["pandas.Timestamp", ["scalar", ["array", "<M8[s]", []]], "dateutil/UTC"],
        ["namedtuple", "x(); import os", ["tuple"]],
        ["numpy.RandomState", ["list", *range(700)], 650, 0, 0.0],
        ["scipy.csr_array", ["tuple", 1, 1], ["list", 1.0], ["list", 99], ["list", 0, 1]],
    ],
)
def test_parts_that_no_real_value_has_are_refused(header):
    text = json.dumps(header).encode()
    with pytest.raises(wire.WireError):
        wire.decode(len(text).to_bytes(4, "little") + text + b"\xff" * 8)


def test_a_result_object_brings_no_special_attribute():
    result = wire.sent(scipy.optimize.OptimizeResult(x=1, __array_interface__={"data": (8, True)}))
    assert result.x == 1 and not hasattr(result, "__array_interface__")
    assert "2" in repr(wire.sent(scipy.optimize.OptimizeResult(x={1: 2})))


def test_a_warning_is_seen_by_the_check_and_by_nobody_else(verdicts, recwarn):
    def check(student):
        with pytest.warns(RuntimeWarning, match="slow"):
            student.f("slow")

    def warning(category):
        return {"f": lambda text: warnings.warn(text, category, stacklevel=1)}

    assert verdicts(check, warning(RuntimeWarning)) == (True, True)
    assert verdicts(check, warning(RuntimeWarning), warning(FutureWarning)) == (False, False)
    assert len(recwarn) <= 1  # Plain pytest passes on the one that it did not expect.
