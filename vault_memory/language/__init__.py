"""What vault-memory knows of human languages, as data: stop words, dates, question forms and cues.

`pack.py` says what a language may provide, and `english/`, `chinese.py` and `others.py` provide it. All packs apply at
once, as a vault or a message may mix languages. This package imports nothing else of ours.

The index stores terms and traits that come from these packs, so a change to one raises `VERSION` in index/schema.py.
"""

from vault_memory.language.chinese import CHINESE
from vault_memory.language.english import ENGLISH
from vault_memory.language.others import OTHERS
from vault_memory.language.pack import combined

# Chinese is first so that "2025年3月" is read whole before English takes "in 2025".
LANGUAGE = combined(CHINESE, ENGLISH, OTHERS)
