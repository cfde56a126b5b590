import pytest

from world import PROJECT, PYTHON


@pytest.mark.parametrize("path, header, allowed", [
    ("cli/a.c", '"tui/tui.h"', True),
    ("db/a.c", "<sqlite3.h>", True),
    ("engine/lang/python/scan/a.c", '"engine/base/buf.h"', True),
    ("engine/base/a.c", '"generated.inc"', True),
    ("tests/db/a.c", "<sqlite3.h>", True),
    ("engine/command/a.c", '"engine/sandbox/notice.h"', True),
    ("engine/receipt/receipt.c", '"engine/receipt/receipt.h"', True),
    ("engine/sandbox/a.c", '"engine/command/run.h"', False),
    ("engine/lang/python/scan/calls/a.c", '"engine/check/cage/cage.h"', False),
    ("engine/policy/a.c", '"engine/finding/finding.h"', False),
    ("engine/unlisted.c", '"engine/base/buf.h"', False),
    ("db/a.c", '"app/check.h"', False),
    ("engine/sandbox/a.c", '"engine/shadow/tree.h"', False),
    ("net/a.c", '"db/db.h"', False),
    ("db/a.c", '"net/http.h"', False),
    ("cli/a.c", '"net/http.h"', False),
    ("tui/a.c", '"cli/output.h"', False),
    ("db/a.h", '"tui/tui.h"', False),
    ("engine/git/a.c", "<app/audit.h>", False),
    ("engine/git/a.c", '"../app/audit.h"', False),
    ("engine/base/a.c", '"engine/policy/rules.h"', False),
    ("engine/git/a.c", "<ncursesw/curses.h>", False),
    ("cli/a.c", "<sqlite3.h>", False),
])
def test_includes_run_one_way(mini, path, header, allowed):
    mini.write(path, f"\n#include {header}\n")
    done = mini.run(PYTHON, PROJECT / "scripts/check_includes.py", path)
    assert (done.returncode == 0) == allowed
    assert allowed or done.stderr.startswith(f"{path}:2: ")


@pytest.mark.parametrize("files, complaint", [
    ({"db/a.c": '#include "db/b.h"', "db/b.h": '#include "db/a.h"'}, "include each other"),
    ({"db/a.h": "typedef struct {\n} Row;", "tui/b.h": "typedef int Row;"}, "has a type Row too"),
])
def test_a_cycle_or_a_name_with_two_meanings_is_refused(mini, files, complaint):
    for path, text in files.items():
        mini.write(path, text + "\n")
    done = mini.run(PYTHON, PROJECT / "scripts/check_includes.py", *files)
    assert done.returncode and complaint in done.stderr
