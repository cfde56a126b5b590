/* The modules that a run wrote itself, which its approval covers as well. */
#include "engine/base/digest.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/check/modules/files.h"
#include "engine/check/modules/modules.h"
#include "engine/policy/secrets/secrets.h"

/* The next run would import it unscanned, so it may bring nothing that the approver did not see. */
static bool brings_nothing(const Receipt *receipt, const Policy *policy, const char *name,
                           const Source *source)
{
    AUTO_ARENA Arena arena = {0};
    Findings findings = {&arena, policy};
    language_scan(source, name, &findings);
    VEC_EACH (finding, &findings.list) {
        bool is_seen = finding->action == ACTION_NOTE;
        VEC_EACH (seen, &receipt->findings)
            is_seen |= seen->action == finding->action && seen->rule == finding->rule &&
                       text_equal(seen->file, name) && text_equal(seen->target, finding->target);
        if (!is_seen)
            return false;
    }
    return !findings.omitted;
}

/* Nor may it lead to a module that the receipt does not list. Where one could be put is sought. */
static bool imports_only_listed(Receipt *receipt, const Policy *policy, const char *name,
                                const Source *source)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ERROR Error unlisted = {0};
    ModuleFiles files = {&arena, receipt->project};
    ModuleImports imports = source->language->imports(&arena, source->text, policy);
    Map known = modules_by_name(&arena, receipt);
    const char *const folders[] = {"", "src", path_folder(&arena, name)};
    Strings stems = {0}, found = {0};
    VEC_EACH (import, &imports.list) {
        Strings parts = text_words(&arena, import->module, ".");
        if (import->member)
            VEC_PUSH(&arena, &parts, import->member);
        if (import->any_member || text_starts(import->module, ".."))
            return false;
        for (size_t at = 0; at < ARRAY_LEN(folders); at++) {
            const char *stem = folders[at];
            VEC_EACH (part, &parts) {
                stem = module_files_join(&arena, stem, *part);
                strings_add_once(&arena, &stems, stem);
            }
        }
    }
    VEC_EACH (stem, &stems)
        if (!module_files_of(&files, *stem, &found, &unlisted))
            return false;
    VEC_EACH (file, &found)
        if (!map_get(&known, bytes_of(*file)))
            return false;
    VEC_EACH (stem, &stems)
        strings_add_once(&receipt->arena, &receipt->modules.sought,
                         secrets_mask_text(&receipt->arena, *stem));
    return !imports.extends_path;
}

void modules_note_written(Receipt *receipt, const Policy *policy)
{
    Arena *kept = &receipt->arena;
    AUTO_ARENA Arena arena = {0};
    Map known = modules_by_name(&arena, receipt), sought = modules_sought(&arena, receipt);
    for (size_t at = 0; receipt->run && at < receipt->run->made.len; at++) {
        AUTO_ARENA Arena decoding = {0};
        AUTO_ERROR Error not_text = {0};
        const MadeFile *file = &receipt->run->made.items[at];
        Source source;
        if (file->fault || !text_ends(file->name, ".py") ||
            !(map_get(&known, bytes_of(file->name)) || modules_is_sought(&sought, file->name)))
            continue;
        if (!file->content.size ||
            (intake_decode(&decoding, file->content, &source, &not_text) &&
             brings_nothing(receipt, policy, file->name, &source) &&
             (!receipt->project || imports_only_listed(receipt, policy, file->name, &source))))
            VEC_PUSH(kept, &receipt->modules.written,
                     (ProjectModule){secrets_mask_text(kept, file->name),
                                     digest_sha256(kept, file->content), .scanned = true});
    }
}

bool modules_was_written(const Receipt *receipt, const char *name, const char *sha256)
{
    VEC_EACH (module, &receipt->modules.written)
        if (text_equal(module->name, name) && text_equal(module->sha256, sha256))
            return true;
    return false;
}
