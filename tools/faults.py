"""The fault harness: no acknowledged write and no hand edit may be lost, and the audit must be clean afterwards.

It works in a temporary folder of its own. With --mount, the full disk and the read-only vault are real
mounts; otherwise they are a file-size limit and permissions.
"""

import argparse
import itertools
import json
import multiprocessing
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from vault_memory import Memory, Message, VaultMemoryError

_KILLS_PER_VAULT = 200  # in a larger one, no job would live to its end
_SHARED_NOTES = 3
_FAULTS = "lost", "not once each", "audit"
_FORK = multiprocessing.get_context("fork")  # a new process must be working within milliseconds to be killed at work


def _acknowledge(folder: Path, token: str) -> None:
    with (folder / "acknowledged").open("a") as log:
        log.write(f"{token}\n")


def _open(folder: Path, model: str = "none") -> Memory:
    return Memory(folder / "disk/vault", embedding_model=model)


def _write_once(memory: Memory, token: str, choices: random.Random) -> None:
    kind = choices.choice(["turn", "turn", "note", "append", "expiring"])
    if kind == "turn":
        said = [Message("user", f"I live in {token} ."), Message("assistant", "Noted. " * choices.randrange(300))]
        memory.record(f"conversation {choices.randrange(3)}", said)
    elif kind == "append":
        memory.update(f"Shared {choices.randrange(_SHARED_NOTES)}", append=token)
    else:
        memory.remember(
            token, "A fact", expires=memory.read("Shared 0").at.replace(year=2000) if kind == "expiring" else None
        )


def writer(folder: Path, name: str) -> None:
    memory, choices = _open(folder), random.Random(name)
    for number in itertools.count():
        with suppress(VaultMemoryError):  # refused, so not acknowledged
            _write_once(memory, token := f"{name}x{number}", choices)
            _acknowledge(folder, token)
        time.sleep(choices.uniform(0, 0.1))


def hooks(folder: Path, name: str) -> None:
    """As a coding agent's, each with a Memory of its own."""
    for number in itertools.count():
        asked, reply = f"{name}x{number}", f"{name}r{number}"
        session = {"session_id": f"session {name} {number // 2}", "cwd": str(folder / "app"), "prompt_id": asked}
        events = [
            ("", {"hook_event_name": "SessionStart"}),
            (asked, {"hook_event_name": "UserPromptSubmit", "prompt": f"I live in {asked} ."}),
            (reply, {"hook_event_name": "Stop", "last_assistant_message": f"Noted as {reply} ."}),
            ("", {"hook_event_name": "SessionEnd"}),
        ]
        for token, event in events:
            with suppress(VaultMemoryError), _open(folder) as memory:
                memory.coding_agent("codex").handle(session | event)
                _acknowledge(folder, token)


def importer(folder: Path, name: str) -> None:
    """It first runs again the import that was killed, as its user would."""
    memory, file = _open(folder), folder / "export.jsonl"
    for number in itertools.count():
        if not file.exists():
            token = f"{name}x{number}"
            said = [{"conversation": token, "role": "user", "text": f"I live in {token}m{at} ."} for at in range(2)]
            notes = [{"text": f"Imported as {token}n{at} ."} for at in range(2)]
            (folder / "next").write_text("\n".join(map(json.dumps, [*said, *notes])))
            (folder / "next").rename(file)
        with suppress(VaultMemoryError):
            if not memory.import_from("jsonl", file).skipped:
                for line in file.read_text().splitlines():
                    _acknowledge(folder, json.loads(line)["text"].split()[-2])
                file.unlink()
        time.sleep(0.05)  # or sleep would never get the lock


def tender(folder: Path, name: str) -> None:
    """Extracts, and keeps the pages."""
    memory = _open(folder)
    while True:
        with suppress(VaultMemoryError):
            memory.extract()


