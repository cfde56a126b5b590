"""A scripted coding agent, which sends its tool calls to `cagecheck hook` as the real one would."""

import json

EVENTS = {"claude": "PreToolUse", "codex": "PreToolUse", "gemini": "BeforeTool",
          "cursor": "preToolUse"}
SHELLS = {"claude": "Bash", "codex": "Bash", "gemini": "run_shell_command", "cursor": "Shell"}

BAD = "import os\nos.system('id')\n"
HELD = "import socket\nprint('held')\n"
FINE = "print(6 * 7)\n"


class Agent:
    def __init__(self, world, name="claude", flags=(), **fields):
        self.world, self.name, self.flags, self.fields = world, name, flags, fields

    def call(self, tool, **tool_input):
        return self.world.run("hook", self.name, *self.flags, stdin=json.dumps(
            {"hook_event_name": EVENTS[self.name], "cwd": str(self.world.work), "tool_name": tool,
             "tool_input": tool_input, **self.fields}))

    def shell(self, command, **more):
        return self.call(SHELLS[self.name], command=command, **more)

    def patch(self, body):
        return self.call("apply_patch", command=f"*** Begin Patch\n{body}*** End Patch\n")

    def write(self, path, content):
        if self.name == "codex":
            return self.patch(f"*** Add File: {path}\n"
                              + "".join(f"+{line}\n" for line in content.splitlines()))
        return self.call("write_file" if self.name == "gemini" else "Write",
                         file_path=str(self.world.work / path), content=content)

    def edit(self, path, old, new, **more):
        return self.call("replace" if self.name == "gemini" else "Edit",
                         file_path=str(self.world.work / path), old_string=old, new_string=new,
                         **more)


def passes(done, answer=""):
    assert (done.returncode, done.stdout, done.stderr) == (0, answer, "")


def refused(done, *words):
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    assert done.stderr.strip() and all(word in done.stderr for word in words), done.stderr
    return done.stderr


def receipt_id(text):
    return text.split("Receipt: ")[1].split()[0]


def judged_source(world, done):
    """The bytes that the refusal's receipt was made for, by their hash."""
    return json.loads(world.run("show", "--json", receipt_id(refused(done))).stdout)["sha256"]
