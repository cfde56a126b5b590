"""Writes the manual's reference tables from the program's own.

In docs/ and man/, what stands between a comment `made: NAME` and a comment `end` is made here, by
the function of that name in TABLES. `make manual` rewrites it, and a test fails while it is stale.
"""

import functools
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parent.parent
BUILD = PROJECT / os.environ.get("CAGECHECK_BUILD", "build")
REGION = re.compile(r'^((?:<!--|\.\\") made: ([\w ]+?)(?: -->)?\n).*?^(?=(?:<!--|\.\\") end\b)',
                    re.M | re.S)
OWN_PAGES = ("run", "agent")  # the commands that have a manual page each


@functools.cache
def printed(program: str, *words: str) -> str:
    """In an empty home, so that nobody's own policy or presets show."""
    with tempfile.TemporaryDirectory() as home:
        return subprocess.check_output([BUILD / program, *words], cwd=home, text=True,
                                       env={"HOME": home, "LANG": "C.UTF-8"})


def objects(*words: str) -> list[Any]:
    return [json.loads(line) for line in printed("cagecheck", *words, "--json").splitlines()]


def inner(name: str) -> list[Any]:
    """One of the tables that no command prints."""
    return list(json.loads(printed("tools/tables"))[name])


def spans(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def table(heads: str, rows: Iterable[Iterable[str]]) -> Iterator[str]:
    for row in (heads.split("|"), ["---"] * len(heads.split("|")), *rows):
        yield "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |"


def index() -> Iterator[str]:
    """The README's table of pages, row by row, and each page with its sections."""
    for goal, pages in re.findall(r"^\| ([^|]*) \|(.*\]\(docs/.*)",
                                  (PROJECT / "README.md").read_text(), re.M):
        yield from ("", f"## {goal}", "")
        yield from map(contents, re.findall(r"\]\(docs/([\w-]+\.md)\)", pages))


def contents(name: str) -> str:
    text = re.sub(r"^```.*?^```", "", (PROJECT / "docs" / name).read_text(), flags=re.M | re.S)
    title, *sections = re.findall(r"^##? (.*)", text, re.M)
    links = ", ".join(f"[{each}]({name}#{anchor(each)})" for each in sections)
    return f"- **[{title}]({name})**" + (links and f": {links}")


def anchor(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def rules() -> Iterator[str]:
    return table("Rule|Action|Finding", ((f"`{row['rule']}`", row["action"], row["message"])
                                         for row in objects("rules")))


def settings() -> Iterator[tuple[str, str]]:
    for key in inner("policy"):
        section = f"[{key['section']}] " if key["section"] else ""
        yield f"{section}{key['name']} = {key['usual']}", key["help"].rstrip(".")


def host_lists() -> Iterator[str]:
    return table("List|Reaches|Token variables", (
        (f"`{row['name']}`", spans(row["hosts"]), spans(row["variables"]))
        for row in inner("lists") if row["hosts"]))


def theme_roles() -> Iterator[str]:
    """The default theme names every role, each under a comment that says what it styles."""
    text = (PROJECT / "themes/terminal.ini").read_text().partition("[roles]\n")[2]
    return table("Roles|Style", (
        (spans(re.findall(r"^\w+", lines, re.M)), comment)
        for comment, lines in re.findall(r"^# (.*)\n((?:\w.*\n)+)", text, re.M)))


def roff(text: str) -> str:
    for old, new in (("\\", "\\e"), ("-", "\\-"), ("~", "\\(ti"), ("^", "\\(ha")):
        text = text.replace(old, new)
    text = re.sub(r"`([^`]*)`", r"\\fB\1\\fR", " ".join(text.split()))
    return "\\&" + text if text.startswith((".", "'")) else text


def tagged(rows: Iterable[tuple[str, str]]) -> Iterator[str]:
    for tag, text in rows:
        yield from (".TP", roff(f"`{tag}`"), roff(text))


def help_rows(text: str, heading: str) -> list[tuple[str, str]]:
    """A row of --help goes on in lines that are indented further than any row begins."""
    section = re.sub(r"\n {8,}", " ", text.partition(f"{heading}:\n")[2].split("\n\n")[0])
    tag = r"(?:-\w, )?--[\w-]+(?: [A-Z|]+(?= ))?|\w+"
    return re.findall(rf"^ +({tag}) +(.*)", section, re.M)


def command(name: str) -> Iterator[str]:
    text = printed("cagecheck", name, "--help")
    usage, description = text.removeprefix("Usage:").split("\n\n")[:2]
    synopsis = "\n.br\n".join(roff(f"`cagecheck {line.strip()}`")
                              for line in usage.split("cagecheck ")[1:])
    options = [row for row in help_rows(text, "Options") if row[0] != "-h, --help"]
    parts = {"SYNOPSIS": [synopsis],
             "DESCRIPTION": [roff(description).removesuffix(roff(f"See cagecheck-{name}(1)."))],
             "COMMANDS": list(tagged(help_rows(text, "Commands"))),
             "OPTIONS": list(tagged(options))}
    for heading, lines in parts.items():
        if lines and name in OWN_PAGES:
            yield f".SH {heading}"
        elif heading == "DESCRIPTION":
            yield ".PP"
        yield from map(str.rstrip, lines)


def commands() -> Iterator[str]:
    for name, summary in help_rows(printed("cagecheck", "--help"), "Commands"):
        yield f".SS {name}"
        yield from ([roff(f"{summary}. See `cagecheck-{name}`(1).")] if name in OWN_PAGES
                    else command(name))


TABLES: dict[str, Callable[[], Iterable[str]]] = {
    "index": index, "rules": rules, "host lists": host_lists, "theme roles": theme_roles,
    "commands": commands, "settings": lambda: tagged(settings()),
    **{name: functools.partial(command, name) for name in OWN_PAGES},
}


def remade(text: str) -> str:
    def fill(region: re.Match[str]) -> str:
        lines = list(TABLES[region[2]]())
        if not lines:
            raise ValueError(f"the table '{region[2]}' has no rows: has its source changed form?")
        if region[1].startswith("<!--"):
            lines.append("")  # or the comment would go on the last row
        return region[1] + "".join(f"{line}\n" for line in lines)
    return REGION.sub(fill, text)


if __name__ == "__main__":
    for page in sorted([*PROJECT.glob("docs/*.md"), *PROJECT.glob("man/*")]):
        if (fresh := remade(page.read_text())) != page.read_text():
            page.write_text(fresh)
            print(f"rewrote {page.relative_to(PROJECT)}")
