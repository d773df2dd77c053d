/* Types. Structures are literal in the IR, so that those of separate modules are the same when they are linked. */
#include "compiler/spirv/reader.h"

#include "compiler/bounds.h"
#include "compiler/builtins/signature.h"

#include <stdckdint.h>

/* Defines the current result as a type like `type`. */
static LLVMValueRef define_type(struct spv_reader *r, struct spv_type type) {
    type.opcode = r->row->opcode;
    type.name = r->result->name;
    type.scalars = HK_MAX(type.scalars, 1);
    if (++type.depth > SPV_MAX_TYPE_DEPTH || ++type.nodes > SPV_MAX_TYPE_NODES)
        spv_fail(r, "a type can nest %d deep, and have %d members in all", SPV_MAX_TYPE_DEPTH, SPV_MAX_TYPE_NODES);
    if (kc_spir_size_of(r->module, type.ir) > KC_MAX_PRIVATE_BYTES)
        spv_fail(r, "the type has more than %lld bytes", KC_MAX_PRIVATE_BYTES);
    r->type = KC_NEW(r->job, struct spv_type, 1);
    *r->type = type;
    spv_define(r, SPV_TYPE);
    return NULL;
}

static const struct spv_type *type_at(struct spv_reader *r, unsigned operand, unsigned class, const char *what) {
    const struct spv_type *type = spv_operand(r, operand, SPV_TYPE)->type;
    spv_expect_class(r, type, class, what);
    return type;
}

static LLVMTypeRef pointer_in(const struct spv_reader *r, enum kc_spir_space space) {
    return LLVMPointerTypeInContext(r->job->context, space);
}

static LLVMValueRef read_sizeless(struct spv_reader *r) {
    return define_type(r, (struct spv_type){.ir = r->none});
}

static LLVMValueRef read_bool(struct spv_reader *r) {
    return define_type(r, (struct spv_type){.class = SPV_BOOL, .ir = r->i1});
}

/* LLVM's optimiser makes odd widths, which SPV_INTEL_arbitrary_precision_integers lets through. */
static LLVMValueRef read_int(struct spv_reader *r) {
    uint32_t bits = spv_word(r, 0);
    if (!bits || bits > 64)
        spv_fail(r, "an integer cannot have %u bits", bits);
    return define_type(r, (struct spv_type){.class = SPV_INT, .ir = LLVMIntTypeInContext(r->job->context, bits)});
}

static LLVMValueRef read_float(struct spv_reader *r) {
    for (enum kc_scalar scalar = KC_SCALAR_HALF; scalar <= KC_SCALAR_DOUBLE && r->count == 1; scalar++) {
        LLVMTypeRef ir = kc_cl_type_lower(r->job->context, (struct kc_cl_type){.scalar = scalar});
        if (kc_scalar_bits(scalar) == spv_word(r, 0))
            return define_type(r, (struct spv_type){.class = SPV_FLOAT, .ir = ir});
    }
    spv_fail(r, "only IEEE 754's numbers of 16, 32 and 64 bits are supported");
}

static LLVMValueRef read_vector(struct spv_reader *r) {
    const struct spv_type *element = type_at(r, 0, SPV_BOOL | SPV_NUMBER | SPV_SCALAR, "a component");
    uint32_t count = spv_word(r, 1);
    if (count < 2 || count > KC_MAX_VECTOR_ELEMENTS)
        spv_fail(r, "a vector cannot have %u components", count);
    return define_type(r, (struct spv_type){.class = element->class,
                                            .ir = LLVMVectorType(element->ir, count),
                                            .element = element,
                                            .count = count,
                                            .scalars = count});
}

static LLVMValueRef read_array(struct spv_reader *r) {
    const struct spv_type *element = type_at(r, 0, SPV_ANY, "an element");
    uint64_t count = r->row->opcode == SpvOpTypeArray ? spv_constant(r, 1) : 0;
    uint64_t most = HK_MAX(kc_spir_size_of(r->module, element->ir), element->scalars);
    if (ckd_mul(&most, most, count) || most > KC_MAX_PRIVATE_BYTES)
        spv_fail(r, "the type has more than %lld bytes", KC_MAX_PRIVATE_BYTES);
    return define_type(r, (struct spv_type){.class = SPV_AGGREGATE,
                                            .ir = LLVMArrayType2(element->ir, count),
                                            .element = element,
                                            .count = count,
                                            .scalars = element->scalars * count,
                                            .nodes = element->nodes,
                                            .depth = element->depth});
}

