"""The model answers and rubrics that written answers are marked against."""

from __future__ import annotations

from typing import Literal

import yaml
from pydantic import BaseModel, Field, ValidationError

from tightbound.course.files import Assignment
from tightbound.errors import TightboundError
from tightbound.text import decode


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
