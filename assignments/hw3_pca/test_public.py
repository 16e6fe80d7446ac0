"""Public checks for hw3_pca: the handout's four cars, and a small cloud in four dimensions."""

import numpy as np
import pytest

from tightbound.checks import expect, require

CARS = np.array([[27.0, 32.0], [26.0, 33.0], [23.0, 30.0], [24.0, 29.0]])
CARS_MEAN = np.array([25.0, 31.0])
CARS_SIGMA = np.array([[2.5, 2.0], [2.0, 2.5]])
CARS_AXES = np.array([[1.0, 1.0], [1.0, -1.0]]) / np.sqrt(2)
CARS_Z = np.array([[3.0], [3.0], [-3.0], [-3.0]]) / np.sqrt(2)
AT_0 = np.array([[1.0, 0.0]])
AT_30 = np.array([[np.sqrt(3), 1.0]]) / 2

CLOUD = np.array(
    [
        [4.1, -2.0, 7.5, 3.2],
        [6.3, -4.4, 5.1, 2.0],
        [2.2, -3.1, 9.0, 6.4],
        [5.0, -0.6, 4.2, 4.9],
        [7.4, -5.2, 8.3, 1.1],
        [3.5, -1.3, 3.6, 3.0],
        [4.8, -6.0, 6.9, 5.7],
    ]
)
OTHER_MEAN = np.array([3.0, -1.0, 8.0, 2.5])
ROWS = np.array([[2.0, 4.0, 5.0, 6.0], [4.0, -2.0, 6.0, -5.0], [-6.0, -5.0, 4.0, 2.0]]) / 9
OTHER_ROWS = np.array([[1.0, 2.0, 2.0, 4.0], [2.0, -4.0, -1.0, 2.0]]) / 5
SPECTRUM = np.array([40.0, 22.0, 15.0, 11.0, 4.0, 3.5, 2.5, 2.0])
FIGURES = {"atol": 1e-3}  # The handout rounds to three decimals.


def test_standardize__worked_example(student):
    scale = np.full(2, 1.5811)
    expect(student.standardize(CARS)).close_to(((CARS - CARS_MEAN) / scale, CARS_MEAN, scale))


def test_standardize__unequal_spreads(student, reference):
    expect(student.standardize(CLOUD)).close_to(reference.standardize(CLOUD))


@pytest.mark.hard
def test_standardize__a_column_of_equal_entries(student, reference):
    X = np.array([[1.0, 5.0], [2.0, 5.0], [6.0, 5.0]])
    expect(student.standardize(X)).close_to(reference.standardize(X))


@pytest.mark.hard
def test_standardize__equal_entries_whose_mean_is_rounded(student, reference):
    X = np.array([[1.0, 0.1, 97.1], [2.0, 0.1, 97.1], [6.0, 0.1, 97.1]])
    expect(student.standardize(X)).close_to(reference.standardize(X))


@pytest.mark.hard
def test_standardize__a_small_spread_is_still_scaled(student):
    scale = student.standardize(np.array([[1.0, 1.000001], [2.0, 1.000003], [6.0, 1.000008]])).scale
    message = "The second column varies a little, so its scale should be about 3e-6."
    require(scale[1] != 1, message, cause="small-spread-taken-for-constant")
    require(2e-6 < scale[1] < 2e-5, message)


def test_pca_eig__worked_example(student, forms):
    want = forms.pca_eig((CARS_AXES, np.array([4.5, 0.5])))
    expect(forms.pca_eig(student.pca_eig(CARS, 2))).close_to(want)


def test_pca_eig__a_change_of_unit_turns_the_first_direction(student):
    components, _ = student.pca_eig(CARS * [10, 1], 1)
    expect(components * np.sign(components[0, 0])).close_to([[0.997, 0.080]], **FIGURES)


def test_pca_eig__three_of_four(student, reference, forms):
    got, want = student.pca_eig(CLOUD, 3), reference.pca_eig(CLOUD, 3)
    expect(forms.pca_eig(got)).close_to(forms.pca_eig(want))


@pytest.mark.edge("d = 1")
def test_pca_eig__a_single_feature(student, forms):
    expect(forms.pca_eig(student.pca_eig(CARS[:, :1], 1))).close_to(([[1.0]], [2.5]))


def test_pca_svd__worked_example(student, forms):
    want = forms.pca_svd((CARS_AXES, np.array([4.5, 0.5])))
    expect(forms.pca_svd(student.pca_svd(CARS, 2))).close_to(want)


def test_pca_svd__three_of_four(student, reference, forms):
    got, want = student.pca_svd(CLOUD, 3), reference.pca_svd(CLOUD, 3)
    expect(forms.pca_svd(got)).close_to(forms.pca_svd(want))


@pytest.mark.edge("d > n")
def test_pca_svd__more_features_than_samples(student, reference, forms):
    got, want = student.pca_svd(CLOUD.T, 2), reference.pca_svd(CLOUD.T, 2)
    expect(forms.pca_svd(got)).close_to(forms.pca_svd(want))


@pytest.mark.hard(cause="small-variances-lost")
def test_pca_svd__singular_values_that_span_1e9(student):
    signs = np.array([[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]])
    X = signs @ np.array([[1e9, 2e9, 2e9], [4.0, 2.0, -4.0], [2.0, -2.0, 1.0]])
    expect(student.pca_svd(X, 3).variances, "variances").close_to([9e18, 36, 9], rtol=1e-3)


