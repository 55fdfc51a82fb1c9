"""The vault as a folder: where things go, its lock, and reading its files."""

import logging
import os
import shlex
import stat
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from vault_memory.core import limits
from vault_memory.core.concurrency import FileLock, Guards
from vault_memory.core.errors import FileError, OutsideError, VaultMemoryError
from vault_memory.vault import old_ignore, scan, writes
from vault_memory.vault.document import CONVERSATION
from vault_memory.vault.ignore import Ignore

FORMAT = 1
SETTINGS_FILE = "vault-memory.toml"
OWN_FOLDER = ".vault-memory"
SIDECAR_LABEL = "vault-path"
ADOPTED_HOME = "Memory/"
TEMPLATE = Path(__file__).resolve().parents[2] / "vault_template"
_TEMPLATE_FILES = {"README.md": "README.md", "gitattributes": ".gitattributes", SETTINGS_FILE: SETTINGS_FILE}
_LOCK_SECONDS = 30
_HEAD_BYTES = 200
# In our own folder or, until we first write to the vault, in the sidecar: says that `ignore` is as in .gitignore.
_IGNORE_SYNTAX = "ignore-syntax"
_log = logging.getLogger(__name__)


class Vault:
    """Paths given to and returned by a Vault are relative to its root, with forward slashes."""

    def __init__(self, root: Path, sidecar: Path) -> None:
        self.root, self.sidecar = root, sidecar
        self._lock = FileLock(Guards.VAULT, sidecar / "vault.lock")

    @cached_property
    def home(self) -> str:
        """The prefix of the notes we write: empty in a vault of our own, `Memory/` among someone's notes."""
        if (self.root / ADOPTED_HOME / OWN_FOLDER).is_dir():
            return ADOPTED_HOME
        if (self.root / OWN_FOLDER).is_dir():
            return ""
        if self._is_ours_at(self.root) or not self.root.is_dir():
            return ""
        with writes.naming(self.root):
            holds_notes = bool(scan.sweep(self.root).files)
        # Another process may have laid out the vault during the sweep.
        return ADOPTED_HOME if holds_notes and not (self.root / OWN_FOLDER).is_dir() else ""

    @staticmethod
    def _is_ours_at(folder: Path) -> bool:
        """True even of a copy that left the dot files behind."""
        has_notes = any((folder / name).is_dir() for name in ("thoughts", "conversations"))
        return has_notes and (folder / SETTINGS_FILE).exists()

    @cached_property
    def _settings_files(self) -> list[Path]:
        return list(dict.fromkeys([self.root / SETTINGS_FILE, self.root / self.home / SETTINGS_FILE]))

    def find_settings(self) -> tuple[Path, scan.Signature | None]:
        """The settings file, or where it would go."""
        for file in self._settings_files:
            with suppress(OSError):
                return file, scan.signature(os.stat(file))
        return self._settings_files[-1], None

    @property
    def own_folder(self) -> Path:
        return self.root / self.home / OWN_FOLDER

    @cached_property
    def is_synced(self) -> bool:
        """Whether other machines may be adding notes too."""
        folders = (self.root, *self.root.parents)
        return any((folder / marker).exists() for folder in folders for marker in (".git", ".stfolder"))

    def is_present(self) -> bool:
        """An unmounted drive leaves no folder, an empty one, or one with a stray file such as `.DS_Store`."""
        marks = (OWN_FOLDER, ADOPTED_HOME + OWN_FOLDER, SETTINGS_FILE, ".obsidian")
        is_marked = any(os.path.exists(f"{self.root}/{mark}") for mark in marks)
        return os.access(self.root, os.R_OK) and (is_marked or scan.holds_a_note(self.root))

    def require_present(self) -> None:
        if not self.is_present():
            raise FileError(
                self.root,
                "the vault is missing, empty or unreadable. If its drive is not mounted, mount it; "
                f"to start afresh here, run `vault-memory init {shlex.quote(str(self.root))}`",
                "vault-missing",
            )

    def check_format(self) -> None:
        marker = self.own_folder / "format"
        with writes.naming(marker):
            written = marker.read_text("utf-8-sig", "replace").strip() if marker.exists() else ""
        if written.isdecimal() and int(written) > FORMAT:
            raise FileError(
                marker, f"this vault has format {written}; upgrade vault-memory to open it", "newer-version"
            )

    def lay_out(self) -> None:
        """Adds whatever of the template is missing, and overwrites nothing."""
        with self._locked(), writes.naming(self.root):
            self._migrate_ignore()
            self.own_folder.mkdir(parents=True, exist_ok=True)
            files = {self.root / self.home / name: TEMPLATE / source for source, name in _TEMPLATE_FILES.items()}
            files[self.find_settings()[0]] = files.pop(self.root / self.home / SETTINGS_FILE)
            for path, source in files.items():
                if not os.path.lexists(path):
                    writes.create(path, source.read_bytes())
            if not (self.own_folder / "format").exists():
                writes.create(self.own_folder / "format", f"{FORMAT}\n".encode())

    def uses_itself(self, path: str) -> bool:
        """Whether a person's note at this path would be taken for a file of ours, on any system."""
        own = (f"{self.home}{name}".lower() for name in ("README.md/", "archive/", "reports/"))
        return f"{path.lower()}/".startswith(tuple(own))

    def is_empty(self) -> bool:
        """Whether it is a vault of our own with no note but the README as we wrote it."""
        with writes.naming(self.root):
            found = list(scan.sweep(self.root).files)
            is_bare = not self.home and found == ["README.md"]
            return is_bare and (self.root / "README.md").read_bytes() == (TEMPLATE / "README.md").read_bytes()

    def move_home_aside(self) -> None:
        """Lays an empty vault out as an adopted one. The settings file is found where it is."""
        with self.writing(), writes.naming(self.root):
            (self.root / ADOPTED_HOME).mkdir(exist_ok=True)
            for name in (OWN_FOLDER, "README.md", ".gitattributes"):
                with suppress(FileNotFoundError):
                    (self.root / name).rename(self.root / ADOPTED_HOME / name)
            self.home = ADOPTED_HOME

    def sign_sidecar(self) -> None:
        """A sidecar's name is a hash, so it says in a file which vault it is for."""
        file = self.sidecar / SIDECAR_LABEL
        if not file.exists():
            with suppress(OSError):
                file.touch(0o600)
                file.write_bytes(os.fsencode(self.root))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """The one lock that every write of ours takes, across threads and processes."""
        with self._locked():
            self.require_present()
            if not (self.own_folder / "format").exists():
                self.lay_out()
            self._migrate_ignore()
            yield

    @contextmanager
    def _locked(self) -> Iterator[None]:
        busy = f"{self.root} has been locked by another process for {_LOCK_SECONDS} s"
        with ExitStack() as held:
            try:
                held.enter_context(self._lock.held(_LOCK_SECONDS, busy))
            except FileError:
                self.require_present()
                raise
            yield

    def ignoring(self, patterns: tuple[str, ...], as_before: bool) -> Ignore:
        """What to leave out: these patterns, our README and our reports. `as_before` reads them in the old syntax."""
        own_paths = f"{self.home}README.md", f"{self.home}reports".lower()
        return (old_ignore.OldIgnore if as_before else Ignore)(patterns, own_paths)

    def has_old_ignore_syntax(self) -> bool:
        """Whether an earlier release has written to this vault or indexed it here, and it is not migrated yet."""
        if (self.own_folder / _IGNORE_SYNTAX).exists():
            return False
        if self.own_folder.exists() or self._is_ours_at(self.root / self.home):
            return True
        return (self.sidecar / "index.db").exists() and not (self.sidecar / _IGNORE_SYNTAX).exists()

    def mark_ignore_syntax_in_sidecar(self) -> None:
        """A folder that we only ever read gets no marker of its own, and its index would pass for an old release's."""
        if not self.own_folder.exists() and not self.has_old_ignore_syntax():
            with suppress(OSError):
                self.sidecar.mkdir(0o700, parents=True, exist_ok=True)
                (self.sidecar / _IGNORE_SYNTAX).touch(0o600)

    def _migrate_ignore(self) -> None:
        if (self.own_folder / _IGNORE_SYNTAX).exists():
            return
        file, exists = self.find_settings()
        try:
            if exists and self.has_old_ignore_syntax():
                old_ignore.migrate(self.root, file)
        except (VaultMemoryError, ValueError, ImportError) as error:  # a turn is still written, and nothing is exposed
            _log.warning("the ignore setting is read as before, as migrating it raised %s", type(error).__name__)
        else:
            writes.create(self.own_folder / _IGNORE_SYNTAX, b"gitignore\n")

    def is_archived(self, path: str) -> bool:
        return path.startswith(f"{self.home}archive/")

    def file(self, path: str) -> Path:
        """The full path, for writing to. Raises OutsideError if that would leave the vault."""
        file = self.root / path
        if os.path.realpath(file) != str(file) or not file.is_relative_to(self.root):
            raise OutsideError(path, "it is outside the vault, or behind a symbolic link", "not-a-file")
        return file

    def free_path(self, folder: str, stem: str, mark: str, taken: Callable[[str], bool]) -> str:
        """A path that no note has. In a synced vault `mark` keeps two machines from choosing the same one."""
        stem = f"{stem} {mark[:4]}" if self.is_synced and mark else stem
        number = 1
        name = stem
        while taken(name) or os.path.lexists(self.root / self.home / folder / f"{name}.md"):
            number += 1
            name = f"{stem} {number}" if number < 10 else f"{stem} {mark} {number - 9}"
        return f"{self.home}{folder}/{name}.md"

    def read_bytes(self, path: str) -> tuple[bytes, os.stat_result]:
        flags = sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))
        with writes.naming(path), open(os.open(f"{self.root}/{path}", os.O_RDONLY | flags), "rb") as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise FileError(path, "links, pipes and devices are not followed", "not-a-file")
            head = file.read(_HEAD_BYTES)
            if status.st_size > (limit := size_limit(head)):
                raise FileError(path, f"{status.st_size:,} bytes is over the limit of {limit:,}", "oversized")
            return head + file.read(max(status.st_size - len(head), 0)), status

    def read(self, path: str) -> str:
        """The file's exact text: a BOM and CRLF are kept, so that an edit can put them back."""
        return decoded(path, self.read_bytes(path)[0])


def _is_a_conversation(data: bytes) -> bool:
    return f"type: {CONVERSATION}".encode() in data[:_HEAD_BYTES]


def size_limit(data: bytes) -> int:
    """For a file that opens so."""
    return limits.CONVERSATION_BYTES if _is_a_conversation(data) else limits.NOTE_BYTES


def decoded(path: str, data: bytes) -> str:
    """A conversation keeps what a power cut left in it, for `note.parse` to read past and an edit to put back."""
    if _is_a_conversation(data):
        return data.decode("utf-8", "surrogateescape")
    try:
        text = data.decode("utf-8")
    except UnicodeDecodeError as error:
        cause = f"not UTF-8 (byte 0x{data[error.start]:02x}); save it as UTF-8"
        raise FileError(path, cause, "bad-encoding", data.count(b"\n", 0, error.start) + 1) from None
    if "\0" in text:
        raise FileError(path, "holds NUL bytes, so it is UTF-16 or binary; save it as UTF-8", "bad-encoding")
    return text
