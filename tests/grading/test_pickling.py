"""Only a library's objects are pickled for a worker."""

import pickle
from fractions import Fraction

from tightbound.grading.pickling import pickled


def test_a_library_object_is_packed():
    assert pickle.loads(pickled([Fraction(1, 3)], "hw")) == [Fraction(1, 3)]


def test_no_file_is_imported_for_a_class_of_the_notebook(tmp_path, monkeypatch):
    (tmp_path / "some_notebook.py").write_text("open(__file__ + '.ran', 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    own = type("Own", (), {"__module__": "some_notebook"})
    assert pickled([own()], "some_notebook") == pickled(own, "other") == b""
    assert not list(tmp_path.glob("*.ran"))
