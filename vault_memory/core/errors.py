"""Every error that vault-memory raises on purpose, and how a failure is logged."""

import logging
import traceback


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


class OutsideError(FileError, InputError):
    """A path leads out of the vault. A caller may have given it, or a folder of ours may have become a link."""


class ModelError(VaultMemoryError):
    """An embedder, reranker or LLM is missing, failed or gave an unusable answer."""


class BusyError(VaultMemoryError):
    """Another process holds the vault or is running a job on it."""


def log_failure(log: logging.Logger, work: str, error: BaseException) -> None:
    """Logs the error's type and where it arose. Its message goes only to `status`, as no log holds users' text."""
    log.error("%s failed with %s\n%s", work, type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
