/* Entry points. Each becomes a kernel that calls its function, and that has the metadata which Clang gives a kernel. */
#include "compiler/spirv/reader.h"

#include "compiler/builtins/call.h"
#include "compiler/cpu.h"

#define SUB_GROUP_SIZE_KIND "intel_reqd_sub_group_size"

/* An argument's description is repeated for each kernel that has it, so it is kept short. */
enum { MAX_STARS = 8, MAX_NAME_BYTES = 200 };

struct kernel {
    const char *name;
    struct spv_function *function;
    LLVMValueRef ir;
    bool contracts;
    uint64_t group_items, sub_group_size, sub_group_count; /* Each is 0 unless the kernel requires it. */
};

static uint32_t read_size(struct spv_reader *r, unsigned operand) {
    uint64_t size = r->row->opcode == SpvOpExecutionModeId ? spv_constant(r, operand) : spv_word(r, operand);
    if (!size || size > UINT32_MAX)
        spv_fail(r, "a size cannot be %ju", (uintmax_t)size);
    return size;
}

/* Returns their product. */
static uint64_t set_sizes(struct spv_reader *r, const struct kernel *kernel, const char *kind, unsigned count) {
    LLVMMetadataRef sizes[3];
    uint64_t product = 1;
    for (unsigned i = 0; i < count; i++) {
        uint32_t size = read_size(r, 2 + i);
        sizes[i] = LLVMValueAsMetadata(spv_i32(r, size));
        product *= size;
    }
    kc_spir_set_metadata(kernel->ir, kind, sizes, count);
    return product;
}

static void set_type_hint(struct spv_reader *r, const struct kernel *kernel) {
    static const enum kc_scalar scalars[] = {KC_SCALAR_CHAR, KC_SCALAR_SHORT, KC_SCALAR_INT,   KC_SCALAR_LONG,
                                             KC_SCALAR_HALF, KC_SCALAR_FLOAT, KC_SCALAR_DOUBLE};
    uint32_t scalar = spv_word(r, 2) & UINT16_MAX;
    uint32_t elements = spv_word(r, 2) >> 16;
    if (scalar >= HK_COUNT(scalars) || elements > KC_MAX_VECTOR_ELEMENTS)
        spv_fail(r, "the hint names no type");
    LLVMTypeRef type = kc_cl_type_lower(r->job->context, (struct kc_cl_type){scalars[scalar], .elements = elements});
    LLVMMetadataRef operands[] = {LLVMValueAsMetadata(LLVMGetUndef(type)), LLVMValueAsMetadata(spv_i32(r, true))};
    kc_spir_set_metadata(kernel->ir, "vec_type_hint", operands, HK_COUNT(operands));
}

static void apply_mode(struct spv_reader *r, struct kernel *kernel) {
    SpvExecutionMode mode = spv_word(r, 1);
    switch (mode) {
    case SpvExecutionModeLocalSize:
    case SpvExecutionModeLocalSizeId:
        kernel->group_items = set_sizes(r, kernel, "reqd_work_group_size", 3);
        break;
    case SpvExecutionModeLocalSizeHint:
    case SpvExecutionModeLocalSizeHintId:
        set_sizes(r, kernel, "work_group_size_hint", 3);
        break;
    case SpvExecutionModeSubgroupSize:
        kernel->sub_group_size = set_sizes(r, kernel, SUB_GROUP_SIZE_KIND, 1);
        break;
    case SpvExecutionModeSubgroupsPerWorkgroup:
    case SpvExecutionModeSubgroupsPerWorkgroupId:
        kernel->sub_group_count = read_size(r, 2);
        break;
    case SpvExecutionModeVecTypeHint:
        set_type_hint(r, kernel);
        break;
    case SpvExecutionModeInitializer:
    case SpvExecutionModeFinalizer:
    case SpvExecutionModeRoundingModeRTZ:
    case SpvExecutionModeRoundingModeRTPINTEL:
    case SpvExecutionModeRoundingModeRTNINTEL:
    case SpvExecutionModeFloatingPointModeALTINTEL:
        spv_fail(r, "the execution mode %s is not supported", spv_name_in(r, spv_execution_mode_names, mode));
    default: /* ContractionOff, or a hint. One that is newer than our headers may forbid contraction too. */
        kernel->contracts = false;
    }
}

