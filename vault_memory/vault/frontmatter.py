"""Reading frontmatter as strings, and editing one key without touching another byte."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml
from frontmatter import Post
from frontmatter.default_handlers import YAMLHandler

from vault_memory.core import limits
from vault_memory.core.errors import FileError

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_OPENING = r"\A\ufeff?(?:[ \t]*\r?\n){0,5}---[ \t]*\r?\n"
_CLOSING = r"(?<=\n)(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)"
_KEY_LINE = re.compile(r"^([\w-][\w -]{0,60}):(?:[ \t]+(.*?))?[ \t]*\r?$", re.MULTILINE)
_PLACEHOLDER = re.compile(r"\{\{[^\n{}]{0,100}\}\}|<%[^\n%]{0,200}%>")
_PLAIN = re.compile(r"[A-Za-z][\w./-]*|\d{4}-\d\d-\d\d(T[\d:+-]+)?", re.ASCII)
_YAML_WORDS = {"true", "false", "yes", "no", "on", "off", "null", "y", "n"}
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,15})(\.\d+)?")
_NULLS = {"", "null", "Null", "NULL", "~"}

Value = str | bool | float | list[str] | None


class AsYaml(str):
    """A value that is written as it stands. `yaml_of` makes one."""


@dataclass(frozen=True)
class Frontmatter:
    """`values` maps lower-cased keys to their strings; `start:end` is the block within the file's text."""

    values: dict[str, list[str]] = field(default_factory=dict)
    start: int = 0
    end: int = 0
    body_start: int = 0
    error: str = ""
    error_line: int = 1
    repeated: tuple[str, ...] = ()


class _Handler(YAMLHandler):  # type: ignore[misc]
    """python-frontmatter's YAML handler, changed where its own would alter what a person wrote."""

    # The library's boundary misses a block after a BOM, and swallows the blank lines that follow one.
    FM_BOUNDARY = re.compile(f"{_OPENING}|{_CLOSING}")

    def load(self, fm: str) -> list[tuple[str, list[str]]] | None:
        """Each key, repeats too, with its values as strings, so that 0123 is not 83. None if it is no mapping."""
        root = _compose(fm)
        if root is None:
            return []
        if not isinstance(root, yaml.MappingNode):
            return None
        return [(key_of(str(key.value)), _strings(value)) for key, value in root.value]

    def export(self, metadata: Mapping[str, Value]) -> str:
        """A line for each key that has a value, in the order given."""
        return "\n".join(f"{key}: {_rendered(value)}" for key, value in metadata.items() if value)


_HANDLER = _Handler()


def read(text: str) -> Frontmatter:
    opening = _HANDLER.FM_BOUNDARY.match(text)
    if not opening:
        return Frontmatter()
    start = opening.end()
    try:
        block, body = _HANDLER.split(text)
    except ValueError:
        has_keys = _KEY_LINE.match(text[start : start + 200])
        return Frontmatter(error="frontmatter has no closing ---") if has_keys else Frontmatter()
    if block.strip() and not _KEY_LINE.search(block[: limits.FRONTMATTER_CHARS]) and not re.match(r"""["'{#]""", block):
        return Frontmatter()  # the note opens with a horizontal rule
    span = start, start + len(block), len(text) - len(body)
    try:
        pairs = _HANDLER.load(block)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        line = text.count("\n", 0, start) + 1 + (mark.line if mark else 0)
        cause = getattr(error, "problem", None) or str(error).splitlines()[0]
        return Frontmatter(_salvaged(block), *span, error=f"invalid frontmatter: {cause}", error_line=line)
    if pairs is None:
        return Frontmatter()
    values: dict[str, list[str]] = {}
    for key, strings in pairs:
        values.setdefault(key, []).extend(strings)
    uses = Counter(key for key, _ in pairs)
    return Frontmatter(values, *span, repeated=tuple(key for key in values if uses[key] > 1))


def key_of(written: str) -> str:
    return re.sub(r"[ -]", "_", written.strip().lower())


