"""The changes to a note's frontmatter that set a property, or add or remove one tag."""

import math
import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from vault_memory.core import limits
from vault_memory.core.errors import InputError
from vault_memory.edits.inputs import checked_label, checked_time, checked_type
from vault_memory.policy import changing
from vault_memory.policy.people import Viewer
from vault_memory.recall.filters import checked_tags
from vault_memory.text.secrets import mask_secrets
from vault_memory.text.words import lines_of
from vault_memory.vault import frontmatter
from vault_memory.vault.document import FLAGS, INLINE_FIELD, OUR_KEYS, RELATIONS, RETIRED, Document, clean_tags
from vault_memory.vault.frontmatter import AsYaml, Value
from vault_memory.vault.links import WIKILINK
from vault_memory.vault.markdown import without_tags
from vault_memory.vault.note import head_of

KEY = re.compile(r"\w(?:[\w -]{0,58}\w)?")
# They say who sees a note, who wrote it and what it replaces.
_NEVER_SET = {
    *("id", "origin", "checksum", "basis", "imported", "reworded", "was", "conversation", "user", "group"),
    *(key for key in RELATIONS if key != "source"),
}
_NOT_SET_IN_OURS = {"source", "speaker", "quote", "about", "confidence", "channel", "platform", "profile"}
_MOST_VALUES = 100


def parse_assignments(written: Sequence[str]) -> dict[str, Any]:
    """`rating=8`, `read=true`, `author=[[Le Guin]]` or `genres=[a, b]`. `rating=` takes the property away."""
    parsed: dict[str, Any] = {}
    for assignment in written:
        key, sign, text = (part.strip() for part in assignment.partition("="))
        if not sign:
            raise InputError(f"write a property as name=value, such as rating=8, not {assignment[:80]!r}")
        if text.startswith("[") and text.endswith("]") and not re.match(r"\[\[(?!\[)", text):
            items = re.findall(rf"""\s*((?:"[^"]*"|{WIKILINK.pattern}|[^,])+)""", text[1:-1])
            parsed[key] = [_as_typed(item.strip()) for item, _ in items]
        elif len(listed := WIKILINK.findall(text)) > 1 and not WIKILINK.sub("", text).strip(", "):
            parsed[key] = [f"[[{inner}]]" for inner in listed]
        else:
            parsed[key] = _as_typed(text)
    return parsed


def _as_typed(text: str) -> Any:
    quoted = re.fullmatch(r"""(["'])(.*)\1""", text)
    value = quoted[2] if quoted else frontmatter.scalar(text)
    return AsYaml(text) if isinstance(value, float) else value  # 1.10 is not written as 1.1


def setting(document: Document, text: str, given: Mapping[str, Any], viewer: Viewer) -> dict[str, Value]:
    """None takes a property away. One that is a list stays a list."""
    if not isinstance(given, Mapping):
        raise InputError(f"properties must map names to values, not {given!r}")
    limits.within(_MOST_VALUES, len(given), "properties in one call")
    lists = _keys_of_lists(text)
    values: dict[str, Value] = {}
    for name, item in given.items():
        _check_key(document, name, item, viewer)
        items = item if isinstance(item, list | tuple) else [item]
        limits.within(_MOST_VALUES, len(items), f"values of {name}")
        written: list[str] = [frontmatter.yaml_of(_checked(name, one)) for one in items if one is not None]
        values[name] = written if items is item or frontmatter.key_of(name) in lists else next(iter(written), None)
    return values


def set_in_place(text: str, values: Mapping[str, Value]) -> tuple[str, dict[str, Value]]:
    """The file with the `key:: value` lines of its body set, and the values that are left for its frontmatter."""
    head, wanted = head_of(text), {frontmatter.key_of(name): value for name, value in values.items()}
    lines, done, in_code = lines_of(text[len(head) :]), set[str](), False
    for at, line in enumerate(lines):
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        field = INLINE_FIELD.match(line.rstrip("\r\n"))
        if field and not in_code and (key := frontmatter.key_of(field[1])) in wanted.keys() - OUR_KEYS:
            said = ", ".join(frontmatter.read(frontmatter.render({"a": wanted[key]})).values.get("a", ()))
            lines[at] = line[: field.start(2)] + said + line[field.end(2) :] if said and key not in done else ""
            done.add(key)
    done -= frontmatter.read(text).values.keys()
    return head + "".join(lines), {name: item for name, item in values.items() if frontmatter.key_of(name) not in done}


