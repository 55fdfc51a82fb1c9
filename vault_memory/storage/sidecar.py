"""The folder outside the vault that holds its databases and locks."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vault_memory.core.concurrency import FileLock, Guards
from vault_memory.core.settings import data_root
from vault_memory.text.digest import digest
from vault_memory.vault.folder import ADOPTED_HOME, OWN_FOLDER, SIDECAR_LABEL, Vault
from vault_memory.vault.writes import naming

_PIECE_BYTES = 16_000_000

CREATED = (
    "There is no vault at {path} yet, so a NEW VAULT is being created there.\n"
    "If you meant another, give --vault or set VAULT_MEMORY_VAULT; `vault-memory vaults` lists those on this machine."
)


def sidecar_of(vault_root: Path) -> Path:
    return data_root() / digest(str(vault_root), length=16)


def sidecars() -> dict[Path, str]:
    """Each with its vault's path, which is empty until this release has opened that vault."""
    with naming(data_root()):
        folders = sorted(
            folder
            for folder in data_root().glob("?" * 16)
            if (folder / "state.db").exists() or (folder / "index.db").exists()
        )
        return {folder: _vault_of(folder) for folder in folders}


def _vault_of(folder: Path) -> str:
    label = folder / SIDECAR_LABEL
    return os.fsdecode(label.read_bytes().replace(b"\0", b"")) if label.exists() else ""  # a power cut leaves NULs


def left_behind() -> dict[Path, str]:
    """Those of `sidecars` whose vault is not where it was, or is unknown."""
    return {
        folder: vault for folder, vault in sidecars().items() if not (vault and Vault(Path(vault), folder).is_present())
    }


def raw_text(folder: Path) -> Iterator[str]:
    """What its databases' bytes spell, free pages included, a piece at a time."""
    for file in folder.glob("*.db*"):
        with suppress(OSError), file.open("rb") as opened:
            while data := opened.read(_PIECE_BYTES):
                yield data.decode("utf-8", "ignore")


def hand_over(old: Path, new: Path) -> None:
    """Gives a moved vault its sidecar. The old label stays, so that no new vault is made where that one was."""
    with suppress(OSError):
        label = (old / SIDECAR_LABEL).read_bytes()
        if new.exists():  # it has moved back
            (new / SIDECAR_LABEL).unlink(missing_ok=True)
            new.rmdir()
        old.rename(new)
        old.mkdir(0o700)
        (new / SIDECAR_LABEL).unlink()
        (old / SIDECAR_LABEL).write_bytes(label)


def is_a_vault(folder: Path) -> bool:
    """Whether this machine has indexed it, or it has our own folder in it."""
    return _is_indexed(folder) or _is_a_home(folder) or _is_a_home(folder / ADOPTED_HOME)


def vault_around(start: Path, even_unadopted: bool) -> Path | None:
    """The vault that a folder is in. `even_unadopted` also takes one that only Obsidian knows."""
    start = start.resolve()
    for folder in (start, *start.parents):
        if _is_a_home(folder):
            may_be_its_parents = f"{folder.name}/" == ADOPTED_HOME and not _is_indexed(folder)
            return folder.parent if may_be_its_parents and _is_adopted(folder.parent) else folder
        if _is_adopted(folder) or (even_unadopted and os.path.exists(folder / ".obsidian")):
            return folder
    return None


def _is_adopted(folder: Path) -> bool:
    """A vault that happens to be called Memory does not make the folder above it one."""
    if _is_indexed(folder):
        return True
    has_marker = any(os.path.exists(folder / name) for name in (".git", ".obsidian", ".stfolder"))
    home = folder / ADOPTED_HOME
    return has_marker and folder != Path.home() and _is_a_home(home) and not _is_indexed(home)


def _is_indexed(folder: Path) -> bool:
    return os.path.exists(sidecar_of(folder) / "index.db")


def _is_a_home(folder: Path) -> bool:
    return os.path.exists(folder / OWN_FOLDER)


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
