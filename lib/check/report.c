/* Puts a fault into words. */
#include "check/launch.h"
#include "device/memory/format.h"
#include "findings/finding.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#define ID_FORMAT "(%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")"

/* A phrase, short enough to return by value. */
struct words {
    char text[320];
};

struct report {
    const struct chk_launch *launch;
    const struct chk_event *event;
    const struct kc_check_site *site;
    struct hk_finding *finding;
};

HK_PRINTF(1, 2) static struct words say(const char *format, ...) {
    struct words words;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(words.text, sizeof words.text, format, arguments);
    va_end(arguments);
    return words;
}

static const char *verb_of(const struct kc_check_site *site) {
    if (chk_site_is_atomic(site))
        return chk_site_writes(site) ? "atomic write" : "atomic read";
    return chk_site_writes(site) ? "write" : "read";
}

static bool is_of_copy(const struct kc_check_site *site) {
    return site->kind == KC_SITE_COPY_READ || site->kind == KC_SITE_COPY_WRITE;
}

/* As the source indexes the memory that the site accesses. */
static uint32_t element_size_of(const struct kc_check_site *site) {
    return is_of_copy(site) ? site->size : site->detail ?: site->size;
}

static const char *kind_of(const struct report *report) {
    switch (report->event->problem) {
    case CHK_AS_THE_SITE_SAYS:
        break;
    case CHK_RACE:
        return "data-race";
    case CHK_BARRIERS_DIFFER:
    case CHK_FENCES_DIFFER:
    case CHK_EVENTS_DIFFER:
        return "barrier-divergence";
    case CHK_UNSET_COPIED:
        return "uninitialized";
    default:
        return "async-copy";
    }
    switch (report->site->kind) {
    case KC_SITE_MISALIGNED:
        return "misaligned";
    case KC_SITE_BARRIER:
    case KC_SITE_SUB_GROUP:
        return "barrier-divergence";
    case KC_SITE_TRAP:
        return "trap";
    case KC_SITE_UNSET_BRANCH:
    case KC_SITE_UNSET_ADDRESS:
    case KC_SITE_UNSET_STORED:
        return "uninitialized";
    default:
        return chk_site_writes(report->site) ? "invalid-write" : "invalid-read";
    }
}

/* NULL for memory that the kernel was not given by name. */
static const struct kc_check_variable *variable_of(const struct report *report) {
    uint64_t number = report->event->object.number;
    return number < report->launch->object_count ? &report->launch->variables[number] : NULL;
}

static struct words name_of(const struct chk_launch *launch, const struct kc_check_variable *variable) {
    if (!variable)
        return say("the allocation");
    if (launch->strings[variable->name])
        return say("'%s'", launch->strings + variable->name);
    size_t number = variable - launch->variables;
    return number < launch->what.kernel->info->arg_count ? say("argument %zu", number) : say("an unnamed variable");
}

static struct words pixel_at(const struct kc_image *image, uint64_t offset) {
    uint64_t z = image->depth > 1 ? offset / image->slice_pitch : 0;
    offset -= z * image->slice_pitch;
    uint64_t y = image->height > 1 ? offset / image->row_pitch : 0;
    offset -= y * image->row_pitch;
    return say("pixel " ID_FORMAT, offset / dev_format_pixel_bytes(dev_image_format(image)), y, z);
}

/* The event's value as an offset, in the source's terms if it can be. */
static struct words position(const struct report *report, uint32_t element_size) {
    const struct kc_check_variable *variable = variable_of(report);
    const char *name = variable ? report->launch->strings + variable->name : "";
    int64_t offset = (int64_t)report->event->value;
    const struct kc_image *image = chk_image_of(report->launch, report->event->object.number);
    if (image)
        return say("%s of %s", pixel_at(image, offset).text, name_of(report->launch, variable).text);
    if (*name && element_size && offset % element_size == 0)
        return say("%s[%" PRId64 "]", name, offset / element_size);
    return say("byte %" PRId64 " of %s", offset, name_of(report->launch, variable).text);
}

