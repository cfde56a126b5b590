"""Stands in for the hosts of the agents' makers: their models, and what a sign-in asks of them.

    makers.script = [Shell("ls"), Call("Write", {"file_path": "a", "content": ""})]
    ...                              # the model makes these calls in turn, and then says DONE
    makers.results                   # what the agent told it of each, as text
    makers.requests                  # all that arrived, with zstd undone

It keeps no state between requests: a conversation's step is the number of results in it.
"""

import json
import socketserver
import subprocess
import threading
from collections import namedtuple

from servers import Authority, Handler, Request, Server

ADDRESS = "203.0.113.1"  # isolated.sh gives it to loopback; the proxy takes it for a public one
DOMAINS = ("anthropic.com", "claude.com", "claude.ai", "openai.com", "chatgpt.com",
           "googleapis.com", "google.com", "github.com", "githubusercontent.com")
ACCOUNT_ID = "5f1c7e52-93ab-4d07-8c11-6be2a90d4f38"
DONE = "All steps are done."

Shell = namedtuple("Shell", "command")  # by whichever tool the agent has for it
# A text as `input` makes one of Codex's free-form calls, such as apply_patch.
Call = namedtuple("Call", "name input namespace", defaults=[None])


def as_text(result):
    if isinstance(result, list):
        return "".join(part.get("text", "") for part in result)
    return result if isinstance(result, str) else json.dumps(result)


def parts(turns, key):
    return [part for turn in turns if isinstance(turn.get(key), list) for part in turn[key]]


class Maker(Handler):
    def read_body(self):
        if "chunked" not in self.headers.get("Transfer-Encoding", ""):
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]:
            body += chunk
        return body

    def serve(self):
        body = self.read_body()
        if self.headers.get("Content-Encoding") == "zstd":
            body = subprocess.run(["zstd", "-d"], input=body, capture_output=True,
                                  check=True).stdout
        self.body = body
        self.server.requests.append(Request(self.command, self.path, self.headers, body))
        path = self.path.partition("?")[0]
        if path in self.server.routes:
            self.server.routes[path](self)
        elif self.headers.get("Upgrade") == "websocket":
            self.answer(b"", 426)
        elif path.endswith("/v1/messages"):
            self.anthropic(json.loads(body))
        elif path.endswith("/responses"):
            self.openai(json.loads(body))
        elif path.lower().endswith("generatecontent"):
            self.google(json.loads(body))
        else:
            known = [answer for end, answer in ACCOUNT.items() if path.endswith(end)]
            self.json(known[0] if known else {}, 200 if known else 404)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def json(self, value, status=200):
        self.answer(json.dumps(value).encode(), status, Content_Type="application/json")

    def events(self, events):
        lines = (f"event: {each['type']}\n" if "type" in each else "" for each in events)
        self.answer("".join(f"{name}data: {json.dumps(each)}\n\n"
                            for name, each in zip(lines, events)).encode(),
                    Content_Type="text/event-stream")

    def step(self, has_tools, results, shell, field):
        """The next call, or None. A request without tools only asks for a title or the like."""
        if not has_tools:
            return None
        if len(results) >= len(self.server.results):
            self.server.results = [as_text(result) for result in results]
        step = (self.server.script[len(results):] or [None])[0]
        return Call(shell, {field: step.command}) if isinstance(step, Shell) else step

    def anthropic(self, asked):
        results = [part.get("content", "") for part in parts(asked["messages"], "content")
                   if part["type"] == "tool_result"]
        call = self.step(asked.get("tools"), results, "Bash", "command")
        if call:
            block = {"type": "tool_use", "id": f"toolu_{len(results)}", "name": call.name,
                     "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call.input)}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": DONE}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{len(self.server.requests)}", "type": "message", "content": [],
                   "role": "assistant", "model": asked["model"], "usage": usage}
        if not asked.get("stream"):
            return self.json({**message, "content": [{"type": "text", "text": DONE}],
                              "stop_reason": "end_turn"})
        self.events([{"type": "message_start", "message": message},
                     {"type": "content_block_start", "index": 0, "content_block": block},
                     {"type": "content_block_delta", "index": 0, "delta": delta},
                     {"type": "content_block_stop", "index": 0},
                     {"type": "message_delta", "usage": usage,
                      "delta": {"stop_reason": "tool_use" if call else "end_turn"}},
                     {"type": "message_stop"}])

    def openai(self, asked):
        results = [item["output"] for item in asked["input"]
                   if item.get("type", "").endswith("call_output")]
        has_tools = asked.get("tools") or any(item.get("tools") for item in asked["input"])
        has_tools = has_tools and not (asked.get("text") or {}).get("format")
        call = self.step(has_tools, results, "exec_command", "cmd")
        if not call:
            item = {"type": "message", "role": "assistant", "id": "msg_1",
                    "content": [{"type": "output_text", "text": DONE}]}
        elif isinstance(call.input, str):
            item = {"type": "custom_tool_call", "input": call.input}
        else:
            item = {"type": "function_call", "arguments": json.dumps(call.input)}
        if call:
            item.update(name=call.name, call_id=f"call_{len(results)}", namespace=call.namespace)
        response = {"id": f"resp_{len(results)}"}
        self.events([{"type": "response.created", "response": response},
                     {"type": "response.output_item.done", "item": item},
                     {"type": "response.completed", "response": response}])

    def google(self, outer):
        """A subscription's service wraps the same request and answer."""
        asked = outer.get("request", outer)
        results = [part["functionResponse"]["response"]
                   for part in parts(asked["contents"], "parts") if "functionResponse" in part]
        call = self.step(asked.get("tools"), results, "run_shell_command", "command")
        part = {"functionCall": {"name": call.name, "args": call.input}} if call else {"text": DONE}
        if asked.get("generationConfig", {}).get("responseMimeType") == "application/json":
            part = {"text": json.dumps({"complexity_reasoning": "", "complexity_score": 1,
                                        "reasoning": "", "next_speaker": "user"})}
        answer = {"candidates": [{"content": {"role": "model", "parts": [part]},
                                  "finishReason": "STOP"}]}
        answer = {"response": answer} if "request" in outer else answer
        self.events([answer]) if "stream" in self.path else self.json(answer)


