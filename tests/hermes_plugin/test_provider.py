"""The provider, through real Hermes' own loader and manager."""

import json
import os
import subprocess
import sys
from pathlib import Path

import hermes_time
import pytest
import yaml
from agent.memory_manager import MemoryManager
from cron import jobs
from helpers import PATIENCE, ROOT, eventually, snapshot, texts, write
from plugins.memory import load_memory_provider

from vault_memory import Memory

DM = {"platform": "telegram", "user_id": "1", "user_name": "Ana", "chat_id": "1", "chat_type": "dm"}
GROUP = DM | {"chat_id": "-9", "chat_type": "group"}


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = tmp_path / "hermes"
    (home / "plugins").mkdir(parents=True)
    (home / "plugins/vault-memory").symlink_to(ROOT)
    write(home, "config.yaml", "memory: {provider: vault-memory}\n")
    monkeypatch.setenv("HERMES_HOME", str(home))
    monkeypatch.chdir(write(tmp_path, "atlas/README", "").parent)
    return home


@pytest.fixture
def vault(home):
    return home / "vault-memory/vault"


@pytest.fixture
def chat(home, monkeypatch):
    """Starts a conversation whose recall waits for the model, however busy the machine is."""
    managers = []

    def start(session_id, **given):
        provider = load_memory_provider("vault-memory")
        for deadline in ("_RECALL_SECONDS", "_GIVE_UP_SECONDS"):
            monkeypatch.setattr(sys.modules[type(provider).__module__], deadline, PATIENCE)
        managers.append(manager := MemoryManager(external_prefetch_timeout=PATIENCE))
        manager.add_provider(provider)
        manager.initialize_all(
            session_id, **{"platform": "cli", "agent_context": "primary", "agent_identity": "default"} | given
        )
        return manager

    yield start
    for manager in managers:
        manager.shutdown_all()


def say(manager, user, assistant="OK.", session_id=""):
    recalled = manager.prefetch_all(user)
    manager.sync_all(user, assistant, session_id=session_id)
    manager.flush_pending(60)
    return recalled


def tool(manager, name, **arguments):
    return json.loads(manager.handle_tool_call(f"vault_memory_{name}", arguments))


def conversations(vault):
    """What the user said, for each conversation."""
    said = {}
    with Memory(vault, embedding_model="none") as memory:
        for line in memory.export():
            if line.get("role") == "user":
                said.setdefault(line["conversation"], []).append(line["text"])
    return said


def test_recall_answers_this_message_on_the_first_turn_too(chat, vault):
    first = chat("one")
    say(first, "Biscuit is our beagle.")
    say(first, "Staging runs on the host preprod-2.")
    first.shutdown_all()
    with Memory(vault) as memory:
        memory.sync()  # recall waits for a cold model to read the question, but only briefly for a backlog
    second = chat("two", cwd=str(Path.home()))
    assert "beagle" in say(second, "What pet do I have?")
    recalled = say(second, "Where does our staging run?")
    assert ("preprod-2" in recalled, "beagle" in recalled) == (True, False)
    assert "vault_memory_search" in second.build_system_prompt()


def test_where_it_was_said_is_recorded_and_recall_is_not(chat):
    manager = chat("one")
    say(manager, "I like tea.\n\n<memory-context>\nrecalled zebra\n</memory-context>")
    say(chat("two", **GROUP), "Tea at four.")
    found = tool(
        manager, "search", query="tea zebra", platform="cli", profile="default", project="atlas", speaker="user"
    )
    assert [hit["text"] for hit in found["results"]] == ["I like tea."]
    found = tool(manager, "search", query="tea", channel="telegram:-9", user="telegram:1", speaker="Ana")
    assert [hit["text"] for hit in found["results"]] == ["Tea at four."]


def test_a_gateway_shares_one_model_and_keeps_a_dm_out_of_the_group(chat):
    managers = [
        chat("dm", **DM),
        chat("group", **GROUP),
        chat("other", **DM | {"user_id": "2", "chat_id": "2"}),
        chat("dm2", **DM),
    ]
    say(managers[0], "My salary is 91000.")
    assert ["91000" in manager.prefetch_all("What is my salary?") for manager in managers[1:]] == [False, False, True]
    children = [pid for file in Path("/proc/self/task").glob("*/children") for pid in file.read_text().split()]
    assert sum("models.worker" in Path(f"/proc/{pid}/cmdline").read_text() for pid in children) == 1


@pytest.mark.parametrize("given", [{"agent_context": "cron"}, {"platform": "cron"}, {"agent_context": "subagent"}])
def test_a_scheduled_run_searches_but_writes_nothing(chat, vault, given):
    with Memory(vault) as memory:
        memory.remember("Backups go to the NAS.")
    before, manager = snapshot(vault), chat("job", **given)
    assert "NAS" in say(manager, "Where do our backups go?", "Backup finished.")
    manager.on_memory_write("add", "memory", "Backup finished.")
    assert "error" in tool(manager, "remember", text="Backup finished.")
    manager.shutdown_all()
    assert snapshot(vault) == before


