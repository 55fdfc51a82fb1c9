"""The project's own rules: imports run one way, and the docs are complete and true."""

import ast
import inspect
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
from vault_memory import Memory, Session, limits, tool_schemas
from vault_memory.cli import app
from vault_memory.jobs.integrity.findings import REMEDIES
from vault_memory.jobs.integrity.repair import ACTIONS
from vault_memory.recall.signals import SIGNALS
from vault_memory.settings import Settings, load_settings

LAYERS = """errors limits priority place hermes_facts results text settings vault sidecar state models index engine
recall changes jobs importers health answers graph background agent memory mcp_server cli __main__""".split()  # noqa: SIM905


def _imports(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def _doc(name):
    return (ROOT / name).read_text("utf-8")


def test_imports_run_one_way_and_only_the_plugin_imports_hermes():
    package = ROOT / "vault_memory"
    for file in set(package.rglob("*.py")) - {package / "__init__.py"}:
        own = LAYERS.index(file.relative_to(package).parts[0].removesuffix(".py"))
        for top, layer, *_ in (f"{name}.".split(".") for name in _imports(file)):
            assert top not in ("agent", "cron", "plugins", "hermes_cli", "hermes_constants", "hermes_plugin"), file
            assert top != "vault_memory" or layer == "__version__" or LAYERS.index(layer) <= own, (file, layer)


def test_every_command_and_option_is_documented():
    manual = _doc("docs/commands.md")
    for name, command in typer.main.get_command(app).commands.items():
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
