"""Finding lasting statements with no LLM: whole sentences, on strong cues.

A miss costs little, as the message itself is recalled too. Junk in someone's notes costs their trust.
"""

from vault_memory.index.lookup import PassageRow
from vault_memory.jobs.extract.thoughts import Batch, Extracted
from vault_memory.language import LANGUAGE
from vault_memory.text.parts import LEFT_OUT
from vault_memory.text.secrets import MASK
from vault_memory.text.sentences import sentences
from vault_memory.text.traits import is_question
from vault_memory.vault.markdown import as_text

_CUES = LANGUAGE.keeping
_MAX_MESSAGE_CHARS = 2000  # longer ones are mostly pasted, and their "I" is someone else
_MAX_PER_MESSAGE = 3
_MAX_WORDS = 45


class ByCues:
    batch_size = 200

    def extract(self, batch: Batch) -> dict[PassageRow, list[Extracted]]:
        found = {
            said: [Extracted(said, kind, as_text(sentence)) for kind, sentence in lasting_statements(said.own_text)]
            for said in batch.messages
            if said.role == "user"
        }
        return {said: found[said] for said in batch.unread([said for said in found if found[said]])}


def lasting_statements(own_words: str) -> list[tuple[str, str]]:
    """Each as its type and the sentence, verbatim."""
    if len(own_words) > _MAX_MESSAGE_CHARS:
        return []
    found = [(kind, sentence) for sentence in sentences(own_words) if (kind := _kind_of(sentence))]
    if _CUES.sets_a_task.search(own_words):
        found = [(kind, sentence) for kind, sentence in found if LANGUAGE.statements.about_self.match(sentence.lower())]
    return list(dict.fromkeys(found))[:_MAX_PER_MESSAGE]


def _kind_of(sentence: str) -> str:
    if (
        is_question(sentence)
        or not 2 <= len(sentence.split()) <= _MAX_WORDS
        or MASK in sentence
        or LEFT_OUT in sentence
    ):
        return ""
    said = _CUES.lead_in.sub("", sentence.replace("’", "'"))
    kind = next((kind for kind, pattern in _CUES.lasting.items() if pattern.match(said)), "")
    return "" if not kind or _CUES.does_not_stand_alone.search(said) else kind
