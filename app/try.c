#include "app/try.h"

#include "app/try_packages.h"
#include "engine/base/clock.h"
#include "engine/base/digest.h"
#include "engine/base/file.h"
#include "engine/base/folder.h"
#include "engine/base/job.h"
#include "engine/base/text.h"
#include "engine/base/version.h"
#include "engine/change/impacts.h"
#include "engine/change/picture.h"
#include "engine/change/summary.h"
#include "engine/finding/contained.h"
#include "engine/finding/needed.h"
#include "engine/lang/intake/intake.h"
#include "engine/receipt/redact.h"
#include "engine/rehearsal/granted.h"
#include "engine/rehearsal/run_line.h"

#include <fcntl.h>
#include <unistd.h>

enum { PICTURE_START = 64 };

static bool find_folders(Arena *arena, const TryRequest *request, RehearsalRequest *run,
                         Error *error)
{
    const Policy *policy = request->policy;
    Strings given = request->folders;
    if (!given.len)
        VEC_PUSH(arena, &given, ".");
    VEC_EACH (name, &given) {
        const char *folder =
            **name ? file_real_path(arena, places_absolute(arena, policy->places.home, *name))
                   : NULL;
        if (!folder || !folder_exists(folder))
            return error_advise(error, REMEDY_FOLDER, "there is no folder \"%s\"; name one", *name);
        if (!folder[1])
            return error_advise(error, REMEDY_FOLDER,
                                "all of / cannot be rehearsed; name the folder to work in");
        if (!request->folders.len && text_equal(folder, policy->real_home))
            return error_advise(error, REMEDY_FOLDER,
                                "the working folder is your home; name the folder to work in");
        strings_add_once(arena, &run->folders, folder);
        run->start = run->start ? run->start : folder;
    }
    return true;
}

const char *try_start(Arena *arena, const TryRequest *request, Error *error)
{
    RehearsalRequest run = {0};
    return find_folders(arena, request, &run, error) ? run.start : NULL;
}

Strings try_packages_to_confirm(Arena *arena, const TryRequest *request)
{
    AUTO_ERROR Error told_by_the_run = {0};
    RehearsalRequest run = {request->policy};
    Code code;
    return find_folders(arena, request, &run, &told_by_the_run) &&
                   code_read(arena, &request->code, &run, &code, &told_by_the_run) &&
                   code.language != REHEARSED_DIFF
               ? try_packages_named(arena, &code.source, &request->grants)
               : (Strings){0};
}

/* A link, since the same file may be a change as well. */
static void keep_pictures(Arena *arena, const Strings *shown, const Stage *stage, Rehearsed *kept)
{
    VEC_EACH (file, shown) {
        char start[PICTURE_START];
        AUTO_CLOSE int fd = open(*file, O_RDONLY | O_CLOEXEC);
        ssize_t size = fd < 0 ? 0 : read(fd, start, sizeof start);
        const char *form = size > 0 ? picture_describe(arena, (Bytes){start, (size_t)size}) : NULL;
        const char *path =
            arena_printf(arena, "%s/picture-%zu.png", stage->folder, kept->pictures.len + 1);
        if (form && link(*file, path) == 0)
            VEC_PUSH(arena, &kept->pictures, (ShownPicture){path, form});
    }
}

static bool rehearse(const Code *code, RehearsalRequest *run, Receipt *receipt, Stage *stage,
                     Findings *findings, RehearsalResult *result, Error *error)
{
    bool is_diff = code->language == REHEARSED_DIFF;
    if (!stage_make(&receipt->arena, receipt->id, stage, error))
        return false;
    run->store = stage->store;
    if (!(is_diff ? rehearsal_patch : rehearsal_run)(run, findings, result, error))
        return false;
    if (!is_diff) {
        receipt->run = &result->run;
        result->run.python = code->python;
        code_conclude(code, result, findings);
    }
    Changes *changes = &result->changes;
    granted_judge_changes(run, changes, findings);
    Impacts impacts = impacts_judge(changes, &run->folders, findings);
    Rehearsed *rehearsed = receipt->rehearsal;
    rehearsed->traffic = result->traffic;
    if (!findings_count(&findings->list, ACTION_BLOCK)) {
        if (!is_diff)
            rehearsed->run_line = run_line_make(&receipt->arena, run, code, changes);
        keep_pictures(&receipt->arena, &result->pictures, stage, rehearsed);
        if ((changes->list.len || rehearsed->pictures.len) &&
            !stage_save(stage, changes, &impacts, &rehearsed->manifest, error))
            return false;
    }
    changes_summarise(&receipt->arena, changes, &impacts, rehearsed);
    return true;
}

void try_conclude(Receipt *receipt, Findings *findings)
{
    const Policy *policy = findings->policy;
    findings_sort(&findings->list);
    receipt->kind = RECEIPT_REHEARSAL;
    receipt->version = CAGECHECK_VERSION;
    receipt->policy_name = policy->name;
    receipt->policy_path = policy->path;
    receipt->policy_text = policy->text;
    receipt->approve_held = policy->approve_held;
    receipt->limits = policy->rehearsal;
    receipt->verdict = findings_verdict(&findings->list, VERDICT_PASSED);
    receipt->findings = findings->list;
    receipt->findings_omitted = findings->omitted;
    receipt->at = clock_now_text(&receipt->arena);
    receipt->sha256 = digest_sha256(&receipt->arena, receipt->source);
}

