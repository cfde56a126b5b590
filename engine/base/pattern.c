#include "engine/base/pattern.h"

#include <pcre2.h>
#include <pthread.h>

static pthread_key_t data_key;

static void free_data(void *data)
{
    pcre2_match_data_free(data);
}

static void make_data_key(void)
{
    if (pthread_key_create(&data_key, free_data) != 0)
        mem_require(NULL);
}

/* One for each thread, freed when the thread ends. */
static pcre2_match_data *match_data(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_data_key);
    pcre2_match_data *data = pthread_getspecific(data_key);
    if (!data) {
        data = mem_require(pcre2_match_data_create(PATTERN_GROUPS, NULL));
        pthread_setspecific(data_key, data);
    }
    return data;
}

/* Of two threads that compile it at once, the first to finish wins. */
static const pcre2_code *code_of(Pattern *pattern)
{
    void *code = __atomic_load_n(&pattern->code, __ATOMIC_ACQUIRE);
    if (code)
        return code;
    int cause;
    PCRE2_SIZE offset;
    pcre2_code *own =
        mem_require(pcre2_compile((PCRE2_SPTR)pattern->source, PCRE2_ZERO_TERMINATED,
                                  PCRE2_DOLLAR_ENDONLY | PCRE2_DOTALL, &cause, &offset, NULL));
    if (__atomic_compare_exchange_n(&pattern->code, &code, own, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
        return own;
    pcre2_code_free(own);
    return code;
}

static PatternResult run(Pattern *pattern, Bytes bytes, size_t at, uint32_t options,
                         PatternMatch *match)
{
    pcre2_match_data *data = match_data();
    const char *text = bytes.data ? bytes.data : "";
    int groups =
        pcre2_match(code_of(pattern), (PCRE2_SPTR)text, bytes.size, at, options, data, NULL);
    if (groups <= 0)
        return groups == PCRE2_ERROR_NOMATCH ? PATTERN_ABSENT : PATTERN_GAVE_UP;
    const PCRE2_SIZE *span = pcre2_get_ovector_pointer(data);
    for (int i = 0; match && i < PATTERN_GROUPS; i++, span += 2)
        match->group[i] = i < groups && span[0] != PCRE2_UNSET
                              ? (Bytes){text + span[0], span[1] - span[0]}
                              : (Bytes){text, 0};
    return PATTERN_FOUND;
}

PatternResult pattern_match_at(Pattern *pattern, Bytes bytes, size_t at, Bytes *found)
{
    PatternMatch match;
    PatternResult result = run(pattern, bytes, at, PCRE2_ANCHORED, &match);
    if (result == PATTERN_FOUND)
        *found = match.group[match.group[1].size > 0];
    return result;
}

bool pattern_take(Pattern *pattern, Bytes *rest, PatternMatch *match)
{
    PatternMatch unwanted;
    match = match ? match : &unwanted;
    if (run(pattern, *rest, 0, 0, match) != PATTERN_FOUND)
        return false;
    const char *end = match->group[0].data + match->group[0].size;
    *rest = (Bytes){end, rest->size ? rest->size - (size_t)(end - rest->data) : 0};
    return true;
}

bool pattern_finds(Pattern *pattern, Bytes bytes)
{
    return run(pattern, bytes, 0, 0, NULL) == PATTERN_FOUND;
}

bool pattern_may_find(Pattern *pattern, Bytes bytes)
{
    return run(pattern, bytes, 0, 0, NULL) != PATTERN_ABSENT;
}

const char *pattern_group(Arena *arena, Pattern *pattern, Bytes bytes)
{
    PatternMatch match;
    return pattern_take(pattern, &bytes, &match) ? arena_text(arena, match.group[1]) : NULL;
}