def sleeper(folder: Path, name: str) -> None:
    memory = _open(folder)
    jobs: list[Callable[[], object]] = [memory.sleep, memory.think, memory.sleep, memory.rebuild]
    for job in itertools.cycle(jobs):
        with suppress(VaultMemoryError):
            job()


def _edit_by_hand(folder: Path, token: str, choices: random.Random) -> None:
    """As an editor does: with no lock."""
    is_on_page = choices.random() < 0.25
    path = "Profile.md" if is_on_page else f"thoughts/Shared {choices.randrange(_SHARED_NOTES)}.md"
    descriptor = os.open(folder / "disk/vault" / path, os.O_WRONLY | os.O_APPEND)
    os.write(descriptor, (f"- I keep a {token} in the shed.\n" if is_on_page else f"\n{token}\n").encode())
    os.close(descriptor)
    _acknowledge(folder, token)


_PROCESSES = [writer, writer, writer, hooks, importer, tender, sleeper]


def kills(folder: Path, count: int, choices: random.Random) -> None:
    def start(slot: int, generation: int) -> multiprocessing.process.BaseProcess:
        process = _FORK.Process(target=_PROCESSES[slot], args=(folder, f"w{slot}g{generation}"))
        process.start()
        return process

    running = [start(slot, 0) for slot in range(len(_PROCESSES))]
    try:
        for generation in range(1, count + 1):
            for step in range(3):
                time.sleep(choices.uniform(0, 0.15))
                _edit_by_hand(folder, f"hand{generation}x{step}", choices)
            victim = running[slot := choices.randrange(len(running))]
            if not victim.is_alive():
                raise SystemExit(f"a process crashed by itself, with status {victim.exitcode}")
            victim.kill()
            victim.join()
            running[slot] = start(slot, generation)
    finally:
        for process in running:
            process.kill()
            process.join()


def _mount(*arguments: object) -> bool:
    return subprocess.run(["mount", *map(str, arguments)], capture_output=True).returncode == 0


