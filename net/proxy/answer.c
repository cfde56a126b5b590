#include "net/proxy/answer.h"

#include <jansson.h>
#include <string.h>

enum { PIECE = 16 * 1024 };

static enum MHD_Result queue(struct MHD_Connection *connection, long status,
                             struct MHD_Response *answer)
{
    enum MHD_Result queued = MHD_queue_response(connection, (unsigned)status, answer);
    MHD_destroy_response(answer);
    return queued;
}

/* GitHub's clients show `message`, and those of registries and models `error`. */
static char *as_json(const char *words, const char *rule)
{
    json_t *body = json_pack("{ss ss ss?}", "message", words, "error", words, "rule", rule);
    char *text = body ? json_dumps(body, JSON_COMPACT) : NULL;
    json_decref(body);
    return text;
}

enum MHD_Result answer_refusal(struct MHD_Connection *connection, Request *request)
{
    const HttpRefusal *refusal = &request->refusal;
    const char *words =
        refusal->rule ? arena_printf(&request->arena, "CageCheck refused this request (%s). %s",
                                     refusal->rule, refusal->reason)
                      : arena_printf(&request->arena, "CageCheck's proxy: %s", refusal->reason);
    const char *accepted = headers_find(&request->headers, "Accept");
    AUTO_FREE char *json =
        accepted && strstr(accepted, "json") ? as_json(words, refusal->rule) : NULL;
    char *body = arena_printf(&request->arena, "%s\n", json ? json : words);
    struct MHD_Response *answer =
        mem_require(MHD_create_response_from_buffer(strlen(body), body, MHD_RESPMEM_MUST_COPY));
    MHD_add_response_header(answer, "Content-Type",
                            json ? "application/json" : "text/plain; charset=utf-8");
    if (refusal->rule)
        MHD_add_response_header(answer, "X-CageCheck-Rule", refusal->rule);
    if (refusal->status == MHD_HTTP_SERVICE_UNAVAILABLE)
        MHD_add_response_header(answer, "Retry-After", "1");
    return queue(connection, refusal->status, answer);
}

static ssize_t on_read(void *upstream, uint64_t position, char *out, size_t room)
{
    (void)position;
    ssize_t size = upstream_read(upstream, out, room);
    if (size > 0)
        return size;
    return size ? MHD_CONTENT_READER_END_WITH_ERROR : MHD_CONTENT_READER_END_OF_STREAM;
}

enum MHD_Result answer_response(struct MHD_Connection *connection, const Response *response,
                                Outbound *upstream)
{
    uint64_t length = response->length < 0 ? MHD_SIZE_UNKNOWN : (uint64_t)response->length;
    /* It would be called chunked otherwise, and some clients would wait for the chunks. */
    if (response->status == MHD_HTTP_NOT_MODIFIED && response->length < 0)
        length = 0;
    struct MHD_Response *answer =
        mem_require(MHD_create_response_from_callback(length, PIECE, on_read, upstream, NULL));
    /* The library takes no empty value, and to a client a blank is the same. */
    VEC_EACH (header, &response->headers)
        MHD_add_response_header(answer, header->name, *header->value ? header->value : " ");
    return queue(connection, response->status, answer);
}
