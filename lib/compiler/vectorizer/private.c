/* Private arrays that SROA could not remove. Where every access is in sight, the lanes' copies are interleaved, so
 * that one index in all lanes is one vector. Otherwise each lane gets a plain copy. */
#include "compiler/vectorizer/debug.h"
#include "compiler/vectorizer/prepare.h"
#include "compiler/vectorizer/query.h"

enum { MAX_GRANULE = 8 };

struct variable {
    const struct kc_ir *ir;
    LLVMValueRef alloca;
    unsigned lanes;
    struct kc_list pointers, accesses;
    struct kc_map offsets; /* From each of the pointers to its i32 offset; to itself until that is built. */
    unsigned granule;      /* The bytes that a lane has in one piece; 0 if the lanes cannot be interleaved. */
};

static void add_pointer(struct variable *variable, LLVMValueRef pointer) {
    if (kc_map_get(&variable->offsets, pointer))
        return;
    kc_map_put(variable->ir->job, &variable->offsets, pointer, pointer);
    kc_list_add(variable->ir->job, &variable->pointers, pointer);
}

static bool add_access(struct variable *variable, LLVMValueRef access) {
    LLVMTypeRef type = kc_access_type(access);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (LLVMIsAtomic(access) || kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind)
        return false;
    uint64_t bits = LLVMSizeOfTypeInBits(variable->ir->layout, kc_part_type(type, 0));
    uint64_t sizes = (bits / 8) | LLVMGetAlignment(access) | variable->granule;
    variable->granule = sizes & -sizes;
    kc_list_add(variable->ir->job, &variable->accesses, access);
    return bits % 8 == 0;
}

static bool follow_use(struct variable *variable, LLVMValueRef pointer, LLVMValueRef user) {
    switch (kc_opcode(user)) {
    case LLVMGetElementPtr:
    case LLVMAddrSpaceCast:
    case LLVMPHI:
    case LLVMSelect:
        add_pointer(variable, user);
        return kc_is_pointer(LLVMTypeOf(user));
    case LLVMStore:
        return LLVMGetOperand(user, 0) != pointer && add_access(variable, user);
    case LLVMLoad:
        return add_access(variable, user);
    default:
        return false;
    }
}

static bool merges_only_own(const struct variable *variable, LLVMValueRef pointer) {
    LLVMOpcode opcode = kc_opcode(pointer);
    for (int i = opcode == LLVMSelect; (opcode == LLVMPHI || opcode == LLVMSelect) && i < LLVMGetNumOperands(pointer);
         i++)
        if (!kc_map_get(&variable->offsets, LLVMGetOperand(pointer, i)))
            return false;
    return true;
}

static bool can_interleave(struct variable *variable) {
    variable->granule = MAX_GRANULE;
    add_pointer(variable, variable->alloca);
    for (unsigned i = 0; i < variable->pointers.count; i++)
        KC_EACH_USE (use, variable->pointers.items[i])
            if (!follow_use(variable, variable->pointers.items[i], LLVMGetUser(use)))
                return false;
    for (unsigned i = 0; i < variable->pointers.count; i++)
        if (!merges_only_own(variable, variable->pointers.items[i]))
            return false;
    for (unsigned i = 0; i < variable->accesses.count; i++)
        if (kc_is_pointer(kc_part_type(kc_access_type(variable->accesses.items[i]), 0)) &&
            variable->granule < MAX_GRANULE)
            return false;
    return true;
}

static LLVMValueRef offset_of(struct variable *variable, LLVMValueRef pointer) {
    const struct kc_ir *ir = variable->ir;
    LLVMValueRef offset = kc_map_get(&variable->offsets, pointer);
    if (offset != pointer)
        return offset;
    LLVMOpcode opcode = kc_opcode(pointer);
    if (opcode == LLVMPHI) {
        LLVMPositionBuilderBefore(ir->builder, pointer);
        offset = LLVMBuildPhi(ir->builder, ir->i32, "");
    } else if (opcode == LLVMSelect) {
        LLVMValueRef first = offset_of(variable, LLVMGetOperand(pointer, 1));
        LLVMValueRef second = offset_of(variable, LLVMGetOperand(pointer, 2));
        LLVMPositionBuilderBefore(ir->builder, pointer);
        offset = LLVMBuildSelect(ir->builder, LLVMGetOperand(pointer, 0), first, second, "");
    } else if (opcode == LLVMGetElementPtr) {
        offset = offset_of(variable, LLVMGetOperand(pointer, 0));
        LLVMPositionBuilderBefore(ir->builder, pointer);
        offset = kc_add_gep_offset(ir, offset, pointer);
    } else {
        offset = opcode == LLVMAlloca ? kc_int(ir->i32, 0) : offset_of(variable, LLVMGetOperand(pointer, 0));
    }
    kc_map_put(ir->job, &variable->offsets, pointer, offset);
    for (unsigned i = 0; opcode == LLVMPHI && i < LLVMCountIncoming(pointer); i++) {
        LLVMValueRef incoming = offset_of(variable, LLVMGetIncomingValue(pointer, i));
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(pointer, i);
        LLVMAddIncoming(offset, &incoming, &from, 1);
    }
    return offset;
}

