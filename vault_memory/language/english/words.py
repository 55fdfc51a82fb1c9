"""English words and their forms."""

import re
from pathlib import Path

from vault_memory.language.english.calendar import MONTHS, NUMBERS, WEEKDAYS
from vault_memory.language.english.claims import REWORDINGS
from vault_memory.language.pack import Cue, Grammar, Words, words


def _to_base(listed: str) -> dict[str, str]:
    """From groups such as "go went gone", with commas between them."""
    return {form: base for base, *forms in map(str.split, listed.split(",")) for form in forms}


# Not "ill", "well", "id" or "its", which are words as they stand.
_CONTRACTED = """what's who's where's when's how's why's that's there's here's he's she's let's i'm i've you're you've
    we've they're don't doesn't didn't isn't aren't wasn't weren't hasn't haven't can't couldn't won't wouldn't
    shouldn't"""

WORDS = Words(
    stop=words(
        """a about above after again all also am an and any anything are as at be because been before being below
        between both but by can could did do does doing down during each ever few for from further had has have having
        he her here hers herself him himself his how i if in into is it its itself just let many me might more most much
        must my myself no nor not of off ok okay on once only or other our ours ourselves out over own please same shall
        she should so some something such than thank thanks that the their theirs them themselves then there these they
        this those through to too under until up us very was we were what when where which while who whom whose why will
        with would yes you your yours yourself"""
    ),
    # The Porter stemmer leaves "bought" and "buy" apart, and questions use one form where answers use the other.
    irregular_verbs=_to_base(
        """become became,begin began begun,break broke broken,bring brought,build built,buy bought,catch caught,
        choose chose chosen,come came,draw drew drawn,drink drank drunk,drive drove driven,eat ate eaten,
        fall fell fallen,feed fed,feel felt,fight fought,find found,fly flew flown,forget forgot forgotten,
        get got gotten,give gave given,go went gone,grow grew grown,hear heard,hold held,keep kept,know knew known,
        lend lent,lose lost,make made,meet met,pay paid,ride rode ridden,run ran,say said,see saw seen,
        sell sold,send sent,sing sang sung,sleep slept,speak spoke spoken,spend spent,steal stole stolen,swim swam,
        take took taken,teach taught,tell told,think thought,throw threw thrown,wear wore worn,win won,
        write wrote written"""
    ),
    other_forms=_to_base(
        "child children,foot feet,man men,tooth teeth,woman women,favorite favourite,color colour,center centre"
    ),
    plural_ending=("s",),
    contraction=Cue(
        r"\b(?:ca|wo|do|does|did|is|are|was|were|has|have|had|could|would|should)n't\b|'(?:s|m|re|ve|ll|d)\b"
    ),
    after_name=Cue("['’]s"),
    abbreviation=Cue(r"\b(?:Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|vs|e\.g|i\.e|[A-Z])\.$"),
    negation=Cue(r"\b(?:not|no|never|cannot|neither|nor|without|none|nothing|dont|doesnt|cant)\b|n['’]t\b"),
    small_talk=words("hello hi hey bye good morning night great cool nice sure yep nope go continue done lol"),
    pleasantries=words(
        """noted got sure great good right understood remember mind keep mentioned said told earlier know recall notes
        saved sounds nice course indeed still according memory based alright"""
    ),
    roles=words("user assistant"),
    no_theme=words(
        """started just recently enjoy big fan template templates like likes love loves prefer prefers favourite
        favorite really always never usually use uses used using get got make makes new one two three way now user every
        good great lot thing things called name don yeah http https www com true false time day week year last next
        think want need note notes"""
    ),
    unpunctuated={word.replace("'", ""): word for word in _CONTRACTED.split()}
    | {"u": "you", "ur": "your", "wat": "what", "wht": "what", "abt": "about", "pls": "please", "plz": "please"},
    associations=(Path(__file__).with_name("associations.txt"),),
)

