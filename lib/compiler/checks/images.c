/* Checks the coordinates of image accesses that no sampler keeps inside. The library already makes them harmless. */
#include "compiler/checks/checker.h"
#include "compiler/image.h"

static bool type_has(const struct kc_cl_type *image, const char *text) {
    return memmem(image->name, image->name_length, text, strlen(text));
}

static unsigned spatial_axes(const struct kc_cl_type *image) {
    if (type_has(image, "3d"))
        return 3;
    return type_has(image, "2d") ? 2 : 1;
}

/* The image is a copy of an argument, made at the start of the kernel. */
static LLVMValueRef argument_number(const struct kc_checker *checker, LLVMValueRef image) {
    for (unsigned i = 0; i < LLVMCountParams(checker->kernel); i++) {
        KC_EACH_USE (use, LLVMGetParam(checker->kernel, i)) {
            LLVMValueRef user = LLVMGetUser(use);
            if (kc_is_copy(user) && kc_spir_base_of(LLVMGetOperand(user, 0)) == kc_spir_base_of(image))
                return kc_word(checker, i);
        }
    }
    return NULL;
}

static void check_axis(struct kc_checker *checker, LLVMValueRef call, LLVMValueRef coordinate, unsigned axis,
                       LLVMValueRef is_unbounded) {
    static const size_t extents[] = {offsetof(struct kc_image, width), offsetof(struct kc_image, height),
                                     offsetof(struct kc_image, depth)};
    const struct kc_ir *ir = checker->ir;
    LLVMValueRef image = LLVMGetOperand(call, 0);
    LLVMValueRef extent =
        kc_load(ir, ir->i32, kc_offset_pointer(ir, image, kc_word(checker, extents[axis])), sizeof(int));
    LLVMValueRef inside = LLVMBuildICmp(ir->builder, LLVMIntULT, coordinate, extent, "");
    enum kc_site_kind kind = LLVMTypeOf(call) == ir->none ? KC_SITE_IMAGE_WRITE : KC_SITE_IMAGE_READ;
    kc_require(checker, kc_or_not(checker, inside, is_unbounded), call, (struct kc_check_site){kind, .detail = axis},
               (struct kc_evidence){argument_number(checker, image),
                                    LLVMBuildSExt(ir->builder, coordinate, ir->i64, ""), extent});
}

void kc_check_image_call(struct kc_checker *checker, LLVMValueRef instr) {
    struct kc_signature signature;
    if (!strstr(kc_callee_name(instr), "_image") || !kc_called_builtin(instr, &signature) ||
        !(kc_starts_with(signature.name, "read_image") || kc_starts_with(signature.name, "write_image")))
        return;
    bool has_sampler = signature.params[1].scalar == KC_SCALAR_OPAQUE;
    if (signature.params[1 + has_sampler].scalar != KC_SCALAR_INT)
        return;
    LLVMPositionBuilderBefore(checker->builder, instr);
    LLVMValueRef is_unbounded = kc_int(checker->ir->i1, 1);
    if (has_sampler) {
        LLVMValueRef sampler = kc_as_word(checker, LLVMGetOperand(instr, 1));
        is_unbounded = LLVMBuildNot(checker->builder, kc_has_bits(checker, sampler, KC_SAMPLER_ADDRESS_MASK), "");
    }
    LLVMValueRef coordinates = LLVMGetOperand(instr, 1 + has_sampler);
    unsigned axes = spatial_axes(&signature.params[0]);
    for (unsigned axis = 0; axis < axes; axis++)
        check_axis(checker, instr, kc_extract_part(checker->ir, coordinates, axis), axis, is_unbounded);
    /* A sampler clamps the layer, whatever its mode. */
    if (type_has(&signature.params[0], "_array") && !has_sampler)
        check_axis(checker, instr, kc_extract_part(checker->ir, coordinates, axes), 2, is_unbounded);
}
