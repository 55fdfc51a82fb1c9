"""Choosing the core notes, which join the pinned ones in the system block. It is a rank, so no note is edited."""

import time

from vault_memory.index import lookup
from vault_memory.jobs.sleep.night import Night
from vault_memory.policy import seeing
from vault_memory.text.times import DAY

_WINDOW_DAYS = 90
_LEAST_DAYS_USED = 5
_CORE_NOTES = 8
_LONGEST_CHARS = 400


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
