"""Public checks for hw2_em: the handout's worked example, and a small mixture in the plane."""

import numpy as np
import pytest

from tightbound.checks import OVERFLOW, expect

LINE = np.array([[0.0], [1.0], [2.0], [5.0]])
WORKED = LINE, np.array([0.5, 0.5]), np.array([[1.0], [3.0]]), np.ones((2, 1, 1))
WORKED_W = np.array([[0.982, 0.018], [0.881, 0.119], [0.5, 0.5], [0.002, 0.998]])

PLANE = np.array(
    [[2.0, 3.5], [3.1, 4.2], [4.4, 3.0], [1.2, 2.1], [5.0, 5.3], [3.6, 1.9], [2.4, 5.0], [4.1, 4.4]]
)
PHI = np.array([0.5, 0.2, 0.3])
MUS = np.array([[2.5, 3.0], [4.0, 4.5], [3.5, 2.5]])
SIGMAS = np.array([[[2.0, 0.6], [0.6, 1.5]], [[1.2, -0.5], [-0.5, 2.4]], [[2.8, 0.9], [0.9, 1.7]]])
MIXTURE = PLANE, PHI, MUS, SIGMAS
W = 0.1 * np.array(
    [[5, 3, 2], [2, 5, 3], [1, 3, 6], [7, 1, 2], [2, 7, 1], [4, 1, 5], [6, 3, 1], [3, 4, 3]]
)
OUTLIER = np.array([[0.0], [1.0], [60.0]]), *WORKED[1:]
FIGURES = {"atol": 1e-3}  # The handout rounds to three decimals.


def test_log_gaussian__worked_example(student):
    got = student.log_gaussian(LINE, np.array([1.0]), np.array([[1.0]]))
    expect(got).close_to([-1.419, -0.919, -1.419, -8.919], **FIGURES)


def test_log_gaussian__tilted_covariance(student, reference):
    args = PLANE, MUS[0], SIGMAS[0]
    expect(student.log_gaussian(*args)).close_to(reference.log_gaussian(*args))


@pytest.mark.hard(cause=OVERFLOW)
def test_log_gaussian__far_from_the_mean(student, reference):
    args = OUTLIER[0], np.array([1.0]), np.array([[1.0]])
    expect(student.log_gaussian(*args)).close_to(reference.log_gaussian(*args))


def test_log_joint__worked_example(student, reference):
    expect(student.log_joint(*WORKED)).close_to(reference.log_joint(*WORKED))


def test_log_joint__unequal_weights(student, reference):
    expect(student.log_joint(*MIXTURE)).close_to(reference.log_joint(*MIXTURE))


def test_log_likelihood__worked_example(student):
    expect(student.log_likelihood(*WORKED)).close_to(-8.608, **FIGURES)


def test_log_likelihood__unequal_weights(student, reference):
    expect(student.log_likelihood(*MIXTURE)).close_to(reference.log_likelihood(*MIXTURE))


@pytest.mark.hard(cause=OVERFLOW)
def test_log_likelihood__far_outlier(student, reference):
    expect(student.log_likelihood(*OUTLIER)).close_to(reference.log_likelihood(*OUTLIER))


def test_e_step__worked_example(student):
    expect(student.e_step(*WORKED)).close_to(WORKED_W, **FIGURES)


def test_e_step__a_rare_component(student):
    got = student.e_step(LINE, np.array([1, 1000]) / 1001, *WORKED[2:])
    expect(got[2, 0], "The first responsibility at x = 2").close_to(0.001, atol=1e-4)


def test_e_step__unequal_weights(student, reference):
    expect(student.e_step(*MIXTURE)).close_to(reference.e_step(*MIXTURE))


@pytest.mark.hard(cause=OVERFLOW)
def test_e_step__far_outlier(student, reference):
    expect(student.e_step(*OUTLIER)).close_to(reference.e_step(*OUTLIER))


@pytest.mark.parametrize(("q", "bound"), [(0.5, -1.9189), (0.9, -1.4870), (0.880797, -1.4852)])
def test_elbo__worked_example(student, q, bound):
    log_p = np.array([[-1.612086, -3.612086]])
    expect(student.elbo(log_p, np.array([[q, 1 - q]]))).close_to(bound, atol=1e-4)


def test_elbo__several_samples(student, reference):
    log_p = np.log(W[::-1]) - PLANE[:, :1]
    expect(student.elbo(log_p, W)).close_to(reference.elbo(log_p, W))


@pytest.mark.hard
def test_elbo__zeros_in_q(student, reference):
    args = np.array([[-1.0, -2.0], [-3.0, -0.5]]), np.array([[1.0, 0.0], [0.4, 0.6]])
    expect(student.elbo(*args)).close_to(reference.elbo(*args))


def test_kl_divergence__worked_example(student):
    got = student.kl_divergence(np.array([[0.5, 0.5]]), np.array([[0.880797, 0.119203]]))
    expect(got).close_to(1.9189 - 1.4852, **FIGURES)


def test_kl_divergence__several_samples(student, reference):
    expect(student.kl_divergence(W, W[::-1])).close_to(reference.kl_divergence(W, W[::-1]))


@pytest.mark.hard
def test_kl_divergence__zeros_in_both(student, reference):
    args = np.array([[0.7, 0.3, 0.0]]), np.array([[0.2, 0.8, 0.0]])
    expect(student.kl_divergence(*args)).close_to(reference.kl_divergence(*args))


def test_m_step__worked_example(student):
    figures = [0.591, 0.409], [[0.800], [3.736]], [[[0.603]], [[2.596]]]
    expect(student.m_step(LINE, WORKED_W)).close_to(figures, atol=1e-2)


def test_m_step__in_the_plane(student, reference):
    expect(student.m_step(PLANE, W)).close_to(reference.m_step(PLANE, W))


@pytest.mark.edge("a tight cluster", cause="small-variance-raised")
def test_m_step__tight_cluster(student, reference):
    args = PLANE / 1000, W
    expect(student.m_step(*args)).close_to(reference.m_step(*args), atol=3e-6)


def test_m_step_map__worked_example(student, reference):
    args = LINE, WORKED_W, 2.0
    expect(student.m_step_map(*args)).close_to(reference.m_step_map(*args))


def test_m_step_map__in_the_plane(student, reference):
    expect(student.m_step_map(PLANE, W, 0.7)).close_to(reference.m_step_map(PLANE, W, 0.7))


def test_fit_gmm__worked_example(student):
    figures = [0.591, 0.409], [[0.800], [3.736]], [[[0.603]], [[2.596]]], [-8.608, -7.335]
    expect(student.fit_gmm(*WORKED, max_iter=1)).close_to(figures, **FIGURES)


def test_fit_gmm__two_rounds(student, reference):
    expect(student.fit_gmm(*MIXTURE, max_iter=2)).close_to(reference.fit_gmm(*MIXTURE, max_iter=2))


def test_fit_gmm__stops_at_tol(student, reference):
    options = {"max_iter": 4, "tol": 0.5}
    expect(student.fit_gmm(*WORKED, **options)).close_to(reference.fit_gmm(*WORKED, **options))


def test_bic__worked_example(student):
    expect(student.bic(*WORKED)).close_to(2 * 8.608 + 5 * np.log(4), atol=2e-3)


def test_bic__in_the_plane(student, reference):
    expect(student.bic(*MIXTURE)).close_to(reference.bic(*MIXTURE))
