"""What a roster's column holds, going by its heading."""

import re

from tightbound.classroom.people import squash

# Squashed spellings. Where a roster has several of one kind, the earliest listed is used.
_HEADINGS = {
    "id": "id identifier",
    "student_id": "sid studentid sisuserid sisid idnumber studentnumber studentno studentnum "
    "studentidnumber universityid campusid orgdefinedid userid uid uin emplid rollno rollnumber "
    "matriculationnumber matricno matrikelnummer matrikelnr matrnr idnummer matricula matricule "
    "matricola numeroetudiant numerodidentification numerodeid studentnummer 学号 学籍番号 学番",
    "canvas_id": "canvasuserid canvasid",
    "login": "login loginid sisloginid username netid user benutzername anmeldename usuario",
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
    "zuletztgeandertabgabe",
}
_KINDS = {spelling: kind for kind, known in _HEADINGS.items() for spelling in known.split()}
_RANKS = {spelling: rank for rank, spelling in enumerate(_KINDS)}


def _spelling(heading: str) -> str:
    """Such as "Student #" or "Name (Last, First)"."""
    whole = squash(heading.replace("#", "number"))
    return whole if whole in _KINDS else squash(re.sub(r"\(\D*\)\s*$", "", heading))


def kind_of(heading: str) -> str | None:
    return _KINDS.get(_spelling(heading))


def find_columns(header: list[str]) -> dict[str, int]:
    known = sorted((_RANKS[s], n) for n, s in enumerate(map(_spelling, header)) if s in _KINDS)
    columns: dict[str, int] = {}
    for _, number in known:
        columns.setdefault(_KINDS[_spelling(header[number])], number)
    if "first" in columns and "last" not in columns and "name" in columns:
        columns["last"] = columns.pop("name")  # As in "Name;Vorname".
    return columns
