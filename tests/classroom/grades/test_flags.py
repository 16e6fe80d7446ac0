import pytest

from classroom.helpers import work
from tightbound.classroom.summary import summary
from tightbound.core.findings import Note


@pytest.mark.parametrize(
    ("note", "told"),
    [
        (
            Note("hw2_em.py line 2: load()", "Skipped: it raised OSError."),
            "oda: One line of their code (`hw2_em.py line 2: load()`): Skipped: it raised OSError.",
        ),
        (Note("", "Could not be read: a.zip."), "oda: Their files: Could not be read: a.zip."),
    ],
)
def test_a_note_from_loading_says_what_it_is_about(school, note, told):
    school.notes = [note]
    school.grade({"oda.py": work(1)})
    assert f"  {told}" in summary(school.run, school.out).splitlines()
