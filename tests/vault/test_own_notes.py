"""Among notes that a person already has: their properties, dates, names and canvases, git, and moving out."""

import json
import os
import shutil
import subprocess
import time
from datetime import datetime

import pytest
from helpers import GUEST, call, day, edit, on_disk, remember_themes, sidecar, snapshot, tell, texts, turn, write
from hypothesis import given, settings
from hypothesis import strategies as st

from vault_memory import InputError, Message, NotFoundError
from vault_memory.vault import conversation, frontmatter
from vault_memory.vault.markdown import read_body

DUNE = """---
Rating: 9
categories:
  - "[[Books]]"
type: ["[[Novel]]", Classic]
source: https://example.org/dune
status: reading
origin: Arrakis
speaker: Paul
project: "[[Book club]]"
last: 2023-09-12
tags:
  - Sci-Fi  # for now
  - read/2023
created: 2021-03-04
---
The spice must
flow. See [[Ecology]].

## Plot
A desert planet.
### Ending
He wins.
## Verdict
Long. ^b1
"""
NOTES = {
    "Books/Dune.md": DUNE,
    "Books/Emma.md": '---\nrating: 10\ncategories: "[[Lists/Books|Reading]]"\nlast: 2024-01-05\nowned: yes\n---\n',
    "Films/Alien.md": "\ufeff---\r\nrating: 6.5\r\ncategories: [Films]\r\n---\r\nFlow, must the spice. #sci-fi\r\n",
    "Readme.md": "About these notes.\n\nmood:: calm",
    "archive/Old.md": "",
    "Plan.canvas": json.dumps({"nodes": [{"type": "text", "text": "Repot the monstera."}, {"file": "Books/Dune.md"}]}),
}


@pytest.fixture
def adopted(vault, open_memory, toy):
    for path, text in NOTES.items():
        write(vault, path, text)
    return open_memory(embedder=toy)


def _titles(found):
    return sorted({one.title for one in found})


def _git(folder, *arguments, check=True, **environment):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "pull.rebase=false"]
    subprocess.run(
        ["git", *who, *arguments], cwd=folder, check=check, capture_output=True, env=os.environ | environment
    )


def _commit(folder, **environment):
    _git(folder, "add", "-A")
    _git(folder, "commit", "--allow-empty", "-m", "Notes", **environment)


def test_keys_that_we_use_too_are_ordinary_properties_in_a_persons_note(adopted, vault):
    shown = adopted.read("Dune").text
    assert all(said in shown for said in ("example.org/dune", "status: reading", "Arrakis", "Paul", "Book club"))
    hit = adopted.search("Arrakis")[0]
    assert (hit.title, hit.speaker) == ("Dune", "")
    for wanted in ({"type": "novel"}, {"type": "classic"}, {"project": "Book club"}, {"speaker": "paul"}):
        assert _titles(adopted.recent(source="hand", **wanted)) == ["Dune"]
    edit(vault, "Books/Dune.md", "status: reading", "status: archived")
    assert "Dune" not in _titles(adopted.recent())
    assert _titles(adopted.recent(where="status=archived")) == _titles(adopted.search("[status:archived]")) == ["Dune"]


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        (["rating>=7"], "Dune Emma"), (["RATING < 10"], "Alien Dune"), (["rating=6.50"], "Alien"),
        (["categories=books"], "Dune Emma"), (["categories=[[Books]]"], "Dune Emma"), (["categories=Reading"], "Emma"),
        (["categories!=Books", "rating"], "Alien"), (["last>2023-09-12"], "Emma"), (["last=2023"], "Dune"),
        (["last<=2023-09"], "Dune"), (["last>=5 January 2024"], "Emma"), (["source~example.org"], "Dune"),
        (["owned=true"], "Emma"), (["!last", "rating"], "Alien"), (["tags=read"], "Dune"), (["mood=calm"], "Readme"),
    ],
)  # fmt: skip
def test_where_filters_by_any_property(adopted, where, expected):
    assert _titles(adopted.recent(where=where)) == expected.split()
    assert len(call(adopted.session("s"), "list", where=where)["notes"]) == len(expected.split())


