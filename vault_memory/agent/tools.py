"""What each tool does. Results are small, since a model pays for every token of them."""

from dataclasses import dataclass, replace
from typing import Any

from vault_memory.agent.ask import ask
from vault_memory.agent.keeping import Keeping
from vault_memory.agent.schemas import PREFIX, checked_arguments
from vault_memory.core import limits
from vault_memory.core.errors import InputError
from vault_memory.core.results import Hit, Note, plain
from vault_memory.edits import task_handoffs
from vault_memory.edits.archive import archive
from vault_memory.edits.erase import erase
from vault_memory.edits.inputs import attachable, checked_time
from vault_memory.edits.properties import parse_assignments
from vault_memory.edits.remember import Thought, remember
from vault_memory.edits.update import Revision, update
from vault_memory.jobs.pages.upkeep import follow_change
from vault_memory.policy import seeing
from vault_memory.policy.people import Viewer
from vault_memory.recall import graph, reading
from vault_memory.recall.filters import parse_filters
from vault_memory.recall.request import request_for
from vault_memory.recall.search import search
from vault_memory.runtime.engine import Engine
from vault_memory.runtime.status import status
from vault_memory.storage.database import healing
from vault_memory.text import times
from vault_memory.text.attribution import said_by
from vault_memory.text.withholding import Forgotten
from vault_memory.text.words import shortened
from vault_memory.vault.markdown import without_embeds

Result = dict[str, Any]
_WRITTEN = ("text", "title", "append", "attachment", "name")
_WRITTEN_LISTS = ("tags", "add_tags", "set")
_HIT_CHARS = 1000
_PAGE_CHARS = 8000
_SEARCH_SECONDS = 20.0
_ANSWER_YOURSELF = "Memory has no LLM for this. Answer from these records; if they do not hold the answer, say so."


def _date(dated: Hit | Note) -> str:
    return f"{dated.at:%Y-%m-%d}" + (" (a guess)" if dated.is_date_guessed else "")


def _listed(note: Note) -> Result:
    if not note.id:
        return {"name": note.title, "status": note.status}
    shown = {"id": note.id, "date": _date(note), "type": note.type, "path": note.path, "text": note.text}
    whose = f"guest {note.guest}" if note.guest else ""
    optional = {"from": whose, "holds": note.others, "tags": note.tags, "status": note.status}
    return shown | {key: item for key, item in optional.items() if item}


def _found(hit: Hit) -> Result:
    who = said_by(hit.role, hit.speaker, hit.guest) or hit.path or f"{hit.type} note"
    shown = {"id": hit.id, "date": _date(hit), "from": who, "text": shortened(hit.text, _HIT_CHARS)}
    return shown | {key: item for key, item in (("holds", hit.others), ("status", hit.status)) if item}


