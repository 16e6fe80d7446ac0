"""All that a test file or a forms.py imports."""

from tightbound.core.checking.answers import (
    Choice,
    Choices,
    Direction,
    Number,
    Numbers,
    Share,
    YesNo,
)
from tightbound.core.checking.draw_inputs import draw_until
from tightbound.core.checking.expect import expect, require
from tightbound.core.findings import OVERFLOW, RNG_IGNORED, Cause

__all__ = [
    "OVERFLOW",
    "RNG_IGNORED",
    "Cause",
    "Choice",
    "Choices",
    "Direction",
    "Number",
    "Numbers",
    "Share",
    "YesNo",
    "draw_until",
    "expect",
    "require",
]