static void add_line_at(const struct report *report, uint32_t place_number, const char *text) {
    const char *strings = report->launch->strings;
    const struct kc_check_place *place = &report->launch->places[place_number];
    char *where =
        hk_format("%s:%u:%u in %s", strings + place->file, place->line, place->column, strings + place->function);
    const struct hk_source source = {
        .function = strings + place->function, .file = strings + place->file, .line = (int)place->line, .text = where};
    hk_finding_line_at(report->finding, place->line ? &source : NULL, "%s", text);
    free(where);
}

static void add_stack(const struct report *report, uint32_t place_number, const char *text) {
    for (;; text = "called") {
        const struct kc_check_place *place = &report->launch->places[place_number];
        add_line_at(report, place_number, text);
        if (place->source_line)
            hk_finding_line(report->finding, NULL, "    %s", report->launch->strings + place->source_line);
        if (!(place_number = place->caller))
            return;
    }
}

static struct words actor(const struct chk_launch *launch, const struct chk_side *side) {
    const struct dev_range *range = launch->what.range;
    const uint64_t *id = side->id;
    if (!range->local_size[0])
        return say("work-item " ID_FORMAT, id[0], id[1], id[2]);
    uint64_t local[3];
    uint64_t group[3];
    for (int dim = 0; dim < 3; dim++) {
        local[dim] = (id[dim] - range->global_offset[dim]) % range->local_size[dim];
        group[dim] = (id[dim] - range->global_offset[dim]) / range->local_size[dim];
    }
    if (side->is_group)
        return say("group " ID_FORMAT, group[0], group[1], group[2]);
    return say("work-item " ID_FORMAT ", local " ID_FORMAT " of group " ID_FORMAT ",", id[0], id[1], id[2], local[0],
               local[1], local[2], group[0], group[1], group[2]);
}

static void add_side(const struct report *report, const struct chk_side *side, const char *lead) {
    add_stack(report, report->launch->sites[side->site].place,
              say("%s %s", lead, actor(report->launch, side).text).text);
}

static void add_object(const struct report *report, uint32_t element_size) {
    static const char *const spaces[] = {
        [KC_IN_PRIVATE] = "private", [KC_IN_GLOBAL] = "global", [KC_IN_CONSTANT] = "constant", [KC_IN_LOCAL] = "local"};
    const struct kc_check_variable *variable = variable_of(report);
    uint64_t size = report->event->object.size;
    if (!size)
        return;
    struct words elements = {};
    if (element_size && size % element_size == 0)
        elements = say(" (%" PRIu64 " element%s)", size / element_size, hk_plural(size / element_size));
    add_line_at(report, variable ? variable->place : 0,
                say("%s is %" PRIu64 " byte%s%s of %s memory%s", name_of(report->launch, variable).text, size,
                    hk_plural(size), elements.text, spaces[variable ? variable->space : KC_IN_GLOBAL],
                    variable && variable->place ? ", declared" : "")
                    .text);
}

static void add_summary(const struct report *report, struct words summary) {
    hk_finding_line(report->finding, NULL, "%s, in kernel '%s'", summary.text, report->launch->what.kernel->name);
    add_side(report, &report->event->sides[0], "by");
}

static const char *why_refused(const struct report *report) {
    const struct kc_check_object *object = &report->event->object;
    if ((int64_t)report->event->value < 0)
        return "before its start";
    if (!chk_fits(report->event->value, report->event->limit, object->size))
        return "past its end";
    return object->writable ? "which is write-only" : "which is read-only";
}

static void describe_access(const struct report *report) {
    const struct chk_event *event = report->event;
    uint32_t element_size = element_size_of(report->site);
    struct words access = say("%s of %" PRIu64 " byte%s", verb_of(report->site), event->limit, hk_plural(event->limit));
    if (event->object.number == KC_NO_OBJECT)
        add_summary(report,
                    say("%s at address 0x%" PRIx64 ", which is in no buffer or variable", access.text, event->value));
    else if (!event->object.size)
        add_summary(report, say("%s through %s, which is null", access.text,
                                name_of(report->launch, variable_of(report)).text));
    else
        add_summary(report, say("%s at %s, %s", access.text, position(report, element_size).text, why_refused(report)));
    if (is_of_copy(report->site))
        add_side(report, &event->sides[1], "in a copy that is finished by");
    add_object(report, element_size);
}

