"""Making one note of what git left when two machines changed a note of ours.

With `merge=union` it keeps the lines of both: keys come twice, and the end of one side's frontmatter can land in the
text. Without that, it leaves conflict markers. Settling keeps both sides' words.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from vault_memory.text.times import parse_time
from vault_memory.text.words import lines_of
from vault_memory.vault import frontmatter, links
from vault_memory.vault.document import OUR_KEYS, THOUGHT_KEYS, clean_tags
from vault_memory.vault.frontmatter import Frontmatter

_MARKER = re.compile(r"([<|=>])\1{6,7}(?: |$)")
_FENCE = re.compile(r" {0,3}(?:```|~~~)")
_ENTRY = re.compile(r"^(?P<key>\w[\w -]{0,60}):(?: .*)?\n(?:[ -] .*\n)*", re.MULTILINE)
_CHECKSUM = re.compile(r"^checksum: c\w{7}$", re.MULTILINE)
_LISTS = ("tags", "aliases", "source", "about", "supersedes", "derived_from", "attachment", "was")
# What looks like frontmatter in a note's text may be only text. It never says whose a note is or widens who sees it,
# and if the text may be a guest's, it has next to no effect.
_NEVER_FROM_THE_TEXT = ("id", "origin", "conversation", "user", "channel", "group", "shared", "speaker", "tag")
_FROM_A_GUESTS_TEXT = ("checksum", "created", "private", "tags")


def without_markers(text: str) -> str:
    """As `merge=union` would have left it. Markers in a code fence are an example, and stay."""
    if "<<<<<<<" not in text:
        return text
    kept, part, in_fence = [], "", False
    for line in lines_of(text):
        mark = match[1] if (match := _MARKER.match(line.rstrip("\n"))) else ""
        if (part, mark) in (("<", "|"), ("<", "="), ("|", "=")) or (mark == "<" and not (part or in_fence)):
            part = mark
        elif (part, mark) == ("=", ">"):
            part = ""
        elif part != "|":  # that is the text which both began with
            kept.append(line)
            in_fence ^= part != "=" and bool(_FENCE.match(line))
    return text if part else "".join(kept)


def settled(text: str) -> str:
    """Of a text with no markers and plain line ends. It is returned as it is if there is nothing to settle."""
    front = frontmatter.read(text)
    head, body = text[front.start : front.end], text[front.body_start :]
    entries = _entries(head)
    if not entries or "".join(entry for _, entry in entries).split() != head.split():
        return text  # it has lines that are no keys, which would be lost
    sides, start = [], 0
    for begins, ends, stray in _strays(body):
        if _is_from_a_merge(stray, front, entries[-1][0]):
            sides.append(body[start:begins])
            entries += [_disarmed(key, entry, front) for key, entry in _entries(stray)]
            start = ends
    if not (sides or front.repeated):
        return text
    by_key: dict[str, dict[str, None]] = {}
    for key, entry in entries:
        by_key.setdefault(key, {})[entry] = None
    block = "".join(_one_entry(key, list(own), "conversation" in front.values) for key, own in by_key.items())
    return f"---\n{block}---\n{_joined([*sides, body[start:]], 'conversation' in front.values)}"


def _joined(sides: list[str], is_conversation: bool) -> str:
    """A side leaves out the paragraphs that it opens with if an earlier side has them. Links are no difference."""
    text = sides[0]
    for side in sides[1:]:
        known = set() if is_conversation else set(map(str.strip, links.as_words(text).split("\n\n")))
        paragraphs = side.split("\n\n")
        while paragraphs and links.as_words(paragraphs[0]).strip() in known:
            del paragraphs[0]
        text += "\n" + "\n\n".join(paragraphs) if paragraphs else ""
    return text


def _entries(block: str) -> list[tuple[str, str]]:
    return [(frontmatter.key_of(match["key"]), match[0]) for match in _ENTRY.finditer(block)]


def _strays(body: str) -> Iterator[tuple[int, int, str]]:
    """Each run of keys that ends in `---`, outside code: where it begins, where that line ends, and the keys."""
    at, keys_at, opened_at, in_fence = 0, -1, -1, False
    for line in lines_of(body):
        in_fence ^= bool(_FENCE.match(line))
        if line == "---\n" and keys_at >= 0:
            yield opened_at if opened_at == keys_at - len(line) >= 0 else keys_at, at + len(line), body[keys_at:at]
            keys_at = -1
        elif line == "---\n":
            opened_at = at
        elif in_fence or not (_ENTRY.match(line) or (keys_at >= 0 and line[:2] in ("  ", "- "))):
            keys_at = -1
        elif keys_at < 0:
            keys_at = at
        at += len(line)


def _is_from_a_merge(stray: str, front: Frontmatter, last_key: str) -> bool:
    """A line with a colon above a rule is ordinary Markdown, so something else must tell of a merge."""
    ends_alike = _entries(stray)[-1][0] == last_key
    is_among_messages = "conversation" in front.values and {key for key, _ in _entries(stray)} <= OUR_KEYS
    return bool(_CHECKSUM.search(stray)) or "checksum" in front.repeated or ends_alike or is_among_messages


def _values(entry: str) -> list[str]:
    return [item for own in frontmatter.read(f"---\n{entry}---\n").values.values() for item in own]


def _disarmed(key: str, entry: str, front: Frontmatter) -> tuple[str, str]:
    """A key that may not come from the text is kept under a name that has no effect."""
    is_allowed = key in _FROM_A_GUESTS_TEXT if front.values.get("user") else key not in _NEVER_FROM_THE_TEXT
    widens = key == "tags" and any(tag.startswith("shared") for tag in clean_tags([*_values(entry), entry]))
    if (is_allowed and not widens) or _values(entry) == front.values.get(key):
        return key, entry
    return f"original_{key}", f"original_{entry}"


def _one_entry(key: str, entries: list[str], is_conversation: bool) -> str:
    """Private wins, and a thought takes the later date. Of our other single values, the side merged in wins."""
    if key == "private":
        return max(entries, key=lambda entry: "".join(_values(entry)).lower() in ("true", "yes", "on", "1"))
    if key == "created":
        with suppress(ValueError):
            return (min if is_conversation else max)(entries, key=lambda entry: parse_time("".join(_values(entry))))
    if len(entries) == 1 or (key not in _LISTS and key in OUR_KEYS | THOUGHT_KEYS):
        return entries[-1]
    joined = dict.fromkeys(item for entry in entries for item in _values(entry))
    return f"{entries[0].partition(':')[0]}: [{', '.join(map(frontmatter.yaml_of, joined))}]\n"
