"""A note's body: passages by heading, and the links and tags outside code."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from vault_memory.core.errors import InputError
from vault_memory.text.layout import without_blobs
from vault_memory.text.sentences import WHOLE_CHARS, runs
from vault_memory.text.words import shortened
from vault_memory.vault import links
from vault_memory.vault.links import Link

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

# As in Obsidian, anything but spaces and punctuation, so emoji and combining marks are part of a tag.
_IN_TAG = (
    r"[^\s\0-,.:-@\[-^`{-\xa9«»¿।॥،؛؟\u2000-\u200b\u200e-\u206f"
    r"\u2e00-\u2e7f、。\u3008-\u301f\uff01-\uff0f\uff1a-\uff1f]"
)
_TAG = re.compile(rf"#(?![/-]|[\d/]+(?!{_IN_TAG}))({_IN_TAG}{{1,101}})")
_TAG_AFTER_SPACE = re.compile(rf"(?<!\S){_TAG.pattern}")
_BEFORE_TAG = re.compile(r"(?<!\S)[*=~]{0,5}\Z")  # it may open a run of bold, marked or struck text
_MATHS = re.compile(r"(\$\$[^$`]{1,5000}\$\$|\$(?!\s)[^$`\n]{1,500}(?<![\s\\])\$(?!\d))")
# `#private🔒` is another tag and `$x #private$` is none, but their writer may have meant the note to be private.
_PRIVATE = re.compile(r"(?<![^\s*=~$])#(private(?:/[\w/-]*)?)(?![\w-])", re.IGNORECASE)
_ONE_PLAIN_LINE = re.compile(r"[^\W\d_][^\n\[#]*")
# markdown-it's time grows faster than the input on runs of brackets and on lines by the hundred thousand.
_INLINE_CHARS = 20_000
_PARSED_LINES = 50_000
_SHORTEST_PART = 150  # characters; a shorter start, such as a heading, stays with what follows
_ESCAPED = re.compile(r"\\(?=[^\w\s])|[\[\]]|(?<![^\s*=~])#|<(?=[A-Za-z/!?%])|%(?=%)|`(?=``|[=$])|(?<=``)`|~(?=~~)")
_ACTIVE = re.compile(
    r"\[\[|!\[|\][(:\[]|<[A-Za-z/!?%]|(?<!\w)#[^\s#]|%%|```|~~~|`[=$]|\^[\w-]+[^\S\n]*$|^[^\S\n]*\[!", re.M
)
# As in Obsidian, a comment that is never closed runs to the end.
_CODE_OR_COMMENT = re.compile(
    r"^ {0,3}(?P<fence>```|~~~)[\s\S]*?(?:^ {0,3}(?P=fence)|\Z)|`[^`\n]{1,500}`|\\[%<]"
    r"|(?P<comment>%%[\s\S]*?(?:%%|\Z)|<!--[\s\S]*?(?:-->|\Z))",
    re.MULTILINE,
)
_LIVE_MARK = re.compile(r"\[{2,}|(?<=!)\[|(?<=\])\((?!https?://)|(?<![\w&])#(?=[^\s#])")
_CODE_OR_TAG = re.compile(
    rf"```[\s\S]*?```|`[^`\n]*`|(?P<before> ?)(?<!\S)#(?P<tag>{_IN_TAG}{{1,101}})(?P<after> (?!#)|)"
)
_FENCED = re.compile(r"(`{3,})text\n(.*)\n\1", re.DOTALL)
_TABLE_RULE = re.compile(r" *\|?(?: *:?-+:? *\|)+[ :-]*")
_TABLE_HEAD_CHARS = 300
# What a template leaves in a note: headings, queries, placeholders, and labels and boxes with nothing after them.
_UNFILLED = re.compile(
    r"^```(?:dataview\w*|tasks|query|base)\n[^`]*```|^#{1,6} .*|\{\{[^{}\n]*\}\}|<%[^%]*%>|^[-* ]*\w[\w ]{0,30}::? *$",
    re.MULTILINE,
)
_DRAWING = re.compile(
    r'^##? Drawing\n```(?:compressed-json|json\n\{\s{0,9}"type": ?"excalidraw")[\s\S]*?(?:^```|\Z)', re.MULTILINE
)
STEP = " › "  # between a heading and the next one down
_EMBED = re.compile(
    r"(?<=!)\[(?!\[)|<(?=(?:img|iframe|script|video|audio|object|embed|link|style|svg|source)\b|%)", re.I
)


@dataclass(frozen=True)
class Passage:
    """One part of a note, or one message. Only a message has a `block` and the six fields after it."""

    text: str
    line: int = 1
    heading: str = ""
    block: str = ""
    role: str = ""
    speaker: str = ""
    user: str = ""
    at: datetime | None = None
    message_id: str | None = None
    archived: bool = False
    is_aside: bool = False  # a comment in a note that a group may see
    is_boilerplate: bool = False  # it is a template's, with nothing filled in

    @property
    def is_message(self) -> bool:
        return bool(self.block)


@dataclass(frozen=True)
class Section:
    heading: str
    text: str
    line: int

    @property
    def is_unfilled(self) -> bool:
        return not re.search(r"[^\W_]", _UNFILLED.sub("", self.text))


class _Heading(NamedTuple):
    level: int
    name: str
    line: int  # from 0


@dataclass
class Body:
    sections: list[Section] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    title: str = ""


def as_text(text: str) -> str:
    """Someone's words, escaped so that they form no link, tag, embed or HTML in a note."""
    return _ESCAPED.sub(lambda match: "\\" + match[0], text) if _ACTIVE.search(text) else text


