#include "engine/lang/raw_text.h"

#include "engine/base/lanes.h"
#include "engine/base/text.h"
#include "engine/lang/intake/intake.h"

#include <stdio.h>

/* Counts lines once over, for offsets that never go back. */
typedef struct {
    Bytes text;
    size_t at;
    Finding finding;
} Place;

static Finding finding_at(Place *place, size_t offset, const char *target)
{
    for (; place->at < offset; place->at++)
        place->finding.line += place->text.data[place->at] == '\n';
    Finding finding = place->finding;
    finding.target = target;
    return finding;
}

static void find_secrets(Place place, SecretList secrets, Findings *findings)
{
    if (!secrets.len && !place.finding.file)
        findings->without_secrets = place.text;
    place.finding.rule = RULE_HARDCODED_SECRET;
    VEC_EACH (secret, &secrets)
        if (secret->part != SECRET_KEY_LINE)
            findings_add(findings, finding_at(&place, secret->start, secret->kind));
}

static bool is_all_plain(Lanes bytes)
{
    return LANES_FIRST(~(LANES_BETWEEN(bytes, ' ', '~') | (bytes == '\n'))) == LANES;
}

static void find_hidden_characters(Place place, Findings *findings)
{
    Bytes text = place.text;
    for (size_t at = 0, size; at < text.size; at += size) {
        while (text.size - at > LANES && is_all_plain(lanes_at(text.data + at)))
            at += LANES;
        int32_t codepoint = (unsigned char)text.data[at];
        size = 1;
        if ((codepoint >= ' ' && codepoint <= '~') || codepoint == '\n' || codepoint == '\t' ||
            codepoint == '\f')
            continue;
        size = text_next((Bytes){text.data + at, text.size - at}, &codepoint);
        if (!text_is_hidden(codepoint) || codepoint == '\r')
            continue;
        char name[sizeof "U+FFFFFFFF"];
        snprintf(name, sizeof name, "U+%04X", (unsigned)codepoint);
        findings_add(findings, finding_at(&place, at, name));
    }
}

/* Python ends a line there, while a terminal writes what follows over it. A file with no other
 * line ends is merely old. */
static void find_lone_return(Place place, Findings *findings)
{
    const char *start = place.text.data, *end = start + place.text.size;
    if (!memchr(start, '\n', place.text.size))
        return;
    for (const char *at = start; (at = memchr(at, '\r', (size_t)(end - at))); at++) {
        if (at + 1 < end && at[1] != '\n' && at[1] != '\r') {
            findings_add(findings, finding_at(&place, (size_t)(at - start), "U+000D"));
            return;
        }
    }
}

static void find_unchecked(Place place, Findings *findings)
{
    static const char mark[] = "\n" INTAKE_UNCHECKED;
    const char *start = place.text.data, *end = start + place.text.size;
    place.finding.rule = RULE_UNSCANNED;
    place.finding.message =
        "The answer has this code too, which is no part of the Python program and was not checked.";
    for (const char *at = start; (at = memmem(at, (size_t)(end - at), mark, strlen(mark)));)
        findings_add(findings, finding_at(&place, (size_t)(++at - start), NULL));
}

void raw_text_judge(const Source *source, SecretList secrets, const char *file, Findings *findings)
{
    Finding first = {RULE_HIDDEN_TEXT, .source = SEEN_BY_SCAN, .line = 1, .file = file};
    find_secrets((Place){source->text, 0, first}, secrets, findings);
    find_hidden_characters((Place){source->text, 0, first}, findings);
    find_lone_return((Place){source->bytes, 0, first}, findings);
    find_unchecked((Place){source->text, 0, first}, findings);
    first.target = source->coding;
    if (source->coding_hides)
        findings_add(findings, first);
}
