/* Reads, writes and queries of images. There are no mipmaps, so a level of detail can only be 0. */
#include "compiler/spirv/reader.h"

#include "compiler/builtins/call.h"

/* OpenCL C numbers the formats as SPIR-V does, but from these. */
enum { FIRST_CHANNEL_ORDER = 0x10B0, FIRST_CHANNEL_TYPE = 0x10D0 };

/* The arguments of a read or a write. */
struct access {
    const struct spv_image_shape *shape;
    struct spv_arg args[3];
    unsigned count;
    LLVMTypeRef texel;
    bool writes; /* The last argument is the texel. */
};

struct spv_arg spv_image_arg(struct spv_reader *r, unsigned operand) {
    const struct spv_id *image = spv_typed_value(r, operand, SPV_IMAGE);
    return (struct spv_arg){image->value, .opaque = image->type->shape->name};
}

static const struct spv_image_shape *shape_of(struct spv_reader *r) {
    return spv_typed_value(r, 0, SPV_IMAGE)->type->shape;
}

static void add_coordinate(struct spv_reader *r, struct access *access, unsigned class) {
    const struct spv_id *coordinate = spv_typed_value(r, 1, class);
    if (kc_ir_elements(coordinate->type->ir) < access->shape->axes + access->shape->arrayed)
        spv_fail(r, "the coordinate has too few components for an %s_t", access->shape->name);
    LLVMValueRef value = spv_resize(r, coordinate->value, access->shape->coordinates);
    if (coordinate->type->class == SPV_INT)
        value = LLVMBuildIntCast2(r->builder, value, kc_ir_reshape(r->i32, LLVMTypeOf(value)), true, "");
    access->args[access->count++] = spv_signed(value);
}

static LLVMValueRef call_access(struct spv_reader *r, struct access *access, const char *suffix) {
    if (access->writes)
        access->args[access->count - 1].is_unsigned = *suffix == 'u';
    const char *name = kc_format(r->job, "%s_image%s", access->writes ? "write" : "read", suffix);
    return spv_call(r, name, access->writes ? r->none : access->texel, access->args, access->count);
}

static LLVMValueRef format_number(struct spv_reader *r, struct spv_arg image, const char *function, uint32_t first) {
    return LLVMBuildSub(r->builder, SPV_CALL(r, function, r->i32, image), spv_i32(r, first), "");
}

/* Before SPIR-V 1.4 only the image's format tells the sign of its integers. Hot code knows the format. */
static LLVMValueRef access_by_format(struct spv_reader *r, struct access *access) {
    LLVMBuilderRef builder = r->builder;
    LLVMValueRef type = format_number(r, access->args[0], "get_image_channel_data_type", FIRST_CHANNEL_TYPE);
    LLVMValueRef is_unsigned =
        LLVMBuildICmp(builder, LLVMIntUGE, type, spv_i32(r, SpvImageChannelDataTypeUnsignedInt8), "");
    LLVMBasicBlockRef blocks[3];
    for (size_t i = HK_COUNT(blocks); i--;) {
        blocks[i] = LLVMCreateBasicBlockInContext(r->job->context, "");
        LLVMInsertExistingBasicBlockAfterInsertBlock(builder, blocks[i]);
    }
    LLVMBuildCondBr(builder, is_unsigned, blocks[0], blocks[1]);
    LLVMValueRef texels[2];
    for (size_t i = 0; i < HK_COUNT(texels); i++) {
        LLVMPositionBuilderAtEnd(builder, blocks[i]);
        texels[i] = call_access(r, access, i ? "i" : "ui");
        LLVMBuildBr(builder, blocks[2]);
    }
    LLVMPositionBuilderAtEnd(builder, blocks[2]);
    if (access->writes)
        return NULL;
    LLVMValueRef texel = LLVMBuildPhi(builder, access->texel, "");
    LLVMAddIncoming(texel, texels, blocks, HK_COUNT(texels));
    return texel;
}

/* `operand` is where the image operands would start. */
static LLVMValueRef access_texel(struct spv_reader *r, struct access *access, unsigned operand) {
    const uint32_t known = SpvImageOperandsLodMask | SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask |
                           SpvImageOperandsNontemporalMask;
    uint32_t mask = operand < r->count ? spv_word(r, operand) : 0;
    if (mask & ~known)
        spv_fail(r, "the image operands 0x%x are not supported", mask & ~known);
    if (kc_ir_elements(access->texel) != (access->shape->depth ? 1 : 4))
        spv_fail(r, "a texel of an %s_t cannot have %u components", access->shape->name, kc_ir_elements(access->texel));
    LLVMTypeRef channel = kc_ir_element_type(access->texel);
    if (channel == LLVMHalfTypeInContext(r->job->context) && !access->shape->depth)
        return call_access(r, access, "h");
    if (channel != r->i32) {
        spv_expect_type(r, channel, LLVMFloatTypeInContext(r->job->context), "a channel");
        return call_access(r, access, "f");
    }
    if (mask & (SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask))
        return call_access(r, access, mask & SpvImageOperandsSignExtendMask ? "i" : "ui");
    return access_by_format(r, access);
}

