/* The cases are model-labelled. In each, ^ stands for the password. */
#include "engine/base/text.h"
#include "engine/lang/python/secrets/secrets.h"
#include "engine/lang/python/syntax/token.h"
#include "engine/receipt/redact.h"
#include "tests/engine/seeded.h"
#include "tests/unit.h"

// clang-format off
#define BEGIN "-----BEGIN PRIVATE" " KEY-----"
// clang-format on

static const char *const chosen[] = {"Autumn1987!", "hunter22", "Tr0ub4dor#3"};

static const char *fill(Arena *arena, const char *form, const char *value)
{
    return text_replace(arena, bytes_of(form), bytes_of("^"), value).data;
}

static const char *masked(Arena *arena, const char *source)
{
    return redact_source(arena, bytes_of(source)).data;
}

/* The mask stands for the value, and for nothing else. */
static void assert_found(const char *form, const char *value)
{
    AUTO_ARENA Arena arena = {0};
    const char *source = fill(&arena, form, value), *shown = masked(&arena, source);
    Bytes plain = text_replace(&arena, bytes_of(shown), bytes_of("MASKED_PASSWORD"), "^");
    plain = text_replace(&arena, plain, bytes_of("MASKED_SECRET"), "^");
    if (!text_equal(plain.data, form) || !py_secrets_find(&arena, bytes_of(source), NULL).len)
        fail_msg("%s", shown);
    assert_string_equal(masked(&arena, shown), shown);
}

static void assert_left_alone(const char *source)
{
    AUTO_ARENA Arena arena = {0};
    if (py_secrets_find(&arena, bytes_of(source), NULL).len)
        fail_msg("%s", masked(&arena, source));
    assert_string_equal(masked(&arena, source), source);
}

