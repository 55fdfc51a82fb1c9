"""The first step of sleep and think: similarity edges, in the index only."""

from vault_memory.engine import Engine
from vault_memory.index import edges, embedding
from vault_memory.index.sync import Progress


def link(engine: Engine, progress: Progress | None, sweep: bool = True) -> bool:
    """Returns whether every note has been compared, which a missing model prevents."""
    index = engine.index
    index.sync(progress, sweep)
    if not index.uses_vectors:
        return not engine.models.enabled
    edges.link(index.database, engine.profile.linked)
    with index.database.read() as sql:
        return not embedding.is_behind(sql, engine.models.name)
