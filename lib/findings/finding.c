/* The journal gets a finding whole each time that its state changes; the launcher keeps the last. */
#include "findings/finding.h"

#include "findings/journal.h"
#include "findings/suppress.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>
#include <uthash.h>

/* A suspicion that keeps proving wrong is how the application works, and is kept from filling the journal. */
enum { JOURNALED_WITHDRAWALS = 8 };

struct identity {
    const char *kind;
    struct hk_finding_key key;
};

struct hk_finding {
    struct identity identity;
    enum hk_severity severity;
    unsigned number;
    size_t count; /* Of reports that stand. */
    size_t withdrawals;
    bool shown;
    bool suppressed;
    bool journaled;
    char *text;
    json_t *places;
    UT_hash_handle hh;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* Also held from the beginning of a finding to its end. */
static struct hk_finding *findings;
static struct hk_finding *inherited; /* A parent process's, to which objects may still point. */
static uint64_t attached_ns;         /* Tells apart the programs that one process executes. */

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void drop_lock(void) {
    pthread_mutex_unlock(&lock);
}

static void start_afresh(void) {
    for (struct hk_finding *finding = findings; finding; finding = finding->hh.next)
        finding->suppressed = true;
    inherited = findings ? findings : inherited;
    findings = NULL;
    drop_lock();
}

[[gnu::constructor(102)]] static void survive_fork(void) {
    pthread_atfork(take_lock, drop_lock, start_afresh);
}

void hk_findings_attach(void) {
    attached_ns = hk_now_ns();
    hk_journal_append(json_pack("{si}", "attached", getpid()));
}

static bool counts(const struct hk_finding *finding) {
    return finding->severity != HK_REMARK && !finding->suppressed;
}

static void journal(struct hk_finding *finding) {
    if (!counts(finding))
        return;
    char *id = hk_format("%d.%ju.%u", getpid(), (uintmax_t)attached_ns, finding->number);
    hk_journal_append(json_pack("{ss ss so sO sI sb}", "id", id, "kind", finding->identity.kind, "text",
                                hk_json_text(finding->text), "places", finding->places, "count",
                                (json_int_t)finding->count, "shown", finding->shown));
    finding->journaled = finding->count > 0;
    free(id);
}

static void show(struct hk_finding *finding) {
    if (finding->shown || finding->suppressed || !finding->count)
        return;
    finding->shown = true;
    hk_tool_print(finding->identity.kind, counts(finding), finding->text);
    journal(finding);
    const json_t *halt_status = hk_journal_setting("halt");
    if (halt_status && counts(finding))
        _exit((int)json_integer_value(halt_status));
}

bool hk_finding_begin(struct hk_finding **out, enum hk_severity severity, const char *kind, struct hk_finding_key key) {
    const struct identity identity = {kind, key};
    take_lock();
    struct hk_finding *finding;
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it cannot read a struct as bytes. */
    HASH_FIND(hh, findings, &identity, sizeof identity, finding);
    if (!finding) {
        finding = hk_allocated(malloc(sizeof *finding));
        *finding = (struct hk_finding){.identity = identity, .number = HASH_COUNT(findings)};
        HASH_ADD(hh, findings, identity, sizeof identity, finding);
    }
    *out = finding;
    if (finding->count++) {
        drop_lock();
        return false;
    }
    free(finding->text);
    json_decref(finding->places);
    finding->text = NULL;
    finding->places = hk_allocated(json_array());
    finding->severity = severity;
    finding->shown = finding->suppressed = false;
    return true;
}

static void add_place(struct hk_finding *finding, const struct hk_source *source, const char *role) {
    finding->suppressed |= hk_suppressions_match(hk_journal_setting("suppressions"), finding->identity.kind, source);
    const char *file = source->file ? source->file : source->module;
    json_array_append_new(finding->places,
                          json_pack("{so so* si so*}", "role", hk_json_text(role), "file",
                                    file ? hk_json_text(file) : NULL, "line", source->file ? source->line : 0,
                                    "function", source->function ? hk_json_text(source->function) : NULL));
}

HK_PRINTF(3, 0)
static void add_line(struct hk_finding *finding, const struct hk_source *source, const char *format,
                     va_list arguments) {
    char *line = hk_format_list(format, arguments);
    if (source)
        add_place(finding, source, line);
    char *earlier = finding->text;
    finding->text = hk_format("%s%s%s%s%s", earlier ? earlier : "", earlier ? "\n  " : "", line, source ? " at " : "",
                              source ? source->text : "");
    free(earlier);
    free(line);
}

void hk_finding_line(struct hk_finding *finding, const void *site, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_line(finding, site ? hk_source_resolve(site) : NULL, format, arguments);
    va_end(arguments);
}

void hk_finding_line_at(struct hk_finding *finding, const struct hk_source *source, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_line(finding, source, format, arguments);
    va_end(arguments);
}

void hk_finding_repeat(struct hk_finding *finding, size_t count) {
    take_lock();
    finding->count += count;
    drop_lock();
}

void hk_finding_end(struct hk_finding *finding) {
    if (finding->severity != HK_SUSPICION)
        show(finding);
    else if (finding->withdrawals < JOURNALED_WITHDRAWALS)
        journal(finding);
    drop_lock();
}

bool hk_finding_suppressed(const struct hk_finding *finding) {
    take_lock();
    const bool suppressed = finding->suppressed;
    drop_lock();
    return suppressed;
}

void hk_finding_show(struct hk_finding *finding) {
    take_lock();
    show(finding);
    drop_lock();
}

void hk_finding_withdraw(struct hk_finding *finding, const char *reason) {
    take_lock();
    if (--finding->count == 0) {
        finding->withdrawals++;
        if (finding->journaled)
            journal(finding);
        if (finding->shown && counts(finding)) {
            char *text = hk_format("%s, so the report about it is withdrawn", reason);
            hk_tool_print("note", false, text);
            free(text);
        }
    }
    drop_lock();
}

void hk_findings_finish(void) {
    take_lock();
    size_t standing = 0;
    size_t repeats = 0;
    size_t suppressed = 0;
    for (struct hk_finding *finding = findings; finding; finding = finding->hh.next) {
        if (finding->severity == HK_REMARK || !finding->count)
            continue;
        if (finding->suppressed) {
            suppressed++;
            continue;
        }
        if (finding->shown && finding->count > 1)
            journal(finding);
        show(finding);
        standing++;
        repeats += finding->count - 1;
    }
    if (standing || suppressed)
        hk_tool_say("%zu finding%s (%zu more repeated these, %zu suppressed)", standing, hk_plural(standing), repeats,
                    suppressed);
    drop_lock();
}
