"""A fact is retired only on proof that another says the same or changes it, and a rejected insight stays away."""

import itertools
from types import SimpleNamespace

import pytest
from helpers import GUEST, ToyLlm, call, day, edit, texts, turn, untidy

from vault_memory.text.sameness import facts_agree, says_the_same, sentences_saying


@pytest.fixture
def real(real, no_entailment):
    return real


def _say(memory, *statements):
    for number, text in enumerate(statements):
        memory.record(f"c{number}", turn(text, at=day(30 * number)))
    memory.sleep()


def _retired(memory):
    return [note.text for note in memory.recent(history=True) if note.status]


@pytest.mark.parametrize(
    ("later", "is_retired"),
    [
        ("I moved from London to Paris.", True),
        ("I moved from London to Paris in September.", True),
        ("I moved from London to Paris in 2009.", False),
        ("I moved from London to Paris when I was a kid.", False),
        ("My sister moved from London to Paris.", False),
        ("I moved from London to Paris for the summer.", False),
    ],
)
def test_only_a_move_since_then_retires_where_one_lives(real, later, is_retired):
    _say(real, "I live in London.", later)
    assert _retired(real) == ["I live in London."] * is_retired


@pytest.mark.parametrize("back", ["I live in London.", "I moved back to London."])
def test_a_move_back_keeps_the_fact(real, back):
    _say(real, "I live in London.", "I moved from London to Paris.", back)
    assert "I live in London." in texts(real.recent())
    assert "Paris" not in real.context("Where do I live?").splitlines()[1]


def test_a_fact_said_again_is_one_note_with_the_later_date_and_both_sources(memory):
    _say(memory, "I live in London.", "I live in London.")
    (note,) = memory.recent()
    sources = [link for link in memory.read(note.id).links if link.type == "message"]
    assert (note.at.date(), len(sources)) == (day(30).date(), 2)


@pytest.mark.parametrize("by", ["update", "hand"])
@pytest.mark.parametrize(("city", "first"), [("London", "Lisbon"), ("Madrid", "Madrid")])
def test_a_typo_fix_does_not_make_a_fact_new_but_a_change_does(real, vault, by, city, first):
    note = real.remember("I live in Lodnon.", at=day(0))
    real.record("a", turn("I moved to Lisbon.", at=day(200)))
    real.extract()
    real.update(note.id, city, old_text="Lodnon") if by == "update" else edit(vault, note.path, "Lodnon", city)
    assert first in real.context("Where do I live?").splitlines()[1]


@pytest.mark.parametrize(
    ("said", "then", "retired"),
    [
        ("I live in York.", "sorry, I meant Leeds", ["I live in York."]),
        ("I live in York.", "Scratch that.", ["I live in York."]),
        ("I live in York. I work at Acme.", "not York, Leeds", ["I live in York."]),
        ("I live in York. I work at Acme.", "sorry, I meant Leeds", []),
        ("I am allergic to cats. I live in York.", "sorry, I meant Leeds", ["I live in York."]),
        ("I live in York.", "No, I meant the other file.", []),
        ("I live in York.", "my bad, forgot to attach the photo", []),
        ("I live in York.", "never mind, found the form", []),
    ],
)
def test_the_next_message_retires_just_what_it_takes_back(memory, said, then, retired):
    for text in (said, then):
        memory.record("a", turn(text))
        memory.extract()
    assert _retired(memory) == retired


def test_a_correction_of_the_reply_retires_nothing(memory):
    memory.record("a", [*turn("I live in Perth.", "Sunny Australia!"), *turn("No, I meant Scotland.")])
    memory.extract()
    assert _retired(memory) == []


def test_taking_back_a_change_restores_the_fact_that_it_retired(real):
    _say(real, "I live in Leeds.", "I no longer live in Leeds.")
    assert _retired(real) == ["I live in Leeds."]
    real.record("c1", turn("Sorry, I meant York."))
    real.extract()
    assert _retired(real) == ["I no longer live in Leeds."]


def test_a_retired_fact_that_is_said_again_is_the_latest(real):
    for number, text in enumerate(["I work at Acme.", "I no longer work at Acme.", "I work at Acme."]):
        real.record(f"c{number}", turn(text, at=day(10 * number)))
        real.sleep()
    _, first, *others = real.context("Where do I work?").splitlines()
    assert (f"{day(20):%Y-%m-%d}" in first, "latest" in str(others)) == (True, False)


def test_a_question_is_withdrawn_once_one_of_its_notes_changes(real, vault):
    notes = untidy(real)
    real.sleep()
    edit(vault, "reports/Review.md", "- [ ] Is [[My favourite", "- [x] Is [[My favourite")
    real.update(notes[4].id, "My favourite poet is Le Guin.")
    real.sleep()
    assert (real.read(notes[4].id).status, "[x]" in (vault / "reports/Review.md").read_text()) == ("", False)


