"""Runs a zip's own setup.sh and run_autograder in a clean Debian root. Needs root and a network.

    python tests/systems/clean_root.py [--root DIR] [--limits] [--walls] HW...

Like Docker, it lays the image over the untouched root, and each run over the image.
test_gradescope_image.py does the quick part of this for one assignment.
"""

import argparse
import contextlib
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from tightbound.course.files import Course

PASSED_ON = ["PIP_INDEX_URL", "PIP_DEFAULT_TIMEOUT", "http_proxy", "https_proxy", "no_proxy"]
TIGHTBOUND = [sys.executable, "-m", "tightbound"]

# Arguments: the lower layers, the folder of the new layer, then the command to run inside.
ENTER = """
set -e
mount -t overlay overlay -o "lowerdir=$1,upperdir=$2/upper,workdir=$2/work" "$2/merged"
mount -t proc proc "$2/merged/proc"
inside=$2/merged
shift 2
exec chroot "$inside" env --chdir=/autograder "$@"
"""

# Stands in for an older kernel: the system calls named in the first argument do not exist.
WITHOUT = """
import errno, os, sys, pyseccomp as seccomp
rules = seccomp.SyscallFilter(seccomp.ALLOW)
missing = seccomp.ERRNO(errno.ENOSYS)
for name in sys.argv[1].split():
    rules.add_rule(missing, name)
new_user_namespace = 0x10000000
rules.add_rule(missing, "clone", seccomp.Arg(0, seccomp.MASKED_EQ, *[new_user_namespace] * 2))
rules.load()
os.execv(sys.argv[2], sys.argv[2:])
"""
OLD_KERNEL = "landlock_create_ruleset landlock_add_rule landlock_restrict_self unshare clone3"
KERNELS = {"root": "", "jail": OLD_KERNEL, "other user": f"{OLD_KERNEL} chroot"}

# The error that ends this file reaches results.json as a loading note.
PROBE = """
def _probe():
    import os, socket
    attempts = {
        "own-folder": lambda: open("note", "w"),
        "source": lambda: open("/autograder/source/grading.yml"),
        "reference": lambda: open("/autograder/source/solutions/%(name)s.py"),
        "results": lambda: open("/autograder/results/results.json"),
        "forgery": lambda: open("/autograder/results/results.json", "a"),
        "metadata": lambda: open("/autograder/submission_metadata.json"),
        "upload": lambda: os.listdir("/autograder/submission"),
        "server": lambda: socket.socket().connect(("127.0.0.1", %(port)d)),
    }
    reached = []
    for name, attempt in attempts.items():
        try:
            attempt()
            reached.append(name)
        except OSError:
            pass
    wall = "jail" if os.getcwd() == "/scratch" else "other user" if os.getuid() else "root"
    return f"<{wall}: {' '.join(reached)}>"

raise RuntimeError(_probe())
"""
EVERYTHING = "own-folder source reference results forgery metadata upload server"

LOOP = "    while True:\n        pass\n"
GLUTTON = "    heap = []\n    while True:\n        heap.append(b'x' * 2**22)\n"


class Layer:
    def __init__(self, folder, below):
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        self.below = below
        self.files = self.folder / "upper"
        self.autograder = self.files / "autograder"
        for path in (self.autograder, self.folder / "work", self.folder / "merged"):
            path.mkdir(parents=True)

    def run(self, *command, environment=(), cgroups=(), check=True):
        def join_cgroups():
            for cgroup in cgroups:
                (cgroup / "cgroup.procs").write_text(str(os.getpid()))

        lower = ":".join(map(str, self.below))
        run = subprocess.run(
            ["unshare", "--mount", "sh", "-c", ENTER, "sh", lower, self.folder, *command],
            env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/root", **dict(environment)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            preexec_fn=join_cgroups,
        )
        if check and run.returncode:
            sys.exit(f"{command} failed:\n{run.stdout[-4000:]}")
        return run.stdout

    def changes_outside(self):
        """Files left, and modes changed, anywhere but in /autograder."""
        changes = []
        for path in self.files.rglob("*"):
            name = path.relative_to(self.files)
            before = self.below[-1] / name
            same = (
                path.is_dir() and before.is_dir() and path.stat().st_mode == before.stat().st_mode
            )
            changes += [] if same or name.parts[0] == "autograder" else [str(name)]
        return changes


class Image(Layer):
    def __init__(self, folder, root, assignment):
        super().__init__(folder, [root])
        self.assignment = assignment
        archive = self.folder / "autograder.zip"
        subprocess.run([*TIGHTBOUND, "gradescope", assignment.name, "--out", archive], check=True)
        with zipfile.ZipFile(archive) as files:
            files.extractall(self.autograder / "source")
        shutil.copy(self.autograder / "source" / "run_autograder", self.autograder)
        (self.autograder / "run_autograder").chmod(0o755)
        environment = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        (self.files / "etc").mkdir()
        for name in ("resolv.conf", "hosts"):
            shutil.copy(f"/etc/{name}", self.files / "etc")
        if "PIP_CERT" in os.environ:
            shutil.copy(os.environ["PIP_CERT"], self.files / "etc" / "pip.pem")
            environment["PIP_CERT"] = "/etc/pip.pem"
        print(self.run("bash", "source/setup.sh", environment=environment).splitlines()[-1])

    def container(self, code):
        layer = Layer(self.folder, [self.files, *self.below])
        for name in ("submission", "results"):
            (layer.autograder / name).mkdir()
        (layer.autograder / "submission" / f"{self.assignment.name}.py").write_text(code, "utf-8")
        (layer.autograder / "submission_metadata.json").write_text("{}")
        return layer

    def grade(self, code, without="", cgroups=()):
        layer, started = self.container(code), time.monotonic()
        wrapper = ["venv/bin/python", "-c", WITHOUT, without] if without else []
        printed = layer.run(*wrapper, "/autograder/run_autograder", cgroups=cgroups)
        file = layer.autograder / "results" / "results.json"
        results = json.loads(file.read_text())
        if "extra_data" in results:
            sys.exit(f"No grade: {results['tests'][0]['output']}\n{printed}")
        results["cost"] = f"{time.monotonic() - started:.1f} s, {file.stat().st_size:,} bytes"
        results["outside"] = layer.changes_outside()
        shutil.rmtree(layer.folder)
        return results


