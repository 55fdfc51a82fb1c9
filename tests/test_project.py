"""The project's own rules: imports run one way, the docs are complete and true, and the scripts in tools/ run."""

import ast
import inspect
import json
import os
import re
import shlex
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest
import typer
from helpers import ROOT

import vault_memory
from vault_memory import Memory, Session, tool_schemas
from vault_memory.cli import command_app
from vault_memory.core import limits
from vault_memory.core.concurrency import Guards
from vault_memory.core.settings import Settings, load_settings
from vault_memory.jobs.integrity import REMEDIES
from vault_memory.jobs.integrity.repair import ACTIONS
from vault_memory.recall.signals import SIGNALS

LAYERS = """core language text vault storage models index policy recall changes edits jobs importers runtime agent
memory cli __main__""".split()  # noqa: SIM905
PACKAGE = ROOT / "vault_memory"


def _imports(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def _doc(name):
    return (ROOT / name).read_text("utf-8")


def test_imports_run_one_way_and_only_the_plugin_imports_hermes():
    for file in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        own = LAYERS.index(file.relative_to(PACKAGE).parts[0].removesuffix(".py"))
        for top, layer, *_ in (f"{name}.".split(".") for name in _imports(file)):
            assert top not in ("agent", "cron", "plugins", "hermes_cli", "hermes_constants", "hermes_plugin"), file
            assert top != "vault_memory" or layer == "__version__" or LAYERS.index(layer) <= own, (file, layer)


def _files_with(pattern, folder=PACKAGE):
    found = (file for file in folder.rglob("*.py") if re.search(pattern, file.read_text("utf-8")))
    return {file.relative_to(folder).as_posix() for file in found}


def test_the_plugin_uses_exported_names_only():
    for file in (ROOT / "hermes_plugin").glob("*.py"):
        used = {name for name in _imports(file) if name.startswith("vault_memory.")}
        used |= set(re.findall(r"\bvault_memory\.\w+", file.read_text("utf-8")))
        assert used <= {f"vault_memory.{name}" for name in vault_memory.__all__}, file


def test_only_the_packages_that_wire_the_parts_know_the_engine():
    assert {file.partition("/")[0] for file in _files_with(r"import Engine\b")} == {"runtime", "agent", "memory.py"}


def test_only_the_policy_decides_by_who_is_asking():
    assert {file.partition("/")[0] for file in _files_with(r"\.sees_everything|viewer\.owner")} == {"policy"}


def test_threads_and_locks_are_made_in_one_place():
    makers = _files_with(r"threading\.(Thread|R?Lock|Condition)\(|filelock|ThreadPoolExecutor")
    assert makers == {"core/concurrency.py", "models/worker.py"}  # the last is another process


def test_recall_and_jobs_hold_no_pattern_of_words():
    assert not [file for name in ("recall", "jobs") for file in _files_with(r"(?:[a-z]{2,}\|){2}", PACKAGE / name)]


def test_the_architecture_page_lists_the_packages_and_locks_in_their_order():
    page = _doc("docs/architecture.md")
    packages = re.findall(r"^\| `(\w+)(?:/|\.py)` \|", page, re.MULTILINE)
    assert packages == ["hermes_plugin", *reversed(LAYERS[:-1])]
    assert re.findall(r"`([A-Z_]+)`", page.partition("## Threads and locks")[2]) == [lock.name for lock in Guards]


def test_every_command_and_option_is_documented():
    manual = _doc("docs/commands.md")
    for name, command in typer.main.get_command(command_app()).commands.items():
        assert f"`{name}" in manual
        assert not [
            option
            for parameter in command.params
            for option in parameter.opts[:1]
            if option[:2] == "--" and option not in manual
        ]


def test_every_tool_and_argument_is_documented():
    manual = _doc("docs/hermes.md")
    assert not [
        name
        for tool in tool_schemas()
        for name in (tool["name"], *tool["parameters"]["properties"])
        if f"`{name}`" not in manual
    ]


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("settings", [setting.name for setting in fields(Settings)]),
        ("integrity", [*REMEDIES, *ACTIONS]),
        ("architecture", SIGNALS),
        (
            "python",
            [
                *vault_memory.__all__,
                *(name for kind in (Memory, Session) for name, _ in inspect.getmembers(kind) if name[0] != "_"),
            ],
        ),
    ],
)
def test_every_name_is_documented(page, names):
    assert not [name for name in names if not re.search(rf"`{name}[`(]", _doc(f"docs/{page}.md"))]


