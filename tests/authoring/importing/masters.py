"""Master notebooks for both tools, and students' work on them."""

import copy
import json
import textwrap

from support import write_files

from tightbound.authoring.importing.run import import_master
from tightbound.course.files import Course
from tightbound.grading.batch import grade_all

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
SETTINGS = "version: 1\nseed: 5\nrefused_imports: [sklearn]\nassignments: {}\n"


def cell(kind, source, **metadata):
    unrun = {"execution_count": None, "outputs": []} if kind == "code" else {}
    source = textwrap.dedent(source).strip("\n")
    return {"cell_type": kind, "metadata": metadata, "source": source, **unrun}


def code(source):
    return cell("code", source)


def text(source):
    return cell("markdown", source)


def raw(source):
    return cell("raw", source)


def notebook(*cells):
    flat = [each for part in cells for each in (part if isinstance(part, list) else [part])]
    return json.dumps({"cells": flat, "metadata": KERNEL, "nbformat": 4, "nbformat_minor": 4})


def case(source, shows=None):
    """One of Otter's test cells, with the output that it was saved with."""
    result = {"output_type": "execute_result", "execution_count": 1, "metadata": {}}
    outputs = [result | {"data": {"text/plain": shows}}] if shows else []
    return code(source) | {"execution_count": 1, "outputs": outputs}


def question(name, solution, *tests, points=2, more=""):
    solution = code(solution) if isinstance(solution, str) else solution
    return [
        raw(f"# BEGIN QUESTION\nname: {name}\npoints: {points}\n{more}"),
        text(f"Answer {name}."),
        raw("# BEGIN SOLUTION"),
        solution,
        raw("# END SOLUTION"),
        *([raw("# BEGIN TESTS"), *tests, raw("# END TESTS")] if tests else []),
        raw("# END QUESTION"),
    ]


def marked(kind, source, name, **roles):
    """One of nbgrader's cells."""
    plain = {"grade": False, "solution": False, "locked": False, "task": False}
    return cell(kind, source, nbgrader={**plain, "grade_id": name, "schema_version": 3, **roles})


def answer(name, source):
    return marked("code", source, name, solution=True)


def graded(name, source, points=1):
    return marked("code", source, name, grade=True, locked=True, points=points)


def asked(name, solution, test, points=1):
    """nbgrader's two cells for a question. `filled_in` finds its answer by "# For NAME."."""
    region = f"# For {name}.\n### BEGIN SOLUTION\n{solution}\n### END SOLUTION"
    return [answer(f"{name}_answer", region), graded(name, test, points)]


def imported(folder, master, files=(), settings=SETTINGS):
    """Import a master as `hw` into the course in `folder`, and return it with what was said."""
    write_files(folder / "masters", {"master.ipynb": master, **dict(files)})
    if not (folder / "course").exists():
        write_files(folder / "course", {"grading.yml": settings})
    course = Course.find(folder / "course")
    outcome = import_master(course, "hw", folder / "masters" / "master.ipynb")
    return Course.find(course.root).assignment("hw"), "\n".join(outcome.lines())


def filled_in(released, answers):
    """Return a students' notebook with each cell that holds one of the keys replaced."""
    work, unused = copy.deepcopy(json.loads(released)), dict(answers)
    for each in work["cells"]:
        found = (key for key in unused if key in "".join(each["source"]))
        if each["cell_type"] == "code" and (key := next(found, None)):
            each["source"] = textwrap.dedent(unused.pop(key)).strip("\n")
    assert not unused
    return json.dumps(work)


def results(assignment, *notebooks):
    work = {f"{number}/hw.ipynb": each for number, each in enumerate(notebooks)}
    folder = write_files(assignment.course.root.parent / "work", work)
    found = list(grade_all(assignment, [folder / name for name in work], jobs=1))
    assert {result.status for result in found} == {"graded"}, [each.reason for each in found]
    return found


def scores(result):
    return {name: each.score for name, each in result.questions.items()}


def with_one_answer(assignment, questions, question, text):
    """Return the results of work that has the first entry of each of the `questions`, but one."""
    work = {f"# For {name}.": each[0] for name, each in questions.items()}
    work[f"# For {question}."] = text
    [result] = results(assignment, filled_in(assignment.notebook.read_text(), work))
    return result.questions
