"""The parsers, and the `ignore` setting. FUZZ_EXAMPLES=50000 turns the parsers' tests into a long fuzzing run."""

import json
import shutil
import sys
import tempfile
import tomllib
from datetime import UTC, datetime
from pathlib import Path

import pytest
from helpers import sidecar, snapshot, turn, write
from hypothesis import given
from hypothesis import strategies as st

from vault_memory import InputError, Message
from vault_memory.core.errors import FileError
from vault_memory.recall.query import understand, without_speakers
from vault_memory.text.times import parse_time
from vault_memory.vault import conversation, frontmatter, links, names, note, old_ignore, scan
from vault_memory.vault.ignore import Ignore
from vault_memory.vault.markdown import as_text, read_body

NOW = datetime(2026, 3, 10, 9, tzinfo=UTC)
_SYNTAX = [
    *"\n\n\n\r\t \\`#>*-_[]()!<>|^:'\"{}%&;,?~=@/.\ufeff\u2028\x85\0",
    *("---\n", "[[", "]]", "![[", "```", "\r\n", "tags: ", "id: ", "created: ", "&#13;", "<!-- ", " -->"),
    *("{{", "}}", "- ", "**user** · 2026-01-01 10:00:00+00:00 ^mabc\n"),
    *("last week", "31 February", "in 2024", "9999", "茶", "é", "a", "Ana"),
]  # fmt: skip
markup = st.lists(st.sampled_from(_SYNTAX) | st.text(max_size=3), max_size=40).map("".join)


@given(markup, markup, markup)
def test_any_message_survives_a_round_trip(text, speaker, identity):
    sent = Message("user", text, speaker or None, NOW, identity)
    written = frontmatter.render({"type": "conversation", "conversation": "c"}) + conversation.render(sent, NOW, "m1")
    written += conversation.render(Message("assistant", "after"), NOW, "m2")
    parsed = note.parse("c.md", written.encode().decode())
    first, second = parsed.passages
    assert (first.text, first.speaker or None, first.message_id, first.at) == (text, sent.speaker, identity, NOW)
    assert (second.text, parsed.tags, parsed.links) == ("after", [], [])


@given(markup, markup)
def test_any_text_survives_a_round_trip_as_a_note(body, title):
    body = body.replace("\r", "")
    parsed = note.parse("n.md", note.compose({"id": "x", "title": f"t{title}t"}, body))
    assert (parsed.body, parsed.values["title"], parsed.generated) == (body, [f"t{title}t"], True)


@given(markup)
def test_escaped_text_forms_no_link_or_tag(text):
    body = read_body(as_text(text.replace("\r", "").replace("\0", "")))
    assert (body.links, body.tags) == ([], [])


@given(markup)
def test_any_file_parses_or_names_its_problem(text):
    parsed = note.parse("n.md", text)
    assert parsed.passages or parsed.is_conversation
    assert all(problem.message for problem in parsed.problems)


@given(markup)
def test_any_link_resolves_only_to_a_candidate(text):
    link = links.from_wikilink(text) or links.from_url(text, 1)
    assert not link or set(links.Paths(["a/a.md", "a.md"]).meant_by(link.target, "a/b.md")) <= {"a/a.md", "a.md"}


@given(markup)
def test_any_text_is_a_query(text):
    query = understand(text, NOW, ["Ana", "Ana (work)", "茶茶"], uses=len)
    assert len(query.terms) <= 32
    assert all(start <= end for start, end in query.periods)
    assert len(without_speakers(text, ["Ana", "Ana (work)"])) <= len(text)


@given(markup)
def test_any_title_makes_a_safe_file_name(title):
    stem = names.file_stem(title)
    assert stem == stem.strip(" .") != ""
    assert not set(stem) & set('<>:"/\\|?*#^[]\n\0')
    assert len(stem.encode()) < 200


_LINES = [
    "zip: 01234",
    "at: 12:30",
    "# a comment",
    "list:\n  - a\n  - b",
    "flow: [a,b]",
    "e: 🙂 # note",
    "d: {{date}}",
    "s: |\n  x\n  y",
]


@given(
    st.permutations(_LINES), st.integers(0, 8), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "\ufeff"]), markup
)
def test_a_frontmatter_edit_changes_no_other_byte(lines, at, newline, bom, value):
    def file(line):
        return bom + "\n".join(["---", *lines[:at], *line, *lines[at:], "---", "Body  ", ""]).replace("\n", newline)

    assert frontmatter.edit(file(["status: old"]), {"status": "new"}, "n.md") == file(["status: new"])
    assert frontmatter.edit(file(["status: old"]), {"status": None}, "n.md") == file([])
    edited = frontmatter.edit(file(["status: old"]), {"status": f"x{value}x"}, "n.md")
    assert frontmatter.read(edited).values["status"] == [f"x{value}x"]


