"""A stand-in for a Discord webhook, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET = "stand-in-secret-Xy_9"


class StandIn:
    """Accepts every message, except that it first gives each of `answers` in turn.

    An answer is (status, JSON, headers), or a function to call before it accepts the message.
    """

    def __init__(self):
        self.answers, self.requests, self.messages = [], [], []
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                stand_in.requests.append((self.path, self.headers, body))
                answer = stand_in.answers.pop(0) if stand_in.answers else None
                if callable(answer):
                    answer = answer() and None
                status, reply, headers = answer or (200, {"id": "1"}, {})
                if status == 0:
                    return
                if status == 200:
                    stand_in.messages.append(body["content"])
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.origin}/api/webhooks/1/{SECRET}"

    @property
    def lines(self):
        return [line for message in self.messages for line in message.split("\n")]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
