"""Evidence recall on LoCoMo, LongMemEval and folders of notes, through `record` and `search`."""

import argparse
import re
from collections import defaultdict
from collections.abc import Callable, Iterable

import apsw
import numpy as np
from corpora import Haystack, Question
from workbench import CachedEmbedder, Workbench, add_data_arguments, print_table

from vault_memory import Memory
from vault_memory.index.schema import TOKENIZER
from vault_memory.language import LANGUAGE
from vault_memory.recall import candidates
from vault_memory.recall.signals import WEIGHTS

Ranker = Callable[[Question], list[str]]


def ours(memory: Memory, deep: bool = False) -> Ranker:
    """Passages of one note count as that note, as the baselines rank whole notes."""
    return lambda asked: list(
        dict.fromkeys(hit.message_id or hit.path for hit in memory.search(asked.text, 10, asked.now, deep))
    )


def bm25(texts: dict[str, str]) -> Ranker:
    """FTS5 with the Porter stemmer and no stop words; Chinese as pairs of characters."""

    def words(text: str) -> list[str]:
        return re.findall(r"[^\W_]+", re.sub("([\u4e00-\u9fff])(?=([\u4e00-\u9fff])?)", r" \1\2 ", text.lower()))

    sql, names = apsw.Connection(":memory:"), list(texts)
    sql.execute(f"CREATE VIRTUAL TABLE texts USING fts5(text, tokenize='{' '.join(TOKENIZER[:2])}')")
    sql.executemany(
        "INSERT INTO texts (rowid, text) VALUES (?, ?)", enumerate(" ".join(words(t)) for t in texts.values())
    )

    def rank(question: Question) -> list[str]:
        query = " OR ".join(f'"{word}"' for word in words(question.text) if word not in LANGUAGE.words.stop) or '""'
        return [names[row] for (row,) in sql.execute("SELECT rowid FROM texts(?) ORDER BY rank LIMIT 10", (query,))]

    return rank


def vectors(texts: dict[str, str], embedder: CachedEmbedder) -> Ranker:
    names, matrix = list(texts), embedder([text[:1000] for text in texts.values()])
    return lambda question: [names[at] for at in np.argsort(-(matrix @ embedder([question.text])[0]))[:10]]


class Scores:
    def __init__(self) -> None:
        self.found: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def add(self, row: str, haystack: Haystack, ranker: Ranker, by_category: bool = False) -> None:
        for question in haystack.questions:
            share = len(question.evidence.intersection(ranker(question)[: haystack.top])) / len(question.evidence)
            for name in (row, f"{row}: {question.category}") if by_category else (row,):
                self.found[name][haystack.part].append(share)

    def print(self, parts: Iterable[str]) -> None:
        parts = list(dict.fromkeys(parts))
        rows = [
            [row, *(f"{np.mean(own[part]):.3f}" if own[part] else "" for part in parts)]
            for row, own in self.found.items()
        ]
        counts = [str(len(next(iter(self.found.values()))[part])) for part in parts]
        print_table(["Ranker", *parts], [["Questions", *counts], *sorted(rows, key=lambda row: ": " in row[0])])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    for flag, text in {
        "baselines": "also BM25 alone, vectors alone, and our ranker with no model",
        "ablate": "also with each signal left out",
        "deep": "also with the reranker",
        "exact": "also with every vector compared, instead of a shortlist by sign",
        "jobs": "also after extraction, sleep and think",
    }.items():
        parser.add_argument(f"--{flag}", action="store_true", help=text)
    options = parser.parse_args()
    bench, scores = Workbench(options), Scores()
    for haystack in bench.haystacks:
        with bench.open(haystack) as memory:
            scores.add("vault-memory", haystack, ours(memory), by_category=True)
            if options.deep:
                scores.add("deep", haystack, ours(memory, deep=True))
            for name, weights in dict(WEIGHTS).items() if options.ablate else ():
                WEIGHTS[name] = 0.0, 0.0, 0.0
                scores.add(f"without {name}", haystack, ours(memory))
                WEIGHTS[name] = weights
            if options.exact:
                shortlist, candidates.SHORTLIST = candidates.SHORTLIST, 10**6
                scores.add("exact vectors", haystack, ours(memory))
                candidates.SHORTLIST = shortlist
        if options.baselines:
            with bench.open(haystack, keywords_only=True) as memory:
                scores.add("keywords only", haystack, ours(memory))
            scores.add("BM25 alone", haystack, bm25(haystack.texts))
            scores.add("vectors alone", haystack, vectors(haystack.texts, bench.embedder))
        if options.jobs and haystack.conversations:
            with bench.open(haystack, copy="jobs") as memory:
                memory.sleep()
                memory.think()
                scores.add("after jobs", haystack, _citing(memory))
    scores.print(haystack.part for haystack in bench.haystacks)


def _citing(memory: Memory) -> Ranker:
    """A thought counts as the message that it cites."""
    recorded = {line["text"]: line["id"] for line in memory.export() if "role" in line}

    def cited(identity: str) -> str:
        sources = [link.id for link in memory.read(identity).links if link.type == "message"]
        return recorded[memory.read(sources[0]).text] if sources else identity

    return lambda question: [hit.message_id or cited(hit.id) for hit in memory.search(question.text, 10, question.now)]


if __name__ == "__main__":
    main()
