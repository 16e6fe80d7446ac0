"""Detects the tests that cannot be imported: unsafe ones, and ones that any answer would pass."""

from __future__ import annotations

import ast
from collections.abc import Collection

from tightbound.core.submission.syntax import (
    called_name,
    names_in,
    root_name,
)

_RUN_TEXT = set("eval exec compile system popen Popen check_output __import__".split())
_RUN_TEXT |= set("import_module sympify parse_expr simplify lambdify read_pickle".split())
_WRITE_FILES = set("to_csv to_json save savez savetxt savefig write_text write_bytes".split())
_CLOCKS = set("time perf_counter process_time monotonic timeit default_timer".split())
_COMPARE_IDENTITY = {"id", "assertIsNot", "assert_is_not"}
_COMPARE_MEMORY = {"shares_memory", "may_share_memory"}


class Obstacle(Exception):
    """Raised for a test that cannot be imported. `reason` completes "The test ..."."""

    def __init__(self, reason: str, advice: str) -> None:
        self.reason = reason
        self.advice = advice


def require_no_obstacle(nodes: list[ast.stmt], students: Collection[str]) -> None:
    """Raise Obstacle if a test's code is unsafe or meaningless outside the student's process.

    `students` are the names that the test reads from the submission.
    """
    everything = [each for node in nodes for each in ast.walk(node)]
    theirs = _made_from(everything, students)
    for node in everything:
        match node:
            case ast.Call(args=arguments) if called_name(node) in _COMPARE_IDENTITY:
                if all(getattr(each, "id", "") in students for each in arguments[:2]):
                    raise _identity()
            case ast.Call():
                _require_sound_call(node, theirs)
            case ast.Compare(ast.Name(one), [ast.Is() | ast.IsNot()], [ast.Name(other)]):
                if one in students and other in students:
                    raise _identity()


def _require_sound_call(call: ast.Call, theirs: set[str]) -> None:
    name, module = called_name(call), root_name(call.func)
    takes_theirs = any(_mentions(argument, theirs) for argument in [*call.args, *call.keywords])
    evaluates = name in ("eval", "exec") and module in (name, "pd")
    runs_text = (name in _RUN_TEXT and module != "re") or module == "subprocess"
    unpickles = module == "pickle" or any(each.arg == "allow_pickle" for each in call.keywords)
    if evaluates or unpickles or (runs_text and takes_theirs):
        raise Obstacle(
            f"calls {name}, which could run a student's text outside the sandbox",
            "Have it compare values instead",
        )
    writes_a_file = name in _WRITE_FILES and call.args and module not in theirs
    if writes_a_file or (name == "Path" and takes_theirs):
        raise Obstacle(
            f"uses a file through {name}, and the student's code has a folder of its own",
            "Have it use `open` instead",
        )
    if name in _CLOCKS and module in ("time", "timeit", name) and module not in theirs:
        raise Obstacle(
            "times the code, so a regrade could give another score",
            "Give it an input that slow code cannot finish within `limits` instead",
        )
    if name in _COMPARE_MEMORY and takes_theirs:
        raise _identity()


def _identity() -> Obstacle:
    return Obstacle(
        "asks whether two variables are one object or share memory, and each arrives as a copy",
        "Ask for a function that makes the one from the other, and compare those with `is`",
    )


def _made_from(nodes: list[ast.AST], students: Collection[str]) -> set[str]:
    """Return the names in a test that may hold a value that comes from the student's code."""
    theirs = set(students)
    for node in nodes * 2:  # Twice, as a walk of the tree may meet a use before its assignment.
        match node:
            case ast.Assign(targets, value) if _mentions(value, theirs):
                theirs.update(*map(names_in, targets))
            case ast.For(target, value) | ast.comprehension(target, value):
                theirs |= names_in(target) if _mentions(value, theirs) else set()
            case ast.arg(name):
                theirs.add(name)
    return theirs


def _mentions(node: ast.AST, names: set[str]) -> bool:
    return not names.isdisjoint(names_in(node))
