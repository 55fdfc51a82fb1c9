"""Topics and insights."""

import shutil

from helpers import an_insight, edit, remember_themes, sidecar, write


def test_think_keeps_a_topic_for_each_theme(real, vault):
    remember_themes(real)
    real.think()
    assert real.topics()["topics"] == {"Dog": 4, "Database": 3}
    assert real.think().changes == []
    real.remember("My dog sleeps in the kitchen.")
    (vault / "topics/Database (topic).md").unlink()
    real.think()
    assert real.topics()["topics"] == {"Dog": 5}
    assert len(real.recent(topic="Dog")) == 5
    edit(vault, "topics/Dog (topic).md", "- [[Our dog", "Mine.\n- [[Our dog")
    real.remember("My dog likes carrots.")
    assert real.think().changes == []


def test_insights_cite_inherit_privacy_go_stale_and_are_never_input(open_memory, server, vault):
    memory = open_memory(llm=server.endpoint(), llm_sees_private=True)
    remember_themes(memory, tags=["private"])
    server.answer(insights=an_insight)
    memory.think()
    insight = memory.read(memory.recent(type="insight")[0].id)
    assert (insight.tags, len(insight.links)) == (["private"], 2)
    edit(vault, insight.links[0].path, insight.links[0].text, "Something else.")
    assert memory.audit().counts["stale-insight"] == 1
    memory.think()
    assert memory.read(insight.id).status == "stale"
    assert not [request for request in server.requests if "A pattern" in request["messages"][1]["content"]]


def test_an_insight_goes_stale_when_a_link_alone_supersedes_its_source(open_memory, server, vault):
    memory = open_memory(llm=server.endpoint())
    remember_themes(memory)
    server.answer(insights=an_insight)
    memory.think()
    insight = memory.read(memory.recent(type="insight")[0].id)
    write(vault, "Newer.md", f'---\nsupersedes: "[[{insight.links[0].path}]]"\n---\nThat has changed.')
    assert memory.audit().counts["stale-insight"] == 1
    memory.think()
    assert memory.read(insight.id).status == "stale"
    assert "stale-insight" not in memory.audit().counts


def test_a_deleted_insight_stays_rejected_after_the_sidecar_is_lost(open_memory, server, vault):
    server.answer(insights=an_insight)
    with open_memory(llm=server.endpoint()) as memory:
        remember_themes(memory)
        memory.think()
        for note in memory.recent(type="insight"):
            (vault / note.path).unlink()
        folder = sidecar(memory)
    shutil.rmtree(folder)
    memory = open_memory(llm=server.endpoint())
    memory.think()
    assert memory.recent(type="insight") == []


def test_an_insight_that_cites_what_it_was_not_shown_is_dropped(open_memory, server):
    memory = open_memory(llm=server.endpoint())
    remember_themes(memory)
    server.answer(insights=lambda data: [an_insight(data)[0] | {"sources": [data["notes"][0]["id"], "made-up"]}])
    memory.think()
    assert server.requests
    assert memory.recent(type="insight") == []
