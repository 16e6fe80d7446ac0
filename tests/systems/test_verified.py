"""The quick form of `tightbound verify`."""

import pytest
from support import tightbound

from tightbound.course.files import BUNDLED, Course


@pytest.mark.parametrize("homework", Course.find(BUNDLED).settings.assignments)
def test_the_graders_are_proved(homework):
    run = tightbound("verify", homework, "--seeds", 1, "--jobs", 1, cwd=BUNDLED)
    assert (run.returncode, run.stdout.splitlines()[-1]) == (0, "Proved."), run.stdout
