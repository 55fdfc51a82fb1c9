"""Choosing the core notes, which join the pinned ones in the system block. It is a rank, so no note is edited."""

import time

from vault_memory.index import lookup
from vault_memory.jobs.sleep.night import Night
from vault_memory.text.times import DAY

_WINDOW_DAYS = 90
_LEAST_DAYS_USED = 5
_CORE_NOTES = 8
_LONGEST_CHARS = 400


def promote(night: Night) -> None:
    state, core = night.engine.state, dict[str, str]()
    used = state.days_used(time.time() - _WINDOW_DAYS * DAY)
    with night.engine.index.database.read() as sql:
        for identity in sorted(
            (name for name in used if used[name] >= _LEAST_DAYS_USED), key=lambda name: (-used[name], name)
        ):
            for note in lookup.notes_with_id(sql, identity):
                fit = (
                    not (note.status or note.private or note.pinned)
                    and len(lookup.text_of(sql, note.row)) <= _LONGEST_CHARS
                )
                if fit and len(core) < _CORE_NOTES:
                    core[identity] = note.path
    before = state.marks("core")
    night.run.report.notices += [
        f"{path} is now a core note" for identity, path in core.items() if identity not in before
    ]
    if not night.run.report.dry_run:
        state.set_marks("core", dict.fromkeys(before, "") | dict.fromkeys(core, "yes"))
