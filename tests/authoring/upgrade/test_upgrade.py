"""A small kit changes its bundled files after `init`, as a later release would."""

import os
import shutil
from importlib import metadata

import pytest
from support import edit, tightbound, write_files

from tightbound.authoring.courses import start_course
from tightbound.authoring.upgrade import snapshots, transaction
from tightbound.authoring.upgrade.changes import waiting_fixes
from tightbound.authoring.upgrade.originals import RECORD
from tightbound.authoring.upgrade.plan import carry_out, plan_upgrade
from tightbound.commands import upgrade as commands
from tightbound.course.files import Course
from tightbound.errors import TightboundError

REFERENCE, STUB, CHECKS = (
    "solutions/hw.py",
    "student_template/hw.py",
    "autograder/hidden/hw/test_a.py",
)
NEW_CHECKS, HANDOUT = "autograder/hidden/hw/test_b.py", "assignments/hw/handout.md"
CHECK = """from tightbound.checks import expect


def test_twice__{}(student, reference):
    expect(student.twice({})).close_to({})
"""
KIT = {
    "grading.yml": "version: 1\nseed: 229\nassignments:\n  hw:\n    title: T\n"
    "    questions:\n      twice: 4\n",
    REFERENCE: "def twice(x):\n    return 2 * x\n",
    STUB: 'def twice(x):\n    """Doubles x."""\n    raise NotImplementedError\n',
    CHECKS: CHECK.format("ordinary", 7.5, "reference.twice(7.5)"),
    HANDOUT: "Welcome.\n\nRead this.\n\n::: task twice\nDouble it.\n:::\n",
    "assignments/hw/test_public.py": CHECK.format("example", 1.5, 3.0),
    "student_template/README.md": "Start here.\n",
    "student_template/requirements.txt": "numpy\n",
}
STRICTER = {NEW_CHECKS: CHECK.format("negative", -4.5, -9.0)}


@pytest.fixture
def kit(tmp_path, monkeypatch):
    """Changes the bundled files. None deletes one."""

    def change(files):
        write_files(tmp_path / "kit", {name: text for name, text in files.items() if text})
        for name in (name for name, text in files.items() if not text):
            (tmp_path / "kit" / name).unlink()
        snapshots.bundled.cache_clear()

    monkeypatch.setattr(snapshots, "BUNDLED", tmp_path / "kit")
    change(KIT)
    yield change
    snapshots.bundled.cache_clear()


@pytest.fixture
def root(kit, tmp_path):
    start_course(tmp_path / "course")
    return tmp_path / "course"


@pytest.fixture
def upgrade(root, capsys):
    def run(**options):
        commands.upgrade(course=root, **options)
        return capsys.readouterr().out

    return run


