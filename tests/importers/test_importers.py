"""Moving in and out."""

import json
import sqlite3

import pytest
from helpers import API_KEY, day, snapshot, texts, turn, write
from hermes_state import SessionDB

from vault_memory import Place, VaultMemoryError


def _import_twice(memory, kind, source):
    """For every kind, a preview writes nothing, the source is only read, a rerun adds nothing."""
    folder = source if source.is_dir() else source.parent
    before = snapshot(memory.path), snapshot(folder)
    preview = memory.import_from(kind, source, dry_run=True)
    assert snapshot(memory.path) == before[0]
    result = memory.import_from(kind, source)
    after = snapshot(memory.path)
    again = memory.import_from(kind, source)
    assert (preview.notes, preview.messages) == (result.notes, result.messages)
    assert (again.notes, again.messages, snapshot(memory.path), snapshot(folder)) == (0, 0, after, before[1])
    assert not [path for path, data in after.items() if b"madeUp" in data]
    assert memory.audit().findings == []
    return result


def test_hermes(memory, tmp_path):
    home = tmp_path / "home"
    write(home, "memories/USER.md", "\ufeffPlays the cello.\r\n§\r\nLives in\r\nLeeds.")
    store = SessionDB(home / "state.db")
    store.create_session("cli", "cli")
    store.create_session("dm", "telegram", user_id="7", chat_id="7", chat_type="dm")
    store.create_session("job", "cron")
    store.create_session("continued", "cli", parent_session_id="cli")
    for session, role, content in [
        ("cli", "user", f"The boiler is in the loft. {API_KEY}"),
        ("cli", "tool", "zebra"),
        ("cli", "assistant", "OK."),
        (
            "cli",
            "user",
            [{"type": "text", "text": "A photo of it."}, {"type": "image_url", "image_url": {"url": "data:"}}],
        ),
        ("dm", "user", "My salary is 91000."),
        ("job", "user", "zebra"),
        ("continued", "user", "[CONTEXT COMPACTION] zebra"),
        ("continued", "assistant", "OK."),
        ("continued", "user", "More."),
    ]:
        store.append_message(session, role, content)
    store.close()
    result = _import_twice(memory, "hermes", home)
    assert (result.notes, result.messages, result.skipped) == (
        2,
        5,
        ["session job: it is a scheduled or delegated run"],
    )
    assert "Lives in\nLeeds." in [memory.read(note.id).text for note in memory.recent(domain="user")]
    assert [
        "91000" in memory.session("c", Place("telegram", user=f"telegram:{n}")).context("my salary?") for n in (7, 8)
    ] == [True, False]


def test_cashew(memory, tmp_path):
    (tmp_path / "cashew").mkdir()
    with sqlite3.connect(tmp_path / "cashew/brain.db") as sql:
        sql.execute(
            "CREATE TABLE thought_nodes (id, content, node_type, domain, timestamp, decayed, permanent, tags, metadata)"
        )
        sql.execute("CREATE TABLE derivation_edges (parent_id, child_id, weight, reasoning)")
        nodes = [
            ("001", f"Runs daily. {API_KEY}", "fact", "user", "2025-03-01 12:00:00", None, 2, "sport,health", None),
            (
                "002",
                "Sleeps badly.",
                "core_memory",
                None,
                "2025-03-02T08:00:00+01:00",
                1,
                1,
                None,
                '{"domain": "user"}',
            ),
            ("003", "Running helps sleep.", "insight", "ai", None, 0, None, "vault:private", "{"),
            ("004", "", "fact", None, None, 0, 0, None, None),
        ]
        sql.executemany("INSERT INTO thought_nodes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", nodes)
        edges = [
            ("001", "003", "extracted_from - Think cycle derivation"),
            ("001", "002", "cross_link"),
            ("9", "003", "derived_from"),
        ]
        sql.executemany("INSERT INTO derivation_edges VALUES (?, ?, 1, ?)", edges)
    result = _import_twice(memory, "cashew", tmp_path / "cashew/brain.db")
    assert (result.notes, len(result.skipped)) == (3, 1)
    assert texts(memory.read("Running helps sleep").links) == ["Runs daily. [secret]"]
    assert (memory.read("Sleeps badly").status, memory.read("Sleeps badly").links) == ("archived", [])
    assert "Runs daily" in memory.session("c").system_block()
    assert "helps" not in memory.context("Does my running help sleep?")


