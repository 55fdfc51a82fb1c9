"""Of a passage that is too long to show, the part that the question is about."""

from vault_memory.language import LANGUAGE
from vault_memory.recall.candidates import Candidates
from vault_memory.recall.items import Item
from vault_memory.text.sentences import pieces, sentences
from vault_memory.text.words import ROUGH_STEM_LETTERS, shortened
from vault_memory.vault.markdown import table_heads

_PIECES = 8
_LEAD_IN_CHARS = 200  # kept before the first word that was asked about
_CLOSEST_PIECE_BONUS = 0.4  # as against all of the question's words, which count 1
_WARNING_SHARE = 0.6  # of the room, at most
_SMALL_TABLE_CHARS = 300
_NEARLY_THE_BEST_ROW = 0.8


def excerpt(found: Candidates, item: Item, limit: int) -> tuple[str, bool]:
    """As one line, and whether any of the message or note is left out."""
    said, passages = item.passage, found.view.catalog.passages
    whole = " ".join(said.text.split())
    if len(whole) > _SMALL_TABLE_CHARS and not said.is_message and (rows := _rows_asked_about(found, item)):
        return shortened(rows, limit), True
    if len(whole) <= limit:
        has_more = max(passages["previous"][item.position], passages["next"][item.position]) >= 0
        return whole, bool(has_more) and not said.is_message
    part = _part_asked_about(found, item, limit)
    left_out = [one for one in sentences(said.text) if " ".join(one.split()) not in shortened(part, limit)]
    warnings = " ".join(one for one in left_out if LANGUAGE.statements.warns.search(one))
    if not warnings or item.from_assistant:
        return shortened(part, limit), True
    warning = shortened(warnings, int(limit * _WARNING_SHARE))
    return f"{shortened(part, limit - len(warning) - 2).removesuffix('…')}… {warning}", True


def _weights(found: Candidates) -> dict[str, float]:
    """The question's words, cut short, each with its share of the question."""
    words, rarity = [word[:ROUGH_STEM_LETTERS] for word in found.query.terms.values()], found.keywords.rarity
    return dict(zip(words, (rarity / max(rarity.sum(), 1e-9)).tolist(), strict=True))


def _share_in(text: str, weights: dict[str, float]) -> float:
    return sum(weight for word, weight in weights.items() if word in text.lower())


def _rows_asked_about(found: Candidates, item: Item) -> str:
    """With the table's head, unless that is among the passage's headings. Empty if it is no row that matches best."""
    lines, weights = item.passage.text.split("\n"), _weights(found)
    goes_on = "|" in item.passage.heading
    shares = [0 if line.startswith("#") else _share_in(line, weights) for line in lines]
    heads = {at: head for at, head in enumerate(table_heads(lines)) if "|" in lines[at]}
    rows = [at for at, head in heads.items() if (head or goes_on) and shares[at] > 0]
    most = max(
        (share for line, share in zip(lines, shares, strict=True) if line.strip() not in heads.values()), default=0
    )
    chosen = [at for at in rows if shares[at] >= _NEARLY_THE_BEST_ROW * most]
    titles = [line for line in lines[: chosen[0]] if line.startswith("#")] if chosen else []
    return " ".join(dict.fromkeys([*titles, *(part for at in chosen for part in (heads[at], lines[at]))]))


def _part_asked_about(found: Candidates, item: Item, limit: int) -> str:
    text, weights = item.passage.text, _weights(found)
    parts, closest = pieces(text), item.piece
    if len(parts) > 1 and parts[0] == text:
        parts, closest = parts[1:], closest - 1
    start = max(
        range(len(parts)), key=lambda at: _share_in(parts[at], weights) + _CLOSEST_PIECE_BONUS * (at == closest)
    )
    while start > 0 and len(" ".join(parts[start - 1 :])) < limit:  # the end is in reach, with room to spare
        start -= 1
    first = min((at for word in weights if (at := parts[start].lower().find(word)) >= 0), default=0)
    cut = first - min(_LEAD_IN_CHARS, limit // 3) if first > limit - _LEAD_IN_CHARS else 0
    part = " ".join(parts[start : start + _PIECES])[max(cut, 0) :]
    opening = text.partition("\n")[0] + " " if text.startswith("#") else ""
    ending = "…" if start + _PIECES < len(parts) else ""
    return f"{opening}…{part}{ending}" if start or cut > 0 else part + ending