static void require_sub_group_count(struct spv_reader *r, const struct kernel *kernel) {
    static const uint32_t sizes[] = {KC_SUB_GROUP_SIZES};
    for (size_t i = 0; i < HK_COUNT(sizes); i++) {
        if ((!kernel->sub_group_size || kernel->sub_group_size == sizes[i]) &&
            hk_div_up(kernel->group_items, sizes[i]) == kernel->sub_group_count) {
            kc_spir_set_metadata(kernel->ir, SUB_GROUP_SIZE_KIND,
                                 &(LLVMMetadataRef){LLVMValueAsMetadata(spv_i32(r, sizes[i]))}, 1);
            return;
        }
    }
    spv_fail(r, "no sub-group size that the kernel can have parts %ju work-items into %ju sub-groups",
             (uintmax_t)kernel->group_items, (uintmax_t)kernel->sub_group_count);
}

static const char *short_name(struct spv_reader *r, const char *name) {
    return kc_format(r->job, "%.*s", MAX_NAME_BYTES, name ? name : "");
}

static const char *type_name(struct spv_reader *r, const struct spv_type *type, bool is_unsigned, unsigned depth) {
    const char *name = type->class & SPV_NUMBER ? spv_type_name(r, type->ir, is_unsigned) : NULL;
    if (name)
        return name;
    if (type->class == SPV_POINTER && type->element && depth < MAX_STARS)
        return kc_format(r->job, "%s*", type_name(r, type->element, is_unsigned, depth + 1));
    if (type->class == SPV_IMAGE)
        return kc_format(r->job, "%s_t", type->shape->name);
    if (type->class == SPV_SAMPLER)
        return "sampler_t";
    if (type->opcode != SpvOpTypeStruct)
        return type->class == SPV_BOOL ? "bool" : "void";
    name = short_name(r, type->name);
    const char *dot = strchr(name, '.'); /* As in "struct.point" and "class.point". */
    return kc_format(r->job, "struct %s", dot ? dot + 1 : name);
}

static bool is_by_value(const struct spv_id *parameter) {
    return parameter->type->class == SPV_POINTER && spv_has_attribute(parameter, SpvFunctionParameterAttributeByVal);
}

enum { NAME, TYPE, BASE_TYPE, ACCESS, QUALIFIERS, TRAIT_COUNT };

static void describe_parameter(struct spv_reader *r, const struct spv_id *parameter, const char *traits[TRAIT_COUNT]) {
    static const char *const accesses[] = {[SpvAccessQualifierReadOnly] = "read_only",
                                           [SpvAccessQualifierWriteOnly] = "write_only",
                                           [SpvAccessQualifierReadWrite] = "read_write"};
    const struct spv_type *type = parameter->type;
    bool by_value = is_by_value(parameter);
    traits[NAME] = short_name(r, parameter->name);
    traits[TYPE] = traits[BASE_TYPE] = type_name(r, by_value ? type->element : type,
                                                 spv_has_attribute(parameter, SpvFunctionParameterAttributeZext), 0);
    traits[ACCESS] = type->class == SPV_IMAGE ? accesses[type->access] : "none";
    traits[QUALIFIERS] = "";
    if (type->class == SPV_POINTER && !by_value)
        traits[QUALIFIERS] = kc_format(r->job, "%s%s%s", spv_is_restricted(parameter) ? "restrict " : "",
                                       type->storage == SpvStorageClassUniformConstant ? "const " : "",
                                       spv_has(parameter, SPV_Volatile) ? "volatile" : "");
}

