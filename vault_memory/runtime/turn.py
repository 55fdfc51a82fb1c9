"""One turn, step by step. `capture` runs in the caller's thread, and the worker runs `AfterTurn.steps`."""

import time
from collections.abc import Callable, Sequence
from threading import Event

from vault_memory.changes.run import Run
from vault_memory.core.errors import BusyError
from vault_memory.core.place import Place
from vault_memory.index import embedding, lookup
from vault_memory.jobs import reports
from vault_memory.jobs.extract import Manner, extract
from vault_memory.jobs.extract.waiting import waiting_conversations
from vault_memory.jobs.pages.upkeep import PAGES, accept_corrections, update_pages
from vault_memory.jobs.sleep import is_due, sleep
from vault_memory.jobs.think import THINKING, think
from vault_memory.runtime.engine import Engine
from vault_memory.text import times
from vault_memory.text.mentions import Mention
from vault_memory.text.words import storable
from vault_memory.vault import kinds, ledger, pauses
from vault_memory.vault.capture import note_id
from vault_memory.vault.conversation import Message
from vault_memory.vault.intake import checked_conversation_id

SLEEPING = "sleeping"
SWEEP_SECONDS = 300.0  # file events can be lost
_SLEEP_RETRY_SECONDS = 3600.0
_PROFILE = "profile followed"


def capture(
    engine: Engine,
    conversation_id: str,
    messages: Sequence[Message],
    place: Place,
    parent: str = "",
    is_withheld: bool = False,
) -> int:
    """Returns how many messages were new, once they are on disk."""
    engine.workspace.require_writable()
    conversation = note_id(checked_conversation_id(conversation_id), place)
    intake = engine.intakes.of(conversation, note_id(parent, place))
    kept = intake.kept(list(messages))  # 1. Leave out what is not to be kept
    if is_withheld or pauses.holding(engine.vault, conversation_id, parent):
        with engine.vault.writing():  # or an import of the host's transcript would bring them in
            keys = [ledger.erased_key(conversation, storable(said.text)) for said in kept]
            ledger.add(engine.vault, [*keys, *(ledger.withheld_key(said.id) for said in kept if said.id)])
        return 0
    paths = engine.recorder.record(conversation_id, kept, place, parent)  # 2. Append
    engine.index.touch(paths)  # 3. Wake the worker
    return len(paths)


def catch_up_briefly(engine: Engine) -> None:
    """Steps 4 to 6 as far as they cost no LLM call, for a conversation that starts with no worker running."""
    engine.index.refresh()
    is_free = engine.settings.extract and not (engine.settings.read_only or engine.llm)
    if is_free and waiting_conversations(engine.workspace):
        run = Run(engine.workspace, "extract")
        update_pages(run, extract(run, engine.sources, None))
    follow_profile(engine)


def has_work_left(engine: Engine) -> bool:
    """By the index as it stands."""
    with engine.index.read() as sql:
        lacks_vectors = engine.index.uses_vectors and embedding.is_behind(sql, engine.models.name)
    is_unread = engine.settings.extract and waiting_conversations(engine.workspace)
    return bool(lacks_vectors or is_unread or is_due(engine.settings, engine.state))


def follow_profile(engine: Engine) -> None:
    """Corrects the thoughts whose lines have been reworded in the profile, and confirms those ticked in Review."""
    engine.index.refresh()
    with engine.index.read() as sql:
        edited = "".join(page.hash.hex() for page in lookup.notes_of_kind(sql, kinds.PROFILE) if page.recalled)
    edited += _version_of_review(engine)
    if edited and edited != engine.state.cursors.get(_PROFILE) and not engine.settings.read_only:
        accept_corrections(engine.workspace)
        engine.state.cursors.update({_PROFILE: edited})


def _version_of_review(engine: Engine) -> str:
    review = engine.vault.root / reports.review_path(engine.vault)
    return str(review.stat().st_mtime_ns) if review.exists() else ""


class AfterTurn:
    """Each step goes by what is on disk, so one that is missed is caught up later. Once `stopping`, none takes long.

    A step returns False if it had to leave its work undone, so that an earlier failure stays in `status`.
    """

    def __init__(self, engine: Engine, stopping: Event) -> None:
        self._engine, self._stopping = engine, stopping
        self.think_wanted = False  # set at compression, which does not wait for `think_every`
        self._next_sweep = self._next_sleep = 0.0
        self._hints: dict[str, list[Mention]] = {}
        self._paged: object = None
        # Each under the name that `status` gives its trouble.
        self.steps: dict[str, Callable[[], bool]] = {
            "indexing": self._index,  # 4. Index
            "extraction": self._extract,  # 5. Extract
            PAGES: self._update_pages,  # 6. Bring the pages up to date
            THINKING: self._think,  # 7. Think, every so many turns
            SLEEPING: self._sleep,  # 8. Sleep, when it is overdue
        }

    def _index(self) -> bool:
        sweep = time.monotonic() >= self._next_sweep
        self._engine.index.refresh(sweep)
        if sweep:
            self._next_sweep = time.monotonic() + SWEEP_SECONDS
            self._engine.workspace.remove_temporary_files()
        if not self._stopping.is_set():
            self._engine.index.scrub_if_wanted()
            self._engine.index.pack()
            self._engine.index.await_vectors(due=0)  # only starts on them
        return True

    def _extract(self) -> bool:
        engine, settings, llm = self._engine, self._engine.settings, self._engine.llm
        if not settings.extract or settings.read_only:
            return True
        if llm and (llm.resting or self._stopping.is_set()):
            return False
        manner = Manner(in_background=True, in_a_hurry=self._stopping.is_set())
        self._hints |= extract(Run(engine.workspace, "extract"), engine.sources, llm, manner)
        return True

    def _update_pages(self) -> bool:
        if not self._engine.settings.read_only and self._state_of_notes() != self._paged:
            update_pages(Run(self._engine.workspace, PAGES), self._hints)
            self._paged, self._hints = self._state_of_notes(), {}
        return False  # it keeps its own line in `status`

    def _state_of_notes(self) -> object:
        """A value that changes whenever the pages may have to."""
        with self._engine.index.read() as sql:
            changes = lookup.position(sql), lookup.notes_version(sql)
        return changes, times.now().date(), self._engine.settings, _version_of_review(self._engine)

    def _think(self) -> bool:
        engine, settings, turns = self._engine, self._engine.settings, self._engine.state.count("turns")
        if not settings.think_every or settings.read_only:
            return True
        due = self.think_wanted or turns - int(engine.state.cursors.get("think") or 0) >= settings.think_every
        if not due or self._stopping.is_set():
            return False
        self.think_wanted = False
        engine.state.cursors.update({"think": str(turns)})
        try:
            think(engine.workspace, engine.models, engine.llm, dry_run=False)
        except BusyError:
            self.think_wanted = True
            return False
        return True

    def _sleep(self) -> bool:
        engine = self._engine
        if not is_due(engine.settings, engine.state):
            return True
        if time.monotonic() <= self._next_sleep or self._stopping.is_set():
            return False
        self._next_sleep = time.monotonic() + _SLEEP_RETRY_SECONDS
        sleep(engine.workspace, engine.sources, engine.llm, dry_run=False)
        return True
