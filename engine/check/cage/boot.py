# Runs the snippet as __main__ inside the cage, and tells the witness what only Python knows: line
# numbers, environment reads, functions entered and the exception. A report is an access() of a
# reserved path, which arrives in order with the thread's own calls; reports.c reads them. The
# snippet can forge or silence all of this, so no wall rests on it.
#
# It imports only what Python itself loads at every start, and must run on Python 3.8. launch.c
# loads it under -S, and calls run(). What needs no code comes before take_order(), where a cage
# that was started ahead waits.
import _imp
import _signal  # type: ignore[import]
import atexit
import marshal
import sys

sys.path[:] = filter(None, sys.path)  # before 3.11 it begins with the snippet's folder

import os  # noqa: E402
import site  # noqa: E402

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any, Callable, Optional

WORK, LEADER = os.getcwd(), os.getpid()
ROOT = os.path.dirname(WORK) + "/"
LIBRARIES: "tuple[str, ...]" = ("/",)  # until site has made the import path


# The import system asks about the same folders and files again and again, and each time waits for
# the witness. Nothing in the cage can change a library, so the first answer stands.
def remember_libraries() -> None:
    importer: "Any" = sys.modules["_frozen_importlib_external"]
    stat = importer._path_stat
    known: "dict[str, Any]" = {}

    def stat_once(path: "Any") -> "Any":
        if type(path) is not str or path.startswith(ROOT) or not (path + "/").startswith(LIBRARIES):
            return stat(path)
        if path not in known:
            known[path] = stat(path)
        return known[path]

    importer._path_stat = stat_once


remember_libraries()
site.main()

# What take_order() sets.
SCRIPT = PYTEST = DOUBTS = ""
ZONEINFO: "tuple[str, ...]" = ()
setting: "dict[str, Any]" = {}
layout: "Any" = None

IMPORTER = ("<frozen importlib", "<frozen zipimport")
ZONES = "/usr/share/zoneinfo/"
GIVEN, TEMP = set(os.environ), os.environ.get("TMPDIR")
ALLOW_AWAIT, IS_COROUTINE = 0x2000, 0x80
access, get_frame = os.access, sys._getframe
plain_names: "set[object]" = set()
functions: "list[CodeType]" = []
indexes: "dict[int, int]" = {}
lines: "list[bytes]" = []
compiling = False
last_import: "tuple[Any, ...]" = (None,)

# Audit events that lead to a system call, and which kind; "" means the file that it names.
SUBJECTS = dict.fromkeys(
    "open import sqlite3.connect os.listdir os.scandir os.mkdir os.remove os.rmdir os.rename "
    "os.link os.truncate os.chmod os.chown os.utime os.setxattr os.removexattr".split(), "")
SUBJECTS.update(dict.fromkeys(
    "socket.connect socket.bind socket.sendto socket.sendmsg".split(), "/network"))
SUBJECTS.update(dict.fromkeys(
    "subprocess.Popen os.system os.exec os.posix_spawn os.fork os.forkpty os.kill "
    "os.killpg".split(), "/process"))
SUBJECTS.update(dict.fromkeys(
    "socket.getaddrinfo socket.gethostbyname socket.gethostbyaddr".split(), "/name"))
SUBJECTS.update({"builtins.input": "/stdin", "ctypes.dlsym": "/native", "exec": "/code"})


def report(*fields: object) -> bool:
    text = "\x1f".join([str(field)[:900].replace("\x1f", " ") for field in fields])
    return access(b"/.cagecheck/" + text.replace("\0", " ").encode(errors="backslashreplace"), 0)


# The snippet's line, and who stands between it and this frame, innermost first: libraries by name,
# "import" for the import system, "loading" for a library's top level, and "own" for its own code.
# A project's modules are its own code, and the innermost follows the line, as 3:12:pkg/util.py.
def locate(frame: "Optional[FrameType]") -> "tuple[str, str]":
    line, site, callers = climb(frame, True)
    return f"{line}{site}", " ".join(callers)


def climb(frame: "Optional[FrameType]", recall: bool) -> "tuple[int, str, dict[str, None]]":
    global last_import
    callers: "dict[str, None]" = {}
    site, boot = "", globals()
    while frame and frame.f_globals is not boot:
        code = frame.f_code
        file = code.co_filename
        if file == SCRIPT:
            return frame.f_lineno, site, callers
        name = str(frame.f_globals.get("__name__")).partition(".")[0]
        if file.startswith(IMPORTER):
            name = "import"
        elif layout and layout.is_own(file):
            name, site = "own", site or f":{frame.f_lineno}:{layout.name_of(file)}"
        elif file.startswith(ROOT) or name == "__main__":
            name = "own"
        frame = frame.f_back
        if "own" in callers:
            continue
        callers[name] = None
        if code.co_name != "<module>" or name == "own" or file[:1] != "/":
            continue
        callers["loading"] = None
        # What imported a library stands still while it loads, and pytz opens 600 files meanwhile.
        if recall and frame and frame.f_code.co_filename.startswith(IMPORTER):
            known = last_import
            if known[0] is not code:
                known = last_import = code, *climb(frame, False)
            return known[1], site or known[2], {**callers, **known[3]}
    return 0, site, callers


