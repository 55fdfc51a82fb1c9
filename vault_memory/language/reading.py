"""Making a language of a file in packs/, and of what libraries know of it. docs/languages.md has the file's form."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from vault_memory.language.letters import UNSPACED, WORD, fold, unpointed
from vault_memory.language.others import WITHOUT_A_PACK
from vault_memory.language.pack import Calendar, Cue, Language, Span, Statements, Words, WordSet, combined

PACK_FILES = {file.stem: file for file in sorted(Path(__file__).with_name("packs").glob("*.toml"))}
UNKNOWN = "und"
_SAFEGUARDS = ("secrets", "withholding", "voices")
_OF_THE_FILE = ("letters", "script", "spaces", "not_stop", "parts")
# A cue that a pack leaves out is the same as another that it has.
_SAME_AS = {
    ("questions", "personal"): ("statements", "about_self"),
    ("questions", "not_an_order"): ("statements", "about_self"),
    ("statements", "reaches_me"): ("statements", "about_self"),
    ("standing", "of_myself"): ("statements", "about_self"),
    ("people", "by_tie"): ("statements", "person"),
    ("surveys", "wishes"): ("statements", "lays_down"),
    ("standing", "constrains"): ("keeping", "from_now_on"),
}
_GROUPS = {
    "month": "months", "weekday": "weekdays", "season": "seasons", "day_name": "day_names", "ahead": "names_ahead",
    "unit": "units",
}  # fmt: skip
_ISO_DATE = r"{year}[-/](?P<month>[01]?\d)(?:[-/]{day})?"
# For a pack with no calendar, and a language with no pack. Outside Latin script, an ending may follow a month's name.
# A name may also open with a number, which must be read whole: "12월" is not the 1st of "2월".
_MONTH = r"(?<![a-zà-ɏ])(?!(?<=\d)\d){month}(?![a-zà-ɏ])"
_DAY_AND_MONTH = [rf"(?<!\d){{day}}\.? ?{_MONTH}", rf"{_MONTH} ?{{day}}(?!\d)"]
_PLAIN_DATES = {"periods": [("date", form) for form in (*_DAY_AND_MONTH, _MONTH)], "days_ahead": _DAY_AND_MONTH}
_ACCENTED = re.compile(r"\[(?:\\.|[^\]])*\]|\\.|(?P<letter>['\xc0-\u052f])")
_AS_TYPED = {"ä": "(?:ä|ae?)", "ö": "(?:ö|oe?)", "ü": "(?:ü|ue?)", "'": "['’]"}


@cache
def written(code: str) -> dict[str, Any]:
    return tomllib.loads(PACK_FILES[code].read_text("utf-8")) if code in PACK_FILES else {}


def safeguards_of(code: str) -> Language:
    reader = _Reader(code)
    corrections = {name: written(code).get("statements", {}).get(name) for name in ("retracts", "may_correct")}
    cues: dict[str, Any] = {name: reader.cue(cue) for name, cue in corrections.items() if cue}
    return Language(statements=Statements(**cues), **{name: reader.section(name) for name in _SAFEGUARDS})


@cache
def language_for(code: str) -> Language:
    reader = _Reader(code)
    if code not in PACK_FILES:
        calendar = Calendar() if code == UNKNOWN else reader.calendar()
        return combined(Language(Words(stop=stop_words(code)), calendar, codes=(code,)), WITHOUT_A_PACK)
    sections = {name: reader.section(name) for name in written(code) if name not in (*_OF_THE_FILE, "calendar")}
    for (name, field), (other, its_field) in _SAME_AS.items():
        if field not in written(code).get(name, {}) and other in sections:
            section = sections.get(name) or getattr(Language(), name)
            sections[name] = section._replace(**{field: getattr(sections[other], its_field)})
    sections["words"] = sections.get("words", Words())._replace(stop=stop_words(code))
    return Language(calendar=reader.calendar(), codes=(code,), **sections)


@cache
def listed_languages() -> list[str]:
    """Those that have a pack or a list of stop words, packs first."""
    from stop_words import LANGUAGE_MAPPING

    return list(dict.fromkeys([*PACK_FILES, *(code for code in LANGUAGE_MAPPING if code != "en")]))


@cache
def stop_words(code: str) -> WordSet:
    from stop_words import safe_get_stop_words

    listed = " ".join(word.rstrip("'") for word in safe_get_stop_words(code) if " " not in word)
    pack = written(code)
    return _words(f"{listed} {pack.get('words', {}).get('stop', '')}") - _words(pack.get("not_stop", ""))


def telling_words(code: str) -> WordSet:
    """The words of a pack's cues, which show a text with no stop words to be in its language."""
    sections = [part for name, part in written(code).items() if name not in _SAFEGUARDS and isinstance(part, dict)]
    texts = (" ".join(cue) if isinstance(cue, dict) else cue for section in sections for cue in section.values())
    plain = re.sub(r"\\\w|\{\w+\}|\?P<\w+>", " ", " ".join(text for text in texts if isinstance(text, str)))
    return frozenset(word for word in WORD.findall(fold(plain)) if len(word) > 3)


