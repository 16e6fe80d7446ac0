"""hw3_pca's experiments show what they claim. `rehearse` fails on any claim that is not seen."""

import numpy as np
import pytest
from matplotlib.image import imsave

from tightbound.lab import BadFile
from tightbound.release.rehearsal import rehearse


def test_the_gap_finds_planted_factors_and_held_out_error_does_not(tmp_path):
    values = rehearse("hw3_pca", "scree", tmp_path).values
    assert values["four factors"]["by_gap"] == 4
    assert values["four factors"]["gap"] > 3 * values["digits"]["gap"]
    assert np.argmin(values["errors"]) == 29


def test_digits_are_rebuilt_as_well_as_the_shares_promise(tmp_path):
    values = rehearse("hw3_pca", "eigen_images", tmp_path).values
    dropped = 1 - np.cumsum(values["shares"])[[1, 4, 9, 19, 39]]
    assert values["errors"] == pytest.approx(dropped, abs=0.02)


def test_denoising_is_best_at_a_middling_k(tmp_path):
    values = rehearse("hw3_pca", "denoising", tmp_path).values
    errors = values["errors"]
    assert errors[64] == pytest.approx(0.12, abs=0.002)
    assert errors[values["best"]] < 0.8 * min(errors[1], errors[64])


def test_denoising_takes_a_photo_of_any_ordinary_size(tmp_path):
    rows, columns = np.mgrid[:67, :93]
    imsave(tmp_path / "waves.png", np.sin(rows / 5) * np.cos(columns / 7), cmap="gray")
    values = rehearse("hw3_pca", "denoising", tmp_path, tmp_path / "waves.png").values
    assert values["errors"][values["best"]] < 0.05


def test_denoising_refuses_a_sliver(tmp_path):
    imsave(tmp_path / "sliver.png", np.eye(6, 200))
    with pytest.raises(BadFile, match="too small or too narrow"):
        rehearse("hw3_pca", "denoising", tmp_path, tmp_path / "sliver.png")


def test_standardising_helps_the_wines_and_hurts_the_sensors(tmp_path):
    agreement = rehearse("hw3_pca", "standardising", tmp_path).values["agreement"]
    assert agreement["wines", "raw"] < 0.8 < 0.9 < agreement["wines", "standardised"]
    assert agreement["sensors", "standardised"] < 0.6 < 0.9 < agreement["sensors", "raw"]


def test_close_eigenvalues_free_the_axes_but_not_the_plane(tmp_path):
    values = rehearse("hw3_pca", "close_eigenvalues", tmp_path).values
    assert values["axis"]["close"] > 10 * values["plane"]["close"]
    left = values["left"]["far apart"]
    assert left[-1] / left[-2] == pytest.approx(3 / 9)


def test_a_linear_autoencoder_sinks_to_pcas_error(tmp_path):
    values = rehearse("hw3_pca", "autoencoder", tmp_path).values
    excess = np.array(values["errors"]) - values["least"]
    assert excess[0] > 1 and 0 < excess[-1] < 1e-3
