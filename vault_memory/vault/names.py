"""File names: readable, and safe on Windows, on macOS and inside a wikilink."""

import re
import unicodedata

from vault_memory.language import LANGUAGE
from vault_memory.language.pack import Language
from vault_memory.text.sentences import sentences
from vault_memory.text.words import shortened, storable
from vault_memory.text.wrappers import subject_of
from vault_memory.vault.links import WIKILINK

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_TEMPLATE = re.compile(r"(?:^|/)[\W\d_]*templates?/|(?<![^\W_])template\.md$", re.IGNORECASE)
CONFLICT_COPY = re.compile(
    r"\.sync-conflict-\d|\([^()]*conflicted copy[^()]*\)|\(conflict \d[^()]*\)|_conflict-\d{8}", re.I
)


def is_template(path: str) -> bool:
    return bool(_TEMPLATE.search(path))


def file_stem(title: str, length: int = 70) -> str:
    title = unicodedata.normalize("NFC", storable(title[:1000]))
    title = re.sub(r"(?<=[A-Za-z])#", " sharp", title)
    title = re.sub(r"(?<=\d):(?=\d)", ".", title)
    title = re.sub(r"[<>:\"/\\|?*#^\[\]`%{}\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]", " ", title)
    title = CONFLICT_COPY.sub(" ", title)
    stem = shortened(title, length).encode()[:180].decode(errors="ignore").strip(" .,;…~-")
    stem = re.sub(r"\.md$", " md", stem, flags=re.IGNORECASE)
    return f"Note {stem}".strip() if not stem or _RESERVED.fullmatch(stem) else stem


def title_of(text: str, language: Language = LANGUAGE) -> str:
    """A title for untitled text: its first sentence.

    A conversation's is cut as English, since erasing must find again the name that an earlier release gave it.
    """
    first = next(iter(sentences(text[:1000], language)), "")
    return WIKILINK.sub(lambda link: link[1].rpartition("|")[2], first).lstrip("#>-* ").rstrip(".。")


def title_of_message(text: str, speaker: str | None) -> str:
    return title_of(subject_of(text, speaker or ""))
