"""A command gets no secret but those that it is granted."""

import errno
import os
import subprocess

import pytest

from decoys import lacking, take_away
from processes import eventually
from repository import Repository

READ = """
for path in PATHS:
    try:
        print(open(path).read() or 'empty')
    except OSError:
        print('closed')
"""


def read(caged, paths, *flags, **options):
    done = caged(f"PATHS = {list(map(str, paths))}{READ}", *flags, **options)
    done.words = done.stdout.split()
    return done


def test_secrets_are_closed_and_named_and_all_else_stays_open(world, caged):
    world.folder(world.work / ".git")
    home, keys = world.home, world.write(world.outside / "dotfiles/netrc", "secret")
    (home / ".netrc").symlink_to(keys)
    (home / ".bash_history").symlink_to("/dev/null")
    secrets = [keys, *(world.write(path, "secret") for path in (
        home / ".ssh/id_ed25519", home / ".config/gh/hosts.yml", home / "src/other/.env", ".env",
        "a/b/c/d/e/.env.production", "vault/a.json"))]
    plain = [world.write(path, "open") for path in (
        home / ".config/app.ini", home / "src/other/main.py", ".env.example", "a/b/c/d/e/f",
        "node_modules/x/test.key", "tools/.env/pyvenv.cfg", world.outside / "dotfiles/vimrc")]
    world.write(world.policy, "[secrets]\npath = **/vault/*.json\n")
    (world.work / "innocent").symlink_to(home / ".ssh/id_ed25519")
    world.work = world.work / "a"
    paths = [*secrets, "../innocent", *plain, "/dev/null"]
    done = read(caged, paths, through=lacking(world, unshare=errno.EPERM))
    assert done.words == ["closed"] * 8 + ["open"] * 7 + ["empty"]
    assert {each["target"] for each in done.command["refusals"]} == set(map(str, secrets))
    assert "closed" not in read(caged, paths, "--with-secrets").words


def test_it_is_landlock_that_closes_them(world, caged):
    key = world.write(world.outside / ".env", "secret")
    world.work = world.outside
    take_away(world, "observer")
    assert read(caged, [key]).words == ["closed"]
    take_away(world, "observer", "landlock")
    assert read(caged, [key]).words == ["secret"]


def test_secret_variables_are_scrubbed_by_name_and_by_value(world, token):
    world.env.update(API_KEY="k", BUILD_NOTE=token, SSH_AUTH_SOCK="/s", MAX_TOKENS="5",
                     KEYBOARD="us", DATABASE_URL="postgres://app:Xk29sLq0vPz7@db.example/app")
    done = world.run("run", "sh", "-c", "env; cat /proc/$PPID/environ")
    names = {line.partition("=")[0] for line in done.stdout.splitlines()}
    assert names >= {"MAX_TOKENS", "KEYBOARD", "HOME", "PATH", "IN_CAGE"}
    assert not names & {"API_KEY", "BUILD_NOTE", "SSH_AUTH_SOCK", "DATABASE_URL"}
    assert token not in done.stdout
    assert token in world.run("run", "--with-secrets", "env").stdout


def test_inside_an_allowed_folder_they_are_known_under_any_name(world, caged):
    secrets = [world.write(name, "secret") for name in (".env", "deploy/.ssh/id_rsa", "a/.aws/x")]
    os.link(secrets[0], world.work / "twin")
    code = f"PATHS = {['.env', 'twin', 'moved/.ssh/id_rsa', 'plain', 'link', 'new']}\n" + """
import contextlib
open('new', 'w').write('open'); os.rename('deploy', 'moved')
for attempt in (lambda: os.link('.env', 'link'), lambda: os.rename('a/.aws/x', 'plain')):
    with contextlib.suppress(OSError):
        attempt()
""" + READ
    take_away(world, "observer")
    done = caged(code, "--allow", ".", through=lacking(world, unshare=errno.EPERM))
    assert done.stdout.split() == ["closed"] * 5 + ["open"], done.stderr
    take_away(world, "observer", "opener")
    assert read(caged, ["twin", "plain"], "--allow", ".").words == ["secret"] * 2


def test_a_hidden_file_is_not_changed_by_mistake(world, caged):
    secret = world.write(".env", "secret")
    for code in ("open('.env', 'w')", "os.remove('.env')", "os.truncate('.env', 0)",
                 "open('new', 'w'); os.rename('new', '.env')"):
        done = caged(code, "--allow", ".")
        assert secret.read_text() == "secret" and f"--secret {secret}" in done.stderr, code


def test_a_second_name_outside_is_closed_too(world, caged):
    os.link(world.write(world.home / ".ssh/id_rsa", "secret"), world.outside / "backup")
    assert read(caged, [world.outside / "backup"]).words == ["closed"]


