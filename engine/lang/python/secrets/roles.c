#include "engine/lang/python/secrets/roles.h"

#include "engine/base/line.h"
#include "engine/base/pattern.h"
#include "engine/base/text.h"

/* Which argument is the password, from 1. The first row that fits counts. */
static const struct {
    size_t position;
    Hint hint;
    const char *callees;
    const char *owners; /* words of the object whose method it must be, or NULL */
} password_takers[] = {
    {1, HINT_PASSWORD,
     "SecretStr SecretBytes set_password setpassword pass_ generate_password_hash "
     "get_password_hash make_password hashpw checkpw BestAvailableEncryption"},
    {1, HINT_PASSWORD, "decrypt encrypt authenticate", "READER|WRITER|PDF|DOC"},
    {1, HINT_PASSWORD, "hash verify", "PWD|PASSWORD|BCRYPT|ARGON|PH|HASHER|CRYPT"},
    {1, HINT_SECRET, "auth"},
    {2, HINT_PASSWORD,
     "login log_in logon signin sign_in authenticate auth HTTPBasicAuth HTTPDigestAuth "
     "HTTPProxyAuth HttpNtlmAuth BasicAuth DigestAuth basic_auth PlainCredentials simple_bind "
     "simple_bind_s username_pw_set auth_password load_pem_private_key check_password_hash "
     "authenticate_user login_user pbkdf2_hmac sign_in_with_email_and_password"},
    {2, HINT_PASSWORD, "connect SMTP", "WLAN|WIFI|STA|STATION|ORACLE|ORACLEDB|YAGMAIL"},
    {2, HINT_SECRET, "Credentials register_user"},
    {3, HINT_PASSWORD, "FTP FTP_TLS set_password create_user create_superuser Connection"},
    {4, HINT_PASSWORD, "add_password"},
    {4, HINT_PASSWORD, "connect", "SSH|CLIENT"},
};

static const char logging_in[] =
    "LOGIN|LOGON|LOG IN|SIGN IN|SIGNIN|AUTH|AUTHENTICATE|CREDS|CREDENTIAL|"
    "CREDENTIALS|CONNECT|CONNECTION|CLIENT|SMTP|REDIS|HASHPW|CHECKPW|"
    "PASSWORD|DECRYPT|UNLOCK|SENDLINE|REGISTER|SIGNUP|SIGN UP";
static const char judging[] = "IS|CHECK|VALID|VALIDATE|VALIDATOR|STRENGTH|STRONG|SCORE|RATE|TEST|"
                              "ENTROPY|MASK|MEETS|ANALYZE|EVALUATE|ASSESS";
static const char fetching[] = "GET|GETENV|GETATTR|GETVALUE|READ|ASK|ASKSTRING|PROMPT|INPUT|FIND|"
                               "LOCATOR|POP|CONFIG|ENV";
static const char wrappers[] = "str bytes bytearray Secret SecretStr SecretBytes Field field quote "
                               "quote_plus Option Argument cast";
static const char same_text[] = "encode decode strip rstrip lower get text get_secret_value";
static const char other_parameters[] =
    "role level group name username user email host port url "
    "domain scope mode method device ip address timestamp session id uid login "
    "code title nickname handle region tenant account database";
static const char getters[] = "get getenv pop setdefault getattr config env";

static const PyRole no_role = {HINT_NONE, {"", 0}};

static PyRole role_named(Bytes name)
{
    return (PyRole){hint_of_name(name), name};
}

static PyRole stronger(PyRole a, PyRole b)
{
    return b.hint > a.hint ? b : a;
}

static PyRole at_most(PyRole role, Hint hint)
{
    return (PyRole){role.hint < hint ? role.hint : hint, role.name};
}

const char *role_name_of(const PyNode *node)
{
    return node && (node->kind == PY_NAME || node->kind == PY_ATTRIBUTE) ? node->name->text : "";
}

static const char *callee_of(const PyNode *call)
{
    return role_name_of(call->child);
}