TEST(a_chosen_password_is_found_by_its_name_or_place)
{
    static const char *const forms[] = {
        "DB_PASSWORD = '^'\nprint('use ^', f'{a}:^')",
        "pw = b'^'",
        "self.smtpPass = f'^'",
        "a = passwd = '''^'''",
        "user, pwd = 'me', '^'",
        "password: typing.Annotated[str | None, Doc('a')] = (\n    # why\n    '^'\n)",
        "password: str = field(repr=False, default='^')",
        "password: str = field(default_factory=lambda: '^')",
        "password: SecretStr = Field('^', min_length=3)",
        "x = pydantic.SecretStr('^')",
        "password = '^'.encode()",
        "password = os.getenv('X') or '^'",
        "x = args.password or '^'",
        "password = a if b else '^'",
        "password = options.get('x', '^')",
        "run(options.get('admin_password', '^'))",
        "x = cfg.get('db', 'password', fallback='^')",
        "x = getattr(settings, 'PASSWORD', '^')",
        "os.environ.setdefault('PGPASSWORD', '^')",
        "env['DB_PASS'] = '^'",
        "p.add_argument('-p', '--password', help='a b', default='^')",
        "p.add_argument('-p', default='^', dest='password')",
        "@click.option('--db-pass', default='^')\ndef f(): pass",
        "def f(user, *, password: str = '^'): pass",
        "def get_password():\n    return '^'",
        "connect(host='db01', passwd='^')",
        "x = {'user': 'bob1987x', 'password':\n '^'}",
        "PASSWORDS = {'bob': '^'}",
        "VALID_PASSWORDS = ['^']",
        "smtp.login('me@example.com', '^')",
        "get(url, auth=('me', '^'))",
        "HTTPBasicAuth(user, '^')",
        "ftplib.FTP('ftp1.example.com', 'user01x', '^')",
        "pymysql.connect('db01xyz', 'user01x', '^', 'shop2024')",
        "def open_box(name, password): pass\nopen_box('a', '^')",
        "class A:\n    def __init__(self, user, pwd): pass\nA('a', '^')",
        "@dataclass\nclass A:\n    user: str\n    password: str\nA('a', '^')",
        "generate_password_hash('^')",
        "reader.decrypt('^')",
        "pwd_context.hash('^')",
        "wlan.connect('HomeNet', '^')",
        "ssh.connect('h', 22, 'me', '^')",
        "creds = ('me', '^')",
        "ok = (user, password) == ('admin', '^')",
        "P = '^'\nsmtp.login('me', P)",
        "self.right: str = '^'\nif getpass() == self.right: pass",
        "stored = {'bob': '^'}\nok = stored.get(user) == password",
        "stored = {'bob': '^'}\nok = password != stored[user]",
        "def login(u, p): pass\nlogin('me', '^')",
        "senha = '^'",
        "userpwd = '^'",
        "PASSWORD_FOR_DB = '^'",
        "page.fill('#password', '^')",
        "d.find_element(By.ID, 'password').send_keys('^')",
        "if form.get('password') == '^': pass",
        "if '^' != request.form['pw'].strip(): pass",
        "while input('Your password: ') != '^': pass",
        "ok = getpass() in ('^',)",
        "hmac.compare_digest(password.encode(), b'^')",
        "match password:\n    case '^': pass",
        "# smtp.login(user, '^')\n# pw: ^",
        "DBPASS = WIFI_PSK = '^'",
        "if password in {'^', 'other'}: pass",
        "url = base + '&password=' + '^'",
        "# password: ^\n",
        "# the password is ^.\n",
        "'''\n[db]\npassword = ^\n'''",
        "x = '<password>^</password>'",
        "x = 'https://h/data?q=a&appid=^&b=c'",
        "x = 'Server=a;Pwd=^;'",
        "x = \"CREATE USER a IDENTIFIED BY '^'\"",
        "x = \"ALTER ROLE a WITH PASSWORD '^'\"",
        "os.system('docker login -u me -p ^ registry')",
        "run(['redis-cli', '-h', host,\n    '-a',\n    '^'])",
        "os.system('echo ^ | sudo -S id')",
        "db.execute(\"INSERT INTO a (id, name, password) VALUES (f(1, 2), 'user01x9', '^')\")",
        "x = \"\"\"insert or ignore into a (pw, b)\nvalues ('^', 'x,y'),\n (md5('^'), 2)\"\"\"",
        ("x = 'CREATE TABLE a (b CHAR(9), password TEXT)'\n"
         "x = \"INSERT INTO a VALUES ('user01x9', '^')\""),
        "PASSWORD_HASH = hashlib.sha256(b'^').hexdigest()",
        "users = {'bob': md5('^'.encode()).hexdigest()}",
        "pbkdf2_hmac('sha256', b'^', salt, 9)",
        "child.expect('[Pp]assword:')\nchild.sendline('^')",
        "tn.read_until(b'Password: ')\ntn.write(b'^\\n')",
        "run(['sudo', '-S', 'id'], input='^\\n')",
        "if True\n    password = '^'",
        "\xef\xbb\xbfsmtp.login('me', '^')\r\n",
    };
    for (size_t i = 0; i < ARRAY_LEN(forms); i++)
        for (size_t j = 0; j < ARRAY_LEN(chosen); j++)
            assert_found(forms[i], chosen[j]);
}

