"""Every error that vault-memory raises on purpose."""


class VaultMemoryError(Exception):
    """The base of our errors. The message says what went wrong and, where known, what to do."""


class InputError(VaultMemoryError, ValueError):
    """An argument, filter or setting is malformed or past a limit."""


class NotFoundError(VaultMemoryError, LookupError):
    """No note, message or run goes by that name."""


class ConflictError(VaultMemoryError):
    """A file is no longer the one that was read, so it was left alone."""


class FileError(VaultMemoryError):
    """A file or folder cannot be read or written."""

    def __init__(self, path: object, cause: str, code: str = "unreadable", line: int | None = None) -> None:
        super().__init__(f"{path}: {cause}")
        self.cause, self.code, self.line = cause, code, line


class ModelError(VaultMemoryError):
    """An embedder, reranker or LLM is missing, failed or gave an unusable answer."""


class BusyError(VaultMemoryError):
    """Another process holds the vault or is running a job on it."""