@dataclass(frozen=True)
class Tools:
    engine: Engine
    viewer: Viewer
    can_write: bool
    keeping: Keeping

    def call(self, name: str, arguments: object) -> Result:
        given = checked_arguments(name, arguments)
        verb = name.removeprefix(PREFIX)
        writes_text = verb in ("remember", "update") or (verb == "handoff" and "text" in given)
        if (writes_text or verb == "forget") and not self.can_write:
            raise InputError("memory can be searched but not changed from a scheduled or delegated run")
        if writes_text:
            self.keeping.require_on_the_record()
            given = self._masked(given)
        result: Result = getattr(self, f"_{verb}")(**given)
        return result

    def _masked(self, arguments: Result) -> Result:
        texts = {key: self.keeping.masked(arguments[key]) for key in _WRITTEN if key in arguments}
        tags = {key: list(map(self.keeping.masked, arguments[key])) for key in _WRITTEN_LISTS if key in arguments}
        items = {"items": list(map(self._masked, arguments["items"]))} if "items" in arguments else {}
        return arguments | texts | tags | items

    @healing
    def _search(
        self,
        query: str,
        queries: list[str] | None = None,
        limit: int = 8,
        deep: bool = False,
        history: bool = False,
        **filters: Any,
    ) -> Result:
        if not query.strip():
            raise InputError("query must not be empty; use vault_memory_list to browse")
        now = times.now()
        request = request_for(now, filters, viewer=self.viewer, history=history, seconds=_SEARCH_SECONDS)
        request = replace(request, is_private=self.keeping.is_private)
        hits = search(self.engine.sources, [query, *(queries or ())], request, limit, deep)
        self.engine.state.record_use([hit.id for hit in hits[:1] if hit.type != "message"], now.timestamp())
        trouble = self.engine.state.troubles().get("model")
        result: Result = {"results": list(map(_found, hits))}
        if hits and not any(hit.is_close for hit in hits):
            result["hint"] = "Nothing matched closely; these are only the nearest."
        return result | ({"warning": trouble} if trouble else {})

    @healing
    def _ask(self, question: str) -> Result:
        """With no memory LLM, or a question that may not go to it, the agent is left to draw the answer itself."""
        if not question.strip():
            raise InputError("question must not be empty")
        if not self.engine.llm or self.keeping.is_off_the_record:
            return {"answer": None, "hint": _ANSWER_YOURSELF} | self._search(question)
        request = request_for(times.now(), {}, viewer=self.viewer, unasked=True, seconds=_SEARCH_SECONDS)
        answer = ask(
            self.engine.sources, self.engine.llm, question, replace(request, is_private=self.keeping.is_private)
        )
        return {"answer": answer.text, "sources": [{"number": at} | _found(hit) for at, hit in answer.sources.items()]}

    def _handoff(self, name: str | None = None, text: str | None = None) -> Result:
        workspace = self.engine.workspace
        if name is None and text is not None:
            raise InputError("give the name to save it under")
        if name is None:
            saved = task_handoffs.listed(workspace, self.viewer)
            return {"handoffs": [{"name": one.title, "id": one.id, "date": f"{one.at:%Y-%m-%d}"} for one in saved]}
        if text is None:
            return _listed(task_handoffs.read(workspace, name, self.viewer))
        note = task_handoffs.save(workspace, name, text, self.viewer)
        return {"saved": {"id": note.id, "path": note.path}}

    def _read(self, id: str, page: int = 1) -> Result:
        note = reading.read(self.engine.index, self.engine.vault, id, self.viewer, times.now(), unwritten=True)
        pages = max(-(-len(note.text) // _PAGE_CHARS), 1)
        if page > pages:
            raise InputError(f"page must be from 1 to {pages}")
        related = {"links": note.links, "backlinks": note.backlinks, "history": note.history}
        text = note.text[(page - 1) * _PAGE_CHARS : page * _PAGE_CHARS]
        result = _listed(note) | {"text": text, "page": page, "pages": pages, "version": note.version}
        return result | {name: [_listed(other) for other in notes[:25]] for name, notes in related.items() if page == 1}

    def _remember(self, items: list[Result] | None = None, **single: Any) -> Result:
        if bool(items) == bool(single) or (single and "text" not in single):
            raise InputError("give text for one note, or items for several, but not both")
        given = items or [single]
        notes = remember(
            self.engine.workspace, [self._thought(**item) for item in given], self.viewer, self.keeping.cite
        )
        return {"saved": [{"id": note.id, "path": note.path} for note in notes]}

    def _thought(self, text: str, expires: str | None = None, file: str | None = None, **rest: Any) -> Thought:
        if file is not None:
            if "attachment" in rest:
                raise InputError("give file or attachment, not both")
            attached = attachable(self.engine.workspace, file, self.viewer)
            tags = [*rest.get("tags", ()), *(["private"] if attached.is_private else [])]
            rest |= {"attachment": attached.text, "attached_from": attached.note, "tags": tags}
        rest["confidence"] = self.keeping.confidence_in(text)
        return Thought(without_embeds(text), expires=checked_time(expires, "expires"), **rest)

    def _update(self, id: str, **changes: Any) -> Result:
        changes |= {key: without_embeds(changes[key]) for key in ("text", "append") if key in changes}
        if written := " ".join(changes[key] for key in ("text", "append") if key in changes):
            changes["confidence"] = self.keeping.confidence_in(written)
        if assignments := changes.pop("set", None):
            changes["properties"] = parse_assignments(assignments)
        note = update(self.engine.workspace, id, Revision(**changes), self.viewer, by_agent=True)
        return {"updated": {"id": note.id, "path": note.path, "version": note.version}}

    def _forget(
        self, id: str | None = None, ids: list[str] | None = None, hard: bool = False, pause_capture: bool | None = None
    ) -> Result:
        references = [*([] if id is None else [id]), *(ids or ())]
        if not references and pause_capture is None:
            raise InputError("give id, or ids for several, or pause_capture")
        limits.within(limits.BATCH_NOTES, len(references), "ids in one call")
        result: Result = {}
        if references:
            said = reading.opening_words(self.engine.index, references, self.viewer)
            result = self._archive_or_erase(references, hard)
            follow_change(self.engine.workspace)
            self.keeping.note_forgotten(Forgotten(said, is_erased=hard))
        if pause_capture is not None:
            self.keeping.set_paused(pause_capture, self.viewer)
            result["capture"] = "paused" if pause_capture else "on"
        return result

    def _archive_or_erase(self, references: list[str], hard: bool) -> Result:
        if not hard:
            archive(self.engine.workspace, references, self.viewer)
            return {"archived": references}
        report = erase(self.engine.workspace, references, None, self.viewer, dry_run=False, by_agent=True)
        if not seeing.may_see_files(self.viewer):
            return {"erased": references, "notices": report.notices[-1:]}
        return {
            "erased": references,
            "files_changed": sum(len(change.paths) for change in report.changes),
            "notices": report.notices[-10:],
        }

    @healing
    def _list(
        self, topics: bool = False, topic: str | None = None, limit: int = 20, history: bool = False, **filters: Any
    ) -> Result:
        now = times.now()
        if topics:
            return {
                kind: dict(list(counts.items())[:limit])
                for kind, counts in graph.topics(self.engine.index, self.viewer, now).items()
            }
        notes = reading.recent(self.engine.index, self.viewer, now, parse_filters(filters, now), limit, history, topic)
        return {"notes": [_listed(note) for note in notes]}

    def _status(self) -> Result:
        found = status(self.engine)
        shown = dict(plain(found)) if seeing.may_see_files(self.viewer) else {"state": found.state}
        return shown | ({"capture": "paused"} if self.keeping.is_paused else {})
