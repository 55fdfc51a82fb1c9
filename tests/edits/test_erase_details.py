"""How far an erase reaches, and what it leaves as it was."""

import re
from dataclasses import replace

import pytest
from helpers import ATLAS, GROUP, GUEST, OWNER, ToyLlm, call, day, edit, sidecar, snapshot, texts, turn, write

from vault_memory import InputError, Message
from vault_memory.vault.writes import TEMPORARY_PREFIX


def _said(memory):
    return sorted(line["text"] for line in memory.export())


def _holding(memory, word="anzibar"):
    files = snapshot(memory.path) | snapshot(sidecar(memory))
    return [path for path, data in files.items() if word.encode() in data or word in path]


@pytest.mark.parametrize("phrase", ["", " ", "z", "the", "of the", "zanzibar " * 120, 42], ids=lambda p: repr(p)[:9])
def test_a_phrase_that_could_match_almost_anything_is_refused(memory, phrase):
    with pytest.raises(InputError, match="the phrase must"):
        memory.forget_matching(phrase, confirm=True)


def test_too_many_ids_are_refused(memory):
    with pytest.raises(InputError, match="ids in one call"):
        memory.forget([memory.remember("Tea at four.").id] * 5000, hard=True)


def test_a_phrase_that_is_nowhere_changes_and_reports_nothing(memory):
    memory.remember("Tea at four.")
    report = memory.forget_matching("Zanzibar", confirm=True)
    assert (report.changes, report.notices, len(memory.runs())) == ([], [], 1)


def test_a_preview_says_what_would_go_and_keeps_the_journal(memory, vault):
    memory.update(memory.remember("Rome was hot.", "Zanzibar").id, append="Zanzibar was wet.")
    before, runs = snapshot(vault), memory.runs()
    report = memory.forget_matching("Zanzibar")
    assert [change.reason for change in report.changes] == ["loses “Zanzibar was wet.”; it was thoughts/Zanzibar.md"]
    assert (snapshot(vault), memory.runs()) == (before, runs)
    assert "still holds" not in str(report.notices)


@pytest.mark.parametrize(
    ("phrase", "head", "left"),
    [
        (
            "Zanzibar",
            "place: Zanzibar\ntags:\n  - zanzibar\n  - trip",
            "place: forgotten\ntags:\n  - forgotten\n  - trip",
        ),
        ("private", "tags: [private, trip]", "tags: [private, trip]"),
        ("true", "pinned: True", "pinned: True"),
        ("recipe", "type: recipe", "type: recipe"),
    ],
)
def test_a_phrase_leaves_the_properties_but_not_flags_or_the_type(memory, vault, phrase, head, left):
    file = write(vault, "Trip.md", f"---\n{head}\n---\nRome was hot. It says {phrase} here.\n")
    memory.forget_matching(phrase, confirm=True)
    assert file.read_text() == f"---\n{left}\n---\nRome was hot. [forgotten]\n"


@pytest.mark.parametrize(
    ("phrase", "text", "left"),
    [
        ("桑给巴尔", "罗马很热。我住在桑给巴尔岛。", "罗马很热。[forgotten]"),
        ("Zanzibar", "Zanzibari food is good. Zanzibar is hot.", "Zanzibari food is good. [forgotten]"),
    ],
)
def test_a_phrase_matches_whole_words_where_the_script_has_spaces(memory, vault, phrase, text, left):
    file = write(vault, "Trip.md", text)
    report = memory.forget_matching(phrase, confirm=True)
    assert (file.read_text("utf-8"), "Trip.md still holds" in report.notices[0]) == (left, phrase in left)


def test_erasing_a_fact_takes_it_out_of_our_notes_and_only_names_a_persons(memory, session, vault):
    mine = write(vault, "Mine.md", "I live in Zanzibar. See [[Home]].")
    ours = memory.remember("I live in Zanzibar. The boiler is new.")
    report = memory.forget(memory.remember("I live in Zanzibar.", "Home").id, hard=True)
    assert (_holding(memory)[0], mine.read_text()) == ("Mine.md", "I live in Zanzibar. See [[Home]].")
    assert report.notices[:-2] == ["Mine.md still holds those words; look at it yourself"]
    assert memory.read(ours.id).text == "[forgotten] The boiler is new."
    assert "erased" in call(session, "forget", id=ours.id, hard=True)  # so it does not pass for edited by hand


