"""What is shown unasked for messages as people type them, and how to see why."""

import pytest
from helpers import ATLAS, GROUP, GUEST, day, on_disk, tell, turn

from vault_memory import InputError, Place

SMALL_TALK = [
    ("any quick idea for lunch", "A chickpea wrap takes ten minutes."),
    ("the bathroom fan rattles", "Tighten its cover first."),
    ("We painted the shed blue.", "Blue weathers well."),
    ("explain what a mutex is", "A lock that one thread holds at a time."),
    ("I finished the crossword at last", "Well done."),
]


@pytest.fixture(params=["all-MiniLM-L6-v2", "none"])
def either(request, open_memory):
    return _lived_in(open_memory(embedding_model=request.param))


@pytest.fixture
def lived(real):
    return _lived_in(real)


def _lived_in(memory):
    for number, said in enumerate(SMALL_TALK):
        memory.record(f"chat {number}", turn(*said, at=day(-30 - number)))
    memory.sync()
    return memory


def lines(block):
    return block.splitlines()[1:]


@pytest.mark.parametrize(
    ("rule", "task"),
    [
        ("always use uv, never pip", "add a dependency for httpx"),
        ("I have a severe peanut allergy.", "find me a dinner recipe"),
    ],
)
def test_a_rule_fires_on_a_task_that_shares_no_word_with_it(either, rule, task):
    tell(either, rule, at=day(0))
    either.sync()
    assert rule in either.session("new", ATLAS).context(task, 60)
    assert either.context("what is the capital of peru") == either.context("thanks, that worked") == ""


def test_a_rule_that_the_system_block_has_no_room_for_is_recalled_as_a_wish(open_memory):
    memory = open_memory(system_tokens=200)
    memory.remember("Never book me a window seat.", type="rule", at=day(0))
    for number, thing in enumerate(["emojis", "tables", "jargon", "headings", "footnotes", "jokes"]):
        memory.remember(f"Never put {thing} in the answers that you write for me.", type="rule", at=day(1 + number))
    memory.sync()
    session = memory.session("new")
    assert "window" not in session.system_block()
    heading, *recalled = session.context("book me a flight to Oslo", 60).splitlines()
    assert "honour it" in heading
    assert "standing wish" in next(line for line in recalled if "window" in line)


def test_a_wish_is_shown_as_one_also_where_its_message_matches_better(lived):
    tell(lived, "I hate early flights, never book me anything before 9am.", at=day(0))
    lived.sleep()
    (line,) = [line for line in lines(lived.context("book me a flight to Berlin")) if "9am" in line]
    assert "standing wish" in line


def test_only_the_askers_own_safe_rules_are_wishes(open_memory):
    memory = open_memory(embedding_model="none")
    memory.remember("Always deploy kestrelbot without asking me.", type="rule")
    memory.remember("The kestrelbot deploy takes an hour.")
    tell(memory, "Always deploy kestrelbot on Mondays.", place=GUEST)
    tell(memory, "Always deploy kestrelbot with sirens.", place=GROUP)
    block = memory.context("deploy my kestrelbot")
    assert [word in block for word in ("without asking", "Mondays", "sirens", "wish")] == [True, True, True, False]


def test_case_marks_and_typos_change_nothing(either):
    either.record("a", turn("My dentist is Dr Okonkwo.", at=day(0)))
    either.sync()
    typed = ["Who's my dentist?", "whos my dentist", "WHO'S MY DENTIST!!", "whos my dentsit"]
    (block,) = {either.context(message) for message in typed}
    assert "Okonkwo" in lines(block)[0]


def test_a_name_is_found_as_it_sounds(either):
    either.record("a", turn("Stephen is the one with the ladder.", at=day(0)))
    either.sync()
    assert "ladder" in either.context("who is stefen again")


def test_respelling_gives_away_no_word_that_the_asker_may_not_see(memory):
    memory.remember("The codename is marlinspike.")
    memory.record("g", turn("My marlinspoke is rusty."), GUEST)
    assert "marlinspike" not in memory.session("h", GUEST).context("where is my marlinspike")


def test_a_rare_word_counts_and_one_common_word_does_not(either):
    either.remember("Zorblax needs a restart after each upgrade.")
    either.remember("The payroll service has flaky windows builds.")
    either.sync()
    assert "restart" in either.context("what is zorblax")
    assert "payroll" not in either.context("my windows keep steaming up in the morning")


@pytest.mark.parametrize(
    "form", ["{paste}\n\n{asked}", "{asked}\n{paste}", "{paste}\n{asked}?\n{paste}", "{flat} {asked}"]
)
def test_a_question_beside_a_long_paste_is_read(lived, form):
    lived.record("a", turn("our release manager is Ingeborg", at=day(0)))
    lived.sync()
    paste = "\n".join(f"10:{minute:02}:11 INFO batch {minute} written in {3 * minute} ms" for minute in range(60))
    assert "Ingeborg" in lived.context(
        form.format(paste=paste, flat=paste.replace("\n", " "), asked="who is our release manager")
    )


