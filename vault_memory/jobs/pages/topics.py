"""A topic note of links for each theme, so that browsing and a graph view make sense."""

import itertools
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator

from vault_memory.changes.plan import Plan
from vault_memory.index import edges, lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.jobs.pages import rewritten
from vault_memory.jobs.pages.themes import (
    Graph,
    Labels,
    Words,
    communities,
    label_of,
    name_of,
    naming_labels,
    naming_words,
)
from vault_memory.policy import combining
from vault_memory.storage.database import Sql
from vault_memory.text.digest import digest
from vault_memory.text.lexicon import singular
from vault_memory.vault import kinds, ledger, links, names
from vault_memory.vault.document import FLAGS
from vault_memory.vault.frontmatter import Value

_LEAST_NOTES = 3
_MAX_TOPICS = 40
_MAX_LINKS = 60
_CLOSE_TO_CORE = 0.5
_WEAKEST_EDGE = 0.1
_LINK_WEIGHT = 0.5
_TAG_WEIGHT = 0.3
_TAGGED_TOGETHER = 40  # a tag on more notes than this is a kind of note, not a theme


def plan_topics(plan: Plan, least_similarity: float) -> None:
    owners = plan.workspace.settings.owners
    with plan.workspace.index.read() as sql:
        inputs = combining.JobInputs(sql, plan.workspace.settings)
        notes = [
            row
            for row in lookup.all_notes(sql)
            if inputs.may_draw_on(row) and combining.may_name_topic(row, owners) and not names.is_template(row.path)
        ]
        graph = _graph(sql, notes, least_similarity)
        words = {at: naming_words(_subject(sql, notes[at])) for at in graph}
        labels = _labels(sql, notes)
        entities = _entity_names(sql, notes)
        existing = {
            topic: {link.target for link in lookup.links_from(sql, [topic.row])}
            for topic in lookup.notes_of_kind(sql, kinds.TOPIC)
        }
        relinked = {topic for topic in existing if _is_relinked_by_hand(plan, sql, topic)}
    made = ledger.read(plan.vault)
    themes = (theme for theme in _themes(graph, words, labels) if links.name_key(theme[0]) not in entities)
    listed: list[set[int]] = []
    for name, theme in itertools.islice(themes, _MAX_TOPICS):
        members, key = [notes[at] for at in theme[:_MAX_LINKS]], digest("topic", name.lower())
        listed.append({row.row for row in members})
        if topic := _same_theme(existing, name, listed[-1]):
            del existing[topic]
            if topic.status in ("", "decayed") and topic not in relinked:
                edits = rewritten(plan, [topic], _values(topic.title, members), _body(plan, members, len(theme)))
                plan.add("update", "its theme's notes have changed", edits, rests_on=[topic, *members])
        elif key not in made:
            made.add(key)  # in the ledger, so a topic that is deleted stays deleted
            body = _body(plan, members, len(theme))
            created = plan.create(kinds.TOPIC, f"{name} (topic)", {"id": key, **_values(name, members)}, body)
            plan.add("create", f"a theme of {len(theme)} notes", [created], rests_on=members, ledger=[key])
    for topic, linked in existing.items():
        if topic.generated and not topic.status and graph and topic not in relinked:
            _keep_or_archive(plan, topic, [notes[at] for at in graph if notes[at].row in linked], listed)


def _keep_or_archive(plan: Plan, topic: NoteRow, members: list[NoteRow], listed: list[set[int]]) -> None:
    """For a topic that was not found again. A few new notes can shift the groups, and that alone ends no topic."""
    rows = {row.row for row in members}
    if len(members) >= _LEAST_NOTES and not any(rows <= other for other in listed):
        edits = rewritten(plan, [topic], _values(topic.title, members), _body(plan, members, len(members)))
        plan.add("update", "its theme's notes have changed", edits, rests_on=[topic, *members])
    else:
        edit = plan.archive(topic.path, {"status": "decayed"})
        plan.add("archive", "its notes no longer form a theme", [edit], rests_on=[topic])


def _entity_names(sql: Sql, notes: list[NoteRow]) -> set[str]:
    """Their notes gather their thoughts already, whether we wrote them or the user did."""
    thoughts = [row.row for row in notes if row.origin == kinds.EXTRACTED.origin]
    linked = [links.stem(f"{link.written}.md") for link in lookup.links_from(sql, thoughts, "link")]
    return set(map(links.name_key, [*linked, *(page.title for page in lookup.notes_of_kind(sql, kinds.ENTITY))]))


