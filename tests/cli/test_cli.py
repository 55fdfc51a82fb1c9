"""The command, and the MCP server that it starts."""

import io
import json
import os
import subprocess
import sys
from datetime import date, timedelta

import anyio
import pytest
from helpers import GUEST, ROOT, snapshot, turn, write
from mcp import Client, StdioServerParameters

from vault_memory import tool_schemas
from vault_memory.cli import main


@pytest.fixture
def run(vault, capfd, monkeypatch):
    monkeypatch.setenv("VAULT_MEMORY_VAULT", str(vault))
    monkeypatch.setenv("VAULT_MEMORY_EMBEDDING_MODEL", "none")

    def run_(*arguments, status=0):
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, arguments)))
        printed = capfd.readouterr()
        assert ended.value.code == status, printed
        return json.loads(printed.out) if "--json" in arguments else printed.out + printed.err

    return run_


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_every_command_works_for_people_and_for_programs(run, vault, tmp_path, options):
    steps = [
        ("init", "ready"), ("remember|I like green tea.|--title|Tea|--tag|food", "thoughts/Tea.md"),
        ("remember|Prefers oolong.|--replaces|Tea|--expires|2099-01-01", "oolong"), ("history|Tea", "superseded"),
        ("search|oolong|--explain|--since|7d", "keywords"), ("context|my oolong?", "Prefers oolong."),
        ("context|my oolong?|--explain", "chance"),
        ("update|Prefers oolong|--append|No milk.", "oolong"), ("show|Prefers oolong", "No milk."),
        ("list", "oolong"), ("list|--topics|--json", "tags"),
        ("graph|Tea", "supersedes"), ("graph|Tea|--format|canvas", "fromNode"), ("forget|Prefers oolong", "archive/"),
        ("restore|Prefers oolong", "restore"), ("runs", "forget"), ("undo", "archive/"),
        ("forget|--matching|oolong", "oolong"), ("extract", "hange"), ("sleep|--dry-run", "hange"), ("think", "hange"),
        ("remember|I'm allergic to kiwi.|--type|fact", "thoughts/"), ("profile", "kiwi"), ("extract|--again", "hange"),
        ("sync", "mbedded"), ("rebuild", "mbedded"), ("audit", "iles"), ("repair", "hange"), ("status", "ready"),
        (f"export|{tmp_path}/x.jsonl", "lines"), (f"import|jsonl|{tmp_path}/x.jsonl", "lready"),
    ]  # fmt: skip
    for step, expected in steps:
        assert expected in str(run(*step.split("|"), *options, status=int("--topics" in step))), step


@pytest.mark.parametrize("name", ["multilingal", "./no/such/folder"])
def test_a_wrong_model_name_is_said_by_every_command_and_costs_no_vectors(run, vault, monkeypatch, name):
    monkeypatch.delenv("VAULT_MEMORY_EMBEDDING_MODEL")
    assert "--model multilingual" in run("init")
    run("remember", "Biscuit is a beagle.")
    run("sleep")
    run("sync")
    settings = snapshot(vault)
    assert "embedding_model" in run("init", "--model", name, status=2)
    assert snapshot(vault) == settings
    monkeypatch.setenv("VAULT_MEMORY_EMBEDDING_MODEL", name)
    for command in ("status", "search beagle", "context Biscuit?", "sync", "sleep", "think"):
        assert "embedding_model" in run(*command.split()), command
    for command in ("rebuild", "calibrate"):
        assert "embedding_model" in run(command, status=2), command
    monkeypatch.delenv("VAULT_MEMORY_EMBEDDING_MODEL")
    assert run("status", "--json")["state"] == "ready"
    assert run("sync", "--json")["embedded"] == 0


def test_init_writes_the_model_into_the_settings_and_keeps_the_rest(run, vault, monkeypatch):
    monkeypatch.delenv("VAULT_MEMORY_EMBEDDING_MODEL")
    file = write(vault, "vault-memory.toml", '\ufeff# mine\r\nEmbedding-Model = "multilingual"\r\ncapture = false\r\n')
    run("init", "--model", "none")
    assert file.read_bytes().decode() == '\ufeff# mine\r\nEmbedding-Model = "none"\r\ncapture = false\r\n'


def test_exit_statuses(run, vault):
    assert "vault-memory init" in run("search", "tea", status=2)
    assert not vault.exists()
    run("init")
    assert run("search", "tea", "--json", status=1) == []
    assert run("context", "tea", status=1) == ""
    assert "since" in run("--json", "search", "tea", "--since", "soon", status=2)["error"]
    run("undo", status=1)
    write(vault, "Private name.md", "[[Nowhere]]")
    assert "Private name" not in run("audit", "--counts", status=1)
    run("audit", "--seconds", 0, status=3)