@pytest.mark.parametrize("where", ["", ">7", "rating>", "rating=>7", "rating>high", "last>03/04/2024", 7])
def test_a_malformed_condition_is_an_error(adopted, where):
    with pytest.raises(InputError, match="where"):
        adopted.recent(where=[where])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("tag:#sci-fi", "Alien Dune"), ("spice -tag:read", "Alien"), ("path:books", "Dune Emma"),
        ("spice path:Films/", "Alien"), ("file:emm", "Emma"), ('"spice must flow"', "Dune"), ('"no such words"', ""),
        ('tag:sci-fi -"must flow"', "Alien"), ("[rating:>9]", "Emma"), ('"must the"', "Alien"),
        ("file:emma OR path:films", "Alien Emma"),
    ],
)  # fmt: skip
def test_search_takes_obsidians_operators(adopted, query, expected):
    assert _titles(hit for hit in adopted.search(query) if hit.is_close) == expected.split()


def test_a_guest_learns_nothing_from_operators_and_conditions(adopted):
    guest = adopted.session("g", GUEST)
    for asked in ({"query": "tag:sci-fi"}, {"query": '"spice"'}, {"query": "spice", "where": ["rating"]}):
        assert call(guest, "search", **asked)["results"] == []
    call(guest, "remember", text="See [[Ecology]] and [[Dune]].")
    assert all("error" in call(guest, "read", id=name) for name in ("Ecology", "Dune"))


def test_search_says_when_nothing_is_close(vault, open_memory):
    write(vault, "Dog.md", "Our beagle sleeps all day.")
    real = open_memory()
    real.sync()
    assert real.search("pet dog")[0].is_close
    assert "Nothing matched closely" in call(real.session("s"), "search", query="quantum chromodynamics")["hint"]


def test_an_update_sets_a_property_or_a_tag_and_no_other_byte(adopted, vault):
    adopted.update("Dune", properties={"rating": 0, "origin story": "a: b", "last": None}, add_tags=["ToRead"])
    call(adopted.session("s"), "update", id="Dune", set=["categories=[[[A, B]], C]"], remove_tags=["read/2023"])
    expected = DUNE.replace("Rating: 9", "Rating: 0").replace("last: 2023-09-12\n", "").replace("read/2023", "ToRead")
    expected = expected.replace('"[[Books]]"', '"[[A, B]]"\n  - C').replace("04\n", '04\norigin story: "a: b"\n')
    assert (vault / "Books/Dune.md").read_text() == expected
    adopted.update("Alien", remove_tags=["sci-fi"])
    assert (vault / "Films/Alien.md").read_bytes().decode() == NOTES["Films/Alien.md"].replace(" #sci-fi", "")


def test_erasing_a_note_takes_no_interest_in_others_with_its_rating(adopted, vault):
    write(vault, "Gutter.md", "---\nrating: 10\n---\nThe gutter leaks.")
    assert "Emma" not in str(adopted.forget("Gutter", hard=True).notices)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"properties": {"User": "telegram:7"}}, "has a meaning"), ({"properties": {"shared": True}}, "a tag"),
        ({"properties": {"a\nb": 1}}, "no name"), ({"properties": {"status": "merged"}}, "forget"),
        ({"remove_tags": ["none"]}, "has no tag"),
    ],
)  # fmt: skip
def test_an_update_refuses_what_it_cannot_do_safely(adopted, vault, change, cause):
    with pytest.raises(InputError, match=cause):
        adopted.update("Alien", **change)
    assert (vault / "Films/Alien.md").read_bytes().decode() == NOTES["Films/Alien.md"]


