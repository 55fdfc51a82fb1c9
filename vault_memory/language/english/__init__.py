"""English. A cue without `re.IGNORECASE` is given lower-case text."""

from vault_memory.language.english.asking import QUESTIONS, SURVEYS
from vault_memory.language.english.calendar import CALENDAR
from vault_memory.language.english.claims import CLAIMS
from vault_memory.language.english.keeping import KEEPING, STANDING
from vault_memory.language.english.people import PEOPLE
from vault_memory.language.english.utterances import STATEMENTS
from vault_memory.language.english.voices import VOICES
from vault_memory.language.english.withholding import SECRETS, WITHHOLDING
from vault_memory.language.english.words import GRAMMAR, WORDS
from vault_memory.language.pack import Language

ENGLISH = Language(
    WORDS, CALENDAR, QUESTIONS, STATEMENTS, GRAMMAR, KEEPING, STANDING, CLAIMS, PEOPLE, VOICES, WITHHOLDING, SECRETS,
    SURVEYS, codes=("en",),
)  # fmt: skip
