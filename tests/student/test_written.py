"""The reader of written answers: headings, links, notebooks and the files of an upload."""

import base64
import json

import nbconvert
import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import notebook, write_files

from student import small_course
from student.pictures import png
from tightbound.core.submission.source import decode_source
from tightbound.core.submission.unpacking import Upload
from tightbound.student.written.cells import notebook_answers, release_mark
from tightbound.student.written.documents import written_documents
from tightbound.student.written.links import links_in
from tightbound.student.written.sections import split_answers

TITLES = {"decomposition": "The gap", "covariance_update": "The update", "collapse": "No maximum"}
LOOK_ALIKES = [
    "### Decomposition of the objective",
    "### Decomposition",
    "## Collapse is near",
    "## collapse-like",
    "# The gap",
    "**Collapse** is what follows.",
    "**Collapse:** it follows.",
    "```",
    "# collapse",
    ">= 0",
]


@pytest.mark.parametrize("line", LOOK_ALIKES)
@pytest.mark.parametrize("others", ["", "## decomposition: The gap (6 points)\nA\n"])
def test_a_line_that_looks_like_a_heading_stays_in_its_answer(line, others):
    text = f"{others}## covariance_update: The update (8 points)\nB\n{line}\nC"
    assert split_answers(text, TITLES)["covariance_update"] == f"B\n{line}\nC"


@pytest.mark.parametrize(
    "form", ["# Question 1. {}", "### `{}` (6 points)", "##{}", "**{}.**", "\\section*{{{}}}"]
)
def test_a_student_may_write_the_headings_afresh(form):
    first, second = form.format("The gap"), form.format("collapse")
    text = f"Me\n{first}\nA\n```\n{second}\n```\n{second}\nB"
    answers = {"": "Me", "decomposition": f"A\n```\n{second}\n```", "collapse": "B"}
    assert split_answers(text, TITLES) == answers


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([*TITLES]),
            st.lists(st.sampled_from([*LOOK_ALIKES, "## collapse"]), min_size=1),
        )
    )
)
def test_whatever_a_cell_holds_reaches_its_own_question(cells):
    data = notebook(*("\n".join([f"%%written {name}", *lines]) for name, lines in cells))
    found = split_answers(notebook_answers(data.encode()), TITLES)
    for question in TITLES:
        typed = [line for name, lines in cells if name == question for line in lines]
        assert found.get(question, "").split() == " ".join(typed).split()


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ('![a](a.png "A title") ![b](<b c.png>) ![](d%20e.png)', ["a.png", "b c.png", "d e.png"]),
        ("![](scan (1).jpg) ![](scans\\a.png)", ["scan (1).jpg", "scans/a.png"]),
        ("<img width=300 src='a.png'/> ![[b.png|300]]", ["a.png", "b.png"]),
        ("![][one] [proof](b.pdf)\n\n[one]: <a.png>", ["a.png", "b.pdf"]),
        ("\\includegraphics[width=5cm]{a.png}", ["a.png"]),
        ("$E[X](t)$, `![](a.png)` and [a paper](https://example.org/a.pdf)", []),
    ],
)
def test_links_are_found_however_they_are_written(text, paths):
    assert [link.path for link in links_in(text)] == paths


def answers_in(document):
    text = notebook_answers(json.dumps(document).encode())
    return split_answers(text, {"why": "The reason", "limit": "A limit"})


@pytest.fixture(params=["marked", "as 0.2.0 released it", "without its ids"])
def released(request):
    document = small_course.solved_notebook()
    for cell in document.cells:
        if request.param == "as 0.2.0 released it":
            cell.metadata.pop("tightbound", None)
        elif request.param == "without its ids":
            del cell["id"]
    return document


def place_of(document, start):
    return next(i for i, cell in enumerate(document.cells) if cell.source.startswith(start))


def test_an_answer_runs_on_through_the_students_cells_up_to_the_handouts(released):
    new, after = nbformat.v4, place_of(released, "%%written why") + 1
    plot = new.new_output("display_data", {"image/png": "AAAA", "text/plain": "<Figure>"})
    released.cells[after + 1 : after + 1] = [new.new_markdown_cell("A note to myself.")]
    released.cells[after:after] = [
        new.new_markdown_cell("### More\nText."),
        new.new_code_cell("plot()", outputs=[plot]),
        new.new_code_cell("%%written why\nThe end."),
    ]
    plotted = "````\nplot()\n````\n\n![](data:image/png;base64,AAAA)"
    assert answers_in(released) == {
        "": "A note to myself.",
        "why": f"About $x$: why\n\n### More\nText.\n\n{plotted}\n\n\n\nThe end.",
        "limit": "About $x$: limit",
    }


@pytest.mark.parametrize("source", ["# It is even, as 2 divides it.", "%%written\nIt is even."])
def test_a_code_cell_under_a_question_is_shown_though_it_printed_nothing(released, source):
    released.cells.insert(
        place_of(released, "%%written why") + 1, nbformat.v4.new_code_cell(source)
    )
    assert answers_in(released)["why"] == f"About $x$: why\n\n````\n{source}\n````"


