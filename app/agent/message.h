/* What crosses between `cagecheck` in an agent's cage and the supervisor: one question and one
 * answer a connection. Each is a list of tagged bytes, so the supervisor parses no format. */
#pragma once

#include "app/record.h"

typedef enum {
    PART_END,
    PART_VERB,
    PART_ERROR,
    PART_NAME,
    PART_SOURCE,
    PART_PROJECT,
    PART_PLACE,
    PART_ARGUMENT,
    PART_STDIN,
    PART_FILE_NAME, /* the content follows, or for a file that a run made, a fault */
    PART_MADE_NAME,
    PART_CONTENT,
    PART_TIME, /* of the input before it, as InputFile.modified_ns */
    PART_FAULT,
    PART_EXISTING, /* a finding: RULE LINE, and a space and its target if it has one */
    PART_RECORD,
    PART_REPORT,
    PART_NEXT,
    PART_PICK,
    /* These hold nothing, and say yes by being there. */
    PART_AS_SAVED,
    PART_IN_NO_FILE,
    PART_OBSERVE,
    PART_PYTEST,
    PART_KEEP,
    PART_HELD,
    PART_WAIT,
    PART_ALL,
} PartTag;

typedef struct {
    PartTag tag;
    Bytes bytes;
} Part;

/* Set `arena`, and leave the rest zero. */
typedef struct {
    Arena *arena;
    VEC(Part) parts;
} Message;

/* The bytes are borrowed. NULL, and false, add nothing. */
void message_add(Message *message, PartTag tag, Bytes bytes);
void message_add_text(Message *message, PartTag tag, const char *text);
void message_add_flag(Message *message, PartTag tag, bool yes);

/* The first such part. Its data is NULL if there is none; else a NUL follows it. */
Bytes message_get(const Message *message, PartTag tag);

/* `deadline` is by clock_ms. On failure errno is set: ETIMEDOUT, EMSGSIZE past `limit` bytes, or
 * EPIPE for a message that was cut short. Nothing is read past the message's end. */
bool message_send(int connection, const Message *message, int64_t deadline);
bool message_receive(int connection, size_t limit, int64_t deadline, Message *message);

/* The second refuses a name that would leave the working folder, and too much content. */
void message_add_inputs(Message *message, const Inputs *inputs);
bool message_get_inputs(const Message *message, Inputs *inputs, Error *error);

/* All of a record, with the files that its run made. The second is for the supervisor's answers
 * alone, and needs the message to be in the record's own arena. */
void message_add_record(Message *message, const Record *record);
bool message_get_record(const Message *message, Record *record, Error *error);
