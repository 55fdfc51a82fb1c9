"""Finding a vault's themes: groups of notes that are more tied to each other than to the rest, and a name for each."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from vault_memory import priority
from vault_memory.text.words import STOP_WORDS, fold

Graph = dict[int, dict[int, float]]
_PASSES = 8
# Words that say how someone feels about a theme, not what it is.
_NO_THEME = STOP_WORDS.union(
    """like likes love loves prefer prefers enjoy favourite favorite really always never usually use uses used
    using get got make makes new one two three way now user every good great lot thing things called name don
    yeah http https www com true false time day week year last next think want need note notes""".split()  # noqa: SIM905
)


def communities(graph: Graph) -> list[list[int]]:
    """Louvain's method: nodes join the group that raises modularity most, then groups do. No randomness."""
    members = {node: [node] for node in graph}
    while True:
        group = _local_moves(graph)
        if len(set(group.values())) == len(graph):
            return sorted((sorted(nodes) for nodes in members.values()), key=lambda nodes: (-len(nodes), nodes))
        joined: dict[int, list[int]] = defaultdict(list)
        coarse: Graph = defaultdict(lambda: defaultdict(float))
        for node, ties in graph.items():
            priority.give_way()
            joined[group[node]] += members[node]
            for other, weight in ties.items():
                coarse[group[node]][group[other]] += weight
        graph, members = coarse, joined


def _local_moves(graph: Graph) -> dict[int, int]:
    group = {node: node for node in graph}
    degree = {node: sum(ties.values()) for node, ties in graph.items()}
    total, everything = dict(degree), sum(degree.values())
    for _ in range(_PASSES):
        moved = False
        for node in sorted(graph):
            priority.give_way()
            pull: dict[int, float] = defaultdict(float, {group[node]: 0.0})
            for other, weight in graph[node].items():
                pull[group[other]] += weight * (other != node)
            total[group[node]] -= degree[node]
            gains = {to: round(weight - total[to] * degree[node] / everything, 9) for to, weight in pull.items()}
            best = max(gains, key=lambda to: (gains[to], to == group[node], -to))
            moved |= best != group[node]
            group[node] = best
            total[best] += degree[node]
        if not moved:
            break
    return group


def naming_words(text: str) -> dict[str, str]:
    """The words that could name a theme, each under a form that its plural shares."""
    priority.give_way()
    words = re.findall(r"[^\W\d_]{3,20}", re.sub(r"https?://\S+", " ", text[:600]))
    return {fold(word).removesuffix("s"): word for word in words if fold(word) not in _NO_THEME}


def name_of(notes: Iterable[dict[str, str]], in_vault: Counter[str], vault_size: int) -> str:
    """The words that many of these notes have and few others do. Empty if they share none."""
    notes = list(notes)
    counts = Counter(word for words in notes for word in words)
    scores = {
        word: count * math.log(1 + vault_size / in_vault[word]) * count / in_vault[word]
        for word, count in counts.items()
        if count > 1
    }
    ranked = sorted(scores, key=lambda word: (-scores[word], word))
    chosen = [word for word in ranked[:2] if scores[word] >= 0.6 * scores[ranked[0]]]
    spelt = [Counter(sorted(words[word] for words in notes if word in words)).most_common(1)[0][0] for word in chosen]
    name = " and ".join(spelt)
    return name[:1].upper() + name[1:]
