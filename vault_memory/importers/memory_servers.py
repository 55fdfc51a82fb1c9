"""The memories of mem0 and mnemory, saved from their list calls. One file may hold several people's."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from vault_memory.core import limits
from vault_memory.core.errors import FileError, InputError
from vault_memory.core.place import Place
from vault_memory.importers.archives import Export, Fields, Member, as_fields, as_list, as_string
from vault_memory.importers.records import ImportedNote, Notice, Record, Skipped, time_or_none
from vault_memory.text.lasting import lasting_statements
from vault_memory.text.standing import PLAINLY_SAID, TO_CONFIRM, WISHES, is_instruction
from vault_memory.text.times import stamp
from vault_memory.text.words import storable
from vault_memory.vault import writes
from vault_memory.vault.document import clean_tags
from vault_memory.vault.frontmatter import Value
from vault_memory.vault.markdown import as_text

ChooseOwner = Callable[[dict[str, int]], str]  # from how many memories each person has, the commonest first
_EXPECTED = {
    "mem0": "a JSON file with the result of mem0's get_all(top_k=…); its hosted export has no fixed shape",
    "mnemory": "a JSON file with the reply to mnemory's GET /api/memories?limit=5000",
}
_PAGE_SIZES = {"mem0": 20, "mnemory": 50}  # unless more are asked for
_TYPES = {"preference": "preference", "procedural": "rule", "episodic": "event", "context": "context"}
_IMPORTANCE = {"low": 0.1, "normal": 0.4, "high": 0.7, "critical": 1.0}
_NOT_THEIRS_TO_SET = ("shared", "pinned")


def read(kind: str, path: Path, owner: str | ChooseOwner | None) -> Iterator[Record]:
    items: list[tuple[str, Fields]] = []
    for member in (export := Export(path, r"\.json$", _EXPECTED[kind], None)).members:
        page = _page(member)
        listed = as_list(page.get("results") or page.get("memories"))
        if not (any("memory" in as_fields(item) for item in listed) or page.get("results") == []):
            yield Skipped(
                member.path.name, f"{page.get('fault', 'it has no list of memories')}; give {_EXPECTED[kind]}"
            )
            continue
        items += [(f"{member.path.name}, record {at}", _flat(as_fields(item))) for at, item in enumerate(listed, 1)]
        is_cut = page.get("next") or page.get("has_more") or len(listed) == _PAGE_SIZES[kind]
        if is_cut and member is export.members[-1]:
            yield Notice(f"{member.path.name} may be only a page of {len(listed)} memories; ask {kind} for all of them")
    people = Counter(person for _, item in items if (person := _person(item)))
    chosen = _owner_among(dict(people.most_common()), owner)
    if guests := [person for person in people if person != chosen]:
        yield Notice(f"{chosen} is taken for the vault's owner. These come in as guests: {', '.join(guests[:10])}")
    for where, item in items:
        if not as_string(item.get("memory")).strip():
            yield Skipped(where, "it has no memory text")
        elif not item.get("superseded_by") and item.get("revision_state", "active") == "active":
            yield _note(kind, item, "" if _person(item) in ("", chosen) else f"{kind}:{_person(item)}")


def _page(member: Member) -> Fields:
    limits.within(limits.RECORD_CHARS, member.size, f"bytes in {member.path.name}")
    try:
        with writes.naming(member.path), member.open() as file:
            saved = json.loads(file.read())
    except (ValueError, RecursionError, FileError) as error:
        return {"fault": f"it cannot be read as JSON ({error})"}
    return {"results": saved} if isinstance(saved, list) else as_fields(saved)


def _flat(item: Fields) -> Fields:
    """mnemory's API nests what its MCP tool does not. mem0's metadata is its user's own, and means nothing here."""
    nested = as_fields(item.get("metadata"))
    is_mnemorys = "has_artifacts" in item or "memory_type" in nested
    return {key: value for key, value in ((nested if is_mnemorys else {}) | item).items() if value is not None}


def _person(item: Fields) -> str:
    return str(item.get("user_id", ""))[: limits.LABEL_CHARS // 10]


def _owner_among(people: dict[str, int], owner: str | ChooseOwner | None) -> str:
    if callable(owner):
        owner = owner(people) if len(people) > 1 else None
    if owner and people and owner not in people:
        raise InputError(f"no memory is {owner!r}'s; the people are {', '.join(list(people)[:20])}")
    return owner or next(iter(people), "")


def _note(kind: str, item: Fields, guest: str) -> ImportedNote:
    text = storable(item["memory"]).strip()
    text = re.sub(r"(?m)^\\#", "#", text) if kind == "mnemory" else text
    tags = [tag for tag in clean_tags(map(as_string, as_list(item.get("categories")))) if tag not in _NOT_THEIRS_TO_SET]
    type, speaker, event = _type(item, text), _speaker(item), time_or_none(item.get("event_date"))
    last_day = time_or_none(item.get("expiration_date"))
    is_a_rule = type == "rule" and not speaker
    values: dict[str, Value] = {
        "type": type,
        "tags": [*tags, *([TO_CONFIRM] if is_a_rule else [])],
        "speaker": speaker,
        "pinned": item.get("pinned") is True and not (is_a_rule or speaker),
        "when": str(event.date()) if event and type not in ("fact", *WISHES) else "",
        "expires": str(last_day.date()) if last_day else stamp(time_or_none(item.get("expires_at"))),
        "confidence": PLAINLY_SAID,
        "importance": _IMPORTANCE.get(as_string(item.get("importance"))),
        "imported": kind,
    }
    at = next(
        filter(None, (time_or_none(item.get(key)) for key in ("updated_at", "created_at", "created_at_utc"))), None
    )
    project = next((tag.removeprefix("project:") for tag in tags if tag.startswith("project:")), "")
    status = "archived" if item.get("decayed_at") or item.get("is_decayed") else ""
    place = Place(kind, user=guest, project=project)
    return ImportedNote(
        str(item.get("id") or f"{guest} {text}"), as_text(text), "", at, values, status=status, place=place
    )


def _type(item: Fields, text: str) -> str:
    if is_instruction(text) or any(one.type == "rule" for one in lasting_statements([text], None, "")[0]):
        return "rule"
    return _TYPES.get(as_string(item.get("memory_type") or item.get("type")), "fact")


def _speaker(item: Fields) -> str:
    """Empty for a memory of the user's own."""
    is_agents = "assistant" in (item.get("role"), item.get("attributed_to"))
    actor = as_string(item.get("actor_id"))
    return "assistant" if is_agents else actor if actor != _person(item) else ""
