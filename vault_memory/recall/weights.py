"""Each signal's weight with a model and with keywords alone, as tools/bench/fit.py prints them."""

WEIGHTS: dict[str, tuple[float, float]] = {
    "keywords": (1.00, 1.67),
    "identifier": (3.00, 3.00),
    "meaning": (1.45, 0.00),
    "gist": (2.53, 0.00),
    "answers": (1.73, 1.92),
    "continues": (1.21, 0.93),
    "nearby_words": (1.59, 1.94),
    "first_mention": (1.71, 1.62),
    "note_keywords": (1.23, 2.61),
    "note_meaning": (3.52, 0.00),
    "title": (3.50, 3.50),
    "links": (1.00, 1.00),
    "speaker": (2.57, 2.40),
    "role": (2.20, 2.20),
    "date": (3.54, 3.75),
    "tells_when": (1.85, 1.93),
    "substance": (1.01, 0.83),
    "tells": (0.46, 0.40),
}
RERANKER_WEIGHT = 0.35
