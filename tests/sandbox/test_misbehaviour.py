"""A function that misbehaves costs its own question, and says why."""

import json

import pytest
from support import REFERENCE, lost

from tightbound.core.running.output import CUT_NOTICE


def inside_e_step(code):
    line = "    log_p = log_joint(X, phi, mus, Sigmas)\n"
    imports = "import ctypes, os, sys, threading, time\n"
    return {"hw2_em.py": imports + REFERENCE.replace(line, f"    {code}\n{line}")}


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("while True: pass", "timeout"),
        ("time.sleep(1000)", "timeout"),
        ("while True: print('x' * 1000)", "timeout"),
        ("while True: log_joint(X, phi, mus, Sigmas)", "timeout"),
        ("e_step(X, phi, mus, Sigmas)", "endless-recursion"),
        ("hoard = [np.empty(10**7) for _ in range(10**4)]", "out-of-memory"),
        ("while True: os.fork()", "sandbox-refused"),
        ("ctypes.string_at(0)", "crashed"),
        ("os.abort()", "crashed"),
        ("os._exit(0)", "exits"),
        ("sys.exit()", "exits"),
        ("raise KeyboardInterrupt", "exits"),
        ("input()", "waits-for-input"),
        ("os.closerange(0, 100)", ("exits", "crashed")),
        ("[os.write(n, b'=\\xff' * 9) for n in range(3, 9) if os.path.exists(n)]", "crashed"),
        ("return np.zeros(5 * 10**6)", "result-too-large"),
        ("a = []; a.append(a); return a", "result-too-large"),
        ("return np.zeros(10**6)", "result-too-large"),
        ("return range(10**12)", "result-too-large"),
        (
            "[threading.Timer(9, print).start() for _ in range(120)]; time.sleep(1)",
            "too-many-threads",
        ),
        (
            "[open(str(i), 'wb').truncate(2**23) for i in range(20)]; time.sleep(1)",
            "too-many-files",
        ),
    ],
)
def test_it_costs_one_question(grade_files, code, cause):
    result = grade_files(inside_e_step(code))
    assert list(lost(result)) == ["e_step"]
    assert result.questions["e_step"].score == 0
    assert lost(result)["e_step"][0] in cause


@pytest.mark.parametrize(
    "code",
    [
        "sys.stdout.close(); print(1)",
        "os.path.exists(1) and os.close(1); print(1)",
        "sys.stdout = None",
        "import io; sys.stdout = io.TextIOWrapper(sys.stdout.buffer, 'utf-8'); print(1)",
        "sys.stdout.reconfigure(encoding='utf-8')",
        "breakpoint()",
        "from multiprocessing.pool import ThreadPool as P; p = P(2); p.map(abs, [1]); p.close()",
        "os.chdir('/')",
        "np.seterr(all='raise'); np.set_printoptions(threshold=1)",
        "import warnings; warnings.simplefilter('error'); np.seterr(all='warn')",
        "open('log.txt', 'a').write('called')",
        "import tempfile; tempfile.TemporaryFile().write(b'x')",
        "import logging; logging.warning('called')",
        "from concurrent.futures import ThreadPoolExecutor as P; list(P(32).map(abs, range(99)))",
    ],
)
def test_harmless_habits_keep_their_marks(grade_files, code):
    assert lost(grade_files(inside_e_step(code))) == {}


def test_a_million_printed_lines_are_cut(grade_files):
    once = "[print('line', i) for i in range(0 if vars(e_step) else 10**6)]; e_step.done = 1"
    result = grade_files(inside_e_step(once))
    assert lost(result) == {}
    assert result.questions["e_step"].staff_printed.endswith(CUT_NOTICE)
    assert len(json.dumps(result.to_json())) < 50_000


def test_unseeded_draws_repeat_on_a_regrade(grade_files):
    draws = "np.random.rand(), np.random.default_rng().random(), random.Random().random()"
    files = inside_e_step(f"import random; print({draws}, os.urandom(4), hash('a'))")
    first, second = (grade_files(files).questions["e_step"].staff_printed for _ in range(2))
    assert first == second != ""


@pytest.mark.parametrize(
    "code",
    [
        "print(X)",
        "raise ValueError(X)",
        "raise type('E' + str(X[0, 0]), (Exception,), {})()",
        "raise NameError('x', name=str(X[0, 0]))",
        "raise ModuleNotFoundError('x', name=str(X[0, 0]))",
        "exec(compile('1 / 0', str(X[0, 0]), 'exec'))",
        "return type(str(X[0, 0]), (), {})()",
        "return str(X)",
    ],
)
def test_hidden_inputs_reach_no_student(grader, grade_files, code):
    result = grade_files(inside_e_step(f"{code}; return X"), public=True)
    shown = json.dumps(result.for_student().to_json())
    hidden = [check.fixtures["any_mixture"][0][0, 0] for check in grader.hidden["e_step"][:3]]
    assert "e_step" in lost(result)
    assert not [value for value in hidden if f"{value:.10f}"[:7] in shown]


def test_a_stray_return_is_a_slip_and_no_misbehaviour(grade_files):
    result = grade_files(inside_e_step("return"))
    assert lost(result) == {"e_step": ["no-return"]}
    assert result.questions["e_step"].lines[0].code == "return"
