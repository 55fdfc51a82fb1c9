"""The reasons for a passage to rank high. Each gives a number for every candidate; the score is their weighted sum."""

from collections.abc import Callable

import numpy as np

from vault_memory.index.arrays import Array
from vault_memory.recall.candidates import Candidates
from vault_memory.text import traits
from vault_memory.text.times import DAY

def keywords(found): return found.keyword
def coverage(found): return found.keywords.share(found.keywords.found[found.at])
def meaning(found): return found.meaning * found.trust
def gist(found): return found.gist * found.trust
def match(found): return found.match
def previous(found): return found.lent_by(-1)
def following(found): return found.lent_by(1)
def previous2(found): return found.lent_by(-2)
def following2(found): return found.lent_by(2)
def answers(found):
    p = found.neighbours(-1)
    return found.lent_by(-1) * ((found.view.catalog.passages["traits"][p] & traits.ENDS_ASKING) > 0)
def _win(found, st):
    bits = found.keywords.found[found.at]
    for s in st:
        n = found.neighbours(s)
        bits = bits | np.where(n >= 0, found.keywords.found[n], 0).astype(np.uint32)
    return found.keywords.share(bits)
def window(found): return _win(found, (-2, -1, 1, 2))
def window1(found): return _win(found, (-1,))
def note_keywords(found):
    s = found.keywords.note_scores
    return s[found.column("note")] / max(s.max(), 1e-9)
def note_best(found):
    b = np.zeros(len(found.view.catalog.notes)); np.maximum.at(b, found.column("note"), found.match)
    return b[found.column("note")]
def note_meaning(found):
    b = np.zeros(len(found.view.catalog.notes)); np.maximum.at(b, found.column("note"), found.meaning)
    return b[found.column("note")]
def note_mass(found):
    b = np.bincount(found.column("note"), found.match**2); return np.log1p(b[found.column("note")])
def speaker(found): return np.isin(found.column("speaker"), [found.view.catalog.code(n) for n in found.query.speakers])
def assistant(found): return found.has_role("assistant") & (not found.query.asks_assistant) & (found.column("speaker") == 0)
def _date(found, before, after):
    at = found.column("at")
    if not found.query.periods: return np.zeros(len(at))
    return np.max([np.exp(-np.maximum(s - at, 0) / (before * DAY) - np.maximum(at - e, 0) / (after * DAY)) for s, e in found.query.periods], 0)
def date(found): return _date(found, 1, 1)
def date_soft(found): return _date(found, 2, 10)
def date_told(found): return _date(found, 2, 10) * found.has(traits.TELLS_TIME)
def tells_time(found): return found.has(traits.TELLS_TIME)
def when(found): return found.has(traits.TELLS_TIME) & found.query.asks_when
def length(found): return np.log(np.minimum(found.column("length"), 60))
def ends_asking(found): return found.has(traits.ENDS_ASKING)
def only_asks(found): return found.has(traits.ONLY_ASKS)
def about_self(found): return found.has(traits.ABOUT_SELF)
def change(found): return found.has(traits.TELLS_CHANGE)
def first_mention(found):
    n = found.column("note"); o = np.lexsort((found.at, n)); m = np.maximum.accumulate(found.match[o] + n[o] * 2.0) - n[o] * 2.0
    before = np.where(np.r_[False, n[o][1:] == n[o][:-1]], np.r_[0, m[:-1]], 0); r = np.zeros(len(n)); r[o] = np.maximum(found.match[o] - before, 0); return r
def feedback(found):
    v = found.view.catalog.vectors; t = found.column("text")
    s = found.match + .3 * speaker(found) - .2 * assistant(found); top = np.argsort(-s)[:4]
    vs = [v.piece(found.view.sql, int(t[i]), int(found.best_piece[i])) for i in top]
    c = sum(x / np.linalg.norm(x) for x in vs)
    return v.similarities(found.view.sql, c, t)[0]
SIGNALS = {f.__name__: f for f in [keywords, coverage, meaning, gist, match, previous, following, previous2, following2, answers, window, window1, note_keywords, note_best, note_meaning, note_mass, speaker, assistant, date, date_soft, date_told, tells_time, when, length, ends_asking, only_asks, about_self, change, first_mention, feedback]}