def _compose(block: str) -> Any:
    """The block's nodes. Limits come first: libyaml crashes on deep nesting, and aliases can expand without end."""
    if len(block) > limits.FRONTMATTER_CHARS:
        raise ValueError(f"over the limit of {limits.FRONTMATTER_CHARS:,} characters")
    # Template placeholders become nulls of the same length, which keeps positions true.
    block = _PLACEHOLDER.sub(lambda match: "~".ljust(len(match[0])), block)
    depth = 0
    for event in yaml.parse(block, _LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if depth > limits.FRONTMATTER_DEPTH:
            raise ValueError(f"nested over the limit of {limits.FRONTMATTER_DEPTH} levels")
        if isinstance(event, yaml.AliasEvent):
            raise ValueError("YAML aliases (*name) are not supported")
    return yaml.compose(block, _LOADER)


def _strings(node: Any) -> list[str]:
    if isinstance(node, yaml.ScalarNode):
        return [] if node.value.strip() in _NULLS else [node.value]
    if isinstance(node, yaml.MappingNode):
        return [f"{key.value}: {', '.join(_strings(value))}" for key, value in node.value]
    if node.flow_style and len(node.value) == 1 and isinstance(node.value[0], yaml.SequenceNode):
        return ["[[" + ", ".join(_strings(node.value[0])) + "]]"]  # an unquoted wikilink
    return [string for item in node.value for string in _strings(item)]


def _salvaged(block: str) -> dict[str, list[str]]:
    """The keys that parse alone, so that one bad line does not drop a `private` tag."""
    values: dict[str, list[str]] = {}
    for entry in re.split(r"\n(?=[^\s-])", block[: limits.FRONTMATTER_CHARS].replace("\t", "  "))[:200]:
        if match := _KEY_LINE.match(entry):
            try:
                strings = _strings(_compose(entry).value[0][1])
            except (yaml.YAMLError, ValueError):
                strings = [match[2].strip("\"'")[: limits.LABEL_CHARS]] if match[2] else []
            values.setdefault(key_of(match[1]), []).extend(strings)
    return values


def typed(text: str) -> dict[str, Any]:
    """The properties as JSON's types, under their keys as written. A date stays the text that it is."""
    front = read(text)
    root = None if front.error or not front.values else _compose(text[front.start : front.end])
    return dict(_typed(root)) if root else dict(front.values)


def _typed(node: Any) -> Any:
    if isinstance(node, yaml.MappingNode):
        return {str(key.value): _typed(value) for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        is_a_link = node.flow_style and len(node.value) == 1 and isinstance(node.value[0], yaml.SequenceNode)
        return _strings(node)[0] if is_a_link else [_typed(item) for item in node.value]
    return node.value if node.style else scalar(node.value)


def scalar(word: str) -> str | bool | float | None:
    """What an unquoted value is."""
    if number := _NUMBER.fullmatch(word):
        return float(word) if number[1] else int(word)
    return None if word in _NULLS else {"true": True, "false": False}.get(word.lower(), word)


def yaml_of(given: Any) -> AsYaml:
    """Of any of JSON's types, even one such as 0 or false that would count as no value."""
    if isinstance(given, dict):
        return AsYaml("{" + ", ".join(f"{_rendered(str(key))}: {yaml_of(item)}" for key, item in given.items()) + "}")
    return AsYaml(_rendered([yaml_of(item) for item in given] if isinstance(given, list) else given))


def raw_value(text: str, front: Frontmatter, key: str) -> str:
    """A key's line as written, for `tags: #a #b`, which YAML reads as a comment."""
    lines = _KEY_LINE.findall(text[front.start : front.end][: limits.FRONTMATTER_CHARS])
    return " ".join(value for name, value in lines if key_of(name) == key)


def render(values: Mapping[str, Value]) -> str:
    """A new block, fences included. Empty values are left out."""
    post = Post("")
    post.metadata.update(values)
    return f"{_HANDLER.format(post)}\n"


def _rendered(value: Value) -> str:
    if isinstance(value, AsYaml):
        return value
    if isinstance(value, list):
        return "[" + ", ".join(map(_rendered, value)) + "]"
    if isinstance(value, str) and _PLAIN.fullmatch(value) and value.lower() not in _YAML_WORDS:
        return value
    # JSON is YAML, once the characters that YAML or a template would act on are escaped too.
    quoted = json.dumps(value, ensure_ascii=False)
    return re.sub(
        "[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]|(?<=\\{)\\{|(?<=<)%", lambda m: f"\\u{ord(m[0]):04x}", quoted
    )


def edit(text: str, changes: Mapping[str, Value], path: str) -> str:
    """The text with these keys set, or removed where the value is empty."""
    for key, value in changes.items():
        before = read(text)
        if before.error:
            raise FileError(path, f"{before.error}; fix it before editing its properties", line=before.error_line)
        text = _spliced(text, before, key, value)
        after = read(text)
        if after.error or {**before.values, key_of(key): []} != {**after.values, key_of(key): []}:
            raise FileError(path, f"cannot set {key} without disturbing other properties; edit it by hand")
    return text


def _spliced(text: str, front: Frontmatter, key: str, value: Value) -> str:
    newline = "\r\n" if "\r\n" in text[: text.find("\n") + 1] else "\n"
    if not front.body_start:
        bom = "\ufeff" if text.startswith("\ufeff") else ""
        return bom + render({key: value}).replace("\n", newline) + text[len(bom) :] if value else text
    block = text[front.start : front.end]
    root = _compose(block)
    entries = [(name, node) for name, node in (root.value if root else ()) if key_of(str(name.value)) == key_of(key)]
    if not entries and value:
        block += f"{key}: {_rendered(value)}{newline}"
    for name, node in reversed(entries):
        if value and isinstance(value, list) and name is entries[-1][0] and _is_one_item_a_line(node):
            block = _spliced_list(block, node, value, newline)
            continue
        while isinstance(node, yaml.CollectionNode) and not node.flow_style:
            node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
        end = len(block[: node.end_mark.index].rstrip())
        if placeholder := _PLACEHOLDER.match(block, node.start_mark.index):
            end = max(end, placeholder.end())
        if value and name is entries[-1][0]:
            block = f"{block[: name.end_mark.index]}: {_rendered(value)}{block[end:]}"
        else:
            block = block[: name.start_mark.index] + block[block.index("\n", end) + 1 :]
    return text[: front.start] + block + text[front.end :]


def _is_one_item_a_line(node: Any) -> bool:
    is_a_list = isinstance(node, yaml.SequenceNode) and not node.flow_style
    return is_a_list and all(item.start_mark.line == item.end_mark.line for item in node.value)


def _spliced_list(block: str, node: Any, value: list[str], newline: str) -> str:
    """The lines of the items that stay are left as they are, and so are comments and placeholders."""
    lines, present = block.split("\n"), [said for item in node.value for said in _strings(item)]
    going = {item.start_mark.line for item in node.value if not set(_strings(item)) <= set(value)}
    new = [f"{' ' * node.start_mark.column}- {_rendered(item)}{newline[:-1]}" for item in value if item not in present]
    end = node.value[-1].end_mark.line + 1
    return "\n".join([*(line for at, line in enumerate(lines[:end]) if at not in going), *new, *lines[end:]])
