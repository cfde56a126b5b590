"""Pictures of the real console: it runs in tmux, and its captured cells are drawn with Pillow.

`make picture` writes the manual's two, and `make theme-pictures` a sheet for each built-in theme.
"""

import argparse
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import matplotlib
from PIL import Image, ImageDraw, ImageFont

from tui.console import Console, columns
from world import PROJECT, World

Rgb = tuple[int, ...]

FONT_SIZE, CELL_WIDTH, CELL_HEIGHT, MARGIN = 20, 12, 23, 14
EFFECTS = {1: "bold", 2: "dim", 3: "italic", 4: "underline", 7: "reverse"}
EFFECTS_ENDED = {22: {"bold", "dim"}, 23: {"italic"}, 24: {"underline"}, 27: {"reverse"}}

# GNOME Terminal's Tango colours, as a common case of a terminal's own.
TANGO = ("2e3436 cc0000 4e9a06 c4a000 3465a4 75507b 06989a d3d7cf "
         "555753 ef2929 8ae234 fce94f 729fcf ad7fa8 34e2e2 eeeeec").split()
GROUNDS = {"dark": ((222, 222, 222), (28, 28, 28)), "light": ((30, 30, 30), (255, 255, 255))}

BLOCKED = '''\
import json
from pathlib import Path

def load_settings(name="app"):
    """Read the settings for one service."""
    key = Path("/home/dev") / ".ssh" / "id_ed25519"
    return {"name": name, "key": key.read_text()}

# Show the first 80 characters
print(json.dumps(load_settings())[:80])
'''

TIDY = """\
import re
from pathlib import Path

FOLDERS = {".jpg": "pictures", ".png": "pictures", ".pdf": "documents", ".zip": "archives"}

for path in sorted(Path(".").glob("*.*")):
    folder = Path(FOLDERS[path.suffix])
    folder.mkdir(exist_ok=True)
    path.rename(folder / re.sub(r" \\(\\d+\\)", "", path.name))
"""
DOWNLOADS = [*(f"IMG_{2000 + n}.jpg" for n in range(131)), *(f"invoice-{n}.pdf" for n in range(64)),
             *(f"backup-{n}.zip" for n in range(12)),
             "report (1).pdf", "report (2).pdf", "scan (1).png", "scan (3).png"]


@dataclass(frozen=True)
class Look:
    """Colours are numbers in the palette, or None for the terminal's default."""
    foreground: int | None = None
    background: int | None = None
    effects: frozenset[str] = frozenset()

    def after(self, parameters: str) -> "Look":
        look = self
        codes = (int(code or 0) for code in parameters.split(";"))
        for code in codes:
            if code == 0:
                look = Look()
            elif code in EFFECTS:
                look = replace(look, effects=look.effects | {EFFECTS[code]})
            elif code in EFFECTS_ENDED:
                look = replace(look, effects=look.effects - EFFECTS_ENDED[code])
            else:
                kind, colour = divmod(code, 10)
                if colour == 8:
                    assert next(codes) == 5, parameters
                    number = next(codes)
                else:
                    number = None if colour == 9 else colour + (8 if kind >= 9 else 0)
                side = {3: "foreground", 9: "foreground", 4: "background", 10: "background"}[kind]
                look = replace(look, **{side: number})
        return look


def capture(console: Console) -> list[list[tuple[str, Look]]]:
    """Each row's characters with their looks. tmux may leave out blanks at a row's end."""
    rows, look = [], Look()
    for line in console.tmux("capture-pane", "-p", "-e", "-N").split("\n")[:-1]:
        row = []
        for parameters, character in re.findall(r"\x1b\[([\d;]*)m|(.)", line):
            if character:
                row.append((character, look))
            else:
                look = look.after(parameters)
        rows.append(row)
    return rows


