"""Collects the files of an upload that might hold written answers, and the pictures they link."""

from __future__ import annotations

import base64
import posixpath
import re
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from tightbound.core.submission.unpacking import Entry, Upload
from tightbound.student.written.cells import notebook_answers
from tightbound.student.written.links import (
    DOCUMENTS,
    PICTURES,
    Link,
    links_in,
    relinked,
    suffix_of,
)

MAX_ANSWERS_MB = 100
MAX_ANSWER_FILES = 50  # A photo for each page of a long derivation, and then some.
MAX_PICTURE_MB = 20  # A phone's photo takes 2 to 15.
TEXTS = {".md", ".markdown", ".txt", ".tex"}
_NO_ANSWER = re.compile(
    r".*\.(py|ipynb)(\W.*)?"  # Code.
    r"|.*\.(zip|tar|t?gz|t?xz|t?bz2|7z|rar)"  # Archives, whose files are listed by themselves.
    r"|.*\.(pyc|csv|tsv|np[yz]|mat|pkl|json|wav|ini|cfg|toml|ya?ml|lock|otter|aux|log|db)"
    r"|handout\.html|requirements\.txt|licen[sc]e(\..*)?|__zip_filename__"
)
_IN_A_RELEASE = {"README.md", "figures", "data"}
_PASTED = re.compile(r"data:image/(\w+)[^,]*;base64,")


class Document(NamedTuple):
    """A text, picture or other file for the marker."""

    name: str
    data: bytes

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)


def written_documents(
    upload: Upload, decode: Callable[[bytes], str]
) -> tuple[list[Document], list[str]]:
    """Return an upload's written-answer files, and the reason for each that is left out.

    A notebook's answers become one Markdown document. In the texts, each link to a file that is
    there becomes `file:N`, where N is that file's position in the list.
    """
    found = _Collection(upload)
    names = [name for name in upload.entries if _might_be_an_answer(name, upload)]
    for name in sorted(names, key=lambda name: (not is_named(name), upload.entries[name].size)):
        found.add(name, upload.entries[name])
    texts = {i: decode(each.data) for i, each in enumerate(found.documents) if each.suffix in TEXTS}
    known = {line.strip() for text in texts.values() for line in text.splitlines()} | {""}
    for name, data in upload.code.items():
        text = notebook_answers(data)
        # The zip that the kit makes holds a notebook's answers as Markdown too.
        if any(line.strip() not in known for line in text.splitlines() if line[:3] != "## "):
            number = found.add(f"{name}.md", _entry_of(text.encode(errors="replace")))
            texts |= {} if number is None else {number: text}
    for number, text in texts.items():
        name = found.documents[number].name
        if links_in(text):
            linked = relinked(text, partial(found.follow, posixpath.dirname(name)))
            found.documents[number] = Document(name, linked.encode(errors="replace"))
    return found.documents, list(dict.fromkeys(found.left_out))


def is_named(name: str) -> bool:
    """Return True if a file's name says that it holds written answers."""
    return "written" in PurePosixPath(name).name.lower()


def _entry_of(data: bytes) -> Entry:
    return Entry(len(data), lambda: data)


class _Collection:
    """The files gathered for the marker, without duplicates and within the size limits."""

    def __init__(self, upload: Upload) -> None:
        self.documents: list[Document] = []
        self.left_out = [str(f) for f in upload.passed_over if f.reason and is_named(f.name)]
        self._entries = upload.entries
        self._by_name = {PurePosixPath(name).name.casefold(): name for name in upload.entries}
        self._by_content: dict[tuple[str, bytes], int] = {}
        self._numbers: dict[Entry, int | None] = {}
        self._room = MAX_ANSWERS_MB << 20

    def add(self, name: str, entry: Entry) -> int | None:
        """Add a file to the marker's list, and return its index, or None if it is left out."""
        if entry not in self._numbers:
            self._numbers[entry] = self._read(name, entry)
        return self._numbers[entry]

    def follow(self, folder: str, link: Link) -> Link:
        """Add a link's file to the list, and return the link as `file:N` if the file exists."""
        if pasted := _PASTED.match(link.target):
            encoded, link = link.target[pasted.end() :], link._replace(target="a pasted picture")
            entry = Entry(len(encoded) * 3 // 4, partial(base64.b64decode, encoded))
            number = self.add(f"pasted.{pasted[1]}", entry)
        else:
            places = [posixpath.join(folder, path) for path in (link.path, link.name_in_zip)]
            # Windows and macOS ignore case, and some platforms flatten an upload's folders.
            places.append(self._by_name.get(PurePosixPath(link.path).name.casefold(), ""))
            name = next((p for p in map(posixpath.normpath, places) if p in self._entries), "")
            number = self.add(name, self._entries[name]) if name else None
        return link if number is None else link._replace(target=f"file:{number}")

    def _read(self, name: str, entry: Entry) -> int | None:
        if suffix_of(name) in PICTURES and entry.size > MAX_PICTURE_MB << 20:
            self.left_out.append(f"{name} is past the limit of {MAX_PICTURE_MB} MB for a picture")
            return None
        if entry.size > self._room or len(self.documents) == MAX_ANSWER_FILES:
            limit = f"{MAX_ANSWERS_MB} MB and {MAX_ANSWER_FILES} files"
            self.left_out.append(f"{name} is past the limit of {limit}")
            return None
        self._room -= entry.size
        try:
            content = suffix_of(name), entry.read()
        except Exception:  # Each decompressor has errors of its own.
            self.left_out.append(f"{name} is damaged")
            return None
        if content not in self._by_content:
            self._by_content[content] = len(self.documents)
            self.documents.append(Document(name, content[1]))
        return self._by_content[content]


def _might_be_an_answer(name: str, upload: Upload) -> bool:
    """Return True if an uploaded file may be a written answer: no code, data or handout."""
    path = PurePosixPath(name)
    if _NO_ANSWER.fullmatch(path.name.lower()) or not upload.entries[name].size:
        return False
    if is_named(name):
        return True
    for each in (path, *path.parents):
        if each.name in _IN_A_RELEASE and str(each.with_name("pack.py")) in upload.entries:
            return False
    if suffix_of(name) in {".md", *PICTURES, *DOCUMENTS}:
        return True
    quoted = re.compile(re.escape(path.name.encode(errors="replace")) + rb"\\?['\"]")
    return not any(quoted.search(code) for code in upload.code.values())
