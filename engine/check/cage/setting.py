# What boot.py needs only for a project, for pytest or for the scan's doubts, and so does not read
# at every check. Like it, this runs inside the cage, on Python 3.8 too, and no wall rests on it.
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator

# In the order in which pytest tries them, each with the text that makes it pytest's.
CONFIGURATIONS = {"pytest.toml": b"", ".pytest.toml": b"", "pytest.ini": b"", ".pytest.ini": b"",
                  "pyproject.toml": b"[tool.pytest", "tox.ini": b"[pytest]",
                  "setup.cfg": b"[tool:pytest]"}


class Layout:
    def __init__(self, project: str, work: str) -> None:
        self.project, self.work = project, work
        self.prefixes = tuple(os.path.realpath(prefix) + lib
                              for prefix in (sys.prefix, sys.base_prefix)
                              for lib in ("/lib/python", "/lib64/python"))
        # An editable install puts the project itself among the libraries.
        paths = {path: self.in_cage(os.path.realpath(path)) for path in sys.path if path}
        ours = {path: real for path, real in paths.items() if (real + "/").startswith(work + "/")}
        self.libraries = tuple(path + "/" for path in paths if path not in ours)
        sys.path[:] = [ours.get(path, path) for path in paths]

    def in_cage(self, path: "Any") -> "Any":
        if (isinstance(path, str) and (path + "/").startswith(self.project + "/")
                and not path.startswith(self.prefixes)):
            return self.work + path[len(self.project):]
        return path

    def is_own(self, file: str) -> bool:
        return file[:1] != "<" and not file.startswith(self.libraries)

    def name_of(self, file: str) -> str:
        name: str = self.in_cage(os.path.normpath(file))
        return name[len(self.work) + 1:] if name.startswith(self.work + "/") else name

    # The project's files are links here. Resolving one must not lead out of the working folder, or
    # what is then written beside it would be aimed at the real project.
    def keep_paths_inside(self) -> None:
        resolve = os.path.realpath

        def realpath(*args: "Any", **options: "Any") -> "Any":
            return self.in_cage(resolve(*args, **options))

        setattr(os.path, "realpath", realpath)
        if sys.version_info < (3, 10):  # where pathlib has a resolver of its own
            flavour = __import__("pathlib")._posix_flavour
            walk = flavour.resolve
            flavour.resolve = lambda path, strict=False: self.in_cage(walk(path, strict))

    # The folder that the script's top package lies in, or its own if it is in no package.
    def find_base(self, folder: str, source: bytes) -> str:
        lines = (line.lstrip()[5:] for line in source.splitlines()
                 if line.lstrip().startswith(b"from ."))
        level = max((len(line) - len(line.lstrip(b".")) for line in lines), default=0)
        base = folder
        while base != self.work and os.path.isfile(base + "/__init__.py"):
            base, level = os.path.dirname(base), level - 1
        # Relative imports that reach further mean a namespace package.
        while level > 0 and base not in (self.work, self.work + "/src"):
            base = os.path.dirname(base)
        return base

    # Returns the script's package.
    def enter(self, script: str, source: bytes) -> str:
        folder = os.path.dirname(script)
        base = self.find_base(folder, source)
        first = [path for path in (base, self.work, self.work + "/src") if os.path.isdir(path)]
        # A package's folder comes last, since it may hold a types.py or a json.py.
        sys.path[:] = dict.fromkeys([*first, *sys.path, folder])
        self.keep_paths_inside()
        return folder[len(base) + 1:].replace("/", ".")


# Left to itself, pytest would look on above the working folder.
def configuration(script: str, work: str) -> "list[str]":
    folder = script
    while folder != work:
        folder = os.path.dirname(folder)
        for name, mark in CONFIGURATIONS.items():
            path = os.path.join(folder, name)
            if os.path.isfile(path):
                with open(path, "rb") as file:
                    if mark in file.read():
                        return ["-c", path, "--rootdir", folder]
    return ["-c", os.devnull, "--rootdir", work]


