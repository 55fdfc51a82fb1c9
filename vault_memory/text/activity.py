"""One short line on what an agent did with its tools. It names each tool and what it was used on, never a result."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress

from vault_memory.text.secrets import mask_secrets
from vault_memory.text.words import shortened

ToolCall = tuple[str, object]  # a name, and the arguments as an object or as JSON
_PATHS = ("file_path", "path", "notebook_path", "filename")
_COMMANDS = ("command", "cmd")
_COMMAND_WORDS = 3
_PLAIN_WORD = re.compile(r"[\w./][\w./-]*")
_MOST_CALLS, _LINE_CHARS = 12, 400


def activity_line(calls: Iterable[ToolCall]) -> str:
    """Empty if there were no calls but memory's own."""
    counts = Counter(_described(name, arguments) for name, arguments in calls if "vault_memory_" not in name)
    listed = [call + (f" ×{count}" if count > 1 else "") for call, count in counts.items()]
    more = f" and {len(listed) - _MOST_CALLS} more" if len(listed) > _MOST_CALLS else ""
    return f"Tools used: {shortened(', '.join(listed[:_MOST_CALLS]), _LINE_CHARS)}{more}" if listed else ""


def _described(name: str, arguments: object) -> str:
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments)
    given = arguments if isinstance(arguments, Mapping) else {}
    path = next((given[key] for key in _PATHS if isinstance(given.get(key), str)), "")
    command = next((given[key] for key in _COMMANDS if isinstance(given.get(key), str)), "")
    subject = "/".join(re.split(r"[/\\]", path)[-2:]) or _opening_of(command)
    return f"{name} ({shortened(subject, 60)})" if subject else name


def _opening_of(command: str) -> str:
    """Up to its first option or quote: what follows may be a secret."""
    words: list[str] = []
    for word in re.sub(r"^\s*(?:cd \S+ *(?:&&|;) *|\w+=\S* +)*", "", mask_secrets(command[:500])).split():
        if len(words) == _COMMAND_WORDS or not _PLAIN_WORD.fullmatch(word):
            break
        words.append(word)
    return " ".join(words)
