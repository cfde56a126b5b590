#include "engine/base/error.h"

#include "engine/base/buf.h"

#include <errno.h>
#include <stdlib.h>

__attribute__((format(printf, 2, 0))) static void set_message(Error *error, const char *format,
                                                              va_list args)
{
    int cause = errno;
    Buf text = {0};
    buf_vprintf(&text, format, args);
    free(error->message);
    error->message = text.data;
    errno = cause;
}

bool error_set(Error *error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    set_message(error, format, args);
    va_end(args);
    return false;
}

bool error_advise(Error *error, Remedy remedy, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    set_message(error, format, args);
    va_end(args);
    error->remedy = remedy;
    return false;
}

const char *error_word(Error *error, RemedyTerms terms)
{
    if (terms[error->remedy])
        error_advise(error, REMEDY_NONE, "%s %s%s%s", error->message, terms[error->remedy],
                     error->value ? " " : "", error->value ? error->value : "");
    return error->message;
}

void error_free(Error *error)
{
    free(error->message);
    free(error->value);
    *error = (Error){0};
}
