import hashlib
import json

DOCTOR = "doctor", "--python", "/absent"  # which spares the probes


def hooks(world):
    found = json.loads(world.run(*DOCTOR, "--json").stdout)["hooks"]
    return {each["agent"]: (each["installed"], each["trusted"], each["answering"],
                            " ".join(each["faults"])) for each in found}


def change(world, name, edit):
    settings = json.loads((world.home / name).read_text())
    edit(settings)
    world.write(world.home / name, json.dumps(settings))


def test_doctor_follows_each_hook_from_absent_to_trusted_to_broken(world):
    for name in "claude", "codex", "gemini":
        world.run("hook", "install", name)
    found = hooks(world)
    assert found["claude"] == (True, True, True, "")
    assert found["cursor"] == (False, False, False, "")
    assert found["codex"][:3] == found["gemini"][:3] == (True, False, True)
    assert "/hooks" in found["codex"][3] and "trust the folder" in found["gemini"][3]
    assert not world.db.exists()

    path = world.home / ".codex/hooks.json"
    group, = json.loads(path.read_text())["hooks"]["PreToolUse"]
    group["hooks"][0]["async"] = False
    digest = hashlib.sha256(json.dumps({**group, "event_name": "pre_tool_use"}, sort_keys=True,
                                       separators=(",", ":")).encode()).hexdigest()
    world.write(path.with_name("config.toml"),
                f'[hooks.state."{path}:pre_tool_use:0:0"]\ntrusted_hash = "sha256:{digest}"\n')
    world.write(world.home / ".gemini/trustedFolders.json",
                "// mine\n" + json.dumps({str(world.outside): "TRUST_PARENT"}))
    world.write(".claude/settings.local.json", '{"disableAllHooks": true}')
    world.write(world.home / ".cursor/hooks.json", json.dumps(
        {"hooks": {"preToolUse": [{"command": "/moved/cagecheck hook cursor"}]}}))
    found = hooks(world)
    assert found["codex"] == found["gemini"] == (True, True, True, "")
    assert found["claude"][:3] == (True, False, True)
    assert "settings.local.json" in found["claude"][3]
    assert found["cursor"][:3] == (True, True, False) and "not found" in found["cursor"][3]

    change(world, ".codex/hooks.json",
           lambda settings: settings["hooks"]["PreToolUse"][0].update(matcher="Bash"))
    text = " ".join(world.run(*DOCTOR).stdout.split())
    assert "codex installed, not trusted, answering" in text and "misses some tools" in text
