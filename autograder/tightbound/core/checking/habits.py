"""Reads from a check's bytecode whether it looks at types, identity or printed text.

Results are converted to the reference's types for `expect`. A check that asks for a type, or for
the very same object, must see what the student's code really gave.
"""

from __future__ import annotations

import dis
import functools
import inspect
import itertools
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from tightbound.core.messages import effects

USE = "use_"
_ASK_FOR_TYPES = frozenset(
    "isinstance type __class__ hasattr dtype issubdtype isscalar issparse repr".split()
)
_CATCH_WARNINGS = frozenset(
    "warns catch_warnings assert_warns assertWarns assertWarnsRegex deprecated_call".split()
)


class Habits(NamedTuple):
    """What a check's code refers to, which decides how results are handed to it."""

    names: frozenset[str] = frozenset()  # All globals and attributes that its code names.
    tests_identity: bool = False  # It says `is` of something other than a constant.

    @property
    def asks_for_types(self) -> bool:
        return not self.names.isdisjoint(_ASK_FOR_TYPES)

    @property
    def is_plain_pytest(self) -> bool:
        """True if the check uses results directly, as in `assert`, and so needs plain lists."""
        is_the_kits = any(name.startswith(("expect", "require")) for name in self.names)
        return any(n.startswith(USE) for n in self.names) or bool(self.names and not is_the_kits)

    @property
    def looks_at_warnings(self) -> bool:
        return not self.names.isdisjoint(_CATCH_WARNINGS)

    @property
    def watch(self) -> list[str]:
        """The side effects to capture for a check that catches output or warnings, or says `is`."""
        streams = {"redirect_stdout": effects.STDOUT, "redirect_stderr": effects.STDERR}
        watch = [stream for name, stream in streams.items() if name in self.names]
        watch += [effects.WARNINGS] if self.looks_at_warnings else []
        return [*watch, effects.IDENTITY] if self.tests_identity else watch


def habits_of(function: Any, fixtures: Iterable[Any] = ()) -> Habits:
    """Return the names that a check and its helpers use, and whether they test with `is`."""
    own = inspect.unwrap(getattr(function, "__func__", function))
    return _habits(tuple(each for each in (own, *fixtures) if isinstance(each, FunctionType)))


@functools.lru_cache(maxsize=4096)
def _habits(functions: tuple[FunctionType, ...]) -> Habits:
    reached, codes = list(functions), list[CodeType]()
    for function in reached:
        own = list(_with_inner(function.__code__))
        codes += own
        for name in dict.fromkeys(name for code in own for name in code.co_names):
            helper = function.__globals__.get(name)
            if isinstance(helper, FunctionType) and helper not in reached:
                is_own = helper.__globals__ is function.__globals__ or name.startswith(USE)
                reached += [helper] if is_own else []
    names = frozenset(name for code in codes for name in code.co_names)
    return Habits(names, any(map(_tests_identity, codes)))


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


def _tests_identity(code: CodeType) -> bool:
    pairs = itertools.pairwise(dis.get_instructions(code))
    return any(b.opname == "IS_OP" and a.opname != "LOAD_CONST" for a, b in pairs)
