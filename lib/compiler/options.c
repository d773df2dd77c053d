#include "compiler/options.h"

#include "compiler/spir.h"
#include "core/util.h"

#include <ctype.h>
#include <strings.h>

/* Makes the unknown options after it warnings, as Level Zero asks. */
#define FORGIVING_OPTION "-warn-unknown-options"

enum option_flags {
    COMPILE = 1 << 0,
    LINK = 1 << 1,
    PASS = 1 << 2,   /* Clang takes it as it is. The others change nothing. */
    PREFIX = 1 << 3, /* Anything may follow the name. */
    VALUE = 1 << 4,  /* A value follows, in the same word or the next. */
};

/* The first match counts. */
static const struct option {
    const char *name;
    unsigned flags;
    const char *implies;
} known_options[] = {
    {"-D", COMPILE | PASS | VALUE, NULL},
    {"-U", COMPILE | PASS | VALUE, NULL},
    {"-I", COMPILE | PASS | VALUE, NULL},
    {"-include", COMPILE | PASS | VALUE, NULL},
    {"-w", COMPILE | PASS, NULL},
    {"-W", COMPILE | PASS | PREFIX, NULL},
    {"-g", COMPILE | LINK, "-debug-info-kind=limited"},
    {"-gline-tables-only", COMPILE, "-debug-info-kind=line-tables-only"},
    {"-s", COMPILE | VALUE, NULL},                                  /* The source's file, for messages and debuggers. */
    {"-gembed-source", COMPILE | PASS, "-debug-info-kind=limited"}, /* For the reports of checks. */
    {"-cl-std=", COMPILE | PREFIX, NULL},
    {"-cl-single-precision-constant", COMPILE | PASS, NULL},
    {"-cl-uniform-work-group-size", COMPILE | PASS, NULL},
    {"-cl-mad-enable", COMPILE | LINK | PASS, NULL},
    {"-cl-no-signed-zeros", COMPILE | LINK | PASS, NULL},
    {"-cl-no-signed-zeroes", COMPILE | LINK, "-cl-no-signed-zeros"}, /* As OpenCL 1.2 spells the link option. */
    {"-cl-unsafe-math-optimizations", COMPILE | LINK | PASS, NULL},
    {"-cl-finite-math-only", COMPILE | LINK | PASS, NULL},
    {"-cl-fast-relaxed-math", COMPILE | LINK | PASS, NULL},
    {"-cl-denorms-are-zero", COMPILE | LINK, "-fdenormal-fp-math=dynamic"}, /* See kc_spir_may_flush. */
    /* Division and sqrt are always correctly rounded, aliasing lax and argument names recorded. */
    {"-cl-fp32-correctly-rounded-divide-sqrt", COMPILE, NULL},
    {"-cl-strict-aliasing", COMPILE, NULL},
    {"-cl-kernel-arg-info", COMPILE | LINK, NULL},
    {"-cl-no-subgroup-ifp", COMPILE | LINK, NULL},
    {"-cl-opt-disable", COMPILE | LINK, NULL},
    {FORGIVING_OPTION, COMPILE, NULL},
    {"-create-library", LINK, NULL},
    {"-enable-link-options", LINK, NULL},
    /* Tuning meant for other vendors' compilers. */
    {"-O", COMPILE | LINK | PREFIX, NULL},
    {"-cl-nv-", COMPILE | LINK | PREFIX, NULL},
    {"-nv-", COMPILE | LINK | PREFIX, NULL},
    {"-cl-intel-", COMPILE | LINK | PREFIX, NULL},
    {"-ze-", COMPILE | LINK | PREFIX, NULL},
    {"-library-compilation", COMPILE | LINK, NULL},
    {"-cl-arm-", COMPILE | LINK | PREFIX, NULL},
    {"-qcom-", COMPILE | LINK | PREFIX, NULL},
    {"-fbin-", COMPILE | LINK | PREFIX, NULL},
    {"-fno-bin-", COMPILE | LINK | PREFIX, NULL},
    {"-save-temps", COMPILE | LINK | PREFIX, NULL},
    {"-cl-no-prera-scheduling", COMPILE | LINK, NULL},
    {"-cl-auto-vectorize-", COMPILE | LINK | PREFIX, NULL},
    {"-fno-strict-aliasing", COMPILE, NULL},
    {"-profiling", COMPILE, NULL},
};

static const char *const language_versions[] = {"CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0"};

