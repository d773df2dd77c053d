#include "compiler/vectorizer/merge.h"

#include "compiler/vectorizer/prepare.h"
#include "compiler/vectorizer/sum.h"
#include "compiler/vectorizer/unroll.h"

#include <stdlib.h>

enum {
    MAX_OPEN_GROUPS = 32,
    MAX_MEMBERS = 256,
    MAX_MERGED_BYTES = 64,
    WALK_BYTES = 32,
    MAX_WALK_UNROLL = 16,
    MAX_UNROLLED_SIZE = 480,
};

/* How many bytes of one lane may be merged; 0 if the access is better left alone. */
static uint64_t mergeable_bytes(const struct kc_shapes *shapes, LLVMValueRef instr) {
    LLVMOpcode opcode = kc_opcode(instr);
    if ((opcode != LLVMLoad && opcode != LLVMStore) || LLVMIsAtomic(instr) || LLVMGetVolatile(instr) ||
        !(shapes->ir->variant->flags & KC_SMALL_BUFFERS))
        return 0;
    LLVMTypeRef type = kc_access_type(instr);
    LLVMValueRef pointer = kc_access_pointer(instr);
    if (kc_part_type(type, 0) != type || kc_is_pointer(type) || kc_size_of(shapes->ir, type) > sizeof(uint64_t) ||
        LLVMSizeOfTypeInBits(shapes->ir->layout, type) != 8 * kc_size_of(shapes->ir, type) ||
        LLVMIsAAllocaInst(kc_spir_base_of(pointer)))
        return 0;
    struct kc_shape shape = kc_shape_of(shapes, pointer);
    uint64_t bytes = shape.kind == KC_LINEAR ? HK_MIN(llabs(shape.stride), MAX_MERGED_BYTES) : MAX_MERGED_BYTES;
    return bytes >= 2 * kc_size_of(shapes->ir, type) ? bytes : 0;
}

struct member {
    LLVMValueRef instr;
    int32_t offset, size;
    unsigned order;
};

struct group {
    struct kc_sum address;
    LLVMValueRef first;
    uint64_t most_bytes;
    struct kc_buffer members;
    struct kc_buffer overwritten; /* Stores that may end up below the first load. */
};