static void describe_origin(const struct report *report) {
    const struct chk_launch *launch = report->launch;
    uint64_t shadow = report->event->value;
    uint8_t origin = shadow >> (__builtin_ctzll(shadow) / 8 * 8);
    for (size_t i = 0; i < launch->object_count && origin < KC_ORIGIN_BAD_READ; i++) {
        const struct kc_check_variable *variable = &launch->variables[i];
        if (variable->origin == origin)
            add_line_at(
                report, variable->place,
                say("it comes from %s%s", name_of(launch, variable).text, variable->place ? ", declared" : "").text);
    }
    if (origin == KC_ORIGIN_BAD_READ)
        hk_finding_line(report->finding, NULL, "it comes from a read outside a buffer or variable");
    if (origin == KC_ORIGIN_GLOBAL)
        hk_finding_line(report->finding, NULL, "it comes from a buffer that nothing has written to");
}

static void describe_unset(const struct report *report) {
    const struct kc_check_variable *variable = variable_of(report);
    struct words use = say("is stored to %s", variable ? name_of(report->launch, variable).text : "global memory");
    if (report->site->kind == KC_SITE_UNSET_BRANCH || report->site->kind == KC_SITE_UNSET_ADDRESS)
        use = say("decides %s", report->site->kind == KC_SITE_UNSET_BRANCH ? "a branch" : "an address");
    add_summary(report, say("a value that was never set %s", use.text));
    describe_origin(report);
}

static void describe_race(const struct report *report) {
    const struct chk_side *sides = report->event->sides;
    const struct kc_check_site *other = &report->launch->sites[sides[1].site];
    uint32_t element_size = element_size_of(report->site);
    hk_finding_line(report->finding, NULL, "nothing orders the %s and the %s of %s, in kernel '%s'", verb_of(other),
                    verb_of(report->site), position(report, element_size).text, report->launch->what.kernel->name);
    add_side(report, &sides[1], say("%s by", verb_of(other)).text);
    add_side(report, &sides[0], say("%s by", verb_of(report->site)).text);
    add_object(report, element_size);
}

static struct words barrier_summary(const struct chk_event *event) {
    int64_t missing = -(int64_t)(int32_t)event->value;
    return say("only %" PRIu64 " of a group's %" PRIu64 " work-items come to a barrier", event->limit - missing,
               event->limit);
}

static void describe_site(const struct report *report) {
    static const char *const traps[] = {
        [KC_TRAPPED] = "a work-item traps",
        [KC_UNREACHABLE] = "a work-item comes to code that is marked unreachable",
        [KC_FALSE_ASSUMPTION] = "an assumption is false",
    };
    const struct chk_event *event = report->event;
    const struct kc_check_site *site = report->site;
    struct words name = name_of(report->launch, variable_of(report));
    switch (site->kind) {
    case KC_SITE_MISALIGNED:
        add_summary(report, say("access at %s, which is not a multiple of %u", position(report, 0).text, site->detail));
        add_object(report, 0);
        break;
    case KC_SITE_ARRAY_READ:
    case KC_SITE_ARRAY_WRITE:
        add_summary(report, say("%s at index %" PRId64 " of %s", verb_of(site), (int64_t)event->value,
                                site->flags & KC_SITE_OF_VECTOR
                                    ? say("a vector of %" PRIu64, event->limit).text
                                    : say("an array of %" PRIu64 " within %s", event->limit, name.text).text));
        add_object(report, 0);
        break;
    case KC_SITE_IMAGE_READ:
    case KC_SITE_IMAGE_WRITE:
        add_summary(report,
                    say("%s at %c = %" PRId64 " of %s, whose %s is %" PRIu64, verb_of(site), "xyz"[site->detail],
                        (int64_t)event->value, variable_of(report) ? name.text : "an image",
                        (const char *[]){"width", "height", "depth"}[site->detail], event->limit));
        break;
    case KC_SITE_BARRIER:
        add_summary(report, barrier_summary(event));
        break;
    case KC_SITE_SUB_GROUP:
        add_summary(report,
                    say("only %" PRIu64 " of a sub-group's %" PRIu64 " work-items come to a function for all of them",
                        event->value, event->limit));
        break;
    case KC_SITE_TRAP:
        add_summary(report, say("%s", traps[site->detail]));
        break;
    case KC_SITE_UNSET_BRANCH:
    case KC_SITE_UNSET_ADDRESS:
    case KC_SITE_UNSET_STORED:
        describe_unset(report);
        break;
    default:
        describe_access(report);
    }
}

