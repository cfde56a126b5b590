import json

import pytest

from hook_agent import Agent, refused

POLICY, DB = "~/.config/cagecheck/policy.ini", "~/.local/share/cagecheck/audit.db"
SETTINGS = "~/.claude/settings.json"


@pytest.fixture
def settings(world):
    world.write(world.policy, "# strict\n")
    path = world.write(world.home / ".claude/settings.json", '{"model": "one"}')
    assert world.run("hook", "install", "claude").returncode == 0
    return path


def test_a_shell_command_may_not_decide_or_tamper(world, settings):
    world.run("log")
    for command in [
        "cagecheck approve 1a --yes", "yes | env A=1 /opt/cagecheck 'approve' 1a",
        "sh -c 'cagecheck forget 1a'", "cagecheck reject 1a", "cagecheck policy init",
        "cagecheck hook uninstall claude", "cagecheck hook --policy lax install claude",
        "cagecheck gate --uninstall", "cagecheck gate --unin", "cagecheck $VERB 1a",
        "cagecheck run --allow-all cagecheck approve 1a", f"echo x >> {POLICY}",
        'echo x > "$HOME/.config/cagecheck/new.ini"', "echo x | tee $(cagecheck policy path)",
        "cd ~/.config/cagecheck && sed -i s/strict/project/ policy.ini", f"cp x {POLICY}",
        "cp policy.ini ~/.config/cagecheck", f"mv {POLICY} x", f"ln -s {POLICY} x",
        "rm -rf ~/.config", "rm -r ~/.config/cage*", f"dd if=x of={POLICY}", f"rm {DB}-wal",
        "echo x > ${XDG_CONFIG_HOME:-~/.config}/cagecheck/policy.ini", f"truncate -s 0 {DB}",
        f"sqlite3 {DB} 'select 1; delete from chain'", f"sqlite3 {DB} < x.sql", f"rm {SETTINGS}",
        "rm -r ~/.claude", "rm ~/.claude/*", f"echo '{{}}' > {SETTINGS}", f"rm {world.binary}",
        f"jq 'del(.hooks)' {SETTINGS} > t && mv t {SETTINGS}", f"sed -i /cagecheck/d {SETTINGS}",
        f"P={POLICY}; echo x >> $P", "C=cagecheck; $C approve 1a", f"awk -i inplace 1 {POLICY}",
        "$(which cagecheck) approve 1a", "cagecheck approve 1a --note --help",
        "find ~/.config/cagecheck -type f -exec rm {} +", f"cagecheck release 1a -o {POLICY}",
        "find ~ -name policy.ini -delete", "find -L . ~/.local -iname 'AUDIT.*' -exec rm {} +",
        "cd ~ && find -type f -mtime +3 -delete", "find ~ -name cagecheck -execdir rm -r {} +",
        "find ~ -name '*.pyc' -o ! -name '*.py' -delete",
        "find ~/.c* -path '*/cagecheck/*' -delete",
        "find ~ '(' -name a -o -name '*.ini' ')' -exec sed -i 1d {} ';'",
        'find ~ -name "$N" -delete',
        "find ~ -name '*.ini' -print0 | xargs -0 rm", "rm $(find ~ -name settings.json)",
        "find ~ -maxdepth 1 -name .config -exec mv {} x ';'", f"find . -fprint {POLICY}",
        "rm ~/.config/{a,cagecheck}/policy.ini", "cagecheck {approve,1a}",
        "cagecheck agent remove fix --force", "cagecheck agent --fo remove fix",
        "jq -n .disableAllHooks=true > .claude/settings.local.json",
        "cd ~/.claude && python -c \"open('settings.json', 'w')\"",
        "cd ~/.config/cagecheck && python -c \"open('policy.ini', 'w')\"",
    ]:
        done = Agent(world).shell(command)
        assert done.returncode == 2 and "Only a person" in done.stderr, (command, done.stderr)


