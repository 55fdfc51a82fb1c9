"""Taking traces out of the vault's files, their names included."""

import posixpath
import re

from vault_memory.changes.plan import Edit, Plan
from vault_memory.index.lookup import NoteRow
from vault_memory.jobs.erase.traces import FORGOTTEN, Traces
from vault_memory.jobs.extract.thoughts import message_key
from vault_memory.text.digest import digest
from vault_memory.text.words import shortened
from vault_memory.vault import conversation, frontmatter, links, names, note

_WORDED_KEYS = re.compile(
    r"^(?!(?:id|type|origin|status|checksum|basis|created|conversation|user|channel):)([^\s:]+:|\s*- )(.*)", re.M
)


def erased_key(identity: str, message: str = "") -> str:
    """In the ledger, this keeps an import from bringing back a note, or one message in it."""
    return digest("erased", identity, message.strip())


class Rewriting:
    def __init__(self, plan: Plan, traces: Traces) -> None:
        self._plan, self._traces, self._pattern = plan, traces, traces.pattern()
        self.gone_names = {links.name_key(links.stem(row.path)) for row in traces.notes.values()}
        self.renamed: dict[str, str] = {}

    def delete_notes(self) -> None:
        for row in self._traces.notes.values():
            self._plan.add(
                "delete", "it is to be forgotten", [self._plan.write(row.path, None)], ledger=[erased_key(row.id)]
            )

    def clean_conversation(self, row: NoteRow) -> None:
        text, said, opening = self._plan.text(row.path) or "", {}, ""
        keys: list[str] = []
        for entry in conversation.entries(text):
            parts = self._traces.messages.get((row.path, entry.block))
            kept = FORGOTTEN if parts == [] else self._traces.erased_from(entry.message.text, parts or [])
            if kept != entry.message.text:
                said[entry.block] = kept
                keys += [message_key(row.id, entry.block), erased_key(row.id, entry.message.text)]
                opening += names.file_stem(names.title_of(entry.message.text), 40)[:20] + "\n"
        emptied = {block for block, kept in said.items() if kept == FORGOTTEN}
        text = conversation.marked(conversation.reworded(text, said), emptied, True)
        stem = links.stem(row.path)
        named_after_it = any(start and stem[16:].startswith(start) for start in opening.split("\n"))
        new_path = self._renamed(row.path, f"{stem[:15]} Conversation {row.id[:4]}" if named_after_it else "", row.id)
        edit = self._plan.write(row.path, text, new_path)
        if said or new_path != row.path:
            self._plan.add("erase", f"messages that hold it: {len(said)}{_was(edit)}", [edit], ledger=keys)

    def clean_note(self, row: NoteRow) -> None:
        text = self._plan.text(row.path) or ""
        start = frontmatter.read(text).body_start
        head, lost = text[:start], self._traces.sentences_in(text[start:])
        if lost or self._traces.phrase:
            head = _WORDED_KEYS.sub(lambda line: line[1] + self._pattern.sub(_unless_a_flag, line[2]), head)
        cleaned = _resealed(row.path, text, head + self._traces.erased_from(text[start:]))
        edit = self._plan.write(
            row.path, cleaned, self._renamed(row.path, "", row.id) if lost or self._traces.phrase else ""
        )
        self._plan.add("erase", f"loses “{shortened(' '.join(lost), 200) or 'the words'}”{_was(edit)}", [edit])

    def clean_list(self, path: str) -> None:
        """Reports, topics and handoffs are lists, so whole lines go."""
        text = self._plan.text(path) or ""
        start = frontmatter.read(text).body_start
        blocks = [f"#^{block}{ending}" for _, block in self._traces.messages for ending in "]|"]
        kept = [
            line
            for line in text[start:].splitlines(True)
            if not (
                (self._traces.phrase and self._pattern.search(line))
                or self._traces.sentences_in(links.WIKILINK.sub("", line))
                or self._names_gone_note(line)
                or any(block in line for block in blocks)
            )
        ]
        self._plan.add(
            "erase", "it is listed here", [self._plan.write(path, _resealed(path, text, text[:start] + "".join(kept)))]
        )

    def mend_links(self, path: str, ours: bool) -> None:
        """A link holds its target's name, which was made from the words."""

        def mended(link: re.Match[str]) -> str:
            target, hash_mark, rest = link[1].partition("#")
            name = links.name_key(posixpath.basename(target.partition("|")[0]))
            if name in self.renamed:
                return f"[[{self.renamed[name]}{hash_mark}{rest}]]"
            return FORGOTTEN if ours and name in self.gone_names else link[0]

        text = self._plan.text(path) or ""
        self._plan.add(
            "erase", "it links to it", [self._plan.write(path, _resealed(path, text, links.WIKILINK.sub(mended, text)))]
        )

    def _names_gone_note(self, line: str) -> bool:
        targets = (posixpath.basename(re.split(r"[#|]", inner)[0]) for inner in links.WIKILINK.findall(line))
        return any(links.name_key(target) in self.gone_names for target in targets)

    def _renamed(self, path: str, stem: str, identity: str) -> str:
        if not stem and not self._pattern.search(links.stem(path)):
            return path
        stem = stem if stem and not self._pattern.search(stem) else f"Note {digest(identity)}"
        self.renamed[links.name_key(links.stem(path))] = stem
        return posixpath.join(posixpath.dirname(path), f"{stem}.md")


def _unless_a_flag(match: re.Match[str]) -> str:
    return match[0] if match[0].lower() in ("private", "true") else "forgotten"


def _was(edit: Edit) -> str:
    return f"; it was {edit.path}" * (edit.path != edit.new_path)


def _resealed(path: str, before: str, after: str) -> str:
    return note.sealed(after, path) if after != before and note.parse(path, before).generated else after
