import csv
from pathlib import PurePosixPath, PureWindowsPath

from tightbound.platforms.container.mounts import mount_options


def fields(options):
    return list(csv.reader(option.removeprefix("--mount=") for option in options))


def test_windows_paths_keep_their_drives_commas_and_spaces():
    course, out = PureWindowsPath(r"C:\Brimm, Oda\ML"), PureWindowsPath(r"D:\term 1")
    assert fields(mount_options([course, out], [out])) == [
        ["type=bind", r"source=C:\Brimm, Oda\ML", "target=/host/C/Brimm, Oda/ML", "readonly"],
        ["type=bind", r"source=D:\term 1", "target=/host/D/term 1"],
    ]


def test_a_thousand_submissions_share_one_mount():
    paths = [PurePosixPath(f"/Users/oda/class/{number}/hw2_em.py") for number in range(1000)]
    mounts = fields(mount_options([*paths, PurePosixPath("/Users/oda/ML")], []))
    assert [mount[1] for mount in mounts] == ["source=/Users/oda/ML", "source=/Users/oda/class"]
