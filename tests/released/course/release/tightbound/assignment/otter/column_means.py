from otter.test_files import test_case

OK_FORMAT = False
name = "column_means"


@test_case(name="public checks", success_message="Hidden checks remain, on other inputs.")
def public_checks(env):
    from tightbound.student.kernel import check

    check(name, env)
