"""Making one note of what git left when two machines changed a note of ours.

With `merge=union` it keeps the lines of both: keys come twice, and the end of one side's frontmatter can land in the
text. Without that, it leaves conflict markers. Settling keeps both sides' words.
"""

import re
from contextlib import suppress

from vault_memory.text.times import parse_time
from vault_memory.vault import frontmatter, links

_MARKERS = re.compile(
    r"^<{7,8}(?: .*)?\n((?:.*\n){0,5000}?)"
    r"(?:\|{7,8}(?: .*)?\n(?:.*\n){0,5000}?)?"  # the text that both began with
    r"={7,8}\n((?:.*\n){0,5000}?)>{7,8}(?: .*)?$\n?",
    re.MULTILINE,
)
_ENTRY = re.compile(r"^(?P<key>\w[\w -]{0,60}):(?: .*)?\n(?:[ -] .*\n)*", re.MULTILINE)
_STRAY = re.compile(r"^(?:---\n)?(?P<entries>(?:[a-z_]{1,20}:(?: .*)?\n(?:[ -] .*\n){0,100}){1,40})---\n", re.MULTILINE)
_LISTS = ("tags", "aliases", "source", "about", "supersedes", "derived_from", "attachment")
# What looks like frontmatter in a note's text may be a guest's words, so it cannot widen who sees the note.
_NOT_FROM_THE_TEXT = ("id", "origin", "type", "conversation", "user", "channel", "group", "shared", "speaker")
_MOST_MARKERS = 200


def has_markers(text: str) -> bool:
    return 0 < text.count("\n<<<<<<<") + text.startswith("<<<<<<<") <= _MOST_MARKERS and bool(_MARKERS.search(text))


def without_markers(text: str) -> str:
    """As `merge=union` would have left it."""
    return _MARKERS.sub(r"\1\2", text) if has_markers(text) else text


def settled(text: str) -> str:
    """Of a text with no markers and plain line ends. It is returned as it is if there is nothing to settle."""
    front = frontmatter.read(text)
    body = text[front.body_start :]
    strays = (
        [stray for stray in _STRAY.finditer(body) if _is_frontmatter(stray["entries"], front)]
        if "---\n" in body
        else []
    )
    if not (strays or front.repeated):
        return text
    head = text[front.start : front.end]
    entries = [(match["key"], match[0]) for match in _ENTRY.finditer(head)]
    if "".join(entry for _, entry in entries).split() != head.split():
        return text  # it has lines that are no keys of ours, which would be lost
    for match in (match for stray in strays for match in _ENTRY.finditer(stray["entries"])):
        if match["key"] not in _NOT_FROM_THE_TEXT and not re.search(r"\bshared\b", match[0], re.IGNORECASE):
            entries.append((match["key"], match[0]))
    by_key: dict[str, list[str]] = {}
    for key, entry in entries:
        by_key.setdefault(frontmatter.key_of(key), []).append(entry)
    is_conversation = "conversation" in front.values
    block = "".join(_one_entry(key, list(dict.fromkeys(own)), is_conversation) for key, own in by_key.items())
    starts, ends = [0, *(stray.end() for stray in strays)], [*(stray.start() for stray in strays), len(body)]
    return f"---\n{block}---\n{_joined([body[start:end] for start, end in zip(starts, ends, strict=True)])}"


def _is_frontmatter(entries: str, front: frontmatter.Frontmatter) -> bool:
    keys = {match["key"] for match in _ENTRY.finditer(entries)}
    return "checksum" in keys or keys <= {*front.values, *_LISTS, "private", "pinned", "status"}


def _one_entry(key: str, entries: list[str], is_conversation: bool) -> str:
    """Lists are joined, private wins, a thought takes the later date, and otherwise the side merged in wins."""
    values = {entry: frontmatter.read(f"---\n{entry}---\n").values.get(key, []) for entry in entries}
    if len(entries) > 1 and key in _LISTS:
        return f"{key}: {frontmatter.yaml_of(list(dict.fromkeys(item for own in values.values() for item in own)))}\n"
    if key == "private":
        return max(entries, key=lambda entry: "false" not in entry.lower())
    if key == "created":
        with suppress(ValueError):
            return (min if is_conversation else max)(entries, key=lambda entry: parse_time("".join(values[entry])))
    return entries[-1]


def _joined(sides: list[str]) -> str:
    """Sides that differ only in their links are one."""
    kept = {links.as_words(side).strip(): side for side in sides}
    return "\n".join(kept.values())
