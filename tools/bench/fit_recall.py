"""Fits the models that decide what is shown unasked and what updates what, and writes language/english/recall.json.

They learn from tools/training/, which is model-written and model-labelled, and from the benchmarks that are given.
LoCoMo's test half and data/everyday.json are never read. The one model that holds words sees tools/training/ alone.
"""

import argparse
import json
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple
from unittest import mock

import lives
import numpy as np
import time_machine
from corpora import TRAINING, Haystack, read_json
from lives import Life, Prompt
from networks import Examples, fit_network, fit_words
from workbench import Workbench, add_data_arguments

from vault_memory import Memory, Place
from vault_memory.index.arrays import Array, best
from vault_memory.index.catalog import View
from vault_memory.language import LANGUAGE
from vault_memory.policy.people import viewer_at
from vault_memory.recall import fitted, gate, pipeline, updates
from vault_memory.recall.candidates import Candidates
from vault_memory.recall.evidence import message_features, passage_features, trust_in, wording_of
from vault_memory.recall.filters import Filters
from vault_memory.recall.items import Item, load_items
from vault_memory.recall.ranking import Ranking, pages_by
from vault_memory.recall.request import request_for
from vault_memory.text.lexicon import is_everyday
from vault_memory.text.words import punctuated

_PROMPTS = read_json(TRAINING / "prompts.json")
_UNRELATED_A_VAULT = 24
_MOST_QUESTIONS = 70  # of one vault, so that LoCoMo does not outweigh the rest
_HARD_ROWS, _OTHER_ROWS = 40, 20
_UNWORDED, _LOOK_UP = 0.2, 2.0  # weights. Few of the examples ask about notes
_LOOK_ALIKE = 0.2  # weight. Showing one costs a line, and more would teach that what is most alike is no update
_FEW = (0, 0, 1, 2, 4, 8, 20)  # other passages
_ENGLISH_USERS = 24  # they come first
_LOOK_UPS = ("what was that {} thing", "remind me of the {}", "that {} one again?", "what did we say about {}", "my {}")
_SURVEYS = ("resume", "time", "upcoming")  # answered by rule
# Left free, the fit learns quirks of the examples, and ranks a stray remark over one that names the old answer.
_SPEAK_FOR = """own_rank like_old most_alike stands_out old_answers matter words tells_change old_words names_old_answer
    change_in_group same_matter same_values retracts_value same_people lasts"""
_SPEAK_AGAINST = "rank said_since adds new_people own_for_others lacks_values requests"
SIGNS_FOR_UPDATES = dict.fromkeys(_SPEAK_FOR.split(), 1) | dict.fromkeys(_SPEAK_AGAINST.split(), -1)


class Case(NamedTuple):
    """`is_wanted` is None for a message that needs nothing."""

    prompt: Prompt
    now: datetime
    is_wanted: Callable[[Item], bool] | None


class Vault(NamedTuple):
    open: Callable[[bool], AbstractContextManager[Memory]]
    cases: list[Case]


Source = Callable[[Workbench], Iterator[Vault]]


def _holds(item: Item, texts: list[str]) -> bool:
    said = item.passage.text.lower().rstrip(".")
    return any(
        text.lower() in said or (len(said) > 20 and not item.passage.is_message and said in text.lower())
        for text in texts
    )


def of_life(bench: Workbench, life: Life, jobs: bool = True) -> Vault:
    cases = [
        Case(
            prompt,
            lives.NOW,
            partial(_holds, texts=[text for group in prompt.expected for text in group]) if prompt.expected else None,
        )
        for prompt in life.prompts
        if prompt.kind not in _SURVEYS
    ]
    return Vault(partial(bench.live, life, jobs=jobs), cases)


def _of_haystack(bench: Workbench, haystack: Haystack) -> Vault:
    def is_evidence(item: Item, evidence: frozenset[str]) -> bool:
        return (item.passage.message_id or item.note.path) in evidence

    asked = random.Random(0).sample(haystack.questions, min(len(haystack.questions), _MOST_QUESTIONS))
    cases = [
        Case(Prompt(haystack.part, one.text), one.now, partial(is_evidence, evidence=one.evidence)) for one in asked
    ]
    return Vault(partial(bench.open, haystack), cases)