def test_every_limit_is_documented():
    assert not [
        name
        for name, limit in vars(limits).items()
        if name.isupper() and f"| {limit:,} " not in _doc("docs/integrity.md")
    ]


def test_the_template_shows_every_setting_at_its_default():
    toml = "\n".join(re.findall(r"^# (\w+ = .*)$", _doc("vault_template/vault-memory.toml"), re.MULTILINE))
    assert len(toml.splitlines()) == len(fields(Settings))
    assert load_settings(toml, "template", {}) == Settings()


def test_links_between_pages_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
        assert not [
            target for target in re.findall(r"\]\((?!http)([^)#]+)", prose) if not (page.parent / target).exists()
        ]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples_run(page, tmp_path):
    examples = re.findall(r"```python\n(.*?)```", _doc(page), re.DOTALL)
    assert examples
    subprocess.run([sys.executable, "-c", "\n".join(examples)], cwd=tmp_path, check=True)


def test_the_readmes_commands_print_what_it_shows(tmp_path):
    def undated(text):
        return re.sub(r"\d{4}-\d\d-\d\d|(?:id |  )[a-z2-7]{10}\b", "", text).strip()

    (transcript,) = re.findall(r"```console\n(.*?)```", _doc("README.md"), re.DOTALL)
    Memory(tmp_path / "vault").close()
    for step in transcript.split("$ ")[1:]:
        command, _, shown = step.partition("\n")
        program, *arguments = shlex.split(command)
        environment = os.environ | {"VAULT_MEMORY_VAULT": str(tmp_path / "vault")}
        done = subprocess.run(
            [Path(sys.executable).with_name(program), *arguments], env=environment, capture_output=True, text=True
        )
        assert undated(done.stdout + done.stderr) == undated(shown)


def test_the_demo_runs():
    assert "cashews" in subprocess.check_output([sys.executable, ROOT / "examples/demo.py"], text=True)


def _run(script, *arguments):
    done = subprocess.run(
        [sys.executable, ROOT / "tools" / script, *map(str, arguments)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_no_fault_loses_an_acknowledged_write_or_a_hand_edit():
    result = json.loads(_run("faults.py", "--kills", 20, "--seed", 1))
    assert (result["lost"], result["not once each"], result["audit"]) == ([], [], [])
    assert result["acknowledged"] > result["hand edits"] == 60
    assert result["refused of 40, vanished"] == 40


def test_the_recall_benchmark_runs_and_beats_bm25_on_our_own_chats(tmp_path):
    rows = [
        line.strip("| ").split(" | ")
        for line in _run("bench/recall.py", "--baselines", "--work", tmp_path).splitlines()
    ]
    scores = {row[0]: row[1:] for row in rows}
    assert all(
        float(ours) >= float(bm25) for ours, bm25 in zip(scores["vault-memory"], scores["BM25 alone"], strict=True)
    )


def test_the_extraction_benchmark_runs_and_most_facts_become_notes():
    rows = [line.strip("| ").split(" | ") for line in _run("bench/extraction.py", "--no-model", "--chats").splitlines()]
    (share,) = (row[1] for row in rows if row[0].startswith("Lasting facts"))
    assert int(share.rstrip("%")) >= 70


def test_each_safeguard_that_the_mutation_run_switches_off_is_in_the_code():
    safeguards = json.loads((ROOT / "tools/safeguards.json").read_text("utf-8"))
    assert [one["name"] for one in safeguards if one["old"] not in (ROOT / one["file"]).read_text("utf-8")] == []
