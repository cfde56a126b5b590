"""Fetching and pushing from inside the cage."""

import base64
import json
import subprocess

from cli.agent.pushing import (OTHER_TOKEN, TOKEN, default, git, inside, kept, program, publish,
                               refs, serve_git, upstream)
from processes import eventually
from servers import Server

VALUE = "tide" + "9Lantern/4Quartz" + "77mossy"


def pushes(agent):
    return [(row["rule"], row["refused"]) for row in agent.events() if row["act"] == "push"]


def test_a_push_arrives_and_a_fetch_brings_what_is_new(agent):
    inside(agent, "echo one | save a.txt; git tag -am v1 v1; git push; git push", branch="a/b")
    assert upstream(agent, "show", "a/b:a.txt") == "one"
    assert refs(agent) == ["refs/heads/a/b", "refs/heads/" + default(agent)]
    publish(agent, {"news": "from the user\n"})
    said = inside(agent, f"git pull -q --no-rebase --no-edit origin {default(agent)}; cat news\n"
                  "git -c protocol.version=0 fetch; git push", branch="a/b")
    assert "from the user" in said
    assert upstream(agent, "show", "a/b:news") == "from the user"
    assert pushes(agent) == [(None, False)] * 2


def test_only_the_assigned_branch_is_taken_and_all_or_nothing(agent):
    main = default(agent)
    inside(agent, "echo one | save a.txt; git push")
    before = upstream(agent, "for-each-ref")
    ways = [f"origin HEAD:{main}", "origin HEAD:other", "--all", "--mirror", "--tags",
            "--follow-tags", "origin :work", "origin work side", "origin HEAD:refs/notes/x",
            "origin HEAD:refs/heads/Work", f"origin HEAD:refs/heads/{TOKEN}"]
    said = inside(agent, "echo two | save a.txt; git branch side; git tag -am v1 v1\n"
                  + "".join(f"refused {way}\n" for way in ways))
    for answer in said.split("==\n")[:len(ways)]:
        assert "push refused (push_ref)" in answer and "git push origin HEAD:work" in answer
    assert upstream(agent, "for-each-ref") == before
    assert pushes(agent) == [(None, False)] + [("push_ref", True)] * len(ways)
    assert TOKEN.encode() not in kept(agent.world)


def test_rewriting_needs_the_policy_and_holds_a_lease(agent):
    said = inside(agent, "echo one | save a.txt first; git push; git commit -q --amend -m second\n"
                  "refused --force")
    assert "push refused (push_rewrite)" in said
    assert upstream(agent, "log", "-1", "--format=%s", "work") == "first"
    agent.policy("[agent]\nrewrite = allow\n")
    inside(agent, "git push --force")
    assert upstream(agent, "log", "-1", "--format=%s", "work") == "second"
    # Someone else moves the branch at the last moment.
    mover = program(agent.world, agent.world.outside / "mover",
                    'git -C "$1" branch -f work HEAD; exec git receive-pack "$1"')
    git(agent.world, agent.world.work, "config", "remote.origin.receivepack", mover)
    assert "stale info" in inside(agent, "git commit -q --amend -m third; refused --force")


def test_a_secret_anywhere_in_a_new_commit_is_refused(agent):
    agent.world.env["DEPLOY_TOKEN"] = VALUE
    cases = [
        (f"echo {TOKEN} | save a.txt; git rm -q a.txt; git commit -qm gone", "line 1 of a.txt"),
        (f"printf '\\0\\1{TOKEN}\\0' | save a.bin", "a.bin in commit"),
        (f"echo {VALUE} | gzip | save a.gz", "the value of $DEPLOY_TOKEN, as gzip"),
        (f"printf 'caf\\303\\251\\r\\nKEY={TOKEN}\\r\\n' | iconv -f UTF-8 -t UTF-16 | save a.env",
         "as UTF-16"),
        (f"printf {VALUE} | iconv -t UTF-16BE | base64 | save a.ps1", "as UTF-16 in base64"),
        (f"echo x | save {TOKEN}", "a file's name"),
        (f"echo x | save {VALUE}", "a file's name"),
        (f"echo x | save a.txt {TOKEN}", "the message or author"),
        (f"git commit -q --allow-empty -m x --author '{TOKEN} <a@b>'", "the message or author"),
        ("git checkout -qb side; echo x | save b; git checkout -q work; git merge -q --no-ff "
         f"--no-commit side; echo {TOKEN} | save merged", "line 1 of merged"),
        (f"tree=$(printf '040000 tree %s\\t{TOKEN}\\n' $(git mktree </dev/null) | git mktree)\n"
         "git reset -q --soft $(git commit-tree -p HEAD -m x $tree)", "the tree "),
    ]
    said = inside(agent, "".join(f"{make}; refused; git reset -q --hard origin/HEAD\n"
                                 for make, _ in cases) + "echo fine | save a.txt; git push")
    for (_, place), answer in zip(cases, said.split("==\n")):
        assert "push refused (push_secret)" in answer and place in answer, answer
    assert TOKEN not in said and VALUE not in said
    assert upstream(agent, "rev-list", "--count", "HEAD..work") == "1"
    assert pushes(agent) == [("push_secret", True)] * len(cases) + [(None, False)]


