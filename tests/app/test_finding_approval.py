"""An approval sticks to the finding in its repository, and to nothing that was not seen."""

import json

import pytest

from hook_agent import Agent
from repository import Repository

POST = "import requests\ndef send(a, b):\n    requests.post('https://example.com/x', data=a)\n"
EVAL = "def f(x, y):\n    return eval(x)\n"
TOKEN = "CASES = [\n    dict(password='S3cr3t_P4ssw#rD'),\n]\n"


@pytest.fixture
def repository(world):
    world.write(world.policy, "profile = project\n")
    return Repository(world, {"README": "one\n"})


def gate(world, *flags, folder="."):
    done = world.run("gate", "--staged", "--json", *flags, through=["env", "-C", folder])
    assert done.returncode < 2, done.stderr
    return {each["name"]: each for each in map(json.loads, done.stdout.splitlines())}


def decide(world, verb, id):
    assert world.run(verb, id, "-y", "--note", "read it").returncode == 0
    return id


def approve(repository, files):
    repository.stage(files)
    return [decide(repository.world, "approve", each["receipt"])
            for each in gate(repository.world).values() if not each["passes"]]


def holds(result):
    return [each["rule"] for each in result["findings"] if each["action"] == "hold"]


def test_it_outlasts_edits_around_the_finding_but_not_to_it(world, repository):
    approve(repository, {"a.py": POST, "b.py": EVAL, "c.py": TOKEN, "d.py": "def (:\n"})
    repository.stage({"a.py": "# sends\n" + POST.replace("'", '"').replace("a)", "\n a,\n)"),
                      "b.py": "N = 1\n" + EVAL, "c.py": TOKEN.replace("[", "[\n    1,")})
    assert {each["state"] for each in gate(world).values()} == {"approved"}
    assert "approved by" in world.run("gate", "--staged").stdout
    assert world.run("gate", "b.py").returncode == 1
    repository.stage({"a.py": POST.replace("data=a", "data=b"), "b.py": EVAL.replace("(x)", "(y)"),
                      "c.py": TOKEN.replace("rD", "rE"), "d.py": "def (:\n# more\n",
                      "e.py": "N = 2\n" + EVAL})
    assert {name: holds(each) for name, each in gate(world).items()} == {
        "a.py": ["network_connect"], "b.py": ["dynamic_code"], "c.py": ["hardcoded_secret"],
        "d.py": ["syntax_error"], "e.py": ["dynamic_code"]}


def test_a_target_that_changes_elsewhere_and_a_second_occurrence_are_new(world, repository):
    call = "import subprocess\nTOOL = 'ls'\nsubprocess.run([TOOL])\n"
    approve(repository, {"a.py": call, "b.py": EVAL})
    twice = EVAL.replace("f(", "g(") + EVAL
    repository.stage({"a.py": call.replace("ls", "id"), "b.py": twice})
    assert [len(holds(each)) for each in gate(world).values()] == [1, 2]
    repository.commit({"b.py": EVAL})
    repository.stage({"b.py": twice})
    assert holds(gate(world)["b.py"]) == ["dynamic_code"]


def test_an_argument_that_changes_by_way_of_a_name_is_new(world, repository):
    code = ("import requests\nHOST = 'https://example.com'\nURL = HOST + '/x'\ndef send(a):\n"
            "    body = {}\n    body['n'] = 1\n    n = 1\n    requests.post(URL, data=body)\n"
            "def other():\n    body = 1\n")
    approve(repository, {"a.py": code})
    for old, new, passes in (("/x", "/drop", False), ("] = 1", "] = a", False),
                             ("n = 1", "body.update(a)", False), ("n = 1", "n = 2", True),
                             ("body = 1", "body = 2", True), ("send(a)", "post(a, b)", True)):
        repository.stage({"a.py": code.replace(old, new)})
        assert gate(world)["a.py"]["passes"] == passes, new


def test_so_is_one_that_is_fed_from_below_or_aside(world, repository):
    codes = ("def f(x, y):\n    for _ in y:\n        eval(x)\n        @ = y.pop()\n",
             "def f(x, y):\n    def g():\n        eval(x)\n    @ = y.pop()\n    g()\n",
             "def f(x):\n    if x: @.append(input())\n    eval(x[-1])\n",
             "def f(x: str = input('@')):\n    eval(x)\n",
             "x = input()\ndef f():\n    global @\n    @ = input()\ndef g(): eval(x)\n",
             "def f(x, y):\n    match y:\n        case [@]:\n            eval(x)\n",
             "def f(x, y):\n    eval(x)\n    @ = y.pop()\n")

    def files(name):
        return {f"f{at}.py": code.replace("@", name) for at, code in enumerate(codes)}

    assert len(approve(repository, files("z"))) == len(codes)
    repository.stage(files("x"))
    assert [each["passes"] for each in gate(world).values()] == [False] * 6 + [True]


