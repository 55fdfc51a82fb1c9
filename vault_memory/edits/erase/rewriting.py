"""Taking traces out of the vault's files, their names included."""

import posixpath
import re
from contextlib import suppress
from dataclasses import replace

from vault_memory.changes.plan import Edit, Plan
from vault_memory.core.errors import FileError
from vault_memory.core.place import CODING_AGENTS
from vault_memory.edits.erase.traces import FORGOTTEN, Traces
from vault_memory.index.lookup import NoteRow
from vault_memory.policy.people import is_guest, person_of
from vault_memory.recall.statement import Statement
from vault_memory.text.attribution import said_by
from vault_memory.text.digest import digest
from vault_memory.text.sentences import sentences
from vault_memory.text.words import lines_of, rough_stems, shortened
from vault_memory.vault import about, conversation, frontmatter, links, names, note
from vault_memory.vault.ledger import erased_key, extracted_key, withheld_key
from vault_memory.vault.markdown import Passage
from vault_memory.vault.page import Page, without_record

_WORDED_KEYS = re.compile(
    r"^(?!(?:id|type|origin|status|checksum|basis|created|conversation|user|channel):)"
    r"([^\s:-][^\n:]{0,100}:|[ \t]*- )(.*)",
    re.M,
)
_QUOTED_LINES, _QUOTED_CHARS = 10, 300
_TIME_IN_NAME = len("2026-12-25 1403")


