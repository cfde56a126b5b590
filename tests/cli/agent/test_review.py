"""`agent list`, `agent diff` and `agent remove`."""

from pathlib import Path

import pytest

from cli.agent.pushing import TOKEN, default, inside, listed, publish, upstream
from world import PYTHON


def test_list_counts_what_is_pushed_and_what_is_not(agent):
    world = agent.world
    assert "No agent has a branch yet" in world.run("agent", "list").stdout
    inside(agent, """echo 1 | save a; git push; echo 2 | save a; echo 3 | save a
        echo 4 >a; git stash; echo 5 >a; echo new >b""")
    running = agent.start("sh", "-c", "echo ready; read _", branch="idle")
    assert running.stdout.readline() == "ready\n"
    keys = ("branch", "running", "pushed", "unpushed", "stashes", "uncommitted", "error")
    assert [tuple(row[key] for key in keys) for row in listed(world)] == [
        ("idle", True, 0, 0, 0, 0, None), ("work", False, 1, 2, 1, 2, None)]
    said = " ".join(world.run("agent", "list").stdout.split())
    assert "idle running nothing pushed work stopped 1 commit pushed, 2 unpushed commits" in said
    assert listed(world, "--repo", agent.upstream) == []


def test_diff_shows_the_branch_its_findings_and_the_unpushed_rest(agent):
    inside(agent, f"""echo '*.py -diff' >.gitattributes; printf '\\033[2Jwiped\\n' >screen
        echo 'import socket' | save a.py; git push
        echo key {TOKEN} | save b; echo more >>README""")
    publish(agent, {"news": "from the user\n"})
    inside(agent, "git fetch")
    done = agent.world.run("agent", "diff", "work")
    pushed, unpushed = done.stdout.split("Not pushed, and so not scanned")
    assert done.returncode == 0 and f"has pushed 1 commit that {default(agent)} lacks" in pushed
    assert "+import socket" in pushed and "network_import" in pushed and "wiped" in pushed
    assert "+key MASKED_GITHUB_TOKEN" in unpushed and "+more" in unpushed
    assert "\033" not in done.stdout and "from the user" not in done.stdout


@pytest.mark.parametrize("how", ["apply", "merge", "squash", "rebase"])
def test_list_and_diff_know_what_was_merged(agent, how):
    world, git = agent.world, agent.repository.git
    inside(agent, "echo 1 | save a; echo 2 >>a; echo 2 | save b; git push")
    agent.repository.commit({"mine": "m\n"})
    receipt = listed(world)[0]["review"]["receipt"]
    assert world.run("approve", receipt, "-y").returncode == 0
    if how == "apply":
        assert world.run("apply", receipt).returncode == 0
        assert upstream(agent, "rev-list", "--count", "main") == "1"
    else:
        git("fetch")
        git(*{"merge": ("merge", "--no-edit", "origin/work"),
              "squash": ("merge", "--squash", "origin/work"),
              "rebase": ("cherry-pick", "main..origin/work")}[how])
        agent.repository.commit({"other": "o\n"} if how != "squash" else {})
    agent.repository.commit({"a": "edited since\n"})
    (row,) = listed(world)
    assert (row["merged"], row["pushed"], row["decision"]["state"]) == (True, 0, "approved")
    inside(agent, "echo 3 | save c; git push")
    shown = world.run("agent", "diff", "work").stdout
    assert "has pushed 1 commit" in shown and "\n+3\n" in shown and "\n+2\n" not in shown
    assert "PASSED, undecided" in shown


LOOKS_SECRET = """\
# password = "Tr0ub4dor&3xq"
token=Zq8vLm2.Rt5xKp9.unlink
# -----BEGIN PRIVATE KEY-----
MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj=os
# -----END PRIVATE KEY-----
os.system("Tr0ub4dor&3xq")
"""


def test_a_mask_in_a_diff_hides_no_code(agent):
    """The hunk begins inside a string, which only the whole file shows."""
    start = "#!/usr/bin/env python3\nimport os\nZq8vLm2 = os\ntext = '''\n" + "line\n" * 9 + "'''\n"
    publish(agent, {"a b.py": start + LOOKS_SECRET, "tool": start})
    inside(agent, f"""sed -i '15,$d' 'a b.py'; git commit -qam edit; git push
        cat >>tool; echo key {TOKEN} >>README""", stdin=LOOKS_SECRET)
    shown = agent.world.run("agent", "diff", "work").stdout
    for sign in "+-":
        for line in LOOKS_SECRET.replace('= "Tr0ub4dor&3xq"', '= "MASKED_PASSWORD"').splitlines():
            assert f"\n{sign}{line}\n" in shown
    assert "\n+key MASKED_GITHUB_TOKEN\n" in shown and shown.splitlines().count(" line") == 4


