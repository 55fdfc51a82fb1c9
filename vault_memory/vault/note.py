"""Reading a file as a Document, and the text of a new or changed note."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from itertools import takewhile

from vault_memory.text.sentences import WHOLE_CHARS
from vault_memory.text.times import now, parse_time
from vault_memory.vault import conversation, frontmatter, kinds, links, merges, names
from vault_memory.vault.canvas import canvas_as_markdown
from vault_memory.vault.document import (
    FLAGS,
    RELATIONS,
    Document,
    Problem,
    checksum_of,
    clean_tags,
    under_tag,
    vouched_for,
)
from vault_memory.vault.frontmatter import Frontmatter, Value
from vault_memory.vault.links import Link
from vault_memory.vault.markdown import Body, Passage, read_body, split_comments
from vault_memory.vault.page import Page

# Keys that date the note itself, the surest first. Any other date in it is a guess, and these are none at all.
_OWN_DATE_KEYS = (
    re.compile(r"(date_?)?creat(ed|ion)(_?(at|on|date|time))?|ctime"),
    re.compile(r"(date_?)?(added|clipped|saved|written|publish(ed)?|pub)(_?(at|on|date|time))?|day|timestamp"),
    re.compile(r"(date_?|last_?)?(updated?|modifi(ed|cation)|mod|edited)(_?(at|on|date|time))?|mtime"),
)
_NOT_ITS_DATE = re.compile("birth|born|died|death|due|deadline|expir|until|anniversary|release|founded|when|^id$")
_DATES_IN_PATH = (
    re.compile(r"(?<!\d)(\d{4})[-_. ](\d\d)[-_. ](\d\d)(?!\d)[^/]*$"),
    re.compile(r"(?<![^\W_])((?:19|20)\d\d)(\d\d)(\d\d)(?:\d{4}|\d{6})?(?![^\W_T])[^/]*$"),
    re.compile(r"(?<!\d)(\d{4})[-/](\d\d?)(?:[- ][^\W\d]+)?[-/](\d\d?)(?:[- ][^\W\d]+)?\.\w+$"),  # in folders
)
_NO = ("false", "no", "n", "off", "0")
_PRIVATE_PROPERTY = re.compile(
    rf"""(?:^|[{{,])[ \t"']{{0,20}}private["' ]{{0,5}}:(?![ \t"']{{0,20}}(?:{"|".join(_NO)})\b)"""
    r"""|^[ \t"']{0,20}tags?["' ]{0,5}:.*\bprivate\b|^[ \t]{0,20}-[ "'#]{1,20}private(?:/|["' ]{0,20}$)""",
    re.IGNORECASE | re.MULTILINE,
)
_LIKE_FRONTMATTER = re.compile(r"[-–—\s]*$|[\w -]{1,60}[:：]|\s*- ")
_SAYS_PRIVATE = re.compile(r"private\s*[:：]+\s*(?:true|yes)\s*$", re.IGNORECASE)
_OPENING_CHARS = 2000
_COMMENT = re.compile("%%|<!--")
_CONFLICT_MARKER = re.compile(r"^<{7} ", re.MULTILINE)


def parse(path: str, text: str) -> Document:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if links.is_canvas(path):
        return _parse_canvas(path, text)
    if not (torn := conversation.TORN.search(text)):
        return _parse_markdown(path, text)
    note, line = _parse_markdown(path, conversation.without_tears(text)), text.count("\n", 0, torn.start()) + 1
    note.problems.append(Problem("torn-write", "it holds bytes that are no text, as a power cut leaves them", line))
    return note


def _parse_markdown(path: str, text: str) -> Document:
    front = frontmatter.read(text)
    as_written = Document(path, front.values, text[front.body_start :].removesuffix("\n"))
    if (whole := _settled(as_written, text, front)) == text:
        return _parse(as_written, text, front)
    _check(as_written, text, front)
    front = frontmatter.read(whole)
    note = _parse(Document(path, front.values, whole[front.body_start :].removesuffix("\n")), whole, front)
    note.merged_by_git = len(re.findall(r"^checksum: ", text, re.MULTILINE)) > 1
    markers = [problem for problem in as_written.problems if problem.code == "conflict-markers"]
    note.problems += markers or [Problem("merge-conflict", "it holds two versions, as a merge leaves them")]
    return note


def _settled(note: Document, text: str, front: Frontmatter) -> str:
    """Only a note of ours is settled, and never one that is as we wrote it."""
    is_suspect = front.repeated or "\n---" in note.body or "<<<<<<<" in text
    if not is_suspect or note.generated:
        return text
    union = merges.without_markers(text)
    is_ours = Document(note.path, frontmatter.read(union).values, "").kind is not kinds.HAND
    return merges.settled(union) if is_ours else text


def settled(path: str, text: str) -> str:
    """The file as `parse` reads it after a merge; in any other case, the text itself."""
    plain = text.removeprefix("\ufeff").replace("\r\n", "\n")
    front = frontmatter.read(plain)
    whole = _settled(Document(path, front.values, plain[front.body_start :]), plain, front)
    if whole == plain:
        return text
    merged = parse(path, text)
    is_to_be_rewritten = merged.kind.is_page and not merged.kind.is_shared_page and merged.merged_by_git
    return (sealed(whole, path) if is_to_be_rewritten else whole).replace("\n", newline_of(text))


def _parse(note: Document, text: str, front: Frontmatter) -> Document:
    path = note.path
    first_line = text.count("\n", 0, front.body_start) + 1
    if note.is_conversation:
        first = conversation.HEADER.search(note.body)
        body = read_body(note.body[: first.start()] if first else note.body, first_line)
    else:
        body = read_body(note.body, first_line)
    note.tags = clean_tags([*_written_tags(text, front), *body.tags])
    asides: list[Passage] = []
    if not note.is_conversation and (note.flag("shared") or note.get("group")) and _COMMENT.search(note.body):
        shown, comments = split_comments(note.body)
        asides = [Passage(comment, first_line + line, is_aside=True) for line, comment in comments]
        body, flags = read_body(shown, first_line), [tag for flag in FLAGS for tag in under_tag(note.tags, flag)]
        note.tags = clean_tags([*_written_tags(text, front), *body.tags, *flags])
    note.title = note.get("title") or body.title or links.stem(path)
    note.aliases = _aliases(note)
    note.created = _time(note, text, "created") or _time(note, text, "date") or _date_in_name(path)
    if not note.created and note.kind is kinds.HAND:
        note.created, note.is_date_guessed = _date_among_properties(note)
    note.expires = _time(note, text, "expires")
    in_dendron = note.values.keys() >= {"id", "desc"}
    note.links = [
        *_frontmatter_links(note, text),
        *(map(links.as_dendron_means, body.links) if in_dendron else body.links),
    ]
    note.when = _day(note)
    note.is_recalled = kinds.May.BE_RECALLED in note.kind.may
    if note.kind.is_shared_page:
        _read_page(note, first_line)
    else:
        if note.about:
            body = read_body(split_comments(note.plain_body)[0] if asides else note.plain_body, first_line)
        note.passages = [*_passages(note, body), *asides]
    if note.is_conversation:
        note.passages += conversation.messages(note.body, first_line)
    _check(note, text, front)
    if _may_be_private(note, text):
        note.make_private()
    return note


def _may_be_private(note: Document, text: str) -> bool:
    """Whether it speaks of privacy where its properties cannot be read, or in a way that is no clear no."""
    is_unreadable = any(problem.code in ("bad-frontmatter", "conflict-markers") for problem in note.problems)
    is_unclear = any(said.strip().lower() not in _NO for said in note.values.get("private", ()))
    meant_as_properties = takewhile(_LIKE_FRONTMATTER.match, text[:_OPENING_CHARS].split("\n"))
    is_mistyped = any(map(_SAYS_PRIVATE.match, meant_as_properties))
    second_block = note.body[: frontmatter.read(note.body).end]  # a template may be put in above the first
    return is_unclear or is_mistyped or bool(_PRIVATE_PROPERTY.search(text if is_unreadable else second_block))


def is_cut_short(text: str) -> bool:
    """Whether it is empty or its frontmatter never ends, as when an editor is half way through saving it."""
    opening = text.removeprefix("\ufeff").lstrip()
    return "---".startswith(opening[:3]) and not frontmatter.read(text).body_start


def _parse_canvas(path: str, text: str) -> Document:
    """One card can make the whole private, but not pinned or shared."""
    note = Document(path, {}, canvas_as_markdown(path, text), links.stem(path).rpartition(".")[0], is_date_guessed=True)
    body = read_body(note.body)
    note.tags = [tag for tag in clean_tags(body.tags) if tag.partition("/")[0] not in ("pinned", "shared")]
    note.links = [replace(link, line=1) for link in body.links]
    note.passages = [replace(passage, line=1) for passage in _passages(note, body)]
    return note


def _date_among_properties(note: Document) -> tuple[datetime | None, bool]:
    """The date, if any, and whether it is left to a guess."""
    dates = {}
    for key in note.values:
        with suppress(ValueError):
            is_the_notes = any(form.fullmatch(key) for form in _OWN_DATE_KEYS)
            may_be = is_the_notes or not (note.get(key).isdecimal() or _NOT_ITS_DATE.search(key))
            if may_be and (moment := parse_time(note.get(key))) <= now():
                dates[key] = moment
    own = next((dates[key] for form in _OWN_DATE_KEYS for key in dates if form.fullmatch(key)), None)
    return own or max(dates.values(), default=None), own is None


def _read_page(note: Document, first_line: int) -> None:
    page = Page(note.body)
    own = page.own_passages(first_line, note.title if note.kind is kinds.ENTITY else "")
    if note.kind is kinds.ENTITY:
        own += _properties_as_passage(note)
    note.passages, note.is_recalled, note.withdrawn = own or [Passage(note.title)], bool(own), page.withdrawn


def _day(note: Document) -> date | None:
    """People use these keys for other things too, so one that holds no date is no problem."""
    for written in filter(None, map(note.get, ("when", "due"))):
        with suppress(ValueError):
            return parse_time(written).date()
    return None


def _written_tags(text: str, front: Frontmatter) -> list[str]:
    tags = [tag for key in ("tags", "tag") for tag in front.values.get(key, ())]
    if "tags" in front.values and "#" in text[: front.end]:
        tags += re.findall(r"#[^\s#,\]\"']+", frontmatter.raw_value(text, front, "tags"))
        tags += re.findall(r"^\s*- (#[^\s#]+)\s*$", text[front.start : front.end], re.MULTILINE)
    return tags


def aliases_in(path: str, text: str) -> list[str]:
    """As `parse` gives them, without reading the body."""
    text = settled(path, text).removeprefix("\ufeff").replace("\r\n", "\n")
    front = frontmatter.read(text)
    return _aliases(Document(path, front.values, text[front.body_start :]))


def _aliases(note: Document) -> list[str]:
    written = note.values.get("aliases", []) + note.values.get("alias", [])
    # Logseq keeps properties as `key:: value` lines at the top of the body.
    written += re.findall(r"^alias:: (.+)$", note.body[:1000], re.MULTILINE)
    listed = written[0].split(",") if len(written) == 1 else written
    return [name.strip(" []") for name in listed if name.strip(" []")]


def _line_of(text: str, key: str) -> int:
    match = re.search(rf"^{re.escape(key).replace('_', '[-_ ]')}:", text, re.MULTILINE | re.IGNORECASE)
    return text.count("\n", 0, match.start()) + 1 if match else 1


def _time(note: Document, text: str, key: str) -> datetime | None:
    try:
        return parse_time(note.get(key)) if note.get(key).strip("[]~ ") else None
    except ValueError as error:
        note.problems.append(Problem("bad-date", f"{key}: {error}", _line_of(text, key)))
        return None


def _date_in_name(path: str) -> datetime | None:
    spelt = ["-".join(match.groups()) for form in _DATES_IN_PATH if (match := form.search(path))]
    if re.search(r"\D\d{4}$", links.stem(path)):  # such as "May 17th, 2023"
        spelt.append(links.stem(path))
    for written in spelt:
        with suppress(ValueError):
            return parse_time(written)
    return None


def _frontmatter_links(note: Document, text: str) -> list[Link]:
    found = [
        links.from_wikilink(inner, key if key in RELATIONS else "link", _line_of(text, key))
        for key, strings in note.values.items()
        if key not in ("quote", "title", "conversation")
        for string in strings
        for inner in links.WIKILINK.findall(string) or ([string] if key == "supersedes" else [])
    ]
    return [link for link in found if link]


def _passages(note: Document, body: Body) -> list[Passage]:
    # A note of nothing but headings is an outline, and they are what it says. A day's note gets them from a template.
    is_outline = all(section.is_unfilled for section in body.sections) and not _date_in_name(note.path)
    is_template = names.is_template(note.path)
    passages = [
        Passage(one.text, one.line, one.heading, is_boilerplate=is_template or (one.is_unfilled and not is_outline))
        for one in body.sections
    ]
    if not note.is_conversation:
        passages += _properties_as_passage(note)
    return passages if passages or note.is_conversation else [Passage(note.title, is_boilerplate=is_template)]


def _properties_as_passage(note: Document) -> list[Passage]:
    properties = [f"{key.replace('_', ' ')}: {', '.join(strings)}" for key, strings in note.properties.items()]
    text = links.WIKILINK.sub(_name_and_label, "\n".join(properties))[: 4 * WHOLE_CHARS]
    return [Passage(text, is_boilerplate=names.is_template(note.path))] if properties else []


def _name_and_label(link: re.Match[str]) -> str:
    name, _, label = link[1].partition("|")
    return name if label in name else f"{name} ({label})"


def _check(note: Document, text: str, front: Frontmatter) -> None:
    if front.error:
        note.problems.append(Problem("bad-frontmatter", front.error, front.error_line))
    for key in front.repeated:
        note.problems.append(Problem("repeated-key", f"the key {key} is given twice", _line_of(text, key)))
    marker = _CONFLICT_MARKER.search(text) if "<<<<<<< " in text else None
    if marker and text.find("\n=======\n", marker.start()) > 0:
        line = text.count("\n", 0, marker.start()) + 1
        note.problems.append(Problem("conflict-markers", "an unresolved git conflict", line))


def sealed(text: str, path: str) -> str:
    """The text with a checksum, by which jobs can tell later that nobody has edited it."""
    front = frontmatter.read(text)
    return frontmatter.edit(
        text, {"checksum": checksum_of(front.values, vouched_for(front.values, text[front.body_start :]))}, path
    )


def resealed(path: str, before: str, after: str) -> str:
    """The text after an edit of ours. A note that a person has edited stays theirs."""
    return sealed(after, path) if after != before and parse(path, before).generated else after


def compose(values: Mapping[str, Value], body: str, head: str = "") -> str:
    """`head` is frontmatter to start from. Its other keys stay as they were written."""
    head = frontmatter.edit(head, values, "a new note") if head else frontmatter.render(values)
    return sealed(head + body.replace("\r\n", "\n").replace("\r", "\n") + "\n", "a new note")


def head_of(text: str) -> str:
    """What comes before the body: the frontmatter, or just a BOM."""
    return text[: frontmatter.read(text).body_start] or ("\ufeff" if text.startswith("\ufeff") else "")


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def revised(path: str, text: str, values: Mapping[str, Value], body: str | None = None) -> str:
    """The text with these keys set and, if given, a new body. A note that a person edited stays theirs."""
    after = changed(path, text, values, body)
    return sealed(after, path) if parse(path, text).generated else after


def changed(path: str, text: str, values: Mapping[str, Value], body: str | None) -> str:
    """As `revised`, for an edit that is a person's."""
    text = settled(path, text)
    if body is not None:
        head, newline = head_of(text), newline_of(text)
        if head.rstrip(" \t").endswith("---"):
            head += newline
        text = head + (body.replace("\r\n", "\n") + "\n").replace("\n", newline)
    return frontmatter.edit(text, values, path)