/* What an expression is called: password, form["password"], input("Password: ").strip(). */
static PyRole role_of_source(const PyNode *node, int levels)
{
    if (!node || !levels)
        return no_role;
    switch (node->kind) {
    case PY_NAME:
    case PY_ATTRIBUTE:
        if (node->kind == PY_ATTRIBUTE && text_is_among(node->name->text, "data value"))
            return role_of_source(node->child, levels - 1);
        return role_named(bytes_of(node->name->text));
    case PY_STRING:
        return role_named(node->text);
    case PY_SUBSCRIPT:
        return stronger(role_of_source(node->child->next, levels - 1),
                        at_most(role_of_source(node->child, levels - 1), HINT_NEAR));
    case PY_CALL: {
        const char *callee = callee_of(node);
        const PyNode *first = node->child->next;
        if (!first && node->child->kind == PY_ATTRIBUTE && text_is_among(callee, same_text))
            return role_of_source(node->child->child, levels - 1);
        if (text_equal(callee, "getpass"))
            return (PyRole){HINT_PASSWORD, no_role.name};
        bool fetches = hint_has_word(bytes_of(callee), fetching);
        PyRole role = fetches ? role_named(bytes_of(callee)) : no_role;
        for (size_t i = 0; first && i < 2; i++, first = first->next)
            if ((fetches && first->kind == PY_STRING) || text_is_among(callee, wrappers))
                role = stronger(role, role_of_source(first, levels - 1));
        return role;
    }
    default:
        return no_role;
    }
}

static void define(PyRoles *roles, const PyNode *node)
{
    if (node->kind == PY_FUNCTION || node->kind == PY_CLASS)
        *map_put(roles->arena, &roles->definitions, bytes_of(node->name->text)) = (void *)node;
    PY_EACH (child, node)
        if (child->kind == PY_BLOCK || (child->kind >= PY_IF && child->kind <= PY_CASE))
            define(roles, child);
}

/* The name of a function's parameter or a class's field, counted from 1; or NULL. */
static const PyName *parameter_of(const PyNode *definition, size_t position)
{
    bool function = definition->kind == PY_FUNCTION;
    size_t seen = 0;
    PY_EACH (item, py_child(definition, function ? 2 : 3)) {
        if (++seen > (size_t)MOST_SIBLINGS * 4)
            break;
        if (item->kind == PY_FUNCTION && text_equal(item->name->text, "__init__"))
            return parameter_of(item, position);
        const PyNode *named = item->kind == PY_ANN_ASSIGN ? item->child : item;
        if ((named->kind == PY_PARAM || named->kind == PY_NAME) &&
            !text_is_among(named->name->text, "self cls") && --position == 0)
            return named->name;
    }
    return NULL;
}

static Hint hint_of_taker(const PyNode *call, size_t position)
{
    const PyNode *owner = call->child->kind == PY_ATTRIBUTE ? call->child->child : NULL;
    for (size_t i = 0; i < ARRAY_LEN(password_takers); i++) {
        const char *owners = password_takers[i].owners;
        if (password_takers[i].position == position &&
            text_is_among(callee_of(call), password_takers[i].callees) &&
            (!owners || hint_has_word(bytes_of(role_name_of(owner)), owners)))
            return password_takers[i].hint;
    }
    return HINT_NONE;
}