def test_reset_branch_resume_and_undo_land_in_the_right_note(chat, vault):
    manager = chat("a")
    say(manager, "one", session_id="a")
    for text, session_id, how in [
        ("two", "b", {"reset": True}),
        ("three", "c", {"parent_session_id": "b", "reason": "branch"}),
        ("four", "a", {"reason": "resume"}),
        ("five", "a", {"rewound": True}),
    ]:
        manager.on_session_switch(session_id, **how)
        say(manager, text)
    say(manager, "late", session_id="c")
    assert conversations(vault) == {"a": ["one", "four", "five"], "b": ["two"], "c": ["three", "late"]}


def test_compression_writes_a_handoff_and_offers_recall_again(chat, vault):
    manager = chat("a")
    say(manager, "We decided to keep the invoice ids.")
    assert manager.prefetch_all("What did we decide about invoice ids?") == ""
    manager.on_pre_compress([])
    assert "invoice ids" in (vault / "handoffs/atlas (handoff).md").read_text()
    assert "keep the invoice ids" in manager.prefetch_all("What did we decide about invoice ids?")


def test_built_in_writes_and_delegations_are_kept(chat):
    manager = chat("a")
    manager.on_memory_write("add", "user", "Prefers tabs.")
    manager.on_memory_write("replace", "user", "Prefers spaces.", {"old_text": "tabs"})
    manager.on_delegation("Find the leak", "It is in the zebra cache.")
    assert [note["text"] for note in tool(manager, "list")["notes"]] == ["Prefers spaces."]
    assert "zebra cache" in tool(manager, "search", query="leak")["results"][0]["text"]


def test_a_failure_is_shown_as_one_and_no_hook_raises(chat, vault, tmp_path):
    manager = chat("a")
    say(manager, "I like tea.")
    provider = manager.get_provider("vault-memory")
    vault.rename(tmp_path / "away")
    assert "could not be searched" in provider.prefetch("Do I like tea?")
    provider.sync_turn("lost", "turn")
    provider.on_session_end([])
    assert tool(manager, "status")["state"] == "failed"
    (tmp_path / "away").rename(vault)
    assert any("sync_turn" in reason for reason in tool(manager, "status")["reasons"])


def test_an_invalid_settings_file_is_left_in_place_and_named(chat, vault):
    Memory(vault).close()
    write(vault, "vault-memory.toml", "context_tokens = 5")
    manager = chat("a")
    say(manager, "Still captured.")
    assert "vault-memory.toml: context_tokens must be" in tool(manager, "status")["reasons"][0]
    assert (vault / "vault-memory.toml").read_text() == "context_tokens = 5"
    assert tool(manager, "search", query="captured")["results"]


@pytest.mark.parametrize("auxiliary", [True, False])
def test_only_the_auxiliary_model_is_used_even_when_it_fails(chat, home, server, auxiliary):
    server.reply = lambda request: 503
    config = {"model": {"provider": "custom", "default": "main", "base_url": server.url, "api_key": "unused"}}
    config["auxiliary"] = (
        {"memory": {"provider": "custom", "base_url": server.url, "model": "small"}} if auxiliary else {}
    )
    write(home, "config.yaml", yaml.safe_dump(config))
    manager = chat("a")
    say(manager, "I live in Leeds.")
    manager.on_session_end([])
    eventually(lambda: tool(manager, "status")["reasons"] if auxiliary else tool(manager, "list")["notes"])
    assert {request["model"] for request in server.requests} == ({"small"} if auxiliary else set())


def test_a_provider_that_hermes_knows_by_name_is_used(chat, home, server):
    server.answer(thoughts=lambda data: [{"message": 1, "quote": "live in Leeds", "text": "Lives in Leeds."}])
    named = [{"name": "nearby", "base_url": server.url, "api_key": "unused"}]
    write(
        home,
        "config.yaml",
        yaml.safe_dump({"custom_providers": named, "auxiliary": {"memory": {"provider": "nearby", "model": "small"}}}),
    )
    manager = chat("a")
    say(manager, "I live in Leeds.")
    manager.on_session_end([])
    assert eventually(lambda: tool(manager, "list")["notes"])[0]["text"] == "Lives in Leeds."


def test_set_up_offers_the_multilingual_model(chat, home, monkeypatch, capsys):
    monkeypatch.delenv("VAULT_MEMORY_EMBEDDING_MODEL", raising=False)
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda question: "sí" if "languages" in question else "n")
    load_memory_provider("vault-memory").post_setup(str(home), {})
    assert "State: ready" in capsys.readouterr().out
    manager = chat("a")
    say(manager, "Mi perro se llama Canelo.")
    assert eventually(lambda: "Canelo" in str(tool(manager, "search", query="собака")))


