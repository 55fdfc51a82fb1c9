"""A note for each person, pet, place and project, and the links from thoughts to those notes."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping

from vault_memory.changes.plan import Plan
from vault_memory.index import lookup
from vault_memory.index.knowing import Told
from vault_memory.index.lookup import LinkRow, NoteRow
from vault_memory.jobs.pages import lines
from vault_memory.jobs.pages.cast import Cast, Entity
from vault_memory.language import LANGUAGE
from vault_memory.recall.known import Known
from vault_memory.text.digest import digest
from vault_memory.text.mentions import KINDS, PERSON, PROJECT, Mention
from vault_memory.vault import about, kinds, ledger, links, names
from vault_memory.vault.note import aliases_in
from vault_memory.vault.page import Entry, Page, is_up_to_date

_MOST_LINES = 100
_HEADINGS = {"rule": "Rules", "decision": "Decisions", "fix": "Fixes", "plan": "Plans"}


def _deletion_key(stem: str) -> str:
    return digest("deleted page", links.name_key(stem))


def _first_named(entity: Entity) -> tuple[float, int]:
    return min(((told.note.at, told.note.row) for told in entity.named_in), default=(math.inf, 0))


class Entities:
    def __init__(self, plan: Plan, known: Known, hints: Mapping[str, list[Mention]]) -> None:
        self._plan, self._known, self._sql = plan, known, known.view.sql
        self._cast = Cast(map(self._entity_of, lookup.notes_of_kind(self._sql, kinds.ENTITY)))
        self._cast.read(known.thoughts, hints)
        self._links: dict[int, list[LinkRow]] = defaultdict(list)
        for link in lookup.links_from(self._sql, [told.note.row for told in known.thoughts], "link"):
            self._links[link.note].append(link)
        self._ledger = ledger.read(plan.vault)
        self.paths: dict[Entity, str] = {}  # of the note that stands for each

    def plan_all(self) -> None:
        """Pages before the links to them, so that a crash leaves no broken link."""
        for entity in self._cast.entities:
            self._plan_page(entity)
        self._plan_links()
        for entity in self._cast.entities:
            if entity.page and self.paths.get(entity) != entity.page.path:
                self._plan_retiring(entity.page)

    def _entity_of(self, page: NoteRow) -> Entity:
        aliases = self._aliases(page.path)
        ties = {alias: match["tie"].lower() for alias in aliases if (match := LANGUAGE.people.by_tie.fullmatch(alias))}
        other_names = [re.sub(r" \(.*\)$", "", links.stem(page.path)), *(one for one in aliases if one not in ties)]
        kind = page.type if page.type in KINDS else PERSON
        return Entity(page.title, kind, next(iter(ties.values()), ""), page, list(filter(str.strip, other_names)))

    def _aliases(self, path: str) -> list[str]:
        return aliases_in(path, self._plan.text(path) or "")

    def _plan_page(self, entity: Entity) -> None:
        plan, page = self._plan, entity.page
        if not (page and page.recalled) and (own := self._users_note(entity)):
            self.paths[entity] = own.path
        elif page and page.status in ("", "decayed") and (entity.named_in or page.recalled):
            back = [plan.unarchive(page.path, {"status": None})] if page.status else []
            plan.add("restore", "it is spoken of again", back, rests_on=[])
            self._write(entity, back[0].new_path if back else page.path)
        elif not page and entity.named_in and (path := self._new_path(entity)):
            values = {"id": digest("entity", links.name_key(path)), "type": entity.kind, "title": entity.name}
            lines.begin(plan, path, kinds.ENTITY, values)
            self._write(entity, path)

    def _users_note(self, entity: Entity) -> NoteRow | None:
        found = [note for note in lookup.notes_named(self._sql, entity.name) if not note.kind.is_page]
        theirs = [note for note in found if note.kind in (kinds.HAND, kinds.IMPORTED) and self._known.is_theirs(note)]
        is_clear = len(theirs) == 1 and not self._cast.namesakes(entity) and not names.is_template(theirs[0].path)
        return theirs[0] if is_clear and entity.named_in else None

    def _new_path(self, entity: Entity) -> str:
        """Empty if a person has deleted its page. That shows as our links to it that lead nowhere."""
        folder = f"{self._plan.vault.home}{'projects' if entity.kind == PROJECT else 'people'}"
        stems = [names.file_stem(entity.name), names.file_stem(f"{entity.name} ({entity.tie or entity.kind})")]
        stem = next(
            (stem for stem in stems[bool(self._cast.namesakes(entity)) :] if lines.is_free(self._plan, folder, stem)),
            "",
        )
        key = _deletion_key(stem)
        broken = (link for told in entity.named_in for link in self._links[told.note.row] if not link.target)
        if (
            any(links.stem(f"{link.written}.md") == stem and self._is_ours(link) for link in broken)
            and key not in self._ledger
        ):
            self._plan.add("note", "its page was deleted", [], rests_on=[], ledger=[key])
            self._ledger.add(key)
        was_alone = self._came_first(entity) and _deletion_key(stems[0]) in self._ledger
        return f"{folder}/{stem}.md" if stem and key not in self._ledger and not was_alone else ""

    def _came_first(self, entity: Entity) -> bool:
        """Of those with its name, so that a page with the bare name was its."""
        return entity is min((entity, *self._cast.namesakes(entity)), key=_first_named)

    def _is_ours(self, link: LinkRow) -> bool:
        path = lookup.notes(self._sql, [link.note])[link.note].path
        return links.wikilink(link.written) in self._plan.document(path).about

    def _write(self, entity: Entity, path: str) -> None:
        self.paths[entity] = path
        sections: dict[str, list[Entry]] = {heading: [] for heading in ("", *_HEADINGS.values())}
        for told in sorted(entity.named_in, key=lambda told: (told.note.at, told.note.path))[-_MOST_LINES:]:
            sections[_HEADINGS.get(told.note.type, "")].append(lines.of_thought(self._plan, told))
        is_tie_said = any(entity.tie in told.text.lower() for told in entity.named_in)
        alias = LANGUAGE.people.my.format(tie=entity.tie) if entity.tie and is_tie_said else ""
        if not is_up_to_date(self._plan.text(path) or "", list(sections.items()), alias):
            document = self._plan.document(path)
            page = Page(document.body)
            aliases = page.aliases(document.aliases, alias)
            values = {"aliases": aliases} if aliases != document.aliases else {}
            lines.update(self._plan, path, page, list(sections.items()), values)
        if not is_tie_said and not any(entity.tie in one.lower() for one in self._aliases(path)):
            entity.tie = ""  # it was known from a thought that is gone or private

    def _plan_links(self) -> None:
        subjects: dict[Told, dict[str, str]] = defaultdict(dict)
        for entity, path in self.paths.items():
            for told, words in entity.named_in.items():
                subjects[told][path] = words
        targets = lookup.notes(self._sql, {link.target for some in self._links.values() for link in some})
        for told in self._known.thoughts:
            linked = {targets[link.target].path if link.target else "" for link in self._links[told.note.row]}
            if told.note.generated and told.note.kind in kinds.THOUGHTS and linked != subjects[told].keys():
                self._link(told.note, subjects[told])

    def _link(self, thought: NoteRow, words_by_path: dict[str, str]) -> None:
        plan, document = self._plan, self._plan.document(thought.path)
        wanted = [about.Subject(plan.link_to(path), words) for path, words in words_by_path.items()]
        given = [about.Subject(entry) for entry in document.about if self._was_given(entry)]
        if document.generated:
            subjects = [*wanted, *(one for one in given if one.link not in dict(wanted))]
            edit = plan.write(thought.path, about.linked(thought.path, plan.text(thought.path) or "", subjects))
            plan.add("link", "whom it is about", [edit], rests_on=[])

    def _was_given(self, entry: str) -> bool:
        """Whether an entry of `about` is its author's: it is no link, or leads to a note that is not our page."""
        found = lookup.notes_named(self._sql, entry.strip("[]"))
        return not links.WIKILINK.fullmatch(entry) or any(note.kind is not kinds.ENTITY for note in found)

    def _plan_retiring(self, page: NoteRow) -> None:
        """It stays in the archive while a retired or edited thought links to it."""
        if page.status or page.recalled:
            return
        linking = lookup.notes(self._sql, {link.note for link in lookup.links_to(self._sql, [page.row])}).values()
        relinked = {told.note.row for told in self._known.thoughts if told.note.generated}
        if Page(self._plan.document(page.path).body).withdrawn or any(
            note.row not in relinked and not note.kind.is_page for note in linking
        ):
            lines.update(self._plan, page.path, Page(self._plan.document(page.path).body), [], {})
            edit = self._plan.archive(page.path, {"status": "decayed"})
        else:
            edit = self._plan.write(page.path, None)
        self._plan.add("archive", "no thought is about it", [edit], rests_on=[page])
