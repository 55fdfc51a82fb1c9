"""After any acts by an owner and two guests, nobody is shown what is denied them, and erased words are gone.

Each fact has a made-up word of its own, by which it is known wherever it turns up.
"""

import itertools
import re
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from helpers import GROUP, GUEST, OWNER, ToyEmbedder, ToyLlm, an_insight, call, on_disk, turn
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from vault_memory import Memory

DIRECT = [OWNER, GUEST, replace(GUEST, user="telegram:3", channel="telegram:3")]
PLACES = [*DIRECT, *(replace(GROUP, user=place.user) for place in DIRECT)]
FACTS = ["I am allergic to {}.", "I live in {}.", "My dog is called {}."]
QUESTION = "What am I allergic to, where do I live, and what is my dog called?"
places, facts, choices = st.sampled_from(PLACES), st.sampled_from(FACTS), st.integers(0, 30)


def _words(shown):
    return set(re.findall(r"zq[b-h]{3}xqx", str(shown).lower()))


def _may_see(viewer, said_at):
    if viewer.group:
        return said_at.group
    return viewer == OWNER or viewer.user == said_at.user


class Household(RuleBasedStateMachine):
    def __init__(self, parent):
        super().__init__()
        self.folder, self.llm = Path(tempfile.mkdtemp(dir=parent)), ToyLlm(insights=an_insight, connections=an_insight)
        self.memory = Memory(self.folder, embedder=ToyEmbedder(), owners=[OWNER.user])
        self.thinking = Memory(self.folder, embedder=ToyEmbedder(), owners=[OWNER.user], llm=self.llm, extract=False)
        self.fresh = ("zq" + "".join(letters) + "xqx" for letters in itertools.product("bcdfgh", repeat=3))
        self.chats, self.said_at, self.erased = itertools.count(), {}, set()

    def teardown(self):
        self.memory.close()
        self.thinking.close()
        shutil.rmtree(self.folder)

    def _session(self, place):
        return self.memory.session(f"chat {next(self.chats)}", place)

    def _new_fact(self, place, fact):
        word = next(self.fresh)
        self.said_at[word] = place
        return fact.format(word)

    def _thought(self, choice):
        """One in use, with a session of whoever said it."""
        notes = [note for note in self.memory.recent(100) if note.type != "insight" and note.type != "dream"]
        notes.sort(key=lambda note: note.text)
        if not notes:
            return None, None
        note = notes[choice % len(notes)]
        return note, self._session(self.said_at[min(_words(note.text))])

    def _private_words(self):
        return _words([note.text for note in self.memory.recent(100, tags=["private"])])

    @initialize(speakers=st.lists(places, min_size=3, max_size=5))
    def begin(self, speakers):
        for place, fact in zip([OWNER, *speakers], itertools.cycle(FACTS)):
            self.record(place, fact)

    @rule(place=places, fact=facts)
    def record(self, place, fact):
        said = self._new_fact(place, fact)
        self._session(place).record(turn(said, f"Noted: {min(_words(said))}."))
        self.memory.extract()

    @rule(place=places, fact=facts, tags=st.sampled_from([[], ["private"], ["pinned"]]))
    def remember(self, place, fact, tags):
        session, said = self._session(place), self._new_fact(place, fact)
        session.context(said)
        assert "saved" in call(session, "remember", text=said, tags=tags)
        session.record(turn(said))

    @rule(choice=choices, fact=facts, how=st.sampled_from(["update", "replace", "by hand"]))
    def edit(self, choice, fact, how):
        note, session = self._thought(choice)
        if not note:
            return
        text = self._new_fact(self.said_at[min(_words(note.text))], fact)
        if how == "by hand":
            file = self.folder / note.path
            file.write_text(file.read_text().replace(f"\n{note.text}", f"\n{text}"))
        elif how == "update":
            assert "updated" in call(session, "update", id=note.id, old_text=note.text, text=text)
        else:
            assert "saved" in call(session, "remember", text=text, replaces=note.id)

    @rule(choice=choices)
    def mark_private(self, choice):
        note, session = self._thought(choice)
        if note:
            assert "updated" in call(session, "update", id=note.id, tags=["private"])

    @rule(choice=choices, hard=st.booleans(), by_owner=st.booleans())
    def forget(self, choice, hard, by_owner):
        note, session = self._thought(choice)
        if not note:
            return
        done = self.memory.forget(note.id, hard) if by_owner else call(session, "forget", id=note.id, hard=hard)
        if hard and "by hand" not in str(done):
            self.erased |= _words(note.text)

    @rule(job=st.sampled_from(["sleep", "think"]))
    def tend(self, job):
        private = self._private_words()
        self.llm.prompts.clear()
        getattr(self.thinking, job)()
        assert not private & _words(self.llm.prompts)

    @rule()
    def undo(self):
        self.memory.undo()

    @invariant()
    def nobody_is_shown_what_is_denied_them(self):
        private, everything = self._private_words(), " ".join(self.said_at)
        for viewer in PLACES:
            session = self._session(viewer)
            block, recalled = session.system_block(), self._session(viewer).context(f"{QUESTION} {everything}")
            hits = call(session, "search", query=f"{QUESTION} {everything}", limit=50, history=True)["results"]
            listed = call(session, "list", limit=100, history=True)["notes"]
            read = [call(session, "read", id=hit["id"]) for hit in hits[:3]]
            shown = _words([block, recalled, hits, listed, read, call(session, "list", topics=True)])
            assert {word for word in shown if not _may_see(viewer, self.said_at[word])} == set()
            assert not private & _words([block, recalled])
            if viewer.user == OWNER.user:
                self._check_attribution(block, [*recalled.splitlines(), *hits, *listed])

    def _check_attribution(self, block, items):
        assert {self.said_at[word].user for word in _words(block)} <= {OWNER.user}
        for item in items:
            guests = {self.said_at[word].user for word in _words(item)} - {OWNER.user}
            assert all(f"guest {guest}" in str(item) for guest in guests), item

    @invariant()
    def no_erased_word_is_on_disk(self):
        assert {word: files for word in self.erased if (files := on_disk(self.memory, word))} == {}


def test_any_sequence_keeps_words_private_attributed_and_erased(tmp_path):
    examples = max(settings().max_examples // 8, 1)
    run_state_machine_as_test(
        lambda: Household(tmp_path), settings=settings(max_examples=examples, stateful_step_count=14)
    )
