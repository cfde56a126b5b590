/* Few literals could be a credential, so each that could asks the nodes above it what it is. */
#include "engine/lang/python/secrets/literals.h"

#include "engine/base/line.h"
#include "engine/base/text.h"
#include "engine/lang/python/syntax/token.h"
#include "engine/policy/secrets/hint.h"
#include "engine/policy/secrets/looks.h"

enum { SHORTEST = 6, LONG = 12, LONGEST = 4096, MOST_LEVELS = 12, MOST_SIBLINGS = 16 };

typedef struct Step {
    const PyNode *node, *previous;
    size_t index; /* among its parent's children */
    const struct Step *up;
} Step;

typedef struct {
    Hint hint;
    Bytes name;
} Role;

/* A variable that was given text, which only its use can mark. */
typedef struct {
    VEC(Bytes) texts;
    const PyNode *statement; /* that gave them */
    bool is_table;           /* they are a dictionary's values */
} Variable;

typedef struct {
    Arena arena;
    const PyNode *root;
    Map definitions; /* functions and classes by name, once `defined` */
    bool defined;
    const PyNode *list; /* the last that was asked about */
    bool list_holds_examples;
    Map variables;     /* by name */
    uint64_t assigned; /* a bit for the size of each of those names */
    Map values;        /* to their kind */
} Walk;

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

static const Role no_role = {HINT_NONE, {"", 0}};

static Role role_named(Bytes name)
{
    return (Role){hint_of_name(name), name};
}

static Role stronger(Role a, Role b)
{
    return b.hint > a.hint ? b : a;
}

static Role at_most(Role role, Hint hint)
{
    return (Role){role.hint < hint ? role.hint : hint, role.name};
}

/* A variable's or an attribute's; "" for any other node and for NULL. */
static const char *name_of(const PyNode *node)
{
    return node && (node->kind == PY_NAME || node->kind == PY_ATTRIBUTE) ? node->name->text : "";
}

static const char *callee_of(const PyNode *call)
{
    return name_of(call->child);
}

/* What an expression is called: password, form["password"], input("Password: ").strip(). */
static Role role_of_source(const PyNode *node, int levels)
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
            return (Role){HINT_PASSWORD, no_role.name};
        bool fetches = hint_has_word(bytes_of(callee), fetching);
        Role role = fetches ? role_named(bytes_of(callee)) : no_role;
        for (size_t i = 0; first && i < 2; i++, first = first->next)
            if ((fetches && first->kind == PY_STRING) || text_is_among(callee, wrappers))
                role = stronger(role, role_of_source(first, levels - 1));
        return role;
    }
    default:
        return no_role;
    }
}

static void define(Walk *walk, const PyNode *node)
{
    if (node->kind == PY_FUNCTION || node->kind == PY_CLASS)
        *map_put(&walk->arena, &walk->definitions, bytes_of(node->name->text)) = (void *)node;
    PY_EACH (child, node)
        if (child->kind == PY_BLOCK || (child->kind >= PY_IF && child->kind <= PY_CASE))
            define(walk, child);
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
            (!owners || hint_has_word(bytes_of(name_of(owner)), owners)))
            return password_takers[i].hint;
    }
    return HINT_NONE;
}

