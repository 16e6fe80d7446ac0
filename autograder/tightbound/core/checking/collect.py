"""Has pytest collect a course's tests and build their fixtures, and turns each into a Check."""

from __future__ import annotations

import atexit
import contextlib
import functools
import inspect
import io
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeGuard, get_args

import numpy as np
import pytest

from tightbound.core.checking.check import BrokenChecks, Check
from tightbound.core.checking.checker import Checker
from tightbound.core.checking.notebook import SubmittedNotebook
from tightbound.core.checking.observing import Capture
from tightbound.core.findings import Kind
from tightbound.core.messages import effects

_MARKERS = {
    "edge(case, cause=None)": "a special input that the contract covers, such as 'd = 1'",
    "invariant(cause=None)": "a property that the grader recomputes",
    "hard(cause=None)": "a hard case that the docstring states",
    "in_place": "the function may change its arguments, and the test's own objects show it",
}
_MAX_PROBLEMS = 10  # One broken fixture fails every test that takes it.
_UNUSED_PLUGINS = """
    cacheprovider stepwise faulthandler logging junitxml doctest unittest pastebin tmpdir
    legacypath recwarn warnings unraisableexception threadexception setuponly setupplan subtests
""".split()


class CheckPlugin:
    """The pytest plugin that gives tests their fixtures. A subclass says how a test is run."""

    seed = 0

    def checker_for(self, item: pytest.Item) -> Checker:
        """Return the checker whose `student` and `reference` this test gets."""
        raise NotImplementedError

    def pytest_configure(self, config: pytest.Config) -> None:
        for marker, meaning in _MARKERS.items():
            config.addinivalue_line("markers", f"{marker}: {meaning}")

    @pytest.fixture
    def student(self, request: pytest.FixtureRequest) -> Any:
        return self.checker_for(request.node).student

    @pytest.fixture
    def reference(self, request: pytest.FixtureRequest) -> Any:
        return self.checker_for(request.node).reference

    @pytest.fixture
    def forms(self, request: pytest.FixtureRequest) -> Any:
        return self.checker_for(request.node).forms

    @pytest.fixture
    def notebook(
        self, student: Any, reference: Any, capsys: Capture, rng: np.random.Generator
    ) -> SubmittedNotebook:
        return SubmittedNotebook(student, reference, capsys, rng)

    @pytest.fixture
    def capsys(self) -> Capture:
        return Capture()

    @pytest.fixture
    def capfd(self, capsys: Capture) -> Capture:
        return capsys

    @pytest.fixture
    def rng(self, request: pytest.FixtureRequest) -> np.random.Generator:
        """A generator seeded by the test's name, so that a new test changes no other's inputs."""
        return np.random.default_rng([self.seed, zlib.crc32(request.node.name.encode())])


def check_of(item: pytest.Function) -> Check:
    """Return the Check for a pytest test whose fixtures have been built."""
    named = re.fullmatch(r"test_(\w+?)__(\w+)(\[.*\])?", item.name)
    if not named:
        raise BrokenChecks(
            f"{_place(item)}: name {item.name} as test_<question>__<what_it_checks>."
        )
    if item.get_closest_marker("xfail"):
        raise BrokenChecks(f"{_place(item)}: {item.name} is marked xfail. Mend it or delete it.")
    title = named[2].replace("_", " ") + (f" {named[3]}" if named[3] else "")
    fixtures = {
        name: item.funcargs[name]
        for name in inspect.signature(item.obj).parameters
        if name in item.funcargs
    }
    # A fixture may be a function that draws when the test calls it, or a file that the test reads.
    rewinds: list[Callable[[], object]] = [
        functools.partial(f.seek, f.tell()) for f in fixtures.values() if _is_open_file(f)
    ]
    if isinstance(rng := item.funcargs.get("rng"), np.random.Generator):
        rewinds.append(
            functools.partial(setattr, rng.bit_generator, "state", rng.bit_generator.state)
        )
    watch = [effects.ARGUMENTS] if item.get_closest_marker("in_place") else []
    if capture := item.funcargs.get("capsys"):
        watch += [effects.STDOUT, effects.STDERR]
    check = Check(named[1], title, "value", item.obj, fixtures, watch=watch, rewinds=rewinds)
    check = replace(check, capture=capture if isinstance(capture, Capture) else None)
    # The reference's answers are remembered copies, and like must be compared with like.
    check = replace(check, sees_aliases="reference" not in fixtures)
    for kind in get_args(Kind):
        if marker := item.get_closest_marker(kind):
            case = marker.args[0] if marker.args else ""
            check = replace(check, kind=kind, case=case, cause=marker.kwargs.get("cause"))
    return check