def test_remove_names_what_only_looks_like_a_cache(agent):
    made = ["train.o/model.csv", "old.pyc/a", "a.egg-info", "sub/node_modules", ".coverage/a",
            "__pycache__/notes.md", "bin/deploy.sh", "bin/activate_prod.sh", "etc/app.conf",
            "lib/mine.py", "share/a", "env/bin/deploy.sh", "env/notes.md", ".git/notes.md",
            ".git/info/notes.md", ".git/backup/HEAD", "~/go/pkg/mine/a.go", "~/.lesshst/a"]
    inside(agent, f"""echo '*' >.git/info/exclude; {PYTHON} -m venv --without-pip . env
        touch env/CACHEDIR.TAG; sed -i s/PATH=/PATX=/ ~/.profile
        for file in {' '.join(made)}; do mkdir -p "$(dirname "$file")"; echo 1 >"$file"; done""")
    done = agent.world.run("agent", "remove", "work")
    assert done.returncode == 1 and f"has {len(made) + 1} files outside git" in done.stderr


@pytest.mark.parametrize("script, named", [
    ("echo 1 | save a", "1 unpushed commit"),
    ("git checkout -qb side; echo 1 | save a; git checkout -q work", "1 unpushed commit"),
    ("git checkout -q --detach; echo 1 | save a", "1 unpushed commit"),
    ("echo 1 | save a; git update-ref refs/remotes/origin/work HEAD", "1 unpushed commit"),
    ("git clone -q . 'a b'; git -C 'a b' -c user.name=A -c user.email=a@example.com commit -qm b "
     "--allow-empty; echo 1 | save a; git push", "1 unpushed commit"),
    ("echo 1 >README; git stash", "1 stash"),
    ("git config status.showUntrackedFiles no; echo 1 >a", "1 uncommitted change"),
    ("git worktree add ~/other", "1 other worktree"),
    ("echo 1 | save a; rm .git/HEAD", "cannot tell"),
    ("echo out | save .gitignore; git push; mkdir out; echo 1 >'out/a b.csv'", "git: out/a b.csv;"),
    ("echo '*.db' >.git/info/exclude; echo 1 >a.db; echo 1 >b", "change, and 1 file outside git"),
    ("git update-index --assume-unchanged README; echo 1 >README", "git: README;"),
    ("mkdir -p ~/a/b; echo 1 >~/a/b/notes; chmod 0 ~/a; echo >>~/.profile", "file, ~/a/b/notes;"),
    ("echo '*' >.git/info/exclude; touch pyvenv.cfg CACHEDIR.TAG a.csv", "git: a.csv;"),
])
def test_remove_keeps_unpushed_work_unless_forced(agent, script, named):
    inside(agent, script)
    clone = Path(listed(agent.world)[0]["clone"])
    done = agent.world.run("agent", "remove", "work")
    assert done.returncode and named in done.stderr and "--force" in done.stderr
    assert (clone / "README").exists()
    assert agent.world.run("agent", "remove", "work", "--force").returncode == 0
    assert not list(clone.parent.parent.iterdir())


def test_remove_looks_into_submodules(agent):
    inside(agent, """git clone -q . "$TMPDIR/lib"
        git -c protocol.file.allow=always submodule add -q "$TMPDIR/lib" lib
        git commit -qm lib; git push; echo a.db >.git/modules/lib/info/exclude; touch lib/a.db""")
    assert "has 1 file outside git: lib/a.db;" in agent.world.run("agent", "remove", "work").stderr


def test_caches_do_not_stop_remove(agent):
    inside(agent, f"""git checkout -qb side; echo 1 | save b; git checkout -q work; echo 2 | save c
        git rebase -q side; git push; git fetch -q; git gc -q; git commit -q --dry-run || true
        echo '*' >.git/info/exclude; {PYTHON} -m venv --without-pip env .
        record=$(echo env/lib/*/site-packages)/a.dist-info/RECORD; mkdir "$(dirname "$record")"
        printf '../../../bin/tool,sha256=a,1\\r\\n../../../share/a/b,,\\r\\n' >"$record"
        for file in a/__pycache__/b.pyc node_modules/a/b.js target/a target/CACHEDIR.TAG target/z \\
            env/bin/tool env/share/a/b a/b.o .coverage \\
            a.egg-info/PKG-INFO ~/.cache/pip/a ~/.npm/_cacache/a ~/go/pkg/mod/a.go; do
            mkdir -p "$(dirname "$file")"; echo 1 >"$file"
        done""")
    done = agent.world.run("agent", "remove", "work")
    assert done.returncode == 0 and listed(agent.world) == [], done.stderr


def test_remove_spares_a_running_agent_what_was_pushed_and_what_links_lead_to(agent):
    world = agent.world
    decoy = world.write(world.outside / "decoy", "mine")
    inside(agent, f"echo 1 | save a; git push; ln -s {world.outside} ~/link; mkdir -m 0 ~/shut")
    running = agent.start("sh", "-c", "echo ready; read _")
    assert running.stdout.readline() == "ready\n"
    done = world.run("agent", "remove", "work", "--force")
    assert done.returncode == 1 and "is running" in done.stderr
    running.communicate("\n")
    assert world.run("agent", "remove", "work").returncode == 0
    assert listed(world) == [] and decoy.read_text() == "mine"
    assert upstream(agent, "show", "work:a") == "1" and inside(agent, "cat a") == "1\n"


@pytest.mark.parametrize("command", ["diff", "remove"])
def test_an_unknown_branch_names_the_way_out(agent, command):
    done = agent.world.run("agent", command, "nothing")
    assert done.returncode == 2 and "cagecheck agent list" in done.stderr
