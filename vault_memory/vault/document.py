"""What one file says, once `note.parse` has read it: its keys, what they mean, and whose it is."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime

from vault_memory.text.corrections import only_respells
from vault_memory.text.digest import digest
from vault_memory.text.languages import language_of
from vault_memory.text.standing import WISHES
from vault_memory.text.words import rough_stems
from vault_memory.vault import frontmatter, kinds, links, names
from vault_memory.vault.links import Link
from vault_memory.vault.markdown import Passage, split_comments

CONVERSATION = "conversation"
RELATIONS = ("source", "supersedes", "derived_from", "merged_into", "attachment")
FLAGS = ("pinned", "private", "shared")
RETIRED = ("archived", "superseded", "merged", "decayed", "stale")
OUR_KEYS = {
    *RELATIONS,
    *("id", "type", "domain", "created", "date", "updated", "modified", "expires", "tags", "tag", "aliases", "alias"),
    *("title", "status", "pinned", "private", "shared", "origin", "checksum", "basis", "quote", "imported", "lastmod"),
    *("conversation", "parent", "platform", "profile", "user", "channel", "group", "project", "speaker", "reworded"),
    "was",
}
THOUGHT_KEYS = {"about", "when", "confidence", "importance"}  # in a person's own note, these are theirs
_ALSO_STATED = ("type", "domain", "project", "status", "created", "expires", "pinned", *THOUGHT_KEYS)
_NAME_MARK = re.compile(r"( [0-9a-z]{4})?( \d+)?$")  # what keeps a name apart from others
INLINE_FIELD = re.compile(r"^[ \t]*(?:[-*] )?(\w[\w -]{0,60}):: +(.{1,500})$", re.MULTILINE)  # of Dataview and Logseq


@dataclass(frozen=True)
class Problem:
    code: str
    message: str
    line: int | None = None


@dataclass
class Document:
    """Everything that one file says."""

    path: str
    values: dict[str, list[str]]
    body: str
    title: str = ""
    tags: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    created: datetime | None = None
    expires: datetime | None = None
    passages: list[Passage] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    when: date | None = None
    withdrawn: set[str] = field(default_factory=set)  # of a page: the keys of the lines that a person took out
    is_recalled: bool = True
    is_date_guessed: bool = False
    merged_by_git: bool = False  # two machines wrote it, and git kept the lines of both

    def get(self, key: str) -> str:
        return self.values[key][-1].strip() if self.values.get(key) else ""

    def flag(self, key: str) -> bool:
        """Whether it has `pinned: true` or the tag `pinned`, and so for `private` and `shared`."""
        return self.get(key).lower() in ("true", "yes", "on", "1") or bool(under_tag(self.tags, key))

    def make_private(self) -> None:
        if not self.flag("private"):
            self.tags.append("private")

    @property
    def text(self) -> str:
        """What it says, as the index holds it."""
        return "\n\n".join(passage.text for passage in self.passages if not passage.is_aside)

    @property
    def about(self) -> list[str]:
        return self.values.get("about", []) if self.kind in kinds.THOUGHTS else []

    @property
    def plain_body(self) -> str:
        """Without the links that we added."""
        if not self.about:
            return self.body
        return links.as_words(self.body, {links.name_key(link.strip("[]")) for link in self.about})

    def rating(self, key: str) -> float | None:
        """`confidence` or `importance`, if it is a number from 0 to 1."""
        return float(self.get(key)) if re.fullmatch(r"0?\.\d+|0|1(\.0*)?", self.get(key)) else None

    @property
    def is_thought(self) -> bool:
        """Ours or a memory server's, or one that a person wrote among them or gave the type of a standing wish."""
        if self.kind is not kinds.HAND:
            return self.kind in kinds.THOUGHTS or (self.kind is kinds.IMPORTED and bool(self.get("imported")))
        is_among_ours = self.path.removeprefix("Memory/").startswith(f"{kinds.REMEMBERED.folder}/")
        return (is_among_ours or self.type in WISHES) and not names.is_template(self.path)

    @property
    def type(self) -> str:
        """Of several, one that makes it a standing wish, else the last."""
        types = [name.strip().strip("[]").lower() for name in self.values.get("type", ())]
        return next((name for name in types if name in WISHES), types[-1] if types else "") or "note"

    @property
    def origin(self) -> str:
        """Empty unless we wrote it."""
        return "" if self.kind is kinds.HAND else self.get("origin")

    @property
    def speaker(self) -> str:
        """Who said it to an agent; not who gave the talk that a person took notes of."""
        return "" if self.is_theirs("speaker") else self.get("speaker")

    @property
    def project(self) -> str:
        """The repository that it holds in. A person's link to a note of theirs names none."""
        is_a_link = "[[" in self.get("project") and self.is_theirs("project")
        return "" if is_a_link else self.get("project").strip("[]")

    def is_theirs(self, key: str) -> bool:
        """Whether a key that we use too is an ordinary property here: in a person's note, with no value of ours."""
        if self.kind is not kinds.HAND and key != "status":
            return False
        match key:
            case "origin" | "was":
                return True
            case "status":
                return self.get(key).lower() not in RETIRED
            case "source":
                return not any(map(links.is_to_a_conversation, self.values.get(key, ())))
            case "speaker":
                return not (self.is_thought or self.get("user") or self.get(key).lower() in ("user", "assistant"))
            case "project" | "platform" | "parent" | "quote":
                return not self.is_thought
            case "channel":
                return not (self.is_thought or self.get("group"))
            case "type":
                return len(self.values.get(key, ())) > 1
        return False

    @property
    def is_conversation(self) -> bool:
        return self.type == CONVERSATION and bool(self.get("conversation"))

    @property
    def kind(self) -> kinds.NoteKind:
        return kinds.kind_of(self.get("origin"), self.is_conversation)

    @property
    def other_names(self) -> list[str]:
        """What a link may call it besides its file name. A title that a program chose would capture others' links."""
        is_made_up = self.kind is kinds.TOPIC or (self.is_conversation and self.get("imported"))
        title = "" if is_made_up or self.kind.is_shared_page else self.title
        in_logseq = links.stem(self.path).replace("___", "/")
        # Links to a conversation's messages find it by its time, even once that has left its name.
        is_renamed = self.is_conversation and self.created and not links.began(links.stem(self.path))
        by_time = f"{self.created:%Y-%m-%d %H%M} conversation" if is_renamed else ""
        former = self.values.get("was", []) if self.origin else []
        return [name for name in (*self.aliases, title, self.get("id"), in_logseq, by_time, *former) if name]

    @property
    def properties(self) -> dict[str, list[str]]:
        """The keys that mean nothing to us, and so are part of what the note says."""
        ours = OUR_KEYS | THOUGHT_KEYS if self.kind is not kinds.HAND and self.is_thought else OUR_KEYS
        return {
            key: said
            for key, said in self.values.items()
            if said and (key not in ours or self.is_theirs(key)) and not key.startswith(("nav_", "css"))
        }

    def stated(self) -> list[tuple[str, str]]:
        """Each key and value that it can be filtered by. What a thought quotes may not be for all who see it."""
        if self.origin:
            values = {key: self.values.get(key, []) for key in _ALSO_STATED} | self.properties
        else:
            values = dict(self.values)
        pairs = [(key, text) for key, said in (values | {"tags": self.tags}).items() for text in said]
        inline = INLINE_FIELD.findall(split_comments(self.body)[0]) if ":: " in self.body else []
        return pairs + [(frontmatter.key_of(key), text.strip()) for key, text in inline]

    @property
    def generated(self) -> bool:
        """We wrote it, and nobody has edited it since."""
        written = self.get("checksum")
        return written == checksum_of(self.values, vouched_for(self.values, self.body)) or (
            self.kind is kinds.TOPIC and written == checksum_of(self.values, self.body)  # as earlier releases sealed it
        )

    @property
    def opening(self) -> str:
        """Its first sentence, which names a thought."""
        return names.title_of(self.plain_body, language_of(self.plain_body))

    @property
    def has_our_name(self) -> bool:
        """Whether it is a thought whose name is cut from its words or, by an LLM, made of some of them."""
        if not (self.kind is kinds.BUILT_IN or (self.origin and self.is_thought)) or self.get("title"):
            return False
        name = _NAME_MARK.sub("", links.stem(self.path)).removeprefix(f"{self.speaker} - ")
        said = names.file_stem(links.as_words(self.body), 1000)
        if name == said:
            return True
        is_in_it = name.casefold() in said.casefold() or (self.get("quote") and rough_stems(name) & rough_stems(said))
        return bool(is_in_it) and (" " in name or not name.isascii())

    @property
    def is_reworded(self) -> bool:
        """We wrote it, and a person has changed what it says. Until we rename it, its name has our words."""
        if not self.origin or self.is_conversation or self.kind.is_shared_page or self.generated:
            return False
        return self.flag("reworded") or not only_respells(links.stem(self.path), self.plain_body, is_cut_short=True)


def under_tag(tags: Iterable[str], parent: str) -> list[str]:
    return [tag for tag in tags if tag == parent or tag.startswith(parent + "/")]


def clean_tags(written: Iterable[str]) -> list[str]:
    words = (word for text in written for word in re.split(r"[,;\s]+", re.sub(r":\s+", ":", text)))
    return list(dict.fromkeys(tag for word in words if (tag := links.name_key(word.strip("#[]\"'/")))))


def checksum_of(values: Mapping[str, list[str]], body: str) -> str:
    """A hash of what the note says, not of its bytes: saving with CRLF or reordering keys is no edit."""
    said = [f"{key}={strings}" for key, strings in sorted(values.items()) if strings and key != "checksum"]
    return "c" + digest(*said, body.replace("\r\n", "\n").strip(), length=7)


def vouched_for(values: Mapping[str, list[str]], body: str) -> str:
    """An editor rewrites a topic's links when a note is renamed, and that is no edit of the topic."""
    return links.WIKILINK.sub("[[]]", body) if values.get("origin") == [kinds.TOPIC.origin] else body