static Role role_by_position(Walk *walk, const PyNode *call, size_t position)
{
    if (!walk->defined)
        define(walk, walk->root);
    walk->defined = true;
    const char *callee = callee_of(call);
    const PyNode *definition = map_get(&walk->definitions, bytes_of(callee));
    const PyName *name = definition ? parameter_of(definition, position) : NULL;
    Role role = name ? role_named(bytes_of(name->text)) : no_role;
    Hint usual = hint_of_taker(call, position);
    /* The program's own function may take something else there. */
    bool is_other = name && !role.hint && call->child->kind == PY_NAME &&
                    text_is_among(name->text, other_parameters);
    if (usual && !is_other)
        return (Role){usual, no_role.name};
    if (position > 1 && role.hint)
        return role;
    /* What is given alone to a judge of passwords is an example. */
    if (position == 1 && hint_has_word(bytes_of(callee), judging) &&
        (definition || !text_equal(callee, "check_password")))
        return no_role;
    if (role.hint)
        return role.hint == HINT_PASSWORD ? at_most(role, HINT_KEY) : role;
    if (text_equal(callee, "create") && position == 3)
        return (Role){HINT_NEAR, no_role.name};
    if (text_equal(callee, "connect") && position == 3)
        return (Role){HINT_SECRET, no_role.name};
    return (Role){hint_has_word(bytes_of(callee), logging_in) ? HINT_NEAR : HINT_NONE,
                  no_role.name};
}

static Role role_of(Walk *walk, const Step *step, int levels);

