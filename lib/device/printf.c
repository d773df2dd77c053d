#include "device/printf.h"

#include "core/util.h"

#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A record is many times larger than its text can be. Pages that are not written cost nothing. */
#define STREAM_BYTES ((size_t)64 * DEV_PRINTF_BYTES)

enum { MAX_LAYOUT_CHARS = 32 };

/* %[flags][width][.precision][vN][length]letter */
struct conversion {
    const char *layout; /* From the % to the end of the precision. */
    int layout_length;
    unsigned integer_bytes;
    char letter;
};

struct arguments {
    const unsigned char *next;
    uint32_t left;
};

bool dev_printf_open(struct dev_printf_stream *stream) {
    stream->records =
        mmap(NULL, STREAM_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    atomic_init(&stream->used, 0);
    return stream->records != MAP_FAILED;
}

void *dev_printf_reserve(void *stream, uint64_t bytes) {
    struct dev_printf_stream *self = stream;
    uint64_t start = atomic_load_explicit(&self->used, memory_order_relaxed);
    do {
        if (bytes > STREAM_BYTES - start)
            return NULL;
    } while (!atomic_compare_exchange_weak(&self->used, &start, start + bytes));
    return self->records + start;
}

static const char *skip_digits(const char *text) {
    return text + strspn(text, "0123456789");
}

static const char *parse_length(const char *text, unsigned *integer_bytes) {
    static const struct {
        const char *modifier;
        unsigned bytes;
    } lengths[] = {{"hh", 1}, {"hl", 4}, {"h", 2}, {"ll", 8}, {"l", 8}, {"z", 8}, {"t", 8}, {"j", 8}};
    for (size_t i = 0; i < HK_COUNT(lengths); i++) {
        size_t length = strlen(lengths[i].modifier);
        if (strncmp(text, lengths[i].modifier, length) == 0) {
            *integer_bytes = lengths[i].bytes;
            return text + length;
        }
    }
    return text;
}

/* Returns the end of the conversion that starts at `text`, or NULL if it is not one. */
static const char *parse_conversion(const char *text, struct conversion *conversion) {
    const char *next = skip_digits(text + 1 + strspn(text + 1, "-+ #0"));
    if (*next == '.')
        next = skip_digits(next + 1);
    if (next - text > MAX_LAYOUT_CHARS)
        return NULL;
    *conversion = (struct conversion){.layout = text, .layout_length = (int)(next - text), .integer_bytes = 4};
    if (*next == 'v') {
        next = skip_digits(next + 1);
        conversion->integer_bytes = sizeof(uint64_t); /* Unless a length follows, the elements' own. */
    }
    next = parse_length(next, &conversion->integer_bytes);
    conversion->letter = *next;
    return *next && strchr("diouxXfFeEgGaAcsp", *next) ? next + 1 : NULL;
}

static uint64_t read_unsigned(const unsigned char *data, unsigned bytes) {
    uint64_t value = 0;
    memcpy(&value, data, bytes);
    return value;
}

static int64_t read_signed(const unsigned char *data, unsigned bytes) {
    uint64_t sign = UINT64_C(1) << ((bytes * 8) - 1);
    return (int64_t)((read_unsigned(data, bytes) ^ sign) - sign);
}

static double read_float(struct kc_printf_arg arg, const unsigned char *data) {
    if (arg.kind != KC_PRINTF_FLOAT)
        return (double)read_signed(data, arg.element_bytes);
    union {
        _Float16 half;
        float single;
        double full;
    } value = {0};
    memcpy(&value, data, arg.element_bytes);
    if (arg.element_bytes == sizeof value.half)
        return value.half;
    return arg.element_bytes == sizeof value.single ? value.single : value.full;
}

static const char *read_string(struct kc_printf_arg arg, const unsigned char *data) {
    const char *text = NULL;
    if (arg.kind == KC_PRINTF_POINTER)
        memcpy((void *)&text, data, sizeof text);
    return text ? text : "(null)";
}

static void print_element(FILE *out, const struct conversion *conversion, struct kc_printf_arg arg,
                          const unsigned char *data) {
    char letter = conversion->letter;
    char format[MAX_LAYOUT_CHARS + sizeof "lld"];
    snprintf(format, sizeof format, "%.*s%s%c", conversion->layout_length, conversion->layout,
             strchr("diouxX", letter) ? "ll" : "", letter);

    unsigned integer_bytes = HK_MIN(conversion->integer_bytes, arg.element_bytes);
    if (strchr("di", letter)) {
        fprintf(out, format, (long long)read_signed(data, integer_bytes));
    } else if (strchr("ouxX", letter)) {
        fprintf(out, format, (unsigned long long)read_unsigned(data, integer_bytes));
    } else if (letter == 'c') {
        fprintf(out, format, *data);
    } else if (letter == 's') {
        fprintf(out, format, read_string(arg, data));
    } else if (letter == 'p') {
        void *pointer = NULL;
        memcpy((void *)&pointer, data, arg.element_bytes);
        fprintf(out, format, pointer);
    } else {
        /* The sign of a NaN tells only which instruction made it. */
        double value = read_float(arg, data);
        fprintf(out, format, isnan(value) ? fabs(value) : value);
    }
}

static void print_argument(FILE *out, const struct conversion *conversion, struct arguments *arguments) {
    struct kc_printf_arg arg;
    memcpy(&arg, arguments->next, sizeof arg);
    const unsigned char *data = arguments->next + sizeof arg;
    arguments->next += kc_printf_arg_size(arg);
    arguments->left--;
    if (!arg.element_bytes || arg.element_bytes > sizeof(uint64_t))
        return;
    for (size_t i = 0; i < arg.element_count; i++) {
        if (i)
            fputc(',', out);
        print_element(out, conversion, arg, data + (i * arg.element_bytes));
    }
}

/* A conversion that is malformed, or has no argument, appears as it was written. */
static void print_record(FILE *out, const struct kc_printf_record *record) {
    struct arguments arguments = {(const unsigned char *)(record + 1), record->arg_count};
    const char *text = record->format ? record->format : "";
    for (;;) {
        const char *percent = strchrnul(text, '%');
        fwrite(text, 1, (size_t)(percent - text), out);
        if (!*percent)
            return;
        struct conversion conversion;
        text = arguments.left ? parse_conversion(percent, &conversion) : NULL;
        if (text) {
            print_argument(out, &conversion, &arguments);
        } else {
            fputc('%', out);
            text = percent + (percent[1] == '%' ? 2 : 1);
        }
    }
}

static void print_records(const struct dev_printf_stream *stream, FILE *out) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t host_locale = uselocale(plain);
    fenv_t host_environment;
    fegetenv(&host_environment);
    fesetenv(FE_DFL_ENV);

    flockfile(out);
    for (uint64_t offset = 0; offset < stream->used;) {
        const struct kc_printf_record *record = (const struct kc_printf_record *)(stream->records + offset);
        print_record(out, record);
        offset += record->size;
    }
    fflush(out);
    funlockfile(out);

    fesetenv(&host_environment);
    uselocale(host_locale);
    if (plain)
        freelocale(plain);
}

void dev_printf_close(struct dev_printf_stream *stream, FILE *out) {
    if (stream->used)
        print_records(stream, out);
    munmap(stream->records, STREAM_BYTES);
}
