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
} LineCounter;

static Finding finding_at(LineCounter *counter, size_t offset, const char *target)
{
    for (; counter->at < offset; counter->at++)
        counter->finding.line += counter->text.data[counter->at] == '\n';
    Finding finding = counter->finding;
    finding.target = target;
    return finding;
}

static void find_secrets(LineCounter counter, SecretList secrets, Findings *findings)
{
    if (!secrets.len && !counter.finding.file)
        findings->without_secrets = counter.text;
    counter.finding.rule = RULE_HARDCODED_SECRET;
    VEC_EACH (secret, &secrets)
        if (secret->part != SECRET_KEY_LINE)
            findings_add(findings, finding_at(&counter, secret->start, secret->kind));
}

static bool is_all_plain(Lanes bytes)
{
    return LANES_FIRST(~(LANES_BETWEEN(bytes, ' ', '~') | (bytes == '\n'))) == LANES;
}

static void find_hidden_characters(LineCounter counter, Findings *findings)
{
    Bytes text = counter.text;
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
        findings_add(findings, finding_at(&counter, at, name));
    }
}

/* Python ends a line there, while a terminal writes what follows over it. A file with no other
 * line ends is merely old. */
static void find_lone_return(LineCounter counter, Findings *findings)
{
    const char *start = counter.text.data, *end = start + counter.text.size;
    if (!memchr(start, '\n', counter.text.size))
        return;
    for (const char *at = start; (at = memchr(at, '\r', (size_t)(end - at))); at++) {
        if (at + 1 < end && at[1] != '\n' && at[1] != '\r') {
            findings_add(findings, finding_at(&counter, (size_t)(at - start), "U+000D"));
            return;
        }
    }
}

static void find_unchecked(LineCounter counter, Findings *findings)
{
    static const char mark[] = "\n" INTAKE_UNCHECKED;
    const char *start = counter.text.data, *end = start + counter.text.size;
    counter.finding.rule = RULE_UNSCANNED;
    counter.finding.message =
        "The answer has this code too, which is no part of the Python program and was not checked.";
    for (const char *at = start; (at = memmem(at, (size_t)(end - at), mark, strlen(mark)));)
        findings_add(findings, finding_at(&counter, (size_t)(++at - start), NULL));
}

void raw_text_judge(const Source *source, SecretList secrets, const char *file, Findings *findings)
{
    Finding first = {RULE_HIDDEN_TEXT, .source = SEEN_BY_SCAN, .line = 1, .file = file};
    find_secrets((LineCounter){source->text, 0, first}, secrets, findings);
    find_hidden_characters((LineCounter){source->text, 0, first}, findings);
    find_lone_return((LineCounter){source->bytes, 0, first}, findings);
    find_unchecked((LineCounter){source->text, 0, first}, findings);
    first.target = source->coding;
    if (source->coding_hides)
        findings_add(findings, first);
}