/* Front ends ask for one channel of a colour, or for four of a depth, and then use the first. */
static LLVMValueRef read_texel(struct spv_reader *r, struct access *access) {
    LLVMTypeRef channel = kc_ir_element_type(spv_result_type(r, SPV_NUMBER));
    access->texel = access->shape->depth ? channel : LLVMVectorType(channel, 4);
    LLVMValueRef texel = access_texel(r, access, 2);
    if (access->shape->depth)
        return kc_ir_splat(&(struct kc_call){.job = r->job, .builder = r->builder}, texel, r->type->ir);
    return spv_resize(r, texel, kc_ir_elements(r->type->ir));
}

static LLVMValueRef read_plain(struct spv_reader *r) {
    struct access access = {shape_of(r), {spv_image_arg(r, 0)}, 1};
    add_coordinate(r, &access, SPV_INT);
    return read_texel(r, &access);
}

static LLVMValueRef read_sampled(struct spv_reader *r) {
    const struct spv_id *pair = spv_typed_value(r, 0, SPV_SAMPLED_IMAGE);
    struct access access = {.shape = pair->type->element->shape, .count = 2};
    for (unsigned i = 0; i < access.count; i++)
        access.args[i] = (struct spv_arg){LLVMBuildExtractValue(r->builder, pair->value, i, ""),
                                          .opaque = i ? "sampler" : access.shape->name};
    add_coordinate(r, &access, SPV_NUMBER);
    return read_texel(r, &access);
}

static LLVMValueRef read_write(struct spv_reader *r) {
    struct access access = {shape_of(r), {spv_image_arg(r, 0)}, 1, .writes = true};
    add_coordinate(r, &access, SPV_INT);
    LLVMValueRef texel = spv_value(r, 2, SPV_NUMBER);
    access.texel = LLVMTypeOf(texel);
    access.args[access.count++] = spv_signed(texel);
    return access_texel(r, &access, 3);
}

static LLVMValueRef read_pair(struct spv_reader *r) {
    LLVMValueRef pair = LLVMGetPoison(spv_result_type(r, SPV_SAMPLED_IMAGE));
    pair = LLVMBuildInsertValue(r->builder, pair, spv_value(r, 0, SPV_IMAGE), 0, "");
    return LLVMBuildInsertValue(r->builder, pair, spv_value(r, 1, SPV_SAMPLER), 1, "");
}

static LLVMValueRef read_image_of_pair(struct spv_reader *r) {
    return LLVMBuildExtractValue(r->builder, spv_value(r, 0, SPV_SAMPLED_IMAGE), 0, "");
}

static LLVMValueRef read_format(struct spv_reader *r) {
    LLVMTypeRef type = spv_result_type(r, SPV_INT | SPV_SCALAR);
    return LLVMBuildIntCast2(r->builder, format_number(r, spv_image_arg(r, 0), r->row->name, r->row->detail), type,
                             false, "");
}

static LLVMValueRef read_size(struct spv_reader *r) {
    static const char *const extents[] = {"get_image_width", "get_image_height", "get_image_depth"};
    LLVMTypeRef type = spv_result_type(r, SPV_INT);
    const struct spv_image_shape *shape = shape_of(r);
    LLVMValueRef size = LLVMConstNull(type);
    for (unsigned i = 0; i < HK_MIN(shape->axes + shape->arrayed, kc_ir_elements(type)); i++) {
        bool is_layers = i == shape->axes;
        LLVMValueRef extent = SPV_CALL(r, is_layers ? "get_image_array_size" : extents[i], is_layers ? r->i64 : r->i32,
                                       spv_image_arg(r, 0));
        extent = LLVMBuildIntCast2(r->builder, extent, kc_ir_element_type(type), false, "");
        size = kc_ir_elements(type) == 1 ? extent : LLVMBuildInsertElement(r->builder, size, extent, spv_i32(r, i), "");
    }
    return size;
}

const struct spv_row spv_image_rows[] = {
    {SpvOpSampledImage, read_pair},
    {SpvOpImage, read_image_of_pair},
    {SpvOpImageRead, read_plain},
    {SpvOpImageSampleExplicitLod, read_sampled},
    {SpvOpImageWrite, read_write},
    {SpvOpImageQueryFormat, read_format, .detail = FIRST_CHANNEL_TYPE, .name = "get_image_channel_data_type"},
    {SpvOpImageQueryOrder, read_format, .detail = FIRST_CHANNEL_ORDER, .name = "get_image_channel_order"},
    {SpvOpImageQuerySize, read_size},
    {SpvOpImageQuerySizeLod, read_size},
    {0},
};
