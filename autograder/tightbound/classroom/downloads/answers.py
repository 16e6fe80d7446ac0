"""Finds a student's written answers, and reads the model answers that they are marked against."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Literal

import yaml
from pydantic import BaseModel, Field, ValidationError

from tightbound.classroom.downloads.attempt import Attempt
from tightbound.classroom.downloads.tree import File, list_zip
from tightbound.course.files import Assignment
from tightbound.errors import TightboundError
from tightbound.text import decode

MAX_ANSWERS_MB = 50
_MAX_FILES = 10
_MAX_ZIP_DEPTH = 3
_DOCUMENT = re.compile(r"\.(md|pdf|txt|docx|tex|png|jpe?g)$", re.IGNORECASE)
_NOT_ANSWERS = re.compile(r"readme|handout|license|requirements|figures/|\.py\b", re.IGNORECASE)


class Criterion(BaseModel):
    points: float
    text: str = Field(alias="for")


class Rubric(BaseModel):
    answer: str
    rubric: list[Criterion]


class _Rubrics(BaseModel):
    version: Literal[1]
    questions: dict[str, Rubric]


def read_rubrics(assignment: Assignment) -> dict[str, Rubric]:
    path = assignment.rubrics
    if not path.is_file():
        return {}
    try:
        return _Rubrics.model_validate(yaml.safe_load(decode(path.read_bytes()))).questions
    except yaml.YAMLError as error:
        raise TightboundError(f"{path} is not valid YAML: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise TightboundError(
            f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}"
        ) from None


def find_answers(attempt: Attempt) -> list[tuple[str, bytes]]:
    """The extension and content of each file named "written", or else of any other document."""
    documents = list(_Search().documents(attempt.contents[0].items(), depth=0))
    named = [(name, data) for name, data in documents if "written" in name]
    others = [(n, data) for n, data in documents if n.endswith((".pdf", ".docx"))]
    others += [(n, data) for n, data in documents if n.endswith(".md") and not named]
    chosen = dict.fromkeys((name[name.rfind(".") :], data) for name, data in [*named, *others])
    return list(chosen)[:_MAX_FILES]


class _Search:
    def __init__(self) -> None:
        self._room = MAX_ANSWERS_MB << 20

    def documents(
        self, files: Iterable[tuple[tuple[str, ...], File]], depth: int
    ) -> Iterator[tuple[str, bytes]]:
        for parts, file in files:
            name = parts[-1].lower()
            is_zip = name.endswith(".zip") and depth < _MAX_ZIP_DEPTH
            is_document = _DOCUMENT.search(name) and not _NOT_ANSWERS.search("/".join(parts[-2:]))
            if not (is_zip or is_document) or file.refusal or file.size > self._room:
                continue
            self._room -= file.size
            # A corrupt zip can raise nearly anything, and the engine tells the student of it.
            with suppress(Exception):
                with file.open() as stream:
                    data = stream.read(file.size)
                if not is_zip:
                    yield name, data
                elif data.count(b"PK\x01\x02") < 100_000:
                    with zipfile.ZipFile(io.BytesIO(data)) as archive:
                        methods = {info.compress_type for info in archive.infolist()}
                        # zipfile cannot bound the memory that the other methods take.
                        if methods <= {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                            yield from self.documents(list_zip(archive).walk(), depth + 1)
