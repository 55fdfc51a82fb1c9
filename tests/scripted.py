"""An OpenAI-compatible server on loopback, whose replies a test decides."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from vault_memory import Endpoint


class ScriptedServer:
    """`reply` gets each request's body. It returns a text, a whole assistant message, raw bytes, an HTTP status, or
    a status with headers and a body.
    """

    def __init__(self):
        self.requests, self.reply = [], lambda request: "OK."
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Completions)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._http.shutdown()
        self._http.server_close()

    def endpoint(self, timeout=10):
        return Endpoint(self.url, "scripted", timeout=timeout)

    def answer(self, **by_key):
        """For our own prompts: each key's function gets the prompt's data. Any other question gets an empty list."""

        def reply(request):
            instructions, data = (message["content"] for message in request["messages"])
            key = instructions.partition('Reply as {"')[2].partition('"')[0]
            return json.dumps({key: by_key[key](json.loads(data)) if key in by_key else []})

        self.reply = reply


class _Completions(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.path.endswith("/chat/completions"):
            return self.send_error(404)
        self.server.owner.requests.append(request)
        reply = self.server.owner.reply(request)
        if isinstance(reply, int):
            return self.send_error(reply)
        status, headers, reply = reply if isinstance(reply, tuple) else (200, {}, reply)
        body = reply if isinstance(reply, bytes) else _completion(reply, request.get("stream"))
        with suppress(ConnectionError):  # a client that timed out has gone
            self.send_response(status)
            for name, text in headers.items():
                self.send_header(name, text)
            self.send_header("Content-Type", "text/event-stream" if request.get("stream") else "application/json")
            self.end_headers()
            self.wfile.write(body)
        return None

    def log_message(self, *arguments):
        pass


def _completion(reply, streamed):
    message = {"role": "assistant"} | (reply if isinstance(reply, dict) else {"content": reply})
    ending = "tool_calls" if "tool_calls" in message else "stop"
    choice = {"index": 0, "finish_reason": ending, "delta" if streamed else "message": message}
    text = json.dumps({"id": "1", "created": 1, "model": "scripted", "choices": [choice]})
    return (f"data: {text}\n\ndata: [DONE]\n\n" if streamed else text).encode()
