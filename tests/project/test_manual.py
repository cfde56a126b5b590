"""The README, docs/, man/ and --help agree with the program.

An example is a line of a code block that starts with `cagecheck`. A page's examples run in order,
in a repository of decoys, and each must exit 0, or as its comment says with "exit N". One that
needs a host, a model or a real agent, as NOT_RUN tells, is not run. Like every other mention of
a command, it is checked against --help for its command and options.

In a `console` block, each line after a `$` is run, and must print the lines shown below it.
"""

import functools
import json
import re
import runpy
import subprocess

import pytest

import usage
from caged_agent import Agent
from tui.console import Console
from world import PROJECT, World

NOT_RUN = re.compile(r"\b(npm|pip) install|--net |^cagecheck explain | -- (claude|codex|gemini)\b")
DECOYS = {
    "answer.md": "Try this:\n\n```python\nprint(1)\n```\n", "answers/a.py": "print(2)\n",
    "tool.py": "import src.shop.report\n", "src/shop/report.py": "print(3)\n",
    "report.py": "print(4)\n", "clean.py": "print(input())\n",
    "sales.csv": "a,b\n", "data/sales.csv": "a,b\n", "answers.txt": "yes\n", "build/old": "",
    **dict.fromkeys(("tests/test_cart.py", "tests/test_login.py"), "def test_it():\n    pass\n"),
    "scripts/plot.py": "open('plot.txt', 'w').write('x')\n", "Makefile": "made:\n\ttouch made\n",
}
SCRIPTS = ("install.sh", "vendor-script.sh")
SHORT_ID, SHORT_HEAD = r"\b7f3a\b", r"\b9c41\.\.\."

MARKDOWN = sorted(str(path.relative_to(PROJECT))
                  for pattern in ("*.md", "docs/*.md") for path in PROJECT.glob(pattern))
MAN = sorted(f"man/{path.name}" for path in PROJECT.glob("man/*"))


@functools.cache
def text_of(page):
    return (PROJECT / page).read_text()


def blocks(page):
    """Each code block, as (language, text)."""
    text = text_of(page)
    if page in MAN:
        for old, new in (("\\-", "-"), ("\\(ti", "~"), ("\\(ha", "^")):
            text = text.replace(old, new)
        return [("", each) for each in
                re.findall(r"^\.(?:EX|nf)\n(.*?)^\.(?:EE|fi)", text, re.M | re.S)]
    fence = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
    return fence.findall(text) + [
        ("", each) for each in re.findall(r"(?<=\n\n)(?:    .*\n)+", fence.sub("", text))]


def examples(page):
    """Without a synopsis, which has an option in brackets."""
    lines = [found for _, block in blocks(page)
             for found in re.findall(r"^ *(?:\$ )?(?:build/)?(cagecheck .*)", block, re.M)]
    return [line for line in lines if "[--" not in line]


def transcript(page):
    """Each command of the `console` blocks, with the output that is shown."""
    return [step for language, block in blocks(page) if language == "console"
            for step in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.M)]


def spans(text):
    return [" ".join(span.split()) for span in
            re.findall(r"`([^`]+)`", re.sub(r"^```.*?^```", "", text, flags=re.M | re.S))]


@pytest.fixture(scope="module")
def helps():
    """For each command, its help and its options."""
    with World() as world:
        return {words: (world.run(*words, "--help").stdout, usage.options(world, *words))
                for words in usage.every_command(world)}


def fault(helps, mention):
    """What is wrong with these words after `cagecheck`, if anything."""
    words = re.sub(r"[][()|]", " ", mention.partition(" #")[0]).split()
    if not words or not re.fullmatch("[a-z]+", words[0]) or words[0] == "help":
        return None
    command = tuple(words[:2]) if tuple(words[:2]) in helps else tuple(words[:1])
    if command not in helps:
        return f"{mention}: no such command"
    options, rest = helps[command][1], iter(words[len(command):])
    for word in rest:
        name = word.partition("=")[0]
        if word == "--" or (command == ("run",) and word[0] != "-"):
            break
        if command in (("agent",), ("policy",)) and re.fullmatch("[a-z]+", word):
            return f"{mention}: no such subcommand"
        if re.match("--?[a-z]", name):
            if name not in options and f"-{name}" not in options:
                return f"{mention}: no option {name}"
            if name == word and options.get(name, options.get(f"-{name}")):
                next(rest, None)
    return None


