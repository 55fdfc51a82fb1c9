"""What a gateway puts around a message before we get it: reply quotes, descriptions of images, notices.

The shapes are Hermes'. It escapes nothing that it inserts, so each is read up to the last place where it could end.
"""

import re

from vault_memory.text.attribution import Part, Voice

_ANY = r"[\s\S]"
_END = r"(?:\n\n|\n?\Z)"
_OPENINGS = [
    (Voice.REPLIED_TO, rf'\[Replying to(?: your previous message)?: "(?P<inner>{_ANY}{{0,520}})"\]{_END}'),
    (Voice.NOTICE, rf"\[(?:Triggering message id|System note|Note: model was just switched){_ANY}*?\]{_END}"),
    (
        Voice.ATTACHED,
        rf"\[The user (?:sent an image~|attached an image\.) Here's what [^\n]*\n(?P<inner>{_ANY}*)\]\n"
        rf"\[If you need a closer look[^\n]*\]{_END}",
    ),
    (Voice.ATTACHED, rf"\[(?:The user (?:sent|attached)|User sent|voice message) {_ANY}*?\]{_END}"),
    (Voice.REPLIED_TO, rf"\[Thread context[^\n]*\n(?P<inner>{_ANY}*)\n\[End of thread context\]\n*"),
    (
        Voice.REPLIED_TO,
        rf"\[(?:Recent channel messages|Context around the replied-to|Observed )(?P<inner>{_ANY}*)"
        r"\n\[(?:New message|Current addressed message[^\n]*)\]\n",
    ),
    # Nothing marks where these end and the user's words begin, so none of it is taken for the user's.
    (Voice.ATTACHED, rf"\[Content of [^\n]*\]:\n(?P<inner>{_ANY}*)"),
    (Voice.NOTICE, rf'\[IMPORTANT: The "[^\n]*" skill is auto-loaded{_ANY}*?(?:\n\n(?P<inner>[^\n]*))?\Z'),
    (
        Voice.NOTICE,
        r"(?:\[(?:IMPORTANT: |SYSTEM: |ASYNC DELEGATION |Continuing toward |Session was just handed off"
        r"|CONTEXT COMPACTION"
        r"|The user (?:sent an? (?:animated )?sticker|shared a location))"
        rf"|\(The user sent a message with no text){_ANY}*",
    ),
]
_OPENING = [(voice, re.compile(shape)) for voice, shape in _OPENINGS]
_ENDING = re.compile(rf"\n\n--- (?:Context Warnings|Attached Context) ---\n{_ANY}*|\s*\[Replied-to \w+ '{_ANY}*")
_SENDER = re.compile(r"\[(?P<name>[^\]\n|]{1,80})(?:\|[^\]\n]{1,80}\]\n|\] )")
_MOST_WRAPPERS = 30


def unwrapped(text: str, speaker: str = "") -> tuple[list[Part], str]:
    """The wrappers, each without its fixed wording where that can be told, and the part that the speaker sent."""
    wrappers: list[Part] = []
    while text.startswith(("[", "(")) and len(wrappers) < _MOST_WRAPPERS:
        if found := next(((voice, match) for voice, shape in _OPENING if (match := shape.match(text))), None):
            voice, match = found
            wrappers.append(Part(voice, match.groupdict().get("inner") or ""))
        elif speaker and (match := _SENDER.match(text)):
            if match["name"] != speaker:  # in a shared session, someone else wrote this turn
                return [*wrappers, Part(Voice.HEARSAY, text)], ""
        else:
            break
        text = text[match.end() :].lstrip("\n")
    if ("\n--- " in text or "[Replied-to " in text) and (ending := _ENDING.search(text)):
        return [*wrappers, Part(Voice.ATTACHED, "")], text[: ending.start()]
    return wrappers, text


def subject_of(text: str, speaker: str = "") -> str:
    """What a message is about, for a query or a title: what was sent, then what it replies to or came with."""
    wrappers, sent = unwrapped(text, speaker)
    return "\n".join(filter(None, [sent, *(part.text for part in wrappers)]))
