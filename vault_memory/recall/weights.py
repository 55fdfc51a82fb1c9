"""Each signal's weight with a model and with keywords alone, as tools/bench/fit.py prints them."""

WEIGHTS: dict[str, tuple[float, float]] = {
    "keywords": (1.00, 1.93),
    "identifier": (3.00, 3.00),
    "meaning": (1.98, 0.00),
    "gist": (2.49, 0.00),
    "answers": (1.72, 1.92),
    "continues": (1.28, 1.00),
    "nearby_words": (1.66, 1.96),
    "first_mention": (1.25, 1.17),
    "early": (0.84, 0.84),
    "stands_out": (0.53, 0.00),
    "note_keywords": (1.53, 2.60),
    "note_meaning": (4.51, 0.00),
    "title": (3.50, 3.50),
    "links": (1.00, 1.00),
    "speaker": (2.57, 2.41),
    "role": (2.20, 2.20),
    "date": (3.57, 3.74),
    "tells_when": (1.77, 1.84),
    "substance": (0.59, 0.52),
    "tells": (0.46, 0.39),
}
RERANKER_WEIGHT = 0.35
