"""Builds downloads and reads what a run wrote. Every name and id in these tests is invented."""

import csv
import io
import zipfile


def work(f=6, g=4, cause="", fingerprint="", text="", code=""):
    """A submission for the stand-in engine, which gives the points that a file asks for."""
    return f"{f}|{g}|{cause}|{fingerprint}|{text}\n{code}"


def write_tree(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            path.mkdir(exist_ok=True)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def read_rows(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def read_grades(out):
    header, *rows = read_rows(out / "grades.csv")
    grades = {row[0]: dict(zip(header, row, strict=True)) for row in rows}
    assert len(grades) == len(rows)
    return grades


def scores(grades):
    return {who: row["score"] for who, row in grades.items()}


def enter(sheet, who, **cells):
    """Types into a marks sheet, as staff would."""
    header, *rows = read_rows(sheet)
    names = [heading.split(" (")[0].replace(" ", "_") for heading in header]
    (row,) = [row for row in rows if row[0] == who]
    for name, text in cells.items():
        row[names.index(name)] = text
    with sheet.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def override(out, *rows):
    (out / "overrides.csv").write_text("\n".join(["id,name,question,score,reason", *rows]), "utf-8")


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def metadata(*submissions):
    """Gradescope's YAML, from (number, time, [(name, sid, email), ...])."""
    lines = ["---"]
    for number, time, people in submissions:
        lines += [f"submission_{number}:", "  :submitters:"]
        for name, sid, email in people:
            lines += [f"  - :name: {name}", f"    :sid: {sid}", f"    :email: {email}"]
        lines += [f"  :created_at: {time}", "  :results: {score: 1.0, tests: []}", "..."]
    return "\n".join(lines) + "\n"


def blackboard(name, login, stamp, files, title="HW_2"):
    stem = f"{title}_{login}_attempt_{stamp}"
    listed = "".join(f"\tOriginal filename: {f}\n\tFilename: {stem}_{f}\n\n" for f in files)
    receipt = (
        f"Name: {name} ({login})\nAssignment: {title}\n"
        "Date Submitted: Monday, February 10, 2031 9:14:05 PM CST\nCurrent Grade: Needs Grading\n\n"
        f"Submission Field:\nNone.\n\nComments:\nNone.\n\nFiles:\n{listed}"
    )
    return {f"{stem}.txt": receipt} | {f"{stem}_{file}": text for file, text in files.items()}
