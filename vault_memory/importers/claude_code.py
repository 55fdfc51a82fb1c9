"""Claude Code's transcripts: a file of JSON lines for each session, in which every record names its parent."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from vault_memory.core.hermes import project_of
from vault_memory.core.place import Place
from vault_memory.importers.archives import Export, Fields, as_fields, as_list, as_string, last_lines, text_blocks
from vault_memory.importers.records import Record, Skipped, from_history, id_in_turn, time_or_none
from vault_memory.index.sync import Progress
from vault_memory.text.activity import ToolCall
from vault_memory.text.wrappers import typed_in_coding_agent
from vault_memory.vault.conversation import Message

_EXPECTED = "Claude Code's projects folder, or a transcript in it"
_NOT_SAID = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage", "isVisibleInTranscriptOnly")
_TITLES = {"custom-title": "customTitle", "ai-title": "aiTitle", "summary": "summary"}  # the best first


def read(path: Path, progress: Progress | None) -> Iterator[Record]:
    export = Export(path, r"^(?!.*/subagents/|/history\.jsonl$).*\.jsonl$", _EXPECTED, progress)
    for member in export.members:
        transcript = _Transcript()
        for record in export.lines(member):
            if isinstance(record, Skipped):
                yield record
            elif not record.get("isSidechain"):
                transcript.add(record)
        if messages := transcript.kept():
            place = Place("claude-code", project=project_of(transcript.folder))
            yield from_history(member.path.name, transcript.id or member.path.stem, messages, place, transcript.title)


def last_tool_calls(transcript: Path) -> list[ToolCall]:
    calls: list[ToolCall] = []
    for record in (record for record in last_lines(transcript) if not record.get("isSidechain")):
        blocks = [as_fields(block) for block in as_list(as_fields(record.get("message")).get("content"))]
        if record.get("type") == "assistant":
            calls += [(as_string(one.get("name")), one.get("input")) for one in blocks if one.get("type") == "tool_use"]
        elif record.get("type") == "user" and not (record.get("isMeta") or _is_tool_result(record)):
            calls = []
    return calls


class _Transcript:
    def __init__(self) -> None:
        self.id = self.folder = self._turn = self._reply = ""
        self._titles: dict[str, str] = {}
        self._parents: dict[str, str] = {}  # of every record, in the file's order
        self._follows: dict[str, str] = {}  # for a record that is no message, the one before it that is
        self._prompts: dict[str, list[str]] = {}  # by the message that they follow
        self._said: dict[str, tuple[str, Message]] = {}  # each after its turn's id

    @property
    def title(self) -> str:
        return next((self._titles[kind] for kind in _TITLES if self._titles.get(kind)), "")

    def add(self, record: Fields) -> None:
        kind, name = as_string(record.get("type")), as_string(record.get("uuid")) or f"line {len(self._parents)}"
        if kind in _TITLES:
            self._titles[kind] = as_string(record.get(_TITLES[kind]))
        if name in self._parents:
            return
        parent = self._parents[name] = as_string(record.get("parentUuid") or record.get("logicalParentUuid"))
        role, text = _said_in(record)
        if kind == "user":
            self._turn = as_string(record.get("promptId")) or (name if text else self._turn)
            if text:
                self._prompts.setdefault(self._follows.get(parent, parent), []).append(name)
        elif kind != "assistant" and not (text or record.get("subtype") == "compact_boundary"):
            self._follows[name] = self._follows.get(parent, parent)
        if text:
            self.id, self.folder = as_string(record.get("sessionId")), self.folder or as_string(record.get("cwd"))
            reply = as_string(as_fields(record.get("message")).get("id"))
            self._add_text(name, parent, reply, Message(role, text, at=time_or_none(record.get("timestamp"))))

    def _add_text(self, name: str, parent: str, reply: str, said: Message) -> None:
        """One reply is a record for each of its blocks."""
        if reply and reply == self._reply and parent in self._said:
            _, before = self._said.pop(parent)
            said = replace(before, text=f"{before.text}\n\n{said.text}")
        self._said[name], self._reply = (self._turn or name, said), reply

    def kept(self) -> list[Message]:
        """Without what was rewound: a prompt that a later one took the place of, and all that followed from it."""
        answered = set(self._parents.values())
        # Records that name no parent at all are no rivals.
        rewound = {
            name for before, rivals in self._prompts.items() for name in rivals[:-1] if before or name in answered
        }
        for name, parent in self._parents.items():
            if parent in rewound:
                rewound.add(name)
        said = (pair for name, pair in self._said.items() if name not in rewound)
        return [replace(message, id=id_in_turn(turn, message.role, message.text)) for turn, message in said]


def _said_in(record: Fields) -> tuple[str, str]:
    """The role and the text, which is empty unless the user typed it or was shown it as the reply."""
    kind, message, attachment = (
        record.get("type"),
        as_fields(record.get("message")),
        as_fields(record.get("attachment")),
    )
    is_from_a_program = record.get("promptSource") == "system" or any(
        as_fields(one.get("origin")).get("kind") == "task-notification" for one in (record, attachment)
    )
    if is_from_a_program or any(record.get(flag) or attachment.get(flag) for flag in _NOT_SAID):
        return "", ""
    if kind == "assistant" and message.get("model") != "<synthetic>":
        return "assistant", _joined(text_blocks(message.get("content")))
    if kind == "user":
        return "user", _joined(map(typed_in_coding_agent, text_blocks(message.get("content"))))
    if (attachment.get("type"), attachment.get("commandMode")) == ("queued_command", "prompt"):  # typed meanwhile
        return "user", _joined(map(typed_in_coding_agent, text_blocks(attachment.get("prompt"))))
    return "", ""


def _is_tool_result(record: Fields) -> bool:
    blocks = as_list(as_fields(record.get("message")).get("content"))
    return any(as_fields(block).get("type") == "tool_result" for block in blocks)


def _joined(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, map(str.strip, blocks)))
