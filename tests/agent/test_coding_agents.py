"""Claude Code and Codex: connecting them, what their hooks give and keep, and the real programs."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import time_machine
from helpers import API_KEY, ROOT, edit, eventually, on_disk, snapshot, texts, turn, write
from typer.testing import CliRunner

from vault_memory import Memory, Place
from vault_memory.cli import command_app
from vault_memory.cli.frame import Host

PROGRAM = Path(sys.executable).with_name("vault-memory")
RULE = "From now on, always write commit messages in the imperative mood."
SHOP = Place("cli", project="shop")


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "home/shop/.git").mkdir(parents=True)
    monkeypatch.setenv("HF_HOME", os.environ.get("HF_HOME", f"{Path.home()}/.cache/huggingface"))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


class Agent:
    """Opens the vault anew for each event, as a hook's process does."""

    def __init__(self, vault, folder, name="claude-code", session="one", **settings):
        self.vault, self.folder, self.name, self.session = vault, folder, name, session
        self.settings, self.turns = {"embedding_model": "none"} | settings, 0

    def send(self, event, **fields):
        given = {"hook_event_name": event, "session_id": self.session, "cwd": str(self.folder)}
        with Memory(self.vault, **self.settings) as memory:
            return memory.coding_agent(self.name).handle(given | {"turn_id": f"{self.session} {self.turns}"} | fields)

    def start(self, source="startup"):
        return self.send("SessionStart", source=source)

    def prompt(self, text, **fields):
        self.turns += 1
        return self.send("UserPromptSubmit", prompt=text, **fields)

    def say(self, text, reply="Done."):
        recalled = self.prompt(text)
        self.send("Stop", last_assistant_message=reply)
        return recalled

    def tool(self, name, /, **arguments):
        with Memory(self.vault, **self.settings) as memory:
            return json.loads(
                memory.coding_agent(self.name).call_tool(str(self.folder), f"vault_memory_{name}", arguments)
            )


@pytest.fixture
def plain(open_memory):
    return open_memory(embedding_model="none")


@pytest.fixture
def claude(vault, home):
    return Agent(vault, home / "shop")


@pytest.fixture
def codex(vault, home):
    return Agent(vault, home / "shop", "codex", "two")


def said(memory):
    return [line["text"] for line in memory.export() if "role" in line and not line.get("status")]


def test_a_rule_told_to_one_reaches_the_others_and_so_does_its_correction(claude, codex, plain, vault):
    hermes = plain.session("chat", SHOP)
    hermes.system_block()
    claude.start()
    claude.say(RULE)
    assert "imperative mood" in codex.start()
    assert "imperative mood" in hermes.context("What is 17 times 23?")
    assert hermes.context("What is 18 times 23?") == claude.prompt("What is 17 times 23?") == ""
    edit(
        vault,
        "Profile.md",
        "- From now on, always write commit messages in the imperative mood.",
        "- Write commits in German.",
    )
    assert "Write commits in German." in codex.prompt("What is 17 times 23?")
    block = Agent(vault, codex.folder, "codex", "three").start()
    assert ("in German" in block, "imperative" in block) == (True, False)


def test_the_start_has_rules_and_this_projects_facts_but_no_family_or_health(vault, home, real):
    at_work = ["Use uv for everything.", "We decided to store prices in cents.", "Always answer in British English."]
    personal = [
        "My sister Noor is coeliac.",
        "Never deploy after three, I collect my son from school then.",
        "Always check the release dates with Noor.",
        "Always keep replies short while I am on tacrolimus, it blurs everything.",
    ]
    for text in (*at_work, *personal):
        kind = "fact" if text.startswith(("We", "My")) else "rule"
        real.remember(f"---\nproject: shop\n---\n{text}", type=kind)
    real.remember("---\nproject: atlas\n---\nUse poetry for everything.", type="rule")
    real.remember("I live in Leeds.")
    real.extract()
    edit(vault, "Profile.md", "## Rules\n", "## Rules\n- Tabs over spaces.\n")
    edit(vault, "Profile.md", "## About me\n", "## About me\n- I earn ninety thousand.\n")
    agent = Agent(vault, home / "shop/src", embedding_model="all-MiniLM-L6-v2")
    block = agent.start()
    assert [text for text in (*at_work, "Tabs over spaces.") if text not in block] == []
    assert [text for text in (*personal, "poetry", "Leeds", "ninety") if text in block] == []
    assert "coeliac" in agent.prompt("What should I cook when Noor comes to dinner?")


