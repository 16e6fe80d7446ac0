"""The text of the written questions, and the parts of a student's files that might answer one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from tightbound.course.files import Assignment
from tightbound.errors import TightboundError
from tightbound.student.written.documents import TEXTS
from tightbound.student.written.links import links_in
from tightbound.student.written.sections import OUTSIDE, split_answers
from tightbound.text import decode


@dataclass
class Prompts:
    """The written questions' titles and texts, as the handout gives them."""

    titles: dict[str, str]
    texts: dict[str, str] = field(default_factory=dict)
    given_lines: set[str] = field(default_factory=set)  # Of the written.md in the release.
    problem: str = ""


@dataclass
class AnswerPart:
    """A part of an upload that the marker of one question should see."""

    # The text under its heading; a file that no text links to; text under no heading; or all of
    # a text that has no heading for this question.
    kind: Literal["section", "file", "outside", "whole"]
    number: int  # Among the student's files.
    text: str = ""


def read_prompts(assignment: Assignment) -> Prompts:
    """Return the written questions' texts. A faulty handout is noted, and does not raise."""
    # Late, since these are slow to import and only written questions need them.
    from tightbound.release.page import render_template
    from tightbound.release.sources import Sources

    prompts = Prompts(dict.fromkeys(assignment.settings.written, ""))
    try:
        sources = Sources(assignment)
        for block in sources.blocks:
            if block.kind == "written":
                prompts.titles[block.name], prompts.texts[block.name] = block.title, block.text
        prompts.given_lines = set(
            map(str.strip, render_template("written.md", sources).splitlines())
        ) - {""}
    except TightboundError as error:
        prompts.problem = f"The questions cannot be shown: {error}"
    return prompts


def answers_to(question: str, files: list[Path], prompts: Prompts) -> list[AnswerPart]:
    """Return the parts of a student's files that may answer a question, less template text."""
    texts = {i: decode(path.read_bytes()) for i, path in enumerate(files) if path.suffix in TEXTS}
    linked = {link.number for text in texts.values() for link in links_in(text)}
    parts = [part for each in texts.items() for part in _parts(question, *each, prompts)]
    # A notebook can hold more of an answer than the written.md that an earlier release packed.
    fullest: list[AnswerPart] = []
    for part in sorted(parts, key=lambda part: (part.kind != "section", -len(part.text))):
        if not any(f"\n{part.text}\n" in f"\n{other.text}\n" for other in fullest):
            fullest.append(part)
    others = [AnswerPart("file", i) for i in range(len(files)) if i not in {*linked, *texts}]
    return fullest + others


def without_a_section(questions: set[str], files: list[Path], prompts: Prompts) -> set[str]:
    """Return the questions for which the student's files have no text under their heading."""
    return {
        question
        for question in questions
        if all(part.kind != "section" for part in answers_to(question, files, prompts))
    }


def _parts(question: str, number: int, text: str, prompts: Prompts) -> Iterator[AnswerPart]:
    sections = split_answers(text, prompts.titles, prompts.given_lines)
    if question not in sections:
        if any(sections.values()):
            yield AnswerPart("whole", number, split_answers(text, {}, prompts.given_lines)[OUTSIDE])
        return
    if sections[question]:
        yield AnswerPart("section", number, sections[question])
    if sections[OUTSIDE]:
        yield AnswerPart("outside", number, sections[OUTSIDE])
