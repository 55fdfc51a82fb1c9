"""Going on when the settings file has become invalid."""

from helpers import write


def test_what_the_last_sync_ignored_stays_ignored(open_memory, vault, toy):
    write(vault, "Diary/Monday.md", "zebra, in my diary")
    write(vault, "Zoo.md", "zebra, at the zoo")
    write(vault, "vault-memory.toml", 'ignore = ["Diary"]')
    with open_memory(embedder=toy) as first:
        first.sync()
    write(vault, "vault-memory.toml", 'ignore = ["Diary"')
    memory = open_memory(embedder=toy, keep_going=True)
    assert [hit.path for hit in memory.search("zebra")] == ["Zoo.md"]
    assert "the last valid settings are in use" in memory.status().reasons[0]


def test_status_says_so_when_there_are_only_the_defaults_to_go_on_with(open_memory, vault, toy):
    write(vault, "vault-memory.toml", 'ignore = ["Diary"')
    assert "the defaults are in use" in open_memory(embedder=toy, keep_going=True).status().reasons[0]
