"""The Gradescope zip installs what grading imports, or is not built."""

import zipfile

import pytest
from support import write_files

from platforms.tiny import HIDDEN, RIGHT, tiny
from tightbound.course.files import ENGINE
from tightbound.errors import TightboundError
from tightbound.platforms import gradescope, pins

OWN = ENGINE / "platforms/gradescope_files/requirements.txt"
WITH_PANDAS = {
    "solutions/tiny.py": "import pandas as pd\n"
    + RIGHT.replace("x\n", "x + 0 * len(pd.Series())\n")
}


def test_a_package_of_the_reference_is_allowed_and_pinned_without_being_listed(tmp_path):
    out, assignment = tmp_path / "out.zip", tiny(tmp_path, WITH_PANDAS)
    assert assignment.rules.packages == ["pandas"]
    gradescope.build(assignment, out)
    lines = zipfile.ZipFile(out).read("requirements.txt").decode().splitlines()
    assert {"pandas", "pytz", "python-dateutil"} <= {line.partition("==")[0] for line in lines}


@pytest.fixture
def requirements_with(tmp_path, monkeypatch):
    """For hidden checks that import `outer`, which is installed with this metadata."""

    def requirements(metadata):
        for name, more in {"outer": metadata, "inner": ""}.items():
            info = {"METADATA": f"Name: {name}\nVersion: 1.5\n{more}\n", "top_level.txt": name}
            write_files(tmp_path / "site" / f"{name}-1.5.dist-info", info)
        monkeypatch.syspath_prepend(tmp_path / "site")
        hidden = {"autograder/hidden/tiny/test_tiny.py": f"import outer\n{HIDDEN}"}
        return pins.requirements(tiny(tmp_path / "course", hidden), OWN)

    return requirements


def test_any_other_package_gets_the_installed_version_with_its_dependencies(requirements_with):
    needs = ["inner>=1", "numpy>=1.20", "absent; extra == 'all'", "absent; os_name == 'nt'"]
    text = requirements_with("\n".join(f"Requires-Dist: {each}" for each in needs))
    assert text.endswith("assignment\ninner==1.5\nouter==1.5\n")


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        ("Requires-Dist: numpy>=9", "needs numpy>=9"),
        ("Requires-Dist: absent; python_version < '3.11'", "pip install absent"),
        ("Requires-Python: >=3.12", "needs Python >=3.12"),
    ],
)
def test_a_package_that_the_image_could_not_install_is_refused(
    requirements_with, metadata, message
):
    with pytest.raises(TightboundError, match=f"test_tiny.py line 1 needs outer.*{message}"):
        requirements_with(metadata)