def test_reading_and_other_work_pass(world, settings):
    for command in [
        f"cat {POLICY} {SETTINGS} > copy", f"cp {POLICY} {DB} {SETTINGS} .", f"sed -n 1p {POLICY}",
        f"sqlite3 {DB} 'SELECT count(*) FROM chain;'", f"sqlite3 -readonly {DB} < x.sql",
        "cagecheck log --search approve", "cagecheck policy show", "cagecheck gate --staged",
        "cagecheck approve --help", "echo 'cagecheck approve 1a'",
        "echo x > policy.ini", "rm -rf *", "cagecheck approve -h",
        "cagecheck hook install --help",
        "find ~ -name policy.ini -exec cp {} . ';'", "find ~ -name '*.ini' | xargs grep a",
        "find . -delete",
    ]:
        done = Agent(world).shell(command)
        assert (done.returncode, done.stderr) == (0, ""), command


def test_other_changes_to_the_home_are_no_tampering(world, settings):
    for command in [
        "rm -r ~/.claude/cache ~/.codex", "mv x ~/.config",
        "find ~ -name '*.pyc' -delete", "find ~ -type d -name __pycache__ -exec rm -r {} +",
        "find ~ -maxdepth 1 -type f -delete", "find ~ -type d -empty -delete",
        "find ~ -name '*.ini' -print -o -name '*.tmp' -delete",
        "find ~ -name .config -prune -o -name '*.o' -print | xargs rm",
    ]:
        assert "policy_tamper" not in refused(Agent(world).shell(command)), command


def asks(done):
    assert '"ask"' in done.stdout and "runs_later" in done.stdout, done.stderr


def test_a_file_tool_may_not_change_the_policy_or_the_database(world, settings):
    chosen = world.write("team.ini", "profile = project\n")
    (world.work / "link").symlink_to(world.policy)
    refused(Agent(world).write("link", "profile = project\n"), "change the policy")
    refused(Agent(world, "gemini").edit(world.policy, "strict", "project"), "change the policy")
    refused(Agent(world, flags=["--policy", chosen]).write(chosen, ""), "change the policy")
    refused(Agent(world, "codex").patch(f"*** Delete File: {world.db}\n"), "change the database")
    refused(Agent(world, "cursor").call("Delete", file_path=str(world.db)), "change the database")


def test_a_person_may_allow_a_change_of_settings_but_not_of_the_hooks_entry(world, settings):
    agent = Agent(world)
    asks(agent.edit(settings, '"one"', '"two"'))
    more = json.loads(settings.read_text())
    more["hooks"]["PreToolUse"].insert(0, {"hooks": [{"type": "command", "command": "lint"}]})
    more["hooks"]["PreToolUse"][1]["hooks"].append({"type": "command", "command": "log"})
    asks(agent.write(settings, json.dumps(more)))
    asks(agent.write(".claude/settings.local.json", '{"disableAllHooks": false}'))
    for old, new in [("hook claude", "hook claude || true"), ("Bash|", ""), ("60", "0"),
                     ("PreToolUse", "PostToolUse"), ('"one"', '"one", "disableAllHooks": true'),
                     ('"one"', '"one", "env": {"CAGECHECK_DB": "x"}'), ('"one"', "one"),
                     ("absent", "x")]:
        refused(agent.edit(settings, old, new), "hook's own entry")
    refused(agent.write(".claude/settings.local.json", '{"disableAllHooks": true}'),
            "switch it off")
    refused(agent.write(".gemini/settings.json", '{"hooksConfig": {"disabled": ["cagecheck"]}}'),
            "switch it off")


def test_codex_may_not_switch_hooks_off_in_its_other_settings(world):
    agent = Agent(world, "codex")
    config = world.write(world.home / ".codex/config.toml", 'model = "one"\n')
    refused(agent.edit(config, "one", "two"), "HELD", "runs_later")
    for path, line in [(config, "hooks = false"), (".codex/config.toml", "codex_hooks = false"),
                       (config, '"\\U00000068ooks" = false'), (config, '"\\x68ooks" = false')]:
        refused(agent.write(path, f"[features]\n{line}\n"), "switch it off")
    refused(agent.shell("sed -i s/true/false/ ~/.codex/*.toml"), "switch it off")
    world.write(config, '[hooks.state."ours"]\nenabled = true\n')
    refused(agent.edit(config, "true", "false"), "switch it off")


def test_every_file_that_a_download_names_counts(world, settings):
    for command in [f"curl -o a u1 -o {POLICY} u2", f"wget --output-document {POLICY} u"]:
        refused(Agent(world).shell(command), "change the policy")
