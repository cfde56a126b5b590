#include "engine/lang/python/feeds.h"

#include "engine/base/line.h"
#include "engine/base/text.h"

enum { MOST_FEEDS = 500 };

typedef struct {
    const LogicalLine *line;
    const LogicalLine *function; /* the outermost that it stands in, or NULL */
    const LogicalLine *loop;     /* the same for a loop, and `function` inside an inner function */
    Strings used;
} FedStatement;

typedef struct {
    VEC(const FedStatement *) statements;
    bool is_variable; /* and so is no module, whose functions change nothing */
    bool is_global;   /* a function declares it so */
} Name;

struct Feeds {
    const LogicalLine *first;
    FedStatement *statements;
    Map names;
};

static Name *name_of(Arena *arena, Feeds *feeds, const char *word)
{
    Name **name = (Name **)map_put(arena, &feeds->names, bytes_of(word));
    return *name ? *name : (*name = ARENA_NEW(arena, Name));
}

static int nesting(const char *word)
{
    return text_is_among(word, "( [ {") - text_is_among(word, ") ] }");
}

/* How many of its first words say what it assigns to. */
static size_t count_targets(const Strings *words)
{
    size_t count = 0;
    int depth = 0;
    bool loops = text_is_among(words->items[0], "for async");
    for (size_t at = 0; at < words->len; at++) {
        const char *word = words->items[at];
        depth += nesting(word);
        if (!depth && (text_is_among(word, "= += -= *= /= //= %= **= |= &= ^= <<= >>= @=") ||
                       (loops && !count && text_equal(word, "in")) ||
                       (text_equal(words->items[0], "case") && text_equal(word, ":"))))
            count = at;
    }
    return count;
}

/* A default is an assignment. */
static void read_parameters(Arena *arena, Feeds *feeds, FedStatement *statement,
                            const Strings *words)
{
    Name *parameter = NULL;
    int depth = 0;
    for (size_t at = 1; at < words->len; at++) {
        const char *word = words->items[at];
        if (depth == 1 && text_is_among(words->items[at - 1], "( , * **")) {
            parameter = name_of(arena, feeds, word);
            parameter->is_variable |= !text_is_among(word, "self cls");
        } else if (depth == 1 && parameter && text_equal(word, "=")) {
            VEC_PUSH(arena, &parameter->statements, statement);
        }
        depth += nesting(word);
    }
}

static void read_words(Arena *arena, Feeds *feeds, FedStatement *statement, bool defines)
{
    Strings words = text_split(arena, statement->line->words, '\0');
    if (!words.len || text_is_among(words.items[0], "import from"))
        return;
    if (defines)
        read_parameters(arena, feeds, statement, &words);
    size_t targets = count_targets(&words);
    int depth = 0;
    for (size_t at = 0; at < words.len; at++) {
        const char *word = words.items[at], *before = at ? words.items[at - 1] : ";";
        const char *after = at + 1 < words.len ? words.items[at + 1] : "";
        depth += nesting(word);
        if (text_equal(before, ".") ||
            !(*word & 0x80 || (*word && strchr(LOWER UPPER "_", *word))) ||
            text_is_among(word, "if else for async"))
            continue;
        if (text_equal(words.items[0], "global"))
            name_of(arena, feeds, word)->is_global = true;
        bool assigns = at < targets || text_equal(before, "as") || text_equal(after, ":=");
        if (assigns || (!depth && text_is_among(before, "; :") && text_is_among(after, ". ["))) {
            Name *name = name_of(arena, feeds, word);
            name->is_variable |= assigns;
            VEC_PUSH(arena, &name->statements, statement);
        }
        if (!text_equal(after, "=") && (!assigns || at + 1 < targets))
            VEC_PUSH(arena, &statement->used, word);
    }
}

Feeds *py_feeds_read(Arena *arena, Bytes text, const LogicalLines *statements)
{
    Feeds *feeds = ARENA_NEW(arena, Feeds);
    *feeds = (Feeds){statements->items, arena_alloc(arena, statements->len * sizeof(FedStatement))};
    const LogicalLine *function = NULL, *loop = NULL;
    size_t function_indent = 0, loop_indent = 0;
    Bytes line = bytes_of("");
    int number = 0;
    VEC_EACH (each, statements) {
        while (number < each->first_line && line_next(&text, &line))
            number++;
        size_t indent = strspn(line.data, " \t");
        const char *first = each->words.data;
        first +=
            text_equal(first, "async") && each->words.size > sizeof "async" ? sizeof "async" : 0;
        bool defines = text_equal(first, "def");
        function = indent > function_indent ? function : NULL;
        loop = indent > loop_indent ? loop : NULL;
        if (!loop && (defines ? function != NULL : text_is_among(first, "for while"))) {
            loop = defines ? function : each;
            loop_indent = indent;
        }
        if (!function && defines) {
            function = each;
            function_indent = indent;
        }
        FedStatement *statement = &feeds->statements[each - feeds->first];
        *statement = (FedStatement){each, function, loop};
        read_words(arena, feeds, statement, defines);
    }
    return feeds;
}

/* What stands below comes first too, in a loop's next round or before an inner function's call. */
static bool may_feed(const Name *name, const FedStatement *other, const FedStatement *own)
{
    if (other->function != own->function)
        return !other->function || name->is_global;
    return other->line < own->line ||
           (own->loop && (other->loop == own->loop || own->loop == own->function));
}

bool py_feeds_add(const Feeds *feeds, const LogicalLine *statement, Buf *out)
{
    AUTO_ARENA Arena arena = {0};
    const FedStatement *own = &feeds->statements[statement - feeds->first];
    Strings wanted = {0};
    Map seen = {0};
    size_t count = 0;
    strings_add_all(&arena, &wanted, &own->used);
    for (size_t at = 0; at < wanted.len; at++) {
        const Name *name = map_get(&feeds->names, bytes_of(wanted.items[at]));
        if (!name || !name->is_variable || !map_add(&arena, &seen, bytes_of(wanted.items[at])))
            continue;
        VEC_EACH (other, &name->statements) {
            if (!may_feed(name, *other, own))
                continue;
            if (++count > MOST_FEEDS)
                return false;
            buf_printf(out, " %zu ", (*other)->line->words.size);
            buf_add(out, (*other)->line->words.data, (*other)->line->words.size);
            strings_add_all(&arena, &wanted, &(*other)->used);
        }
    }
    return true;
}
