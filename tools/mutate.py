"""Breaks the source in small ways, one at a time, and lists the breaks that no test notices.

The tests run once to learn which of them execute each line. Each mutant then runs in a forked process, where an import
hook stands in for its file, so the working tree is never changed. Exits with 1 if a mutant survives.
"""

import argparse
import ast
import copy
import json
import math
import os
import pickle
import re
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parents[1]
_DEFAULT_PATHS = ["vault_memory/policy", "vault_memory/changes", "vault_memory/edits/erase"]
_WEIGHTS_FILE = "vault_memory/recall/signals.py"
_WEIGHT = re.compile(r"@_weighted\([-\d., ]+\)\ndef (\w+)\(")
_SLOW_SUITES = ["test_installed.py", "test_project.py", "hermes_plugin"]
_LOAD_TORCH = "entailment or two_back_ends or model_and_device"
_IN_MEMORY = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
_PRELOADED = ["numpy", "apsw", "httpx", "hypothesis.strategies", "yaml", "markdown_it", "filelock", "typer", "mcp"]
_PAIRS = [(ast.Eq, ast.NotEq), (ast.Lt, ast.GtE), (ast.Gt, ast.LtE), (ast.Is, ast.IsNot), (ast.In, ast.NotIn)]
_OPPOSITE: dict[type, type] = {one: other for pair in _PAIRS for one, other in (pair, pair[::-1])}


@dataclass(frozen=True)
class Mutant:
    """`source` is the whole file, changed at `lines`. Tests whose id holds `hint` are tried first."""

    file: str
    lines: range
    change: str
    source: str
    hint: str


@dataclass
class Test:
    id: str
    seconds: float = 0.0
    lines: set[tuple[str, int]] = field(default_factory=set)


def _variants(node: ast.AST) -> Iterator[tuple[ast.expr | ast.stmt, ast.AST, str]]:
    """Each way to break this node: the part affected, what replaces the whole node, and a description."""

    def altered(**fields: object) -> ast.AST:
        twin = copy.copy(node)
        vars(twin).update(fields)
        return twin

    if isinstance(node, ast.If | ast.IfExp):
        yield node.test, altered(test=ast.UnaryOp(ast.Not(), node.test)), "negate"
    elif isinstance(node, ast.BoolOp):
        for operand in node.values:
            yield operand, altered(values=[kept for kept in node.values if kept is not operand]), "drop operand"
    elif isinstance(node, ast.comprehension):
        for condition in node.ifs:
            yield condition, altered(ifs=[kept for kept in node.ifs if kept is not condition]), "drop filter"
    elif isinstance(node, ast.Compare):
        for at, operator in enumerate(node.ops):
            yield node, altered(ops=[*node.ops[:at], _OPPOSITE[type(operator)](), *node.ops[at + 1 :]]), "flip"
    elif (
        isinstance(node, ast.Raise | ast.AugAssign)
        or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Call))
        or (isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Subscript))
    ):
        yield node, ast.Pass(), "delete"


def _hint(file: str) -> str:
    return f"tests/{Path(file).parts[1]}/"


def mutants_of(file: str) -> Iterator[Mutant]:
    tree = ast.parse((ROOT / file).read_text("utf-8"))
    for node in ast.walk(tree):
        for part, replacement, verb in _variants(node):
            lines = range(part.lineno, (part.end_lineno or part.lineno) + 1)
            mutated = copy.deepcopy(tree, {id(node): replacement})  # the memo swaps the node as the tree is copied
            yield Mutant(file, lines, f"{verb} `{ast.unparse(part)[:100]}`", ast.unparse(mutated), _hint(file))


def _replacing(name: str, file: str, old: str, new: str, hint: str) -> Mutant:
    source = (ROOT / file).read_text("utf-8") if (ROOT / file).is_file() else ""
    if source.count(old) != 1:
        sys.exit(f"{name}: {old!r} must occur once in {file}, and occurs {source.count(old)} times")
    first = source[: source.index(old)].count("\n") + 1
    mutated = source.replace(old, new)
    ast.parse(mutated, f"{file} without {name!r}")  # or a syntax error would pass for a catch
    return Mutant(file, range(first, first + old.count("\n") + 1), name, mutated, hint)


