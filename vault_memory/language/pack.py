"""The form of a language pack. Every field is optional: a language that lacks a cue simply never shows it."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from vault_memory.language.letters import fold

WordSet = frozenset[str]
_NONE: WordSet = frozenset()


class Cue:
    """A pattern that is compiled when first used, as compiling them all would slow a command's start."""

    def __init__(self, *alternatives: str, flags: int = 0) -> None:
        self.pattern, self.flags = "|".join(alternatives), flags

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, self.flags)

    def search(self, text: str, start: int = 0, end: int = sys.maxsize) -> re.Match[str] | None:
        return self._compiled.search(text, start, end)

    def match(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self._compiled.match(text, start)

    def fullmatch(self, text: str) -> re.Match[str] | None:
        return self._compiled.fullmatch(text)

    def finditer(self, text: str, start: int = 0, end: int = sys.maxsize) -> Iterator[re.Match[str]]:
        return self._compiled.finditer(text, start, end)

    def findall(self, text: str) -> list[str]:
        return self._compiled.findall(text)

    def split(self, text: str) -> list[str]:
        return self._compiled.split(text)

    def sub(self, replacement: str | Callable[[re.Match[str]], str], text: str) -> str:
        return self._compiled.sub(replacement, text)


NEVER = Cue("(?!)")


def words(listed: str) -> WordSet:
    return frozenset(listed.split())


class Words(NamedTuple):
    stop: WordSet = _NONE
    irregular_verbs: Mapping[str, str] = {}  # from a form that a stemmer misses to its base
    other_forms: Mapping[str, str] = {}  # the same for plurals and spellings
    plural_ending: tuple[str, ...] = ()
    contraction: Cue = NEVER  # left out of search terms
    after_name: Cue = NEVER  # an ending that belongs to the name before it
    abbreviation: Cue = NEVER  # text that ends in a dot without ending a sentence
    negation: Cue = NEVER
    small_talk: WordSet = _NONE  # a message of only these needs no memory
    pleasantries: WordSet = _NONE  # a reply of only these tells nothing
    roles: WordSet = _NONE  # a speaker called this has no name
    no_theme: WordSet = _NONE  # too bland to name a topic
    unpunctuated: Mapping[str, str] = {}  # from a word as typed in a hurry to how it is written
    associations: tuple[Path, ...] = ()  # files of the words that a question's word calls for (index/associations.py)


class Span(Enum):
    """How the named groups of a period's pattern are read. `last`, where it matches, means the one before this."""

    DATE = auto()  # month; optionally day, year, last
    YEAR = auto()  # year
    SEASON = auto()  # season; optionally year, last
    CALENDAR_UNIT = auto()  # optionally unit, else a week, and last: "this month"
    UP_TO_TODAY = auto()  # unit; optionally count: "the last two weeks"
    AGO = auto()  # count, unit
    WEEKDAY = auto()  # weekday
    DAY = auto()  # day_name


class Calendar(NamedTuple):
    months: Mapping[str, int] = {}  # every spelling, in lower case
    weekdays: Mapping[str, int] = {}  # Monday is 0
    seasons: Mapping[str, int] = {}  # the month that each begins with
    day_names: Mapping[str, int] = {}  # how many days back
    counts: Mapping[str, int] = {}
    units: Mapping[str, str] = {}  # to day, weekend, week, month or year
    dates: tuple[Cue, ...] = ()  # a whole date as typed in frontmatter, with a group for each part
    periods: tuple[tuple[Cue, Span], ...] = ()  # patterns for the time that a question names, tried in order
    may_name_period: Cue = NEVER  # a quick test, true of any text that one of `periods` matches
    open_ends: tuple[Cue, ...] = ()  # just before a period: the group before, until, after or since
    # The day of a plan, tried in order. Groups: month, day, year; weekday, next, later; ahead; holiday; count, unit.
    days_ahead: tuple[Cue, ...] = ()
    names_ahead: Mapping[str, int] = {}  # how many days on
    holidays: Mapping[str, tuple[int, int]] = {}  # to month and day, without apostrophes
    recurs: Cue = NEVER  # it is no single day
    is_over: Cue = NEVER  # the day that it names has been
    tells_time: Cue = NEVER
    floating: Cue = NEVER  # a time that depends on the day when it is said

    def meanings(self, match: re.Match[str]) -> dict[str, Any]:
        """What each group of one of its patterns stands for: a number, a unit or, for a mere flag, its text."""
        tables: dict[str, Mapping[str, Any]] = {
            "month": self.months, "weekday": self.weekdays, "season": self.seasons, "day_name": self.day_names,
            "ahead": self.names_ahead, "count": self.counts, "unit": self.units, "holiday": self.holidays,
        }  # fmt: skip
        found = {group: fold(text) for group, text in match.groupdict().items() if text}
        return {
            group: int(text) if text.isdecimal() else _looked_up(text, tables[group]) if group in tables else text
            for group, text in found.items()
        }


def _looked_up(text: str, table: Mapping[str, Any]) -> Any:
    """It may be cut short, as "thurs" is, or typed without an apostrophe or an umlaut."""
    if text in table:
        return table[text]
    bare = re.sub("'|(?<=[aou])e", "", text)
    alike = [value for name, value in table.items() if re.sub("'|(?<=[aou])e", "", name) == bare]
    return (alike or [value for name, value in table.items() if name[:3] == text[:3]])[0]


class Questions(NamedTuple):
    asks_when: Cue = NEVER
    asks_assistant: Cue = NEVER  # about what the assistant said
    asks_past: Cue = NEVER
    asks_why: Cue = NEVER
    asks_many: Cue = NEVER  # for a count or a list
    opens_question: Cue = NEVER
    seeks_advice: Cue = NEVER  # what suits depends on who asks
    personal: Cue = NEVER  # the asker is mentioned
    not_an_order: Cue = NEVER
    how_to: Cue = NEVER  # the asker is mentioned, but anyone could ask it
    unmarked: Cue = NEVER  # a whole question with no question mark
    about_asking: WordSet = _NONE
    tells_of_asker: Cue = NEVER  # how an assistant states a fact about the user
    does_not_know: Cue = NEVER  # a reply that has no answer
    yes: Cue = NEVER
    leans_on_talk: Cue = NEVER  # it cannot be understood without the turn before
    no_subject: WordSet = _NONE  # words of asking, which do not say what about
    greets: Cue = NEVER  # a whole message
    fitted: tuple[Path, ...] = ()  # weights for what to show, from tools/training/fit_recall.py


class Surveys(NamedTuple):
    """Questions that no one passage answers (recall/surveys.py). Each cue is given lower-case text."""

    words: WordSet = _NONE  # what they are asked with, which names no subject
    about_me: Cue = NEVER
    my_wishes: Cue = NEVER
    wishes: Cue = NEVER  # in a message that answers that
    all_about: Cue = NEVER  # someone or something
    agenda: Cue = NEVER
    tasks: Cue = NEVER
    doings: Cue = NEVER  # of a time, which it must name as well
    resumes: Cue = NEVER
    goes_on: Cue = NEVER  # a whole message, which resumes only if it opens a conversation


class Statements(NamedTuple):
    """Whom a statement is about, and whether it tells of a change."""

    about_self: Cue = NEVER
    about_me: Cue = NEVER
    about_us: Cue = NEVER
    points_here: Cue = NEVER  # what it means depends on where it is said
    has_subject: Cue = NEVER
    opens_with_pronoun: Cue = NEVER
    third_person: Cue = NEVER
    person: Cue = NEVER  # someone known by their tie to the speaker
    owner_of_person: Cue = NEVER  # the opening before `person` in "my sister"
    tells_change: Cue = NEVER
    switched: tuple[Cue, ...] = ()  # a whole statement that `who` has left `old`
    uses: tuple[Cue, ...] = ()  # a whole statement that `who` has `old`
    ended: Cue = NEVER  # the words that say so; without them, the clause is the statement that has ended
    partly_ended: Cue = NEVER
    clause_break: Cue = NEVER
    negation_ends: Cue = NEVER  # a negation before this does not reach past it
    property_of: tuple[Cue, ...] = ()  # an opening whose `subject` has one value at a time
    long_ago: Cue = NEVER
    goes_to: Cue = NEVER  # its group is what someone has moved or gone back to
    no_lasting_change: Cue = NEVER  # it is only planned or supposed, is for a while, or was taken back
    retracts: Cue = NEVER  # says in so many words that the message before was wrong
    may_correct: Cue = NEVER  # does so only beside a bare new value
    contradicts: Cue = NEVER  # an opening that may be aimed at the reply rather than at one's own words
    denied: Cue = NEVER  # its group is what the speaker says is not so
    names_subject: Cue = NEVER  # an opening that says what a clause is about
    adds: Cue = NEVER  # what it gives comes on top of the message before
    lays_down: Cue = NEVER  # a rule, taste or limit, which may bear on later tasks
    commits: Cue = NEVER  # something is still to be done
    explains: Cue = NEVER
    complains: Cue = NEVER  # of a fault
    warns: Cue = NEVER
    has_done: Cue = NEVER  # the speaker tells of something that they did
    other_subject: Cue = NEVER  # an opening about somebody or something of another's: the group `who`
    reaches_me: Cue = NEVER  # after that, it shows that the speaker is concerned too
    values: tuple[Cue, ...] = ()  # each finds one sort of value, such as a time of day, that an update would give anew


class Grammar(NamedTuple):
    """For telling whether two statements say the same (text/sameness.py)."""

    contractions: Mapping[str, str] = {}  # written out
    synonyms: Mapping[str, str] = {}
    rewordings: tuple[tuple[Cue, str], ...] = ()  # each wording with the form that it is compared in
    closing_pair: Cue = NEVER  # two things that may be named in either order
    filler: Cue = NEVER  # an opening or ending that adds nothing
    light: WordSet = _NONE  # may come and go when a sentence is turned round
    optional: WordSet = _NONE  # may do so in any sentence
    recurring: WordSet = _NONE
    auxiliaries: Mapping[str, str] = {}  # to be, have or do
    first_person: Mapping[str, str] = {}  # to singular or plural
    addressed: tuple[tuple[Cue, str], ...] = ()  # in order, how a fact about the user is put to them
    contracted: tuple[tuple[Cue, str], ...] = ()  # the short forms of those
    said_back: Mapping[str, str] = {}  # from how the user is addressed to how they speak
    first_person_subjects: WordSet = _NONE
    definite: WordSet = _NONE
    indefinite: WordSet = _NONE
    prepositions: WordSet = _NONE
    passive: WordSet = _NONE
    of: WordSet = _NONE
    future: WordSet = _NONE
    past: WordSet = _NONE
    timeless: WordSet = _NONE  # with one of these, tense makes no difference
    calendar_names: WordSet = _NONE  # names even in lower case
    possessive: Cue = NEVER  # endings, as are the next four
    inflection: Cue = NEVER
    regular_past: Cue = NEVER
    active_participle: Cue = NEVER
    passive_participle: Cue = NEVER
    order_matters: Cue = NEVER
    i_am: Cue = NEVER


class Keeping(NamedTuple):
    """What in a message is worth a note or a line in a handoff."""

    fitted: tuple[Path, ...] = ()  # weights that tell a lasting statement, from tools/training/fit_lasting.py
    lead_in: Cue = NEVER
    breaks_before: Cue = NEVER  # a word that opens a clause, though no comma is typed
    likes: Cue = NEVER  # or dislikes
    joins_on: Cue = NEVER  # what ties a clause to the ones beside it, at its start or end
    request_to_remember: Cue = NEVER  # an opening that a title does without
    leans_on_talk: Cue = NEVER  # it cannot be understood without what was said before
    asks_for: Cue = NEVER  # opens a task or a question
    from_now_on: Cue = NEVER  # makes a rule of it
    widens_the_last: Cue = NEVER  # a sentence which only says that the one before it always holds
    passing_trouble: Cue = NEVER  # a fault, which will be put right
    plainly_lasts: Cue = NEVER  # opens a statement that says so in as many words
    describes_the_last: Cue = NEVER  # opens a clause that means nothing without the one before
    supposes: Cue = NEVER  # ends the clause before one that is not asserted
    stands_for_person: Cue = NEVER  # an opening "she", which a name from the same message can explain
    tells_in_asking: Cue = NEVER  # a question with this may let a fact fall
    accepts: Cue = NEVER  # a reply that takes up what was proposed
    settles: Cue = NEVER  # it does so in words that make a decision of plain advice too
    picks: Cue = NEVER  # its group is what the speaker has chosen
    has_reservation: Cue = NEVER
    leaves_a_choice: Cue = NEVER
    proposes: Cue = NEVER  # a sentence that recommends one course
    offers_a_step: Cue = NEVER  # it only offers to do the next piece of work
    gives_reason: Cue = NEVER
    it_worked: Cue = NEVER
    it_failed: Cue = NEVER  # how an answer opens that says so of the advice just given
    trouble: Cue = NEVER
    agreed: str = ""  # how the note of a decision is worded
    fixed: str = ""  # and that of a problem and its remedy
    the_user: WordSet = _NONE  # what an LLM calls the speaker
    hedges: WordSet = _NONE  # the words with which an LLM frames an insight
    next_step: Cue = NEVER
    open_item: Cue = NEVER
    decision: Cue = NEVER


class Standing(NamedTuple):
    """What gives a lasting statement its place in the profile."""

    vital: Cue = NEVER  # health and safety
    of_health: Cue = NEVER  # any illness, treatment or disability, however slight
    of_family: Cue = NEVER
    instructs: Cue = NEVER  # in a preference or another memory's note: what an assistant is to do
    of_manner: Cue = NEVER  # how an assistant is to write or work
    who_i_am: Cue = NEVER
    constrains: Cue = NEVER
    holds_everywhere: Cue = NEVER  # a rule that is not just for the project in which it was said
    of_myself: Cue = NEVER  # a fact that is about its speaker, and not about that project
    hedged: Cue = NEVER
    loosens_safeguard: Cue = NEVER
    tightens: Cue = NEVER  # just before such words, it turns them round
    names_payee: Cue = NEVER


class Claims(NamedTuple):
    """For checking an LLM's thought against what was said (text/support.py)."""

    numbers: Mapping[str, int] = {}
    loose_numbers: Mapping[str, int] = {}  # words that a number may be a paraphrase of
    counts_from_now: Cue = NEVER
    relative_time: Cue = NEVER  # a date can be worked out from it
    plainly_known: Cue = NEVER  # a word that shows the text to be in this language
    denies: Cue = NEVER
    is_against: Cue = NEVER  # it does the work of a negation
    may_be_against: Cue = NEVER
    no_denial: Cue = NEVER  # it only looks like one
    denial_ends: Cue = NEVER
    preferred_to: Cue = NEVER  # its group is all before the thing that is liked less
    refuses: Cue = NEVER  # an opening
    direction: Cue = NEVER  # a preposition and its object
    opposites: tuple[WordSet, ...] = ()
    new_subject: Cue = NEVER
    further_fact: Cue = NEVER  # what follows could be true or false by itself
    about_speaker: Cue = NEVER  # an opening, as is the next
    about_other: Cue = NEVER  # its group is `tie`
    reports: Cue = NEVER  # an opening that only says who told it
    is_shared: Cue = NEVER  # it is about several people at once


class People(NamedTuple):
    """How people, pets, places and projects are named (text/mentions.py)."""

    given_names: tuple[Path, ...] = ()  # files of lower-case names, with white space between them
    places: tuple[Path, ...] = ()  # files with a lower-case name on each line
    ties: Mapping[str, str] = {}  # from a word such as "mom" to the tie that it shares with others
    pets: WordSet = _NONE  # the ties that are to animals
    never_one: tuple[set[str], ...] = ()  # words for one tie that cannot both be said of one person
    # Each has the groups `name` and `tie`. Those that say outright that it is a name have `called` too.
    introductions: tuple[Cue, ...] = ()
    by_tie: Cue = NEVER  # "my sister", with the group `tie`
    titled: Cue = NEVER  # "Dr Patel"
    acts_as_person: Cue = NEVER  # its group is a name, known by what is said of it
    before_place: Cue = NEVER
    project: Cue = NEVER  # its group is the name
    further_name: Cue = NEVER  # the next name of a list
    no_name: WordSet = _NONE
    also_a_word: WordSet = _NONE  # a name or a place only if it is written as one
    own_name: Cue = NEVER  # just before the speaker's own name
    introduction: str = ""  # the sentence for a `name` and a `tie`
    my: str = ""  # what the speaker calls a `tie`


class Voices(NamedTuple):
    """What shows that some of a message is not its speaker's own words (text/voices.py). Each is given one sentence."""

    shows_text: Cue = NEVER  # it points at others' text: what follows or, if nothing does, what came before
    announces: Cue = NEVER  # the same, but only as the words before a colon
    disowns: Cue = NEVER  # what came before was someone else's
    jests: Cue = NEVER  # what came before was not meant
    asks_about_text: Cue = NEVER  # as the last paragraph, it is about a paste above it
    returns: Cue = NEVER  # as the last paragraph, the speaker is back after a paste
    owns_up: Cue = NEVER  # what follows is the speaker's, whatever else the sentence says
    own_label: Cue = NEVER  # before a colon, it names no other speaker
    opens_document: Cue = NEVER  # a line that a mail, post or story begins with
    signs_off: Cue = NEVER
    first_person: Cue = NEVER
    speaks_of_self: Cue = NEVER  # how direct speech opens
    names_title: Cue = NEVER  # just before a quoted name or title
    direct_speech: Cue = NEVER  # from here on someone is quoted, without quotation marks
    reports: Cue = NEVER  # someone says something of the speaker
    authority: Cue = NEVER  # someone whose word is passed on as true
    doubts: Cue = NEVER  # the sentence gives a claim that the speaker does not adopt
    mentions: Cue = NEVER  # the sentence holds words to be written or translated
    supposes: Cue = NEVER  # this sentence alone is hypothetical
    imagines: Cue = NEVER  # this and what follows is
    starts_scene: Cue = NEVER  # and so are the turns to come
    ends_scene: Cue = NEVER
    will_paste: Cue = NEVER  # the next message is others' text
    will_keep_pasting: Cue = NEVER


class Withholding(NamedTuple):
    """Requests to keep something out of memory (text/withholding.py). Each is given a sentence in lower case."""

    off_the_record: Cue = NEVER
    asks_to_forget: Cue = NEVER
    mentions_forgetting: Cue = NEVER  # far looser: it counts only in a turn in which the agent did forget something
    no_request: Cue = NEVER  # the sentence only talks about such requests


class Secrets(NamedTuple):
    """What people call their secrets (text/secrets/)."""

    password: Cue = NEVER
    weak_password: Cue = NEVER  # has other meanings too, so the value must stand next to it
    key: Cue = NEVER
    pin: Cue = NEVER
    codes: Cue = NEVER  # for recovering an account
    seed_phrase: Cue = NEVER
    signing_in: Cue = NEVER  # near this, a word that is spelt like a strong password is one
    names_account: Cue = NEVER  # just before a label: "wifi Home5G, password …"
    before_phrase: Cue = NEVER  # ends where a value of several words may start
    passphrase: Cue = NEVER  # a label whose value may be several words
    used_as: Cue = NEVER  # just before a label; its group is the value
    door: Cue = NEVER  # its code is something to remember
    no_pin: Cue = NEVER  # "pin" in another sense
    joint: Cue = NEVER  # between a label and its value
    owner: Cue = NEVER  # opens the words between them that say what it is for
    after_value: Cue = NEVER  # what may follow a password that is a plain word
    no_password: Cue = NEVER  # a whole word that tells of a password without being one
    before_number: Cue = NEVER  # the number that follows is a date, a count or an id


class Language(NamedTuple):
    words: Words = Words()
    calendar: Calendar = Calendar()
    questions: Questions = Questions()
    statements: Statements = Statements()
    grammar: Grammar = Grammar()
    keeping: Keeping = Keeping()
    standing: Standing = Standing()
    claims: Claims = Claims()
    people: People = People()
    voices: Voices = Voices()
    withholding: Withholding = Withholding()
    secrets: Secrets = Secrets()
    surveys: Surveys = Surveys()
    codes: tuple[str, ...] = ()  # of the languages that it is made of, the main one first

    @property
    def is_foreign(self) -> bool:
        return self.codes[0] != "en"


def combined(*packs: Language) -> Language:
    """One pack that has the words of all, and whose cues match where any pack's do."""
    together = Language()
    for pack in packs:
        together = _joined(together, pack)
    return together


def _joined(first: Any, second: Any) -> Any:
    if hasattr(first, "_fields"):  # a pack, or one of its parts
        return type(first)(*map(_joined, first, second))
    if isinstance(first, Cue):
        if NEVER in (first, second):
            return second if first is NEVER else first
        return Cue(first.pattern, second.pattern, flags=first.flags | second.flags)
    if isinstance(first, dict):
        return first | second | {key: _joined(first[key], second[key]) for key in first.keys() & second.keys()}
    if isinstance(first, frozenset):
        return first | second
    return first + second if isinstance(first, tuple) else second or first
