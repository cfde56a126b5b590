"""What a known agent is given: its hosts, a sign-in, and the user's settings without secrets."""

import json
import tomllib

import pytest

SECRET, PLAIN = "Tn1Wc6Hy4Fs0Ga9Pe7Uk3Jd9", "correct-horse-7"


@pytest.fixture
def start(agent):
    """Runs a script under an agent's name."""
    world = agent.world

    def run(name, script, *flags):
        program = world.write(world.root / "bin" / name, '#!/bin/sh\neval "$1"\n')
        program.chmod(0o755)
        return world.run("agent", "start", "work", *flags, "--", program, script)
    return run


def test_hosts_are_offered_and_added_only_on_a_yes(agent, start):
    agent.policy("# mine\n[agent]\nrewrite = allow")
    said = start("codex", "true").stderr
    assert "chatgpt.com" in said and "--yes" in said
    assert "@openai" not in agent.world.policy.read_text()
    assert "not signed in" in start("codex", "true", "--yes").stderr
    assert agent.world.policy.read_text() == (
        "# mine\n[agent]\nrewrite = allow\n[egress]\nallow = @openai\n")
    agent.world.env["OPENAI_API_KEY"] = SECRET
    done = start("codex", "echo $OPENAI_API_KEY; cat ~/.codex/auth.json")
    placeholder, file = done.stdout.split("\n")
    assert (json.loads(file), done.stderr) == ({"OPENAI_API_KEY": placeholder}, "")
    agent.world.env["OPENAI_API_KEY"] = SECRET[::-1]
    assert start("codex", "echo $OPENAI_API_KEY").stdout == placeholder + "\n"


def test_claude_gets_settings_instructions_and_a_sign_in_but_no_secret(agent, start, token):
    world = agent.world
    world.env["DB_PASSWORD"] = "Zr5Tn1-" + PLAIN
    kept = {"model": "claude-sonnet-4-5-20250929", "permissions": {"allow": ["Bash(git log:*)"]}}
    for name, text in {
        ".claude/settings.json": json.dumps({**kept, "apiKeyHelper": "pass show key", "env": {
            "ANTHROPIC_API_KEY": SECRET, "SHOP_PASSWORD": PLAIN, "MAX_THINKING_TOKENS": "8000",
            "DB": f"postgres://shop:{PLAIN}@db/shop", "HOOK": f"{world.home}/.claude/hooks/a"}}),
        ".claude.json": json.dumps({"theme": "light", "userID": "private-id", "mcpServers": {
            "a": {"args": ["--token", PLAIN, "--port", "80"], "env": {"X": token}},
            "b": {"url": f"https://example.com/s/{SECRET}/mcp",
                  "headers": {"Authorization": f"Bearer {PLAIN}"}}}}),
        ".claude/.credentials.json": json.dumps({"mcpOAuth": {"a": PLAIN}, "claudeAiOauth": {
            "accessToken": SECRET + "a", "refreshToken": SECRET + "r", "subscriptionType": "max"}}),
        ".claude/CLAUDE.md": f"Be brief.\nPush with {token}\nThe db takes Zr5Tn1-{PLAIN}\nEnd.\n",
        ".claude/skills/ship/SKILL.md": "Ship it.\n", ".claude/skills/ship/.env": f"A={PLAIN}\n",
        ".claude/projects/other/talk.jsonl": "private-talk", ".ssh/id_rsa": "private-key",
    }.items():
        world.write(world.home / name, text)
    (world.home / ".claude/linked.md").symlink_to(world.home / ".ssh/id_rsa")
    done = start("claude", "cd; cat .claude/settings.json; echo @@; env; grep -r '' .", "--yes")
    settings = json.loads(done.stdout.partition("@@")[0])
    assert settings.items() >= kept.items() and "apiKeyHelper" not in settings
    assert settings["env"]["MAX_THINKING_TOKENS"] == "8000"
    assert settings["env"]["HOOK"].endswith("/home/.claude/hooks/a")
    assert "cagecheck/" in settings["env"]["HOOK"]
    assert f"\nANTHROPIC_API_KEY={settings['env']['ANTHROPIC_API_KEY']}\n" in done.stdout
    for given in ("Be brief.", "End.", "Ship it.", '"light"', '"--port"', '"80"', '"max"'):
        assert given in done.stdout
    for withheld in (SECRET, PLAIN, token, "private-"):
        assert withheld not in done.stdout
    assert world.run("agent", "remove", "work").returncode == 0


def test_codex_gets_valid_toml_from_its_own_folder(agent, start):
    world = agent.world
    world.env["CODEX_HOME"] = str(world.outside)
    world.write(world.outside / "config.toml", f'''# it's mine
model = "gpt-5.1-codex"
sandbox_mode = "read-only"
[features]
apps = true
undo = true
[model_providers.shop]
env_key = "SHOP_API_KEY"
experimental_bearer_token = '{PLAIN}'
http_headers = {{ "X-Api-Key" = "{PLAIN}", Accept = "text/plain" }}
password = """
{PLAIN}
"""
''')
    text = start("codex", "cat ~/.codex/config.toml").stdout
    settings = tomllib.loads(text)
    shop = settings["model_providers"]["shop"]
    assert PLAIN not in text and settings["model"] == "gpt-5.1-codex"
    assert settings["sandbox_mode"] == "danger-full-access"
    assert settings["features"].items() >= {"apps": False, "undo": True}.items()
    assert settings["analytics"] == {"enabled": False}
    assert (shop["env_key"], shop["http_headers"]["Accept"]) == ("SHOP_API_KEY", "text/plain")


def test_changes_on_either_side_are_not_lost(agent, start):
    world = agent.world
    world.write(world.home / ".gemini/GEMINI.md", "first\n")
    dropped = world.write(world.home / ".gemini/commands/old.toml", "")
    start("gemini", "echo learnt >> ~/.gemini/GEMINI.md")
    dropped.unlink()
    assert start("gemini", "cd ~/.gemini; cat GEMINI.md; ls commands").stdout == "first\nlearnt\n"
    world.write(world.home / ".gemini/GEMINI.md", "second\n")
    assert start("gemini", "cat ~/.gemini/GEMINI.md*").stdout == "second\nfirst\nlearnt\n"


def test_no_link_in_the_home_is_followed(agent, start):
    world = agent.world
    decoy = world.write(world.outside / "ignore", "mine")
    agent.shell(f"cd; ln -s {world.outside} .claude; mkdir -p .config/git; "
                f"ln -s {decoy} .config/git/ignore")
    world.write(world.home / ".claude/CLAUDE.md", "Be brief.\n")
    world.write(world.home / ".config/git/ignore", "*.log\n")
    assert "goes without" in start("claude", "true").stderr
    assert list(world.outside.iterdir()) == [decoy] and decoy.read_text() == "mine"


@pytest.mark.parametrize("name", [".config/git/ignore", "named"])
def test_git_ignores_what_the_user_does(agent, name):
    agent.world.write(agent.world.home / name, "*.swp\n")
    if name == "named":
        agent.repository.git("config", "--global", "core.excludesFile", "~/named")
    assert agent.shell("touch a.swp b; git status --short").stdout == "?? b\n"
