import pytest

from vault_memory import InputError, Place


def test_a_group_without_a_channel_is_one_of_our_errors():
    with pytest.raises(InputError, match="channel id"):
        Place(group=True)
