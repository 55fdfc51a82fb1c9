"""For each ranking signal, two candidates between which that signal alone decides."""

from dataclasses import replace

import pytest
from helpers import ATLAS, call, day, tell, write

from vault_memory import Message


def user(text, speaker=None):
    return Message("user", text, speaker)


def assistant(text):
    return Message("assistant", text)


def candidate(message):
    return replace(message, id="candidate")


GAP = [assistant("Fine."), assistant("Sure.")]  # keeps what follows from being a neighbour
BILLS, BREEDS = ("rent", "tax", "invoice", "fee", "fine"), ("beagle", "poodle", "terrier", "spaniel", "collie")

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
        "ferry",
        [assistant("Which ferry is best?"), candidate(user("Neither."))],
        [assistant("That ferry is late."), candidate(user("Pity."))],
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
        [candidate(user("The kayak arrived yesterday."))],
        [candidate(user("The kayak arrived dented."))],
    ),
    "substance": (
        "kayak",
        [assistant("Which kayak?"), candidate(user("The long red touring model with two seats.")), user("Thanks.")],
        [assistant("Which kayak?"), candidate(user("Unsure.")), user("The big blue camping tent with two doors.")],
    ),
    "kind": (
        "instrument",
        [candidate(user("The clarinet is in here."))],
        [candidate(user("The rehearsal is a recital."))],
    ),
    "associations": (
        "recipe for Sunday roast",
        [candidate(user("The roast is vegan."))],
        [candidate(user("The roast is late."))],
    ),
    "particulars": (
        "kayak",
        [candidate(user("The kayak is from Gdansk."))],
        [candidate(user("The kayak is from storage."))],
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
        "hound",
        [
            user("A puppy."),
            *GAP,
            candidate(user("The quarterly tax forms are due at the office. The beagle is a lovely little fellow.")),
        ],
        [
            user("A puppy."),
            *GAP,
            candidate(user("The vet says that the terrier needs more walks, fresh water and daily exercise.")),
        ],
    ),
    "gist": (
        "pet dog",
        [candidate(user("Our beagle is a lovely little puppy. He chews slippers and hates the bath."))],
        [candidate(user("Our beagle is a lovely little puppy. The quarterly tax forms are long overdue."))],
    ),
    "stands_out": (
        "which dogs do they have",
        [user("Hm."), *GAP, candidate(user("We have a puppy.", "Ana")), *GAP, *(user(f"{it} due") for it in BILLS)],
        [*GAP, candidate(user("We have a puppy.", "Ben")), *GAP, *(user(f"The {it} sleeps.") for it in BREEDS)],
    ),
    "nearby_meaning": (
        "pet dog",
        [user("A puppy."), *GAP, user("Rent."), *GAP, candidate(user("She eats.", "Ana")), assistant("Beagles do.")],
        [user("A puppy."), *GAP, assistant("Beagles do."), *GAP, candidate(user("She eats.", "Ben")), user("Rent.")],
    ),
    "new_turn": (
        "kayak",
        [assistant("The rent is due."), candidate(user("The tent is wet.", "Ana")), assistant("The tent is damp.")],
        [assistant("The tent is damp."), candidate(user("The tent is wet.", "Ben")), assistant("The rent is due.")],
    ),
    "thread": (
        "kayak",
        [user("The kayak is green."), *GAP, candidate(user("The paint is green.", "Ana"))],
        [user("The kayak is red."), *GAP, candidate(user("The paint is green.", "Ben"))],
    ),
    "note_meaning": (
        "pet dog",
        [candidate(user("She eats twice a day.", "Ana")), *GAP, user("We have a puppy.")],
        [candidate(user("She eats twice a day.", "Ben")), *GAP, user("The rent is due.")],
    ),
}


@pytest.fixture(autouse=True)
def _no_updates(monkeypatch):
    """Candidates that differ in one word look like a fact and its update, which would go first whatever its score."""
    monkeypatch.setattr("vault_memory.recall.pipeline.promote_updates", lambda found, page: None)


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


def test_a_filled_in_section_comes_before_a_templates(by_words, vault):
    write(vault, "Shed.md", "A kayak hangs there.")
    write(vault, "Templates/Trip.md", "Kayak: which kayak?")
    wanted, rival = by_words.search("kayak")
    assert wanted.title == "Shed"
    _assert_decides("filled_in", wanted, rival)


def test_this_projects_message_comes_before_a_later_one(by_words):
    by_words.record("a", [Message("user", "The port is 5544.", at=day(0))], ATLAS)
    by_words.record("b", [Message("user", "The port is 7001.", at=day(9))], replace(ATLAS, project="borealis"))
    assert "5544" in str(call(by_words.session("new", ATLAS), "search", query="port", limit=1))


def test_a_thought_linked_to_the_person_asked_about_is_lifted(by_words):
    tell(by_words, "My sister is called Noor.", at=day(0))
    by_words.remember("Noor works at the Rijksmuseum.", at=day(1))
    by_words.sleep()
    (hit,) = [hit for hit in by_words.search("where does my sister work") if "Rijksmuseum" in hit.text]
    assert hit.why["entity"] > 0


def test_the_agenda_comes_before_a_note_with_the_words(by_words, vault):
    write(vault, "Monday.md", "- [ ] ring the roofer")
    write(vault, "Essay.md", "Open tasks weigh on the mind.")
    _assert_decides("surveyed", *by_words.search("open tasks"))


def test_across_languages_meaning_outweighs_a_shared_word(open_memory):
    memory = open_memory(embedding_model="multilingual")
    memory.remember("Το σκυλί μου φοβάται τις καταιγίδες.")
    memory.remember("The Storms are a hockey team.")
    memory.sync()
    first, second = memory.search("is my dog afraid of storms")
    assert "σκυλί" in first.text
    assert first.score - first.why["translated"] < second.score
