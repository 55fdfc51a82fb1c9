"""Speed and memory beside Cashew, birkin and the floors, in one run. Linux only. See docs/benchmarks.md."""

import argparse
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
from cached_embedder import CachedEmbedder
from measuring import milliseconds
from speed_stores import Store, for_peers, stores, stores_abroad
from workbench import add_data_arguments, print_table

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


def recall_times(store: Store, python: Path) -> dict[str, Any]:
    for name in _PEERS:
        peer(python, name, "load", store.folder)
    # In turns, because a shared machine's speed drifts.
    rounds = [{name: probe(name, store) for name in ("floor", "warm", "after_a_turn")} for _ in range(3)]
    ours = {
        name: {key: statistics.median(each[name][key] for each in rounds) for key in first}
        for name, first in rounds[0].items()
    }
    return ours | {name: peer(python, name, "time", store.folder)[0] for name in _PEERS}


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
        rows.append([f"{name}: evidence recall@10, LoCoMo test half", f"{statistics.mean(shares):.3f}", ""])
    return rows


def cold_starts(folder: Path, python: Path) -> list[float]:
    """Ours and Cashew's, in turns."""
    search = [
        sys.executable,
        "-P",
        "-m",
        "vault_memory",
        "search",
        "--json",
        "--vault",
        str(folder / "vault"),
        "a first question",
    ]
    pairs = [
        (milliseconds(subprocess.check_output, search), milliseconds(peer, python, "cashew", "load", folder))
        for _ in range(5)
    ]
    return [statistics.median(times) for times in zip(*pairs, strict=True)]


def other_rows(small: Store, notes: Store, python: Path, warm: dict[str, float]) -> list[list[str]]:
    def row(measure: str, ours: float, against: str, theirs: float) -> list[str]:
        return [measure, f"{ours:,.1f} ms", f"{ours / theirs:.3g}× {against} ({theirs:,.1f} ms)"]

    cold, cashew = cold_starts(small.folder, python)
    capture, rebuilding, first = (probe(name, small) for name in ("capture", "during_rebuild", "first_index"))
    start, sleeps, idle = (probe(name, notes) for name in ("start", "sleeps", "idle"))
    return [
        row(f"Recall during a rebuild, {small.label}", rebuilding["median"], "warm", warm[small.label]),
        row(f"Recall during a first sleep, {notes.label}", sleeps["median"], "warm", warm[notes.label]),
        ["Slowest recall during either", f"{max(rebuilding['slowest'], sleeps['slowest']):,.1f} ms", ""],
        row("Capturing a turn", capture["short"], "an append and fsync", capture["bare"]),
        row("The same after 5,000 messages", capture["long"], "an append and fsync", capture["bare"]),
        row(f"Cold `search`, whole process, {small.label}", cold, "Cashew's", cashew),
        row(f"Start with nothing changed, {notes.label}", start["start"], "a stat sweep", start["sweep"]),
        row(f"First index, {small.label}", first["whole"], "the embedder alone", first["embedder"]),
        row("Of that, until keyword search works", first["keywords"], "the whole", first["whole"]),
        row(f"Sleep after 10 new notes in {notes.label}", sleeps["later"], "the first sleep", sleeps["first"]),
        ["Idle CPU, model process included", f"{idle['percent']:.3f}%", ""],
    ]


def plot(times: dict[str, Any], file: Path) -> None:
    from matplotlib import pyplot

    labels = sorted(times, key=lambda label: int(label.split()[0].replace(",", "")))
    sizes, axes = (
        [int(label.split()[0].replace(",", "")) for label in labels],
        pyplot.subplots(figsize=(7, 4), layout="constrained")[1],
    )
    for key, name, style in (
        ("cashew", "Cashew", "s-"),
        ("birkin", "birkin", "^-"),
        ("warm", "vault-memory", "o-"),
        ("floor", "floor", "k:"),
    ):
        axes.loglog(sizes, [times[label][key]["median"] for label in labels], style, label=name)
    axes.set_xticks(sizes, labels)
    axes.set_xticks([], minor=True)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set(ylabel="median time of one recall (ms)")
    axes.grid(alpha=0.3)
    axes.legend()
    pyplot.savefig(file, dpi=110)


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
    group = parser.add_mutually_exclusive_group(required=True)
    group.add_argument("--peers", type=Path, help="the Python of an environment with both peers")
    group.add_argument("--models", action="store_true", help="only compare the two built-in models")
    parser.add_argument("--plot", type=Path, help="where to save the plot")
    options = parser.parse_args()
    work, locomo = options.work / "speed", corpora.locomo(options.locomo)
    os.environ["VAULT_MEMORY_DATA_DIR"] = str(work / "sidecars")
    if options.models:
        compare_models(options.work, [stores(work, locomo, [])[0], *stores_abroad(work)])
        return
    small, _, notes = built = stores(work, locomo, corpora.longmemeval(options.longmemeval, answerable_only=False))
    for store in built:
        store.build(CachedEmbedder(options.work / "cache"))
    times = {store.label: recall_times(store, options.peers) for store in built}
    rows = {
        "Floor, median (ms)": ("floor", "median"),
        "vault-memory, median (ms)": ("warm", "median"),
        "vault-memory, 95th percentile (ms)": ("warm", "p95"),
        "vault-memory, straight after a turn (ms)": ("after_a_turn", "median"),
        "Cashew, median (ms)": ("cashew", "median"),
        "birkin, median (ms)": ("birkin", "median"),
        **{
            f"{name}, peak memory (MB)": (key, "megabytes")
            for name, key in (("vault-memory", "warm"), ("Cashew", "cashew"), ("birkin", "birkin"))
        },
    }
    print_table(
        ["Recall", *times],
        [[name, *(f"{own[key][figure]:,.1f}" for own in times.values())] for name, (key, figure) in rows.items()],
    )
    if options.plot:
        plot(times, options.plot)
    warm = {label: own["warm"]["median"] for label, own in times.items()}
    print_table(
        ["Measure", "Result", "Ratio"],
        other_rows(small, notes, options.peers, warm) + peers_recall(locomo, options.peers, work),
    )


if __name__ == "__main__":
    main()
