"""What it takes to change a vault, and the locks to do it under."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from threading import Event

from vault_memory.core.concurrency import Guards
from vault_memory.core.errors import FileError, InputError
from vault_memory.core.settings import Settings
from vault_memory.index.live import Index
from vault_memory.index.sync import Progress, SyncResult
from vault_memory.storage import sidecar
from vault_memory.storage.settings_file import SettingsFile
from vault_memory.storage.state import State
from vault_memory.vault import writes
from vault_memory.vault.folder import Vault

_REBUILD_WAITS_SECONDS = 600  # giving up throws away what it has built


@dataclass(frozen=True)
class Workspace:
    vault: Vault
    index: Index
    state: State
    settings_file: SettingsFile
    closed: Event

    @property
    def settings(self) -> Settings:
        return self.settings_file.current

    def require_writable(self) -> None:
        if self.settings.read_only:
            raise InputError("this vault is read-only (the read_only setting), so nothing was written")

    @contextmanager
    def writing(self) -> Iterator[None]:
        self.require_writable()
        if not self.vault.sidecar.exists():
            sidecar.make_private(self.vault.sidecar)
        with self.vault.writing():
            yield

    def exclusive(self, work: Guards = Guards.JOB, wait: float = 0) -> AbstractContextManager[None]:
        """Keeps out another job, or another extraction. Capture and recall go on."""
        return sidecar.exclusive(self.vault.sidecar, work, wait)

    @contextmanager
    def taking_over(self, work: Guards, wait: float) -> Iterator[None]:
        """As `exclusive`, for work that ends by indexing what it wrote.

        If the last holder was killed, the event for its last file may still be on its way, so the vault is swept.
        """
        with self.exclusive(work, wait):
            begun = self.vault.sidecar / f"{work.name.lower()}.begun"
            if begun.exists():
                self.index.refresh(sweep=True)
            with writes.naming(begun):
                begun.touch(0o600)
            yield
            with writes.naming(begun):
                begun.unlink(missing_ok=True)

    def rebuild_index(self, progress: Progress | None) -> SyncResult:
        """The caller keeps out the other jobs."""
        return self.index.rebuild(progress, self._without_background_work())

    @contextmanager
    def _without_background_work(self) -> Iterator[None]:
        with (
            self.exclusive(Guards.EXTRACTION, _REBUILD_WAITS_SECONDS),
            self.exclusive(Guards.PAGES, _REBUILD_WAITS_SECONDS),
        ):
            yield

    def remove_temporary_files(self) -> None:
        """Removes those that the last sweep saw. With the lock held, one exists only if its writer was killed."""
        left = [path for path, problem in self.index.passed_over.items() if problem.code == "temporary-file"]
        if left and not self.settings.read_only:
            with suppress(FileError, OSError), self.writing():
                for path in left:
                    (self.vault.root / path).unlink(missing_ok=True)
