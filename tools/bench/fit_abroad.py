"""Fits the models for other languages than English and for the multilingual model, and writes language/abroad.json.

They learn from tools/training/, which is model-written and model-labelled, and from the benchmarks that are given.
Run it with --model multilingual, and with an empty work folder after a change to a pack or to extraction.
"""

import argparse
import json
import random
import re
from collections.abc import Iterator
from functools import partial
from typing import Any
from unittest import mock

import fit_recall
import lives
import numpy as np
import time_machine
from corpora import TRAINING
from fit_recall import Vault
from lives import Life
from networks import fit_network, fit_on_vectors, fit_signs, fit_words
from workbench import Workbench, add_data_arguments

from vault_memory.language import ABROAD
from vault_memory.language.reading import language_for
from vault_memory.recall import fitted, pipeline
from vault_memory.recall.evidence import wording_of
from vault_memory.recall.query import for_the_model
from vault_memory.text import lexicon
from vault_memory.text.lasting import abroad, models

_SPAN = re.compile(r"\{(fact|preference|rule|decision|plan)\|([^{}]*)\}")
_ENGLISH_MESSAGES = 9000
_WEIGHT_ABROAD = 3


def _store(found: dict[str, Any]) -> None:
    kept = json.loads(ABROAD.read_bytes()) if ABROAD.exists() else {}
    ABROAD.write_text(json.dumps(kept | found, separators=(",", ":"), ensure_ascii=False) + "\n", "utf-8")
    for cached in (lexicon.fitted_abroad, models.network_abroad, fitted.model):
        cached.cache_clear()


def _labelled_clauses(code: str, line: str) -> Iterator[tuple[str, dict[str, float], str]]:
    """Each with its signs, and the type of the span that most of it is in."""
    text, types = "", list[str]()
    for at, part in enumerate(parts := _SPAN.split(line)):
        if at % 3 != 1:
            text, types = text + part, types + [parts[at - 1] if at % 3 else ""] * len(part)
    for clause in abroad.clauses_of(text, language_for(code)):
        own = types[clause.start : clause.end]
        yield text[clause.start : clause.end].strip(), clause.signs, max(sorted(set(own)), key=own.count)


def fit_lasting(bench: Workbench) -> None:
    """The networks learn mostly from English, as a vector means the same in any language."""
    folder = TRAINING / "statements"
    english = [line for file in sorted(folder.glob("*.txt")) for line in file.read_text("utf-8").splitlines()]
    known = [
        one for line in random.Random(0).sample(english, _ENGLISH_MESSAGES) for one in _labelled_clauses("en", line)
    ]
    lines = (TRAINING / "statements_abroad.tsv").read_text("utf-8").splitlines()
    foreign = [clause for line in lines for clause in _labelled_clauses(*line.split("\t"))]
    texts, signs, types = zip(*known, *foreign, strict=True)
    vectors, is_foreign = bench.embedder(list(texts)), np.arange(len(texts)) >= len(known)
    lasts, is_rule = np.array(types) != "", np.array(types) == "rule"
    by_meaning, weights = {}, np.where(is_foreign, _WEIGHT_ABROAD, 1)
    for name, wanted in (("lasts", lasts), ("rule", is_rule)):
        network, by_meaning[name] = fit_on_vectors(vectors, wanted, weights)
        _store({name: network})
    both = [own | {name: odds[at] for name, odds in by_meaning.items()} for at, own in enumerate(signs)]
    for name, wanted, among in (("lasts", lasts, is_foreign), ("rule", is_rule, is_foreign & lasts)):
        for ending, rows in (("", signs), (" and meaning", both)):
            _store({f"{name} by signs{ending}": fit_signs([rows[at] for at in np.flatnonzero(among)], wanted[among])})


def fit_asking(bench: Workbench, users: list[Life]) -> tuple[dict[str, float], dict[str, float]]:
    """Whether a message needs memory, by its words and by its vector. Returns each prompt's odds when left out."""
    foreign = {one.text: bool(one.expected) for user in users for one in user.prompts}
    weights, by_words = fit_words([wording_of(text) for text in foreign], list(foreign.values()))
    needs = fit_recall.needs_in_english() | foreign
    vectors = bench.embedder([for_the_model(text) for text in needs])
    shares = np.array([_WEIGHT_ABROAD if text in foreign else 1 for text in needs])
    network, by_meaning = fit_on_vectors(vectors, np.array(list(needs.values())), shares)
    _store({"wording": weights, "asks": network})
    unseen = fit_recall.wording_model()[1]
    return dict(zip(foreign, by_words, strict=True)) | unseen, dict(zip(needs, by_meaning, strict=True))


def vaults(users: list[Life], bench: Workbench) -> Iterator[Vault]:
    """Each user alone, some among others' chats and some with no jobs run, and then English ones."""
    yield from (fit_recall.of_life(bench, user) for user in users)
    yield from (fit_recall.of_life(bench, user, jobs=False) for user in users[::3])
    yield from (fit_recall.of_life(bench, _among_others(user, users)) for user in users[1::3])
    yield from fit_recall.vaults(bench, every=2)


def _among_others(user: Life, users: list[Life]) -> Life:
    """With what those of the same language were told, as talk that is on every subject and of no use."""
    others = [other for other in users if other is not user and other.name[:2] == user.name[:2]]
    told = [
        chat._replace(messages=[one for one in chat.messages if one.role == "assistant"])
        for other in others
        for chat in other.chats
    ]
    return Life(f"{user.name} among others", [*user.chats, *told], user.prompts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    bench, users = Workbench(parser.parse_args()), lives.everyday(TRAINING / "lives_abroad.json")
    fit_lasting(bench)
    wording, asks = fit_asking(bench, users)
    source = partial(vaults, users)
    with time_machine.travel(lives.NOW.timestamp()), mock.patch.object(pipeline, "promote_updates"):
        for ending, by_words in ((" abroad", False), (" abroad by words", True)):
            _store({f"passage{ending}": fit_network(fit_recall.passage_examples(bench, by_words, source), hidden=16)})
        for ending, by_words in ((" abroad", False), (" abroad by words", True)):
            messages, pairs = fit_recall.later_examples(bench, by_words, wording, source, asks)
            _store({f"message{ending}": fit_network(messages, hidden=8, shrink=1.5)})
            _store({f"update{ending}": fit_network(pairs, hidden=0, signs=fit_recall.SIGNS_FOR_UPDATES)})


if __name__ == "__main__":
    main()
