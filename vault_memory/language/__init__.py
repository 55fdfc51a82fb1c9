"""What vault-memory knows of human languages, as data: stop words, dates, question forms and cues.

`pack.py` says what a language may provide. `english/` and the files in `packs/` provide it, and `text/languages.py`
chooses among them for each text. This package imports nothing else of ours.

The index stores terms and traits that come from these packs, so a change to one raises `VERSION` in index/schema.py.
"""

from pathlib import Path

from vault_memory.language.english import ENGLISH
from vault_memory.language.others import OTHERS
from vault_memory.language.pack import combined
from vault_memory.language.reading import PACK_FILES, safeguards_of

ABROAD = Path(__file__).with_name("abroad.json")  # from tools/bench/fit_abroad.py
PERSONAL = Path(__file__).with_name("personal.json")  # from tools/training/fit_personal.py
# English, and every language's cues for secrets, requests not to be remembered and others' words. Those must hold
# however a text's language is guessed.
LANGUAGE = combined(ENGLISH, OTHERS, *map(safeguards_of, PACK_FILES))
