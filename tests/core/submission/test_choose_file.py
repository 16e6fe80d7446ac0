"""Finding the student's code in what was handed in."""

import gzip
import io
import stat
import tarfile
import textwrap
import zipfile

import nbformat
import pytest
from support import REFERENCE, STUB, lost, notebook, write_files, zipped

WRONG = REFERENCE + "\ndef bic(X, phi, mus, Sigmas):\n    return 0.0\n"
COMMENTED = REFERENCE.replace("    d = len(mu)", "    # The dimension.\n    d = len(mu)")
FIRST, REST = REFERENCE[: REFERENCE.index("def bic")], REFERENCE[REFERENCE.index("def bic") :]
ONE_WRITTEN = STUB + REST[: REST.index("sc1_log_px")]
HALVES = {"one.py": FIRST, "two.py": "import numpy as np\nfrom one import log_likelihood\n" + REST}
FORMAT_3 = nbformat.writes(
    nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(REFERENCE)]), 3
)
CONFLICTED_NOTEBOOK = '{\n "cells": [\n<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> theirs\n]}'
MARIMO = "import marimo\napp = marimo.App()\n" + "".join(
    f"@app.cell\ndef _(np):\n{textwrap.indent(cell, '    ')}\n    return\n"
    for cell in (REST, FIRST)
)


def tarred(files, compression=""):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=f"w:{compression}") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


CLUTTER = {
    "__MACOSX/._hw2_em.py": b"\0\5\26\7",
    ".ipynb_checkpoints/hw2_em-checkpoint.py": WRONG,
    "env/pyvenv.cfg": "home = /usr/bin",
    "env/bin/hw2_em.py": WRONG,
    "experiments.py": "from tightbound.lab import main\n" + WRONG,
    "notes.txt": "e_step was hard",
    "written.pdf": b"%PDF-1.7",
}


@pytest.mark.parametrize(
    ("files", "graded"),
    [
        ({"my hw2 (1).py": REFERENCE}, "my hw2 (1).py"),
        ({"hw2_em-1.py": REFERENCE, "scratch.py": WRONG}, "hw2_em-1.py"),
        ({"hw2_em.py.txt": REFERENCE}, "hw2_em.py.txt"),
        ({"HW2_EM.PY": REFERENCE}, "HW2_EM.PY"),
        ({"a/b/answers.py": REFERENCE, **CLUTTER}, "a/b/answers.py"),
        ({"a.zip": zipped({"x/mine.py": REFERENCE, **CLUTTER})}, "a.zip/x/mine.py"),
        ({"a.zip": zipped({"b.zip": zipped({"hw2_em.py": REFERENCE})})}, "a.zip/b.zip/hw2_em.py"),
        ({"a.zip": zipped({"x\\hw2_em.py": REFERENCE})}, "a.zip/x/hw2_em.py"),
        ({"hw2_em.py": STUB, "mine.py": REFERENCE}, "mine.py"),
        ({"hw2_em.py": STUB, "hw2_em.ipynb": notebook(REFERENCE)}, "hw2_em.ipynb"),
        ({"hw2_em.py": REFERENCE, "hw2_em.ipynb": notebook(STUB)}, "hw2_em.py"),
        ({"hw2_em.py": REFERENCE, "copy/hw2_em.py": REFERENCE}, "hw2_em.py"),
        ({"hw2_em.py": REFERENCE, **{f"data/{i}.txt": "1 2" for i in range(600)}}, "hw2_em.py"),
        ({"hw2_em.ipynb.txt": notebook(REFERENCE)}, "hw2_em.ipynb.txt"),
        ({"hw2_em.py": COMMENTED, "hw2_em.ipynb": notebook(REFERENCE)}, "hw2_em.py"),
        ({"hw2_em.py": WRONG, "hw2_em.ipynb": notebook(REFERENCE)}, "hw2_em.ipynb"),
        ({"hw2_em.py": ONE_WRITTEN, "hw2_em (1).ipynb": notebook(REFERENCE)}, "hw2_em (1).ipynb"),
        ({"a.py": WRONG, "b.py": REFERENCE}, "b.py"),
        ({"hw (1).py": REFERENCE, "hw (2).py": REFERENCE}, "hw (2).py"),
        ({"main.py": "from one import *\nfrom two import *\n", **HALVES}, "main.py"),
        ({"main.py": "import one, two\n", **HALVES}, "main.py"),
        ({"w/hw2_em.py": REFERENCE, "w/pyvenv.cfg": "", "w/bin/hw2_em.py": WRONG}, "w/hw2_em.py"),
        ({"a.zip": zipped({"w/hw2_em.py": REFERENCE, "w/pyvenv.cfg": ""})}, "a.zip/w/hw2_em.py"),
        ({"tightbound/hw2_em.py": REFERENCE}, "tightbound/hw2_em.py"),
        ({"a.ipynb": notebook("%%writefile hw2_em.py\n" + REFERENCE)}, "a.ipynb"),
        ({"a.ipynb": notebook(STUB, '%%writefile "hw2_em.py"\n' + REFERENCE)}, "a.ipynb"),
        ({"a.ipynb": notebook(FIRST, "%run more.ipynb"), "more.ipynb": notebook(REST)}, "a.ipynb"),
        ({"hw2_em.ipynb": REFERENCE}, "hw2_em.ipynb"),
        ({"hw2_em.ipynb": FORMAT_3}, "hw2_em.ipynb"),
        ({"a.tar": tarred({"./hw2_em.py": REFERENCE})}, "a.tar/hw2_em.py"),
        ({"a.tar.gz": tarred({"x/hw2_em.py": REFERENCE}, "gz")}, "a.tar.gz/x/hw2_em.py"),
        ({"a.tar.xz": tarred({"hw2_em.py": REFERENCE}, "xz")}, "a.tar.xz/hw2_em.py"),
        ({"hw2_em.py": MARIMO}, "hw2_em.py"),
        ({"hw2_em.py": REFERENCE, "old.ipynb": "{", "data.zip": b"junk"}, "hw2_em.py"),
    ],
)
def test_the_students_code_is_found(grade_files, files, graded):
    result = grade_files(files)
    assert (result.file, lost(result)) == (graded, {})