static Role role_of_default(Walk *walk, const Step *call, int levels)
{
    Role role = role_of(walk, call, levels);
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
static Role role_of_hashed(const Step *step)
{
    for (int i = 0; step->up && step->node->kind >= PY_NAME && i < MOST_LEVELS;
         i++, step = step->up) {
        const PyNode *above = step->up->node,
                     *other = step->index ? above->child : step->node->next;
        while (other && other->kind == PY_SUBSCRIPT)
            other = other->child->next;
        Bytes name = above->kind == PY_KEYWORD           ? bytes_of(above->name->text)
                     : other && other->kind == PY_STRING ? other->text
                                                         : bytes_of(name_of(other));
        if (hint_has_word(name, "PASSWORD|PASSWORDS|PASSWD|PWD|PW|PASS|ADMIN|USERS") &&
            !hint_names_example(name))
            return (Role){HINT_PASSWORD, no_role.name};
    }
    return (Role){HINT_NEAR, no_role.name};
}

/* users = {"alice": "wonderland42"}: a person's name, and a word with digits. */
static bool is_account(Role table, const PyNode *key, const PyNode *value)
{
    static Pattern person = {"^[A-Za-z.]++(?:@.++)?$"}, chosen = {"^[A-Za-z][a-z]{2}[^#]*+$"};
    return table.hint && hint_has_word(table.name, "USERS|USER DB|LOGINS|ADMINS|CREDENTIALS") &&
           key->kind == PY_STRING && value->kind == PY_STRING &&
           pattern_finds(&person, key->text) && !line_is_among(key->text, other_parameters) &&
           pattern_finds(&chosen, value->text);
}

static Role role_of_argument(Walk *walk, const Step *step, int levels)
{
    const PyNode *call = step->up->node;
    const char *callee = callee_of(call);
    if (!step->index)
        return call->child->kind == PY_ATTRIBUTE && text_is_among(callee, same_text)
                   ? role_of(walk, step->up, levels)
                   : no_role;
    Role role = role_by_position(walk, call, step->index);
    if (step->index == 1 &&
        text_is_among(
            callee,
            "md5 sha1 sha224 sha256 sha384 sha512 sha3_256 sha3_512 blake2b blake2s scrypt crypt"))
        return role_of_hashed(step->up);
    /* After its name, or after a statement of SQL that has such a column. */
    Bytes before = step->previous->kind == PY_STRING ? step->previous->text : no_role.name;
    if (!memchr(before.data, ' ', before.size))
        role = stronger(role, role_named(before));
    else if (text_starts(callee, "execute") && hint_has_word(before, "PASSWORD"))
        role = stronger(role, (Role){HINT_NEAR, no_role.name});
    if (text_is_among(callee, wrappers) ||
        (step->index > 1 && !step->node->next && text_is_among(callee, getters)))
        role = stronger(role, role_of(walk, step->up, levels));
    if (text_is_among(callee, "compare_digest assertEqual eq"))
        role = stronger(
            role, role_of_source(step->index > 1 ? step->previous : step->node->next, levels));
    if (call->child->kind == PY_ATTRIBUTE && text_is_among(callee, "send_keys fill type set"))
        role = stronger(role, role_of_source(call->child->child, levels));
    return role;
}

/* A list with weak passwords in it is a validator's examples. Beside a password that is accepted,
 * only one that everybody knows says so. */
static bool holds_examples(Walk *walk, const Step *list, Role role)
{
    static Pattern notorious = {"(?i)^(?:12345|11111|qwerty|letmein|password|abc123|iloveyou)"};
    if (walk->list == list->node)
        return walk->list_holds_examples;
    size_t seen = 0;
    bool weak = false, is_compared = list->up->node->kind == PY_COMPARE;
    for (const PyNode *item = list->node->child; item && seen++ < MOST_SIBLINGS; item = item->next)
        weak = weak || (item->kind == PY_STRING &&
                        (pattern_finds(&notorious, item->text) ||
                         (!is_compared && !hint_fits(role.hint, role.name, item->text))));
    walk->list = list->node;
    return walk->list_holds_examples = weak;
}

static Role role_of_element(Walk *walk, const Step *step, int levels)
{
    const Step *list = step->up;
    const PyNode *above = list->up->node, *other = list->index ? above->child : list->node->next;
    bool pairs = above->kind == PY_ASSIGN ? list->index
                                          : above->kind == PY_COMPARE && above->op != PY_OP_IN &&
                                                above->op != PY_OP_NOT_IN;
    if (pairs && (other->kind == PY_TUPLE || other->kind == PY_LIST))
        return role_of_source(step->index < MOST_SIBLINGS ? py_child(other, step->index) : NULL,
                              levels);
    Role role = role_of(walk, list, levels);
    if (step->index == 1 && list->node->kind == PY_TUPLE &&
        is_account(role, step->previous, step->node))
        return (Role){HINT_SECRET, no_role.name};
    if (step->index == 1 && !step->node->next && list->node->kind == PY_TUPLE) {
        if (role.hint && hint_has_word(role.name, logging_in))
            return (Role){HINT_PASSWORD, role.name};
        if (step->previous->kind == PY_STRING)
            role = stronger(role, at_most(role_named(step->previous->text), HINT_SECRET));
        return role;
    }
    if (role.hint != HINT_PASSWORD)
        return at_most(role,
                       hint_has_word(role.name, "KEYS|TOKENS|SECRETS") ? HINT_KEY : HINT_NEAR);
    return holds_examples(walk, list, role) ? no_role : role;
}

static Role role_of_target(const PyNode *target, int levels)
{
    Role role = no_role;
    for (size_t i = 0; target->next && i < MOST_SIBLINGS; i++, target = target->next)
        role = stronger(role, role_of_source(target, levels));
    return role;
}

static Role role_of_compared(const Step *step, int levels)
{
    const Step *comparison = step->up;
    const PyNode *other = step->index ? step->previous : step->node->next;
    bool contains = comparison->node->op == PY_OP_IN || comparison->node->op == PY_OP_NOT_IN;
    if (contains && (step->node->kind == PY_STRING || !step->index))
        return no_role;
    /* A test asserts any text, and a gate asks for a password under any name. */
    bool gate = comparison->up->node->kind != PY_ASSERT &&
                (other->kind == PY_NAME ||
                 (other->kind == PY_CALL && text_equal(callee_of(other), "input")));
    return stronger(role_of_source(other, levels),
                    (Role){gate ? HINT_NEAR : HINT_NONE, no_role.name});
}

/* "...&appid=" + value */
static Role role_of_appended(const Step *step)
{
    const PyNode *before = step->previous;
    if (!before || before->kind != PY_STRING || !line_ends(before->text, "="))
        return no_role;
    const char *end = before->text.data + before->text.size - 1, *start = end;
    while (start > before->text.data && !strchr(" ?&;", start[-1]))
        start--;
    return role_named((Bytes){start, (size_t)(end - start)});
}

static Role role_of_result(const Step *step)
{
    for (int i = 0; step && i < MOST_LEVELS; i++, step = step->up)
        if (step->node->kind == PY_FUNCTION &&
            !hint_has_word(bytes_of(step->node->name->text), judging))
            return role_named(bytes_of(step->node->name->text));
    return no_role;
}

static Role role_of(Walk *walk, const Step *step, int levels)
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
                   ? role_of_default(walk, step->up->up, levels)
                   : role_named(bytes_of(parent->name->text));
    case PY_PAIR: {
        Role whole = step->index ? role_of(walk, step->up->up, levels) : no_role;
        if (step->up->up->up->node->kind < PY_NAME && is_account(whole, parent->child, step->node))
            return stronger(role_named(parent->child->text), (Role){HINT_SECRET, no_role.name});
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
            role_of(walk, step->up, levels));
    case PY_CONDITIONAL:
        return step->index == 1 ? no_role : role_of(walk, step->up, levels);
    case PY_FSTRING:
        return parent->child->next ? no_role : role_of(walk, step->up, levels);
    case PY_ATTRIBUTE:
    case PY_LAMBDA:
    case PY_MATCH_OR:
        return role_of(walk, step->up, levels);
    case PY_RETURN:
        return role_of_result(step);
    case PY_CALL:
        return role_of_argument(walk, step, levels);
    case PY_TUPLE:
    case PY_LIST:
    case PY_SET:
        return role_of_element(walk, step, levels);
    default:
        return no_role;
    }
}