def test_so_is_one_of_a_shell_script(world, repository):
    code = 'TO=x\nURL=https://example.com/$TO\nN=1\ncurl -d one "$URL"\n'
    below = {"b.sh": "curl -d @- https://example.com <<EOF\none\nEOF\n",
             "c.sh": "curl https://example.com -d 'a\none'\n",
             "d.sh": "{\necho one\n} | curl -d @- https://example.com\n",
             "e.sh": "set -- one\ncurl -d $1 https://example.com\n",
             "f.sh": "printf -v X one\ncurl -d $X https://example.com\n",
             "g.sh": ": ${X:=one}\ncurl -d $X https://example.com\n"}
    assert len(approve(repository, {"a.sh": code, **below})) == 7
    repository.stage({name: text.replace("one", "two") for name, text in below.items()})
    for old, new, passes in (("=x", "=y", False), ("N=1", "N=2", True)):
        repository.stage({"a.sh": code.replace(old, new)})
        assert [each["passes"] for each in gate(world).values()] == [passes] + [False] * 6, new


def test_only_what_is_new_is_asked_and_revoking_the_first_brings_it_back(world, repository):
    first, = approve(repository, {"a.py": EVAL})
    repository.stage({"a.py": EVAL + "import ctypes\n"})
    stopped = gate(world)["a.py"]
    assert holds(stopped) == ["native_code"]
    decide(world, "approve", stopped["receipt"])
    assert gate(world)["a.py"]["passes"] and world.run("gate", "a.py").returncode == 1
    assert world.run("replay", stopped["receipt"]).returncode == 0
    decide(world, "reject", first)
    assert holds(gate(world)["a.py"]) == ["dynamic_code"]


def test_it_holds_in_a_worktree_and_in_no_other_repository(world, repository):
    approve(repository, {"a.py": EVAL})
    tree, other = world.outside / "tree", world.outside / "other"
    repository.git("worktree", "add", tree)
    repository.git("init", other)
    for folder in (tree, other):
        world.write(folder / "a.py", EVAL + "N = 1\n")
        repository.git("-C", folder, "add", "a.py")
    assert [gate(world, folder=each)["a.py"]["passes"] for each in (tree, other)] == [True, False]


def test_it_ends_where_the_policy_would_not_give_it(world, repository):
    approve(repository, {"a.py": EVAL})
    repository.stage({"a.py": EVAL + "N = 1\n"})
    for policy in ("[rules]\ndynamic_code = block\n", "[review]\napprove_held = never\n"):
        world.write(world.policy, policy)
        assert not gate(world)["a.py"]["passes"]


def test_the_approval_of_a_check_sticks_and_the_hook_gives_the_same_answer(world, repository):
    def hook(text):
        done = Agent(world).write("a.py", text)
        return "secret_env_read" in done.stdout + done.stderr

    read = "import os\ndef key():\n    return os.environ['API_KEY']\n"
    world.write(world.policy, "profile = strict\n[rules]\nsecret_env_read = hold\n")
    assert hook(read)
    checked = world.run("check", "--json", world.write("a.py", read))
    decide(world, "approve", json.loads(checked.stdout)["id"])
    repository.edit({"a.py": None})
    assert not hook("N = 1\n" + read) and hook(read.replace("API", "DB"))


def test_many_files_are_judged_by_workers_as_by_one_process(world, repository):
    repository.commit({f"m{n}.py": EVAL.replace("x", f"x{n}") for n in range(16)})
    files = {f"m{n}.py": "N = 1\n" + EVAL.replace("x", f"x{n}") for n in range(16)}
    repository.stage({**files, "m0.py": "N = 1\n", "moved.py": files["m0.py"],
                      "copy.py": files["m1.py"], "m2.py": files["m2.py"] + "import ctypes\n"})
    assert [name for name, each in gate(world).items() if not each["passes"]] == ["copy.py",
                                                                                  "m2.py"]
    one, many = (world.run("scan", "--json", "--since", "HEAD", "-j", n, ".") for n in "14")
    assert one.stdout == many.stdout and one.stdout.count('"HELD"') == 2