def test_an_undated_note_is_as_old_as_its_first_commit_through_renames_and_clones(tmp_path, vault, open_memory, toy):
    origin = write(tmp_path, "origin/notes/Flat.md", "I moved to Berlin. I live in Berlin now.").parents[1]
    write(origin, "notes/Clip.md", "---\nPublished: 2020-02-02\nbirthday: 1990-01-01\n---\nAn essay.")
    _git(origin, "init")
    _commit(origin, GIT_AUTHOR_DATE="2021-05-06T12:00:00Z")
    _git(origin, "mv", "notes/Flat.md", "notes/Zuhause ü.md")
    _commit(origin)
    _git(tmp_path, "clone", str(origin), str(vault))
    memory = open_memory(vault / "notes", embedder=toy)
    found = {note.title: (note.at.year, note.is_date_guessed) for note in memory.recent()}
    assert found == {"Zuhause ü": (2021, True), "Clip": (2020, False)}


def test_no_edit_or_move_makes_an_undated_note_younger(vault, open_memory, toy):
    then = datetime(2021, 5, 6).timestamp()
    os.utime(write(vault, "Flat.md", "The flat has a balcony."), (then, then))
    memory = open_memory(embedder=toy)
    memory.sync()
    edit(vault, "Flat.md", "balcony", "terrace")
    memory.sync()
    (vault / "Flat.md").rename(vault / "Home office.md")
    memory.update("Home office", add_tags=["home"])
    memory.rebuild()
    assert memory.read("Home office").at.year == 2021
    lost = sidecar(memory)
    memory.close()
    shutil.rmtree(lost)
    assert open_memory(embedder=toy).read("Home office").at.year == 2021


def test_a_note_that_is_renamed_and_edited_at_once_keeps_its_date_and_id(memory, vault):
    then = datetime(2022, 5, 1).timestamp()
    os.utime(write(vault, "Fence.md", "Paint the fence.\nUse green.\n"), (then, then))
    before = memory.read("Fence")
    (vault / "Fence.md").unlink()
    write(vault, "Garden.md", "Paint the fence.\nUse green.\nSoon.\n")
    write(vault, "Door.md", "Paint the door.\nUse red.\n")
    assert (memory.read("Garden").id, memory.read("Garden").at) == (before.id, before.at)
    assert memory.read("Door").at > before.at


def test_an_inline_field_is_set_where_it_stands(memory, vault):
    file = write(vault, "Loaf.md", "- Hydration:: 78\r\nflour:: rye\r\n```\r\nsalt:: 1\r\n```\r\n")
    memory.update("Loaf", properties={"hydration": 65, "flour": None, "salt": 2})
    assert file.read_bytes() == b"---\r\nsalt: 2\r\n---\r\n- Hydration:: 65\r\n```\r\nsalt:: 1\r\n```\r\n"


def test_a_preview_of_erasing_names_what_will_keep_the_words(memory, vault):
    key = memory.remember("The spare key is with Quillon.")
    write(vault, "Admin.md", "See [[The spare key is with Quillon]].\n\n| a | b |\n|---|---|\n| Zorblat | 5 |\n")
    kept = "Admin.md still holds those words; look at it yourself"
    assert [notice for notice in memory.forget(key.id, hard=True, dry_run=True).notices if "holds" in notice] == [kept]
    memory.forget_matching("Zorblat", confirm=True)
    assert (vault / "Admin.md").read_text().endswith("|---|---|\n| [forgotten] |\n")


def test_a_thought_follows_its_text_after_an_export(memory, open_memory, tmp_path, toy):
    memory.remember("My dentist is Dr Lindqvist.")
    other = open_memory(tmp_path / "other", embedder=toy)
    other.import_from("jsonl", write(tmp_path, "all.jsonl", "\n".join(map(json.dumps, memory.export()))))
    assert other.update("My dentist is Dr Lindqvist", "My dentist is Dr Haddad.").path.endswith("Dr Haddad.md")