def test_undoing_a_ticked_question_sticks(real, vault):
    notes = untidy(real)
    real.sleep()
    edit(vault, "reports/Review.md", "- [ ] Is [[My favourite", "- [x] Is [[My favourite")
    real.sleep()
    assert real.read(notes[4].id).status == "superseded"
    real.undo()
    real.sleep()
    assert real.read(notes[4].id).status == ""


def test_review_does_not_ask_the_owner_about_a_guests_facts(real, vault):
    untidy(real)
    for author in ("Jane Austen", "Toni Morrison"):
        call(real.session("g", GUEST), "remember", text=f"My favourite author is {author}.")
    real.sleep()
    review = (vault / "reports/Review.md").read_text()
    assert ("Le Guin" in review, "Austen" in review) == (True, False)


@pytest.mark.parametrize("how", ["deleted", "archived", "erased"])
@pytest.mark.parametrize(
    ("again", "is_made"),
    [
        ("The user is probably training for a marathon.", False),
        ("They appear to be preparing for a long-distance race.", False),
        ("The user keeps Saturday mornings free of meetings.", True),
    ],
)
def test_a_rejected_insight_does_not_return_in_other_words(open_memory, vault, monkeypatch, how, again, is_made):
    numbers = itertools.count()  # ids salt the sketch's short hashes, which by chance collide once in a hundred runs
    monkeypatch.setattr("vault_memory.changes.plan.secrets", SimpleNamespace(token_hex=lambda: str(next(numbers))))
    wordings = ["The user seems to be training for a marathon."]
    llm = ToyLlm(insights=lambda data: [{"text": wordings[-1], "sources": [note["id"] for note in data["notes"]]}])
    memory = open_memory(llm=llm)
    for text in ("Bought new running shoes.", "Runs 10k on Saturdays.", "Joined a running club."):
        memory.remember(text, at=day(0))
    memory.think()
    (insight,) = memory.recent(source="think")
    (vault / insight.path).unlink() if how == "deleted" else memory.forget(insight.id, hard=how == "erased")
    wordings.append(again)
    memory.remember("Goes running by the canal.")
    memory.think()
    assert texts(memory.recent(source="think")) == [again] * is_made


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Lives in Lisbon.", "My sister lives in Lisbon."),
        ("My son takes hydroxyzine.", "My son takes hydrocortisone."),
        ("I'm on call this week.", "I'm on a call this week."),
        ("I paid Ana.", "I paid for Ana."),
        ("I stopped to smoke.", "I stopped smoking."),
        ("I have few friends here.", "I have a few friends here."),
        ("I am allergic to dust.", "I am very allergic to dust."),
        ("Allergic to nuts.", "I have a nut allergy."),
        ("The fare is 5 euros.", "The fare is to 5 euros."),
    ],
)
def test_a_word_more_or_another_word_is_another_fact(first, second):
    assert not says_the_same(first, second)
    assert not says_the_same(second, first)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Jan has the spare key.", "Jane has the spare key."),
        ("My colleague Andrea is on leave.", "My colleague Andreas is on leave."),
        ("I have physio on Tuesday.", "I have physio on Tuesdays."),
        ("I see the dentist on Monday.", "I see the dentist every Monday."),
        ("My niece is staying.", "My nieces are staying."),
        ("I'm an engineer at Vantrel.", "I'm the engineer at Vantrel."),
        ("I'm a partner at the firm.", "My partner is at the firm."),
        ("I owe the bank 900.", "We owe the bank 900."),
    ],
)
def test_some_differences_rule_out_a_merge_whatever_a_model_says(first, second):
    assert not facts_agree(first, second)
    assert not says_the_same(first, second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("I live in Leeds.", "Oh, by the way, i live in leeds"),
        ("I live in Leeds.", "I live in Leeds, as I said."),
        ("I row on Sundays.", "I row every Sunday."),
        ("User plays the cello.", "The user plays cello."),
        ("The backup runs every night.", "Every night the backup runs."),
        ("I study law.", "User studies law."),
        ("Birthday is 14 March.", "User's birthday is on March 14th."),
        ("Has a daughter named Amara.", "My daughter's name is Amara."),
        ("User speaks French and German.", "User speaks German and French."),
        ("Takes 10mg of lisinopril daily.", "I take 10 mg of lisinopril every day."),
    ],
)
def test_fillers_case_harmless_order_and_stock_phrasings_make_no_difference(first, second):
    assert says_the_same(first, second)
    assert says_the_same(second, first)


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("I am allergic to watercress.", [3]),
        ("User lives in York.", [0]),
        ("User and their sister live in York.", [1]),
        ("User lives in York and rows on Sundays.", [0, 4]),
        ("Nothing of the kind.", []),
    ],
)
def test_a_statement_is_traced_to_its_own_sentences(statement, expected):
    said = [
        "I live in York.",
        "My sister lives in York.",
        "I am allergic to watermelon.",
        "I'm allergic to watercress.",
    ]
    said.append("I row on Sundays.")
    assert sorted(map(said.index, sentences_saying(" ".join(said), statement))) == expected