def _place(item: pytest.Item) -> str:
    return f"{item.path} line {(item.location[1] or 0) + 1}"


def _is_open_file(value: object) -> TypeGuard[io.IOBase]:
    return isinstance(value, io.IOBase) and not value.closed and value.seekable()


class _Collector(CheckPlugin):
    def __init__(self, checker: Checker, seed: int) -> None:
        self.checker = checker
        self.seed = seed
        self.checks: list[Check] = []
        self.problems: list[str] = []

    def checker_for(self, item: pytest.Item) -> Checker:
        return self.checker

    @pytest.hookimpl(tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> None:
        """The checks run after pytest has ended, so the course's fixtures must last until exit."""
        if not fixturedef.func.__module__.startswith("_pytest"):
            request.addfinalizer = atexit.register

    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool:
        try:
            self.checks.append(check_of(pyfuncitem))
        except BrokenChecks as error:
            self.problems.append(str(error))
        return True

    def pytest_runtest_logreport(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        if report.failed:
            self.problems.append(
                f"{report.nodeid} failed before any submission:\n{report.longrepr}"
            )
        elif report.skipped:
            where = report.longrepr if isinstance(report.longrepr, tuple) else ("", "?", "")
            self.problems.append(
                f"{where[0]} line {where[1]}: {report.nodeid} is skipped ({where[2]}). Wrong code "
                "would earn its marks, so make it run or delete it."
            )

    pytest_collectreport = pytest_runtest_logreport


def collect(path: Path, checker: Checker, seed: int = 0) -> dict[str, list[Check]]:
    """Return the checks under `path` by question. pytest runs once, for all submissions."""
    collector = _Collector(checker, seed)
    folder = path if path.is_dir() else path.parent
    arguments = [str(path), "-c", os.devnull, f"--rootdir={folder}", f"--confcutdir={folder}"]
    arguments += ["--import-mode=importlib", "--assert=plain", "--capture=no", "--tb=short", "-qq"]
    arguments += [] if path.is_dir() else ["--noconftest"]
    arguments += [f"-pno:{name}" for name in _UNUSED_PLUGINS]
    with _isolated(folder) as printed, checker.in_the_course():
        status = pytest.main(arguments, plugins=[collector])
    if status == pytest.ExitCode.INTERRUPTED and not collector.problems:
        raise KeyboardInterrupt
    if collector.problems or status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        problems = list(dict.fromkeys(collector.problems))[:_MAX_PROBLEMS] or [printed.getvalue()]
        raise BrokenChecks(f"In {path}: " + "\n".join(problems))
    by_question: dict[str, list[Check]] = {}
    for check in collector.checks:
        by_question.setdefault(check.question, []).append(check)
    for checks in by_question.values():
        # Ordinary inputs come first, so that a hang on a hard case costs only the hard case.
        checks.sort(key=lambda check: get_args(Kind).index(check.kind))
    return by_question


@contextlib.contextmanager
def _isolated(folder: Path) -> Iterator[io.StringIO]:
    """Run pytest in a block without the user's settings, and unload the folder's modules after."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        for variable in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
            patch.delenv(variable, raising=False)
        names = {path.stem for path in folder.glob("*.py")}
        for name in names:
            patch.delitem(sys.modules, name, raising=False)
        printed = io.StringIO()
        try:
            with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
                yield printed
        finally:
            for name in names:
                sys.modules.pop(name, None)
