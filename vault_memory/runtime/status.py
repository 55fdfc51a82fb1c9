"""Whether a vault's memory works, and if not, why. It loads no model."""

import json
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

from vault_memory.core import monitoring
from vault_memory.core.errors import VaultMemoryError
from vault_memory.core.settings import DEFAULT_MODEL, MULTILINGUAL
from vault_memory.index import embedding, lookup, schema
from vault_memory.jobs.extract.waiting import waiting_conversations
from vault_memory.jobs.pages import front
from vault_memory.models.embedder import Models
from vault_memory.policy import people
from vault_memory.runtime.engine import Engine
from vault_memory.storage.database import healing
from vault_memory.text.languages import language_of
from vault_memory.text.times import from_epoch
from vault_memory.vault import pauses

_NAMED_FILES = 5
_WITHOUT_LLM = (
    "With no LLM, notes are your own sentences, in eight languages, and some facts are missed. To get fuller notes in "
    "any language, run `hermes vault-memory llm on`, or set VAULT_MEMORY_LLM_URL and VAULT_MEMORY_LLM_MODEL."
)
_NOT_ENGLISH = (
    "Much of this vault is not in English, and the embedding model reads only English. For recall by meaning in any "
    f'language, set embedding_model = "{MULTILINGUAL}", or run `vault-memory init --model {MULTILINGUAL}`.'
)
_UNCALIBRATED = "This embedding model is not calibrated, so sleep merges nothing. Run `vault-memory calibrate`."
_SAMPLED_TEXTS, _MUCH_OF_A_VAULT = 200, 0.2


@dataclass(frozen=True)
class Identity:
    """`to_make_owner` is the line for vault-memory.toml; it is empty for an owner."""

    id: str
    name: str
    owner: bool
    to_make_owner: str


@dataclass
class Status:
    """`state` is ready, degraded or failed. `paused` are the ids of the conversations that are not being saved.

    `hints` say what could be better, though nothing is wrong. `not_recalled` counts other files by extension.
    """

    vault: str
    sidecar: str
    state: str = "ready"
    reasons: list[str] = field(default_factory=list)
    model: str = ""
    llm: str = ""
    llm_calls_today: int = 0
    counts: dict[str, int] = field(default_factory=dict)
    backlog: dict[str, int] = field(default_factory=dict)
    last_sleep: datetime | None = None
    last_think: datetime | None = None
    identities: list[Identity] = field(default_factory=list)
    paused: list[str] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)
    not_recalled: dict[str, int] = field(default_factory=dict)


def status(engine: Engine) -> Status:
    found = Status(str(engine.vault.root), str(engine.vault.sidecar))
    try:
        healing(_fill_in)(engine, found)
    except VaultMemoryError as error:
        found.state, found.reasons = "failed", [str(error)]
    found.reasons += [
        f"{part}: {trouble}" for part, trouble in engine.state.troubles().items() if trouble not in found.reasons
    ]
    found.reasons += monitoring.troubles()
    if found.reasons and found.state == "ready":
        found.state = "degraded"
    return found


def _fill_in(engine: Engine, found: Status) -> None:
    settings, models, state = engine.settings, engine.models, engine.state
    found.model = models.name
    if not state.troubles().get("model", "").startswith(f"{models.name} is "):
        state.report("model", "")  # another has been chosen since it failed
    found.llm = str(engine.llm.chat) if engine.llm else ""
    engine.index.refresh(sweep=True)
    with engine.index.read() as sql:
        found.counts, skipped = lookup.counts(sql), lookup.skipped_files(sql)
        found.hints = front.renamed(sql) + _hints_on_model(models, lookup.some_texts(sql, _SAMPLED_TEXTS))
        found.backlog = {"texts_to_embed": embedding.backlog(sql, models.name) if models.enabled else 0}
    found.backlog["conversations_to_extract"] = len(waiting_conversations(engine.workspace)) if settings.extract else 0
    skipped += [(path, why.message) for path, why in engine.index.passed_over.items() if why.code == "unreadable"]
    found.reasons = [f"{path} is not recalled as it is now: {cause}" for path, cause in skipped[:_NAMED_FILES]]
    if len(skipped) > _NAMED_FILES:
        found.reasons.append(f"and {len(skipped) - _NAMED_FILES} more files; run `vault-memory audit`")
    if fault := models.known_fault():
        found.reasons.append(fault)
    elif models.enabled and schema.vector_trouble():
        found.reasons.append(schema.vector_trouble())
    others = Counter(engine.index.other_files) - Counter({".toml": bool(engine.vault.find_settings()[1])})
    found.not_recalled = {extension or "other": count for extension, count in others.items()}
    found.paused = [pause.conversations[-1] for pause in pauses.listed(engine.vault)]
    found.hints += [] if engine.llm or not settings.extract else [_WITHOUT_LLM]
    found.llm_calls_today = state.llm_calls_today()
    found.last_sleep, found.last_think = (
        from_epoch(at) if (at := state.time_of(job)) else None for job in ("sleep", "think")
    )
    found.identities = [_identity(user, name, settings.owners) for user, name in state.identities.all().items()]


def _hints_on_model(models: Models, sample: list[str]) -> list[str]:
    foreign = sum(language_of(text).is_foreign for text in sample)
    if models.name == DEFAULT_MODEL and foreign > _MUCH_OF_A_VAULT * len(sample):
        return [_NOT_ENGLISH]
    return [_UNCALIBRATED] if models.enabled and models.profile.duplicate is None else []


def _identity(user: str, name: str, owners: tuple[str, ...]) -> Identity:
    if people.is_guest(user, owners):
        return Identity(user, name, owner=False, to_make_owner=f"owners = {json.dumps([*owners, user])}")
    return Identity(user, name, owner=True, to_make_owner="")
