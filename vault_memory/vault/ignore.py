"""The `ignore` setting: which paths are left out. Patterns are as in .gitignore, but take no notice of case."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from vault_memory.core.errors import InputError

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


@dataclass(frozen=True)
class Ignore:
    patterns: tuple[str, ...] = ()
    own_paths: tuple[str, ...] = ()  # our files and folders that are never recalled; one in lower case in any case

    def hides(self, path: str) -> bool:
        """Whether a file is left out, by itself or with one of its folders."""
        folders = (path[:at] for at, letter in enumerate(path) if letter == "/")
        return any(self.hides_entry(folder, is_folder=True) for folder in folders) or self.hides_entry(path, False)

    def hides_entry(self, path: str, is_folder: bool) -> bool:
        """For a sweep, which has not entered any folder that is left out."""
        is_ours = path in self.own_paths or path.lower() in self.own_paths
        return is_ours or (bool(self.patterns) and self._matches(comparable(path), is_folder))

    def _matches(self, path: str, is_folder: bool) -> bool:
        return _spec(self.patterns).match_file(f"{path}/" if is_folder else path)


NOTHING = Ignore()


def comparable(text: str) -> str:
    return (text if text.isascii() else unicodedata.normalize("NFC", text)).lower()


def check(patterns: tuple[str, ...], source: str) -> None:
    for pattern in patterns:
        try:
            _spec((pattern,))
        except (ValueError, re.error) as error:
            raise InputError(f"{source}: {pattern!r} in ignore is not a .gitignore pattern: {error}") from None


@lru_cache(maxsize=64)
def _spec(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec  # here, as most vaults have no patterns

    return GitIgnoreSpec.from_lines(map(_as_git_needs_it, patterns))


def _as_git_needs_it(pattern: str) -> str:
    r"""People also type Journal\2025, ./Journal and #inbox, and mean to hide them."""
    pattern = re.sub(r"(?<=.)\\|^\\(?![!#])", "/", comparable(pattern))
    return re.sub("^#", r"\\#", re.sub(r"^(!?)\./", r"\1/", pattern))