def _with_look_ups(life: Life, chance: random.Random) -> Life:
    """The written prompts avoid the words of what they need, and people's often do not."""
    said = [set(re.findall("[a-z]{5,}", one.text.lower())) for chat in life.chats for one in chat.messages]
    uses = Counter(word for words in said for word in words)
    rare = [
        (
            chat,
            sorted(
                word
                for word in re.findall("[a-z]{5,}", one.text.lower())
                if uses[word] <= 2 and word not in LANGUAGE.words.stop
            ),
        )
        for chat in life.chats
        for one in chat.messages
    ]
    prompts = []
    for chat, words in chance.sample([pair for pair in rare if len(pair[1]) > 1], 8 if said else 0):
        chosen = sorted(chance.sample(words, 2), key=is_everyday)
        chosen = chosen[: 2 if is_everyday(chosen[0]) else 1]
        text = chance.choice(_LOOK_UPS).format(" ".join(chosen))
        prompts.append(Prompt("look-up", text, [chosen[:1]], project=chat.project))
    return replace(life, prompts=life.prompts + prompts)


def vaults(bench: Workbench, every: int = 1) -> Iterator[Vault]:
    """`every` thins them out."""
    chance, users = random.Random(0), lives.everyday(TRAINING / "lives.json")
    users = [_with_look_ups(user, chance) for user in users[:_ENGLISH_USERS]] + users[_ENGLISH_USERS:]
    haystacks = [haystack for haystack in bench.haystacks if haystack.part != "LoCoMo test"]
    long_chats = [haystack for haystack in haystacks if haystack.part == "LongMemEval"]
    wishes = list(lives.wishes(_PROMPTS["wishes"], "wishes"))
    paired = [
        *lives.pairs(_PROMPTS["changed"], _PROMPTS["unrelated"], is_changed=True),
        *lives.pairs(_PROMPTS["not_changed"], _PROMPTS["unrelated"], is_changed=False),
    ]
    among_others = [user.among(filler) for user, filler in zip(users[::4], long_chats, strict=False)]
    as_notes = [life.as_notes() for life in (*paired[::3], *wishes[::4])]
    for vault in (
        *(of_life(bench, life) for life in (*users, *among_others, *paired, *wishes[2:])),
        *(of_life(bench, life, jobs=False) for life in (*users[1::5], *wishes[:2], *as_notes)),
        *(_of_haystack(bench, haystack) for haystack in haystacks),
    )[::every]:
        count = min(_UNRELATED_A_VAULT * (3 if len(vault.cases) == _MOST_QUESTIONS else 1), 2 * len(vault.cases) + 2)
        projects = [case.prompt.project for case in vault.cases]
        unrelated = [
            Prompt("unrelated", text, project=chance.choice(projects))
            for text in chance.sample(_PROMPTS["unrelated"], count)
        ]
        yield vault._replace(cases=vault.cases + [Case(prompt, vault.cases[0].now, None) for prompt in unrelated])


@dataclass(frozen=True)
class _Only(Filters):
    kept: Array = field(kw_only=True)

    def narrow(self, view: View, passages: Array) -> None:
        passages &= np.isin(np.arange(len(passages)), self.kept)


def _as_in_a_new_vault(case: Case, found: Candidates, chance: random.Random) -> Filters:
    """Leaves what the case is about, and next to nothing else."""
    items = load_items(found.view, found.at[best(found.match, 60)] if case.is_wanted else [])
    needed = [
        [item.position for item in items if is_needed(item)]
        for is_needed in (case.is_wanted or bool, partial(_holds, texts=list(case.prompt.outdated)))
    ]
    seen = np.flatnonzero(found.seen).tolist()
    others = chance.sample(seen, min(chance.choice(_FEW) + (not case.is_wanted), len(seen)))
    kept = np.array([*(chance.choice(some) for some in needed if some), *others], np.intp)
    if chance.random() < 0.5:
        kept = np.append(kept, found.view.catalog.passages["next"][kept])
    return _Only([], [], {}, None, None, kept=kept if needed[0] or not case.is_wanted else kept[:0])


def rankings(bench: Workbench, by_words: bool, all_cases: bool, source: Source) -> Iterator[tuple[Case, Ranking]]:
    chance = random.Random(0)
    for vault in source(bench):
        with vault.open(by_words) as memory:
            rank = partial(pipeline.ranking_for, memory._engine.sources)
            for case in (case for case in vault.cases if case.is_wanted or all_cases):
                viewer = viewer_at(Place("cli", project=case.prompt.project), ())
                request = request_for(case.now, {}, unasked=True, viewer=viewer)
                for is_whole in (True, False)[: chance.choice([1, 2])]:
                    with rank(case.prompt.text, request) as ranking:
                        ranking.found.__dict__["is_abroad"] = source is not vaults  # whatever the question's language
                        if len(ranking.found.at):
                            yield case, ranking
                        if is_whole:
                            request = replace(request, filters=_as_in_a_new_vault(case, ranking.found, chance))