static int by_offset(const void *left, const void *right) {
    const struct member *a = left;
    const struct member *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Loads move up to the first, and stores down to the last. */
static void merge_run(const struct kc_ir *ir, const struct member *run, unsigned count) {
    bool is_load = kc_opcode(run->instr) == LLVMLoad;
    const struct member *anchor = run;
    for (unsigned i = 1; i < count; i++)
        if ((run[i].order < anchor->order) == is_load)
            anchor = &run[i];
    LLVMPositionBuilderBefore(ir->builder, anchor->instr);
    LLVMValueRef distance = kc_int(ir->i64, (int64_t)run->offset - anchor->offset);
    LLVMValueRef pointer =
        LLVMBuildInBoundsGEP2(ir->builder, ir->i8, kc_access_pointer(anchor->instr), &distance, 1, "");
    LLVMTypeRef type = LLVMVectorType(kc_access_type(run->instr), count);
    unsigned alignment = LLVMGetAlignment(run->instr);
    LLVMValueRef whole = is_load ? kc_load(ir, type, pointer, alignment) : LLVMGetPoison(type);
    for (unsigned i = 0; i < count; i++) {
        if (is_load)
            LLVMReplaceAllUsesWith(run[i].instr, kc_extract_part(ir, whole, i));
        else
            whole = kc_insert_part(ir, whole, i, LLVMGetOperand(run[i].instr, 0));
    }
    if (!is_load)
        kc_store(ir, whole, pointer, alignment);
}

static void close_group(const struct kc_ir *ir, const struct group *group, struct kc_list *dead) {
    struct member *members = (struct member *)group->members.data;
    unsigned count = group->members.size / sizeof *members;
    int64_t size = (int64_t)kc_size_of(ir, kc_access_type(group->first));
    qsort(members, count, sizeof *members, by_offset);
    for (unsigned start = 0, length; start < count; start += length) {
        length = 1;
        while (start + length < count && (length + 1) * (uint64_t)size <= group->most_bytes &&
               members[start + length].offset == members[start].offset + (length * size))
            length++;
        if (length > 4)
            length = 1U << (31 - __builtin_clz(length));
        if (length == 1)
            continue;
        merge_run(ir, &members[start], length);
        for (unsigned i = 0; i < length; i++)
            kc_list_add(ir->job, dead, members[start + i].instr);
    }
}

static struct member member_for(const struct kc_ir *ir, const struct group *group, LLVMValueRef instr,
                                const struct kc_sum *address) {
    return (struct member){instr, (int32_t)(address->constant - group->address.constant),
                           .size = (int32_t)kc_size_of(ir, kc_access_type(instr))};
}

static bool overlaps_any(const struct kc_buffer *list, struct member access) {
    const struct member *members = (const struct member *)list->data;
    for (size_t i = 0; i < list->size / sizeof *members; i++)
        if (members[i].offset < (int64_t)access.offset + access.size &&
            access.offset < (int64_t)members[i].offset + members[i].size)
            return true;
    return false;
}

static bool spares_private_memory(const struct group *group) {
    enum kc_spir_space space = kc_spir_space_of(kc_spir_base_of(kc_access_pointer(group->first)));
    return space != KC_SPIR_PRIVATE && space != KC_SPIR_GENERIC;
}

/* Whether the group can stay open past an instruction that is not its own. */
static bool can_pass(const struct kc_ir *ir, struct group *group, LLVMValueRef instr, const struct kc_sum *address) {
    LLVMValueRef pointer = kc_access_pointer(instr);
    if (!pointer || LLVMIsAtomic(instr) || LLVMGetVolatile(instr))
        return kc_is_pure(instr) || LLVMIsAPHINode(instr);
    bool stores = kc_opcode(group->first) == LLVMStore;
    if ((!stores && kc_opcode(instr) == LLVMLoad) ||
        (LLVMIsAAllocaInst(kc_spir_base_of(pointer)) && spares_private_memory(group)) ||
        kc_are_disjoint(ir, group->first, instr))
        return true;
    if (!kc_have_same_terms(&group->address, address))
        return false;
    struct member other = member_for(ir, group, instr, address);
    if (stores)
        return !overlaps_any(&group->members, other);
    kc_append(ir->job, &group->overwritten, &other, sizeof other);
    return group->overwritten.size < MAX_MEMBERS * sizeof other;
}

static bool can_join(const struct kc_ir *ir, const struct group *group, LLVMValueRef instr,
                     const struct kc_sum *address) {
    if (kc_opcode(instr) != kc_opcode(group->first) || kc_access_type(instr) != kc_access_type(group->first) ||
        !kc_have_same_terms(&group->address, address))
        return false;
    struct member member = member_for(ir, group, instr, address);
    return group->members.size < MAX_MEMBERS * sizeof member && !overlaps_any(&group->members, member) &&
           !overlaps_any(&group->overwritten, member);
}

/* The stores of a group that is still open may sink below the first of these loads. */
static void note_sinking_stores(const struct kc_ir *ir, struct group *loads, const struct group *stores) {
    if (kc_opcode(loads->first) != LLVMLoad || kc_opcode(stores->first) != LLVMStore ||
        !kc_have_same_terms(&loads->address, &stores->address))
        return;
    const struct member *members = (const struct member *)stores->members.data;
    for (size_t i = 0; i < stores->members.size / sizeof *members; i++) {
        struct member store = members[i];
        store.offset = (int32_t)(store.offset + stores->address.constant - loads->address.constant);
        kc_append(ir->job, &loads->overwritten, &store, sizeof store);
    }
}

static void merge_in_block(const struct kc_shapes *shapes, LLVMBasicBlockRef block, struct kc_list *groups) {
    const struct kc_ir *ir = shapes->ir;
    struct group *open[MAX_OPEN_GROUPS];
    unsigned open_count = 0;
    unsigned order = 0;
    KC_EACH_INSTR (instr, block) {
        uint64_t bytes = mergeable_bytes(shapes, instr);
        struct kc_sum address = kc_access_pointer(instr) && (bytes || open_count)
                                    ? kc_sum_of(ir, kc_access_pointer(instr))
                                    : (struct kc_sum){0};
        struct group *home = NULL;
        for (unsigned i = open_count; i-- > 0;) {
            if (bytes && !home && can_join(ir, open[i], instr, &address))
                home = open[i];
            else if (!can_pass(ir, open[i], instr, &address))
                open[i] = open[--open_count];
        }
        if (bytes && !home && open_count < MAX_OPEN_GROUPS) {
            home = open[open_count++] = KC_NEW(ir->job, struct group, 1);
            *home = (struct group){address, instr, .most_bytes = bytes};
            kc_list_add(ir->job, groups, home);
            for (unsigned i = 0; i < open_count; i++)
                note_sinking_stores(ir, home, open[i]);
        }
        if (!home)
            continue;
        struct member member = member_for(ir, home, instr, &address);
        member.order = order++;
        kc_append(ir->job, &home->members, &member, sizeof member);
    }
}

void kc_merge_accesses(const struct kc_shapes *shapes) {
    struct kc_list groups = {0};
    struct kc_list dead = {0};
    KC_EACH_BLOCK (block, shapes->flow.function)
        merge_in_block(shapes, block, &groups);
    for (unsigned i = 0; i < groups.count; i++)
        close_group(shapes->ir, groups.items[i], &dead);
    for (unsigned i = 0; i < dead.count; i++)
        LLVMInstructionEraseFromParent(dead.items[i]);
}

bool kc_mark_row_walks(const struct kc_shapes *shapes) {
    const struct kc_flow *flow = &shapes->flow;
    bool found = false;
    for (int node = 0; node < flow->end_node; node++) {
        if (!kc_is_one_block_loop(flow, node) || kc_splits_step(shapes->splits[node + 1]))
            continue;
        unsigned count = 0;
        KC_EACH_INSTR (instr, flow->nodes[node].block) {
            int32_t advance = mergeable_bytes(shapes, instr) >= WALK_BYTES
                                  ? abs(kc_advance_of(shapes->ir, flow, kc_access_pointer(instr), node))
                                  : 0;
            if (advance && advance == (int32_t)kc_size_of(shapes->ir, kc_access_type(instr)))
                count = HK_MAX(count, (unsigned)HK_MIN(WALK_BYTES / advance, MAX_WALK_UNROLL));
        }
        while (count * flow->nodes[node].subtree_size > MAX_UNROLLED_SIZE)
            count /= 2;
        if (count > 1)
            kc_request_unrolling(shapes->ir, LLVMGetBasicBlockTerminator(flow->nodes[node].block), count);
        found |= count > 1;
    }
    return found;
}
