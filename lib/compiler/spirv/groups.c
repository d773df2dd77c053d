/* Operations of a work-group or a sub-group. */
#include "compiler/spirv/reader.h"

#include "compiler/builtins/call.h"

/* Of a row's detail. */
enum {
    UNSIGNED = 1 << 0,
    NON_UNIFORM = 1 << 1, /* Only a sub-group has it, and not all of its work-items need take part. */
    UNSCOPED = 1 << 2,    /* The first operand is the value. */
    YIELDS_BOOL = 1 << 3,
    TWO_VALUES = 1 << 4,
};

bool spv_is_sub_group(struct spv_reader *r, unsigned operand) {
    uint64_t scope = spv_constant(r, operand);
    if (scope != SpvScopeWorkgroup && scope != SpvScopeSubgroup)
        spv_fail(r, "the execution scope is neither Workgroup nor Subgroup");
    return scope == SpvScopeSubgroup;
}

/* Returns the first operand after the scope. */
static unsigned expect_sub_group(struct spv_reader *r) {
    if (r->row->detail & UNSCOPED)
        return 0;
    if (!spv_is_sub_group(r, 0))
        spv_fail(r, "the execution scope is not Subgroup");
    return 1;
}

static const char *group_prefix(struct spv_reader *r) {
    return spv_is_sub_group(r, 0) ? "sub_group" : "work_group";
}

/* OpenCL C's functions take and return a Boolean as an int. */
static struct spv_arg read_value(struct spv_reader *r, unsigned operand) {
    LLVMValueRef value = spv_value(r, operand, r->row->class);
    if (kc_ir_element_type(LLVMTypeOf(value)) == r->i1)
        value = LLVMBuildZExt(r->builder, value, kc_ir_reshape(r->i32, LLVMTypeOf(value)), "");
    return (struct spv_arg){value, .is_unsigned = r->row->detail & UNSIGNED};
}

/* The function yields an int if the row says so, and else the type of its first argument. */
static LLVMValueRef call_group(struct spv_reader *r, const char *name, const struct spv_arg *args, unsigned count) {
    LLVMTypeRef type = r->row->detail & YIELDS_BOOL ? r->i32 : LLVMTypeOf(args[0].value);
    LLVMValueRef result = spv_call(r, name, type, args, count);
    bool is_bool = r->type->class == SPV_BOOL && kc_ir_element_type(type) == r->i32;
    return is_bool ? LLVMBuildIsNotNull(r->builder, result, "") : result;
}

static LLVMValueRef read_vote(struct spv_reader *r) {
    const char *name = kc_format(r->job, "%s_%s", group_prefix(r), r->row->name);
    return call_group(r, name, (struct spv_arg[]){read_value(r, 1)}, 1);
}

static LLVMValueRef read_broadcast(struct spv_reader *r) {
    struct spv_arg args[4] = {read_value(r, 1)};
    if (spv_is_sub_group(r, 0)) {
        args[1] = spv_unsigned(spv_integer(r, 2, r->i32));
        return call_group(r, "sub_group_broadcast", args, 2);
    }
    LLVMValueRef id = spv_value(r, 2, SPV_INT);
    unsigned dimensions = kc_ir_elements(LLVMTypeOf(id));
    if (dimensions > 3)
        spv_fail(r, "the local id has %u dimensions", dimensions);
    const struct kc_call place = {.job = r->job, .builder = r->builder};
    for (unsigned i = 0; i < dimensions; i++)
        args[i + 1] = spv_unsigned(LLVMBuildIntCast2(r->builder, kc_ir_extract(&place, id, i), r->i64, false, ""));
    return call_group(r, "work_group_broadcast", args, dimensions + 1);
}

static const char *operation_name(struct spv_reader *r, const char *const *names) {
    if (spv_word(r, 1) > SpvGroupOperationExclusiveScan)
        spv_fail(r, "the group operation %u is not supported here", spv_word(r, 1));
    return names[spv_word(r, 1)];
}

static LLVMValueRef read_arithmetic(struct spv_reader *r) {
    static const char *const operations[] = {[SpvGroupOperationReduce] = "reduce",
                                             [SpvGroupOperationInclusiveScan] = "scan_inclusive",
                                             [SpvGroupOperationExclusiveScan] = "scan_exclusive"};
    struct spv_arg args[2] = {read_value(r, 2)};
    bool non_uniform = (r->row->detail & NON_UNIFORM) && expect_sub_group(r);
    if (non_uniform && spv_word(r, 1) == SpvGroupOperationClusteredReduce) {
        args[1] = spv_unsigned(spv_integer(r, 3, r->i32));
        return call_group(r, kc_format(r->job, "sub_group_clustered_reduce_%s", r->row->name), args, 2);
    }
    const char *prefix = non_uniform ? "sub_group_non_uniform" : group_prefix(r);
    return call_group(r, kc_format(r->job, "%s_%s_%s", prefix, operation_name(r, operations), r->row->name), args, 1);
}

