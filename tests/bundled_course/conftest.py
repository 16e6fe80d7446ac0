import functools

import pytest

from tightbound.course.files import BUNDLED, Course
from tightbound.grading.solutions import Solutions


@pytest.fixture(scope="session")
def solution():
    """Gives an assignment's reference as a module."""
    return functools.cache(lambda name: Solutions(Course.find(BUNDLED).assignment(name)).module)
