"""What use decides: which notes are core, and which of the jobs' own ideas are archived with what has expired.

A fact never goes for being old. Core notes join the pinned ones in the system block; that is a rank, and edits none.
"""

import time

from vault_memory.index import lookup
from vault_memory.jobs.derived import DERIVED_TYPES
from vault_memory.jobs.sleep.night import Night
from vault_memory.policy import seeing
from vault_memory.text.digest import digest
from vault_memory.text.times import DAY

UNUSED_DAYS = 90
_WINDOW_DAYS = 90
_LEAST_DAYS_USED = 5
_CORE_NOTES = 8
_LONGEST_CHARS = 400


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


def promote(night: Night) -> None:
    state, core = night.state, dict[str, str]()
    used = state.days_used(time.time() - _WINDOW_DAYS * DAY)
    often = [identity for identity, days in used.items() if days >= _LEAST_DAYS_USED]
    with night.index.read() as sql:
        for identity in sorted(often, key=lambda identity: (-used[identity], identity)):
            for note in filter(seeing.may_be_core, lookup.notes_with_id(sql, identity)):
                if len(core) < _CORE_NOTES and len(lookup.text_of(sql, note.row)) <= _LONGEST_CHARS:
                    core[identity] = note.path
    before = state.core.all()
    night.run.report.notices += [
        f"{path} is now a core note" for identity, path in core.items() if identity not in before
    ]
    if not night.run.report.dry_run:
        state.core.update(dict.fromkeys(before, "") | dict.fromkeys(core, "yes"))