struct scanner {
    struct kc_job *job;
    const char *next;
    bool forgives; /* It has passed FORGIVING_OPTION. */
};

/* The length of the character literal at `text`, or 0: -DSEPARATOR=',' needs its quotes, -D'N=1 + 2' does not. */
static size_t character_literal_length(const char *text) {
    if (text[0] != '\'' || !text[1])
        return 0;
    if (text[1] != '\\')
        return text[2] == '\'' ? 3 : 0;
    const char *end = text[2] ? strchr(text + 3, '\'') : NULL;
    return end ? (size_t)(end + 1 - text) : 0;
}

/* A backslash escapes only what has a meaning here, so that those of C and of paths survive. */
static void take_character(struct scanner *scanner, struct kc_buffer *word) {
    if (scanner->next[0] == '\\' && (scanner->next[1] == '"' || scanner->next[1] == ' '))
        scanner->next++;
    kc_append(scanner->job, word, scanner->next++, 1);
}

static void take_quoted(struct scanner *scanner, struct kc_buffer *word) {
    const char *start = scanner->next++;
    while (*scanner->next != *start) {
        if (!*scanner->next)
            kc_fail(scanner->job, KC_BAD_OPTIONS, "the options lack a closing quote: %s", start);
        take_character(scanner, word);
    }
    scanner->next++;
}

/* Splits much as a shell does. Returns NULL at the end. */
static const char *next_word(struct scanner *scanner) {
    while (*scanner->next && isspace((unsigned char)*scanner->next))
        scanner->next++;
    if (!*scanner->next)
        return NULL;
    struct kc_buffer word = {0};
    kc_append(scanner->job, &word, NULL, 0);
    while (*scanner->next && !isspace((unsigned char)*scanner->next)) {
        const char *at = scanner->next;
        size_t literal = word.size && word.data[1] != 'I' ? character_literal_length(at) : 0;
        if (literal) {
            kc_append(scanner->job, &word, at, literal);
            scanner->next += literal;
        } else if (*at == '"' || (*at == '\'' && strchr(at + 1, '\''))) {
            take_quoted(scanner, &word);
        } else {
            take_character(scanner, &word);
        }
    }
    return word.data;
}

static struct scanner scan(struct kc_job *job, const char *options) {
    if (options && kc_starts_with(options, KC_BYTE_ORDER_MARK))
        options += strlen(KC_BYTE_ORDER_MARK);
    return (struct scanner){.job = job, .next = options ? options : ""};
}

static bool matches(const struct option *option, const char *word) {
    bool joins_value = (option->flags & VALUE) && isupper((unsigned char)option->name[1]);
    return joins_value || (option->flags & PREFIX) ? kc_starts_with(word, option->name) : !strcmp(word, option->name);
}

static const struct option *find_option(struct scanner *scanner, const char *word, enum option_flags stage) {
    static const struct option ignored = {"", COMPILE, NULL};
    const struct option *option = NULL;
    for (size_t i = 0; i < HK_COUNT(known_options) && !option; i++)
        option = matches(&known_options[i], word) ? &known_options[i] : NULL;
    scanner->forgives |= strcmp(word, FORGIVING_OPTION) == 0 && stage == COMPILE;
    if (option && (option->flags & stage))
        return option;
    if (scanner->forgives) {
        kc_log(scanner->job, "warning: the option '%s' is not supported, and is ignored", word);
        return &ignored;
    }
    const char *noun = stage == LINK ? "link" : "compile";
    if (option)
        kc_fail(scanner->job, KC_BAD_OPTIONS, "'%s' is not a %s option", word, noun);
    kc_fail(scanner->job, KC_BAD_OPTIONS, "unknown %s option '%s'", noun, word);
}

static const char *take_value(struct scanner *scanner, const struct option *option, const char *word) {
    const char *value = word + strlen(option->name);
    if (!*value)
        value = next_word(scanner);
    if (!value)
        kc_fail(scanner->job, KC_BAD_OPTIONS, "option '%s' needs a value", option->name);
    bool names_macro = option->name[1] == 'D' || option->name[1] == 'U';
    if (names_macro && !isalpha((unsigned char)*value) && *value != '_')
        kc_fail(scanner->job, KC_BAD_OPTIONS, "option '%s' needs a macro's name, not '%s'", option->name, value);
    return value;
}

