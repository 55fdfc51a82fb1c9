"""An export as a service hands it out: a zip, a folder or one file. It is read a record at a time, never unpacked."""

import io
import json
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from vault_memory.core import limits
from vault_memory.core.errors import FileError
from vault_memory.importers.records import Skipped
from vault_memory.index.sync import Progress
from vault_memory.vault import writes

Fields = dict[str, Any]
_CHUNK_CHARS = 1 << 20
_TAIL_BYTES = 4_000_000
_BETWEEN_RECORDS = re.compile(r"[\s,]*")
_STRING_OR_MARK = re.compile(r'"(?:[^"\\]++|\\.?)*+"?|[\[\]{},]', re.DOTALL)
_DAMAGE = (OSError, EOFError, zipfile.BadZipFile, zlib.error, RuntimeError)  # the last, for a zip with a password


@dataclass(frozen=True)
class Member:
    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]


class Export:
    """`members` are the files whose names are `wanted`, or the one file that was given, whatever its name."""

    def __init__(self, path: Path, wanted: str, expected: str, progress: Progress | None) -> None:
        self.path, self._wanted, self._progress = path, re.compile(wanted, re.IGNORECASE), progress
        try:
            self.members = sorted(self._find(), key=lambda member: member.path)
        except _DAMAGE as error:
            raise FileError(path, f"{getattr(error, 'strerror', None) or error}; give {expected}") from error
        if not self.members:
            raise FileError(path, f"has nothing to import; give {expected}")
        self._done = 0

    def items(self, member: Member) -> Iterator[tuple[str, Any]]:
        """Each item of a JSON array after its place, with a Skipped for any that cannot be read.

        ijson is not used, as half an emoji in one message ends its stream, and deep nesting exhausts its memory.
        """
        number, decoder = 1, json.JSONDecoder(strict=False)
        try:
            with self._reading(member) as read:
                text = read(_CHUNK_CHARS).lstrip()
                if not text.startswith(("[", "{")):
                    raise ValueError("it is not JSON in UTF-8")
                is_array, at = text[0] == "[", int(text[0] == "[")
                while (is_array or number == 1) and not text.startswith("]", at := _next_record(text, at)):
                    where = f"{member.path.name}, record {number}"
                    try:
                        item, at = decoder.raw_decode(text, at)
                    except (ValueError, RecursionError) as error:
                        if (end := _end_of_record(text, at)) is None:
                            text, at = _with_more(text[at:], read), 0
                            continue
                        item, at = Skipped(where, f"it is not valid JSON: {getattr(error, 'msg', error)}"), end
                    number += 1
                    yield where, item
        except (*_DAMAGE, ValueError) as error:
            yield "", Skipped(f"{member.path.name}, from record {number} on", str(error))

    def lines(self, member: Member) -> Iterator[Fields | Skipped]:
        """The objects of a file of JSON lines."""
        number = 0
        try:
            with self._reading(member, by_line=True) as read:
                for number, line in enumerate(iter(partial(read, limits.RECORD_CHARS), ""), 1):
                    if len(line) == limits.RECORD_CHARS:
                        raise ValueError(f"line {number} is over the limit of {limits.RECORD_CHARS:,} characters")
                    if line.strip():
                        yield _object_in(line) or Skipped(f"{member.path.name}, line {number}", "not a JSON object")
        except (*_DAMAGE, ValueError) as error:
            yield Skipped(f"{member.path.name}, after line {number}", str(error))

    def first_line(self, member: Member) -> Fields:
        """Empty if it cannot be read; `lines` then says why."""
        with suppress(*_DAMAGE, ValueError), member.open() as raw, _as_text(member, raw) as file:
            return _object_in(file.readline(limits.RECORD_CHARS))
        return {}

    @contextmanager
    def _reading(self, member: Member, by_line: bool = False) -> Iterator[Callable[[int], str]]:
        total, told = sum(one.size for one in self.members), 0

        def read(most: int) -> str:
            nonlocal told
            text = file.readline(most) if by_line else file.read(most)
            told += len(text)
            if self._progress and (told > _CHUNK_CHARS or not text):
                told = 0
                self._progress("Reading the export", self._done + raw.tell(), total)
            return text

        with member.open() as raw, _as_text(member, raw) as file:
            yield read
        self._done += member.size

    def _find(self) -> list[Member]:
        if self.path.is_dir():
            files = (Path(folder, name) for folder, _, names in os.walk(self.path) for name in names)
            return self._chosen([_file(file, file.relative_to(self.path)) for file in files if file.is_file()])
        whole = _file(self.path, Path(self.path.name))
        if not self.path.is_file():
            raise OSError("not a file or a folder")
        with whole.open() as file:
            is_zip = file.read(2) == b"PK"
        return self._chosen(_inside(whole)) if is_zip else [whole]

    def _chosen(self, members: list[Member]) -> list[Member]:
        """A large export may come as zips in a folder, or in another zip."""
        if not any(map(self._is_wanted, members)):
            members = [inner for member in members if member.path.suffix == ".zip" for inner in _inside(member)]
        return list(filter(self._is_wanted, members))

    def _is_wanted(self, member: Member) -> bool:
        is_macs_own = member.path.name.startswith("._")
        return bool(self._wanted.search(f"/{member.path}")) and not is_macs_own


