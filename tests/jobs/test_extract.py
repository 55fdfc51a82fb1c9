"""Messages become thoughts once each, and what is taken from one with no LLM."""

import json
import shutil
import threading

import pytest
from helpers import API_KEY, PATIENCE, day, sidecar, snapshot, tell, texts, turn

from vault_memory import Place
from vault_memory.text.exchanges import agreed, fixed
from vault_memory.text.lasting import lasting_statements
from vault_memory.text.mentions import mentions
from vault_memory.text.voices import read_voices


@pytest.mark.parametrize(
    "sentence",
    [
        "I don't like Postgres.",
        "I prefer meat-free dinners.",
        "We use Python 3.11 at work.",
        "I row on Sundays.",
        "I'm allergic to peanuts.",
        "My sister lives in Madrid.",
        "My visa interview is on 3 March.",
    ],
)
def test_a_lasting_statement_is_kept_whole(sentence):
    assert [one.text for one in lasting_statements([f"Thanks! {sentence} What next?"])[0]] == [sentence]


@pytest.mark.parametrize(
    "message",
    [
        "Do I like tea?",
        "I like that.",
        "I love the idea!",
        "If I live in Rome, what then?",
        "I'm a bit tired.",
        "Translate this: I live in Rome.",
        "She wrote:\nI live in Rome.",
        "```\nI use tabs\n```",
        "My password is [secret]",
        "Act as a travel writer. Remember that the article must have 1,300 words.",
    ],
)
def test_junk_is_not_kept(message):
    assert lasting_statements([read_voices(message).own]) == [[]]


def test_one_fact_about_the_user_cites_the_users_message(memory):
    memory.record(
        "c", turn("I row on Sundays.", "I love rowing. Sunday rowing, noted.", day(0)), Place("cli", project="p")
    )
    memory.extract()
    (thought,) = memory.recent(project="p")
    assert (thought.text, thought.at.date()) == ("I row on Sundays.", day(0).date())
    assert texts(memory.read(thought.id).links) == ["I row on Sundays.", "p"]
    assert len([hit for hit in memory.search("row on Sundays") if hit.role != "assistant"]) == 1


def test_a_deleted_thought_stays_deleted_after_the_sidecar_is_lost(open_memory, toy, vault):
    with open_memory(embedder=toy) as memory:
        memory.record("c", turn("I live in Leeds."))
        (vault / memory.extract().changes[0].paths[0]).unlink()
        folder = sidecar(memory)
    shutil.rmtree(folder)
    assert open_memory(embedder=toy).extract().changes == []


def _thought(**fields):
    return {"message": 1, "quote": "moved to Lisbon", "text": "Moved to Lisbon on 2025-03-30.", "type": "fact"} | fields


def test_an_llm_writes_typed_linked_thoughts_and_supersedes(open_memory, toy, server, vault):
    memory = open_memory(embedder=toy, llm=server.endpoint())
    old = memory.remember("Lives in London.", at=day(0))
    memory.remember("Joao is in Lisbon.", "Joao", at=day(0))
    memory.record("c", turn(f"I moved to Lisbon from London yesterday, near Joao and Ines. {API_KEY}", at=day(30)))
    text = "Moved to Lisbon on 2025-03-30, near [[Joao]] and [[Ines]]. #shared ![x](x.png)"
    server.answer(thoughts=lambda data: [_thought(text=text, tags=["home", "shared"], supersedes=[old.id])])
    memory.extract()
    memory.extract()
    new = memory.read(memory.recent(tags=["home"])[0].id)
    assert (new.tags, texts(new.history)[0]) == (["home"], "Lives in London.")
    assert "[[Joao]] and Ines" in new.text
    (request,) = server.requests
    assert "Lives in London." in json.dumps(request)
    assert "madeUp" not in json.dumps(request)


@pytest.mark.parametrize(
    "lie",
    [
        _thought(quote="I own a yacht"),
        _thought(quote="Lisbon is lovely", message=2),
        _thought(text="Owns a yacht."),
        _thought(quote="like sardines", text="Likes sardines."),
        _thought(quote=""),
        "text",
        {"text": 1},
    ],
)
def test_a_thought_that_its_message_does_not_support_is_dropped(open_memory, toy, server, lie):
    memory = open_memory(embedder=toy, llm=server.endpoint())
    memory.record("c", turn("I moved to Lisbon. I don't like sardines.", "Lisbon is lovely."))
    server.answer(thoughts=lambda data: [lie])
    assert memory.extract().changes == []
    assert len(server.requests) == 1


@pytest.mark.parametrize("reply", [500, '{"thoughts": [{"mess', b"<html>", None], ids=["500", "cut", "html", "silence"])
def test_a_failed_call_is_reported_and_tried_again_later(open_memory, toy, server, reply):
    given_up = threading.Event()

    def silence(request):
        given_up.wait()
        return "{}"

    # Only the call that gets no answer has a deadline that can pass.
    timeout = PATIENCE if reply else 0.05
    memory = open_memory(embedder=toy, llm=lambda *prompt: server.endpoint(timeout)(*prompt))
    memory.record("c", turn("I moved to Lisbon."))
    server.reply = (lambda request: reply) if reply else silence
    assert memory.extract().failures
    given_up.set()
    timeout = PATIENCE
    assert (memory.recent(), memory.status().state) == ([], "degraded")
    server.answer(thoughts=lambda data: [_thought()])
    assert len(memory.extract().changes) == 1
    assert memory.status().state == "ready"


def test_a_preview_calls_no_llm_and_writes_nothing(open_memory, toy, server, vault):
    memory = open_memory(embedder=toy, llm=server.endpoint())
    memory.record("c", turn("I moved to Lisbon."))
    before = snapshot(vault)
    memory.sleep(dry_run=True)
    memory.think(dry_run=True)
    assert (snapshot(vault), server.requests) == (before, [])


def test_a_message_that_the_llm_keeps_failing_on_is_extracted_by_cues(open_memory, toy):
    memory = open_memory(embedder=toy, llm=lambda instructions, data: "no JSON here")
    memory.record("c", turn("I live in Leeds."))
    assert [bool(memory.extract().failures) for _ in range(4)] == [True, True, True, False]
    assert texts(memory.recent()) == ["I live in Leeds."]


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


@pytest.mark.parametrize(
    "rule",
    [
        "Always run the tests with pytest -x before you tell me something is done.",
        "Always run ruff check --fix before you commit.",
        "never use `rm -rf` or git push -f in this repo",
    ],
)
def test_a_rule_is_not_cut_at_a_commands_option(memory, rule):
    tell(memory, rule)
    assert texts(memory.recent(source="extract")) == [rule]


@pytest.mark.parametrize("renumber", ["rebuild", "lose"])
def test_an_index_that_is_made_anew_during_extraction_costs_no_thought(memory, open_memory, toy, renumber):
    towns = ["York", "Leeds", "Bath", "Derby"]
    for town in towns:
        memory.record(town, turn(f"I live in {town}."))
        memory.sync()

    def with_a_new_index():
        for file in sidecar(memory).glob("index.db*"):
            file.unlink()
        memory.sync()

    other = threading.Thread(target=memory.rebuild if renumber == "rebuild" else with_a_new_index)

    def after_a_conversation(doing, done, total):
        if (doing, done) == ("Reading conversations", 1):
            other.start()
            other.join(1)

    open_memory(embedder=toy, progress=after_a_conversation).extract()
    other.join(PATIENCE)
    memory.extract()
    assert sorted(texts(memory.recent(source="extract"))) == sorted(f"I live in {town}." for town in towns)
    assert not memory.audit().findings
