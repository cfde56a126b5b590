#include "net/completion.h"

#include "engine/base/text.h"
#include "engine/explain/advice.h"

enum { MOST_TOKENS = 4096, EVENT_LIMIT = 1024 * 1024, ESCAPE_SIZE = 6, LONGEST_COMPLAINT = 1000 };

#define BLANKS " \t\r\n"
#define THINK "<think>"
#define THINK_END "</think>"

typedef struct {
    const ServiceKeys *keys;
    Buf line, event; /* the unfinished line, and the data of the unfinished event */
    Buf other;       /* the lines before any event, in case the body is not a stream */
    Buf held;        /* text that is not yet told */
    enum { ANSWER_OPENING, ANSWER_THINKING, ANSWER_SPEAKING } phase;
    size_t size; /* of the text that was told */
    bool after_return, streamed, finished, out_of_room;
} ModelAnswer;

/* Only a tag that opens the answer starts thinking: later, it may be part of the code. */
static void skip_thinking(ModelAnswer *answer)
{
    Buf *held = &answer->held;
    while (answer->phase != ANSWER_SPEAKING) {
        if (answer->phase == ANSWER_THINKING) {
            const char *end = strstr(buf_text(held), THINK_END);
            if (!end) {
                buf_drop(held, held->size > strlen(THINK_END) ? held->size - strlen(THINK_END) : 0);
                return;
            }
            buf_drop(held, (size_t)(end - held->data) + strlen(THINK_END));
        }
        answer->phase = ANSWER_OPENING;
        buf_drop(held, strspn(buf_text(held), BLANKS));
        if (text_starts(buf_text(held), THINK))
            answer->phase = ANSWER_THINKING;
        else if (text_starts(THINK, buf_text(held)))
            return;
        else
            answer->phase = ANSWER_SPEAKING;
    }
}

static bool may_go_on(char byte)
{
    return (byte > ' ' && byte <= '~') || byte == '\r';
}

static void release(ModelAnswer *answer, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    if (answer->phase != ANSWER_SPEAKING || !size)
        return;
    Bytes text = arena_bytes(&arena, (Bytes){answer->held.data, size});
    advice_tell(answer->keys, CHAT_SAYS, text_replace(&arena, text, bytes_of("\r\n"), "\n").data);
    answer->size += size;
    buf_drop(&answer->held, size);
}

static void add_text(ModelAnswer *answer, const json_t *string)
{
    AUTO_ARENA Arena arena = {0};
    Buf *held = &answer->held;
    Bytes text = {json_string_value(string), json_string_length(string)};
    if (!text.size)
        return;
    buf_add_text(held, text_valid(&arena, text));
    skip_thinking(answer);
    size_t size = held->size;
    if (answer->phase == ANSWER_SPEAKING && answer->size + size > SERVICE_ANSWER_LIMIT) {
        size = SERVICE_ANSWER_LIMIT - answer->size;
        while (size && (held->data[size] & 0xc0) == 0x80)
            size--;
        answer->finished = answer->out_of_room = true;
    }
    while (size && may_go_on(held->data[size - 1]))
        size--;
    release(answer, size);
    if (answer->out_of_room)
        buf_free(held);
}

/* A service may end an event in the middle of a character. That costs the character, not the
 * answer: stray bytes and halves of surrogate pairs become U+FFFD. */
static json_t *parse(Bytes bytes)
{
    AUTO_ARENA Arena arena = {0};
    char *text = text_valid(&arena, bytes);
    json_t *json = json_loads(text, JSON_ALLOW_NUL, NULL);
    if (json)
        return json;
    for (char *at = text; (at = strchr(at, '\\')) && at[1]; at += 2)
        if (strnlen(at, ESCAPE_SIZE) == ESCAPE_SIZE && at[1] == 'u' && strchr("dD", at[2]) &&
            at[3] >= '8')
            for (int i = 2; i < ESCAPE_SIZE; i++)
                at[i] = "\\ufffd"[i];
    return json_loads(text, JSON_ALLOW_NUL, NULL);
}

/* `member` is where a choice keeps its text. Thinking has members of its own, which go unread. */
static bool take_choice(ModelAnswer *answer, Bytes bytes, const char *member, Error *error)
{
    AUTO_JSON json_t *json = parse(bytes);
    if (!json_is_object(json))
        return error_set(error, "what came back is not a chat completion; check " SERVICE_ADDRESS
                                ", which usually ends in /v1");
    const json_t *choice = json_array_get(json_object_get(json, "choices"), 0);
    const char *complaint = http_error_words(json);
    if (complaint && (!choice || json_object_get(json, "error")))
        return error_set(error, "the service reported an error (\"%s\"); try again",
                         strlen(complaint) <= LONGEST_COMPLAINT ? complaint : "...");
    add_text(answer, json_object_get(json_object_get(choice, member), "content"));
    const char *reason = json_text_at(choice, "finish_reason");
    answer->finished |= reason && *reason;
    answer->out_of_room |= text_equal(reason, "length");
    return true;
}

