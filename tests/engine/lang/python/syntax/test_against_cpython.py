"""The parser against CPython's own. CAGECHECK_ORACLE names the interpreter to compare with."""

import os
import random
import re
import subprocess
import sys
import tokenize
from collections import Counter
from pathlib import Path

import pytest
from world import BUILD, PROJECT

ORACLE = os.environ.get("CAGECHECK_ORACLE", sys.executable)
MUTANTS = int(os.environ.get("CAGECHECK_MUTANTS", "20000"))
SEEDS = PROJECT / "tests/fuzz/seeds"
PIECE = re.compile(r"\w+|[ ]+|.", re.DOTALL)
INSERTED = [
    *"()[]{},:;.=*@!<>+-~%#'\"\\\n\t\f\r\0 _0", "**", ":=", "->", "...", "\\\n", "'''", '"""',
    "{{", "}}", "\n    ", "f'", 'f"', "rb", "1e", "0x", "é", "\u2028", "\x0b", "\x85",
    *(f" {word} " for word in "as async await else for from if in is lambda not or yield".split()),
]

# Syntax that the parser takes because some version does: (first, last version, a sign of it).
OTHER_VERSIONS = [
    (8, 8, r"\d(as|from|async)\b|\(\w+\)\S+ *:"),
    (8, 11, r"f['\"].*\{.* for "),
    (9, 15, r"with \(|@|:=| in .*\*|= *\*"),
    (10, 15, r"match|\\\n"),
    (11, 15, r"except *\*|[\[,:] *\*"),
    (12, 15, r"type|(def|class) +\w+ *\[|(?i:f|fr)['\"]"),
    (13, 15, r"(type|def|class) +\w+ *\[.*="),
    (14, 15, r"except.*,|(t|tr)['\"]"),
    (15, 15, r"lazy|\*.* for |case.*\+"),
]
REFUSED_ON_PURPOSE = re.compile("is ambiguous")


def ask(question):
    return subprocess.run([ORACLE, "-c", question], capture_output=True, text=True,
                          check=True).stdout.strip()


VERSION = (3, int(ask("import sys; print(sys.version_info[1])")))
needs_peg_parser = pytest.mark.skipif(
    VERSION < (3, 9), reason="3.8's parser leaves faults such as (*a) to its compiler")


def views(command, sources):
    request = b"".join(b"%d\n%s" % (len(data), data) for data in map(str.encode, sources))
    answer = subprocess.run(command, input=request, stdout=subprocess.PIPE, check=True).stdout
    lines = answer.decode().split("\n")[:-1]
    assert len(lines) == len(sources)
    return lines


@pytest.fixture(scope="module")
def compare():
    """Gives (source, our view, CPython's view) for each source."""
    dump = BUILD / "tests/engine/lang/python/syntax/dump"
    oracle = [ORACLE, Path(__file__).with_name("oracle.py")]
    return lambda sources: list(zip(sources, views([dump], sources), views(oracle, sources)))


def facts(view, source):
    found = view.split("\t")[1:]
    if VERSION < (3, 12) and re.search(r"(?i)(f|fr)['\"]", source):
        # These versions misplace the lines of calls inside f-strings.
        found = [re.sub(r"^call \d+", "call", fact) for fact in found]
    return Counter(found)


def difference(source, ours, theirs):
    """How our view of a source that CPython accepts is wrong, or None."""
    if not ours.startswith("ok"):
        return None if REFUSED_ON_PURPOSE.search(ours) else ours
    our_facts, their_facts = facts(ours, source), facts(theirs, source)
    extra, missing = list((our_facts - their_facts).elements()), their_facts - our_facts
    unknown = [fact for fact in extra if fact.startswith("unknown")]
    if len(unknown) == len(extra) == sum(missing.values()) and all(
            fact.startswith("text") for fact in missing):
        return None
    return f"extra {extra[:5]}, missing {list(missing)[:5]}"


def library():
    root = Path(ask("import sysconfig; print(sysconfig.get_path('stdlib'))"))
    for path in sorted(root.rglob("*.py")):
        if "site-packages" not in path.parts:
            try:
                with tokenize.open(path) as file:
                    yield path, file.read()
            except (SyntaxError, UnicodeDecodeError):
                continue


def samples(*names):
    return [text + "\n" for name in names
            for text in (SEEDS / name).read_text().rstrip().split("\n\n")]


