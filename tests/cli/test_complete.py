"""`cagecheck complete`, and Tab in the real bash, zsh and fish."""

import shlex
import shutil

import pytest

import usage
from caged_agent import Agent
from tui.console import Console
from world import PROJECT

# Its name is a command, unless the shell quotes it.
ODD_THEME = "odd $(touch ran);x"


def answer(world, line):
    done = world.run("complete", "--", *line.split(" "))
    assert (done.returncode, done.stderr) == (0, "")
    heading, *rows = done.stdout.splitlines()
    return heading, [row.split("\t")[0] for row in rows]


def test_all_that_help_lists_is_offered_and_a_path_is_completed_as_one(world):
    assert answer(world, "") == ("words", usage.listed(world))
    for words in usage.every_command(world):
        line, options = " ".join(words), usage.options(world, *words)
        assert answer(world, f"{line} --")[1] == [name for name in options if name[1] == "-"]
        assert set(usage.listed(world, *words)) <= set(answer(world, f"{line} ")[1])
        for name, value in options.items():
            if value.endswith(("FILE", "PATH", "DIR")):
                wanted = "folders" if value == "DIR" else "files"
                assert answer(world, f"{line} {name} ./") == (wanted, []), (line, name)
    assert not list(world.home.iterdir())


@pytest.mark.parametrize("line, heading, words", [
    ("help do", "words", ["doctor"]),
    ("--v", "words", ["--version"]),
    ("--theme d", "words", ["dark"]),
    ("check --json --j", "words", ["--jobs"]),
    ("check --file a --fi", "words", ["--file"]),
    ("check --preset ss", "words", ["ssh-key"]),
    ("check a.py -- --j", "files", []),
    ("check -j ", "words", []),
    ("run --preset np", "words", ["npm"]),
    ("run -preset np", "words", ["npm"]),
    ("run --tmp ma", "command 1", []),
    ("run make --no", "command 2", []),
    ("run -- --no", "command 1", []),
    ("agent --repo . st", "words", ["start"]),
    ("agent start fix ", "words", ["--"]),
    ("agent start fix -- git st", "command 2", []),
    ("agent list --f", "words", []),
    ("hook install c", "words", ["claude", "codex", "cursor"]),
    ("hook install i", "words", []),
    ("log --verdict C", "words", ["CAGED"]),
    ("log --decision ", "words", ["undecided", "approved", "rejected", "dismissed"]),
    ("rules subprocess time", "words", ["time_limit"]),
    ("export ", "words", ["--after", "--help"]),
    ("show ", "words", []),
    ("nothing ", "words", []),
    ("check --nothing ", "words", []),
])
def test_what_fits_is_offered(world, line, heading, words):
    assert answer(world, line) == (heading, words)


def test_the_users_own_names_are_offered_unless_they_hide_something(world):
    for name in ("work.ini", "wo\x1b[2J.ini", "wo\nrd.ini", "themes/mine.ini"):
        world.write(world.policy.parent / name, "")
    world.write(world.home / ".config/cage/presets.yaml", "presets:\n  site:\n    allow: [.]\n")
    receipt = world.check("print(1)\n")
    assert Agent(world).run("true", branch="fix").returncode == 0
    for line, word in (("check --policy w", "work"), ("tui --theme mi", "mine"),
                       ("run --preset s", "site"), ("log --origin c", "cli"),
                       (f"approve {receipt['id'][:6]}", receipt["id"][:8]), ("agent diff ", "fix")):
        assert answer(world, line) == ("words", [word])


SHELLS = {
    "bash": ("bash --norc", "source {0}/bash/cagecheck"),
    "bash-completion": ("bash --norc", "source /usr/share/bash-completion/bash_completion; "
                                       "source {0}/bash/cagecheck"),
    "zsh": ("zsh -f", "bindkey -e; fpath=({0}/zsh $fpath); autoload compinit; compinit -uD"),
    "fish": ("fish --no-config --private", "source {0}/fish/cagecheck.fish"),
}
TYPED = {
    "doc": "doctor",
    "agent rem": "agent remove",
    "check --obs": "check --observe",
    "check --preset ssh": "check --preset ssh-key",
    "check --preset=ssh": "check --preset=ssh-key",
    "check --preset=total --obs": "check --preset=total --observe",
    "log --verdict BL": "log --verdict BLOCKED",
    "hook install gem": "hook install gemini",
    "tui --theme odd": f"tui --theme '{ODD_THEME}'",
    "check two": "check 'two words.py'",
    "check --stdin=two": "check '--stdin=two words.py'",
    "check --project sh\tx": "check --project shop/x",
    "log --search two": "log --search two",
    "run --tmp cagechec": "run --tmp cagecheck",
    "agent start fix -- cagechec": "agent start fix -- cagecheck",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_in_a_real_shell(world, shell):
    scripts = shutil.copytree(PROJECT / "packaging", world.root / "scripts")
    world.write(world.policy.parent / f"themes/{ODD_THEME}.ini", "")
    for name in ("two words.py", "shop/a.py", "short.py"):
        world.write(name, "")
    # Or fish would start to make completions from every manual page.
    world.folder(world.home / ".local/share/fish/generated_completions")
    world.env["PATH"] += f":{world.root}"
    start, load = SHELLS[shell]
    terminal = Console(world, size=(200, 100))
    try:
        terminal.shell(start)
        terminal.shell(f"{load.format(scripts)}; printf '[%s]' ready")
        terminal.wait("[ready]")
        for number, (typed, whole) in enumerate(TYPED.items()):
            typed += "" if "\t" in typed else "\t"
            terminal.send(f"cagecheck {typed}\x01printf '[%s]' {number} \r".encode())
            words = [number, "cagecheck", *shlex.split(whole)]
            terminal.wait("".join(f"[{word}]" for word in words))
    finally:
        terminal.close()
    assert not (world.work / "ran").exists()