def test_birkin(memory, tmp_path):
    source = tmp_path / "birkin"
    write(
        source,
        "people/ana-silva.md",
        '---\ntitle: "Ana Silva"\ntype: person\nlabels: [team:core]\n---\nLeads [[Project: Atlas]].',
    )
    write(source, "projects/project-atlas.md", '---\ntitle: "Project: Atlas"\n---\nShips in June.')
    write(source, "projects/_archive/old.md", "Dropped.")
    write(source, "bad.md", b"\xff")
    write(
        source,
        ".mnemosyne-memory-index/index.json",
        json.dumps({"entries": [{"trigger": "release date", "document": "projects/project-atlas.md"}]}),
    )
    result = _import_twice(memory, "birkin", source)
    assert (result.notes, result.skipped) == (3, ["bad.md: not UTF-8 (byte 0xff); save it as UTF-8"])
    ana = memory.read("Ana Silva")
    assert (ana.type, ana.tags, texts(ana.links)) == ("person", ["team:core"], ["Ships in June."])
    assert texts(memory.search("release date"))[0] == "Ships in June."
    assert memory.read("old").status == "archived"


def test_harnmem(memory, tmp_path):
    source = tmp_path / "harnmem"
    write(source, "MEMORY.md", "An index.")
    write(
        source,
        "memories/user/mem_A.md",
        "---\nid: mem_A\ntitle: Npm\nstatus: superseded\ncreated: 1740830400000\n---\nUses npm.",
    )
    write(
        source,
        "memories/projects/x-1/mem_B.md",
        "---\nid: mem_B\ntitle: Pnpm\nsensitive: true\nproject_name: x\nsupersedes: [mem_A]\n---\nSee [[mem_A]].",
    )
    assert _import_twice(memory, "harnmem", source).notes == 2
    (new,) = memory.recent(project="x")
    assert (new.tags, new.text, memory.read(new.id).history[0].at.year) == (
        ["private"],
        "See [[Npm]].",
        2025,
    )


def test_jsonl_as_other_programs_write_it(memory, tmp_path):
    lines = [
        {"id": "1", "Memory": f"Likes tea. {API_KEY}", "categories": ["food"], "created_at": "2025-03-01T10:00:00Z"},
        {"session_id": 5, "role": "user", "content": "Hello", "timestamp": 1740830400},
        {"text": "Odd date.", "created": "03/04/2025"},
        ["not", "an", "object"],
    ]
    file = write(tmp_path, "in/x.jsonl", "\ufeff" + "\r\n".join(map(json.dumps, lines)) + "\r\n\r\n{broken")
    result = _import_twice(memory, "jsonl", file)
    assert (result.notes, result.messages) == (1, 1)
    assert [reason.partition(":")[0] for reason in result.skipped] == [
        "x.jsonl, line 3",
        "x.jsonl, line 4",
        "x.jsonl, line 6",
    ]
    memory.forget(memory.recent(tags=["food"])[0].id, hard=True)
    assert memory.import_from("jsonl", file).notes == 0


def test_an_export_imports_whole_elsewhere_and_adds_nothing_here(memory, open_memory, toy, tmp_path, vault):
    old = memory.remember("Lives in London.", at=day(0))
    memory.remember("Lives in Lisbon, near [[Joao]].", tags=["private"], at=day(1), replaces=old.id)
    write(vault, "Joao.md", "---\naliases: [Jo]\nphone: 01234\ncreated: 2025-01-01\n---\nAn agent.")
    memory.record(
        "c",
        turn("Wrong.", "Fine.", day(2)) + turn("Again.", "Fine.", day(3)),
        Place("t", user="t:1", channel="t:9", group=True),
    )
    memory.forget(memory.search("Wrong")[0].id)
    file = write(tmp_path, "out/x.jsonl", "\n".join(map(json.dumps, memory.export())))
    other = open_memory(tmp_path / "other", embedder=toy)
    _import_twice(other, "jsonl", file)

    def content(exported):
        return sorted(
            json.dumps({k: v for k, v in line.items() if k not in ("id", "supersedes", "path", "type")})
            for line in exported
        )

    assert content(other.export()) == content(memory.export())
    assert len(other.read("Lives in London").history) == 2
    again = memory.import_from("jsonl", file)
    assert (again.notes, again.messages) == (0, 0)


@pytest.mark.parametrize("kind", ["hermes", "cashew", "birkin", "harnmem", "jsonl"])
def test_the_wrong_source_is_named(memory, tmp_path, kind):
    with pytest.raises(VaultMemoryError, match=r"wrong\.bin"):
        memory.import_from(kind, write(tmp_path, "wrong.bin", b"\xff\xfe" * 600))


@pytest.mark.parametrize(
    ("kind", "tables", "column"),
    [
        ("hermes", ["sessions AS SELECT 1 started_at"], "id"),
        ("cashew", ["thought_nodes AS SELECT 1 id, 2 timestamp", "derivation_edges (reasoning)"], "content"),
    ],
)
def test_a_column_that_a_database_lacks_is_named(memory, tmp_path, kind, tables, column):
    with sqlite3.connect(tmp_path / "odd.db") as sql:
        for table in tables:
            sql.execute(f"CREATE TABLE {table}")
    with pytest.raises(VaultMemoryError, match=rf"odd\.db.*no such column: {column}"):
        memory.import_from(kind, tmp_path / "odd.db")
