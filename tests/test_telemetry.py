"""Our libraries' telemetry is off before they load. Python cannot see a native upload, so this checks the switches."""

import os
import subprocess
import sys

import pytest
from helpers import write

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
        "from vault_memory.models.loading import onnx_embedder; onnx_embedder()",
    ],
    ids=["in the model process", "in a tool's own process"],
)
def test_telemetry_is_off_before_either_library_is_imported(tmp_path, code):
    write(tmp_path, "spy/sitecustomize.py", _SPY)
    spying = {"PYTHONPATH": str(tmp_path / "spy"), "IMPORT_LOG": str(tmp_path / "imports")}
    environment = os.environ | dict.fromkeys(_SWITCHES, "0") | spying
    subprocess.run([sys.executable, "-c", code], env=environment, cwd=tmp_path, check=True)
    assert set((tmp_path / "imports").read_text().splitlines()) == {"onnxruntime 1 1", "huggingface_hub 1 1"}
