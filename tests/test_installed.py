"""From nothing: a git URL into a Hermes with none of our dependencies, and the wheel into an empty environment."""

import json
import os
import shutil
import subprocess
import sys
import time
import tomllib
import zipfile
from pathlib import Path

import pytest
import yaml
from helpers import ROOT, edit, eventually, write
from packaging.requirements import Requirement

UV = Path(sys.executable).with_name("uv")


def _run(*command, **options):
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def _project_files():
    return [
        name
        for name in _run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=ROOT).split("\0")
        if (ROOT / name).is_file()
    ]


@pytest.fixture
def repository(tmp_path):
    """The working tree as it is now, committed or not."""
    for name in _project_files():
        write(tmp_path / "repository", name, (ROOT / name).read_bytes())
    for command in (
        ["init"],
        ["add", "-A"],
        ["-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-m", "All"],
    ):
        _run("git", *command, cwd=tmp_path / "repository")
    return tmp_path / "repository"


def _environment(folder, *packages):
    """By uv, as Hermes' own installer makes one."""
    _run(UV, "venv", "--python", sys.executable, folder)
    _run(UV, "pip", "install", "--python", folder, *packages)
    return folder / "bin"


def _remembering(request):
    """A chat model that saves what it is told to remember."""
    last = request["messages"][-1]
    if last["role"] == "user" and last["content"].startswith("Remember"):
        arguments = json.dumps({"text": "The user's dog is a beagle called Biscuit.", "title": "Dog"})
        return {
            "tool_calls": [
                {
                    "index": 0,
                    "id": "1",
                    "type": "function",
                    "function": {"name": "vault_memory_remember", "arguments": arguments},
                }
            ]
        }
    return "OK."


def test_hermes_remembers_through_a_vault(tmp_path, repository, server):
    programs, home = _environment(tmp_path / "venv", "hermes-agent==0.19.0"), tmp_path / "home/.hermes"
    (programs / "uv").symlink_to(UV)
    config = {
        "model": {
            "provider": "custom",
            "default": "scripted",
            "base_url": server.url,
            "api_key": "unused",
            "context_length": 128_000,
        },
        "auxiliary": {"title_generation": {"enabled": False}},
        "security": {"tirith_enabled": False, "allow_lazy_installs": False},
        "model_catalog": {"enabled": False},
    }
    write(home, "config.yaml", yaml.safe_dump(config))
    write(home, ".update_check", json.dumps({"ts": time.time(), "behind": 0, "ver": "0.19.0"}))
    # Only what downloads need is passed on, so no key of the developer's can reach a real provider.
    passed = {
        name: text for name, text in os.environ.items() if name.startswith(("UV_", "HF_HUB", "SSL_", "REQUESTS_CA"))
    }
    caches = {
        "HF_HOME": os.environ.get("HF_HOME", f"{Path.home()}/.cache/huggingface"),
        "UV_CACHE_DIR": _run(UV, "cache", "dir").strip(),
    }
    environment = (
        passed | caches | {"PATH": f"{programs}:/usr/bin:/bin", "HOME": str(home.parent), "HERMES_HOME": str(home)}
    )
    server.reply, vault = _remembering, home / "vault-memory/vault"

    def hermes(*arguments):
        return _run(programs / "hermes", *arguments, env=environment, cwd=home.parent)

    def recalled(question):
        """By the profile in the system prompt, or with the message."""
        hermes("chat", "-Q", "-q", question, "-t", "memory")
        system, *_, asked = (message["content"] for message in server.requests[-1]["messages"])
        return system.partition("# Long-term memory")[2] + asked.removeprefix(question)

    hermes("plugins", "install", repository.as_uri(), "--enable")
    assert "State: ready" in hermes("memory", "setup", "vault-memory")
    _run(UV, "pip", "check", "--python", programs / "python")

    assert "nothing to import yet" in hermes("vault-memory", "import", "hermes")
    write(home, "memories/USER.md", "Plays the cello on Thursdays.\n§\nDislikes long answers.")
    hermes("-z", "Remember that my dog is a beagle called Biscuit.", "-t", "memory")
    assert "Biscuit" in recalled("What pet do I have?")
    edit(vault, "thoughts/Dog.md", "beagle called [[Biscuit]]", "poodle called Waffle")
    corrected = recalled("Which breed is my pet?")
    assert ("Waffle" in corrected, "Biscuit" in corrected) == (True, False)
    shutil.rmtree(home.parent / ".local/share/vault-memory")
    assert "Waffle" in recalled("Remind me what kind of animal I own?")
    recalled("What is 17 times 23?")
    assert server.requests[-1]["messages"][-1]["content"] == "What is 17 times 23?"

    imported = json.loads(hermes("vault-memory", "import", "hermes", "--json"))
    assert (imported["notes"], imported["messages"]) == (2, 0)  # the conversations were captured as they happened
    assert "cello" in recalled("Which instrument do I play?")

    hermes("vault-memory", "connect", "claude-code")
    (group,) = json.loads((home.parent / ".claude/settings.json").read_text())["hooks"]["Stop"]
    for name, more in ("UserPromptSubmit", {"prompt": "From now on, always answer in French."}), ("Stop", {}):
        event = json.dumps({"hook_event_name": name, "session_id": "1", "cwd": str(home.parent)} | more)
        subprocess.run(group["hooks"][0]["command"], shell=True, input=event, text=True, env=environment, check=True)
    eventually(lambda: "in French" in (vault / "Profile.md").read_text())
    assert "always answer in French" in recalled("What is 17 times 23?")

    assert all(words in hermes("memory", "status") for words in ("ready", "llm on"))
    assert "With scripted from Hermes" in hermes("vault-memory", "llm", "on")
    assert "uses no LLM" in hermes("vault-memory", "llm", "off")
    assert "search" in hermes("vault-memory", "--help")
    assert "Clean" in hermes("vault-memory", "audit")
    assert "vault-memory sleep" in hermes("cron", "list")
    hermes("backup", "-o", str(tmp_path / "backup.zip"))
    assert "vault-memory/vault/thoughts/Dog.md" in zipfile.ZipFile(tmp_path / "backup.zip").namelist()


