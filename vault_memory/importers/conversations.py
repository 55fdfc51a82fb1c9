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
from vault_memory.vault import conversation, ledger
from vault_memory.vault.capture import Recorder, block_of, note_id
from vault_memory.vault.conversation import IMPORTED_ID, Message
from vault_memory.vault.frontmatter import Value
from vault_memory.vault.intake import Intake, checked_conversation_id
from vault_memory.vault.ledger import erased_key

_TITLE_CHARS = 200
_KEYS_PER_WRITE = 100


class ConversationWriter:
    def __init__(self, run: Run, recorder: Recorder, result: Imported) -> None:
        self._run, self._workspace, self._recorder, self._result = run, run.workspace, recorder, result
        self._done = ledger.read(self._workspace.vault)
        self._keys: list[str] = []
        # A session that was forked opens with a copy of another, so each message's note is known by its id.
        with self._workspace.index.read() as sql:
            self._homes = lookup.message_homes(sql, result.kind) if result.kind in CODING_AGENTS else None

    def write(self, imported: ImportedConversation) -> None:
        try:
            identity = note_id(checked_conversation_id(imported.id), imported.place)
            with self._workspace.index.read() as sql:
                notes = lookup.notes_with_id(sql, identity)
                held = [said for note in notes for said in lookup.passages_of(sql, note.row)]
            was_deleted = not notes and _imported_key(identity) in self._done
            blocks = {said.block for said in held}
            if was_deleted or all(said.id and block_of(said.id) in blocks for said in imported.messages):
                self._result.already_there += len(imported.messages)
                return
            intake = Intake()
            kept = intake.kept(imported.messages)
        except InputError as error:
            self._result.skipped.append(f"conversation {shortened(imported.id, 60)}: {error}")
            return
        fresh = self._not_held(identity, kept, held)
        self._result.already_there += len(kept) - len(fresh)
        if self._result.dry_run:
            self._result.messages += len(fresh)
        elif fresh:
            # The service made its title from the first words, which may be some that are not kept.
            has_title = imported.title and fresh[0].id == imported.messages[0].id
            title = " ".join(storable(intake.masked(imported.title[:_TITLE_CHARS])).split()) if has_title else ""
            self._record(identity, imported, fresh, title)

    def finish(self) -> None:
        if self._keys:
            with self._workspace.writing():
                ledger.add(self._workspace.vault, self._keys)
            self._keys = []

    def _not_held(self, identity: str, kept: list[Message], held: list[PassageRow]) -> list[Message]:
        """What was captured as it was said may have another id, so it is also told by its words."""
        words, blocks = Counter(_wording(said.role, said.text) for said in held), {said.block for said in held}
        fresh, repeats, is_turn_withheld = [], Counter[tuple[str, str]](), False
        for message in kept:
            text = storable(message.text).strip()
            repeats[said := _wording(message.role, text)] += 1
            name = message.id or digest(message.role, text, str(repeats[said]))
            own_name = name.removeprefix(IMPORTED_ID)
            is_withheld = not self._done.isdisjoint([erased_key(identity), erased_key(identity, text)])
            if message.role == "user":
                is_turn_withheld = is_withheld and name != own_name
            is_elsewhere = self._homes is not None and self._homes.setdefault(own_name, identity) != identity
            is_held = repeats[said] <= words[said] or not blocks.isdisjoint([name, block_of(name), block_of(own_name)])
            if not (is_held or is_elsewhere or is_withheld or is_turn_withheld):
                fresh.append(replace(message, id=name))
                blocks.add(block_of(name))
        return fresh

    def _record(self, identity: str, imported: ImportedConversation, fresh: list[Message], title: str) -> None:
        values: dict[str, Value] = {"title": title, "tags": [*imported.tags]}
        if imported.is_history:
            values["imported"] = self._result.kind
        paths = self._recorder.record(imported.id, fresh, imported.place, imported.parent, values)
        self._result.messages += len(paths)
        self._result.conversations += bool(paths)
        archived = {block_of(name) for name in imported.archived if name}
        for path in set(paths) if archived else ():
            plan = Plan(self._workspace)
            edit = plan.write(path, conversation.marked(plan.text(path) or "", archived, True))
            plan.add("archive", "imported as archived", [edit], rests_on=[])
            self._run.apply(plan.changes)
        self._keys += [_imported_key(identity)] if imported.is_history else []
        if len(self._keys) >= _KEYS_PER_WRITE:
            self.finish()


def _wording(role: str, text: str) -> tuple[str, str]:
    return role, " ".join(text.split())


def _imported_key(identity: str) -> str:
    """Keeps a chat that was deleted from coming back with the next export."""
    return digest("imported", identity)
