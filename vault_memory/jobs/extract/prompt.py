"""What the LLM is asked, and what it is shown of a batch of turns."""

from typing import Any

from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.jobs.extract.waiting import Turn
from vault_memory.models.llm import DATA_TOKENS, tokens_of
from vault_memory.text import times
from vault_memory.text.words import shortened
from vault_memory.vault import links

TYPES = ("fact", "preference", "rule", "decision", "plan", "fix")
INSTRUCTIONS = """You keep a person's long-term memory. From the user messages, take all that will still matter in a
month, also when said in passing or inside a question. Most messages hold nothing. Never take a one-off task, a mood, a
guess, pasted or fictional text, or what only the assistant said. Messages with no number are only context.

Reply as {"thoughts": [{"message": 1, "quote": "...", "text": "...", "title": "...", "type": "fact", "about": [],
"when": null, "expires": null, "confidence": 0.9, "importance": 0.5, "tags": [], "supersedes": []}]}
- message: the number of the user message. quote: its exact words that support the thought.
- text: one statement that stands alone, in the message's language, never translated; call the speaker "User", or that
  language's word for it. Keep negation, names and numbers, and add none. Turn "tomorrow" and the like into dates, from
  the message's date. title: up to six words, in that language too.
- type: fact (them, their people, things and work), preference, rule (how they want things done from now on), decision
  (with its reason; also a proposal that they accepted), plan (something to come), fix (a problem and what solved it,
  with the command).
- about: each person, pet, place or project that it names, as {"name": "Noor", "kind": "person", "tie": "sister"}.
- when: the day of a plan or event. expires: the last day of a passing state. Both as YYYY-MM-DD, if known.
- confidence: 0.9 if plainly stated, 0.5 if inferred or tentative. importance: 1 for health and safety, 0.8 for who they
  are and for rules, 0.3 for trivia.
- supersedes: ids of given notes that this makes wholly untrue. Leave out what a note says already.
- tags: up to three single words; prefer those that the notes have."""
AS_A_WHOLE = """

These messages have been read one by one already, and the notes hold what came of that. Give at most three thoughts that
only the conversation as a whole shows: its outcome, or a wish that the user kept repeating."""

_MESSAGE_CHARS, _NOTE_CHARS, _CONTEXT_CHARS = 1500, 200, 300
_ANSWERED_CHARS, _PASSED_OVER_CHARS = 700, 160  # of a reply, by whether a short message may be taking it up
_SHORT_MESSAGE = 200
_MOST_TURNS = 12
LEAST_TURNS = 6  # a batch of long messages is cut to fit rather than sent in more calls
NOTE_TOKENS = 400  # the room that is left for related notes


def batches(turns: list[Turn]) -> list[list[Turn]]:
    found: list[list[Turn]] = []
    for turn in turns:
        last = found[-1] if found else []
        has_room = len(last) < LEAST_TURNS or tokens_of(_messages([*last, turn])) <= DATA_TOKENS - NOTE_TOKENS
        if last and len(last) < _MOST_TURNS and has_room:
            last.append(turn)
        else:
            found.append([turn])
    return found


def data(turns: list[Turn], notes: dict[NoteRow, str]) -> dict[str, Any]:
    listed = [
        {"id": note.id, "name": links.stem(note.path), "tags": note.tags[:5], "text": shortened(text, _NOTE_CHARS)}
        for note, text in notes.items()
    ]
    return {"messages": _messages(turns), "notes": [_filled(note) for note in listed]}


def _messages(turns: list[Turn]) -> list[dict[str, Any]]:
    """A turn's number is its place in the batch, from 1."""
    shown: dict[int, dict[str, Any]] = {}
    chats: dict[str, int] = {}
    for number, turn in enumerate(turns, 1):
        chat = chats.setdefault(turn.conversation.id, len(chats) + 1)
        for said in turn.earlier:
            if said.own_text and said.row not in shown:
                shown[said.row] = {"chat": chat, "role": said.role, "text": _as_context(said, turn)}
        shown[turn.said.row] = {
            "chat": chat,
            "number": number,
            "role": "user",
            "speaker": shortened(turn.said.speaker, 60),
            "project": shortened(turn.conversation.project, 60),
            "date": f"{times.from_epoch(turn.said.at):%a %Y-%m-%d}",
            "text": turn.said.own_text[:_MESSAGE_CHARS],
        }
    return [_filled(message) for message in shown.values()]


def _as_context(said: PassageRow, turn: Turn) -> str:
    """Of a long text, both ends: advice tends to come first, and a proposal last."""
    limit, text = _CONTEXT_CHARS, said.own_text
    if said is turn.reply:
        limit = _ANSWERED_CHARS if len(turn.said.own_text) <= _SHORT_MESSAGE else _PASSED_OVER_CHARS
    return text if len(text) <= limit else f"{text[: limit // 2]} … {text[-limit // 2 :]}"


def _filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: item for name, item in fields.items() if item}
