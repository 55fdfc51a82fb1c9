"""Patterns in a vault from before `ignore` followed .gitignore. They must keep hiding all that they hid.

In them, a wildcard also matched a slash, so `Journal/*.md` hid `Journal/2025/a.md`. They are read that way until our
first write to the vault, which respells them in the settings file.
"""

import fnmatch
import glob
import itertools
import re
from functools import lru_cache
from pathlib import Path

from vault_memory.core.settings import checked_setting
from vault_memory.vault import ignore, scan, writes
from vault_memory.vault.ignore import Ignore

_MOST_SPELLINGS = 8


class OldIgnore(Ignore):
    def _matches(self, path: str, is_folder: bool) -> bool:
        return bool(_rule(self.patterns).match(path))


def migrate(root: Path, settings_file: Path) -> None:
    """Changes nothing in the file but the patterns, and those only if they would hide less."""
    import tomlkit

    with writes.naming(settings_file):
        before = settings_file.read_bytes()
    text = before.decode()
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    settings = tomlkit.parse(text.removeprefix(bom))
    for key, written in settings.unwrap().items():
        name, patterns = checked_setting(key, written, str(settings_file))
        if name == "ignore" and (respelt := _hiding_as_much(root, patterns)) != patterns:
            ignore.check(respelt, str(settings_file))
            settings[key] = list(respelt)
            writes.replace(settings_file.resolve(), before, (bom + tomlkit.dumps(settings)).encode())


def _hiding_as_much(root: Path, patterns: tuple[str, ...]) -> tuple[str, ...]:
    respelt = tuple(dict.fromkeys(spelling for pattern in patterns for spelling in _respelt(pattern)))
    with writes.naming(root):
        shown = scan.sweep(root, Ignore(respelt)).files
    # No pattern stands for a ? or a [class] that happens to match a slash, so such notes are named.
    strays = sorted(filter(OldIgnore(patterns).hides, shown))
    return (*respelt, *("/" + glob.escape(path).replace("\\", "?") for path in strays))


def _parts(written: str) -> tuple[bool, str]:
    """Whether it matches at any depth, and the pattern without what says so."""
    pattern = written.replace("\\", "/").removesuffix("/**").rstrip("/")
    anywhere = "/" not in pattern or pattern.startswith("**/")
    return anywhere, pattern.removeprefix("**/").removeprefix("./").lstrip("/")


@lru_cache(maxsize=16)
def _rule(patterns: tuple[str, ...]) -> re.Pattern[str]:
    rules = []
    for anywhere, pattern in map(_parts, map(ignore.comparable, patterns)):
        for form in dict.fromkeys((pattern, pattern.replace("/**/", "/"))):
            rules.append(("(?:.*/)?" if anywhere else "") + fnmatch.translate(form))
    return re.compile("|".join(rules))


def _respelt(written: str) -> list[str]:
    anywhere, pattern = _parts(written)
    pieces = re.split(r"(\*+)", pattern)
    choices = [_crossing_folders(pieces, at, anywhere) if at % 2 else [piece] for at, piece in enumerate(pieces)]
    forms = ["".join(chosen) for chosen in itertools.islice(itertools.product(*choices), _MOST_SPELLINGS)]
    forms = [re.sub(r"(/\*\*)+/", "/**/", form) for form in forms]
    is_anywhere_in_git = "/" not in written.replace("\\", "/").rstrip("/") or written.startswith("**/")
    if forms == [pattern] and anywhere == is_anywhere_in_git and not written.startswith("!"):
        return [written]
    if anywhere:
        return [f"**/{form}" if "/" in form or form.startswith("!") else form for form in forms]
    return [form if "/" in form and not form.startswith("!") else f"/{form}" for form in forms]


def _crossing_folders(pieces: list[str], at: int, anywhere: bool) -> list[str]:
    """The ways to spell the run of stars at `pieces[at]` so that it still matches slashes."""
    before, after = "".join(pieces[:at]), "".join(pieces[at + 1 :])
    starts_name, ends_name = before[-1:] in ("", "/"), after.startswith("/")
    if not after or (anywhere and not before and not ends_name):
        return ["*"]  # a folder that matches hides all that is in it
    if before.endswith("/") and ends_name and pieces[at] == "**":
        return ["**"]
    if ends_name:
        return ["*/**"]
    return ["**/*"] if starts_name else ["*", "*/**/*"]