@pytest.mark.parametrize(
    "text", ["Zanzibar.", "I live in Zanzibar. " + "More detail here. " * 40], ids=["word", "long"]
)
def test_a_single_word_or_a_long_text_is_not_erased_where_it_recurs(memory, text):
    said = text.partition(".")[0] + "."
    memory.record("c", [Message("user", said)])
    memory.forget(memory.remember(text).id, hard=True)
    assert _said(memory) == [said]


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize("made", ["attachment", "thought"])
def test_what_was_made_from_a_note_goes_with_it_unless_a_person_has_edited_it(memory, vault, made, edited):
    if made == "attachment":
        target = memory.remember("Blood test.", attachment="I live in Leeds.")
    else:
        memory.record("c", turn("I live in Leeds."))
        memory.extract()
        (target,) = memory.recent(type="conversation")
    (file,) = vault.glob(f"{made}s/*.md")
    if edited:
        edit(vault, file, "\nI live in ", "\nI live near ")
    memory.forget(target.id, hard=True)
    assert file.exists() == edited


def test_erasing_a_message_spares_the_other_messages_their_thoughts_and_the_files_name(memory, vault):
    memory.record("c", turn("I live in Leeds.") + turn("I work in Zanzibar.", "Zanzibar! How lovely."))
    memory.extract()
    names = list(snapshot(vault / "conversations"))
    memory.forget(memory.search("Zanzibar", type="conversation", speaker="user")[0].id, hard=True)
    assert (texts(memory.recent()), list(snapshot(vault / "conversations"))) == (["I live in Leeds."], names)
    assert "lovely" not in str(_said(memory))
    assert "[forgotten]" not in texts(memory.search("forgotten"))


def test_a_long_reply_loses_only_the_sentences_that_repeat_the_message(memory):
    rest = " ".join(f"Step {number} is easy." for number in range(50))
    memory.record("c", turn("I work in Zanzibar.", f"Zanzibar is far. {rest}"))
    memory.forget(memory.search("Zanzibar", speaker="user")[0].id, hard=True)
    assert f"[forgotten] {rest}" in _said(memory)


def test_a_guests_erase_reaches_their_message_in_a_group_and_no_note_of_anyone_elses(memory, vault):
    guest = memory.session("g", replace(GROUP, user=GUEST.user))
    guest.record(turn("Hello all.") + turn("I work in Zanzibar."))
    (saved,) = call(guest, "remember", text="Picnic on Sunday.")["saved"]
    owners = memory.remember(f"See [[{saved['path'].removesuffix('.md')}]].", "Mine")
    assert "erased" in call(guest, "forget", ids=[saved["id"], memory.search("Zanzibar")[0].id], hard=True)
    assert (_holding(memory), memory.read(owners.id).text) == ([], owners.text)


@pytest.mark.parametrize(("place", "left"), [(OWNER, 0), (GUEST, 1), (GROUP, 1)], ids=["owner", "guest", "group"])
def test_only_an_owners_own_chat_erases_the_same_words_elsewhere(open_memory, toy, place, left):
    memory = open_memory(embedder=toy, owners=[OWNER.user])
    memory.record("c", turn("I live in Zanzibar."), place)
    session = memory.session("d", place)
    (saved,) = call(session, "remember", text="I live in Zanzibar.")["saved"]
    assert "erased" in call(session, "forget", id=saved["id"], hard=True)
    assert _said(memory).count("I live in Zanzibar.") == left


@pytest.mark.parametrize(
    ("by", "line"),
    [("phrase", "- Went to Zanzibar"), ("id", "- I live in Zanzibar."), ("id", "- Merged [[Home|it]] today")],
)
def test_a_report_loses_the_lines_about_it_and_keeps_the_rest(memory, vault, by, line):
    note = memory.remember("I live in Zanzibar.", "Home")
    report = write(vault, "reports/Old.md", f"# Sleep\n{line}\n- Archived [[Voucher]]\n")
    memory.forget(note.id, hard=True) if by == "id" else memory.forget_matching("Zanzibar", confirm=True)
    assert report.read_text() == "# Sleep\n- Archived [[Voucher]]\n"


def test_a_handoff_loses_the_line_and_keeps_the_rest(memory):
    session = memory.session("monday", ATLAS)
    session.record(turn("Port the importer.", at=day(0)) + turn("We decided on Zanzibar.") + turn("Next, the tests."))
    session.hand_off()
    memory.forget_matching("Zanzibar", confirm=True)
    offered = memory.session("tuesday", ATLAS).context("hello")
    assert ("Port the importer" in offered, "forgotten" in offered, _holding(memory)) == (True, False, [])


