"""Recognises what a roster's columns hold from their headings, in several languages."""

import re

from tightbound.classroom.people import squash

# Without spaces, case or accents. Of several columns of one kind, the first listed here is used.
_HEADINGS = {
    "id": "id identifier rosteridentifier",
    "student_id": "sid studentid sisuserid sisid idnumber studentnumber studentno studentnum "
    "studentidnumber universityid campusid orgdefinedid userid uid uin emplid rollno rollnumber "
    "matriculationnumber matricno matrikelnummer matrikelnr matrnr idnummer matricula matricule "
    "matricola numeroetudiant numerodidentification numerodeid studentnummer 学号 学籍番号 学番",
    "canvas_id": "canvasuserid canvasid",
    "login": "login loginid sisloginid username netid user benutzername anmeldename usuario "
    "githubusername",
    "email": "email emailaddress studentemail mail emailadresse emailadres courriel "
    "adressedecourriel correo correoelectronico direcciondecorreo",
    "name": "name fullname studentname student displayname sortablename vollstandigername "
    "nomcomplet nombrecompleto nomecompleto volledigenaam naam 姓名 氏名",
    "first": "firstname givenname givennames first forename vorname prenom nombre nome voornaam",
    "last": "lastname surname familyname last nachname nom nomdefamille apellido apellidos "
    "cognome sobrenome achternaam",
    "group": "group groupname team teamname gruppe groupe grupo gruppo groep",
    "role": "role",
    "section": "section sections",
    "status": "status",
    "submitted": "submissiontime lastmodifiedsubmission submittedat submitted datesubmitted "
    "submissiontimestamp zuletztgeandertabgabe",
    "due": "duedate falligkeitsdatum",
}
_KINDS = {spelling: kind for kind, known in _HEADINGS.items() for spelling in known.split()}
_RANKS = {spelling: rank for rank, spelling in enumerate(_KINDS)}
# "Legal First Name" is a first name. A preferred one is often blank, so it is the last choice.
_QUALIFIERS = ["", "legal", "official", "student", "students", "primary", "preferred", "chosen"]


def _spelling(heading: str) -> tuple[int, str]:
    """Return the rank of a heading's qualifier, such as "legal", and the normalised remainder."""
    forms = [squash(heading.replace("#", "number")), squash(re.sub(r"\(\D*\)\s*$", "", heading))]
    for rank, qualifier in enumerate(_QUALIFIERS):
        for form in forms:
            if (rest := form.removeprefix(qualifier)) in _KINDS:
                return rank, rest
    return 0, ""


def column_kind(heading: str) -> str | None:
    """Return what the column with this heading holds, such as "email", or None if unknown."""
    return _KINDS.get(_spelling(heading)[1])


def find_columns(header: list[str]) -> dict[str, int]:
    """Return the column index for each detail, such as "email", that a roster's header has."""
    known = sorted(
        (qualifier, _RANKS[spelling], number, _KINDS[spelling])
        for number, (qualifier, spelling) in enumerate(map(_spelling, header))
        if spelling
    )
    columns: dict[str, int] = {}
    for _, _, number, kind in known:
        columns.setdefault(kind, number)
    if "first" in columns and "last" not in columns and "name" in columns:
        columns["last"] = columns.pop("name")  # As in "Name;Vorname".
    return columns