def test_a_secret_that_upstream_has_does_not_block_an_edit(agent):
    agent.world.env["DEPLOY_TOKEN"] = VALUE
    encoded = base64.b64encode(VALUE.encode()).decode()
    publish(agent, {"old.cfg": f"a = {TOKEN}\nb = {VALUE}\nc = {encoded}\n" + "line\n" * 40,
                    f"{TOKEN}/x": "x\n"})
    said = inside(agent, f"""
        sed -i 's/ = /=/' old.cfg; git commit -qam one; echo more >>old.cfg; git commit -qam two
        git mv old.cfg new.cfg; echo again >>new.cfg; echo y | save {TOKEN}/y; git push -q
        echo {OTHER_TOKEN} >>new.cfg; git commit -qam bad; refused; git reset -q --hard HEAD~
        echo {TOKEN} | save copy; refused""")
    assert "line 46 of new.cfg" in said and "line 1 of copy" in said
    assert upstream(agent, "rev-list", "--count", "HEAD..work") == "3"


def test_what_cannot_be_scanned_is_refused(agent):
    said = inside(agent, """
        head -c 33554433 /dev/zero | save big; refused; git reset -q --hard origin/HEAD
        tree=$(printf '040000 tree %s\\t.git\\n' $(git rev-parse HEAD:) | git mktree)
        git reset -q --soft $(git commit-tree -p HEAD -m x $tree); refused""")
    assert "big in commit" in said and "larger than 32 MB" in said and "hasDotgit" in said
    assert pushes(agent) == [("unscannable", True)] * 2
    assert "refs/heads/work" not in refs(agent)


def test_a_failure_upstream_loses_nothing(agent):
    hook = program(agent.world, agent.upstream / "hooks/pre-receive", "echo closed today; exit 1")
    assert "closed today" in inside(agent, "echo one | save a.txt; refused")
    hook.unlink()
    away = agent.upstream.rename(agent.world.root / "away")
    said = inside(agent, "refused; ! git fetch")
    assert said.count("cannot reach upstream") == 2 and "still in your clone" in said
    away.rename(agent.upstream)
    inside(agent, "git push")
    assert upstream(agent, "show", "work:a.txt") == "one"


def test_a_branch_that_has_become_the_default_takes_no_push(agent):
    main = default(agent)
    inside(agent, "echo one | save a.txt; git push; echo two | save a.txt")
    fork = agent.world.root / "fork.git"
    upstream(agent, "clone", "--bare", "-b", "work", ".", fork)
    for key, url in ("remote.origin.pushurl", fork), (f"url.{fork}.pushInsteadOf", agent.upstream):
        git(agent.world, agent.world.work, "config", key, url)
        assert "work is the default branch" in inside(agent, "refused")
        git(agent.world, agent.world.work, "config", "--unset", key)
    upstream(agent, "symbolic-ref", "refs/heads/work", "refs/heads/" + main)
    assert "another name for" in inside(agent, "refused")
    upstream(agent, "update-ref", "--no-deref", "refs/heads/work", main)
    upstream(agent, "symbolic-ref", "HEAD", "refs/heads/work")
    assert "work is the default branch" in inside(agent, "refused")
    assert upstream(agent, "rev-list", "--count", "--all") == "1"
    assert agent.run("true").returncode == 2


def test_a_branch_is_one_item_in_the_queue_whatever_is_pushed(agent):
    world = agent.world
    publish(agent, {"old.py": "import socket\n"})
    said = inside(agent, """
        echo 'x = 1' >>old.py; echo 'import requests' | save held.py; refused origin HEAD:other
        echo 'import os; os.system("ls")' | save blocked.py; git push""")
    assert "in the Queue as BLOCKED" in said and "subprocess (block), blocked.py line 1" in said
    publish(agent, {"theirs.py": "import socket\n"})
    git(world, world.work, "reset", "--hard", "HEAD~")
    inside(agent, f"git pull -q --no-rebase --no-edit origin {default(agent)}\n"
           "git rm -q blocked.py; git commit -qm mended; git push")
    (row,) = map(json.loads, world.run("log", "--queue", "--json").stdout.splitlines())
    receipt = json.loads(world.run("agent", "review", "work", "--json").stdout)
    assert (receipt["id"], receipt["verdict"]) == (row["id"], "HELD")
    assert [change["path"] for change in receipt["changes"]] == [
        str(world.work / "held.py"), str(world.work / "old.py")]
    assert receipt["branch"]["commits"][0]["message"] == "mended"
    assert [each["rule"] for each in receipt["branch"]["refusals"]] == ["push_ref"]
    for command in "agent review work", f"show {row['id']}":
        assert agent.shell(f"cagecheck {command}").returncode == 2


