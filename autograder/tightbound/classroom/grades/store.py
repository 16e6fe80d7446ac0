"""The output folder: what earlier runs left there, and writing that a kill cannot tear."""

from __future__ import annotations

import json
import os
import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from tightbound.errors import TightboundError
from tightbound.result import Result

STORE_VERSION = 1
_RESULT = TypeAdapter(Result)


class Store:
    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        self.scratch = folder / ".state" / "scratch"
        self._database = database
        self._written: set[str] = set()

    def has(self, key: str) -> bool:
        """A fault is kept for the reports, but it is no grade, so the next run tries again."""
        query = "SELECT 1 FROM results WHERE key = ? AND status != 'fault'"
        return bool(self._database.execute(query, [key]).fetchone())

    def result(self, key: str) -> Result:
        (text,) = self._database.execute("SELECT json FROM results WHERE key = ?", [key]).fetchone()
        return _RESULT.validate_python(json.loads(text))

    def keep(self, key: str, result: Result) -> None:
        # Through `json`, which can carry the lone surrogates that a student's error may hold.
        row = [key, result.status, json.dumps(_RESULT.dump_python(result))]
        self._database.execute("REPLACE INTO results VALUES (?, ?, ?)", row)

    def recall(self, name: str, default: Any = None) -> Any:
        row = self._database.execute("SELECT json FROM facts WHERE name = ?", [name]).fetchone()
        return json.loads(row[0]) if row else default

    def remember(self, name: str, value: Any) -> None:
        self._database.execute("REPLACE INTO facts VALUES (?, ?)", [name, json.dumps(value)])

    def write(self, name: str, content: bytes | str, *, for_staff_to_edit: bool = False) -> None:
        data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
        target = self.folder / name
        if not for_staff_to_edit:
            self._written.add(name)
            self._database.execute("INSERT OR IGNORE INTO files VALUES (?)", [name])
        target.parent.mkdir(exist_ok=True)
        (self.scratch / "writing").write_bytes(data)
        os.replace(self.scratch / "writing", target)

    def outputs(self) -> list[str]:
        """The files that runs write, and may therefore replace or remove."""
        return [name for (name,) in self._database.execute("SELECT name FROM files")]

    def remove_stale(self, keys: Collection[str]) -> list[str]:
        """Removes what only earlier runs wrote, so that no old grade is handed out by mistake."""
        stale = [name for name in self.outputs() if name not in self._written]
        for name in stale:
            path = self.folder / name
            # Where names ignore case, the old name can be a file that this run wrote.
            if name.casefold() not in map(str.casefold, self._written):
                path.unlink(missing_ok=True)
            self._database.execute("DELETE FROM files WHERE name = ?", [name])
        for (key,) in self._database.execute("SELECT key FROM results").fetchall():
            if key not in keys:
                self._database.execute("DELETE FROM results WHERE key = ?", [key])
        return stale


@contextmanager
def open_store(folder: Path, homework: str) -> Iterator[Store]:
    state = folder / ".state"
    if not state.exists() and (folder / "grades.csv").exists():
        raise TightboundError(
            f"{folder} holds a grades.csv that is not from this command. Move it, or change --out."
        )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    state.mkdir(mode=0o700, exist_ok=True)
    path = state / "class.sqlite"
    with closing(sqlite3.connect(path, timeout=1, isolation_level=None)) as database:
        _prepare(database, path)
        store = Store(folder, database)
        if (other := store.recall("assignment", homework)) != homework:
            raise TightboundError(f"{folder} holds the grades of {other}. Use another --out.")
        store.remember("assignment", homework)
        shutil.rmtree(store.scratch, ignore_errors=True)
        store.scratch.mkdir()
        try:
            yield store
        finally:
            shutil.rmtree(store.scratch, ignore_errors=True)


def _prepare(database: sqlite3.Connection, path: Path) -> None:
    try:
        # The lock lasts until the process ends, however it ends, and keeps a second run out.
        database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version not in (0, STORE_VERSION):
            raise sqlite3.DatabaseError(f"it has format {version}, and this is {STORE_VERSION}")
        database.executescript(f"""
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = NORMAL;
            CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, status TEXT, json TEXT);
            CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, json TEXT);
            CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY);
            PRAGMA user_version = {STORE_VERSION};
        """)
    except sqlite3.DatabaseError as error:
        if "locked" in str(error):
            raise TightboundError(f"Another run is writing to {path.parent.parent}.") from None
        raise TightboundError(
            f"{path} cannot be read: {error}. Delete it to grade afresh; marks are not kept in it."
        ) from None
