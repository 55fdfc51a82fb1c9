"""Base64 in a message: no use to a reader or a search, and often longer than all the rest."""

import re

_RUN = r"[A-Za-z0-9+/]"
_BLOB = re.compile(
    rf"data:(?P<type>[\w.+/-]{{0,60}})(?:;[\w.=-]{{1,40}}){{0,3}};base64,(?:{_RUN}{{40,}}+(?:\r?\n(?={_RUN}{{40}}))?)++=*"
    rf"|(?<![\w+/.-])(?:{_RUN}{{200,}}+|(?:{_RUN}{{60,100}}+\r?\n){{3,}}+(?:{_RUN}{{4,100}}+(?==|$))?)=*+(?!\.\w)",
    re.MULTILINE,
)


def without_blobs(text: str) -> str:
    return _BLOB.sub(_placeholder, text) if len(text) > 60 else text


def _placeholder(blob: re.Match[str]) -> str:
    sample = blob[0][:400]
    if blob["type"] is None and not all(re.search(kind, sample) for kind in ("[g-z]", "[G-Z]", r"\d|AAAA")):
        return blob[0]  # a list of hashes, or a sequence of letters
    size = len(blob[0]) * 3 // 4
    ending = "\n" if blob[0].endswith("\n") else ""
    return f"({blob['type'] or 'base64 data'}, {max(round(size / 1000), 1):,} kB, not kept){ending}"
