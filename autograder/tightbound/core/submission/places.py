"""Finds the point of a submission at which each variable is graded, and the code behind it.

A *position* counts the main file's statements that have run, so 0 is its start. A question's
*place* is the position at which its answers are read. The submission may *mark* it, with
`grader.check("name")` or the comment `# Graded here: name`. Without a mark, it is where the code
stops writing the answer and moves on to another question.
"""

from __future__ import annotations

import ast
import bisect
import functools
import itertools
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from tightbound.core.findings import Note
from tightbound.core.submission.data_use import DataUse, canonical_text
from tightbound.core.submission.magics import RUN
from tightbound.core.submission.program import Program
from tightbound.core.submission.reach import reach
from tightbound.core.submission.statements import main_block
from tightbound.core.submission.syntax import find_all, plots

MARK = "# Graded here: "
_CELL_LINE = re.compile(r"# ?(%%|In\[)")
_WRITE_ANY_NAME = frozenset(["exec", "globals", "locals", "vars", RUN])
_MARK_LINE = re.compile(r"""\s*#\s*(?:Graded here:\s*|grader\.check\(["'])(\w+)""")


@dataclass(frozen=True)
class PlacedQuestions:
    """The questions whose answers are read partway through a file, with the starter code.

    Students get all of this but `before_each_cell`.
    """

    answers: Mapping[str, Sequence[str]] = field(default_factory=dict)  # Names, by question.
    others: Sequence[str] = ()  # The names that answer its other questions.
    starter: Mapping[str, str] = field(default_factory=dict)  # Text by file, the main one first.
    has_given_code: bool = False  # Whether the starter has code that could pass for an answer.
    before_each_cell: str = ""  # Code that grading adds, to seed what a cell draws.

    @property
    def modules(self) -> dict[str, str]:
        """The starter code of the other files that students fill in, by file name."""
        return dict(list(self.starter.items())[1:])

    def note_given_code(self, program: Program) -> Program:
        """Record which of a program's statements are unchanged starter code, and return it."""
        uses = enumerate(program.data_uses if self.has_given_code else ())
        program.given = {index for index, use in uses if use.canonical_text in self.given}
        return program

    def as_graded(self, program: Program) -> Program:
        """Return the program to grade: with its `__main__` block run, if that sets an answer."""
        names = {name for each in self.answers.values() for name in each}
        if names and any("__name__" in each.uses for each in program.statements):
            uses = program.data_uses
            blocks = (uses[index] for index in program.main if main_block(uses[index].node))
            if any(block.writes & names for block in blocks):
                return self.note_given_code(program.run_as_main())
        return program

    @cached_property
    def starter_program(self) -> Program:
        name = next(iter(self.starter), "")
        return Program.of(name, self.starter.get(name, ""), modules=self.modules)

    @cached_property
    def given(self) -> frozenset[str]:
        """The starter code's statements, nested ones too, each as a dump of its syntax tree."""
        nodes = (use.node for use in self.starter_program.data_uses if use.node)
        return frozenset(map(canonical_text, find_all(ast.stmt, *nodes)))

    def has_line(self, text: str) -> bool:
        """Return True if the starter code has this line, apart from spacing and comments."""
        return _without_spacing(text) in self._lines

    @cached_property
    def _lines(self) -> set[str]:
        return {
            _without_spacing(line) for text in self.starter.values() for line in text.split("\n")
        } | {""}

    @cached_property
    def _in_the_starter(self) -> Places:
        return Places(self.starter_program, PlacedQuestions())

    @cached_property
    def given_later(self) -> dict[str, frozenset[str]]:
        """For each question, the starter code's statements below the line that grades it."""
        starter = self._in_the_starter
        return {
            question: frozenset(use.canonical_text for use in starter.main[position:])
            for position, question in starter.marks
        }

    @cached_property
    def with_their_own_blank(self) -> set[str]:
        """The questions for which the starter code has something to fill in since the last one."""
        starter = self._in_the_starter
        stretches = itertools.pairwise([(0, ""), *starter.marks])
        return {q for (a, _), (b, q) in stretches if any(use.is_blank for use in starter.main[a:b])}


@dataclass(frozen=True)
class BackwardSlice:
    """The statements that a variable's value depends on, back to earlier questions' answers."""

    positions: Sequence[int]  # Each statement's index in `Places.main`, in order.
    earlier: Sequence[tuple[str, str]]  # Each earlier answer that it uses, with its question.


