"""When extraction in the background may call the LLM: at a lull, and once in so many turns on average."""

import time

from vault_memory.jobs.extract.turns import Turn
from vault_memory.storage.state import State

_PAUSE_SECONDS = 240
_TURNS_PER_CALL = 8
_LONGEST_BACKLOG = 48  # turns; a conversation that never pauses is read all the same
_OWED, _LULL = "turns owed for LLM calls", "lull"


def note_lull(state: State) -> None:
    """A conversation has ended or is being compressed."""
    state.note_time(_LULL)


def is_due(state: State, turns: list[Turn]) -> bool:
    """A call may go ahead for a few turns, but the next then waits until those have been made up."""
    last = max(turn.said.at for turn in turns)
    is_lull = last <= max(state.time_of(_LULL), time.time() - _PAUSE_SECONDS)
    return len(turns) >= (state.count(_OWED) if is_lull else _LONGEST_BACKLOG)


def note_call(state: State, turns: int) -> None:
    owed = state.count(_OWED)
    state.count(_OWED, add=min(max(owed + _TURNS_PER_CALL - turns, 0), 2 * _TURNS_PER_CALL) - owed)
