import compileall
import shutil
import zipfile

import pytest

from platforms.tiny import Container, tiny
from tightbound.platforms.gradescope import build


@pytest.fixture(scope="session")
def tiny_zip(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    rules = {"time_zone": "America/Chicago", "late_percent_per_day": 10}
    build(tiny(folder, block={"due": "2031-02-10 20:00"}, policy=rules), folder / "tiny.zip")
    return folder / "tiny.zip"


@pytest.fixture(scope="session")
def image(tiny_zip):
    source = tiny_zip.with_name("source")
    zipfile.ZipFile(tiny_zip).extractall(source)
    compileall.compile_dir(source / "autograder/tightbound", quiet=1)
    return source


@pytest.fixture
def container(image, tmp_path):
    shutil.copytree(image, tmp_path / "autograder/source")
    return Container(tmp_path / "autograder")