def _graph(sql: Sql, notes: list[NoteRow], least: float) -> Graph:
    """Nodes are positions in `notes`, which unlike row ids are the same after a rebuild."""
    position = {row.row: at for at, row in enumerate(notes)}
    ties = [(a, b, _WEAKEST_EDGE + similarity - least) for a, b, similarity in edges.around(sql, None, least)]
    written = lookup.linked_pairs(sql).tolist()
    fan = Counter(a for a, _ in written)
    ties += [(a, b, _LINK_WEIGHT / fan[a] ** 0.5) for a, b in written]
    tagged = defaultdict(list)
    for row in notes:
        for tag in set(row.tags) - {"pinned", "shared"}:
            tagged[tag].append(row.row)
    for rows in tagged.values():
        if len(rows) <= _TAGGED_TOGETHER:
            ties += [(a, b, _TAG_WEIGHT / len(rows)) for a in rows for b in rows if a != b]
    graph: Graph = defaultdict(lambda: defaultdict(float))
    for a, b, weight in sorted(
        (position[a], position[b], weight) for a, b, weight in ties if a in position and b in position
    ):
        graph[a][b] += weight
        graph[b][a] += weight
    return graph


def _subject(sql: Sql, row: NoteRow) -> str:
    """Its tags and the name that a person gave it. Our own names only repeat the text, so that is used instead."""
    return " ".join(
        [*row.tags, lookup.passages_of(sql, row.row)[0].text if row.origin else f"{links.stem(row.path)} {row.title}"]
    )


def _labels(sql: Sql, notes: list[NoteRow]) -> Labels:
    """What a person has filed each note under: the notes that it links to, its tags and its folder."""
    found = {row.row: [tag.rpartition("/")[2] for tag in row.tags if tag not in FLAGS] for row in notes}
    for link in lookup.links_from(sql, found, "link"):
        found[link.note].append(links.stem(f"{link.written}.md"))
    for row in (row for row in notes if not row.origin):
        found[row.row] += [links.stem(row.path), *posixpath.dirname(row.path).split("/")[-1:]]
    return {at: naming_labels(found[row.row]) for at, row in enumerate(notes)}


def _themes(graph: Graph, words: Words, labels: Labels) -> Iterator[tuple[str, list[int]]]:
    """Largest first, each with its most central notes first. Notes that are only loosely in a theme are left out."""
    in_vault, taken = Counter(word for own in words.values() for word in own), {""}
    labelled = Counter(label for own in labels.values() for label in own)
    for group in communities(graph):
        name, core = label_of({at: labels[at] for at in group}, labelled)
        if singular(name.lower()) in taken:
            name, core = name_of({at: words[at] for at in group}, in_vault, len(words))
        pull = {at: round(sum(weight for other, weight in graph[at].items() if other in core), 6) for at in group}
        theme = sorted(
            (at for at in group if at in core or pull[at] >= _CLOSE_TO_CORE), key=lambda at: (at not in core, -pull[at])
        )
        if singular(name.lower()) not in taken and len(theme) >= _LEAST_NOTES:
            taken.add(singular(name.lower()))
            yield name, theme


def _same_theme(existing: dict[NoteRow, set[int]], name: str, rows: set[int]) -> NoteRow | None:
    """The topic that this theme has already, if any. It keeps its name as it grows, so that links to it hold."""
    alike = [
        topic
        for topic, linked in existing.items()
        if topic.title == name or 2 * len(linked & rows) >= len(linked | rows)
    ]
    return max(alike, key=lambda topic: (topic.title == name, not topic.status), default=None)


def _is_relinked_by_hand(plan: Plan, sql: Sql, topic: NoteRow) -> bool:
    """The checksum overlooks where links lead. One that left a note which still has its name followed no rename."""
    document = plan.document(topic.path)
    left = set(document.get("basis").split()) - {_name_hash(f"{link.target}.md") for link in document.links}
    return bool(left) and not document.merged_by_git and any(_name_hash(path) in left for _, path in lookup.paths(sql))


def _name_hash(path: str) -> str:
    return digest(links.name_key(links.stem(path)), length=6)


def _values(name: str, members: list[NoteRow]) -> dict[str, Value]:
    return {"type": "topic", "title": name, "basis": " ".join(sorted(_name_hash(row.path) for row in members))}


def _body(plan: Plan, members: list[NoteRow], size: int) -> str:
    by_name = sorted(members, key=lambda row: links.name_key(links.stem(row.path)))
    body = "\n".join(f"- {plan.link_to(row.path)}" for row in by_name)
    return f"{body}\n\nThese are the most central of {size} notes." if size > len(members) else body
