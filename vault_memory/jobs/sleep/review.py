"""reports/Review.md: what sleep was unsure of, as checkboxes. The ledger holds each question once it is asked."""

import re

from vault_memory.index import lookup
from vault_memory.jobs import reports
from vault_memory.jobs.sleep.merge import merge_key, plan_merge
from vault_memory.jobs.sleep.night import Night, Pair
from vault_memory.jobs.sleep.supersede import plan_supersede
from vault_memory.policy import changing, combining
from vault_memory.recall.statement import Statement
from vault_memory.text.digest import digest
from vault_memory.text.secrets import MASK
from vault_memory.text.times import from_epoch
from vault_memory.vault import ledger, links, note
from vault_memory.vault.markdown import as_text

_MAX_OPEN = 30
_QUOTED_CHARS = 300
_QUESTION = re.compile(
    r"^[ \t]*[-*+] \[(?P<tick>[ xX])\].*<!-- (?P<action>merge|supersede) (?P<older>\S+) (?P<newer>\S+)"
    r"(?: (?P<version>\w+))? -->.*\n?",
    re.M,
)


def apply_answers(night: Night) -> None:
    """Ticked lines are carried out. They go from the file, as do questions that no longer arise."""
    plan, path = night.plan, reports.review_path(night.plan.vault)
    for question in _QUESTION.finditer(plan.text(path) or ""):
        pair = _pair(night, question["older"], question["newer"])
        if pair and question["version"] not in (None, _version(pair)):
            pair = None
        if pair and question["tick"] == " ":
            continue
        if pair and (merge_key(pair.older) if question["action"] == "merge" else pair.key("supersede")) in night.undone:
            pass  # it was carried out and then undone, which put the tick back too
        elif pair and question["action"] == "merge":
            plan_merge(night, pair.older, pair.newer, "you ticked it in Review")
        elif pair:
            plan_supersede(night, pair, "you ticked it in Review")
        elif question["tick"] != " ":
            night.run.report.skipped.append(f"a ticked line in {path} was dropped: its notes have changed since")
        remaining = (plan.text(path) or "").replace(question[0], "", 1)
        plan.add("review", "a question is settled", [plan.write(path, remaining)], rests_on=pair.notes if pair else [])


def _pair(night: Night, *identities: str) -> Pair | None:
    with night.index.read() as sql:
        rows = [row.row for identity in identities for row in lookup.notes_with_id(sql, identity)]
    said = night.statements(set(rows) - night.retired)
    if len(rows) != 2 or len(said) != 2 or not combining.may_merge(said[rows[0]].note, said[rows[1]].note):
        return None
    return Pair(said[rows[0]], said[rows[1]], 1.0)


def ask(night: Night) -> None:
    if not night.doubts:
        return
    plan, path, asked = night.plan, reports.review_path(night.plan.vault), ledger.read(night.plan.vault)
    text = plan.text(path) or reports.REVIEW_HEAD
    room, lines = _MAX_OPEN - len(_QUESTION.findall(text)), dict[str, tuple[str, Pair]]()
    for action, pair in night.doubts:
        key = pair.key("asked")
        if len(lines) < room and night.is_open(pair) and key not in asked and _can_be_answered(night, pair):
            lines.setdefault(key, (action, pair))
    if lines:
        added = ("" if text.endswith("\n") else "\n") + "".join(_line(night, *doubt) for doubt in lines.values())
        edit = plan.write(path, text + added.replace("\n", note.newline_of(text)))
        quoted = [row for _, pair in lines.values() for row in pair.notes]
        plan.add("review", f"questions for you: {len(lines)}", [edit], rests_on=quoted, ledger=lines)


def _can_be_answered(night: Night, pair: Pair) -> bool:
    """The owner cannot speak for a guest, nor judge a note that is too long to quote or has parts masked."""
    texts = pair.older.text, pair.newer.text
    is_whole = all(len(text) <= _QUOTED_CHARS and MASK not in text for text in texts)
    return (
        is_whole
        and texts[0] != texts[1]
        and changing.may_ask_owner_about(pair.older.note, night.run.workspace.settings.owners)
    )


def _line(night: Night, action: str, pair: Pair) -> str:
    older, newer = _named(night, pair.older), _named(night, pair.newer)
    question = (
        f"Does {older} say the same as {newer}?" if action == "merge" else f"Is {older} no longer true, given {newer}?"
    )
    return f"- [ ] {question} <!-- {action} {pair.older.note.id} {pair.newer.note.id} {_version(pair)} -->\n"


def _version(pair: Pair) -> str:
    """Of what a question quotes. Once a note says something else, or has been said again, it is another question."""
    return digest(*(f"{said.text} {said.at}" for said in (pair.older, pair.newer)), length=4)


def _named(night: Night, said: Statement) -> str:
    """A link to the note and its date, with its text unless its name is that."""
    link, text = night.plan.link_to(said.note.path), " ".join(said.text.split())
    quoted = "" if links.stem(said.note.path).startswith(text.rstrip(".")) else f"“{as_text(text)}”, "
    return f"{link} ({quoted}{from_epoch(said.at):%Y-%m-%d})"
