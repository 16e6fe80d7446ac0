"""The public checks in a notebook, against what its kernel holds now."""

from __future__ import annotations

import contextlib
import dis
import functools
import html
import inspect
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from tightbound.core.findings import Part
from tightbound.core.loading.importer import refused_among
from tightbound.core.running.in_process import LocalRunner, LocalSession
from tightbound.core.running.loaded import Loaded
from tightbound.core.running.session import Outcome
from tightbound.core.submission.program import Program
from tightbound.core.submission.source import Source
from tightbound.core.submission.unpacking import Unreadable
from tightbound.student import wording
from tightbound.student.packing import contents
from tightbound.student.release import Release
from tightbound.student.review import Reviewer


@functools.cache
def _release() -> Release:
    """In the working directory, where Otter looks for the notebook and its tests too."""
    return Release(Path.cwd())


class Feedback(AssertionError):
    """Otter shows this class's name before the message."""


class _Kernel(LocalRunner):
    """Its sessions run nothing again: they call what the kernel holds."""

    def __init__(self, namespace: dict[str, Any], release: Release) -> None:
        super().__init__(release.rules)
        self.namespace = namespace
        # Only the lines of the functions that it holds now, since a cell may have older ones too.
        texts: dict[str, dict[int, str]] = {}
        for function in _own_functions(namespace, release).values():
            with contextlib.suppress(OSError):
                lines, first = inspect.getsourcelines(function.__code__)
                texts.setdefault(function.__code__.co_filename, {}).update(enumerate(lines, first))
        cells = [
            Part(file, "".join(lines.get(n, "\n") for n in range(1, max(lines) + 1)))
            for file, lines in texts.items()
        ]
        self.program = Program(Source("notebook", cells, is_notebook=True))

    def start(self) -> LocalSession:
        session = _KernelSession()
        session.interpreter.namespace = self.namespace
        session.interpreter.files = set(self.program.parts)
        return session


class _KernelSession(LocalSession):
    def load(self, *ignored: Any) -> Outcome:
        return Outcome("value", ([], []))


def check(question: str, namespace: dict[str, Any]) -> None:
    """The body of each of Otter's tests."""
    release = _release()
    if question not in release.checks:
        raise Feedback(f"{question} has no public checks.")
    kernel = _Kernel(namespace, release)
    loaded = Loaded(kernel.program, kernel, release.functions, list(release.forms.variables))
    review = Reviewer(release, loaded).check(question)
    lines = [f"{question}: {wording.headline(review)}", *wording.explanation(review)]
    if refused := _refused_use(question, namespace, release):
        lines = [f"{question} uses {refused}, which is not allowed, so it would earn nothing."]
    elif not review.attempt.failed:
        return
    elif any(trial.failure and trial.failure.rung == "missing" for trial in review.attempt.failed):
        lines.append("Has the cell that defines it been run?")
    text = "\n".join(lines)
    for file in kernel.program.lines:
        text = text.replace(f"{file} line", "line")
    # Otter puts the message into its HTML as it is.
    raise Feedback(html.escape(text, quote=False) + "\n")


def files_to_export() -> list[str]:
    """Says what is missing from the saved notebook, and lists what must go into the zip with it."""
    release = _release()
    # In another process, because loading the saved notebook must not disturb the live one.
    command = [sys.executable, "-X", "utf8", str(release.folder / "pack.py"), "--dry-run"]
    said = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    print(said.stdout + said.stderr, end="")
    try:
        work = release.find_work()
    except Unreadable:
        return []
    return [name for name in contents(release, work) if name != f"{release.homework}.ipynb"]


def _own_functions(namespace: dict[str, Any], release: Release) -> dict[str, FunctionType]:
    return {
        name: value
        for name, value in list(namespace.items())
        if isinstance(value, FunctionType)
        and (value.__globals__ is namespace or name in release.functions)
    }


def _refused_use(question: str, namespace: dict[str, Any], release: Release) -> str | None:
    """The kernel has already imported what it was asked to, so the functions are read instead."""
    functions, pending, seen = _own_functions(namespace, release), [question], set()
    while pending:
        if (name := pending.pop()) in seen or name not in functions:
            continue
        seen.add(name)
        for step in _instructions(functions[name].__code__):
            module = step.argval if step.opname == "IMPORT_NAME" else ""
            if step.opname == "LOAD_GLOBAL":
                pending.append(step.argval)
                used = functions[name].__globals__.get(step.argval)
                is_module = isinstance(used, ModuleType)
                module = getattr(used, "__name__" if is_module else "__module__", "")
            if refused := refused_among(str(module), release.rules.refused):
                return refused
    return None


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)
