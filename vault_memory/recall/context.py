"""The ending of a query that nobody asked for: what passes the gate, within a budget, in reading order."""

from collections.abc import Callable, Iterator
from enum import Enum
from itertools import islice

from vault_memory.core.results import Consideration, Explanation
from vault_memory.recall.candidates import Candidates
from vault_memory.recall.fitted import chance_of
from vault_memory.recall.folding import ContextFolding
from vault_memory.recall.gate import Gate
from vault_memory.recall.items import COMPARED_CHARS, Item
from vault_memory.recall.lines import HEADING_WITH_WISHES, Line, block_of, line_for, overtaken
from vault_memory.recall.pipeline import ranking_for, results
from vault_memory.recall.query import About, Query
from vault_memory.recall.questions import questions_in
from vault_memory.recall.ranking import Ranking
from vault_memory.recall.request import Request, Sources
from vault_memory.text.languages import language_of
from vault_memory.text.mentions import PERSON, mentions
from vault_memory.text.times import DAY
from vault_memory.text.updates import is_of_another
from vault_memory.text.words import estimated_tokens, shortened

_PAGE_SIZE, _MAX_PAGES = 32, 8
_SMALLEST_LINE_TOKENS = 20
_HELD_BACK_LISTED = 8
_REASONS_LISTED = 4
_NEARLY_THE_BEST = 1.0  # in log odds


class Held(Enum):
    """Where the model has an item already, or why else it is not to be given it."""

    NOWHERE = ""
    IN_CONVERSATION = "the conversation has it already"
    IN_SYSTEM_BLOCK = "the system prompt has it already"
    AS_PERSONAL = "it is personal, and hardly bears on the message"


class Recall:
    """For one message. `spent` are the tokens that something else takes of the budget."""

    def __init__(
        self,
        sources: Sources,
        request: Request,
        held: Callable[[Item], Held] = lambda item: Held.NOWHERE,
        spent: int = 0,
    ) -> None:
        self._sources, self._request, self._held = sources, request, held
        self._room = sources.settings.context_tokens - estimated_tokens(HEADING_WITH_WISHES) - spent
        self._lines: list[Line] = []
        self._verdicts: list[tuple[Item, str]] = []  # with why it was held back, if it was
        self._needs: list[float] = []

    def lines(self, message: str, to_explain: bool = False) -> list[Line]:
        questions = questions_in(message)
        for question in questions if self._sources.settings.auto_recall else ():
            with ranking_for(self._sources, question, self._request) as ranking:
                gate = Gate(ranking, self._sources.settings.recall_eagerness)
                self._needs.append(gate.need)
                kept_for_the_rest = 0 if question == questions[-1] else self._room // 3
                self._fill(ranking, gate, kept_for_the_rest)
                self._verdicts += gate.held_back(_HELD_BACK_LISTED) if to_explain else []
        return self._lines

    def explanation(self, message: str) -> Explanation:
        block = block_of(self.lines(message, to_explain=True))
        considered = {item.position: _considered(item, cause) for item, cause in reversed(self._verdicts)}
        need = round(chance_of(max(self._needs)), 3) if self._needs else None
        order = dict.fromkeys(item.position for item, _ in sorted(self._verdicts, key=lambda pair: bool(pair[1])))
        return Explanation(block, need, [considered[position] for position in order])

    def _fill(self, ranking: Ranking, gate: Gate, kept: int) -> None:
        chosen: dict[Item, Line] = {}
        folding = ContextFolding(ranking.found, self._sources.index.citations)
        for item in self._worth_showing(ranking, gate, folding):
            line = line_for(ranking.found, item, folding.withdrawn, self._room - kept, is_the_best=not chosen)
            if (cost := estimated_tokens(line.text) + 1) > self._room - kept:
                self._verdicts.append((item, "no room is left"))
            elif line.key not in {other.key for other in self._lines}:
                self._room -= cost
                chosen[item] = line
            if self._room - kept < _SMALLEST_LINE_TOKENS:
                break
        for item in in_reading_order(ranking.found, list(chosen)):
            rivals = (other for other in chosen if other.is_update or other.score >= item.score)
            is_overtaken = item.is_the_latest and any(other.at > item.at for other in rivals)
            self._lines.append(overtaken(chosen[item]) if is_overtaken else chosen[item])
            self._verdicts.append((item, ""))

    def _worth_showing(self, ranking: Ranking, gate: Gate, folding: ContextFolding) -> Iterator[Item]:
        pages = islice(gate.pages(_PAGE_SIZE), _MAX_PAGES)
        in_system_block: list[Item] = []
        for rank, item in enumerate(results(self._sources, self._request, ranking, pages, folding)):
            held = self._held(item)
            if item.is_repeat:
                self._verdicts.append((item, "it adds nothing to another item"))
            elif item.is_withdrawn:
                self._verdicts.append((item, "its thought was changed or deleted"))
            elif held is not Held.NOWHERE:
                self._verdicts.append((item, held.value))
                if held is Held.IN_SYSTEM_BLOCK and (item.is_update or rank == 0):
                    in_system_block.append(item)
            else:
                # An older statement alone would seem to be the answer, so what may have replaced it comes too.
                later = [other for other in in_system_block if other.at > item.at and may_be_rivals(other, item)]
                in_system_block = [other for other in in_system_block if other not in later]
                yield from (*later, item)


def _considered(item: Item, held_back: str) -> Consideration:
    reasons = sorted((name for name, part in item.why.items() if part > 0.05), key=lambda name: -item.why[name])
    text = shortened(item.passage.text, 200)
    return Consideration(item.id, text, round(chance_of(item.score), 3), held_back, reasons[:_REASONS_LISTED])


def in_reading_order(found: Candidates, items: list[Item]) -> list[Item]:
    """The likeliest first and, of those about as likely, the later. Other people's and projects' come last."""
    elsewhere = set(found.at[found.project < 0].tolist())
    items = sorted(items, key=lambda item: _is_someone_elses(item.closest_piece, found.query))
    items = sorted(items, key=lambda item: item.position in elsewhere and not item.is_update)
    if not items or found.query.asks_past or found.surveyed:
        return items
    rivals = [
        item
        for item in items
        if item.score > items[0].score - _NEARLY_THE_BEST
        and (item.is_update or item.position not in elsewhere)
        and not (item.is_second_hand or is_of_another(item.closest_piece, found.query.text))
        and not _is_someone_elses(item.closest_piece, found.query)
    ]
    if items[0] not in rivals:
        return items
    rivals.sort(key=lambda item: 0 if item.note.is_date_guessed else -(item.at // DAY))  # a guess is never the later
    return [*rivals, *(item for item in items if item not in rivals)]


def _is_someone_elses(said: str, query: Query) -> bool:
    """Whether the asker wants a fact about themselves, and this opens with a person of whom they did not ask."""
    if query.about != About.THE_ASKER or query.speakers or query.is_task or query.asks_many:
        return False
    named = [one.name for one in mentions(said[:COMPARED_CHARS]) if one.kind == PERSON and said.startswith(one.name)]
    is_of_a_third = bool(named) and not language_of(said).statements.reaches_me.search(said)
    asks_only_of_self = not query.has(query.language.statements.person) and not mentions(query.text)
    return is_of_another(said, query.text) or (is_of_a_third and asks_only_of_self)


def may_be_rivals(later: Item, earlier: Item) -> bool:
    """Whether they may be two answers to one question."""
    return later.is_update or earlier.score > later.score - 2 * _NEARLY_THE_BEST
