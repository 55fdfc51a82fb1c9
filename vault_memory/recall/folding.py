"""A thought and the message that it came from count once, and what is done to the thought holds for the message."""

from abc import ABC, abstractmethod

from vault_memory.index import lookup
from vault_memory.index.arrays import Array
from vault_memory.index.catalog import View
from vault_memory.index.lookup import NoteRow
from vault_memory.recall.candidates import Candidates
from vault_memory.recall.items import OVERTAKE, Item, load_items
from vault_memory.recall.withdrawn import Withdrawn, source_sentences
from vault_memory.text.attribution import LEFT_OUT
from vault_memory.text.sentences import sentences
from vault_memory.text.standing import WISHES
from vault_memory.text.updates import returns_to
from vault_memory.text.words import rough_stems
from vault_memory.vault.citations import Citations
from vault_memory.vault.kinds import EXTRACTED

_NEARLY_AS_LIKELY = 1.0  # in log odds
_LONGEST_HISTORY = 20
_SHORT_MESSAGE_CHARS = 300


class Folding(ABC):
    """Folds the pages of one query, so that nothing on an earlier page comes up again."""

    def __init__(self, found: Candidates, citations: Citations) -> None:
        self._found, self.withdrawn = found, Withdrawn(found.view, citations)
        self._listed_passages: set[int] = set()
        self._listed_thoughts: set[int] = set()

    def fold(self, page: list[Item], strike_withdrawn: bool) -> list[Item]:
        """A search finds a message as it was said. What is shown unasked loses the words that were taken back."""
        page = [
            item
            for item in page
            if item.position not in self._listed_passages and item.note.row not in self._listed_thoughts
        ]
        self._listed_passages.update(item.position for item in page)
        as_said = {item: item.passage for item in page}  # folding may strike words out
        fresh = [item for item in self._folded(page) if item in page or item.position not in self._listed_passages]
        self._listed_passages.update(item.position for item in fresh)
        self._listed_thoughts.update(thought.row for item in page for thought in item.thoughts if thought.generated)
        for item in fresh:
            if strike_withdrawn and item.passage.is_message:
                parts = self.withdrawn.sentences_in(item.note, as_said.get(item, item.passage))
                item.is_withdrawn = _strike(self._found, item, [part for part in parts if part in item.passage.text])
        return fresh

    @abstractmethod
    def _prefers_thought(self, message: Item, thought: Item) -> bool: ...

    def _unlisted(self, message: Item, thought: NoteRow) -> Item | None:
        """The thought, if it is to stand for the message though it was no hit itself."""
        return None

    def _folded(self, items: list[Item]) -> list[Item]:
        found, messages = self._found, {item.passage.row: item for item in items}
        citing = self.withdrawn.citing(item.passage for item in items if item.passage.is_message)
        by_note = {item.note.row: item for item in reversed(items)}
        dropped: set[Item] = set()
        for row, thought in sorted(citing, key=lambda cited: (cited[1].path, messages[cited[0]].passage.block)):
            message = messages[row]
            message.thoughts.append(thought)
            newer = _successor(found, thought) or (thought if thought.edited else None)
            if thought.status == "archived" and not _first_visible(found, thought):
                if _strike(found, message, source_sentences(found.view, message.passage, thought)):
                    dropped.add(message)
            elif newer and (correction := by_note.get(newer.row) or _first_visible(found, newer)):
                if _is_what_matched(found, message, source_sentences(found.view, message.passage, thought)):
                    by_note[newer.row] = correction
                    correction = _said_again(found, thought, correction, items) or correction
                    if correction not in items or correction.score <= message.score:
                        correction.overtake(message, "corrects an earlier hit")
            elif message not in dropped and (twin := by_note.get(thought.row) or self._unlisted(message, thought)):
                by_note[thought.row] = twin
                dropped.add(self._lesser(message, twin))
        kept = [item for item in dict.fromkeys([*items, *by_note.values()]) if item not in dropped]
        return sorted(kept, key=lambda item: -item.score)

    def _lesser(self, message: Item, thought: Item) -> Item:
        """The one to drop. The other takes over its score."""
        thought.source = message
        thought.is_the_latest = message.is_the_latest = thought.is_the_latest or message.is_the_latest
        thought.is_update = message.is_update = thought.is_update or message.is_update
        if self._prefers_thought(message, thought):
            if message.score > thought.score:
                thought.move_to(message.score, "stands for its source")
            return message
        if thought.score > message.score and (thought.is_update or not _quotes(thought, message)):
            message.move_to(thought.score, "stands for its thought")
        return thought


class SearchFolding(Folding):
    """A search shows the message, which says more."""

    def _prefers_thought(self, message: Item, thought: Item) -> bool:
        return not _quotes(thought, message) and thought.score > message.score


