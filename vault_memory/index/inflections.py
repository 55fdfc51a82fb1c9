"""The other forms of a word in a language that is not English.

The index stems by Porter's rules, which are English. A short text's language can only be guessed, so other languages
are stemmed on the question's side, where a wrong guess spoils one search and not the index.
"""

from vault_memory.language.letters import UNSPACED, fold, is_latin, unpointed
from vault_memory.language.pack import Language
from vault_memory.language.reading import PACK_FILES
from vault_memory.storage.database import Sql, rows

_SHORTEST_STEM = 3
_LONGEST_ENDING, _PLAIN_ENDING = 7, 2
_MOST_TERMS = 200
_STEMMED_AS = {"nb": "no", "ms": "id", "uk": "ru", "bg": "ru", "sk": "cs"}


def forms_of(sql: Sql, word: str, language: Language) -> set[str]:
    """The indexed terms that share its stem. A word in Latin script in an English text may be of any pack."""
    if len(word) < _SHORTEST_STEM or UNSPACED.match(word) or any(map(str.isdigit, word)):
        return set()
    codes = language.codes if language.is_foreign or not is_latin(word[0]) else PACK_FILES
    return {term for code in codes if code != "en" for term in _forms_in(sql, word, _STEMMED_AS.get(code, code))}


def _forms_in(sql: Sql, word: str, code: str) -> list[str]:
    import Stemmer

    try:
        stemmer = Stemmer.Stemmer(code, 0)  # one is not safe to share between threads
    except KeyError:
        return []
    stem, bare = (unpointed(fold(form)) for form in (stemmer.stemWord(word), word))
    shared = next(stem[:end] for end in range(len(stem), -1, -1) if bare.startswith(stem[:end]))
    if len(stem) < _SHORTEST_STEM:
        return []
    # Some languages inflect a word's front, and an ending may change the letter before it, as in cheval and chevaux.
    start = (shared if len(shared) >= _SHORTEST_STEM else stem)[: max(len(stem) - 1, _SHORTEST_STEM + 1)]
    statement = "SELECT term FROM vocabulary WHERE term >= ? AND term < ? AND length(term) <= ? LIMIT ?"
    near = rows(sql, statement, start, start + "\U0010ffff", len(stem) + _LONGEST_ENDING, _MOST_TERMS)
    # A term has lost its accents and perhaps an English ending, so the stemmer may no longer know its ending.
    plain = len(stem) + (_PLAIN_ENDING if len(stem) > _SHORTEST_STEM else 1)
    return [
        term for (term,) in near if (term.startswith(stem) and len(term) <= plain) or stemmer.stemWord(term) == stem
    ]