# By the end of the path.
ACCOUNT = {
    "/hello": {},
    "/accounts/check": {"accounts": [{
        "id": ACCOUNT_ID, "workspace_backend_origin": "NO_CONSTRAINT",
        "account_routing_override": "NO_CONSTRAINT"}]},
    "/tokeninfo": {"expires_in": 3600, "scope": "email"},
    "/userinfo": {"email": "dev@example.com"},
    ":loadCodeAssist": {"currentTier": {"id": "standard-tier"}, "cloudaicompanionProject": "shop"},
    ":countTokens": {"totalTokens": 1},
}


class Makers(Server):
    """A program outside a cage must be told to trust `authority.file`."""

    def __init__(self, folder):
        names = ",".join(f"DNS:{each},DNS:*.{each}" for each in DOMAINS)
        self.script, self.results = [], []
        super().__init__(Authority(folder, names), address=(ADDRESS, 443), handler=Maker)

    def server_bind(self):
        socketserver.TCPServer.server_bind(self)
        self.server_port = self.server_address[1]

    @property
    def conversations(self):
        """The requests to a model."""
        words = ("/v1/messages", "/responses", "generatecontent")
        return [each for each in self.requests
                if each.method == "POST" and any(word in each.path.lower() for word in words)]


class Name(socketserver.BaseRequestHandler):
    def handle(self):
        query, server = self.request
        question = query[12:query.index(b"\0", 12) + 5]
        wants_address = question[-4:-2] == b"\0\1"
        record = b"\xc0\x0c\0\1\0\1\0\0\0\1\0\4" + bytes(map(int, ADDRESS.split(".")))
        server.sendto(query[:2] + b"\x81\x80\0\1\0" + bytes([wants_address]) + bytes(4) + question
                      + record * wants_address, self.client_address)


def serve_names():
    server = socketserver.UDPServer(("127.0.0.1", 53), Name)
    threading.Thread(target=server.serve_forever, daemon=True).start()