def test_one_that_no_search_reached_is_refused_as_it_is_met(world, caged):
    paths = [world.write(world.outside / name, text) for name, text in [
        ("a/b/c/d/.env", "secret"), ("a/b/c/d/server.key", "secret"),
        ("go/pkg/mod/x/server.key", "open"), ("lib/testdata/server.key", "open")]]
    for flags in ((), ("--allow", world.outside)):
        assert read(caged, paths[:3], *flags).words == ["closed", "closed", "open"]
    assert read(caged, paths[3:]).words == ["open"]
    done = caged("open('a.key', 'w').write('own'); print(open('a.key').read())", "--allow", ".")
    assert (done.stdout, done.stderr) == ("own\n", "")


def test_the_report_names_what_grants_one_and_that_grants_no_other(world, caged):
    paths = [world.write(path, "secret") for path in (
        world.home / ".aws/config", world.home / ".aws/credentials", world.work / ".env")]
    done = read(caged, paths, "--allow", ".")
    assert " ".join(f"--secret {path}" for path in paths) in done.stderr
    for at, path in enumerate(paths):
        done = read(caged, paths, "--allow", ".", "--secret", path)
        assert done.words == ["closed"] * at + ["secret"] + ["closed"] * (2 - at)
    done = read(caged, paths, "--secret", world.home / ".aws", "--secret", ".env")
    assert done.words == ["secret"] * 3 and not done.command["recommendation"]["may_step_down"]
    assert not read(caged, paths, "--with-secrets").command["recommendation"]["may_step_down"]


def test_a_failure_names_the_variables_that_were_withheld(world, token):
    world.env.update(API_KEY=token, DB_PASSWORD="other")
    script = ("sh", "-c", "echo ${API_KEY:?}$DB_PASSWORD")
    assert "--secret API_KEY" in world.run("run", *script).stderr
    done = world.run("run", "--secret", "API_KEY", *script)
    assert (done.stdout, done.stderr) == (token + "\n", "")
    done = world.run("run", "--secret", token, *script)
    assert done.returncode == 2 and "--secret NAME" in done.stderr and token not in done.stderr


def test_a_secret_is_allowed_only_with_its_grant(world, caged):
    secret = world.write(world.home / ".kube/config", "secret")
    done = caged("print('ran')", "--allow", secret.parent)
    assert (done.returncode, done.stdout) == (2, "") and f"--secret {secret.parent}" in done.stderr
    caged(f"open({str(secret)!r}, 'a').write('s')", "--allow", secret, "--secret", secret)
    assert secret.read_text() == "secrets"


def test_a_preset_names_what_its_tool_needs_and_hide_secrets_overrides_it(world, caged):
    world.env["NPM_TOKEN"] = world.env["CLOUD_TOKEN"] = "token"
    paths = [world.write(world.home / name, "//r/:_authToken=x") for name in (".npmrc", ".netrc")]
    world.write(world.home / ".config/cage/presets.yaml",
                "presets: {mine: {secret: [$HOME/.netrc, CLOUD_TOKEN]}}")
    (world.work / ".npmrc").symlink_to(paths[1])
    for flags, hidden, scrubbed in [
            (["--preset", "npm"], paths[1:], ["CLOUD_TOKEN"]),
            (["--preset", "mine"], paths[:1], ["NPM_TOKEN"]),
            (["--preset", "npm", "--preset", "mine", "--hide-secrets"], paths,
             ["CLOUD_TOKEN", "NPM_TOKEN"])]:
        done = read(caged, paths, *flags)
        assert [path for path, word in zip(paths, done.words) if word == "closed"] == hidden
        assert done.command["boundary"]["scrubbed"] == scrubbed


def test_committed_samples_and_plain_settings_are_no_secrets(world, caged):
    committed = [".env.test", "tests/certs/tls/server.key", ".env", "tests/.env", "server.key",
                 ".env.e2e"]
    Repository(world, dict.fromkeys(committed, "open"))
    world.write(".env.e2e", "edited")
    world.write(".env.testing", "untracked")
    world.write(".npmrc", "save-exact=true\n//r/:_authToken=${T}")
    world.write("a/.npmrc", "//r/:_authToken=short")
    paths = [".npmrc", *committed, ".env.testing", "a/.npmrc"]
    for flags in ((), ("--allow", ".")):
        assert read(caged, paths, *flags).words[2:] == ["open"] * 2 + ["closed"] * 6


def test_git_gets_whole_pairs_of_settings(world):
    world.env.update(GIT_CONFIG_COUNT="2", GIT_CONFIG_KEY_0="http.extraHeader",
                     GIT_CONFIG_VALUE_0="X-Auth: private", GIT_CONFIG_KEY_1="user.name",
                     GIT_CONFIG_VALUE_1="Someone")
    done = world.run("run", "git", "config", "--list")
    assert "user.name=Someone" in done.stdout and "private" not in done.stdout, done.stderr


