"""Runs tightbound from a checkout, and sets up .venv first where needed.

python3 run.py grade hw2_em examples/hw2_em.py    any tightbound command
python3 run.py test [PYTEST ARGUMENTS]            the tests
python3 run.py test-systems [PYTEST ARGUMENTS]    the long ones, some in a browser or container
python3 run.py lint                               ruff, mypy and the rules on imports
python3 run.py benchmark [NAME] [ARGUMENTS]       a script in benchmarks/; default: peers
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def set_up(extras: str) -> None:
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    digest = hashlib.sha256(recipe).hexdigest()[:12]
    stamp = VENV / f"installed{extras}-{digest}"
    if stamp.exists() or (VENV / f"installed[dev]-{digest}").exists():
        return
    print(f"Setting up {VENV}. This happens once.", file=sys.stderr)
    if not (VENV / "pyvenv.cfg").exists() or not list(VENV.glob("*/pip*")):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    install = ["-m", "pip", "install", "-q", "-c", "constraints.txt", "-e", f".{extras}"]
    python(*install, cwd=ROOT, to_stderr=True)
    python("-m", "compileall", "-q", "autograder/tightbound", cwd=ROOT, to_stderr=True)
    stamp.touch()


def python(*arguments: str, cwd: Path = Path(), to_stderr: bool = False) -> None:
    stdout = sys.stderr if to_stderr else None
    if status := subprocess.call([PYTHON, *arguments], cwd=cwd, stdout=stdout):
        sys.exit(status)


def lint() -> None:
    python("-m", "ruff", "check", ".", cwd=ROOT)
    python("-m", "ruff", "format", "--check", ".", cwd=ROOT)
    python(
        "-c",
        "from importlinter.cli import lint_imports_command as run; run()",
        "--no-logo",
        cwd=ROOT,
    )
    # Stubs, references and mistakes share their file names, so each folder is checked apart.
    engine = ["autograder/tightbound", "benchmarks", "run.py", "solutions/alternatives"]
    solutions = [str(path) for path in ROOT.glob("solutions/*.py")]
    materials = [
        [str(path) for path in folder.glob("*.py") if not path.name.startswith("test_")]
        for folder in ROOT.glob("assignments/*/")
    ]
    for group in filter(None, [engine, ["student_template"], solutions, *materials]):
        python("-m", "mypy", *group, cwd=ROOT)
    os.environ["MYPYPATH"] = "solutions"  # Where a file of mistakes finds its reference.
    python("-m", "mypy", "--explicit-package-bases", "solutions/mistakes", cwd=ROOT)


def main(command: str = "--help", *rest: str) -> None:
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit("tightbound needs Python 3.10 or later.")
    set_up("[dev]" if command in ("test", "test-systems", "lint", "benchmark") else "")
    if command in ("test", "test-systems"):
        # Each core has its own pytest, and the tests start Python thousands of times.
        os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if command == "test":
        python("-m", "pytest", "-n", "auto", *rest, cwd=ROOT)
    elif command == "test-systems":
        # A file's tests stay together, because they share a machine that is slow to set up.
        # They often wait for it, so one more process than cores keeps the cores busy.
        spread = ["-n", str((os.cpu_count() or 1) + 1), "--dist", "loadfile"]
        python("-m", "pytest", *spread, *rest or ["tests/systems"], cwd=ROOT)
    elif command == "lint":
        lint()
    elif command == "benchmark":
        named = bool(rest) and not rest[0].startswith("-")
        python(str(ROOT / "benchmarks" / f"{rest[0] if named else 'peers'}.py"), *rest[named:])
    else:
        sys.exit(subprocess.call([Path(PYTHON).with_name("tightbound"), command, *rest]))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
