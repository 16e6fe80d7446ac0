import numpy as np
import pytest

from tightbound.checks import expect, require

SHAPES = [
    pytest.param((14, 2, 3), id="d=2"),
    pytest.param((12, 3, 2), id="d=3"),
    pytest.param((11, 2, 4), id="k=4"),
    pytest.param((7, 1, 3), id="d=1", marks=pytest.mark.edge("d = 1")),
    pytest.param((9, 2, 1), id="k=1", marks=pytest.mark.edge("k = 1")),
]
TIGHT = pytest.mark.edge("a tight cluster", cause="small-variance-raised")


@pytest.fixture(params=SHAPES)
def data(request, weighted):
    return weighted(*request.param)


@pytest.fixture
def one_data(weighted):
    return weighted()


@pytest.fixture
def light(one_data):
    """The first component's responsibilities add up to less than one sample."""
    X, W = one_data
    W[:, 0] *= 0.3 / W[:, 0].sum()
    W[:, 1] += 1 - W.sum(axis=1)
    return X, W


@pytest.fixture
def faint(one_data):
    """The first component's responsibilities add up to 1e-3."""
    X, W = one_data
    W[:, 0] *= 1e-3 / W[:, 0].sum()
    W[:, 1] += 1 - W.sum(axis=1)
    return X, W


@pytest.fixture
def tight(narrow, one_data):
    """(X, W), in which one component has a narrow cluster to itself."""
    X, W = one_data
    cluster = narrow(6)
    W = np.block([[W, np.zeros((len(X), 1))], [np.zeros((6, 3)), np.ones((6, 1))]])
    return np.vstack([X - X.mean(axis=0) + cluster.mean(axis=0), cluster]), W


@pytest.fixture
def start(climb):
    return climb(rounds=1)


def require_a_mixture(phi, Sigmas):
    expect(phi.sum(), "The sum of phi").close_to(1)
    expect(Sigmas, "Sigmas, against its transpose,").close_to(Sigmas.transpose(0, 2, 1))
    require(np.linalg.eigvalsh(Sigmas) > 0, "A covariance is not positive definite.")


def test_m_step__is_weighted_maximum_likelihood(student, reference, data):
    expect(student.m_step(*data)).close_to(reference.m_step(*data))


@pytest.mark.edge("a component with little weight")
def test_m_step__light_component(student, reference, light):
    expect(student.m_step(*light)).close_to(reference.m_step(*light))


@pytest.mark.edge("a component with almost no weight")
def test_m_step__faint_component(student, reference, faint):
    got, want = student.m_step(*faint), reference.m_step(*faint)
    expect(got.phi, "phi").close_to(want.phi)
    expect(got.mus, "mus").close_to(want.mus)
    # A guard may be added before the division by the weight.
    expect(got.Sigmas, "Sigmas").close_to(want.Sigmas, atol=3e-3)


@TIGHT
def test_m_step__tight_cluster(student, reference, tight):
    expect(student.m_step(*tight)).close_to(reference.m_step(*tight), atol=4e-6)


@pytest.mark.invariant
def test_m_step__gives_a_valid_mixture(student, one_data):
    phi, _, Sigmas = student.m_step(*one_data)
    require_a_mixture(phi, Sigmas)


@pytest.mark.invariant
def test_m_step__lifts_the_bound_and_the_likelihood(student, reference, start):
    X, W = start[0], reference.e_step(*start)
    moved = student.m_step(X, W)
    bound = reference.elbo(reference.log_joint(X, *moved), W)
    expect(bound, "The bound after your step").at_least(reference.log_likelihood(*start))
    expect(reference.log_likelihood(X, *moved), "The likelihood after your step").at_least(bound)


def test_m_step_map__adds_the_penalty(student, reference, data, rng):
    lam = rng.uniform(1.4, 3.5)
    expect(student.m_step_map(*data, lam)).close_to(reference.m_step_map(*data, lam))


@pytest.mark.edge("a component with little weight")
def test_m_step_map__light_component(student, reference, light):
    expect(student.m_step_map(*light, 0.4)).close_to(reference.m_step_map(*light, 0.4))


@pytest.mark.edge("lam = 0")
def test_m_step_map__is_m_step_without_a_penalty(student, reference, one_data):
    expect(student.m_step_map(*one_data, 0.0)).close_to(reference.m_step(*one_data))


@TIGHT
def test_m_step_map__tight_cluster(student, reference, tight):
    args = *tight, 3e-6
    expect(student.m_step_map(*args)).close_to(reference.m_step_map(*args), atol=4e-6)


@pytest.mark.invariant
def test_m_step_map__never_lowers_the_penalised_objective(student, reference, start):
    X, *parameters = start
    lam = 0.6

    def objective(phi, mus, Sigmas):
        penalty = np.trace(np.linalg.inv(Sigmas), axis1=1, axis2=2).sum()
        return reference.log_likelihood(X, phi, mus, Sigmas) - lam / 2 * penalty

    for _ in range(3):
        before = objective(*parameters)
        parameters = student.m_step_map(X, reference.e_step(X, *parameters), lam)
        require_a_mixture(parameters.phi, parameters.Sigmas)
        expect(objective(*parameters), "The penalised objective after your step").at_least(before)
