"""A rule that loosens a safeguard, names a payee or was imported reaches the profile once it is ticked in Review."""

import re

from vault_memory.changes.plan import Edit, Plan
from vault_memory.index.knowing import Told
from vault_memory.jobs import reports
from vault_memory.recall import profile
from vault_memory.recall.known import Known, in_a_line
from vault_memory.text.digest import digest
from vault_memory.text.standing import CONFIRMED, TO_CONFIRM
from vault_memory.vault import ledger, note
from vault_memory.vault.markdown import as_text

_MOST_OPEN = 30
_QUESTION = re.compile(r"^[ \t]*[-*+] \[(?P<tick>[ xX])\].*<!-- confirm (?P<key>\w+) -->.*\n?", re.MULTILINE)


def plan_questions(plan: Plan, known: Known) -> None:
    """Carries out the ticked ones, drops those that no longer arise, and asks each new one once."""
    if reports.review_trouble(plan):
        return
    path, waiting = reports.review_path(plan.vault), {_key(told): told for told in profile.to_be_confirmed(known)}
    for question in _QUESTION.finditer(plan.text(path) or ""):
        told = waiting.pop(question["key"], None)
        if not told or question["tick"] != " ":
            edits = [_confirmed(plan, told.note.path)] if told else []
            edits.append(plan.write(path, (plan.text(path) or "").replace(question[0], "", 1)))
            plan.add("review", "a question is settled", edits, rests_on=[told.note] if told else [])
    text, asked = plan.text(path) or reports.REVIEW_HEAD, ledger.read(plan.vault) if waiting else set()
    keys = [key for key in waiting if key not in asked][: max(_MOST_OPEN - len(_QUESTION.findall(text)), 0)]
    if keys:
        added = ("" if text.endswith("\n") else "\n") + "".join(_line(plan, waiting[key]) for key in keys)
        edit = plan.write(path, text + added.replace("\n", note.newline_of(text)))
        plan.add("review", "questions for you", [edit], rests_on=[waiting[key].note for key in keys], ledger=keys)


def _confirmed(plan: Plan, path: str) -> Edit:
    return plan.update(path, {"confidence": CONFIRMED, **plan.without(path, "tags", TO_CONFIRM)})


def _key(told: Told) -> str:
    """A tick confirms these very words."""
    return digest("confirm", told.note.id, told.text)


def _line(plan: Plan, told: Told) -> str:
    words, source = as_text(in_a_line(told.text)), plan.link_to(told.note.path, label="source")
    return f"- [ ] Should your agent always go by “{words}”? ({source}) <!-- confirm {_key(told)} -->\n"
