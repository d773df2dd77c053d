#include "device/build.h"

#include "core/log.h"
#include "core/trace.h"
#include "device/cache.h"
#include "device/code.h"
#include "device/file.h"
#include "device/records.h"
#include "device/stack.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The sections of a manifest, which holds a built program, and those of a code entry. */
enum { MANIFEST_LOG, MANIFEST_IR, MANIFEST_INFO, MANIFEST_DEPENDENCIES };
enum { CODE_LOG, CODE_OBJECT, CODE_COMPILE_NS };

static bool start_key(const char *kind, struct dev_hash *key) {
    if (!hk_env()->cache || !dev_compiler_identify(key))
        return false;
    dev_hash_add_text(key, kind);
    return true;
}

/* Loading the compiler may show that it is no longer the build that keys are made from. */
static void store(struct dev_hash key, const struct dev_cache_entry *entry) {
    struct dev_hash build;
    if (dev_compiler_identify(&build))
        dev_cache_write(key, entry);
}

static struct kc_blob log_section(const struct kc_output *output) {
    return (struct kc_blob){output->log, output->log ? strlen(output->log) : 0};
}

static bool copy_log(struct kc_blob section, struct kc_output *out) {
    out->log = strndup(section.data, section.size);
    return out->log;
}

static bool dependency_holds(const struct kc_dependency *dependency) {
    struct stat status;
    if (!dependency->found)
        return stat(dependency->path, &status) != 0;
    struct kc_blob contents;
    if (dev_file_read(dependency->path, SIZE_MAX, &contents))
        return false;
    struct dev_hash hash = dev_hash_bytes(contents.data, contents.size);
    free(contents.data);
    return dev_hash_equal(hash, (struct dev_hash){dependency->content_hash[0], dependency->content_hash[1]});
}

static bool dependencies_hold(struct kc_blob records) {
    for (size_t offset = 0; offset < records.size;) {
        const struct kc_dependency *dependency = dev_dependency_at(records, offset);
        if (!dependency)
            return false;
        if (!dependency_holds(dependency)) {
            hk_debug(HK_DEBUG_CACHE, "stale: %s has changed", dependency->path);
            return false;
        }
        offset += dependency->record_size;
    }
    return true;
}

static bool read_manifest(struct dev_hash key, bool executable, struct kc_output *out) {
    struct dev_cache_entry entry;
    if (!dev_cache_read(key, &entry))
        return false;
    const struct kc_blob info = entry.sections[MANIFEST_INFO];
    bool usable = entry.sections[MANIFEST_IR].size && (executable ? dev_info_is_sound(info) : !info.size) &&
                  dependencies_hold(entry.sections[MANIFEST_DEPENDENCIES]) &&
                  copy_log(entry.sections[MANIFEST_LOG], out) && dev_blob_copy(entry.sections[MANIFEST_IR], &out->ir) &&
                  dev_blob_copy(info, &out->info);
    free(entry.memory);
    if (!usable)
        dev_compiler_free_output(out);
    return usable;
}

/* Exactly one of the first four is given. */
struct call {
    const struct kc_source *source;
    const struct kc_il *il;
    const struct kc_link *link;
    const struct dev_code_request *code;
    uint64_t *compile_ns;
    struct kc_output *out;
    enum dev_status status;
};

static enum kc_status ask_compiler(const struct kc_module *module, const struct call *call) {
    if (call->source)
        return module->compile(call->source, call->out);
    return call->il ? module->translate(call->il, call->out) : module->link(call->link, call->out);
}

static bool wants_executable(const struct call *call) {
    if (call->source)
        return call->source->executable;
    return call->il ? call->il->executable : call->link->executable;
}

