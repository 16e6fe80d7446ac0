"""Each experiment of hw6_vae shows what it claims. `rehearse` fails unless every claim holds."""

import runpy

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from tightbound.course.files import BUNDLED
from tightbound.release.rehearsal import rehearse


def test_latent_map_groups_digits_that_it_never_saw(tmp_path):
    values = rehearse("hw6_vae", "latent_map", tmp_path).values
    assert np.all(np.diff(values["history"][::5]) > 0)
    assert values["held_out"] > values["baseline"] + 40
    assert values["alike"] > 0.65


def test_probe_favours_the_vae_where_the_code_is_short(tmp_path):
    values = rehearse("hw6_vae", "probe", tmp_path).values
    assert np.all(np.subtract(values["VAE"], values["PCA"])[:2] > 0.02)
    assert max(values["VAE"]) < values["pixels"]


def test_linear_vae_climbs_to_ppca_from_below(tmp_path):
    values = rehearse("hw6_vae", "linear_vae", tmp_path).values
    gaps = values["ceiling"] - np.array(values["bounds"])
    assert gaps[0] > 10 and 0 < gaps[-1] < 0.05
    assert values["cosines"].min() > 0.98


def test_matching_views_finds_what_pca_drops(tmp_path):
    accuracy = rehearse("hw6_vae", "matching_views", tmp_path).values["accuracy"]
    assert accuracy["PCA"] < 0.35 and accuracy["matching views"] > 0.97


def test_the_token_models_learn_the_grammar(tmp_path):
    values = rehearse("hw6_vae", "tiny_language", tmp_path).values
    assert values["learned"] == pytest.approx(values["truth"], abs=0.15)
    assert 0 < values["losses"]["masked"][-1] < values["losses"]["next token"][-1]


def test_the_provided_network_backpropagates_correctly():
    rng = np.random.default_rng(0)
    experiments = runpy.run_path(str(BUNDLED / "assignments/hw6_vae/experiments.py"))
    network = experiments["Network"]([3, 4, 2], rng)
    X, upstream = rng.normal(size=(5, 3)), rng.normal(size=(5, 2))
    network.forward(X)
    of_input, of_parameters = network.backward(upstream)
    for array, gradient in zip([X, *network.parameters], [of_input, *of_parameters], strict=True):

        def output(flat, array=array):
            array.flat = flat
            return np.sum(upstream * network.forward(X))

        assert gradient.ravel() == pytest.approx(approx_fprime(array.flatten(), output), abs=1e-5)
