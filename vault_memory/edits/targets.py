"""What an edit is aimed at, and the messages that share its fate."""

from vault_memory.core.errors import InputError
from vault_memory.index import lookup
from vault_memory.index.lookup import LinkRow
from vault_memory.policy import changing
from vault_memory.recall.reading import MessageTarget, Reader, Target
from vault_memory.text.sentences import sentences
from vault_memory.text.words import rough_stems

_ECHO_CHARS = 400
_SENTENCES_OF_ONE_THOUGHT = 2


def changeable(reader: Reader, reference: str) -> Target:
    target = reader.find(reference)
    if not changing.may_change(
        reader.viewer, target.note, target.message if isinstance(target, MessageTarget) else None
    ):
        raise InputError(f"{reference} belongs to someone else, so it cannot be changed from this chat")
    return target


def cited_message(reader: Reader, link: LinkRow) -> MessageTarget:
    sql = reader.view.sql
    return MessageTarget(
        lookup.notes(sql, [link.target])[link.target], lookup.passages(sql, [link.passage])[link.passage]
    )


def sources_of(reader: Reader, target: Target) -> list[MessageTarget]:
    """The messages that say little besides what this note says, with their echoes."""
    if target.note.is_conversation:
        return []
    sql, found = reader.view.sql, []
    for link in lookup.links_from(sql, [target.note.row], "source"):
        if not (link.passage and reader.sees(link.target)):
            continue
        source = cited_message(reader, link)
        citing = {other.note for other in lookup.links_to(sql, [link.target]) if other.passage == link.passage}
        says_little_else = citing == {link.note} and len(sentences(source.message.text)) <= _SENTENCES_OF_ONE_THOUGHT
        if says_little_else and changing.may_change(reader.viewer, source.note, source.message):
            found += [source, *short_echo_of(reader, source)]
    return found


def echo_of(reader: Reader, said: MessageTarget) -> list[MessageTarget]:
    """The assistant's reply to a message, if it repeats any of it."""
    passages = reader.view.catalog.passages
    following = passages["next"][passages.positions([said.message.row])[0]]
    if following < 0 or said.message.role == "assistant":
        return []
    stems = rough_stems(said.message.text)
    return [
        MessageTarget(said.note, reply)
        for reply in lookup.passages(reader.view.sql, [passages["id"][following]]).values()
        if reply.role == "assistant" and stems & rough_stems(reply.text)
    ]


def short_echo_of(reader: Reader, said: MessageTarget) -> list[MessageTarget]:
    """A long reply holds more than an echo."""
    return [reply for reply in echo_of(reader, said) if len(reply.message.text) <= _ECHO_CHARS]
