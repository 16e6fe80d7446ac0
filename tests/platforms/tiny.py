"""A course of two questions, which grades in a moment, and a stand-in for the container."""

import json
import os
import shlex
import subprocess
import sys

import yaml
from support import write_files

from tightbound.course.files import Course

RIGHT = "def double(x):\n    return 2 * x\n\n\nsc1 = 4242\n"
HIDDEN = """
import pytest
from tightbound.checks import expect

@pytest.fixture
def x(rng):
    return 7000 + 100 * rng.random(3)

def test_double__large_numbers(student, reference, x):
    expect(student.double(x)).close_to(reference.double(x))

def test_double__a_negative_number(student, reference):
    expect(student.double(-1.0)).close_to(reference.double(-1.0))

def test_sc1__answer(student, reference):
    expect(student.sc1).matches(reference.sc1)
"""
PUBLIC = """
from tightbound.checks import expect

def test_double__three(student):
    expect(student.double(3.0)).close_to(6.0)

def test_sc1__form(student):
    expect(student.sc1).is_well_formed()
"""
FILES = {
    "student_template/tiny.py": "def double(x):\n    raise NotImplementedError\n\n\nsc1 = None\n",
    "solutions/tiny.py": RIGHT,
    "assignments/tiny/forms.py": "from tightbound.checks import Number\n\nsc1 = Number()\n",
    "assignments/tiny/test_public.py": PUBLIC,
    "autograder/hidden/tiny/test_tiny.py": HIDDEN,
}


def tiny(folder, files=(), block=(), **settings):
    block = {"title": "Tiny", "questions": {"double": 7, "sc1": 3}, **dict(block)}
    settings = {"version": 1, "seed": 5, "assignments": {"tiny": block}, **settings}
    text = yaml.safe_dump(settings, sort_keys=False)
    write_files(folder, {**FILES, "grading.yml": text, **dict(files)})
    return Course.find(folder).assignment("tiny")


class Container:
    """Runs the zip that is unpacked in root/source, with this Python in place of its venv."""

    def __init__(self, root):
        self.root = root
        self.replace_python(f'exec {shlex.quote(sys.executable)} -X importtime "$@"')

    def replace_python(self, script):
        write_files(self.root, {"venv/bin/python": f"#!/bin/sh\n{script}\n"})
        (self.root / "venv/bin/python").chmod(0o755)

    def run(self, files, metadata=None):
        write_files(self.root / "submission", files)
        (self.root / "submission_metadata.json").write_text(json.dumps(metadata or {}))
        self.process = subprocess.run(
            ["bash", self.root / "source/run_autograder"],
            env={**os.environ, "AUTOGRADER_ROOT": str(self.root)},
            capture_output=True,
            text=True,
            check=True,
        )
        return json.loads((self.root / "results/results.json").read_text("ascii"))


def seen_at_once(results):
    tests = [test for test in results["tests"] if test["visibility"] == "visible"]
    return json.dumps([results.get("output"), tests])


def scores(results):
    return {test["name"]: test["score"] for test in results["tests"] if "score" in test}