def verbatim(text: str) -> str:
    """The text unchanged, inside a code fence if it holds anything that Markdown or an editor would act on."""
    if not _ACTIVE.search(text):
        return text
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}text\n{text}\n{fence}"


def readable(text: str) -> str:
    """As `verbatim`, but if only links and tags stand in the way, it stays Markdown.

    A link to the web can be clicked. Other links, images and tags are spoilt by a character's number in its place.
    """
    spoilt = _LIVE_MARK.sub(lambda match: "".join(f"&#{ord(mark)};" for mark in match[0]), text)
    is_in_code = any(_LIVE_MARK.search(code) for code in re.findall("`[^`]*`", text))  # where numbers would show
    is_active = _ACTIVE.search(re.sub(r"\]\((?=https?://)|&#(?=\d+;)", " ", spoilt))
    return verbatim(text) if is_in_code or is_active or not _ACTIVE.search(text) else spoilt


def unfenced(text: str) -> str:
    """What `verbatim` was given."""
    return fenced[2] if (fenced := _FENCED.fullmatch(text)) else text


def without_embeds(text: str) -> str:
    """Markdown whose images and frames will not load by themselves when the note is opened."""
    return _EMBED.sub(lambda match: "&lt;" if match[0] == "<" else "\\[", text)


def without_tags(text: str, tags: Collection[str]) -> str:
    def kept(match: re.Match[str]) -> str:
        if not match["tag"] or links.name_key(match["tag"]) not in tags:
            return match[0]
        return match["after"] if match["before"] else ""

    return _CODE_OR_TAG.sub(kept, text)


def split_comments(text: str) -> tuple[str, list[tuple[int, str]]]:
    """The text without its `%%` and HTML comments, in the same lines, and each comment after the number of its line."""
    comments, line, counted = list[tuple[int, str]](), 0, 0

    def taken_out(match: re.Match[str]) -> str:
        nonlocal line, counted
        if not match["comment"]:
            return match[0]
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        comments.append((line, match[0]))
        return "\n" * match[0].count("\n")

    return _CODE_OR_COMMENT.sub(taken_out, text), comments


def without_drawings(text: str) -> str:
    """In the same lines, without an Excalidraw drawing's data or any other base64."""
    text = _DRAWING.sub(lambda drawing: "\n" * drawing[0].count("\n"), text) if "# Drawing\n" in text else text
    return without_blobs(text, lambda blob: "\n" * blob.count("\n"))


