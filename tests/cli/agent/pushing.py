"""What the tests of an agent's git share."""

import base64
import json
import subprocess

TOKEN = "gh" + "p_" + "R8mK2xQv7LnT4wYc9HdZ3bJs6FgA1eUo5PiN"
OTHER_TOKEN = "gh" + "p_" + "Zt5Wq8NcV2hLx7KdM4rYb9GsJ3fEa6UoP1iC"
HELPERS = """
save() { mkdir -p "$(dirname "$1")"; cat >"$1"; git add -A; git commit -qm "${2:-edit}"; }
refused() { if git push "$@" 2>&1; then echo "WENT THROUGH: $*"; exit 9; fi; echo ==; }
"""


def inside(agent, script, **options):
    """Runs the script in the cage, and gives all that it printed."""
    done = agent.shell(HELPERS + script, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def git(world, folder, *words):
    done = subprocess.run(["git", "-C", folder, *map(str, words)], capture_output=True, text=True,
                          check=False, **world.as_user())
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def upstream(agent, *words):
    return git(agent.world, agent.upstream, *words)


def refs(agent):
    return upstream(agent, "for-each-ref", "--format=%(refname)").split()


def default(agent):
    return upstream(agent, "symbolic-ref", "--short", "HEAD")


def publish(agent, files, branch=None):
    """Commits as the user, and pushes."""
    world = agent.world
    for name, content in files.items():
        world.write(name, content)
    git(world, world.work, "add", "-A")
    git(world, world.work, "-c", "user.name=U", "-c", "user.email=u@example.com", "commit", "-qm",
        "by the user")
    git(world, world.work, "push", "-q", "--no-verify", "origin",
        f"HEAD:refs/heads/{branch or default(agent)}")


def program(world, path, script):
    path = world.write(path, "#!/bin/sh\n" + script + "\n")
    path.chmod(0o755)
    return path


def listed(world, *words):
    done = world.run("agent", "list", "--json", *words)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def kept(world):
    """Every byte under the data folder."""
    return b"".join(path.read_bytes() for path in world.db.parent.rglob("*")
                    if not path.is_symlink() and path.is_file())


def serve_git(agent, server, password):
    def answer(handler):
        if handler.headers["Authorization"] != "Basic " + base64.b64encode(
                b"dev:" + password.encode()).decode():
            return handler.answer(b"", 401, WWW_Authenticate='Basic realm="git"')
        path, _, query = handler.path.partition("?")
        options = agent.world.as_user()
        options["env"] = {
            **options["env"], "GIT_PROJECT_ROOT": str(agent.world.root), "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path, "QUERY_STRING": query, "REQUEST_METHOD": handler.command,
            "REMOTE_USER": "dev", "CONTENT_TYPE": handler.headers.get("Content-Type", "")}
        head, _, body = subprocess.run(["git", "http-backend"], input=handler.body, check=True,
                                       capture_output=True, **options).stdout.partition(b"\r\n\r\n")
        return handler.answer(body, Content_Type=head.decode().rpartition("Content-Type: ")[2])

    for path in ("info/refs", "git-upload-pack", "git-receive-pack"):
        server.routes["/upstream.git/" + path] = answer