static bool end_event(ModelAnswer *answer, Error *error)
{
    AUTO_BUF Buf event = answer->event;
    answer->event = (Buf){0};
    const char *data = buf_text(&event) + strspn(buf_text(&event), BLANKS);
    bool is_last = text_starts(data, "[DONE]");
    answer->finished |= is_last;
    return is_last || !*data || take_choice(answer, buf_bytes(&event), "delta", error);
}

static bool end_line(ModelAnswer *answer, Error *error)
{
    AUTO_BUF Buf line = answer->line;
    answer->line = (Buf){0};
    if (text_starts(buf_text(&line), BYTE_ORDER_MARK))
        buf_drop(&line, strlen(BYTE_ORDER_MARK));
    if (!line.size)
        return end_event(answer, error);
    bool is_data = text_starts(line.data, "data:");
    buf_drop(&line, is_data ? strlen("data:") : 0);
    answer->streamed |= is_data || line.data[0] == ':';
    if (is_data || !answer->streamed) {
        Buf *kept = is_data ? &answer->event : &answer->other;
        buf_add(kept, line.data, line.size);
        buf_add_char(kept, '\n');
    }
    return true;
}

/* It asks for no more once the answer is over. */
static bool feed(void *context, Bytes piece, Error *error)
{
    ModelAnswer *answer = context;
    for (size_t at = 0; at < piece.size && !answer->finished; at++) {
        char byte = piece.data[at];
        bool second_half = byte == '\n' && answer->after_return;
        answer->after_return = byte == '\r';
        if (byte != '\r' && byte != '\n')
            buf_add_char(&answer->line, byte);
        else if (!second_half && !end_line(answer, error))
            return false;
    }
    if (answer->line.size + answer->event.size + answer->other.size > EVENT_LIMIT)
        return error_set(error, "the service sent an event of more than 1 MB");
    return !answer->finished;
}

static bool read_the_rest(ModelAnswer *answer, Error *error)
{
    AUTO_ERROR Error half_an_event = {0};
    if (end_line(answer, &half_an_event))
        end_event(answer, &half_an_event);
    if (answer->streamed)
        return answer->finished ||
               error_set(error, "the answer was cut off before its end; try again");
    return take_choice(answer, buf_bytes(&answer->other), "message", error);
}

static bool send_question(Http *http, const char *model, const Question *question,
                          const char *limit, ModelAnswer *answer, Error *error)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_JSON json_t *request = mem_require(json_pack(
        "{ss sb si s[{ss ss} {ss ss}]}", "model", model, "stream", true, limit, MOST_TOKENS,
        "messages", "role", "system", "content", question->instructions, "role", "user", "content",
        service_mask_keys(&arena, question->text, &http->keys)));
    AUTO_FREE char *body = json_compact(request);
    return http_request(http, "/chat/completions", body, feed, answer, error);
}

/* Newer models refuse `max_tokens`. It goes first all the same, since other services ignore its
 * successor and would then have no limit. */
bool completion_ask(Http *http, const char *model, const Question *question, Error *error)
{
    ModelAnswer answer = {&http->keys};
    advice_tell(answer.keys, CHAT_ASKS, model);
    bool whole = send_question(http, model, question, "max_tokens", &answer, error);
    if (!whole && http->wants_newer_limit) {
        error_free(error);
        whole = send_question(http, model, question, "max_completion_tokens", &answer, error);
    }
    whole = whole && (answer.finished || read_the_rest(&answer, error));
    release(&answer, whole ? answer.held.size : 0);
    if (whole && answer.size)
        advice_tell(answer.keys, answer.out_of_room ? CHAT_OUT_OF_ROOM : CHAT_ENDED, "");
    else if (whole)
        error_set(error, "the model %s; try again, or choose another with " SERVICE_MODEL,
                  answer.out_of_room ? "used up its room before it answered"
                                     : "gave an empty answer");
    buf_free(&answer.line);
    buf_free(&answer.event);
    buf_free(&answer.other);
    buf_free(&answer.held);
    return whole && answer.size;
}