def test_ending_during_a_push_does_not_keep_it_from_the_queue(agent):
    world = agent.world
    landed = world.outside / "landed"
    program(world, agent.upstream / "hooks/post-receive",
            f"echo >{landed}; for _ in $(seq 2000); do [ -e {landed} ] || exit; sleep 0.01; done")
    inside(agent, "echo 'import requests' | save held.py")
    process = agent.start("sh", "-c", "git push >/dev/null 2>&1 & read _; echo leaving")
    eventually(landed.exists)
    process.stdin.write("\n")
    process.stdin.flush()
    assert process.stdout.readline() == "leaving\n"
    try:
        process.wait(0.3)
    except subprocess.TimeoutExpired:
        landed.unlink()
    process.wait(30)
    assert pushes(agent) == [(None, False)]
    assert "HELD" in world.run("log", "--queue").stdout


def test_a_push_left_half_done_does_not_hold_the_end_up(agent):
    process = agent.start("sh", "-c", """
        printf '#!/bin/sh\\necho waiting >&2; sleep 60' >.git/hooks/pre-push
        chmod +x .git/hooks/pre-push; git push & read _""")
    assert process.stderr.readline() == "waiting\n"
    process.communicate("\n", timeout=20)
    assert process.returncode == 0 and pushes(agent) == []


def test_nothing_but_a_fetch_or_push_of_origin_is_served(agent):
    said = agent.python(f"""
import socket
def line(text): return b"%04x%s" % (len(text) + 4, text)
for request in [line(b"git-upload-archive /origin.git\\0"), b"0000", b"zzzz", b"ffffx",
                line(b"git-upload-pack {agent.upstream}\\0"), line(b"git-upload-pack /origin.git"),
                line(b"git-upload-pack /origin.git\\0host=x\\0\\0--exec=x\\0")]:
    with socket.create_connection(("198.18.0.2", 9418)) as connection:
        connection.sendall(request)
        print(connection.makefile().read())
""").stdout
    assert said.count("ERR cagecheck: only a fetch") == 7


def test_no_hook_or_setting_of_the_agent_or_the_user_runs_outside(agent):
    world = agent.world
    mark = world.outside / "ran"
    for name in ("pre-push", "pre-receive", "update", "reference-transaction", "post-checkout"):
        program(world, world.home / "hooks" / name, f"echo {name} >>{mark}")
    git(world, world.work, "config", "--global", "core.hooksPath", world.home / "hooks")
    git(world, world.work, "config", "--global", "uploadpack.packObjectsHook", f"touch {mark};")
    inside(agent, f"""
        echo '* filter=x diff=x' | save .gitattributes; git push; echo x >>README
        printf '#!/bin/sh\\necho $0 >>{mark}; cat\\n' >.git/x; chmod +x .git/x
        for key in core.fsmonitor core.pager filter.x.clean diff.x.textconv diff.external; do
            git config $key $PWD/.git/x; done
        cp .git/x .git/hooks/post-index-change""")
    for words in (["list"], ["diff", "work"], ["remove", "work"], ["start", "work", "--", "true"],
                  ["remove", "work", "--force"]):
        assert world.run("agent", *words).returncode in (0, 1)
    assert not mark.exists()


def test_the_users_credentials_are_used_and_never_shown(agent):
    world, password = agent.world, "plum" + "Harbour" + "Nine"
    with Server(name="127.0.0.1") as server:
        serve_git(agent, server, password)
        git(world, world.work, "remote", "set-url", "origin", server.url + "/upstream.git")
        said = inside(agent, "echo one | save a.txt")
        assert not server.requests
        assert "terminal prompts disabled" in inside(agent, "refused")
        helper = program(world, world.outside / "helper",
                         f"echo username=dev; echo password={password}")
        git(world, world.work, "config", "credential.helper", helper)
        said += inside(agent, "git push; git config --list")
        git(world, world.work, "config", "--unset", "credential.helper")
        git(world, world.work, "remote", "set-url", "origin",
            f"http://dev:{password}@{server.host}/upstream.git")
        said += inside(agent, "echo two | save a.txt; git push")
        assert upstream(agent, "show", "work:a.txt") == "two"
        git(world, world.work, "remote", "set-url", "origin",
            f"http://{password}@{server.host}/upstream.git")
        said += inside(agent, "refused")
    assert password not in said and str(helper) not in said
    assert password.encode() not in kept(world)


def test_the_users_ssh_command_is_used_with_no_terminal(agent):
    world = agent.world
    ssh = program(world, world.outside / "ssh",
                  '! (: </dev/tty) 2>/dev/null || exit 1; [ "$SSH_AUTH_SOCK" = /decoy ] || exit 1\n'
                  'for last; do :; done; exec sh -c "$last"')
    world.env.update(GIT_SSH_COMMAND=str(ssh), SSH_AUTH_SOCK="/decoy")
    git(world, world.work, "remote", "set-url", "origin", f"git@forge.invalid:{agent.upstream}")
    inside(agent, "echo one | save a.txt; git push")
    assert upstream(agent, "show", "work:a.txt") == "one"
