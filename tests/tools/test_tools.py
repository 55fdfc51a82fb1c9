"""The scripts in tools/."""

import json
import subprocess
import sys

from helpers import ROOT

from vault_memory.models.profiles import profile_of


def _run(script, *arguments):
    done = subprocess.run(
        [sys.executable, ROOT / "tools" / script, *map(str, arguments)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_no_fault_loses_an_acknowledged_write_or_a_hand_edit():
    result = json.loads(_run("faults.py", "--kills", 20, "--seed", 1))
    assert (result["lost"], result["not once each"], result["audit"]) == ([], [], {})
    assert result["acknowledged"] > result["hand edits"] == 60
    assert result["refused of 40"]["vanished"] == 40


def test_the_shipped_profile_is_what_calibration_measures():
    shipped = profile_of("all-MiniLM-L6-v2")
    _run("calibrate.py", "all-MiniLM-L6-v2", "--save")
    measured = profile_of("all-MiniLM-L6-v2")
    assert measured is not shipped
    assert all(abs(vars(measured)[name] - value) <= 0.02 for name, value in vars(shipped).items())


def test_the_recall_benchmark_runs_and_beats_bm25_on_our_own_chats(tmp_path):
    rows = [
        line.strip("| ").split(" | ")
        for line in _run("bench/recall.py", "--baselines", "--work", tmp_path).splitlines()
    ]
    scores = {row[0]: row[1:] for row in rows}
    assert all(
        float(ours) >= float(bm25) for ours, bm25 in zip(scores["vault-memory"], scores["BM25 alone"], strict=True)
    )


def test_the_extraction_benchmark_runs_and_most_facts_become_notes():
    rows = [line.strip("| ").split(" | ") for line in _run("bench/extraction.py", "--no-model", "--chats").splitlines()]
    (share,) = (row[1] for row in rows if row[0].startswith("Lasting facts"))
    assert int(share.rstrip("%")) >= 70


def test_each_safeguard_that_the_mutation_run_switches_off_is_in_the_code():
    safeguards = json.loads((ROOT / "tools/safeguards.json").read_text("utf-8"))
    assert [one["name"] for one in safeguards if one["old"] not in (ROOT / one["file"]).read_text("utf-8")] == []
