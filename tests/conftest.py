import os
import re
import zlib

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from scripted import ScriptedServer

from vault_memory import Memory

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile(
    "fuzz", settings.get_profile("quick"), derandomize=False, max_examples=int(os.environ.get("FUZZ_EXAMPLES", 1))
)
settings.load_profile("fuzz" if "FUZZ_EXAMPLES" in os.environ else "quick")


class ToyEmbedder:
    """A random vector for each word, summed. It keeps what it was asked."""

    def __init__(self, name="toy"):
        self.name, self.texts = name, []

    def __call__(self, texts):
        self.texts += texts
        vectors = np.array([sum(map(self._word, re.findall(r"\w+", text.lower()) or ["-"])) for text in texts])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _word(self, word):
        return np.random.default_rng(zlib.crc32(f"{self.name} {word}".encode())).standard_normal(128)


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("VAULT_MEMORY_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("VAULT_MEMORY_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("HERMES_HOME", str(tmp_path / "hermes"))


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
def server():
    with ScriptedServer() as running:
        yield running
