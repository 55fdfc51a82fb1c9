"""A vault's settings as its file has them now, so that an edit takes effect in a running process."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from vault_memory.core.concurrency import Guards, Lock
from vault_memory.core.errors import FileError, InputError, VaultMemoryError
from vault_memory.core.settings import Settings, checked_setting, load_settings
from vault_memory.storage.state import State
from vault_memory.vault import ignore, writes
from vault_memory.vault.folder import Vault, decoded
from vault_memory.vault.ignore import Ignore

_LAST_VALID = "last valid"


class SettingsFile:
    def __init__(self, vault: Vault, state: State, overrides: Mapping[str, object], keep_going: bool) -> None:
        """With `keep_going`, an invalid file shows in `status` and the last valid settings stay in use."""
        self._vault, self._state, self._overrides, self._keep_going = vault, state, overrides, keep_going
        self._loaded: Settings | None = None
        self._signature: object = None
        self._unsaved: str | None = None
        self._lock = Lock(Guards.SETTINGS)

    @property
    def current(self) -> Settings:
        file, signature = self._vault.find_settings()
        # A file that has gone with its whole vault was not deleted: its drive is not mounted.
        if not self._loaded or (signature != self._signature and (signature or self._vault.is_present())):
            with self._lock:
                self._loaded, self._signature = self._load(file, exists=bool(signature)), signature
        return self._loaded

    @property
    def ignore(self) -> Ignore:
        # In this order, as a migration rewrites the patterns before it says so.
        as_before = bool(self.current.ignore) and self._vault.has_old_ignore_syntax()
        return self._vault.ignoring(self.current.ignore, as_before)

    def write(self, name: str, value: str | int | list[str]) -> None:
        """Changes that one setting in the file, and leaves its comments and the rest as they are."""
        import tomlkit

        file, signature = self._vault.find_settings()
        with writes.naming(file):
            before = file.read_bytes() if signature else None
        text = decoded(str(file), before or b"")
        bom = "\ufeff" if text.startswith("\ufeff") else ""
        written = tomlkit.parse(text.removeprefix(bom))
        keys = [key for key, old in written.unwrap().items() if checked_setting(key, old, str(file))[0] == name]
        written[keys[-1] if keys else name] = value
        after = (bom + tomlkit.dumps(written)).encode()
        if before is None:
            writes.create(file, after)
        else:
            writes.replace(file.resolve(), before, after)

    def save_as_last_valid(self) -> None:
        """For a chat that starts after the file has broken. Loading alone does not save, as an audit writes nothing."""
        toml, self._unsaved = self._unsaved, None
        if toml is not None:
            with suppress(VaultMemoryError):
                self._state.settings.update({_LAST_VALID: toml})

    def _load(self, file: Path, exists: bool) -> Settings:
        try:
            with writes.naming(file):
                toml = decoded(str(file), file.read_bytes()).removeprefix("\ufeff") if exists else ""
            settings = load_settings(toml, str(file), self._overrides)
            if settings.ignore and not self._vault.has_old_ignore_syntax():
                ignore.check(settings.ignore, str(file))
        except (InputError, FileError) as error:
            if not self._keep_going:
                raise
            last_valid = self._state.settings.get(_LAST_VALID)
            in_use = "the last valid settings" if last_valid else "the defaults"
            self._state.report("settings", f"{error} ({in_use} are in use)")
            return load_settings(last_valid, str(file), self._overrides)
        self._unsaved = toml
        if self._keep_going:
            self.save_as_last_valid()
            self._state.report("settings", "")
        return settings