def test_an_erase_removes_a_half_written_copy_and_spares_the_undo_of_other_notes(memory, vault):
    memory.update(memory.remember("Tea at four.").id, "Tea at five.")
    note = memory.remember("I live in Zanzibar.")
    memory.update(note.id, "I live in Leeds.")
    write(vault, f"thoughts/{TEMPORARY_PREFIX}1234", "I live in Zanzibar.")
    memory.forget(note.id, hard=True)
    assert _holding(memory) == []
    memory.undo()
    assert _said(memory) == ["Tea at four."]


def test_erasing_a_message_takes_only_its_own_lines_from_a_page(memory, vault):
    memory.record("c", [Message("user", "I work in Zanzibar."), Message("user", "The boiler is new.")])
    (file,) = vault.glob("conversations/*/*/*.md")
    gone, kept = (f"- Said [[{file.stem}#^{block}|here]]\n" for block in re.findall(r"\^(\w+)", file.read_text()))
    report = write(vault, "reports/Old.md", gone + kept)
    memory.forget(memory.search("Zanzibar")[0].id, hard=True)
    (renamed,) = vault.glob("conversations/*/*/*.md")
    assert (report.read_text(), _holding(memory)) == (kept.replace(file.stem, renamed.stem), [])


def test_a_topic_loses_the_line_of_an_erased_note_and_keeps_the_rest(memory, vault):
    said = ("Divorce lawyer.", "Divorce hearing.", "Divorce papers.", "Loan rate.", "Loan term.", "Loan broker.")
    notes = [memory.remember(text) for text in said]
    memory.think()
    memory.forget(notes[0].id, hard=True)
    page = memory.read("topics/Divorce (topic).md").text
    assert [word for word in ("lawyer", "forgotten", "hearing", "papers") if word in page] == ["hearing", "papers"]


@pytest.mark.parametrize(("user", "left"), [(GUEST.user, 0), ("telegram:3", 1)], ids=["same person", "neighbour"])
def test_erasing_a_message_reaches_its_repeat_in_a_group_only_if_the_same_person_said_it(memory, user, left):
    memory.record("own", [Message("user", "I live in Zanzibar.")], GUEST)
    (said,) = memory.search("Zanzibar")
    memory.record("g", [Message("user", "Hello all.")], GROUP)
    memory.record("g", [Message("user", "I live in Zanzibar.")], replace(GROUP, user=user))
    memory.forget(said.id, hard=True)
    assert _said(memory).count(said.text) == left


def test_a_persons_note_that_says_only_the_same_is_not_deleted(memory, vault):
    mine = write(vault, "Mine.md", "I live in Zanzibar.")
    memory.forget(memory.remember("I live in Zanzibar.").id, hard=True)
    assert mine.read_text() == "I live in Zanzibar."


@pytest.mark.parametrize("link", ["source: '[[Rome]]'", "source: '[[Missing]]'", "attachment: '[[Missing]]'"])
def test_erasing_a_note_spares_a_note_that_it_cites_and_minds_no_broken_link(memory, vault, link):
    memory.remember("Rome was hot.", "Rome")
    write(vault, "Trip.md", f"---\n{link}\n---\nZanzibar was wet.")
    memory.forget("Trip.md", hard=True)
    assert _said(memory) == ["Rome was hot."]


def test_a_message_goes_whole_if_it_is_named_along_with_its_thought(memory):
    memory.record("c", [Message("user", "I live in Zanzibar. The boiler rattles at night.")])
    (said,) = memory.search("boiler")
    memory.extract()
    memory.forget([said.id, memory.recent()[0].id], hard=True)
    assert _holding(memory, "boiler") == []


def test_erasing_a_thought_in_other_words_takes_the_message_that_it_came_from(open_memory, toy):
    thought = {"message": 1, "quote": "off to Zanzibar", "text": "Plans a long holiday on the island of Zanzibar."}
    memory = open_memory(embedder=toy, llm=ToyLlm(thoughts=lambda data: [thought]))
    memory.record("c", [Message("user", "Bags are packed. We are off to Zanzibar soon.")])
    memory.extract()
    edit(
        memory.path,
        memory.recent()[0].path,
        "\nPlans a long holiday on the island of [[Zanzibar]].",
        "\nTravels abroad.",
    )
    memory.forget(memory.recent()[0].id, hard=True)
    assert _holding(memory) == []


def test_a_name_that_holds_the_words_leaves_the_journal_with_the_links_to_it(memory, vault):
    write(vault, "Zanzibar.md", "Rain.")
    note = memory.remember("See [[Zanzibar]].", "Links")
    memory.update(note.id, "See nothing.")
    memory.forget("Zanzibar.md", hard=True)
    assert _holding(memory) == []