def test_broken_frontmatter_is_not_edited():
    with pytest.raises(FileError, match=r"n\.md: invalid frontmatter"):
        frontmatter.edit("---\ntitle: a: b\n---\n", {"status": "x"}, "n.md")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff---\r\ntags: [home, work/x]\r\ncreated: 2026-03-04\r\n---\r\nBody\r\n",
        "---\nTags: Home, Work/X\nCreated: 4 March 2026\n---\nBody",
        "---\ntags: #home #work/x\ncreated: March 4th, 2026\n---\nBody\n",
        "---\ntags:\n  - home\n  -\n  - work/x\ndate: 2026/03/04\nupdated: {{date}}\naliases: null\n---\nBody\n",
        "\n---\ntag: home work/x\ncreated: '[[2026-03-04]]'\n---\nBody\n",
    ],
)
def test_a_note_as_people_save_it_reads_like_a_clean_one(text):
    parsed = note.parse("n.md", text)
    assert (parsed.tags, parsed.created.date().isoformat(), parsed.body, parsed.problems) == (
        ["home", "work/x"],
        "2026-03-04",
        "Body",
        [],
    )


def test_links_and_tags_come_in_every_form_but_not_from_code():
    body = read_body(
        "[[A|x]] [[B#H]] ![[C#^b1]] [d](sub/D%20E.md) [w](https://x.org/y.md) #t/u #12 `[[no]] #no`\n```\n[[no]]\n```"
    )
    assert [(link.target, link.block) for link in body.links] == [("A", ""), ("B", ""), ("C", "b1"), ("sub/D E.md", "")]
    assert body.tags == ["t/u"]


def test_a_broken_line_does_not_lose_the_private_tag():
    assert note.parse("n.md", "---\ntitle: a: b\ntags: [private]\n---\nx").flag("private")


def test_an_ambiguous_date_is_named_not_guessed():
    with pytest.raises(ValueError, match="day-first or month-first"):
        parse_time("03/04/2026")
    assert parse_time("25/12/2026").month == 12


_NOTES = ["Work/a.md", "Work/sub/b.md", "Home/Work/c.md", "Café/d.md", "#inbox/e.md", "!now/f.md"]


def _hidden(memory):
    found = {hit.path for hit in memory.search("zebra", 20)}
    return "".join(path[-4] for path in _NOTES if path not in found)


def _write_notes(vault):
    for path in _NOTES:
        write(vault, path, f"zebra {path}")


