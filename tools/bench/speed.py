"""Speed and memory beside Cashew, birkin and the floors, in one run. Linux only. See docs/benchmarks.md."""

import argparse
import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from itertools import product
from pathlib import Path
from typing import Any

import corpora
from speed_stores import Store, a_million, for_peers, one_conversation, stores, stores_abroad
from workbench import CachedEmbedder, add_data_arguments, print_table

from vault_memory.models.profiles import BUILT_IN

_HERE = Path(__file__).resolve().parent
_PEERS = ("cashew", "birkin")


def _json_from(command: list[Any], **options: Any) -> Any:
    return json.loads(
        subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout.splitlines()[-1]
    )


def probe(name: str, store: Store) -> Any:
    print(f"{name}, {store.label}", file=sys.stderr)
    return _json_from([sys.executable, _HERE / "speed_probes.py", name, store.folder])


def peer(python: Path, name: str, task: str, *folders: Path) -> Any:
    """In an empty home each time, as Cashew keeps there the vector of every question that it has been asked."""
    models = os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
    chosen = {"CASHEW_EMBEDDING_MODEL": "sentence-transformers/all-MiniLM-L6-v2", "CASHEW_LLM_BACKEND": "none"}
    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, **chosen, "HOME": home, "HF_HOME": models}
        command = [python, _HERE / "speed_peers.py", name, task, *folders]
        return _json_from(command, cwd=home, env=environment, stderr=subprocess.DEVNULL)


def in_turns(probes: list[tuple[str, Store]]) -> list[dict[str, float]]:
    """The median of three rounds of each, because a shared machine's speed drifts."""
    rounds = [[probe(name, store) for name, store in probes] for _ in range(3)]
    return [{key: statistics.median(one[key] for one in own) for key in own[0]} for own in zip(*rounds, strict=True)]


def recall_times(store: Store, python: Path | None) -> dict[str, str]:
    floor, warm, after = in_turns([(name, store) for name in ("floor", "warm", "after_a_turn")])
    column = {
        "Floor (ms)": f"{floor['median']:.1f}",
        "vault-memory, median (ms)": f"{warm['median']:.1f}",
        "Times the floor": f"{warm['median'] / floor['median']:.1f}",
        "95th percentile (ms)": f"{warm['p95']:.1f}",
        "Straight after a turn (ms)": f"{after['median']:.1f}",
        "Peak memory, with the model process (MB)": f"{warm['megabytes']:.0f}",
    }
    for name in _PEERS if python else ():
        assert python
        peer(python, name, "load", store.folder)
        theirs = peer(python, name, "time", store.folder)[0]
        column |= {f"{name} (ms)": f"{theirs['median']:,.1f}", f"{name} (MB)": f"{theirs['megabytes']:,.0f}"}
    return column


def peers_recall(haystacks: list[corpora.Haystack], python: Path, work: Path) -> list[list[str]]:
    tested = [haystack for haystack in haystacks if haystack.part == "LoCoMo test"]
    for haystack in tested:
        (work / haystack.name).mkdir(exist_ok=True)
        (work / haystack.name / "texts.json").write_text(json.dumps(list(map(for_peers, haystack.messages))))
        (work / haystack.name / "questions.json").write_text(
            json.dumps([question.text for question in haystack.questions])
        )
    rows = []
    for name in _PEERS:
        shares = [
            len(question.evidence & {haystack.messages[at].id for at in hits}) / len(question.evidence)
            for haystack, ranked in zip(
                tested, peer(python, name, "rank", *(work / h.name for h in tested)), strict=True
            )
            for question, hits in zip(haystack.questions, ranked, strict=True)
        ]
        rows.append([f"{name}: evidence recall@10, LoCoMo test half", f"{statistics.mean(shares):.3f}"])
    return rows


def _row(measure: str, ours: float, against: str, theirs: float) -> list[str]:
    return [measure, f"{ours:,.1f} ms", f"{ours / theirs:.3g}× {against} ({theirs:,.1f} ms)"]


def growth_rows(small: Store, million: Store, short: Store, long: Store) -> list[list[str]]:
    few, many = in_turns([("first_recall", small), ("first_recall", million)])
    early, late = in_turns([("after_a_turn", short), ("after_a_turn", long)])
    (hook,), huge = in_turns([("hook", small)]), probe("warm", million)
    return [
        *(_row(f"A process's first {way}, {million.label}", many[way], small.label, few[way]) for way in few),
        [f"Warm recall, {million.label}", f"{huge['median']:,.1f} ms", f"{huge['megabytes']:,.0f} MB"],
        _row(f"Recall after {long.label}", late["median"], short.label, early["median"]),
        _row("One hook call", hook["hook"], "only the model", hook["model"]),
    ]