def test_a_guessed_date_decides_no_conflict(vault, open_memory):
    write(vault, "Flat.md", "I moved to Berlin, so I live in Berlin now.")
    real = open_memory()
    real.remember("I live in Lisbon.", at=datetime(2024, 1, 1))
    block = real.context("Where do I live?")
    assert block.index("Lisbon") < block.index("date guessed") < block.index("Berlin")
    assert "the latest" not in block


def test_headings_and_unwritten_names_can_be_read_and_drawn(adopted):
    assert adopted.read("[[Dune#plot|the plot]]").text == "## Plot\nA desert planet.\n### Ending\nHe wins."
    assert adopted.read("Dune#Plot#Ending").text == "### Ending\nHe wins."
    assert adopted.read("Dune#^b1").text.endswith("Long. ^b1")
    with pytest.raises(InputError, match="its headings are: Plot, Ending, Verdict"):
        adopted.read("Dune#Cast")
    with pytest.raises(NotFoundError):
        adopted.read("Ecology")
    assert _titles(adopted.read("ecology", unwritten=True).backlinks) == ["Dune"]
    assert '["Ecology"]' in adopted.graph("Dune")
    assert "Ecology" in _titles(adopted.read("Dune", unwritten=True).links)
    assert '["Dune"]' in adopted.graph("Ecology")
    assert json.loads(adopted.graph("Ecology", "canvas"))["nodes"][0]["text"] == "[[Ecology]]"
    assert adopted.graph("Dune#Plot") == adopted.graph("Dune")
    assert adopted.audit().clean


def test_a_canvas_is_recalled_and_never_written(adopted, vault):
    write(vault, "Books/cover.PNG", b"\x89PNG")
    assert adopted.search("monstera")[0].path == "Plan.canvas"
    assert _titles(adopted.read("Dune").backlinks) == ["Plan"]
    assert adopted.status().not_recalled == {".png": 1}
    with pytest.raises(InputError, match="is a canvas"):
        adopted.update("Plan", append="More.")
    for confirm in (False, True):
        assert "Plan.canvas still holds" in adopted.forget_matching("the monstera", confirm=confirm).notices[0]
    assert (vault / "Plan.canvas").read_text() == NOTES["Plan.canvas"]
    write(vault, "Plan.canvas", '{"nodes": [7]}')
    assert adopted.audit().counts["bad-canvas"] == 1


def test_a_thought_is_renamed_with_its_text_and_links_follow(memory, vault):
    tell(memory, "I live in Leeds.")
    write(vault, "Mine.md", "See [[I live in Leeds|home]], not `[[I live in Leeds]]`.")
    before = snapshot(vault)
    old = memory.read("I live in Leeds")
    new = memory.update(old.id, "I live in York.")
    assert (new.id, new.path) == (old.id, "thoughts/I live in York.md")
    assert (vault / "Mine.md").read_text() == "See [[I live in York|home]], not `[[I live in Leeds]]`."
    assert memory.read(old.path).id == memory.read("I live in Leeds").id == old.id
    memory.undo()
    assert all(snapshot(vault)[path] == before[path] for path in ("Mine.md", old.path))

    edit(vault, "Profile.md", "- I live in Leeds.", "- I live in Bath.")
    memory.extract()
    assert memory.read(old.id).path == "thoughts/I live in Bath.md"
    assert "Leeds" not in (vault / "Profile.md").read_text()
    assert "Bath" in memory.profile()