def test_a_personal_line_needs_to_bear_on_the_prompt_more_than_others_do(claude, plain, monkeypatch):
    plain.remember("My daughter broke the staging host preprod-2.")
    plain.remember("Staging runs on the host preprod-2.")
    monkeypatch.setattr("vault_memory.agent.session._BEARS_ON_IT", 1.0)
    recalled = claude.prompt("What about preprod-2?")
    assert ("Staging runs" in recalled, "daughter" in recalled) == (True, False)
    assert "daughter" in plain.session("chat").context("What about preprod-2?")


def test_recall_is_given_once_until_the_conversation_is_compacted(claude, plain):
    plain.record("old", turn("Staging runs on the host preprod-2."))
    claude.start()
    assert "preprod-2" in claude.say("Where does our staging run?")
    assert "preprod-2" not in claude.say("Which host does our staging run on?")
    assert claude.start("resume") == ""
    assert "Long-term memory" in claude.start("compact")
    assert "preprod-2" in claude.say("Where does our staging run?")


def test_only_the_users_words_and_the_replies_are_kept_each_once(claude, plain):
    claude.prompt("This one is interrupted.")
    claude.prompt("Count the files.", agent_id="helper")
    claude.prompt("<task-notification>\n<result>Finished.</result>\n</task-notification>")
    claude.prompt("/review")
    claude.say("<ide_opened_file>cart.py is open</ide_opened_file>\nRename the cart.", "Renamed.")
    claude.send("Stop", last_assistant_message="Renamed.", stop_hook_active=True)
    claude.send("Stop", last_assistant_message=None)
    assert said(plain) == ["This one is interrupted.", "Rename the cart.", "Renamed."]
    assert texts(plain.search("cart", 1, platform="claude-code", project="shop", speaker="user")) == [
        "Rename the cart."
    ]


def test_a_worktree_belongs_to_its_repository(vault, home, plain):
    write(home, "trees/fix-cart/.git", f"gitdir: {home}/shop/.git/worktrees/fix-cart\n")
    Agent(vault, home / "trees/fix-cart").say("Rename the cart.")
    assert plain.search("cart", project="shop")


def test_what_is_kept_out_of_a_prompt_is_kept_out_of_its_reply_and_the_sidecar(claude, plain):
    claude.say("The database password is Tr0mbone!77", "I connected with Tr0mbone!77 just now.")
    claude.say("Thanks.", "Earlier you gave me Tr0mbone!77. What is the admin password?")
    claude.say("Marz1pan$42")
    claude.tool("handoff", name="Logins", text="database\tTr0mbone!77")
    claude.prompt("Off the record: I am leaving for Zephyrine.")
    claude.send("UserPromptSubmit", prompt="Keep it short.")  # in the same turn
    claude.send("Stop", last_assistant_message="Zephyrine is a good move.")
    assert "off the record" in claude.say("Off the record: I am interviewing at Zephyrine.", "Good luck at Zephyrine.")
    claude.say("Back to the cart.")
    assert said(plain)[-2:] == ["Back to the cart.", "Done."]
    assert [on_disk(plain, word) for word in ("Tr0mbone", "Marz1pan", "Zephyrine")] == [[], [], []]


def test_the_tools_act_on_the_conversation_that_the_hooks_keep(claude, plain):
    claude.prompt("Please note that the cart service listens on port 7020.")
    (saved,) = claude.tool("remember", text="The cart service listens on port 7020.")["saved"]
    claude.send("Stop", last_assistant_message="Noted.")
    assert plain.extract().changes == []  # the agent's note cites that message
    assert texts(plain.recent(project="shop", source="remember")) == ["The cart service listens on port 7020."]
    claude.prompt("Bin what you have on 7020.")
    claude.tool("forget", id=saved["id"], hard=True)
    claude.send("Stop", last_assistant_message="Port 7020 is gone.")
    assert on_disk(plain, "7020") == []
    claude.tool("forget", pause_capture=True)
    claude.say("My salary is 91000.")
    assert on_disk(plain, "91000") == []


def test_with_two_sessions_in_a_project_a_pause_never_hits_the_wrong_one(claude, vault, plain):
    other = Agent(vault, claude.folder, session="other")
    claude.prompt("Pause memory, please.")
    other.prompt("Rename the cart.")
    assert "several conversations" in claude.tool("forget", pause_capture=True)["error"]
    other.send("Stop", last_assistant_message="Renamed.")
    claude.tool("forget", pause_capture=True)
    assert plain.status().paused == ["one"]


@pytest.mark.parametrize("has_ended", [True, False], ids=["ended", "killed"])
def test_the_next_session_is_handed_the_work_but_not_the_family(claude, codex, has_ended):
    claude.say("My daughter has a fever, so I may be slow today.")
    claude.say("Move the invoices to the new schema.", "We decided to keep the invoice ids. Next step: add the index.")
    if has_ended:
        claude.send("SessionEnd", reason="other")
    codex.start()
    recalled = codex.prompt("Where were we?").split("\n")[1]
    assert ("add the index" in recalled, "fever" in recalled) == (True, False)


