import hashlib
import random
import shlex
import subprocess

import pytest

from hook_agent import BAD, FINE, Agent, judged_source, passes, refused
from repository import Repository

pytestmark = pytest.mark.usefixtures("strict_policy")

CODE = shlex.quote(BAD)
DIFF = "--- a/bad.py\n+++ b/bad.py\n@@ -0,0 +1 @@\n+import os; os.system('id')\n"


@pytest.fixture
def agent(world):
    world.write("bad.py", FINE)
    world.write("sub/bad.py", BAD)
    world.write("sub/data.txt", BAD)
    world.write("sub/tool", "#!/usr/bin/env python3\n" + BAD)
    world.write("usage.md", "Use it:\n\n  >>> import os\n  >>> if 1:\n  ...     os.system('id')\n")
    world.write("fine.md", "Use os.system('id'):\n\n>>> 1 + 1\n2\n")
    world.write("fix.diff", DIFF)
    world.write("pkg/__main__.py", BAD)
    world.write(world.home / "home.py", BAD)
    return Agent(world, "codex")


def test_python_is_found_wherever_a_command_has_it(agent):
    for command in [
        f"python -c {CODE}", f"python3.12 -I -c {CODE}", f"/opt/v/bin/python -W error -uc{CODE} x",
        f"'pyt'hon -X dev -c {CODE}", f"$VENV/bin/python -c {CODE}", f'"$PYTHON" -c {CODE}',
        f"$(which python3) -c {CODE}", f"python - <<'E'\n{BAD}E", f"python <<E | head\n{BAD}E\nls",
        "python - <<-E\n\timport os\n\tos.system('id')\n\tE", f"python <<< {CODE}",
        f"echo {CODE} | python", f"printf '%s\\n' {CODE} | python -", "cat sub/bad.py | python",
        f"cat <<E |\n{BAD}E\npython", "python < sub/data.txt", "python sub/bad.py --help",
        "python -- sub/data.txt", "./sub/bad.py", "sub/tool", "python pkg", "python -m pkg",
        "python -m sub.bad", "python -m cProfile -o out sub/bad.py", "python ~/home.py",
        'python "$HOME/home.py"', "cd sub && python bad.py", "cd sub; cd ..; cd -\npython bad.py",
        "(cd sub && python bad.py) 2>&1 | tail", "env -C sub -u X A=1 python bad.py",
        "env -S 'python -u' sub/bad.py", "B='x y' timeout -s KILL 5 nice -n 1 python sub/bad.py",
        "uv run sub/bad.py", "uv run --python python3.12 --with rich python sub/bad.py",
        "uv --directory sub run bad.py", f"uv run - <<E\n{BAD}E", "poetry run python sub/bad.py",
        "cagecheck run --allow . -- python sub/bad.py", "sudo -u dev python sub/bad.py",
        f"sh -c {shlex.quote(f'python -c {CODE}')}", "bash -o pipefail -lc 'python sub/bad.py'",
        "bash <<E\ncd sub\npython bad.py\nE", "eval python sub/bad.py", "x=$(python sub/bad.py)",
        'echo "a `python sub/bad.py`"', "echo ${x:-$(python sub/bad.py)}",
        "cat <<E\n$(python sub/bad.py)\nE", "diff <(python sub/bad.py) x",
        f"python -c \"$(cat <<'E'\n{BAD}E\n)\"", "if true; then python sub/bad.py; fi",
        "false || { python \\\n sub/bad.py & }", "f() { python sub/bad.py; }; f",
        "case $x in a) python sub/bad.py;; esac", "echo $((1 << 2)) # it's\npython sub/bad.py",
        f"cat > new.py <<'E'\n{BAD}E", f"cat <<E | tee new.py >/dev/null\n{BAD}E",
        f'cat > "$DIR/new.py" <<E\n{BAD}E', f"echo {CODE} >> bad.py", "cp sub/data.txt new.py",
        f"echo {CODE} > x.txt; python x.txt; rm x.txt", "mv sub/bad.py . && python bad.py",
        f"echo {CODE} > new.py; pytest; echo > new.py", "echo 'python sub/bad.py' > s; sh s",
        f"F=new.py; cat > \"$F\" <<'E'\n{BAD}E", "export D=sub; cd $D && python bad.py",
        f"F=a.txt; F=b.py; echo {CODE} > $F", f"for f in a.py b.py; do echo {CODE} >> $f; done",
        f"P=.venv/bin/python; $P -c {CODE}", 'RUN="uv run"; $RUN sub/bad.py',
        "H=~/home.py; python $H", "P=$(which python3); $P sub/bad.py", "git mv sub/data.txt new.py",
        "coverage run --source . sub/bad.py", "mise exec -- python sub/bad.py",
        "strace -f -o log python sub/bad.py", "dotenv run -- python sub/bad.py",
        f"python -m timeit -n 1 {CODE}", "python -mtimeit -vs 'import os' 'os.system(\"id\")'",
        f"python -m timeit --se={CODE}", f"pyperf timeit -s {CODE} pass", "python -m runpy sub.bad",
        f"python -m runpy timeit {CODE}", "python -m cProfile -s time -m sub.bad",
        "python -m profile sub/data.txt", "python -m trace -mc sub/bad.py",
        "python -m trace -t --module pkg", f"python -m pdb -c {CODE} bad.py", "pdb3 -m pkg",
        f"echo {CODE} | python -m pdb bad.py", f"echo {CODE} | python -m code",
        f"python -m asyncio <<< {CODE}", "python -m doctest -v usage.md",
        "python -m doctest sub/bad.py", "python -m coverage run -m sub.bad",
        "python -m uv run sub/bad.py", f"python -m IPython -c {CODE}", "memray run sub/bad.py",
        "python -m debugpy --listen 5678 sub/bad.py", f"uv tool run python -c {CODE}",
        "uv -q tool run --with rich python@3.12 sub/bad.py", "uvx cpython@3.13 sub/bad.py",
        "uvx --from coverage coverage run sub/bad.py", "script -qec 'python sub/bad.py' /dev/null",
        "script log --comm='python sub/bad.py'", "echo python sub/bad.py | script -q log",
        "script -q -- python sub/bad.py", "flock lock -c 'python sub/bad.py'",
        "su dev -c 'python sub/bad.py'", "watch -n 1 'python sub/bad.py'",
        "watch python sub/bad.py",
        "hyperfine -w 1 true 'python sub/bad.py'", "{python,sub/bad.py}", "pytho{n..n} sub/bad.py",
        f"python {{-c,{CODE}}}", "{,} python {sub/{bad,x},y}.py",
        f"echo {CODE} | tee new.{{txt,py}}", f"echo {CODE} > new.p{{y..y}}",
        "cp sub/data.{txt,py}", "sh -c \"python -c {1,'__import__(\\\"os\\\").system(1)'}\"",
    ]:
        done = agent.shell(command)
        assert done.returncode == 2 and "subprocess (block)" in done.stderr, (command, done.stderr)


