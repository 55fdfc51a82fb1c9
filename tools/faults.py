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
import signal
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from vault_memory import Memory, Message, VaultMemoryError

_WRITERS = 4
_SHARED_NOTES = 3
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


def sleeper(folder: Path, name: str) -> None:
    memory = _open(folder)
    jobs: list[Callable[[], object]] = [memory.sleep, memory.think, memory.sleep, memory.rebuild]
    for job in itertools.cycle(jobs):
        with suppress(VaultMemoryError):
            job()


def _edit_by_hand(folder: Path, token: str, choices: random.Random) -> None:
    """As an editor does: with no lock."""
    descriptor = os.open(
        folder / f"disk/vault/thoughts/Shared {choices.randrange(_SHARED_NOTES)}.md", os.O_WRONLY | os.O_APPEND
    )
    os.write(descriptor, f"\n{token}\n".encode())
    os.close(descriptor)
    _acknowledge(folder, token)


def kills(folder: Path, count: int, choices: random.Random) -> None:
    def start(slot: int, generation: int) -> multiprocessing.process.BaseProcess:
        process = _FORK.Process(target=writer if slot < _WRITERS else sleeper, args=(folder, f"w{slot}g{generation}"))
        process.start()
        return process

    running = [start(slot, 0) for slot in range(_WRITERS + 1)]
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


def verdict(folder: Path) -> dict[str, object]:
    acknowledged = (folder / "acknowledged").read_text().split()
    words = Counter(word for file in (folder / "disk/vault").rglob("*.md") for word in file.read_text("utf-8").split())
    with _open(folder) as memory:
        memory.sleep()
        memory.sync()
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
            "lost": [token for token in acknowledged if not words[token]],
            "not once each": [text for text in said if (said[text], extracted[text]) != (1, 1)],
            "audit": memory.audit().counts,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--mount", action="store_true", help="use real mounts in the temporary folder; needs root")
    options = parser.parse_args()
    choices = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "disk").mkdir()
        mounted = options.mount and _mount("-t", "tmpfs", "-o", "size=400m", "tmpfs", folder / "disk")
        os.environ |= {"VAULT_MEMORY_DATA_DIR": str(folder / "disk/sidecars"), "VAULT_MEMORY_MAX_CHANGES": "1000000"}
        try:
            with _open(folder) as memory:
                for number in range(_SHARED_NOTES):
                    memory.remember("Edited by everyone.", f"Shared {number}")
            kills(folder, options.kills, choices)
            refused = {fault.__name__: under(fault, folder, choices) for fault in (full_disk, read_only, vanished)}
            model_kills(folder, max(options.kills // 20, 2), choices)
            result = {"kills": options.kills, "real mounts": mounted, "refused of 40": refused} | verdict(folder)
        finally:
            if mounted:
                subprocess.run(["umount", "--lazy", folder / "disk"], check=True)
    print(json.dumps(result, indent=1))
    raise SystemExit(bool(result["lost"] or result["not once each"] or result["audit"]))


if __name__ == "__main__":
    main()
