"""The shell's reader finds the commands that shfmt finds: their lines, and their plain words.

CAGECHECK_TEST_SCRIPTS names folders, with colons between, all of whose scripts are compared.
"""

import json
import os
import re
import subprocess
from pathlib import Path

from world import BUILD

ASSIGNMENT = re.compile(r"\w+(\[.*\])?\+?=", re.S)
NOT_CALLS = {"for", "select", "case", "export", "local", "declare", "readonly", "typeset", "let"}

AWKWARD = r"""f() { a 1; }; function g { b "x y" 'z'; }; function h() ( c )
case $(d) in (e|f) g;; *.@(h|i)) j;& # k)
  esac | l
x=$(case m
in n) o;; esac) y=(p
  "$(q)" # r)
); s t
[[ u < v && ( $(w) =~ ^(x|y)$ ) ]] && (( z > 1 << $(aa) )) || bb $((cc * (dd + 1)))
for ((i = 0; i < 2; i++)); do ee; done; for i do ff; done
if ! gg <<-E; then hh <(ii) 2>&1; elif (jj); then kk; fi
→ll $(mm)
→E
nn "`oo \"pp\"`" ${qq:-$(rr)} \
  ss#tt 3>&- {uu,vv}
""".replace("→", "\t")


def plain(word):
    """The word's text, or None if that takes more than removing quotes."""
    parts = [inner for part in word["Parts"]
             for inner in (part.get("Parts", []) if part["Type"] == "DblQuoted" else [part])]
    if any(part["Type"] not in ("Lit", "SglQuoted") or part.get("Dollar")
           or (part["Type"] == "Lit" and re.search(r"\\|^~", part["Value"])) for part in parts):
        return None
    return "".join(part.get("Value", "") for part in parts)


def calls_of_shfmt(text):
    done = subprocess.run(["shfmt", "--to-json", "-ln", "bash"], input=text, capture_output=True,
                          check=False)
    if done.returncode:
        return None
    calls = []

    def visit(node):
        if node.get("Type") == "CallExpr" and node.get("Args"):
            calls.append((node["Pos"]["Line"], [plain(word) for word in node["Args"]]))
        return node

    json.loads(done.stdout, object_hook=visit)
    return [call for call in calls if call[1][0] not in NOT_CALLS]


def our_calls(text):
    done = subprocess.run([BUILD / "tests/engine/lang/shell/dump"], input=text, capture_output=True,
                          check=True)
    for record in done.stdout.decode(errors="replace").split("\0\3")[:-1]:
        line, *words = record.split("\0")
        while words and (ASSIGNMENT.match(words[0]) or words[0] == "time"):
            del words[0]
        if words and words[0] not in NOT_CALLS:
            yield int(line), words


def differences(text, theirs):
    ours = {}
    for line, words in our_calls(text):
        ours.setdefault(line, []).append(words)
    missing = []
    for line, words in sorted(theirs, key=lambda call: call[1].count(None)):
        same = [each for each in ours.get(line, []) if len(each) == len(words)
                and all(word in (None, our) for word, our in zip(words, each))]
        if same:
            ours[line].remove(same[0])
        else:
            missing.append((line, words))
    return missing + [(line, left) for line, left in ours.items() if left]


def scripts(paths):
    for path in paths:
        if path.is_file() and not path.is_symlink() and os.access(path, os.R_OK):
            with path.open("rb") as file:
                if re.match(rb"#! ?/\S*/(env )?(ba)?sh\b", file.read(40)):
                    yield path


def test_awkward_syntax_is_read_as_shfmt_reads_it():
    theirs = calls_of_shfmt(AWKWARD.encode())
    assert len(theirs) > 20 and not differences(AWKWARD.encode(), theirs)


def test_the_machines_scripts_are_read_as_shfmt_reads_them():
    folders = os.environ.get("CAGECHECK_TEST_SCRIPTS")
    paths = ([path for folder in folders.split(":") for path in Path(folder).rglob("*")] if folders
             else [Path("/usr/bin", name) for name in ("ldd", "zgrep", "zdiff", "tzselect")])
    compared, faults = 0, {}
    for path in scripts(paths):
        text = path.read_bytes()
        theirs = calls_of_shfmt(text)
        if theirs:
            compared += len(theirs)
            faults[path] = differences(text, theirs)
    print(f"{compared} commands in {len(faults)} scripts")
    assert compared > 100 and not {path: each[:4] for path, each in faults.items() if each}
