"""The embedding models, and life without them."""

import os
import signal
import sys

import numpy as np
import pytest
from helpers import eventually, texts, turn

from vault_memory import ModelError
from vault_memory.models import loading


def test_without_the_model_keywords_work_and_status_says_why(open_memory, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    memory = open_memory()
    memory.record("c", turn("The boiler is in the loft."))
    memory.sync()
    assert "loft" in memory.context("where is the boiler?")
    assert "keyword only" in memory.status().reasons[0]


def test_a_model_process_that_is_killed_or_hangs_costs_no_turn(real):
    real.remember("Biscuit is a beagle.")
    real.sync()
    os.kill(real._engine.models.child.process.pid, signal.SIGSTOP)
    assert "beagle" in real.session("c").context("Is Biscuit a beagle?", seconds=0.2)
    os.kill(real._engine.models.child.process.pid, signal.SIGKILL)
    eventually(lambda: "beagle" in real.context("What dog breed do I have?") and real.status().state == "ready")


def test_the_two_back_ends_agree_on_the_default_model():
    sentences = ["I moved to Lisbon.", "def main(): return 1", "word " * 400]
    reference = loading.sentence_transformer("sentence-transformers/all-MiniLM-L6-v2", "cpu")(sentences, False)
    assert np.einsum("ij,ij->i", loading.onnx_embedder()(sentences, False), reference).min() > 0.97


def test_another_model_and_device_by_name(open_memory):
    memory = open_memory(embedding_model="sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    memory.remember("Biscuit is a beagle.")
    memory.remember("The rent is due on Fridays.")
    memory.sync()
    assert texts(memory.search("pet dog"))[0] == "Biscuit is a beagle."
    assert memory.search("pet dog", deep=True)[0].why["reranker"] > 0
    broken = open_memory(embedding_model="sentence-transformers/all-MiniLM-L6-v2", device="no-such-device")
    broken.load_model()
    assert "no-such-device" in broken.status().reasons[0]


def test_deep_search_says_what_to_install(memory, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(ModelError, match="`models` extra"):
        memory.search("x", deep=True)