def _keys_of_lists(text: str) -> set[str]:
    return {frontmatter.key_of(key) for key, item in frontmatter.typed(text).items() if isinstance(item, list)}


def _check_key(document: Document, name: object, item: object, viewer: Viewer) -> None:
    if not isinstance(name, str) or not KEY.fullmatch(name):
        raise InputError(f"{name!r} is no name for a property; use letters, digits, spaces, - and _")
    key = frontmatter.key_of(name)
    if key in ("tags", "tag", *FLAGS):
        raise InputError(f"{name} is not set as a property; add or remove a tag instead")
    is_ours = key in _NOT_SET_IN_OURS and (document.origin or document.is_conversation)
    if (
        key in _NEVER_SET
        or is_ours
        or not changing.may_set(viewer, key)
        or (key == "channel" and document.get("group"))
    ):
        raise InputError(f"{name} has a meaning for vault-memory, so change it in your editor if you must")
    if key == "status" and (str(item).lower() in RETIRED or document.get(key).lower() in RETIRED):
        raise InputError(
            f"the status {item or document.get(key)} takes a note out of use; forget or restore it instead"
        )
    if key == "type" and document.is_conversation:
        raise InputError("a conversation's type cannot be changed")


def _checked(name: str, item: object) -> object:
    said = f"{name}: {item}"
    if (masked := mask_secrets(said)) != said:  # its name may be all that tells of a secret
        item = masked.partition(": ")[2] or masked
    if isinstance(item, bool | int | AsYaml) or (isinstance(item, float) and math.isfinite(item)):
        return item
    if not isinstance(item, str | date):
        raise InputError(f"{name} must be a text, number, date, true or false, or a list of those, not {item!r}")
    text, key = checked_label(item.isoformat() if isinstance(item, date) else item, name), frontmatter.key_of(name)
    if key in ("created", "date", "expires"):
        checked_time(text, name)
    elif key == "type":
        checked_type(WIKILINK.sub("link", text))
    return text


def retagging(document: Document, text: str, added: Sequence[str], removed: Sequence[str]) -> dict[str, Value]:
    """The other tags keep their spelling and order."""
    adding, going = checked_tags("the tags to add", added), checked_tags("the tags to remove", removed)
    if len(adding) > len([added] if isinstance(added, str) else added) and not any("," in tag for tag in added):
        raise InputError("a tag has no spaces; join its words with - or _")
    for tag in going:
        if tag in changing.tags_that_stay(document):
            raise InputError(f"without {tag}, more would see this note; take that tag off in your editor")
        if tag not in document.tags:
            raise InputError(f"{document.path} has no tag {tag}; its tags are: {', '.join(document.tags) or 'none'}")
    key = "tag" if "tag" in document.values and "tags" not in document.values else "tags"
    written = document.values.get(key, [])
    each, is_a_list = list[str](), key in _keys_of_lists(text)
    for entry in written:
        stays_whole = len(clean_tags([entry])) < 2 or (is_a_list and set(clean_tags([entry])).isdisjoint(going))
        each += [entry] if stays_whole else re.split(r"[,;\s]+", entry.strip())
    kept = [tag for tag in each if set(clean_tags([tag])).isdisjoint(going)]
    as_typed = {tag.lstrip("#").lower(): tag.lstrip("#") for tag in added}
    new = [as_typed.get(tag, tag) for tag in adding if tag not in document.tags]
    return {key: [*kept, *new]} if new or kept != each else {}


def without_inline_tags(text: str, tags: Sequence[str]) -> str:
    """The file less these `#tags` in its body, each with a space beside it."""
    head, going = head_of(text), checked_tags("the tags to remove", tags)
    return head + without_tags(text[len(head) :], going) if going else text
