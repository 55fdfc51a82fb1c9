"""Builds the parts of one open vault, and closes them. Opening it reads no database and loads no model."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from threading import Event
from typing import Self

from vault_memory.changes.workspace import Workspace
from vault_memory.core.concurrency import Guards, Lock
from vault_memory.core.errors import FileError, InputError, VaultMemoryError
from vault_memory.core.settings import Settings, checked_setting
from vault_memory.index.checks import is_index_of
from vault_memory.index.live import Index
from vault_memory.models.backends import Embedder
from vault_memory.models.embedder import Choice, Models
from vault_memory.models.llm import Chat, Llm
from vault_memory.models.profiles import fault_of_name
from vault_memory.recall.request import Sources
from vault_memory.storage import sidecar
from vault_memory.storage.settings_file import SettingsFile
from vault_memory.storage.state import State
from vault_memory.vault.capture import Recorder
from vault_memory.vault.folder import SIDECAR_LABEL, Vault
from vault_memory.vault.intake import Intakes


class Engine:
    def __init__(
        self,
        path: Path,
        overrides: Mapping[str, object],
        embedder: Embedder | None,
        chat: Chat | None,
        keep_going: bool,
        show_downloads: bool,
    ) -> None:
        root = Path(os.path.realpath(path.expanduser()))
        self.closed = Event()
        self.vault = Vault(root, sidecar.sidecar_of(root))
        self.state = State(self.vault.sidecar)
        self._settings = SettingsFile(self.vault, self.state, overrides, keep_going)
        self._embedder, self._show_downloads = embedder, show_downloads
        self._models: tuple[Choice, Models] | None = None
        self._choosing = Lock(Guards.SETTINGS)
        self.llm = Llm(chat, self.state, lambda: self.settings.llm_daily_calls) if chat else None
        self.index = Index(self.vault, self.state, self._settings, lambda: self.models, self.closed)
        self.intakes = Intakes()
        self.recorder = Recorder(self.vault, self.index.indexed_ids)
        self.workspace = Workspace(self.vault, self.index, self.state, self._settings, self.closed)

    def open(self, create: bool | None) -> None:
        vault = self.vault
        if vault.root.exists() and not vault.root.is_dir():
            raise FileError(vault.root, "is a file; a vault is a folder")
        if not (self.index.database.path.exists() or self.state.database.path.exists()) and vault.is_present():
            self._follow_move()
        was_here = self.index.database.path.exists() or (vault.sidecar / SIDECAR_LABEL).exists()
        # A vault that this machine has indexed and that is now gone is more likely unmounted than unwanted.
        if create is False or (create is None and was_here):
            vault.require_present()
        vault.check_format()
        read_only = self.settings.read_only
        if create or (create is None and not vault.home and not vault.own_folder.exists() and not read_only):
            sidecar.make_private(vault.sidecar)
            vault.lay_out()
        vault.mark_ignore_syntax_in_sidecar()

    def _follow_move(self) -> None:
        """Takes over the sidecar that this vault had at another path, with its undo and all that must be erasable."""
        for old, path in sidecar.left_behind().items():
            if path and is_index_of(old / self.index.database.path.name, self.vault):
                sidecar.hand_over(old, self.vault.sidecar)
                self.vault.sign_sidecar()
                return

    @property
    def settings(self) -> Settings:
        return self._settings.current

    @property
    def models(self) -> Models:
        """Those that the settings choose now."""
        chosen = Choice.of(self.settings)
        with self._choosing:
            if not self._models or self._models[0] != chosen:
                if self._models:
                    self._models[1].close()
                report = partial(self.state.report, "model")
                self._models = chosen, Models(chosen, report, self._embedder, self._show_downloads)
            return self._models[1]

    @property
    def model_trouble(self) -> str:
        return (self._models and self._models[1].trouble) or ""

    def configure(self, given: Mapping[str, object]) -> None:
        if self.settings.read_only:
            raise InputError("the vault is read-only, so its settings are not changed")
        checked = dict(checked_setting(name, value, "the new settings") for name, value in given.items())
        if (model := checked.get("embedding_model", "none")).lower() != "none" and (fault := fault_of_name(model)):
            raise InputError(fault)
        for name, value in checked.items():
            self._settings.write(name, list(value) if isinstance(value, tuple) else value)

    @property
    def sources(self) -> Sources:
        return Sources(self.index, self.models, self.settings)

    def if_open(self) -> Self:
        if self.closed.is_set():
            raise VaultMemoryError(f"this Memory is closed; open {self.vault.root} again to use it")
        return self

    def close(self) -> None:
        self.closed.set()
        if self._models:
            self._models[1].close()
        self.index.close()
        self.state.database.close()
