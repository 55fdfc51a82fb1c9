"""Merging notes that say the same."""

from collections.abc import Callable

from vault_memory.core.concurrency import give_way
from vault_memory.core.errors import ModelError
from vault_memory.jobs.sleep.night import Night, Pair, age
from vault_memory.language.letters import latin_share
from vault_memory.models.profiles import has_models_extra
from vault_memory.recall.statement import Statement
from vault_memory.text.digest import digest
from vault_memory.text.languages import may_be_foreign
from vault_memory.text.sameness import facts_agree, swaps_one_word, wording
from vault_memory.text.standing import TO_CONFIRM
from vault_memory.vault.frontmatter import Value

_ENTAILED = 0.8
_ENTAILMENT_PAIRS = 500
_ENTAILMENT_READS = 0.9  # the share of Latin script that its model needs
_BY_WORDING = 0.25  # below the profile's duplicate threshold: the words are the proof, and vectors only find pairs
_WORTH_ASKING = 0.1  # above the profile's duplicate threshold


def merge(night: Night) -> None:
    threshold = night.models.profile.duplicate
    if threshold is None:
        return
    pairs = [pair for pair in night.pairs(threshold - _BY_WORDING) if _facts_match(pair.older, pair.newer)]
    alike = [pair for pair in pairs if pair.similarity >= threshold and night.model_reads(pair)]
    unsure = [pair for pair in alike if not pair.older.is_the_same_as(pair.newer)]
    entailed = _entailed(night, list(filter(_suits_entailment, unsure))[:_ENTAILMENT_PAIRS])

    def same(a: Statement, b: Statement) -> bool:
        return _facts_match(a, b) and (a.is_the_same_as(b) or frozenset((a.text, b.text)) in entailed)

    for clique in _cliques([pair for pair in pairs if same(pair.older, pair.newer)], same):
        *others, keeper = clique
        for other in others:
            if merge_key(other) not in night.undone:
                plan_merge(night, other, keeper, "they say the same")
    night.doubts += [("merge", pair) for pair in unsure if pair.similarity >= threshold + _WORTH_ASKING]


def merge_key(merged: Statement) -> str:
    return digest("merge", merged.note.id)


def _facts_match(a: Statement, b: Statement) -> bool:
    give_way()
    if a.note.expires != b.note.expires or not facts_agree(a.text, b.text) or not a.has_setting_of(b):
        return False
    return a.is_on_day_of(b) or "past" not in (wording(a.text).tense, wording(b.text).tense)  # it may have recurred


def _suits_entailment(pair: Pair) -> bool:
    first, second = pair.older.text, pair.newer.text
    is_english = not (may_be_foreign(first) or may_be_foreign(second))
    return is_english and latin_share(first + second) > _ENTAILMENT_READS and not swaps_one_word(first, second)


def _entailed(night: Night, pairs: list[Pair]) -> set[frozenset[str]]:
    if not pairs or not has_models_extra():
        return set()
    texts = [(pair.older.text, pair.newer.text) for pair in pairs]
    try:
        chances = night.models.entail([*texts, *((second, first) for first, second in texts)])
    except ModelError as error:
        night.run.report.notices.append(f"merged by wording only: {error}")
        return set()
    both_ways = chances.reshape(2, -1).min(axis=0)
    return {frozenset(pair) for pair, chance in zip(texts, both_ways, strict=True) if chance >= _ENTAILED}


def _cliques(pairs: list[Pair], same: Callable[[Statement, Statement], bool]) -> list[list[Statement]]:
    """Groups in which every note agrees with every other, each ending with its newest. Likeness is not transitive."""
    alike: dict[Statement, list[Statement]] = {}
    for pair in pairs:
        alike.setdefault(pair.older, []).append(pair.newer)
        alike.setdefault(pair.newer, []).append(pair.older)
    cliques, placed = [], set()
    for newest in sorted(alike, key=age, reverse=True):
        if newest in placed:
            continue
        clique, wordings = [newest], {newest.text: newest}
        placed.add(newest)
        for member in clique:  # it grows as it is walked: thirty copies are not all each other's neighbours
            for other in alike[member]:
                if other not in placed and all(same(other, said) for said in wordings.values()):
                    placed.add(other)
                    clique.append(other)
                    wordings.setdefault(other.text, other)
        cliques.append(clique[::-1])
    return cliques


def plan_merge(night: Night, merged: Statement, keeper: Statement, reason: str) -> None:
    """The merged note keeps its name in the archive and points at the keeper, so links to it still lead there."""
    plan, path = night.plan, keeper.note.path
    document = plan.document(merged.note.path)
    values: dict[str, Value] = {}
    for key in ("tags", "source", "supersedes", "attachment"):
        values |= plan.extend(path, key, document.values.get(key, []))
    if (TO_CONFIRM in merged.note.tags) != (TO_CONFIRM in keeper.note.tags):  # one of them is in force already
        tags = [*plan.document(path).values.get("tags", []), *document.values.get("tags", [])]
        values["tags"] = [tag for tag in dict.fromkeys(tags) if tag != TO_CONFIRM]
    edits = [
        plan.update(path, values),
        plan.archive(merged.note.path, {"status": "merged", "merged_into": plan.link_to(path)}),
    ]
    plan.add("merge", reason, edits, rests_on=[merged.note, keeper.note], key=merge_key(merged))
    night.retired.add(merged.note.row)
