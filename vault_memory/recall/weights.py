"""Each signal's weight with a model and with keywords alone, as tools/bench/fit.py prints them."""

WEIGHTS: dict[str, tuple[float, float]] = {
    "keywords": (0.6, 2.0),
    "identifier": (3.0, 3.0),
    "meaning": (2.0, 0.0),
    "gist": (2.4, 0.0),
    "answers": (1.8, 1.8),
    "continues": (1.1, 1.1),
    "nearby_words": (1.5, 1.5),
    "first_mention": (1.6, 1.6),
    "note_keywords": (1.3, 1.3),
    "note_meaning": (3.0, 0.0),
    "title": (2.0, 2.0),
    "links": (0.5, 0.5),
    "speaker": (2.4, 2.4),
    "role": (2.5, 1.5),
    "date": (3.5, 3.5),
    "tells_when": (1.6, 1.6),
    "substance": (1.2, 1.2),
    "tells": (0.4, 0.4),
}
RERANKER_WEIGHT = 0.5
