"""The links from a thought to whom and what it is about. We add them, so they are no part of what it says."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from vault_memory.vault import conversation, links, note

_NO_PLACE_FOR_LINKS = re.compile(r"```[\s\S]*?(?:```|\Z)|`[^`\n]*`|\[+[^\]\n]*\]+|(?<!\S)\S*[/@#\\]\S*|!\w+")


class Subject(NamedTuple):
    link: str  # to its note
    words: str = ""  # by which the thought names it, if it does


def as_read(text: str) -> str:
    """For finding words in a file, which a link of ours may have parted: the file, then again without links."""
    text = conversation.unescaped(text)
    return f"{text}\n{links.as_words(text)}" if "\nabout:" in text else text


def unlinked(path: str, text: str) -> str:
    """The file as it was before `linked`."""
    document = note.parse(path, text)
    return note.revised(path, text, {"about": None}, document.plain_body) if document.about else text


def linked(path: str, text: str, subjects: Sequence[Subject]) -> str:
    """The file with these as its `about`, each also linked where the text first names it."""
    document = note.parse(path, text)
    body = document.plain_body
    linked_by_its_author = {_target(match[0]) for match in links.WIKILINK.finditer(body)}
    subjects = [subject for subject in subjects if _target(subject.link) not in linked_by_its_author]
    for link, words in (subject for subject in subjects if subject.words):
        free = _NO_PLACE_FOR_LINKS.sub(lambda match: "\0" * len(match[0]), body)
        if match := re.search(rf"(?<![\w\0]){re.escape(words)}(?![\w\0])", free):
            label = "" if link[2:-2] == words else words
            body = body[: match.start()] + links.wikilink(link[2:-2], label=label) + body[match.end() :]
    about = [subject.link for subject in subjects]
    return (
        text if (about, body) == (document.about, document.body) else note.revised(path, text, {"about": about}, body)
    )


def _target(link: str) -> str:
    return links.name_key(re.split("[#|]", link[2:-2])[0])
