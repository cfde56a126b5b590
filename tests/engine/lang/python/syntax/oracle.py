"""CPython's view of each source on standard input, in the form that dump.c prints.

It runs under the interpreter being compared with, so it keeps to Python 3.8.
"""

import ast
import sys
import warnings

CONTEXTS = {ast.Load: "load", ast.Store: "store", ast.Del: "del"}
BINDS_BY_NAME = ("ExceptHandler", "MatchAs", "MatchStar")


def facts_of(node):
    kind = type(node).__name__
    if kind in ("Import", "ImportFrom"):
        module = "." * getattr(node, "level", 0) + (getattr(node, "module", "") or "")
        for alias in node.names:
            yield f"import {node.lineno} {module} {alias.name} {alias.asname or ''}"
    elif kind == "Call":
        name = getattr(node.func, "id", getattr(node.func, "attr", ""))
        yield f"call {node.lineno} {name} {len(node.args) + len(node.keywords)}"
    elif kind in ("FunctionDef", "AsyncFunctionDef", "ClassDef"):
        yield f"define {node.lineno} {node.name}"
    elif kind == "Name":
        yield f"{CONTEXTS[type(node.ctx)]} {node.id}"
    elif kind in BINDS_BY_NAME and node.name:
        yield f"store {node.name}"
    elif kind in ("MatchAs", "MatchStar"):
        yield "store _"
    elif kind == "MatchMapping" and node.rest:
        yield f"store {node.rest}"
    elif kind == "Constant":
        if type(node.value) is int and node.value < 2**63:
            yield f"integer {node.value}"
        elif isinstance(node.value, str):
            yield "text " + node.value.encode("utf-8", "surrogatepass").hex()
        elif isinstance(node.value, bytes):
            yield "text " + node.value.hex()


def view(source):
    try:
        waiting = [ast.parse(source.decode())]
    except (SyntaxError, ValueError, MemoryError, RecursionError) as error:
        return f"error {getattr(error, 'lineno', 0)} {str(error)!a}"
    facts = ["ok"]
    while waiting:
        node = waiting.pop()
        facts.extend(facts_of(node))
        joined = type(node).__name__ in ("JoinedStr", "TemplateStr")
        waiting.extend(child for child in ast.iter_child_nodes(node)
                       if not (joined and isinstance(child, ast.Constant)))
    return "\t".join(facts)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for header in sys.stdin.buffer:
        sys.stdout.buffer.write(view(sys.stdin.buffer.read(int(header))).encode() + b"\n")
