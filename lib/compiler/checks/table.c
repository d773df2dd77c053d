/* The table that tells the checker what the numbers in a fault stand for. */
#include "compiler/checks/checker.h"

#include <llvm-c/DebugInfo.h>

#define BODY_PREFIX "__clang_ocl_kern_imp_"

/* The C API has no other way to these operands of debug information. */
enum { BLOCK_SCOPE = 1, VARIABLE_NAME = 1, SUBPROGRAM_NAME = 2 };
enum { MAX_QUOTED_BYTES = 200 };

static uint32_t add_entry(struct kc_checker *checker, enum kc_check_list list, const void *entry, size_t size) {
    if (!checker->lists[list].size && (list == KC_PLACES || list == KC_STRINGS))
        kc_append(checker->job, &checker->lists[list], NULL, size);
    return kc_append(checker->job, &checker->lists[list], entry, size) / size;
}

static uint32_t add_text(struct kc_checker *checker, const char *text, size_t length) {
    add_entry(checker, KC_STRINGS, NULL, 1); /* Ends the one before. */
    return length ? kc_append(checker->job, &checker->lists[KC_STRINGS], text, length) : 0;
}

/* Text that lies at one address is stored once. */
static uint32_t shared_text(struct kc_checker *checker, const char *text, size_t length) {
    uintptr_t offset = length ? (uintptr_t)kc_map_get(&checker->texts, text) : 0;
    if (length && !offset)
        kc_map_put(checker->job, &checker->texts, text, (void *)(offset = add_text(checker, text, length)));
    return offset;
}

uint32_t kc_table_text(struct kc_checker *checker, const char *text) {
    return shared_text(checker, text, strlen(text));
}

static LLVMValueRef operand_of(const struct kc_checker *checker, LLVMMetadataRef node, unsigned index) {
    LLVMValueRef value = LLVMMetadataAsValue(checker->ir->context, node);
    LLVMValueRef *operands = KC_NEW(checker->job, LLVMValueRef, LLVMGetMDNodeNumOperands(value));
    LLVMGetMDNodeOperands(value, operands);
    return operands[index];
}

static const char *name_of(const struct kc_checker *checker, LLVMMetadataRef node, unsigned index) {
    LLVMValueRef name = operand_of(checker, node, index);
    unsigned length = 0;
    const char *text = name ? LLVMGetMDString(name, &length) : NULL;
    return length ? kc_format(checker->job, "%.*s", (int)length, text) : "";
}

const char *kc_debug_variable_name(const struct kc_checker *checker, LLVMMetadataRef variable) {
    return name_of(checker, variable, VARIABLE_NAME);
}

static const char *function_at(const struct kc_checker *checker, LLVMMetadataRef location) {
    LLVMMetadataRef scope = LLVMDILocationGetScope(location);
    while (LLVMGetMetadataKind(scope) != LLVMDISubprogramMetadataKind)
        scope = LLVMValueAsMetadata(operand_of(checker, scope, BLOCK_SCOPE));
    const char *name = name_of(checker, scope, SUBPROGRAM_NAME);
    return kc_starts_with(name, BODY_PREFIX) ? name + strlen(BODY_PREFIX) : name;
}

/* The start of each line, and then the end of the text. After a #line, numbers no longer count the text's lines. */
static const struct kc_list *line_starts(struct kc_checker *checker, LLVMMetadataRef file) {
    struct kc_list *starts = kc_map_get(&checker->line_starts, file);
    if (starts)
        return starts;
    kc_map_put(checker->job, &checker->line_starts, file, starts = KC_NEW(checker->job, struct kc_list, 1));
    unsigned length = 0;
    const char *text = LLVMDIFileGetSource(file, &length);
    const char *renumbering = length ? memmem(text, length, "#line", strlen("#line")) : NULL;
    if (!length || renumbering)
        return starts;
    for (const char *end = text + length; text < end;) {
        kc_list_add(checker->job, starts, (void *)text);
        const char *newline = memchr(text, '\n', end - text);
        text = newline ? newline + 1 : end;
    }
    kc_list_add(checker->job, starts, (void *)text);
    return starts;
}

static uint32_t source_line(struct kc_checker *checker, LLVMMetadataRef file, unsigned line) {
    const struct kc_list *starts = line_starts(checker, file);
    if (!line || line >= starts->count)
        return 0;
    const char *start = starts->items[line - 1];
    const char *end = starts->items[line];
    while (start < end && (unsigned char)*start <= ' ')
        start++;
    while (start < end && (unsigned char)end[-1] <= ' ')
        end--;
    return shared_text(checker, start, HK_MIN(end - start, MAX_QUOTED_BYTES));
}

