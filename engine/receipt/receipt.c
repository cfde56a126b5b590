#include "engine/receipt/receipt.h"

#include "engine/base/digest.h"
#include "engine/base/text.h"

void receipt_free(Receipt *receipt)
{
    arena_free(&receipt->arena);
    *receipt = (Receipt){0};
}

const ReviewedBranch *receipt_branch(const Receipt *receipt)
{
    return receipt->kind == RECEIPT_REHEARSAL ? receipt->rehearsal->branch : NULL;
}

static bool is_among(const FindingList *existing, const Finding *finding)
{
    VEC_EACH (each, existing)
        if (each->rule == finding->rule && each->line == finding->line && !finding->file &&
            text_equal(each->target, finding->target))
            return true;
    return false;
}

void receipt_excuse(Receipt *receipt, const FindingList *existing, bool drop)
{
    FindingList all = receipt->findings;
    if (receipt->findings_omitted)
        VEC_PUSH(&receipt->arena, &all,
                 (Finding){RULE_UNSCANNED, ACTION_HOLD, .message = RECEIPT_TOO_MANY,
                           .fingerprint = digest_sha256(&receipt->arena, receipt->source),
                           .alike = 1});
    receipt->findings = (FindingList){0};
    VEC_EACH (finding, &all) {
        finding->existing = is_among(existing, finding);
        if (finding->existing) {
            finding->action = ACTION_NOTE;
            finding->policy_line = NULL;
            /* The file is unchanged, so what was left out is old too. */
            if (finding->rule == RULE_UNSCANNED && !finding->line)
                receipt->findings_omitted = 0;
        }
        if (!finding->existing || !drop)
            VEC_PUSH(&receipt->arena, &receipt->findings, *finding);
    }
    findings_sort(&receipt->findings);
    receipt->verdict = findings_verdict(&receipt->findings, VERDICT_CLEAR);
}