def test_other_work_that_was_not_graded_is_named(grade_files):
    result = grade_files({"hw2_em.py": REFERENCE, "draft.py": WRONG})
    assert "draft.py" in result.notes[0].text and "hw2_em.py" in result.notes[0].text


def test_hidden_checks_play_no_part_in_the_choice(grade_files):
    guesses = {f"{name}.py": f"{REFERENCE}sc5_mean = '{name}'" for name in "abcd"}
    result = grade_files(guesses)
    assert (result.file, list(lost(result))) == ("a.py", ["sc5"])


@pytest.mark.parametrize(
    "content",
    [
        ("\ufeff" + REFERENCE.replace("\n", "\r\n")).encode(),
        REFERENCE.replace("\n", "\r").encode(),
        ("# 高斯混合模型的期望步骤\n" + REFERENCE).encode("gbk"),
        ("# coding: latin-1\n# Vérifié à la main, ± 1°\n" + REFERENCE).encode("latin-1"),
        (REFERENCE + "# 表示する能\nnote = '混合ガウス分布'\n").encode("shift_jis"),
        (REFERENCE + "# 🎉 μ Σ φ 終わり\nμ = '🎉'\n").encode(),
        (REFERENCE + "# ─━═╬" * 400 + "\n").encode(),
        (REFERENCE + "# Проверено вручную\n").encode("cp1251"),
        (REFERENCE + "# 가우시안 혼합\n").encode("euc_kr"),
        (REFERENCE + "# é\n").encode() + "# é\n".encode("latin-1"),
        REFERENCE.encode("utf-16"),
    ],
    ids=range(11),
)
def test_any_encoding_gives_the_same_score(grade_files, content):
    assert lost(grade_files({"hw2_em.py": content})) == {}


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({}, "empty"),
        ({"hw2_em.py": " \n"}, "empty"),
        ({"hw2_em.py": b"%PDF-1.4 ..."}, "a PDF"),
        ({"hw2_em.py": bytes(range(256)) * 9}, "hw2_em.py"),
        ({"hw3.py": "def pca_eig(X, k):\n    return X\n"}, "wrong assignment"),
        ({"hw2_em.ipynb": notebook(REFERENCE)[:-40]}, "corrupt notebook"),
        ({"hw2_em.ipynb": '{"cells": [3]}', "hw2_em.py": STUB}, "corrupt notebook"),
        ({"hw2.zip": zipped({"hw2_em.py": REFERENCE})[:-30]}, "corrupt zip"),
        ({"hw2.7z": b"7z\xbc\xaf\x27\x1c" + bytes(30)}, "a 7z archive"),
        ({"hw2.rar": b"Rar!\x1a\x07\x01" + bytes(30), "hw2_em.py": STUB}, "a RAR archive"),
        ({"hw2_em.ipynb": CONFLICTED_NOTEBOOK}, "merge conflict"),
        ({"a.tar.gz": tarred({"../hw2_em.py": REFERENCE}, "gz")}, "leads out"),
        ({"a.tar.gz": gzip.compress(bytes(2**20)) * 201}, "limit of 200 MB"),
        ({"a.zip": zipped({"../hw2_em.py": REFERENCE})}, "leads out"),
        ({"a.zip": zipped({"hw2_em.py": b"#" * 60 * 2**20})}, "limit of 50 MB"),
        ({"a.zip": zipped({f"{i}.py": b"\0" * 45 * 2**20 for i in range(5)})}, "limit of 200 MB"),
        ({"hw2_em.py": REFERENCE + "x = 1\n" * 200_000}, "limit of 1,000,000"),
        ({f"{i}.py": "" for i in range(501)}, "500 code files"),
    ],
)
def test_what_cannot_be_graded_gets_zero_and_the_reason(grade_files, files, reason):
    result = grade_files(files)
    assert (result.status, result.score, result.max_score) == ("unreadable", 0, 80)
    assert reason in result.reason


def test_zips_nested_past_the_limit_are_refused(grade_files):
    content = zipped({"hw2_em.py": REFERENCE})
    for _ in range(4):
        content = zipped({"a.zip": content})
    assert "nested" in grade_files({"a.zip": content}).reason


def test_links_are_not_followed(grader, runner, tmp_path):
    outside = write_files(tmp_path / "outside", {"hw2_em.py": REFERENCE})
    folder = write_files(tmp_path / "submission", {})
    (folder / "hw2_em.py").symlink_to(outside / "hw2_em.py")
    (folder / "linked").symlink_to(outside)
    link = zipfile.ZipInfo("hw2_em.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    (tmp_path / "a.zip").write_bytes(zipped({link: str(outside / "hw2_em.py")}))
    for path in (folder, folder / "hw2_em.py", folder / "linked", tmp_path / "a.zip"):
        result = grader.grade(path, runner)
        assert (result.score, "symbolic link" in result.reason) == (0, True)
