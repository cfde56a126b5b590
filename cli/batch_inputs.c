#include "cli/batch_inputs.h"

#include "app/presets.h"
#include "cli/batch.h"
#include "cli/output.h"
#include "cli/sarif.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"

#include <errno.h>
#include <unistd.h>

bool batch_read(const char *path, Buf *bytes, Error *error)
{
    if (!text_equal(path, "-")) {
        if (file_read(path, INTAKE_FILE_LIMIT, bytes, error))
            return true;
        if (errno == EISDIR)
            error_set(error, "%s is a folder; name the Python files in it", path);
        return false;
    }
    if (isatty(STDIN_FILENO))
        output_message("paste the code, then press Ctrl-D on a line of its own");
    if (fd_read_all(STDIN_FILENO, INTAKE_FILE_LIMIT, bytes))
        return true;
    if (errno != EFBIG)
        return error_set(error, "cannot read standard input: %m");
    AUTO_ARENA Arena arena = {0};
    return error_set(error, "standard input is larger than the limit of %s",
                     text_size(&arena, INTAKE_FILE_LIMIT));
}

static bool read_preset(const char *name, Buf *bytes, Error *error)
{
    const Preset *preset = preset_find(name);
    if (!preset)
        return error_set(error, "there is no preset '%s'; `cagecheck presets` lists them", name);
    buf_add_text(bytes, preset->source);
    return true;
}

const char *batch_inputs_name(const char *word)
{
    return text_equal(word, "-") ? "stdin" : word;
}

bool batch_inputs_choose(const Args *args, Strings *words, Error *error)
{
    Strings presets = args_values(args, "preset");
    *words = presets.len ? presets : args->operands;
    if (presets.len && args->operands.len)
        return error_set(error, "give either --preset or paths, not both");
    if (!words->len && args->passed_on.len)
        return error_set(error, "nothing to check, since what follows -- is given to the code; "
                                "write a name that starts with a dash as ./-name.py");
    if (!words->len)
        return error_set(error, "nothing to check; give a path, - for standard input, or "
                                "--preset NAME");
    size_t piped = 0;
    VEC_EACH (word, words)
        piped += text_equal(*word, "-");
    return piped <= 1 || error_set(error, "standard input can be read only once; give - once");
}

static BatchInput read_at_once(const Args *args, const char *word)
{
    AUTO_BUF Buf bytes = {0};
    AUTO_ERROR Error error = {0};
    if (args_has(args, "preset") ? read_preset(word, &bytes, &error)
                                 : batch_read(word, &bytes, &error))
        return (BatchInput){word, .bytes = arena_bytes(args->arena, buf_bytes(&bytes))};
    return (BatchInput){word, .fault = arena_strdup(args->arena, error.message)};
}

static bool is_new(Arena *arena, Map *seen, const char *path)
{
    const char *folder = file_real_path(arena, path_folder(arena, path));
    void **slot =
        map_put(arena, seen, bytes_of(folder ? path_join(arena, folder, path_base(path)) : path));
    bool unseen = !*slot;
    *slot = seen;
    return unseen;
}

static void add_folder(Arena *arena, BatchInputs *inputs, BatchInput folder,
                       const Strings *secret_globs)
{
    Tree *tree = &inputs->tree;
    tree->entries.len = 0;
    tree_add(arena, tree, folder.word, secret_globs);
    inputs->has_folder = true;
    VEC_EACH (entry, &tree->entries)
        VEC_PUSH(arena, &inputs->list,
                 (BatchInput){entry->path, entry->fault, .root = folder.root, .from_folder = true});
    if (!tree->entries.len)
        VEC_PUSH(arena, &inputs->barren, folder.word);
}

/* A file that is named wins over the same one in a folder. */
static void drop_repeats(BatchInputs *inputs)
{
    AUTO_ARENA Arena arena = {0};
    Map seen = {0};
    size_t kept = 0;
    VEC_EACH (input, &inputs->list)
        if (!input->from_folder)
            (void)is_new(&arena, &seen, input->word);
    VEC_EACH (input, &inputs->list)
        if (!input->from_folder || is_new(&arena, &seen, input->word))
            inputs->list.items[kept++] = *input;
    inputs->list.len = kept;
}

BatchInputs batch_inputs_find(const Args *args, const Strings *words, const Strings *secret_globs)
{
    BatchInputs inputs = {0};
    Strings roots = {0};
    VEC_EACH (word, words) {
        if (args_has(args, "preset") || text_equal(*word, "-")) {
            VEC_PUSH(args->arena, &inputs.list, read_at_once(args, *word));
            continue;
        }
        BatchInput input = {*word};
        if (args_has(args, "sarif"))
            input.root = sarif_root(args->arena, *word, &roots);
        if (folder_exists(*word))
            add_folder(args->arena, &inputs, input, secret_globs);
        else
            VEC_PUSH(args->arena, &inputs.list, input);
    }
    if (inputs.has_folder && words->len > 1)
        drop_repeats(&inputs);
    /* With no file at all, a clean exit would pass for a clean result. */
    bool nothing = !inputs.list.len;
    VEC_EACH (folder, &inputs.barren) {
        const char *said = arena_printf(args->arena,
                                        "%s holds no Python file or notebook, outside virtual "
                                        "environments and what git ignores",
                                        *folder);
        if (nothing)
            VEC_PUSH(args->arena, &inputs.list, (BatchInput){*folder, .fault = said});
        else
            output_message("%s", said);
    }
    inputs.has_folder &= !nothing;
    VEC_EACH (warning, &inputs.tree.warnings)
        output_message("%s", *warning);
    return inputs;
}
