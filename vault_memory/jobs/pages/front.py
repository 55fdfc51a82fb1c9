"""Profile.md, Agenda.md and Home.md."""

from collections import defaultdict
from collections.abc import Mapping

from vault_memory.changes.plan import Plan
from vault_memory.index import lookup
from vault_memory.index.knowing import Item
from vault_memory.index.lookup import NoteRow
from vault_memory.jobs import reports
from vault_memory.jobs.pages import lines
from vault_memory.jobs.pages.cast import Entity
from vault_memory.recall import agenda, profile
from vault_memory.recall.known import Known
from vault_memory.storage.database import Sql
from vault_memory.text.digest import digest
from vault_memory.text.mentions import PERSON, PET, PLACE, PROJECT
from vault_memory.vault import kinds, links
from vault_memory.vault.folder import TEMPLATE
from vault_memory.vault.kinds import NoteKind
from vault_memory.vault.markdown import as_text
from vault_memory.vault.page import Entry, Page, Sections

_NAMES = {kinds.PROFILE: "Profile", kinds.AGENDA: "Agenda", kinds.HOME: "Home"}
_OPENINGS = {
    kinds.PROFILE: "What your agent always knows. Add a line, reword one or delete one: it stays as you leave it.",
    kinds.AGENDA: "Plans and open tasks, from your chats and notes. Your agent knows the next seven days.",
    kinds.HOME: "The way into your agent's memory.",
}
_ENTITY_HEADINGS = {PERSON: "People", PET: "Pets", PLACE: "Places", PROJECT: "Projects"}
_VIEWS = "Memory.base"
_LATELY, _MOST_LISTED = 10, 60


def page_of(sql: Sql, kind: NoteKind) -> NoteRow | None:
    """Of several, as after a copy, the one in use with the shortest path."""
    return min(lookup.notes_of_kind(sql, kind), key=lambda page: (bool(page.status), len(page.path)), default=None)


def exist(sql: Sql) -> bool:
    return any(page_of(sql, kind) for kind in _NAMES)


def renamed(sql: Sql) -> list[str]:
    """For `status`: the pages that do not have their usual names."""
    return [
        f"A note of yours is called {name}, so memory's own is {page.path}."
        for kind, name in _NAMES.items()
        if (page := page_of(sql, kind)) and links.stem(page.path).startswith(f"{name} (memory")
    ]


class FrontPages:
    def __init__(self, plan: Plan, known: Known) -> None:
        self._plan, self._known, self._sql = plan, known, known.view.sql

    def plan_all(self, entities: Mapping[Entity, str]) -> None:
        if not exist(self._sql):
            self._plan_companions()
        paths = {kind: path for kind in _NAMES if (path := self._path(kind))}
        for kind, path in paths.items():
            sections = (
                self._profile()
                if kind is kinds.PROFILE
                else self._agenda()
                if kind is kinds.AGENDA
                else self._home(paths, entities)
            )
            opening = ("", [Entry("opening", _OPENINGS[kind])])
            page = Page(self._plan.document(path).body)
            lines.update(self._plan, path, page, [opening, *sections], {}, self._known.item_keys)

    def _path(self, kind: NoteKind) -> str:
        """Empty for a page that a person has archived. Ours gives way whenever another note takes its name."""
        plan, name, page = self._plan, _NAMES[kind], page_of(self._sql, kind)
        if page and (page.status or links.stem(page.path) != name or len(lookup.notes_named(self._sql, name)) == 1):
            return "" if page.status else page.path
        stems = [name, f"{name} (memory)", *(f"{name} (memory {number})" for number in range(2, 10))]
        stem = next((stem for stem in stems if lines.is_free(plan, plan.vault.home.rstrip("/"), stem)), "")
        path = stem and f"{plan.vault.home}{stem}.md"
        if path and page:
            plan.add("move", "another note has its name", [plan.update(page.path, {}, new_path=path)], rests_on=[])
        elif path:
            lines.begin(plan, path, kind, {"id": digest("page", name), "type": name.lower()})
        return path

    def _plan_companions(self) -> None:
        """The Bases views and, in a vault from before there were pages, the lines that let git merge them."""
        plan, home = self._plan, self._plan.vault.home
        edits = (
            []
            if plan.text(home + _VIEWS) is not None
            else [plan.write(home + _VIEWS, (TEMPLATE / _VIEWS).read_text("utf-8"))]
        )
        if attributes := plan.text(f"{home}.gitattributes"):
            wanted = (TEMPLATE / "gitattributes").read_text("utf-8").splitlines()
            missing = [line for line in wanted if line.startswith("/") and line not in attributes.splitlines()]
            if missing and "merge=union" in attributes:
                edits.append(plan.write(f"{home}.gitattributes", "\n".join([attributes.rstrip(), *missing, ""])))
        plan.add("create", "they go with the pages", edits, rests_on=[])

    def _profile(self) -> Sections:
        sections = profile.by_heading(profile.lines(self._known, project=None))
        return [
            (as_text(heading), [lines.of_thought(self._plan, line.told) for line in some])
            for heading, some in sections.items()
        ]

    def _agenda(self) -> Sections:
        sections = {agenda.COMING: agenda.coming(self._known), agenda.OPEN: agenda.still_open(self._known)}
        return [
            (heading, [self._item(item) for item in items if item.note.kind is not kinds.AGENDA])
            for heading, items in sections.items()
        ]

    def _item(self, item: Item) -> Entry:
        is_thought = item.note.row in self._known.thought_rows and item not in self._known.items_in_notes
        key = item.note.id if is_thought else item.key
        return lines.sourced(self._plan, key, agenda.line_of(item), item.note.path, "source" if is_thought else "")

    def _home(self, paths: Mapping[NoteKind, str], entities: Mapping[Entity, str]) -> Sections:
        plan, by_kind = self._plan, defaultdict(list)
        for entity in sorted(entities, key=lambda entity: (-len(entity.named_in), entity.name))[: 4 * _MOST_LISTED]:
            by_kind[entity.kind].append(entity)
        listed = [
            (heading, [self._link(entities[one], one.tie) for one in sorted(by_kind[kind], key=lambda one: one.name)])
            for kind, heading in _ENTITY_HEADINGS.items()
        ]
        topics = [topic for topic in lookup.notes_of_kind(self._sql, kinds.TOPIC) if self._known.is_theirs(topic)]
        start = [
            self._link(paths[kind], what)
            for kind, what in ((kinds.PROFILE, "what your agent always knows"), (kinds.AGENDA, "plans and open tasks"))
            if kind in paths
        ]
        if plan.text(plan.vault.home + _VIEWS):
            start.append(Entry("views", f"- [[{_VIEWS}]]: every thought as a table, in Obsidian"))
        if waiting := reports.open_questions(plan):
            review = links.wikilink(reports.review_path(plan.vault).removesuffix(".md"), label="Review")
            start.append(Entry("review", f"- {review}: {waiting} waiting for your answer"))
        return [
            ("Start here", start),
            *listed,
            ("Topics", [self._link(topic.path) for topic in topics]),
            ("Learned lately", [lines.of_thought(plan, told) for told in self._known.thoughts[: -_LATELY - 1 : -1]]),
        ]

    def _link(self, path: str, what: str = "") -> Entry:
        return Entry(digest("link", path), f"- {self._plan.link_to(path)}{': ' if what else ''}{as_text(what)}")