def safeguards() -> Iterator[Mutant]:
    for entry in json.loads((ROOT / "tools/safeguards.json").read_text("utf-8")):
        yield _replacing(**entry, hint=_hint(entry["file"]))
    weights = list(_WEIGHT.finditer((ROOT / _WEIGHTS_FILE).read_text("utf-8")))
    if not weights:
        sys.exit(f"found no signal's weight in {_WEIGHTS_FILE}")
    for weight in weights:
        without = f"@_weighted(0, 0, 0)\ndef {weight[1]}("
        yield _replacing(f"signal {weight[1]}", _WEIGHTS_FILE, weight[0], without, "test_signals.py")


class Tracer:
    """A pytest plugin that notes each test's duration and the lines that it runs in the given files."""

    def __init__(self, files: set[str], shard: slice) -> None:
        self.tests = [Test("collection")]
        self._files, self._shard = {str(ROOT / file): file for file in files}, shard

    def trace(self, frame: FrameType, event: str, argument: object) -> Any:
        if file := self._files.get(frame.f_code.co_filename):
            self.tests[-1].lines.add((file, frame.f_lineno))
            return self.trace
        return None

    def pytest_collection_modifyitems(self, items: list[pytest.Function]) -> None:
        items[:] = [item for item in items if not hasattr(item.obj, "hypothesis")][self._shard]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        self.tests.append(Test(item.nodeid))
        began = time.monotonic()
        result = yield
        self.tests[-1].seconds = time.monotonic() - began
        return result


class Trial(SourceFileLoader):
    """The import hook that installs a mutant, and the pytest plugin that runs its tests in order."""

    def __init__(self, mutant: Mutant, tests: list[Test]) -> None:
        super().__init__("", str(ROOT / mutant.file))
        self._mutant, self._seconds = mutant, {test.id: test.seconds for test in tests}

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if not spec or spec.origin != self.path:
            return None
        self.name, spec.loader = name, self
        return spec

    def get_code(self, fullname: str) -> CodeType:
        return compile(self._mutant.source, self.path, "exec")

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        by_id = {item.nodeid: item for item in items}
        items[:] = [by_id[name] for name in self._seconds]

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        Path("result").write_bytes(pickle.dumps(nodeid))
        signal.alarm(math.ceil(10 + 5 * self._seconds[nodeid]))  # ends the process


def _pytest(plugin: object, *arguments: str) -> int:
    fixed = ["-qx", "--tb=no", "-pno:cacheprovider", "-oaddopts=", f"--confcutdir={ROOT}/tests", "--basetemp=tmp"]
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    return pytest.main([*fixed, *arguments], [plugin])


def _trace(files: set[str], shard: slice) -> int:
    tracer = Tracer(files, shard)
    threading.settrace(tracer.trace)
    sys.settrace(tracer.trace)
    ignored = [f"--ignore={ROOT}/tests/{suite}" for suite in _SLOW_SUITES]
    status = _pytest(tracer, f"{ROOT}/tests", f"-k=not ({_LOAD_TORCH})", *ignored)
    Path("result").write_bytes(pickle.dumps(tracer.tests[1:]))
    return status


def _try(mutant: Mutant, tests: list[Test]) -> int:
    if not tests:
        return 0
    signal.alarm(120)
    sys.meta_path.insert(0, trial := Trial(mutant, tests))
    return _pytest(trial, *sorted({f"{ROOT}/{test.id.partition('::')[0]}" for test in tests}))


def in_forks(tasks: Iterator[Callable[[], int]], jobs: int) -> Iterator[tuple[int, int, Any]]:
    """Each task's number, exit status and `result` file, as it ends. Each has an empty folder to work in."""
    running: dict[int, tuple[int, tempfile.TemporaryDirectory[str]]] = {}

    def finished() -> tuple[int, int, Any]:
        pid, status = os.wait()
        number, folder = running.pop(pid)
        with folder:
            result = Path(folder.name, "result")
            return number, status, pickle.loads(result.read_bytes()) if result.exists() else None

    for number, task in enumerate(tasks):
        folder = tempfile.TemporaryDirectory(prefix="mutate-", dir=_IN_MEMORY, ignore_cleanup_errors=True)
        if not (pid := os.fork()):
            try:
                os.chdir(folder.name)
                os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
                os.dup2(1, 2)
                os._exit(task())
            finally:
                os._exit(1)
        running[pid] = number, folder
        if len(running) == jobs:
            yield finished()
    while running:
        yield finished()