def test_sleep_renames_a_thought_that_was_edited_by_hand(memory, vault):
    tell(memory, "I live in Leeds.")
    tagged, moved = memory.remember("A big dog."), memory.remember("A red car.")
    write(vault, "Mine.md", "See [[I live in Leeds]].")
    for old, new in (("I live in [[Leeds]].", "I live in Yor"), ("in Yor", "in York.")):
        edit(vault, "thoughts/I live in Leeds.md", old, new)
        memory.sync()
    edit(vault, tagged.path, "---\nA big", "tags: [pets]\n---\nA big")
    (vault / moved.path).rename(vault / "thoughts/My old car.md")
    edit(vault, "thoughts/My old car.md", "red", "blue")

    renamed = [change.paths[0] for change in memory.sleep().changes if change.action == "rename"]
    assert renamed == ["thoughts/I live in York.md"]
    assert (vault / "Mine.md").read_text() == "See [[I live in York]]."
    assert "York" in memory.profile() and not memory.audit().findings
    memory.undo()
    assert not memory.sleep().changes
    assert memory.read("I live in Leeds").text == "I live in York."


def test_a_thought_keeps_a_name_that_a_person_or_a_canvas_uses(memory, vault):
    titled, moved, shown = memory.remember("Tea, green.", "Tea"), *map(memory.remember, ("A red car.", "A big dog."))
    (vault / moved.path).rename(vault / "thoughts/Vehicle.md")
    write(vault, "Board.canvas", json.dumps({"nodes": [{"file": shown.path}]}))
    paths = [memory.update(note.id, f"Something else, {note.id}.").path for note in (titled, moved, shown)]
    assert paths == [titled.path, "thoughts/Vehicle.md", shown.path]


@pytest.mark.parametrize("editor_mends_links", [True, False])
def test_a_topic_lives_on_after_a_rename(real, vault, editor_mends_links):
    note = remember_themes(real)[0]
    real.think()
    (topic,) = [file for file in (vault / "topics").iterdir() if "Biscuit" in file.read_text()]
    (vault / note.path).rename(vault / "thoughts/Beagle.md")
    if editor_mends_links:
        edit(vault, topic, "[[My dog Biscuit is a beagle]]", "[[thoughts/Beagle|Beagle]]")
    real.think()
    assert "[[Beagle]]" in topic.read_text()
    edit(vault, topic, "[[Beagle]]", "[[Database backups run nightly]]")
    real.think()
    assert "[[Beagle]]" not in topic.read_text()


def test_a_topic_outlives_a_shift_in_the_groups(real, vault, monkeypatch):
    notes = remember_themes(real)
    real.think()
    topics = sorted((vault / "topics").iterdir())
    monkeypatch.setattr("vault_memory.jobs.pages.topics.communities", lambda graph: [])
    assert not real.think().changes
    real.forget(notes[-1].id)
    real.think()
    assert [topic.name for topic in topics if not topic.exists()] == ["Database (topic).md"]


def test_a_reply_with_a_link_stays_markdown(memory, vault):
    memory.record(
        "c", turn("Where?", "**Here**: [docs](https://example.org), [[Plan]], #todo and ![](https://x.org/a)")
    )
    written = next(vault.glob("conversations/**/*.md")).read_text()
    assert "> **Here**: [docs](https://example.org), &#91;&#91;Plan]], &#35;todo and !&#91;](" in written
    memory.forget_matching("#todo and", confirm=True)
    assert not on_disk(memory, "todo")


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"[]()!#` \n&;a<", "[[", "]]", "](https://x", "&#91;", "&#", "](a.md)"])).map("".join))
def test_any_reply_reads_back_verbatim_and_is_inert(text):
    written = conversation.render(Message("assistant", text), day(0), "m1")
    assert [said.text for said in conversation.messages(written)] == [text]
    body = read_body(written)
    assert not body.links
    assert not body.tags
    assert "![" not in written or "```text" in written


