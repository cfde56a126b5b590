/* Requests to one service, bounded in size, time and tries. No redirect is followed, TLS is always
 * verified, and a key crosses no network in the clear. */
#pragma once

#include "engine/base/json.h"
#include "engine/explain/service.h"

#include <curl/curl.h>

/* Set the first three, and leave the rest zero. */
typedef struct {
    ServiceKeys keys;
    const char *address;
    int patience; /* seconds of silence that end a request; ten times that end it anyway */

    const char *key; /* the one that belongs to the address, or NULL */
    bool loopback;
    bool wants_newer_limit; /* the last refusal was of `max_tokens`, for its successor */
    CURL *curl;             /* the caller's to clean up */
} Http;

/* Takes each piece of a successful response's body. False ends the request, with an error or, if
 * it sets none, as a success. */
typedef bool HttpSink(void *context, Bytes piece, Error *error);

/* Judges the address, and connects to nothing. */
bool http_open(Http *http, Error *error);

/* POSTs JSON, or GETs if `body` is NULL. The error may quote the service, and so the key. */
bool http_request(Http *http, const char *path, const char *body, HttpSink *sink, void *context,
                  Error *error);

/* The words of an error in any of the shapes that services use, or NULL. */
const char *http_error_words(const json_t *body);
