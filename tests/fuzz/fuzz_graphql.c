/* A document means the same without its comments and spacing, and each mutation has a name. */
#include "engine/base/json.h"
#include "net/proxy/graphql.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_FREE char *text = fuzz_text(data, size);
    AUTO_JSON json_t *variables = json_pack("{s:{s:s}, s:i}", "input", "title", "one", "count", 1);
    AUTO_JSON json_t *once = json_array(), *twice = json_array();
    Graphql parser = {variables, once};
    if (!graphql_read(&arena, text, &parser))
        return 0;
    for (size_t at = 0; at < json_array_size(once); at++)
        fuzz_require(json_text_at(json_array_get(once, at), "name"));
    AUTO_BUF Buf plain = {0};
    VEC_EACH (token, &parser.tokens)
        buf_printf(&plain, "%s ", *token);
    fuzz_require(graphql_read(&arena, buf_text(&plain), &(Graphql){variables, twice}) &&
                 json_equal(once, twice));
    return 0;
}
