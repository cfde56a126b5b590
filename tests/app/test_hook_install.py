import json
import subprocess

import pytest

from hook_agent import BAD, EVENTS, refused

FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json",
         "gemini": ".gemini/settings.json", "cursor": ".cursor/hooks.json"}
OPTIONS = {"claude": {"onFailure": "block", "timeout": 60},
           "codex": {"onFailure": "block", "timeout": 60},
           "gemini": {"timeout": 60000}, "cursor": {"failClosed": True, "timeout": 60}}


def hook(world, *words):
    done = world.run("hook", *words)
    assert done.returncode == 0, done.stderr
    return done.stdout


def entries(path, name):
    listed = json.loads(path.read_text())["hooks"][EVENTS[name]]
    return listed if name == "cursor" else [each for group in listed for each in group["hooks"]]


@pytest.mark.parametrize("name", FILES)
def test_the_installed_command_works_and_fails_closed(world, strict_policy, name):
    path = world.home / FILES[name]
    assert "not in" in hook(world, "uninstall", name) and not path.parent.exists()
    hook(world, "install", name)
    assert "already" in hook(world, "install", name)
    [entry] = entries(path, name)
    assert OPTIONS[name].items() <= entry.items()
    call = {"tool_name": "Write", "tool_input": {"file_path": "a.py", "content": BAD}}
    refused(subprocess.run(["sh", "-c", entry["command"]], input=json.dumps(call), text=True,
                           capture_output=True, check=False, **world.as_user()), "BLOCKED")
    hook(world, "uninstall", name)
    assert "cagecheck" not in path.read_text()


@pytest.mark.parametrize("name", FILES)
def test_everything_else_is_kept(world, name):
    other = {"command": "echo cagecheck hook claude"}
    text = json.dumps({"z": 0.1, "version": 1, "a": "\u00e9", "hooks": {
        "Stop": [], EVENTS[name]: [other if name == "cursor" else {"hooks": [other]}]}, "m": []},
        indent=4, ensure_ascii=False) + "\n"
    real, path = world.write("dotfiles/agent.json", text), world.home / FILES[name]
    real.chmod(0o640)
    world.folder(path.parent)
    path.symlink_to(real)
    hook(world, "install", name)
    assert len(entries(real, name)) == 2
    hook(world, "uninstall", name)
    assert (real.read_text(), real.stat().st_mode & 0o777, path.is_symlink()) == (text, 0o640, True)


def test_installing_again_changes_the_policy_in_place(world):
    policy = world.write("my team.ini", "profile = project\n")
    path = world.write(world.home / FILES["cursor"], json.dumps({"hooks": {"preToolUse": [
        {"command": "cagecheck hook cursor"}, {"command": "later"}]}}))
    hook(world, "install", "cursor", "--policy", "./my team.ini")
    assert [entry["command"] for entry in entries(path, "cursor")] == [
        f"{world.binary} hook cursor --policy '{policy}'", "later"]
    refused(world.run("hook", "install", "cursor", "--policy", "absent"), "absent.ini")


def test_installing_after_a_move_keeps_the_users_keys_and_mends_copies(world):
    old = "/old/cagecheck hook cursor"
    path = world.write(world.home / FILES["cursor"], json.dumps({"hooks": {
        "preToolUse": [{"command": old, "matcher": "Write"}],
        "beforeShellExecution": [{"command": old}]}}))
    hook(world, "install", "cursor")
    new = {"command": f"{world.binary} hook cursor"}
    assert json.loads(path.read_text())["hooks"] == {
        "preToolUse": [{**new, **OPTIONS["cursor"], "matcher": "Write"}],
        "beforeShellExecution": [new]}


@pytest.mark.parametrize("text", ['{"a": 1,}', "// mine\n{}", "[]", '{"hooks": []}',
                                  '{"hooks": {"BeforeTool": {}}}', '{"a": 1, "a": 2}',
                                  '{"hooks": {"BeforeTool": [{"hooks": [{"command": '
                                  '"lint && cagecheck hook gemini"}]}]}}'])
def test_a_file_that_is_not_understood_is_left_alone(world, text):
    path = world.write(world.home / FILES["gemini"], text)
    for verb in ("install", "uninstall"):
        refused(world.run("hook", verb, "gemini"), "left as it is")
    assert path.read_text() == text


def test_a_moved_folder_is_followed(world):
    world.env["CODEX_HOME"] = str(world.outside)
    assert "/hooks." in hook(world, "install", "codex")
    assert len(entries(world.outside / "hooks.json", "codex")) == 1


def test_a_wrong_name_lists_the_agents(world):
    for words in (["install"], ["vim"], ["install", "vim"], ["claude", "install"]):
        refused(world.run("hook", *words), "gemini")