def test_python_whose_text_cannot_be_known_is_held(agent):
    for command in [
        'python -c "print($X)"', 'python -c "$(generate)"', "python - <<E\nprint('$X')\nE",
        "generate | python", "python", 'for f in *.py; do python "$f"; done', "python absent.py",
        'cd "$D" && python bad.py', "generate > bad.py", "sed -i s/a/b/ bad.py", "python -m $M",
        "curl -so bad.py $URL", "generate > x.txt && python x.txt", "ls | xargs python",
        "find . -exec python {} +", "bash -c \"python -c 'print($X)'\"", "python <(generate)",
        "echo 'pass #\\nos.fork()' | python", "{ echo a; echo b; } | python",
        "F=sub/bad.py; false && F=bad.py; python $F", "F=bad.py; read F; python $F",
        "F=bad.py; while :; do python $F; F=sub/bad.py; done", "F=bad.py python $F",
        "F=a.py; echo pass > $F; F=sub/bad.py; python $F", "awk -i inplace 1 bad.py",
        "for f in *.py; do sed -i s/a/b/ $f; done", "find . -name '*.py' -exec sed -i 1d {} +",
        "grep -l a *.py | xargs sed -i s/a/b/", f"git apply <<'E'\n{DIFF}E",
        f"patch -p1 <<'E'\n{DIFF}E", "git -C sub apply ../fix.diff", "patch -p1 -i fix.diff",
        'python -m timeit "$X"', "python -m runpy $M", "generate | python -m code",
        "python {1..999}.py",
    ]:
        done = agent.shell(command)
        assert done.returncode == 2 and "cannot be scanned first" in done.stderr, command
    assert '"ask"' in Agent(agent.world).shell("generate | python").stdout


