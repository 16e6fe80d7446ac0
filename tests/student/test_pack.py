import re
import zipfile

from release.helpers import REFERENCE, grade, on_a_laptop, write_notebook


def packed(folder):
    return set(zipfile.ZipFile(folder / "hw2_em_upload.zip").namelist())


def test_helpers_and_written_answers_go_in_and_the_rest_stays_out(em):
    (em / "tools").mkdir()
    (em / "tools/half.py").write_text("from constants import TWO\ndef half(x): return x / TWO\n")
    (em / "constants.py").write_text("TWO = 2\n")
    (em / "scratch.py").write_text("print(1)\n")
    with_helper = REFERENCE.replace("k * d * (d + 1) / 2", "half(k * d * (d + 1))")
    assert with_helper != REFERENCE
    (em / "hw2_em.py").write_text("from tools.half import half\n" + with_helper)
    written = em / "written.md"
    written.write_text(written.read_text().replace("Your answer here.", "> By Bayes' rule.", 1))
    said = on_a_laptop(em, "pack.py").stdout
    assert "collapse: not answered" in said and "decomposition" not in said
    assert packed(em) == {"hw2_em.py", "tools/half.py", "constants.py", "written.md"}
    [result] = grade("hw2_em", em / "hw2_em_upload.zip")
    assert result["score"] == result["max_score"]


def test_unfinished_work_is_packed_after_saying_what_is_missing(em):
    changes = """
SCALE = float(open("scale.txt").read())
def bic(X, phi, mus, Sigmas):
    return SCALE
sc3_w1 = ...
"""
    (em / "hw2_em.py").write_text(REFERENCE.replace("def elbo(", "def elbo(,") + changes)
    done = on_a_laptop(em, "pack.py")
    assert done.returncode == 0
    said, _, _ = done.stdout.partition("Upload ")
    assert "SCALE comes from a statement that could not be run" in said
    assert "elbo has a syntax error" in said and "sc3: not written yet" in said
    assert packed(em) == {"hw2_em.py"}


def test_nothing_to_pack_is_an_error(em):
    done = on_a_laptop(em, "pack.py", "typo.py")
    assert done.returncode == 1 and "typo.py cannot be read" in done.stderr
    assert not list(em.glob("*.zip"))


def test_a_data_file_goes_in_and_gives_one_result_from_any_folder(em, tmp_path):
    (em / "numbers").mkdir()
    (em / "numbers/w1.txt").write_text("0.429")
    (em / "unused.csv").write_text("1")
    (em / "hw2_em.py").write_text(REFERENCE + "sc3_w1 = float(np.loadtxt('numbers/w1.txt'))")
    assert on_a_laptop(tmp_path, "pytest", em, "-k", "sc3").returncode == 0
    on_a_laptop(em, "pack.py")
    assert packed(em) == {"hw2_em.py", "numbers/w1.txt"}
    [result] = grade("hw2_em", em / "hw2_em_upload.zip")
    assert result["score"] == result["max_score"]


def test_answers_in_the_notebook_and_in_written_md_are_both_packed(em):
    write_notebook(em / "hw2_em.ipynb", REFERENCE, "%%written collapse\nOne point each.")
    written = em / "written.md"
    written.write_text(written.read_text().replace("Your answer here.", "By Bayes.", 1), "utf-16")
    said = on_a_laptop(em, "pack.py").stdout
    assert re.findall(r"(\w+): not answered", said) == ["covariance_update"]
    assert packed(em) == {"hw2_em.ipynb", "written.md", "written_in_notebook.md"}
