"""Packages and indexes that tests make for themselves."""

import io
import tarfile
import zipfile

# A build backend that needs nothing from an index. It copies the wheel that lies beside it.
BACKEND = """
import glob, shutil
def build_wheel(folder, config_settings=None, metadata_directory=None):
    name = glob.glob("*.whl")[0]
    shutil.copy(name, folder)
    return name
"""


def wheel(name, version="1.0", needs=(), files=None):
    """Its file's name and bytes. Its module has VERSION, and a program of its name prints that."""
    info = f"{name}-{version}.dist-info"
    files = {f"{name}/__init__.py": f"VERSION = '{version}'\ndef main(): print(VERSION)\n",
             f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
                                 + "".join(f"Requires-Dist: {each}\n" for each in needs),
             f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
             f"{info}/entry_points.txt": f"[console_scripts]\n{name} = {name}:main\n",
             **(files or {})}
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return f"{name}-{version}-py3-none-any.whl", packed.getvalue()


def source(name, build_code):
    """The same for a package whose build runs this code."""
    files = dict([wheel(name)]) | {
        "backend.py": (build_code + BACKEND).encode(),
        "PKG-INFO": f"Metadata-Version: 2.2\nName: {name}\nVersion: 1.0\n".encode(),
        "pyproject.toml":
        b'[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for path, content in files.items():
            entry = tarfile.TarInfo(f"{name}-1.0/{path}")
            entry.size, entry.mtime = len(content), 1700000000
            archive.addfile(entry, io.BytesIO(content))
    return f"{name}-1.0.tar.gz", packed.getvalue()


def serve(server, package, files=None, login=None):
    """Lists it under /simple. Its file may be at another server, and both may want a login."""
    name, content = package
    files = files or server

    def answering(body, kind):
        return lambda h: (h.answer(body, Content_Type=kind)
                          if login in (None, h.headers["Authorization"]) else h.answer(b"", 401))
    page = f'<a href="{files.url}/files/{name}">{name}</a>'.encode()
    server.routes[f"/simple/{name.partition('-')[0]}/"] = answering(page, "text/html")
    files.routes[f"/files/{name}"] = answering(content, "application/octet-stream")
