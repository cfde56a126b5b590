/* A whole answer, as `check` and `try` take it, gives a program or an error, and no file beside
 * the program leaves its folder. */
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/intake/script.h"
#include "tests/fuzz/fuzz.h"

static Strings list_files(const void *context, Arena *arena)
{
    (void)context;
    Strings names = {0};
    VEC_PUSH(arena, &names, "main.py");
    return names;
}

static bool has_file(const void *context, const char *name)
{
    (void)context;
    return text_equal(name, "main.py");
}

static Bytes read_file(const void *context, Arena *arena, const char *name)
{
    (void)arena;
    return has_file(context, name) ? bytes_of(FUZZ_FILE) : (Bytes){0};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error error = {0};
    AUTO_FREE char *text = fuzz_text(data, size);
    UserFiles files = {list_files, read_file};
    Paste ways[] = {
        {0},
        {.pick = size % 2 ? "1,2" : NULL, .wants_tests = size % 2 == 0},
        {.rehearses = true, .files = &files},
        {.rehearses = true, .files = &files, .into = size % 2 ? "." : "main.py"},
    };
    for (size_t at = 0; at < ARRAY_LEN(ways); at++) {
        AUTO_ERROR Error refusal = {0};
        AUTO_PARSED Parsed parsed = {0};
        ways[at].input = (Bytes){text, size};
        ways[at].has_file = at ? has_file : NULL;
        Source source;
        Inputs inputs = {0};
        if (ways[at].rehearses ? !script_read(&arena, ways[at], &source, &refusal)
                               : !intake_take(&arena, &ways[at], &source, &parsed, &refusal)) {
            fuzz_require(refusal.message);
            continue;
        }
        if (source.answer && source.answer->prose)
            (void)answer_title(&arena, source.answer->prose);
        if (answer_add_files(&arena, source.answer, &inputs, &error))
            VEC_EACH (file, &inputs.files) {
                fuzz_require(*file->name != '/' && !path_climbs(path_normal(&arena, file->name)));
                (void)script_mentions(&arena, file, source.language, fuzz_policy());
            }
    }
    return 0;
}
