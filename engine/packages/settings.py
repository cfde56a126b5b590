# Reads the user's settings for uv and pip, outside any cage, and says how to install with them from
# inside one. settings.c gives the question and takes the answer, both as JSON. Only the settings
# that are listed here pass, and no credential does: each becomes a placeholder. It runs on 3.8.
import configparser
import glob
import html
import importlib
import json
import netrc
import os
import re
import shutil
import site
import subprocess
import sys
import sysconfig
from typing import Any, Dict, List, Optional, Tuple
from urllib.parse import quote, unquote, urljoin, urlsplit

Settings = Dict[str, List[str]]

PLACES = "index-url extra-index-url find-links no-index offline".split()
SWITCHES = "no-index offline no-build pre prefer-binary".split()
PASSED = {"pip": "only-binary no-binary trusted-host pre prefer-binary uploaded-prior-to timeout",
          "uv": "only-binary no-binary no-build index-strategy resolution prerelease exclude-newer"}
ARCHIVE = re.compile(r".+-\d.*\.(whl|tar\.gz|tar\.bz2|tgz|zip)(\.metadata)?$")
MOST_PAGES = 5000

asked = json.load(sys.stdin)
answer: Dict[str, Any] = {"hosts": [], "tokens": [], "readable": [], "hidden": []}


def find_pip() -> Optional[str]:
    folders = [*sys.path, site.getusersitepackages()]
    program = shutil.which("pip3") or shutil.which("pip")
    if program:
        folders += glob.glob(os.path.dirname(os.path.realpath(program)) + "/../lib/*/site-packages")
    for wheels in sysconfig.get_path("stdlib") + "/ensurepip/_bundled", "/usr/share/python-wheels":
        folders += glob.glob(wheels + "/pip-*.whl")
    return next((os.path.realpath(each) for each in folders
                 if each.endswith(".whl") or os.path.exists(each + "/pip/__main__.py")), None)


def find_uv() -> Optional[str]:
    program = shutil.which("uv")
    return program and os.path.realpath(program)


def from_pip(module: str) -> Any:
    if not programs["pip"]:
        raise ImportError
    sys.path.append(programs["pip"])
    return importlib.import_module(module)


def is_on(value: str) -> bool:
    return value.lower() in ("1", "true", "yes", "on", "y", "t")


def read_pip() -> Settings:
    found: Dict[str, str] = {}
    parser = configparser.RawConfigParser(strict=False)
    for path in asked["pip"]:
        try:
            parser.read(path)
        except (configparser.Error, UnicodeError):
            sys.exit(f"{path} is not a pip.conf that can be read; mend it")
    for section in filter(parser.has_section, ("global", "install")):
        found.update((key.replace("_", "-").lstrip("-"), value)
                     for key, value in parser.items(section))
    found.update((name[4:].lower().replace("_", "-"), value)
                 for name, value in os.environ.items() if name.startswith("PIP_") and value)
    found.setdefault("timeout", found.get("default-timeout", ""))
    return {key: value.split() for key, value in found.items()
            if value and (key not in SWITCHES or is_on(value))}


def read_toml(path: str) -> Dict[str, Any]:
    try:
        toml = importlib.import_module("tomllib") if sys.version_info >= (3, 11) else from_pip(
            "pip._vendor.tomli")
        with open(path) as file:
            return dict(toml.loads(file.read()))
    except ImportError:
        sys.exit(f"reading {path} takes Python 3.11, or pip; install one")
    except (OSError, ValueError):
        sys.exit(f"{path} is not a uv.toml that can be read; mend it")


def uv_index(name: str, url: str) -> str:
    prefix = "UV_INDEX_" + re.sub(r"\W", "_", name).upper()
    login = [quote(os.environ.get(prefix + part, ""), "") for part in ("_USERNAME", "_PASSWORD")]
    return re.sub("://([^/@]*@)?", f"://{':'.join(login)}@", url, count=1) if any(login) else url


# What counts most comes first.
def read_uv() -> Settings:
    found: Settings = {}
    variables = {"default-index": "index-url", "index": "extra-index-url"}
    for name in [*variables, *PLACES, *PASSED["uv"].split()]:
        value = os.environ.get("UV_" + name.upper().replace("-", "_"), "")
        words = value.split("," if name == "find-links" else None if name in variables or
                            name in PLACES else "\n")
        for word in filter(None, words):
            named = re.fullmatch(r"([\w.-]+)=(.+)", word) if name in variables else None
            if (name not in SWITCHES or is_on(word)) and name != "no-binary":
                found.setdefault(variables.get(name, name), []).append(
                    uv_index(*named.groups()) if named else word)
    for path in filter(os.path.exists, asked["uv"]):
        table = read_toml(path)
        entries = [*table.get("pip", {}).items()]
        entries += [("find-links" if index.get("format") == "flat" else
                     "index-url" if index.get("default") else "extra-index-url",
                     uv_index(index.get("name", ""), index["url"]))
                    for index in table.get("index", []) if not index.get("explicit")]
        for key, value in entries + [*table.items()]:
            for each in value if isinstance(value, list) else [value]:
                if key in PLACES and isinstance(each, str) and "://" not in each:
                    each = os.path.join(os.path.dirname(path), os.path.expanduser(each))
                if isinstance(each, str) or (each is True and key in SWITCHES):
                    found.setdefault(key, []).append(str(each))
    single = "index-url index-strategy resolution prerelease exclude-newer".split()
    return {key: values[:1] if key in single else values for key, values in found.items()}


def open_archive(path: str) -> None:
    if ARCHIVE.match(os.path.basename(os.path.realpath(path))):
        answer["readable"].append(path)


