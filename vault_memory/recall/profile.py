"""Who the user is, their people and their standing rules. A wrong guess must not become a standing order."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from vault_memory.index.knowing import Told
from vault_memory.language.letters import fold
from vault_memory.recall.known import Known, fits_a_line, in_a_line
from vault_memory.text.languages import language_of
from vault_memory.text.mentions import PERSON, PET, introduced
from vault_memory.text.standing import CONFIRMED, LEAST_FOR_PROFILE, TO_CONFIRM
from vault_memory.vault import kinds, links

ABOUT_ME, PEOPLE, PREFERENCES, RULES = HEADINGS = "About me", "People", "Preferences", "Rules"
_TYPES = ("fact", "person", "preference", "rule", "note")
_PROJECT_TYPES = ("fact", "decision", "fix", "project", "note")
_MOST_LINES = 150


class Line(NamedTuple):
    told: Told
    heading: str
    project: str  # the only one in which it holds, if any

    @property
    def text(self) -> str:
        return in_a_line(self.told.text)

    @property
    def is_a_wish(self) -> bool:
        return self.heading in (RULES, PREFERENCES)


def lines(known: Known, project: str | None) -> list[Line]:
    """The most important first. With None for `project`, the rules of every project are among them."""
    wanted = (
        line
        for line in _candidates(known.thoughts)
        if project is None or links.name_key(line.project) in ("", links.name_key(project))
    )
    return list(islice((line for line in wanted if not _needs_confirming(line.told)), _MOST_LINES))


def is_a_wish_in(told: Told, project: str) -> bool:
    """Whether it is a rule or preference that holds there, and is safe to act on."""
    line = _placed(told) if _is_standing(told) and not _needs_confirming(told) else None
    return bool(line and line.is_a_wish and links.name_key(line.project) in ("", links.name_key(project)))


def of_project(known: Known, project: str) -> list[Told]:
    """Its facts, decisions and fixes: the most important first, then the latest."""
    found = [
        told
        for told in known.thoughts
        if project and links.name_key(told.note.project) == links.name_key(project)
        if told.note.type in _PROJECT_TYPES and not told.day and fits_a_line(told.text)
    ]
    found.sort(key=lambda told: (-told.importance, -told.note.at))
    return list(islice((told for told in found if _is_sure(told) and not _needs_confirming(told)), _MOST_LINES))


def to_be_confirmed(known: Known) -> list[Told]:
    texts = {told.text for told in known.thoughts if _needs_confirming(told)}
    with_twins = [told for told in known.thoughts if told.text in texts]  # one of them may have been confirmed
    return [line.told for line in _candidates(with_twins) if _needs_confirming(line.told)]


def by_heading(found: list[Line]) -> dict[str, list[Line]]:
    sections: dict[str, list[Line]] = {heading: [] for heading in HEADINGS}
    names = tuple(f"{fold(one.name)} " for line in found for one in introduced(line.text))
    for line in sorted(found, key=lambda line: line.project):
        heading = PEOPLE if line.heading == ABOUT_ME and fold(line.text).startswith(names) else line.heading
        sections.setdefault(f"{RULES} for {line.project}" if line.project else heading, []).append(line)
    return sections


def as_markdown(known: Known, project: str) -> str:
    """Empty if nothing is known."""
    sections = {"Written by me": [line.text for _, line in known.written_in(kinds.PROFILE)]}
    sections |= {heading: [line.text for line in some] for heading, some in by_heading(lines(known, project)).items()}
    return "\n\n".join("\n- ".join([f"## {heading}", *texts]) for heading, texts in sections.items() if texts)


def _candidates(thoughts: list[Told]) -> Iterator[Line]:
    said = set[tuple[str, str]]()
    for told in sorted(thoughts, key=lambda told: (-told.importance, -told.note.at)):
        if _is_standing(told) and (line := _placed(told)) and (line.project, told.text) not in said:
            said.add((line.project, told.text))
            yield line


def _is_standing(told: Told) -> bool:
    lasts = told.note.type in _TYPES and not (told.day and told.note.type != "rule")
    return lasts and fits_a_line(told.text) and _is_sure(told)


def _is_sure(told: Told) -> bool:
    """Plainly stated, repeated, or put in these words by the user."""
    is_plain = told.confidence is None or told.confidence >= LEAST_FOR_PROFILE
    return is_plain or told.conversations > 1 or bool(told.note.reworded)


def _needs_confirming(told: Told) -> bool:
    is_from_history = TO_CONFIRM in told.note.tags and not told.note.reworded
    return told.confidence != CONFIRMED and (is_from_history or told.is_risky)


def _placed(told: Told) -> Line | None:
    """None for a fact about a project, which is on that project's page."""
    language, text, note = language_of(told.text), told.text, told.note
    cues = language.standing
    is_of_people = bool(language.people.by_tie.search(text)) or any(one.kind in (PERSON, PET) for one in told.mentions)
    if note.type == "rule":
        is_general = cues.holds_everywhere.search(text) or cues.vital.search(text)
        return Line(told, RULES, "" if is_general else note.project)
    is_personal = not note.project or is_of_people or cues.of_myself.search(text) or cues.vital.search(text)
    if note.type == "preference" and not is_of_people:
        return Line(told, PREFERENCES, "" if is_personal or cues.holds_everywhere.search(text) else note.project)
    return Line(told, PEOPLE if is_of_people else ABOUT_ME, "") if is_personal else None
