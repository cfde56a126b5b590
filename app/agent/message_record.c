/* Inputs and records as the parts of a message. */
#include "app/agent/message.h"
#include "app/approval.h"
#include "engine/base/json.h"
#include "engine/base/text.h"
#include "engine/finding/remedies.h"

#include <inttypes.h>

enum { MOST_FILES = 4096 };

void message_add_inputs(Message *message, const Inputs *inputs)
{
    message_add(message, PART_STDIN, inputs->standard_input);
    VEC_EACH (argument, &inputs->args)
        message_add_text(message, PART_ARGUMENT, *argument);
    VEC_EACH (file, &inputs->files) {
        message_add_text(message, PART_FILE_NAME, file->name);
        message_add(message, PART_CONTENT, file->content);
        message_add_text(message, PART_TIME,
                         arena_printf(message->arena, "%" PRId64, file->modified_ns));
    }
}

/* The bytes of the next part, if it has this tag. */
static Bytes after(const Message *message, const Part *part, PartTag tag)
{
    bool has = part + 1 < message->parts.items + message->parts.len && part[1].tag == tag;
    return has ? part[1].bytes : (Bytes){0};
}

bool message_get_inputs(const Message *message, Inputs *inputs, Error *error)
{
    *inputs = (Inputs){.standard_input = message_get(message, PART_STDIN)};
    size_t size = inputs->standard_input.size;
    VEC_EACH (part, &message->parts) {
        if (part->tag == PART_ARGUMENT)
            VEC_PUSH(message->arena, &inputs->args, part->bytes.data);
        if (part->tag == PART_TIME && inputs->files.len)
            inputs->files.items[inputs->files.len - 1].modified_ns =
                strtoll(part->bytes.data, NULL, 10);
        if (part->tag != PART_FILE_NAME)
            continue;
        Bytes content = after(message, part, PART_CONTENT);
        size += content.size;
        if (inputs->files.len == MOST_FILES)
            return error_advise(error, REMEDY_PROJECT,
                                "it has more than %d input files; name their folder", MOST_FILES);
        if (!inputs_add_bytes(message->arena, inputs, part->bytes.data,
                              content.data ? content : bytes_of(""), error))
            return false;
    }
    return size <= INPUTS_LIMIT || error_set(error, "the inputs pass the limit of %s",
                                             text_size(message->arena, INPUTS_LIMIT));
}

void message_add_record(Message *message, const Record *record)
{
    const Receipt *receipt = &record->receipt;
    const Release *released = &record->released;
    AUTO_JSON json_t *json = mem_require(json_pack(
        "[o, b, b, o, o, o, s?, s?, s?, s?, s?, s?, s?]", receipt_to_json(receipt),
        record_is_erased(record), record->trimmed, decision_to_json(&record->decision),
        decision_to_json(&record->earlier), decision_to_json(&record->current),
        record->blocked_later, record->blocked_earlier, released->by, released->at, released->path,
        record->changed_module, approval_lapse(message->arena, record, remedy_flags)));
    AUTO_FREE char *text = json_compact(json);
    message_add_text(message, PART_RECORD, arena_strdup(message->arena, text));
    message_add(message, PART_SOURCE, receipt->source);
    message_add(message, PART_STDIN, receipt->inputs.standard_input);
    VEC_EACH (file, &receipt->inputs.files) {
        message_add_text(message, PART_FILE_NAME, file->name);
        message_add(message, PART_CONTENT, file->content);
    }
    if (!receipt->run || receipt->verdict == VERDICT_BLOCKED)
        return;
    VEC_EACH (made, &receipt->run->made) {
        message_add_text(message, PART_MADE_NAME, made->name);
        message_add(message, made->fault ? PART_FAULT : PART_CONTENT,
                    made->fault ? bytes_of(made->fault) : made->content);
    }
}

static const char *text_of(Arena *arena, const json_t *json)
{
    return arena_strdup(arena, json_string_value(json));
}

static Decision decision_of(Arena *arena, const json_t *json)
{
    Decision decision = {.by = text_of(arena, json_object_get(json, "by")),
                         .at = text_of(arena, json_object_get(json, "at")),
                         .note = text_of(arena, json_object_get(json, "note")),
                         .receipt = text_of(arena, json_object_get(json, "receipt"))};
    const char *state = json_text_at(json, "state");
    if (state)
        decision_state_find(state, &decision.state);
    return decision;
}

static void get_contents(const Message *message, Receipt *receipt)
{
    receipt->source = message_get(message, PART_SOURCE);
    receipt->inputs.standard_input = message_get(message, PART_STDIN);
    size_t files = 0;
    VEC_EACH (part, &message->parts) {
        Bytes content = after(message, part, PART_CONTENT);
        if (part->tag == PART_FILE_NAME && files < receipt->inputs.files.len)
            receipt->inputs.files.items[files++].content = content;
        if (part->tag == PART_MADE_NAME && receipt->run)
            VEC_PUSH(message->arena, &receipt->run->made,
                     (MadeFile){part->bytes.data, content, after(message, part, PART_FAULT).data});
    }
}

bool message_get_record(const Message *message, Record *record, Error *error)
{
    Arena *arena = message->arena;
    Bytes text = message_get(message, PART_RECORD);
    AUTO_JSON json_t *json = json_loadb(text.data, text.size, 0, NULL);
    size_t next = 0;
    if (!receipt_from_json(json_array_get(json, next++), &record->receipt, error))
        return error_set(error, "cannot read the supervisor's receipt: %s", error->message);
    const json_t *erased = json_array_get(json, next++), *trimmed = json_array_get(json, next++);
    if (json_is_true(erased))
        record->receipt.kind = RECEIPT_ERASED;
    record->trimmed = json_is_true(trimmed);
    Decision *decisions[] = {&record->decision, &record->earlier, &record->current};
    for (size_t at = 0; at < ARRAY_LEN(decisions); at++)
        *decisions[at] = decision_of(arena, json_array_get(json, next++));
    const char **texts[] = {&record->blocked_later, &record->blocked_earlier,
                            &record->released.by,   &record->released.at,
                            &record->released.path, &record->changed_module,
                            &record->lapse};
    for (size_t at = 0; at < ARRAY_LEN(texts); at++)
        *texts[at] = text_of(arena, json_array_get(json, next++));
    get_contents(message, &record->receipt);
    return true;
}
