"""What of a conversation's messages is kept: no secrets, no base64, and no turn that is off the record."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from vault_memory.core import limits
from vault_memory.core.errors import InputError
from vault_memory.text.layout import without_blobs
from vault_memory.text.secrets import mask_secrets, secrets_in
from vault_memory.text.withholding import Wish, beside_request, wish_in
from vault_memory.vault.conversation import Message

_PAST_THE_CUT = 1000  # characters that masking still sees, so that half a secret is never what is kept
_YEAR = re.compile(r"(?:19|20)\d\d")
_MOST_SECRETS = 50
_OPEN_CONVERSATIONS = 256


class Intake:
    """One conversation's messages, in order. What it knows of earlier ones is in memory only."""

    def __init__(self, parent: "Intake | None" = None) -> None:
        self._secrets: list[str] = parent._secrets.copy() if parent else []
        self._plain_secrets: set[str] = set()  # ordinary words and years, masked only until the user speaks again
        self._last_reply = ""
        self._is_withholding = False  # until the user speaks again

    def kept(self, messages: Sequence[Message]) -> list[Message]:
        """The messages as they are to be stored. All are checked before any counts as seen."""
        return [kept for message in checked(messages) if (kept := self._take(message))]

    def masked(self, text: str, said: str = "") -> str:
        """The text without this conversation's secrets, and those in `said`, which has not been taken in yet."""
        return mask_secrets(text, {*self._secrets, *self._plain_secrets, *secrets_in(said, self._last_reply)})

    @property
    def secrets(self) -> tuple[list[str], list[str]]:
        """Those that are masked from now on, and those that are until the user speaks again."""
        return self._secrets.copy(), sorted(self._plain_secrets)

    def resume(self, secrets: list[str], plain_secrets: list[str], last_reply: str) -> None:
        """For a conversation whose earlier messages another process took in."""
        self._secrets, self._plain_secrets, self._last_reply = secrets, set(plain_secrets), last_reply

    def _take(self, message: Message) -> Message | None:
        text = without_blobs(message.text)
        if message.role == "user":
            self._plain_secrets = set()
        masked = self._learn_and_mask(text[: limits.MESSAGE_CHARS + _PAST_THE_CUT], message.role)
        if len(text) > limits.MESSAGE_CHARS:
            left_out = len(text) - limits.MESSAGE_CHARS
            masked = f"{masked[: limits.MESSAGE_CHARS]}\n[truncated: {left_out:,} more characters were not kept]"
        if message.role == "user":
            wish = wish_in(text, message.speaker or "")
            self._is_withholding = wish is not None
            if wish is Wish.FORGET and (rest := beside_request(masked, "")):
                return replace(message, text=rest)
        return None if self._is_withholding else replace(message, text=masked)

    def _learn_and_mask(self, text: str, role: str) -> str:
        if role != "user":  # what looks like a password in a reply is mostly an example
            self._last_reply = text
            return mask_secrets(text, {*self._secrets, *self._plain_secrets})
        found = secrets_in(text, self._last_reply)
        plain = {secret for secret in found if secret.isalpha() or _YEAR.fullmatch(secret)}
        self._secrets = [*dict.fromkeys([*self._secrets, *sorted(found - plain)])][-_MOST_SECRETS:]
        masked = mask_secrets(text, self._secrets)
        self._plain_secrets = {word for word in plain if word not in masked}  # not "postgres" in postgres://…
        return masked


class Intakes:
    """Those of the conversations that were last active."""

    def __init__(self) -> None:
        self._open: dict[str, Intake] = {}

    def of(self, conversation: str, parent: str) -> Intake:
        known = self._open.pop(conversation, None)
        intake = self._open[conversation] = known or Intake(self._open.get(parent))
        for oldest in list(self._open)[:-_OPEN_CONVERSATIONS]:
            self._open.pop(oldest, None)
        return intake


def checked(messages: Sequence[Message]) -> list[Message]:
    limits.within(limits.BATCH_MESSAGES, len(messages), "messages in one call")
    return list(map(_checked, messages))


def checked_conversation_id(conversation_id: object) -> str:
    if not isinstance(conversation_id, str) or not conversation_id:
        raise InputError("conversation_id must be a non-empty string")
    limits.within(limits.LABEL_CHARS, len(conversation_id), "characters in a conversation id")
    return conversation_id


def _checked(message: Message) -> Message:
    if not isinstance(message, Message) or not isinstance(message.text, str):
        raise InputError("each message must be a Message whose text is a string")
    if not isinstance(message.role, str) or not re.fullmatch(r"[A-Za-z][\w-]{0,39}", message.role):
        raise InputError(f"a message's role must be a word such as user or assistant, not {message.role!r}")
    if not isinstance(message.at, datetime | None):
        raise InputError(f"a message's time must be a datetime, not {message.at!r}")
    for name, label in (("id", message.id), ("speaker", message.speaker)):
        if not isinstance(label, str | None):
            raise InputError(f"a message's {name} must be a string, not {label!r}")
        limits.within(limits.LABEL_CHARS, len(label or ""), f"characters in a message's {name}")
    return replace(message, role=message.role.lower())
