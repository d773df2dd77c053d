/* Findings, inside a checked process. One is printed on stderr as "TOOL: KIND: summary" and indented details, and
 * passed to the launcher. Repeats are counted, not printed. Any thread may report:
 *
 *     struct hk_finding *finding;
 *     if (hk_finding_begin(&finding, HK_FAULT, "leak", (struct hk_finding_key){{site}})) {
 *         hk_finding_line(finding, NULL, "the summary");
 *         hk_finding_line(finding, site, "a detail, which will end with the place");
 *         hk_finding_end(finding);
 *     }
 */
#pragma once

#include "cli/tool.h"
#include "findings/source.h"

enum hk_severity {
    HK_FAULT,
    /* A fault unless it is withdrawn. It is printed when shown, or else when the process ends in any way. */
    HK_SUSPICION,
    HK_REMARK, /* No finding: it is only printed. Its kind is a word such as "note". */
};

/* Reports of one kind with equal keys are repeats. Usually these are the code addresses involved. */
struct hk_finding_key {
    const void *parts[3];
};

struct hk_finding; /* Lasts as long as the process. */

/* Tells the launcher that this process is being checked. */
void hk_findings_attach(void);

/* Always sets `out`. Returns false for a repeat; otherwise the caller must describe it and end it. */
bool hk_finding_begin(struct hk_finding **out, enum hk_severity severity, const char *kind, struct hk_finding_key key);

/* The first line is the summary. `site` is a return address or NULL; a line that has one ends "at FILE:LINE". */
void hk_finding_line(struct hk_finding *finding, const void *site, const char *format, ...) HK_PRINTF(3, 4);
/* The same for a place that is not in this process's code. */
void hk_finding_line_at(struct hk_finding *finding, const struct hk_source *source, const char *format, ...)
    HK_PRINTF(3, 4);
void hk_finding_end(struct hk_finding *finding);

/* Counts further repeats of a finding that has ended. */
void hk_finding_repeat(struct hk_finding *finding, size_t count);

bool hk_finding_suppressed(const struct hk_finding *finding);

/* Prints a suspicion, unless that has been done. */
void hk_finding_show(struct hk_finding *finding);

/* Takes back one report of a suspicion. If that was the last and it has been shown, a note gives the reason. */
void hk_finding_withdraw(struct hk_finding *finding, const char *reason);

/* Shows the suspicions that stand, and sums up. */
void hk_findings_finish(void);
