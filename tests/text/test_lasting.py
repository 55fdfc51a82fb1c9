"""What is taken from a message or an exchange with no LLM, and whom it names."""

import pytest

from vault_memory.text.exchanges import agreed, fixed
from vault_memory.text.lasting import lasting_statements
from vault_memory.text.mentions import mentions
from vault_memory.text.voices import read_voices


def _taken(message):
    return [one.text for one in lasting_statements([read_voices(message).own])[0]]


@pytest.mark.parametrize(
    ("message", "taken"),
    [
        ("im allergic to sesame so what can i use instead of tahini", "im allergic to sesame"),
        ("My wife, Ana, is diabetic, so what can I bake?", "My wife, Ana, is diabetic"),
        ("No semicolons. That goes for all my projects.", "No semicolons. That goes for all my projects."),
    ],
)
def test_a_statement_is_taken_whole_and_without_the_request(message, taken):
    assert _taken(message) == [taken]


@pytest.mark.parametrize(
    "message",
    [
        "I have a dog and two horses. In French please",
        "In this game I live on a ship and own a parrot.",
        "I live in every house and I eat your heat. What am I?",
        "the guy goes i never eat before noon",
    ],
)
def test_what_is_not_said_of_oneself_is_left(message):
    assert _taken(message) == []


@pytest.mark.parametrize(
    ("reply", "answer", "noted"),
    [
        ("I'd use SQLite for the queue. It needs no server.", "yes, do that", "SQLite for the queue. It needs no"),
        ("Put 20 euros a week into a savings pot.", "Good. That is settled.", "20 euros a week"),
        ("Tabs or spaces? Spaces suit this codebase.", "spaces it is", "Spaces suit this codebase."),
    ],
)
def test_an_accepted_proposal_is_noted_in_the_assistants_words(reply, answer, noted):
    assert noted in agreed(reply, answer)


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("I'd use SQLite for the queue.", "sounds good but not yet"),
        ("Want me to draft the letter to your landlord?", "yes please"),
        ("Ring the clinic in the morning.", "I'll do that."),
        ("Take either the train or the ferry.", "That's the plan."),
    ],
)
def test_a_yes_that_settles_nothing_is_no_decision(reply, answer):
    assert agreed(reply, answer) == ""


def test_a_fix_is_noted_with_its_command_only_if_it_worked():
    problem, reply = "the build fails with a stale cache", "Clear the cache.\n```sh\nmake clean\n```"
    assert "`make clean`" in fixed(problem, reply, "that fixed it")
    assert fixed(problem, reply, "no, that has not fixed it") == ""


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("no lilies because Wimsey, our cat, eats them", [("Wimsey", "pet")]),
        ("Thandeka reviews every release", [("Thandeka", "person")]),
        ("Everyone loves the bills page", []),
    ],
)
def test_names_are_known_by_what_surrounds_them(text, named):
    assert [(one.name, one.kind) for one in mentions(text)] == named