def test_the_default_vault_is_the_active_hermes_profiles(run, tmp_path, monkeypatch):
    monkeypatch.delenv("VAULT_MEMORY_VAULT")
    monkeypatch.delenv("HERMES_HOME")
    monkeypatch.setenv("HOME", str(tmp_path))
    write(tmp_path, ".hermes/active_profile", "work\n")
    assert run("init", "--json")["vault"] == str(tmp_path / ".hermes/profiles/work/vault-memory/vault")


@pytest.mark.parametrize(
    ("toml", "expected"),
    [
        ("\ufeffRead-Only = 'yes'\r\n", "read-only"),
        ("read_onyl = true", "did you mean read_only"),
        ("max_changes = 0", "from 1 to"),
        ("= x", "TOML"),
    ],
)
def test_settings_as_people_write_them(run, vault, toml, expected):
    run("init")
    write(vault, "vault-memory.toml", toml)
    before = snapshot(vault)
    assert expected in run("remember", "x", status=2)
    assert snapshot(vault) == before


def test_a_note_cannot_drive_the_terminal_or_break_a_graph(run):
    run("remember", 'Tea \x1b]0;owned\x07 "] --> x', "--title", 'A "] --> b')
    assert "\x1b]" not in run("search", "tea")
    assert run("graph", "A -- b").count('"') == 2


