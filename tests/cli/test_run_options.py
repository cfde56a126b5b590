"""The command line of `run`."""

import signal
import subprocess

import pytest

TOUCH = ("touch", "made")


@pytest.mark.parametrize("flags", [["--allow", "."], ["-allow", "."], ["-allow=."], ["--allow=."],
                                   ["-allow", ".", "--"], ["-allow-keychain", "-allow", "."],
                                   ["--allow", "missing", "--allow", "."]])
def test_each_spelling_of_an_option_allows(world, flags):
    done = world.run("run", *flags, *TOUCH)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert (world.work / "made").exists()


@pytest.mark.parametrize("word", ["--help", "-h", "--allow-all", "--", "-version", "--dry-run", ""])
def test_what_follows_the_command_is_its_own(world, word):
    done = world.run("run", "printf", "[%s]", word, "last")
    assert (done.returncode, done.stdout, done.stderr) == (0, f"[{word}][last]", "")


@pytest.mark.parametrize("flag", ["-h", "-help", "--help"])
def test_help_before_the_command_runs_nothing(world, flag):
    assert world.run("run", flag, *TOUCH).stdout.startswith("Usage: cagecheck run ")
    assert not world.db.exists()


def test_version_needs_no_command(world):
    assert world.run("run", "-version").stdout == world.run("--version").stdout


@pytest.mark.parametrize("flags, says", [
    (["--alow=."], "did you mean --allow?"),
    (["--allow-a"], "did you mean --allow-all?"),
    (["-hdie"], "-hdie is not an option"),
    (["-x"], "-x is not an option"),
    (["-allow-all=false"], "--allow-all takes no value"),
    (["--allow", ""], "--allow needs a path"),
    (["--allow", "--no-net"], "was given '--no-net'"),
    (["--allow-all", "--no-net"], "cannot go with --no-net"),
    (["--hide-secrets", "--allow-all"], "cannot go with --hide-secrets"),
    (["--preset", "nothing"], "--list-presets"),
    (["--config", "missing.yaml"], "cannot read missing.yaml"),
    (["--policy", "nothing"], "nothing"),
])
def test_a_mistake_runs_nothing_and_exits_2(world, flags, says):
    done = world.run("run", "--allow", ".", *flags, *TOUCH)
    assert (done.returncode, done.stdout) == (2, "")
    assert says in done.stderr
    assert not (world.work / "made").exists() and not world.db.exists()


@pytest.mark.parametrize("args, says", [([], "needs a COMMAND"), (["--"], "needs a COMMAND"),
                                        (["-allow"], "--allow needs a value")])
def test_a_missing_word_exits_2(world, args, says):
    done = world.run("run", *args)
    assert done.returncode == 2 and says in done.stderr


def test_without_a_database_nothing_runs(world):
    world.write(world.db, "not a database, and long enough to be read as one\n" * 9)
    done = world.run("run", "--allow", ".", *TOUCH)
    assert done.returncode == 2 and str(world.db) in done.stderr
    assert not (world.work / "made").exists()


def test_allow_all_warns_and_is_recorded(world):
    done = world.run("run", "--allow-all", "touch", world.outside / "made")
    assert (done.returncode, done.stdout) == (0, "")
    assert "warning: --allow-all" in done.stderr and (world.outside / "made").exists()
    assert "touch" in world.run("log").stdout


def test_tmp_is_writable_and_goes_away(world):
    script = 'touch "$TMPDIR/made" && echo "$TMPDIR"'
    done = world.run("run", "--tmp", "sh", "-c", script)
    assert done.returncode == 0 and done.stdout.strip() != str(world.tmp)
    assert not (world.work / done.stdout.strip()).exists()


def test_a_dry_run_prints_the_boundary_and_does_nothing(world):
    key = world.write(world.home / ".ssh/id_ed25519", "decoy")
    world.env["DECOY_API_KEY"] = "decoy"
    done = world.run("run", "-dry-run", "-allow", ".", "-allow", "gone\x1b", "-no-net",
                     "-hide-secrets", "-preset", "pip", *TOUCH)
    rows = [tuple(line.split(None, 1)) for line in done.stdout.splitlines()]
    assert done.returncode == 0
    assert {("Command", "touch made"), ("Network", "closed"), ("Writes", str(world.work)),
            ("Writes", f"{world.home}/.cache/pip (to be made)"), ("Hidden", str(key.parent)),
            ("Skipped", "gone\\x1b (not there)"), ("Scrubbed", "DECOY_API_KEY")} <= set(rows)
    assert not any(world.work.iterdir()) and list(world.home.iterdir()) == [key.parent]


def test_a_dry_run_refuses_what_a_run_would(world):
    done = world.run("run", "--dry-run", "--allow", world.home, "true")
    assert (done.returncode, done.stdout) == (2, "") and "policy" in done.stderr


@pytest.mark.parametrize("ignored", [(), (signal.SIGPIPE,), (signal.SIGXFSZ, signal.SIGCHLD)])
def test_the_command_inherits_what_was_ignored(world, ignored):
    def shown(*command):
        return subprocess.run(
            [*command, "grep", "SigIgn", "/proc/self/status"], capture_output=True, check=True,
            preexec_fn=lambda: [signal.signal(number, signal.SIG_IGN) for number in ignored],
            **world.as_user())

    subprocess.run(["git", "init", "-q"], check=True, **world.as_user())
    inside = shown(world.binary, "run", "--allow-git")
    assert (inside.stdout, inside.stderr) == (shown().stdout, b"")


@pytest.mark.parametrize("place", ["main", "main/deep", "linked", "linked/deep", "main/module"])
def test_allow_git_lets_a_commit_through(world, place):
    world.write(world.home / ".gitconfig", "[user]\nname = Test\nemail = test@example.com\n"
                '[protocol "file"]\nallow = always\n')
    subprocess.run(["sh", "-ec", """
        for name in main module; do
            git init -q $name; mkdir $name/deep; echo one >$name/deep/file
            git -C $name add .; git -C $name commit -qm one
        done
        git -C main worktree add -q ../linked
        git -C main submodule -q add ../module
        for name in main linked main/module; do echo two >$name/deep/file; done
        """], check=True, **world.as_user())
    world.work /= place
    assert world.run("run", "git", "commit", "-qam", "two").returncode != 0
    done = world.run("run", "--allow-git", "git", "commit", "-qam", "two")
    assert (done.returncode, done.stderr) == (0, "")
    assert world.run("run", "git", "log", "-1", "--format=%s").stdout == "two\n"
    assert world.run("run", "--allow-git", *TOUCH).returncode == 1


def test_allow_git_outside_a_repository_warns_and_goes_on(world):
    done = world.run("run", "--allow-git", "echo", "ran")
    assert (done.returncode, done.stdout) == (0, "ran\n")
    assert "not a git repository" in done.stderr
