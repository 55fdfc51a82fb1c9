"""Reading what the LLM proposed. Code checks each thought against the talk that it quotes."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from vault_memory.index.lookup import NoteRow
from vault_memory.jobs.extract.prompt import TYPES
from vault_memory.jobs.extract.thoughts import Extracted
from vault_memory.jobs.extract.waiting import Turn
from vault_memory.language import LANGUAGE
from vault_memory.language.letters import fold
from vault_memory.policy import changing, combining
from vault_memory.text import mentions
from vault_memory.text.languages import is_translated, language_of
from vault_memory.text.mentions import Mention
from vault_memory.text.sameness import sentences_saying
from vault_memory.text.secrets import mask_secrets
from vault_memory.text.standing import PLAINLY_SAID, UNSURE
from vault_memory.text.subjects import may_correct_all_of
from vault_memory.text.support import Claim, quotes
from vault_memory.text.times import from_epoch
from vault_memory.text.updates import may_have_ended
from vault_memory.text.words import content_words, shortened, storable
from vault_memory.vault import links
from vault_memory.vault.markdown import as_text

_THOUGHT_CHARS, _TITLE_CHARS, _NAME_CHARS, _READ_CHARS = 600, 60, 40, 4000
_MAX_THOUGHTS, _MAX_TAGS, _MAX_REPLACED, _MAX_ABOUT = 40, 3, 3, 6
_EARLIER_TYPES = {"commitment": "plan", "belief": "belief", "observation": "observation"}  # of a host's own `llm=`


@dataclass
class Reading:
    """`dropped` has each thought that was not kept: the turn that it quotes, if it quotes any, and the reason."""

    kept: dict[Turn, list[Extracted]] = field(default_factory=dict)
    dropped: list[tuple[Turn | None, str]] = field(default_factory=list)


def read(proposed: list[Any], turns: list[Turn], notes: dict[NoteRow, str]) -> Reading:
    reading = Reading()
    for item in proposed[:_MAX_THOUGHTS]:
        fields = item if isinstance(item, dict) else {}
        text, quote = _line(fields.get("text")), _line(fields.get("quote"))[:_THOUGHT_CHARS]
        numbered = sorted(enumerate(turns, 1), key=lambda pair: pair[0] != fields.get("message"))
        turn = next((turn for _, turn in numbered if quotes(turn.said.own_text[:_READ_CHARS], quote)), None)
        if not turn or not 0 < len(text) <= _THOUGHT_CHARS:
            reading.dropped.append((turn, "it quotes no message" if text and not turn else "it is no statement"))
        elif objection := (claim := _claim(text, quote, turn, turns, notes)).objection():
            reading.dropped.append((turn, objection))
        else:
            reading.kept.setdefault(turn, []).append(_thought(fields, claim, turn, notes))
    return reading


def _claim(text: str, quote: str, turn: Turn, turns: list[Turn], notes: dict[NoteRow, str]) -> Claim:
    said = turn.said
    own = [other.said for other in turns if (other.said.user, other.said.speaker) == (said.user, said.speaker)]
    background = [message.own_text[:_READ_CHARS] for message in (*turn.earlier, *own)]
    background += [*notes.values(), *(links.stem(note.path) for note in notes), said.speaker, turn.conversation.project]
    # A link to a note that it was not shown is dropped, so its name claims nothing.
    known = {links.name_key(links.stem(note.path)) for note in notes}
    stated = links.WIKILINK.sub(lambda link: link[1] if links.name_key(link[1]) in known else link[1].lower(), text)
    reply = turn.reply.own_text[-_READ_CHARS:] if turn.reply else ""
    return Claim(stated, quote, said.own_text[:_READ_CHARS], from_epoch(said.at).date(), reply, "\n".join(background))


def _thought(fields: dict[str, Any], claim: Claim, turn: Turn, notes: dict[NoteRow, str]) -> Extracted:
    named = _line(fields.get("type")).lower()
    kind = named if named in TYPES else _EARLIER_TYPES.get(named, "fact")
    confidence = min(_share(fields.get("confidence")) or PLAINLY_SAID, PLAINLY_SAID)
    if claim.is_from_reply and kind in ("rule", "preference"):
        kind = "decision"
    if claim.is_in_other_words or claim.is_from_reply or language_of(claim.message).standing.hedged.search(claim.quote):
        confidence = min(confidence, PLAINLY_SAID if kind in ("decision", "fix") else UNSURE)
    tags = [tag.lower() for tag in _strings(fields.get("tags")) if re.fullmatch(r"[^\W\d][\w-]{0,30}", tag)]
    title, expires = shortened(_line(fields.get("title")), _TITLE_CHARS), _day(fields.get("expires"))
    text = _line(fields["text"])
    if is_translated(text, claim.message):
        text = claim.quote if len(content_words(claim.quote)) > 1 else shortened(claim.message, _THOUGHT_CHARS)
    return Extracted(
        message=turn.said,
        type=kind,
        body=_with_known_links(text, list(notes)),
        confidence=confidence,
        importance=_share(fields.get("importance")),
        title=title if claim.may_be_titled(title) and not is_translated(f"{title} {claim.text}", claim.message) else "",
        quote=claim.quote,
        when=_day(fields.get("when")),
        expires=expires if expires and expires >= claim.said_on else None,
        about=_about(fields.get("about"), claim.text),
        tags=list(filter(changing.may_llm_set_tag, tags))[:_MAX_TAGS],
        supersedes=_replaced(_strings(fields.get("supersedes")), claim, turn, notes)[:_MAX_REPLACED],
        also_from=[turn.reply] if turn.reply and claim.is_from_reply else [],
        drawn_on=list(notes),
    )


def _replaced(wanted: list[str], claim: Claim, turn: Turn, notes: dict[NoteRow, str]) -> list[NoteRow]:
    said, conversation = turn.said, turn.conversation
    said_of_it = " ".join(sentences_saying(said.own_text, claim.quote))
    return [
        old
        for old, text in notes.items()
        if old.id in wanted
        and old.at <= said.at
        and may_have_ended(old.at, said_of_it, said.at)
        and may_correct_all_of(claim.text, text)
        and combining.may_replace(old, replace(conversation.place, user=said.user), bool(conversation.private))
    ]


def _about(given: Any, text: str) -> list[Mention]:
    """Only names that the thought itself has."""
    found = []
    for item in given[:_MAX_ABOUT] if isinstance(given, list) else ():
        fields = item if isinstance(item, dict) else {}
        name, kind, tie = (_line(fields.get(key))[:_NAME_CHARS] for key in ("name", "kind", "tie"))
        is_name = fold(name) not in LANGUAGE.people.no_name and re.fullmatch(r"\w[\w .'’&-]*", name)
        if is_name and kind in mentions.KINDS and fold(name) in fold(text):
            found.append(Mention(name, kind, tie.lower() if fold(tie) in fold(text) else ""))
    return found


def _line(given: Any) -> str:
    return " ".join(mask_secrets(storable(given)).split()) if isinstance(given, str) else ""


def _strings(given: Any) -> list[str]:
    return [item for item in given if isinstance(item, str)] if isinstance(given, list) else []


def _share(given: Any) -> float | None:
    return max(float(given), 0.1) if isinstance(given, int | float) and 0 <= given <= 1 else None


def _day(given: Any) -> date | None:
    with suppress(ValueError):
        day = date.fromisoformat(_line(given)[:10])
        return day if 1970 < day.year < 2200 else None
    return None


def _with_known_links(text: str, nearby: list[NoteRow]) -> str:
    known = {links.name_key(links.stem(note.path)): links.stem(note.path) for note in nearby}
    parts = links.WIKILINK.split(text)
    return "".join(
        links.wikilink(known[links.name_key(part)])
        if at % 2 and links.name_key(part) in known
        else as_text(part).removesuffix("!")
        for at, part in enumerate(parts)
    )