static LLVMValueRef read_election(struct spv_reader *r) {
    expect_sub_group(r);
    return LLVMBuildIsNotNull(r->builder, spv_call(r, "sub_group_elect", r->i32, NULL, 0), "");
}

/* Takes one value or two, and then perhaps the number of a lane. */
static LLVMValueRef read_lane_function(struct spv_reader *r) {
    unsigned operand = expect_sub_group(r);
    struct spv_arg args[3];
    unsigned count = 0;
    args[count++] = read_value(r, operand++);
    if (r->row->detail & TWO_VALUES)
        args[count++] = read_value(r, operand++);
    if (operand < r->count)
        args[count++] = spv_unsigned(spv_integer(r, operand, r->i32));
    return call_group(r, r->row->name, args, count);
}

static LLVMValueRef read_rotate(struct spv_reader *r) {
    expect_sub_group(r);
    struct spv_arg args[3] = {read_value(r, 1)};
    args[1] = spv_signed(spv_integer(r, 2, r->i32));
    if (r->count == 3)
        return call_group(r, "sub_group_rotate", args, 2);
    args[2] = spv_unsigned(spv_integer(r, 3, r->i32));
    return call_group(r, "sub_group_clustered_rotate", args, 3);
}

static LLVMValueRef read_ballot(struct spv_reader *r) {
    return SPV_CALL(r, "sub_group_ballot", LLVMVectorType(r->i32, 4), read_value(r, expect_sub_group(r)));
}

static LLVMValueRef read_ballot_number(struct spv_reader *r) {
    static const char *const counts[] = {[SpvGroupOperationReduce] = "sub_group_ballot_bit_count",
                                         [SpvGroupOperationInclusiveScan] = "sub_group_ballot_inclusive_scan",
                                         [SpvGroupOperationExclusiveScan] = "sub_group_ballot_exclusive_scan"};
    LLVMTypeRef type = spv_result_type(r, SPV_INT | SPV_SCALAR);
    unsigned operand = expect_sub_group(r) + !r->row->name;
    const char *name = r->row->name ? r->row->name : operation_name(r, counts);
    LLVMValueRef number = SPV_CALL(r, name, r->i32, spv_unsigned(spv_value(r, operand, SPV_INT)));
    return LLVMBuildIntCast2(r->builder, number, type, false, "");
}

/* The operands are a pointer, or an image and a position, and then the data if the row writes. */
static LLVMValueRef read_block_transfer(struct spv_reader *r) {
    struct spv_arg args[3];
    unsigned count = 0;
    bool has_image = r->row->class == SPV_IMAGE;
    LLVMValueRef data = r->type ? NULL : spv_value(r, has_image ? 2 : 1, SPV_INT);
    LLVMTypeRef type = data ? LLVMTypeOf(data) : spv_result_type(r, SPV_INT);
    if (has_image) {
        args[count++] = spv_image_arg(r, 0);
        args[count++] = spv_signed(spv_value(r, 1, SPV_INT));
    } else {
        args[count++] = (struct spv_arg){spv_value(r, 0, SPV_POINTER), true, .pointee = kc_ir_element_type(type)};
    }
    if (data)
        args[count++] = spv_unsigned(data);
    const char *type_name = spv_type_name(r, type, true);
    if (!type_name)
        spv_fail(r, "a block cannot hold such integers");
    /* "ushort8" gives "_us8". */
    const char *name = kc_format(r->job, "intel_sub_group_block_%s_%.2s%s", data ? "write" : "read", type_name,
                                 type_name + strcspn(type_name, "0123456789"));
    return spv_call(r, name, data ? r->none : type, args, count);
}