_AUXILIARIES = _to_base("be be am is are been being,have have has,do do does")
_FIRST_PERSON = _to_base("singular i my,plural we our")
_PREPOSITIONS = words("to for with on in at")
_OPTIONAL = words("a an the that which who really currently called named located")
_RECURRING = words("per each every")
_FILLER = (
    r"by the way|btw|fyi|just so you know|for the record|for context|(?:as|like) i (?:said|mentioned|told you)"
    r"(?: before| earlier)?|as you know|honestly|anyway|actually"
)

GRAMMAR = Grammar(
    contractions={
        "can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not", "'ll": " will", "'m": " am",
        "'re": " are", "'ve": " have", "'d": " would", "'s name": "", "it's": "it is",
        "there's": "there is", "a few": "several", "a little": "somewhat",
    },
    synonyms={
        **_to_base("mother mum mom,father dad,children kids,starts begins,favourite favorite,colour color"),
        **_to_base("film movie,films movies,answers replies responses,short brief,flat apartment,bike bicycle"),
        **_to_base("colleague coworker,holiday vacation,grandmother grandma granny,grandfather grandpa,manager boss"),
        **_to_base("repository repo,database db,application app,documentation docs,large big,emojis emoji"),
        **_to_base("usually typically normally generally,postgres postgresql,kubernetes k8s,phone cellphone"),
        **{word: str(number) for number, word in enumerate(NUMBERS)},
    },
    rewordings=REWORDINGS,
    closing_pair=Cue(r"(?<= )([^\W\d]+) and ([^\W\d]+)(?=\.?$)(?<!ed)"),
    filler=Cue(
        rf"^(?:(?:{_FILLER}|oh|um|so|yeah|and|also|remember that)[,:!]? +"
        r"|(?:well|ok|okay|again|note|remember|don't forget)[,:] +)+",
        rf",? (?:{_FILLER})(?=[.!]*$)",
        flags=re.IGNORECASE,
    ),
    light=_OPTIONAL.union(_AUXILIARIES, _FIRST_PERSON, _PREPOSITIONS, _RECURRING, words("it of as by calls name")),
    optional=_OPTIONAL,
    recurring=_RECURRING,
    auxiliaries=_AUXILIARIES,
    first_person=_FIRST_PERSON,
    addressed=tuple(
        (Cue(pattern, flags=re.IGNORECASE), form)
        for pattern, form in {
            r"\bmy\b|\b(?:the )?user's": "your", r"\bi am\b|\bi'm\b|^(?:the )?user is\b": "you are",
            r"\bi was\b|^(?:the )?user was\b": "you were", r"^(?:the )?user has\b": "you have",
            r"^(?:the )?user (\w+?)s?\b": r"you \1", r"\bi\b": "you",
        }.items()
    ),
    contracted=((Cue(r"\byou are\b"), "you're"),),
    said_back={"you are": "I am", "you're": "I am", "your": "my", "you": "I"},
    first_person_subjects=words("i we"),
    definite=words("the"),
    indefinite=words("a an"),
    prepositions=_PREPOSITIONS,
    passive=words("by"),
    of=words("of"),
    future=words("will"),
    past=words("was were had did"),
    timeless=words("born"),
    calendar_names=frozenset((*MONTHS, *WEEKDAYS)),
    possessive=Cue("'s$"),
    # Inflections only: a stemmer also joins "employer" and "employee".
    inflection=Cue(r"(?<=...)(?:ing|ed|es|s|(?<!e)e|(?<=erg)(?:ic|y|ies))$"),
    regular_past=Cue("(?<=...)(?<!e)ed$"),
    active_participle=Cue("ing$"),
    passive_participle=Cue("ed$"),
    order_matters=Cue(
        r"\b(?:than|over|instead|before|after|from|not|then|and|but|because|if)\b",
        r"^(?=.*\bprefer(?:s|ed|ing)?\b).*\bto\b",
    ),
    i_am=Cue(r"\bi am\b"),
)  # fmt: skip
