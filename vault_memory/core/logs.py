"""Logging a failure. No log holds users' text: not a note, a query, or a file's name, which is made from its words."""

import logging
import traceback


def log_failure(log: logging.Logger, work: str, error: BaseException) -> None:
    """Logs the error's type and where it arose. Its message may quote a note, so that goes only to `status`."""
    log.error("%s failed with %s\n%s", work, type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
