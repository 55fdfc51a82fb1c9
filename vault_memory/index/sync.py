"""Making the index match the files: a diff of a stat sweep against what was indexed."""

import hashlib
import logging
import os
import re
import secrets
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from threading import Event

from vault_memory.core.concurrency import give_way
from vault_memory.core.errors import FileError
from vault_memory.index import moves, retellings, schema, store
from vault_memory.index.dating import Dating
from vault_memory.storage.database import Database, Sql, rows
from vault_memory.storage.state import State
from vault_memory.text.words import storable
from vault_memory.vault import conversation, scan, writes
from vault_memory.vault.document import Document
from vault_memory.vault.folder import Vault, decoded
from vault_memory.vault.ignore import Ignore
from vault_memory.vault.note import is_cut_short, parse
from vault_memory.vault.scan import Signature, Sweep

Progress = Callable[[str, int, int], None]  # what is being done, how many are done, of how many

SCRUB_WANTED = "scrub wanted"
_BATCH_SECONDS = 0.25  # other writers wait at most this long, and an interruption loses no more
_MANY_FILES = 50  # more take too long for a query to wait
_COARSE_CLOCK_NS = 2_000_000_000
_UNSURE = Signature(-1, 0, 0, 0)
_log = logging.getLogger(__name__)


@dataclass
class SyncResult:
    indexed: int = 0
    removed: int = 0
    embedded: int = 0