/* `key` is NULL to leave the cache alone. */
static enum dev_status build_program(const struct call *call, const struct dev_hash *key) {
    struct kc_output *out = call->out;
    if (key && read_manifest(*key, wants_executable(call), out))
        return DEV_OK;
    const struct kc_module *module;
    enum dev_status status = dev_compiler_load(&module, &out->log);
    if (status)
        return status;
    status = dev_compiler_status(ask_compiler(module, call));
    if (!status && key && !out->uncacheable)
        store(*key, &(struct dev_cache_entry){.sections = {[MANIFEST_LOG] = log_section(out),
                                                           [MANIFEST_IR] = out->ir,
                                                           [MANIFEST_INFO] = out->info,
                                                           [MANIFEST_DEPENDENCIES] = out->dependencies}});
    return status;
}

static bool source_key(const struct kc_source *source, struct dev_hash *key) {
    if (!start_key(source->executable ? "build" : "compile", key))
        return false;
    dev_hash_add(key, source->text, source->size);
    dev_hash_add_text(key, source->options);
    for (size_t i = 0; i < source->header_count; i++) {
        dev_hash_add_text(key, source->headers[i].name);
        dev_hash_add_text(key, source->headers[i].text);
    }
    return true;
}

static bool il_key(const struct kc_il *il, struct dev_hash *key) {
    if (!start_key(il->executable ? "build il" : "compile il", key))
        return false;
    dev_hash_add(key, il->code.data, il->code.size);
    dev_hash_add_text(key, il->options);
    dev_hash_add(key, il->constants, il->constant_count * sizeof *il->constants);
    return true;
}

static bool link_key(const struct kc_link *link, struct dev_hash *key) {
    if (!start_key(link->executable ? "link" : "library", key))
        return false;
    dev_hash_add_text(key, link->options);
    for (size_t i = 0; i < link->unit_count; i++)
        dev_hash_add(key, link->units[i].data, link->units[i].size);
    return true;
}

static bool program_key(const struct call *call, struct dev_hash *key) {
    if (call->source)
        return source_key(call->source, key);
    return call->il ? il_key(call->il, key) : link_key(call->link, key);
}

/* It covers the kernel alone. */
static bool start_code_key(const struct dev_code_request *request, struct dev_hash *key) {
    if (!start_key("code", key))
        return false;
    dev_hash_add(key, &request->ir_hash, sizeof request->ir_hash);
    dev_hash_add_text(key, request->codegen.kernel ? request->codegen.kernel : "");
    return true;
}

/* Code is filed without the words that it ignores, so that a run with another seed or offset finds it. */
static struct dev_hash code_key(struct dev_hash key, const struct kc_codegen *codegen, uint32_t ignored_words) {
    /* The compiler may explain itself only when asked to. */
    bool explained = hk_debug_enabled(HK_DEBUG_VECTORIZE);
    struct kc_variant variant = codegen->variant;
    kc_leave_words_open(&variant, ignored_words);
    dev_hash_add(&key, &explained, sizeof explained);
    dev_hash_add(&key, &variant, sizeof variant);
    dev_hash_add(&key, &codegen->cpu_features, sizeof codegen->cpu_features);
    return key;
}

/* Which words are ignored does not depend on their values. */
static struct dev_hash ignored_words_key(struct dev_hash kernel_key, const struct kc_codegen *codegen) {
    dev_hash_add_text(&kernel_key, "ignored words");
    return code_key(kernel_key, codegen, UINT32_MAX);
}

/* A wrong answer only causes a miss, since the key of code says which words are open. */
static uint32_t read_ignored_words(struct dev_hash kernel_key, const struct kc_codegen *codegen) {
    uint32_t words = 0;
    struct dev_cache_entry entry;
    if (!(codegen->variant.flags & KC_HOT) || !codegen->variant.known_word_count ||
        !dev_cache_read(ignored_words_key(kernel_key, codegen), &entry))
        return 0;
    if (entry.sections[0].size == sizeof words)
        memcpy(&words, entry.sections[0].data, sizeof words);
    free(entry.memory);
    return words;
}