def covering(mutant: Mutant, tests: list[Test], kills: Counter[str]) -> list[Test]:
    """The tests that reach the mutant: sooner for being quick, a proven killer, or a new path through its file."""
    lines = {(mutant.file, line) for line in mutant.lines}
    found = [test for test in tests if test.lines & lines]
    if not found and not _is_in_function(mutant):
        found = tests  # any test may depend on a line that runs only on import
    taken, order = Counter[object](), {}
    for test in sorted(found, key=lambda test: (mutant.hint not in test.id, test.seconds)):
        path = frozenset(line for file, line in test.lines if file == mutant.file)
        taken[path] += 1
        promise = (1 + 4 * kills[test.id]) * (4 if mutant.hint in test.id else 1) / taken[path]
        order[test.id] = test.seconds / promise
    return sorted(found, key=lambda test: order[test.id])


def _is_in_function(mutant: Mutant) -> bool:
    nodes = ast.walk(ast.parse((ROOT / mutant.file).read_text("utf-8")))
    return any(isinstance(n, ast.FunctionDef) and n.lineno < mutant.lines[0] <= (n.end_lineno or 0) for n in nodes)


def run(mutants: list[Mutant], jobs: int, budget: float, name_killers: bool) -> int:
    """Prints each survivor as it is found, then the totals. Returns how many survived."""
    files, tests = {mutant.file for mutant in mutants}, list[Test]()
    for _, status, traced in in_forks((partial(_trace, files, slice(at, None, jobs)) for at in range(jobs)), jobs):
        if status:
            sys.exit(f"{traced[-1].id if traced else 'collecting the tests'} fails with no mutant; fix that first")
        tests += traced
    kills, killed, tried = Counter[str](), Counter[str](), list[str]()

    def trials() -> Iterator[Callable[[], int]]:
        for mutant in mutants:
            found = covering(mutant, tests, kills)
            chosen = [test for at, test in enumerate(found) if sum(t.seconds for t in found[:at]) < budget]
            tried.append(f"{len(chosen)} of the {len(found)} tests that reach it")
            yield partial(_try, mutant, chosen)

    for number, status, last_test in in_forks(trials(), jobs):
        mutant = mutants[number]
        where = f"{mutant.file}:{mutant.lines[0]}: {mutant.change}"
        if not status:
            print(f"SURVIVED {where} (ran {tried[number]})", flush=True)
            continue
        killed[mutant.file] += 1
        if name_killers:
            print(f"{'hung' if os.WIFSIGNALED(status) else 'caught'} {where}: {last_test or 'on import'}", flush=True)
        else:
            kills[last_test] += 1
    for file, count in sorted(Counter(mutant.file for mutant in mutants).items()):
        print(f"{file}: {killed[file]} killed, {count - killed[file]} survived")
    return len(mutants) - killed.total()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", default=_DEFAULT_PATHS, help="files or folders, from the project's root")
    parser.add_argument("--safeguards", action="store_true", help="remove each of safeguards.json, and each signal")
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1)
    parser.add_argument("--budget", type=float, default=5, help="seconds of tests for a mutant; inf runs them all")
    options = parser.parse_args()
    if options.safeguards:
        mutants = list(safeguards())
    else:
        paths = [(ROOT / path).resolve() for path in options.paths]
        if missing := [str(path) for path in paths if not path.exists()]:
            parser.error(f"not found: {', '.join(missing)}")
        files = sorted({file for path in paths for file in (path.rglob("*.py") if path.is_dir() else [path])})
        mutants = [mutant for file in files for mutant in mutants_of(file.relative_to(ROOT).as_posix())]
    for library in _PRELOADED:
        import_module(library)
    budget = math.inf if options.safeguards else options.budget
    with tempfile.TemporaryDirectory(prefix="mutate-", dir=_IN_MEMORY) as bytecode:
        sys.pycache_prefix, sys.dont_write_bytecode = bytecode, False  # or each fork compiles every module again
        survivors = run(mutants, max(options.jobs, 1), budget, name_killers=options.safeguards)
    sys.exit(1 if survivors else 0)


if __name__ == "__main__":
    main()