class Rewriting:
    def __init__(self, plan: Plan, traces: Traces, is_a_preview: bool) -> None:
        self._is_a_preview = is_a_preview
        self._plan, self._traces, self._pattern = plan, traces, traces.pattern()
        self._gone = [row.path for row in traces.notes.values()]
        self._new_names: dict[str, str] = {}  # by old path
        self._blocks = {block for _, block in traces.messages}
        self._going, self._moving = links.Paths(self._gone), links.Paths()

    def plan_all(self, holding: list[NoteRow]) -> None:
        """Conversations first: their new names are needed to mend links. Deletions last, so a crash can be retried."""
        for row in holding:
            if row.is_conversation:
                self._clean_conversation(row)
        reports = f"{self._plan.vault.home}reports"
        for file in sorted((self._plan.vault.root / reports).glob("*.md")):
            with suppress(FileError):  # if it holds the words, the result names it
                self._mend_links(f"{reports}/{file.name}", ours=False)
                self._clean_list(f"{reports}/{file.name}")
        for row in (row for row in holding if not row.is_conversation):
            self._rewrite(row.path, about.unlinked(row.path, self._plan.text(row.path) or ""), "it links to it")
            self._mend_links(row.path, ours=bool(row.origin) and not row.kind.is_page)
            if row.kind.is_shared_page:
                self._clean_page(row.path)
            elif row.kind.is_page:
                self._clean_list(row.path)
            if row.generated or self._traces.phrase:
                self._clean_note(row)
        for row in self._traces.notes.values():
            said = conversation.messages(self._plan.text(row.path) or "") if row.platform in CODING_AGENTS else ()
            keys = [erased_key(row.id), *(withheld_key(one.message_id) for one in said if one.message_id)]
            quote = self._quote(row, Passage(self._plan.document(row.path).text))
            reason = "it is to be forgotten" + self._quoting([quote])
            self._plan.add("delete", reason, [self._plan.write(row.path, None)], rests_on=[row], ledger=keys)

    def _quote(self, row: NoteRow, going: Passage) -> str:
        user = going.user or row.user
        who = f"{said_by(going.role, '', user)}: " if is_guest(user, self._traces.owners) else ""
        return f"\n{who}“{shortened(' '.join(going.text.split()), _QUOTED_CHARS)}”"

    def _quoting(self, quotes: list[str]) -> str:
        """Once it is done, the words are not repeated."""
        more = "\n…" if len(quotes) > _QUOTED_LINES else ""
        return "".join(quotes[:_QUOTED_LINES]) + more if self._is_a_preview else ""

    def leftovers(self) -> re.Pattern[str]:
        """Matches the erased words, and the old names of files in a link or a path."""
        old_names = "|".join(re.escape(links.stem(path)) for path in (*self._gone, *self._new_names)) or "(?!)"
        return re.compile(rf"{self._pattern.pattern}|(?:\[\[|/)(?:{old_names})[].#|]", re.IGNORECASE)

    def _clean_conversation(self, row: NoteRow) -> None:
        text, stem = self._plan.text(row.path) or "", links.stem(row.path)
        kept_of, keys, new_stem = dict[str, str](), list[str](), ""
        lost, plain_stem = set[str](), f"{stem[:_TIME_IN_NAME]} Conversation {row.id[:4]}"
        going = []
        for said in conversation.messages(text):
            parts = self._traces.messages.get((row.path, said.block))
            kept = FORGOTTEN if parts == [] else self._traces.erased_from(self._as_said(row, said), parts or [])
            if kept != said.text:
                kept_of[said.block] = kept
                gone = " ".join(part for part in sentences(said.text) if part not in kept) or said.text
                going.append(self._quote(row, replace(said, text=gone)))
                keys += [extracted_key(row.id, said.block), erased_key(row.id, said.text)]
                titles = names.title_of(said.text), names.title_of_message(said.text, said.speaker)
                if stem[_TIME_IN_NAME + 1 :].startswith(tuple(names.file_stem(title, 40)[:20] for title in titles)):
                    new_stem = plain_stem  # it was named after this message
                lost |= rough_stems(said.text) - rough_stems(kept)
        title = self._plan.document(row.path).get("title")  # another assistant may have made it from those words
        if self._pattern.search(title) or (self._plan.document(row.path).get("imported") and lost & rough_stems(title)):
            text, new_stem = frontmatter.edit(text, {"title": None}, row.path), plain_stem
        emptied = {block for block, kept in kept_of.items() if kept == FORGOTTEN}
        text = conversation.marked(conversation.reworded(text, kept_of), emptied, True)
        edit = self._plan.write(row.path, text, self._renamed(row, new_stem) if kept_of or self._traces.phrase else "")
        reason = f"messages that hold it: {len(kept_of)}{_was(edit)}{self._quoting(going)}"
        self._plan.add("erase", reason, [edit], rests_on=[], ledger=keys)

    def _clean_note(self, row: NoteRow) -> None:
        text = self._plan.text(row.path) or ""
        start = frontmatter.read(text).body_start
        body = self._as_said(row, Passage(text[start:], speaker=self._plan.document(row.path).get("speaker")))
        head, lost, new_path = text[:start], self._traces.sentences_in(body), row.path
        if lost or self._traces.phrase:
            head = _WORDED_KEYS.sub(lambda line: line[1] + self._pattern.sub(_unless_a_flag, line[2]), head)
            new_path = self._renamed(row)
        cleaned = note.resealed(row.path, text, head + self._traces.erased_from(body))
        edit = self._plan.kept_private(self._plan.write(row.path, cleaned, new_path), row)
        what = f"“{shortened(' '.join(lost), 200)}”" if lost else "the words"
        self._plan.add("erase", f"loses {what}{_was(edit)}", [edit], rests_on=[row])

    def _as_said(self, row: NoteRow, passage: Passage) -> Statement:
        person = person_of(passage.user or row.user, passage.speaker, self._traces.owners)
        return Statement(row, passage.text, person, passage.at.timestamp() if passage.at else row.at, passage.role)

    def _clean_list(self, path: str) -> None:
        """Takes whole lines out of a report or a page."""
        text = self._plan.text(path) or ""
        start = frontmatter.read(text).body_start
        kept = "".join(line for line in lines_of(text[start:]) if not self._lists_a_trace(line))
        self._rewrite(path, text[:start] + kept, "it is listed here")

    def _clean_page(self, path: str) -> None:
        """A line of the person's own loses only the words, as in any note of theirs."""
        document = self._plan.document(path)
        body = Page(document.body).without(self._lists_a_trace)
        if without_record(body) != without_record(document.body):
            self._plan.add("erase", "it is listed here", [self._plan.update(path, {}, body)], rests_on=[])

    def _lists_a_trace(self, line: str) -> bool:
        return (
            bool(self._traces.phrase and self._pattern.search(line))
            or self._traces.is_listed_in(links.WIKILINK.sub("", line))
            or any(self._going.meant_by(_target(inner), "") for inner in links.WIKILINK.findall(line))
            or not self._blocks.isdisjoint(re.findall(r"#\^([\w-]+)[\]|]", line))
        )

    def _mend_links(self, path: str, ours: bool) -> None:
        """Points links at renamed notes and, in our own notes, removes those to deleted ones: a name holds words."""

        def mended(link: re.Match[str]) -> str:
            target = _target(link[1])
            if renamed := self._moving.meant_by(target, path):
                return f"[[{self._new_names[renamed[0]]}{link[1][len(target) :]}]]"
            return FORGOTTEN if ours and self._going.meant_by(target, path) else link[0]

        self._rewrite(path, links.WIKILINK.sub(mended, self._plan.text(path) or ""), "it links to it")

    def _rewrite(self, path: str, text: str, reason: str) -> None:
        edit = self._plan.write(path, note.resealed(path, self._plan.text(path) or "", text))
        self._plan.add("erase", reason, [edit], rests_on=[])

    def _renamed(self, row: NoteRow, stem: str = "") -> str:
        """The note's path, with this name if one is given, and in any case with a name that lacks the words."""
        if not stem and not self._pattern.search(links.stem(row.path)):
            return row.path
        if not stem or self._pattern.search(stem):
            stem = f"Note {digest(row.id)}"
        self._new_names[row.path] = stem
        self._moving.add(row.path)
        return posixpath.join(posixpath.dirname(row.path), f"{stem}.md")


def _target(wikilink: str) -> str:
    return re.split(r"[#|]", wikilink)[0]


def _unless_a_flag(match: re.Match[str]) -> str:
    return match[0] if match[0].lower() in ("private", "true") else "forgotten"


def _was(edit: Edit) -> str:
    return f"; it was {edit.path}" if edit.path != edit.new_path else ""