/* Clang makes each kernel a stub that calls a function of the same name. */
static LLVMMetadataRef caller_of(const struct kc_checker *checker, LLVMMetadataRef location) {
    LLVMMetadataRef call = LLVMDILocationGetInlinedAt(location);
    bool is_stub = call && !LLVMDILocationGetInlinedAt(call) &&
                   strcmp(function_at(checker, call), function_at(checker, location)) == 0;
    return is_stub ? NULL : call;
}

static uint32_t place_of(struct kc_checker *checker, LLVMMetadataRef location) {
    uintptr_t number = location ? (uintptr_t)kc_map_get(&checker->places, location) : 0;
    LLVMMetadataRef file = location ? LLVMDIScopeGetFile(LLVMDILocationGetScope(location)) : NULL;
    if (number || !file)
        return number;
    unsigned length = 0;
    const char *path = LLVMDIFileGetFilename(file, &length);
    struct kc_check_place place = {.line = LLVMDILocationGetLine(location),
                                   .column = LLVMDILocationGetColumn(location)};
    place.function = kc_table_text(checker, function_at(checker, location));
    place.file = shared_text(checker, path, length);
    place.source_line = source_line(checker, file, place.line);
    place.caller = place_of(checker, caller_of(checker, location));
    number = add_entry(checker, KC_PLACES, &place, sizeof place);
    kc_map_put(checker->job, &checker->places, location, (void *)number);
    return number;
}

uint32_t kc_table_site(struct kc_checker *checker, LLVMValueRef instr, struct kc_check_site site) {
    site.place = place_of(checker, LLVMInstructionGetDebugLoc(instr));
    uint32_t number = add_entry(checker, KC_SITES, &site, sizeof site);
    if (number >= KC_MAX_CHECK_SITES)
        kc_fail(checker->job, KC_TOO_LARGE, "the kernel needs more than %d checks", KC_MAX_CHECK_SITES);
    return number;
}

unsigned kc_object_number(struct kc_checker *checker, struct kc_object *object) {
    if (!object->number_plus_one) {
        kc_list_add(checker->job, &checker->numbered, object);
        object->number_plus_one = checker->numbered.count;
    }
    return object->number_plus_one - 1;
}

unsigned kc_object_origin(struct kc_checker *checker, struct kc_object *object) {
    kc_object_number(checker, object);
    if (!object->origin)
        object->origin = checker->origin_count + 1 < KC_ORIGIN_BAD_READ ? ++checker->origin_count : KC_ORIGIN_UNKNOWN;
    return object->origin;
}

static void add_variable(struct kc_checker *checker, const struct kc_object *object) {
    static const uint8_t spaces[] = {[KC_SPIR_PRIVATE] = KC_IN_PRIVATE,
                                     [KC_SPIR_GLOBAL] = KC_IN_GLOBAL,
                                     [KC_SPIR_CONSTANT] = KC_IN_CONSTANT,
                                     [KC_SPIR_LOCAL] = KC_IN_LOCAL,
                                     [KC_SPIR_GENERIC] = KC_IN_GLOBAL};
    struct kc_check_variable *variable = KC_NEW(checker->job, struct kc_check_variable, 1); /* Clears the padding. */
    variable->size = object->size;
    variable->name = kc_table_text(checker, object->name ? object->name : "");
    variable->place = place_of(checker, object->declaration);
    variable->space = spaces[HK_MIN(object->space, KC_SPIR_GENERIC)];
    variable->origin = object->origin;
    variable->grains = object->grains | checker->table.grains;
    add_entry(checker, KC_VARIABLES, variable, sizeof *variable);
}

void kc_table_define(struct kc_checker *checker) {
    for (unsigned i = 0; i < checker->numbered.count; i++)
        add_variable(checker, checker->numbered.items[i]);
    add_entry(checker, KC_PLACES, NULL, sizeof(struct kc_check_place));
    add_entry(checker, KC_STRINGS, NULL, 1);

    struct kc_buffer bytes = {};
    kc_append(checker->job, &bytes, NULL, sizeof checker->table);
    for (int list = 0; list < KC_CHECK_LIST_COUNT; list++) {
        kc_append(checker->job, &bytes, NULL, -bytes.size % sizeof(uint64_t));
        checker->table.lists[list].bytes = checker->lists[list].size;
        checker->table.lists[list].offset =
            kc_append(checker->job, &bytes, checker->lists[list].data, checker->lists[list].size);
    }
    memcpy(bytes.data, &checker->table, sizeof checker->table);
    kc_define_data(checker->ir, KC_CHECK_TABLE_SYMBOL, bytes.data, bytes.size);
}