@pytest.mark.parametrize("mention, wrong", [
    ("check --json -j 2 a.py -- --year", False), ("run -allow . make --jobs", False),
    ("chekc a.py", True), ("scan --observe .", True), ("run --allow . --temp make", True),
    ("agent stop x", True), ("agent list --force", True)])
def test_a_wrong_mention_is_told_from_a_right_one(helps, mention, wrong):
    assert bool(fault(helps, mention)) == wrong


def test_every_mention_of_a_command_names_real_options(helps):
    names = "|".join(words[0] for words in helps)
    quoted = [span for text in [*map(text_of, MARKDOWN), *(text for text, _ in helps.values())]
              for span in spans(text)]
    code = [line for page in MARKDOWN + MAN for language, block in blocks(page)
            for line in block.splitlines() if language == "yaml"]
    mentions = [found[1] for line in quoted + code
                if (found := re.search(r"(?:^|(?:run|entry): |-- |build/)cagecheck ([^>]*)", line))]
    mentions += [span for span in quoted if re.match(f"({names}) (\\w+ )?--", span)]
    mentions += [line.partition(" ")[2] for page in MARKDOWN + MAN for line in examples(page)]
    assert len(mentions) > 75
    assert [said for mention in mentions if (said := fault(helps, mention))] == []


def is_run(line):
    """An answer needs an agent at work, as test_allow.py and test_send.py have one."""
    return not NOT_RUN.search(line) and not re.match("cagecheck agent (allow|send) ", line)


def run_example(world, line, receipt):
    command = re.sub(SHORT_ID, receipt, line)
    if re.search(SHORT_HEAD, line):
        head = json.loads(world.run("verify", "--json").stdout)["head"]
        command = re.sub(SHORT_HEAD, head, command)
    # With no terminal here, the option stands for the user's answer.
    command = re.sub("^cagecheck (approve|reject|forget) ", r"\g<0>--yes ", command)
    done = subprocess.run(["sh", "-c", command], stdin=subprocess.DEVNULL, capture_output=True,
                          text=True, timeout=60, check=False, **world.as_user())
    stated = re.search(r"#.*\bexit (\d)", line)
    assert done.returncode == int(stated[1] if stated else 0), (line, done.stdout, done.stderr)
    return done.stdout + done.stderr


def test_the_tour_goes_as_it_is_shown(world):
    world.env["PATH"] = f"{world.root}:{world.env['PATH']}"
    steps, receipt = transcript("docs/tour.md"), ""
    assert len(steps) > 10
    for line, shown in steps:
        printed = run_example(world, line, receipt)
        assert set(shown.splitlines()) <= set(printed.splitlines()), (line, printed)
        if found := re.search(r"^Receipt +(\w{4})", printed, re.M):
            receipt = found[1]


@pytest.mark.parametrize("page", [page for page in MARKDOWN + MAN
                                  if any(map(is_run, examples(page))) and not transcript(page)])
def test_the_examples_run(world, page):
    agent = Agent(world)
    agent.repository.commit({**DECOYS, **dict.fromkeys(SCRIPTS, "#!/bin/sh\ntrue\n")})
    for name in SCRIPTS:
        (world.work / name).chmod(0o755)
    world.write(world.policy.with_name("work.ini"), "profile = project\n")
    world.env["PATH"] = f"{world.root}:{world.env['PATH']}"
    shown = "\n".join(examples(page))
    receipt = world.check("print(5)\n")["id"] if re.search(SHORT_ID, shown) else ""
    if "release" in shown:
        world.run("approve", "--yes", receipt)
        (world.work / "report.py").unlink()
    if "cagecheck share" in shown:
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", world.home / "key"],
                       check=True, **world.as_user())
        agent.repository.git("config", "user.signingkey", "~/key")
    if "fix-login" in shown:
        agent.shell("echo more >>README; git commit -qam More; git push -q", branch="fix-login")

    for line in filter(is_run, examples(page)):
        run_example(world, line, receipt)


