"""The agent's tools, defined once for Hermes and MCP. Standard library only: Hermes asks before we are installed."""

import copy
from typing import Any

from vault_memory.core.errors import InputError

Schema = dict[str, Any]
PREFIX = "vault_memory_"


def _text(description: str = "") -> Schema:
    return {"type": "string"} | ({"description": description} if description else {})


def _texts(description: str) -> Schema:
    return {"type": "array", "items": _text(), "description": description}


def _flag(description: str) -> Schema:
    return {"type": "boolean", "description": description}


def _whole(description: str, least: int, most: int) -> Schema:
    return {"type": "integer", "minimum": least, "maximum": most, "description": description}


def _object(properties: dict[str, Schema], *required: str) -> Schema:
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


_ID = _text("An id from recall, search or list.")
_FILTERS = {
    "tags": _texts("Only notes with all of these tags."),
    "type": _text("Such as fact, decision, conversation or handoff."),
    "project": _text(),
    "folder": _text(),
    "where": _texts("Conditions on properties, such as rating>=7, author=Le Guin, last<2024-06 or url~github."),
    "since": _text("A date, a day such as yesterday, or an age such as 24h, 7d, 2w, 3mo."),
    "until": _text("As since."),
    "history": _flag("Include superseded, expired and archived items."),
}
_MORE_FILTERS = {
    "exclude_tags": _texts("Leave out notes with any of these."),
    "speaker": _text("A name, user or assistant."),
    "chat": _text("direct or group."),
    "source": _text("conversation, hand, remember, extract or import."),
    **{name: _text() for name in ("domain", "platform", "profile", "channel", "user")},
}
_THOUGHT = {
    "text": _text("One statement that stands alone, with absolute dates. [[Note name]] links a note."),
    "title": _text(),
    "type": _text("fact (default), preference, decision, commitment or another word."),
    "tags": _texts("pinned: always in your prompt. private: never recalled unasked. shared: visible in groups."),
    "replaces": _text("The id of a note or message that this makes untrue; it is kept as history."),
    "expires": _text("The last date on which it holds."),
}
_TOOLS: dict[str, tuple[str, Schema]] = {
    "search": (
        "Search long-term memory: notes and past conversations. The query may name a time, such as 'last week'.",
        _object(
            {
                "query": _text('A question or keywords. It takes tag:, path: and an "exact phrase".'),
                "queries": _texts("Other phrasings, searched in the same call."),
                "limit": _whole("Default 8.", 1, 50),
                "deep": _flag("Slower, and better at ordering."),
                **_FILTERS,
                **_MORE_FILTERS,
            },
            "query",
        ),
    ),
    "read": (
        "Read a note, conversation or message in full, with its links, backlinks and history.",
        _object({"id": _ID, "page": _whole("From 1.", 1, 100_000)}, "id"),
    ),
    "remember": (
        "Save a lasting fact, preference or decision as a note. Give text for one, or items for several.",
        _object(
            {
                **_THOUGHT,
                "attachment": _text("A long text to keep with the note, searchable."),
                "file": _text("Instead of attachment: the path of a text file inside the vault."),
                "items": {
                    "type": "array",
                    "items": _object(
                        {name: {**own, "description": "As above."} for name, own in _THOUGHT.items()}, "text"
                    ),
                },
            }
        ),
    ),
    "update": (
        "Correct a note or message. For a fact that has changed over time, use remember with replaces instead.",
        _object(
            {
                "id": _ID,
                "text": _text("The new text: of the whole, or of old_text if that is given."),
                "old_text": _text("The exact part to replace."),
                "append": _text("A paragraph to add."),
                "tags": _texts("Replaces the tags."),
                "add_tags": _texts("Keeps the others."),
                "remove_tags": _texts("Keeps the others."),
                "set": _texts("Properties, such as rating=8. rating= removes it."),
                "type": _text(),
                "pinned": _flag("Keep it in your prompt always."),
                "version": _text("From read. Needed to replace all of a note that the user has edited."),
            },
            "id",
        ),
    ),
    "forget": (
        "Archive notes or messages that are wrong or unwanted, so that they are no longer recalled. "
        "Or pause the saving of this conversation.",
        _object(
            {
                "id": _ID,
                "ids": _texts("Several at once."),
                "hard": _flag("Erase for good. Only when the user asks for that."),
                "pause_capture": _flag("True: save nothing more of this conversation. False: resume. Needs no id."),
            }
        ),
    ),
    "list": (
        "List recent notes, those of a topic or tag, the topics, or with type conversation the chats of some days.",
        _object(
            {
                "topics": _flag("List the topics, tags and folders."),
                "topic": _text("A topic's name."),
                "limit": _whole("Default 20.", 1, 100),
                **_FILTERS,
            }
        ),
    ),
    "ask": (
        "Get a short answer to a question from memory, with the records that it rests on.",
        _object({"question": _text()}, "question"),
    ),
    "handoff": (
        "Save where a task stands under a name, word for word, for any later conversation or assistant. "
        "With only name, read it; with neither, list them. Forget one that is done.",
        _object({"name": _text("The task's name."), "text": _text("Replaces what was saved under that name.")}),
    ),
    "status": ("Whether memory is ready, degraded or failed, and why.", _object({})),
}
_KINDS = {"string": "str", "array": "list", "boolean": "bool", "integer": "int", "object": "dict"}


def tool_schemas() -> list[Schema]:
    """Each as `name`, `description` and JSON Schema `parameters`."""
    return [
        {"name": PREFIX + name, "description": description, "parameters": copy.deepcopy(parameters)}
        for name, (description, parameters) in _TOOLS.items()
    ]


def checked_arguments(tool: str, arguments: object) -> dict[str, Any]:
    if not tool.startswith(PREFIX) or tool.removeprefix(PREFIX) not in _TOOLS:
        raise InputError(f"unknown tool {tool!r}; the tools are {', '.join(PREFIX + name for name in _TOOLS)}")
    return dict(_checked(_TOOLS[tool.removeprefix(PREFIX)][1], {} if arguments is None else arguments, "arguments"))


def _checked(schema: Schema, given: Any, name: str) -> Any:
    kind = schema["type"]
    if kind == "array" and isinstance(given, str) and schema["items"]["type"] == "string":
        given = [given]
    if type(given).__name__ != _KINDS[kind]:
        raise InputError(f"{name} must be of type {kind}, not {type(given).__name__}")
    if kind == "integer" and not schema["minimum"] <= given <= schema["maximum"]:
        raise InputError(f"{name} must be from {schema['minimum']} to {schema['maximum']}")
    if kind == "array":
        return [_checked(schema["items"], item, f"each of {name}") for item in given]
    if kind != "object":
        return given
    given = {key: item for key, item in given.items() if item is not None}
    if unknown := [key for key in given if key not in schema["properties"]]:
        raise InputError(
            f"unknown argument {unknown[0]!r}; the arguments are {', '.join(schema['properties']) or 'none'}"
        )
    if missing := [key for key in schema.get("required", ()) if key not in given]:
        raise InputError(f"{missing[0]} is required")
    return {key: _checked(schema["properties"][key], item, key) for key, item in given.items()}