class Places:
    """The point in one program at which each question's variables are read for grading."""

    def __init__(self, program: Program, questions: PlacedQuestions) -> None:
        self.program = program
        self.questions = questions
        self.settled = functools.cache(self._settled)
        self.positions: dict[str, int] = {}
        self.marked: set[str] = set()  # The questions whose place was marked, and not inferred.
        previous = 0
        for question in questions.answers:
            position = self.positions[question] = self._find(question, previous)
            # An answer that stands nowhere is sought at the end, and says nothing of the next.
            previous = position if position < len(self.main) else previous

    @cached_property
    def main(self) -> list[DataUse]:
        """The variables that each statement of the main file reads and writes, in order."""
        return [self.program.data_uses[index] for index in self.program.main]

    @cached_property
    def marks(self) -> list[tuple[int, str]]:
        """The position and question of each `grader.check`, `# Graded here` and test cell."""
        found = [(position, mark[1]) for position, mark in self._lines_that_match(_MARK_LINE)]
        cells = self.program.test_cells.items()
        found += [(self._position_of(label, 0), question) for label, question in cells]
        found += [(i, name) for i, use in enumerate(self.main) for name in _checked_by(use.node)]
        return sorted(found, key=lambda mark: mark[0])

    @cached_property
    def cell_starts(self) -> set[int]:
        """The index of each cell's first statement. In a script, `# %%` begins a cell."""
        files = [use.statement.file for use in self.main]
        starts = {i for i, pair in enumerate(itertools.pairwise(files), 1) if pair[0] != pair[1]}
        return starts | {position for position, _ in self._lines_that_match(_CELL_LINE)}

    def _lines_that_match(self, pattern: re.Pattern[str]) -> Iterator[tuple[int, re.Match[str]]]:
        """Yield the position and the match of each line of the main file that fits a pattern."""
        program = self.program
        for label, part in program.parts.items():
            is_main = part.file == program.name
            for number, line in enumerate(program.lines[label] if is_main else (), start=1):
                if found := pattern.match(line):
                    yield self._position_of(label, number), found

    def _position_of(self, label: str, line: int) -> int:
        """Return how many top-level statements begin at or above a line of a file or cell."""
        return bisect.bisect(self._starts, (list(self.program.parts).index(label), line))

    @cached_property
    def _starts(self) -> list[tuple[int, int]]:
        order = {label: number for number, label in enumerate(self.program.parts)}
        return sorted((order[use.statement.file], use.statement.line) for use in self.main)

    def is_own(self, use: DataUse) -> bool:
        """Return True if a statement is the student's: no starter code, check or placeholder."""
        is_given = use.canonical_text in self.questions.given or any(_checked_by(use.node))
        return not use.is_blank and not is_given

    def _settled(self, question: str, name: str) -> int:
        """Return the position just after the last write of a variable before it is graded."""
        above = reversed(range(self.positions[question]))
        return next((position + 1 for position in above if name in self.main[position].writes), 0)

    def work(
        self, question: str, names: Collection[str] = (), through_earlier: bool = False
    ) -> BackwardSlice:
        """Return the statements on which a question's answers, or else `names`, depend.

        The search stops at earlier questions' answers, unless `through_earlier` is set.
        """
        needed = set(names or self.questions.answers[question])
        # Two questions may ask for one name. It is the earlier one's only if this one rewrites it.
        own, positions, earlier = needed.intersection(self.questions.answers[question]), [], []
        before, drawing = self._earlier_answers(question), self.drawing_of(question, needed)
        for position in reversed(range(self.positions[question])):
            use = self.main[position]
            for name in (needed - own) & use.writes:
                if others := before.get((name, position + 1)):
                    earlier += [(name, other) for other in others]
                    needed -= set() if through_earlier else {name}
            if not needed.isdisjoint(use.writes) or (position in drawing and self.is_own(use)):
                positions.append(position)
                own -= use.writes if self.is_own(use) else set()
                needed = (needed - use.replaces) | self._read_through_calls(use)
        for (name, _), others in before.items():  # Those that stand further down, or nowhere.
            if name in needed - own and name not in dict(earlier):
                earlier += [(name, other) for other in others]
        return BackwardSlice(positions[::-1], earlier)

    def drawing_of(self, question: str, names: Collection[str]) -> range:
        """Return all of a question's positions if they make one of these names a plot, or none.

        A plot is drawn by calls that assign nothing, so any of the statements may be work on it.
        """
        stretch = self._stretch(question)
        uses = (self.main[position] for position in stretch)
        makers = (u for u in uses if not u.statement.is_definition and u.writes.intersection(names))
        return stretch if any(use.node and plots(use.node) for use in makers) else range(0)

    def _stretch(self, question: str) -> range:
        """Return the positions from the place of the question above to this one's."""
        end = self.positions[question]
        return range(max((each for each in self.positions.values() if each < end), default=0), end)

    def _earlier_answers(self, question: str) -> dict[tuple[str, int], list[str]]:
        """Return the questions before this one, keyed by answer name and last write's position."""
        found: dict[tuple[str, int], list[str]] = {}
        for other in itertools.takewhile(question.__ne__, self.questions.answers):
            for name in self.questions.answers[other]:
                found.setdefault((name, self.settled(other, name)), []).append(other)
        return found

    def own_work(self, question: str, name: str) -> tuple[list[int], dict[str, int]]:
        """Return the statements that compute an answer from the student's first on, and inputs.

        The inputs are the variables that those statements read, each with a position at which it
        holds the value that they need.
        """
        work = self.work(question, [name])
        steps = [each for each in work.positions if not self.main[each].statement.is_import]
        steps = list(itertools.dropwhile(lambda each: not self.is_own(self.main[each]), steps))
        is_as_it_was = (name, self.settled(question, name)) in self._earlier_answers(question)
        if is_as_it_was and question in self.questions.with_their_own_blank:
            steps = []  # Those are the work on an earlier question.
        inputs: dict[str, int] = {}
        made: set[str] = set()
        for use in (self.main[each] for each in steps):
            if not use.statement.is_definition:
                inputs |= dict.fromkeys(sorted(self._read_through_calls(use) - made), steps[0])
            made |= use.replaces
        for each, other in (pair for pair in work.earlier if pair[0] in inputs):
            inputs[each] = max(steps[0], self.settled(other, each))
        return steps, {each: at for each, at in inputs.items() if each in self._variables}

    @cached_property
    def _variables(self) -> set[str]:
        """The names of the top-level variables that hold data, and of all the answers."""
        statements = (use.statement for use in self.main)
        statements = (each for each in statements if not each.is_import and not each.is_definition)
        return {name for each in statements for name in each.binds}.union(
            *self.questions.answers.values()
        )

    def notes(self) -> Iterator[Note]:
        """Yield a warning for each answer that is assigned again below the line that grades it."""
        answers = self.questions.answers
        for question in (each for each in answers if each in self.marked):
            for name in answers[question]:
                is_asked_again = sum(name in names for names in answers.values()) > 1
                below = () if is_asked_again else self.main[self.positions[question] :]
                for use in [use for use in below if name in use.replaces and self.is_own(use)][:1]:
                    text = f"{name} is graded where {question} is checked, above this line."
                    where = self.program.where(use.statement.file, use.statement.line)
                    yield Note(where, f"{text} If this is your answer, move it up there.")

    def behind(self, name: str) -> set[str]:
        """Return all the names on which a variable depends, directly or through others."""

        def read_for(name: str) -> Iterator[str]:
            return (
                read for use in self.program.data_uses if name in use.writes for read in use.reads
            )

        return set(reach([name], read_for))

    def is_rewritten_below(self, question: str) -> bool:
        """Return True if the student writes to an answer below the point where it is graded."""
        names, below = self.questions.answers[question], self.main[self.positions[question] :]
        return any(self.is_own(use) and not use.writes.isdisjoint(names) for use in below)

    def is_untouched(self, question: str) -> bool:
        """Return True if the student added no code for this question above where it is graded."""
        start, end = self._stretch(question).start, self.positions[question]
        uses = [self.main[position] for position in self.work(question).positions]
        # A statement that only names one of these may still change it, in a way that text hides.
        variables = (use.writes for use in uses if not use.statement.is_import)
        names = set(self.questions.answers[question]).union(*variables)
        uses += [use for use in self.main[start:end] if use.reads & names]
        uses += [use for use in self.main[:end] if use.reads & _WRITE_ANY_NAME]
        reached = self.program.reach(*self.questions.answers[question])
        uses += [use for use in self._in_own_modules if use.writes & reached]
        return not any(map(self.is_own, uses))

    @cached_property
    def _in_own_modules(self) -> list[DataUse]:
        indexes = (index for body in self.program.modules.values() for index in body)
        parts, provided = self.program.parts, self.program.provided_parts
        uses = (self.program.data_uses[index] for index in indexes)
        return [use for use in uses if parts[use.statement.file] not in provided]

    def _read_through_calls(self, use: DataUse) -> set[str]:
        """Return the names that a statement reads, with the globals that its functions read."""
        return set(reach(use.reads, lambda name: self._read_by_definitions.get(name, ())))

    @cached_property
    def _read_by_definitions(self) -> dict[str, frozenset[str]]:
        definitions = (use for use in self.main if use.statement.is_definition)
        return {name: use.reads for use in definitions for name in use.statement.binds}

    def _find(self, question: str, previous: int) -> int:
        names = self.questions.answers[question]
        marks = [position for position, name in self.marks if name == question]
        firsts = [self._first_write(name) for name in names]
        written_by = max((first + 1 for first in firsts if first is not None), default=0)
        is_elsewhere = any(use.writes.intersection(names) for use in self._in_own_modules)
        if marks and not is_elsewhere and marks[-1] >= written_by:
            self.marked.add(question)
            return self._last_repeat(question, next(m for m in marks if m >= written_by))
        if is_elsewhere:
            return len(self.main)
        return max(self._end_of_work(question, name, previous) for name in names)

    def _first_write(self, name: str) -> int | None:
        writes = (i for i, use in enumerate(self.main) if _gives_a_value_to(name, use))
        return next(writes, None)

    def _last_repeat(self, question: str, first: int) -> int:
        """Return the position of a question's last check that comes before another question's."""
        last = first
        for position, name in (mark for mark in self.marks if mark[0] > first):
            if name != question:
                break
            last = position
        return last

    def _end_of_work(self, question: str, name: str, previous: int) -> int:
        """Return the position at which the code stops writing an answer that has no check line."""
        runs = list(self._runs_of_writes(question, name))
        own = [each for each in runs if any(self.is_own(self.main[i]) for i in each)]
        ends = [each[-1] + 1 for each in own or runs]
        taken = [end for q, end in self.positions.items() if name in self.questions.answers[q]]
        free = [end for end in ends if end >= previous and end not in taken]
        blanks = [i + 1 for i, use in enumerate(self.main) if name in use.writes and use.is_blank]
        return (free[:1] or ends[-1:] or blanks[:1] or [len(self.main)])[0]

    def _runs_of_writes(self, question: str, name: str) -> Iterator[list[int]]:
        """Yield the positions that write a variable, split where the code moves on or restarts."""
        everyones = {each for names in self.questions.answers.values() for each in names}
        others = everyones.union(self.questions.others) - {*self.questions.answers[question]}
        given_later = self.questions.given_later.get(question, self.questions.given)
        is_reused = sum(name in names for names in self.questions.answers.values()) > 1
        run: list[int] = []
        has_moved_on = False
        for position, use in enumerate(self.main):
            if name not in use.writes | use.discards:
                has_moved_on |= bool(run) and not others.isdisjoint(use.writes)
                continue
            # One loop may fill two answers, each of which was set to 0 or [] before it.
            is_shared = name in use.changes and not others.isdisjoint(use.writes)
            has_own_work = any(self.is_own(self.main[each]) for each in run)
            is_a_new_start = (
                (has_moved_on and not is_shared)
                or (has_own_work and use.canonical_text in given_later)
                or (has_own_work and is_reused and self._starts_afresh(name, position, run))
                or name in use.discards
            )
            if run and is_a_new_start:
                yield run
                run = []
            has_moved_on = False
            run += [position] if _gives_a_value_to(name, use) else []
        if run:
            yield run

    def _starts_afresh(self, name: str, position: int, run: Sequence[int]) -> bool:
        """Return True if a write to a variable is in a new cell, or ignores its earlier value."""
        use = self.main[position]
        is_in_a_new_cell = any(run[-1] < start <= position for start in self.cell_starts)
        return is_in_a_new_cell or name in use.replaces - use.reads


def _without_spacing(line: str) -> str:
    return "".join(line.partition("#")[0].split())


def _gives_a_value_to(name: str, use: DataUse) -> bool:
    return name in use.writes - use.discards and not use.is_blank


def _checked_by(node: ast.stmt | None) -> Iterator[str]:
    """Yield the question's name if a statement is `grader.check("question")`."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("grader"), "check"), [ast.Constant(name)])):
            yield str(name)