TEST(other_kinds_of_value_are_found_where_the_place_says_enough)
{
    static const char *const cases[][2] = {
        {"password = '^'", "correct-horse-battery-staple"},
        {"base64.b64encode(b'^')", "admin:Autumn1987!"},
        {"b64encode('^'.encode())", "me@shop.io:Tr0ub4dor#3"},
        {"passphrase = '^'", "purple monkey rides bicycles"},
        {"password = '^'", "Sunshine!"},
        {"password = '^'", "482913"},
        {"password = '^'", "Größe-2031"},
        {"password = '^'", "It\\'s\\\\2031!"},
        {"password = '^'", "Summer(2031)"},
        {"password = '^'", "$ummer2031"},
        {"app.secret_key = '^'", "Autumn1987"},
        {"USERS = {'bob': '^'}", "Autumn1987!"},
        {"USERS = {'bob': '^'}", "Maple#Tree42"},
        {"users = {'bob': '^', 'id': 'user01x9'}", "hunter22"},
        {"users = [('bob', '^', 30)]", "hunter22"},
        {"x = \"INSERT INTO users VALUES (1, 'user01x9', '^')\"", "Autumn1987!"},
        {"sha256(b'^')", "Autumn1987!"},
        {"BOT_TOKEN = '^'", "EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v"},
        {"db.execute('INSERT INTO a (name, password) VALUES (?, ?)', ('b', '^'))", "Autumn1987!"},
        {"PRIVATE_KEY = '^'", "0x04718f5a0fc34cc1af16a1cdee98ffb20c31f5cd61d6ab07201858f4287c938d"},
        {"if entered == '^': pass", "Autumn1987!"},
        {"def unlock(password): pass\nunlock('^')", "Autumn1987!"},
        {"user.check_password('^')", "Autumn1987!"},
        {"Client('bob', '^')", "Autumn1987!"},
        {"api_key: str | None = Field(default='^')", "q7Lm2Xc9Vb4Nz8Kd1Rt6"},
        {"x = f'https://h/?q={city}&appid=^'", "9f86d081884c7d659a2feaa0c55ad015"},
        {"x = 'https://h/?key=^'", "9f86d081884c7d659a2feaa0c55ad015"},
        {"get(url, params={'appid': '^'})", "9f86d081884c7d659a2feaa0c55ad015"},
        {"API_KEY=^\n", "q7Lm2Xc9Vb4Nz8Kd1Rt6"},
        {"DB_PASSWORD=^\nLog in with ^ and wait\n", "Autumn1987!"},
        {"password = '^' '^'", "Fall1987!"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        assert_found(cases[i][0], cases[i][1]);
}

TEST(words_stand_ins_and_public_identifiers_are_no_secrets)
{
    static const char *const sources[] = {
        "login('me', 'wrong'); login('me', 'wrong-pass1'); password == 'incorrect'",
        "password = 'password123'; password = 'changeme1!'; password = '<secret-1>'",
        "PASSWORD_PROMPT = 'Password1:'; PASSWORD_PATTERN = r'(?=.*\\d).{8,}'",
        "password = '********'",
        "password_hash = 'a1b2c3d4'; password = '$2b$12$R9h/cIPz0gi.URNNX3kh2O'",
        "x = {'password': 'This field is required!', 'password': 'must not be empty'}",
        "PASSWORD_ENV = 'DB2_PASSWORD'; password = 'DB2_PASSWORD'; password = '%(pw)s1'",
        "password = input('Pass-1:'); secret = get_secret('prod-db-2031'); pwd = '/srv/app2'",
        "password = keyring.get_password('service1', 'user01')",
        "def is_strong(password): pass\nis_strong('Autumn1987!')",
        "weak_password = 'qwerty12'; passwords = ['short', 'Autumn1987!']",
        "if '!@#$%1' in password or len(password) == 8: pass",
        "login('user01@example.com', password); connect('db01.local', 'user01')",
        "key = 'USER#1234'; token = 'h264-high'; f(key='col_2031'); passes = 'abc987x'",
        "x = 'https://store/app?appid=271590'; auth = 'oauth2'; password = 'scram-sha-256'",
        "os.system('docker run -p 8080:80 web2031; ssh -p 2222 a; mysql -P3306 -p shop2031')",
        "md5_of('password') == '5f4dcc3b5aa765d61d8327deb882cf99'  # key1=value1//key2=value2",
        "errors['password'] = 'Required!'; columns = {'password': 'VARCHAR(255)'}",
        "assert text == 'Hello1987!'; strong_password = 'Autumn1987!'",
        "key = 'uploads/2031/a9F3xQ7Lm2Xc9Vb4.json'; app_id = 'cli_a1B2c3D4e5F6g7H8'",
        "TOKEN = 'TR7NHqjeKQxGTCi8q8ZY4pL8otSzgjLj6t'",
        "password = stored2031\nstored2031 = 1",
        "if password in ('123456', 'qwerty123', 'letmein1'): pass",
        "def login(user, role): pass\nlogin('bob', 'level-2')",
        "boarding_pass = 'BA2490-14C'; rules = {'password': 'required|min:8'}",
        "users = {'a': 'Wumpus#1234'}; pwd = 'C:/Users/Me1'",
        "conf = {'host': 'db01xyz9'}\nconnect(password=conf['pw'], host=conf[a])",
        "SAMPLE = 'Autumn1987!'\nlogin('me', SAMPLE)\nNAME = 'user01x9'\nlogin(NAME, a)",
        "STRK_TOKEN = '0x04718f5a0fc34cc1af16a1cdee98ffb20c31f5cd61d6ab07201858f4287c938d'",
        "USDC_TOKEN = '0x3f9a61c2B7d04E85a1c6D2e9F0b87A45c3d1E6f2'",
        "token = INPUT_TOKEN = 'EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v'",
        "x = \"INSERT INTO users (name, password_hash) VALUES ('user01x9', 'a1b2c3d4')\"",
        "sha256(b'block0001'); users = {'u1': 'alice123'}; users = [{'nick': 'alice123'}]",
        "child.expect('login:')\nchild.sendline('user01x9')",
        "TOKEN_MINT = USDC_TOKEN = 'EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v'",
        "STRIPE_KEY = 'pk_live_q7Lm2Xc9Vb4Nz8Kd1Rt6Yw3P'; SITE_KEY = '6LdQ7Lm2Xc9Vb4Nz8Kd1Rt6Yw3P'",
        "HOST_KEY = 'AAAAC3NzaC1lZDI1NTE5AAAAIq7Lm2Xc9Vb4Nz8Kd1Rt6Yw3Pe5Hs0Ja7Uf2G'",
    };
    for (size_t i = 0; i < ARRAY_LEN(sources); i++)
        assert_left_alone(sources[i]);
}

TEST(a_mask_never_hides_code)
{
    static const char *const marks[] = {"# password=^\n", "# db://me:^@host\n",
                                        "x = 'tool --password ^'\n", "password = '^'\n"};
    static const char *const cases[][2] = {
        {"wipe2Disk9x", "wipe2Disk9x = shutil.rmtree\nwipe2Disk9x('a')"},
        {"wipe2Disk9x", "print(wipe2Disk9x)"},
        {"wipe2Disk9x", "x = f'{wipe2Disk9x:{a}}'"},
        {"wipe2Disk9x", "from a import (b,\n wipe2Disk9x)"},
        {"wipe2Disk9x", "def wipe2Disk9x(a): pass\nprint(wipe2Disk9x"},
        {"wipe2Disk9x", "exec('from a import wipe2Disk9x')"},
        {"wipe2Disk9x", "code = 'x = 1\\nf = [wipe2Disk9x]'\neval(code)"},
        {"wipe2Disk9x", "open('a.py', 'w').write('wipe2Disk9x(1)')"},
        {"wipe2Disk9x", "eval('wipe2Disk9x')"},
        {"wipe2Disk9x", "getattr(a, 'wipe2Disk9x')()"},
        {"wipe2Disk9x", "importlib.import_module('wipe2Disk9x')"},
        {"os.remove(p1)", "os.remove(p1)"},
        {"os.remove(p1)", "run('os.remove(p1)')"},
        {"limit2=9*999", "limit2=9*999"},
        {"limit2=9*999", "code = 'limit2=9*999'\nexec(code)"},
        {"x1$(reboot)", "os.system('echo x1$(reboot)')"},
        {"Backup2031x", "os.system('rm -rf Backup2031x')"},
        {"Backup2031x", "script = 'id\\nsudo mv a Backup2031x/b'"},
        {"Backup2031x", "script = 'echo > Backup2031x'"},
        {"shutdown", "os.system('shutdown now')"},
        {"48291377", "time.sleep(48291377)"},
    };
    AUTO_ARENA Arena arena = {0};
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        for (size_t j = 0; j < ARRAY_LEN(marks); j++) {
            const char *mark = fill(&arena, marks[j], cases[i][0]);
            const char *shown = masked(&arena, arena_printf(&arena, "%s%s", mark, cases[i][1]));
            if (!text_ends(shown, cases[i][1]))
                fail_msg("%s", shown);
        }
    }
}

TEST(code_that_looks_like_a_credential_stays_in_sight)
{
    static const char *const forms[] = {
        "# " BEGIN "\n^ = print\n^(1)\n", "'''" BEGIN "'''\nq^=print\nreturn\n# -----END",
        "exec('# " BEGIN "\\n^(1)')",     "ghp_^ = print\nf = ghp_^\n",
        "from a import ghp_^\n",          "^ = 1\napi_key = ^\n",
        "x = f'{(api_key := ^)}{^}'",     "exec('ghp_^(1)')",
        "password = 'print(^)'",
    };
    AUTO_ARENA Arena arena = {0};
    for (size_t i = 0; i < ARRAY_LEN(forms); i++)
        assert_left_alone(fill(&arena, forms[i], "q7Lm2Xc9Vb4Nz8Kd1Rt6Yw3Pe5Hs0Ja7Uf2G"));
}

TEST(a_credential_that_was_pasted_without_quotes_is_masked)
{
    static const char *const forms[] = {"token = ghp_^",
                                        "ghp_^\n",
                                        "export A=ghp_^\necho ghp_^",
                                        BEGIN "\n^+a/9^\n^=\n-----END",
                                        "exec(a)\nkey = '''" BEGIN "\n^\n'''",
                                        "exec(\"login('ghp_^')\")"};
    AUTO_ARENA Arena arena = {0};
    for (size_t i = 0; i < ARRAY_LEN(forms); i++) {
        const char *shown =
            masked(&arena, fill(&arena, forms[i], "q7Lm2Xc9Vb4Nz8Kd1Rt6Yw3Pe5Hs0Ja7Uf2G"));
        if (strstr(shown, "q7Lm2"))
            fail_msg("%s", shown);
    }
}

static const char *without_texts(Arena *arena, const char *source)
{
    AUTO_BUF Buf code = {0};
    CodeSpans spans = py_spans(arena, bytes_of(source));
    VEC_EACH (span, &spans)
        if (span->kind != SPAN_STRING && span->kind != SPAN_COMMENT)
            buf_printf(&code, "%.*s ", (int)(span->end - span->start), source + span->start);
    return arena_strdup(arena, buf_text(&code));
}

TEST(in_any_program_only_strings_and_comments_change)
{
    static const char *const pieces[] = {"Fall2x1987",
                                         "\nFall2x1987",
                                         "password",
                                         " = ",
                                         "=",
                                         "'",
                                         "\"",
                                         "f'{",
                                         "}'",
                                         "# ",
                                         "\n",
                                         "(",
                                         ")",
                                         ":",
                                         "'a://b:",
                                         "@c'",
                                         "+x",
                                         "\npassword = 'Fall2x1987'\n",
                                         "# password: Fall2x1987",
                                         ("# " BEGIN "\n"),
                                         "\nAbcD3fGh1jKlmN0pQ"};
    size_t changed = 0;
    for (int round = 0; round < 30000; round++) {
        AUTO_ARENA Arena arena = {0};
        const char *source = arena_printf(&arena, "Fall2x1987 = 1\n%s",
                                          seeded_mix(&arena, pieces, ARRAY_LEN(pieces), 7));
        if (!py_is_valid(bytes_of(source)))
            continue;
        const char *shown = masked(&arena, source);
        changed += !text_equal(shown, source);
        if (!text_equal(without_texts(&arena, shown), without_texts(&arena, source)))
            fail_msg("%s", source);
    }
    assert_true(changed > 500);
}

TEST(a_commands_password_is_masked_whatever_it_looks_like)
{
    static const char *const forms[] = {"docker|login|-u|me|-p|^|registry",
                                        "sudo|/usr/bin/podman|login|-p^",
                                        "az|login|-p=^",
                                        "redis-cli|-h|a|-a|^|ping",
                                        "mysql|-uroot|-p^|shop",
                                        "mongosh|-p|^",
                                        "sshpass|-p|^|ssh|a",
                                        "curl|-su|me:^|h",
                                        "curl|--user=me:^",
                                        "sqlcmd|-P|^",
                                        "gh|secret|set|DB|--body|^",
                                        "gh|secret|set|DB|-b^|-R|a/b",
                                        "mc|alias|set|a|https://h|me|^",
                                        "mc|config|host|add|a|http://h|me|^",
                                        "mc|admin|user|add|a|me|^",
                                        "useradd|-m|-p|^|me",
                                        "usermod|-p|^|me",
                                        "curl|-H|X-Api-Key: ^|h",
                                        "mysqladmin|-u|root|password|^",
                                        "redis-cli|AUTH|^",
                                        "ssh-keygen|-N|^",
                                        "xfreerdp|/u:me|/p:^",
                                        "vault|login|^",
                                        "openssl|passwd|-6|^",
                                        "ldapsearch|-w|^",
                                        "unzip|-P|^|a.zip",
                                        "7z|x|-p^|a.7z",
                                        "openssl|enc|-passin|pass:^",
                                        "keytool|-storepass|^",
                                        "smbclient|-U|me%^",
                                        "htpasswd|-bc|file|me|^",
                                        "tool|--password|^",
                                        "tool|-password|^",
                                        "tool|--pwd=^",
                                        "env|API_KEY=^|a",
                                        "kubectl|--from-literal=password=^",
                                        "aws|configure|set|aws_secret_access_key|^",
                                        "sh|-c|docker login -p '^' h && make",
                                        "sh|-c|PASSWORD='^' make; ls"};
    static const char *const values[] = {"Autumn1987!", "abc", "two words; (x)"};
    for (size_t i = 0; i < ARRAY_LEN(forms) * ARRAY_LEN(values); i++) {
        AUTO_ARENA Arena arena = {0};
        AUTO_KNOWN SecretsKnown known = {0};
        const char *form = forms[i / ARRAY_LEN(values)];
        Strings words = text_words(&arena, fill(&arena, form, values[i % ARRAY_LEN(values)]), "|");
        words = secrets_mask_words(&arena, &words, &known);
        const char *shown = text_join_all(&arena, &words, "|");
        if (!text_equal(shown, fill(&arena, form, "MASKED_PASSWORD")))
            assert_string_equal(shown, fill(&arena, form, "MASKED_SECRET"));
    }
}

TEST(a_commands_other_words_are_left_alone)
{
    static const char *const lines[] = {"docker|run|-p|8080:80|web",
                                        "docker|login|--password-stdin|registry",
                                        "mysql|-p|shop",
                                        "mysql|-P3306",
                                        "ssh|-p|22|a",
                                        "mkdir|-p|a",
                                        "grep|secret|-b|a",
                                        "gh|alias|set|a|b|c|d",
                                        "redis-cli|-p|6379",
                                        "zip|-r|a|b",
                                        "curl|-H|Accept: a/b|h",
                                        "vault|login|-method=ldap",
                                        "sh|-c|docker login -p \"$PASS\"; ls -p a",
                                        "sh|-c|TOKEN=$(cat a) make",
                                        "pytest|tests/login|-p|no:x",
                                        "git|config|user.name|me",
                                        "cp|-a|redis-old|b",
                                        "ssh|-i|key|a",
                                        "openssl|req|-key|a.key"};
    for (size_t i = 0; i < ARRAY_LEN(lines); i++) {
        AUTO_ARENA Arena arena = {0};
        AUTO_KNOWN SecretsKnown known = {0};
        Strings words = text_words(&arena, lines[i], "|");
        words = secrets_mask_words(&arena, &words, &known);
        assert_string_equal(text_join_all(&arena, &words, "|"), lines[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chosen_password_is_found_by_its_name_or_place),
        cmocka_unit_test(other_kinds_of_value_are_found_where_the_place_says_enough),
        cmocka_unit_test(words_stand_ins_and_public_identifiers_are_no_secrets),
        cmocka_unit_test(a_mask_never_hides_code),
        cmocka_unit_test(code_that_looks_like_a_credential_stays_in_sight),
        cmocka_unit_test(a_credential_that_was_pasted_without_quotes_is_masked),
        cmocka_unit_test(in_any_program_only_strings_and_comments_change),
        cmocka_unit_test(a_commands_password_is_masked_whatever_it_looks_like),
        cmocka_unit_test(a_commands_other_words_are_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
