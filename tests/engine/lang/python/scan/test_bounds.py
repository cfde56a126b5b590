"""Programs built to exhaust the scan end by themselves, and what they hide is never CLEAR."""

import pytest

from world import BUILD, PYTHON, found

LAST = "import os\nos.system('last')\n"


def nested(opening, depth, inner):
    return "".join(f"{' ' * n}{opening}\n" for n in range(depth)) + f"{' ' * depth}{inner}\n"


FOLLOWED = {
    "doubling calls": "def f0(p): open(p)\n" + "".join(
        f"def f{n + 1}(p): f{n}(p); f{n}(p)\n" for n in range(200)) + "f200('a')\n",
    "doubling text": "a = 'ab'\n" + "a = a + a\n" * 500,
    "huge product": "a = 'ab' * 10 ** 12\nb = [0] * 999999999999\nc = range(10 ** 15)\n",
    "doubling lists": "a = ['x']\n" + "a = [a, a]\n" * 5000 + "print(a); unknown(a)\n",
    "doubling choices": "a = 'x'\n" + "if input(): a += '/y'\n" * 500,
    "alias cycle": "a = b\nb = a\nwhile a: a, b = b, a\na.x = a\na.x.x.x()\n",
    "list that holds itself": "a = [print]\na.append(a)\nunknown(a); a[1][1][0](a)\n",
    "class cycle": "class A: pass\n" + "class A(A, A): pass\n" * 2000 + "A().x()\n",
    "endless recursion": "def f(g): return f(lambda: g(f))\nf(f)\n",
    "nested loops": nested("for a in ['x', 'y', 'z']:", 90, "b = a"),
    "nested finally": "".join(f"{' ' * n}try: a = 'x'\n{' ' * n}finally:\n" for n in range(90))
                      + " " * 90 + "a = 'y'\n",
    "nested functions": nested("def f():", 90, "return f()"),
    "long chain": "a" + ".b" * 1500 + "()\n",
    "long ladder": "if a: pass\n" + "elif a: b = 'x'\n" * 20000,
    "sum": "x = " + " + ".join(["'abcdefgh'"] * 8000) + "\n",
    "formats": "x = '%s'" + " % '%sa'" * 30000 + "\n",
    "many names": "".join(f"def f{n}(): return f{n + 1}()\n" for n in range(20000)),
}


@pytest.mark.parametrize("name", FOLLOWED)
def test_what_follows_a_costly_part_is_still_found(world, name):
    source = FOLLOWED[name] + LAST
    assert ("subprocess", source.count("\n"), "last") in found(world.scan(source))


HIDING = {
    "more calls than it follows": "def f0(p): open(p)\n" + "".join(
        f"def f{n + 1}(p): f{n}('a' + p); f{n}('/' + p)\n" for n in range(60)) + "f60('b')\n",
    "more paths than it keeps": "paths = [" + "".join(f"'d/{n}', " for n in range(500))
                                + "'/etc/x']\nopen(paths[int(input())])\n",
    "deeper than it parses": "x = " + "(" * 3000 + "open('/etc/x')" + ")" * 3000,
    "doubling spread": "a = ['x']\n" + "a = [*a, *a]\n" * 200 + "open('/etc/x')\n",
}


@pytest.mark.parametrize("name", HIDING)
def test_past_a_bound_nothing_is_clear(world, name):
    assert world.scan(HIDING[name])["verdict"] != "CLEAR"


def test_a_long_plain_script_is_followed_to_its_end(world):
    source = "import os\ndef save(name):\n    open(name, 'w')\n    os.remove(name)\n" + "".join(
        f"save('file{n}')\n" for n in range(1000))
    assert found(world.scan(source)) == []
    assert found(world.scan(source + "save('/etc/x')\n")) != []


KEYWORDS = ", ".join(f"a{n}=1" for n in range(20000))
WIDE = {
    "keywords": f"def f({KEYWORDS}): pass\nf({KEYWORDS})\n",
    "handlers": "try: pass\n" + "".join(f"except A: v{n} = 'a'\n" for n in range(10000)),
}


@pytest.mark.parametrize("name", WIDE)
def test_one_wide_statement_is_stopped_at_the_bounds_too(world, name):
    assert {rule for rule, _, _ in found(world.scan(WIDE[name]))} == {"unscanned"}


INWARD = "".join(f"'lib/{n}.txt', " for n in range(100))
PARTS = ("a, b, c = (['p', 'q', 'r', 's', 't'][int(input())] for _ in 'abc')\n"
         "folder = [%r, 'data/x'][int(input())]\nopen(folder + '/' + (a + b) + c + (a + b))\n")


def test_harmless_possibilities_past_a_bound_hide_nothing(world):
    choose = "open([%s][int(input())])\n"
    assert found(world.scan(choose % INWARD)) == []
    for last in ["/etc/x", "../x", "~/x", "app/.env"]:
        assert world.scan(choose % (INWARD + repr(last)))["verdict"] != "CLEAR"
    assert world.scan(f"import os\nos.getenv([{INWARD}'API_KEY'][n])\n")["verdict"] != "CLEAR"
    assert found(world.scan(PARTS % "data/y")) == []
    assert {rule for rule, _, _ in found(world.scan(PARTS % "/etc"))} == {"outside_read"}


@pytest.mark.parametrize("start, step", [
    ("''", "s += 'abcdefgh'"), ("''", "s = s + 'abcdefgh'"), ("''", "s = f'{s}abcdefgh'"),
    ("[]", "s = s + ['abcdefgh']"), ("{}", "s = {**s, 'abcd': 1}"),
])
def test_a_value_that_grows_at_each_line_leaves_memory_for_the_rest(world, start, step):
    source = f"s = {start}\n" + f"{step}\n" * 150000 + LAST
    assert found(world.scan(source)) == [("subprocess", 150003, "last")]


PEAK = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)")


@pytest.mark.skipif("sanitize" in BUILD.name, reason="the sanitizer takes memory of its own")
def test_a_scan_that_is_driven_to_its_bounds_keeps_to_its_memory(world):
    world.write("a.py", f"import os\ns = '{'a' * 60000}'\n" + "os.getenv(s)\n" * 200000)
    assert int(world.run("scan", "a.py", through=(PYTHON, "-c", PEAK)).stdout) < 400