def read_body(text: str, first_line: int = 1) -> Body:
    if len(text) <= WHOLE_CHARS and _ONE_PLAIN_LINE.fullmatch(text):
        return Body([Section("", text, first_line)])  # most thoughts; spares loading the parser
    blocks, inline = _parsers()
    lines = text.split("\n")
    body = Body()
    headings: list[tuple[int, str]] = []
    starts = [(0, "")]
    tokens = blocks.parse("\n".join(lines[:_PARSED_LINES]))
    for at, token in enumerate(tokens):
        line = token.map[0] if token.map else 0
        if token.type == "heading_open":
            level, name = int(token.tag[1]), tokens[at + 1].content[:200]
            headings = [*(heading for heading in headings if heading[0] < level), (level, name)]
            starts.append((line, STEP.join(name for _, name in headings)))
            body.title = body.title or (name if level == 1 and at == 0 else "")
        elif token.type == "inline" and ("[" in token.content or "#" in token.content):
            _collect(inline, token.content, first_line + line, body)
    _collect_roughly(lines[_PARSED_LINES:], first_line + _PARSED_LINES, body)
    lines = without_drawings(text).split("\n")
    carried = None
    for (start, heading), (end, following) in zip(starts, [*starts[1:], (len(lines), "")], strict=True):
        written = sum(bool(line.strip()) for line in lines[start:end])
        start = start if carried is None else carried
        # A heading with nothing under it belongs to its first subsection.
        carried = start if heading and written <= 1 and following.startswith(heading + STEP) else None
        if carried is None:
            body.sections += _sections(heading, lines[start:end], first_line + start)
    return body


def _headings(text: str) -> list[_Heading]:
    tokens = _parsers()[0].parse("\n".join(text.split("\n")[:_PARSED_LINES]))
    return [
        _Heading(int(token.tag[1]), inline.content, token.map[0])
        for token, inline in pairwise(tokens)
        if token.type == "heading_open" and token.map
    ]


def section_of(path: str, body: str, wanted: str) -> str:
    """From a heading to the next of its level. `A#B` is the B under A."""
    if wanted.startswith("^"):
        return _block(path, body, wanted)
    for step in wanted.split("#"):
        found = _headings(body)
        at = next((at for at, one in enumerate(found) if _heading_key(one.name) == _heading_key(step)), None)
        if at is None:
            listed = ", ".join(one.name for one in found[:20]) or "none"
            raise InputError(f"{path} has no heading {shortened(step, 80)!r}; its headings are: {listed}")
        end = next((one.line for one in found[at + 1 :] if one.level <= found[at].level), None)
        body = "\n".join(body.split("\n")[found[at].line : end]).rstrip()
    return body


def _block(path: str, body: str, mark: str) -> str:
    """The list item or paragraph that ends in the mark, or the one above a mark that stands alone."""
    blocks = [block.strip("\n") for block in re.split(r"\n[ \t]*\n|\n(?=[ \t]*(?:[-*+]|\d+\.) )", body)]
    for above, block in pairwise(["", *blocks]):
        if block.split()[-1:] == [mark]:
            return above if block.strip() == mark else block
    raise InputError(f"{path} has no block {shortened(mark, 80)}")


def _heading_key(name: str) -> str:
    """Obsidian leaves punctuation out of a link to a heading, and Foam writes it as a slug."""
    return re.sub(r"[\W_]+", "", links.name_key(name))


def headings_above(heading: str, text: str) -> str:
    """Those of a passage's headings that its text does not open with."""
    opening = re.match(r"(?:#{1,6} .*\s*)*", text)
    own = len(re.findall(r"^#", opening[0], re.MULTILINE)) if opening else 0
    steps = heading.split(STEP)
    return STEP.join(steps[: max(len(steps) - own, 0)])


def table_heads(lines: list[str]) -> list[str]:
    """For each line, the row of column names if it is a row of a table."""
    heads, head = [""], ""
    for above, line in pairwise(lines):
        if "|" not in line:
            head = ""
        elif _TABLE_RULE.fullmatch(line):
            head = above.strip()[:_TABLE_HEAD_CHARS]
        heads.append(head)
    return heads