class Compiled(BaseException):
    pass


def audit(event: str, args: "tuple[Any, ...]") -> None:
    if event not in SUBJECTS:
        return
    try:
        subject = SUBJECTS[event]
        if subject == "/code" and compiling and get_frame(1).f_globals is globals():
            raise Compiled(args[0])
        if subject == "/code":  # pytest compiles the script anew, and so does an import of it
            if args[0].co_filename == SCRIPT and os.getpid() == LEADER:
                watch_functions(args[0])
            return
        if not subject:
            path = args[event == "import"]
            if path is None or isinstance(path, int):
                return
            path = os.fsdecode(path).rstrip("/") + "/"
            # The import system's own reading is most of all calls, and needs no line. Nor does
            # zoneinfo's, which opens every zone when it is asked for their names.
            reader = IMPORTER if path.startswith(LIBRARIES) else path.startswith(ZONES) and ZONEINFO
            if reader and ".." not in path and get_frame(1).f_code.co_filename.startswith(reader):
                return
            subject = path[:-1].rpartition("/")[2]
        line, callers = locate(get_frame(1))
        if subject != "/name":
            report("at", line, callers, subject)
        elif args[0]:
            report("resolve", line, callers, os.fsdecode(args[0]), args[1:] and args[1] or "")
    except RecursionError:  # Python 3.8 aborts if the stack grows on after this is swallowed
        raise
    except Exception:
        pass


# monkeypatch.setenv looks a variable up only to put it back.
def is_patching() -> bool:
    frame = get_frame(2).f_back
    return bool(frame and frame.f_globals.get("__name__") == "_pytest.monkeypatch")


# urlopen goes through all variables for its proxies. That is taking the whole, which has its own
# report, and no use of each name.
def is_listing() -> bool:
    frame = get_frame(2)
    return (frame.f_code.co_name in ("__iter__", "copy")
            and frame.f_globals.get("__name__") in ("collections.abc", "os"))


# A statement such as os.environ.setdefault(name, "x") takes nothing from the variable. After it the
# caller's value would stay, so the variable does not become the snippet's own.
def is_discarded(name: str) -> bool:
    frame = get_frame(2)
    if frame.f_code.co_name == "__contains__":
        frame = frame.f_back or frame
    caller = frame.f_back
    if not caller or frame.f_code.co_name not in ("setdefault", "pop"):
        return False
    if frame.f_globals.get("__name__") not in ("collections.abc", "os"):
        return False
    if frame.f_code.co_name == "setdefault":
        GIVEN.add(name)
    following = caller.f_code.co_code[caller.f_lasti + 2:caller.f_lasti + 32:2].lstrip(b"\0")
    return bool(following[0] == __import__("opcode").opmap["POP_TOP"])


def watch_environment() -> None:
    environ: "Any" = type(os.environ)
    get = environ.__getitem__

    def get_one(self: "Any", key: "Any") -> "Any":
        if key not in plain_names and isinstance(key, (str, bytes)):
            name = os.fsdecode(key)
            # A variable that the snippet set is its own.
            if ((name in GIVEN or os.fsencode(key) not in self._data) and not is_patching()
                    and not is_listing()):
                if not is_discarded(name) and report("variable", *locate(get_frame(1)), name):
                    plain_names.add(key)
        return get(self, key)

    def get_all(method: "Callable[..., Any]") -> "Callable[..., Any]":
        def watched(self: "Any") -> "Any":
            report("environment", *locate(get_frame(1)))
            return method(self)
        return watched

    environ.__getitem__ = get_one
    environ.__iter__, environ.__repr__ = get_all(environ.__iter__), get_all(environ.__repr__)


# A signal can interrupt a call that waits for the witness, and Python does not retry them all.
# Repeating timers would make that likely, so their signals restart calls. Other signals must not,
# or alarm() could not end a wait.
def restart_under_timers() -> None:
    repeating: "set[int]" = set()
    set_handler, set_timer = _signal.signal, _signal.setitimer

    def signal(number: int, handler: "Any") -> "Any":
        before = set_handler(number, handler)
        if number in repeating:
            _signal.siginterrupt(number, False)
        return before

    def setitimer(which: int, seconds: float, interval: float = 0) -> "Any":
        if interval and which in (0, 1, 2):
            number = (_signal.SIGALRM, _signal.SIGVTALRM, _signal.SIGPROF)[which]
            repeating.add(number)
            _signal.siginterrupt(number, False)
        return set_timer(which, seconds, interval)

    _signal.signal, _signal.setitimer = signal, setitimer