static LLVMValueRef read_async_copy(struct spv_reader *r) {
    enum { DESTINATION = 1, SOURCE, ELEMENTS, STRIDE, EVENT };
    if (spv_is_sub_group(r, 0))
        spv_fail(r, "the execution scope is not Workgroup");
    const struct spv_id *destination = spv_typed_value(r, DESTINATION, SPV_POINTER);
    const struct spv_type *element = spv_pointee(r, destination->type);
    spv_expect_class(r, element, SPV_NUMBER, "an element");
    struct spv_arg args[] = {{destination->value, .pointee = element->ir}, {}, {}, {}, {}};
    args[1] = (struct spv_arg){spv_value(r, SOURCE, SPV_POINTER), .pointee = element->ir};
    args[2] = spv_unsigned(spv_integer(r, ELEMENTS, r->i64));
    args[3] = spv_unsigned(spv_integer(r, STRIDE, r->i64));
    LLVMTypeRef event = spv_result_type(r, SPV_EVENT);
    args[4] = (struct spv_arg){spv_value_of(r, EVENT, event), .opaque = "event"};
    return spv_call(r, "async_work_group_strided_copy", event, args, HK_COUNT(args));
}

static LLVMValueRef read_wait(struct spv_reader *r) {
    if (spv_is_sub_group(r, 0))
        spv_fail(r, "the execution scope is not Workgroup");
    LLVMValueRef count = spv_integer(r, 1, r->i32);
    return SPV_CALL(r, "wait_group_events", r->none, spv_signed(count),
                    {spv_value(r, 2, SPV_POINTER), .pointee = r->none, .opaque = "event"});
}

enum { MOVABLE = SPV_BOOL | SPV_NUMBER, PREDICATE = SPV_BOOL | SPV_SCALAR };

