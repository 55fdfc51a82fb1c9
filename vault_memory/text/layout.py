"""Cutting a typed message into sentences, and telling from its layout alone which were pasted or quoted."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from vault_memory.language import LANGUAGE
from vault_memory.language.letters import UNSPACED
from vault_memory.language.pack import Cue
from vault_memory.text.attribution import Voice
from vault_memory.text.languages import language_of

_CUES = LANGUAGE.voices
_BLOCK = Cue(
    r"""```[\s\S]*?(?:```|\Z) | \"\"\"[\s\S]*?(?:\"\"\"|\Z) | ^<(?P<tag>[a-z][\w-]{2,20})>$[\s\S]*?(?:</(?P=tag)>|\Z)
    | ^(?:-{3,}|={3,}|~{3,})[ ]*\n[\s\S]{1,5000}?\n(?:-{3,}|={3,}|~{3,})[ ]*$ | (?:^[ ]{0,3}>.*\n?)+""",
    flags=re.VERBOSE | re.MULTILINE,
)
_QUOTATION = Cue(
    r"""(?<![\w'])"[^"]{6,3000}"(?!\w) | “[^“”]{6,3000}” | «[^«»]{6,3000}» | „[^„“]{6,3000}“ | 「[^「」]{4,3000}」
    | (?<![\w'])['‘](?=\w)(?:[^'‘’\n]|(?<=\w)['’](?=\w)){10,400}['’](?!\w) | `[^`\n]{10,400}`""",
    flags=re.VERBOSE,
)
_MACHINE_LINE = Cue(
    r"""\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d | \[\d[\d/.:, APMapm-]{3,30}\]
    | \d\d?/\d\d?/\d+,?[ ]\d\d?:\d\d | <[\w-]{2,20}>[ ]
    | (?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|Traceback)\b | [{}] | //[ ] | /\* | \$[ ]
    | \d+,\S | [QA]\d*[.:][ ] | Q\d+[ ]""",
    flags=re.VERBOSE,
)
# What a chat program, a social site, subtitles or a review put above what someone wrote.
_BYLINE = Cue(
    r"[A-Z][\w .'-]{1,40}[ ,—-]+(?:\w+ at )?\[?\d\d?:\d\d(?: ?[AP]M)?\]?$"
    r"|@\w+ ·|[★⭐]|\d\d:\d\d:\d\d\S* -->|[ur]/\w+"
)
_LABEL = Cue(r"(?P<label>[A-Z][\w.'-]*(?: [A-Z\d][\w.'-]*){0,2})(?: \([^()\n]{1,30}\))?: +\S")
_SENTENCE = Cue(r"\S.*?(?:[.!?:][\"”’)]?(?=\s|$)|[。！？：]|$)")
_LONG_QUOTATION = 60
_RUN = r"[A-Za-z0-9+/]"
_BLOB = re.compile(
    rf"data:(?P<type>[\w.+/-]{{0,60}})(?:;[\w.=-]{{1,40}}){{0,3}};base64,(?:{_RUN}{{40,}}+(?:\r?\n(?={_RUN}{{40}}))?)++=*"
    rf"|(?<![\w+/.-])(?:{_RUN}{{200,}}+|(?:{_RUN}{{60,100}}+\r?\n){{3,}}+(?:{_RUN}{{4,100}}+(?==|$))?)=*+(?!\.\w)",
    re.MULTILINE,
)


@dataclass
class Unit:
    """A sentence, the words before a colon, or a stretch that is set off as someone else's."""

    start: int
    end: int
    text: str
    voice: Voice = Voice.OWN
    paragraph: int = 0
    line: str = ""  # all of its line, if it opens one

    @property
    def announces(self) -> bool:
        return self.text.endswith((":", "："))


def units_of(text: str) -> list[Unit]:
    units, paragraph, reached = list[Unit](), 0, 0
    speakers = _speakers(text)
    for start, end, voice in _set_off(text):
        for unit in [Unit(start, end, text[start:end], voice)] if voice else _sentences(text, start, end, speakers):
            if text.count("\n", max(reached - 1, 0), unit.start) > 1:
                paragraph += 1
            unit.paragraph, reached = paragraph, unit.end
            units.append(unit)
    return units


def opens_document(unit: Unit) -> bool:
    return bool(unit.line and (_CUES.opens_document.search(unit.line) or _BYLINE.match(unit.line)))


def _set_off(text: str) -> Iterator[tuple[int, int, Voice]]:
    """All of the text in stretches: blocks, quotations, and what lies between them."""
    reached = 0
    for block in (*_BLOCK.finditer(text), None):
        end = block.start() if block else len(text)
        for quotation in filter(_quotes_someone, _QUOTATION.finditer(text, reached, end)):
            yield reached, quotation.start(), Voice.OWN
            yield quotation.start(), quotation.end(), Voice.QUOTED
            reached = quotation.end()
        yield reached, end, Voice.OWN
        if block:
            yield block.start(), block.end(), Voice.PASTED
            reached = block.end()


def _quotes_someone(quotation: re.Match[str]) -> bool:
    """As against a title, a name or a phrase that the speaker uses."""
    said, before = quotation[0][1:-1], quotation.string[max(quotation.start() - 30, 0) : quotation.start()]
    words = said.split()
    is_title = sum(word[0].isupper() for word in words) >= max(len(words) - 2, len(words) / 2 + 0.5)
    if len(said) > _LONG_QUOTATION or said.endswith(tuple(".!?。")) or before.endswith(": "):
        return True
    if UNSPACED.search(said) and len(words) <= 2:  # with no words to count, a comma or an "I" shows a sentence
        return bool(re.search("[、，]", said) or language_of(said).statements.about_self.search(said))
    return len(words) > 2 and not is_title and not _CUES.names_title.search(before)


def _speakers(text: str) -> set[str]:
    """The names before the lines of a pasted conversation."""
    if ":" not in text:
        return set()
    labelled = [match for line in text.split("\n") if (match := _LABEL.match(line))]
    named = [match for match in labelled if not _CUES.own_label.search(match["label"])]
    names = {match["label"] for match in named}
    talks = any(_CUES.first_person.search(match.string) or match.string.endswith("?") for match in named)
    return names if len(names) > 1 and talks else set()


def _sentences(text: str, start: int, end: int, speakers: set[str]) -> Iterator[Unit]:
    for line in re.compile(r"\S[^\n]*").finditer(text, start, end):
        opens_line = not text[text.rfind("\n", 0, line.start()) + 1 : line.start()].strip()
        label = _LABEL.match(line[0]) if speakers else None
        whole = line[0].strip()[:200] if opens_line else ""
        if opens_line and (_MACHINE_LINE.match(line[0]) or (label and label["label"] in speakers)):
            yield Unit(line.start(), line.end(), line[0], Voice.PASTED, line=whole)
            continue
        for sentence in _SENTENCE.finditer(text, line.start(), line.end()):
            yield Unit(sentence.start(), sentence.end(), sentence[0].replace("’", "'").strip(), line=whole)
            whole = ""


def _placeholder(blob: str) -> str:
    kind = match["type"] if (match := _BLOB.match(blob)) else ""
    ending = "\n" if blob.endswith("\n") else ""
    return f"({kind or 'base64 data'}, {max(round(len(blob) * 3 // 4 / 1000), 1):,} kB, not kept){ending}"


def without_blobs(text: str, in_its_place: Callable[[str], str] = _placeholder) -> str:
    def replaced(blob: re.Match[str]) -> str:
        is_mixed = all(re.search(kind, blob[0][:400]) for kind in ("[g-z]", "[G-Z]", r"\d|AAAA"))
        is_base64 = blob["type"] is not None or is_mixed  # and no list of hashes, or sequence of letters
        return in_its_place(blob[0]) if is_base64 else blob[0]

    return _BLOB.sub(replaced, text) if len(text) > 60 else text