class Syncer:
    """One thread uses it at a time, under the Refresher's lock."""

    def __init__(self, vault: Vault, database: Database, state: State, closed: Event) -> None:
        self._vault, self._database, self._closed = vault, database, closed
        self._carried_ids, self._sightings = state.carried_ids, state.sightings
        self._dating = Dating(vault, self._sightings)
        self.is_busy = False
        self.has_new_notes = True  # as opposed to messages appended to a conversation
        self.last_sweep = Sweep()
        self.outdated: set[str] = set()  # the paths that the last sync with any work to do set out to index
        self._known: dict[str, Signature] = {}
        self._unread: set[str] = set()  # tried again at every sync, though they have not changed
        self._version: tuple[object, object] = None, None

    @property
    def size(self) -> int:
        """What a sweep costs, in notes. Other files are only listed."""
        return len(self._known) + self.last_sweep.others.total() // 4

    def sync(self, ignore: Ignore, paths: Iterable[str] | None, progress: Progress | None) -> SyncResult:
        """Looks at `paths`, or at the whole vault."""
        with self._database.read() as sql:
            if (version := _version(sql)) != self._version:  # another process has been indexing
                paths = paths if version[0] == self._version[0] else None
                found = rows(sql, "SELECT path, size, mtime, ctime, inode FROM files")
                self._known, self._version = {row[0]: Signature._make(row[1:]) for row in found}, version
        self._unread &= self._known.keys()
        for path in [path for path in self._unread if moves.hash_now(self._vault, path)]:
            self._unread.remove(path)
            self._known[path] = _UNSURE
            paths = None
        sweep, looked_at = self._look(ignore, paths)
        if paths is None and sweep.files == self._known:
            return SyncResult()
        changed = [path for path, signature in sweep.files.items() if self._known.get(path) != signature]
        gone = [path for path in looked_at if path in self._known and path not in sweep.files]
        gone = [path for path in gone if not sweep.could_not_see(path)]
        self._dating = Dating(self._vault, self._sightings)
        self.outdated = {*changed, *gone}
        if gone:
            self._vault.require_present()
            gone = self._not_unmounted(gone)
            self._note_if_ignored(gone, changed, ignore)
            added = {path: sweep.files[path].size for path in changed if path not in self._known}
            with self._database.read() as sql:
                moved = moves.find(sql, self._vault, gone, added)
                moves.carry_ids(sql, moved, self._carried_ids)
            self._dating.follow(moved)
        # Newest first: in a long first run, recent notes are the ones asked about.
        changed.sort(key=lambda path: -sweep.files[path].mtime)
        self.is_busy = len(gone) + len(changed) > _MANY_FILES
        try:
            return self._apply(gone, changed, sweep, progress)
        finally:
            self.is_busy = False

    def _look(self, ignore: Ignore, paths: Iterable[str] | None) -> tuple[Sweep, Iterable[str]]:
        if paths is not None:
            paths = set(paths)
            return scan.look_at(self._vault.root, ignore, paths), paths
        self._vault.require_present()
        self._vault.sign_sidecar()
        with writes.naming(self._vault.root):
            found = scan.sweep(self._vault.root, ignore)
        self.last_sweep = replace(found, files={})  # `_known` will have those
        return found, self._known

    def _not_unmounted(self, gone: list[str]) -> list[str]:
        """The paths that were really deleted: not those on another drive that is no longer mounted."""
        with self._database.connection() as sql:
            mounted = {path for (path,) in rows(sql, "SELECT path FROM files WHERE mounted")}

        def is_unmounted(path: str) -> bool:
            folder = next(parent for parent in (self._vault.root / path).parents if parent.exists())
            return folder.stat().st_dev == self._vault.root.stat().st_dev and not scan.holds_a_note(folder)

        with writes.naming(self._vault.root):
            return [path for path in gone if path not in mounted or not is_unmounted(path)]

    def _note_if_ignored(self, gone: list[str], changed: list[str], ignore: Ignore) -> None:
        """Asks for a scrub if a file may be ignored now. One that was moved to an ignored folder has simply gone."""
        moved = set(map(os.path.basename, changed))
        if ignore.patterns and any(os.path.basename(path) not in moved or ignore.hides(path) for path in gone):
            with self._database.write() as sql:
                schema.set_meta(sql, SCRUB_WANTED, 1)

    def _apply(self, gone: list[str], changed: list[str], sweep: Sweep, progress: Progress | None) -> SyncResult:
        result = SyncResult()
        work = [(path, sweep.files.get(path)) for path in (*gone, *changed)]
        done = 0
        while done < len(work) and not self._closed.is_set():
            seen: dict[str, Signature | None] = {}
            names: set[str] = set()
            with self._database.write() as sql:
                due, version, latest = time.monotonic() + _BATCH_SECONDS, _version(sql), retellings.latest_rows(sql)
                while done < len(work) and time.monotonic() < due:
                    give_way()
                    path, signature = work[done]
                    if signature:
                        seen[path] = self._index_file(sql, path, signature, names, result) or signature
                    else:
                        seen[path] = None
                        names |= forget_file(sql, path)
                        result.removed += 1
                    done += 1
                store.resolve_links(sql, names)
                retellings.find_since(sql, *latest)
                version = _version(sql) if version == self._version else self._version
            self._version = version
            self._dating.save()
            for path, signature in seen.items():
                if signature:
                    self._known[path] = signature
                else:
                    del self._known[path]
            _log.debug("looked at %d of %d changed files", done, len(work))
            if progress:
                progress("Reading notes", done, len(work))
            if done < len(work):
                time.sleep(0.002)  # SQLite's lock has no queue, so leave a gap for other writers
        return result

    def _index_file(
        self, sql: Sql, path: str, swept: Signature, names: set[str], result: SyncResult
    ) -> Signature | None:
        """Returns the file's signature, or None if it could not be read.

        It reads inside the transaction, so that of two processes the later one indexes the later text.
        """
        try:
            data, status = self._vault.read_bytes(path)
            content_hash = hashlib.sha256(data).digest()
            if not self._extend(sql, path, data, status, content_hash, result):
                note = parse(path, text := decoded(path, data))
                if is_cut_short(text) and _was_private(sql, path):
                    note.make_private()
                self._replace(sql, note, status, names)
                result.indexed += 1
        except FileError as error:
            if error.code == "unreadable":  # what could not be read today may still be there
                self._unread.add(path)
            elif _was_private(sql, path):  # it stays as it was last read, so that what follows from it stays private
                sql.execute("DELETE FROM files WHERE path = ?", (path,))
            else:
                names |= forget_file(sql, path)
            sql.execute("DELETE FROM problems WHERE path = ?", (path,))
            sql.execute("INSERT INTO problems VALUES (?, ?, ?, ?)", (path, error.code, error.cause, error.line))
            sql.execute("INSERT OR IGNORE INTO files VALUES (?, ?, ?, ?, ?, x'', 0, 0)", (path, *_UNSURE))
            return None
        signature = scan.signature(status)
        if not swept.inode and (swept.size, swept.mtime) == (signature.size, signature.mtime):
            signature = swept  # Windows lists a folder without inodes, and the next sweep must find what is stored
        # Where times are whole seconds, a second quick edit may leave them as they are: look again next time.
        if status.st_mtime_ns % 10**7 == 0 and abs(time.time_ns() - status.st_mtime_ns) < _COARSE_CLOCK_NS:
            signature = Signature(signature.size, 0, 0, 0)
        mounted = status.st_dev != os.stat(self._vault.root).st_dev
        lines = data.count(b"\n")
        sql.execute(
            f"INSERT OR REPLACE INTO files VALUES ({'?,' * 7}?)", (path, *signature, content_hash, lines, mounted)
        )
        return signature

    def _extend(
        self, sql: Sql, path: str, data: bytes, status: os.stat_result, content_hash: bytes, result: SyncResult
    ) -> bool:
        """Returns True if the file is the same, or is a conversation in which messages were only added or archived."""
        known = rows(
            sql,
            """SELECT f.size, f.hash, f.lines, n.id, n.at, n.user, n.is_conversation, n.modified, n.dated
               FROM files f JOIN notes n USING (path) WHERE path = ?""",
            path,
        )
        if not known:
            return False
        size, old_hash, lines, note, at, user, is_conversation, modified, dated = known[0]
        sql.execute("DELETE FROM problems WHERE path = ? AND code = 'unreadable'", (path,))
        if old_hash == content_hash:
            return bool(is_conversation and dated) or modified == status.st_mtime
        if not (is_conversation and dated):
            return False
        if data[size - 1 : size + 1] != b"\n\n" or hashlib.sha256(memoryview(data)[:size]).digest() != old_hash:
            is_marked = _follow_marks(sql, note, data, old_hash)
            result.indexed += is_marked
            return is_marked
        added = data[size:].decode("utf-8", "surrogateescape")
        is_irregular = conversation.TORN.search(added) or "\r" in added or "\n<<<<<<< " in added
        if is_irregular or not conversation.HEADER.match(added, 1):
            return False
        store.add_passages(sql, note, conversation.messages(added, lines + 1), at, user)
        result.indexed += 1
        return True

    def _replace(self, sql: Sql, note: Document, status: os.stat_result, names: set[str]) -> None:
        written = note.get("id") if re.fullmatch(r"[\w.:-]{1,100}", note.get("id")) else ""
        identity = written or self._carried_ids.get(note.path) or store.default_id(note.path)
        self.has_new_notes = True
        named_after = store.named_after(sql, note)
        names |= forget_file(sql, note.path)
        at = note.created.timestamp() if note.created else status.st_mtime
        if note.is_date_guessed and not note.created:
            at = self._dating.guess(note.path, at)
        is_archived = self._vault.is_archived(note.path)
        names |= store.add_note(sql, note, identity, at, status.st_mtime, is_archived, named_after)
        problems = [(note.path, problem.code, storable(problem.message), problem.line) for problem in note.problems]
        sql.executemany("INSERT INTO problems VALUES (?, ?, ?, ?)", problems)


