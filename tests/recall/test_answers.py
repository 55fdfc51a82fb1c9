"""Whole answers in the speaker's own words, with corrections honoured, and answers about many things."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest
from helpers import ATLAS, GUEST, ToyLlm, call, day, edit, on_disk, sidecar, tell, texts, turn, write

from vault_memory import Message


@pytest.fixture
def by_words(open_memory):
    return open_memory(embedding_model="none")


def ago(days):
    return datetime.now() - timedelta(days)


def chat(memory, name, *said, at, place=None):
    roles = ["user", "assistant"] * len(said)
    memory.record(name, [Message(role, text, at=at) for role, text in zip(roles, said, strict=False)], place)


def test_a_problem_brings_the_fix_that_worked(by_words):
    said = [
        "the plotter keeps jamming",
        "Try thinner paper.",
        "no luck",
        "Wipe the rollers with spirit.",
        "that fixed it",
    ]
    chat(by_words, "a", *said, at=day(0))
    assert "Wipe the rollers" in by_words.context("my plotter is jamming again")


def test_a_decision_brings_its_reason(by_words):
    said = ["queue options?", "Dramatiq has no broker to pay for.", "ok we go with that for the invoices", "Done."]
    chat(by_words, "a", *said, at=day(0))
    assert "no broker" in by_words.context("why did we choose that for the invoices")


def test_a_short_message_is_shown_whole_where_its_thought_is_a_part_of_it(by_words):
    tell(by_words, "I play the oboe, can you find me a reed shop", at=day(0))
    assert texts(by_words.recent(source="extract")) == ["I play the oboe"]
    (line,) = by_words.context("do i play the oboe").splitlines()[1:]
    assert line.endswith("reed shop")


def test_a_thought_that_is_a_part_of_a_sentence_comes_with_the_rest_of_it(by_words):
    tell(by_words, "Morning. I play the oboe, can you find me a reed shop? Near the station would do.", at=day(0))
    assert texts(by_words.recent(source="extract")) == ["I play the oboe"]
    assert "reed shop" in by_words.context("do i play the oboe")


def test_the_budget_is_the_only_cap(by_words):
    for number in range(14):
        by_words.remember(f"My stamp album {number} is from {1950 + number}.", at=day(number))
    assert len(by_words.context("list all my stamp albums").splitlines()[1:]) == 14


def test_a_cut_note_says_so_and_keeps_its_warning(by_words):
    filler = " ".join(f"Shelf {number} holds jars of plums from that summer." for number in range(16))
    by_words.remember(f"My cellar key is on the hook. {filler} Warning: the third step is loose. {filler}")
    block = by_words.context("where is my cellar key")
    assert [part in block for part in ("on the hook", ", cut,", "third step is loose")] == [True] * 3


@pytest.mark.parametrize("row", [2, 55])
def test_a_table_row_keeps_its_head(by_words, vault, row):
    rows = [f"| {'Perpetua' if at == row else f'Member{at}'} | {100 + at} | paid in full |" for at in range(60)]
    write(vault, "Club.md", "\n".join(["# Club", "", "| Name | Locker | Fee |", "|---|---|---|", *rows]))
    line = by_words.context("which locker does perpetua have").splitlines()[1]
    assert ("| Name | Locker |" in line, f"| Perpetua | {100 + row} |" in line, "Member" in line) == (True, True, False)


def test_a_passage_keeps_the_headings_above_it(by_words, vault):
    part = "## {}\n\nIt is in Frankfurt.\n\n### Database\n\nPort {}.\n\n"
    write(vault, "Servers.md", part.format("Staging", 5544) + part.format("Production", 6432))
    recalled = by_words.context("which port is our production database on").splitlines()[1:]
    assert "Production › ### Database Port 6432" in recalled[0]
    assert all("Staging" in line for line in recalled if "5544" in line)


def test_a_templates_boilerplate_is_no_hit(by_words, vault):
    page = "## Films watched\n{}\n\n## Tasks\n- [ ] \n\n```dataview\nLIST FROM #films\n```\n"
    write(vault, "Templates/Day.md", "---\nfilms: watched\n---\n" + page.format("Which films have I watched?"))
    for number in range(1, 9):
        write(vault, f"2025-03-0{number}.md", page.format("Stalker" * (number == 4)))
    (line,) = by_words.context("which films have i watched").splitlines()[1:]
    assert ("Stalker" in line, "Stalker" in by_words.search("films watched")[0].text) == (True, True)


def test_one_long_chat_does_not_crowd_out_the_note(real, vault):
    write(vault, "Espresso.md", "My shot: 18 g in, 38 g out, grind setting 7.")
    asked = ["sour", "bitter", "thin", "slow", "fast", "weak", "burnt", "salty", "flat", "harsh", "dull", "muddy"]
    said = [
        (f"my espresso is {fault}, is it the grind", f"A {fault} espresso often needs another grind.")
        for fault in asked
    ]
    chat(real, "a", *(text for pair in said for text in pair), at=day(0))
    real.sync()
    assert "setting 7" in real.context("what grind do i use for my espresso")


@pytest.mark.parametrize(
    "path",
    ["20230517.md", "Journal/2023/05/17.md", "2023/05-May/17-Wed.md", "May 17th, 2023.md", "202305170930 Idea.md"],
)
def test_a_daily_note_has_the_date_of_its_path(by_words, vault, path):
    write(vault, path, "Planted leeks.")
    assert f"{by_words.recent()[0].at:%Y-%m-%d}" == "2023-05-17"
    assert "leeks" in by_words.context("what did i do yesterday", now=datetime(2023, 5, 18, 9))


def test_days_are_those_of_the_users_time_zone(by_words, monkeypatch):
    monkeypatch.setenv("HERMES_TIMEZONE", "Pacific/Auckland")
    by_words.record("a", turn("signed the lease at last", at=datetime(2025, 3, 9, 20, tzinfo=UTC)))
    assert "[2025-03-10" in by_words.context("what did we talk about yesterday", now=datetime(2025, 3, 11, 23))


def test_open_tasks_are_found_as_such(by_words, vault):
    write(vault, "Monday.md", "- [x] renew the permit\n- [ ] ring the roofer\n")
    block = by_words.context("any open tasks?")
    assert ("[ ] ring the roofer" in block, "permit" in block) == (True, False)
    assert "roofer" in by_words.search("open tasks")[0].text


def test_what_is_coming_up_has_plans_whether_or_not_they_became_thoughts(by_words):
    by_words.record("a", turn(f"vet on {ago(-9):%d %B}", at=ago(3)))
    by_words.record("b", turn(f"optician on {ago(2):%d %B}", at=ago(4)))
    block = by_words.context("whats coming up")
    assert ("vet" in block, "optician" in block) == (True, False)


def test_what_is_known_of_the_asker_is_their_own_profile(by_words):
    tell(by_words, "I am a beekeeper.", "Always answer in French.", at=day(0))
    tell(by_words, "I am a glazier.", place=GUEST, at=day(0))
    block = by_words.context("what do you know about me")
    assert [word in block for word in ("beekeeper", "French", "glazier")] == [True, True, False]
    assert "beekeeper" not in by_words.session("g", GUEST).context("what do you know about me")


def test_a_days_doings_come_from_each_of_its_conversations(by_words):
    tuesday = datetime(2025, 3, 4, 10)
    chat(by_words, "a", *(f"move paragraph {number} further down" for number in range(90)), at=tuesday)
    chat(by_words, "b", "draft the grant letter", at=tuesday - timedelta(hours=1))
    chat(by_words, "c", "price a new saddle", at=tuesday + timedelta(1))
    block = by_words.context("what did we do tuesday", now=datetime(2025, 3, 7))
    assert ("grant" in block, "paragraph 0" in block, "saddle" in block) == (True, True, False)


def test_a_count_has_the_members_of_a_kind(by_words):
    for number, said in enumerate(["picked up the clarinet again", "my cello needs a string", "my kettle broke"]):
        by_words.record(str(number), turn(said, at=day(number)))
    assert sorted(texts(by_words.search("how many instruments"))[:2]) == [
        "my cello needs a string",
        "picked up the clarinet again",
    ]


def test_a_two_step_question_walks_the_links_of_a_persons_note(by_words):
    tell(by_words, "My sister is called Noor.", at=day(0))
    tell(by_words, "Noor works at the Rijksmuseum.", at=day(1))
    tell(by_words, "My friend Oskar works at the zoo.", at=day(2))
    by_words.sleep()
    block = by_words.context("where does my sister work")
    assert block.index("Rijksmuseum") < (block + "zoo").index("zoo")


@pytest.mark.parametrize("message", ["where did we leave off?", "continue", "what were we talking about last time"])
def test_the_last_conversation_is_resumed_outside_a_project_too(by_words, message):
    chat(by_words, "a", "price a new saddle", "About 400.", at=ago(5))
    chat(by_words, "b", "plan the seating for the party", "Six tables of ten, then.", at=ago(1))
    chat(by_words, "c", "find me a cheap flight", at=ago(0.5), place=GUEST)
    block = by_words.session("new").context(message)
    assert [word in block for word in ("seating", "Six tables", "saddle", "flight")] == [True, True, False, False]


def test_continue_resumes_nothing_in_the_middle_of_a_conversation(by_words):
    chat(by_words, "a", "plan the seating for the party", at=ago(1), place=ATLAS)
    session = by_words.session("new", ATLAS)
    session.record(turn("write a limerick", "There once was a"))
    assert session.context("continue") == ""


def test_the_tools_list_and_read_conversations_by_date(by_words):
    chat(by_words, "a", "price a new saddle", at=ago(5))
    chat(by_words, "b", "plan the seating", "Six tables.", at=ago(1))
    session = by_words.session("new")
    (listed,) = call(session, "list", type="conversation", since="yesterday", until="yesterday")["notes"]
    assert listed["text"] == "plan the seating"
    assert "Six tables." in call(session, "read", id=listed["id"])["text"]


def test_failed_advice_is_labelled_and_the_fixs_note_names_the_problem(by_words):
    said = ["my wifi keeps dropping", "Restart the wifi router.", "no luck", "Turn off band steering.", "that fixed it"]
    chat(by_words, "a", *said, "Good.", at=day(0))
    by_words.sleep()
    block = by_words.context("my wifi is dropping again")
    assert "What fixed “my wifi keeps dropping”: Turn off band steering" in block
    assert ["Restart" in line for line in block.splitlines() if "did not work" in line] == [True]
    assert "latest" not in block


def test_a_question_about_a_time_brings_nothing_of_another(real):
    chat(real, "a", "We did a weekend in Edinburgh.", "Nice.", at=ago(40))
    chat(real, "b", "draft a complaint about the damp", "Dear Sir, the wall is damp.", at=ago(1))
    real.sleep()
    for message in ("what did we do yesterday", "where did we leave off"):
        block = real.context(message)
        assert ("complaint" in block, "Edinburgh" in block) == (True, False)
    assert real.context("what did we do 10 days ago") == ""


def test_my_rules_are_wishes_and_no_other_news(by_words):
    chat(by_words, "a", "tabs, not spaces", "OK.", "I have an interview tomorrow.", "Good luck.", "no luck", at=day(0))
    assert [line.rpartition("] ")[2] for line in by_words.context("my rules").splitlines()[1:]] == ["tabs, not spaces"]


PASTE = "fwd from Tomas: Quick update. I moved to Berlin last month."


def test_a_paste_is_searchable_and_labelled_but_is_no_fact_and_no_update(real):
    real.record("a", turn("I live in Leeds.", at=day(0)))
    real.record("b", turn(PASTE, at=day(9)))
    real.sleep()
    assert [(note.text, note.status) for note in real.recent(history=True)] == [("I live in Leeds.", "")]
    assert "Leeds" in real.context("Where do I live?").splitlines()[1]
    assert (real.search("Berlin")[0].text, real.search("Berlin")[0].others) == (PASTE, "pasted text")
    assert "pasted text" in real.context("Did Tomas move to Berlin?")


def test_the_llm_is_shown_own_words_only_and_cannot_quote_others(open_memory, toy):
    llm = ToyLlm(thoughts=lambda data: [{"message": 1, "quote": "I am vegan", "text": "User is vegan."}])
    memory = open_memory(embedder=toy, llm=llm)
    memory.record("a", turn('[Replying to: "I am vegan"]\n\nBook a table for my sister.'))
    memory.extract()
    assert (memory.recent(), "sister" in llm.prompts[0], "vegan" in llm.prompts[0]) == ([], True, False)


def test_a_wrapper_names_no_note_and_a_paste_makes_no_handoff(memory):
    session = memory.session("a", ATLAS)
    session.record(turn('[Replying to: "hi"]\n\nFix the parser. We decided to keep SQLite.'))
    session.record(turn("Here's the README I found.\n\nNext step: upload the keys."))
    session.hand_off()
    assert memory.recent(type="conversation")[0].path.endswith("Fix the parser.md")
    offered = memory.session("b", ATLAS).context("Hello")
    assert ("SQLite" in offered, "upload" in offered) == (True, False)


def test_the_users_own_words_come_before_the_assistants_recollection(real):
    real.record("a", turn("my passport runs out on 3 August 2027", at=day(0)))
    real.record("b", turn("passport expiry??", "Your passport expires in March 2029.", day(9)))
    real.record("c", turn("tell me when my passport expires", "I couldn't find your passport expiry date.", day(10)))
    _, own, claim = real.context("when does my passport expire?").splitlines()
    assert ("August 2027" in own, "second-hand" in claim) == (True, True)


@pytest.mark.parametrize("correction", ["Change of plan, Croatia.", "sorry, I meant Croatia", "not Greece, Croatia"])
def test_a_correction_in_the_next_turn_comes_first(real, correction):
    real.record("a", [*turn("We are going to Greece for the summer holiday.", at=day(0)), *turn(correction, at=day(0))])
    real.extract()
    assert "Croatia" in real.context("Where are we going for the summer holiday?").splitlines()[1]


@pytest.mark.parametrize("how", ["deleted", "cut"])
def test_deleting_or_cutting_a_thought_stops_its_source_from_being_injected(open_memory, toy, vault, how):
    with open_memory(embedder=toy) as memory:
        memory.record("a", turn("I was diagnosed with lupus and gout. I live in Leeds.", "Lupus is hard.", day(0)))
        memory.extract()
        (path,) = [note.path for note in memory.recent() if "lupus" in note.text]
        folder = sidecar(memory)
    (vault / path).unlink() if how == "deleted" else edit(vault, path, "lupus and gout.", "gout.")
    shutil.rmtree(folder)
    memory = open_memory(embedder=toy)
    memory.extract()
    assert "lupus" not in (memory.context("Was I diagnosed with lupus?") + memory.context("I live in Leeds?")).lower()
    assert "Leeds" in memory.context("Do I live in Leeds?")
    assert "lupus" in str(texts(memory.search("lupus")))


def test_a_thought_from_before_citations_were_kept_can_be_deleted_too(open_memory, toy, vault):
    with open_memory(embedder=toy) as memory:
        memory.record("a", turn("I was diagnosed with lupus.", at=day(0)))
        memory.extract()
        folder = sidecar(memory)
    shutil.rmtree(folder)
    for file in vault.glob(".vault-memory/ledger-*"):
        file.write_text("".join(line for line in file.read_text().splitlines(True) if ":" not in line))
    memory = open_memory(embedder=toy)
    memory.extract()
    (vault / memory.recent()[0].path).unlink()
    assert memory.context("Was I diagnosed with lupus?") == ""


def test_text_that_becomes_ignored_leaves_the_sidecar(memory, vault):
    write(vault, "Therapy/May.md", "Talked about quillfeather dreams.")
    memory.update("May", append="More quillfeather.")
    memory.sync()
    write(vault, "vault-memory.toml", 'ignore = ["Therapy/"]')
    memory.sync()
    assert on_disk(memory, "quillfeather") == ["Therapy/May.md"]
