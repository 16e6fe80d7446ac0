"""Each experiment shows what it claims. `rehearse` asserts the claims that it prints."""

import numpy as np
import pytest
from PIL import Image

from tightbound.release.rehearsal import rehearse


def test_staircase_finds_the_three_clouds(tmp_path):
    report = rehearse("hw2_em", "staircase", tmp_path)
    centres = np.array([[0, 0], [4.5, -0.5], [0.5, 4]])
    # Three standard errors of the widest cloud's mean are 0.4.
    assert report.values["mus"] == pytest.approx(centres, abs=0.4)
    with Image.open(tmp_path / "staircase.gif") as film:
        assert film.n_frames == len(report.values["ell"])


def test_each_bound_leads_uphill(tmp_path):
    values = rehearse("hw2_em", "touching_bound", tmp_path).values
    assert (np.diff(values["ell"]) > 0).all()
    assert values["means"][-1] == pytest.approx(4, abs=0.3)


def test_the_mixture_mends_the_strips(tmp_path):
    values = rehearse("hw2_em", "strips", tmp_path).values
    assert values["kmeans"] < 0.6 and values["mixture"] == 1


def test_collapse_gains_d_ln_10_and_the_penalty_stops_it(tmp_path):
    values = rehearse("hw2_em", "collapse", tmp_path).values
    assert values["gain"] == pytest.approx(2 * np.log(10), abs=1e-3)
    assert values["plain"][-1] < 1e-5 < 0.1 < values["penalised"][-1]


def test_bic_finds_two_kinds_of_iris_and_held_out_flowers_three(tmp_path):
    values = rehearse("hw2_em", "choosing_k", tmp_path).values
    assert list(np.argsort(values["bic"])[:2] + 1) == [2, 3]
    assert np.argmax(values["held_out"]) + 1 == 3