static bool read_code(struct dev_hash key, struct kc_output *out, uint64_t *compile_ns) {
    struct dev_cache_entry entry;
    if (!dev_cache_read(key, &entry))
        return false;
    bool usable = entry.sections[CODE_COMPILE_NS].size == sizeof *compile_ns &&
                  copy_log(entry.sections[CODE_LOG], out) && dev_blob_copy(entry.sections[CODE_OBJECT], &out->object);
    if (usable)
        memcpy(compile_ns, entry.sections[CODE_COMPILE_NS].data, sizeof *compile_ns);
    else
        dev_compiler_free_output(out);
    free(entry.memory);
    return usable;
}

static void store_code(struct dev_hash kernel_key, const struct kc_codegen *codegen, struct kc_output *out,
                       uint64_t compile_ns) {
    store(code_key(kernel_key, codegen, out->ignored_words),
          &(struct dev_cache_entry){.sections = {[CODE_LOG] = log_section(out),
                                                 [CODE_OBJECT] = out->object,
                                                 [CODE_COMPILE_NS] = {&compile_ns, sizeof compile_ns}}});
    if (out->ignored_words)
        store(ignored_words_key(kernel_key, codegen),
              &(struct dev_cache_entry){.sections = {{&out->ignored_words, sizeof out->ignored_words}}});
}

static enum dev_status build_code(const struct dev_code_request *request, struct kc_output *out, uint64_t *compile_ns) {
    const struct kc_codegen *codegen = &request->codegen;
    struct dev_hash key;
    bool keyed = start_code_key(request, &key);
    if (keyed && read_code(code_key(key, codegen, read_ignored_words(key, codegen)), out, compile_ns))
        return DEV_OK;
    if (request->cached_only)
        return DEV_NO_COMPILER;
    const struct kc_module *module;
    enum dev_status status = dev_compiler_load(&module, &out->log);
    if (status)
        return status;

    uint64_t start = hk_now_ns();
    status = dev_compiler_status(module->codegen(codegen, out));
    *compile_ns = hk_now_ns() - start;
    if (!status && keyed)
        store_code(key, codegen, out, *compile_ns);
    return status;
}

static void trace(const struct call *call, uint64_t start_ns) {
    struct hk_span span = {"build", call->link ? "link" : "compile", NULL, start_ns};
    char name[128];
    if (call->code) {
        const struct kc_codegen *codegen = &call->code->codegen;
        snprintf(name, sizeof name, "code for %s", codegen->kernel ? codegen->kernel : "variables");
        span.name = name;
        span.detail = dev_variant_kind(&codegen->variant);
    }
    hk_trace_span(&span, NULL);
}

static void answer(void *data) {
    struct call *call = data;
    uint64_t start_ns = hk_now_ns();
    struct dev_hash key;
    if (call->code)
        call->status = build_code(call->code, call->out, call->compile_ns);
    else
        call->status = build_program(call, program_key(call, &key) ? &key : NULL);
    if (hk_tracing() && call->status != DEV_NO_COMPILER)
        trace(call, start_ns);
}

static enum dev_status answer_with_stack(struct call call) {
    *call.out = (struct kc_output){0};
    return dev_call_with_stack(DEV_BUILD_STACK_BYTES, answer, &call) ? DEV_NO_MEMORY : call.status;
}

enum dev_status dev_build_source(const struct kc_source *source, struct kc_output *out) {
    return answer_with_stack((struct call){.source = source, .out = out});
}

enum dev_status dev_build_il(const struct kc_il *il, struct kc_output *out) {
    return answer_with_stack((struct call){.il = il, .out = out});
}

enum dev_status dev_build_link(const struct kc_link *link, struct kc_output *out) {
    return answer_with_stack((struct call){.link = link, .out = out});
}

enum dev_status dev_build_code(const struct dev_code_request *request, struct kc_output *out, uint64_t *compile_ns) {
    return answer_with_stack((struct call){.code = request, .compile_ns = compile_ns, .out = out});
}