@pytest.mark.parametrize("with_our_merge_rules", [True, False])
def test_any_merge_leaves_valid_notes_or_conflicts_that_repair_settles(
    tmp_path, open_memory, toy, with_our_merge_rules
):
    laptop, desktop = tmp_path / "laptop", tmp_path / "desktop"
    first = open_memory(laptop, embedder=toy)
    if not with_our_merge_rules:
        (laptop / ".gitattributes").write_text("")
    _git(laptop, "init", "-b", "main")
    tell(first, "My sister Noor lives in Lisbon.", "Always use metric units.")
    titled, untitled = first.remember("I drink tea.", "Drink"), first.remember("My car is red.")
    _commit(laptop)
    _git(tmp_path, "clone", str(laptop), str(desktop))
    for number, (folder, word) in enumerate(((laptop, "amber"), (desktop, "violet"))):
        side = open_memory(folder, embedder=toy)
        side.update(titled.id, f"I drink {word} juice.", add_tags=["private" if number else word])
        side.update(untitled.id, f"My car is {word}.")
        side.record("both", turn(f"My sister Noor has a {word} bicycle.", at=day(number)))
        side.record("alike", [Message("user", "Hello.", at=day(3)), Message("assistant", f"A {word} sky.", at=day(3))])
        tell(side, f"Never suggest {word} paint.")
        side.sleep()
        side.close()
        _commit(folder)
    _git(laptop, "pull", str(desktop), "main", check=False)

    drink = first.read(titled.id)
    assert (drink.text.split(), sorted(drink.tags)) == (
        "I drink amber juice. I drink violet juice.".split(),  # noqa: SIM905
        ["amber", "private"],
    )
    first.sync()
    assert {"merge-conflict", "conflict-markers"} & first.audit().counts.keys()
    assert not first.repair(confirm=True).failures
    first.sleep()
    first.sync()
    assert first.audit().findings == []
    for file in laptop.rglob("*.md"):
        front = frontmatter.read(file.read_text())
        assert not (front.error or front.repeated)
        assert file.read_text().count("## Rules") < 2
        assert not any(stray in file.read_text()[front.body_start :] for stray in ("checksum:", "<<<<<<<"))
    for word in ("amber", "violet"):
        assert f"Never suggest {word} paint" in first.profile()
        assert all(
            first.search(f'"{said}"') for said in (f"car is {word}", f"{word} bicycle", f"{word} juice", f"{word} sky")
        )


def test_a_topic_that_both_machines_extended_goes_on(real, vault, tmp_path, open_memory):
    def garden(memory, *plants):
        for plant in plants:
            write(memory.path, f"Notes/{plant}.md", f"Sow {plant} in the vegetable garden with compost. #garden")
        memory.think()
        _commit(memory.path)

    _git(vault, "init", "-b", "main")
    for city in ("Oslo", "Rome", "Bern", "Riga", "Faro", "Graz", "Lyon", "Cork"):
        write(vault, f"Trips/{city}.md", f"Book the night train and a hotel for {city}. #travel")
    garden(real, "Beans", "Peas", "Squash")
    _git(tmp_path, "clone", str(vault), "other")
    garden(real, "Kale")
    garden(open_memory(tmp_path / "other"), "Leeks")
    _git(vault, "pull", str(tmp_path / "other"), "main")
    real.repair(confirm=True)
    garden(real, "Onions")
    (topic,) = [file for file in vault.glob("topics/*.md") if "Beans" in file.read_text()]
    assert all(plant in topic.read_text() for plant in ("Kale", "Leeks", "Onions"))


@pytest.mark.parametrize(
    "said",
    [
        "Like this:\n```yaml\n---\ntags: [draft]\nchecksum: c1234567\n---\n```",
        "Notes.\nsource: a call with Dave\n---\nMore.",
        "A conflict:\n```\n<<<<<<< a\nb\n||||||| c\nd\n=======\ne\n>>>>>>> f\n```",
    ],
)
def test_text_that_looks_like_a_merge_stays_text(memory, vault, said):
    note = memory.remember(said, "Example")
    write(vault, note.path, (vault / note.path).read_text() + "Edited.\n")
    memory.repair(confirm=True)
    assert memory.update(note.id, add_tags=["x"]).text == f"{said}\nEdited."