static PyRole role_by_position(PyRoles *roles, const PyNode *call, size_t position)
{
    if (!roles->defined)
        define(roles, roles->root);
    roles->defined = true;
    const char *callee = callee_of(call);
    const PyNode *definition = map_get(&roles->definitions, bytes_of(callee));
    const PyName *name = definition ? parameter_of(definition, position) : NULL;
    PyRole role = name ? role_named(bytes_of(name->text)) : no_role;
    Hint usual = hint_of_taker(call, position);
    /* The program's own function may take something else there. */
    bool is_other = name && !role.hint && call->child->kind == PY_NAME &&
                    text_is_among(name->text, other_parameters);
    if (usual && !is_other)
        return (PyRole){usual, no_role.name};
    if (position > 1 && role.hint)
        return role;
    /* What is given alone to a judge of passwords is an example. */
    if (position == 1 && hint_has_word(bytes_of(callee), judging) &&
        (definition || !text_equal(callee, "check_password")))
        return no_role;
    if (role.hint)
        return role.hint == HINT_PASSWORD ? at_most(role, HINT_KEY) : role;
    if (text_equal(callee, "create") && position == 3)
        return (PyRole){HINT_NEAR, no_role.name};
    if (text_equal(callee, "connect") && position == 3)
        return (PyRole){HINT_SECRET, no_role.name};
    return (PyRole){hint_has_word(bytes_of(callee), logging_in) ? HINT_NEAR : HINT_NONE,
                    no_role.name};
}

static PyRole role_of_default(PyRoles *roles, const PyStep *call, int levels)
{
    PyRole role = role_of(roles, call, levels);
    size_t seen = 0;
    for (const PyNode *word = call->node->child->next; word && seen++ < MOST_SIBLINGS;
         word = word->next) {
        const PyNode *text =
            word->kind == PY_KEYWORD && text_is_among(word->name->text, "dest env envvar alias")
                ? word->child
                : word;
        if (text->kind == PY_STRING)
            role = stronger(role, role_named(text->text));
    }
    return role;
}

/* Much is hashed that is no password, so what the digest is kept as or compared with must say. */
static PyRole role_of_hashed(const PyStep *step)
{
    for (int i = 0; step->up && step->node->kind >= PY_NAME && i < MOST_LEVELS;
         i++, step = step->up) {
        const PyNode *above = step->up->node,
                     *other = step->index ? above->child : step->node->next;
        while (other && other->kind == PY_SUBSCRIPT)
            other = other->child->next;
        Bytes name = above->kind == PY_KEYWORD           ? bytes_of(above->name->text)
                     : other && other->kind == PY_STRING ? other->text
                                                         : bytes_of(role_name_of(other));
        if (hint_has_word(name, "PASSWORD|PASSWORDS|PASSWD|PWD|PW|PASS|ADMIN|USERS") &&
            !hint_names_example(name))
            return (PyRole){HINT_PASSWORD, no_role.name};
    }
    return (PyRole){HINT_NEAR, no_role.name};
}

/* users = {"alice": "wonderland42"}: a person's name, and a word with digits. */
static bool is_account(PyRole table, const PyNode *key, const PyNode *value)
{
    static Pattern person = {"^[A-Za-z.]++(?:@.++)?$"}, chosen = {"^[A-Za-z][a-z]{2}[^#]*+$"};
    return table.hint && hint_has_word(table.name, "USERS|USER DB|LOGINS|ADMINS|CREDENTIALS") &&
           key->kind == PY_STRING && value->kind == PY_STRING &&
           pattern_finds(&person, key->text) && !line_is_among(key->text, other_parameters) &&
           pattern_finds(&chosen, value->text);
}

