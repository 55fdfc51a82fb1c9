"""The messages in a conversation note.

    **Ana** · user · 2026-12-25 14:03:00+01:00 ^m3k9x2f7q
    > We got the keys today.

Every line of a message is quoted, so none can pass for a header, and a message with anything that Markdown or an
editor would act on is fenced inside the quote. An assistant's reply with only links or tags stays Markdown. Either way
the text reads back verbatim.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import parse_qsl, quote, unquote

from vault_memory.text.times import parse_time
from vault_memory.vault.markdown import Passage, readable, unfenced, verbatim

IMPORTED_ID = "imported:"  # opens the id of a message that came from another assistant's history
HEADER = re.compile(
    r"^\*\*(?P<speaker>[^*\n]{1,9000})\*\*(?: · (?P<role>[^·\n]{1,9000}))? · (?P<at>\d[^·\n<^]{5,40}?)"
    r"(?P<archived> · archived)?(?: <!-- (?P<details>\S+) -->)? \^(?P<block>[A-Za-z0-9-]{1,40})[ \t]*(?=\r?$)",
    re.MULTILINE,
)
TORN = re.compile("[\0\udc80-\udcff]")  # NULs, and bytes that are no character
_UNWRITABLE = re.compile("[\0\r\ud800-\udfff]|&(?=#\\d+;)")
_UNSAFE_IN_NAME = re.compile(r"[^\w .'@()-]|^ | $|(?<= ) ")


@dataclass(frozen=True)
class Message:
    """One chat message. `id` is yours, any string; recording it again in a conversation writes nothing."""

    role: str
    text: str
    speaker: str | None = None
    at: datetime | None = None
    id: str | None = None


def render(message: Message, at: datetime, block: str, user: str = "") -> str:
    """The message as a note holds it. `user` is given only where it differs from the note's, as in a thread."""
    who = f"**{_encoded(message.speaker)}** · {_encoded(message.role)}" if message.speaker else f"**{message.role}**"
    pairs = [(key, value) for key, value in (("id", message.id), ("user", user or None)) if value is not None]
    details = "&".join(f"{key}={quote(value, ':/@', errors='surrogatepass')}" for key, value in pairs)
    comment = f" <!-- {details.replace('--', '-%2D')} -->" if details else ""
    return f"\n{who} · {at.isoformat(' ', 'seconds')}{comment} ^{block}\n{_quoted(message.text, message.role)}"


def _encoded(name: str) -> str:
    return _UNSAFE_IN_NAME.sub(lambda match: quote(match[0], "", errors="surrogatepass").replace("~", "%7E"), name)


def _quoted(text: str, role: str) -> str:
    text = _UNWRITABLE.sub(lambda match: f"&#{ord(match[0])};", text)
    inert = readable(text) if role == "assistant" else verbatim(text)
    return "".join(f"> {line}\n" if line else ">\n" for line in inert.split("\n"))


def messages(text: str, first_line: int = 1) -> Iterator[Passage]:
    line, counted = first_line, 0
    for header, end in _headers(text):
        line += text.count("\n", counted, header.start())
        counted = header.start()
        details = dict(parse_qsl(header["details"] or "", keep_blank_values=True, errors="surrogateescape"))
        speaker, role = (header["speaker"], header["role"]) if header["role"] else ("", header["speaker"])
        try:
            at = parse_time(header["at"])
        except ValueError:
            at = None
        yield Passage(
            text=_unquoted(text[header.end() : end]),
            line=line,
            block=header["block"],
            role=unquote(role).lower(),
            speaker=unquote(speaker),
            user=details.get("user", ""),
            at=at,
            message_id=details.get("id"),
            archived=bool(header["archived"]),
        )


def _headers(text: str) -> list[tuple[re.Match[str], int]]:
    """Each message's header, and where its text ends."""
    headers = list(HEADER.finditer(text))
    return list(zip(headers, [*(header.start() for header in headers[1:]), len(text)], strict=False))


def _unquoted(written: str) -> str:
    """Lines that a person added without the quote mark count as part of the message."""
    lines = without_tears(written).replace("\r\n", "\n").strip("\n").split("\n")
    text = "\n".join(line[2:] if line.startswith("> ") else line.removeprefix(">") for line in lines)
    return unescaped(unfenced(text))


def without_tears(text: str) -> str:
    """In the same lines, without what an append that was cut off left: half a header, half a character or NULs."""

    def mended(line: str) -> str:
        kept = TORN.sub("", line)
        return "" if kept != line and kept.startswith("**") and not HEADER.match(kept) else kept

    return "\n".join(map(mended, text.split("\n"))) if TORN.search(text) else text


def unescaped(text: str) -> str:
    return re.sub(r"&#(0|13|35|38|40|91|5[5-7]\d{3});", lambda match: chr(int(match[1])), text)


def archived_in(text: str) -> set[str]:
    return {header["block"] for header in HEADER.finditer(text) if header["archived"]}


def marked(text: str, blocks: set[str], archived: bool) -> str:
    """The note with these messages marked as archived, or no longer so."""

    def mark(header: re.Match[str]) -> str:
        if header["block"] not in blocks:
            return header[0]
        rest = header.end("archived") if header["archived"] else header.end("at")
        return text[header.start() : header.end("at")] + (" · archived" if archived else "") + text[rest : header.end()]

    return HEADER.sub(mark, text)


def reworded(text: str, said: dict[str, str]) -> str:
    """The note with new text for the messages at these blocks. Headers stay, so links and ids hold."""
    for header, end in reversed(_headers(text)):
        if header["block"] in said:
            newline = "\r\n" if text.startswith("\r", header.end()) else "\n"
            quoted = (
                "\n"
                + _quoted(said[header["block"]], header["role"] or header["speaker"])
                + ("\n" if end < len(text) else "")
            )
            text = text[: header.end()] + quoted.replace("\n", newline) + text[end:]
    return text
