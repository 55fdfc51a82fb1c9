"""A topic note of links for each theme, so that browsing and a graph view make sense."""

from collections import Counter, defaultdict

from vault_memory.changes.plan import Plan
from vault_memory.index import edges, lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.jobs.derived import is_input
from vault_memory.jobs.think.themes import Graph, communities, name_of, naming_words
from vault_memory.recall.scope import viewer_at
from vault_memory.sidecar import Sql
from vault_memory.text.digest import digest
from vault_memory.vault import ledger, links, note
from vault_memory.vault.frontmatter import Value

_LEAST_NOTES = 3
_MAX_TOPICS = 40
_MAX_LINKS = 60
_LINK_WEIGHT = 0.5
_TAG_WEIGHT = 0.3
_TAGGED_TOGETHER = 40  # a tag on more notes than this is a kind of note, not a theme


def plan_topics(plan: Plan) -> None:
    engine = plan.engine
    with engine.index.database.read() as sql:
        # A topic's name is in the system block, so it is made only from what the owner's chats are shown anyway.
        notes = [
            row for row in lookup.all_notes(sql)
            if is_input(row) and not row.private and viewer_at(row.place, engine.settings.owners).sees_everything
        ]  # fmt: skip
        graph = _graph(sql, notes, engine.profile.related)
        words = {
            at: naming_words(
                " ".join([*notes[at].tags, notes[at].title, lookup.passages_of(sql, notes[at].row)[0].text])
            )
            for at in graph
        }
        existing = {
            topic: {link.target for link in lookup.links_from(sql, [topic.row])}
            for topic in lookup.notes_from(sql, "topic")
        }
    in_vault, made = Counter(word for own in words.values() for word in own), ledger.read(engine.vault)
    for theme in [theme for theme in communities(graph) if len(theme) >= _LEAST_NOTES][:_MAX_TOPICS]:
        inside = set(theme)
        central = sorted(
            theme, key=lambda at: -round(sum(weight for other, weight in graph[at].items() if other in inside), 6)
        )
        members = [notes[at] for at in sorted(central[:_MAX_LINKS])]
        if topic := _same_theme(existing, {notes[at].row for at in theme}):
            del existing[topic]
            _plan_update(plan, topic, members, len(theme))
        elif (name := name_of((words[at] for at in theme), in_vault, len(words))) and (
            key := digest("topic", name.lower())
        ) not in made:
            made.add(key)  # in the ledger, so a topic that is deleted stays deleted
            created = plan.create("topics", f"{name} (topic)", _values(key, name), _body(plan, members, len(theme)))
            plan.add("create", f"a theme of {len(theme)} notes", [created], ledger=[key])
    for topic in existing:
        if topic.generated and not topic.status and graph:
            plan.add("archive", "its notes no longer form a theme", [plan.archive(topic.path, {"status": "decayed"})])


def _graph(sql: Sql, notes: list[NoteRow], least: float) -> Graph:
    """Nodes are positions in `notes`, which unlike row ids are the same after a rebuild."""
    position = {row.row: at for at, row in enumerate(notes)}
    ties = [(a, b, 0.1 + similarity - least) for a, b, similarity in edges.around(sql, None, least)]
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


def _same_theme(existing: dict[NoteRow, set[int]], rows: set[int]) -> NoteRow | None:
    overlaps = {
        topic: len(linked & rows)
        for topic, linked in existing.items()
        if 2 * len(linked & rows) >= min(len(linked), len(rows)) > 0
    }
    return max(overlaps, key=lambda topic: (not topic.status, overlaps[topic]), default=None)


def _values(identity: str, name: str) -> dict[str, Value]:
    return {"id": identity, "type": "topic", "title": name, "origin": "topic"}


def _body(plan: Plan, members: list[NoteRow], size: int) -> str:
    lines = [
        f"- {plan.link_to(row.path)}" for row in sorted(members, key=lambda row: links.name_key(links.stem(row.path)))
    ]
    return "\n".join([*lines, *[f"\nThese are the most central of {size} notes."] * (size > len(members))])


def _plan_update(plan: Plan, topic: NoteRow, members: list[NoteRow], size: int) -> None:
    document = plan.document(topic.path)
    if (document.generated or document.merged_by_git) and topic.status in ("", "decayed"):
        edits = [plan.write(topic.path, note.compose(_values(topic.id, topic.title), _body(plan, members, size)))]
        if topic.status:
            edits.append(plan.unarchive(topic.path, {}))
        plan.add("update", "its theme's notes have changed", edits)
