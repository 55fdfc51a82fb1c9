"""What Memory's methods return."""

from dataclasses import asdict, dataclass, field, is_dataclass
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class Hit:
    """One message, or one passage of a note. `why` holds each signal's part of `score`.

    `guest` is the id of the guest who said it or was answered. `others` labels what is not the speaker's own in it.
    `is_close` is false if it has neither most of the query's words nor its meaning.
    """

    id: str
    path: str
    text: str
    message_id: str | None
    score: float
    at: datetime
    title: str
    type: str
    role: str
    speaker: str
    status: str
    line: int
    why: dict[str, float]
    guest: str = ""
    others: str = ""
    is_date_guessed: bool = False
    is_close: bool = True


@dataclass(frozen=True)
class Note:
    """A note, or one message. `status` is empty while it is in use. Only `read` fills in `version` and the lists.

    `guest` and `others` are as in a Hit.
    """

    id: str
    path: str
    text: str
    title: str
    type: str
    tags: list[str]
    at: datetime
    status: str = ""
    version: str = ""
    links: list["Note"] = field(default_factory=list)
    backlinks: list["Note"] = field(default_factory=list)
    history: list["Note"] = field(default_factory=list)
    guest: str = ""
    others: str = ""
    is_date_guessed: bool = False


@dataclass(frozen=True)
class Consideration:
    """`chance` is that it is the item needed, if any is. `held_back` is the cause, and empty if it was shown."""

    id: str
    text: str
    chance: float
    held_back: str
    reasons: list[str]


@dataclass(frozen=True)
class Explanation:
    """`need` is the chance that the message needs anything in the vault; None if automatic recall is off."""

    context: str
    need: float | None
    items: list[Consideration]


@dataclass(frozen=True)
class Given:
    """What was recalled for one turn, as it reads now. `message` is empty unless the turn was saved."""

    at: datetime
    conversation: str
    message: str
    items: list[Note]


@dataclass(frozen=True)
class Changed:
    action: str
    reason: str
    paths: list[str]


@dataclass
class Report:
    """What a job did or, in a dry run, would do. `run` is what `undo` takes."""

    job: str
    dry_run: bool = False
    run: int | None = None
    changes: list[Changed] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


@dataclass
class Imported:
    """What an import added or, in a dry run, would add. `run` undoes its notes.

    `learned` are the profile's new lines, and `to_confirm` is how many rules wait in Review.
    """

    kind: str
    dry_run: bool
    notes: int = 0
    messages: int = 0
    already_there: int = 0
    run: int | None = None
    skipped: list[str] = field(default_factory=list)
    conversations: int = 0
    thoughts: int = 0
    learned: list[str] = field(default_factory=list)
    to_confirm: int = 0
    notices: list[str] = field(default_factory=list)


def plain(result: Any) -> Any:
    """A result as JSON's types."""
    if is_dataclass(result) and not isinstance(result, type):
        return plain(asdict(result))
    if isinstance(result, dict):
        return {key: plain(item) for key, item in result.items()}
    if isinstance(result, list | tuple):
        return [plain(item) for item in result]
    return result.isoformat(timespec="seconds") if isinstance(result, datetime) else result
