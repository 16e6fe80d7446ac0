"""All that a test file or a forms.py imports."""

from tightbound.student.answers import Choice, Choices, Direction, Number, Numbers, YesNo
from tightbound.student.drawing import draw_until
from tightbound.student.expect import expect, require
from tightbound.student.findings import OVERFLOW, RNG_IGNORED, Cause

__all__ = [
    "OVERFLOW",
    "RNG_IGNORED",
    "Cause",
    "Choice",
    "Choices",
    "Direction",
    "Number",
    "Numbers",
    "YesNo",
    "draw_until",
    "expect",
    "require",
]
