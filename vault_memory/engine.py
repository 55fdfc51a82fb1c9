"""The parts of one open vault, as recall and the jobs use them. Opening it reads no database and loads no model."""

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from vault_memory.errors import BusyError, FileError, InputError, VaultMemoryError
from vault_memory.index.live import Index, View
from vault_memory.models.embedder import Embedder, Models
from vault_memory.models.llm import Chat, Llm
from vault_memory.models.profiles import profile_of
from vault_memory.settings import Settings, load_settings
from vault_memory.sidecar import make_private, sidecar_of
from vault_memory.state import State
from vault_memory.vault import writes
from vault_memory.vault.capture import Recorder
from vault_memory.vault.folder import Vault, decoded


class Engine:
    def __init__(
        self,
        path: Path,
        overrides: Mapping[str, object],
        embedder: Embedder | None,
        chat: Chat | None,
        keep_going: bool,
    ) -> None:
        root = Path(os.path.realpath(path.expanduser()))
        self.vault = Vault(root, sidecar_of(root))
        self.state = State(self.vault.sidecar)
        self.show_downloads = False
        self._overrides, self._embedder, self._keep_going = overrides, embedder, keep_going
        self._settings, self._settings_signature = Settings(), object()
        self._models: tuple[tuple[str, str], Models] | None = None
        self._lock = threading.RLock()
        self.profile = profile_of("")
        self.llm = Llm(chat, self.state, lambda: self.settings.llm_daily_calls) if chat else None
        self.index = Index(self.vault, self.state, lambda: self.settings, lambda: self.models)
        self.recorder = Recorder(self.vault, self.index.indexed_ids)

    def open(self, create: bool | None) -> None:
        vault = self.vault
        if vault.root.exists() and not vault.root.is_dir():
            raise FileError(vault.root, "is a file; a vault is a folder")
        # A vault that this machine has indexed and that is now gone is more likely unmounted than unwanted.
        if create is False or (create is None and self.index.database.path.exists()):
            vault.require_present()
        vault.check_format()
        read_only = self.settings.read_only
        if create or (create is None and not vault.home and not vault.own_folder.exists() and not read_only):
            make_private(vault.sidecar)
            vault.lay_out()

    @property
    def settings(self) -> Settings:
        """As the file is now: an edit takes effect in a running process."""
        file, signature = self.vault.find_settings()
        if signature != self._settings_signature and (signature or self.vault.is_present() or not self._models):
            with self._lock:
                self._settings, self._settings_signature = self._load_settings(file, bool(signature)), signature
        return self._settings

    def _load_settings(self, file: Path, exists: bool) -> Settings:
        try:
            with writes.naming(file):
                toml = decoded(str(file), file.read_bytes()).removeprefix("\ufeff") if exists else ""
            settings = load_settings(toml, str(file), self._overrides)
        except (InputError, FileError) as error:
            if not self._keep_going:
                raise
            self.state.report("settings", f"{error} (the last valid settings are in use)")
            return load_settings(self.state.mark("settings", "last valid"), str(file), self._overrides)
        if self._keep_going:
            with suppress(VaultMemoryError):
                self.state.set_marks("settings", {"last valid": toml})
            self.state.report("settings", "")
        return settings

    @property
    def models(self) -> Models:
        settings = self.settings
        with self._lock:
            chosen = settings.embedding_model or Settings.embedding_model, settings.device
            if not self._models or self._models[0] != chosen:
                if self._models:
                    self._models[1].close()
                models = Models(
                    *chosen, lambda trouble: self.state.report("model", trouble), self._embedder, self.show_downloads
                )
                self._models, self.profile = (chosen, models), profile_of(models.name)
            return self._models[1]

    @contextmanager
    def current(self) -> Iterator[View]:
        """A view of the index once changed files are folded in."""
        self.index.refresh()
        with self.index.view() as view:
            yield view

    def require_writable(self) -> None:
        if self.settings.read_only:
            raise InputError("this vault is read-only (the read_only setting), so nothing was written")

    @contextmanager
    def writing(self) -> Iterator[None]:
        self.require_writable()
        if not self.vault.sidecar.exists():
            make_private(self.vault.sidecar)
        with self.vault.writing():
            yield

    @contextmanager
    def exclusive(self, work: str = "job", wait: float = 0) -> Iterator[None]:
        """One job at a time on a vault. Capture and recall do not wait for it."""
        make_private(self.vault.sidecar)
        lock = FileLock(self.vault.sidecar / f"{work}.lock", mode=0o600)
        try:
            lock.acquire(wait)
        except Timeout:
            raise BusyError(f"another {work} is running on this vault; try again when it has finished") from None
        try:
            yield
        finally:
            lock.release()

    def remove_temporary_files(self) -> None:
        """Those that the last sweep saw. They exist only while the lock is held, unless their writer was killed."""
        left = [
            path for path, problem in self.index.syncer.last_sweep.skipped.items() if problem.code == "temporary-file"
        ]
        if left and not self.settings.read_only:
            with suppress(FileError, OSError), self.writing():
                for path in left:
                    (self.vault.root / path).unlink(missing_ok=True)

    def close(self) -> None:
        self.index.syncer.stopping = True
        if self._models:
            self._models[1].close()
        self.index.close()
        self.state.database.close()
