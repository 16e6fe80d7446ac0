"""Each experiment of hw1_kmeans shows what it claims. `rehearse` asserts the printed claims."""

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import silhouette_score

from tightbound.lab import BadFile
from tightbound.release.rehearsal import rehearse


def values_of(name, out, *files):
    return rehearse("hw1_kmeans", name, out, *files).values


def test_kmeans_plusplus_escapes_most_local_optima(tmp_path):
    values = values_of("local_optima", tmp_path)
    assert values["found"]["uniform"] < 0.5 < values["found"]["k-means++"] < 1
    assert values["restarted_J"] == pytest.approx(values["best_J"])


def test_the_silhouette_is_scikit_learns(tmp_path):
    values = values_of("elbow_and_silhouette", tmp_path)
    theirs = silhouette_score(values["X"], values["labels"])
    assert values["silhouettes"].max() == pytest.approx(theirs)


def test_the_strips_match_the_model_answer(tmp_path):
    values, length, gap = values_of("strips", tmp_path), 12, 2
    assert values["true_J"] / values["n"] == pytest.approx(length**2 / 12, rel=0.15)
    assert values["J"] / values["n"] == pytest.approx(length**2 / 48 + gap**2 / 4, rel=0.15)


def test_shares_go_from_soft_to_hard(tmp_path):
    gaps = values_of("hardening", tmp_path)["gaps"]
    assert gaps[0] > 0.25
    assert gaps[-1] < 1e-3


def test_the_photo_gets_exactly_k_colours(tmp_path):
    assert values_of("quantise", tmp_path)["colours"] == [2, 4, 16]


def test_a_students_picture_may_have_fewer_colours_than_k(tmp_path):
    flag = np.repeat(255 * np.eye(3, dtype=np.uint8), 10, axis=0)[None].repeat(20, axis=0)
    Image.fromarray(flag).save(tmp_path / "my flag.png")
    values = values_of("quantise", tmp_path, tmp_path / "my flag.png")
    assert values["colours"] == [2, 3, 3]
    assert values["errors"][-1] == pytest.approx(0, abs=1e-6)


def test_a_file_that_is_no_photo_is_refused_by_name(tmp_path):
    (tmp_path / "notes.jpg").write_text("not a picture")
    with pytest.raises(BadFile, match="notes.jpg"):
        values_of("quantise", tmp_path, tmp_path / "notes.jpg")
