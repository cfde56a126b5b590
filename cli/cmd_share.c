#include "app/share.h"
#include "cli/command.h"
#include "cli/output.h"
#include "engine/policy/shared_files.h"

static Status run(const Args *args, Error *error)
{
    AUTO_SHARING Sharing sharing = {0};
    if (!share_plan(args->db, ".", &sharing, error))
        return STATUS_FAILED;
    const char *key = args_value(args, "key");
    if (share_has_work(&sharing) && !share_sign(&sharing, key, error))
        return status_fail(error, "%s%s", error->message,
                           key ? "" : "; name an SSH key with --key FILE");
    VEC_EACH (file, &sharing.files)
        output_field(file->revokes ? "Revoked" : "Shared", "%s", share_describe(args->arena, file));
    Strings outcome = share_outcome(args->arena, &sharing);
    VEC_EACH (sentence, &outcome)
        output_prose("%s", *sentence);
    if (sharing.unlisted)
        output_line("%s", sharing.unlisted);
    if (share_has_work(&sharing))
        output_field("Next", "git add :/" SHARED_FOLDER " && git commit");
    return STATUS_YES;
}

const Command cmd_share = {
    .name = "share",
    .summary = "Sign this repository's approvals into its files, for teammates and CI",
    .details = "Each approval of a finding, and each revocation, becomes a file under "
               ".cagecheck/approvals/. Commit them. They count where the base commit lists your "
               "key in .cagecheck/allowed_signers, which is started if there is none.",
    .options =
        OPTIONS({"key", "FILE", "the SSH key (default: git's user.signingkey)", .kind = ARG_FILE}),
    .needs = NEEDS_TO_WRITE,
    .run = run,
};
