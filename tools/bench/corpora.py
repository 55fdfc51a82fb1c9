"""LoCoMo and LongMemEval as conversations to record and questions with their evidence."""

import gzip
import hashlib
import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from vault_memory import Message

DATA = Path(__file__).with_name("data")
TRAINING = Path(__file__).parents[1] / "training"
_NOW = datetime(2026, 1, 1, tzinfo=UTC)
LOCOMO_FIT = {"conv-26", "conv-41", "conv-43", "conv-47", "conv-49"}
_LOCOMO_CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}


@dataclass(frozen=True)
class Question:
    text: str
    evidence: frozenset[str]
    category: str
    now: datetime


@dataclass(frozen=True)
class Haystack:
    """One vault's worth of conversations. `part` is the row of the results that it counts towards."""

    name: str
    part: str
    conversations: dict[str, list[Message]]
    questions: list[Question]
    folder: Path | None = None
    top: int = 10  # how many hits count

    @property
    def texts(self) -> dict[str, str]:
        """What the baselines rank: messages, or whole files with their names."""
        if not self.folder:
            return {message.id or "": message.text for message in self.messages}
        files = {file.relative_to(self.folder).as_posix(): file for file in sorted(self.folder.rglob("*.md"))}
        return {
            path: f"{file.stem}\n{file.read_text('utf-8')}" for path, file in files.items() if "/." not in f"/{path}"
        }

    @property
    def messages(self) -> list[Message]:
        return [message for messages in self.conversations.values() for message in messages]


def read_json(path: Path) -> Any:
    data = path.read_bytes()
    return json.loads(gzip.decompress(data) if path.suffix == ".gz" else data)


def locomo(path: Path) -> list[Haystack]:
    return [_locomo_haystack(sample) for sample in read_json(path)]


def _locomo_haystack(sample: dict[str, Any]) -> Haystack:
    conversations, now = {}, datetime.min.replace(tzinfo=UTC)
    for name, turns in sample["conversation"].items():
        if isinstance(turns, list):
            at = datetime.strptime(sample["conversation"][f"{name}_date_time"], "%I:%M %p on %d %B, %Y").astimezone()
            conversations[name] = [
                Message("user", _with_caption(turn), turn["speaker"], at, turn["dia_id"]) for turn in turns
            ]
            now = max(now, at + timedelta(1))
    ids = {message.id for messages in conversations.values() for message in messages}
    questions = [
        Question(item["question"], evidence, _LOCOMO_CATEGORIES[item["category"]], now)
        for item in sample["qa"]
        if item["category"] in _LOCOMO_CATEGORIES
        and (
            evidence := frozenset(
                found for found in re.findall(r"D\d+:\d+", " ".join(item["evidence"])) if found in ids
            )
        )
    ]
    part = "LoCoMo fit" if sample["sample_id"] in LOCOMO_FIT else "LoCoMo test"
    return Haystack(sample["sample_id"], part, conversations, questions)


def _with_caption(turn: dict[str, str]) -> str:
    return turn["text"] + (f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else "")


def longmemeval(path: Path, answerable_only: bool = True) -> list[Haystack]:
    haystacks = [_longmemeval_haystack(item) for item in read_json(path)]
    return [haystack for haystack in haystacks if haystack.questions or not answerable_only]


def _longmemeval_haystack(item: dict[str, Any]) -> Haystack:
    conversations: dict[str, list[Message]] = {}
    evidence = set()
    for session, date, turns in zip(
        item["haystack_session_ids"], item["haystack_dates"], item["haystack_sessions"], strict=True
    ):
        name = hashlib.sha256(session.encode()).hexdigest()[:12]  # the original ids give the answers away
        conversations[name] = [
            Message(turn["role"], turn["content"], at=_time(date), id=f"{name}:{number}")
            for number, turn in enumerate(turns)
        ]
        evidence |= {f"{name}:{number}" for number, turn in enumerate(turns) if turn.get("has_answer")}
    question = Question(item["question"], frozenset(evidence), item["question_type"], _time(item["question_date"]))
    answerable = evidence and not item["question_id"].endswith("_abs")
    return Haystack(item["question_id"], "LongMemEval", conversations, [question] if answerable else [])


def note_folders(parent: Path) -> list[Haystack]:
    """Public vaults, with our own model-labelled questions. Each names the one note that answers it."""
    return [
        Haystack(
            name,
            "Notes",
            {},
            [Question(text, frozenset([path]), name, _NOW) for text, path in questions],
            parent / name,
            top=3,
        )
        for name, questions in read_json(DATA / "questions.json")["notes"].items()
    ]


def own_chats() -> list[Haystack]:
    """Small model-written chats of shapes that the public sets lack. A message is `role: text`; ids are positions."""
    haystacks = []
    for part, written in read_json(DATA / "questions.json")["chats"].items():
        conversations = {
            str(day): [
                Message(
                    line.partition(": ")[0],
                    line.partition(": ")[2],
                    at=_NOW - timedelta(60 - day),
                    id=f"{day}.{number}",
                )
                for number, line in enumerate(lines)
            ]
            for day, lines in enumerate(written["conversations"])
        }
        questions = [Question(text, frozenset([evidence]), part, _NOW) for text, evidence in written["questions"]]
        haystacks.append(Haystack(part, part, conversations, questions, top=3))
    return haystacks


def _time(written: str) -> datetime:
    return datetime.strptime(written, "%Y/%m/%d (%a) %H:%M").astimezone()
