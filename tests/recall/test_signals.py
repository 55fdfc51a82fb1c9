"""For each ranking signal, two candidates between which that signal alone decides."""

from dataclasses import replace

import pytest
from helpers import day, write

from vault_memory import Message


def user(text, speaker=None):
    return Message("user", text, speaker)


def assistant(text):
    return Message("assistant", text)


def candidate(message):
    return replace(message, id="candidate")


GAP = [assistant("Fine."), assistant("Sure.")]  # keeps what follows from being a neighbour

# The query, the conversation of the wanted candidate, and that of its rival.
BY_WORDS = {
    "keywords": (
        "kayak",
        [user("Kayak, kayak, kayak."), *GAP, candidate(user("A kayak, a red kayak.")), *GAP, user("A hat, a big hat.")],
        [
            user("Kayak, kayak, kayak!"),
            *GAP,
            candidate(user("A kayak, a blue boat.")),
            *GAP,
            user("A hat, a big kayak."),
        ],
    ),
    "identifier": (
        "db-07 backup",
        [candidate(user("The host db-07 is slow."))],
        [candidate(user("The db backup ran at 07."))],
    ),
    "answers": (
        "airline",
        [assistant("Which airline is best?"), candidate(user("Lufthansa."))],
        [assistant("That airline is late."), candidate(user("Pity."))],
    ),
    "continues": (
        "kayak",
        [user("The kayak came."), assistant("Enjoy the weekend."), candidate(user("It is red."))],
        [user("The weekend came."), assistant("Enjoy the kayak."), candidate(user("It is late."))],
    ),
    "nearby_words": (
        "kayak lake",
        [candidate(user("The kayak is red.")), assistant("Try the lake."), *GAP],
        [candidate(user("The kayak is blue.")), *GAP, assistant("Try the lake.")],
    ),
    "first_mention": (
        "kayak",
        [user("The tent is dry."), *GAP, candidate(user("The kayak is red.")), *GAP, user("The kayak is long.")],
        [user("The kayak is wide."), *GAP, candidate(user("The kayak is blue.")), *GAP, user("The tent is wet.")],
    ),
    "early": (
        "kayak",
        [candidate(user("The kayak is red.")), *GAP],
        [*GAP, candidate(user("The kayak is blue."))],
    ),
    "note_keywords": (
        "kayak",
        [candidate(user("The kayak is red.")), *GAP, user("The kayak is long.")],
        [candidate(user("The kayak is blue.")), *GAP, user("The tent is wet.")],
    ),
    "speaker": (
        "Ana's kayak",
        [candidate(user("My kayak is red.", "Ana"))],
        [candidate(user("My kayak is blue.", "Ben"))],
    ),
    "role": (
        "kayak",
        [candidate(user("The kayak is red."))],
        [candidate(assistant("The kayak needs wax."))],
    ),
    "date": (
        "kayak on 1 March 2025",
        [candidate(user("The kayak is red."))],
        [candidate(user("The kayak is blue."))],
    ),
    "tells_when": (
        "When did the kayak arrive?",
        [candidate(user("The kayak arrived Tuesday."))],
        [candidate(user("The kayak arrived dented."))],
    ),
    "substance": (
        "kayak",
        [assistant("Which kayak?"), candidate(user("The long red touring model with two seats.")), user("Thanks.")],
        [assistant("Which kayak?"), candidate(user("Unsure.")), user("The big blue camping tent with two doors.")],
    ),
    "tells": (
        "kayak",
        [candidate(user("My kayak is red."))],
        [candidate(user("The kayak is blue."))],
    ),
}
# Where both candidates say the same, their speakers differ, or one would be dropped as a repeat.
BY_MEANING = {
    "meaning": (
        "pet dog",
        [
            user("A puppy."),
            *GAP,
            candidate(user("The quarterly tax forms are due at the office. The beagle is a lovely little hound.")),
        ],
        [
            user("A puppy."),
            *GAP,
            candidate(user("The vet says that the animal needs more walks, fresh water and daily exercise.")),
        ],
    ),
    "gist": (
        "pet dog",
        [candidate(user("Our beagle is a lovely little puppy. He chews slippers and hates the bath."))],
        [candidate(user("Our beagle is a lovely little puppy. The quarterly tax forms are long overdue."))],
    ),
    "stands_out": (
        "pet dog",
        [candidate(user("We have a puppy.", "Ana")), *GAP, user("The rent is due."), user("The train was late.")],
        [candidate(user("We have a puppy.", "Ben")), *GAP, user("The beagle barks."), user("The poodle sleeps.")],
    ),
    "note_meaning": (
        "pet dog",
        [candidate(user("She eats twice a day.", "Ana")), *GAP, user("We have a puppy.")],
        [candidate(user("She eats twice a day.", "Ben")), *GAP, user("The rent is due.")],
    ),
}


def _assert_decides(signal, wanted, rival):
    lead = wanted.score - rival.score
    from_signal = wanted.why.get(signal, 0) - rival.why.get(signal, 0)
    assert lead > 0.02, (wanted.why, rival.why)
    assert lead - from_signal < 0.005, (wanted.why, rival.why)  # scores are rounded


def _candidates(memory, query, wanted, rival):
    """The rival is said later, so it wins a tie."""
    for name, at, messages in (("wanted", day(0), wanted), ("rival", day(60), rival)):
        memory.record(name, [replace(said, at=at, id=said.id and name) for said in messages])
    memory.sync()
    hits = {hit.message_id: hit for hit in memory.search(query, limit=30)}
    assert [name for name in hits if name in ("wanted", "rival")] == ["wanted", "rival"]
    return hits["wanted"], hits["rival"]


@pytest.fixture
def by_words(open_memory):
    return open_memory(embedding_model="none")


@pytest.mark.parametrize("signal", BY_WORDS)
def test_a_signal_decides_by_words(by_words, signal):
    _assert_decides(signal, *_candidates(by_words, *BY_WORDS[signal]))


@pytest.mark.parametrize("signal", BY_MEANING)
def test_a_signal_decides_by_meaning(real, signal):
    _assert_decides(signal, *_candidates(real, *BY_MEANING[signal]))


def test_a_note_named_for_the_subject_comes_first(by_words, vault):
    write(vault, "Kayak.md", "The kayak is red.")
    write(vault, "Shed.md", "A kayak hangs there.")
    wanted, rival = by_words.search("kayak")
    assert wanted.title == "Kayak"
    _assert_decides("title", wanted, rival)


def test_a_note_linked_from_the_best_match_comes_before_its_like(by_words, vault):
    write(vault, "Kayak.md", "The kayak came from [[Joao]].")
    write(vault, "Joao.md", "Runs a kayak shop.")
    write(vault, "Marta.md", "Runs a kayak club.")
    _, wanted, rival = by_words.search("kayak")
    assert wanted.title == "Joao"
    _assert_decides("links", wanted, rival)