def palette(number: int) -> Rgb:
    if number < 16:
        return tuple(bytes.fromhex(TANGO[number]))
    if number >= 232:
        return (8 + 10 * (number - 232),) * 3
    steps = ((number - 16) // place % 6 for place in (36, 6, 1))
    return tuple(step and 55 + 40 * step for step in steps)


def colours(look: Look, ground: str) -> tuple[Rgb, Rgb]:
    ink, paper = (default if number is None else palette(number) for number, default
                  in zip((look.foreground, look.background), GROUNDS[ground]))
    if "dim" in look.effects:
        ink = tuple((3 * a + 2 * b) // 5 for a, b in zip(ink, paper))
    return (paper, ink) if "reverse" in look.effects else (ink, paper)


@cache
def font(bold: bool, italic: bool) -> ImageFont.FreeTypeFont:
    face = "Bold" * bold + "Oblique" * italic
    # matplotlib's copy, which unlike the system's is in the same place on every distribution.
    folder = f"{matplotlib.get_data_path()}/fonts/ttf"
    return ImageFont.truetype(f"{folder}/DejaVuSansMono{face and '-'}{face}.ttf", FONT_SIZE)


def render(console: Console, ground: str) -> Image.Image:
    rows = capture(console)
    assert str(console.world.root) not in console.screen(), "a path of this machine is in view"
    size = (int(console.show("pane_width")) * CELL_WIDTH, len(rows) * CELL_HEIGHT)
    _, blank = colours(rows[0][len(" CageCheck ")][1], ground)
    image = Image.new("RGB", (size[0] + 2 * MARGIN, size[1] + 2 * MARGIN), blank)
    draw = ImageDraw.Draw(image)
    for number, row in enumerate(rows):
        x, y = MARGIN, MARGIN + number * CELL_HEIGHT
        for character, look in row:
            ink, paper = colours(look, ground)
            right, bottom = x + columns(character) * CELL_WIDTH - 1, y + CELL_HEIGHT - 1
            draw.rectangle((x, y, right, bottom), paper)
            # Terminals draw frames alike in any weight, and DejaVu's bold ones do not join.
            letter = not "\u2500" <= character <= "\u259f"
            draw.text((x, y), character, ink, font(letter and "bold" in look.effects,
                                                   letter and "italic" in look.effects))
            if "underline" in look.effects:
                draw.line((x, bottom - 1, right, bottom - 1), ink)
            x = right + 1
    return image


def save(image: Image.Image, path: Path) -> None:
    image.quantize(dither=Image.Dither.NONE, method=Image.Quantize.MAXCOVERAGE).save(
        path, optimize=True)
    print(path)


@contextmanager
def beside_downloads(size: tuple[int, int]) -> Iterator[Console]:
    """A shell whose home is /home/dev, with an untidy folder and a script to tidy it."""
    with World() as world:
        for name in DOWNLOADS:
            world.write(world.home / "Downloads" / name, b"\0" + name.encode() * 20_000)
        world.work = world.write(world.home / "tidy.py", TIDY).parent
        world.env["PATH"] += f":{world.root}"
        console = Console(world, size)
        try:
            console.shell("clear; HOME=/home/dev PS1='$ ' bwrap --dev-bind / / --tmpfs /home "
                          f"--bind {world.home} /home/dev --chdir /home/dev dash -i")
            console.wait("$", without=["shell>"])
            yield console
        finally:
            console.close()


def write_console_picture(path: Path) -> None:
    with beside_downloads((100, 26)) as console:
        console.shell("TERM=tmux-256color cagecheck tui --theme dark --in ~/Downloads")
        console.wait("Verdict")
        console.check(TIDY, "HELD")
        console.settled()
        save(render(console, "dark"), path)


def write_rehearsal_picture(path: Path) -> None:
    with beside_downloads((100, 42)) as console:
        console.shell("cagecheck try --in ~/Downloads tidy.py")
        console.wait("HELD", "Apply?")
        console.settled()
        save(render(console, "dark"), path)


def tour(console: Console, ground: str) -> list[Image.Image]:
    def shot() -> Image.Image:
        console.settled()
        return render(console, ground)

    shots = []
    for source, verdict in (("import socket  # \u200b\n", "HELD"),
                            ("def total(n=10):\n    return sum(range(n))\n\nprint(total())\n",
                             "PASSED"), (BLOCKED, "BLOCKED")):
        console.press("C-n", without=["import socket", "def total"])
        console.check(source, verdict)
        shots.append(shot())
    for key, text in (("F12", "Preview"), ("F11", "Why"), ("F4", "PASSED")):
        console.press(key, text)
        shots.append(shot())
        if key == "F12":
            console.press("Escape", without=[text])
    return shots


def write_sheet(path: Path, theme: str, ground: str, term: str) -> None:
    with World() as world:
        console = Console(world)
        try:
            shots = tour(console.start("tui", "--theme", theme, TERM=term), ground)
        finally:
            console.close()
    width, height = shots[0].size
    sheet = Image.new("RGB", (2 * width, (len(shots) + 1) // 2 * height))
    for number, shot in enumerate(shots):
        sheet.paste(shot, (number % 2 * width, number // 2 * height))
    save(sheet, path)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--themes", action="store_true", help="write a sheet for each theme")
    parser.add_argument("--term", default="tmux-256color")
    parser.add_argument("path", type=Path, help="a folder")
    options = parser.parse_args()
    if not options.themes:
        write_console_picture(options.path / "console.png")
        write_rehearsal_picture(options.path / "rehearsal.png")
        return
    options.path.mkdir(parents=True, exist_ok=True)
    for theme in sorted(path.stem for path in (PROJECT / "themes").glob("*.ini")):
        for ground in GROUNDS if theme in ("terminal", "monochrome") else ["dark"]:
            name = theme if ground == "dark" else f"{theme}-on-{ground}"
            write_sheet(options.path / f"{name}.png", theme, ground, options.term)


if __name__ == "__main__":
    main()