def last_lines(file: Path) -> list[Fields]:
    """The objects at the end of a transcript that may still be growing, or may not be there yet."""
    if not file.is_file():
        return []
    with writes.naming(file), file.open("rb") as opened:
        opened.seek(max(file.stat().st_size - _TAIL_BYTES, 0))
        return [_object_in(line.decode("utf-8", "replace")) for line in opened]


def as_fields(given: object) -> Fields:
    return given if isinstance(given, dict) else {}


def as_list(given: object) -> list[Any]:
    return given if isinstance(given, list) else []


def as_string(given: object) -> str:
    return given if isinstance(given, str) else ""


def text_blocks(content: object) -> list[str]:
    """Of content that is a string, or a list of typed blocks."""
    if isinstance(content, str):
        return [content]
    blocks = map(as_fields, as_list(content))
    return [as_string(block.get("text")) for block in blocks if as_string(block.get("type")).lower() == "text"]


def _file(file: Path, name: Path) -> Member:
    return Member(PurePosixPath(name.as_posix()), file.stat().st_size, lambda: file.open("rb"))


def _inside(member: Member) -> list[Member]:
    archive = zipfile.ZipFile(member.open())
    return [
        Member(PurePosixPath(entry.filename.replace("\\", "/")), entry.file_size, partial(archive.open, entry))
        for entry in archive.infolist()
    ]


@contextmanager
def _as_text(member: Member, raw: IO[bytes]) -> Iterator[IO[str]]:
    if member.path.suffix != ".zst":
        yield io.TextIOWrapper(raw, "utf-8-sig", "replace", newline="\n")
        return
    import zstandard

    try:
        unpacked = zstandard.ZstdDecompressor().stream_reader(raw, read_across_frames=True)
        yield io.TextIOWrapper(unpacked, "utf-8-sig", "replace", newline="\n")
    except zstandard.ZstdError as error:
        raise ValueError(str(error)) from error


def _next_record(text: str, at: int) -> int:
    gap = _BETWEEN_RECORDS.match(text, at)
    return gap.end() if gap else at


def _end_of_record(text: str, start: int) -> int | None:
    """By its brackets alone. None if it goes on past the text."""
    depth = 0
    for token in _STRING_OR_MARK.finditer(text, start):
        mark = text[token.start()]
        if depth <= 0 and mark in ",]":
            return token.start()
        depth += (mark in "[{") - (mark in "]}")
    return None


def _with_more(rest: str, read: Callable[[int], str]) -> str:
    """A record's beginning, with as much again after it."""
    if len(rest) >= limits.RECORD_CHARS:
        raise ValueError(f"it is over the limit of {limits.RECORD_CHARS:,} characters")
    if not (more := read(min(max(len(rest), _CHUNK_CHARS), limits.RECORD_CHARS - len(rest)))):
        raise ValueError("the file breaks off or is damaged here; download it again")
    return rest + more


def _object_in(line: str) -> Fields:
    with suppress(ValueError, RecursionError):
        return as_fields(json.loads(line, strict=False))
    return {}