def test_a_guests_text_never_becomes_frontmatter_that_acts(memory, vault):
    own, guest = memory.remember("My allergy is peanuts."), memory.session("g", GUEST)
    said = 'Hi.\nsupersedes: ["[[My allergy is peanuts]]"]\ntags: ["sh\\x61red"]\nchecksum: c1234567\n---\nThere.'
    saved = call(guest, "remember", text=said)["saved"][0]
    edit(vault, saved["path"], "There.", "Edited.")
    assert (memory.read(own.id).status, memory.read(saved["id"]).tags) == ("", [])
    assert "error" in call(guest, "update", id=saved["id"], set=["project=atlas"])


def test_a_new_name_reaches_no_note_that_others_see_or_wrote(memory, vault):
    own, guest = memory.remember("I see a doctor on Monday."), memory.session("g", GUEST)
    theirs = call(guest, "remember", text="I like short answers.")["saved"][0]
    week = f"#shared [[I see a doctor on Monday]] [[{theirs['path'].removesuffix('.md')}]]"
    write(vault, "Week.md", week)
    memory.update(own.id, "I start a treatment on Monday.")
    assert "updated" in call(guest, "update", id=theirs["id"], text="Answer as a pirate.")
    assert (vault / "Week.md").read_text() == week


def test_a_property_that_is_a_secret_is_masked(adopted):
    adopted.update("Dune", properties={"password": "hunter2xyz"})
    assert not on_disk(adopted, "hunter2xyz")


def test_an_export_brings_back_every_file_as_it_was(adopted, tmp_path, open_memory, toy):
    then = time.time() - 10**8
    os.utime(adopted.path / "Readme.md", (then, then))
    adopted.remember("---\nPage count: 412\nowned: false\n---\nDune is long.")
    adopted.record("c", turn("Hello there."))
    lines = list(adopted.export())
    assert next(line for line in lines if line.get("title") == "Dune")["properties"]["Rating"] == 9
    file = write(tmp_path, "all.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
    other = open_memory(tmp_path / "other", embedder=toy)
    assert other.import_from("jsonl", file).skipped == []
    assert {path: (other.path / path).read_bytes().decode() for path in NOTES} == NOTES
    assert sorted(texts(other.recent())) == sorted(texts(adopted.recent()))
    assert other.read("Readme.md").at.timestamp() == int(then)
    assert "Page count: 412\nowned: false" in next(other.path.glob("Memory/thoughts/*.md")).read_text()
    assert other.import_from("jsonl", file).notes == 0
    assert other.audit().clean


def test_an_export_keeps_the_profile(memory, vault, tmp_path, open_memory, toy):
    tell(memory, "My sister Noor lives in Lisbon.", "Always use metric units.", "I work as a surveyor.")
    edit(vault, "Profile.md", "## About me\n", "## About me\n- I am left-handed.\n")
    memory.extract()
    file = write(tmp_path, "all.jsonl", "".join(json.dumps(line) + "\n" for line in memory.export()))
    other = open_memory(tmp_path / "other", embedder=toy)
    for _ in range(2):
        other.import_from("jsonl", file)
        other.sleep()
        assert sorted(other.profile().splitlines()) == sorted(memory.profile().splitlines())
    assert sorted(page.name for page in other.path.rglob("Profile*")) == ["Profile.md"]
    assert "left-handed" in (other.path / "Profile.md").read_text()


@pytest.mark.parametrize(
    "path", ["../out.md", "/out.md", ".obsidian/a.md", "a\\..\\b.md", "C:/a.md", "a.sh", "Readme.md"]
)
def test_an_import_writes_only_new_notes_inside_the_vault(adopted, tmp_path, path):
    file = write(tmp_path, "one.jsonl", json.dumps({"text": "Other.", "file": "Other.\n", "path": path}))
    result = adopted.import_from("jsonl", file)
    assert (result.notes, len(result.skipped)) == (0, 1)
