"""The zip's own setup.sh and run_autograder, in a clean Debian and behind each wall."""

import re
import socket

import pytest
from support import json_lines, tightbound
from systems.clean_root import EVERYTHING, KERNELS, PROBE, Image
from systems.machines import debian_root

from tightbound.course.files import BUNDLED, Course

EXAMPLE = BUNDLED / "examples" / "hw2_em.py"


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    assignment = Course.find(BUNDLED).assignment("hw2_em")
    return Image(tmp_path_factory.mktemp("gradescope"), debian_root(), assignment)


@pytest.fixture(scope="module")
def probe():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield PROBE % {"name": "hw2_em", "port": server.getsockname()[1]}


@pytest.fixture(scope="module")
def local():
    (result,) = json_lines(tightbound("grade", "hw2_em", EXAMPLE, "--json"))
    assert 0 < result["score"] < result["max_score"]
    return result


def test_the_probe_reaches_everything_with_no_wall(image, probe):
    container = image.container(probe)
    (container.autograder / "results" / "results.json").write_text("{}")
    printed = container.run("python3", "submission/hw2_em.py", check=False)
    assert re.findall("Error: <(.*)>", printed) == [f"root: {EVERYTHING}"]


@pytest.mark.parametrize("wall", KERNELS)
def test_the_wall_holds_and_each_score_is_that_of_grade(image, probe, local, wall):
    results = image.grade(EXAMPLE.read_text("utf-8") + probe, without=KERNELS[wall])
    assert re.findall("Error: <(.*)>", results["output"]) == [f"{wall}: own-folder"]
    scores = {test["name"]: test["score"] for test in results["tests"] if "score" in test}
    assert scores == {name: question["score"] for name, question in local["questions"].items()}
    assert results["score"] == local["score"]
    assert results["outside"] == []