def _sections(heading: str, lines: list[str], first_line: int) -> Iterator[Section]:
    """A part that begins within a table has the table's head as its last heading."""
    heads = table_heads(lines)
    for at, part in _parts(lines):
        yield Section(STEP.join(filter(None, [heading, heads[at]])), part, first_line + at)


def _parts(lines: list[str]) -> Iterator[tuple[int, str]]:
    """A section in parts that a model can read whole, cut between paragraphs where there are any."""
    start, size = 0, 0
    for at, line in enumerate([*lines, None]):
        at_pause = line is not None and not line.strip() and size > WHOLE_CHARS * 0.6
        if line is None or at_pause or (size + len(line) > WHOLE_CHARS and size > _SHORTEST_PART):
            while start < at and not lines[start].strip():
                start += 1
            text = "\n".join(lines[start:at]).rstrip()
            if text:
                yield from ((start, part) for part in (runs(text) if len(text) > 2 * WHOLE_CHARS else [text]))
            start, size = at, 0
        size += len(line or "") + 1


def _collect(parser: "MarkdownIt", content: str, line: int, body: Body) -> None:
    for chunk in [content] if len(content) <= _INLINE_CHARS else content.split("\n"):
        if len(chunk) > _INLINE_CHARS or chunk.count("[") - chunk.count("]") > 50 or "[" * 10 in chunk:
            _collect_roughly(chunk.split("\n"), line, body)
            line += chunk.count("\n") + 1
            continue
        for token in parser.parseInline(chunk)[0].children or ():
            link = None
            if token.type in ("softbreak", "hardbreak"):
                line += 1
            elif token.type == "tag":
                body.tags += [token.content, *_PRIVATE.findall(f"#{token.content}")]
            elif token.type == "maths":
                body.tags += _PRIVATE.findall(token.content)
                line += token.content.count("\n")
            elif token.type == "wikilink":
                link = links.from_wikilink(token.content, line=line)
            elif token.type == "link_open":
                link = links.from_url(str(token.attrs["href"]), line)
            if link:
                body.links.append(link)
        line += 1


def _collect_roughly(lines: list[str], first_line: int, body: Body) -> None:
    """For what the parser would take too long over. It finds wikilinks and tags, even those in code."""
    for line, text in enumerate(lines, first_line):
        body.tags += [*_TAG_AFTER_SPACE.findall(text), *_PRIVATE.findall(text)]
        body.links += filter(None, (links.from_wikilink(inner, line=line) for inner in links.WIKILINK.findall(text)))


@cache
def _parsers() -> tuple["MarkdownIt", "MarkdownIt"]:
    from markdown_it import MarkdownIt

    # The preset's own nesting limit silently drops the rest of a note at a list ten deep.
    blocks = MarkdownIt("commonmark", {"maxNesting": 100})
    blocks.core.ruler.enableOnly(["normalize", "block"])
    blocks.disable("reference")  # it would take a footnote that is just a link, and drop it
    inline = MarkdownIt("commonmark")
    inline.inline.ruler.before("link", "maths", _maths_rule)
    inline.inline.ruler.before("link", "wikilink", _wikilink_rule)
    inline.inline.ruler.before("link", "tag", _tag_rule)
    return blocks, inline


def _wikilink_rule(state: "StateInline", silent: bool) -> bool:
    return _emit(state, silent, "wikilink", links.WIKILINK)


def _tag_rule(state: "StateInline", silent: bool) -> bool:
    may_open = state.src[state.pos] == "#" and _BEFORE_TAG.search(state.src, max(state.pos - 5, 0), state.pos)
    return bool(may_open) and _emit(state, silent, "tag", _TAG)


def _maths_rule(state: "StateInline", silent: bool) -> bool:
    return _emit(state, silent, "maths", _MATHS)


def _emit(state: "StateInline", silent: bool, kind: str, pattern: re.Pattern[str]) -> bool:
    match = pattern.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        state.push(kind, "", 0).content = match[1]
    state.pos = match.end()
    return True
