"""Our dependencies in Hermes' environment. Hermes gives their install 120 s, and one missing wheel fails it all."""

import importlib
import re
import tomllib
from importlib import metadata
from pathlib import Path

FINISH = "hermes memory setup vault-memory"
# Without these, memory still works, by keyword.
_OPTIONAL = ("onnxruntime", "sqlite-vec", "tiktoken", "tokenizers")
_PATIENCE_SECONDS = 3600


def missing() -> list[str]:
    """The names of those that memory cannot do without."""
    return [name for name in _absent() if name not in _OPTIONAL]


def advice(names: list[str]) -> str:
    return f"vault-memory's install is unfinished: it lacks {', '.join(names)}. To finish it, run: {FINISH}"


def finish_install() -> None:
    """The optional ones go in one by one, and only as wheels, so that a platform without one loses nothing else."""
    from hermes_cli.tools_config import _pip_install

    absent = _absent()
    if absent:
        print("  Installing the remaining libraries, however long that takes.")
        needed = [requirement for name, requirement in _requirements().items() if name not in _OPTIONAL]
        _pip_install(needed, timeout=_PATIENCE_SECONDS, capture_output=False)
    for name in (name for name in _OPTIONAL if name in absent):
        if _pip_install(["--only-binary", ":all:", absent[name]], timeout=_PATIENCE_SECONDS).returncode:
            print(f"  {name} could not be installed here, so recall may be by keyword only.")
    importlib.invalidate_caches()


def _absent() -> dict[str, str]:
    return {name: requirement for name, requirement in _requirements().items() if not _is_installed(name)}


def _is_installed(name: str) -> bool:
    try:
        metadata.distribution(name)
    except metadata.PackageNotFoundError:
        return False
    return True


def _requirements() -> dict[str, str]:
    """By name: a clone's, or else those of the installed wheel."""
    project = Path(__file__).resolve().parents[1] / "pyproject.toml"
    if project.with_name("plugin.yaml").exists():
        listed = tomllib.loads(project.read_text("utf-8"))["project"]["dependencies"]
    else:
        listed = [
            requirement for requirement in metadata.requires("vault-memory") or () if "extra ==" not in requirement
        ]
    return {re.split(r"[^\w.-]", requirement)[0]: requirement for requirement in listed}