static PyRole role_of_argument(PyRoles *roles, const PyStep *step, int levels)
{
    const PyNode *call = step->up->node;
    const char *callee = callee_of(call);
    if (!step->index)
        return call->child->kind == PY_ATTRIBUTE && text_is_among(callee, same_text)
                   ? role_of(roles, step->up, levels)
                   : no_role;
    PyRole role = role_by_position(roles, call, step->index);
    if (step->index == 1 &&
        text_is_among(
            callee,
            "md5 sha1 sha224 sha256 sha384 sha512 sha3_256 sha3_512 blake2b blake2s scrypt crypt"))
        return role_of_hashed(step->up);
    static Pattern account = {"^[A-Za-z][\\w.@-]*+:[^\\s:/]{6,}+$"}; /* for HTTP's Basic */
    if (text_ends(callee, "b64encode")) {
        const PyNode *text = step->node->kind == PY_CALL ? step->node->child->child : step->node;
        if (text && (text->kind == PY_STRING || text->kind == PY_BYTES) &&
            pattern_finds(&account, text->text))
            return (PyRole){HINT_SECRET, no_role.name};
    }
    /* After its name, or after a statement of SQL that has such a column. */
    Bytes before = step->previous->kind == PY_STRING ? step->previous->text : no_role.name;
    if (!memchr(before.data, ' ', before.size))
        role = stronger(role, role_named(before));
    else if (text_starts(callee, "execute") && hint_has_word(before, "PASSWORD"))
        role = stronger(role, (PyRole){HINT_NEAR, no_role.name});
    if (text_is_among(callee, wrappers) ||
        (step->index > 1 && !step->node->next && text_is_among(callee, getters)))
        role = stronger(role, role_of(roles, step->up, levels));
    if (text_is_among(callee, "compare_digest assertEqual eq"))
        role = stronger(
            role, role_of_source(step->index > 1 ? step->previous : step->node->next, levels));
    if (call->child->kind == PY_ATTRIBUTE && text_is_among(callee, "send_keys fill type set"))
        role = stronger(role, role_of_source(call->child->child, levels));
    return role;
}

/* A list with weak passwords in it is a validator's examples. Beside a password that is accepted,
 * only one that everybody knows says so. */
static bool holds_examples(PyRoles *roles, const PyStep *list, PyRole role)
{
    static Pattern notorious = {"(?i)^(?:12345|11111|qwerty|letmein|password|abc123|iloveyou)"};
    if (roles->list == list->node)
        return roles->list_holds_examples;
    size_t seen = 0;
    bool weak = false, is_compared = list->up->node->kind == PY_COMPARE;
    for (const PyNode *item = list->node->child; item && seen++ < MOST_SIBLINGS; item = item->next)
        weak = weak || (item->kind == PY_STRING &&
                        (pattern_finds(&notorious, item->text) ||
                         (!is_compared && !hint_fits(role.hint, role.name, item->text))));
    roles->list = list->node;
    return roles->list_holds_examples = weak;
}

static PyRole role_of_element(PyRoles *roles, const PyStep *step, int levels)
{
    const PyStep *list = step->up;
    const PyNode *above = list->up->node, *other = list->index ? above->child : list->node->next;
    bool pairs = above->kind == PY_ASSIGN ? list->index
                                          : above->kind == PY_COMPARE && above->op != PY_OP_IN &&
                                                above->op != PY_OP_NOT_IN;
    if (pairs && (other->kind == PY_TUPLE || other->kind == PY_LIST))
        return role_of_source(step->index < MOST_SIBLINGS ? py_child(other, step->index) : NULL,
                              levels);
    PyRole role = role_of(roles, list, levels);
    if (step->index == 1 && list->node->kind == PY_TUPLE &&
        is_account(role, step->previous, step->node))
        return (PyRole){HINT_SECRET, no_role.name};
    if (step->index == 1 && !step->node->next && list->node->kind == PY_TUPLE) {
        if (role.hint && hint_has_word(role.name, logging_in))
            return (PyRole){HINT_PASSWORD, role.name};
        if (step->previous->kind == PY_STRING)
            role = stronger(role, at_most(role_named(step->previous->text), HINT_SECRET));
        return role;
    }
    if (role.hint != HINT_PASSWORD)
        return at_most(role,
                       hint_has_word(role.name, "KEYS|TOKENS|SECRETS") ? HINT_KEY : HINT_NEAR);
    return holds_examples(roles, list, role) ? no_role : role;
}

static PyRole role_of_target(const PyNode *target, int levels)
{
    PyRole role = no_role;
    for (size_t i = 0; target->next && i < MOST_SIBLINGS; i++, target = target->next)
        role = stronger(role, role_of_source(target, levels));
    return role;
}

