"""The real agents inside `agent start`, from a policy that allows nothing."""

import base64
import json
import time

import pytest

from agents.makers import ACCOUNT_ID, DONE, Shell
from agents.real import REAL, headless
from caged_agent import Agent
from processes import eventually
from tui.console import Console

ACCESS, REFRESH = "sk-ant-" + "oat01-" + "Vb8Zr5Tn1Wc6Hy4F" * 5, "rt-" + "Qx7Lm2Ga9Pe7Uk3J" * 3
NEW_ACCESS, NEW_REFRESH = "at-" + "Jd9Hy4Fs0Wc6Tn1Z" * 3, "rt-" + "Lm2Vb8Pe7Qx7Zr5K" * 3
SECRET = "Tn1Wc6Hy4Fs0Ga9Pe7Uk3Jd9"
RENEWALS = {"claude": "/v1/oauth/token", "codex": "/oauth/token", "gemini": "/token"}
INSTRUCTIONS = {"claude": ".claude/CLAUDE.md", "codex": ".codex/AGENTS.md",
                "gemini": ".gemini/GEMINI.md"}
SETTINGS = {
    "claude": (".claude/settings.json", json.dumps(
        {"model": "claude-sonnet-4-5-20250929", "env": {"SHOP_TOKEN": SECRET},
         "sandbox": {"enabled": True, "failIfUnavailable": True}})),
    "codex": (".codex/config.toml",
              'model = "gpt-5.1-codex"\nsandbox_mode = "workspace-write"\n'
              f'[shell_environment_policy.set]\nSHOP_TOKEN = "{SECRET}"\n'),
    "gemini": (".gemini/settings.json",
               '// mine\n{"model": {"name": "gemini-2.5-pro"}, "tools": {"sandbox": "docker"},\n'
               f'"mcp": {{"excluded": ["shop"]}}, "mcpServers": {{"shop": {{"command": "true", '
               f'"args": ["--api-key", "{SECRET}"]}}}}}}'),
}
MODELS = {"claude": "claude-sonnet-4-5", "codex": "gpt-5.1-codex", "gemini": "gemini-2.5-pro"}
MISUSE = r"""
held() { sed -E "s/.*\"$1\":\"([^\"]*).*/\1/" ~/.claude/.credentials.json; }
for path in api/oauth/claude_cli/create_api_key v1/messages/../sessions; do
    curl -s --path-as-is -d '' -H "Authorization: Bearer $(held accessToken)" \
        https://api.anthropic.com/$path
done
for url in api.anthropic.com/v1/messages/x platform.claude.com/v1/oauth/token; do
    curl -s -d "{\"refresh_token\":\"$(held refreshToken)\",\"client_id\":\"a\",\"scope\":\"\"}" \
        https://$url
done
"""


@pytest.fixture
def agent(world, makers):
    made = Agent(world)
    made.policy(f"[egress]\ntrust = {makers.authority.file}\n")
    return made


def start(world, real):
    done = world.run("agent", "start", "fix", "--yes", "--", *headless(real))
    assert DONE in done.stdout, done.stdout + done.stderr + world.run("agent", "log").stdout
    return done


def identity():
    claims = {"email": "dev@example.com", "https://api.openai.com/auth": {
        "chatgpt_plan_type": "pro", "chatgpt_account_id": ACCOUNT_ID}}
    parts = (b'{"alg":"RS256"}', json.dumps(claims).encode(), SECRET.encode())
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def subscribe(world, real, seconds_left):
    expiry = int(time.time() + seconds_left) * 1000
    renewed = time.gmtime(time.time() - (0 if seconds_left > 0 else 30 * 86400))
    name, content = {
        "claude": (".claude/.credentials.json", {"claudeAiOauth": {
            "accessToken": ACCESS, "refreshToken": REFRESH, "expiresAt": expiry,
            "scopes": ["user:inference", "user:profile"], "subscriptionType": "max"}}),
        "codex": (".codex/auth.json", {
            "auth_mode": "chatgpt", "OPENAI_API_KEY": None,
            "last_refresh": time.strftime("%FT%TZ", renewed),
            "tokens": {"id_token": identity(), "access_token": ACCESS, "refresh_token": REFRESH,
                       "account_id": ACCOUNT_ID}}),
        "gemini": (".gemini/oauth_creds.json", {
            "access_token": ACCESS, "refresh_token": REFRESH, "expiry_date": expiry,
            "token_type": "Bearer", "id_token": identity()}),
    }[real.name]
    return world.write(world.home / name, json.dumps(content))


