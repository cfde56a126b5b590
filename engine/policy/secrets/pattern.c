#include "engine/policy/secrets/pattern.h"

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
        data = mem_require(pcre2_match_data_create(2, NULL));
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
    pcre2_code *own = pcre2_compile((PCRE2_SPTR)pattern->source, PCRE2_ZERO_TERMINATED,
                                    PCRE2_DOLLAR_ENDONLY | PCRE2_DOTALL, &cause, &offset, NULL);
    if (__atomic_compare_exchange_n(&pattern->code, &code, own, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
        return own;
    pcre2_code_free(own);
    return code;
}

static PatternResult match(Pattern *pattern, Bytes bytes, size_t at, uint32_t options, Bytes *found)
{
    pcre2_match_data *data = match_data();
    int groups =
        pcre2_match(code_of(pattern), (PCRE2_SPTR)bytes.data, bytes.size, at, options, data, NULL);
    if (groups <= 0)
        return groups == PCRE2_ERROR_NOMATCH ? PATTERN_ABSENT : PATTERN_GAVE_UP;
    const PCRE2_SIZE *span = pcre2_get_ovector_pointer(data) + (groups > 1 ? 2 : 0);
    *found = (Bytes){bytes.data + span[0], span[1] - span[0]};
    return PATTERN_FOUND;
}

PatternResult pattern_match_at(Pattern *pattern, Bytes bytes, size_t at, Bytes *found)
{
    return match(pattern, bytes, at, PCRE2_ANCHORED, found);
}

bool pattern_finds(Pattern *pattern, Bytes bytes)
{
    Bytes found;
    return match(pattern, bytes, 0, 0, &found) == PATTERN_FOUND;
}

bool pattern_search(Pattern *pattern, const char *text)
{
    Bytes found;
    return match(pattern, bytes_of(text), 0, 0, &found) != PATTERN_ABSENT;
}
