"""A check, and the record of running it once."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tightbound.core.findings import Cause, Failure, Kind
from tightbound.core.running.session import Outcome


@dataclass(frozen=True)
class Check:
    """A pytest test with its fixtures worked out, ready to run against any submission."""

    question: str
    title: str
    kind: Kind
    function: Callable[..., None] | None = None
    fixtures: dict[str, Any] = field(default_factory=dict)
    case: str = ""  # What is special about an edge case, such as "d = 1".
    cause: Cause | str | None = None  # Named if this fails while every value check passes.
    rewind: Callable[[], None] = lambda: None  # Puts back the generator that fixtures share.


@dataclass(frozen=True)
class Call:
    function: str
    args: tuple[Any, ...]
    outcome: Outcome


@dataclass
class Trial:
    check: Check
    calls: list[Call] = field(default_factory=list)
    failure: Failure | None = None
