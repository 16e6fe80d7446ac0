"""What `tightbound verify` found, for a terminal."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from tightbound.text import inert
from tightbound.verification.tally import COLUMNS, Tally


def print_verdict(tallies: dict[str, Tally], seeds: int, secret_seed: int) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    table = Table("assignment", *COLUMNS, caption=f"held / tried; seeds: {seeds}")
    for homework, tally in tallies.items():
        for label, reason in tally.equivalent.items():
            console.print(
                f"{homework}: equivalent mutant of {label} ({reason})", style="dim", soft_wrap=True
            )
        for note in tally.notes:
            console.print(f"{homework}: {inert(note)}", style="yellow", soft_wrap=True)
        table.add_row(homework, *(_cell(tally, column) for column in COLUMNS))
    console.print(table)
    problems = [
        (hw, *problem) for hw, tally in tallies.items() for problem in tally.problems.items()
    ]
    for homework, problem, at in problems:
        shown = ["of the course" if seed == secret_seed else str(seed) for seed in sorted(at)[:4]]
        listing = ", ".join(shown) + (f" and {len(at) - 4} more" if len(at) > 4 else "")
        text = f"{homework}: {inert(problem)}" + (f" (seed {listing})" if at else "")
        console.print(text, style="red", soft_wrap=True)
    console.print(
        f"Not proved. Problems: {len(problems)}." if problems else "Proved.", style="bold"
    )


def _cell(tally: Tally, column: str) -> Text:
    tried, failed = tally.tried[column], tally.failed[column]
    return Text(f"{tried - failed}/{tried}", "red" if failed else "green")
