"""What the LLM is sent, and what its replies may change."""

import pytest
from helpers import API_KEY, GROUP, GUEST, ToyLlm, call, day, remember_themes, texts, turn, write

from vault_memory import Place


def test_a_secret_is_masked_in_every_prompt(open_memory, toy, vault):
    llm = ToyLlm(answer=lambda data: {"text": "It is there [1].", "sources": [1]})
    memory = open_memory(embedder=toy, llm=llm)
    write(vault, "Deploy key.md", f"The deploy key is {API_KEY}")
    memory.ask(f"Is my deploy key {API_KEY}?")
    (prompt,) = llm.prompts
    assert "The deploy key is" in prompt
    assert "madeUp" not in prompt


@pytest.mark.parametrize(
    ("place", "tags", "sent"),
    [(Place(), [], True), (Place(), ["private"], False), (GUEST, [], False), (GROUP, [], False)],
    ids=["owner", "private", "guest", "group"],
)
def test_extraction_sends_only_notes_that_the_chat_would_be_shown(open_memory, toy, place, tags, sent):
    llm = ToyLlm()
    memory = open_memory(embedder=toy, llm=llm)
    memory.remember("The salary is 91000.", tags=tags)
    memory.record("c", turn("My salary arrives monthly."), place)
    memory.extract()
    (prompt,) = llm.prompts
    assert ("91000" in prompt) == sent


def test_a_private_conversation_is_extracted_without_the_llm(open_memory, toy):
    llm = ToyLlm()
    memory = open_memory(embedder=toy, llm=llm)
    memory.record("c", turn("I live in Leeds."))
    memory.update(memory.recent(type="conversation")[0].id, tags=["private"])
    memory.extract()
    assert llm.prompts == []
    assert [(note.text, note.tags) for note in memory.recent()] == [("I live in Leeds.", ["private"])]


_LONDON = "Lives in London."
_OLD_NOTES = {
    "ours": lambda memory: memory.remember(_LONDON, at=day(0)),
    "not named": lambda memory: memory.remember(_LONDON, at=day(0)),
    "hand-written": lambda memory: write(memory.path, "Home.md", f"---\ncreated: 2025-03-01\n---\n{_LONDON}"),
    "pinned": lambda memory: memory.remember(_LONDON, tags=["pinned"], at=day(0)),
    "shared": lambda memory: memory.remember(_LONDON, tags=["shared"], at=day(0)),
    "newer": lambda memory: memory.remember(_LONDON, at=day(60)),
}


@pytest.mark.parametrize("old", _OLD_NOTES)
def test_an_llm_supersedes_only_an_older_note_of_ours_in_the_same_scope(open_memory, toy, old):
    def moved(data):
        (shown,) = data["notes"]
        named = [] if old == "not named" else [shown["id"]]
        return [{"message": 1, "quote": "moved to Lisbon", "text": "Moved to Lisbon.", "supersedes": named}]

    memory = open_memory(embedder=toy, llm=ToyLlm(thoughts=moved))
    _OLD_NOTES[old](memory)
    memory.record("c", turn("I moved to Lisbon from London.", at=day(30)))
    memory.extract()
    assert set(texts(memory.recent())) == ({"Moved to Lisbon."} if old == "ours" else {"Moved to Lisbon.", _LONDON})


@pytest.mark.parametrize("place", [GUEST, GROUP], ids=["guest", "group"])
def test_an_insight_is_drawn_from_one_chats_notes_only(open_memory, toy, place):
    llm = ToyLlm()
    memory = open_memory(embedder=toy, llm=llm)
    for walk in ("morning", "evening"):
        memory.remember(f"The dog walks in the park each {walk} with Ana.")
        memory.session("c", place).mirror(f"The dog walks in the park each {walk} with Ben.")
    memory.think()
    assert sorted(("Ana" in prompt, "Ben" in prompt) for prompt in llm.prompts) == [(False, True), (True, False)]


def test_a_dream_draws_on_no_other_chat_and_no_private_note(open_memory):
    llm = ToyLlm()
    memory = open_memory(embedding_model="none", llm=llm, llm_sees_private=True)
    memory.session("c", GUEST).mirror("Guests bring wine.")
    memory.session("g", GROUP).mirror("Picnic on Sunday.")
    memory.remember("Diagnosed with asthma.", tags=["private"])
    memory.remember("Backups run nightly.")
    memory.remember("Biscuit hates baths.", at=day(36_500))  # a dream starts from the newest note
    memory.sleep()
    (prompt,) = llm.prompts
    sent = [word for word in ("Biscuit", "Backups", "wine", "Picnic", "asthma") if word in prompt]
    assert sent == ["Biscuit", "Backups"]


@pytest.mark.parametrize("job", ["think", "sleep"])
@pytest.mark.parametrize("why", ["superseded", "expired", "made from private", "in use"])
def test_jobs_work_only_from_notes_that_are_in_use(open_memory, vault, job, why):
    heads = {"expired": "expires: 2020-01-01", "made from private": "source: '[[Diary]]'"}
    memory = open_memory(llm=(llm := ToyLlm()))
    write(vault, "Diary.md", "#private")
    write(vault, "Dog vet.md", f"---\n{heads.get(why, '')}\n---\nMy dog Biscuit goes to the vet in Zanzibar.")
    remember_themes(memory)
    if why == "superseded":
        memory.remember("Our dog sleeps indoors.", replaces="Dog vet", at=day(0))
    getattr(memory, job)()
    listed = "".join(file.read_text() for file in vault.glob("topics/*"))
    assert llm.prompts
    assert ("Zanzibar" in str(llm.prompts), "Dog vet" in listed) == (
        why == "in use",
        why == "in use" and job == "think",
    )


def test_a_note_is_not_merged_into_one_that_a_person_has_superseded(real, vault):
    for number, title in enumerate(("In use", "Replaced")):
        real.remember("We deploy on Fridays.", title, at=day(number))
    write(vault, "Mine.md", "---\nsupersedes: '[[Replaced]]'\n---\nAsk Ana.")
    real.sleep()
    assert real.read("In use").status == ""


def test_extraction_sends_neither_what_a_private_note_came_from_nor_what_came_from_one(open_memory, toy, vault):
    memory = open_memory(embedder=toy, llm=(llm := ToyLlm()))
    write(vault, "Diary.md", "#private")
    write(vault, "Clinic.md", "---\nsource: '[[Diary]]'\n---\nThe lithium clinic is in Leeds.")
    session, said = memory.session("c"), "My lithium dose is 900 mg."
    session.context(said)
    call(session, "remember", text="Lithium dose: 900 mg.", tags=["private"])
    session.record(turn(said, "Saved your lithium dose as private.") + turn("I live in Leeds now."))
    memory.extract()
    assert ("Leeds" in str(llm.prompts), "lithium" in str(llm.prompts)) == (True, False)