@pytest.mark.parametrize(
    ("patterns", "hidden"),
    [
        (["Work/*.md"], "a"), (["Work/**/*.md"], "ab"), (["work/"], "abc"), (["/Work"], "ab"), (["./Work/"], "ab"),
        (["Work\\sub"], "b"), (["CAFE\u0301"], "d"), (["#inbox"], "e"), (["\\!now"], "f"),
        (["Work/*", "!Work/sub"], "a"), (["/Work/", "!Work/a.md"], "ab"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("adopted", [True, False])
def test_patterns_are_as_in_gitignore_and_as_people_type_them(open_memory, vault, patterns, hidden, adopted):
    if not adopted:
        open_memory()
    _write_notes(vault)
    write(vault, "vault-memory.toml", f"ignore = {json.dumps(patterns)}")
    for _ in range(2):
        memory = open_memory(embedding_model="none")
        assert _hidden(memory) == hidden
    memory.remember("Tea.")
    assert _hidden(memory) == hidden
    assert "".join(path[-4] for path in _NOTES if Ignore(tuple(patterns)).hides(path)) == hidden


def test_a_pattern_that_cannot_be_read_is_named(open_memory):
    with pytest.raises(InputError, match=r"'\[z-a\]' in ignore"):
        open_memory(ignore=["[z-a]"])


_OLD_SETTINGS = '\ufeff# Mine\r\nIgnore = ["Work/*.md", "!now", "Café/"]  # private\r\nmax_changes = 9\r\n'


@pytest.fixture
def old_vault(open_memory, vault):
    """As an earlier release left it."""
    open_memory().close()
    (vault / ".vault-memory/ignore-syntax").unlink()
    _write_notes(vault)
    write(vault, "vault-memory.toml", _OLD_SETTINGS)
    return vault


def test_old_patterns_hide_the_same_before_and_after_the_first_write_respells_them(open_memory, old_vault):
    before, memory = snapshot(old_vault), open_memory(embedding_model="none")
    assert (_hidden(memory), snapshot(old_vault)) == ("abdf", before)
    memory.record("c", turn("Hello."))
    assert _hidden(memory) == _hidden(open_memory(embedding_model="none")) == "abdf"
    respelt = _OLD_SETTINGS.replace("Work/*", "Work/**/*").replace("!now", "**/!now")
    assert (old_vault / "vault-memory.toml").read_bytes().decode() == respelt
    write(old_vault, "vault-memory.toml", 'ignore = ["Work/*.md"]')
    memory.record("c", turn("Hello."))
    assert _hidden(memory) == "a"


@pytest.mark.parametrize("evidence", ["a copy without dot files", "only its index"])
def test_a_vault_without_our_folder_is_known_to_be_old_too(open_memory, old_vault, evidence):
    shutil.rmtree(old_vault / ".vault-memory")
    if evidence == "only its index":
        with open_memory(embedding_model="none") as memory:
            (sidecar(memory) / "ignore-syntax").unlink()
    else:
        (old_vault / "thoughts").mkdir()
    memory = open_memory(embedding_model="none", create=True)
    assert _hidden(memory) == "abdf"


def test_a_migration_that_fails_exposes_nothing_and_costs_no_turn(open_memory, old_vault, monkeypatch):
    monkeypatch.setitem(sys.modules, "tomlkit", None)
    memory = open_memory(embedding_model="none")
    assert (memory.record("c", turn("Hello.")), _hidden(memory)) == (2, "abdf")


_PATHS = [f"{folder}{name}.md" for folder in ("", "a/", "b/", "a/b/", "ab/a/", "a/a/b/", "!a/") for name in ("a", "ab")]
_PIECES = ["a", "B", "/", "/", "*", "*", "**", "?", ".md", "\\", "./", "!", "[ab]", "[!a]"]


@given(st.lists(st.lists(st.sampled_from(_PIECES), min_size=1, max_size=6).map("".join), min_size=1, max_size=2))
def test_whatever_old_patterns_hid_stays_hidden(patterns):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for path in _PATHS:
            write(root, path, "")
        file = write(root, "vault-memory.toml", f"ignore = {json.dumps(patterns)}")
        shown_before = scan.sweep(root, old_ignore.OldIgnore(tuple(patterns))).files.keys()
        old_ignore.migrate(root, file)
        assert scan.sweep(root, Ignore(tuple(tomllib.loads(file.read_text())["ignore"]))).files.keys() <= shown_before


def test_what_the_last_sync_ignored_stays_ignored(open_memory, vault, toy):
    write(vault, "Diary/Monday.md", "zebra, in my diary")
    write(vault, "Zoo.md", "zebra, at the zoo")
    write(vault, "vault-memory.toml", 'ignore = ["Diary"]')
    with open_memory(embedder=toy) as first:
        first.sync()
    write(vault, "vault-memory.toml", 'ignore = ["Diary"')
    memory = open_memory(embedder=toy, keep_going=True)
    assert [hit.path for hit in memory.search("zebra")] == ["Zoo.md"]
    assert "the last valid settings are in use" in memory.status().reasons[0]


def test_status_says_so_when_there_are_only_the_defaults_to_go_on_with(open_memory, vault, toy):
    write(vault, "vault-memory.toml", 'ignore = ["Diary"')
    assert "the defaults are in use" in open_memory(embedder=toy, keep_going=True).status().reasons[0]


@pytest.mark.parametrize(
    ("text", "tags", "targets"),
    [
        ("#📚 #a📚b #हिन्दी #cafe\u0301 #1984 #标签。", ["📚", "a📚b", "हिन्दी", "café", "标签"], []),
        ("**#bold** ==#mark== a*#no", ["bold", "mark"], []),
        ("$a #b$ and $$ [[M]] $$ cost $5 #cheap or $6", ["cheap"], []),
        ("#private🔒", ["private🔒", "private"], []),
        ("$a #private$", ["private"], []),
        ("$5 #private/health and US$ more", ["private/health"], []),
        ("In $FILE, see `$HOME` #shell and run `ls`", ["shell"], []),
        ("[[data.csv]] [[a.flac]] [[r.docx]] [[Node.js]]", [], ["Node.js"]),
        ("[a](Other%20note) [b](www.example.org) [c](#top) [d](plan.pdf)", [], ["Other note"]),
        ("[[N|a [b] c]]\n\n[^1]: [[Source]]", [], ["N", "Source"]),
    ],
)
def test_tags_and_links_are_read_as_obsidian_reads_them(text, tags, targets):
    read, escaped = note.parse("a.md", text), note.parse("a.md", as_text(text))
    assert (read.tags, [link.target for link in read.links]) == (tags, targets)
    assert (set(escaped.tags) - {"private", "private/health"}, escaped.links) == (set(), [])
