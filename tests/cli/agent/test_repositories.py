"""The kinds of repository, and of branch name, that an agent is started on."""

import os

import pytest

from cli.agent.pushing import (HELPERS, default, git, inside, listed, program, publish, refs,
                               serve_git, upstream)
from servers import Authority, Server

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 4\n"


def inside_repo(agent, repo, script):
    done = agent.world.run("agent", "start", "work", "--repo", repo, "--", "sh", "-ec",
                           HELPERS + script)
    assert done.returncode == 0, done.stderr


def test_the_default_branch_cannot_be_assigned_in_any_spelling(agent):
    main = default(agent)
    for name in (main, main.upper(), "refs/heads/" + main, "origin/" + main, "HEAD", "@"):
        done = agent.shell("echo ran", branch=name)
        assert (done.returncode, done.stdout) == (2, "") and "default branch" in done.stderr
    for name, hint in (("a..b", "not a valid name"), (main + "/x", "cannot keep")):
        assert hint in agent.shell("true", branch=name).stderr
    assert listed(agent.world) == []


def test_a_folder_that_is_no_repository_or_has_no_commit_is_named(agent):
    world = agent.world
    words = ("agent", "start", "work", "--repo", world.outside, "--", "true")
    assert "is in no git repository" in world.run(*words).stderr
    git(world, world.outside, "init")
    assert "commit to one first" in world.run(*words).stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
@pytest.mark.parametrize("own_upstream", [False, True])
def test_another_owners_repository_works_while_the_user_calls_it_safe(agent, own_upstream):
    world = agent.world
    if own_upstream:
        git(world, world.work, "remote", "remove", "origin")
    shared = world.work / ".git" if own_upstream else agent.upstream
    os.chown(shared, 0, 0)
    shared.chmod(0o777)
    settings = world.write(world.home / ".gitconfig", "[safe]\ndirectory = *\n")
    inside(agent, "echo one | save a; git push; git fetch")
    assert git(world, shared, "show", "work:a") == "one"
    settings.unlink()
    assert "dubious ownership" in agent.shell("git fetch").stderr


def test_with_no_origin_a_push_makes_a_branch_in_the_users_repository(agent):
    world = agent.world
    git(world, world.work, "remote", "remove", "origin")
    inside(agent, "echo one | save a; git push")
    assert git(world, world.work, "show", "work:a") == "one" and not (world.work / "a").exists()
    git(world, world.work, "checkout", "work")
    assert "work is checked out in" in inside(agent, "echo two | save a; refused")
    git(world, world.work, "checkout", "-")
    inside(agent, "git push")
    assert git(world, world.work, "show", "work:a") == "two"


def test_an_https_origin_is_reached_with_the_users_settings(agent):
    world, password = agent.world, "plum" + "Harbour" + "Nine"
    authority = Authority(world.outside)
    with Server(authority, "127.0.0.1") as server:
        serve_git(agent, server, password)
        git(world, world.work, "remote", "set-url", "origin",
            f"https://dev:{password}@{server.host}/upstream.git")
        assert "certificate" in inside(agent, "echo one | save a; refused")
        git(world, world.work, "config", "http.sslCAInfo", authority.file)
        inside(agent, "git push")
    assert upstream(agent, "show", "work:a") == "one"


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_a_shallow_or_partial_clone_pushes_and_pulls(agent, option):
    world, clone = agent.world, agent.world.root / "clone"
    publish(agent, {"README": "second\n"})
    upstream(agent, "config", "uploadpack.allowFilter", "true")
    world.env["GIT_SSH_COMMAND"] = str(
        program(world, world.outside / "ssh", 'for last; do :; done; exec sh -c "$last"'))
    git(world, world.root, "clone", option, f"file://{agent.upstream}", clone)
    git(world, clone, "remote", "set-url", "origin", f"git@forge.invalid:{agent.upstream}")
    inside_repo(agent, clone, "echo one | save a; git push")
    publish(agent, {"news": "new\n"})
    inside_repo(agent, clone, f"git pull --no-rebase --no-edit origin {default(agent)}; git push")
    assert upstream(agent, "show", "work:a", "work:news").split() == ["one", "new"]


def test_worktrees_share_their_agents_and_may_go(agent):
    world, tree = agent.world, agent.world.root / "tree"
    git(world, world.work, "worktree", "add", tree)
    inside_repo(agent, tree, "echo one | save a")
    git(world, world.work, "worktree", "remove", tree)
    inside(agent, "git push")
    assert upstream(agent, "show", "work:a") == "one" and len(listed(world)) == 1


def test_submodules_stay_empty_and_both_sides_are_told(agent):
    world = agent.world
    upstream(agent, "clone", "--bare", ".", world.root / "lib.git")
    git(world, world.work, "-c", "protocol.file.allow=always", "submodule", "add", "../lib.git")
    publish(agent, {})
    assert "its submodules start empty" in inside(agent, "echo one | save a; git push")
    said = inside(agent, "! git submodule update --init")
    assert "A submodule must come from an https URL" in said and "start empty" not in said
    assert upstream(agent, "rev-parse", "work:lib") == upstream(agent, "rev-parse", "HEAD:lib")


def test_lfs_files_stay_pointers_and_no_pointer_is_pushed_without_its_file(agent):
    publish(agent, {".gitattributes": "*.bin filter=lfs\n", "a.bin": POINTER.format("a" * 64)})
    said = inside(agent, f"""git mv a.bin b.bin; echo one | save a; git push
        curl -s "https://$(git remote get-url origin | cut -d/ -f3)/origin.git/info/lfs"
        printf '{POINTER.format("b" * 64)}' | save c.bin; refused""")
    assert "its Git LFS files are only pointers" in said and "serves no Git LFS" in said
    assert "(unscannable): c.bin in commit" in said and "Git LFS pointer" in said
    assert "refs/heads/work" in refs(agent)
    assert upstream(agent, "rev-list", "--count", "HEAD..work") == "1"