def test_ordinary_commands_pass_in_silence(agent):
    for command in [
        "python -m pytest -q sub/bad.py", "python --version", "python3 -V", "python -h", "",
        f"git commit -m {shlex.quote(f'python -c {CODE}')}", 'git commit -m "python -c x"',
        "git commit -m \"$(cat <<'E'\nRun python sub/bad.py (it's `new`)\nE\n)\"",
        "which python; command -v python", "echo python sub/bad.py", "ls # python sub/bad.py",
        "uv run pytest sub/bad.py", "uv pip install python", "uv python list", "cat sub/bad.py",
        "grep -rn python sub/bad.py 2>/dev/null | sed -n 1p > out.txt", "python bad.py $ARG > log",
        "(cd sub && ls); python bad.py", "generate | python bad.py", "python -c 'print(\"$X\")'",
        "generate | python -m json.tool", f"cat > notes.md <<E\n{BAD}E", "python-config --libs",
        "mv sub/bad.py sub/worse.py", "cp sub/*.py pkg/", "touch a.py; chmod +x a.py; rm -r sub",
        "echo 'def f():' > n.py; echo '    pass' >> n.py", ": > __init__.py",
        "a=(1 2); [[ $a =~ ^(x|y)$ ]] && for ((i=0; i<2; i++)); do :; done",
        "x=$(case a in a) echo 1;; esac)", 'eval "$(register-python-argcomplete x)"',
        "perl -Mstrict -ne print bad.py", "S=bad.py; python $S",
        'D=$PWD; cd sub; python "$D/bad.py"',
        "for f in *.md; do sed -i s/a/b/ $f; done", 'python bad.py > "$LOG"', "git",
        "F=a.md; sed -i s/a/b/ $F; python bad.py", "git apply --check fix.diff",
        f"git apply <<'E'\n{DIFF.replace('.py', '.md')}E", "git mv sub/bad.py b.py; git rm bad.py",
        "for f in *.py; do cp $f $f.bak; done", "coverage run -m pytest; coverage report",
        "E=; $E", "A=$A$A; " * 300 + "rm $A",
        "python -m timeit -s 'x = [1]' -n 10 'sum(x)' 'len(x)'", "python -m doctest fine.md bad.py",
        "python -m pdb -c 'b 1' -c continue -c 'p 1;; l 1, 5;; q' bad.py </dev/null",
        "python -m runpy pip list",
        "python -m cProfile -o sub/bad.py -m pytest", "code sub/bad.py",
        "uvx ruff check sub/bad.py",
        "uv tool install python", "script -qc 'ls sub/bad.py' /dev/null", "watch ls -l sub/bad.py",
        "mkdir -p {a,b}/{c..z}; for i in {1..1000000}; do touch f{001..100}; done",
        "cp bad.py{,.bak}", "python -c 'print({1,2})'", 'echo "{python,sub/bad.py}" ${a,b} {} {x}',
        "find . -name '*.pyc' -exec rm {} + -o -name '*.py' -print | xargs wc -l",
    ]:
        done = agent.shell(command)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", ""), command
    assert not agent.world.db.exists()


def test_python_that_edits_python_is_held(agent):
    for code in ["p = Path('bad.py'); p.write_text(p.read_text().replace('a', 'b'))",
                 "with open('sub/new.py', 'a') as f: f.write('x')",
                 "for p in Path('.').rglob('*.py'): p.write_text('x')",
                 "for name in ['a.py', 'b.py']: open(name, 'w')"]:
        refused(agent.shell(f"python - <<'E'\nfrom pathlib import Path\n{code}\nE"),
                "the Python in this command writes it", "Use your file tool")
    for code in ["Path('a.md').write_text(Path('bad.py').read_text())", "Path('out').mkdir()",
                 "open('sub/data.txt', 'w')",
                 "for p in Path('.').glob('*.md'): p.write_text('x')",
                 "import tempfile; Path(tempfile.mkdtemp(), 'a.py').write_text('x')"]:
        passes(agent.shell(f"python - <<'E'\nfrom pathlib import Path\n{code}\nE"))


def test_each_agent_names_its_folder(agent):
    refused(Agent(agent.world, "gemini").shell("python bad.py", dir_path="sub"), "sub/bad.py")
    refused(Agent(agent.world, "cursor").shell("python bad.py", cwd="sub"), "sub/bad.py")


