"""What an assignment takes from the course, and which files its grading reads."""

from support import write_files

from tightbound.course.files import Assignment, Course

SETTINGS = """\
version: 1
seed: 7
limits: {cpu_seconds: 5, memory_mb: 100}
tolerance: {rtol: 1e-3}
refused_imports: [sklearn, torch]
packages: [pandas]
assignments:
  plain: {title: A, questions: {f: 1}}
  own:
    title: B
    questions: {f: 1}
    limits: {cpu_seconds: 10}
    tolerance: {atol: 0}
    packages: [sklearn]
  free: {title: C, questions: {f: 1}, refused_imports: [], packages: []}
"""


def assignment(folder, name, files=()):
    write_files(folder, {"grading.yml": SETTINGS, **dict(files)})
    return Assignment(Course.find(folder), name)


def test_an_assignment_overrides_only_what_it_sets(tmp_path):
    names = ("plain", "own", "free")
    blank = {f"{top}/{name}.py": "" for top in ("solutions", "student_template") for name in names}
    plain, own, free = (assignment(tmp_path, name, blank) for name in names)
    assert (plain.rules.seconds, plain.packages) == (5, ["pandas"])
    assert (own.rules.seconds, own.limits.memory_mb) == (10, 100)
    assert (own.tolerance.rtol, own.tolerance.atol, plain.tolerance.atol) == (1e-3, 0, None)
    assert (own.rules.packages, own.rules.refused) == (["sklearn"], ["torch"])
    assert (plain.rules.refused, free.rules.refused, free.packages) == (
        ["sklearn", "torch"],
        [],
        [],
    )


def test_pandas_is_allowed_where_only_the_inputs_are_made_with_it(tmp_path):
    solved = """
import pandas as pd
from sklearn.datasets import make_blobs
def f(table): return table.sum()
def inputs_for_f(rng): return pd.DataFrame(make_blobs(random_state=1)[0])
"""
    files = {"solutions/free.py": solved, "student_template/free.py": ""}
    assert assignment(tmp_path, "free", files).packages == ["pandas"]


def test_grading_reads_what_the_graders_name_and_nothing_of_another_assignment(tmp_path):
    read = {
        "solutions/plain.py": "import shared\nTABLE = 'tables/' + 'x'",
        "solutions/shared.py": "open('prices.csv')",
        "solutions/prices.csv": "",
        "assignments/plain/tables/1.csv": "",
        "assignments/plain/provided/tools/__init__.py": "",
    }
    unread = ["solutions/own.py", "solutions/notes.txt", "assignments/plain/provided/.DS_Store"]
    found = assignment(tmp_path, "plain", read | dict.fromkeys(unread, "")).grader_files()
    assert {path.relative_to(tmp_path).as_posix() for path in found} == set(read)
