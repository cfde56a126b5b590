#include "engine/lang/python/feeds.h"

#include "engine/base/line.h"
#include "engine/base/text.h"

enum { MOST_FEEDS = 500 };

typedef struct {
    const LogicalLine *line;
    const LogicalLine *function; /* the outermost that it stands in, or NULL */
    Strings used;
} Statement;

typedef struct {
    VEC(const Statement *) statements;
    bool is_assigned; /* and so is no module, whose functions change nothing */
} Name;

struct Feeds {
    const LogicalLine *first;
    Statement *statements;
    Map names;
};

static void note(Arena *arena, Feeds *feeds, const char *word, const Statement *statement,
                 bool assigns)
{
    Name **name = (Name **)map_put(arena, &feeds->names, bytes_of(word));
    *name = *name ? *name : ARENA_NEW(arena, Name);
    (*name)->is_assigned |= assigns;
    VEC_PUSH(arena, &(*name)->statements, statement);
}

/* How many of its first words say what it assigns to. */
static size_t count_targets(const Strings *words)
{
    size_t count = 0;
    int depth = 0;
    bool loops = text_is_among(words->items[0], "for async");
    for (size_t at = 0; at < words->len; at++) {
        const char *word = words->items[at];
        depth += text_is_among(word, "( [ {") - text_is_among(word, ") ] }");
        if (!depth && (text_is_among(word, "= += -= *= /= //= %= **= |= &= ^= <<= >>= @=") ||
                       (loops && !count && text_equal(word, "in"))))
            count = at;
    }
    return count;
}

static void read_words(Arena *arena, Feeds *feeds, Statement *statement)
{
    Strings words = text_split(arena, statement->line->words, '\0');
    if (!words.len || text_is_among(words.items[0], "import from def class"))
        return;
    size_t targets = count_targets(&words);
    for (size_t at = 0; at < words.len; at++) {
        const char *word = words.items[at], *before = at ? words.items[at - 1] : "";
        const char *after = at + 1 < words.len ? words.items[at + 1] : "";
        if (text_equal(before, ".") ||
            !(*word & 0x80 || (*word && strchr(LOWER UPPER "_", *word))) ||
            text_is_among(word, "if else for async"))
            continue;
        bool assigns = at < targets || text_equal(before, "as") || text_equal(after, ":=");
        if (assigns || (!at && text_equal(after, ".")))
            note(arena, feeds, word, statement, assigns);
        if (!text_equal(after, "=") && (!assigns || at + 1 < targets))
            VEC_PUSH(arena, &statement->used, word);
    }
}

Feeds *py_feeds_read(Arena *arena, Bytes text, const LogicalLines *statements)
{
    Feeds *feeds = ARENA_NEW(arena, Feeds);
    *feeds = (Feeds){statements->items, arena_alloc(arena, statements->len * sizeof(Statement))};
    const LogicalLine *function = NULL;
    size_t function_indent = 0;
    Bytes line = bytes_of("");
    int number = 0;
    VEC_EACH (each, statements) {
        while (number < each->first_line && line_next(&text, &line))
            number++;
        size_t indent = strspn(line.data, " \t");
        Bytes words = each->words;
        if (indent <= function_indent)
            function = NULL;
        if (text_equal(words.data, "async"))
            words = line_skip(words, sizeof "async");
        if (!function && text_equal(words.data, "def")) {
            function = each;
            function_indent = indent;
        }
        Statement *statement = &feeds->statements[each - feeds->first];
        *statement = (Statement){each, function};
        read_words(arena, feeds, statement);
    }
    return feeds;
}

static bool may_feed(const Statement *other, const Statement *own)
{
    return other->function == own->function ? other->line < own->line : !other->function;
}

bool py_feeds_add(const Feeds *feeds, const LogicalLine *statement, Buf *out)
{
    AUTO_ARENA Arena arena = {0};
    const Statement *own = &feeds->statements[statement - feeds->first];
    Strings wanted = {0};
    Map seen = {0};
    size_t count = 0;
    strings_add_all(&arena, &wanted, &own->used);
    for (size_t at = 0; at < wanted.len; at++) {
        const Name *name = map_get(&feeds->names, bytes_of(wanted.items[at]));
        if (!name || !name->is_assigned || !map_add(&arena, &seen, bytes_of(wanted.items[at])))
            continue;
        VEC_EACH (other, &name->statements) {
            if (!may_feed(*other, own))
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