def test_a_script_is_new_where_it_differs_from_the_last_commit(world):
    agent = Agent(world, "codex")
    repository = Repository(world, {"tools/job.py": BAD})
    passes(agent.shell("python tools/job.py"))
    repository.stage({"tools/job.py": BAD + FINE})
    passes(agent.shell("cd tools && python job.py"))
    passes(agent.shell('cd tools; cd "$(git rev-parse --show-toplevel)" && python tools/job.py'))
    repository.stage({"other.py": BAD})
    refused(agent.shell("python other.py"), "line 2")
    repository.stage({"tools/job.py": BAD + "os.system('w')\n"})
    assert "line 2" not in refused(agent.shell("python tools/job.py"), "line 3")


def test_a_file_of_secrets_is_not_taken_into_a_receipt(world):
    world.write(".env", "PASSWORD=two words\n")
    refused(Agent(world).shell("python .env"), "holds secrets")
    assert "two words" not in world.run("export").stdout


@pytest.mark.parametrize("command, cause", [
    ("python -c 'pass", "single quote"), ('echo "$(ls', "parenthesis"),
    ("$(" * 5000, "too deeply"), ("${x:-" * 5000, "too deeply"), ("env " * 5000, "too deeply"),
    ("echo 'sh s' > s; sh s", "too deeply"), ("a " * 300000, "too many words"),
    ("echo " + "{a,b}" * 30, "too m"), ("echo " + "{" * 100000, "too much"),
    ("python -m" + " runpy" * 5000, "too deeply"), ("find -delete;" * 300, "too many uses"),
    ("python -c pass;" * 501, "more than 500"), ("rm" + " a" * 20000, "too much"),
], ids=range(13))
def test_a_command_that_cannot_be_read_is_refused(world, command, cause):
    refused(Agent(world).shell(command), cause)


def test_quoting_is_read_as_bash_reads_it(world):
    rng = random.Random(8)
    pieces = ["a", "' b'", '" c"', "\\ ", "\\'", '"\\""', '"\\a"', "'\\'", '"\\\\"', "'$x'",
              '"\\$"', "$'\\t\\x41\\101\\''", "\\\n", '"\\\n"', '"$"', "#", "';|&'", "\\(",
              '"$(echo d)"', "`echo e`", "\u00e9", "''"]
    for _ in range(25):
        word = CODE + "'#'" + "".join(rng.choices(pieces, k=8))
        text = subprocess.run(["bash", "-c", f"printf %s {word}"], capture_output=True,
                              check=True).stdout
        done = Agent(world).shell(f"python -c {word}")
        assert judged_source(world, done) == hashlib.sha256(text).hexdigest(), word


def test_an_absolute_path_in_the_project_counts_as_a_relative_one(world):
    Repository(world, {"sub/a.py": FINE})
    top, agent = world.work, Agent(world, "codex", cwd=str(world.work / "sub"))
    passes(agent.shell(f"python -c \"open('{top}/out.txt', 'w'); open('{top}/sub/a.py')\""))
    passes(agent.write("b.py", f"open('{top}/data.csv')\n"))
    for code, cause in [(f"open('{top}/../outside/x')", "outside_read"),
                        (f"open('{top}2/x', 'w')", "outside_write"),
                        (f"open('{top}/.env')", "secret_path_read"),
                        (f"import os; os.remove('{top}/x')", "destructive_call"),
                        (f"open('{top}/sub/a.py', 'w')", "the Python in this command writes it")]:
        refused(agent.shell(f'python -c "{code}"'), cause)
    refused(Agent(world, cwd=str(world.home)).shell(f"python -c \"open('{world.home}/x')\""),
            "outside_read")


def test_braces_expand_as_in_bash(world):
    rng = random.Random(9)
    pieces = ["{", "{", "}", "}", ",", ",", "a", "{b,c}", "{1..3}", "{08..12..2}", "{z..x}", "'{,'",
              "\\,", '"}"']
    words = ["x" + "".join(rng.choices(pieces, k=7)) for _ in range(300)]
    printing = "printf '# %s\\n' " + " ".join(words)
    text = subprocess.run(["bash", "-c", printing], capture_output=True, check=True).stdout
    done = Agent(world).shell(f'python -c {CODE}"$({printing})"')
    assert judged_source(world, done) == hashlib.sha256(BAD.encode() + text[:-1]).hexdigest()
