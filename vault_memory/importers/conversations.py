"""Writing imported conversations, so that no message is there twice: not from a second run, nor beside a hook's."""

from collections import Counter
from dataclasses import replace

from vault_memory.changes.plan import Plan
from vault_memory.changes.run import Run
from vault_memory.core.errors import InputError
from vault_memory.core.place import CODING_AGENTS
from vault_memory.core.results import Imported
from vault_memory.importers.records import ImportedConversation
from vault_memory.index import lookup
from vault_memory.index.lookup import PassageRow
from vault_memory.text.digest import digest
from vault_memory.text.words import shortened, storable
from vault_memory.vault import conversation, ledger, pauses
from vault_memory.vault.capture import Recorder, block_of, note_id
from vault_memory.vault.conversation import IMPORTED_ID, Message
from vault_memory.vault.frontmatter import Value
from vault_memory.vault.intake import Intake, checked_conversation_id
from vault_memory.vault.ledger import erased_key, withheld_key

_TITLE_CHARS = 200
_BATCH_CONVERSATIONS = 20


class ConversationWriter:
    def __init__(self, run: Run, recorder: Recorder, result: Imported) -> None:
        self._run, self._workspace, self._recorder, self._result = run, run.workspace, recorder, result
        self._done = ledger.read(self._workspace.vault)
        self._keys: list[str] = []
        self._paused = {name for pause in pauses.listed(self._workspace.vault) for name in pause.conversations}
        self._may_fork = result.kind in CODING_AGENTS
        with self._workspace.index.read() as sql:
            self._homes = lookup.message_homes(sql, result.kind) if self._may_fork else {}

    def write(self, imported: ImportedConversation) -> None:
        try:
            self._write(note_id(checked_conversation_id(imported.id), imported.place), imported)
        except InputError as error:
            self._result.skipped.append(f"conversation {shortened(imported.id, 60)}: {error}")

    def finish_batch(self) -> None:
        """Indexes as it goes, or a hook that runs meanwhile would have all that to do before its recall."""
        if self._keys:
            with self._workspace.writing():
                ledger.add(self._workspace.vault, self._keys)
            self._keys = []
            self._workspace.index.refresh()

    def _write(self, identity: str, imported: ImportedConversation) -> None:
        with self._workspace.index.read() as sql:
            notes = lookup.notes_with_id(sql, identity)
            held = [said for note in notes for said in lookup.passages_of(sql, note.row)]
        messages = [said for said in imported.messages if self._is_at_home(said, identity)]
        blocks = {said.block for said in held}
        was_deleted = not notes and _imported_key(identity) in self._done
        if was_deleted or all(said.id and block_of(said.id) in blocks for said in messages):
            self._result.already_there += len(imported.messages)
            return
        if imported.is_history and imported.id in self._paused:
            raise InputError("it is paused")
        intake = Intake()
        kept = intake.kept(imported.messages)
        allowed = self._not_withheld(identity, kept)
        fresh = [said for said in _not_held(allowed, held) if self._is_at_home(said, identity)]
        self._result.already_there += len(kept) - len(fresh)
        if self._result.dry_run:
            self._result.messages += len(fresh)
        elif fresh:
            is_whole = len(allowed) == len(imported.messages)  # or the title may tell of what is not
            title = " ".join(storable(intake.masked(imported.title[:_TITLE_CHARS])).split()) if is_whole else ""
            self._record(identity, imported, fresh, title)

    def _is_at_home(self, said: Message, identity: str) -> bool:
        """A session that was forked opens with a copy of another. Each message stays where it was first seen."""
        name = (said.id or "").removeprefix(IMPORTED_ID)
        return not self._may_fork or self._homes.setdefault(name, identity) == identity

    def _not_withheld(self, identity: str, messages: list[Message]) -> list[Message]:
        """Without what was erased, or said in a pause. In a history, replies share the fate of their question."""
        allowed, is_turn_withheld = [], False
        for said in messages:
            keys = [erased_key(identity), erased_key(identity, storable(said.text))]
            is_withheld = not self._done.isdisjoint([*keys, *([withheld_key(said.id or "")] if self._may_fork else [])])
            if said.role == "user":
                is_turn_withheld = is_withheld and (said.id or "").startswith(IMPORTED_ID)
            if not (is_withheld or is_turn_withheld):
                allowed.append(said)
        return allowed

    def _record(self, identity: str, imported: ImportedConversation, fresh: list[Message], title: str) -> None:
        values: dict[str, Value] = {"title": title, "tags": [*imported.tags]}
        if imported.is_history:
            values["imported"] = self._result.kind
        paths = self._recorder.record(imported.id, fresh, imported.place, imported.parent, values)
        self._workspace.index.touch(paths)
        self._result.messages += len(paths)
        self._result.conversations += bool(paths)
        archived = {block_of(name) for name in imported.archived if name}
        for path in set(paths) if archived else ():
            plan = Plan(self._workspace)
            edit = plan.write(path, conversation.marked(plan.text(path) or "", archived, True))
            plan.add("archive", "imported as archived", [edit], rests_on=[])
            self._run.apply(plan.changes)
        self._keys += [_imported_key(identity)] if imported.is_history else []
        if len(self._keys) >= _BATCH_CONVERSATIONS:
            self.finish_batch()


def _not_held(messages: list[Message], held: list[PassageRow]) -> list[Message]:
    """Each with an id. What was captured as it was said may have another, so it is also told by its words."""
    words, blocks = Counter(_wording(said.role, said.text) for said in held), {said.block for said in held}
    fresh, repeats = [], Counter[tuple[str, str]]()
    for message in messages:
        text = storable(message.text).strip()
        repeats[said := _wording(message.role, text)] += 1
        name = message.id or digest(message.role, text, str(repeats[said]))
        known_as = name, block_of(name), block_of(name.removeprefix(IMPORTED_ID))
        if repeats[said] > words[said] and blocks.isdisjoint(known_as):
            fresh.append(replace(message, id=name))
            blocks.add(block_of(name))
    return fresh


def _wording(role: str, text: str) -> tuple[str, str]:
    return role, " ".join(text.split())


def _imported_key(identity: str) -> str:
    """Keeps a chat that was deleted from coming back with the next export."""
    return digest("imported", identity)