/* A version that the device lacks fails the build, as the specification says; it is not a bad option. */
static const char *language_version(struct kc_job *job, const char *value) {
    for (size_t i = 0; i < HK_COUNT(language_versions); i++)
        if (strcasecmp(value, language_versions[i]) == 0)
            return language_versions[i];
    enum kc_status status = strncasecmp(value, "CL", 2) == 0 ? KC_BAD_PROGRAM : KC_BAD_OPTIONS;
    kc_fail(job, status, "-cl-std=%s is not supported: use CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0", value);
}

static void add(struct kc_job *job, struct kc_buffer *arguments, const char *argument) {
    kc_append(job, arguments, &argument, sizeof argument);
}

const char *kc_translate_compile_options(struct kc_job *job, const char *options, struct kc_buffer *arguments) {
    struct scanner scanner = scan(job, options);
    const char *version = "CL1.2";
    const char *source_name = KC_SOURCE_PATH;
    bool warnings_are_errors = false;
    for (const char *word; (word = next_word(&scanner));) {
        const struct option *option = find_option(&scanner, word, COMPILE);
        const char *value = option->flags & VALUE ? take_value(&scanner, option, word) : NULL;
        if (option->flags & PASS) {
            add(job, arguments, value ? option->name : word);
            if (value)
                add(job, arguments, value);
        }
        if (option->implies)
            add(job, arguments, option->implies);
        if (strcmp(option->name, "-s") == 0) {
            source_name = value;
            add(job, arguments, kc_format(job, "-fdebug-prefix-map=" KC_SOURCE_PATH "=%s", value));
            add(job, arguments, kc_format(job, "-fmacro-prefix-map=" KC_SOURCE_PATH "=%s", value));
        }
        if (strcmp(option->name, "-cl-std=") == 0)
            version = language_version(job, word + strlen(option->name));
        warnings_are_errors |= strcmp(word, "-Werror") == 0;
    }
    add(job, arguments, kc_format(job, "-cl-std=%s", version));
    if (!warnings_are_errors) { /* Older compilers only warned of these, and kernels written for them abound. */
        add(job, arguments, "-Wno-error=incompatible-pointer-types");
        add(job, arguments, "-Wno-error=int-conversion");
        add(job, arguments, "-Wno-error=implicit-int");
        add(job, arguments, "-Wno-error=return-mismatch");
    }
    return source_name;
}

struct kc_il_options kc_read_il_options(struct kc_job *job, const char *options) {
    enum { FINITE = LLVMFastMathNoNaNs | LLVMFastMathNoInfs };
    static const struct {
        const char *name;
        LLVMFastMathFlags flags;
    } math_options[] = {
        {"-cl-mad-enable", LLVMFastMathAllowContract},
        {"-cl-no-signed-zeros", LLVMFastMathNoSignedZeros},
        {"-cl-no-signed-zeroes", LLVMFastMathNoSignedZeros},
        {"-cl-finite-math-only", FINITE},
        {"-cl-unsafe-math-optimizations", LLVMFastMathAll & ~FINITE},
        {"-cl-fast-relaxed-math", LLVMFastMathAll},
    };
    struct scanner scanner = scan(job, options);
    struct kc_il_options result = {};
    for (const char *word; (word = next_word(&scanner));) {
        if (strcmp(word, "-spir-std=1.2") == 0)
            continue;
        if (strcmp(word, "-x") == 0) {
            const char *language = next_word(&scanner);
            if (!language || strcmp(language, "spir") != 0)
                kc_fail(job, KC_BAD_OPTIONS, "option '-x' takes only 'spir'");
            continue;
        }
        const struct option *option = find_option(&scanner, word, COMPILE);
        if (option->flags & VALUE)
            take_value(&scanner, option, word);
        for (size_t i = 0; i < HK_COUNT(math_options); i++)
            result.math_flags |= strcmp(word, math_options[i].name) == 0 ? math_options[i].flags : 0;
        result.flushes_denormals |= strcmp(word, "-cl-denorms-are-zero") == 0;
        result.whole_groups |= strcmp(word, "-cl-uniform-work-group-size") == 0;
    }
    return result;
}

void kc_check_link_options(struct kc_job *job, const char *options) {
    struct scanner scanner = scan(job, options);
    bool library = false;
    bool enables_link_options = false;
    for (const char *word; (word = next_word(&scanner));) {
        find_option(&scanner, word, LINK);
        library |= strcmp(word, "-create-library") == 0;
        enables_link_options |= strcmp(word, "-enable-link-options") == 0;
    }
    if (enables_link_options && !library)
        kc_fail(job, KC_BAD_OPTIONS, "-enable-link-options needs -create-library");
}
