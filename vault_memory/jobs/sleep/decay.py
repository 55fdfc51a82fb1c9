"""Archiving what has expired, and the jobs' own ideas that nobody has used. A fact never goes for being old."""

import time

from vault_memory.index import lookup
from vault_memory.jobs.derived import DERIVED_TYPES
from vault_memory.jobs.sleep.night import Night
from vault_memory.text.digest import digest
from vault_memory.text.times import DAY

UNUSED_DAYS = 90


def decay(night: Night) -> None:
    state, now = night.state, time.time()
    long_ago = now - UNUSED_DAYS * DAY
    with night.index.read() as sql:
        due = lookup.notes_due(sql, now, long_ago, DERIVED_TYPES)
    used = state.days_used(long_ago)
    # With a new state.db, no recorded use means unknown, not unused.
    knows_use = state.time_of("began") < long_ago
    for note in due:
        key = digest("decay", note.id)
        if note.pinned or note.row in night.retired or key in night.undone:
            continue
        if note.expires and note.expires < now:
            reason = "it has expired"
        elif knows_use and note.kind.is_derived and note.id not in used and note.id not in night.restored:
            reason = f"it was not recalled in {UNUSED_DAYS} days"
        else:
            continue
        night.plan.add(
            "archive", reason, [night.plan.archive(note.path, {"status": "decayed"})], rests_on=[note], key=key
        )
        night.retired.add(note.row)
