import re

import pytest

BOTH = ["cli/main.c", "engine/answer.c"]


def compiled(output):
    return sorted(re.findall(r"^CC (.*)", output, re.MULTILINE))


@pytest.fixture
def lacking(mini):
    """The program needs a flag from a library that only the fake apt can provide."""
    mini.table("build library:anvil libanvil-dev anvil-devel anvil\n")
    mini.write("stock/anvil.pc", "Name: anvil\nDescription: a\nVersion: 1\nCflags: -DANVIL=42\n")
    mini.write("cli/main.c", '#include <stdio.h>\nint main(void) { printf("=%d\\n", ANVIL); }\n')
    mini.program("apt-get", 'echo "$1" >>calls; [ "$1" = update ] || cp stock/anvil.pc .')
    mini.env["PKG_CONFIG_PATH"] = str(mini.root)
    return mini


def test_plain_make_names_what_is_missing_and_installs_nothing(lacking):
    done = lacking.run("make")
    assert done.returncode != 0
    assert "missing: libanvil-dev" in done.stderr
    assert (lacking.calls(), compiled(done.stdout)) == ([], [])


def test_make_run_installs_then_builds_with_the_new_flags_then_runs(lacking):
    assert lacking.make("run").endswith("=42\n")
    assert [call for call in lacking.calls() if "sudo" not in call] == ["update", "install"]


def test_a_change_rebuilds_what_it_affects_and_no_more(mini):
    assert compiled(mini.make()) == BOTH
    assert mini.run("make", "-q").returncode == 0
    quoted = "CPPFLAGS=-DNAME='\"a b\"'"
    assert compiled(mini.make(quoted)) == BOTH
    assert compiled(mini.make(quoted)) == []
    assert mini.make(quoted, "LDFLAGS=-s") == "LINK build/cagecheck\n"
    assert compiled(mini.make()) == BOTH
    assert compiled(mini.make("-W", "engine/answer.h")) == BOTH
    assert compiled(mini.make("-W", "engine/answer.c")) == ["engine/answer.c"]


def test_a_library_is_linked_in_unless_shared_ones_are_asked_for(mini):
    if not mini.run("cc", "-print-file-name=libsqlite3.a").stdout.startswith("/"):
        pytest.skip("this system has no static SQLite")
    mini.write("engine/answer.c", '#include "engine/answer.h"\n#include <sqlite3.h>\n'
               "int answer(void) { return sqlite3_initialize(); }\n")
    for switches, shared in (([], False), (["STATIC=0"], True)):
        mini.make(*switches)
        assert mini.run("build/cagecheck").returncode == 0
        assert ("libsqlite3" in mini.run("ldd", "build/cagecheck").stdout) == shared


def test_a_deleted_source_leaves_the_library(mini):
    spare = mini.write("engine/spare.c", "int spare;\n")
    mini.make()
    spare.unlink()
    mini.make()
    assert mini.run("ar", "t", "build/libcagecheck.a").stdout == "answer.o\n"


def test_werror_finds_a_warning_in_what_was_built_without_it(mini):
    mini.make("WERROR=1")
    mini.write("engine/spare.c", "static int unused;\n")
    assert compiled(mini.make()) == ["engine/spare.c"]
    done = mini.run("make", "WERROR=1")
    assert done.returncode != 0
    assert compiled(done.stdout) == ["engine/spare.c"]


def test_install_and_uninstall_honour_prefix_and_destdir(mini):
    mini.write("man/cagecheck.1", "one")
    mini.write("man/cagecheck-policy.5", "five")
    mini.write("themes/dark.ini", "")
    mini.write("packaging/zsh/_cagecheck", "")
    stage = mini.root / "a stage"
    places = (f"DESTDIR={stage}", "PREFIX=/opt/x")

    def staged():
        return {str(path.relative_to(stage)): path.stat().st_mode & 0o777
                for path in stage.rglob("*") if path.is_file()}

    mini.make("install", *places)
    assert staged() == {"opt/x/bin/cagecheck": 0o755, "opt/x/share/man/man1/cagecheck.1": 0o644,
                        "opt/x/share/man/man5/cagecheck-policy.5": 0o644,
                        "opt/x/share/cagecheck/themes/dark.ini": 0o644,
                        "opt/x/share/zsh/site-functions/_cagecheck": 0o644}
    mini.write(stage / "opt/x/bin/neighbour", "")
    mini.make("uninstall", *places)
    assert list(staged()) == ["opt/x/bin/neighbour"]
    assert not (stage / "opt/x/share/cagecheck").exists()


@pytest.mark.parametrize("place", ["PREFIX=~/.local", "DESTDIR=~/stage", "BINDIR=~/bin"])
def test_a_tilde_that_the_shell_left_means_the_home(mini, place):
    home = mini.root / "a home"
    mini.env["HOME"] = str(home)
    mini.write("themes/dark.ini", "")
    places = (f"PREFIX={home}", place)
    mini.make("install", *places)
    assert len(list(home.rglob("bin/cagecheck"))) == 1 and not (mini.root / "~").exists()
    mini.make("uninstall", *places)
    assert not list(home.rglob("cagecheck"))


def test_an_install_under_the_build_folder_does_not_break_the_next_make(mini):
    mini.write("packaging/fish/cagecheck.fish", "")
    mini.make("install", "DESTDIR=build/stage")
    assert compiled(mini.make()) == []


def test_a_sanitizer_report_has_an_exit_status_that_is_no_verdict(mini):
    mini.write("cli/main.c", """
        #include <limits.h>
        #include <stdlib.h>
        int main(int argc, char **argv)
        {
            static char *volatile memory;
            volatile int largest = INT_MAX;
            memory = malloc(1);
            if (argv[1][0] == 'o') memory[argc] = 0;
            if (argv[1][0] == 'u') largest += argc;
            for (int i = 0; argv[1][0] == 'l' && i < 100; i++) memory = malloc(1);
            return 0;
        }""")
    mini.make("SANITIZE=1")
    assert [mini.run("build/sanitize/cagecheck", fault).returncode
            for fault in ("none", "overflow", "undefined", "leak")] == [0, 99, 99, 99]
