"""What a host puts around a message before we get it: reply quotes, descriptions of images, notices.

Hermes escapes nothing that it inserts, so each is read up to the last place where it could end.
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
_ENDING = re.compile(rf"\n\n--- (?:Context Warnings|Attached Context) ---\n{_ANY}*|(?<!\s)\s*\[Replied-to \w+ '{_ANY}*")
_SENDER = re.compile(r"\[(?P<name>[^\]\n|]{1,80})(?:\|[^\]\n]{1,80}\]\n|\] )")
_MOST_WRAPPERS = 30
# Claude Code's and Codex's. Each opens a line or follows another, so one that the user speaks of is left alone.
_INSERTED = re.compile(
    r"(?:^|(?<=>))[ \t]*<(?P<tag>command-(?:name|message|args)|local-command-\w+|bash-(?:input|stdout|stderr)"
    r"|system-reminder|ide_\w+|user-prompt-submit-hook|environment_context|user_instructions|user_shell_command"
    rf"|turn_aborted)>(?P<inner>{_ANY}*?)(?:</(?P=tag)>|\Z)",
    re.MULTILINE,
)
_SENT_BY_A_PROGRAM = re.compile(
    r"\s*(?:<(?:task-notification|subagent_notification|teammate-message|cross-session-message|scheduled-task"
    r"|hook_prompt)\b|\[Request interrupted by user|# AGENTS\.md instructions for "
    r"|This session is being continued from a previous conversation|Caveat: The messages below were generated)"
)
_EDITOR_CONTEXT, _REQUEST = ("# Context from my IDE setup", "# Files mentioned by the user"), "## My request for Codex:"
_BARE_COMMAND = re.compile(r"/[\w:-]+")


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


def typed_in_coding_agent(prompt: str) -> str:
    """What the user typed of a prompt to Claude Code or Codex. Empty for one that a program sent, or a bare command."""
    if "<command-name>" in prompt and prompt.lstrip().startswith("<command-"):
        parts = {match["tag"]: match["inner"].strip() for match in _INSERTED.finditer(prompt)}
        prompt = f"{parts.get('command-name', '')} {parts.get('command-args', '')}"
    elif _SENT_BY_A_PROGRAM.match(prompt):
        return ""
    if prompt.lstrip().startswith(_EDITOR_CONTEXT):
        prompt = prompt.partition(_REQUEST)[2] or prompt
    prompt = _INSERTED.sub("", prompt).strip()
    return "" if _BARE_COMMAND.fullmatch(prompt) else prompt
