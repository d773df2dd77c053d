/* Checks the coordinates of image accesses that no sampler keeps inside; the library already makes them harmless. For
 * the other checks, it describes each as an access to the bytes of one pixel. A filtered read also takes neighbours,
 * with weights that may be 0, so those are left out. */
#include "compiler/checks/shadows.h"
#include "compiler/image.h"

enum { AXES = 3, LAYER_AXIS = 2 };
enum { BLOCK_ALIGNMENT = 4 }; /* What cl_intel_subgroups asks of a write's first byte. */

struct image_call {
    struct kc_checker *checker;
    LLVMValueRef instr;
    struct kc_object *object; /* NULL if only the run can tell. */
    LLVMValueRef sampler;     /* Its bits, or NULL. */
    bool writes;
};

static bool type_has(const struct kc_cl_type *image, const char *text) {
    return memmem(image->name, image->name_length, text, strlen(text));
}

static unsigned spatial_axes(const struct kc_cl_type *image) {
    if (type_has(image, "3d"))
        return 3;
    return type_has(image, "2d") ? 2 : 1;
}

/* The image is a copy of an argument, made at the start of the kernel. */
static struct kc_object *argument_behind(const struct kc_checker *checker, LLVMValueRef image) {
    for (unsigned i = 0; i < LLVMCountParams(checker->kernel); i++) {
        KC_EACH_USE (use, LLVMGetParam(checker->kernel, i)) {
            LLVMValueRef user = LLVMGetUser(use);
            if (kc_is_copy(user) && kc_spir_base_of(LLVMGetOperand(user, 0)) == kc_spir_base_of(image))
                return checker->numbered.items[i];
        }
    }
    return NULL;
}

static LLVMValueRef load_member(const struct image_call *call, size_t offset, LLVMTypeRef type) {
    const struct kc_ir *ir = call->checker->ir;
    return kc_load(ir, type, kc_offset_pointer(ir, LLVMGetOperand(call->instr, 0), kc_word(call->checker, offset)),
                   kc_size_of(ir, type));
}

static LLVMValueRef extent_of(const struct image_call *call, unsigned axis) {
    static const size_t extents[] = {offsetof(struct kc_image, width), offsetof(struct kc_image, height),
                                     offsetof(struct kc_image, depth)};
    return load_member(call, extents[axis], call->checker->ir->i32);
}

static LLVMValueRef stride_of(const struct image_call *call, unsigned axis) {
    const struct kc_ir *ir = call->checker->ir;
    if (axis)
        return load_member(
            call, axis == 1 ? offsetof(struct kc_image, row_pitch) : offsetof(struct kc_image, slice_pitch), ir->i64);
    LLVMValueRef format = kc_as_word(call->checker, load_member(call, offsetof(struct kc_image, format), ir->i32));
    return LLVMBuildAnd(ir->builder, LLVMBuildLShr(ir->builder, format, kc_int(ir->i64, KC_FORMAT_PIXEL_BYTES), ""),
                        kc_int(ir->i64, (1 << (KC_FORMAT_CHANNEL_BITS - KC_FORMAT_PIXEL_BYTES)) - 1), "");
}

/* Of the pixel that a floating-point coordinate lies in, or -1. */
static LLVMValueRef index_of(const struct image_call *call, LLVMValueRef coordinate, LLVMValueRef extent,
                             bool is_layer) {
    const struct kc_ir *ir = call->checker->ir;
    LLVMTypeRef real = LLVMTypeOf(coordinate);
    LLVMValueRef end = LLVMBuildSIToFP(ir->builder, extent, real, "");
    if (is_layer)
        coordinate = kc_call_intrinsic(ir, "llvm.rint", &coordinate, 1);
    else
        coordinate = kc_pick(call->checker, kc_has_bits(call->checker, call->sampler, KC_SAMPLER_NORMALIZED),
                             LLVMBuildFMul(ir->builder, coordinate, end, ""), coordinate);
    LLVMValueRef inside = kc_and(call->checker, LLVMBuildFCmp(ir->builder, LLVMRealOLT, coordinate, end, ""),
                                 LLVMBuildFCmp(ir->builder, LLVMRealOGE, coordinate, LLVMConstNull(real), ""));
    return LLVMBuildFPToSI(ir->builder, kc_pick(call->checker, inside, coordinate, LLVMConstReal(real, -1)), ir->i32,
                           "");
}