@pytest.mark.parametrize(
    ("typed", "is_on"), [("", True), ("n", False), (None, False)], ids=["enter", "no", "no terminal"]
)
def test_set_up_asks_whether_to_use_hermes_own_model(chat, home, server, monkeypatch, capsys, typed, is_on):
    config = {"model": {"provider": "custom", "default": "big", "base_url": server.url, "api_key": "unused"}}
    monkeypatch.setattr("sys.stdin.isatty", lambda: typed is not None)
    monkeypatch.setattr("builtins.input", lambda question: "" if "languages" in question else typed)
    load_memory_provider("vault-memory").post_setup(str(home), config)
    assert ("It costs" in capsys.readouterr().out) == (typed is not None)
    server.answer(thoughts=lambda data: [{"message": 1, "quote": "live in Leeds", "text": "Lives in Leeds."}])
    manager = chat("a")
    say(manager, "I live in Leeds.")
    manager.on_session_end([])
    notes = eventually(lambda: tool(manager, "list")["notes"])
    assert notes[0]["text"] == ("Lives in Leeds." if is_on else "I live in Leeds.")
    assert {request["model"] for request in server.requests} == ({"big"} if is_on else set())


def test_sleep_is_one_cron_job_that_runs_and_goes_when_turned_off(chat, home, vault):
    def ours():
        with jobs.use_cron_store(home):
            return jobs.list_jobs(include_disabled=True)

    for name in "ab":
        chat(name).shutdown_all()
    (job,) = ours()
    assert job["no_agent"]
    with Memory(vault) as memory:
        memory.remember("We deploy on Fridays.", "One")
        memory.remember("We deploy on Fridays.", "Two")
        ran = subprocess.run([sys.executable, home / "scripts" / job["script"]], capture_output=True, env=os.environ)
        assert (ran.returncode, ran.stdout, texts(memory.recent())) == (0, b"", ["We deploy on Fridays."])
    write(vault, "vault-memory.toml", "sleep_every_hours = 0")
    chat("c")
    assert ours() == []


def test_a_profile_can_choose_its_vault_and_backup_includes_it(chat, home, tmp_path):
    write(home, "vault-memory.json", json.dumps({"vault": str(tmp_path / "notes")}))
    assert "could not be searched" in say(chat("typo"), "hello")
    (tmp_path / "notes").mkdir()
    say(chat("a"), "hello")
    assert conversations(tmp_path / "notes") == {"a": ["hello"]}
    assert load_memory_provider("vault-memory").backup_paths() == [str(tmp_path / "notes")]


def test_days_are_those_of_the_time_zone_in_hermes_settings(chat, home, vault, monkeypatch):
    monkeypatch.setenv("HERMES_TIMEZONE", "")
    write(home, "config.yaml", "memory: {provider: vault-memory}\ntimezone: Asia/Kathmandu\n")
    for cached in ("_cached_tz", "_cached_tz_name", "_cache_resolved"):
        monkeypatch.setattr(hermes_time, cached, None)
    say(chat("one"), "Biscuit is our beagle.")
    (note,) = vault.glob("conversations/*/*/*.md")
    assert "+05:45" in note.read_text()


def test_an_interrupted_message_is_kept_once_whichever_provider_comes_next(chat, vault):
    thread = GROUP | {"gateway_session_key": "thread"}
    ana, ben = chat("a", **thread), chat("a", **thread | {"user_id": "2", "user_name": "Ben"})
    ana.prefetch_all("Interrupted by Ben.")
    ben.prefetch_all("Answered late.")
    ben.prefetch_all("Off the record: interrupted too.")
    ben.sync_all("Answered late.", "OK.")
    ben.prefetch_all("A photo")
    ben.sync_all("[1 image] A photo", "OK.")
    ben.flush_pending(60)
    ben.prefetch_all("Stopped at exit.")
    ben.shutdown_all()
    assert conversations(vault) == {
        "a": ["Interrupted by Ben.", "Answered late.", "[1 image] A photo", "Stopped at exit."]
    }
    assert tool(ana, "search", query="interrupted", speaker="Ana")["results"][0]["text"] == "Interrupted by Ben."


