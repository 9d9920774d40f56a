"""A server on this machine that stands in for the hub, and for any other place of download."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "0" * 40


class Server(ThreadingHTTPServer):
    """It gives `files` at /NAME, and as the hub does, as the files of any repository."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        self.failures = {}  # a file's name, or "*" for any request -> (status, headers)
        self.refusals = []  # the same for each of the next requests in turn; None lets one pass
        self.takes_ranges = True
        self.requests = []  # the headers of each
        self.ranges = []  # (first byte, size) of each that was sent

    def answer(self, path, request):
        self.requests.append(request)
        name = path.partition("/resolve/main/")[2] or path.removeprefix("/")
        refusal = self.refusals.pop(0) if self.refusals else None
        if failure := refusal or self.failures.get(name) or self.failures.get("*"):
            return *failure, b"<html>"
        if path.startswith("/api/"):
            return 200, {}, json.dumps(self.listing(as_tree="/tree/" in path)).encode()
        if name not in self.files:
            return 404, {}, b""  # bare, as mirrors give it
        content = self.files[name]
        if request["Range"] and self.takes_ranges:
            first, last = map(int, request["Range"].removeprefix("bytes=").split("-"))
            self.ranges.append((first, last + 1 - first))
            span = {"Content-Range": f"bytes {first}-{last}/{len(content)}"}
            return 206, span, content[first : last + 1]
        return 200, {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha1(content).hexdigest()}, content

    def listing(self, as_tree):
        if as_tree:
            sizes = {name: len(content) for name, content in self.files.items()}
            return [{"type": "file", "path": n, "size": sizes[n], "oid": COMMIT} for n in sizes]
        return {"id": "a/b", "sha": COMMIT, "siblings": [{"rfilename": n} for n in self.files]}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, content = self.server.answer(self.path, self.headers)
        self.send_response(status)
        for name, value in {"Content-Length": str(len(content)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def running(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
