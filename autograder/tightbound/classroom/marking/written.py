"""The text of the written questions, and the part of a student's files that answers one."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

from tightbound.classroom.people import words
from tightbound.course.files import Assignment
from tightbound.errors import TightboundError
from tightbound.release.page import fill
from tightbound.release.sources import Sources
from tightbound.text import decode

MAX_SHOWN_CHARACTERS = 50_000
MEDIA_TYPES = {
    ".pdf": "application/pdf",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
}
_TEXT_FILES = (".md", ".txt", ".tex")
_HEADING = re.compile(r" {0,3}(#{1,6} *|\*\*|\\(sub)*section)(.*)")


@dataclass
class Prompts:
    titles: dict[str, str]
    texts: dict[str, str] = field(default_factory=dict)
    given_lines: set[str] = field(default_factory=set)  # Of the written.md in the release.
    problem: str = ""


@dataclass
class Answer:
    number: int  # Among the student's files.
    suffix: str
    text: str = ""
    is_whole_file: bool = False  # No heading in it names the question.
    is_cut: bool = False


def read_prompts(assignment: Assignment) -> Prompts:
    """A fault in the handout should not hold up the marking."""
    prompts = Prompts(dict.fromkeys(assignment.settings.written, ""))
    try:
        sources = Sources(assignment)
        for block in sources.blocks:
            if block.kind == "written":
                prompts.titles[block.name], prompts.texts[block.name] = block.title, block.text
        prompts.given_lines = set(map(str.strip, fill("written.md", sources).splitlines())) - {""}
    except TightboundError as error:
        prompts.problem = f"The questions cannot be shown: {error}"
    return prompts


def answers_to(question: str, files: list[Path], prompts: Prompts) -> list[Answer]:
    """Text that the student has left as it was given is no answer."""
    answers = []
    for number, path in enumerate(files):
        if path.suffix not in _TEXT_FILES:
            answers.append(Answer(number, path.suffix))
            continue
        lines = decode(path.read_bytes()).splitlines()
        section = _section(question, lines, prompts)
        shown = lines if section is None else section
        text = "\n".join(line for line in shown if line.strip() not in prompts.given_lines).strip()
        if text:
            is_cut = len(text) > MAX_SHOWN_CHARACTERS
            text = text[:MAX_SHOWN_CHARACTERS]
            answers.append(Answer(number, path.suffix, text, section is None, is_cut))
    return answers


def _section(question: str, lines: list[str], prompts: Prompts) -> list[str] | None:
    """What stands under the question's headings, up to the heading of another question."""
    sections: dict[str, list[str]] = {}
    current: list[str] = []
    for line in lines:
        if name := _question_headed_by(line, prompts):
            current = sections.setdefault(name, [])
        if not name or not line.lstrip().startswith("#"):  # A bold heading can start the answer.
            current.append(line)
    return sections.get(question)


def _question_headed_by(line: str, prompts: Prompts) -> str:
    heading = _HEADING.match(line)
    said = " ".join(words(heading[3])) if heading else ""
    said = re.sub(r"^((written|question|problem|q?\d+) )+", "", said) + " "
    names = [
        (" ".join(words(text)), q) for q, title in prompts.titles.items() for text in (q, title)
    ]
    fitting = [
        (len(name), question) for name, question in names if name and said.startswith(f"{name} ")
    ]
    return max(fitting)[1] if fitting else ""
