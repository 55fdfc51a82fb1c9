import os

import pytest
from helpers import ScriptedServer, ToyEmbedder
from hypothesis import HealthCheck, settings

from vault_memory import Memory

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile(
    "fuzz", settings.get_profile("quick"), derandomize=False, max_examples=int(os.environ.get("FUZZ_EXAMPLES", 1))
)
settings.load_profile("fuzz" if "FUZZ_EXAMPLES" in os.environ else "quick")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("VAULT_MEMORY_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("VAULT_MEMORY_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.delenv("HERMES_TIMEZONE", raising=False)
    monkeypatch.setenv("HERMES_HOME", str(tmp_path / "hermes"))


@pytest.fixture(autouse=True)
def locks_in_order(caplog):
    yield
    assert not [record.message for record in caplog.get_records("call") if "out of order" in record.message]


@pytest.fixture
def vault(tmp_path):
    return tmp_path / "vault"


@pytest.fixture
def open_memory(vault):
    opened = []

    def open_(path=vault, **options):
        opened.append(Memory(path, **options))
        return opened[-1]

    yield open_
    for memory in opened:
        memory.close()


@pytest.fixture
def toy():
    return ToyEmbedder()


@pytest.fixture
def memory(open_memory, toy):
    return open_memory(embedder=toy)


@pytest.fixture
def real(open_memory):
    """With the real model, in its own process."""
    return open_memory()


@pytest.fixture
def no_entailment(monkeypatch):
    """The default install, which has no entailment model."""
    monkeypatch.setattr("vault_memory.jobs.sleep.merge.has_models_extra", lambda: False)


@pytest.fixture
def session(memory):
    return memory.session("now")


@pytest.fixture
def server():
    with ScriptedServer() as running:
        yield running
