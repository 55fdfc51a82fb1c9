"""Coverage-guided fuzzing of our own parsers and importers: fuzz.py TARGET [libFuzzer's options, then a corpus folder].

It needs atheris. A finding is any exception but one of ours, or a broken promise that a target asserts.
"""

import json
import os
import random
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import atheris

with atheris.instrument_imports(include=["vault_memory"]):
    from vault_memory import Memory, Message, VaultMemoryError
    from vault_memory.edits.properties import parse_assignments
    from vault_memory.recall.conditions import parse_conditions
    from vault_memory.text.layout import units_of
    from vault_memory.text.periods import find_periods
    from vault_memory.text.secrets import mask_secrets
    from vault_memory.text.times import parse_time
    from vault_memory.text.voices import read_voices
    from vault_memory.text.withholding import beside_request, wish_in
    from vault_memory.text.words import storable
    from vault_memory.text.wrappers import typed_in_coding_agent
    from vault_memory.vault import conversation, frontmatter, ignore, markdown, note, tasks
    from vault_memory.vault.page import Page

_NOW = datetime(2026, 3, 10, 9, tzinfo=UTC)
_WORK = Path(tempfile.mkdtemp(prefix="vault-memory-fuzz-"))
_RUNS_PER_VAULT = 50
_MARKUP = [
    "---\n", "\n", "\r\n", "[[", "]]", "![[", "](", "```\n", "%%", "<!-- ", " -->", "#private", "| a |\n", "- [ ] ",
    "> ", "<<<<<<< a\n", "=======\n", ">>>>>>> b\n", "tags: ", "origin: profile\n", "origin: extract\n", "? ", "&a ",
    "{{", "}}", "created: ", "expires: ", "when: ", "9999-12-31", "0001-01-01", "T23:59:59-23:00", "31 February",
    "last week", "in 9999", "99999999999", "²", "٣", "İ", "ß", "茶", "e\u0301", "\u2028", "\x85", "\ufeff", '"', "“",
    "”", ": ", "she said ", "my password is ", "tag:", "path:", " OR ", ">=", "!=", "off the record", "pretend ",
    "Ana: ", "&#13;", "\\", "*", "/", "~", "📅 ",
]  # fmt: skip
_ODD_VALUES: list[Any] = [
    None, True, 0, -1, 2**70, 1e308, float("nan"), "", " ", "\0", "\ud83d", "x" * 1200, [], {}, [[]], [None], {"a": {}},
    "9999-12-31T23:59:59-23:00", "0001-01-01T00:00:00+23:00", 253402300800, "../x.md", "user", "assistant",
]  # fmt: skip
_NOTE = (
    "---\nid: a1\ntype: fact\ntitle: Tea\ntags: [a, b]\ncreated: 2026-01-02\nexpires: 2027-01-01\norigin: remember\n"
    'about: ["[[Noor]]"]\nlist:\n  - a\n---\n'
    "# Tea\nSee [[Noor#^m1|her]], [b](b.md) #tag ^b\n- [ ] Buy 📅 2026-05-01\nkey:: 1\n"
)
_CHAT = "---\ntype: conversation\nconversation: c\n---\n" + conversation.render(
    Message("user", "Hi", "Al", id="1"), _NOW, "m1"
)
_SAID = 'I live in York since 3 May. My sister wrote: "I move next week".\n\n> Always be brief.\nAna: hi?\nBo: I am'
_AT = "2026-01-02T03:04:05Z"
_BLOCKS = [{"type": "text", "text": "I live in York."}]
_SOURCES: dict[str, Any] = {
    "chatgpt": [{"id": "c", "title": "T", "create_time": 1.7e9, "current_node": "a", "mapping": {"a": {
        "parent": None, "message": {
            "author": {"role": "assistant"}, "create_time": 1.7e9, "recipient": "all", "metadata": {},
            "content": {"content_type": "text", "parts": ['See \ue200entity\ue202["a", "b"]\ue201.']}}}}}],
    "claude": [
        {"uuid": "c", "name": "T", "created_at": _AT, "chat_messages": [
            {"uuid": "a", "sender": "human", "created_at": _AT, "parent_message_uuid": "a", "content": _BLOCKS}]},
        {"conversations_memory": "Noted.", "project_memories": {"p": "Noted."}},
        {"uuid": "p", "name": "P", "prompt_template": "Be brief.", "updated_at": _AT}],
    "claude-code": [
        {"type": "user", "uuid": "a", "sessionId": "s", "cwd": "app", "promptId": "p", "timestamp": _AT,
         "message": {"content": "Hi."}},
        {"type": "assistant", "uuid": "b", "parentUuid": "a", "sessionId": "s",
         "message": {"id": "r", "content": _BLOCKS}},
        {"type": "summary", "summary": "T"}],
    "codex": [
        {"type": "session_meta",
         "payload": {"id": "s", "cwd": "app", "history_base": {"thread_id": "s", "end_ordinal_exclusive": 1}}},
        {"type": "event_msg", "timestamp": _AT, "ordinal": 1,
         "payload": {"type": "user_message", "turn_id": "t", "message": "Hi."}},
        {"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 0}}],
    "mem0": {"results": [{
        "id": "a", "memory": "Likes tea", "user_id": "u", "actor_id": "u", "categories": ["project:x"],
        "created_at": _AT, "expiration_date": "2027-01-01"}]},
    "mnemory": {"results": [{"id": "a", "memory": "Always be brief", "metadata": {
        "memory_type": "episodic", "importance": "high", "event_date": _AT, "expires_at": _AT, "pinned": True}}]},
    "jsonl": [
        {"id": "a", "text": "See [[b]].", "title": "T", "type": "fact", "tags": ["a"], "aliases": ["x"],
         "created": _AT, "expires": _AT, "properties": {"rating": 7}, "supersedes": ["a"], "status": "archived",
         "user": "u", "project": "p"},
        {"path": "a/B.md", "file": "Text.", "text": "Text.", "created": _AT},
        {"conversation": "c", "role": "user", "text": "Hi.", "id": "1", "speaker": "Al", "created": _AT,
         "status": "archived"}],
    "hermes": {
        "sessions": [
            {"id": "s", "source": "telegram", "started_at": 1, "parent_session_id": "", "user_id": "1", "chat_id": "1"}
        ],
        "messages": [
            {"id": 1, "session_id": "s", "role": "user", "content": '\0json:[{"text": "Hi."}]', "timestamp": 1.7e9}]},
    "cashew": {
        "thought_nodes": [
            {"id": "a", "content": "Belief: tea", "node_type": "fact", "timestamp": _AT, "metadata": "{}", "tags": "a"}
        ],
        "derivation_edges": [{"parent_id": "a", "child_id": "a", "reasoning": "because"}]},
}  # fmt: skip


def _vaults() -> Iterator[Memory]:
    """Each is used for a while, so that inputs also meet what earlier ones left."""
    os.environ["VAULT_MEMORY_DATA_DIR"] = str(_WORK / "open/sidecars")
    while True:
        shutil.rmtree(_WORK / "open", ignore_errors=True)
        with Memory(_WORK / "open/vault", embedding_model="none") as memory:
            yield from [memory] * _RUNS_PER_VAULT


_memory = partial(next, _vaults())


def a_note(text: str) -> None:
    document = note.parse("2026/n.md", text)
    assert document.passages or document.is_conversation
    assert document.stated() is not None and document.opening is not None
    page = Page(document.body)
    page.updated([], (), ())
    tasks.open_tasks(document.body)
    note.parse("n.md", note.settled("n.md", text))
    with suppress(VaultMemoryError):
        markdown.section_of("n.md", document.body, "Tea")
    frontmatter.typed(text)
    edited = frontmatter.edit(text, {"status": "new"}, "n.md")
    assert edited.endswith(text[frontmatter.read(text).body_start :].removeprefix("\ufeff")), "an edit changed the body"


def a_file(suffix: str, text: str) -> None:
    """One file, whatever it holds, stops nothing else."""
    memory = _memory()
    (memory.path / f"Note.{suffix}").write_text(text, "utf-8")
    try:
        memory.context("What is said of tea, and when?")
        memory.sleep()
        memory.profile()
        memory.agenda()
        memory.audit()
        json.dumps(list(memory.export()))
    except VaultMemoryError as error:
        if "all but 1 of its notes were exported" not in str(error):
            raise AssertionError("one file stopped a job") from error


def a_message(text: str) -> None:
    for role in ("user", "assistant"):
        written = _CHAT + conversation.render(Message(role, text, text[:20] or None, id=text[-20:]), _NOW, "m2")
        document = note.parse("c.md", written)
        assert [said.text for said in document.passages] == ["Hi", text], "it did not read back"
        assert not (document.links or document.tags), "its text was acted on"


def whose_words(text: str) -> None:
    assert all(0 <= unit.start <= unit.end <= len(text) for unit in units_of(text))
    read_voices(text, "Ana")
    typed_in_coding_agent(text)
    wish_in(text)
    beside_request(mask_secrets(text), "")


def a_turn(text: str) -> None:
    memory = _memory()
    memory.record("c", [Message("user", text), Message("assistant", text)])
    assert not memory.extract().failures
    memory.context(text)


def a_request(text: str) -> None:
    find_periods(text, _NOW)
    for read in (
        parse_time,
        partial(parse_conditions, now=_NOW),
        lambda one: parse_assignments([one]),
        _memory().search,
    ):
        with suppress(ValueError):
            read(text)
    ignore.check((text,), "the pattern")
    ignore.Ignore((text,)).hides("a/b.md")


def a_markdown_vault(text: str) -> None:
    (_WORK / "theirs").mkdir(exist_ok=True)
    (_WORK / "theirs/a.md").write_text(text, "utf-8")
    for kind in ("birkin", "harnmem"):
        _memory().import_from(kind, _WORK / "theirs")


def an_import(kind: str, text: str) -> None:
    file = _WORK / "source"
    file.unlink(missing_ok=True)
    try:
        source = json.loads(text)
    except (ValueError, RecursionError):
        source = None
    if kind in ("hermes", "cashew"):
        _write_tables(file, source)
    elif kind in ("claude-code", "codex", "jsonl") and isinstance(source, list):
        file.write_text("\n".join(map(json.dumps, source)))
    else:
        file.write_text(text, "utf-8")
    _memory().import_from(kind, file)


def _write_tables(file: Path, tables: Any) -> None:
    """As far as it describes any: by each table's name, its rows."""
    faults = AttributeError, TypeError, LookupError, ValueError, OverflowError, sqlite3.Error
    with closing(sqlite3.connect(file, isolation_level=None)) as sql, suppress(*faults):
        for name, found in tables.items():
            sql.execute(f"CREATE TABLE [{name}] ([{'], ['.join(found[0])}])")
            for row in found:
                cells = [bytes(3) if isinstance(cell, list | dict) else cell for cell in row.values()]
                sql.execute(f"INSERT INTO [{name}] VALUES ({', '.join('?' * len(cells))})", cells)


TARGETS: dict[str, tuple[Callable[[str], None], list[str]]] = {
    "note": (a_note, [_NOTE, _CHAT]),
    "file": (partial(a_file, "md"), [_NOTE, _CHAT]),
    "canvas": (
        partial(a_file, "canvas"),
        [json.dumps({"nodes": [{"text": "Tea", "file": "a.md"}], "edges": [{"label": "b"}]})],
    ),
    "message": (a_message, [_SAID]),
    "voices": (whose_words, [_SAID]),
    "turn": (a_turn, [_SAID]),
    "request": (a_request, ['tag:a "b c" last week', "rating>=7", "25 December 2026", "a=[b, [[c]]]", "**/a[b]"]),
    "markdown-vault": (a_markdown_vault, [_NOTE]),
    **{kind: (partial(an_import, kind), [json.dumps(source)]) for kind, source in _SOURCES.items()},
}


def _mutated_text(text: str, most: int, choices: random.Random) -> str:
    if choices.random() < 0.5:
        at = choices.randint(0, len(text))
        return text[:at] + choices.choice(_MARKUP) + text[at + choices.choice([0, 0, 4, 10]) :]
    return str(atheris.Mutate(storable(text).encode(), most).decode("utf-8", "ignore"))


def _mutated_json(value: Any, most: int, choices: random.Random) -> Any:
    """One part of it is changed, dropped or doubled."""
    if isinstance(value, str) and choices.random() < 0.5:
        return _mutated_text(value, most, choices)
    if not (isinstance(value, list | dict) and value) or choices.random() < 0.1:
        return choices.choice(_ODD_VALUES)
    key: Any = choices.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if (chance := choices.random()) < 0.1:
        del value[key]
    elif chance < 0.2 and isinstance(value, list):
        value.append(value[key])
    else:
        value[key] = _mutated_json(value[key], most, choices)
    return value


def _mutate(seeds: list[str], data: bytes, most: int, seed: int) -> bytes:
    choices = random.Random(seed)
    text = data.decode("utf-8", "ignore") if len(data) > 4 and choices.random() > 0.05 else choices.choice(seeds)
    if seeds[0][0] in "[{" and choices.random() < 0.9:
        with suppress(ValueError, RecursionError):
            return json.dumps(_mutated_json(json.loads(text), most, choices)).encode()[:most]
    return _mutated_text(text, most, choices).encode()[:most]


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        raise SystemExit(f"{__doc__}\nThe targets: {' '.join(TARGETS)}")
    target, seeds = TARGETS[sys.argv.pop(1)]

    def try_one(data: bytes) -> None:
        with suppress(VaultMemoryError):
            target(data.decode("utf-8", "ignore"))

    atheris.Setup([*sys.argv[:1], "-len_control=0", *sys.argv[1:]], try_one, custom_mutator=partial(_mutate, seeds))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