@pytest.mark.parametrize("is_on", [True, False])
def test_what_it_did_with_its_tools_is_one_line_if_asked_for(vault, home, plain, is_on):
    def used(name, **arguments):
        return {"type": "assistant", "message": {"content": [{"type": "tool_use", "name": name, "input": arguments}]}}

    records = [used("Read", file_path="earlier.py"), {"type": "user", "message": {"content": "Fix it."}}]
    records += [used("Edit", file_path="/work/shop/src/cart.py", new_string="zebra")] * 2
    records += [used("Bash", command=f"cd /work && deploy staging --token {API_KEY}")]
    agent = Agent(vault, home / "shop", capture_tools=is_on)
    agent.prompt("Fix it.")
    transcript = write(home, "one.jsonl", "\n".join(map(json.dumps, records)))
    agent.send("Stop", last_assistant_message="Fixed.", transcript_path=str(transcript))
    assert said(plain) == ["Fix it.", *["Tools used: Edit (src/cart.py) ×2, Bash (deploy staging)"] * is_on, "Fixed."]


def hook(vault, given, *arguments):
    command = [PROGRAM, "hook", *(arguments or ["codex", "--vault", vault])]
    environment = os.environ | {"VAULT_MEMORY_EMBEDDING_MODEL": "none"}
    data = given if isinstance(given, bytes) else json.dumps({"session_id": "one", "cwd": "/"} | given).encode()
    done = subprocess.run(command, input=data, capture_output=True, env=environment)
    assert done.returncode == 0
    return json.loads(done.stdout or "{}")


def test_a_hook_exits_with_0_whatever_is_wrong_and_status_tells(vault, plain, tmp_path):
    assert hook(vault, b"{", "--vault") == hook(vault, b"\xff[1") == {}
    assert "not a JSON object" in plain.status().reasons[0]
    reply = hook(vault, {"hook_event_name": "UserPromptSubmit", "prompt": 7})
    assert "could not be read" in reply["hookSpecificOutput"]["additionalContext"]
    assert plain.status().reasons == [
        "codex hook UserPromptSubmit: InputError: the event's prompt must be a string, not int"
    ]
    vault.rename(tmp_path / "away")
    assert "could not be read" in str(hook(vault, {"hook_event_name": "UserPromptSubmit", "prompt": "Hello."}))
    (tmp_path / "away").rename(vault)
    assert hook(vault, {"hook_event_name": "UserPromptSubmit", "prompt": "Hello."}) == {}
    assert plain.status().state == "ready"


def test_extraction_and_sleep_follow_a_turn_with_nothing_else_running(vault, plain):
    with time_machine.travel("2025-01-01"):
        plain.sleep()
    hook(vault, {"hook_event_name": "UserPromptSubmit", "prompt": "I live in Leeds."})
    assert hook(vault, {"hook_event_name": "Stop", "last_assistant_message": "Noted."}) == {}
    assert eventually(lambda: plain.status().last_sleep.year > 2025)
    assert "I live in Leeds." in (vault / "Profile.md").read_text()


def connect(vault, *arguments):
    host = Host(launcher=["/opt/my tools/vault-memory"])
    given = ["connect", *arguments, "--vault", str(vault)]
    return CliRunner().invoke(command_app(), given, obj=host, env={"VAULT_MEMORY_EMBEDDING_MODEL": "none"})


THEIRS = {"theme": "dünkel", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}


@pytest.mark.parametrize(
    ("agent", "hooks", "servers", "theirs"),
    [
        ("claude-code", ".claude/settings.json", ".claude.json", '{\n  "mcpServers": {\n    "a": {}\n  }\n}\n'),
        ("codex", ".codex/hooks.json", ".codex/config.toml", '# Mine.\nmodel = "m"  # the best\n'),
        ("codex", ".codex/hooks.json", ".codex/config.toml", 'mcp_servers.a.b = 1\nmcp_servers.a.c = 2\nmodel = "m"\n'),
    ],
)
def test_connect_keeps_every_other_setting_and_remove_takes_ours_out(home, vault, agent, hooks, servers, theirs):
    dotfile = write(home, "dotfiles/hooks.json", json.dumps(THEIRS, indent=4, ensure_ascii=False) + "\n")
    (home / hooks).parent.mkdir()
    (home / hooks).symlink_to(dotfile)
    write(home, servers, theirs)
    before = snapshot(home)
    assert "family or health" in connect(vault, agent, "--dry-run").output
    assert (snapshot(home), vault.exists()) == (before, False)
    connect(vault, agent)
    assert "connected already" in connect(vault, agent).output
    written = json.loads(dotfile.read_text())
    first, (ours,) = (group["hooks"] for group in written["hooks"]["Stop"])
    assert (written["theme"], first) == ("dünkel", THEIRS["hooks"]["Stop"][0]["hooks"])
    assert ours["command"] == f"'/opt/my tools/vault-memory' hook {agent} --vault {vault} || exit 0"
    listed = (tomllib if agent == "codex" else json).loads((home / servers).read_text())
    assert "--agent" in (listed.get("mcpServers") or listed["mcp_servers"])["vault-memory"]["args"]
    connect(vault, agent, "--remove")
    assert {name: data.strip() for name, data in snapshot(home).items()} == {
        name: data.strip() for name, data in before.items()
    }


