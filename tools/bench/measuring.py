"""Timing and memory, for the speed benchmark's child processes. Standard library only: the peers run it too."""

import os
import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any


def milliseconds(action: Callable[..., object], *arguments: Any) -> float:
    began = time.perf_counter()
    action(*arguments)
    return (time.perf_counter() - began) * 1000


def timings(action: Callable[[Any], object], questions: Iterable[Any]) -> dict[str, float]:
    """The first five warm it up. No question is asked twice, so no cache of answers helps."""
    times = [milliseconds(action, question) for question in questions][5:]
    return {"median": statistics.median(times), "p95": statistics.quantiles(times, n=20)[-1]}


def _family() -> list[Path]:
    own = Path(f"/proc/{os.getpid()}")
    return [own, *(Path("/proc", child) for file in own.glob("task/*/children") for child in file.read_text().split())]


def peak_megabytes() -> float:
    """Of this process and its children. Linux only."""
    return sum(int((folder / "status").read_text().split("VmHWM:")[1].split()[0]) for folder in _family()) / 1024


def cpu_milliseconds() -> float:
    return (
        sum(int(file.read_text().split()[0]) for folder in _family() for file in folder.glob("task/*/schedstat")) / 1e6
    )
