"""Imports made-up ChatGPT exports of growing size, by keywords only, and one that is killed half way. Linux only."""

import argparse
import json
import os
import random
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from corpora import TRAINING

_TURNS, _REPLY_LINES, _TOOL_LINES = 10, 12, 100  # so that about a seventh of an export is talk


def _conversations(megabytes: int) -> Iterator[str]:
    rows = (TRAINING / "statements/1.txt").read_text("utf-8").splitlines()
    lines, chance, size = [row for row in rows if "{" not in row], random.Random(0), 0
    while size < megabytes * 10**6:
        began, mapping = 1.67e9 + size / 10, dict[str, Any]()
        for role, count in [("user", 1), ("tool", _TOOL_LINES), ("assistant", _REPLY_LINES)] * _TURNS:
            content = {"content_type": "text", "parts": [" ".join(chance.sample(lines, count))]}
            message = {"author": {"role": role}, "create_time": began + len(mapping), "content": content}
            mapping[str(len(mapping))] = {"parent": str(len(mapping) - 1), "message": message}
        text = json.dumps({"id": str(size), "title": chance.choice(lines)[:30], "mapping": mapping})
        size += len(text)
        yield text


def _write_export(file: Path, megabytes: int) -> int:
    """Returns how many messages should come in."""
    count = 0
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("conversations.json", "w") as member:
        for count, text in enumerate(_conversations(megabytes), 1):
            member.write((("," if count > 1 else "[") + text).encode())
        member.write(b"]")
    return count * 2 * _TURNS


def _importing(export: Path, vault: Path) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", "vault_memory", "import", "chatgpt", str(export), "--vault", str(vault)]
    environment = {"VAULT_MEMORY_DATA_DIR": str(vault.parent / "sidecars"), "VAULT_MEMORY_EMBEDDING_MODEL": "none"}
    return subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE, env=os.environ | environment)


def _report(name: str, export: Path, vault: Path, expected: int) -> None:
    began, child = time.monotonic(), _importing(export, vault)
    assert child.stdout
    result, peak = json.load(child.stdout), os.wait4(child.pid, 0)[2].ru_maxrss / 1024
    written = sum(note.read_text("utf-8").count("id=imported:") for note in vault.glob("conversations/*/*/*.md"))
    counts = f"{result['messages']:,} | {written:,} of {expected:,}"
    print(f"| {name} | {time.monotonic() - began:.0f} s | {peak:.0f} MB | {counts} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a new folder")
    parser.add_argument("megabytes", type=int, nargs="*", default=[100, 1000])
    options = parser.parse_args()
    options.work.mkdir()
    print("| Export | Time | Peak memory | Messages added | In the vault |\n|---|---|---|---|---|")
    for megabytes in options.megabytes:
        export, vault = options.work / f"{megabytes}.zip", options.work / str(megabytes)
        expected = _write_export(export, megabytes)
        _report(f"{megabytes:,} MB", export, vault, expected)
        _report("The same again", export, vault, expected)
    export, vault = options.work / "killed.zip", options.work / "killed"
    expected, child = _write_export(export, options.megabytes[0]), _importing(export, vault)
    while len(list(vault.glob("conversations/*/*/*.md"))) < expected / _TURNS / 4:
        time.sleep(0.1)
    child.kill()
    _report(f"{options.megabytes[0]:,} MB, after a kill half way", export, vault, expected)


if __name__ == "__main__":
    main()
