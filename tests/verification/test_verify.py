"""`tightbound verify` fails for each way in which a course can be unsound."""

from support import copy_course, edit, tightbound


def test_each_flaw_is_reported(tmp_path):
    course = copy_course(tmp_path, cpu_seconds=10)
    edit(course / "student_template/hw2_em.py", "max_iter: int = 100", "max_iter: int = 50")
    edit(course / "student_template/hw2_em.py", "sc3_w1 = ...", "sc3_w1 = 3 / 7")
    edit(course / "solutions/written/hw2_em.yml", "points: 3", "points: 4")
    edit(course / "solutions/alternatives/hw2_em_loops.py", "EPS = 1e-10", "EPS = 1e-2")
    edit(course / "solutions/mistakes/hw2_em.py", "return phi * len(X),", "return phi,")
    edit(course / "solutions/equivalent/hw2_em.yml", "abs(history[-1] -", "abs(history[-9] -")
    edit(course / "autograder/hidden/hw2_em/test_bound.py", ', marks=pytest.mark.edge("k = 1")', "")
    run = tightbound("verify", "hw2_em", "--seeds", 0, cwd=course)
    assert run.returncode == 1
    for problem in (
        "fit_gmm takes (X, phi, mus, Sigmas, max_iter=50",
        "the template gets 1.5",
        "the rubric of covariance_update adds up to 9",
        "hw2_em_loops.py fails",
        "the mistake counts_not_shares loses no marks",
        "a mutant of fit_gmm survives",
        "is not a mutant of fit_gmm",
        "the constant answer 0 passes kl_divergence",
    ):
        assert problem in run.stdout
