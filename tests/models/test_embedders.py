"""The embedding models, and life without them."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from helpers import API_KEY, PATIENCE, ToyEmbedder, call, edit, eventually, texts, turn, write
from tokenizers import Tokenizer

from vault_memory import InputError, ModelError
from vault_memory.models import downloads, loading, multilingual
from vault_memory.models.profiles import BUILT_IN, profile_of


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
    assert np.einsum("ij,ij->i", loading.default_embedder()(sentences, False), reference).min() > 0.97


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


_SWITCHES = ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY")
_SPY = f"""
import os, sys

def note_import(event, arguments):
    if event == "import" and arguments[0] in ("onnxruntime", "huggingface_hub"):
        with open(os.environ["IMPORT_LOG"], "a") as log:
            print(arguments[0], *map(os.environ.get, {_SWITCHES}), file=log)

sys.addaudithook(note_import)
"""


@pytest.mark.parametrize(
    "code",
    [
        "from vault_memory import Memory; Memory('vault').load_model()",
        "from vault_memory.models.loading import default_embedder; default_embedder()",
    ],
    ids=["in the model process", "in a tool's own process"],
)
def test_telemetry_is_off_before_either_library_is_imported(tmp_path, code):
    write(tmp_path, "spy/sitecustomize.py", _SPY)
    spying = {"PYTHONPATH": str(tmp_path / "spy"), "IMPORT_LOG": str(tmp_path / "imports")}
    environment = os.environ | dict.fromkeys(_SWITCHES, "0") | spying
    subprocess.run([sys.executable, "-c", code], env=environment, cwd=tmp_path, check=True)
    assert set((tmp_path / "imports").read_text().splitlines()) == {"onnxruntime 1 1", "huggingface_hub 1 1"}


_IN_MANY_SCRIPTS = [
    "Mi hermana vive en Sevilla.", "我对花生过敏。", "うちの猫はタマ 🐈", "मेरी बहन दिल्ली में रहती है।", "แมวของฉัน",
    "أختي تسكن في عمّان",
    "def  main():\r\n\treturn 12345",
    "Die Katze schläft am Fenster, und draußen regnet es seit Tagen. " * 12,
]  # fmt: skip


def test_the_multilingual_model_reads_the_tokens_and_gives_the_vectors_of_its_publishers_code():
    from onnx import load, numpy_helper
    from transformers import AutoModel

    built_in, (tokenizer_file, _) = BUILT_IN["multilingual"], downloads.pinned_files("multilingual")
    theirs, ours = Tokenizer.from_file(str(tokenizer_file)), multilingual.tokenizer_from(tokenizer_file)
    tokens = [theirs.encode(text).ids for text in _IN_MANY_SCRIPTS]
    assert list(map(ours, _IN_MANY_SCRIPTS)) == [own[1:-1] for own in tokens]
    every_byte = " ".join(map(chr, [*range(0x800), *range(0x800, 0xD800, 0x400), *range(0xE000, 0x110000, 0x1000)]))
    assert max(ours(every_byte)) < theirs.get_vocab_size(with_added_tokens=False)
    model = AutoModel.from_pretrained(built_in.repository, revision=built_in.revision).float()
    first = [model(model.dummy_inputs["input_ids"].new_tensor([own]))[0][0, 0].detach().numpy() for own in tokens]
    constants = load(multilingual.GRAPH, load_external_data=False).graph.initializer
    centre, directions = map(numpy_helper.to_array, constants[-2:])
    wanted = first / np.linalg.norm(first, axis=1, keepdims=True) - centre
    wanted -= wanted @ directions.T @ directions
    given = multilingual.embedder()(_IN_MANY_SCRIPTS, False)
    assert (np.einsum("ij,ij->i", given, wanted) / np.linalg.norm(wanted, axis=1)).min() > 0.96


@pytest.mark.parametrize("model", BUILT_IN)
def test_the_shipped_profile_is_what_calibration_measures(open_memory, model):
    shipped = profile_of(model)
    assert open_memory(embedding_model=model).calibrate().saved_in
    assert profile_of(model) is not shipped
    assert all(abs(vars(profile_of(model))[name] - value) <= 0.02 for name, value in vars(shipped).items())


def test_another_model_merges_only_once_it_is_calibrated(memory):
    for number, text in enumerate(["My dog is called Rex.", "my dog is called rex"]):
        memory.remember(text, title=f"Dog {number}")
    memory.calibrate(dry_run=True)
    assert "calibrate" in " ".join(memory.status().hints)
    assert "merge" not in [change.action for change in memory.sleep(dry_run=True).changes]
    memory.calibrate()
    assert "calibrate" not in " ".join(memory.status().hints)
    assert "merge" in [change.action for change in memory.sleep().changes]


def test_the_model_that_is_started_early_is_the_one_last_wanted():
    for model in BUILT_IN:
        downloads.pinned_files(model)
    for model in BUILT_IN:
        downloads.note_wanted(model)
        assert downloads.last_wanted() == model
        time.sleep(0.02)  # a file's time moves in ticks


def test_a_damaged_download_is_named_with_its_remedy(open_memory, tmp_path, monkeypatch):
    cached = next(one for one in downloads.pinned_files("all-MiniLM-L6-v2")[0].parents if "models--" in one.name)
    own = shutil.copytree(cached, tmp_path / "hub" / cached.name, symlinks=True)
    monkeypatch.setenv("HF_HUB_CACHE", str(own.parent))
    monkeypatch.setenv("VAULT_MEMORY_DATA_DIR", str(tmp_path / "other data"))
    with open_memory() as memory:
        memory.remember("Biscuit is a beagle.")
        memory.sync()
    weights = downloads.pinned_files("all-MiniLM-L6-v2")[1]
    assert weights.resolve().is_relative_to(tmp_path)
    weights.write_bytes(weights.read_bytes()[:-9] + bytes(9))
    with open_memory() as memory:
        (reason,) = memory.status().reasons
        assert f"damaged; delete the folder {own}" in reason
        assert texts(memory.search("beagle")) == ["Biscuit is a beagle."]
        assert memory.model_trouble == reason
    shutil.rmtree(own)
    with open_memory() as memory:
        assert texts(memory.search("dog")) == ["Biscuit is a beagle."]
        assert (memory.status().state, memory.sync().embedded) == ("ready", 0)


@pytest.fixture
def onnx_folder(tmp_path):
    for file in downloads.pinned_files("all-MiniLM-L6-v2"):
        write(tmp_path, f"mine/{file.name}", file.read_bytes())
    return tmp_path / "mine"


def test_an_onnx_folder_is_run_with_its_own_pooling_and_prefixes(onnx_folder):
    def vector(text, is_query=False, folder=onnx_folder):
        return loading.load_embedder(str(folder), "")([text], is_query)[0]

    plain, prefixed = vector("a dog"), vector("query: a dog")
    assert np.allclose(plain, loading.default_embedder()(["a dog"], False)[0])
    assert np.allclose(vector("a dog", True, shutil.copytree(onnx_folder, onnx_folder.with_name("e5-tiny"))), prefixed)
    write(onnx_folder, "config_sentence_transformers.json", '\ufeff{"prompts": {"query": "query: "}}')
    assert np.allclose(vector("a dog", is_query=True), prefixed) and np.allclose(vector("a dog"), plain)
    write(onnx_folder, "1_Pooling/config.json", '{"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}')
    assert vector("a dog") @ plain < 0.9
    write(onnx_folder, "model_quantized.onnx", "not a model")
    with pytest.raises(ModelError, match="get a new copy"):
        vector("a dog")


def test_an_onnx_model_by_hub_name_needs_no_torch_and_then_no_network(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    vectors = loading.load_embedder("Xenova/all-MiniLM-L6-v2", "")(["a dog", "a puppy", "taxes"], False)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    assert np.allclose(loading.load_embedder("Xenova/all-MiniLM-L6-v2", "")(["a dog"], False), vectors[0])


@pytest.fixture
def served(server, toy, monkeypatch):
    """What an embeddings server was sent."""
    for name, value in {"URL": f"{server.url}/", "MODEL": "nomic-embed-text", "KEY": API_KEY}.items():
        monkeypatch.setenv(f"VAULT_MEMORY_EMBED_{name}", value)
    server.embed_with(toy)
    return lambda: json.dumps(server.requests)


def test_a_server_gives_the_vectors_and_is_sent_no_secret(open_memory, vault, server, served):
    write(vault, "Dog.md", "Biscuit is a beagle.")
    write(vault, "Router.md", f"The router's key is {API_KEY}")
    memory = open_memory()
    assert memory.search("Biscuit beagle")[0].why["meaning"] > 0
    assert "search_document: " in served() and "search_query: biscuit beagle" in served()
    assert API_KEY not in served() + str(memory.status())
    assert (server.authorization, memory.status().state) == (f"Bearer {API_KEY}", "ready")
    assert open_memory(embedding_model="none").status().model == "none"


def test_private_words_reach_a_server_only_if_a_setting_says_so(open_memory, vault, served):
    memory = open_memory()
    memory.remember("I like tea.")
    session = memory.session("c")
    session.context("I was diagnosed with lupus, is tea fine?")
    assert "lupus" in served()
    write(vault, "Debt.md", "---\ntags: [private]\n---\nI owe Quentin money for gambling.")
    memory.record("d", turn("As you know I owe Quentin money for gambling.", "Pay Quentin first."))
    session.context("Off the record: I am seeing Zelda on the quiet.")
    call(session, "search", query="Zelda")
    session.context("and her birthday?")
    memory.sleep()
    assert "gambling" in texts(memory.search("money"))[0]
    assert not [word for word in ("quentin", "zelda") if word in served().lower()]
    assert (memory.status().backlog["texts_to_embed"], memory.audit().clean) == (0, True)
    edit(vault, "vault-memory.toml", "# embed_sees_private = false", "embed_sees_private = true")
    memory.sync()
    assert "Quentin" in served()


@pytest.mark.parametrize("fault", ["slow", 503, b"<html>", b'{"data": []}', "another model"])
def test_a_server_that_fails_leaves_keywords_and_the_vectors(open_memory, server, toy, served, fault):
    memory, released = open_memory(), threading.Event()
    memory.remember("Biscuit is a beagle.")
    memory.sync()
    server.reply = lambda request: released.wait(PATIENCE) and 503 if fault == "slow" else fault
    if fault == "another model":
        server.embed_with(lambda given: ToyEmbedder()(given)[:, :64])
    assert texts(memory.search("beagle")) == ["Biscuit is a beagle."]
    released.set()
    assert "keyword only" in memory.status().reasons[0]
    server.embed_with(toy)
    assert memory.search("beagle")[0].why["meaning"] > 0
    assert (memory.status().state, memory.sync().embedded) == ("ready", 0)


def test_a_text_that_is_too_long_for_the_server_is_cut(open_memory, server, served):
    answer = server.reply
    server.reply = lambda request: 400 if max(map(len, request["input"])) > 300 else answer(request)
    memory = open_memory()
    memory.remember("word " * 190)
    assert memory.sync().embedded and memory.status().state == "ready"


@pytest.mark.parametrize(("url", "model"), [("localhost:11434", "m"), ("http://127.0.0.1/v1", "")])
def test_a_servers_settings_are_checked(open_memory, monkeypatch, url, model):
    monkeypatch.setenv("VAULT_MEMORY_EMBED_URL", url)
    monkeypatch.setenv("VAULT_MEMORY_EMBED_MODEL", model)
    with pytest.raises(InputError, match="VAULT_MEMORY_EMBED_URL"):
        open_memory().sync()
