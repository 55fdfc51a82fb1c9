"""The body of a page that we and a person both write in.

A comment at its end has a mark for each line that we wrote. By those, a later reading tells our lines from theirs, and
which of ours they deleted or reworded. The marks are in the file, so that they travel with it and outlive the sidecar.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

from vault_memory.text.digest import digest
from vault_memory.vault import links
from vault_memory.vault.markdown import Passage, split_comments

_RECORD = re.compile(r"^<!-- vault-memory wrote:([^\n>]*)--> *$\n?", re.MULTILINE)
_SOURCE = re.compile(rf" ?\({links.WIKILINK.pattern}\)")
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")
_HEADING = re.compile(r"#{1,6} +(.*)")
_STRUCK_OUT = re.compile(r"~~.*~~$|\[[xX-]\] ")
_STRIKE = re.compile(r"^\[[xX-]\] |~~")
_ALIAS = "alias"
_MOST_WRAPPED = 12  # lines


class Entry(NamedTuple):
    """A line that we want on a page. The key of a thought's line is that thought's id."""

    key: str
    line: str


Sections = Sequence[tuple[str, Sequence[Entry]]]  # each under its heading, which is empty for the top of the page


class _Mark(NamedTuple):
    key: str
    source: str  # the rest are hashes: of the note that the line links to,
    words: str  # of its words as they stand,
    wanted: str  # and of the line as we would write it, which differs once a person has reworded it


def words_of(line: str) -> str:
    """Without its bullet and its source, which an editor may restyle or follow through a rename."""
    bullet = _BULLET.match(line)
    return " ".join(_SOURCE.sub("", line[bullet.end() if bullet else 0 :]).split())


def without_record(body: str) -> str:
    return _RECORD.sub("", body).rstrip()


def _hash(text: str) -> str:
    return digest(text, length=5)


def _source_hash(inner: str) -> str:
    return _hash(links.name_key(links.stem(re.split(r"[#|]", inner)[0] + ".md")))


def _mark(entry: Entry) -> _Mark:
    sources = _SOURCE.findall(entry.line)
    return _Mark(
        entry.key, _source_hash(sources[-1]) if sources else "", _hash(words_of(entry.line)), _hash(entry.line)
    )


def _records_in(body: str) -> list[list[_Mark]]:
    return [
        [_Mark(*map(unquote, mark.split(":"))) for mark in text.split() if mark.count(":") == 3]
        for text in _RECORD.findall(body)
    ]


def is_up_to_date(text: str, sections: Sections, alias: str) -> bool:
    """Whether we last wrote just these lines and this alias there. It reads only the record, which is far quicker."""
    wanted = {entry.key: _hash(entry.line) for _, entries in sections for entry in entries}
    wanted |= {_ALIAS: _hash(alias)} if alias else {}
    return [{mark.key: mark.wanted for mark in record} for record in _records_in(text)] == [wanted]


def _joined(lines: list[str]) -> str:
    return " ".join([lines[0], *map(str.strip, lines[1:])])


def _unwrapped(lines: list[str], our_words: set[str]) -> Iterator[slice]:
    """Each line by itself, or with those into which an editor has wrapped one of ours."""
    start = 0
    while start < len(lines):
        end = start + 1
        while end < len(lines) and end - start < _MOST_WRAPPED and _runs_on(lines[end - 1], lines[end]):
            end += 1
        texts = ((last, _joined(lines[start:last])) for last in range(start + 1, end + 1))
        whole = (last for last, text in texts if _SOURCE.search(text) or _hash(words_of(text)) in our_words)
        end = next(whole, start + 1)
        yield slice(start, end)
        start = end


def _runs_on(line: str, following: str) -> bool:
    is_parted = _HEADING.match(line) or _HEADING.match(following) or _BULLET.match(following)
    return bool(line.strip() and following.strip()) and not is_parted


class Page:
    def __init__(self, body: str) -> None:
        self._records = records = _records_in(body)
        marks = [mark for record in records for mark in record]
        written = without_record(body)
        lines, shown = written.split("\n"), split_comments(written)[0].split("\n")
        self._spans = list(_unwrapped(shown, {mark.words for mark in marks}))
        self._lines = ["\n".join(lines[span]) for span in self._spans]
        self._shown = [_joined(shown[span]) for span in self._spans]
        self._ours: dict[int, _Mark] = {}  # by the number of the line
        self._reworded: dict[int, _Mark] = {}
        self._match(marks)
        # Git keeps both records when two machines wrote. A line that only one of them lists was removed by a job.
        in_all = set.intersection(*({mark.key for mark in record} for record in records)) if records else set()
        present = {mark.key for mark in (*self._ours.values(), *self._reworded.values())}
        self._absent = {mark.key: mark for mark in marks if mark.key in in_all - present}
        self._alias = self._absent.pop(_ALIAS, None)
        self._struck_out = dict(self._struck_out_lines())

    def _struck_out_lines(self) -> Iterator[tuple[int, str]]:
        """The number and key of each line of ours that is ticked or struck out. Its words are still ours."""
        keys = {mark.words: mark.key for mark in self._absent.values()}
        for at, words in enumerate(map(words_of, self._shown)):
            if _STRUCK_OUT.match(words) and (key := keys.get(_hash(_STRIKE.sub("", words).strip()))):
                yield at, key

    def _match(self, marks: list[_Mark]) -> None:
        by_words, by_source = defaultdict(list), defaultdict(list)
        for mark in marks:
            by_words[mark.words].append(mark)
        others, found = [], set()
        for at, line in self._written():
            if alike := by_words.get(_hash(words_of(line))):
                sources = set(map(_source_hash, _SOURCE.findall(line)))
                self._ours[at] = max(alike, key=lambda mark: (mark.source in sources, mark.key not in found))
                found.add(self._ours[at].key)
            else:
                others.append((at, line))
        for mark in {mark.key: mark for mark in marks if mark.key not in found}.values():
            by_source[mark.source].append(mark)
        for at, line in others:
            for source in map(_source_hash, _SOURCE.findall(line)):
                if by_source[source] and at not in self._reworded:
                    self._reworded[at] = by_source[source].pop(0)

    def _written(self) -> Iterator[tuple[int, str]]:
        for at, line in enumerate(self._shown):
            if words_of(line + " ") and not _HEADING.match(line) and not _STRUCK_OUT.match(words_of(line)):
                yield at, line

    @property
    def withdrawn(self) -> set[str]:
        """The keys of the lines that a person has deleted, or reworded since we last wrote."""
        return {*self._absent, *(mark.key for mark in self._reworded.values())}

    @property
    def rewordings(self) -> dict[str, str]:
        return {mark.key: words_of(self._shown[at]) for at, mark in self._reworded.items()}

    def own_passages(self, first_line: int, title: str) -> list[Passage]:
        """What a person wrote, each item of a list by itself."""
        found: list[Passage] = []
        previous = -2
        for at, line in self._written():
            if at in self._ours:
                continue
            if at == previous + 1 and not _BULLET.match(line):
                found[-1] = Passage(f"{found[-1].text} {words_of(line)}", found[-1].line, title)
            else:
                found.append(Passage(words_of(line), first_line + self._spans[at].start, title))
            previous = at
        return found

    def aliases(self, present: list[str], wanted: str) -> list[str]:
        """Theirs, and the one that we want unless they deleted it. Call it before `updated`."""
        ours, self._alias = self._alias, _Mark(_ALIAS, "", "", _hash(wanted)) if wanted else None
        if ours == self._alias:
            return present
        theirs = [alias for alias in present if not ours or _hash(alias) != ours.wanted]
        return list(dict.fromkeys(filter(None, [*theirs, wanted])))

    def accepting(self, keys: Collection[str]) -> str:
        """The body once these thoughts have been corrected. Each reworded line then stands for its thought."""
        reworded = [
            mark._replace(words=_hash(words_of(self._shown[at])), wanted="") if mark.key in keys else mark
            for at, mark in self._reworded.items()
        ]
        return self._body(self._lines, [*self._ours.values(), *reworded, *self._absent.values()])

    def says_the_same_as(self, other: "Page") -> bool:
        """Where the record stands is no difference."""
        return (self._lines, self._records) == (other._lines, other._records)

    def without(self, is_to_go: Callable[[str], bool]) -> str:
        """The body less some of our lines, which then do not count as deleted by a person."""
        ours = self._ours | self._reworded
        going = {at for at in (*ours, *self._struck_out) if is_to_go(self._shown[at])}
        kept = {at: line for at, line in enumerate(self._lines) if at not in going}
        marks = [mark for at, mark in ours.items() if at in kept]
        return self._body(list(kept.values()), [*marks, *self._absent.values()])

    def own_lines(self) -> str:
        """The body with only what a person wrote, under its headings."""
        kept = [line for at, line in enumerate(self._lines) if at not in self._ours and at not in self._struck_out]
        return "\n".join(kept).rstrip()

    def updated(self, sections: Sections, still_there: Collection[str], private: Collection[str]) -> str:
        """The body with these lines of ours. A deletion is remembered while its key is wanted or `still_there`.

        A line that is struck out stays as long, unless its key is among the `private`.
        """
        wanted = {entry.key: _mark(entry) for _, entries in sections for entry in entries}
        marks = {key: mark for key, mark in self._absent.items() if key in wanted or key in still_there}
        is_merged = len(self._records) > 1
        placed: list[Entry] = []  # every line; a person's have no key
        for at, line in enumerate(self._lines):
            if (key := self._struck_out.get(at)) and (key not in marks or key in private):
                continue
            mark = self._ours.get(at) or self._reworded.get(at)
            if not mark:
                placed.append(Entry("", line))
                continue
            is_current = mark.key in wanted and mark.wanted in ("", wanted[mark.key].wanted)
            is_current &= not (is_merged and mark.wanted)  # git may have left it under another heading
            if (is_current or at in self._reworded) and mark.key not in marks:
                marks[mark.key] = mark._replace(wanted=wanted.get(mark.key, mark).wanted)
                placed.append(Entry(mark.key, line))
        headings = [heading for heading, _ in sections]
        placed = _each_section_once(placed, headings) if is_merged else placed
        for number, (heading, entries) in enumerate(sections):
            for at, entry in enumerate(entries):
                if entry.key not in marks:
                    marks[entry.key] = wanted[entry.key]
                    _insert(placed, entry, entries[:at], heading, headings[number + 1 :])
        return self._body(_without_empty_sections([entry.line for entry in placed], headings), list(marks.values()))

    def _body(self, lines: list[str], marks: list[_Mark]) -> str:
        record = " ".join(sorted(":".join(map(quote, mark)) for mark in [*marks, *filter(None, [self._alias])]))
        return "\n".join(lines).rstrip() + f"\n\n<!-- vault-memory wrote: {record} -->"


def _insert(placed: list[Entry], entry: Entry, before: Sequence[Entry], heading: str, later: list[str]) -> None:
    """After the line that is to precede it, else at the top of its section. A person's order is otherwise kept."""
    if entry._replace(key="") in placed:  # the record was lost
        placed[placed.index(entry._replace(key=""))] = entry
        return
    keys = [line.key for line in placed]
    if previous := next((other.key for other in reversed(before) if other.key in keys), ""):
        placed.insert(keys.index(previous) + 1, entry)
        return
    headings, blank = [_heading_of(line.line) for line in placed], Entry("", "")
    if heading and heading not in headings:
        at = min((headings.index(other) for other in later if other in headings), default=len(placed))
        gap = [blank] if at and placed[at - 1].line.strip() else []
        placed[at:at] = [*gap, Entry("", f"## {heading}"), entry, blank]
    elif heading:
        at = headings.index(heading) + 1
        placed.insert(at + (at + 1 < len(placed) and not placed[at].line.strip() and not headings[at + 1]), entry)
    else:
        needs_gap = placed and placed[0].line.strip() and not _BULLET.match(placed[0].line)
        placed[0:0] = [entry, blank] if needs_gap else [entry]


def _each_section_once(placed: list[Entry], ours: list[str]) -> list[Entry]:
    sections: dict[object, list[Entry]] = {"": []}
    current = sections[""]
    for at, entry in enumerate(placed):
        heading = _heading_of(entry.line)
        if heading and heading in ours and heading in sections:
            current = sections[heading]
            while not current[-1].line.strip():
                current.pop()
        elif heading:
            current = sections[heading if heading in ours else at] = [entry]
        else:
            current.append(entry)
    return [entry for section in sections.values() for entry in section]


def _heading_of(line: str) -> str:
    return match[1].strip() if (match := _HEADING.match(line)) else ""


def _without_empty_sections(lines: list[str], ours: list[str]) -> list[str]:
    kept: list[str] = []
    for line in [*lines, "## The end"]:
        if line.startswith("## "):
            last = max((at for at, earlier in enumerate(kept) if earlier.strip()), default=0)
            if kept and _heading_of(kept[last]) in filter(None, ours):
                del kept[last:]
        kept.append(line)
    return kept[:-1]
