"""Memory: the public face of a vault. It wires the parts and holds no logic. See docs/python.md."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from vault_memory import importers
from vault_memory.agent.ask import Answer, ask
from vault_memory.agent.coding import CodingAgent
from vault_memory.agent.session import Session
from vault_memory.changes.run import Run
from vault_memory.changes.undo import undo
from vault_memory.core.errors import VaultMemoryError
from vault_memory.core.monitoring import monitored
from vault_memory.core.place import Place
from vault_memory.core.results import Explanation, Given, Hit, Imported, Note, Report
from vault_memory.edits import task_handoffs
from vault_memory.edits.archive import archive, pause, restore, resume
from vault_memory.edits.erase import erase
from vault_memory.edits.inputs import checked_label
from vault_memory.edits.remember import Thought, remember
from vault_memory.edits.update import Revision, update
from vault_memory.importers.jsonl import export
from vault_memory.importers.memory_servers import ChooseOwner
from vault_memory.index.calibration import Calibration, calibrate
from vault_memory.index.sync import Progress, SyncResult
from vault_memory.jobs import sleep as sleeping
from vault_memory.jobs.extract import Manner, extract
from vault_memory.jobs.integrity import Audit
from vault_memory.jobs.integrity import audit as auditing
from vault_memory.jobs.integrity.repair import repair
from vault_memory.jobs.pages.upkeep import PAGES, follow_change, update_pages
from vault_memory.jobs.think import think
from vault_memory.models.backends import Embedder
from vault_memory.models.endpoint import endpoint_from_environment
from vault_memory.models.llm import Chat
from vault_memory.policy.people import OWNER, Viewer
from vault_memory.recall import agenda, graph, profile, reading
from vault_memory.recall.context import Recall
from vault_memory.recall.filters import FilterValue, parse_filters
from vault_memory.recall.known import Known
from vault_memory.recall.lines import block_of
from vault_memory.recall.request import request_for
from vault_memory.recall.search import search
from vault_memory.runtime.engine import Engine
from vault_memory.runtime.status import Status, status
from vault_memory.runtime.turn import capture
from vault_memory.runtime.worker import Worker, tend_once
from vault_memory.storage.database import healing
from vault_memory.storage.journal import PastRun
from vault_memory.text import times
from vault_memory.vault.conversation import Message


def _several(ids: str | Sequence[str]) -> Sequence[str]:
    return ids if isinstance(ids, list | tuple) else [ids]  # type: ignore[list-item]


class Memory:
    """One vault, as its owner sees it. Safe to share between threads, and to open in several processes."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        create: bool | None = None,
        llm: Chat | None = None,
        embedder: Embedder | None = None,
        progress: Progress | None = None,
        keep_going: bool = False,
        **settings: object,
    ) -> None:
        chat = llm or endpoint_from_environment()
        self._parts = Engine(Path(path), settings, embedder, chat, keep_going, show_downloads=progress is not None)
        self._progress = progress
        self._worker: Worker | None = None
        self._pages_are_behind = False
        self._engine.open(create)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def _engine(self) -> Engine:
        return self._parts.if_open()

    @property
    def path(self) -> Path:
        return self._parts.vault.root

    @property
    def sleep_every_hours(self) -> int:
        """For a host with a scheduler of its own. 0 means never."""
        return sleeping.interval_hours(self._engine.settings)

    def load_model(self) -> None:
        """Downloads and loads the embedding model now instead of at first use. A failure shows in `status`."""
        self._engine.index.load_model(wait=3600)

    def choose_model(self, name: str) -> None:
        """Writes `embedding_model` into the vault's settings. The next `sync` embeds everything with it."""
        self._engine.configure({"embedding_model": name})

    def settings(self) -> dict[str, Any]:
        """Those in force, by name."""
        return asdict(self._engine.settings)

    def configure(self, **settings: object) -> None:
        """Writes these into the vault's settings file, and leaves the rest of it as it is."""
        self._engine.configure(settings)

    def calibrate(self, dry_run: bool = False) -> Calibration:
        """Measures the embedding model's similarity thresholds, and keeps them for every vault on this machine."""
        return calibrate(self._engine.models, dry_run)

    @property
    def model_trouble(self) -> str:
        """Why the embedding model failed when this Memory last used it, or an empty text."""
        return self._parts.model_trouble

    def report_trouble(self, part: str, trouble: str) -> None:
        """For a host that catches our errors: shows one in `status` or, with an empty text, clears it."""
        self._parts.state.report(part, trouble)

    def start(self) -> None:
        """Until closed: watches the files, and indexes, extracts, thinks and sleeps in the background."""
        self._worker = self._worker or Worker(self._engine)

    def tend(self) -> None:
        """Does once what `start` does in the background. A step that fails shows in `status`."""
        tend_once(self._engine)

    def close(self) -> None:
        if self._worker:
            self._worker.stop()
        elif self._pages_are_behind:  # not after each note, which would make a loop of them slow
            self._pages_are_behind = False
            try:
                follow_change(self._engine.workspace)
            except VaultMemoryError as error:
                self.report_trouble(PAGES, str(error))
        self._parts.close()

    def session(
        self,
        conversation_id: str,
        place: Place | None = None,
        *,
        can_write: bool = True,
        parent: str = "",
        user_name: str = "",
    ) -> Session:
        """An agent's view for one conversation, with privacy by `place`."""
        return Session(self._engine, conversation_id, place or Place(), can_write, parent, user_name, self._wake_worker)

    def coding_agent(self, name: str, on_tools: str = "") -> CodingAgent:
        """What `hook` and `mcp --agent` serve `claude-code` or `codex` with."""
        return CodingAgent(self._engine, name, on_tools)

    def _wake_worker(self, to_think: bool) -> None:
        if self._worker:
            self._worker.wake(to_think)

    @monitored("remember")
    def remember(
        self,
        text: str,
        title: str | None = None,
        type: str = "fact",
        tags: Sequence[str] = (),
        at: datetime | None = None,
        *,
        domain: str | None = None,
        expires: datetime | None = None,
        replaces: str | None = None,
        attachment: str | None = None,
    ) -> Note:
        thought = Thought(text, title, type, tags, at, domain, expires, replaces, attachment)
        self._pages_are_behind = True
        return remember(self._engine.workspace, [thought], OWNER)[0]

    @monitored("capture")
    def record(self, conversation_id: str, messages: Sequence[Message], place: Place | None = None) -> int:
        """Appends the messages durably, and returns how many were new."""
        return capture(self._engine, conversation_id, messages, place or Place())

    def save_handoff(self, name: str, text: str, project: str = "") -> Note:
        """Keeps where a task stands, word for word, in place of what was saved under that name."""
        return task_handoffs.save(self._engine.workspace, name, text, Viewer(Place(project=project)))

    def handoff(self, name: str, project: str = "") -> Note:
        return task_handoffs.read(self._engine.workspace, name, Viewer(Place(project=project)))

    def handoffs(self) -> list[Note]:
        return task_handoffs.listed(self._engine.workspace, OWNER)

    def pause(self, conversation: str | None = None) -> str:
        """Stops saving a conversation, by default the latest. Returns its id."""
        return pause(self._engine.workspace, conversation)

    def resume(self, conversation: str | None = None) -> str:
        return resume(self._engine.workspace, conversation)

    def update(
        self,
        id: str,
        text: str | None = None,
        *,
        old_text: str | None = None,
        append: str | None = None,
        tags: Sequence[str] | None = None,
        type: str | None = None,
        pinned: bool | None = None,
        version: str | None = None,
        properties: Mapping[str, Any] | None = None,
        add_tags: Sequence[str] | None = None,
        remove_tags: Sequence[str] | None = None,
    ) -> Note:
        """Among `properties`, None takes one away."""
        self._pages_are_behind = True
        revision = Revision(
            text, old_text, append, tags, type, pinned, version, None, properties, add_tags, remove_tags
        )
        return update(self._engine.workspace, id, revision, OWNER)

    def forget(self, id: str | Sequence[str], hard: bool = False, *, dry_run: bool = False) -> Report:
        """Archives, or with `hard` erases for good."""
        if hard:
            return self._with_pages(erase(self._engine.workspace, _several(id), None, OWNER, dry_run))
        return self._with_pages(archive(self._engine.workspace, _several(id), OWNER, dry_run))

    def forget_matching(self, phrase: str, *, confirm: bool = False) -> Report:
        """Erases every sentence that holds the phrase. Without `confirm` it only previews."""
        return self._with_pages(erase(self._engine.workspace, [], phrase, OWNER, dry_run=not confirm))

    def restore(self, id: str | Sequence[str]) -> Report:
        return self._with_pages(restore(self._engine.workspace, _several(id), OWNER))

    def _with_pages(self, report: Report) -> Report:
        if report.changes and not report.dry_run:
            follow_change(self._engine.workspace)
        return report

    @monitored("indexing")
    @healing
    def sync(self) -> SyncResult:
        """Returns once keywords and vectors match the files."""
        result = self._engine.index.sync(self._progress)
        self._engine.workspace.remove_temporary_files()
        return result

    @healing
    def rebuild(self) -> SyncResult:
        with self._engine.workspace.exclusive(wait=60):
            return self._engine.workspace.rebuild_index(self._progress)

    @monitored("search")
    @healing
    def search(
        self,
        query: str | Sequence[str],
        limit: int = 10,
        now: datetime | None = None,
        deep: bool = False,
        *,
        history: bool = False,
        **filters: FilterValue,
    ) -> list[Hit]:
        return search(self._engine.sources, query, request_for(now, filters, history=history), limit, deep)

    @monitored("recall")
    @healing
    def context(self, query: str, now: datetime | None = None, **filters: FilterValue) -> str:
        """What an agent is given before it replies; empty when nothing is relevant."""
        request = request_for(now, filters, unasked=True, await_appended=False)
        lines = Recall(self._engine.sources, request).lines(query)
        self._engine.state.record_use((note for line in lines for note in line.notes), request.now.timestamp())
        return block_of(lines)

    @healing
    def explain(self, query: str, now: datetime | None = None, **filters: FilterValue) -> Explanation:
        """As `context`, with why each item was shown or held back."""
        return Recall(self._engine.sources, request_for(now, filters, unasked=True)).explanation(query)

    @healing
    def given(self, turns: int = 5) -> list[Given]:
        """What was recalled for the agent in the last turns of all sessions."""
        return reading.given(self._engine.index, self._engine.state, turns)

    @healing
    def ask(self, question: str, now: datetime | None = None) -> Answer:
        return ask(self._engine.sources, self._engine.llm, question, request_for(now, {}, unasked=True))

    @healing
    def profile(self, project: str | None = None) -> str:
        """What the agent always knows of the owner, as Markdown, with that project's rules."""
        with self._engine.index.current() as view:
            return profile.as_markdown(Known(view, OWNER, times.now()), checked_label(project, "project") or "")

    @healing
    def agenda(self, now: datetime | None = None, days: int = 30) -> str:
        """The plans of the next days and the open tasks, as Markdown."""
        with self._engine.index.current() as view:
            return agenda.as_markdown(Known(view, OWNER, request_for(now, {}).now), days)

    def read(self, id: str, *, unwritten: bool = False) -> Note:
        """With `unwritten`, a name that is only linked to gives an empty note with those backlinks."""
        return reading.read(self._engine.index, self._engine.vault, id, OWNER, times.now(), unwritten)

    @healing
    def recent(
        self, limit: int = 20, *, topic: str | None = None, history: bool = False, **filters: FilterValue
    ) -> list[Note]:
        now = times.now()
        return reading.recent(self._engine.index, OWNER, now, parse_filters(filters, now), limit, history, topic)

    @healing
    def topics(self) -> dict[str, dict[str, int]]:
        return graph.topics(self._engine.index, OWNER, times.now())

    @healing
    def graph(self, id: str, format: str = "mermaid", depth: int = 1) -> str:
        return graph.draw(self._engine.index, id, format, depth)

    @monitored("extraction")
    @healing
    def extract(self, dry_run: bool = False, *, again: bool = False) -> Report:
        """`again` also reads old conversations from their start. With an LLM, a dry run estimates the cost."""
        run = Run(self._engine.workspace, "extract", dry_run)
        hints = extract(run, self._engine.sources, self._engine.llm, Manner(again, progress=self._progress))
        update_pages(run, hints)
        return run.report

    @monitored("sleeping")
    @healing
    def sleep(self, dry_run: bool = False, *, if_due: bool = False) -> Report:
        engine = self._engine
        if if_due and not sleeping.is_due(engine.settings, engine.state):
            return Report("sleep", dry_run, notices=["sleep is not due"])
        return sleeping.sleep(engine.workspace, engine.sources, engine.llm, dry_run, self._progress)

    @monitored("thinking")
    @healing
    def think(self, dry_run: bool = False) -> Report:
        return think(self._engine.workspace, self._engine.models, self._engine.llm, dry_run, self._progress)

    def undo(self, run: int | None = None, dry_run: bool = False) -> Report:
        return self._with_pages(undo(self._engine.workspace, run, dry_run))

    def runs(self, limit: int = 20) -> list[PastRun]:
        return self._engine.state.journal.runs(limit)

    def audit(self, seconds: float = auditing.SECONDS, rows: int = auditing.ROWS) -> Audit:
        return auditing.audit(self._engine.workspace, self._engine.models, seconds, rows)

    @healing
    def repair(self, confirm: bool = False, actions: Sequence[str] = (), limit: int | None = None) -> Report:
        report = repair(self._engine.workspace, self._engine.models, confirm, _several(actions), limit, self._progress)
        return self._with_pages(report) if any(one.action == "settle-merge" for one in report.changes) else report

    def status(self) -> Status:
        return status(self._engine)

    @monitored("import")
    @healing
    def import_from(
        self, kind: str, path: str | os.PathLike[str], dry_run: bool = False, *, owner: str | ChooseOwner | None = None
    ) -> Imported:
        """`owner` is whose memories are the owner's, where a file has several people's. Default: the commonest."""
        engine, progress = self._engine, self._progress
        records = importers.records_in(kind, Path(path).expanduser(), owner, progress)
        return importers.import_from(
            engine.workspace, engine.sources, engine.llm, engine.recorder, records, Imported(kind, dry_run), progress
        )

    def export(self) -> Iterator[dict[str, Any]]:
        return export(self._engine.index, self._engine.vault)
