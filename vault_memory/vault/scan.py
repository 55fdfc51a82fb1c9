"""Finding the files that are notes, by a stat sweep."""

import os
import re
import stat
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from vault_memory.vault.document import Problem
from vault_memory.vault.ignore import NOTHING, Ignore
from vault_memory.vault.names import CONFLICT_COPY
from vault_memory.vault.writes import TEMPORARY_PREFIX

READ_SUFFIXES = (".md", ".canvas")
_FITS_SQLITE = 2**63 - 1


class Signature(NamedTuple):
    """Changes whenever a file does. `ctime` catches an edit whose `mtime` was put back."""

    size: int
    mtime: int
    ctime: int
    inode: int


def signature(status: os.stat_result) -> Signature:
    mtime = status.st_mtime_ns if abs(status.st_mtime_ns) <= _FITS_SQLITE else 0  # a wrong clock's, past 2262
    return Signature(status.st_size, mtime, status.st_ctime_ns, status.st_ino & _FITS_SQLITE)


@dataclass
class Sweep:
    """`skipped` holds what looks like a note and is not read, and the folders that could not be listed."""

    files: dict[str, Signature] = field(default_factory=dict)
    skipped: dict[str, Problem] = field(default_factory=dict)
    others: Counter[str] = field(default_factory=Counter)  # the files that are no notes, by extension

    def could_not_see(self, path: str) -> bool:
        return any(
            problem.code == "unreadable" and (path + "/").startswith(where + "/")
            for where, problem in self.skipped.items()
        )


def sweep(root: Path, ignore: Ignore = NOTHING) -> Sweep:
    found = Sweep()
    folders = [""]
    while folders:
        prefix = folders.pop()
        try:
            with os.scandir(f"{root}/{prefix}") as listing:
                for entry in listing:
                    name, path = entry.name, prefix + entry.name
                    if name[0] == "." or name == "node_modules":
                        if name.startswith(TEMPORARY_PREFIX):
                            found.skipped[path] = Problem("temporary-file", "left by an interrupted write")
                    elif ignore.hides_entry(path, entry.is_dir()):
                        continue
                    elif entry.is_dir(follow_symlinks=False):
                        folders.append(path + "/")
                    elif name.lower().endswith(READ_SUFFIXES) or (entry.is_symlink() and entry.is_dir()):
                        _add(found, path, entry)
                    else:
                        found.others[os.path.splitext(name)[1].lower()] += 1
        except FileNotFoundError:
            if not prefix:
                raise
        except OSError as error:
            if not prefix:
                raise
            found.skipped[prefix.rstrip("/")] = Problem("unreadable", error.strerror or str(error))
    return found


def holds_a_note(folder: Path) -> bool:
    for _, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "."]
        if any(name[0] != "." and name.lower().endswith(READ_SUFFIXES) for name in names):
            return True
    return False


def every_file(root: Path, leaving_out: str) -> Iterator[str]:
    """Of any kind, in dot folders such as Obsidian's trash too, and the folders that cannot be listed."""
    errors: list[OSError] = []
    for folder, folders, names in os.walk(root, onerror=errors.append):
        folders[:] = [name for name in folders if name not in (".git", "node_modules", leaving_out)]
        prefix = Path(folder).relative_to(root)
        yield from ((prefix / name).as_posix() for name in names)
    yield from (Path(error.filename).relative_to(root).as_posix() + "/" for error in errors)


def look_at(root: Path, ignore: Ignore, paths: Iterable[str]) -> Sweep:
    """What `sweep` would find at just these paths."""
    found = Sweep()
    for path in paths:
        hidden = "/." in f"/{path}" or "/node_modules/" in f"/{path}"
        if not hidden and path.lower().endswith(READ_SUFFIXES) and not ignore.hides(path):
            _add(found, path, root / path)
    return found


def _add(found: Sweep, path: str, file: os.DirEntry[str] | Path) -> None:
    try:
        status = file.stat(follow_symlinks=False)
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        found.skipped[path] = Problem("unreadable", error.strerror or str(error))
        return
    if not stat.S_ISREG(status.st_mode):
        found.skipped[path] = Problem("not-a-file", "links, pipes and devices are not followed")
    elif "onflict" in path and CONFLICT_COPY.search(file.name):
        found.skipped[path] = Problem("conflict-copy", "a sync tool's conflict copy; it is not recalled")
    elif not path.isascii() and re.search("[\ud800-\udfff]", path):
        found.skipped[ascii(path)[1:-1]] = Problem("bad-encoding", "the file's name is not UTF-8")
    else:
        found.files[path] = signature(status)
