"""Fits the models that find lasting statements, and writes language/english/lasting.json.

statements/ holds model-written, model-labelled messages, one on a line, with each lasting span as {type|words}.
"""

import json
import random
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from vault_memory.core.settings import DEFAULT_MODEL
from vault_memory.language import LANGUAGE
from vault_memory.models import loading
from vault_memory.text.lasting import features, models
from vault_memory.text.lasting.features import Clause, Token

_SPAN = re.compile(r"\{(fact|preference|rule|decision|plan)\|([^{}]*)\}")
_JOINTS = (" ", " ", ", ", ", ", " so ", " and ", " - ", " but ", " btw ", " also ")
_LEAST_USES = 3
_HIDDEN, _NETWORKS = 16, 3
_VECTOR_SCALE = 4  # unit vectors are too small for the usual learning rate


class Piece(NamedTuple):
    text: str
    type: str  # empty if it does not last


class Message:
    def __init__(self, pieces: list[Piece]) -> None:
        self.pieces, self.text = pieces, "".join(piece.text for piece in pieces)
        self._piece_at = [number for number, piece in enumerate(pieces) for _ in piece.text]

    def span_of(self, token: Token) -> int | None:
        number = self._piece_at[token.start]
        return number if self.pieces[number].type else None

    def type_of(self, clause: Clause) -> str:
        types = Counter(self.pieces[self._piece_at[token.start]].type for token in _words(clause) or clause)
        return types.most_common(1)[0][0]


def _words(clause: Clause) -> list[Token]:
    return [token for token in clause if token.word[:1].isalnum()]


def _read(line: str) -> Message:
    parts = ["", *_SPAN.split(line)]  # type, text, type, text …; what lies between two spans has no type
    pieces = [Piece(parts[1], "")]
    for kind, said, between in zip(parts[2::3], parts[3::3], parts[4::3], strict=True):
        pieces += [Piece(said, kind), Piece(between, "")]
    return Message(pieces)


def _hurried(message: Message, marks: str) -> Message:
    """As it would be typed without these marks."""
    return Message([Piece(re.sub(f"[{marks}](?!\\w)", "", piece.text), piece.type) for piece in message.pieces])


def _run_together(messages: list[Message], chance: random.Random) -> list[Message]:
    """Each lasting span joined to a request, since few messages show where one ends and the other begins."""
    plain = [message.text for message in messages if len(message.pieces) == 1]
    requests = [text for text in plain if text.endswith("?") and len(features.sentences_of(text)) == 1]
    joined = []
    for piece in (piece for message in messages for piece in message.pieces if piece.type):
        request = chance.choice(requests).rstrip("?" * chance.randrange(2))
        span, joint = Piece(piece.text.rstrip(".!"), piece.type), chance.choice(_JOINTS)
        order = [span, Piece(joint + request, "")], [Piece(request.rstrip("?") + joint, ""), span]
        joined.append(Message(chance.choice(order)))
    return joined


def _weights(examples: list[set[str]], labels: list[bool], least: int, **options: Any) -> dict[str, int]:
    """Weights under `least` hundredths are left out, which keeps the file small."""
    counter = CountVectorizer(analyzer=sorted, min_df=_LEAST_USES)
    model = LogisticRegression(solver="liblinear", random_state=0, **options)
    model.fit(counter.fit_transform(examples), labels)
    weights = zip(counter.get_feature_names_out(), _whole(model.coef_[0]), strict=True)
    kept = {name: weight for name, weight in weights if abs(weight) >= least}
    return kept | {models.BIAS: _whole(model.intercept_)[0]}


def _whole(weights: Any) -> Any:
    return np.rint(weights * models.SCALE).astype(int).tolist()


def _gaps(messages: list[Message]) -> dict[str, int]:
    """Only gaps in or beside a span are examples: the labels do not say where other clauses begin."""
    examples, labels = [], []
    for message in messages:
        for sentence in features.sentences_of(message.text):
            words = _words(sentence)
            for before, after in pairwise(words):
                if (spans := {message.span_of(before), message.span_of(after)}) != {None}:
                    examples.append(features.of_gap(sentence, sentence.index(after)))
                    labels.append(len(spans) == 2)
    return _weights(examples, labels, least=22, C=0.3)


def _network(texts: list[str], labels: list[bool]) -> dict[str, Any]:
    """The mean of a few small networks, which is itself one wider network."""
    encode = loading.default_embedder()
    vectors = np.vstack([encode([text], False) for text in texts]) * _VECTOR_SCALE
    options = {"alpha": 0.1, "early_stopping": True, "n_iter_no_change": 15}
    parts = [MLPClassifier([_HIDDEN], random_state=seed, **options).fit(vectors, labels) for seed in range(_NETWORKS)]
    hidden = np.hstack([np.vstack([part.coefs_[0] * _VECTOR_SCALE, part.intercepts_[0]]) for part in parts])
    output = np.concatenate([*(part.coefs_[1][:, 0] for part in parts), sum(part.intercepts_[1] for part in parts)])
    return {"model": DEFAULT_MODEL, "hidden": _whole(hidden), "output": _whole(output / _NETWORKS)}


def _ordinary(messages: list[Message]) -> str:
    """Judged only by writers who use capitals, and away from the start of a sentence."""
    lower: Counter[str] = Counter()
    for message in (message for message in messages if message.text[:1].isupper()):
        for sentence in features.sentences_of(message.text):
            for token in (token for token in sentence[1:] if token.word.isalpha()):
                lower[token.word] += 1 if message.text[token.start].islower() else -1
    return " ".join(sorted(word for word in lower if lower[word] > 0))


def main() -> None:
    files, chance = sorted(Path(__file__).with_name("statements").glob("*.txt")), random.Random(0)
    written = [_read(line) for file in files for line in file.read_text("utf-8").splitlines()]
    hurried = [_hurried(message, chance.choice(["?.!", "?.!,"])) for message in written]
    messages = list({message.text: message for message in [*written, *hurried[::3]]}.values())
    gaps = _gaps([*written, *hurried, *_run_together(written, chance)])
    examples, types, texts = [], [], []
    for message in messages:
        clauses = [clause for sentence in models.clauses_of(message.text, gaps) for clause in sentence]
        examples += [features.of_clause(clauses, at) for at in range(len(clauses))]
        types += [message.type_of(clause) for clause in clauses]
        texts += [message.text[clause[0].start : clause[-1].end] for clause in clauses]
    lasts = [bool(kind) for kind in types]
    lasting = [example for example, kind in zip(examples, types, strict=True) if kind]
    by_type = {
        name: _weights(lasting, [kind == name for kind in types if kind], least=8, l1_ratio=1)
        for name in sorted(set(types) - {""})
    }
    fitted = {"gaps": gaps, "lasts": _weights(examples, lasts, least=10, C=0.4), "types": by_type}
    stored = fitted | {"network": _network(texts, lasts), "ordinary": _ordinary(written)}
    LANGUAGE.keeping.fitted[0].write_text(json.dumps(stored, separators=(",", ":")) + "\n")
    print(f"{len(written):,} messages gave {len(examples):,} clauses, of which {sum(lasts):,} last")


if __name__ == "__main__":
    main()
