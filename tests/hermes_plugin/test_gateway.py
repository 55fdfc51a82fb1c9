"""A real Hermes gateway, with a chat platform and a model of ours. Hermes reads its home once, so it has a process."""

import asyncio
import itertools
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import yaml
from helpers import PATIENCE, ROOT, ScriptedServer, write


def test_a_gateway_loses_nothing_to_compression_or_an_interruption_and_hands_a_chat_on(tmp_path):
    (tmp_path / ".hermes/plugins").mkdir(parents=True)
    (tmp_path / ".hermes/plugins/vault-memory").symlink_to(ROOT)
    # Built from nothing, so that no real key is used.
    environment = {"PATH": os.defpath, "HOME": str(tmp_path), "PYTHONPATH": str(ROOT / "tests")}
    environment |= {"TELEGRAM_ALLOWED_USERS": "1,2", "TELEGRAM_HOME_CHANNEL": "1"}
    environment |= {"VAULT_MEMORY_EMBEDDING_MODEL": "none", "VAULT_MEMORY_EXTRACT": "false"}
    done = subprocess.run(
        [sys.executable, __file__], env=environment, cwd=tmp_path, capture_output=True, timeout=PATIENCE
    )
    assert done.returncode == 0, done.stderr.decode()
    sent = json.loads((tmp_path / "sent.json").read_text())
    assert "tangerine" not in sent["before compression"]
    assert ("tangerine" in sent["after compression"], "tangerine" in sent["its history"]) == (True, False)
    assert "where this chat stood" in sent["in a new chat"]
    assert "book the ferry" in sent["in a new chat"]
    assert "ferry" not in sent["to someone else"]
    captured = "".join(note.read_text() for note in tmp_path.glob(".hermes/vault-memory/vault/conversations/*/*/*"))
    assert (captured.count("> My dentist is Dr Okafor."), captured.count("> And a taxi.")) == (1, 1)


def _connected_chat():
    from gateway.config import GatewayConfig, Platform, PlatformConfig
    from gateway.platforms.base import BasePlatformAdapter, MessageEvent, SendResult
    from gateway.run import GatewayRunner

    class Chat(BasePlatformAdapter):
        numbers = itertools.count(1)

        async def connect(self, **ignored):
            return True

        async def disconnect(self):
            pass

        async def get_chat_info(self, chat_id):
            return {"name": chat_id, "type": "dm"}

        async def send(self, *ignored, **named):
            return SendResult(success=True, message_id=str(next(self.numbers)))

        async def begin(self, text, user="1"):
            source = self.build_source(chat_id=user, chat_type="dm", user_id=user, user_name=f"User {user}")
            await self.handle_message(MessageEvent(text, source=source, message_id=str(next(self.numbers))))

        async def say(self, text, user="1"):
            await self.begin(text, user)
            while self._active_sessions:
                await asyncio.sleep(0.02)

    settings = PlatformConfig(enabled=True, token="unused")
    runner = GatewayRunner(GatewayConfig(platforms={Platform.TELEGRAM: settings}))
    chat = runner.adapters[Platform.TELEGRAM] = Chat(settings, Platform.TELEGRAM)
    chat.set_message_handler(runner._handle_message)
    chat.set_session_store(runner.session_store)
    chat.set_busy_session_handler(runner._handle_active_session_busy_message)
    runner._running = True
    return chat


async def _talk(server, vault):
    chat, sent, is_stalled, goes_on = _connected_chat(), {}, threading.Event(), threading.Event()

    def reply(request):
        if "Okafor" in str(request["messages"][-1]["content"]) and not is_stalled.is_set():
            is_stalled.set()
            goes_on.wait(PATIENCE)
        return "Noted."

    async def recalled(text, user="1"):
        await chat.say(text, user)
        return server.requests[-1]["messages"][-1]["content"]

    async def on_disk(words):
        while not any(words in note.read_text() for note in vault.rglob("*.md")):
            await asyncio.sleep(0.02)

    server.reply = reply
    for number in range(8):
        await chat.say("My locker word is tangerine." if number == 3 else f"Filler {number}. " + "lorem ipsum " * 300)
    sent["before compression"] = await recalled("What is my locker word?")
    await chat.say("/compress")
    sent["after compression"] = await recalled("What is my locker word?")
    sent["its history"] = json.dumps(server.requests[-1]["messages"][:-1])
    await chat.begin("My dentist is Dr Okafor.")
    await asyncio.to_thread(is_stalled.wait, PATIENCE)
    await chat.say("And a taxi.")
    goes_on.set()
    await chat.say("We decided on Skye. Next step: book the ferry.")
    await on_disk("book the ferry")
    await chat.say("/new")
    await chat.say("/approve")
    sent["in a new chat"] = await recalled("Where were we?")
    sent["to someone else"] = await recalled("Where were we?", user="2")
    return sent


def _stay_on_this_machine(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1":
        raise OSError(f"the gateway tried to reach {arguments[0]}")


if __name__ == "__main__":
    sys.addaudithook(_stay_on_this_machine)
    with ScriptedServer() as model:
        chosen = {
            "provider": "custom",
            "default": "m",
            "base_url": model.url,
            "api_key": "x",
            "context_length": 128_000,
        }
        config = {
            "model": chosen,
            "memory": {"provider": "vault-memory", "nudge_interval": 0},
            "platform_toolsets": {"telegram": ["memory"]},
            "compression": {"protect_first_n": 0, "protect_last_n": 2},
            "auxiliary": {"title_generation": {"enabled": False}},
            "security": {"tirith_enabled": False, "allow_lazy_installs": False},
            "model_catalog": {"enabled": False},
        }
        write(Path.home(), ".hermes/config.yaml", yaml.safe_dump(config))
        write(Path.home(), "sent.json", json.dumps(asyncio.run(_talk(model, Path.home() / ".hermes/vault-memory"))))
    os._exit(0)  # the gateway's threads would keep the process alive
