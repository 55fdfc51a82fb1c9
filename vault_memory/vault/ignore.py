"""The `ignore` setting: which paths are left out."""

import fnmatch
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Ignore:
    """A pattern with an inner slash starts at the root, and any other matches at any depth."""

    patterns: tuple[str, ...] = ()

    def hides(self, path: str) -> bool:
        return bool(self._rule.match(path if path.isascii() else unicodedata.normalize("NFC", path)))

    @cached_property
    def _rule(self) -> re.Pattern[str]:
        rules = []
        for written in self.patterns:
            pattern = unicodedata.normalize("NFC", written).replace("\\", "/").removesuffix("/**").rstrip("/")
            start = "(?:.*/)?" if "/" not in pattern or pattern.startswith("**/") else ""
            pattern = pattern.removeprefix("**/").removeprefix("./").lstrip("/")
            for form in dict.fromkeys((pattern, pattern.replace("/**/", "/"))):
                rules += [start + fnmatch.translate(form + ending) for ending in ("", "/*")]
        return re.compile("|".join(rules) or "(?!)", re.IGNORECASE)


NOTHING = Ignore()