def mutants():
    chance = random.Random(1)
    originals = samples("statements.txt", "modern.txt")
    for _ in range(MUTANTS):
        pieces = PIECE.findall(chance.choice(originals))
        for _ in range(chance.choice((1, 1, 2, 3))):
            at = chance.randrange(len(pieces) + 1)
            added = chance.choice(([], [chance.choice(INSERTED)], pieces[at // 2:][:1]))
            pieces[at:at + chance.choice((0, 1, 1, 2))] = added
        yield "".join(pieces) + "\n"


def another_version_reads(source, complaint):
    return "unknown Unicode character name" in complaint or any(
        not first <= VERSION[1] <= last and re.search(sign, source, re.DOTALL)
        for first, last, sign in OTHER_VERSIONS)


def test_the_standard_library_reads_as_cpython_reads_it(compare):
    paths, sources = zip(*library())
    assert len(paths) > 400
    wrong = {}
    for path, (source, ours, theirs) in zip(paths, compare(sources)):
        if theirs.startswith("ok"):
            wrong[path] = difference(source, ours, theirs)
        elif ours.startswith("ok"):
            wrong[path] = theirs
    assert {str(path): how for path, how in wrong.items() if how} == {}


def test_every_sample_of_the_grammar_is_accepted(compare):
    for source, ours, _ in compare(samples("statements.txt", "modern.txt")):
        assert ours.startswith("ok"), source


@pytest.mark.parametrize("source", [
    "x = 1if run()else 2", "x = [0x1for run in run()]", "x = 1.or run()", "x = 1jor run()",
    "x = 0b1and run()", "x = 1e1if run()else 2", "x = 1or'a'+run()", "\frun()", "x = 1;\frun()",
    "if x:\n    pass\n  \frun()", "# comment \\\nrun()", "# comment\rrun()", "x = 1\r\nrun()",
    "x = 'a\\\n#'; run()", "x = r'\\''; run()#'", "x = '\\\\'; run()#'", "x = ''''a'''; run()#'",
    "x = '''a\\''''; run()#'", "x = '''a''''b'; run()", "x = \\\n  run()", "\\\nrun()",
    "x = f'{run():#x}'", "x = f'#{run()}'", "x = f'{\"#\"}{run()}'", "x = f'{{{run()}}}'",
    "x = f'\\{run()}'", "x = f'\\\\N{run()}'", "x = rf'\\N{run()}'", "x = f'{a:{run()}}'",
    "x = f'\\N{COLON}{run()}'", "x = f'{a:\"}'; run()#\"'", "x = f'{a!=run()}'",
    "x = f'{a:=5}{run()}'", "x = f'{(lambda:run())()}'", "x = f'''{\"'\"}{run()}'''",
    "x = f'{a:{{run()}}}'", "x = bf if'{'else run()", "ｒｕｎ()", "a.𝐫𝐮𝐧()",
])
def test_code_is_never_taken_for_a_comment_or_a_string(compare, source):
    (_, ours, theirs), = compare([source + "\n"])
    assert re.search(r"\tcall \d+ run 0", ours)
    if theirs.startswith("ok"):
        assert difference(source, ours, theirs) is None


@needs_peg_parser
def test_mutants_that_cpython_accepts_read_the_same(compare):
    accepted = [row for row in compare(list(mutants())) if row[2].startswith("ok")]
    assert len(accepted) > MUTANTS // 20
    assert {row[0]: difference(*row) for row in accepted if difference(*row)} == {}


@needs_peg_parser
def test_mutants_that_cpython_refuses_are_refused(compare):
    refused = [row for row in compare(list(mutants())) if not row[2].startswith("ok")]
    accepted = {source: theirs for source, ours, theirs in refused
                if ours.startswith("ok") and not another_version_reads(source, theirs)}
    assert accepted == {}


def test_random_fstrings_that_both_accept_hold_the_same_code(compare):
    pieces = [*"{}{}:='\"\\#\n (),", "{a", "{a:", "{a}", "{run()}", "{{", "}}", "!r", "'''", '"""',
              "\\N", "f'", 'f"', "run()", ";run();", "\\\n", "lambda "]
    chance = random.Random(2)
    sources = []
    for _ in range(MUTANTS):
        quote = chance.choice(("'", '"', '"""'))
        body = "".join(chance.choices(pieces, k=chance.randint(1, 8)))
        sources.append(chance.choice(("f", "rf")) + quote + body + quote + "\n")
    accepted = [row for row in compare(sources) if row[1][:2] == row[2][:2] == "ok"]
    assert len(accepted) > MUTANTS // 20
    assert {row[0]: difference(*row) for row in accepted if difference(*row)} == {}