def test_project__worked_example(student):
    expect(student.project(CARS, CARS_MEAN, CARS_AXES[:1])).close_to(CARS_Z)


def test_project__about_another_mean(student, reference):
    args = CLOUD, OTHER_MEAN, ROWS
    expect(student.project(*args)).close_to(reference.project(*args))


def test_reconstruct__worked_example(student):
    got = student.reconstruct(CARS_Z, CARS_MEAN, CARS_AXES[:1])
    expect(got).close_to([[26.5, 32.5], [26.5, 32.5], [23.5, 29.5], [23.5, 29.5]])


def test_reconstruct__three_of_four(student, reference):
    args = CLOUD[:, :3], OTHER_MEAN, ROWS
    expect(student.reconstruct(*args)).close_to(reference.reconstruct(*args))


def test_reconstruction_error__worked_example(student):
    expect(student.reconstruction_error(CARS, CARS_MEAN, CARS_AXES[:1])).close_to(0.5)


def test_reconstruction_error__about_another_mean(student, reference):
    args = CLOUD, OTHER_MEAN, OTHER_ROWS
    expect(student.reconstruction_error(*args)).close_to(reference.reconstruction_error(*args))


def test_explained_variance_ratio__worked_example(student):
    got = [student.explained_variance_ratio(CARS, rows) for rows in (CARS_AXES, AT_0, AT_30)]
    expect(np.concatenate(got)).close_to([0.9, 0.1, 0.5, 0.846], **FIGURES)


def test_explained_variance_ratio__rows_that_are_not_eigenvectors(student, reference):
    got = student.explained_variance_ratio(CLOUD, ROWS)
    expect(got).close_to(reference.explained_variance_ratio(CLOUD, ROWS))


def test_choose_k__worked_example(student):
    got = [student.choose_k(np.array([4.5, 0.5]), threshold) for threshold in (0.8, 0.95)]
    expect(got, "k at the thresholds 0.8 and 0.95").close_to([1, 2])


def test_choose_k__a_longer_spectrum(student):
    got = [student.choose_k(SPECTRUM, threshold) for threshold in (0.3, 0.65, 0.87, 0.99)]
    expect(got, "k at the thresholds 0.3, 0.65, 0.87 and 0.99").close_to([1, 3, 4, 8])


@pytest.mark.edge("a share within or just beyond 1e-9 of the threshold")
def test_choose_k__the_slack_is_1e_minus_9(student):
    got = [student.choose_k(SPECTRUM, 0.88 + excess) for excess in (0.0, 4e-10, 2.5e-9)]
    expect(got, "k at 0.88, 0.88 + 4e-10 and 0.88 + 2.5e-9").close_to([4, 4, 5])


@pytest.mark.edge("threshold = 1")
def test_choose_k__threshold_of_1(student):
    expect(student.choose_k(np.array([0.7, 0.2, 0.1, 0.0]), 1.0)).close_to(3)


def test_choose_k_by_gap__worked_example(student):
    got = [student.choose_k_by_gap(variances) for variances in (np.array([4.5, 0.5]), SPECTRUM)]
    expect(got, "k for the cars and for the longer spectrum").close_to([1, 4])


def test_choose_k_by_gap__close_ratios(student):
    expect(student.choose_k_by_gap(np.array([21.0, 10.0, 9.0, 3.6, 3.0, 2.2]))).close_to(3)


@pytest.mark.edge("a gap at the end of the spectrum")
def test_choose_k_by_gap__the_last_ratio_counts(student):
    expect(student.choose_k_by_gap(np.array([9.0, 8.0, 4.0, 3.0, 0.5]))).close_to(4)


@pytest.mark.edge("a tie")
def test_choose_k_by_gap__smallest_k_on_a_tie(student):
    expect(student.choose_k_by_gap(np.array([3.0, 3.0, 3.0, 3.0]))).close_to(1)


def test_power_iteration__worked_example(student):
    got = student.power_iteration(CARS_SIGMA, AT_0[0], 1)
    expect(got).close_to(([0.781, 0.625], 4.451), **FIGURES)


def test_power_iteration__a_long_start_and_its_opposite(student, reference):
    Sigma = np.array([[4.0, 0.5, -0.3], [0.5, 3.0, 0.4], [-0.3, 0.4, 2.5]])
    v = np.array([1.0, -6.0, 3.0])
    got = [student.power_iteration(Sigma, start, 3) for start in (v, -v)]
    for result, start in zip(got, (v, -v), strict=True):
        expect(result).close_to(reference.power_iteration(Sigma, start, 3))


@pytest.mark.edge("n_iter = 1000")
def test_power_iteration__many_steps(student):
    expect(student.power_iteration(CARS_SIGMA, AT_0[0], 1000)).close_to((CARS_AXES[0], 4.5))


@pytest.mark.edge("a start that barely moves at first")
def test_power_iteration__does_not_stop_early(student):
    got = student.power_iteration(CARS_SIGMA, CARS_AXES[1] + 1e-12 * CARS_AXES[0], 40)
    expect(got).close_to((CARS_AXES[0], 4.5))


def test_subspace_cosines__worked_example(student):
    expect(student.subspace_cosines(CARS_AXES[:1], AT_30)).close_to([0.966], **FIGURES)


def test_subspace_cosines__two_planes(student, reference):
    args = ROWS[:2], OTHER_ROWS
    expect(student.subspace_cosines(*args)).close_to(reference.subspace_cosines(*args))