void spv_join_continuations(struct spv_reader *r, SpvOp opcode) {
    struct kc_buffer words = {0};
    for (const uint32_t *at = spv_next(r, r->instruction); at && kc_spirv_opcode(at) == opcode; at = spv_next(r, at)) {
        if (!words.data)
            kc_append(r->job, &words, r->operands, r->count * sizeof *at);
        kc_append(r->job, &words, at + 1, (kc_spirv_length(at) - 1) * sizeof *at);
        r->operands = (uint32_t *)words.data;
        r->count = words.size / sizeof *at;
    }
}

/* Fills in the members from the operands that start at `first`, and returns their IR types. */
static LLVMTypeRef *read_members(struct spv_reader *r, unsigned first, struct spv_type *type, const char *what) {
    type->count = r->count - first;
    type->members = KC_NEW(r->job, const struct spv_type *, type->count);
    LLVMTypeRef *types = KC_NEW(r->job, LLVMTypeRef, type->count);
    for (unsigned i = 0; i < type->count; i++) {
        const struct spv_type *member = type->members[i] = type_at(r, first + i, SPV_ANY, what);
        types[i] = member->ir;
        type->scalars = HK_MIN(type->scalars + member->scalars, KC_MAX_PRIVATE_BYTES);
        type->nodes = HK_MIN(type->nodes + member->nodes, SPV_MAX_TYPE_NODES);
        type->depth = HK_MAX(type->depth, member->depth);
    }
    return types;
}

static LLVMValueRef read_struct(struct spv_reader *r) {
    spv_join_continuations(r, SpvOpTypeStructContinuedINTEL);
    struct spv_type type = {.class = SPV_AGGREGATE};
    LLVMTypeRef *members = read_members(r, 0, &type, "a member");
    type.ir = LLVMStructTypeInContext(r->job->context, members, type.count, spv_has(r->result, SPV_CPacked));
    return define_type(r, type);
}

static LLVMValueRef read_function(struct spv_reader *r) {
    struct spv_type type = {.element = spv_operand(r, 0, SPV_TYPE)->type};
    if (type.element->opcode != SpvOpTypeVoid)
        spv_expect_class(r, type.element, SPV_ANY, "the result");
    if (r->count - 1 > SPV_MAX_PARAMETERS)
        spv_fail(r, "a function can have at most %d parameters", SPV_MAX_PARAMETERS);
    LLVMTypeRef *parameters = read_members(r, 1, &type, "a parameter");
    for (unsigned i = 0; i < r->count; i++)
        spv_expect_in_registers(r, i ? type.members[i - 1] : type.element);
    type.scalars = 0;
    type.ir = LLVMFunctionType(type.element->ir, parameters, type.count, false);
    return define_type(r, type);
}

static enum kc_spir_space space_of(struct spv_reader *r, SpvStorageClass storage) {
    switch (storage) {
    case SpvStorageClassFunction:
    case SpvStorageClassInput:
        return KC_SPIR_PRIVATE;
    case SpvStorageClassCrossWorkgroup:
    case SpvStorageClassDeviceOnlyINTEL:
    case SpvStorageClassHostOnlyINTEL:
        return KC_SPIR_GLOBAL;
    case SpvStorageClassUniformConstant:
        return KC_SPIR_CONSTANT;
    case SpvStorageClassWorkgroup:
        return KC_SPIR_LOCAL;
    case SpvStorageClassGeneric:
        return KC_SPIR_GENERIC;
    default:
        spv_fail(r, "the storage class %s is not supported", spv_name_in(r, spv_storage_class_names, storage));
    }
}

static void define_pointer(struct spv_reader *r, SpvStorageClass storage) {
    define_type(r,
                (struct spv_type){.class = SPV_POINTER, .ir = pointer_in(r, space_of(r, storage)), .storage = storage});
}

/* The type exists from here on, and lacks only what it points to. */
static LLVMValueRef read_forward_pointer(struct spv_reader *r) {
    r->result = spv_id(r, spv_word(r, 0));
    define_pointer(r, spv_word(r, 1));
    return NULL;
}

static LLVMValueRef read_pointer(struct spv_reader *r) {
    const struct spv_type *pointee = spv_operand(r, 1, SPV_TYPE)->type;
    if (r->result->kind != SPV_TYPE || r->result->type->opcode != SpvOpTypeForwardPointer)
        define_pointer(r, spv_word(r, 0));
    if (r->result->type->storage != spv_word(r, 0))
        spv_fail(r, "OpTypeForwardPointer gave another storage class");
    r->result->type->opcode = SpvOpTypePointer;
    r->result->type->element = pointee;
    return NULL;
}

