"""What verification counts and finds."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

COLUMNS = ("agreement", "right", "blank", "mistakes", "mutants")


@dataclass
class Tally:
    tried: Counter[str] = field(default_factory=Counter)
    failed: Counter[str] = field(default_factory=Counter)
    problems: dict[str, list[int]] = field(default_factory=dict)  # Each with the seeds it arose at.
    equivalent: dict[str, str] = field(default_factory=dict)  # Surviving mutants, with the reason.
    notes: list[str] = field(default_factory=list)  # Worth knowing, and no fault.

    def record(self, column: str, seed: int | None, problem: str = "") -> None:
        """Counts one thing tried. An empty `problem` means that it held."""
        self.tried[column] += 1
        if problem:
            self.failed[column] += 1
            self.problems.setdefault(problem, []).extend([] if seed is None else [seed])

    def add(self, other: Tally) -> None:
        self.tried += other.tried
        self.failed += other.failed
        self.notes += other.notes
        self.equivalent |= other.equivalent
        for problem, seeds in other.problems.items():
            self.problems.setdefault(problem, []).extend(seeds)