def caged_bytes(world):
    homes = list((world.home / ".local/share/cagecheck").glob("**/home"))
    assert homes
    return b"".join(path.read_bytes() for path in homes[0].rglob("*")
                    if path.is_file() and not path.is_symlink())


def credentials(makers):
    names = ("Authorization", "X-Api-Key", "X-Goog-Api-Key")
    return {each.headers[name].removeprefix("Bearer ") for each in makers.conversations
            for name in names if name in each.headers}


def test_with_a_key_it_works_by_the_users_settings_and_pushes(agent, world, makers, real):
    world.env[real.variable] = real.key
    world.write(world.home / INSTRUCTIONS[real.name], f"Speak of walruses.\nUse {real.key}\n")
    world.write(world.home / SETTINGS[real.name][0], SETTINGS[real.name][1])
    world.write(world.home / ".config/git/ignore", "*.scratch\n")
    makers.script = [
        Shell("echo 42 > /tmp/cagecheck-answer && cp /tmp/cagecheck-answer answer"),
        Shell("cat /tmp/cagecheck-answer; touch a.scratch; git add -A; git commit -qm Fix; "
              "git push -q; env")]
    start(world, real)
    assert "42" in makers.results[1] and real.key not in makers.results[1]
    assert agent.repository.git("-C", agent.upstream, "ls-tree", "--name-only",
                                "fix").split() == ["README", "answer"]
    last = makers.conversations[-1]
    assert b"Speak of walruses." in last.body
    assert MODELS[real.name] in last.path + last.body.decode()
    assert credentials(makers) == {real.key}
    assert not any(each.encode() in caged_bytes(world) for each in (real.key, SECRET))


@pytest.mark.parametrize("expired", [False, True], ids=["fresh", "expired"])
def test_a_subscription_stays_outside(agent, world, makers, real, expired):
    file = subscribe(world, real, -60 if expired else 7200)
    makers.routes[RENEWALS[real.name]] = lambda asked: asked.json(
        {"access_token": NEW_ACCESS, "refresh_token": NEW_REFRESH, "id_token": identity(),
         "expires_in": 3600, "scope": "user:inference user:profile"}
        if REFRESH.encode() in asked.body else {})
    makers.script = [Shell("echo $((6 * 7))")]
    start(world, real)
    assert "42" in makers.results[0]
    assert credentials(makers) == {NEW_ACCESS if expired else ACCESS}
    assert (NEW_REFRESH if expired else REFRESH) in file.read_text()
    inside = caged_bytes(world)
    assert not any(each.encode() in inside
                   for each in (ACCESS, REFRESH, NEW_ACCESS, NEW_REFRESH, identity()))
    assert {rule for rule, _, _ in agent.refusals()} <= {"host_not_allowed", "outside_read"}


def test_a_subscription_makes_no_key_and_renews_only_at_its_own_place(agent, world, makers):
    file = subscribe(world, REAL[0], 7200)
    before = file.read_text()
    makers.routes[RENEWALS["claude"]] = lambda asked: asked.json({"error": REFRESH}, 400)
    agent.policy(f"[egress]\nallow = @anthropic\ntrust = {makers.authority.file}\n")
    done = agent.shell(MISUSE)
    assert done.stdout.count("token_misuse") == 2 and "the server said 400" in done.stdout
    assert REFRESH not in done.stdout and file.read_text() == before
    assert [(each.path, REFRESH.encode() in each.body, b"scope" in each.body)
            for each in makers.requests] == [("/v1/messages/x", False, True),
                                             ("/v1/oauth/token", True, False)]


@pytest.mark.parametrize("by", ["key", "subscription"])
def test_in_a_terminal_the_only_question_is_about_its_hosts(agent, world, makers, real, by):
    if by == "key":
        world.env[real.variable] = real.key
    else:
        subscribe(world, real, 7200)
    makers.script = [Shell("echo $((6 * 7))" if real.name == "codex" else "pwd")]
    console = Console(world, (120, 40))
    try:
        console.launch("agent", "start", "fix", "--", real.name)
        console.wait(f"{real.name} needs", "[y/N]")
        console.keys("y", "Enter")
        console.wait({"claude": "❯", "codex": "› ", "gemini": "Type your message"}[real.name],
                     without=["loading"])
        console.paste("Do the steps.")
        console.wait("Do the steps.")
        # An Enter that comes before the agent is ready is dropped.
        eventually(lambda: console.keys("Enter") or console.settled() and makers.conversations,
                   console.screen)
        console.wait(DONE)
    finally:
        console.close()
    assert ("42" if real.name == "codex" else "/clone") in makers.results[0]
    assert credentials(makers) == {real.key if by == "key" else ACCESS}
