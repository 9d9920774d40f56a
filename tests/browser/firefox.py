"""Drive the system's Firefox over WebDriver BiDi, which it speaks with no driver in between."""

import json
import subprocess
import time
from contextlib import closing, contextmanager

from websocket import create_connection

PATIENCE = 60  # seconds
PAGE_DOWN = "\ue00f"


class Firefox:
    def __init__(self, socket):
        self.socket = socket
        self.send("session.new", capabilities={})
        self.tab = self.send("browsingContext.create", type="tab")["context"]
        size = {"width": 1024, "height": 768}
        self.send("browsingContext.setViewport", context=self.tab, viewport=size)

    def send(self, method, **parameters):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        answer = json.loads(self.socket.recv())
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, url):
        self.send("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def evaluate(self, expression):
        target = {"context": self.tab}
        result = self.send(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        assert result["type"] == "success", result
        return result["result"].get("value")

    def wait_for(self, expression):
        return eventually(lambda: self.evaluate(expression), expression)

    def text(self, selector):
        return self.evaluate(f"document.querySelector({selector!r}).innerText")

    def press(self, keys):
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": actions}
        self.send("input.performActions", context=self.tab, actions=[keyboard])


def eventually(find, what):
    deadline = time.monotonic() + PATIENCE
    while not (found := find()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.1)
    return found


@contextmanager
def running_firefox(program, profile):
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port=0"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        notice = profile / "WebDriverBiDiServer.json"
        port = json.loads(eventually(lambda: notice.exists() and notice.read_text(), "Firefox"))
        address = f"ws://127.0.0.1:{port['ws_port']}/session"
        options = {"suppress_origin": True, "http_no_proxy": ["127.0.0.1"]}
        with closing(create_connection(address, PATIENCE, **options)) as socket:
            yield Firefox(socket)
    finally:
        process.terminate()
        process.wait()