def test_a_file_that_is_saved_beside_a_secret_meanwhile_can_be_read(world):
    world.write(".env", "secret")
    with subprocess.Popen([world.binary, "run", "sh", "-c", "echo; read x; cat new .env"],
                          text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, **world.as_user()) as run:
        eventually(run.stdout.readline)
        world.write("new", "open")
        os.rename(world.write("saved", "secret"), world.work / ".env")
        assert run.communicate("\n", 30)[0] == "open"


def test_a_search_that_runs_out_of_descriptors_runs_nothing(world, caged):
    world.write("a/" * 30 + ".env", "secret")
    done = caged("print('ran')", through=["sh", "-c", 'ulimit -n 24; exec "$@"', "sh"])
    assert (done.returncode, done.stdout) == (2, "") and "cannot search" in done.stderr


def test_a_secret_that_takes_the_output_stays_closed(world):
    secret = world.write(".env", "secret")
    done = world.run("run", "sh", "-c", "cat .env >&2; echo more",
                     through=["sh", "-c", '"$@" >>.env', "sh"])
    assert "Permission denied" in done.stderr and secret.read_text() == "secretmore\n"


def test_a_secret_that_its_mode_closes_is_not_opened_by_a_new_mode(world, caged):
    world.write(".env", "secret").chmod(0)
    done = world.run("run", "--allow", ".", "sh", "-c",
                     "chmod 600 .env; echo ran; cat .env")
    assert done.stdout == "ran\n"


def test_a_folder_that_cannot_be_listed_does_not_close_what_is_under_it(world, caged):
    paths = [world.write(world.home / ".ssh/id_rsa", "secret"),
             world.write(world.home / "notes", "open"), world.write("main.py", "open")]
    world.root.chmod(0o311)
    assert read(caged, paths).words == ["closed", "open", "open"]


def test_no_allow_is_advised_for_a_change_to_a_secret(world, caged):
    world.write(world.home / ".ssh/id_rsa", "secret")
    world.write(".env", "secret")
    for code in ("open(os.path.expanduser('~/.ssh/known_hosts'), 'a')", "os.remove('.env')"):
        refused, = caged(code).command["refusals"]
        assert refused["allow"] is None


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_root_hides_a_secret_and_keeps_its_rights_over_the_rest(world, caged):
    world.write(".env", "secret")
    world.write("theirs", "open").chmod(0o600)
    world.account = None
    done = read(caged, [".env", "theirs"], "--allow", ".")
    assert done.words == ["closed", "open"], done.stderr
    done = world.run("run", "--allow", ".", "sh", "-c",
                     "grep -h CapPrm /proc/self/status /proc/$PPID/status")
    sys_admin = 1 << 21
    assert [int(word, 16) & sys_admin for word in done.stdout.split()[1::2]] == [0, 0]


@pytest.mark.parametrize("flags", [[], ["--allow", "."]])
def test_git_works_and_does_not_show_the_credentials_in_its_settings(world, token, flags):
    basic = "eC1hY2Nlc3MtdG9rZW46WmszOXNMcTB2UHo3"
    script = f"""git init -q; git remote add origin https://me:{token}@forge.example/a
        git config http.extraheader 'AUTHORIZATION: basic {basic}'"""
    world.run("run", "--allow-all", "sh", "-c", script)
    settings = (world.work / ".git/config").read_text()
    done = world.run("run", *flags, "sh", "-c",
                     "git remote; git config -l; cat .git/config; git config a.b c")
    assert done.stdout.startswith("origin\n") and "forge.example" in done.stdout
    assert token not in done.stdout and basic not in done.stdout
    assert (world.work / ".git/config").read_text() == settings
    assert token in world.run("run", "--secret", ".git/config", "git", "remote", "-v").stdout


def test_keyrings_are_closed(caged):
    code = """import ctypes, platform
add_key = {'x86_64': 248, 'aarch64': 217}[platform.machine()]
libc = ctypes.CDLL(None, use_errno=True)
libc.syscall(add_key, None, None, None, 0, 0)
print(ctypes.get_errno())"""
    assert int(caged(code).stdout) in (errno.ENOSYS, errno.EPERM)  # the second under Docker
    assert caged(code, "--with-secrets").command["refusals"] == []


def test_a_program_is_not_left_to_trust_landlock_rules_that_the_witness_passes_by(world, caged):
    code = "import ctypes; print(ctypes.CDLL(None).syscall(444, None, 0, 1) > 0)"
    assert caged(code, "--allow", ".").stdout == "True\n"
    world.write(".env", "secret")
    done = caged(code, "--allow", ".")
    assert done.stdout == "False\n" and "Landlock" in done.stderr
