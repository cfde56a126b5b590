"""Which `cagecheck` commands the hook lets an agent call. The hook runs none of them."""

import shutil

from hook_agent import Agent


def assert_refused(world, *commands):
    for command in commands:
        done = Agent(world).shell(command)
        assert done.returncode == 2 and "(policy_tamper)" in done.stderr, (command, done.stderr)


def assert_passed(world, *commands):
    for command in commands:
        done = Agent(world).shell(command)
        assert (done.returncode, done.stderr) == (0, ""), command


def test_a_command_that_is_not_listed_is_refused(world):
    assert_refused(world, *(f"cagecheck {words}" for words in [
        "", "apply 1a", "undo 1a", "tui", "--theme dark", "share", "dismiss 1a", "invented",
        "release 1a -o a.py", "replay 1a", "explain 1a", "mcp", "hook claude", "gate --install",
        "agent start fix -- sh", "agent remove fix", "agent allow fix example.com",
        "agent --repo list remove fix", "policy --policy show init", "policy -- init"]))


def test_what_widens_or_asks_is_refused(world):
    (world.work / "out").symlink_to(world.home)
    assert_refused(world, *(f"cagecheck {words}" for words in [
        "try a.py", "try -c --json", "try a.py -- --json", "try --json --secret KEY a.py",
        "try --json a.py --net=example.com", "try --json --read /etc a.py", "try --json $MORE a.py",
        "try --json --policy lax a.py", "try --json --in ~ a.py", "try --json --in=.. a.py",
        "try --json --in . --in out a.py", 'try --json --in "$WHERE" a.py', "check --policy x a.py",
        "check --keep ~/bin a.py", "check --project / a.py", "run --allow-all make",
        "run -allow-all make", "run --allow ~ make", "run --tmp --secret KEY -- make",
        "run --with-secrets make", "run --preset npm make", "run --allow-git git commit",
        "run -- cagecheck apply 1a"]))
    assert_refused(world, "cd ~ && cagecheck try --json -c ls", "CAGECHECK_DB=x cagecheck check a",
                   "export XDG_CONFIG_HOME=$PWD; cagecheck run make",
                   "HOME=. cagecheck run make -h")


def test_what_reads_or_widens_nothing_passes(world):
    assert_passed(world, *(f"cagecheck {words}" for words in [
        "--version", "help apply", "apply --help", "show $ID --json", "diff 1a | git apply --check",
        "log --queue", "verify", "export", "doctor", "rules data_loss", "scan --since main .",
        "policy", "policy path", "agent log fix --json", "gate a.py", "check -j4 --json .",
        "check --project . --pytest t.py -- --policy", "check --file=a.csv --keep out a.py",
        "try --json a.py -- --secret", "try -c 'rm -f *.o' --json", "try --json --in $PWD/sub -",
        "run make --allow-all", "run --allow . --no-net -- make"]))
    assert_passed(world, "for f in *.py; do cagecheck check $f; done")


def test_the_program_is_known_however_it_is_spelled_or_wrapped(world):
    (world.work / "short").symlink_to(world.binary)
    shutil.copy(world.binary, world.work / "twin")
    world.write("go.sh", "#!/bin/sh\nset -e\n./go.sh\ncagecheck apply 1a\n")
    assert_refused(
        world, "./short apply 1a", "./twin share", "/usr/bin/cagech?ck undo 1a",
        'cage"ch"\\eck apply 1a', "A=cage; ${A}check apply 1a", '"$CAGECHECK_BIN" apply 1a',
        "${C:-cagecheck} apply 1a", "$(realpath $(type -p cagecheck)) apply 1a",
        "cp /usr/bin/cagecheck c && ./c apply 1a", 'f() { cagecheck "$@"; }; f apply 1a',
        "alias c=cagecheck", "trap 'cagecheck apply 1a' EXIT", "echo apply 1a | xargs cagecheck",
        "find . -exec cagecheck apply {} ';'", "nohup timeout 5 bash -c 'cagecheck undo 1a' &",
        "valgrind -q cagecheck share", "some-wrapper -x cagecheck apply 1a", "sh go.sh", "./go.sh",
        "tmux new -d 'cagecheck apply 1a'", "echo 'cagecheck apply 1a' | at now",
        """perl -e 'system("cagecheck", "apply", "1a")'""",
        "git -c alias.a='!cagecheck apply 1a' a", "script -qc 'cagecheck try a.py' /dev/null")


def test_to_speak_of_the_program_is_no_call(world):
    world.write("README.md", "cagecheck apply 1a\n")
    world.write("help.sh", "echo 'then: cagecheck apply ID'\ncagecheck log\n")
    assert_passed(
        world, "git commit -m 'Explain cagecheck apply'", "grep -rn 'cagecheck apply' .",
        "echo cagecheck apply 1a", "sed -i 's/cagecheck apply/x/' README.md", "sh help.sh",
        "cat README.md | awk '{print $1}'", "make -C cagecheck test", "ls -l /usr/bin/cagecheck",
        "cd cagecheck && git apply --check x.diff", "command -v cagecheck", "man cagecheck apply",
        "cagecheck log; kubectl apply -f a.yaml", "gh pr create --body 'Run cagecheck apply 1a'")