static void require_inside(const struct image_call *call, LLVMValueRef inside, LLVMValueRef index, unsigned axis) {
    struct kc_checker *checker = call->checker;
    if (call->sampler)
        inside =
            LLVMBuildOr(checker->builder, inside, kc_has_bits(checker, call->sampler, KC_SAMPLER_ADDRESS_MASK), "");
    kc_require(checker, inside, call->instr,
               (struct kc_check_site){call->writes ? KC_SITE_IMAGE_WRITE : KC_SITE_IMAGE_READ, .detail = axis},
               (struct kc_evidence){call->object ? kc_word(checker, kc_object_number(checker, call->object)) : NULL,
                                    LLVMBuildSExt(checker->builder, index, checker->ir->i64, ""),
                                    extent_of(call, axis)});
}

/* Returns whether they name a pixel of the image, and gives its index on each axis that the image has. */
static LLVMValueRef check_coordinates(const struct image_call *call, const struct kc_cl_type *type,
                                      LLVMValueRef indices[AXES]) {
    const struct kc_ir *ir = call->checker->ir;
    LLVMValueRef all_inside = kc_int(ir->i1, 1);
    for (unsigned part = 0; part < spatial_axes(type) + type_has(type, "_array"); part++) {
        bool is_layer = part == spatial_axes(type);
        unsigned axis = is_layer ? LAYER_AXIS : part;
        LLVMValueRef coordinate = kc_extract_part(ir, LLVMGetOperand(call->instr, call->sampler ? 2 : 1), part);
        bool is_integer = LLVMTypeOf(coordinate) == ir->i32;
        LLVMValueRef extent = extent_of(call, axis);
        indices[axis] = is_integer ? coordinate : index_of(call, coordinate, extent, is_layer);
        LLVMValueRef inside = LLVMBuildICmp(ir->builder, LLVMIntULT, indices[axis], extent, "");
        /* A sampler clamps the layer, whatever its mode. */
        if (is_integer && !(is_layer && call->sampler))
            require_inside(call, inside, indices[axis], axis);
        all_inside = kc_and(call->checker, all_inside, inside);
    }
    return all_inside;
}

static void describe_pixel(const struct image_call *call, const LLVMValueRef indices[AXES], LLVMValueRef inside) {
    struct kc_checker *checker = call->checker;
    const struct kc_ir *ir = checker->ir;
    LLVMValueRef pointer =
        load_member(call, offsetof(struct kc_image, data), LLVMPointerTypeInContext(ir->context, KC_SPIR_GLOBAL));
    for (unsigned axis = 0; axis < AXES; axis++)
        if (indices[axis])
            pointer = kc_offset_pointer(
                ir, pointer, LLVMBuildMul(ir->builder, kc_as_word(checker, indices[axis]), stride_of(call, axis), ""));
    struct kc_access *pixel = KC_NEW(checker->job, struct kc_access, 1);
    *pixel = (struct kc_access){call->instr, .length = stride_of(call, 0), .alignment = 1, .writes = call->writes};
    pixel->pointer = pointer;
    pixel->pointee = kc_pointee_within(checker, call->object, pointer);
    pixel->allowed = inside;
    if (kc_checks(checker, KC_CHECK_UNSET) && !call->writes)
        kc_find_shadow(checker, pixel);
    kc_map_put(checker->job, &checker->pixels, call->instr, pixel);
}

/* The checker does what a write means for races and for the shadow. It takes the colour as two words. */
static void announce_write(struct kc_checker *checker, const struct kc_access *pixel) {
    const struct kc_ir *ir = checker->ir;
    LLVMValueRef color = LLVMGetOperand(pixel->instr, 2);
    LLVMTypeRef real = LLVMFloatTypeInContext(ir->context);
    if (kc_part_count(LLVMTypeOf(color)) == 1)
        color = kc_insert_part(ir, LLVMConstNull(LLVMVectorType(real, 4)), 0, color);
    if (LLVMGetTypeKind(LLVMGetElementType(LLVMTypeOf(color))) == LLVMHalfTypeKind)
        color = LLVMBuildFPExt(ir->builder, color, LLVMVectorType(real, 4), "");
    color = LLVMBuildBitCast(ir->builder, LLVMBuildFreeze(ir->builder, color, ""), LLVMVectorType(ir->i64, 2), "");
    KC_CALL_CHECKER(checker, "unless_pixel", LLVMBuildNot(ir->builder, pixel->allowed, ""),
                    kc_word(checker, kc_table_site(checker, pixel->instr, kc_access_site(pixel))),
                    pixel->pointee->fields[KC_NUMBER], pixel->pointee->fields[KC_OFFSET], kc_local_item(checker),
                    kc_extract_part(ir, color, 0), kc_extract_part(ir, color, 1));
}