const struct spv_row spv_group_rows[] = {
    {SpvOpGroupAsyncCopy, read_async_copy},
    {SpvOpGroupWaitEvents, read_wait},
    {SpvOpGroupAll, read_vote, PREDICATE, .name = "all"},
    {SpvOpGroupAny, read_vote, PREDICATE, .name = "any"},
    {SpvOpGroupBroadcast, read_broadcast, MOVABLE},
    {SpvOpGroupIAdd, read_arithmetic, SPV_INT, .name = "add"},
    {SpvOpGroupFAdd, read_arithmetic, SPV_FLOAT, .name = "add"},
    {SpvOpGroupSMin, read_arithmetic, SPV_INT, .name = "min"},
    {SpvOpGroupUMin, read_arithmetic, SPV_INT, UNSIGNED, "min"},
    {SpvOpGroupFMin, read_arithmetic, SPV_FLOAT, .name = "min"},
    {SpvOpGroupSMax, read_arithmetic, SPV_INT, .name = "max"},
    {SpvOpGroupUMax, read_arithmetic, SPV_INT, UNSIGNED, "max"},
    {SpvOpGroupFMax, read_arithmetic, SPV_FLOAT, .name = "max"},

    {SpvOpGroupIMulKHR, read_arithmetic, SPV_INT, NON_UNIFORM, "mul"},
    {SpvOpGroupFMulKHR, read_arithmetic, SPV_FLOAT, NON_UNIFORM, "mul"},
    {SpvOpGroupBitwiseAndKHR, read_arithmetic, SPV_INT, NON_UNIFORM, "and"},
    {SpvOpGroupBitwiseOrKHR, read_arithmetic, SPV_INT, NON_UNIFORM, "or"},
    {SpvOpGroupBitwiseXorKHR, read_arithmetic, SPV_INT, NON_UNIFORM, "xor"},
    {SpvOpGroupLogicalAndKHR, read_arithmetic, SPV_BOOL, NON_UNIFORM, "logical_and"},
    {SpvOpGroupLogicalOrKHR, read_arithmetic, SPV_BOOL, NON_UNIFORM, "logical_or"},
    {SpvOpGroupLogicalXorKHR, read_arithmetic, SPV_BOOL, NON_UNIFORM, "logical_xor"},

    {SpvOpGroupNonUniformIAdd, read_arithmetic, SPV_INT, NON_UNIFORM, "add"},
    {SpvOpGroupNonUniformFAdd, read_arithmetic, SPV_FLOAT, NON_UNIFORM, "add"},
    {SpvOpGroupNonUniformIMul, read_arithmetic, SPV_INT, NON_UNIFORM, "mul"},
    {SpvOpGroupNonUniformFMul, read_arithmetic, SPV_FLOAT, NON_UNIFORM, "mul"},
    {SpvOpGroupNonUniformSMin, read_arithmetic, SPV_INT, NON_UNIFORM, "min"},
    {SpvOpGroupNonUniformUMin, read_arithmetic, SPV_INT, NON_UNIFORM | UNSIGNED, "min"},
    {SpvOpGroupNonUniformFMin, read_arithmetic, SPV_FLOAT, NON_UNIFORM, "min"},
    {SpvOpGroupNonUniformSMax, read_arithmetic, SPV_INT, NON_UNIFORM, "max"},
    {SpvOpGroupNonUniformUMax, read_arithmetic, SPV_INT, NON_UNIFORM | UNSIGNED, "max"},
    {SpvOpGroupNonUniformFMax, read_arithmetic, SPV_FLOAT, NON_UNIFORM, "max"},
    {SpvOpGroupNonUniformBitwiseAnd, read_arithmetic, SPV_INT, NON_UNIFORM, "and"},
    {SpvOpGroupNonUniformBitwiseOr, read_arithmetic, SPV_INT, NON_UNIFORM, "or"},
    {SpvOpGroupNonUniformBitwiseXor, read_arithmetic, SPV_INT, NON_UNIFORM, "xor"},
    {SpvOpGroupNonUniformLogicalAnd, read_arithmetic, SPV_BOOL, NON_UNIFORM, "logical_and"},
    {SpvOpGroupNonUniformLogicalOr, read_arithmetic, SPV_BOOL, NON_UNIFORM, "logical_or"},
    {SpvOpGroupNonUniformLogicalXor, read_arithmetic, SPV_BOOL, NON_UNIFORM, "logical_xor"},

    {SpvOpGroupNonUniformElect, read_election},
    {SpvOpGroupNonUniformAll, read_lane_function, PREDICATE, .name = "sub_group_non_uniform_all"},
    {SpvOpGroupNonUniformAny, read_lane_function, PREDICATE, .name = "sub_group_non_uniform_any"},
    {SpvOpGroupNonUniformAllEqual, read_lane_function, MOVABLE | SPV_SCALAR, YIELDS_BOOL,
     "sub_group_non_uniform_all_equal"},
    {SpvOpGroupNonUniformBroadcast, read_lane_function, MOVABLE, .name = "sub_group_non_uniform_broadcast"},
    {SpvOpGroupNonUniformBroadcastFirst, read_lane_function, MOVABLE, .name = "sub_group_broadcast_first"},
    {SpvOpGroupNonUniformShuffle, read_lane_function, MOVABLE, .name = "sub_group_shuffle"},
    {SpvOpGroupNonUniformShuffleXor, read_lane_function, MOVABLE, .name = "sub_group_shuffle_xor"},
    {SpvOpGroupNonUniformShuffleUp, read_lane_function, MOVABLE, .name = "sub_group_shuffle_up"},
    {SpvOpGroupNonUniformShuffleDown, read_lane_function, MOVABLE, .name = "sub_group_shuffle_down"},
    {SpvOpGroupNonUniformRotateKHR, read_rotate, MOVABLE},
    {SpvOpGroupNonUniformBallot, read_ballot, PREDICATE},
    {SpvOpGroupNonUniformInverseBallot, read_lane_function, SPV_INT, UNSIGNED | YIELDS_BOOL,
     "sub_group_inverse_ballot"},
    {SpvOpGroupNonUniformBallotBitExtract, read_lane_function, SPV_INT, UNSIGNED | YIELDS_BOOL,
     "sub_group_ballot_bit_extract"},
    {SpvOpGroupNonUniformBallotBitCount, read_ballot_number},
    {SpvOpGroupNonUniformBallotFindLSB, read_ballot_number, .name = "sub_group_ballot_find_lsb"},
    {SpvOpGroupNonUniformBallotFindMSB, read_ballot_number, .name = "sub_group_ballot_find_msb"},

    {SpvOpSubgroupShuffleINTEL, read_lane_function, MOVABLE, UNSCOPED, "intel_sub_group_shuffle"},
    {SpvOpSubgroupShuffleXorINTEL, read_lane_function, MOVABLE, UNSCOPED, "intel_sub_group_shuffle_xor"},
    {SpvOpSubgroupShuffleUpINTEL, read_lane_function, MOVABLE, UNSCOPED | TWO_VALUES, "intel_sub_group_shuffle_up"},
    {SpvOpSubgroupShuffleDownINTEL, read_lane_function, MOVABLE, UNSCOPED | TWO_VALUES, "intel_sub_group_shuffle_down"},
    {SpvOpSubgroupBlockReadINTEL, read_block_transfer, SPV_POINTER},
    {SpvOpSubgroupBlockWriteINTEL, read_block_transfer, SPV_POINTER},
    {SpvOpSubgroupImageBlockReadINTEL, read_block_transfer, SPV_IMAGE},
    {SpvOpSubgroupImageBlockWriteINTEL, read_block_transfer, SPV_IMAGE},
    {0},
};