class ContextFolding(Folding):
    """Context shows a thought that answers as well, unless it was cut out of words that say more."""

    def _folded(self, items: list[Item]) -> list[Item]:
        folded = super()._folded(items)
        thoughts = {item.note.row: item for item in folded if item.note.kind is EXTRACTED and item.note.generated}
        cited = {link.note: link.passage for link in lookup.links_from(self._found.view.sql, thoughts, "source")}
        positions = self._found.view.catalog.passages.positions(list(cited.values()))
        listed = {item.passage.row: item for item in items}
        sources = {item.passage.row: item for item in load_items(self._found.view, positions[positions >= 0])} | listed
        for row, thought in thoughts.items():
            message = sources.get(cited.get(row, 0))
            if message and (fuller := _fuller_words(message, thought)) and self._still_holds(message):
                if fuller == message.passage.text:
                    folded[folded.index(thought)] = _whole(thought, message)
                else:
                    thought.said_in = fuller
        return list(dict.fromkeys(folded))

    def _still_holds(self, message: Item) -> bool:
        if not self._found.seen[message.position]:
            return False
        others = [other for _, other in self.withdrawn.citing([message.passage])]
        is_changed = any(other.status or _successor(self._found, other) for other in others)
        return not (is_changed or self.withdrawn.sentences_in(message.note, message.passage))

    def _unlisted(self, message: Item, thought: NoteRow) -> Item | None:
        is_new_wish = thought.type in WISHES and thought.row not in self._listed_thoughts
        if not is_new_wish or not (wish := _first_visible(self._found, thought)):
            return None
        wish.score = message.score - OVERTAKE
        return wish if self._prefers_thought(message, wish) else None

    def _prefers_thought(self, message: Item, thought: Item) -> bool:
        if thought.score < message.score - _NEARLY_AS_LIKELY and thought.note.type not in WISHES:
            return False
        # Most thoughts are in their message word for word, which is far quicker to tell.
        parts = [part for part in sentences(message.passage.text) if thought.passage.text in part]
        return _is_what_matched(
            self._found, message, parts or source_sentences(self._found.view, message.passage, thought.note)
        )


def _fuller_words(message: Item, thought: Item) -> str:
    """The short message, or else the sentence, that the thought was cut out of, if that says more."""
    said, part = message.passage.text, thought.passage.text
    if message.passage.others or part not in said:
        return ""
    if len(said) <= _SHORT_MESSAGE_CHARS and len(sentences(said)) <= 2:
        return said if rough_stems(said.replace(part, "")) else ""
    return next((one for one in sentences(said) if part in one and len(rough_stems(one.replace(part, ""))) > 1), "")


def _whole(thought: Item, message: Item) -> Item:
    """The message in the thought's place. A wish stays, as only it may be shown as one, and brings the words along."""
    if thought.note.type in WISHES:
        thought.said_in, thought.source = message.passage.text, message
        return thought
    if thought.score > message.score or not message.why:
        message.score, message.why = thought.score, thought.why
    message.is_update |= thought.is_update
    message.is_the_latest |= thought.is_the_latest
    message.thoughts = list(dict.fromkeys([*message.thoughts, thought.note]))
    return message


def hide_quotations(view: View, seen: Array) -> None:
    """Clears the thoughts that only repeat a sentence of a message in scope, so that extraction changes no search."""
    thoughts, sources = view.catalog.quotations(view.sql)
    seen[thoughts[seen[sources]]] = False


def _quotes(thought: Item, message: Item) -> bool:
    return thought.passage.text in message.passage.text


def _is_what_matched(found: Candidates, message: Item, parts: list[str]) -> bool:
    rest = [part for part in sentences(message.passage.text) if part not in parts]
    if not rest:
        return True
    asked = rough_stems(found.query.text)
    inside, outside = (len(asked & rough_stems(" ".join(side))) for side in (parts, rest))
    if inside != outside:
        return inside > outside
    closest = message.closest_piece
    return any(part in closest for part in parts)


def _strike(found: Candidates, message: Item, parts: list[str]) -> bool:
    """Takes these sentences out of the message as shown. Returns whether it was those that matched."""
    if not parts:
        return False
    if _is_what_matched(found, message, parts):
        return True
    text = message.passage.text
    for part in parts:
        text = text.replace(part, LEFT_OUT)
    message.passage = message.passage._replace(text=text)
    return False


def _said_again(found: Candidates, thought: NoteRow, change: Item, items: list[Item]) -> Item | None:
    """The latest item in which the same person, after the change, says the thought again."""
    old = lookup.text_of(found.view.sql, thought.row)
    since = [item for item in items if item.at > change.at and item.passage.user == change.passage.user]
    again = [item for item in since if not item.from_assistant and returns_to(old, item.passage.own_text)]
    return max(again, key=lambda item: item.at, default=None)


def _successor(found: Candidates, thought: NoteRow) -> NoteRow | None:
    catalog, note = found.view.catalog, thought
    superseded = catalog.notes["id"][catalog.superseded_notes]
    for _ in range(_LONGEST_HISTORY):
        if note.row not in superseded:
            break
        newer = [link.note for link in lookup.links_to(found.view.sql, [note.row], "supersedes")]
        note = max(lookup.notes(found.view.sql, newer).values(), key=lambda row: (row.at, row.path))
    return None if note is thought else note


def _first_visible(found: Candidates, note: NoteRow) -> Item | None:
    own = found.view.catalog.passages.positions(lookup.passage_rows(found.view.sql, note.row))
    return next(iter(load_items(found.view, own[found.seen[own]][:1])), None)
