"""The folder outside the vault that holds its databases and locks."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vault_memory.core.concurrency import FileLock, Guards
from vault_memory.core.settings import data_root
from vault_memory.text.digest import digest
from vault_memory.vault.writes import naming


def sidecar_of(vault_root: Path) -> Path:
    return data_root() / digest(str(vault_root), length=16)


def make_private(folder: Path) -> None:
    """Creates the folder if it is missing, and leaves it and its files to their owner alone."""
    with naming(folder):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        for path in (folder, *folder.iterdir()):
            with suppress(FileNotFoundError):
                if path.stat().st_mode & 0o077:
                    path.chmod(path.stat().st_mode & 0o700)


@contextmanager
def exclusive(sidecar: Path, work: Guards, seconds: float) -> Iterator[None]:
    make_private(sidecar)
    name = work.name.lower()
    busy = f"another {name} is running on this vault; try again when it has finished"
    with FileLock(work, sidecar / f"{name}.lock").held(seconds, busy):
        yield
