"""Dates and secrets in plain text."""

import pytest

from vault_memory.text.secrets import mask_secrets
from vault_memory.text.times import parse_time


def test_an_ambiguous_date_is_named_not_guessed():
    with pytest.raises(ValueError, match="day-first or month-first"):
        parse_time("03/04/2026")
    assert parse_time("25/12/2026").month == 12


@pytest.mark.parametrize(
    "text", ["my password is hunter2!x", "postgres://u:s3cretpw@db/x", "Authorization: Bearer abcDEF1234567890abcd"]
)
def test_secrets_are_masked(text):
    assert "[secret]" in mask_secrets(text)


@pytest.mark.parametrize(
    "text", ["a password is required", "token = os.environ['TOKEN']", "commit 9fceb02d0ae598e95dc970b74767f19372d61af8"]
)
def test_what_is_no_secret_is_kept(text):
    assert mask_secrets(text) == text
