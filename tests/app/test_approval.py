"""Whether a decision stands: the queue, both gates and `release` give one answer."""

import json

import pytest

from repository import Repository

EVAL = "def f(x):\n    return eval(x)\n"
PICKLE = "import pickle\ndef f(x):\n    return pickle.loads(x)\n"
FUSSY = "import sys\nassert len(sys.argv) == 1\n"


def check(world, *words):
    return json.loads(world.run("check", "--json", *words).stdout)["id"]


def decide(world, verb, id):
    done = world.run(verb, id, "-y", "--note", "read it")
    assert done.returncode == 0, done.stderr
    return id


def queue(world):
    lines = world.run("log", "--json", "--queue").stdout.splitlines()
    return [json.loads(line)["id"] for line in lines]


def gate(world, *words):
    return world.run("gate", *words).returncode == 0


def releases(world, id):
    return world.run("release", id, "-f", "-o", world.outside / "out.py").returncode == 0


def check_tree(world, tree, lib):
    world.write(f"{tree}/lib.py", lib)
    return check(world, "--project", tree, world.write(f"{tree}/m.py", "import lib\n"))


def test_a_later_hold_that_the_approver_never_saw_waits_for_a_person(world):
    first = decide(world, "approve", check(world, world.write("m.py", FUSSY)))
    held = check(world, "m.py", "--", "x")
    again = check(world, "m.py")
    assert queue(world) == [held] and held in world.run("gate", "m.py").stdout
    assert not any((gate(world, "m.py"), *(releases(world, id) for id in (first, held, again))))
    decide(world, "approve", held)
    assert gate(world, "m.py") and releases(world, first) and releases(world, held)
    assert not queue(world)


def test_each_hold_is_approved_once(world):
    world.write("m.py", "import sys\nif sys.argv[1:]:\n    import absent\nraise KeyError\n")
    for words in ([], ["--", "x"]):
        held = check(world, "m.py", *words)
        assert queue(world) == [held]
        decide(world, "approve", held)
    assert all(releases(world, check(world, "m.py", *words)) for words in ([], ["--", "x"]))
    assert not queue(world)


def test_a_whole_check_does_not_widen_the_approval_of_a_change(world):
    Repository(world, {"m.py": EVAL}).stage({"m.py": EVAL + EVAL.replace("f(", "g(")})
    decide(world, "approve", json.loads(world.run("gate", "--staged", "--json").stdout)["receipt"])
    whole = check(world, "m.py")
    assert queue(world) == [whole] and not gate(world, "m.py") and not releases(world, whole)
    assert gate(world, "--staged")


def test_a_commit_is_stopped_for_a_hold_that_was_old_where_it_was_approved(world):
    both = EVAL + EVAL.replace("f(", "g(")
    repository = Repository(world, {"m.py": EVAL})
    repository.stage({"m.py": both})
    decide(world, "approve", json.loads(world.run("gate", "--staged", "--json").stdout)["receipt"])
    repository.stage({"m.py": EVAL, "copy.py": both})
    assert not gate(world, "--staged") and len(queue(world)) == 1


def test_a_commit_is_not_stopped_for_what_the_approved_run_settled(world):
    source = "import lib\nprint(lib.double(2))\n" + EVAL
    Repository(world).stage({"lib.py": "def double(x):\n    return 2 * x\n", "m.py": source})
    decide(world, "approve", check(world, "--project", ".", "m.py"))
    assert gate(world, "--staged")


@pytest.mark.parametrize("now, erased", [
    ("[rules]\ndynamic_code = block\n", False), ("[rules]\ndynamic_code = block\n", True),
    ("[review]\napprove_held = never\n", False), ("nonsense\n", False)])
def test_an_approval_stands_only_while_the_policy_would_allow_it(world, now, erased):
    id = decide(world, "approve", check(world, world.write("m.py", EVAL)))
    if erased:
        world.run("forget", "-y", id)
    world.write(world.policy, now)
    assert not gate(world, "m.py") and not releases(world, id)
    world.write(world.policy, "[rules]\nnetwork_import = block\n")
    assert gate(world, "m.py") and releases(world, id) != erased


def test_gate_goes_by_the_policy_that_it_is_given_too(world):
    decide(world, "approve", check(world, world.write("m.py", EVAL)))
    world.write("other.ini", "[rules]\ndynamic_code = block\n")
    assert gate(world, "m.py") and not gate(world, "--policy", "./other.ini", "m.py")


@pytest.mark.parametrize("top", ["", "part/"])
@pytest.mark.parametrize("name", ["lib.py", "lib/__init__.py"])
def test_a_commit_needs_the_approved_modules_in_the_index(world, top, name):
    clean = "def clean(x):\n    return '1'\n"
    files = {f"{top}lib.py": clean, f"{top}m.py": "import lib\n" + EVAL}
    repository = Repository(world)
    repository.stage(files)
    decide(world, "approve", check(world, "--project", top or ".", f"{top}m.py"))
    assert gate(world, "--staged")
    repository.stage({top + name: clean.replace("'1'", "x")})
    repository.edit({top + name: None})
    repository.edit(files)
    assert gate(world, f"{top}m.py") and not gate(world, "--staged") and len(queue(world)) == 1


def test_mending_the_module_that_was_rejected_leads_to_a_new_review(world):
    decide(world, "reject", check_tree(world, "a", EVAL))
    check_tree(world, "a", EVAL)
    assert not queue(world)
    mended = check_tree(world, "a", PICKLE)
    assert queue(world) == [mended]


@pytest.mark.parametrize("verb", ["approve", "reject"])
def test_the_same_bytes_among_other_modules_are_decided_apart(world, verb):
    check_tree(world, "a", EVAL)
    a, b = check_tree(world, "a", EVAL + "#\n"), check_tree(world, "b", PICKLE)
    assert queue(world) == [b, a]
    decide(world, verb, a)
    assert queue(world) == [b] and not gate(world, "b/m.py")
    decide(world, "approve", b)
    assert gate(world, "b/m.py") and gate(world, "a/m.py") == (verb == "approve")


def test_an_older_approval_without_modules_does_not_outlive_a_newer_one_with_them(world):
    world.write("a/lib.py", EVAL)
    decide(world, "approve", check(world, world.write("a/m.py", "import lib\n")))
    decide(world, "approve", check_tree(world, "a", EVAL))
    world.write("a/lib.py", PICKLE)
    assert not gate(world, "a/m.py")


@pytest.mark.parametrize("given", ["a/lib.py", "lib.py"])
def test_an_approval_covers_the_python_that_was_given_as_a_file(world, given):
    world.write(given, "password = 'Autumn1987!'\n")
    words = ["--file", given, world.write("a/m.py" if "/" not in given else "m.py", EVAL)]
    id = decide(world, "approve", check(world, *words))
    assert gate(world, words[2]) and releases(world, check(world, *words)) and not queue(world)
    world.write(given, "x = 2\n")
    assert not gate(world, words[2]) and not releases(world, id)
    again = check(world, *words)
    assert queue(world) == [again] and not releases(world, again)
    decide(world, "approve", again)
    assert gate(world, words[2])
    world.write(words[2].parent / given, "x = 3\n")
    assert not gate(world, words[2])


def test_the_list_says_when_a_module_has_ended_an_approval(world):
    id = decide(world, "approve", check_tree(world, "a", "x = 1\n"))
    assert "approved" in world.run("log").stdout
    world.write("a/lib.py", "x = 2\n")
    assert "lapsed" in world.run("log").stdout
    assert "check it again with --project" in world.run("gate", "a/m.py").stdout
    assert not releases(world, id)
