"""English words for the people, pets, places and projects in someone's life."""

import re
from pathlib import Path

from vault_memory.language.english.calendar import MONTH, WEEKDAY
from vault_memory.language.pack import Cue, People, words

# The words of one entry can be said of one person at different times, so they are one tie.
_FAMILY = (
    "partner wife husband hubby missus spouse girlfriend boyfriend gf bf fiance fiancé fiancee fiancée",
    "mother mum mom mam mummy mama", "father dad daddy papa", "sister sis", "brother bro",
    "child kid son daughter boy girl baby toddler eldest oldest youngest children twin stepson stepdaughter",
    "grandmother grandma gran granny nan nana", "grandfather grandpa grandad granddad",
    "grandchild grandson granddaughter grandkid grandchildren", "aunt auntie aunty", "uncle", "cousin", "niece",
    "nephew", "mother-in-law", "father-in-law", "sister-in-law", "brother-in-law", "son-in-law", "daughter-in-law",
    "stepmother stepmum stepmom", "stepfather stepdad", "ex ex-wife ex-husband", "godson goddaughter",
)  # fmt: skip
_OTHERS = (
    "friend mate buddy pal bestie", "neighbour neighbor", "flatmate roommate housemate lodger",
    "boss manager supervisor lead director advisor adviser", "colleague coworker co-worker teammate labmate",
    "cofounder co-founder", "client customer", "landlord landlady", "tenant", "doctor gp", "dentist", "vet",
    "therapist counsellor counselor", "physio", "cardiologist", "midwife", "teacher tutor professor instructor",
    "coach trainer", "accountant bookkeeper", "lawyer solicitor", "assistant pa", "apprentice intern trainee",
    "nanny childminder babysitter sitter", "carer caregiver", "cleaner", "gardener", "plumber", "electrician",
    "mechanic", "builder contractor", "editor", "agent", "mentor", "supplier", "designer", "student",
)  # fmt: skip
_PETS = (
    "dog puppy pup beagle labrador lab spaniel terrier collie retriever greyhound poodle dachshund whippet pug corgi",
    "cat kitten tabby", "rabbit bunny", "horse pony mare", "hamster", "parrot budgie", "tortoise",
)  # fmt: skip
_TIES = {word: entry.split()[0] for entry in (*_FAMILY, *_OTHERS, *_PETS) for word in entry.split()}

TIE = rf"(?P<tie>{'|'.join(sorted(_TIES, key=len, reverse=True))})s?"
_WHICH = r"(?:(?!(?:and|or|to|for|of|with|is|the)\b)[\w-]+ ){0,2}?"
_TITLE = r"(?:dr|mrs?|ms|miss|prof|professor)\.? "
_ONE_NAME = r"[^\W\d_]+(?:-[^\W\d_]+)?"
_NAME = rf"(?P<name>(?:{_TITLE})?(?:(?-i:(?![a-z])){_ONE_NAME} (?-i:[A-Z][a-z]+)|{_ONE_NAME}))"
_IS = r"(?:['’]s| is| are)"

PEOPLE = People(
    given_names=(Path(__file__).with_name("given_names.txt"),),
    places=(Path(__file__).with_name("places.txt"),),
    ties=_TIES,
    pets=frozenset(entry.split()[0] for entry in _PETS),
    never_one=tuple(
        {male, female}
        for males, females in (("son boy stepson", "daughter girl stepdaughter"), ("grandson", "granddaughter"))
        for male in males.split()
        for female in females.split()
    ),
    introductions=tuple(
        Cue(rf"\b{form}\b", flags=re.IGNORECASE)
        for form in (
            rf"{TIE}(?:['’]?s?)?,? (?:(?:is|are) )?(?P<called>called|named|names? (?:is|are)|name['’]s) {_NAME}",
            rf"(?<!his )(?<!her )(?<!their )(?<!['’]s ){TIE}(?:[,:]? \(?| is | are ){_NAME}",
            rf"{_NAME}(?:{_IS}|,| \() ?(?:my|our) {_WHICH}{TIE}(?!['’]s)",
            rf"{_NAME} the {TIE}",
        )
    ),
    by_tie=Cue(rf"(?:\b(?:my|our) |^){TIE}\b(?!-)", flags=re.IGNORECASE),
    titled=Cue(rf"\b{_TITLE}[^\W\d_]{{2,}}", flags=re.IGNORECASE),
    acts_as_person=Cue(
        r"\b([A-Z][a-z]+)(?=(?: always| usually| never| now| only)? (?:reviews|approves|signs off|thinks|likes|loves"
        r"|hates|lives (?:in|with|near|next)|teaches|manages|leads|turns \d|works (?:at|nights)|is (?:on call|on leave"
        r"|allergic|pregnant|vegan|vegetarian))\b|,? who\b|['’]s (?:birthday|wedding|wife|husband|mum|mom|dad)\b)"
    ),
    before_place=Cue(
        r"\b(?:(?:live[sd]?|living|based|born|grew up|house|flat|cabin|cottage) (?:in|near|outside)"
        r"|(?:mov(?:ed?|ing)|relocat\w+|fly(?:ing)?|flights?|trip|driving|travell?ing) to) $",
        flags=re.IGNORECASE,
    ),
    project=Cue(
        r"\b[Pp]roject (?:(?:is )?(?:called|named) )?([A-Z]\w+)",
        r"\b(?:the|our|my) ([A-Z]\w+) (?:project|job|account|contract)\b",
        r"\b(?:app|startup|company|business|shop|band|novel|podcast),? (?:is )?(?:called|named) ([\w-]+(?: [A-Z]\w+)*)",
    ),
    further_name=Cue(r"(?: \(?\d+\)?| is \d+)?(?:,? and |, | & )(?P<name>[^\W\d_]+)"),
    no_name=frozenset([*MONTH.split("|"), *re.findall("[a-z]+", WEEKDAY), *_TIES])
    | words("im ive id ill hes shes theyre user christmas easter english hi hey thanks ok okay"),
    also_a_word=words(
        """mark bill rose grace lily will may june april hope joy faith sue rob bob max art pat dawn frank jack holly
        ivy ruby amber iris jade daisy poppy olive hazel ginger basil penny sandy ray guy nick drew chase grant wade
        jay lee kit reading nice bath turkey china chile split mobile cork phoenix jersey java kafka jenkins django
        claude alexa siri ada julia jasmine sage jean"""
    ),
    own_name=Cue(
        r"\b(?:i['’]?m|i am|my name(?:['’]?s| is)|call(?:ed)? me|being called|it['’]?s) $", flags=re.IGNORECASE
    ),
    introduction="{name} is my {tie}.",
    my="my {tie}",
)
