"""Vaults as people fill them, and prompts with the words that the agent must be given. Each is judged as a whole."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from corpora import Haystack, Question, read_json

from vault_memory import Memory, Message, Place

NOW = datetime(2026, 12, 25, 10)
_WISHES_IN_A_VAULT = 60
_PAIRS_IN_A_VAULT = 20


class Chat(NamedTuple):
    id: str
    messages: list[Message]
    project: str = ""


class Prompt(NamedTuple):
    """One text of each group in `expected` must reach the agent, before any that is `outdated`."""

    kind: str
    text: str
    expected: Sequence[Sequence[str]] = ()
    outdated: Sequence[str] = ()
    project: str = ""
    look_alike: str = ""


@dataclass(frozen=True)
class Life:
    name: str
    chats: list[Chat]
    prompts: list[Prompt]
    files: dict[str, str] = field(default_factory=dict)
    remembered: Sequence[Message] = ()
    language: str = ""
    facts: Sequence[str] = ()  # patterns, each of which a note should match

    def fill(self, memory: Memory, jobs: bool = True) -> None:
        for path, text in self.files.items():
            (memory.path / path).parent.mkdir(parents=True, exist_ok=True)
            (memory.path / path).write_text(text, "utf-8")
        for message in self.remembered:
            memory.remember(message.text, at=message.at)
        for chat in sorted(self.chats, key=lambda chat: chat.messages[0].at or NOW):
            session = memory.session(chat.id, Place("cli", project=chat.project))
            session.record(chat.messages)
            session.hand_off()
        for job in (memory.sync, memory.extract, memory.sleep, memory.think, memory.sync) if jobs else (memory.sync,):
            job()

    def as_haystack(self) -> Haystack:
        """Its plain questions, for a search."""
        said = {
            chat.id: [replace(one, id=f"{chat.id}.{at}") for at, one in enumerate(chat.messages)] for chat in self.chats
        }
        texts = {str(one.id): one.text.lower() for messages in said.values() for one in messages}
        questions = []
        for prompt in (prompt for prompt in self.prompts if prompt.kind in ("direct", "why", "command", "count")):
            wanted = [text.lower() for group in prompt.expected for text in group]
            evidence = frozenset(key for key, text in texts.items() if any(part in text for part in wanted))
            questions.append(Question(prompt.text, evidence, prompt.kind, NOW))
        return Haystack(self.name, "Everyday", said, questions)

    def as_notes(self) -> "Life":
        """With what the user said last in each chat as a note, and no chats."""
        said = [[one for one in chat.messages if one.role == "user"][-1] for chat in self.chats]
        return Life(f"{self.name} as notes", [], self.prompts, remembered=said)

    def among(self, filler: Haystack) -> "Life":
        """With a stranger's long chats, spread over the same months."""
        chats = [
            Chat(name, [replace(one, at=NOW - timedelta(20 + 4 * number, hours=7)) for one in messages])
            for number, (name, messages) in enumerate(filler.conversations.items())
        ]
        return Life(f"{self.name} among others", [*self.chats, *chats], self.prompts, self.files)


def everyday(file: Path) -> list[Life]:
    return [
        Life(
            user["name"],
            list(map(_chat, user["conversations"])),
            list(map(_prompt, user["prompts"])),
            user.get("files", {}),
            language=user.get("language", ""),
            facts=[fact["pattern"] for fact in user.get("facts", [])],
        )
        for user in read_json(file)["users"]
    ]


def _chat(chat: dict[str, Any]) -> Chat:
    began, said = datetime.fromisoformat(chat["at"]), enumerate(chat["messages"])
    messages = [Message(one["role"], one["text"], at=began + timedelta(minutes=number)) for number, one in said]
    return Chat(chat["id"], messages, chat["project"] or "")


def _prompt(case: dict[str, Any]) -> Prompt:
    expected = [] if case["expect"] == "nothing" else [group["texts"] for group in case["expect"]]
    return Prompt(
        case["kind"], case["prompt"], expected, (case.get("outdated") or {}).get("texts", ()), case["project"] or ""
    )


def _turns(name: str, days_ago: float, *said: str) -> Chat:
    at = NOW - timedelta(days_ago)
    texts = [(role, text) for own in said for role, text in (("user", own), ("assistant", "Okay."))]
    return Chat(name, [Message(*one, at=at + timedelta(minutes=number)) for number, one in enumerate(texts)])


def wishes(cases: list[dict[str, str]], name: str) -> Iterator[Life]:
    """Each `preference` is said in a conversation of its own, and its `question` asked in another."""
    shuffled = random.Random(0).sample(cases, len(cases))
    for start in range(0, len(cases) - _WISHES_IN_A_VAULT + 1, _WISHES_IN_A_VAULT):
        part = shuffled[start : start + _WISHES_IN_A_VAULT]
        chats = [_turns(str(number), 5 + 3 * number, case["preference"]) for number, case in enumerate(part)]
        yield Life(f"{name} {start}", chats, [Prompt(name, case["question"], [[case["preference"]]]) for case in part])


def pairs(
    cases: list[dict[str, str]], chatter: list[str], is_changed: bool, asked_by: str = "question"
) -> Iterator[Life]:
    """An `old` statement and, weeks later among other talk, a `new` one that changes it or only seems to."""
    kind = "changed" if is_changed else "not changed"
    for start in range(0, len(cases), _PAIRS_IN_A_VAULT):
        part, talk = cases[start : start + _PAIRS_IN_A_VAULT], random.Random(start)
        chats = [
            _turns(f"{key} {number}", days - number, talk.choice(chatter), case[key])
            for key, days in (("old", 90), ("new", 35))
            for number, case in enumerate(part)
        ]
        prompts = [
            Prompt(kind, case[asked_by], [parts_of(case["new"])], parts_of(case["old"]))
            if is_changed
            else Prompt(kind, case[asked_by], [parts_of(case["old"])], look_alike=case["new"])
            for case in part
            if asked_by in case
        ]
        yield Life(f"{kind} {start}", chats, prompts)


def parts_of(said: str) -> list[str]:
    return [part.rstrip(".!") for part in re.split(r"(?<=[.!]) ", said) if len(part) > 7] or [said]
