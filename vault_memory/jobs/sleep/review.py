"""reports/Review.md: what sleep was unsure of, as checkboxes. The ledger holds each question once it is asked."""

import re

from vault_memory.index import lookup
from vault_memory.jobs.sleep.merge import plan_merge
from vault_memory.jobs.sleep.night import Night, Pair
from vault_memory.jobs.sleep.supersede import plan_supersede
from vault_memory.policy import combining
from vault_memory.recall.statement import Statement
from vault_memory.text.words import shortened
from vault_memory.vault import ledger, links, names, note
from vault_memory.vault.markdown import as_text

_MAX_OPEN = 30
_HEAD = "# Review\n\nTick a box and the next sleep does it. Delete a line and it is not asked again.\n\n"
_QUESTION = re.compile(
    r"^\s*[-*+] \[(?P<tick>[ xX])\].*<!-- (?P<action>merge|supersede) (?P<older>\S+) (?P<newer>\S+) -->.*\n?", re.M
)


def _path(night: Night) -> str:
    return f"{night.plan.vault.home}reports/Review.md"


def apply_answers(night: Night) -> None:
    """Ticked lines are carried out. They go from the file, as do questions that no longer arise."""
    plan, path = night.plan, _path(night)
    for question in _QUESTION.finditer(plan.text(path) or ""):
        pair = _pair(night, question["older"], question["newer"])
        if pair and question["tick"] == " ":
            continue
        if pair and question["action"] == "merge":
            plan_merge(night, pair.older, pair.newer, "you ticked it in Review")
        elif pair:
            plan_supersede(night, pair, "you ticked it in Review")
        elif question["tick"] != " ":
            night.run.report.skipped.append(f"a ticked line in {path} was dropped: its notes have changed since")
        remaining = (plan.text(path) or "").replace(question[0].lstrip("\r\n"), "", 1)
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
    plan, path, asked = night.plan, _path(night), ledger.read(night.plan.vault)
    text = plan.text(path) or _HEAD
    room, lines = _MAX_OPEN - len(_QUESTION.findall(text)), dict[str, tuple[str, Pair]]()
    for action, pair in night.doubts:
        if len(lines) < room and night.is_open(pair) and (key := pair.key("asked")) not in asked:
            lines.setdefault(key, (action, pair))
    if lines:
        added = ("" if text.endswith("\n") else "\n") + "".join(_line(night, *doubt) for doubt in lines.values())
        edit = plan.write(path, text + added.replace("\n", note.newline_of(text)))
        quoted = [row for _, pair in lines.values() for row in pair.notes]
        plan.add("review", f"questions for you: {len(lines)}", [edit], rests_on=quoted, ledger=lines)


def _line(night: Night, action: str, pair: Pair) -> str:
    older, newer = _named(night, pair.older), _named(night, pair.newer)
    question = f"Merge {older} into {newer}?" if action == "merge" else f"Retire {older}, as {newer} replaces it?"
    return f"- [ ] {question} <!-- {action} {pair.older.note.id} {pair.newer.note.id} -->\n"


def _named(night: Night, said: Statement) -> str:
    """A link to the note, with its text unless its name says that."""
    link = night.plan.link_to(said.note.path)
    if names.file_stem(said.text, 40) in links.stem(said.note.path):
        return link
    return f"{link} (“{as_text(shortened(said.text, 160))}”)"