def test_every_policy_and_presets_file_that_is_shown_loads(world):
    world.folder(world.home / "datasets")
    shown = [block for page in MARKDOWN + MAN if page != "docs/console.md"
             for _, block in blocks(page)]
    policies = [block for block in shown if re.match(r"(#.*\n)*(profile =|\[\w+\]\n)", block)]
    presets = [block for block in shown if block.startswith("presets:")]
    assert policies and presets
    for texts, words in ((policies, ("policy", "--policy")),
                         (presets, ("run", "--list-presets", "--config"))):
        for text in texts:
            done = world.run(*words, world.write("shown.ini", text))
            assert (done.returncode, done.stderr) == (0, ""), text


def test_the_theme_that_is_shown_colours_the_console(world):
    [text] = [block for language, block in blocks("docs/console.md") if language == "ini"]
    terminal = Console(world)
    try:
        terminal.start("--theme", world.write("shown.ini", text), TERM="tmux-256color")
        terminal.paste("import this")
        terminal.wait("import this", without=["shown.ini"])
        assert "38;5;208" in terminal.screen(colours=True)
    finally:
        terminal.close()


@pytest.fixture(scope="module")
def maker():
    return runpy.run_path(str(PROJECT / "scripts/manual.py"))


def test_no_reference_table_is_stale(maker):
    stale = [page for page in MARKDOWN + MAN if maker["remade"](text_of(page)) != text_of(page)]
    assert stale == [], "run: make manual"


def test_each_reference_table_stands_once(maker):
    made = [region[2] for page in MARKDOWN + MAN
            for region in maker["REGION"].finditer(text_of(page))]
    assert sorted(made) == sorted(maker["TABLES"])


def test_the_manual_has_every_command_and_option_and_no_other(helps):
    sections = dict(re.findall(r"^\.SS (\w+)(.*?)(?=^\.S[SH])", text_of("man/cagecheck.1"),
                               re.M | re.S))
    assert set(sections) == {words[0] for words in helps}
    for page in MAN:
        if own := re.search(r'^\.\\" made: (\w+)$(.*?)^\.\\" end', text_of(page), re.M | re.S):
            sections[own[1]] = own[2]
    for words, (_, options) in helps.items():
        tags = " ".join(re.findall(r"^\.TP\n(.*)", sections[words[0]], re.M)).replace("\\-", "-")
        named = set(re.findall(r"--[a-z][\w-]*", tags)) | {"--help"}
        assert named >= {name for name in options if name[1] == "-"}, words
        assert named <= set(helps[words[:1]][1]), words


@pytest.mark.parametrize("page", MAN)
def test_a_manual_page_renders_without_a_warning(page):
    done = subprocess.run(["man", "--warnings", "--local-file", PROJECT / page], text=True,
                          capture_output=True, check=True,
                          env={"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"})
    assert done.stderr == "" and "cagecheck" in done.stdout


def test_every_goal_of_make_that_is_named_exists():
    rules = subprocess.run(["make", "--print-data-base", "--question", "clean"], cwd=PROJECT,
                           env={"PATH": "/usr/bin:/bin"}, text=True, capture_output=True,
                           check=False).stdout
    lines = [line for page in MARKDOWN for line in spans(text_of(page)) +
             [line for _, block in blocks(page) for line in block.splitlines()]]
    named = {found[1] for line in lines
             if (found := re.match(r" *(?:sudo )?make ([a-z][\w-]*)", line))}
    assert {"run", "test"} <= named <= set(re.findall(r"^([\w-]+):", rules, re.M))


def test_every_source_file_that_is_named_exists():
    named = [span for page in MARKDOWN for span in spans(text_of(page)) if re.fullmatch(
        r"(app|bench|cli|db|engine|net|packaging|scripts|tests|themes|tools|tui)/[\w./]*", span)]
    walls = text_of("docs/threat-model.md").partition("## Reading the walls")[2]
    named += [f"engine/sandbox/{span}" for span in spans(walls) if "/" not in span]
    assert len(named) > 50
    assert [path for path in named if not (PROJECT / path).exists()] == []


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    for page in MARKDOWN:
        for name, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", text_of(page)):
            target = (PROJECT / page).parent / name if name else PROJECT / page
            assert target.exists(), (page, name)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-")
                                  for each in headings], (page, name, anchor)
    assert [page for page in MARKDOWN
            if page.startswith("docs/") and f"]({page})" not in text_of("README.md")] == []
