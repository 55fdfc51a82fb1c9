"""Whom each part of a statement is about, so that one person's fact is not written down as another's."""

from typing import NamedTuple

from vault_memory.language import LANGUAGE
from vault_memory.language.letters import fold
from vault_memory.text.mentions import PERSON, PET, mentions, tie_of
from vault_memory.text.words import rough_stems

_CUES = LANGUAGE.claims


class _Subject(NamedTuple):
    """The speaker has neither a tie nor a name."""

    tie: str = ""
    name: str = ""

    def differs_from(self, other: "_Subject") -> bool:
        if not any(self) or not any(other):
            return self != other
        return any(own and theirs and own != theirs for own, theirs in zip(self, other, strict=True))


def gives_to_another(text: str, said: str) -> bool:
    """Whether most of what both texts say of someone is said of different people."""
    if _CUES.is_shared.search(said):
        return False
    ours, theirs = _subjects(_CUES.reports.sub("", text)), _subjects(said)
    shared = ours.keys() & theirs.keys()
    moved = [stem for stem in shared if all(a.differs_from(b) for a in ours[stem] for b in theirs[stem])]
    return 2 * len(moved) > len(shared)


def may_correct_all_of(new: str, old: str) -> bool:
    """False if the old statement is about someone else, or has a further fact that the new one does not touch."""
    ours, theirs = ({one for some in _subjects(text).values() for one in some} for text in (new, old))
    if ours and theirs and all(a.differs_from(b) for a in ours for b in theirs):
        return False
    facts = [own for part in _CUES.further_fact.split(old) if (own := rough_stems(part) - LANGUAGE.keeping.the_user)]
    return len(facts) < 2 or all(fact & rough_stems(new) for fact in facts)


def _subjects(text: str) -> dict[str, set[_Subject]]:
    """By stem. A clause of the speaker's that names someone else, as in "I have a son with asthma", is left out."""
    found: dict[str, set[_Subject]] = {}
    for part in _CUES.new_subject.split(text):
        clause = LANGUAGE.keeping.joins_on.sub("", part.strip())
        names = [fold(one.name) for one in mentions(clause) if one.kind in (PERSON, PET)]
        ties = [word for word in fold(clause).replace("'s", "").split() if word in LANGUAGE.people.ties]
        if other := _CUES.about_other.match(clause):
            rest = fold(clause[other.end() :]).lstrip(", ")
            subject = _Subject(tie_of(other["tie"]), next(filter(rest.startswith, names), ""))
        elif name := next(filter(fold(clause).startswith, names), ""):
            subject = _Subject(name=name)
        elif _CUES.about_speaker.match(clause) and not names and not ties:
            subject = _Subject()
        else:
            continue
        for stem in rough_stems(clause) - rough_stems(" ".join([*names, *ties])) - LANGUAGE.keeping.the_user:
            found.setdefault(stem, set()).add(subject)
    return found
