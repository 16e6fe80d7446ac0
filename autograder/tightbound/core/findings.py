"""What checking a submission can find."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Kind = Literal["value", "edge", "invariant", "hard"]
FailureKind = Literal["missing", "unwritten", "raised", "stopped", "type", "shape", "nan", "value"]
# How far a wrong answer is from a right one. grading.yml gives each its share of the points.
Severity = Literal["convention", "slip", "partial", "idea_missing", "nothing"]


@dataclass(frozen=True)
class Cause:
    """Why an answer is wrong. The hint never holds a hidden input or solution code."""

    id: str
    hint: str
    credit: Severity | float | None = None  # What it earns, if it is a known mistake.


@dataclass(frozen=True)
class Note:
    """A remark on loading a submission, such as that a statement was skipped."""

    where: str
    text: str


@dataclass(frozen=True)
class Line:
    """A line of the student's code that is likely at fault, numbered within its file or cell."""

    file: str
    line: int
    cell: int | None = None
    code: str = ""
    hint: str = ""  # The kind of thing that is wrong there, and never the mended line.

    def __str__(self) -> str:
        return f"{label(self.file, self.cell)} line {self.line}: {self.code}"


@dataclass(frozen=True)
class SmallCase:
    """An input that can be worked by hand, and on which a function is wrong."""

    code: str
    got: str
    want: str

    def __str__(self) -> str:
        return f"{self.code}\n# yours: {self.got}\n# right: {self.want}"


@dataclass(frozen=True)
class Part:
    """A file of the student's code, or one cell of a notebook. Cells count from 1."""

    file: str
    text: str
    cell: int | None = None

    @property
    def label(self) -> str:
        return label(self.file, self.cell)


def label(file: str, cell: int | None) -> str:
    return file if cell is None else f"{file} cell {cell}"


class Failure(AssertionError):
    """A failed check. `detail` may quote inputs and outputs; `message` never does."""

    def __init__(
        self,
        rung: FailureKind,
        message: str,
        detail: str = "",
        line: Line | None = None,
        cause: Cause | str | None = None,
        subject: str = "",
    ) -> None:
        self.line, self.where = line, str(line or "")
        super().__init__("\n".join(filter(None, [message, self.where, detail])))
        self.rung = rung
        self.message = message
        self.detail = detail
        self.cause = cause
        self.subject = subject  # What is not written yet.


HARD_CASE = Cause("hard-case", "It is right on ordinary inputs. Reread the docstring's hard case.")
OVERFLOW = Cause(
    "overflow",
    "It is right on ordinary inputs, but at extreme ones a value overflows, underflows or is "
    "swamped by a guard. Stay with logarithms, or take out the largest exponent before exp.",
)
INTEGER_ARRAY = Cause("integer-array", "An array of integers cannot hold fractions.")
RNG_IGNORED = Cause(
    "rng-ignored",
    "Draw every random number from the `rng` argument, not from np.random or a new generator.",
)
SHARED = Cause(
    "shared-with-the-caller",
    "It keeps a list or an array that it was given or has returned, and one side then changes it. "
    "Keep or return a copy.",
)
REFUSED_IMPORT = Cause("refused-import", "Write this step yourself, with NumPy and SciPy.")