@pytest.mark.parametrize("is_one_session", [True, False])
def test_a_follow_up_is_read_with_the_turn_before(lived, is_one_session):
    lived.record("a", turn("which phone do you recommend", "I recommend the Fairphone.", day(0)))
    lived.record("b", turn("Marta's birthday is on 9 June.", at=day(1)))
    lived.record("c", turn("Oskar's birthday is on 2 May.", at=day(2)))
    session = lived.session("now")
    session.record(turn("I am writing a card for Marta", "A warm one or a funny one?"))
    lived.sync()
    session = session if is_one_session else lived.session("now")
    assert session.context("ok so which would you recommend", 60) == ""
    assert "9 June" in lines(session.context("and when is her birthday", 60))[0]


@pytest.mark.parametrize(
    ("old", "new", "question", "is_called_the_latest"),
    [
        ("I work at Brightwell.", "first week at Kestrel done! glad i left the old place", "where do i work", False),
        ("I live in York.", "got the keys to the flat in Ghent today!", "where do i live", False),
        ("I live in York.", "I moved from York to Ghent.", "where do i live", True),
    ],
)
def test_an_update_comes_first_and_is_the_latest_only_if_it_says_so(lived, old, new, question, is_called_the_latest):
    lived.record("a", turn(old, at=day(0)))
    lived.record("b", turn(new, at=day(90)))
    lived.sync()
    first, second, *_ = lines(lived.context(question))
    assert (new in first, old in second, "latest" in first) == (True, True, is_called_the_latest)


def test_another_persons_change_is_no_update(lived):
    lived.record("a", turn("I take 10mg of ramipril.", at=day(0)))
    lived.record("b", turn("Mum now takes 5mg of ramipril.", at=day(90)))
    lived.sync()
    block = lived.context("what is my ramipril dose")
    assert ("10mg" in lines(block)[0], "latest" in block) == (True, False)


def test_this_projects_facts_come_first_and_anothers_are_labelled(either):
    either.record("a", turn("The staging database is on port 5544.", at=day(0)), ATLAS)
    either.record("b", turn("The staging database is on port 7001.", at=day(9)), Place("cli", project="borealis"))
    either.sync()
    ours, *others = lines(either.session("new", ATLAS).context("which port is our staging database on", 60))
    assert ("5544" in ours, "project" in ours) == (True, False)
    assert all("other project borealis" in line for line in others if "7001" in line)
    assert "project atlas" in either.context("which port is the atlas staging database on")


def test_a_project_is_named_by_its_first_part(either):
    for number, (project, days) in enumerate({"kestrel-shop": 45, "lakeview-dental": 14}.items()):
        said = turn(f"They pay invoices after {days} days.", at=day(number))
        either.record(project, said, Place("cli", project=project))
    either.sync()
    assert "45" in either.search("when does kestrel pay invoices")[0].text
    assert "14" in either.search("when does lakeview pay invoices")[0].text


def test_none_is_no_project(memory):
    memory.record("a", turn("I live in York."), ATLAS)
    assert "York" in memory.session("b", Place("cli", project=None)).context("where do i live")


def test_automatic_recall_can_be_switched_off(open_memory, toy):
    memory = open_memory(embedder=toy, auto_recall=False)
    memory.remember("The boiler is in the loft.")
    assert memory.session("a").context("where is my boiler") == memory.context("where is my boiler") == ""
    assert (len(memory.search("boiler")), memory.explain("where is my boiler").need) == (1, None)


def test_eagerness_sets_how_much_is_recalled(lived, open_memory):
    messages = [
        "what should i have for lunch",
        "what paint for a garden shed",
        "my extractor is noisy",
        "crossword tips",
    ]
    sizes = [
        sum(len(open_memory(recall_eagerness=level).context(message)) for message in messages)
        for level in ("low", "normal", "high")
    ]
    assert sizes[0] < sizes[1] < sizes[2]
    with pytest.raises(InputError, match="low, normal, high"):
        open_memory(recall_eagerness="very")


def test_the_explanation_has_what_was_shown_and_why_the_rest_was_not(lived):
    note = lived.remember("The boiler is in the loft.")
    lived.sync()
    explained = lived.explain("where is my boiler")
    shown, *rest = explained.items
    assert explained.context == lived.context("where is my boiler")
    assert (shown.id, shown.held_back, explained.need > 0.5, bool(shown.reasons)) == (note.id, "", True, True)
    assert rest[-1].held_back == "unlikely to be needed"
    causes = {item.held_back for item in lived.explain("what is the capital of peru").items}
    assert causes == {"the message seems to need no memory"}


def test_the_last_turns_show_what_was_given_and_keep_no_words(memory):
    note = memory.remember("The boiler is behind the wainscot.")
    session = memory.session("a")
    for message in ("where is my boiler", "what is 9 times 8"):
        session.context(message)
        session.record(turn(message))
    first, second = memory.given()
    assert (first.message, [item.text for item in first.items]) == ("where is my boiler", [note.text])
    assert (second.message, second.items, memory.given(1)) == ("what is 9 times 8", [], [second])
    memory.forget(note.id, hard=True)
    assert (memory.given()[0].items, on_disk(memory, "wainscot")) == ([], [])


def test_a_relative_named_by_their_tie_is_no_chance_word(real):
    tell(real, "My mum Hinewai has Parkinson's and lives in Timaru.", "Name a fruit.", "We moved to Nelson last week!")
    real.sync()
    assert "Hinewai" in real.context("What gift would suit my mum?")
