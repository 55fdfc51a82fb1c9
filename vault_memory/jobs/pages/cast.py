"""Who and what the owner's thoughts are about. Two with one name stay two, and a name that fits both links neither."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from vault_memory.core.concurrency import give_way
from vault_memory.index.knowing import Told
from vault_memory.index.lookup import NoteRow
from vault_memory.language import LANGUAGE
from vault_memory.language.letters import fold
from vault_memory.text.mentions import MENTIONS_CHARS, PERSON, PET, PROJECT, Mention, could_be_a_word, tie_of

_WORD = re.compile(r"\w+")


@dataclass(eq=False)
class Entity:
    name: str
    kind: str
    tie: str = ""
    page: NoteRow | None = None  # ours, if it has one already
    other_names: Sequence[str] = ()
    named_in: dict[Told, str] = field(default_factory=dict)  # each thought, with its words for it

    @property
    def names(self) -> list[str]:
        """The longest first."""
        first = [self.name.split()[0]] if self.kind == PERSON and not LANGUAGE.people.titled.match(self.name) else []
        return sorted({self.name, *self.other_names, *first}, key=lambda name: (-len(name), name))

    def could_be(self, mention: Mention) -> bool:
        """Without a tie, the kind is a guess: a name that is known as a pet's or a project's is not a new person."""
        if self.tie and mention.tie:
            fits = tie_of(self.tie) == tie_of(mention.tie)
        else:
            fits = not mention.tie or self.kind in (PERSON, PET)
        is_fuller = mention.kind == self.kind == PERSON and fold(mention.name).split()[0] == fold(self.name)
        return fits and (is_fuller or fold(mention.name) in map(fold, self.names))


class Cast:
    def __init__(self, with_pages: Iterable[Entity]) -> None:
        self.entities: list[Entity] = []
        self._by_word: dict[str, list[Entity]] = defaultdict(list)  # by the first word of each name
        for entity in with_pages:
            self._add(entity)

    def read(self, thoughts: list[Told], hints: Mapping[str, list[Mention]]) -> None:
        """`hints` are an LLM's, by the thought's id."""
        found = [(told, mention) for told in thoughts for mention in _mentions_in(told, hints)]
        # What tells namesakes apart is read first, so that the order of the thoughts does not matter.
        for told, mention in sorted(found, key=lambda pair: (not pair[1].tie, -len(pair[1].name.split()))):
            self._meet(told, mention)
        for told in thoughts:
            give_way()
            self._find_known_names(told)
        by_tie = defaultdict(list)
        for entity in self.entities:
            if entity.named_in or (entity.page and entity.page.recalled):  # a name goes with the last thought of it
                by_tie[tie_of(entity.tie)].append(entity)
        for told in thoughts:
            give_way()
            self._find_by_tie(told, by_tie)

    def namesakes(self, entity: Entity) -> list[Entity]:
        alike = self._by_word[_first_word(entity.name)]
        return [other for other in alike if other is not entity and fold(other.name) == fold(entity.name)]

    def _add(self, entity: Entity) -> Entity:
        self.entities.append(entity)
        for word in set(map(_first_word, entity.names)):
            self._by_word[word].append(entity)
        return entity

    def _meet(self, told: Told, mention: Mention) -> None:
        fitting = [one for one in self._by_word[_first_word(mention.name)] if one.could_be(mention)]
        if entity := _the_one(fitting or [self._add(Entity(*mention))], mention.name, told.text):
            if mention.tie and not entity.tie:
                entity.tie, entity.kind = mention.tie, mention.kind
            if len(mention.name) > len(entity.name) and entity.kind == PERSON:
                entity.name = mention.name
            entity.named_in.setdefault(told, _as_written([mention.name], told.text))

    def _find_known_names(self, told: Told) -> None:
        text = told.text[:MENTIONS_CHARS]
        for alike in filter(None, map(self._by_word.get, dict.fromkeys(_WORD.findall(fold(text))))):
            if any(told in one.named_in for one in alike):
                continue
            written = {one: words for one in alike if (words := _as_written(one.names, text))}
            fitting = [one for one, words in written.items() if one.kind == PROJECT or _is_used_as_name(words, text)]
            if fitting and (entity := _the_one(fitting, max(written.values(), key=len), text)):
                entity.named_in[told] = written[entity]

    def _find_by_tie(self, told: Told, by_tie: Mapping[str, list[Entity]]) -> None:
        """ "My sister" is Noor, if no other sister is known."""
        for match in LANGUAGE.people.by_tie.finditer(told.text[:MENTIONS_CHARS]):
            alike = by_tie.get(tie_of(match["tie"]), [])
            same = [one for one in alike if {fold(one.tie), fold(match["tie"])} not in LANGUAGE.people.never_one]
            if len(same) == 1 and match.end() == match.end("tie") and not any(told in one.named_in for one in alike):
                same[0].named_in[told] = match[0]


def _mentions_in(told: Told, hints: Mapping[str, list[Mention]]) -> Iterator[Mention]:
    hinted = hints.get(told.note.id, [])
    yield from hinted
    yield from (one for one in told.mentions if not any(fold(one.name) in fold(other.name) for other in hinted))
    if _WORD.search(told.note.project):
        yield Mention(told.note.project, PROJECT)


def _first_word(name: str) -> str:
    return match[0] if (match := _WORD.search(fold(name))) else ""


def _the_one(fitting: list[Entity], name: str, text: str) -> Entity | None:
    if len(fitting) > 1:
        ties = {tie_of(word) for word in _WORD.findall(text[:MENTIONS_CHARS])}
        by_full_name = [one for one in fitting if " " in name and fold(one.name) == fold(name)]
        fitting = by_full_name or [one for one in fitting if one.tie and tie_of(one.tie) in ties]
    return fitting[0] if len(fitting) == 1 else None


def _as_written(names: list[str], text: str) -> str:
    return next((match[0] for name in names if (match := _spellings(name).search(text))), "")


@lru_cache(maxsize=4096)  # the cache of `re` is too small for a large vault's names
def _spellings(name: str) -> re.Pattern[str]:
    spelt = r"\.? ".join(map(re.escape, name.split()))
    return re.compile(rf"(?<!\w){spelt}(?!\w)", re.IGNORECASE)


def _is_used_as_name(words: str, text: str) -> bool:
    """ "Will" and "biscuit" are names only where they have a capital that nothing else explains."""
    return not could_be_a_word(words) or (
        words[0].isupper() and not (text.startswith(words) and fold(words) in LANGUAGE.words.stop)
    )