static LLVMValueRef in_frame(const struct kc_ir *ir, LLVMValueRef pointer, LLVMValueRef bytes) {
    return LLVMBuildInBoundsGEP2(ir->builder, ir->i8, pointer, &bytes, 1, "");
}

/* The place of lane 0 plus `lane_bytes` for each lane. */
static LLVMValueRef lane_start(const struct kc_ir *ir, uint64_t start, uint64_t lane_bytes) {
    LLVMValueRef lane =
        LLVMBuildMul(ir->builder, kc_build_query(ir, KC_LANE), kc_int(ir->i64, (int64_t)lane_bytes), "");
    return in_frame(ir, in_frame(ir, kc_build_query(ir, KC_FRAME), kc_int(ir->i64, (int64_t)start)), lane);
}

static void interleave_access(struct variable *variable, LLVMValueRef access, LLVMValueRef start) {
    const struct kc_ir *ir = variable->ir;
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef offset = offset_of(variable, kc_access_pointer(access));
    LLVMPositionBuilderBefore(builder, access);
    offset = LLVMBuildSExt(builder, LLVMBuildMul(builder, offset, kc_int(ir->i32, variable->lanes), ""), ir->i64, "");
    LLVMValueRef first = in_frame(ir, start, offset);

    LLVMTypeRef type = kc_access_type(access);
    unsigned granule = variable->granule;
    unsigned count = LLVMStoreSizeOfType(ir->layout, type) / granule;
    LLVMTypeRef pieces = type;
    if (count != kc_part_count(type)) {
        LLVMTypeRef piece = LLVMIntTypeInContext(ir->context, granule * 8);
        pieces = LLVMVectorType(piece, count);
    }
    bool is_load = kc_opcode(access) == LLVMLoad;
    LLVMValueRef whole =
        is_load ? LLVMGetPoison(pieces) : LLVMBuildBitCast(builder, LLVMGetOperand(access, 0), pieces, "");
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef address = in_frame(ir, first, kc_int(ir->i64, (int64_t)i * granule * variable->lanes));
        if (is_load)
            whole = kc_insert_part(ir, whole, i, kc_load(ir, kc_part_type(pieces, i), address, granule));
        else
            kc_store(ir, kc_extract_part(ir, whole, i), address, granule);
    }
    if (is_load)
        LLVMReplaceAllUsesWith(access, LLVMBuildBitCast(builder, whole, type, ""));
    LLVMInstructionEraseFromParent(access);
}

static void place_variable(const struct kc_ir *ir, LLVMValueRef alloca, unsigned lanes,
                           struct kc_private_layout *layout) {
    int64_t count;
    if (!kc_constant_value(LLVMGetOperand(alloca, 0), &count))
        kc_fail(ir->job, KC_BAD_PROGRAM, "a private variable has a size that is not constant");
    unsigned alignment = LLVMGetAlignment(alloca);
    uint64_t size = hk_align_up(count * kc_size_of(ir, LLVMGetAllocatedType(alloca)), HK_MAX(alignment, MAX_GRANULE));
    layout->alignment = HK_MAX(layout->alignment, alignment);
    uint64_t start = hk_align_up(layout->row_bytes, HK_MAX(alignment, HK_CACHE_LINE));
    layout->row_bytes = start + (size * lanes);
    if (lanes > 1 && layout->row_bytes >= KC_SMALL_LIMIT)
        kc_fail(ir->job, KC_TOO_LARGE, "the private memory of %u lanes takes 2 GiB or more", lanes);

    struct variable variable = {ir, alloca, .lanes = lanes};
    bool interleaves = lanes > 1 && !kc_is_debugged(ir) && can_interleave(&variable);
    LLVMPositionBuilderBefore(ir->builder, alloca);
    LLVMValueRef own = lane_start(ir, start, interleaves ? variable.granule : size);
    for (unsigned i = 0; interleaves && i < variable.accesses.count; i++)
        interleave_access(&variable, variable.accesses.items[i], own);
    LLVMPositionBuilderBefore(ir->builder, alloca);
    kc_replace(alloca, LLVMBuildPointerCast(ir->builder, own, LLVMTypeOf(alloca), ""));
}

struct kc_private_layout kc_place_private_memory(const struct kc_ir *ir, LLVMValueRef kernel, unsigned lanes) {
    struct kc_private_layout layout = {.alignment = HK_CACHE_LINE};
    struct kc_list allocas = {0};
    KC_EACH_INSTRUCTION (instr, kernel)
        if (kc_opcode(instr) == LLVMAlloca)
            kc_list_add(ir->job, &allocas, instr);
    for (unsigned i = 0; i < allocas.count; i++)
        place_variable(ir, allocas.items[i], lanes, &layout);
    layout.row_bytes = hk_align_up(layout.row_bytes, layout.alignment);
    return layout;
}