def run_tests(pytest: "Any", script: str, work: str, report: "Callable[..., bool]",
              report_failure: "Callable[[BaseException], None]",
              line_of: "Callable[[BaseException], int]") -> int:
    outcomes: "dict[str, str]" = {}
    errors: "dict[str, BaseException]" = {}
    failures: "dict[str, Any]" = {}

    class Plugin:
        # Workers are programs, which cannot start, and coverage would rewrite the project's files.
        def pytest_load_initial_conftests(self, early_config: "Any",
                                          args: "list[str]") -> "Iterator[None]":
            for plugin, option in (("xdist", "-n0"), ("pytest_cov", "--no-cov")):
                if early_config.pluginmanager.hasplugin(plugin):
                    args.append(option)
            early_config.known_args_namespace.no_cov = True  # which were read before this
            yield

        # Or pytest probes everything beside the script and its folders, a .env too.
        def pytest_ignore_collect(self, collection_path: "Any") -> bool:
            return not (script + "/").startswith(f"{collection_path}/")

        def pytest_runtest_logreport(self, report: "Any") -> None:
            if report.failed:
                failures.setdefault(report.nodeid, report)
            elif report.when == "call" or report.skipped:
                outcomes[report.nodeid] = report.outcome

        def pytest_exception_interact(self, node: "Any", call: "Any") -> None:
            error = call.excinfo.value
            if call.when == "collect":
                report_failure(error.__cause__ or error)
            errors.setdefault(node.nodeid, error)

        def pytest_runtest_logfinish(self, nodeid: str) -> None:
            failed, error = failures.get(nodeid), errors.pop(nodeid, None)
            if not failed:
                report("test", outcomes.get(nodeid, "skipped"))
                return
            said = f"{type(error).__name__}: {error}" if error else failed.longreprtext
            line = (line_of(error) if error else 0) or (failed.location[1] or 0) + 1
            report("test", "failed", line, nodeid.partition("::")[2], said.partition("\n")[0])

        def pytest_collection_finish(self, session: "Any") -> None:
            report("collected", len(session.items))

    pytest.hookimpl(hookwrapper=True)(Plugin.pytest_load_initial_conftests)
    pytest.hookimpl(tryfirst=True)(Plugin.pytest_ignore_collect)
    cache = os.environ["XDG_CACHE_HOME"] + "/pytest"
    options = [*configuration(script, work), "--confcutdir", work, "-o", "cache_dir=" + cache]
    return int(pytest.main([*options, "-q", "--tb=short", script, *sys.argv[1:]], [Plugin()]))


# Reports each doubted line once all of its calls and lookups are reached. Tracing would slow the
# whole run and miss half a line, so each gets a mark instead: a call that gives an empty dict.
def watch_lines(doubts: str, script: str, work: str, report: "Callable[..., bool]") -> None:
    ast, builtins = __import__("_ast"), sys.modules["builtins"]
    plain = builtins.compile
    files: "dict[str, dict[int, list[int]]]" = {}
    # For each mark, its line's doubts and the marks of that line that are still to be reached.
    marks: "list[tuple[list[int], set[int]]]" = []
    for index, doubt in enumerate(doubts.split("\x1f")[:-1]):
        line, _, name = doubt.partition(":")
        lines = files.setdefault(os.path.join(work, name) if name else script, {})
        lines.setdefault(int(line), []).append(index)

    def reached(number: int) -> "dict[str, Any]":
        indexes, waiting = marks[number]
        waiting.discard(number)
        while indexes and not waiting:
            report("reached", indexes.pop())
        return {}

    def mark(node: "Any", line: "tuple[list[int], set[int]]") -> "Any":
        at = {key: getattr(node, key) for key in node._attributes}
        call = ast.Call(ast.Name("<reached>", ast.Load(), **at), [ast.Constant(len(marks), **at)],
                        [], **at)
        line[1].add(len(marks))
        marks.append(line)
        if not isinstance(node, ast.Call):
            return ast.BoolOp(ast.Or(), [call, node], **at)
        node.keywords.append(ast.keyword(None, call, **at))  # after its arguments, which may raise
        return node

    def mark_all(tree: "Any", doubted: "dict[int, list[int]]") -> "Any":
        lines: "dict[int, Any]" = {line: (indexes[:], set()) for line, indexes in doubted.items()}
        nodes = [tree]
        for node in nodes:
            nodes += [child for field, value in vars(node).items()
                      if field not in ("annotation", "returns")
                      for child in (value if isinstance(value, list) else [value])
                      if isinstance(child, ast.AST)]
        for node in nodes:
            if isinstance(node, ast.Call) and node.lineno in lines:
                mark(node, lines[node.lineno])
            elif isinstance(node, ast.Subscript) and node.lineno in lines:
                node.value = mark(node.value, lines[node.lineno])
            elif isinstance(node, ast.Compare) and node.lineno in lines:  # name in os.environ
                node.left = mark(node.left, lines[node.lineno])
            for at, decorator in enumerate(getattr(node, "decorator_list", ())):
                if decorator.lineno in lines:
                    node.decorator_list[at] = mark(decorator, lines[decorator.lineno])
        return tree

    # boot.py, the import system and pytest all come through here.
    def compile(source: "Any", filename: "Any", mode: str, flags: int = 0, *args: "Any",
                **options: "Any") -> "Any":
        if str(filename) in files and isinstance(source, (str, bytes)):
            tree = plain(source, filename, mode, flags | ast.PyCF_ONLY_AST, *args, **options)
            source = mark_all(tree, files[str(filename)])
            if flags & ast.PyCF_ONLY_AST:
                return source
        return plain(source, filename, mode, flags, *args, **options)

    vars(builtins).update({"<reached>": reached, "compile": compile})
