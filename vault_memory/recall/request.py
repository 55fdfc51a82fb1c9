"""What a query is given: the parts that it reads, and how it is asked."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from vault_memory.core.errors import InputError
from vault_memory.core.settings import Settings
from vault_memory.index.arrays import Array
from vault_memory.index.catalog import View
from vault_memory.index.live import Index
from vault_memory.models.embedder import Models
from vault_memory.policy.people import OWNER, Viewer
from vault_memory.recall.filters import Filters, FilterValue, parse_filters
from vault_memory.text.times import zoned


@dataclass(frozen=True)
class Sources:
    index: Index
    models: Models
    settings: Settings


@dataclass(frozen=True)
class Request:
    now: datetime
    filters: Filters
    viewer: Viewer = OWNER
    history: bool = False
    unasked: bool = False  # the results go before a model that has not searched for them
    seconds: float = 600.0  # how long it may wait for the model; after that it goes by keywords
    await_appended: bool = True  # whether to wait for the vectors of turns that were just recorded
    conversation: str = ""  # the id of the note of the one in which it is asked
    opens_conversation: bool = False
    is_private: bool = False  # or off the record, so that the question is kept from an embeddings server


class Scope(NamedTuple):
    """`visible` is a mask over the passages that the asker may see, and `seen` over those that may be results."""

    view: View
    seen: Array
    visible: Array
    request: Request


def request_for(now: datetime | None, filters: Mapping[str, FilterValue], **options: Any) -> Request:
    if not isinstance(now, datetime | None):
        raise InputError(f"now must be a datetime, not {now!r}")
    return Request(zoned(now), parse_filters(filters, zoned(now)), **options)