/* Spares plain words, names and most sentences the questions. */
static bool could_be_secret(Bytes text)
{
    if (text.size < SHORTEST || text.size > LONGEST)
        return false;
    size_t marks = 0, breaks = 0, spaces = 0, capitals = 0;
    for (size_t i = 0; i < text.size; i++) {
        char byte = text.data[i];
        if (byte == '\n' || (spaces && (marks || capitals)))
            return false;
        spaces += byte == ' ';
        breaks += byte == ' ' || byte == '-';
        capitals += byte >= 'A' && byte <= 'Z';
        marks += (byte >= '0' && byte <= '9') || (byte > ' ' && byte <= '+') || byte == '@' ||
                 byte == '?' || byte == '^';
    }
    return marks || (text.size >= LONG && breaks + capitals >= 2);
}

static OUT_OF_LINE bool mark(Walk *walk, Role role, Bytes text)
{
    if (!hint_fits(role.hint, role.name, text) || looks_like_code(text, text))
        return false;
    *map_put(&walk->arena, &walk->values, text) =
        (void *)(role.hint == HINT_PASSWORD || role.hint == HINT_NEAR ? "password" : "secret");
    return true;
}

static OUT_OF_LINE void note_assignment(Walk *walk, const Step *step)
{
    bool is_table = step->up->node->kind == PY_PAIR && step->index;
    const Step *value = is_table ? step->up->up : step;
    const PyNode *statement = value->up->node;
    if ((statement->kind != PY_ASSIGN && statement->kind != PY_ANN_ASSIGN) || value->node->next ||
        !*name_of(statement->child))
        return;
    walk->assigned |= (uint64_t)1 << statement->child->name->size % 64;
    void **slot = map_put(&walk->arena, &walk->variables, bytes_of(name_of(statement->child)));
    Variable *variable = *slot = *slot ? *slot : ARENA_NEW(&walk->arena, Variable);
    if (variable->statement != statement)
        *variable = (Variable){.statement = statement, .is_table = is_table};
    VEC_PUSH(&walk->arena, &variable->texts, step->node->text);
}

/* From a table to users[name] or users.get(name); NULL for any other use. */
static const Step *lookup_in(const Step *table)
{
    const Step *use = table->up;
    if (use->node->kind == PY_ATTRIBUTE && text_equal(name_of(use->node), "get") &&
        use->up->node->kind == PY_CALL)
        table = use, use = use->up;
    else if (use->node->kind != PY_SUBSCRIPT)
        return NULL;
    return !table->index && table->node->next && table->node->next->kind != PY_STRING ? use : NULL;
}