# No program can start in the cage, so every start method of multiprocessing is made to fork. Left
# to choose a folder, it would try /tmp whenever the scratch folder's name is long.
def fork_workers(module: "Any") -> None:
    contexts = module._concrete_contexts
    fork = module._default_context._default_context = contexts["fork"]
    contexts.update(dict.fromkeys(contexts, fork))
    module.process.current_process()._config["tempdir"] = TEMP


# The tracker is a program that clears /dev/shm, where the cage leaves nothing.
def track_nothing(module: "Any") -> None:
    module.register = module.unregister = module.ensure_running = lambda *_: None


# sendmsg keeps its address in memory, so the cage never lets it through.
def send_plainly(module: "Any") -> None:
    module._HAS_SENDMSG = False


# An import hook that fits these modules of the standard library to the cage as they load.
class Adapter:
    changes = {"multiprocessing.context": fork_workers,
               "multiprocessing.resource_tracker": track_nothing,
               "asyncio.selector_events": send_plainly}

    @staticmethod
    def find_spec(name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        if name not in Adapter.changes or not path[0].startswith(LIBRARIES):
            return None
        spec = sys.modules["_frozen_importlib_external"].PathFinder.find_spec(name, path)
        load = spec.loader.exec_module

        def exec_module(module: "Any") -> None:
            load(module)
            Adapter.changes[name](module)

        spec.loader.exec_module = exec_module
        return spec


# Nothing is added to the code. Before 3.12 the witness reads the counter that the interpreter
# keeps in each code object (co_opcache_flag, or co_warmup in 3.11).
def announce_functions(code: "CodeType", prefix: str) -> None:
    for inner in code.co_consts:
        if type(inner) is not type(code):
            continue
        name, line = inner.co_name, inner.co_firstlineno
        start = b"".join(lines[line - 1:line]).lstrip()
        if name[0] == "<" or name == "__annotate__":
            announce_functions(inner, prefix)
            continue
        if inner.co_flags & 2 and start.startswith((b"def", b"async", b"@")):
            counter = 0
            if sys.version_info < (3, 12):
                counter = id(inner) + (52 if sys.version_info >= (3, 11)
                                       else type(code).__basicsize__ - 8)
            indexes[id(inner)] = len(functions)
            functions.append(inner)
            report("function", line, prefix + name, counter)
        announce_functions(inner, prefix + name + ".")


def watch_functions(module: "CodeType") -> None:
    known, monitoring, tool = len(functions), getattr(sys, "monitoring", None), 4
    announce_functions(module, "")
    if not monitoring or not functions:
        return

    def entered(code: "CodeType", offset: int) -> "Any":
        report("entered", indexes[id(code)])
        return monitoring and monitoring.DISABLE

    if not known:
        monitoring.use_tool_id(tool, "cagecheck")
        monitoring.register_callback(tool, monitoring.events.PY_START, entered)
    for code in functions[known:]:
        monitoring.set_local_events(tool, code, monitoring.events.PY_START)


# The script's last line in the traceback, and the names that the code there uses.
def last_step(error: BaseException) -> "tuple[int, tuple[str, ...]]":
    line, names, step = 0, ("",), error.__traceback__
    while step:
        if step.tb_frame.f_code.co_filename == SCRIPT:
            line, names = step.tb_lineno, step.tb_frame.f_code.co_names  # type: ignore[assignment]
        step = step.tb_next
    return line, names


# What an exception says is the script's to choose, so these two go by where it was raised.
def raised_by_argparse(error: BaseException) -> bool:
    step = error.__traceback__
    while step:
        frame, step = step.tb_frame, step.tb_next
        if frame.f_globals.get("__name__") == "argparse" and "parse_known" in frame.f_code.co_name:
            return True
    return False


def raised_by_import(error: BaseException) -> bool:
    from opcode import opname
    step = error.__traceback__
    while step and step.tb_next:
        step = step.tb_next
    return step is not None and opname[step.tb_frame.f_code.co_code[step.tb_lasti]] == "IMPORT_NAME"


def report_failure(error: BaseException) -> None:
    line, names = last_step(error)
    lack, target = "", ""
    if isinstance(error, ModuleNotFoundError) and error.name:
        lack, target = "module", error.name
    elif isinstance(error, FileNotFoundError) and error.filename:
        lack, target = "file", error.filename
    elif isinstance(error, MemoryError):
        lack = "memory"
    elif isinstance(error, (IndexError, ValueError, SystemExit)) and "argv" in names:
        lack = "arguments"
    elif isinstance(error, SystemExit) and raised_by_argparse(error):
        lack = "arguments"
    elif type(error) is ImportError and not error.name and raised_by_import(error):
        lack = "package"
    report("raised", line, type(error).__name__, error, lack, target)


def prepare() -> "Any":
    main: "Any" = type(sys)("__main__")
    main.__dict__.update(__file__=None, __cached__=None, __builtins__=sys.modules["builtins"])
    sys.modules["__boot__"], sys.modules["__main__"] = sys.modules["__main__"], main
    sys.meta_path.insert(0, Adapter)
    for name, change in Adapter.changes.items():
        if name in sys.modules:  # a .pth file imported it
            change(sys.modules[name])
    os.cpu_count = lambda: 2
    os.sched_getaffinity = lambda pid: {0, 1}
    # Python ignores this signal, which would let a write past the limit fail in silence.
    _signal.signal(_signal.SIGXFSZ, _signal.SIG_DFL)
    restart_under_timers()
    watch_environment()
    atexit.register(report, "done")
    return main


# The witness answers once the code is there, and has then put the order on standard input.
def take_order() -> bytes:
    global SCRIPT, PYTEST, DOUBTS, LIBRARIES, ZONEINFO, layout
    report("ready")
    source, more, *words = marshal.loads(os.pread(0, os.lseek(0, 0, os.SEEK_END), 0))
    project, PYTEST, DOUBTS, *sys.argv[:] = map(os.fsdecode, words)
    SCRIPT = sys.argv[0]
    if more:
        exec(more if more[:1] == b"#" else marshal.loads(more), setting)
    layout = project and setting["Layout"](project, WORK)
    LIBRARIES = layout.libraries if layout else tuple(path + "/" for path in sys.path if path)
    ZONEINFO = tuple(path + "zoneinfo/" for path in LIBRARIES)
    for path in LIBRARIES:
        report("library", path)
    if DOUBTS:
        setting["watch_lines"](DOUBTS, SCRIPT, WORK, report)
    if not report("start", "%d.%d.%d" % sys.version_info[:3]):
        sys.exit("cannot take its standard input")
    return bytes(source)


def execute(code: "CodeType", source: bytes, main: "Any") -> None:
    # Before the import path leads anywhere else, so that it is the installed one.
    pytest = PYTEST and __import__("pytest")
    asyncio = code.co_flags & IS_COROUTINE and __import__("asyncio")
    if layout:
        main.__package__ = layout.enter(SCRIPT, source) or None
    else:
        sys.path.insert(0, WORK)
    if not pytest:
        running = eval(code, main.__dict__)
        if asyncio:
            asyncio.run(running)
        return
    watch_functions(code)
    sys.exit(setting["run_tests"](pytest, SCRIPT, WORK, report, report_failure,
                                  lambda error: last_step(error)[0]))


# compile() first builds every class of the ast module, a tenth of a short run. exec() does not, and
# the audit hook stops it once it has the code. Any error or warning is left for compile() to give.
def compile_script(source: bytes) -> "Any":
    global compiling
    filters = (sys.modules.get("warnings") or __import__("_warnings")).filters
    filters.insert(0, ("error", None, Warning, None, 0))
    compiling = True
    try:
        if len(source) < 50000 and not DOUBTS:
            exec(source, {})
    except Compiled as stop:
        getattr(_imp, "_fix_co_filename")(stop.args[0], SCRIPT)
        return stop.args[0]
    except Exception:
        pass
    finally:
        compiling = False
        del filters[0]
    awaits = source.endswith(b"\n# cagecheck: top-level await\n")  # as a notebook's cells may
    return compile(source, SCRIPT, "exec", ALLOW_AWAIT if awaits else 0, dont_inherit=True)


def run() -> None:
    main = prepare()
    source = take_order()
    main.__file__ = SCRIPT
    sys.addaudithook(audit)
    try:
        code = compile_script(source)
    except Exception as error:
        report("invalid", getattr(error, "lineno", 0) or 0, getattr(error, "msg", error))
        sys.excepthook(type(error), error.with_traceback(None), None)
        sys.exit(1)
    report("compiled")
    lines[:] = source.splitlines()
    try:
        execute(code, source, main)
    except SystemExit as leaving:
        if leaving.code:
            report_failure(leaving)
        raise
    except BaseException as error:
        report_failure(error)
        below = error.__traceback__
        while below and below.tb_frame.f_globals is globals():
            below = below.tb_next
        sys.excepthook(type(error), error.with_traceback(below), below)
        sys.exit(1)