static PyRole role_of_compared(const PyStep *step, int levels)
{
    const PyStep *comparison = step->up;
    const PyNode *other = step->index ? step->previous : step->node->next;
    bool contains = comparison->node->op == PY_OP_IN || comparison->node->op == PY_OP_NOT_IN;
    if (contains && (step->node->kind == PY_STRING || !step->index))
        return no_role;
    /* A test asserts any text, and a gate asks for a password under any name. */
    bool gate = comparison->up->node->kind != PY_ASSERT &&
                (other->kind == PY_NAME ||
                 (other->kind == PY_CALL && text_equal(callee_of(other), "input")));
    return stronger(role_of_source(other, levels),
                    (PyRole){gate ? HINT_NEAR : HINT_NONE, no_role.name});
}

/* "...&appid=" + value */
static PyRole role_of_appended(const PyStep *step)
{
    const PyNode *before = step->previous;
    if (!before || before->kind != PY_STRING || !line_ends(before->text, "="))
        return no_role;
    const char *end = before->text.data + before->text.size - 1, *start = end;
    while (start > before->text.data && !strchr(" ?&;", start[-1]))
        start--;
    return role_named((Bytes){start, (size_t)(end - start)});
}

static PyRole role_of_result(const PyStep *step)
{
    for (int i = 0; step && i < MOST_LEVELS; i++, step = step->up)
        if (step->node->kind == PY_FUNCTION &&
            !hint_has_word(bytes_of(step->node->name->text), judging))
            return role_named(bytes_of(step->node->name->text));
    return no_role;
}

PyRole role_of(PyRoles *roles, const PyStep *step, int levels)
{
    if (!step->up || !levels--)
        return no_role;
    const PyNode *parent = step->up->node;
    switch (parent->kind) {
    case PY_ASSIGN:
    case PY_WALRUS:
        return step->node->next ? no_role : role_of_target(parent->child, levels);
    case PY_ANN_ASSIGN:
        return step->index == 2 ? role_of_source(parent->child, levels) : no_role;
    case PY_PARAM:
        return step->index ? role_named(bytes_of(parent->name->text)) : no_role;
    case PY_KEYWORD:
        return text_is_among(parent->name->text, "default default_factory fallback value const")
                   ? role_of_default(roles, step->up->up, levels)
                   : role_named(bytes_of(parent->name->text));
    case PY_PAIR: {
        PyRole whole = step->index ? role_of(roles, step->up->up, levels) : no_role;
        if (step->up->up->up->node->kind < PY_NAME && is_account(whole, parent->child, step->node))
            return stronger(role_named(parent->child->text), (PyRole){HINT_SECRET, no_role.name});
        return stronger(step->index ? role_of_source(parent->child, levels) : no_role,
                        whole.hint == HINT_PASSWORD && hint_has_word(whole.name, "PASSWORDS")
                            ? whole
                            : at_most(whole, HINT_NEAR));
    }
    case PY_COMPARE:
        return role_of_compared(step, levels);
    case PY_BINARY:
        return role_of_appended(step);
    case PY_CASE:
        return step->index ? no_role : role_of_source(step->up->up->node->child, levels);
    case PY_BOOLEAN:
        return stronger(
            parent->op == PY_OP_OR && step->index ? role_of_source(parent->child, levels) : no_role,
            role_of(roles, step->up, levels));
    case PY_CONDITIONAL:
        return step->index == 1 ? no_role : role_of(roles, step->up, levels);
    case PY_FSTRING:
        return parent->child->next ? no_role : role_of(roles, step->up, levels);
    case PY_ATTRIBUTE:
    case PY_LAMBDA:
    case PY_MATCH_OR:
        return role_of(roles, step->up, levels);
    case PY_RETURN:
        return role_of_result(step);
    case PY_CALL:
        return role_of_argument(roles, step, levels);
    case PY_TUPLE:
    case PY_LIST:
    case PY_SET:
        return role_of_element(roles, step, levels);
    default:
        return no_role;
    }
}
