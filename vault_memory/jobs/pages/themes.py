"""Finding a vault's themes: groups of notes that are more tied to each other than to the rest, and a name for each."""

import math
import re
from collections import Counter, defaultdict

from vault_memory.core.concurrency import give_way
from vault_memory.language.letters import fold
from vault_memory.text.languages import language_of
from vault_memory.text.lexicon import singular

Graph = dict[int, dict[int, float]]
Words = dict[int, dict[str, str]]
Labels = Words
_LEAST_FIT = 0.25
_PASSES = 8
_RESOLUTION = 1.5  # above 1 favours smaller groups, which are easier to name truly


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
            give_way()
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
            give_way()
            pull: dict[int, float] = defaultdict(float, {group[node]: 0.0})
            for other, weight in graph[node].items():
                if other != node:
                    pull[group[other]] += weight
            total[group[node]] -= degree[node]
            gains = {
                to: round(weight - _RESOLUTION * total[to] * degree[node] / everything, 9)
                for to, weight in pull.items()
            }
            best = max(gains, key=lambda to: (gains[to], to == group[node], -to))
            moved |= best != group[node]
            group[node] = best
            total[best] += degree[node]
        if not moved:
            break
    return group


def naming_words(text: str) -> dict[str, str]:
    """The words that could name a theme, each under a form that its plural shares."""
    give_way()
    words = re.findall(r"[^\W\d_]{3,20}(?:-[^\W\d_]{2,3}\b)?", re.sub(r"https?://\S+", " ", text[:600]))
    language = language_of(text)
    bland = language.words.stop, language.words.no_theme, language.calendar.months
    return {singular(fold(word)): word for word in words if not any(fold(word) in listed for listed in bland)}


def naming_labels(written: list[str]) -> dict[str, str]:
    """Those that could name a theme: a few words, which are not a date or a word for any note."""
    labels = (re.sub(r"[-_ ]+", " ", label).strip() for label in written)
    return {singular(fold(label)): label for label in labels if len(label) <= 40 and naming_words(label)}


def label_of(notes: Labels, in_vault: Counter[str]) -> tuple[str, set[int]]:
    """The label that many of these notes have and few others do, if there is one, and the notes that have it."""
    counts = Counter(label for labels in notes.values() for label in labels)
    fits = {label: count / len(notes) * count / in_vault[label] for label, count in counts.items() if count >= 3}
    best = max(sorted(fits), key=fits.__getitem__, default="")
    if not best or fits[best] < _LEAST_FIT:
        return "", set()
    core = {node for node, labels in notes.items() if best in labels}
    name = Counter(notes[node][best] for node in sorted(core)).most_common(1)[0][0]
    return name[:1].upper() + name[1:], core


def name_of(notes: Words, in_vault: Counter[str], vault_size: int) -> tuple[str, set[int]]:
    """The word or two that many of these notes have and few others do, and the notes that have them."""
    counts = Counter(word for words in notes.values() for word in words)
    common = (word for word, count in counts.items() if count >= max(2, math.sqrt(len(notes)) / 1.5))
    scores = {word: counts[word] ** 2 / in_vault[word] * math.log(1 + vault_size / in_vault[word]) for word in common}
    ranked = sorted(scores, key=lambda word: (-scores[word], word))
    if not ranked:
        return "", set()
    core = {node for node, words in notes.items() if ranked[0] in words}
    example = notes[min(core)]
    # A second word joins only if the two go together, as in "office hours".
    chosen = [word for word in example if word in ranked[:2] and {n for n in notes if word in notes[n]} == core]
    name = " ".join(example[word] for word in chosen)
    return name[:1].upper() + name[1:], core