bool kc_is_image_access(LLVMValueRef instr, struct kc_signature *signature) {
    return strstr(kc_callee_name(instr), "_image") && kc_called_builtin(instr, signature) &&
           (kc_starts_with(signature->name, "read_image") || kc_starts_with(signature->name, "write_image"));
}

bool kc_is_block_access(LLVMValueRef instr) {
    struct kc_signature signature;
    return strstr(kc_callee_name(instr), "intel_sub_group_block_") && kc_called_builtin(instr, &signature) &&
           signature.params[0].scalar == KC_SCALAR_OPAQUE;
}

/* A work-item's elements lie a row apart, next to those of the one before. */
static void announce_block(struct kc_checker *checker, LLVMValueRef call, struct kc_object *image) {
    const struct kc_ir *ir = checker->ir;
    bool writes = LLVMTypeOf(call) == ir->none;
    LLVMValueRef data = writes ? LLVMGetOperand(call, 2) : call;
    uint32_t size = kc_size_of(ir, kc_part_type(LLVMTypeOf(data), 0));
    image->grains |= size | BLOCK_ALIGNMENT;
    uint32_t site =
        kc_table_site(checker, call, (struct kc_check_site){writes ? KC_SITE_WRITE : KC_SITE_READ, .size = size});
    LLVMPositionBuilderBefore(ir->builder, call);
    LLVMValueRef x =
        LLVMBuildMul(ir->builder, kc_sub_group_query(checker, KC_SUB_GROUP_LANE), kc_word(checker, size), "");
    x = LLVMBuildAdd(ir->builder, x, kc_as_word(checker, kc_extract_part(ir, LLVMGetOperand(call, 1), 0)), "");
    LLVMValueRef shadow = LLVMConstNull(kc_shadow_type(checker, LLVMTypeOf(data)));
    for (unsigned row = 0; row < kc_part_count(LLVMTypeOf(data)); row++) {
        LLVMValueRef y =
            LLVMBuildAdd(ir->builder, kc_extract_part(ir, LLVMGetOperand(call, 1), 1), kc_int(ir->i32, row), "");
        LLVMValueRef is_unset = KC_CALL_CHECKER(
            checker, "block_element", NULL, kc_word(checker, site), kc_word(checker, kc_object_number(checker, image)),
            kc_local_item(checker), x, y, writes ? kc_extract_part(ir, data, row) : kc_word(checker, 0));
        shadow = kc_insert_part(ir, shadow, row,
                                kc_shadow_if(checker, LLVMBuildIsNotNull(ir->builder, is_unset, ""),
                                             kc_object_origin(checker, image), ir->i32));
    }
    kc_map_put(checker->job, &checker->block_shadows, call, shadow);
}

/* Coordinates outside the image are no fault here. */
static void check_block(struct kc_checker *checker, LLVMValueRef call) {
    struct kc_object *image = argument_behind(checker, LLVMGetOperand(call, 0));
    if (!image)
        checker->table.flags |= KC_TABLE_HIDES_PIXELS;
    else if (kc_checks(checker, KC_CHECK_RACES | KC_CHECK_UNSET))
        announce_block(checker, call, image);
}

void kc_check_image_call(struct kc_checker *checker, LLVMValueRef instr) {
    struct kc_signature signature;
    if (kc_is_block_access(instr))
        check_block(checker, instr);
    if (!kc_is_image_access(instr, &signature))
        return;
    LLVMPositionBuilderBefore(checker->builder, instr);
    bool has_sampler = signature.params[1].scalar == KC_SCALAR_OPAQUE;
    const struct image_call call = {checker, instr, argument_behind(checker, LLVMGetOperand(instr, 0)),
                                    has_sampler ? kc_as_word(checker, LLVMGetOperand(instr, 1)) : NULL,
                                    .writes = LLVMTypeOf(instr) == checker->ir->none};
    LLVMValueRef indices[AXES] = {};
    LLVMValueRef inside = check_coordinates(&call, &signature.params[0], indices);
    if (!call.object)
        checker->table.flags |= KC_TABLE_HIDES_PIXELS;
    if (!call.object || !kc_checks(checker, KC_CHECK_RACES | KC_CHECK_UNSET))
        return;
    describe_pixel(&call, indices, inside);
    if (call.writes)
        announce_write(checker, kc_map_get(&checker->pixels, instr));
}