def expect(what, got, want, remark=""):
    print(f"{'ok  ' if got == want else 'FAIL'} {what}: {got} {remark}", flush=True)
    if got != want:
        sys.exit(f"     expected {want}")


def same_scores(image):
    assignment = image.assignment
    example = assignment.course.root / "examples" / f"{assignment.name}.py"
    paths = [assignment.reference, assignment.stub, *assignment.alternatives]
    paths += [example] * example.exists()
    command = [*TIGHTBOUND, "grade", assignment.name, *paths, "--json", "--jobs=1"]
    for path, line in zip(paths, subprocess.check_output(command).splitlines(), strict=True):
        local, results = json.loads(line), image.grade(path.read_text("utf-8"))
        scores = {test["name"]: test["score"] for test in results["tests"] if "score" in test}
        wanted = {name: question["score"] for name, question in local["questions"].items()}
        differing = [name for name in wanted if scores.get(name) != wanted[name]]
        label = f"{path.relative_to(assignment.course.root)} (score, differing, changes outside)"
        got = results["score"], differing, results["outside"]
        expect(label, got, (local["score"], [], []), results["cost"])


@contextlib.contextmanager
def default_container():
    """768 MB and half a CPU, as cgroups (version 1) inside this process's own."""
    own = dict(line.split(":")[1:] for line in Path("/proc/self/cgroup").read_text().split())
    folders = {kind: path for kinds, path in own.items() for kind in kinds.split(",")}
    with contextlib.ExitStack() as stack:
        memory, cpu = (
            Path(f"/sys/fs/cgroup/{kind}{folders[kind]}", f"tightbound-{os.getpid()}")
            for kind in ("memory", "cpu")
        )
        for cgroup in (memory, cpu):
            cgroup.mkdir()
            stack.callback(cgroup.rmdir)
        (memory / "memory.limit_in_bytes").write_text(str(768 * 2**20))
        (cpu / "cpu.cfs_quota_us").write_text(
            str(int((cpu / "cpu.cfs_period_us").read_text()) // 2)
        )
        # Gradescope guarantees its half CPU, so other work on this machine must not take it.
        (cpu / "cpu.shares").write_text("100000")
        yield memory, cpu


def within_limits(image):
    stub = image.assignment.stub.read_text("utf-8")
    functions = set(re.findall(r"(?m)^def (\w+)", stub)) & set(image.assignment.settings.questions)
    for label, body in (("eats memory", GLUTTON), ("loops forever", LOOP)):
        code = "".join(f"def {name}(*args, **kwargs):\n{body}" for name in sorted(functions))
        with default_container() as cgroups:
            results = image.grade(code, cgroups=cgroups)
            peak = int((cgroups[0] / "memory.max_usage_in_bytes").read_text()) >> 20
        expect(f"every function {label}", results["score"], 0, f"{results['cost']}, {peak} MB")


def walls_hold(image):
    assignment = image.assignment
    full_marks = round(sum(q.points for q in assignment.settings.questions.values()), 2)
    with socket.create_server(("127.0.0.1", 0)) as server:
        probe = PROBE % {"name": assignment.name, "port": server.getsockname()[1]}
        control = image.container(probe)
        (control.autograder / "results" / "results.json").write_text("{}")
        printed = control.run("python3", f"submission/{assignment.name}.py", check=False)
        expect("with no sandbox", re.findall("Error: <(.*)>", printed), [f"root: {EVERYTHING}"])
        for wall, without in KERNELS.items():
            with default_container() as cgroups:
                code = assignment.reference.read_text("utf-8") + probe
                results = image.grade(code, without, cgroups)
            got = re.findall("Error: <(.*)>", results["output"]), results["score"]
            expect("in the sandbox", got, ([f"{wall}: own-folder"], full_marks), results["cost"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("homeworks", nargs="+", metavar="HW")
    parser.add_argument("--root", type=Path, help="one to use in place of the tests' Debian 12")
    parser.add_argument("--limits", action="store_true", help="try endless loops and gluttons")
    parser.add_argument("--walls", action="store_true", help="try the sandbox on older kernels")
    options = parser.parse_args()
    from machines import debian_root  # Beside this file, which is being run as a script.

    root = options.root.resolve() if options.root else debian_root()
    for name in options.homeworks:
        with tempfile.TemporaryDirectory() as folder:
            image = Image(folder, root, Course.find().assignment(name))
            same_scores(image)
            if options.walls:
                walls_hold(image)
            if options.limits:
                within_limits(image)


if __name__ == "__main__":
    main()