static OUT_OF_LINE void follow_use(Walk *walk, const Step *step)
{
    Bytes name = bytes_of(name_of(step->node));
    Variable *variable = map_get(&walk->variables, name);
    if (!variable || !variable->texts.len || (variable->is_table && !(step = lookup_in(step))))
        return;
    Role role = role_of(walk, step, MOST_LEVELS);
    if (role.hint < HINT_SECRET || hint_names_example(name))
        return;
    VEC_EACH (text, &variable->texts)
        mark(walk, role, *text);
    variable->texts.len = 0;
}

static void visit_children(Walk *walk, const Step *up)
{
    Step step = {.up = up};
    PY_EACH (node, up->node) {
        step.node = node;
        if ((node->kind == PY_STRING || node->kind == PY_BYTES) && could_be_secret(node->text) &&
            !mark(walk, role_of(walk, &step, MOST_LEVELS), node->text))
            note_assignment(walk, &step);
        else if ((node->kind == PY_NAME || node->kind == PY_ATTRIBUTE) &&
                 walk->assigned >> node->name->size % 64 & 1 && !(node->flags & PY_STORE))
            follow_use(walk, &step);
        if (node->child)
            visit_children(walk, &step);
        step.previous = node;
        step.index++;
    }
}

Bytes literals_body(Bytes token)
{
    size_t prefix = 0;
    while (prefix < 2 && prefix < token.size && strchr("bfrtuBFRTU", token.data[prefix]))
        prefix++;
    const char *quote = token.data + prefix;
    size_t rest = token.size - prefix;
    if (rest < 2 || !strchr("'\"", *quote) || quote[rest - 1] != *quote)
        return token;
    size_t quotes = rest >= 6 && quote[1] == *quote && quote[2] == *quote ? 3 : 1;
    return (Bytes){quote + quotes, rest - 2 * quotes};
}

static Bytes body_of(Bytes source, const CodeSpan *span)
{
    return literals_body((Bytes){source.data + span->start, span->end - span->start});
}

/* Adds the literals from `first` on if together they are a value, as "ab" "cd" is abcd. Gives how
 * many they are. */
static size_t locate(Walk *walk, Arena *arena, Bytes source, const CodeSpan *first,
                     const CodeSpan *end, SecretList *found)
{
    AUTO_ARENA Arena scratch = {0};
    AUTO_BUF Buf joined = {0};
    for (const CodeSpan *last = first;
         last < end && last < first + MOST_SIBLINGS && last->kind == SPAN_STRING; last++) {
        Bytes body = body_of(source, last), plain = text_unescaped(&scratch, body);
        if (joined.size + plain.size > LONGEST)
            break;
        buf_add(&joined, plain.data, plain.size);
        const char *kind = last == first ? map_get(&walk->values, body) : NULL;
        if (!kind && !(kind = map_get(&walk->values, buf_bytes(&joined))))
            continue;
        for (const CodeSpan *span = first; span <= last; span++)
            if ((body = body_of(source, span)).size)
                VEC_PUSH(arena, found,
                         (Secret){(size_t)(body.data - source.data), body.size, kind});
        return (size_t)(last - first) + 1;
    }
    return 1;
}

SecretList literals_find(Arena *arena, Bytes source, const PyTree *tree)
{
    Walk walk = {.root = tree->root};
    SecretList found = {0};
    visit_children(&walk, &(Step){tree->root});
    CodeSpans spans = walk.values.len ? py_spans(&walk.arena, source) : (CodeSpans){0};
    for (size_t at = 0; at < spans.len;)
        at += locate(&walk, arena, source, spans.items + at, spans.items + spans.len, &found);
    arena_free(&walk.arena);
    return found;
}
