"""Each experiment of hw5_ica shows what it claims, whichever whitening the student chose."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.io import wavfile

from tightbound.lab import BadFile
from tightbound.release.rehearsal import rehearse

EXPERIMENTS = Path(__file__).parents[2] / "assignments" / "hw5_ica" / "experiments.py"
WHITENINGS = {
    "PCA": lambda values, U: (U / np.sqrt(values)).T,
    "ZCA": lambda values, U: (U / np.sqrt(values)) @ U.T,
    "Cholesky": lambda values, U: np.linalg.inv(np.linalg.cholesky((U * values) @ U.T)),
    "Cholesky of the inverse": lambda values, U: np.linalg.cholesky((U / values) @ U.T).T,
}


@pytest.fixture(scope="module")
def experiments():
    return runpy.run_path(str(EXPERIMENTS))


def record(path, seed, rate=22_050, seconds=2):
    """Bursts of noise, in stereo."""
    rng = np.random.default_rng(seed)
    bursts = np.repeat(rng.uniform(size=10 * seconds) ** 3, rate // 10)
    samples = 6000 * bursts * rng.normal(size=len(bursts))
    wavfile.write(path, rate, np.column_stack([samples, samples]).astype(np.int16))
    return path


def test_the_written_files_hold_the_separated_voices(tmp_path):
    rehearse("hw5_ica", "cocktail_party", tmp_path)

    def heard(name):
        return [wavfile.read(tmp_path / f"cocktail_party-{name}-{i}.wav")[1] for i in (1, 2, 3)]

    def matches(name):
        return np.abs(np.corrcoef(heard(name), heard("guest"))[:3, 3:]).max(axis=0)

    assert matches("microphone").max() < 0.9
    assert matches("unmixed").min() > 0.999


@pytest.mark.parametrize("count", [1, 3])
def test_own_recordings_join_the_party(tmp_path, count):
    files = [record(tmp_path / f"{i}.wav", seed=i, seconds=2 + i) for i in range(count)]
    values = rehearse("hw5_ica", "cocktail_party", tmp_path, *files).values
    assert values["after"].min() > 0.99
    # The shortest recording is played in a loop.
    first = values["S"][:, 0]
    assert np.array_equal(first[:32_000], first[32_000:64_000])


def test_steady_tones_are_named_and_get_the_rule_that_suits_them(tmp_path, capsys):
    files = [tmp_path / "hum.wav", tmp_path / "whistle.wav"]
    for path, hertz in zip(files, (110.3, 987.7), strict=True):
        wavfile.write(path, 8000, np.sin(2 * np.pi * hertz * np.arange(48_000) / 8000))
    values = rehearse("hw5_ica", "cocktail_party", tmp_path, *files).values
    assert values["after"].min() > 0.99
    assert re.findall(r"Guest (\d) is sub-Gaussian", capsys.readouterr().out) == ["1", "2"]


@pytest.mark.parametrize(("count", "reason"), [(2, "nearly the same"), (4, "room for 3")])
def test_unusable_recordings_are_refused(tmp_path, count, reason):
    with pytest.raises(BadFile, match=reason):
        rehearse("hw5_ica", "cocktail_party", tmp_path, *count * [record(tmp_path / "a.wav", 0)])


def test_whitening_leaves_a_rotation_that_fastica_finds(tmp_path):
    values = rehearse("hw5_ica", "whitening_alone", tmp_path).values
    assert values["whitened"].max() < 0.85
    assert values["rotated"].min() > 0.995


@pytest.mark.parametrize("whitening", WHITENINGS)
@pytest.mark.parametrize("mixing", ["ROOM", "PAIR"])
def test_no_usual_whitening_unmixes(experiments, mixing, whitening):
    A = experiments[mixing]
    K = WHITENINGS[whitening](*np.linalg.eigh(A @ A.T))
    assert np.allclose(K @ A @ A.T @ K.T, np.eye(len(A)))
    assert np.abs(K @ A).max() < 0.85


def test_likelihood_against_angle_has_the_handouts_figures(tmp_path):
    curves = rehearse("hw5_ica", "angle", tmp_path).values
    ends_and_middles = np.array([curve[[0, len(curve) // 2]] for curve in curves.values()])
    due = np.array([[-2.74, -2.79], [-2.86, -2.86], [-2.96, -2.90]])
    assert ends_and_middles == pytest.approx(due, abs=0.01)


def test_natural_gradient_wins_the_race(tmp_path):
    climbs = rehearse("hw5_ica", "race", tmp_path).values
    assert climbs["natural"][30] > climbs["stochastic"].max() > climbs["plain"].max()


def test_sigmoid_mixes_the_waves_evenly(tmp_path):
    values = rehearse("hw5_ica", "sine_and_sawtooth", tmp_path).values
    assert values["sigmoid"] == pytest.approx([0.71, 0.71], abs=0.03)
    assert values["extended"].min() > 0.999


def test_gaussian_fits_scatter(tmp_path):
    errors = rehearse("hw5_ica", "two_gaussians", tmp_path).values["errors"]
    assert np.all(errors["Gaussian"] > 3 * errors["Laplace"])
