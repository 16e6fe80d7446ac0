"""Works out where each name that an imported test reads comes from in the master notebook.

A test runs on the grader's side. It makes the notebook's imports itself, and has its own copy of
the functions and data that students are given, so that no student can change those. It repeats what
it needs of earlier tests. Everything else is the student's.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Literal

from tightbound.authoring.importing.master import Master, MasterCell, MasterQuestion, MasterTest
from tightbound.authoring.importing.obstacles import Obstacle
from tightbound.authoring.importing.statements import CellStatement, needs, valid_nodes
from tightbound.core.submission.syntax import (
    Import,
    called_name,
    declared_global,
    find_all,
)

_CHECKER_CLASS = re.compile(r"test|check|grade", re.IGNORECASE)


@dataclass(eq=False)
class MasterStatement:
    """A statement of the instructor's notebook, with its cell and its role there."""

    index: int
    cell: int
    statement: CellStatement
    role: Literal["given", "solution", "test"]
    test: MasterTest | None = None
    is_in_notebook: bool = True  # False for a test's statement that students' notebooks lack.
    may_vary: bool = False

    @property
    def is_an_import(self) -> bool:
        return isinstance(self.statement.node, Import)


@dataclass
class Dependencies:
    """The imports, statements and variables that a test needs before its own code runs.

    Each statement and variable comes with the index of the notebook's statement that it is from.
    """

    imports: list[ast.stmt] = field(default_factory=list)
    copied: dict[int, ast.stmt] = field(default_factory=dict)
    given: dict[str, int] = field(default_factory=dict)
    students: dict[str, int] = field(default_factory=dict)
    unbound: set[str] = field(default_factory=set)