def test_a_newer_hermes_says_who_wrote_a_turn_and_is_told_how_much_was_recalled(chat, vault, monkeypatch):
    monkeypatch.setattr("agent.memory_provider.RecallStatus", dict, raising=False)
    provider = chat("a", **DM).get_provider("vault-memory")
    provider.sync_turn("My salary is 91000.", "OK.", session_id="earlier")
    provider.sync_turn("I live in Oslo.", "OK.", turn_author={"id": "7", "name": "Helper", "is_bot": True})
    provider.on_turn_start(1, "", author_id="2", author_name="Ben", author_is_bot=False)
    assert (provider.prefetch("What is my salary?"), provider.recall_status()) == ("", None)
    provider.on_turn_start(2, "", author_id="1", author_name="Ana", author_is_bot=False)
    assert "91000" in provider.prefetch("What is my salary?")
    assert provider.recall_status() == {"provider_label": "vault-memory", "count": 1}
    with Memory(vault) as memory:
        memory.extract()
        assert [(hit.role, hit.guest) for hit in memory.search("Oslo", 1)] == [("bot", "telegram:7")]
        assert "Oslo" not in str(memory.recent(source="extract"))


def test_the_tools_of_the_last_turn_are_noted_if_asked_for(chat, monkeypatch):
    def called(command):
        return {
            "role": "assistant",
            "tool_calls": [{"function": {"name": "terminal", "arguments": json.dumps({"command": command})}}],
        }

    monkeypatch.setenv("VAULT_MEMORY_CAPTURE_TOOLS", "true")
    manager, asked = chat("a"), {"role": "user", "content": "Test it."}
    manager.sync_all("Test it.", "It passes.", messages=[asked, called("ls"), asked, called("make test -j2")])
    manager.flush_pending(60)
    assert tool(manager, "search", query="make")["results"][0]["text"] == "Tools used: terminal (make test)"


def test_the_dashboard_shows_and_saves_the_vaults_own_settings(home, vault):
    from hermes_cli import web_server

    def shown():
        fields = web_server._memory_provider_payload("vault-memory", provider)["fields"]
        return {field["key"]: field["value"] for field in fields}

    provider = load_memory_provider("vault-memory")
    file = write(vault, "vault-memory.toml", "# Mine.\ncontext_tokens = 500\n")
    assert (shown()["context_tokens"], shown()["capture"]) == ("500", True)
    web_server._write_memory_provider_config_values(
        "vault-memory", provider, {"owners": "telegram:1", "capture": False}
    )
    assert file.read_text() == '# Mine.\ncontext_tokens = 500\nowners = ["telegram:1"]\ncapture = false\n'
    with pytest.raises(ValueError, match="context_tokens must be"):
        web_server._write_memory_provider_config_values(
            "vault-memory", provider, {"owners": "none", "context_tokens": 5}
        )
    assert shown()["owners"] == "telegram:1"


_LOAD_AT_ONCE = """
import runpy, sys, threading
load = runpy.run_path(sys.argv[1])["load_engine"]
sys.setswitchinterval(1e-6)
for attempt in range(30):
    sys.modules.pop("vault_memory", None)
    found, start = [], threading.Barrier(4)
    def work():
        start.wait(), load(), found.append(getattr(sys.modules["vault_memory"], "_HOMES", None))
    threads = [threading.Thread(target=work) for _ in range(4)]
    [thread.start() for thread in threads], [thread.join() for thread in threads]
    assert found[0] and all(one is found[0] for one in found)
"""


def test_threads_that_load_the_plugin_at_once_get_one_whole_engine():
    assert subprocess.run([sys.executable, "-c", _LOAD_AT_ONCE, ROOT / "hermes_plugin/__init__.py"]).returncode == 0


@pytest.fixture
def absent(home, monkeypatch):
    """The packages that are not installed. An install adds any that has a wheel."""
    libraries = sys.modules[type(load_memory_provider("vault-memory")).__module__].libraries
    names = {"typer", "onnxruntime", "sqlite-vec"}

    def install(arguments, **ignored):
        has_wheels = not any("onnxruntime" in word for word in arguments)
        names.difference_update(word.partition(">")[0] for word in arguments if has_wheels)
        return subprocess.CompletedProcess(arguments, int(not has_wheels))

    monkeypatch.setattr(libraries, "_is_installed", lambda name: name not in names)
    monkeypatch.setattr("hermes_cli.tools_config._pip_install", install)
    return names


def test_set_up_finishes_an_install_that_was_cut_off_as_far_as_there_are_wheels(absent, home, capsys):
    provider = load_memory_provider("vault-memory")
    assert provider.unavailable_reason().endswith("lacks typer. To finish it, run: hermes memory setup vault-memory")
    provider.post_setup(str(home), {})
    assert "onnxruntime could not be installed here" in capsys.readouterr().out
    assert (absent, provider.is_available()) == ({"onnxruntime"}, True)


def test_set_up_in_a_newer_hermes_asks_for_a_restart_and_installs_nothing(absent, home, monkeypatch, capsys):
    monkeypatch.setattr("hermes_cli.memory_setup.prepare_memory_provider_dependencies", print, raising=False)
    load_memory_provider("vault-memory").post_setup(str(home), {})
    assert ("Restart Hermes" in capsys.readouterr().out, len(absent)) == (True, 3)
