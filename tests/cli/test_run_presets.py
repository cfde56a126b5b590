"""Cage's presets file, and the shipped presets."""

import json
import shutil
import subprocess
import zipfile

import pytest

from world import PYTHON

CLEAN = 'presets:\n  mine:\n    allow:\n      - "$HOME/a"\n      - ${HOME}/b\n'


def save(world, text, name="presets.yaml"):
    for folder in "abc":
        world.folder(world.home / folder)
    return world.write(world.home / ".config/cage" / name, text)


def writable(world, *args):
    """The paths that a dry run would allow, with ~ for the home folder."""
    done = world.run("run", "--dry-run", *args)
    assert done.returncode == 0, done.stderr
    rows = [line.split(None, 1) for line in done.stdout.splitlines()]
    return [text.removesuffix(" (to be made)").replace(str(world.home), "~")
            for label, text in rows if label == "Writes" and text[0] == "/" and "," not in text]


def test_a_preset_grants_its_paths_and_no_others(world):
    save(world, CLEAN)
    world.run("run", "-preset", "mine", "touch", *(world.home / name / "made" for name in "abc"))
    assert [(world.home / name / "made").exists() for name in "abc"] == [True, True, False]


SAVED = {
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "utf-16": CLEAN.encode("utf-16"),
    "no last newline": CLEAN.rstrip(),
    "document marks": f"---\n{CLEAN}---\n",
    "tabs": "\ufeff\t\n" + CLEAN.replace("\n", "\t\n\t\n\t# note\n").replace("- ", "-\t"),
    "flow": 'presets: {mine: {allow: [$HOME/a, {path: "${HOME}/b", eval-symlinks: true}]}}',
    "empty parts": CLEAN + "    allow-git:\n    allow-keychain: true\n  other:\nauto-presets:\n",
    "alias": "x-paths: &paths [$HOME/a, $HOME/b]\npresets:\n  mine:\n    allow: *paths\n",
    "merge": "presets:\n  one: &one {allow: [$HOME/a, $HOME/b]}\n  two: &two {allow: [$HOME/c]}\n"
             "  mine: {<<: [*one, *two]}\n",
    "own key wins": "presets:\n  one: &one {allow: [$HOME/c]}\n"
                    "  mine: {<<: *one, allow: [$HOME/a, $HOME/b]}\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_means_the_same(world, form):
    save(world, SAVED[form])
    assert writable(world, "--preset", "mine", "true") == ["~/a", "~/b"]


@pytest.mark.parametrize("text", ["", "\ufeff", "\n", "# nothing yet\n", "---\n", "presets:\n"])
def test_an_empty_file_has_no_presets(world, text):
    save(world, text)
    assert writable(world, "true") == []


def test_which_file_is_read(world):
    save(world, "presets: {mine: {allow: [$HOME/a]}}", "presets.yml")
    assert writable(world, "-preset", "mine", "true") == ["~/a"]
    save(world, "presets: {mine: {allow: [$HOME/b]}}")
    assert writable(world, "-preset", "mine", "true") == ["~/b"]
    other = world.write(world.outside / "cage/presets.yaml", "presets: {mine: {allow: [$HOME/c]}}")
    assert writable(world, "-config", other, "-preset", "mine", "true") == ["~/c"]
    world.env["XDG_CONFIG_HOME"] = str(world.outside)
    assert writable(world, "-preset", "mine", "true") == ["~/c"]


MINE = "presets:\n  mine:\n"
BOMB = "x-0: &n0 {}\n" + "".join(f"x-{n}: &n{n} {{<<: [{f'*n{n - 1}, ' * 9}]}}\n"
                                 for n in range(1, 20)) + "presets: *n19\n"
WRONG = [
    (MINE + "    alow: [a]\n", 3, "'alow' is not a key of a preset"),
    ("preset:\n", 1, "which takes presets, auto-presets"),
    (MINE + "    allow: a\n", 3, "allow must be a list"),
    (MINE + "    allow-git: yes please\n", 3, "true or false"),
    (MINE + "    allow:\n      - ~\n", 4, "write $HOME"),
    (MINE + "    allow:\n      - [a]\n", 4, "a path must be text"),
    (MINE + "    allow:\n      - eval-symlinks: true\n", 4, "path is empty"),
    (MINE + '    allow: ["/\\0a"]\n', 3, "NUL"),
    (MINE + '    allow: ["${A:-/b}/"]\n', 3, "only $NAME and ${NAME}"),
    (MINE + '    allow: ["$1/"]\n', 3, "only $NAME and ${NAME}"),
    (MINE + '    allow: ["${A"]\n', 3, "only $NAME and ${NAME}"),
    (MINE + "  mine:\n", 3, "mine must be given only once"),
    (MINE + "\tallow: [a]\n", 3, "indented with a tab"),
    ("presets:\n\xa0\xa0mine:\n", 2, "no-break space"),
    (MINE + "    allow: *nothing\n", 3, "undefined alias"),
    (MINE.encode() + b"# caf\xe9 \n", 3, "UTF-8"),
    (MINE + "---\npresets:\n", 4, "second YAML document"),
    ("- a\n", 1, "the file must be a mapping"),
    ("presets: &loop\n  <<: *loop\n", 1, "into itself"),
    ("[" * 100_000, 1, "nests more than"),
    ("x-a: [" + "a," * 30_000 + "]", 1, "more than 20000 items"),
    (BOMB, None, "aliases written out"),
    ("auto-presets:\n  - presets: [pip]\n", 2, "needs a command"),
    ("auto-presets:\n  - command-pattern: (\n", 2, "missing closing parenthesis"),
    ("auto-presets:\n  - command: echo\n    presets: [gone]\n", 2, "no preset 'gone'"),
    ("#" * 300_000, None, "limit of 256 KiB"),
]


@pytest.mark.parametrize("text, line, says", WRONG, ids=[says for *_, says in WRONG])
def test_what_is_not_understood_stops_the_run_with_its_line(world, text, line, says):
    path = save(world, text)
    done = world.run("run", "echo", "ran")
    assert (done.returncode, done.stdout) == (2, "")
    assert says in done.stderr and (f"{path}:{line}: " if line else str(path)) in done.stderr


@pytest.mark.parametrize("path", ["$UNSET/", "$EMPTY/", "$HOME/a/${UNSET}", "$EMPTY", ".$EMPTY"])
def test_a_variable_without_a_value_never_widens_a_path(world, path):
    world.env["EMPTY"] = ""
    save(world, f"presets: {{mine: {{allow: ['{path}', $HOME/b]}}}}")
    assert writable(world, "--preset", "mine", "true") == ["~/b"]
    assert f"{path} (a variable" in world.run("run", "--dry-run", "--preset", "mine", "true").stdout


def test_a_value_is_not_expanded_again_and_a_tilde_not_at_all(world):
    world.env["ODD"] = str(world.folder(world.home / "$HOME"))
    save(world, "presets: {mine: {allow: [$ODD, ~/a]}}")
    assert writable(world, "--preset", "mine", "true") == ["~/$HOME"]
    assert "write $HOME" in world.run("run", "--preset", "mine", "true").stderr


def test_a_link_leads_out_of_the_working_folder_only_where_the_preset_says(world):
    save(world, "presets:\n  plain: {allow: [out]}\n  absolute: {allow: [$HOME/link, ../home/b]}\n"
         "  follows: {allow: [{path: out, eval-symlinks: true}]}\n")
    for link in (world.work / "out", world.home / "link"):
        link.symlink_to(world.home / "a")
    assert writable(world, "--preset", "plain", "true") == []
    assert "set eval-symlinks" in world.run("run", "--preset", "plain", "true").stderr
    assert writable(world, "--preset", "follows", "true") == ["~/a"]
    assert writable(world, "--preset", "absolute", "true") == ["~/a", "~/b"]


@pytest.mark.parametrize("command, paths", [("/opt/bin/tool", ["~/a", "~/b"]), ("stool", ["~/b"]),
                                            ("tool/other", []), ("yarn", ["~/c"]), ("yarns", [])])
def test_every_auto_preset_that_matches_the_base_name_applies(world, command, paths):
    save(world, """
presets: {a: {allow: [$HOME/a]}, b: {allow: [$HOME/b]}, c: {allow: [$HOME/c]}}
auto-presets:
  - {command: tool, presets: [a]}
  - {command-pattern: oo, presets: [b]}
  - {command-pattern: ^(npx|yarn)$, presets: [c]}
  - {command: never, presets: [undefined]}
""")
    assert writable(world, command) == paths


def test_a_preset_can_allow_git(world):
    subprocess.run(["git", "init", "-q"], check=True, **world.as_user())
    save(world, "presets: {mine: {allow-git: true}}")
    assert writable(world, "--preset", "mine", "true") == [f"{world.work}/.git"]


def test_a_run_that_could_change_its_presets_says_so(world):
    usual = save(world, CLEAN)
    assert world.run("run", "--allow", ".", "true").stderr == ""
    usual.unlink()
    usual.symlink_to(world.write("dotfiles/presets.yaml", CLEAN))
    for path in (".", usual.parent):
        assert f"can change {usual}" in world.run("run", "--allow", path, "true").stderr


def test_your_preset_replaces_a_shipped_one(world):
    save(world, "presets: {npm: {allow: [$HOME/a]}}")
    assert writable(world, "--preset", "npm", "true") == ["~/a"]
    listed = [line.split(None, 1) for line in world.run("run", "-list-presets").stdout.splitlines()]
    assert listed[0] == ["npm", "$HOME/a"]
    assert [name for name, _ in listed[1:]] == ["pip", "uv", "cargo", "go", "pytest", "claude",
                                                "codex", "gemini", "cursor"]


CARGO = ("registry", "git", ".package-cache", ".package-cache-mutate")


@pytest.mark.parametrize("preset, variables, paths", [
    ("pip", {"XDG_CACHE_HOME": "relative", "PIP_CACHE_DIR": ""}, ["~/.cache/pip"]),
    ("pip", {"XDG_CACHE_HOME": "{}/x"}, ["~/x/pip"]),
    ("pip", {"XDG_CACHE_HOME": "{}/x", "PIP_CACHE_DIR": "~/p"}, ["~/p"]),
    ("npm", {}, ["~/.npm"]),
    ("npm", {"NPM_CONFIG_CACHE": "{}/n"}, ["~/n"]),
    ("cargo", {}, [f"~/.cargo/{name}" for name in CARGO]),
    ("cargo", {"CARGO_HOME": "{}/c", "CARGO_TARGET_DIR": "{}/t"},
     [*(f"~/c/{name}" for name in CARGO), "~/t"]),
    ("go", {"GOCACHE": "off"},
     ["~/.cache/go-build", "~/go/pkg/mod", "~/go/pkg/sumdb", "~/.config/go/telemetry/local",
      "~/.config/go/telemetry/upload"]),
    ("go", {"GOCACHE": "{}/b", "GOPATH": "{0}/one:{0}/two", "XDG_CONFIG_HOME": "{}/x"},
     ["~/b", "~/one/pkg/mod", "~/one/pkg/sumdb", "~/x/go/telemetry/local",
      "~/x/go/telemetry/upload"]),
    ("pytest", {"TOX_ENV_DIR": "{}/t"}, ["~/t/.pytest_cache"]),
])
def test_a_shipped_preset_follows_its_tool_and_makes_its_caches(world, preset, variables, paths):
    world.env.update({name: value.format(world.home) for name, value in variables.items()})
    assert writable(world, "--preset", preset, "true") == paths
    assert not any(world.home.iterdir())
    done = world.run("run", "--preset", preset, "sh", "-c", 'touch "$TMPDIR/made" "$@"', "sh",
                     *(world.home / path[2:] for path in paths))
    assert (done.returncode, done.stderr) == (0, "")


def test_a_cache_that_a_project_links_elsewhere_is_left_out(world):
    (world.work / ".pytest_cache").symlink_to(world.outside)
    done = world.run("run", "--preset", "pytest", "touch", ".pytest_cache/made")
    assert "is a link" in done.stderr and not any(world.outside.iterdir())


def test_pytest_runs_in_a_project_that_it_cannot_change(world):
    world.write("pytest.ini", "[pytest]\n")
    world.write("tests/test_a.py", "def test_a(tmp_path):\n    (tmp_path / 'a').write_text('a')\n")
    cache = world.work / ".pytest_cache"
    world.work /= "tests"
    done = world.run("run", "--preset", "pytest", "--no-net", PYTHON, "-m", "pytest", "-q")
    assert (done.returncode, done.stderr) == (0, "") and "1 passed in" in done.stdout
    assert "test_a" in (cache / "v/cache/nodeids").read_text()
    assert (cache / ".gitignore").read_text() == "*\n"


def test_pip_installs_a_local_wheel(world):
    with zipfile.ZipFile(world.work / "tiny-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", "")
        wheel.writestr("tiny-1.dist-info/METADATA", "Name: tiny\nVersion: 1\n")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("tiny-1.dist-info/RECORD", "")
    target = world.folder(world.work / "site")
    done = world.run("run", "--preset", "pip", "--allow", target, PYTHON, "-m", "pip", "install",
                     "-q", "--no-index", "--target", target, wheel.filename)
    assert (done.returncode, done.stderr) == (0, "") and (target / "tiny.py").exists()


@pytest.mark.skipif(not shutil.which("npm", path="/usr/bin"), reason="npm is not installed")
def test_npm_installs_a_local_package(world):
    world.write("package/package.json", json.dumps({"name": "tiny", "version": "1.0.0"}))
    subprocess.run(["tar", "czf", "tiny.tgz", "package"], check=True, **world.as_user())
    world.write("package.json", "{}")
    done = world.run("run", "--preset", "npm", "--allow", ".", "npm", "install", "--offline",
                     "--no-audit", "--no-update-notifier", "./tiny.tgz")
    assert (done.returncode, done.stderr) == (0, "")
    assert (world.work / "node_modules/tiny").is_dir() and (world.home / ".npm/_cacache").is_dir()