class NameOrigins:
    """Traces each name that a test reads to the notebook's statement that sets it."""

    def __init__(self, master: Master) -> None:
        self.steps: list[MasterStatement] = []
        self._places: dict[MasterTest, int] = {}
        self._previous_place: dict[MasterQuestion, int] = {}
        self._changing_functions: dict[str, Collection[int | str]] = {}
        place, test_cells = 0, {test.number for q in master.questions for test in q.tests}
        for part in master.parts:
            if isinstance(part, MasterQuestion):
                self._previous_place[part] = place
                for test in part.tests:
                    self._add_test(test)
                place = len(self.steps)
            elif isinstance(part, MasterCell) and part.is_code and part.number not in test_cells:
                self._add_cell(part)

    def needs_of(self, test: MasterTest, nodes: list[ast.stmt]) -> Dependencies:
        """Return the imports, earlier statements and variables that a test's code depends on."""
        found, place = Dependencies(), self._places[test]
        called = _called_in(nodes)
        pending = [(name, place) for name in sorted(needs(nodes) | self._looked_up(nodes, place))]
        for name, index in pending:
            for step in self._supply(name, index, place, called, found):
                if step.index not in found.copied:
                    found.copied[step.index] = step.statement.node
                    called |= _called_in([step.statement.node])
                    when = place if step.statement.is_definition else step.index
                    pending += [(read, when) for read in sorted(step.statement.reads)]
        return found

    def answers_of(self, question: MasterQuestion, names: set[str]) -> dict[str, set[int]]:
        """Return the names that students define for a question, each with its cells' numbers.

        `names` are those that the question's tests read from the submission.
        """
        place = self._places[question.tests[0]]
        steps = {(n, s) for name in names for n, s in self._behind(name, place, set())}
        written = {(name, step) for name, step in steps if step.role == "solution"}
        last_cell = max((step.cell for _, step in written), default=0)
        since = self._previous_place[question]
        answers: dict[str, set[int]] = {}
        for name, step in sorted(written, key=lambda each: (each[1].index, each[0])):
            if step.index >= since or step.cell == last_cell:
                answers.setdefault(name, set()).add(step.cell)
        return answers

    def solution_cells_before(self, question: MasterQuestion) -> set[int]:
        """Return the numbers of a question's solution cells, or else of the last one above it."""
        steps = self.steps[: self._places[question.tests[0]]]
        solutions = [step for step in steps if step.role == "solution"]
        own = [step for step in solutions if step.index >= self._previous_place[question]]
        return {step.cell for step in own or solutions[-1:]}

    def globals_of_functions(self, test: MasterTest, names: set[str]) -> set[str]:
        """Return the global variables that the named functions read, directly or indirectly."""
        pending, found = list(names), set[str]()
        for name in pending:
            for step in self._history(name, self._places[test]):
                if step.statement.is_definition and step.role != "test":
                    pending += step.statement.reads - found
                    found |= step.statement.reads
        return {n for n in found if not any(step.statement.imports_of(n) for step in self.steps)}

    def changed_by_functions(self, test: MasterTest) -> set[str]:
        """Return the global variables that the functions defined above a test may change."""
        above = (step for step in self.steps[: self._places[test]] if not step.test)
        definitions = (step.statement for step in above if step.statement.is_definition)
        return {name for each in definitions for name in each.changes}

    def star_imports_before(self, test: MasterTest, nodes: list[ast.stmt]) -> list[str]:
        """Return the modules from which the notebook or the test has imported `*`."""
        earlier = (step.statement for step in self.steps[: self._places[test]])
        statements = [*earlier, *map(CellStatement.of, nodes)]
        found = (node for each in statements for node in each.imports_of("*"))
        return [str(each.module) for each in found if isinstance(each, ast.ImportFrom)]

    def _add_cell(self, cell: MasterCell) -> None:
        starter = list(map(ast.dump, valid_nodes(cell.starter or "")))
        is_seeded = has_a_solution = False
        for node in valid_nodes(cell.solved):
            # `axes = plt.gca()` gives a name to what the solution above it has drawn.
            takes_the_plot = has_a_solution and not _called_in([node]).isdisjoint(["gca", "gcf"])
            is_given = ast.dump(node) in starter and not takes_the_plot
            has_a_solution |= not is_given
            step = self._add(cell.number, node, "given" if is_given else "solution")
            is_seeded = is_given and (is_seeded or _sets_a_seed(node))
            step.may_vary = step.statement.may_vary and not is_seeded

    def _add_test(self, test: MasterTest) -> None:
        self._places[test] = len(self.steps)
        shown = list(map(ast.dump, valid_nodes(test.public_code))) if test.is_a_cell else []
        for node in valid_nodes(test.code):
            step = self._add(test.number, node, "test")
            step.test, step.is_in_notebook = test, ast.dump(node) in shown
            step.may_vary = step.statement.may_vary

    def _add(
        self, cell: int, node: ast.stmt, role: Literal["given", "solution", "test"]
    ) -> MasterStatement:
        statement = CellStatement.of(node, self._changing_functions)
        self._changing_functions |= statement.changing_functions
        self.steps.append(MasterStatement(len(self.steps), cell, statement, role))
        return self.steps[-1]

    def _history(self, name: str, index: int) -> list[MasterStatement]:
        """Return the last statement before `index` that sets a name, and those that change it."""
        steps = [s for s in self.steps[:index] if name in s.statement.binds | s.statement.changes]
        # Each of Otter's tests has its own copy of the notebook's names.
        apart = {
            s.test for s in steps if s.test and not s.test.is_a_cell and name in s.statement.binds
        }
        outside = [step for step in steps if step.test not in apart]
        if any(name in step.statement.binds for step in outside):
            steps = outside
        binders = [step for step in steps if name in step.statement.binds]
        if binders and binders[-1].statement.imports_of(name):
            return binders[-1:]  # `plt.plot(x)` does not change `plt`.
        return steps[steps.index(binders[-1]) :] if binders else []

    def _behind(
        self, name: str, index: int, seen: set[MasterStatement]
    ) -> Iterator[tuple[str, MasterStatement]]:
        """Yield the statements that a variable depends on, stopping at solution statements."""
        for step in self._history(name, index):
            if step.statement.imports_of(name):
                continue
            yield name, step
            if step.role != "solution" and step not in seen:
                seen.add(step)
                when = index if step.statement.is_definition else step.index
                for read in step.statement.reads:
                    yield from self._behind(read, when, seen)

    def _supply(
        self, name: str, index: int, place: int, called: set[str], found: Dependencies
    ) -> list[MasterStatement]:
        """Record where a test gets a name from, and return the statements to copy into it."""
        history = self._history(name, index)
        if not history:
            found.unbound.add(name)
            return []
        first = history[0]
        if imports := first.statement.imports_of(name):
            # `import scipy` may rely on an earlier `import scipy.linalg`.
            earlier = (i for s in self.steps[: first.index] for i in s.statement.imports_of(name))
            plain = (i for i in earlier if isinstance(i, ast.Import) and not i.names[0].asname)
            found.imports += [*plain, imports[0]]
            return []
        if all(step.role == "test" and self._can_repeat(step, place) for step in history):
            return history
        if not first.is_in_notebook:
            raise Obstacle(
                f"needs {name} from the test in cell {first.cell}, whose input has changed since",
                "Work that value out in this test",
            )
        if first.role == "given" and len(history) == 1 and _is_a_checker(first.statement, called):
            return history
        behind = [step for _, step in self._behind(name, index, set())]
        is_fixed = not first.statement.is_definition and not any(
            step.role == "solution" or step.may_vary for step in behind
        )
        (found.given if is_fixed else found.students).setdefault(name, first.index)
        last = max(step.index for step in [first, *history] if step is first or step.is_in_notebook)
        return [step for step in history if step.index > last]

    def _can_repeat(self, step: MasterStatement, place: int) -> bool:
        """Return True if an earlier test's statement can be rerun, as its inputs are unchanged."""
        if step.statement.is_definition:
            return True
        steps = (each for name in step.statement.reads for each in self._history(name, place))
        return all(each.index < step.index or each.test or each.is_an_import for each in steps)

    def _looked_up(self, nodes: list[ast.stmt], place: int) -> set[str]:
        """Return the notebook's names that a test may look up as text, as in `globals()["x"]`."""
        if not any(map(is_the_namespace, find_all(ast.Call, *nodes))):
            return set()
        texts = {each.value for each in find_all(ast.Constant, *nodes)}
        return {text for text in texts if isinstance(text, str) and self._history(text, place)}


def is_the_namespace(node: ast.AST) -> bool:
    """Return True for a call such as `globals()`, which lists the notebook's names."""
    match node:
        case ast.Call(ast.Name("globals" | "locals" | "vars" | "dir"), [], []):
            return True
    return False


def _is_a_checker(statement: CellStatement, called: set[str]) -> bool:
    """Return True if a statement defines a stateless helper that tests call, or a test class."""
    if isinstance(statement.node, ast.ClassDef):
        return bool(_CHECKER_CLASS.search(statement.node.name))
    has_state = bool(declared_global(statement.node))
    return statement.is_function and bool(statement.binds & called) and not has_state


def _called_in(nodes: list[ast.stmt]) -> set[str]:
    return set(map(called_name, find_all(ast.Call, *nodes)))


def _sets_a_seed(node: ast.stmt) -> bool:
    calls = (call for call in find_all(ast.Call, node) if call.args)
    return any(called_name(call) in ("seed", "default_rng", "RandomState") for call in calls)
