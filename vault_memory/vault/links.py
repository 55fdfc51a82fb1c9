"""Links as they are written in notes, and the names that they resolve by."""

import posixpath
import re
import unicodedata
from bisect import insort
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import Protocol
from urllib.parse import unquote

from vault_memory.text.digest import digest

_LABEL = r"(?:[^\[\]\n]|\[[^\[\]\n]{0,100}\](?=[^\]]|\]\])){0,500}+"  # it may hold a pair of brackets
WIKILINK = re.compile(rf"\[\[([^\[\]\n|]{{1,500}}+(?:\|{_LABEL})?)\]\]")
_MOST_CHOICES = 3
_ARCHIVED = re.compile("(Memory/)?archive/")
_MEDIA = re.compile(
    r"\.(png|jpe?g|gif|svg|webp|avif|bmp|ico|tiff?|heic|pdf|epub|mp[34]|m4[av]|wav|og[gv]|opus|flac|aac|3gp|webm|mov|mkv"
    r"|avi|zip|gz|7z|base|excalidraw|drawio|[ct]sv|(?:doc|xls|ppt)x?|od[tsp]|rtf|ics|vcf|eml)$",
    re.IGNORECASE,
)
# A note may be named after such a file, as "Node.js" is.
_CODE_OR_TEXT = re.compile(r"\.(txt|log|json|ya?ml|toml|xml|html?|css|[jt]s|py|ipynb|sh|sql|tex|bib)$", re.IGNORECASE)


@dataclass(frozen=True)
class Link:
    """`kind` is `link`, or the frontmatter key that gives it a meaning, such as `supersedes`."""

    target: str
    block: str = ""
    kind: str = "link"
    line: int = 1
    label: str = ""


def from_wikilink(inner: str, kind: str = "link", line: int = 1) -> Link | None:
    destination, _, label = inner.replace("\\|", "|").partition("|")
    target, _, anchor = destination.partition("#")
    return _link(target, anchor, kind, line, label.strip())


def from_url(url: str, line: int) -> Link | None:
    """A relative Markdown link to a note. Web addresses and other files are no links of ours."""
    target, _, anchor = url.partition("#")
    has_no_extension = re.search(r"(?:^|/)[^./?]+$", target)
    if re.match(r"[a-zA-Z][\w+.-]*:|//|www\.", url) or not (target.lower().endswith(".md") or has_no_extension):
        return None
    return _link(unquote(target), unquote(anchor), "link", line, "")


def may_mean_a_file(link: Link) -> bool:
    return bool(_CODE_OR_TEXT.search(link.target))


def _link(target: str, anchor: str, kind: str, line: int, label: str) -> Link | None:
    target = target.strip()
    if not target or _MEDIA.search(target):
        return None
    return Link(target, anchor[1:].strip() if anchor.startswith("^") else "", kind, line, label)


def as_dendron_means(link: Link) -> Link:
    """Dendron writes the label first, and may put its vault before the name."""
    target = re.sub(r"^dendron://[^/]*/", "", link.label or link.target).partition("#")[0].strip()
    return replace(link, target=target or link.target)


def wikilink(name: str, block: str = "", label: str = "") -> str:
    target = f"{name}#^{block}" if block else name
    return f"[[{target}|{label}]]" if label else f"[[{target}]]"


def as_words(text: str, only: Collection[str] | None = None) -> str:
    """The text as it reads, without its wikilinks or without those to some names."""

    def words(match: re.Match[str]) -> str:
        destination, _, label = match[1].partition("|")
        return label or destination if only is None or name_key(destination) in only else match[0]

    return WIKILINK.sub(words, text)


def name_key(name: str) -> str:
    """The form in which names, paths and aliases are compared: as on macOS, without case or NFD."""
    return unicodedata.normalize("NFC", name).strip().casefold().removesuffix(".md")


def began(name: str) -> str:
    """The date and time that a conversation's name starts with, or an empty text."""
    match = re.match(r"\d{4}-\d\d-\d\d \d{4}(?= )", posixpath.basename(name))
    return match[0] if match else ""


def is_to_a_conversation(written: str) -> bool:
    return any(began(inner) or re.search(r"#\^m\w{9}", inner) for inner in WIKILINK.findall(written))


def former_name(name: str) -> str:
    """What a thought keeps of a name that it had: enough to be found by it, and none of its words."""
    return "n" + digest("was", posixpath.basename(name_key(name)), length=9)


def is_canvas(path: str) -> bool:
    return path[-7:].lower() == ".canvas"


def stem(path: str) -> str:
    """What links call the file. A canvas keeps its extension."""
    name = posixpath.basename(path)
    return unicodedata.normalize("NFC", name if is_canvas(name) else posixpath.splitext(name)[0])


class Names(Protocol):
    """The paths of a vault's notes by what they are called. Each name is a `name_key`."""

    def files_named(self, name: str) -> list[str]: ...

    def also_called(self, name: str) -> list[str]: ...

    def conversations_holding(self, time: str, block: str) -> list[str]: ...


class Resolver:
    """For as long as the names do not change. It looks each up once, as a thousand folders may have an index.md."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._files_named = cache(lambda name: Paths(names.files_named(name)))

    def __call__(self, target: str, block: str, source: str) -> list[str]:
        """The notes that a link in `source` may mean: none if it is broken, several if it is ambiguous."""
        found = self._files_named(posixpath.basename(name_key(target))).meant_by(target, source)
        found = found or sorted(self._names.also_called(name_key(target)))
        if not found and block and (time := began(target)):  # a find-and-replace has changed the name's words too
            found = sorted(self._names.conversations_holding(time, block))
        in_use = (path for path in found if not _ARCHIVED.match(path))  # a link means the one in use
        return list(islice(in_use, _MOST_CHOICES)) or found[:_MOST_CHOICES]


class Paths:
    """Some notes, to ask which of them a link means."""

    def __init__(self, paths: Iterable[str] = ()) -> None:
        self._by_key: dict[str, list[str]] = {}
        self._by_ending: dict[str, list[str]] = {}
        for path in paths:
            self.add(path)

    def add(self, path: str) -> None:
        insort(self._by_key.setdefault(name_key(path), []), path)
        folders = name_key(path).split("/")
        for ending in ("/".join(folders[at:]) for at in range(len(folders))):
            insort(self._by_ending.setdefault(ending, []), path, key=lambda path: (path.count("/"), path))

    def meant_by(self, target: str, source: str) -> list[str]:
        """By a link in `source`; several if it is ambiguous."""
        wanted = name_key(target)
        exact = self._by_key.get(beside(target, source)) or self._by_key.get(wanted.lstrip("/"))
        return exact or self._by_ending.get(re.sub(r"^(\.{0,2}/)+", "", wanted), [])


def beside(target: str, source: str) -> str:
    """The `name_key` of the path that a link means first of all: the one from its own folder."""
    return posixpath.normpath(posixpath.join(name_key(posixpath.dirname(source)), name_key(target)))