static const struct spv_image_shape image_shapes[] = {
    {"image1d", SpvDim1D, false, false, 1, 1},
    {"image1d_array", SpvDim1D, true, false, 1, 2},
    {"image1d_buffer", SpvDimBuffer, false, false, 1, 1},
    {"image2d", SpvDim2D, false, false, 2, 2},
    {"image2d_array", SpvDim2D, true, false, 2, 4},
    {"image2d_depth", SpvDim2D, false, true, 2, 2},
    {"image2d_array_depth", SpvDim2D, true, true, 2, 4},
    {"image3d", SpvDim3D, false, false, 3, 4},
};

static LLVMValueRef read_image(struct spv_reader *r) {
    enum { DIM = 1, DEPTH, ARRAYED, MULTISAMPLED, ACCESS = 7 };
    struct spv_type type = {.class = SPV_IMAGE, .ir = pointer_in(r, KC_SPIR_GLOBAL)};
    for (const struct spv_image_shape *shape = image_shapes; shape < image_shapes + HK_COUNT(image_shapes); shape++)
        if (shape->dim == spv_word(r, DIM) && shape->depth == (spv_word(r, DEPTH) == 1) &&
            shape->arrayed == spv_word(r, ARRAYED))
            type.shape = shape;
    if (!type.shape || spv_word(r, MULTISAMPLED))
        spv_fail(r, "the device has no such kind of image");
    type.access = r->count > ACCESS ? spv_word(r, ACCESS) : SpvAccessQualifierReadOnly;
    if (type.access > SpvAccessQualifierReadWrite)
        spv_fail(r, "%u is no access qualifier", type.access);
    return define_type(r, type);
}

static LLVMValueRef read_sampler(struct spv_reader *r) {
    return define_type(r, (struct spv_type){.class = SPV_SAMPLER, .ir = r->i32});
}

static LLVMValueRef read_sampled_image(struct spv_reader *r) {
    const struct spv_type *image = type_at(r, 0, SPV_IMAGE, "the image");
    LLVMTypeRef ir = LLVMStructTypeInContext(r->job->context, (LLVMTypeRef[]){image->ir, r->i32}, 2, false);
    return define_type(r, (struct spv_type){.class = SPV_SAMPLED_IMAGE, .ir = ir, .element = image, .scalars = 2});
}

static LLVMValueRef read_event(struct spv_reader *r) {
    return define_type(r, (struct spv_type){.class = SPV_EVENT, .ir = pointer_in(r, KC_SPIR_PRIVATE)});
}

const struct spv_type *spv_pointee(struct spv_reader *r, const struct spv_type *pointer) {
    if (!pointer->element || !pointer->element->class)
        spv_fail(r, "the pointer points to a type that has no size");
    return pointer->element;
}

const struct spv_type *spv_member(struct spv_reader *r, const struct spv_type *type, uint64_t index) {
    if (type->class != SPV_AGGREGATE && type->opcode != SpvOpTypeVector)
        spv_fail(r, "there is an index into a type that is not a composite");
    if (index >= type->count)
        spv_fail(r, "there is no member %ju in a composite of %ju", (uintmax_t)index, (uintmax_t)type->count);
    return type->members ? type->members[index] : type->element;
}

const struct spv_row spv_type_rows[] = {
    {SpvOpTypeVoid, read_sizeless, .place = SPV_IN_MODULE},
    {SpvOpTypeOpaque, read_sizeless, .place = SPV_IN_MODULE},
    {SpvOpTypeBool, read_bool, .place = SPV_IN_MODULE},
    {SpvOpTypeInt, read_int, .place = SPV_IN_MODULE},
    {SpvOpTypeFloat, read_float, .place = SPV_IN_MODULE},
    {SpvOpTypeVector, read_vector, .place = SPV_IN_MODULE},
    {SpvOpTypeArray, read_array, .place = SPV_IN_MODULE},
    {SpvOpTypeRuntimeArray, read_array, .place = SPV_IN_MODULE},
    {SpvOpTypeStruct, read_struct, .place = SPV_IN_MODULE},
    {SpvOpTypeStructContinuedINTEL, spv_ignore, .place = SPV_IN_MODULE},
    {SpvOpTypeFunction, read_function, .place = SPV_IN_MODULE},
    {SpvOpTypeForwardPointer, read_forward_pointer, .place = SPV_IN_MODULE},
    {SpvOpTypePointer, read_pointer, .place = SPV_IN_MODULE},
    {SpvOpTypeImage, read_image, .place = SPV_IN_MODULE},
    {SpvOpTypeSampler, read_sampler, .place = SPV_IN_MODULE},
    {SpvOpTypeSampledImage, read_sampled_image, .place = SPV_IN_MODULE},
    {SpvOpTypeEvent, read_event, .place = SPV_IN_MODULE},
    {0},
};
