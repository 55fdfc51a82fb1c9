"""The stores that the speed benchmark asks. Each is built once, and all but the largest have real vectors."""

import json
import random
import shutil
import zlib
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import lives
import numpy as np
from corpora import TRAINING, Haystack
from workbench import CachedEmbedder

from vault_memory import Memory, Message
from vault_memory.core.settings import DEFAULT_MODEL
from vault_memory.text.digest import digest
from vault_memory.text.secrets import mask_secrets
from vault_memory.text.sentences import sentences
from vault_memory.text.times import stamp
from vault_memory.vault import names, note

Conversations = dict[str, list[Message]]


@dataclass
class Store:
    label: str
    folder: Path
    conversations: Conversations
    questions: list[str]
    as_notes: bool = False

    @cached_property
    def messages(self) -> list[Message]:
        return [message for messages in self.conversations.values() for message in messages]

    def build(self, embedder: CachedEmbedder) -> None:
        """A vault for us, with its thoughts and pages; for the peers and the floor, the texts and a vector for each."""
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "questions.json").write_text(json.dumps(self.questions))
        if not (self.folder / "vectors.npy").exists():
            (self.folder / "texts.json").write_text(json.dumps([for_peers(message) for message in self.messages]))
            np.save(self.folder / "vectors.npy", embedder([message.text[:1000] for message in self.messages]))
        if self.as_notes:  # afresh each time, since the first sleep is measured
            shutil.rmtree(self.folder / "vault", ignore_errors=True)
        with Memory(self.folder / "vault", create=True, embedder=embedder) as memory:
            if self.as_notes:
                _write_notes(memory.path, self.messages)
                memory.rebuild()
            else:
                for name, messages in self.conversations.items():
                    memory.record(name, messages)
                memory.extract()
                memory.sync()


def for_peers(message: Message) -> str:
    """They have no fields for speaker and date."""
    return f"{message.at:%d %B %Y}, {message.speaker or message.role}: {message.text}"


def _write_notes(vault: Path, messages: list[Message]) -> None:
    (vault / "thoughts").mkdir()
    for number, message in enumerate(messages):
        text = mask_secrets(message.text)
        head = {"id": digest(str(number)), "type": "fact", "created": stamp(message.at), "origin": "remember"}
        (vault / f"thoughts/{names.file_stem(text, 50)} {number}.md").write_text(note.compose(head, text), "utf-8")


def _multiplied(conversations: Conversations, size: int) -> Conversations:
    """Copy k is k years older and ends in k spaces, so it is stored and scanned as a text of its own."""
    copies: Conversations = {}
    for copy in range(1000):
        for name, messages in conversations.items():
            copies[f"{name} {copy}"] = [
                replace(said, text=said.text + " " * copy, at=said.at and said.at - timedelta(365 * copy))
                for said in messages[:size]
            ]
            if (size := size - len(messages)) <= 0:
                return copies
    return copies


def stores(work: Path, locomo: list[Haystack], longmemeval: list[Haystack]) -> list[Store]:
    chats = {f"{haystack.name} {name}": said for haystack in locomo for name, said in haystack.conversations.items()}
    everything = chats | {name: said for haystack in longmemeval for name, said in haystack.conversations.items()}
    asked = [question.text for haystack in locomo for question in haystack.questions]
    asked = random.Random(0).sample(sorted(set(asked)), 400)
    mixed = asked[:350] + [question.text for haystack in longmemeval for question in haystack.questions][:50]
    random.Random(0).shuffle(mixed)
    distinct = {said.text: said for messages in everything.values() for said in messages if 20 < len(said.text) <= 1000}
    return [
        Store(f"{sum(map(len, chats.values())):,} messages", work / "small", chats, asked),
        Store("20,000 notes", work / "notes", {"": list(distinct.values())[:20_000]}, mixed, as_notes=True),
        Store("100,000 messages", work / "large", _multiplied(everything, 100_000), mixed),
    ]


def one_conversation(small: Store, turns: int) -> Store:
    """The small store's messages, taken by turns as a user's and an assistant's."""
    said = [
        Message(role, message.text, at=datetime(2025, 1, 1) + timedelta(minutes=number), id=str(number))
        for number, (role, message) in enumerate(
            zip(cycle(["user", "assistant"]), islice(cycle(small.messages), 2 * turns))
        )
    ]
    return Store(f"{turns:,} turns", small.folder.with_name(f"turns {turns}"), {"long": said}, small.questions)


class _Synthetic:
    """Under the real model's name, so that questions are embedded for real."""

    name = DEFAULT_MODEL
    _pool = np.random.default_rng(0).standard_normal((2, 4096, 384), np.float32) / 28

    def __call__(self, texts: list[str]) -> Any:
        hashes = np.array([zlib.crc32(text.encode()) for text in texts])
        return self._pool[0, hashes % 4096] + self._pool[1, hashes // 4096 % 4096]


def a_million(small: Store) -> Store:
    """Built as it is asked for: 5,000 conversations of 200 sentences, with synthetic vectors and no thoughts."""
    store = Store("1,000,000 messages", small.folder.with_name("million"), {}, small.questions)
    if not (store.folder / "questions.json").exists():
        real = [part for said in small.messages for part in sentences(said.text) if len(part) > 30]
        with Memory(store.folder / "vault", embedder=_Synthetic()) as memory:
            for number in range(5000):
                at, chosen = (
                    datetime(2016, 1, 1) + timedelta(hours=17 * number),
                    random.Random(number).sample(real, 200),
                )
                said = [Message("user", f"n{number} {text}", at=at, id=str(n)) for n, text in enumerate(chosen)]
                memory.record(str(number), said)
            memory.sync()
        (store.folder / "questions.json").write_text(json.dumps(store.questions))
    return store


def stores_abroad(work: Path) -> list[Store]:
    """In a new vault, the model's own time is the largest share of a recall's."""
    users, found = lives.everyday(TRAINING / "lives_abroad.json"), []
    asked = random.Random(0).sample(sorted({prompt.text for user in users for prompt in user.prompts}), 400)
    for some in (users, users[:1]):
        chats = {chat.id: chat.messages for user in some for chat in user.chats}
        size = sum(map(len, chats.values()))
        found.append(Store(f"{size:,} messages in other languages", work / f"abroad {size}", chats, asked))
    return found
