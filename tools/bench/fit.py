"""Fits the ranker's weights, and prints them for vault_memory/recall/signals.py. LoCoMo's test half is never read."""

import argparse
from collections import Counter, defaultdict

import lives
import numpy as np
from corpora import TRAINING, Haystack
from scipy.optimize import minimize
from scipy.special import expit
from workbench import Workbench, add_data_arguments

from vault_memory import Memory
from vault_memory.index.arrays import Array
from vault_memory.recall.items import load_items
from vault_memory.recall.pipeline import ranking_for
from vault_memory.recall.ranking import signal_table
from vault_memory.recall.request import request_for
from vault_memory.recall.search import RERANKED, RERANKER_WEIGHT
from vault_memory.recall.signals import SIGNALS

# The weight of a question. LongMemEval has few.
_FITTED_PARTS = {"LoCoMo fit": 1.0, "LongMemEval": 4.0, "Everyday": 0.3}
_SHRINK, _SHRINK_FOR_LISTS = 0.15, 0.4
_MARGIN = 2.0
# These two data sets are casual chats: they have no titles, links or identifiers, and the evidence is almost never
# the assistant's. Left free, their fit would throw away what notes and technical threads need.
_BOUNDS = {
    "title": (3.5, 3.5),
    "links": (2.0, 2.0),
    "entity": (1.0, 1.0),
    "surveyed": (8.0, 8.0),
    "project": (1.0, 1.0),
    "filled_in": (6.0, 6.0),
    "translated": (16.0, 16.0),
    "identifier": (3.0, 3.0),
    "role": (0, 2.2),
    "keywords": (1.0, None),
}


def examples(memory: Memory, haystack: Haystack) -> list[tuple[Array, Array]]:
    """For each question, its candidates' signals and which candidates are evidence."""
    found = []
    for question in haystack.questions:
        with ranking_for(memory._engine.sources, question.text, request_for(question.now, {})) as ranking:
            candidates = ranking.found
            is_evidence = np.array(
                [item.passage.message_id in question.evidence for item in load_items(candidates.view, candidates.at)]
            )
            if is_evidence.any() and not is_evidence.all():
                table = signal_table(candidates)
                for_lists = table * (candidates.query.asks_many and candidates.question.trust > 0)
                found.append((np.hstack([table, for_lists]), is_evidence / len(question.evidence)))
    return found


def fit(weighted: list[tuple[float, Array, Array]]) -> Array:
    """Each piece of evidence is to hold its own against all the rest together, less a margin: it need not be first."""
    shrink = np.repeat([_SHRINK, _SHRINK_FOR_LISTS], len(SIGNALS))

    def loss(weights: Array) -> tuple[float, Array]:
        total, gradient = shrink @ weights**2, 2 * shrink * weights
        for importance, table, wanted in weighted:
            evidence, rest = table[wanted > 0], table[wanted == 0]
            together = np.logaddexp.reduce(rest @ weights)
            shortfall, shares = together - evidence @ weights - _MARGIN, importance * wanted[wanted > 0]
            total += shares @ np.logaddexp(0, shortfall)
            gradient += (shares * expit(shortfall)) @ (np.exp(rest @ weights - together) @ rest - evidence)
        return float(total), gradient

    bounds: list[tuple[float | None, float | None]] = [_BOUNDS.get(name, (0, None)) for name in SIGNALS]
    bounds += [(0, 0) if least == most else (None, None) for least, most in bounds]
    weights: Array = minimize(loss, np.ones(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return weights


def reranker_weight(bench: Workbench) -> None:
    """Prints the recall that each weight gives."""
    shares = defaultdict(list)
    for haystack in (haystack for haystack in bench.haystacks if haystack.part in _FITTED_PARTS):
        with bench.open(haystack) as memory:
            for question in haystack.questions:
                hits = memory.search(question.text, RERANKED, question.now, deep=True)
                for weight in (0, 0.2, 0.3, 0.4, 0.5, 0.7, 1):
                    top = sorted(
                        hits, key=lambda hit: hit.why.get("reranker", 0) * (1 - weight / RERANKER_WEIGHT) - hit.score
                    )[:10]
                    shares[haystack.part, weight].append(
                        len(question.evidence & {hit.message_id for hit in top}) / len(question.evidence)
                    )
    print(
        *(f"# {part}, RERANKER_WEIGHT = {weight}: {np.mean(own):.3f}" for (part, weight), own in shares.items()),
        sep="\n",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    parser.add_argument("--reranker", action="store_true", help="fit the reranker's weight instead")
    options = parser.parse_args()
    bench, fitted, used = Workbench(options), [], Counter[str]()
    bench.haystacks += [life.as_haystack() for life in lives.everyday(TRAINING / "lives.json")[:16]]
    if options.reranker:
        reranker_weight(bench)
        return
    for keywords_only in (False, True):
        weighted = []
        for haystack in (haystack for haystack in bench.haystacks if haystack.part in _FITTED_PARTS):
            with bench.open(haystack, keywords_only) as memory:
                weighted += [(_FITTED_PARTS[haystack.part], *example) for example in examples(memory, haystack)]
            if keywords_only:
                used[haystack.part] += len(haystack.questions)
        fitted.append(fit(weighted))
    print(f"# Questions: {dict(used)}")
    (usual, for_lists), (by_words, _) = (np.split(weights, 2) for weights in fitted)
    for name, *weights in zip(SIGNALS, usual, by_words, for_lists, strict=True):
        print(f"{name}: @_weighted({', '.join(f'{weight:.2f}' for weight in weights)})")


if __name__ == "__main__":
    main()
