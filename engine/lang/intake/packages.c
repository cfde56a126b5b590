/* The packages that code says it needs. Nothing here installs any. */
#include "engine/lang/intake/packages.h"

#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"
#include "engine/lang/intake/lines.h"

enum { MOST_PACKAGES = 100, MOST_READ = 1000 };

/* Well-known packages whose module has another name. */
static const struct {
    const char *module, *package;
} renamed[] = {
    {"yaml", "pyyaml"},
    {"PIL", "pillow"},
    {"bs4", "beautifulsoup4"},
    {"cv2", "opencv-python"},
    {"cv2", "opencv-python-headless"},
    {"sklearn", "scikit-learn"},
    {"skimage", "scikit-image"},
    {"dateutil", "python-dateutil"},
    {"dotenv", "python-dotenv"},
    {"docx", "python-docx"},
    {"jwt", "pyjwt"},
    {"serial", "pyserial"},
    {"psycopg2", "psycopg2-binary"},
    {"Crypto", "pycryptodome"},
    {"fitz", "pymupdf"},
    {"git", "gitpython"},
    {"attr", "attrs"},
};

static bool same_name(Bytes a, Bytes b)
{
    for (size_t i = 0; a.size == b.size && i < a.size; i++)
        if (strncasecmp(a.data + i, b.data + i, 1) != 0 &&
            !(strchr("-_.", a.data[i]) && strchr("-_.", b.data[i])))
            return false;
    return a.size == b.size;
}

static Bytes name_of(const char *requirement)
{
    return (Bytes){requirement, strspn(requirement, NAME_LETTERS ".-")};
}

bool requirement_is_valid(const char *text)
{
    static Pattern requirement = {
        "^[A-Za-z\\d][\\w.-]{0,99}+(?<!\\.|\\.whl|\\.gz|\\.zip)(?:\\[[\\w, "
        "-]++\\])?(?: *+,? *+[<>=!~]=?=? *+[\\w.*+!-]{1,40}+){0,4}+$"};
    return pattern_finds(&requirement, bytes_of(text));
}

bool requirement_has_same_name(const char *one, const char *other)
{
    return same_name(name_of(one), name_of(other));
}

const char *requirement_for_module(Arena *arena, const char *module)
{
    for (size_t i = 0; i < ARRAY_LEN(renamed); i++)
        if (text_equal(module, renamed[i].module))
            return renamed[i].package;
    return !strchr(module, '.') && requirement_is_valid(module) ? arena_strdup(arena, module)
                                                                : NULL;
}

static bool provides(Bytes package, const char *module)
{
    Bytes top = {module, strcspn(module, ".")};
    for (size_t i = 0; i < ARRAY_LEN(renamed); i++)
        if (same_name(top, bytes_of(renamed[i].module)) &&
            same_name(package, bytes_of(renamed[i].package)))
            return true;
    return same_name(package, top) || same_name(package, bytes_of(module));
}

static bool opens_header(Bytes line)
{
    return line_is(line, "# /// script");
}

/* False if it has no header. */
static bool add_declared(Arena *arena, Bytes text, Strings *packages)
{
    static Pattern header = {"^(?:#(?![ \\t]*+///[ \\t]*+(?:\\n|$))[^\\n]*+\\n)++(?=#[ \\t]*+///)"};
    /* Before any table. */
    static Pattern list = {
        "^(?:#(?![ \\t]*+(?:\\[|dependencies[ =]))[^\\n]*+\\n)*+#[ \\t]*+dependencies[ =]++\\["};
    static Pattern item = {"^(?:\\n#|[\\s,]|#[^\\n]*+)*+(?|\" *+([^\"\\n]*+)\"|' *+([^'\\n]*+)')"};
    Bytes rest = line_has(text, "# /// script") ? lines_find(text, opens_header) : (Bytes){0};
    PatternMatch match;
    if (!rest.size || !pattern_take(&header, &rest, &match))
        return false;
    rest = match.group[0];
    for (bool lists = pattern_take(&list, &rest, NULL);
         lists && pattern_take(&item, &rest, &match);)
        VEC_PUSH(arena, packages, arena_text(arena, match.group[1]));
    return true;
}

HeaderSays intake_header_declares(const Source *source, const char *module)
{
    AUTO_ARENA Arena arena = {0};
    Strings declared = {0};
    if (!add_declared(&arena, source->text, &declared))
        return HEADER_ABSENT;
    VEC_EACH (each, &declared)
        if (provides(name_of(*each), module))
            return HEADER_DECLARES;
    return HEADER_OMITS;
}

/* In prose such a command stands in backticks, or the sentence would go on as packages. */
static void add_installed(Arena *arena, Bytes text, Strings *packages)
{
    static Pattern command = {
        "(?m)(?:^[ \\t]*+(?:[#$>!%] ?(?:\\w++: ++)?|RUN )?|`[!%]?|&& )(?:sudo )?(?:(?:(?:py|python"
        "[\\d.]*+) -m |uv )?pip3? install|(?:uv|poetry) add) ((?:\\\\\\n|[^\\n`;&|#])*+)"};
    static Pattern other_index = {"(?:^| )(?:-[if] |--(?:extra-)?index|--find-links)"};
    PatternMatch match;
    if (!line_has(text, "install ") && !line_has(text, " add "))
        return;
    while (packages->len < MOST_READ && pattern_take(&command, &text, &match)) {
        if (pattern_finds(&other_index, match.group[1]))
            continue;
        Strings words = text_words(arena, arena_text(arena, match.group[1]), " \t\n\\\"'");
        VEC_EACH (word, &words) {
            if (text_is_among(*word,
                              "-r -e -c -t --requirement --target --prefix --python --group"))
                word++;
            else if (!text_equal(*word, "pip"))
                VEC_PUSH(arena, packages, *word);
        }
    }
}

Strings intake_packages(Arena *arena, const Source *source)
{
    static Pattern not_for_linux = {
        "(?i);(?!.* or ).*(?:platform|system|os_name) *== *['\\\\\"]+(?:win|darwin|nt)"};
    AUTO_ARENA Arena scratch = {0};
    Strings named = {0}, packages = {0};
    if (source->language == &language_python)
        add_declared(&scratch, source->text, &named);
    if (source->answer) {
        add_installed(&scratch, bytes_of(source->answer->prose), &named);
        VEC_EACH (block, &source->answer->blocks) {
            add_installed(&scratch, bytes_of(block->text), &named);
            if (!text_equal(path_base(text_or_empty(block->name)), "requirements.txt") ||
                strstr(block->text, "index-url"))
                continue;
            Strings lines = text_words(&scratch, block->text, "\n");
            strings_add_all(&scratch, &named, &lines);
        }
    }
    VEC_EACH (each, &named) {
        const char *bare = text_trim(&scratch, text_until(&scratch, *each, ";#"));
        if (packages.len < MOST_PACKAGES && requirement_is_valid(bare) &&
            !pattern_finds(&not_for_linux, bytes_of(*each)))
            strings_add_once(arena, &packages, arena_strdup(arena, bare));
    }
    return packages;
}
