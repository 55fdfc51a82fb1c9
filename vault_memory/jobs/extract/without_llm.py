"""Extraction with no LLM: statements in the speaker's own words, whom they introduce, and what an exchange settled."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from vault_memory.core.errors import ModelError
from vault_memory.jobs.extract.thoughts import Extracted
from vault_memory.jobs.extract.waiting import Turn
from vault_memory.language import LANGUAGE
from vault_memory.language.letters import fold
from vault_memory.models.embedder import Floats, Models
from vault_memory.text import exchanges
from vault_memory.text.languages import language_of
from vault_memory.text.lasting import lasting_statements
from vault_memory.text.lasting.models import Lasting
from vault_memory.text.mentions import PERSON, PET, introduced, mentions
from vault_memory.text.periods import day_named
from vault_memory.text.secrets import MASK
from vault_memory.text.standing import PLAINLY_SAID, UNSURE
from vault_memory.text.times import from_epoch
from vault_memory.text.words import rough_stems
from vault_memory.vault.markdown import as_text

_READ_CHARS = 2000
_IF_EXPLICIT, _OTHERWISE = 0.4, 0.15


def thoughts_in(turns: list[Turn], models: Models | None) -> dict[Turn, list[Extracted]]:
    """Only the turns that have any. With no `models`, or one that is not built in, it goes by words alone."""
    embed, model = (partial(_vectors, models), models.name) if models else (None, "")
    statements = lasting_statements([turn.said.own_text for turn in turns], embed, model)
    found = {turn: _thoughts(turn, own) for turn, own in zip(turns, statements, strict=True)}
    return {turn: thoughts for turn, thoughts in found.items() if thoughts}


def _vectors(models: Models, texts: list[str]) -> Floats | None:
    with suppress(ModelError):  # it shows in status, and the words still tell
        return models.embed(texts, urgent=False)
    return None


def _thoughts(turn: Turn, statements: list[Lasting]) -> list[Extracted]:
    if language_of(turn.said.own_text).is_foreign:  # the other kinds are worded by us, in English
        return [thought for statement in statements if (thought := _stated(turn, statement))]
    settled = list(_settled(turn))
    covered = rough_stems(" ".join(thought.body for thought in settled))
    stated = [
        thought
        for statement in statements
        if not (settled and _only_answers(statement.text, covered)) and (thought := _stated(turn, statement))
    ]
    return [*settled, *stated, *_introductions(turn, " ".join(thought.body for thought in stated))]


def _only_answers(statement: str, covered: frozenset[str]) -> bool:
    cues = LANGUAGE.keeping
    rest = cues.it_worked.sub("", cues.accepts.sub("", statement))
    return len(rough_stems(rest) - covered) < 2


def _stated(turn: Turn, statement: Lasting) -> Extracted | None:
    text = statement.text
    if language_of(turn.said.own_text).keeping.stands_for_person.match(text) and not _people_in(text):
        if not (whom := _spoken_of(turn, text)):
            return None
        text = f"{whom}: {text}"
    when = day_named(text, from_epoch(turn.said.at).date()) if statement.type != "rule" else None
    return Extracted(
        turn.said,
        "plan" if when and statement.type == "fact" else statement.type,
        as_text(text),
        confidence=_confidence(turn, statement),
        when=when,
    )


def _confidence(turn: Turn, statement: Lasting) -> float:
    """The model's chance is low for anything unlike its examples, so a word such as "always" counts as well."""
    language, text = language_of(turn.said.own_text), statement.text
    cues = language.standing
    is_explicit = cues.vital.search(text) or language.keeping.from_now_on.search(text)
    is_beside_a_paste = turn.said.others or "\n---" in turn.said.text
    most = UNSURE if is_beside_a_paste or cues.hedged.search(text) else PLAINLY_SAID
    return min(statement.chance + (_IF_EXPLICIT if is_explicit else _OTHERWISE), most)


def _people_in(text: str) -> list[str]:
    return list(dict.fromkeys(one.name for one in mentions(text) if one.kind in (PERSON, PET)))


def _spoken_of(turn: Turn, statement: str) -> str:
    """Who "she" is, if the speaker has just named one person only."""
    earlier = [said.own_text[:_READ_CHARS] for said in turn.own_earlier[-1:]]
    for text in (turn.said.own_text.partition(statement)[0], *earlier):
        if named := _people_in(text) or list({match[0] for match in LANGUAGE.people.by_tie.finditer(text)}):
            return named[0] if len(named) == 1 else ""
    return ""


def _introductions(turn: Turn, noted: str) -> Iterator[Extracted]:
    """Asking for a card for "my sister Noor" is a task, but who Noor is will last."""
    text, people = turn.said.own_text, LANGUAGE.people
    if len(text) > _READ_CHARS or LANGUAGE.standing.hedged.match(text):
        return
    own_ties = {fold(match["tie"]) for match in people.by_tie.finditer(text)}
    for person in dict.fromkeys(introduced(text)):
        if person.tie in own_ties and fold(person.name) not in fold(noted):
            body = people.introduction.format(name=person.name, tie=person.tie)
            yield Extracted(turn.said, "fact", as_text(body), confidence=PLAINLY_SAID)


def _settled(turn: Turn) -> Iterator[Extracted]:
    if not (reply := turn.reply) or not reply.own_text or language_of(reply.own_text).is_foreign:
        return
    answer = turn.said.own_text
    for asked in reversed(turn.own_earlier):
        if (body := exchanges.fixed(asked.text, reply.own_text, answer)) and MASK not in body:
            yield Extracted(turn.said, "fix", as_text(body), confidence=PLAINLY_SAID, also_from=[asked, reply])
            return
    if (body := exchanges.agreed(reply.own_text, answer)) and MASK not in body:
        yield Extracted(turn.said, "decision", as_text(body), confidence=PLAINLY_SAID, also_from=[reply])