static void conclude(const TryRequest *request, const Code *code, Findings *findings,
                     const RehearsalResult *result, Receipt *receipt)
{
    Arena *arena = &receipt->arena;
    receipt->origin = request->origin;
    receipt->name = request->code.name;
    receipt->source = code->source.bytes;
    receipt->intake = code->source.steps;
    receipt->answer = code->source.answer;
    receipt->inputs = code->inputs;
    receipt->pytest = code->is_tests;
    receipt->packages = intake_packages(arena, &code->source);
    receipt->follows = arena_strdup(arena, request->follows);
    try_conclude(receipt, findings);
    const char **run_line = &receipt->rehearsal->run_line, *whole = arena_strdup(arena, *run_line);
    redact_receipt(receipt, &(RawOutput){result->out, result->err}, findings->without_secrets);
    /* With a part masked, it is another command. */
    *run_line = text_equal(*run_line, whole) ? whole : NULL;
}

bool try_run(const TryRequest *request, Receipt *receipt, Stage *stage, Error *error)
{
    *receipt = (Receipt){0};
    Arena *arena = &receipt->arena;
    const Policy *policy = request->policy;
    Findings findings = {arena, policy};
    RehearsalRequest run = {policy, policy->rehearsal, .onlooker = request->onlooker,
                            request->grants, .stand_ins = request->stand_ins};
    RehearsalResult *result = ARENA_NEW(arena, RehearsalResult);
    Code code;
    if (!find_folders(arena, request, &run, error) ||
        !code_prepare(&request->code, &code, &run, &findings, error))
        return false;
    if (code.language == REHEARSED_DIFF)
        run.grants.len = 0;
    if (!granted_prepare(&run, &findings, error))
        return false;
    receipt->id = digest_random_id(arena);
    receipt->rehearsal = ARENA_NEW(arena, Rehearsed);
    *receipt->rehearsal = (Rehearsed){run.folders, run.start, code.language, .totals = "none"};
    receipt->rehearsal->file =
        request->code.path ? file_real_path(arena, request->code.path) : NULL;
    if (granted_may_run(&findings.list) &&
        !(try_packages_provide(&request->code, &code, &run, receipt->rehearsal, &findings, error) &&
          rehearse(&code, &run, receipt, stage, &findings, result, error)))
        return false;
    receipt->rehearsal->grants = run.grants;
    if (code.language != REHEARSED_DIFF)
        receipt->rehearsal->needed = granted_needs(&run, &findings, &result->traffic, receipt->run);
    if (code.language != REHEARSED_DIFF && (!receipt->run || receipt->run->exit))
        try_packages_offer(&code, &findings, receipt->rehearsal);
    conclude(request, &code, &findings, result, receipt);
    return true;
}

bool try_would_contain(Arena *arena, const Receipt *receipt, Strings *folders)
{
    bool is_rehearsal = receipt->kind == RECEIPT_REHEARSAL;
    if (is_rehearsal)
        strings_add_all(arena, folders, &receipt->rehearsal->folders);
    size_t had = folders->len;
    return !receipt->change_only && !receipt->pytest && !receipt->findings_omitted &&
           findings_remedy(arena, &receipt->findings, folders) == REMEDY_TRY &&
           (!is_rehearsal || folders->len > had);
}

bool try_would_pass_with(Arena *arena, const Receipt *receipt, Strings *folders, GrantList *grants)
{
    const Rehearsed *was = receipt->kind == RECEIPT_REHEARSAL ? receipt->rehearsal : NULL;
    const char *start = was ? was->start : text_or_empty(file_real_path(arena, "."));
    Receipt rest = *receipt;
    rest.findings = (FindingList){0};
    bool lacks_host = false;
    VEC_EACH (finding, &receipt->findings) {
        Grant grant;
        bool is_met = needed_for(arena, finding, start, receipt->source, &grant) &&
                      (was || grant.kind == GRANT_NET || *grant.value != '/');
        if (is_met && !was)
            grant_add(arena, grants, grant);
        if (needed_host_is_unknown(finding))
            lacks_host |= finding->action == ACTION_BLOCK;
        else if (!is_met)
            VEC_PUSH(arena, &rest.findings, *finding);
    }
    if (!was && (lacks_host || grants->len))
        needed_add_written_hosts(arena, &receipt->findings, receipt->source, grants);
    const GrantList *both[] = {was ? &was->grants : NULL, was ? &was->needed : NULL};
    for (size_t at = 0; was && at < ARRAY_LEN(both); at++)
        VEC_EACH (grant, both[at])
            grant_add(arena, grants, *grant);
    bool needs_more = was ? was->needed.len : grants->len || lacks_host;
    return try_would_contain(arena, &rest, folders) ||
           (needs_more && !receipt->change_only && !receipt->pytest &&
            !findings_count(&rest.findings, ACTION_BLOCK));
}

bool try_record(Db *db, const Policy *policy, Record *record, Stage *stage, Error *error)
{
    if (!record_add(db, record, (ApprovalPlace){policy}, error))
        return error_set(error, "no verdict, since it could not be recorded: %s", error->message);
    stage->is_kept = record->receipt.rehearsal->manifest;
    return true;
}

bool try_and_record(Db *db, const TryRequest *request, Record *record, Error *error)
{
    *record = (Record){0};
    Stage stage = {0};
    job_defer_stop();
    bool done = try_run(request, &record->receipt, &stage, error) &&
                (!job_must_stop() || record->receipt.rehearsal->traffic.writes) &&
                try_record(db, request->policy, record, &stage, error);
    /* Many files take longer to erase than a stop allows. */
    if (job_must_stop())
        alarm(0);
    stage_close(&stage);
    job_allow_stop();
    if (!done)
        record_free(record);
    return done;
}
