# Python loads this as sitecustomize, and then runs the script as it always does. It tells the
# witness what only Python knows: the line behind each call, and the exception. A report is an
# access() of a reserved path, and reports.c reads it. The code can forge or silence any, so they
# only add detail. It must run on Python 3.8, and leave no trace that ordinary code would meet.
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HERE, START = os.path.dirname(__file__), os.getcwd()
MAIN = sys.modules["__main__"].__dict__
access, get_frame = os.access, sys._getframe

FILES = set("open sqlite3.connect os.listdir os.scandir os.mkdir os.remove os.rmdir os.rename "
            "os.link os.symlink os.truncate os.chmod os.chown os.utime os.setxattr "
            "os.removexattr shutil.rmtree".split())
PROGRAMS = set("subprocess.Popen os.system os.exec os.posix_spawn os.fork os.forkpty".split())
OTHERS = set("os.kill os.killpg socket.connect socket.bind socket.sendto "
             "socket.getaddrinfo socket.gethostbyname".split())
EVENTS = FILES | PROGRAMS | OTHERS | {"exec", "sys.excepthook"}


def report(*fields: object) -> None:
    text = "\x1f".join([str(field)[:900].replace("\x1f", " ") for field in fields])
    access(os.fsencode(HERE) + b"/!" + text.replace("\0", " ").encode(errors="backslashreplace"), 0)


def report_failure(error: BaseException) -> None:
    script, line, lack, target = MAIN.get("__file__"), 0, "", ""
    step = error.__traceback__
    if isinstance(error, SyntaxError) and not step:
        return report("raised", error.lineno, "SyntaxError", error.msg, "syntax")
    while step:
        script = script or step.tb_frame.f_code.co_filename  # newer Pythons drop __file__ first
        if step.tb_frame.f_code.co_filename == script:
            line = step.tb_lineno
            if isinstance(error, (IndexError, ValueError)):
                lack = "arguments" if "argv" in step.tb_frame.f_code.co_names else ""
        step = step.tb_next
    if isinstance(error, ModuleNotFoundError) and error.name:
        lack, target = "module", error.name
    elif isinstance(error, EOFError) and "reading a line" in str(error):
        lack = "input"
    report("raised", line, type(error).__name__, error, lack, target)


# Drawing settles a figure's layout, and so could change what the code saves next. A child draws.
def keep_picture(manager: "Any") -> None:
    child = os.fork()
    if child:
        os.waitpid(child, 0)
        return
    try:
        from hashlib import sha256
        from io import BytesIO
        picture = BytesIO()
        manager.canvas.figure.savefig(picture, format="png")
        name = sha256(picture.getvalue()).hexdigest()
        with open(f"{HERE}/{name}", "xb") as file:
            file.write(picture.getvalue())
        report("picture", name)
    finally:
        os._exit(0)


def tell(event: str, args: "tuple[Any, ...]", frame: "Any") -> None:
    if event == "exec":
        if args[0].co_filename.endswith("/matplotlib/pyplot.py"):
            __import__("matplotlib.backend_bases")
            bases: "Any" = sys.modules["matplotlib.backend_bases"]
            bases.FigureManagerBase.show = keep_picture
        return
    if event == "sys.excepthook":
        return report_failure(args[2])
    if frame.f_code.co_filename.startswith("<frozen importlib"):
        return
    script = MAIN.get("__file__")
    while frame and frame.f_code.co_filename != script:
        frame = frame.f_back
    line, name = frame.f_lineno if frame else 0, ""
    if event in FILES and not isinstance(args[0], int):
        name = os.fsdecode(args[event == "os.symlink"] or ".").rstrip("/").rpartition("/")[2]
    if name and event in ("os.listdir", "os.scandir"):
        if os.path.abspath(os.fsdecode(args[0] or ".")) == sys.path[0] != START:
            report("lists", line, sys.path[0])
    report("starts" if event in PROGRAMS else "at", line, name)


def audit(event: str, args: "tuple[Any, ...]") -> None:
    if event in EVENTS:
        try:
            tell(event, args, get_frame().f_back)
        except RecursionError:  # Python 3.8 aborts if the stack grows on after this is swallowed
            raise
        except Exception:
            pass


def step_aside() -> None:
    given = os.environ.pop("PYTHONPATH").partition(":")
    if given[1]:
        os.environ["PYTHONPATH"] = given[2]
    sys.path.remove(HERE)
    sys.path_importer_cache.pop(HERE, None)
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        pass
    finally:
        sys.modules.setdefault(__name__, this)


# As at a terminal, so that a long run shows its output as it goes.
sys.stdout.reconfigure(line_buffering=True)  # type: ignore[attr-defined]
for folder in sys.path:
    report("library", folder)
report("start", "%d.%d.%d" % sys.version_info[:3])
sys.addaudithook(audit)
step_aside()
