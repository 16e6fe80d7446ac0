"""What a user is told when there is neither a sandbox nor a container to be had."""

import subprocess

import pytest
from platforms.mac import AS_A_MAC

from tightbound.course.files import BUNDLED


@pytest.mark.parametrize(
    ("programs", "advice"),
    [
        ({}, "Install Docker Desktop or Podman"),
        ({"docker": "exit 1"}, "Start Docker Desktop"),
        ({"podman": "exit 125"}, "podman machine start"),
        ({"docker": "exit 1", "podman": '[ "$1" = info ]'}, "could not be built"),
        ({"docker": '[ "$1" != run ] || exit 125'}, "may share the folders"),
    ],
)
def test_it_says_what_to_do(programs, advice, tmp_path):
    for name, script in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    command = [*AS_A_MAC, "grade", "hw2_em", BUNDLED / "examples/hw2_em.py"]
    done = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (3, "")
    assert advice in done.stderr
