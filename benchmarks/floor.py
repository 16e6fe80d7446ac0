"""The floor: tightbound's own checks on each file given, in one warm process with no sandbox."""

import json
import sys
from pathlib import Path

from tightbound.course.files import Course
from tightbound.grading.grader import Grader

grader = Grader(Course.find().assignment("hw2_em"))
for path in sys.argv[1:]:
    print(json.dumps(grader.grade(Path(path), grader.in_process()).to_json()))