@pytest.mark.parametrize("broken", ['{"theme": "dark",}', "[]", '{"hooks": {"Stop": "say done"}}'])
def test_connect_changes_nothing_if_it_cannot_read_a_file(home, vault, broken):
    write(home, ".claude/settings.json", broken)
    done = connect(vault, "claude-code")
    assert (done.exit_code, "settings.json" in done.output) == (2, True)
    assert snapshot(home) == {".claude/settings.json": broken.encode()}


def _stream(events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()


def _scripted_model(request):
    """Anthropic's and OpenAI's streams, each saying "Done."."""
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    if "input" in request:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
        ending = {"type": "response.completed", "response": {"id": "1", "usage": usage}}
        return _stream([{"type": "response.output_item.done", "item": item}, ending])
    message = {"id": "1", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    return _stream(
        [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
            {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "Done."}},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
            {"type": "message_stop"},
        ]
    )


_CODEX_SETTINGS = """model = "scripted"
model_provider = "local"
check_for_update_on_startup = false
analytics.enabled = false
features = {apps = false, plugins = false, remote_plugin = false, daemon_auto_start = false}
model_providers.local = {name = "local", base_url = "URL", wire_api = "responses"}
"""


def _installed(folder, package, name):
    """The native program, from the package for this platform."""
    command = ["npm", "install", "--ignore-scripts", "--no-audit", "--prefer-offline", "--prefix", folder, package]
    subprocess.run(command, check=True, capture_output=True)
    return max(folder.rglob(name), key=lambda file: file.stat().st_size)


@pytest.mark.skipif(not shutil.which("npm"), reason="Claude Code and Codex come from npm")
def test_the_real_programs_share_a_rule_and_its_correction(tmp_path, vault, server):
    claude = _installed(ROOT / ".venv/agents/claude", "@anthropic-ai/claude-code@2.1.358", "claude")
    codex = _installed(ROOT / ".venv/agents/codex", "@openai/codex@0.177.4", "codex")
    home, origin, server.reply = tmp_path / "home", server.url.removesuffix("/v1"), _scripted_model
    write(home, ".codex/config.toml", _CODEX_SETTINGS.replace("URL", server.url))
    (home / "shop/.git").mkdir(parents=True)
    # Built from nothing, so that no real key is used. Whatever else they would reach goes to our server, which refuses.
    environment = {"PATH": os.defpath, "HOME": str(home), "HTTPS_PROXY": origin, "NO_PROXY": "127.0.0.1"}
    environment |= {"ANTHROPIC_BASE_URL": origin, "ANTHROPIC_API_KEY": "unused"}
    environment |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "VAULT_MEMORY_EMBEDDING_MODEL": "none"}
    environment |= {"VAULT_MEMORY_VAULT": str(vault), "VAULT_MEMORY_DATA_DIR": os.environ["VAULT_MEMORY_DATA_DIR"]}

    def run(*command):
        options = {"env": environment, "cwd": home / "shop", "stdin": subprocess.DEVNULL, "timeout": 300}
        return subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True, **options)

    for agent in ("claude-code", "codex"):
        run(PROGRAM, "connect", agent)
    run(claude, "-p", RULE)
    assert "vault_memory_search" in json.dumps(server.requests[-1])
    profile = vault / "Profile.md"
    eventually(lambda: profile.exists() and RULE in profile.read_text())
    edit(vault, "Profile.md", f"- {RULE}", "- Write commit messages in German.")
    # The only hooks in this home are ours. A user trusts them when Codex asks.
    run(codex, "exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "What is 17 times 23?")
    sent = json.dumps(server.requests[-1])
    assert ("Write commit messages in German." in sent, "imperative mood" in sent) == (True, False)
    for agent in ("claude-code", "codex"):
        imported = json.loads(run(PROGRAM, "import", agent, "--json"))
        assert (imported["messages"], imported["already_there"]) == (0, 2)