def passage_examples(bench: Workbench, by_words: bool, source: Source = vaults) -> Examples:
    """Most passages are plainly beside the point, so a few of those stand for the rest."""
    examples, chance = Examples(), np.random.default_rng(0)
    for case, ranking in rankings(bench, by_words, False, source):
        found, features = ranking.found, passage_features(ranking)
        wanted = np.array(list(map(case.is_wanted, load_items(found.view, found.at))))  # type: ignore[arg-type]
        if wanted.any():
            hard = np.union1d(
                best(found.match + features["matter"] + found.is_standing / 4, _HARD_ROWS), np.flatnonzero(wanted)
            )
            rest = np.setdiff1d(np.arange(len(wanted)), hard)
            others = chance.permutation(rest)[:_OTHER_ROWS]
            weights = np.zeros(len(wanted))
            weights[hard], weights[others] = 1, len(rest) / max(len(others), 1)
            examples.add(features, wanted, weights * min(1, 3 / wanted.sum()), case.prompt)
    return examples


def later_examples(
    bench: Workbench,
    by_words: bool,
    wording: dict[str, float],
    source: Source = vaults,
    asks: dict[str, float] | None = None,
) -> tuple[Examples, Examples]:
    """For the models that come after that of passages: of the message, and of updates."""
    messages, pairs = Examples(), Examples()
    for case, ranking in rankings(bench, by_words, True, source):
        found, prompt = ranking.found, case.prompt
        odds = fitted.judged("passage", passage_features(ranking), trust_in(found), found.is_abroad)[0]
        if not found.query.is_small_talk:
            features = message_features(found, odds, wording.get(prompt.text, gate.wording_odds(found.query.text)))
            # Once more without its wording, so that strong evidence is enough whatever the words sound like.
            twice = {**features, "wording": np.array([features["wording"], 0])}
            if asks:  # which only the multilingual model has
                unseen = np.tanh(asks[prompt.text] / 4) if prompt.text in asks and not by_words else features["asks"]
                twice["asks"] = np.array([unseen, 0])
            weights = np.array([1, _UNWORDED * (prompt.kind != "look-up")]) * (
                _LOOK_UP if prompt.kind in ("note", "Notes") else 1
            )
            messages.add(twice, np.full(2, bool(case.is_wanted)), weights, prompt)
        if case.is_wanted:
            page = next(pages_by(found, odds, 8, [], lambda chosen: np.zeros((len(chosen), 0))))
            for old, later, features in updates.pairs_to_judge(found, page):
                is_wanted = np.array(list(map(case.is_wanted, later)))
                is_outdated = _holds(old, list(prompt.outdated))
                looks_alike = [_holds(new, lives.parts_of(prompt.look_alike)) for new in later if prompt.look_alike]
                weights = np.where(looks_alike or False, _LOOK_ALIKE, 1 if prompt.look_alike or is_outdated else 2)
                # Beside any other hit, a wanted passage may or may not be an update.
                pairs.add(features, is_wanted, np.where(is_wanted & (not is_outdated), 0, weights), prompt)
    return messages, pairs


def needs_in_english() -> dict[str, bool]:
    prompts = [prompt for life in lives.everyday(TRAINING / "lives.json") for prompt in life.prompts]
    prompts = [prompt for prompt in prompts if prompt.kind != "note"]  # only its evidence tells that from any question
    needs = {prompt.text: bool(prompt.expected) for prompt in prompts} | dict.fromkeys(_PROMPTS["unrelated"], False)
    needs |= {case["question"]: True for key in ("wishes", "changed", "not_changed") for case in _PROMPTS[key]}
    return needs


def wording_model() -> tuple[dict[str, float], dict[str, float]]:
    """The weights, and for each prompt the log odds by weights that were fitted without it."""
    needs = needs_in_english()
    weights, unseen = fit_words([wording_of(punctuated(text)) for text in needs], list(needs.values()))
    return weights, dict(zip(needs, unseen, strict=True))


def _store(models: dict[str, Any]) -> None:
    LANGUAGE.questions.fitted[0].write_text(json.dumps(fitted.stored() | models, separators=(",", ":")) + "\n")
    fitted.stored.cache_clear()
    fitted.model.cache_clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    bench, (weights, unseen) = Workbench(parser.parse_args()), wording_model()
    _store({"wording": weights})
    # The jobs that fill the vaults search them, and must not need the models that are being made.
    with time_machine.travel(lives.NOW.timestamp()), mock.patch.object(pipeline, "promote_updates"):
        for ending, by_words in (("", False), (" by words", True)):
            _store({f"passage{ending}": fit_network(passage_examples(bench, by_words), hidden=16)})
        for ending, by_words in (("", False), (" by words", True)):
            messages, pairs = later_examples(bench, by_words, unseen)
            _store({f"message{ending}": fit_network(messages, hidden=8, shrink=1.5)})
            _store({f"update{ending}": fit_network(pairs, hidden=0, signs=SIGNS_FOR_UPDATES)})


if __name__ == "__main__":
    main()
