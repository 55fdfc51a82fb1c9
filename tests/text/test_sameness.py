"""Whether two statements say the same, by their words alone."""

import pytest

from vault_memory.text.sameness import facts_agree, says_the_same, sentences_saying


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Lives in Lisbon.", "My sister lives in Lisbon."),
        ("My son takes hydroxyzine.", "My son takes hydrocortisone."),
        ("I'm on call this week.", "I'm on a call this week."),
        ("I paid Ana.", "I paid for Ana."),
        ("I stopped to smoke.", "I stopped smoking."),
        ("I have few friends here.", "I have a few friends here."),
        ("I am allergic to dust.", "I am very allergic to dust."),
        ("Allergic to nuts.", "I have a nut allergy."),
        ("The fare is 5 euros.", "The fare is to 5 euros."),
    ],
)
def test_a_word_more_or_another_word_is_another_fact(first, second):
    assert not says_the_same(first, second)
    assert not says_the_same(second, first)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Jan has the spare key.", "Jane has the spare key."),
        ("My colleague Andrea is on leave.", "My colleague Andreas is on leave."),
        ("I have physio on Tuesday.", "I have physio on Tuesdays."),
        ("I see the dentist on Monday.", "I see the dentist every Monday."),
        ("My niece is staying.", "My nieces are staying."),
        ("I'm an engineer at Vantrel.", "I'm the engineer at Vantrel."),
        ("I'm a partner at the firm.", "My partner is at the firm."),
        ("I owe the bank 900.", "We owe the bank 900."),
    ],
)
def test_some_differences_rule_out_a_merge_whatever_a_model_says(first, second):
    assert not facts_agree(first, second)
    assert not says_the_same(first, second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("I live in Leeds.", "Oh, by the way, i live in leeds"),
        ("I live in Leeds.", "I live in Leeds, as I said."),
        ("I row on Sundays.", "I row every Sunday."),
        ("User plays the cello.", "The user plays cello."),
        ("The backup runs every night.", "Every night the backup runs."),
        ("I study law.", "User studies law."),
        ("Birthday is 14 March.", "User's birthday is on March 14th."),
        ("Has a daughter named Amara.", "My daughter's name is Amara."),
        ("User speaks French and German.", "User speaks German and French."),
        ("Takes 10mg of lisinopril daily.", "I take 10 mg of lisinopril every day."),
    ],
)
def test_fillers_case_harmless_order_and_stock_phrasings_make_no_difference(first, second):
    assert says_the_same(first, second)
    assert says_the_same(second, first)


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("I am allergic to watercress.", [3]),
        ("User lives in York.", [0]),
        ("User and their sister live in York.", [1]),
        ("User lives in York and rows on Sundays.", [0, 4]),
        ("Nothing of the kind.", []),
    ],
)
def test_a_statement_is_traced_to_its_own_sentences(statement, expected):
    said = [
        "I live in York.",
        "My sister lives in York.",
        "I am allergic to watermelon.",
        "I'm allergic to watercress.",
    ]
    said.append("I row on Sundays.")
    assert sorted(map(said.index, sentences_saying(" ".join(said), statement))) == expected