def test_help_and_the_provider_load_no_model_or_database_library():
    heavy = "{'numpy', 'onnxruntime', 'torch', 'tokenizers', 'apsw'} & set(sys.modules)"
    code = "import sys, vault_memory.cli, hermes_plugin.provider as p; p.VaultMemoryProvider().get_tool_schemas()"
    code += f"; print({heavy})"
    assert subprocess.check_output([sys.executable, "-P", "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(("script", "expected"), [("rebuild_index.py", "Rebuilt from 1"), ("audit_index.py", "Clean")])
def test_the_scripts_run_from_a_checkout(run, vault, script, expected):
    run("remember", "Tea.")
    assert expected in subprocess.check_output([sys.executable, ROOT / "tools" / script, "--vault", vault], text=True)


def test_mcp_serves_the_same_tools_beside_another_process(real, vault):
    real.remember("Biscuit is our beagle.")
    destructive = {"update", "forget", "handoff"}
    server = StdioServerParameters(
        command=sys.executable, args=["-P", "-m", "vault_memory", "mcp", "--vault", str(vault)], env=dict(os.environ)
    )

    async def use():
        async with Client(server) as client:
            listed = (await client.list_tools()).tools
            assert [(tool.name, tool.input_schema) for tool in listed] == [
                (t["name"], t["parameters"]) for t in tool_schemas()
            ]
            hints = {tool.name.removeprefix("vault_memory_"): tool.annotations for tool in listed}
            assert {name for name in hints if not hints[name].read_only_hint} == {"remember", *destructive}
            assert {name for name in hints if hints[name].destructive_hint is not False} == destructive
            assert {hint.open_world_hint for hint in hints.values()} == {False}
            assert "beagle" in (await client.call_tool("vault_memory_search", {"query": "pet"})).content[0].text
            assert not (
                await client.call_tool("vault_memory_remember", {"text": "The boiler is in the loft."})
            ).is_error
            assert (await client.call_tool("vault_memory_read", {"id": "nothing"})).is_error

    anyio.run(use)
    assert "loft" in real.context("Where is my boiler?")


@pytest.mark.parametrize("command", [[], ["search"], ["update"]])
def test_help_shows_no_value_after_a_flag(run, command):
    shown = run(*command, "--help")
    assert "json" in shown
    assert "bool" not in shown.lower()


def test_pause_and_resume_show_in_status(run, memory):
    memory.record("chat", turn("Hello there."))
    assert run("pause", "--json") == {"paused": "chat"}
    assert "Paused   chat is not being saved" in run("status")
    assert "being saved again" in run("resume")
    assert "no conversation is paused" in run("resume", status=2)


def test_the_agenda_goes_as_far_ahead_as_asked(run, vault):
    write(vault, "Trip.md", f"---\nwhen: {date.today() + timedelta(10)}\n---\nFerry to Arran.")
    write(vault, "Jobs.md", "- [ ] Oil the gate\n- [x] Paint the shed\n")
    run("init")
    shown = run("agenda")
    assert ("Trip" in shown, "Oil the gate" in shown, "shed" in shown) == (True, True, False)
    assert "Trip" not in run("agenda", "--days", 3)


def test_given_shows_what_the_agent_got(run, open_memory):
    memory = open_memory(embedding_model="none")
    assert "No turns yet" in run("given", status=1)
    memory.remember("The boiler is in the loft.")
    memory.session("a").context("where is my boiler")
    assert "in the loft" in run("given", "--turns", 1)


def test_one_command_makes_a_gateway_account_an_owner(run, memory):
    memory.remember("The boiler is in the loft.")
    session = memory.session("chat", GUEST, user_name="Ben")
    assert "run `vault-memory owner telegram:2`" in run("status")
    assert "Accounts seen: telegram:2 (Ben)" in run("owner", "Ben", status=2)
    assert "telegram:2 (Ben) is now an owner" in run("owner", "telegram:2")
    assert "loft" in session.context("Where is the boiler?")
    assert run("owner", "telegram:2", "--remove", "--json") == {"owners": []}


def test_a_guests_words_are_marked_when_shown_or_about_to_be_erased(run, memory):
    memory.record("chat", turn("I keep bees on the roof."), GUEST)
    memory.extract()
    for found in (memory.recent()[0], memory.search("bees", source="conversation")[0]):
        assert "From guest telegram:2\n\nI keep bees" in run("show", found.id)
    assert run("forget", "--matching", "bees", "--dry-run").count("guest telegram:2: “I keep bees") == 2
    assert "guest" not in run("show", memory.remember("The boiler is in the loft.").id)


def test_a_handoff_is_saved_listed_and_printed(run):
    run("handoff", "Schema move", "1. Add the index\n2. Drop the view")
    assert "Schema move" in run("handoff")
    assert run("handoff", "schema move") == "1. Add the index\n2. Drop the view\n"
    assert "there are: Schema move" in run("handoff", "Other", status=2)


def test_commands_use_the_vault_that_they_are_in(run, tmp_path, monkeypatch):
    notes = write(tmp_path, "notes/Books/Dune.md", "---\ntags: [a, b]\n---\nSpice.").parents[1]
    write(notes, "Diary/Monday.md", "Secret.")
    monkeypatch.delenv("VAULT_MEMORY_VAULT")
    monkeypatch.chdir(notes)
    before = snapshot(tmp_path)
    assert "init ." in run("init", "--dry-run")
    assert run("init", ".", "--ignore", notes / "Diary", "--dry-run", "--json")["folders"] == {"Books/": 1}
    assert snapshot(tmp_path) == before
    assert "To use it" in run("init", ".", "--ignore", "Diary")
    for folder in (notes, notes / "Books", notes / "Memory"):
        monkeypatch.chdir(folder)
        assert [note["path"] for note in run("list", "--json")] == ["Books/Dune.md"]
    assert "Dune  Books/Dune.md" in run("list")
    assert "Dune" in run("search", "-tag:c spice")
    assert "Spice." in run("show", "../Books/Dune.md")
    assert "is ignored" in run("show", "Diary/Monday.md", status=2)
    assert "called ratng" in run("list", "--where", "ratng>5", status=1)
    assert "these went: a, b" in run("update", "Dune", "--tag", "c", "--set", "rating=8")
    assert "--old-text" in run("update", "Dune", "Sand.", status=2)
    run("update", "Dune", "Sand.", "--replace-all")
    assert (notes / "Books/Dune.md").read_text() == "---\ntags: [c]\nrating: 8\n---\nSand.\n"
    monkeypatch.chdir(tmp_path)
    assert "NEW VAULT" in run("remember", "Elsewhere.")
    assert "NEW VAULT" not in run("remember", "Again.")


def test_vaults_lists_sidecars_and_removes_one(run, vault):
    run("init")
    run("remember", "Kept.")
    (known,) = run("vaults", "--json")
    assert known["vault"] == str(vault)
    run("vaults", "--remove", vault.parent, status=2)
    run("vaults", "--remove", vault)
    assert not os.path.exists(known["sidecar"])
    assert "Kept." in run("list")


@pytest.mark.parametrize("how", [["Locker", "--hard"], ["--matching", "behind the gym"]])
def test_on_a_terminal_erasing_quotes_what_goes_and_asks(run, vault, monkeypatch, how):
    run("remember", "The locker is behind the gym.", "--title", "Locker")
    monkeypatch.setattr("vault_memory.cli.keeping.can_ask", lambda: True)
    monkeypatch.setattr("sys.stdin", io.StringIO("n\ny\n"))
    assert "“The locker is behind the gym.”" in run("forget", *how, status=1)
    assert (vault / "thoughts/Locker.md").exists()
    run("forget", *how)
    assert not (vault / "thoughts/Locker.md").exists()
