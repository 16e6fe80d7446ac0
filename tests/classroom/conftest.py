import pytest

from classroom.school import School
from tightbound.classroom.outputs import plots
from tightbound.grading import batch


@pytest.fixture
def school_with_plots(tmp_path, monkeypatch):
    school = School(tmp_path)
    monkeypatch.setattr(batch, "grade_all", school.grade_all)
    return school


@pytest.fixture
def school(school_with_plots, monkeypatch):
    for plot in ("score_distribution", "pass_rates"):
        monkeypatch.setattr(plots, plot, lambda *_: "<svg></svg>")
    return school_with_plots
