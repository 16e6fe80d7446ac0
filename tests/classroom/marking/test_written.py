import pytest

from tightbound.classroom.marking.written import Prompts, answers_to

PROMPTS = Prompts({"gap": "The gap", "gap_rate": "Its rate"}, given_lines={"Your answer here."})


def answers(tmp_path, text, question="gap"):
    (tmp_path / "a.md").write_text(text)
    return answers_to(question, [tmp_path / "a.md"], PROMPTS)


@pytest.mark.parametrize(
    "heading", ["## gap: The gap (6 points)", "# Question 1. The gap", "### `gap`", "##Gap"]
)
def test_an_answer_runs_from_its_heading_to_another_questions(tmp_path, heading):
    text = f"Me\n{heading}\nFirst.\n### Step 2\nSecond.\n## gap_rate\nOther."
    (answer,) = answers(tmp_path, text)
    assert answer.text == "First.\n### Step 2\nSecond."


def test_a_file_without_the_heading_is_shown_whole(tmp_path):
    (answer,) = answers(tmp_path, "1. First.\n2. Second.")
    assert (answer.text, answer.is_whole_file) == ("1. First.\n2. Second.", True)


def test_what_was_left_as_given_is_no_answer(tmp_path):
    assert answers(tmp_path, "## gap\n\nYour answer here.\n") == []
