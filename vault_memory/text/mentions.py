"""The people, pets, places and projects that a text names, in whatever case it is typed."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from vault_memory.language import LANGUAGE
from vault_memory.language.letters import fold
from vault_memory.text.languages import language_of
from vault_memory.text.lexicon import given_names, ordinary_words, places

PERSON, PET, PLACE, PROJECT = KINDS = "person", "pet", "place", "project"
MENTIONS_CHARS = 1000  # how far into a thought names are looked for
_PEOPLE = LANGUAGE.people
_WORD = re.compile(r"(?<![\w@/.\\-])[^\W\d_]+(?:-[^\W\d_]+)?(?![\w@/\\-]|\.\w)")
_PROPER = re.compile(r"[A-Z][a-z]+(?: [A-Z][a-z]+)?")
_LONGEST_PLACE = 3  # words
_TIES_OPEN_WITH = {tie.partition("-")[0].rstrip("s") for tie in _PEOPLE.ties}


class Mention(NamedTuple):
    name: str
    kind: str
    tie: str = ""  # to the speaker, in their word for it


def tie_of(word: str) -> str:
    """What "mum" and "mother" have in common."""
    return _PEOPLE.ties.get(fold(word), fold(word))


def could_be_a_word(name: str) -> bool:
    return fold(name) in _PEOPLE.also_a_word or fold(name) in ordinary_words() or fold(name) in LANGUAGE.words.stop


@lru_cache(maxsize=1024)
def mentions(text: str) -> tuple[Mention, ...]:
    """Where two readings share a word, the one with more evidence wins."""
    found: list[Mention] = []
    taken: set[str] = set()
    read = [*introduced(text), *_titled(text), *_projects(text), *_places(text), *_given(text), *_acting(text)]
    if (language := language_of(text)).is_foreign:  # many of its words are names in English, so one must look like one
        marked = {match[0] for match in _WORD.finditer(text) if _is_marked(text, match.start())}
        read = [one for one in read if one.name.split()[0] in marked and fold(one.name) not in language.words.stop]
    for mention in read:
        words = set(fold(mention.name).split())
        is_namesake = mention.tie and mention not in found
        if is_namesake or not words <= taken:
            found.append(mention)
            taken |= words
    return tuple(found)


def introduced(text: str) -> Iterator[Mention]:
    """Those who are named along with their tie to the speaker."""
    has_a_tie = not _TIES_OPEN_WITH.isdisjoint(word.rstrip("s") for word in re.findall(r"\w+", text.lower()))
    for form in _PEOPLE.introductions if has_a_tie else ():  # they are slow, and few texts have one
        for match in form.finditer(text):
            tie = match["tie"].lower()
            kind = PET if tie_of(tie) in _PEOPLE.pets else PERSON
            if name := _as_name(text, match, is_called=bool(match.groupdict().get("called"))):
                yield Mention(name, kind, tie)
                further = _PEOPLE.further_name.match(text, match.end("name"))
                if further and _is_plural(text, match) and (name := _as_name(text, further, is_called=False)):
                    yield Mention(name, kind, tie)


def _is_plural(text: str, match: re.Match[str]) -> bool:
    return text.startswith(LANGUAGE.words.plural_ending, match.end("tie"))


def _as_name(text: str, match: re.Match[str], is_called: bool) -> str:
    if _PEOPLE.titled.match(match["name"]):
        return _capitalised(match["name"])
    first, *rest = match["name"].split()
    word = fold(first)
    is_also_a_name = word in _PEOPLE.also_a_word and _is_marked(text, match.start("name"))  # "my son Will"
    if _PEOPLE.no_name & {word, word.removesuffix("s")} or (word in LANGUAGE.words.stop and not is_also_a_name):
        return ""
    is_rare = word not in ordinary_words() and not LANGUAGE.grammar.inflection.search(word) and word not in places()
    is_next_to_tie = "tie" in match.groupdict() and match.start("name") == match.end("tie") + 1
    is_known = word in given_names() and (word not in _PEOPLE.also_a_word or word not in ordinary_words())
    is_written_as_one = first.istitle() and (word not in ordinary_words() or _is_marked(text, match.start("name")))
    if is_called or is_known or is_written_as_one or (is_rare and is_next_to_tie and text.islower()):
        return _capitalised(" ".join([first, *(more for more in rest if _is_surname(more))]))
    if word.endswith("s") and word[:-1] in given_names():  # "my son masons school"
        return _capitalised(first[:-1])
    return ""


def _is_surname(word: str) -> bool:
    return fold(word) not in _PEOPLE.no_name and fold(word) not in ordinary_words()


def _is_marked(text: str, at: int) -> bool:
    """Whether it has a capital that the start of a sentence does not explain."""
    return text[at].isupper() and text[:at].rstrip(" \"'“(")[-1:] not in ("", *".!?:\n")


def _capitalised(name: str) -> str:
    return " ".join(word.title() if word.islower() else word for word in name.replace(".", "").split())


def _titled(text: str) -> Iterator[Mention]:
    for match in _PEOPLE.titled.finditer(text):
        surname = match[0].split()[-1]
        if fold(surname) not in _PEOPLE.no_name and (surname.istitle() or fold(surname) not in ordinary_words()):
            yield Mention(_capitalised(match[0]), PERSON)


def _acting(text: str) -> Iterator[Mention]:
    names = (match[1] for match in _PEOPLE.acts_as_person.finditer(text))
    return (Mention(name, PERSON) for name in names if _is_surname(name) and not could_be_a_word(name))


def _projects(text: str) -> Iterator[Mention]:
    return (Mention(_capitalised(match[match.lastindex or 0]), PROJECT) for match in _PEOPLE.project.finditer(text))


def _places(text: str) -> Iterator[Mention]:
    words = list(_WORD.finditer(text))
    for at, first in enumerate(words):
        if not (first[0][0].isupper() or fold(first[0]) in _places_open_with()):
            continue
        is_expected = bool(_PEOPLE.before_place.search(text, max(first.start() - 30, 0), first.start()))
        spans = (text[first.start() : last.end()] for last in reversed(words[at : at + _LONGEST_PLACE]))
        if name := next((span for span in spans if fold(span) in places()), ""):
            is_ambiguous = fold(name) in _PEOPLE.also_a_word or fold(name) in given_names()
            if is_expected or not is_ambiguous:
                yield Mention(_capitalised(name), PLACE)
        elif (
            is_expected and (proper := _PROPER.match(text, first.start())) and all(map(_is_surname, proper[0].split()))
        ):
            yield Mention(proper[0], PLACE)


@cache
def _places_open_with() -> frozenset[str]:
    return frozenset(first[0] for place in places() if (first := _WORD.match(place)))


def _given(text: str) -> Iterator[Mention]:
    for match in _WORD.finditer(text):
        word = fold(match[0])
        if word not in given_names() or word in _PEOPLE.no_name or word in LANGUAGE.words.stop:
            continue
        is_just_a_word = could_be_a_word(word) and not _is_marked(text, match.start())
        if is_just_a_word or _PEOPLE.own_name.search(text, 0, match.start()):
            continue
        full = _PROPER.match(text, match.start())
        yield Mention(full[0] if full and _is_surname(full[0].split()[-1]) else _capitalised(match[0]), PERSON)
