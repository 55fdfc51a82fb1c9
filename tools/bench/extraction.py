"""The precision of extraction with no LLM, on a sample of what it takes from a data set's user messages.

data/extraction_labels.json holds a model's verdict on each sentence, by hash. A sentence is good if it is the user's
own lasting fact, preference, decision or commitment, and can be understood alone.
"""

import argparse
from pathlib import Path

from corpora import DATA, locomo, longmemeval, read_json

from vault_memory.text.digest import digest
from vault_memory.text.lasting import lasting_statements
from vault_memory.text.voices import read_voices

_SAMPLE = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["longmemeval", "locomo"])
    parser.add_argument("file", type=Path)
    options = parser.parse_args()
    haystacks = locomo(options.file) if options.set == "locomo" else longmemeval(options.file, answerable_only=False)
    messages = {
        read_voices(message.text).own
        for haystack in haystacks
        for message in haystack.messages
        if message.role == "user"
    }
    taken = sorted({one.text for found in lasting_statements(sorted(messages)) for one in found}, key=digest)
    labels, sample = read_json(DATA / "extraction_labels.json"), taken[:_SAMPLE]
    for sentence in sample:
        if digest(sentence) not in labels["good"] + labels["junk"]:
            print(f"unlabelled {digest(sentence)} {sentence}")
    good = sum(digest(sentence) in labels["good"] for sentence in sample)
    print(f"{len(taken)} sentences from {len(messages):,} messages; {good} of a sample of {len(sample)} are good")


if __name__ == "__main__":
    main()
