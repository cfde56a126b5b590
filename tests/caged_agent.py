"""A user's repository with a bare upstream, and agents started on it."""

import json
import shutil
import subprocess

from repository import Repository
from world import BUILD, PYTHON, SANITIZER_REPORT


class Conversation:
    """A shell that runs as an agent, and does one line at a time."""

    def __init__(self, process):
        self.process = process
        self.say("true")

    def begin(self, line):
        self.process.stdin.write(f"{{ {line}; }} 2>&1 </dev/null; printf '\\n-done-\\n'\n")
        self.process.stdin.flush()

    def hear(self):
        lines = []
        while (line := self.process.stdout.readline()) != "-done-\n":
            assert line, self.process.stderr.read()
            lines.append(line)
        return "".join(lines).strip()

    def say(self, line):
        self.begin(line)
        return self.hear()

    def get(self, url):
        return self.say(f"curl -sS {url}")

    def end(self):
        self.process.stdin.write("exit\n")
        self.process.stdin.flush()
        self.process.wait()


class Agent:
    def __init__(self, world):
        self.world, self.started = world, []
        shutil.copy(BUILD / "cagecheck-net", world.root)
        self.upstream = world.root / "upstream.git"
        self.repository = Repository(world, {"README": "hello\n"})
        self.repository.git("clone", "--bare", ".", self.upstream)
        self.repository.git("remote", "add", "origin", self.upstream)
        self.repository.git("fetch", "origin")

    def close(self):
        for process in self.started:
            process.kill()
            process.communicate()

    def policy(self, text):
        self.world.write(self.world.policy, text)

    def run(self, *command, branch="work", **options):
        return self.world.run("agent", "start", branch, "--", *command, **options)

    def shell(self, script, **options):
        return self.run("sh", "-ec", script, **options)

    def python(self, code, **options):
        return self.run(PYTHON, "-BSc", "import os\n" + code, **options)

    def start(self, *command, branch="work", flags=()):
        """Leaves it running, with pipes for its streams."""
        self.started.append(subprocess.Popen(
            [self.world.binary, "agent", "start", branch, *flags, "--", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **self.world.as_user()))
        return self.started[-1]

    def converse(self, branch="work", *flags):
        return Conversation(self.start("sh", branch=branch, flags=flags))

    def events(self):
        """What the record holds of all agents, oldest first."""
        done = self.world.run("export")
        assert done.returncode not in (2, SANITIZER_REPORT), done.stderr
        return [row for row in map(json.loads, done.stdout.splitlines()) if "act" in row]

    def refusals(self):
        return [(row["rule"], row["act"], row["target"]) for row in self.events() if row["refused"]]
