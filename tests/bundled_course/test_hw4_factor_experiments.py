"""Each experiment of hw4_factor shows what its text says."""

import numpy as np
import pytest

from tightbound.release.rehearsal import rehearse


def test_few_samples_favour_the_models_between_full_and_diagonal(tmp_path):
    values = rehearse("hw4_factor", "few_samples", tmp_path).values
    ranking = sorted(values["scores"], key=values["scores"].get)
    assert ranking[:2] == ["diagonal", "PPCA"]
    assert ranking[-1] == "the truth"
    assert values["rank"] == 19
    assert values["nearly_full"] < -1000


def test_a_heywood_case_sinks_while_the_likelihood_stays_bounded(tmp_path):
    values = rehearse("hw4_factor", "heywood", tmp_path).values
    assert values["healthy"][-1] == pytest.approx(1 - 0.8 * 0.7 / 0.7, abs=1e-4)
    assert (np.diff(values["sinking"]) < 0).all()
    # In the limit the factor is the first feature, and the others are regressions on it.
    log_det = np.log((1 - 0.8**2) * (1 - 0.7**2))
    limit = -100 / 2 * (3 * np.log(2 * np.pi) + log_det + 3)
    assert limit - 0.3 < values["ell"][-1] < limit


def test_two_starts_differ_by_a_rotation(tmp_path):
    values = rehearse("hw4_factor", "two_starts", tmp_path).values
    assert values["before"] > 0.5
    assert values["after"] < 0.01


def test_only_ppca_minds_the_units(tmp_path):
    moved = rehearse("hw4_factor", "units", tmp_path).values["moved"]
    assert moved["PPCA"] > 0.4
    assert moved["factor analysis"] < 1e-6
