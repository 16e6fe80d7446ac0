"""project, reconstruct, reconstruction_error and explained_variance_ratio."""

import numpy as np
import pytest

from tightbound.checks import expect, require_unrounded

SIZES = [
    pytest.param((9, 5, 3), id="3 of 5"),
    pytest.param((12, 4, 2), id="2 of 4"),
    pytest.param((6, 8, 4), id="4 of 8"),
    pytest.param((7, 3, 1), id="k=1", marks=pytest.mark.edge("k = 1")),
    pytest.param((5, 1, 1), id="d=1", marks=pytest.mark.edge("d = 1")),
    pytest.param((8, 4, 4), id="k=d", marks=pytest.mark.edge("k = d")),
]


@pytest.fixture(params=SIZES)
def foreign(request, cloud, directions):
    """X, with a mean and components that are not its own."""
    n, d, k = request.param
    X, basis = cloud(n, d), directions(d, d)
    components = basis[:k]
    # Neither ascending nor descending where k > 2, so that sorting shows.
    order = np.roll(np.argsort(-(X @ components.T).var(axis=0)), 1)
    # The mean is off along every direction, kept or dropped.
    return X, X.mean(axis=0) + np.linspace(1.2, 2.1, d) @ basis, components[order]


@pytest.fixture
def coordinates(rng, foreign):
    X, mean, components = foreign
    return rng.uniform(-2, 5, (len(X), len(components))), mean, components


@pytest.fixture
def one_sample(far_point, directions):
    return far_point(5)[None], far_point(5), directions(2, 5)


@pytest.fixture
def fitted(cloud, reference):
    """X, its mean, and all of its components and variances."""
    X = cloud(13, 6)
    return X, X.mean(axis=0), *reference.pca_eig(X, 6)


@pytest.fixture
def tilted(directions):
    return directions(2, 6)


def test_project__coordinates_about_the_given_mean(student, reference, foreign):
    expect(student.project(*foreign)).close_to(reference.project(*foreign))


@pytest.mark.edge("a single sample")
def test_project__a_single_sample(student, reference, one_sample):
    expect(student.project(*one_sample)).close_to(reference.project(*one_sample))


@pytest.mark.edge("a given mean of 0")
def test_project__about_the_origin(student, reference, fitted, tilted):
    args = fitted[0], np.zeros(6), tilted
    expect(student.project(*args)).close_to(reference.project(*args))


@pytest.mark.invariant
def test_project__principal_coordinates_are_uncorrelated(student, fitted):
    X, mean, components, variances = fitted
    Z = student.project(X, mean, components[:3])
    expect(Z.T @ Z / len(Z), "Z^T Z / n").close_to(np.diag(variances[:3]), atol=1e-4)


def test_reconstruct__points_in_the_space_of_the_data(student, reference, coordinates):
    expect(student.reconstruct(*coordinates)).close_to(reference.reconstruct(*coordinates))


@pytest.mark.edge("a single sample")
def test_reconstruct__a_single_sample(student, reference, one_sample):
    args = reference.project(*one_sample), *one_sample[1:]
    expect(student.reconstruct(*args)).close_to(reference.reconstruct(*args))


@pytest.mark.invariant
def test_reconstruct__all_components_give_the_data_back(student, reference, fitted):
    X, mean, components, _ = fitted
    Z = reference.project(X, mean, components)
    expect(student.reconstruct(Z, mean, components)).close_to(X)


def test_reconstruction_error__mean_squared_residual(student, reference, foreign):
    got = student.reconstruction_error(*foreign)
    expect(got).close_to(reference.reconstruction_error(*foreign))


@pytest.mark.edge("a single sample")
def test_reconstruction_error__a_single_sample(student, reference, one_sample):
    got = student.reconstruction_error(*one_sample)
    expect(got).close_to(reference.reconstruction_error(*one_sample))


@pytest.mark.edge("a small error")
def test_reconstruction_error__works_in_a_large_unit(student, reference, fitted, tilted):
    calls = [(fitted[0] / unit, fitted[1] / unit, tilted) for unit in (60, 7)]
    got = [student.reconstruction_error(*args) for args in calls]
    expect(got).close_to([reference.reconstruction_error(*args) for args in calls])
    require_unrounded(got)


@pytest.mark.invariant
def test_reconstruction_error__is_the_sum_of_the_dropped_eigenvalues(student, fitted):
    X, mean, components, variances = fitted
    for k in (2, 5):
        expect(student.reconstruction_error(X, mean, components[:k])).close_to(variances[k:].sum())


@pytest.mark.invariant
def test_reconstruction_error__adds_to_the_projected_variance_to_give_the_trace(
    student, fitted, tilted
):
    X, mean, _, variances = fitted
    total = student.reconstruction_error(X, mean, tilted) + (X @ tilted.T).var(axis=0).sum()
    expect(total, "The error plus the projected variance").close_to(variances.sum())


def test_explained_variance_ratio__along_any_orthonormal_rows(student, reference, foreign):
    X, _, components = foreign
    got = student.explained_variance_ratio(X, components)
    expect(got).close_to(reference.explained_variance_ratio(X, components))


@pytest.mark.edge("very large or very small variances")
def test_explained_variance_ratio__works_in_any_unit(student, reference, fitted, tilted):
    X = fitted[0]
    want = reference.explained_variance_ratio(X, tilted)
    got = student.explained_variance_ratio(X * 1e4, tilted)
    expect(got).close_to(want)
    require_unrounded(got)
    # At a total variance of 3e-4, an allowed guard moves a share by less than 0.01.
    small = X * np.sqrt(3e-4 / X.var(axis=0).sum())
    expect(student.explained_variance_ratio(small, tilted)).close_to(want, atol=0.015)


@pytest.mark.invariant
def test_explained_variance_ratio__eigenvectors_get_their_eigenvalues_share(student, fitted):
    X, _, components, variances = fitted
    expect(student.explained_variance_ratio(X, components)).close_to(variances / variances.sum())


@pytest.mark.invariant
def test_explained_variance_ratio__a_shift_changes_nothing(student, reference, fitted, tilted):
    X = fitted[0]
    got = student.explained_variance_ratio(X + [40, -75, 0, 12, 90, -30], tilted)
    expect(got).close_to(reference.explained_variance_ratio(X, tilted))
