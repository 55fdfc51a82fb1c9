"""One million short messages with synthetic vectors: what still holds, and what it costs. Linux only."""

import argparse
import os
import random
import time
import zlib
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import corpora
import numpy as np
from measuring import milliseconds, peak_megabytes, timings

from vault_memory import Memory, Message
from vault_memory.text.sentences import sentences


class Synthetic:
    name = "synthetic"
    _pool = np.random.default_rng(0).standard_normal((2, 4096, 384), np.float32) / 28

    def __call__(self, texts: list[str]) -> Any:
        hashes = np.array([zlib.crc32(text.encode()) for text in texts])
        return self._pool[0, hashes % 4096] + self._pool[1, hashes // 4096 % 4096]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("work", type=Path, help="run it twice: the first run builds, and the second measures")
    options = parser.parse_args()
    os.environ["VAULT_MEMORY_DATA_DIR"] = str(options.work / "sidecars")
    haystacks, built = corpora.locomo(options.locomo), (options.work / "vault").exists()
    with Memory(options.work / "vault", embedder=Synthetic()) as memory:
        if not built:
            real = [
                part
                for haystack in haystacks
                for said in haystack.messages
                for part in sentences(said.text)
                if len(part) > 30
            ]
            began = time.monotonic()
            for number in range(5000):
                at, chosen = (
                    datetime(2016, 1, 1) + timedelta(hours=17 * number),
                    random.Random(number).sample(real, 200),
                )
                memory.record(str(number), [Message("user", f"n{number} {text}", at=at) for text in chosen])
            memory.sync()
            print(f"Recorded and indexed in {time.monotonic() - began:.0f} s")
            return
        questions = [question.text for question in haystacks[0].questions[:60]]
        print(f"First recall {milliseconds(memory.context, 'first'):.0f} ms; then {timings(memory.context, questions)}")
        size = sum(file.stat().st_size for file in options.work.glob("sidecars/*/*"))
        print(f"Peak {peak_megabytes():.0f} MB; index {size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
