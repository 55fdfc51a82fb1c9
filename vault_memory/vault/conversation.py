"""The messages in a conversation note.

    **Ana** · user · 2026-12-25 14:03:00+01:00 ^m3k9x2f7q
    > We got the keys today.

Every line of a message is quoted, so none can pass for a header, and a message with anything that Markdown or an
editor would act on is fenced inside the quote. Either way the text is verbatim.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import parse_qsl, quote, unquote

from vault_memory.text.times import parse_time
from vault_memory.vault.markdown import verbatim

HEADER = re.compile(
    r"^\*\*(?P<speaker>[^*\n]{1,9000})\*\*(?: · (?P<role>[^·\n]{1,9000}))? · (?P<at>\d[^·\n<^]{5,40}?)"
    r"(?P<archived> · archived)?(?: <!-- (?P<details>\S+) -->)? \^(?P<block>[A-Za-z0-9-]{1,40})[ \t]*(?=\r?$)",
    re.MULTILINE,
)
_FENCED = re.compile(r"(`{3,})text\n(.*)\n\1", re.DOTALL)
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


@dataclass(frozen=True)
class Entry:
    """A message as it stands in a note. `start:end` covers its header and text."""

    message: Message
    block: str
    user: str
    archived: bool
    start: int
    end: int


def render(message: Message, at: datetime, block: str, user: str = "") -> str:
    """`user` is written only where it differs from the note's, as in a thread that several people share."""
    who = f"**{_encoded(message.speaker)}** · {_encoded(message.role)}" if message.speaker else f"**{message.role}**"
    pairs = [(key, value) for key, value in (("id", message.id), ("user", user or None)) if value is not None]
    details = "&".join(f"{key}={quote(value, ':/@', errors='surrogatepass')}" for key, value in pairs)
    comment = f" <!-- {details.replace('--', '-%2D')} -->" if details else ""
    return f"\n{who} · {at.isoformat(' ', 'seconds')}{comment} ^{block}\n{_quoted(message.text)}"


def _encoded(name: str) -> str:
    return _UNSAFE_IN_NAME.sub(lambda match: quote(match[0], "", errors="surrogatepass").replace("~", "%7E"), name)


def _quoted(text: str) -> str:
    text = _UNWRITABLE.sub(lambda match: f"&#{ord(match[0])};", text)
    return "".join(f"> {line}\n" if line else ">\n" for line in verbatim(text).split("\n"))


def entries(text: str, start: int = 0) -> Iterator[Entry]:
    headers = list(HEADER.finditer(text, start))
    for header, end in zip(headers, [*(header.start() for header in headers[1:]), len(text)], strict=False):
        details = dict(parse_qsl(header["details"] or "", keep_blank_values=True, errors="surrogateescape"))
        speaker, role = (header["speaker"], header["role"]) if header["role"] else (None, header["speaker"])
        try:
            at = parse_time(header["at"])
        except ValueError:
            at = None
        said = _unquoted(text[header.end() : end])
        message = Message(unquote(role).lower(), said, speaker and unquote(speaker), at, details.get("id"))
        yield Entry(message, header["block"], details.get("user", ""), bool(header["archived"]), header.start(), end)


def _unquoted(written: str) -> str:
    """Lines that a person added without the quote mark count as part of the message."""
    lines = written.replace("\r\n", "\n").strip("\n").split("\n")
    text = "\n".join(line[2:] if line.startswith("> ") else line.removeprefix(">") for line in lines)
    if fenced := _FENCED.fullmatch(text):
        text = fenced[2]
    return re.sub(r"&#(0|13|38|5[5-7]\d{3});", lambda match: chr(int(match[1])), text)


def marked(text: str, blocks: set[str], archived: bool) -> str:
    """The note with these messages marked as archived, or no longer so."""

    def mark(header: re.Match[str]) -> str:
        if header["block"] not in blocks:
            return header[0]
        rest = header.end("archived") if header["archived"] else header.end("at")
        return text[header.start() : header.end("at")] + " · archived" * archived + text[rest : header.end()]

    return HEADER.sub(mark, text)


def reworded(text: str, said: dict[str, str]) -> str:
    """The note with new text for the messages at these blocks. Headers stay, so links and ids hold."""
    for entry in reversed([entry for entry in entries(text) if entry.block in said]):
        header = text[entry.start : entry.end].partition("\n")[0]
        newline = "\r\n" if header.endswith("\r") else "\n"
        quoted = _quoted(said[entry.block]) + "\n" * (entry.end < len(text))
        text = text[: entry.start] + header + "\n" + quoted.replace("\n", newline) + text[entry.end :]
    return text
