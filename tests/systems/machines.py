"""Other machines to test on. Each is set up once, and kept outside the checkout."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "tightbound-tests")
_DEBOOTSTRAP = ["debootstrap", "--variant=minbase", "--include=python3,ca-certificates", "bookworm"]


def require(*tools, root=False):
    """Skips the test where it cannot run, except in CI, which must run it."""
    missing = [tool for tool in tools if not shutil.which(tool)]
    if root and os.geteuid() != 0:
        missing.append("root")
    if missing:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"This test needs {', '.join(missing)}.")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", **options)
    assert done.returncode == 0, f"{command}\n{done.stdout[-4000:]}{done.stderr[-4000:]}"
    return done.stdout


def cached(name, recipe, make):
    """A folder that `make` has filled. It is made again when `recipe` changes."""
    folder = CACHE / f"{name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            partial = folder.with_suffix(".partial")
            run("rm", "-rf", "--one-file-system", partial)
            make(partial)
            partial.rename(folder)
    return folder


def debian_root():
    """Debian 12 with Python, which reaches packages the way that this machine does."""
    require("debootstrap", root=True)

    def make(root):
        # Its own mount namespace, so that a run cut short leaves nothing mounted.
        run("unshare", "--mount", *_DEBOOTSTRAP, root)
        settings = ["[global]"]
        if index := os.environ.get("PIP_INDEX_URL"):
            settings.append(f"index-url = {index}")
        if certificates := os.environ.get("PIP_CERT"):
            shutil.copy(certificates, root / "etc" / "pip.pem")
            settings.append("cert = /etc/pip.pem")
        (root / "etc" / "pip.conf").write_text("\n".join(settings))

    certificates = Path(os.environ.get("PIP_CERT", os.devnull)).read_bytes()
    return cached("debian", [_DEBOOTSTRAP, os.environ.get("PIP_INDEX_URL"), certificates], make)
