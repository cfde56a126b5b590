/* One labelled part of what a receipt says. Its lines are untrusted text. */
#pragma once

#include "engine/base/vec.h"

/* A format places a section by its topic, so a new section is shown everywhere. */
typedef enum {
    TOPIC_OUTCOME, /* how far it got */
    TOPIC_OMITTED, /* findings that are not listed */
    TOPIC_OUTPUT,
    TOPIC_NETWORK, /* how many requests, and then a section or two for each */
    TOPIC_CHANGES, /* their totals, and then a section or more for each row of the summary */
    TOPIC_INTAKE,
    TOPIC_SCOPE,   /* what the verdict does not vouch for */
    TOPIC_SETTING, /* how it was checked */
    TOPIC_DETAIL,  /* more of that, which a brief report leaves out */
    TOPIC_IDENTITY,
    TOPIC_REPLAY,

    /* What is known of the same bytes. */
    TOPIC_WARNING,
    TOPIC_EARLIER,
    TOPIC_DECISION,

    /* From here on, a label is a heading. */
    TOPIC_ADVICE,
    TOPIC_REFUSALS,
    TOPIC_BOUNDARY,
    TOPIC_WALLS,
    TOPIC_LAST = TOPIC_WALLS
} SectionTopic;

typedef unsigned TopicSet;
#define TOPIC_BIT(topic) (1U << (topic))

typedef enum {
    LINES_PROSE,
    LINES_EXACT,  /* paths or shell words, which get copied */
    LINES_QUOTED, /* one text, of any number of lines, that the code printed */
    LINES_CHANGE, /* a row of a summary, and then its details, which quote files */
    LINES_DIFF,   /* one text of hunks, each line of which starts with its sign */
} LineForm;

typedef struct {
    SectionTopic topic;
    const char *label;
    LineForm form;
    Strings lines;
    const char *stress; /* words to stand out, with only this program's own before them; or NULL */
    bool is_held;       /* its label stands out as a hold does */
} Section;

typedef VEC(Section) Sections;

/* Adds the section with this line too, unless that is NULL. One with no line at all is left out. */
static inline void sections_add(Arena *arena, Sections *sections, Section section, const char *line)
{
    if (line)
        VEC_PUSH(arena, &section.lines, line);
    if (section.lines.len)
        VEC_PUSH(arena, sections, section);
}