/* llvm-spirv can keep what the source said as a string "KIND.KERNEL.A,B,". */
void spv_note_arguments(struct spv_reader *r, const char *text) {
    if (!kc_starts_with(text, "kernel_arg_type.") && !kc_starts_with(text, "kernel_arg_type_qual."))
        return;
    const char *dot = strchr(strchr(text, '.') + 1, '.');
    if (dot)
        kc_map_put(r->job, &r->argument_notes, spv_intern(r, text, dot + 1 - text), (void *)(dot + 1));
}

/* Returns what follows the kernel's name, or NULL. */
static const char *find_note(struct spv_reader *r, const struct kernel *kernel, const char *kind) {
    const char *key = kc_format(r->job, "%s.%s.", kind, kernel->name);
    return kc_map_get(&r->argument_notes, spv_intern(r, key, strlen(key)));
}

/* Takes one field of a note. A comma within a template's arguments does not end it. */
static LLVMMetadataRef take_field(struct spv_reader *r, const char **note) {
    const char *start = *note;
    const char *end = start;
    for (int depth = 0; *end && (*end != ',' || depth); end++)
        depth += (*end == '<') - (*end == '>');
    *note = *end ? end + 1 : NULL;
    return spv_intern(r, start, end - start);
}

static void describe_parameters(struct spv_reader *r, const struct kernel *kernel) {
    static const char *const kinds[] = {[NAME] = "kernel_arg_name",
                                        [TYPE] = "kernel_arg_type",
                                        [BASE_TYPE] = "kernel_arg_base_type",
                                        [ACCESS] = "kernel_arg_access_qual",
                                        [QUALIFIERS] = "kernel_arg_type_qual"};
    size_t count = kernel->function->type->count;
    const char *(*traits)[TRAIT_COUNT] = kc_alloc(r->job, count, sizeof *traits);
    for (size_t i = 0; i < count; i++)
        describe_parameter(r, kernel->function->parameters[i], traits[i]);
    LLVMMetadataRef *strings = KC_NEW(r->job, LLVMMetadataRef, count);
    for (int trait = 0; trait < TRAIT_COUNT; trait++) {
        const char *note = find_note(r, kernel, kinds[trait]);
        for (size_t i = 0; i < count; i++)
            strings[i] = note ? take_field(r, &note) : spv_intern(r, traits[i][trait], strlen(traits[i][trait]));
        kc_spir_set_metadata(kernel->ir, kinds[trait], strings, count);
    }
}

static LLVMTypeRef parameter_type(struct spv_reader *r, const struct spv_id *parameter) {
    const struct spv_type *type = parameter->type;
    bool is_private = type->class == SPV_POINTER && LLVMGetPointerAddressSpace(type->ir) == KC_SPIR_PRIVATE;
    bool by_value = is_by_value(parameter);
    if (is_private != by_value || (type->class & (SPV_EVENT | SPV_SAMPLED_IMAGE)))
        spv_fail(r, "a kernel cannot have a parameter like %%%u", parameter->number);
    return type->class == SPV_AGGREGATE ? LLVMPointerTypeInContext(r->job->context, KC_SPIR_PRIVATE) : type->ir;
}