@contextmanager
def full_disk(folder: Path) -> Iterator[None]:
    limits, filler = resource.getrlimit(resource.RLIMIT_FSIZE), folder / "disk/filler"
    if os.path.ismount(filler.parent):
        free = os.statvfs(filler.parent)
        filler.write_bytes(bytes(max(free.f_bavail * free.f_frsize - 12_000, 0)))
    else:
        resource.setrlimit(
            resource.RLIMIT_FSIZE, (max((folder / "acknowledged").stat().st_size + 2000, 8000), limits[1])
        )
    try:
        yield
    finally:
        filler.unlink(missing_ok=True)
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def read_only(folder: Path) -> Iterator[None]:
    vault = folder / "disk/vault"
    mounted = os.path.ismount(vault.parent) and _mount("--bind", "-o", "ro", vault, vault)
    if not mounted:
        subprocess.run(["chmod", "-R", "a-w", vault], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", vault] if mounted else ["chmod", "-R", "u+w", vault], check=True)


@contextmanager
def vanished(folder: Path) -> Iterator[None]:
    (folder / "disk/vault").rename(folder / "disk/away")
    try:
        yield
    finally:
        (folder / "disk/away").rename(folder / "disk/vault")


def under(fault: Callable[[Path], AbstractContextManager[None]], folder: Path, choices: random.Random) -> int:
    """Writes before, during and after a fault with one Memory, and returns how many were refused."""
    refused = 0
    with _open(folder) as memory:
        memory.sync()
        with fault(folder):
            for number in range(40):
                try:
                    _write_once(memory, token := f"{fault.__name__}{number}", choices)
                    _acknowledge(folder, token)
                except VaultMemoryError:
                    refused += 1
            with suppress(VaultMemoryError):
                memory.sleep()
        _write_once(memory, f"after{fault.__name__}", choices)
        _acknowledge(folder, f"after{fault.__name__}")
    return refused


def model_kills(folder: Path, count: int, choices: random.Random) -> None:
    with _open(folder, "all-MiniLM-L6-v2") as memory:
        for number in range(count):
            memory.record("model", [Message("user", f"modelkill{number}")])
            _acknowledge(folder, f"modelkill{number}")
            if f"modelkill{number}" not in memory.session("asking").context(
                f"my modelkill{number}?", seconds=choices.uniform(0.1, 1)
            ):
                raise SystemExit("recall failed after the model process was killed")
            if (process := memory._engine.models.child.process) and process.alive:
                os.kill(process.pid, signal.SIGKILL)


def verdict(folder: Path) -> dict[str, Any]:
    acknowledged = (folder / "acknowledged").read_text().split()
    words = Counter(word for file in (folder / "disk/vault").rglob("*.md") for word in file.read_text("utf-8").split())
    with _open(folder) as memory:
        memory.sleep()
        memory.sync()
        imported = Counter(line["text"] for line in memory.export() if line["text"].startswith("Imported as"))
        extracted = Counter(
            line["text"] for line in memory.export() if line["text"].startswith("I live in") and "role" not in line
        )
        said = Counter(
            line["text"]
            for line in memory.export()
            if line.get("role") == "user" and line["text"].startswith("I live in")
        )
        return {
            "acknowledged": len(acknowledged),
            "hand edits": sum(token.startswith("hand") for token in acknowledged),
            "by hooks": sum(token.startswith(f"w{_PROCESSES.index(hooks)}") for token in acknowledged),
            "imported": sum(token.startswith(f"w{_PROCESSES.index(importer)}") for token in acknowledged),
            "lost": [token for token in acknowledged if not words[token]],
            "not once each": [text for text in said if (said[text], extracted[text]) != (1, 1)]
            + [text for text in imported if imported[text] > 1],
            "audit": [f"{finding.code} {finding.path}" for finding in memory.audit().findings],
        }


def one_vault(count: int, mount: bool, choices: random.Random) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "disk").mkdir()
        (folder / "app/.git").mkdir(parents=True)
        mounted = mount and _mount("-t", "tmpfs", "-o", "size=400m", "tmpfs", folder / "disk")
        os.environ |= {"VAULT_MEMORY_DATA_DIR": str(folder / "disk/sidecars"), "VAULT_MEMORY_MAX_CHANGES": "1000000"}
        try:
            with _open(folder) as memory:
                for number in range(_SHARED_NOTES):
                    memory.remember("Edited by everyone.", f"Shared {number}")
                memory.remember("I am allergic to cashews.")
                memory.extract()  # so that there is a profile to edit
            kills(folder, count, choices)
            faults = full_disk, read_only, vanished
            refused = {f"refused of 40, {fault.__name__}": under(fault, folder, choices) for fault in faults}
            model_kills(folder, max(count // 20, 2), choices)
            found = verdict(folder)
            if any(found[fault] for fault in _FAULTS):
                kept = shutil.copytree(folder, tempfile.mkdtemp(prefix="vault-memory-faults-"), dirs_exist_ok=True)
                print(f"A vault that failed is kept in {kept}", file=sys.stderr)
            return {"vaults": 1, "on real mounts": int(mounted), "kills": count} | refused | found
        finally:
            if mounted:
                subprocess.run(["umount", "--lazy", folder / "disk"], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--mount", action="store_true", help="use real mounts in the temporary folder; needs root")
    options = parser.parse_args()
    choices, total = random.Random(options.seed), dict[str, Any]()
    for done in range(0, options.kills, _KILLS_PER_VAULT):
        result = one_vault(min(options.kills - done, _KILLS_PER_VAULT), options.mount, choices)
        total = {key: total[key] + figure for key, figure in result.items()} if total else result
    print(json.dumps(total, indent=1))
    raise SystemExit(any(total[fault] for fault in _FAULTS))


if __name__ == "__main__":
    main()