static void describe(const struct report *report) {
    static const char *const problems[] = {
        [CHK_BARRIERS_DIFFER] = "the work-items of a group come to different barriers",
        [CHK_FENCES_DIFFER] = "the work-items of a group give a barrier different flags",
        [CHK_EVENTS_DIFFER] = "the work-items of a group wait for different events",
        [CHK_COPY_DIFFERS] = "the work-items of a group make different copies",
        [CHK_COPY_SKIPPED] = "only some work-items of a group make a copy",
        [CHK_NOT_AWAITED] = "a group ends without waiting for a copy",
        [CHK_NO_SUCH_EVENT] = "a wait names an event that belongs to no copy in progress",
    };
    enum chk_problem problem = report->event->problem;
    if (problem == CHK_AS_THE_SITE_SAYS)
        describe_site(report);
    else if (problem == CHK_RACE)
        describe_race(report);
    else if (problem == CHK_UNSET_COPIED)
        describe_unset(report);
    else
        add_summary(report, say("%s", problems[problem]));
    if (problem == CHK_BARRIERS_DIFFER || problem == CHK_FENCES_DIFFER || problem == CHK_EVENTS_DIFFER ||
        problem == CHK_COPY_DIFFERS)
        add_side(report, &report->event->sides[1], "and by");
    if (problem == CHK_NOT_AWAITED)
        add_stack(report, report->launch->sites[report->event->sides[1].site].place, "which ends");
}

static uint64_t hash_text(const char *text, uint64_t seed) {
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}

/* By what the source says, so that a fault is the same one in another launch, or in another build of its program. */
static uint64_t hash_site(const struct chk_launch *launch, uint32_t site) {
    uint64_t hash = launch->sites[site].place ? launch->sites[site].kind : site;
    for (uint32_t number = launch->sites[site].place; number; number = launch->places[number].caller) {
        const struct kc_check_place *place = &launch->places[number];
        hash += ((uint64_t)place->line << 32) + place->column;
        hash = hash_text(launch->strings + place->source_line, hash_text(launch->strings + place->file, hash));
    }
    return hash;
}

static struct hk_finding_key key_of(const struct chk_launch *launch, const struct chk_event *event) {
    uint64_t own = hash_site(launch, event->sides[0].site);
    uint64_t other = event->problem == CHK_RACE ? hash_site(launch, event->sides[1].site) : event->problem;
    return (struct hk_finding_key){
        {(void *)hash_text(launch->what.kernel->name, 0), (void *)HK_MIN(own, other), (void *)HK_MAX(own, other)}};
}

void chk_report(const struct chk_launch *launch, const struct chk_event *event, uint64_t count) {
    static atomic_size_t printed;
    if (chk_options.max_reports && printed >= chk_options.max_reports) {
        if (printed++ == chk_options.max_reports)
            hk_tool_print("note", false, "the limit on reports has been reached, so no more are made");
        return;
    }
    struct report report = {launch, event, &launch->sites[event->sides[0].site], NULL};
    if (hk_finding_begin(&report.finding, HK_FAULT, kind_of(&report), key_of(launch, event))) {
        printed++;
        describe(&report);
        if (count > 1)
            hk_finding_line(report.finding, NULL, "this happened %" PRIu64 " times in the launch", count);
        hk_finding_end(report.finding);
    }
    if (count > 1)
        hk_finding_repeat(report.finding, count - 1);
}