def _follow_marks(sql: Sql, note: int, data: bytes, old_hash: bytes) -> bool:
    """If all that changed is which messages are archived. To index a long conversation again would take seconds."""
    text = data.decode("utf-8", "surrogateescape")
    now, before = conversation.archived_in(text), store.archived_blocks(sql, note)
    if now == before or conversation.marked(text, now, True) != text:  # two messages may claim one block
        return False
    as_before = conversation.marked(conversation.marked(text, now, False), before, True)
    if hashlib.sha256(as_before.encode("utf-8", "surrogateescape")).digest() != old_hash:
        return False
    store.set_archived(sql, note, now)
    return True


def _was_private(sql: Sql, path: str) -> bool:
    return bool(rows(sql, "SELECT 1 FROM notes WHERE path = ? AND private", path))


def _version(sql: Sql) -> tuple[object, object]:
    known = schema.meta(sql)
    return known["epoch"], known.get("notes changed")


def forget_file(sql: Sql, path: str) -> set[str]:
    sql.execute("DELETE FROM files WHERE path = ?1; DELETE FROM problems WHERE path = ?1", (path, path))
    return store.remove_note(sql, path)


def start_new_epoch(sql: Sql) -> None:
    """Tells every process to drop what it holds in memory and read the index again."""
    schema.set_meta(sql, "epoch", secrets.token_hex(8))