def everything_in(root):
    files = (path for path in root.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def is_waiting(root):
    return bool(waiting_fixes(Course.find(root).assignment("hw")))


def test_a_dry_run_and_a_second_run_write_nothing(kit, root, upgrade):
    before = everything_in(root)
    assert upgrade() == "The course is up to date.\n" and not is_waiting(root)
    kit(STRICTER | {CHECKS: None})
    shown = upgrade(dry_run=True)
    assert f"added    {NEW_CHECKS}" in shown and f"removed  {CHECKS}" in shown
    assert "Scores may move in: hw." in shown
    assert everything_in(root) == before and is_waiting(root)
    upgrade()
    after = everything_in(root)
    assert NEW_CHECKS in after and CHECKS not in after and not is_waiting(root)
    (backup,) = root.glob(f".tightbound/backups/*/{CHECKS}")
    assert backup.read_text() == KIT[CHECKS]
    assert upgrade() == "The course is up to date.\n" and everything_in(root) == after


def test_edits_survive_one_upgrade_after_another(kit, root, upgrade):
    (root / HANDOUT).write_bytes(b"\xef\xbb\xbf" + KIT[HANDOUT].replace("Welcome", "Olá").encode())
    for task in ("Double x.", "Return 2x."):
        kit({HANDOUT: KIT[HANDOUT].replace("Double it.", task)})
        assert not is_waiting(root)
        assert "No score moves." in upgrade()
        assert (root / HANDOUT).read_text(
            "utf-8"
        ) == f"Olá.\n\nRead this.\n\n::: task twice\n{task}\n:::\n"


def test_a_conflict_in_the_handout_holds_back_only_the_handout(kit, root, upgrade):
    edit(root / HANDOUT, "Welcome.", "Hello, class.")
    mine = (root / HANDOUT).read_text()
    kit(STRICTER | {HANDOUT: KIT[HANDOUT].replace("Welcome.", "Greetings.")})
    for _ in range(2):
        assert "Hello, class.\n    =======\n    Greetings." in upgrade()
    assert (root / NEW_CHECKS).exists() and (root / HANDOUT).read_text() == mine
    assert "<<<<<<< yours" in (root / ".tightbound/conflicts" / HANDOUT).read_text()
    upgrade(keep=[root / HANDOUT])
    assert upgrade() == "The course is up to date.\n" and (root / HANDOUT).read_text() == mine
    assert not (root / ".tightbound/conflicts" / HANDOUT).exists()


def test_a_conflict_in_the_stub_holds_back_the_whole_assignment(kit, root, upgrade):
    edit(root / STUB, "Doubles x.", "Doubles a positive x.")
    kit(STRICTER | {STUB: KIT[STUB].replace("Doubles x.", "Doubles any x.")})
    kit({"student_template/README.md": "Begin here.\n"})
    assert "hw stays as it is" in upgrade()
    assert not (root / NEW_CHECKS).exists() and is_waiting(root)
    assert (root / "student_template/README.md").read_text() == "Begin here.\n"
    assert "hw is upgraded." in upgrade(keep=[root / STUB])
    assert "positive" in (root / STUB).read_text() and not is_waiting(root)


@pytest.mark.parametrize(
    ("path", "said"),
    [(REFERENCE, "would not work"), ("solutions/alternatives/hw_ours.py", "would lose marks")],
)
def test_new_checks_wait_if_your_right_answer_fails_them(kit, root, upgrade, path, said):
    write_files(root, {path: "def twice(x):\n    return 2 * abs(x)\n"})
    kit(STRICTER)
    before = everything_in(root)
    assert said in upgrade() and everything_in(root) == before
    upgrade(keep=[root / NEW_CHECKS])
    assert not (root / NEW_CHECKS).exists() and not is_waiting(root)


@pytest.mark.parametrize(("value", "is_upgraded"), [("6.5", True), ("0.0", False)])
def test_an_old_check_stays_beside_new_ones_only_if_verify_passes(
    kit, root, upgrade, value, is_upgraded
):
    mine = KIT[CHECKS].replace("7.5", value)  # The constant answer 0 passes at 0.
    write_files(root, {CHECKS: mine})
    kit(STRICTER | {CHECKS: KIT[CHECKS].replace("7.5", "8.5")})
    upgrade()
    assert (root / NEW_CHECKS).exists() == is_upgraded
    assert (root / CHECKS).read_text() == mine and is_waiting(root)


def test_no_file_of_yours_is_overwritten_or_removed(kit, root, upgrade):
    mine = {
        "student_template/README.md": "Start here.\nCaf\xe9\n".encode("cp1252"),
        "student_template/requirements.txt": b"numpy\npandas\n",
        "student_template/notes.md": b"Ours.\n",
    }
    write_files(root, mine)
    kit({"student_template/README.md": "# Hi\n\nStart here.\n"})
    kit({"student_template/requirements.txt": None, "student_template/notes.md": "The kit's.\n"})
    assert upgrade().count("conflict ") == 3
    assert mine.items() <= everything_in(root).items()


def test_what_you_deleted_or_left_out_stays_so(kit, root, upgrade):
    shutil.rmtree(root / "assignments/hw")
    kit({HANDOUT: "New.\n", "assignments/hw/small_cases.py": "CASES = {}\n"})
    assert "up to date" in upgrade() and not (root / "assignments/hw").exists()
    settings = (root / "grading.yml").read_text()
    edit(root / "grading.yml", "  hw:", "  ours:")
    kit(STRICTER)
    assert "as grading.yml lacks them: hw." in upgrade() and not (root / NEW_CHECKS).exists()
    (root / "grading.yml").write_text(settings)
    assert is_waiting(root)
    (root / REFERENCE).unlink()
    assert "up to date" in upgrade() and not (root / NEW_CHECKS).exists()


def test_a_new_setting_is_shown_and_never_written(kit, root, upgrade):
    settings = (root / "grading.yml").read_text()
    kit({"grading.yml": KIT["grading.yml"] + "      thrice: 2\n"})
    assert "assignments.hw.questions.thrice: 2" in upgrade()
    upgrade(keep=[root / "grading.yml"])
    assert "up to date" in upgrade() and (root / "grading.yml").read_text() == settings


def killed_at_write(number, plan):
    """Carries out the plan in a process that dies halfway through that write."""
    if not (child := os.fork()):
        writes = iter(range(number, -1, -1))
        os.fsync = lambda _: next(writes) or os._exit(1)
        try:
            carry_out(plan)
        finally:
            os._exit(0)
    return os.waitpid(child, 0)[1] != 0


def test_a_killed_upgrade_never_grades_with_half_of_its_files(kit, root, upgrade):
    kit(STRICTER | {CHECKS: KIT[CHECKS] + "# New.\n", REFERENCE: KIT[REFERENCE] + "# New.\n"})
    plan = plan_upgrade(Course.find(root), [], [])
    before, record, refusals = snapshots.snapshot_of(root), (root / RECORD).read_bytes(), 0
    for number in range(99):
        if not killed_at_write(number, plan):
            break
        if snapshots.snapshot_of(root) != before:
            refusals += 1
            with pytest.raises(TightboundError, match="tightbound upgrade"):
                Course.find(root).assignment("hw")
        transaction.roll_back(root)
        assert snapshots.snapshot_of(root) == before and (root / RECORD).read_bytes() == record
    assert refusals == 3 and upgrade() == "The course is up to date.\n"


def test_an_edit_made_after_a_kill_is_kept(kit, root, upgrade):
    kit(STRICTER | {CHECKS: KIT[CHECKS].replace("7.5", "8.5")})
    assert killed_at_write(4, plan_upgrade(Course.find(root), [], []))
    edit(root / CHECKS, "from tightbound", "# Ours.\nfrom tightbound")
    with pytest.raises(TightboundError, match="has not finished"):
        upgrade(dry_run=True)
    assert "did not finish" in upgrade() and (root / NEW_CHECKS).exists()
    assert (root / CHECKS).read_text() == "# Ours.\n" + KIT[CHECKS].replace("7.5", "8.5")


def test_nothing_is_written_over_an_edit_or_an_upgrade_in_progress(kit, root, upgrade):
    kit({"student_template/README.md": "Begin here.\n"})
    plan = plan_upgrade(Course.find(root), [], [])
    write_files(root, {"student_template/README.md": "Ours.\n"})
    with pytest.raises(TightboundError, match="edited just now"):
        carry_out(plan)
    with transaction.locked(root), pytest.raises(TightboundError, match="Another tightbound"):
        upgrade()


def test_a_record_that_cannot_be_used_stops_the_upgrade_and_not_grading(kit, root, upgrade):
    kit(STRICTER)
    newer = snapshots.archive_of({"999.0": snapshots.bundled()})
    for record, message in ((newer, "newer than the one installed"), (newer[:99], "is damaged")):
        (root / RECORD).write_bytes(record)
        with pytest.raises(TightboundError, match=message):
            upgrade()
        assert not is_waiting(root)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_new_seed_changes_nothing_else(root, encoding):
    text = "# Año 2031, seed: 5\r\n" + KIT["grading.yml"].replace("229", "{}  # Secret.")
    (root / "grading.yml").write_bytes(text.format(5).encode(encoding))
    commands.new_seed(root)
    seed = Course.find(root).settings.seed
    assert seed > 2**40 and (root / "grading.yml").read_bytes() == text.format(seed).encode(
        encoding
    )
    (old,) = root.glob(".tightbound/backups/*/grading.yml")
    assert old.read_bytes() == text.format(5).encode(encoding)


def test_the_version_is_printed_and_the_bundled_seed_is_never_changed(tmp_path):
    assert tightbound("--version").stdout == f"tightbound {metadata.version('tightbound')}\n"
    assert "tightbound init" in tightbound("new-seed", cwd=tmp_path).stderr