/* A structure reaches a kernel in memory, whichever way its function takes it. */
static void build_kernel(struct spv_reader *r, struct kernel *kernel) {
    const struct spv_function *function = kernel->function;
    unsigned count = function->type->count;
    LLVMTypeRef *types = KC_NEW(r->job, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        types[i] = parameter_type(r, function->parameters[i]);
    kernel->ir = spv_add_function(r, LLVMFunctionType(r->none, types, count, false));
    LLVMSetFunctionCallConv(kernel->ir, LLVMSPIRKERNELCallConv);
    LLVMPositionBuilderAtEnd(r->builder, LLVMAppendBasicBlockInContext(r->job->context, kernel->ir, ""));
    spv_locate_kernel(r, kernel->ir, kernel->name, function);
    LLVMValueRef *args = KC_NEW(r->job, LLVMValueRef, count);
    LLVMGetParams(kernel->ir, args);
    for (unsigned i = 0; i < count; i++) {
        const struct spv_id *parameter = function->parameters[i];
        if (parameter->type->class == SPV_POINTER)
            spv_qualify_pointer(r, kernel->ir, i, parameter);
        if (parameter->type->class != SPV_AGGREGATE)
            continue;
        spv_pass_by_value(kernel->ir, i, parameter->type->ir);
        args[i] = LLVMBuildLoad2(r->builder, parameter->type->ir, args[i], "");
    }
    spv_build_call(r, function->ir, args, count);
    LLVMBuildRetVoid(r->builder);
}

/* llvm-spirv exports each kernel's body under the kernel's name. The kernel serves other modules in its place. */
static void name_kernel(struct spv_reader *r, const struct kernel *kernel) {
    LLVMValueRef namesake = LLVMGetNamedFunction(r->module, kernel->name);
    LLVMLinkage linkage = LLVMGetLinkage(namesake ? namesake : kernel->function->ir);
    if (namesake && !LLVMIsDeclaration(namesake) && !kc_spir_is_kernel(namesake)) {
        const char *name = kc_format(r->job, KC_KERNEL_BODY_PREFIX "%s", kernel->name);
        LLVMSetValueName2(namesake, name, strlen(name));
        LLVMSetLinkage(namesake, LLVMInternalLinkage);
    }
    spv_name_global(r, kernel->ir, kernel->name);
    LLVMSetLinkage(kernel->ir, linkage == LLVMWeakODRLinkage ? linkage : LLVMExternalLinkage);
}

static void define_kernel(struct spv_reader *r) {
    const struct spv_id *id = spv_operand(r, 1, SPV_FUNCTION);
    struct kernel kernel = {.name = spv_text(r, &(unsigned){2}), .function = id->function, .contracts = true};
    spv_expect_type(r, kernel.function->type->element->ir, r->none, "the kernel's result");
    if ((r->kernel_traits += kernel.function->type->count + id->modes.count) > SPV_MAX_KERNEL_TRAITS)
        spv_fail(r, "the kernels have more than %d parameters and execution modes", SPV_MAX_KERNEL_TRAITS);
    build_kernel(r, &kernel);
    name_kernel(r, &kernel);
    describe_parameters(r, &kernel);
    for (unsigned i = 0; i < id->modes.count; i++) {
        spv_decode(r, id->modes.items[i]);
        apply_mode(r, &kernel);
    }
    if (kernel.group_items && kernel.sub_group_count)
        require_sub_group_count(r, &kernel);
    spv_note_entry_point(r, kernel.function, kernel.contracts);
}

void spv_define_kernels(struct spv_reader *r) {
    for (unsigned i = 0; i < r->entry_points.count; i++) {
        spv_decode(r, r->entry_points.items[i]);
        define_kernel(r);
    }
}

static LLVMValueRef read_entry_point(struct spv_reader *r) {
    if (spv_word(r, 0) != SpvExecutionModelKernel)
        spv_fail(r, "the entry point is a shader, and no kernel");
    kc_list_add(r->job, &r->entry_points, (void *)r->instruction);
    return NULL;
}

static LLVMValueRef read_mode(struct spv_reader *r) {
    kc_list_add(r->job, &spv_id(r, spv_word(r, 0))->modes, (void *)r->instruction);
    return NULL;
}

const struct spv_row spv_kernel_rows[] = {
    {SpvOpEntryPoint, read_entry_point, .place = SPV_IN_MODULE},
    {SpvOpExecutionMode, read_mode, .place = SPV_IN_MODULE},
    {SpvOpExecutionModeId, read_mode, .place = SPV_IN_MODULE},
    {0},
};