def test_a_script_that_was_exported_from_the_notebook_keeps_its_answers():
    document, answer = small_course.solved_notebook(), "It's $\\sigma$.\n\n# Even"
    document.cells[place_of(document, "%%written why")].source = f"%%written why\n{answer}"
    by_jupyter, _ = nbconvert.PythonExporter().from_notebook_node(document)
    heading = "# Commented out IPython magic to ensure Python compatibility.\r\n"
    by_colab = (
        '"""hw.ipynb\r\n\r\nAutomatically generated by Colab.\r\n"""\r\n'
        + f"{heading}# %%written why\r\n# It's $\\sigma$.\r\n#\r\n# # Even\r\n\r\n"
        + f"{heading}# %%time\r\n# x = 1\r\n"
    )
    for script in (by_jupyter, by_colab):
        assert notebook_answers(script.encode()).startswith(f"## why\n\n{answer}\n\n")
        assert "x = 1" not in notebook_answers(script.encode())


def test_an_answer_cell_may_become_a_text_cell(released):
    released.cells[place_of(released, "%%written limit")].update(cell_type="markdown", source="No.")
    assert answers_in(released) == {"": "", "why": "About $x$: why", "limit": "No."}


def test_an_answer_may_be_typed_into_the_questions_own_cell():
    document = small_course.solved_notebook()
    document.cells.pop(place_of(document, "%%written why"))
    document.cells[place_of(document, "### Written: The reason")].source += "\n\nIt has a 2."
    assert answers_in(document)["why"] == "It has a 2."


def test_an_untouched_notebook_holds_no_answer(homework, files_of):
    assert notebook_answers(files_of(homework)[f"{homework}.ipynb"]) == ""


def test_an_imported_release_names_the_cells_that_answer_its_questions():
    new, stub, template = nbformat.v4, "def plot():\n    ...", "**Why:**\n_Type here._"
    code = new.new_code_cell(stub, metadata=release_mark(stub) | {"written": ["why", "limit"]})
    text = new.new_markdown_cell(template, metadata=release_mark(template) | {"written": ["why"]})
    document = new.new_notebook(cells=[code, text])
    assert answers_in(document) == {"": ""}

    code.source, text.source = "def plot():\n## limit\n    draw()", "**Why:**\nIt is even."
    document.cells.append(new.new_markdown_cell("And so on."))
    shown = "````\ndef plot():\n ## limit\n    draw()\n````"
    why = f"{shown}\n\n\n\nIt is even.\n\nAnd so on."
    assert answers_in(document) == {"": "", "why": why, "limit": shown}


def test_so_does_a_release_of_nbgraders():
    def cell(kind, source, **nbgrader):
        return getattr(nbformat.v4, f"new_{kind}_cell")(source, metadata={"nbgrader": nbgrader})

    cells = [
        cell("markdown", "It is even.", grade=True, solution=True, grade_id="part-1"),
        cell("code", "def double(x): return 2 * x", grade=False, solution=True, grade_id="a"),
        cell("markdown", "YOUR ANSWER HERE", grade=True, solution=True, grade_id="part-2"),
    ]
    assert notebook_answers(json.dumps({"cells": cells}).encode()) == "## part_1\n\nIt is even.\n\n"


def collected(folder, files):
    documents, left_out = written_documents(Upload.read(write_files(folder, files)), decode_source)
    return {each.name: each.data for each in documents}, left_out


def test_all_but_code_data_and_the_releases_own_files_is_collected(tmp_path):
    own = {"IMG_0412.jpg": "1", "my.docx": "2", "notes.one": "3", "handout (done).pdf": "4"}
    others = {"hw.py": "load('floor.txt')", "floor.txt": "5", "a.csv": "6", "figures/a.png": "7"}
    documents, _ = collected(tmp_path, small_course.release() | own | others | {"empty.pdf": ""})
    assert set(documents) == {"written.md", *own}


def test_a_plot_that_was_drawn_as_svg_reaches_the_marker(tmp_path):
    document, new = small_course.solved_notebook(), nbformat.v4
    plot = new.new_output("display_data", {"image/svg+xml": "<svg/>", "text/plain": "<Figure>"})
    cell = new.new_code_cell("plot()", outputs=[plot])
    document.cells.insert(place_of(document, "%%written why") + 1, cell)
    documents, _ = collected(tmp_path, {"hw.ipynb": json.dumps(document)})
    assert documents["pasted.svg"] == b"<svg/>" and b"![](file:1)" in documents["hw.ipynb.md"]


def test_links_lead_to_their_files_by_position(tmp_path):
    url = "data:image/png;base64,"
    targets = ["pics/A.PNG", url + base64.b64encode(png("red")).decode(), "gone.png", f"{url}A"]
    text = " ".join(f"![]({target})" for target in targets)
    documents, left_out = collected(tmp_path, {"written.md": text, "a.png": png("blue")})
    assert list(documents.values()) == [
        b"![](file:1) ![](file:2) ![](gone.png) ![](a pasted picture)",
        png("blue"),
        png("red"),
    ]
    assert left_out == ["pasted.png is damaged"]