def test_the_wheel_and_a_git_url_each_run_the_main_job(tmp_path, repository):
    _run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, repository)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert "vault_memory/py.typed" in archive.namelist()
        points = archive.read(next(name for name in archive.namelist() if name.endswith("entry_points.txt"))).decode()
    assert "[hermes_agent.memory_providers]\nvault-memory = hermes_plugin" in points
    programs = _environment(tmp_path / "venv", wheel, "pip")
    for name in ("wheel", "git"):
        if name == "git":
            _run(programs / "pip", "install", "--quiet", "--no-deps", "--force-reinstall", f"git+{repository.as_uri()}")
        _run(programs / "vault-memory", "remember", "Biscuit is our beagle.", "--vault", name, cwd=tmp_path)
        assert "beagle" in _run(
            programs / "vault-memory", "context", "What pet do I have?", "--vault", name, cwd=tmp_path
        )
        assert (tmp_path / name / "README.md").read_text() == (ROOT / "vault_template/README.md").read_text()
    _run(
        programs / "pip", "uninstall", "--yes", "onnxruntime", "sqlite-vec", "tiktoken", "tokenizers"
    )  # as where they have no wheel
    _run(programs / "vault-memory", "remember", "Staging runs on preprod-2.", "--vault", "wheel", cwd=tmp_path)
    assert "preprod-2" in _run(
        programs / "vault-memory", "context", "Where does staging run?", "--vault", "wheel", cwd=tmp_path
    )


def test_the_manifest_agrees_with_pyproject():
    from vault_memory import __version__

    project, manifest = (
        tomllib.loads((ROOT / "pyproject.toml").read_text())["project"],
        yaml.safe_load((ROOT / "plugin.yaml").read_text()),
    )
    assert manifest["pip_dependencies"] == project["dependencies"]
    assert manifest["version"] == project["version"] == __version__


@pytest.mark.parametrize(
    ("platform", "machine", "python", "left_out"),
    [
        ("linux", "aarch64", "3.14", set()),
        ("darwin", "x86_64", "3.13", set()),
        ("darwin", "x86_64", "3.14", {"onnxruntime"}),
        ("win32", "ARM64", "3.12", {"sqlite-vec", "tiktoken"}),
        ("android", "aarch64", "3.13", {"onnxruntime", "sqlite-vec", "tiktoken", "tokenizers"}),
    ],
)
def test_nothing_is_asked_for_where_it_has_no_wheel(platform, machine, python, left_out):
    text = (ROOT / "pyproject.toml").read_text()
    where = {"sys_platform": platform, "platform_machine": machine, "python_version": python}
    listed = map(Requirement, tomllib.loads(text)["project"]["dependencies"])
    assert {one.name for one in listed if one.marker and not one.marker.evaluate(where)} == left_out
    assert "hermes-agent" not in text  # or a newer Hermes cannot lock its environment


def test_the_repository_is_within_the_limits_of_hermes_install_scan():
    files = [ROOT / name for name in _project_files()]
    assert len(files) <= 400
    assert max(file.stat().st_size for file in files) < 1_000_000
    assert sum(file.stat().st_size for file in files) < 10_000_000
    assert not [file for file in files if file.is_symlink()]