def test_a_conversation_is_renamed_if_only_its_name_holds_the_phrase(memory, vault):
    memory.record("c", turn("Hello."))
    (file,) = vault.glob("conversations/*/*/*.md")
    file.rename(file.with_stem("Zanzibar"))
    memory.forget_matching("Zanzibar", confirm=True)
    assert (_said(memory), _holding(memory)) == (["Hello.", "OK."], [])


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "wordings",
    [
        ("I don't eat pork.", "I do not eat pork."),
        ("User works as a nurse.", "I'm a nurse."),
        ("My birthday is May 4th.", "My birthday is 4 May."),
        ("I like tea and coffee.", "I like coffee and tea."),
        ("I'm diabetic.", "I am diabetic."),
        ("I do not speak to my father.", "i dont speak to my father."),
        ("I have two cats, Miso and Pickle.", "I have two cats - Miso and Pickle."),
    ],
    ids=lambda wordings: wordings[0],
)
def test_the_same_fact_in_another_wording_is_erased_too(memory, wordings, order):
    named, other = wordings[::order]
    memory.remember(other, at=day(1))
    memory.record("mine", [Message("user", f"{other} Which train goes to Leeds?", at=day(2))])
    memory.record("theirs", [Message("user", other, at=day(2))], GUEST)
    memory.forget(memory.remember(named, at=day(3)).id, hard=True)
    assert _said(memory) == sorted([other, "[forgotten] Which train goes to Leeds?"])


def test_a_sentence_with_all_the_telling_words_is_named_and_stays(memory):
    memory.record("c", [Message("user", "Hello there. When I skip lunch, I get migraines.", at=day(1))])
    memory.record("theirs", [Message("user", "Migraines come if I skip lunch, I get that.", at=day(1))], GUEST)
    before = _said(memory)
    report = memory.forget(memory.remember("I get migraines when I skip lunch.").id, hard=True)
    assert _said(memory) == before
    assert ["Hello there" in notice for notice in report.notices if "in other words" in notice] == [True]


@pytest.mark.parametrize(("role", "left"), [("user", "You are too slow."), ("assistant", "[forgotten]")])
def test_a_fact_said_back_is_erased_only_where_the_assistant_said_it(memory, role, left):
    memory.record("c", [Message(role, "You are too slow. The build broke.")])
    memory.forget(memory.remember("I'm too slow.").id, hard=True)
    assert _said(memory) == [f"{left} The build broke."]


def test_a_file_that_may_say_it_in_other_words_goes_by_its_new_name(memory):
    said = ["I get migraines when I skip lunch.", "When I skip lunch, I get migraines, sadly."]
    memory.record("c", [Message("user", text, at=day(1)) for text in said])
    report = memory.forget(memory.remember(said[0]).id, hard=True)
    (named,) = (notice.partition(" may say")[0] for notice in report.notices if "in other words" in notice)
    assert "migraines" not in named
    assert "sadly" in (memory.path / named).read_text()


def test_a_rewording_of_an_earlier_version_stays_where_it_was_said_since(memory):
    old = memory.remember("I don't eat pork.", at=day(1))
    new = memory.remember("I eat everything now.", replaces=old.id, at=day(5))
    memory.record("before", [Message("user", "I do not eat pork. Book a table.", at=day(2))])
    memory.record("since", [Message("user", "I do not eat pork.", at=day(9))])
    memory.forget(new.id, hard=True)
    assert _said(memory) == ["I do not eat pork.", "[forgotten] Book a table."]


def test_a_page_stays_though_its_thought_links_to_a_conversation_named_after_the_erased_words(memory):
    memory.record("c", [*turn("I take lithium every morning."), *turn("My neighbour Zebedee keeps bees.")])
    memory.extract()
    report = memory.forget("I take lithium every morning", hard=True)
    deleted = [path for change in report.changes if change.action == "delete" for path in change.paths]
    assert deleted == ["thoughts/I take lithium every morning.md"]
    assert (memory.path / "people/Zebedee.md").exists()


def test_a_preview_quotes_a_short_reply_that_goes_whole(memory):
    memory.record("c", turn("I'm allergic to nuts.", "No nuts, then. Baked apples are a safe dessert."))
    memory.extract()
    preview = memory.forget("I'm allergic to nuts", hard=True, dry_run=True)
    assert any("Baked apples" in change.reason for change in preview.changes)