def open_links(page: str) -> None:
    with open(page, errors="replace") as file:
        for link in re.findall(r"""href=["']?([^"'#> ]+)""", file.read()):
            target = urlsplit(urljoin("file://" + quote(page), html.unescape(link)))
            if target.scheme == "file":
                open_archive(unquote(target.path))


# A folder of links may be the user's downloads, of which only the packages are opened.
def local(path: str, is_flat: bool) -> str:
    path = os.path.realpath(os.path.expanduser(path))
    if not os.path.exists(path):
        return "file://" + quote(path)
    answer["readable"].append(path)
    is_folder = os.path.isdir(path)
    pages = [] if is_folder or ARCHIVE.match(path) else [path]
    for name in sorted(os.listdir(path)) if is_folder else []:
        entry = os.path.join(path, name)
        if not is_flat and os.path.isfile(entry + "/index.html"):
            pages.append(entry + "/index.html")
        elif name.endswith((".html", ".htm")) and os.path.isfile(entry):
            pages.append(entry)
        elif not ARCHIVE.match(name):
            answer["hidden"] += [] if os.path.islink(entry) else [entry]
        elif os.path.islink(entry):
            open_archive(entry)
    for page in pages[:MOST_PAGES]:
        open_links(page)
    return "file://" + quote(path)


def saved_login(host: str) -> Tuple[str, str]:
    try:
        entry = netrc.netrc(os.environ.get("NETRC") or os.path.expanduser("~/.netrc"))
        user, _, password = entry.authenticators(host) or ("", "", "")
    except (OSError, netrc.NetrcParseError):
        return "", ""
    return user, password or ""


def remote(url: str) -> str:
    parts = urlsplit(url)
    place = parts.netloc.rpartition("@")[2]
    host = place if parts.port else f"{place}:{443 if parts.scheme == 'https' else 80}"
    answer["hosts"].append(host)
    user, password = unquote(parts.username or ""), unquote(parts.password or "")
    if not password:
        saved = saved_login(parts.hostname or "")
        user, password = saved if saved[1] and user in ("", saved[0]) else (user, "")
    if not user and not password:
        return url
    placeholder = asked["placeholder"] + str(len(answer["tokens"])).zfill(3)
    answer["tokens"].append([password or user, placeholder, host])
    login = f"{quote(user, '')}:{placeholder}" if password else placeholder
    return parts._replace(netloc=f"{login}@{place}").geturl()


def place(key: str, value: str) -> str:
    if re.match("https?://", value):
        return remote(value)
    return local(unquote(urlsplit(value).path) if value.startswith("file:") else value,
                 key == "find-links")


# The usual index keeps its files at a second host, which only pip can name.
def add_usual_hosts(settings: Settings) -> None:
    try:
        usual = from_pip("pip._internal.models.index").PyPI
    except ImportError:
        if "index-url" not in settings:
            shown = subprocess.run([str(programs["uv"]), "pip", "install", "--help"],
                                   capture_output=True, text=True).stdout
            settings["index-url"] = re.findall(r"<(https://[^>]+)>", shown)[:1]
        return
    settings.setdefault("index-url", [usual.simple_url])
    urls = settings["index-url"] + settings.get("extra-index-url", [])
    if any(url.rstrip("/") == usual.simple_url for url in urls):
        answer["hosts"].append(usual.file_storage_domain)


# The tool that is told where to look comes first, so that no private name is asked of the public.
def choose(settings: Dict[str, Settings]) -> Tuple[str, str]:
    owner = max(("uv", "pip"), key=lambda tool: (any(key in settings[tool] for key in PLACES),
                                                 bool(programs[tool])))
    for tool in owner, "uv", "pip":
        if programs[tool]:
            return owner, tool
    sys.exit("there is neither uv on PATH nor pip for this Python; install one")


def main() -> None:
    both = {"uv": read_uv(), "pip": read_pip()}
    owner, tool = choose(both)
    settings = both[owner]
    if settings.pop("offline", None) or "no-index" in settings:
        indexes = [settings.pop(key, []) for key in ("index-url", "extra-index-url")]
        folders = [url for url in sum(indexes, []) if not url.startswith("http")]
        if folders and "no-index" not in settings:
            settings.update({"index-url": folders[:1], "extra-index-url": folders[1:]})
        else:
            settings["no-index"] = [""]
    else:
        add_usual_hosts(settings)
    if tool == "uv":
        argv = [programs["uv"], "pip", "install", "--no-config", "--no-python-downloads",
                "--compile-bytecode", "--link-mode=copy", "--python", sys.executable]
        answer["readable"].append(programs["uv"])
    else:
        argv = [sys.executable, "-I", "-B", f"{programs['pip']}/pip", "install", "--no-input",
                "--disable-pip-version-check", "--no-warn-conflicts"]
        answer["readable"].append(programs["pip"])
    for key in PLACES + (PASSED[tool].split() if tool == owner else []):
        values = settings.get(key, [])
        argv += ["--" + key] * bool(values) if key in SWITCHES else [
            f"--{key}={place(key, value) if key in PLACES else value}" for value in values]
    json.dump(dict(answer, tool=tool, argv=argv, authority=both["pip"].get("cert", [""])[0]),
              sys.stdout)


programs = {"uv": find_uv(), "pip": find_pip()}
try:
    main()
except (OSError, ValueError, TypeError, AttributeError, KeyError) as fault:
    # Its own words may quote a password.
    sys.exit(f"the settings of uv or pip cannot be used ({type(fault).__name__}); check them")