def work_rows(small: Store, notes: Store) -> list[list[str]]:
    warm, rebuilding, capture, first = (
        probe(name, small) for name in ("warm", "during_rebuild", "capture", "first_index")
    )
    warm_notes, start, sleeps, idle = (probe(name, notes) for name in ("warm", "start", "sleeps", "idle"))
    return [
        _row(f"Recall during a rebuild, {small.label}", rebuilding["median"], "warm", warm["median"]),
        _row(f"Recall during a first sleep, {notes.label}", sleeps["median"], "warm", warm_notes["median"]),
        ["Slowest recall during either", f"{max(rebuilding['slowest'], sleeps['slowest']):,.1f} ms", ""],
        _row("Capturing a turn", capture["short"], "an append and fsync", capture["bare"]),
        _row("The same after 5,000 messages", capture["long"], "an append and fsync", capture["bare"]),
        _row(f"Start with nothing changed, {notes.label}", start["start"], "a stat sweep", start["sweep"]),
        _row(f"First index, {small.label}", first["whole"], "the embedder alone", first["embedder"]),
        _row("Of that, until keyword search works", first["keywords"], "the whole", first["whole"]),
        _row(f"Sleep after 10 new notes in {notes.label}", sleeps["later"], "the first sleep", sleeps["first"]),
        ["Idle CPU, model process included", f"{idle['percent']:.3f}%", ""],
    ]


def compare_models(work: Path, chosen: list[Store]) -> None:
    """Each model has an index of its own, of the same vault."""
    rounds: dict[tuple[str, str], list[Any]] = defaultdict(list)
    for _, store, model in product(range(3), chosen, BUILT_IN):  # in turns, because a shared machine's speed drifts
        os.environ.update(VAULT_MEMORY_DATA_DIR=str(work / f"speed/{model}"), VAULT_MEMORY_EMBEDDING_MODEL=model)
        store.build(CachedEmbedder(work / "cache", model))
        rounds[store.label, model].append(probe("warm", store))
    rows = []
    for store, figure in product(chosen, ("median", "megabytes")):
        english, other = (statistics.median(one[figure] for one in rounds[store.label, model]) for model in BUILT_IN)
        rows.append([f"{store.label}: {figure}", f"{english:.1f}", f"{other:.1f}", f"{other / english:.2f}"])
    print_table(["Recall", *BUILT_IN, "Ratio"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    parser.add_argument("--peers", type=Path, help="the Python of an environment with both peers")
    parser.add_argument("--models", action="store_true", help="only compare the two built-in models")
    options = parser.parse_args()
    compileall.compile_dir(_HERE.parents[1] / "vault_memory", quiet=1)  # as installing it does
    work, locomo = options.work / "speed", corpora.locomo(options.locomo)
    os.environ["VAULT_MEMORY_DATA_DIR"] = str(work / "sidecars")
    if options.models:
        compare_models(options.work, [stores(work, locomo, [])[0], *stores_abroad(work)])
        return
    small, notes, large = stores(work, locomo, corpora.longmemeval(options.longmemeval, answerable_only=False))
    short, long, million = one_conversation(small, 500), one_conversation(small, 5000), a_million(small)
    for store in (small, notes, large, short, long):
        store.build(CachedEmbedder(options.work / "cache"))
    _print_columns("Recall", {store.label: recall_times(store, options.peers) for store in (small, notes, large)})
    print_table(["Measure", "Result", "Ratio"], growth_rows(small, million, short, long) + work_rows(small, notes))
    shortlists = {store.label: probe("shortlists", store) for store in (small, large, million)}
    _print_columns(
        "Shortlist (ms)", {label: {way: f"{own[way]:,.2f}" for way in own} for label, own in shortlists.items()}
    )
    if options.peers:
        print_table(["Measure", "Result"], peers_recall(locomo, options.peers, work))


def _print_columns(title: str, columns: dict[str, dict[str, str]]) -> None:
    names = next(iter(columns.values()))
    print_table([title, *columns], [[name, *(column[name] for column in columns.values())] for name in names])


if __name__ == "__main__":
    main()
