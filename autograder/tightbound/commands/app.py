"""The `tightbound` command."""

import atexit
import gc
import os
import sys

import typer

from tightbound.commands import (
    authoring,
    container,
    grade,
    grade_class,
    gradescope,
    mark,
    otter,
    release,
    verify,
)
from tightbound.errors import KitFault, TightboundError

app = typer.Typer(
    help="Autograded homework for unsupervised learning.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (grade, grade_class, mark, release, gradescope, otter, verify, authoring):
    module.register(app)
container.register(app)


def main() -> None:
    # The arrays are small and the cores are taken by submissions, so BLAS threads only cost time.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"  # It would look in every installed package.
    # Importing makes many objects and no garbage, and so does not need collecting.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        app()
    except TightboundError as error:
        from tightbound.text import inert

        print(f"tightbound: {inert(str(error))}", file=sys.stderr)
        sys.exit(3 if isinstance(error, KitFault) else 2)
