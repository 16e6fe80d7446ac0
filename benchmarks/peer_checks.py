"""hw2_em's hidden checks in a form that any tool can run.

Each is the calls that the check makes, with the reference's answers worked out beforehand. So the
peers build no inputs, run no reference and diagnose nothing: they have less to do than tightbound.
"""

from __future__ import annotations

import pickle
from pathlib import Path
from typing import Any

from tightbound.grading.grader import Grader

RUN_CHECK = """
import pickle
import numpy as np

with open({path!r}, "rb") as _file:
    _CHECKS = pickle.load(_file)


def run_check(names, number):
    for name, args, want in _CHECKS[number]:
        got = names[name] if args is None else names[name](*args)
        for a, b in zip(got, want) if isinstance(want, tuple) else [(got, want)]:
            if isinstance(b, str):
                assert a == b
            else:
                np.testing.assert_allclose(a, b, rtol=1e-4, atol=1e-5)
"""


def export_checks(grader: Grader, path: Path) -> dict[str, list[int]]:
    """Writes the checks to `path`. Gives each question's check numbers."""
    solutions = grader.solutions
    loaded = grader.load(solutions.program, grader.in_process())
    checks: list[list[tuple[str, Any, Any]]] = []
    numbers: dict[str, list[int]] = {}
    for name in grader.questions:
        trials = grader.checker.attempt(grader.hidden[name], loaded).trials
        found = [
            [(name, c.args, c.outcome.value) for c in trial.calls]
            for trial in trials
            if trial.calls
        ]
        answers = [[(v, None, solutions.key(v))] for v in grader.forms.variables_of(name)]
        first = len(checks)
        checks += found or answers  # type: ignore[arg-type]
        numbers[name] = list(range(first, len(checks)))
    path.write_bytes(pickle.dumps(checks))
    return numbers
