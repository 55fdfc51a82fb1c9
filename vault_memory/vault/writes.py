"""Durable, atomic writes that never overwrite what someone else wrote meanwhile."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vault_memory.core.errors import ConflictError, FileError

TEMPORARY_PREFIX = ".vault-memory-tmp-"
_POSIX = os.name == "posix"


@contextmanager
def naming(path: object) -> Iterator[None]:
    """Turns an OSError into an error that names the file."""
    try:
        yield
    except OSError as error:
        raise FileError(path, error.strerror or str(error)) from error


def create(path: Path, data: bytes) -> None:
    with naming(path), _staged(path, data) as staged:
        _rename_to_new(staged, path)


def replace(path: Path, before: bytes, after: bytes) -> None:
    """Editors ignore our lock, so the file is compared at the last moment and looked at again afterwards."""
    with naming(path), _staged(path, after) as staged, _unchanged(path, before):
        staged.chmod(path.stat().st_mode)
        staged.replace(path)


def delete(path: Path, before: bytes) -> None:
    with naming(path), _unchanged(path, before):
        path.unlink()


def move(path: Path, destination: Path) -> None:
    with naming(path):
        _make_folders(destination.parent)
        _rename_to_new(path, destination)
        _flush_folder(path.parent)


def append(path: Path, data: bytes) -> None:
    """All of `data` or, on a full disk, none."""
    with naming(path):
        descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0))
        written = 0
        try:
            while written < len(data):
                written += os.write(descriptor, data[written:])
            os.fsync(descriptor)
        except OSError:
            os.ftruncate(descriptor, os.fstat(descriptor).st_size - written)
            raise
        finally:
            os.close(descriptor)


@contextmanager
def _staged(path: Path, data: bytes) -> Iterator[Path]:
    _make_folders(path.parent)
    staged = path.with_name(TEMPORARY_PREFIX + secrets.token_hex(6))
    try:
        with staged.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield staged
    finally:
        with suppress(OSError):
            staged.unlink()


@contextmanager
def _unchanged(path: Path, expected: bytes) -> Iterator[None]:
    if not path.exists():
        raise ConflictError(f"{path} was moved or deleted meanwhile, so nothing was changed")
    with path.open("rb") as old:
        if old.read() != expected:
            raise ConflictError(f"{path} was edited meanwhile, so it was left alone; read it again")
        if not _POSIX:
            old.close()  # Windows cannot replace an open file
        yield
        _flush_folder(path.parent)
        if _POSIX:
            old.seek(0)
            if (late := old.read()) != expected:
                _keep_late_edit(path, expected, late)


def _keep_late_edit(path: Path, expected: bytes, late: bytes) -> None:
    """An editor wrote to the old file as we swapped it. What was only added at the end can be added to ours."""
    if late.startswith(expected) and path.suffix == ".md" and path.exists():
        append(path, late[len(expected) :])
    else:
        stamp = f"{time.strftime('%Y-%m-%d %H%M%S')} {secrets.token_hex(2)}"
        create(path.with_stem(f"{path.stem} (conflicted copy {stamp})"), late)


def _rename_to_new(source: Path, destination: Path) -> None:
    if os.path.lexists(destination):
        raise ConflictError(f"{destination} exists already, so it was left alone")
    source.rename(destination)
    _flush_folder(destination.parent)


def _make_folders(folder: Path) -> None:
    if not folder.is_dir():
        _make_folders(folder.parent)
        folder.mkdir(exist_ok=True)
        _flush_folder(folder.parent)


def _flush_folder(folder: Path) -> None:
    if _POSIX:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