def _words(listed: str) -> WordSet:
    return frozenset(unpointed(fold(listed)).split())


def _either(names: Iterable[str]) -> str:
    return "|".join(sorted(names, key=len, reverse=True)) or "(?!)"


class _Reader:
    def __init__(self, code: str) -> None:
        self._code, self._pack = code, written(code)
        self._parts: dict[str, str] = {name: _joined_lines(part) for name, part in self._pack.get("parts", {}).items()}

    def section(self, name: str) -> Any:
        empty, fields = getattr(Language(), name), self._pack.get(name, {})
        if unknown := fields.keys() - empty._fields:
            raise ValueError(f"{PACK_FILES[self._code]}: [{name}] has no field called {min(unknown)}")
        whole_words = name != "secrets"  # a label may be part of a compound
        return empty._replace(
            **{field: self._value(getattr(empty, field), value, whole_words) for field, value in fields.items()}
        )

    def _value(self, empty: Any, value: Any, whole_words: bool) -> Any:
        if isinstance(empty, Cue):
            return self.cue(value, whole_words)
        if isinstance(empty, tuple):
            return tuple(map(self.cue, value))
        return _words(value) if isinstance(empty, frozenset) else value

    def cue(self, lines: str, whole_words: bool = True) -> Cue:
        """It matches in any letter case, and with or without its accents."""
        pattern = re.sub(r"\{([a-z_]+)\}", lambda name: self._parts[name[1]], _joined_lines(lines))
        pattern = _ACCENTED.sub(lambda match: _any_spelling(match[0]) if match["letter"] else match[0], pattern)
        if whole_words and self._pack.get("spaces", bool(self._pack)):
            pattern = rf"(?<!\w){pattern}(?:(?!\w)|(?<!\w))"
        return Cue(pattern, flags=re.IGNORECASE)

    def calendar(self) -> Calendar:
        fields = dict(self._pack.get("calendar", _PLAIN_DATES))
        for name, known in _date_names(self._code).items():
            fields[name] = known | fields.get(name, {})
        tables = {name: fields.pop(name, {}) for name in (*_GROUPS.values(), "counts")}
        self._parts |= {group: f"(?P<{group}>{_either(tables[table])})" for group, table in _GROUPS.items()}
        self._parts["count"] = rf"(?P<count>\d{{1,3}}|{_either(tables['counts'])})"
        self._parts |= {"year": r"(?P<year>(?:19|20)\d\d)", "day": r"(?P<day>[0-3]?\d)"}
        periods = [(form, Span[span.upper()]) for span, form in fields.pop("periods", [])]
        relative = [*tables["day_names"], *tables["names_ahead"], *tables["units"], *tables["weekdays"]]
        found = {name: self._value(getattr(Calendar(), name), value, True) for name, value in fields.items()}
        found |= {name: {fold(key): value for key, value in table.items()} for name, table in tables.items()}
        return Calendar(
            periods=tuple((self.cue(form), span) for form, span in [(_ISO_DATE, Span.DATE), *periods]),
            may_name_period=Cue("."),
            floating=self.cue(_either(relative)),
            tells_time=self.cue(_either([*relative, *tables["months"]])),
            **found,
        )


def _joined_lines(lines: str) -> str:
    return f"(?:{'|'.join(line.strip() for line in lines.strip().splitlines())})"


@cache
def _any_spelling(letter: str) -> str:
    plain = fold(letter)
    if letter in _AS_TYPED or plain == letter:
        return _AS_TYPED.get(letter, letter)
    return f"[{letter}{plain}]" if len(plain) == 1 else f"(?:{letter}|{plain})"


def _date_names(code: str) -> dict[str, dict[str, int]]:
    """Short names in Latin or Cyrillic script are left out, as many are other words too."""
    from babel import Locale

    locale = Locale.parse(code)
    return {
        table: {
            name.lower(): number
            for context in ("format", "stand-alone")
            for width in ("wide", "abbreviated")
            for number, name in names[context][width].items()
            if width == "wide" or (len(name) > 1 and UNSPACED.search(name))
        }
        for table, names in (("months", locale.months), ("weekdays", locale.days))
    }
