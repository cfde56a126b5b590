#include "engine/receipt/command_receipt.h"

#include "engine/base/clock.h"
#include "engine/base/digest.h"
#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/base/version.h"
#include "engine/receipt/command_wording.h"
#include "engine/receipt/redact.h"

/* Decisions and erasures go by this hash. Intake takes no text that starts with this byte, so no
 * snippet has the same. The words are the masked ones, so it cannot confirm a guessed password. */
static const char *hash_of(Arena *arena, const Strings *argv)
{
    AUTO_BUF Buf bytes = {0};
    buf_add_char(&bytes, '\xff');
    VEC_EACH (word, argv) {
        buf_add_char(&bytes, '\0');
        buf_add_text(&bytes, *word);
    }
    return digest_sha256(arena, buf_bytes(&bytes));
}

void command_receipt_make(Receipt *receipt, const CommandRun *raw, const Policy *policy)
{
    Arena *arena = &receipt->arena;
    CommandRun *command = receipt->command = ARENA_NEW(arena, CommandRun);
    *command = *raw;
    receipt->kind = RECEIPT_COMMAND;
    receipt->policy_name = policy->name;
    receipt->policy_path = policy->path;
    receipt->policy_text = policy->text;
    receipt->limits = policy->limits;
    redact_command(receipt);

    receipt->id = digest_random_id(arena);
    receipt->at = clock_now_text(arena);
    receipt->version = CAGECHECK_VERSION;
    receipt->origin = "run";
    receipt->name = path_base(command->argv.items[0]);
    receipt->source = bytes_of(text_shell_line(arena, &command->argv));
    receipt->sha256 = hash_of(arena, &command->argv);
    bool refused = command->refusals.len || command->refusals_omitted;
    receipt->verdict = command->boundary.allow_all ? VERDICT_UNCAGED
                       : refused                   ? VERDICT_REFUSED
                                                   : VERDICT_CAGED;
    command->recommendation = command_wording_recommend(arena, command);
}
