/* The IR is unoptimised and built-ins are mere declarations, so the latter are known by name. Every flag errs on the
 * side that is safe for the device. */
#include "compiler/survey.h"

#include "compiler/bounds.h"
#include "compiler/builtins/builtins.h"
#include "compiler/spir.h"
#include "core/util.h"

/* Flags beside enum kc_kernel_flags. Shared memory is what another group may write meanwhile: to read it in a loop is
 * to poll. */
#define READS_SHARED (UINT32_C(1) << 31)
#define KEEPS_DENORMALS (UINT32_C(1) << 30)

/* A function or a variable, and the totals over all that it reaches. */
struct node {
    LLVMValueRef value;
    struct kc_buffer successors; /* struct node pointers. */
    LLVMValueRef last_kernel;    /* The last to count this node's local memory. */
    uint64_t inlined_instructions;
    uint64_t private_bytes;
    uint32_t flags;
    unsigned call_depth;
    bool active;
};

/* Where the walk of one function stands. */
struct walk {
    struct kc_survey *survey;
    struct node *node;
    LLVMValueRef instruction;
    unsigned depth;
    uint64_t deepest_callee_bytes;
    bool in_loop;
};

static struct node *visit_function(struct kc_survey *survey, LLVMValueRef function, unsigned depth);

static void refuse(const struct walk *walk, const char *what) {
    struct kc_job *job = walk->survey->job;
    const char *function = kc_spir_source_name(job, walk->node->value);
    unsigned line = LLVMGetDebugLocLine(walk->instruction);
    kc_error(job, "in function '%s'%s: %s", function, line ? kc_format(job, ", line %u", line) : "", what);
}

/* Returns whether the node is new. */
static bool find_node(struct kc_survey *survey, LLVMValueRef value, struct node **node) {
    *node = kc_map_get(&survey->nodes, value);
    if (*node)
        return false;
    *node = KC_NEW(survey->job, struct node, 1);
    (*node)->value = value;
    return kc_map_add(survey->job, &survey->nodes, value, *node);
}

static void add_successor(struct kc_survey *survey, struct node *node, struct node *successor) {
    kc_append(survey->job, &node->successors, &successor, sizeof(struct node *));
}

static void visit_constant(struct walk *walk, LLVMValueRef constant) {
    if (LLVMIsAGlobalVariable(constant)) {
        if (kc_spir_space_of(constant) == KC_SPIR_LOCAL) {
            struct node *variable;
            find_node(walk->survey, constant, &variable);
            walk->node->flags |= KC_KERNEL_SEES_GROUP;
            add_successor(walk->survey, walk->node, variable);
        } else if (kc_spir_space_of(constant) == KC_SPIR_GLOBAL) {
            walk->node->flags |= KC_KERNEL_LOADS_POINTERS;
        }
    } else if (LLVMIsABlockAddress(constant)) {
        refuse(walk, "the address of a label cannot be taken");
    } else if (LLVMIsAConstantExpr(constant) || LLVMIsAConstantVector(constant) || LLVMIsAConstantStruct(constant) ||
               LLVMIsAConstantArray(constant)) {
        if (LLVMIsAConstantExpr(constant) && LLVMGetConstOpcode(constant) == LLVMIntToPtr)
            walk->node->flags |= KC_KERNEL_LOADS_POINTERS;
        for (int i = 0; i < LLVMGetNumOperands(constant); i++)
            visit_constant(walk, LLVMGetOperand(constant, i));
    }
}

static bool may_be_global(LLVMValueRef pointer) {
    enum kc_spir_space space = kc_spir_space_of(kc_spir_base_of(pointer));
    return space == KC_SPIR_GLOBAL || space == KC_SPIR_GENERIC;
}

static void note_shared_read(struct walk *walk) {
    walk->node->flags |= READS_SHARED | (walk->in_loop ? KC_KERNEL_POLLS : 0);
}

static bool is_plain_slot(struct kc_survey *survey, LLVMValueRef pointer) {
    if (kc_map_add(survey->job, &survey->judged_slots, pointer, pointer) && kc_spir_is_plain_slot(pointer))
        kc_map_add(survey->job, &survey->plain_slots, pointer, pointer);
    return kc_map_get(&survey->plain_slots, pointer);
}

static bool is_outside_pointer(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind && LLVMGetPointerAddressSpace(type) != KC_SPIR_PRIVATE &&
           LLVMGetPointerAddressSpace(type) != KC_SPIR_LOCAL;
}

static void visit_load(struct walk *walk, LLVMValueRef load) {
    LLVMValueRef pointer = LLVMGetOperand(load, 0);
    if ((LLVMGetVolatile(load) || LLVMGetOrdering(load) != LLVMAtomicOrderingNotAtomic) && may_be_global(pointer))
        note_shared_read(walk);
    if (kc_spir_type_holds(is_outside_pointer, LLVMTypeOf(load)) && !is_plain_slot(walk->survey, pointer))
        walk->node->flags |= KC_KERNEL_LOADS_POINTERS;
}

static void visit_alloca(struct walk *walk, LLVMValueRef alloca) {
    LLVMValueRef count = LLVMGetOperand(alloca, 0);
    if (!LLVMIsAConstantInt(count) || LLVMGetInstructionParent(alloca) != LLVMGetEntryBasicBlock(walk->node->value)) {
        refuse(walk, "private memory cannot be allocated at run time");
        return;
    }
    uint64_t size = kc_spir_size_of(walk->survey->module, LLVMGetAllocatedType(alloca));
    walk->node->private_bytes += HK_MIN(size * LLVMConstIntGetZExtValue(count), KC_MAX_PRIVATE_BYTES + 1);
}

static bool is_atomic_read(LLVMValueRef call, const char *name) {
    if (!kc_starts_with(name, "atom") || !LLVMGetNumArgOperands(call))
        return false;
    LLVMValueRef pointer = LLVMGetOperand(call, 0);
    bool yields_value = LLVMGetFirstUse(call) || strstr(name, "compare_exchange");
    return yields_value && LLVMGetTypeKind(LLVMTypeOf(pointer)) == LLVMPointerTypeKind && may_be_global(pointer);
}

static void refuse_undefined(const struct walk *walk, const char *name, LLVMValueRef callee) {
    struct kc_job *job = walk->survey->job;
    refuse(walk, kc_format(job, "undefined function '%s' (%s)", name, kc_spir_symbol(callee)));
    job->out->unresolved = true;
}

static void visit_builtin_call(struct walk *walk, LLVMValueRef call, LLVMValueRef callee) {
    struct kc_job *job = walk->survey->job;
    const char *name = kc_spir_source_name(job, callee);
    struct node *builtin;
    bool first_call = find_node(walk->survey, callee, &builtin);
    if (strcmp(name, "printf") == 0 && LLVMIsFunctionVarArg(LLVMGlobalGetValueType(callee)))
        walk->node->flags |= KC_KERNEL_PRINTS;
    else if (first_call && !kc_builtin_exists(callee))
        refuse_undefined(walk, name, callee);
    else if (first_call)
        kc_builtin_check_types(job, callee);
    if (strstr(name, "group") || strstr(name, "_local_") || strcmp(name, "barrier") == 0)
        walk->node->flags |= KC_KERNEL_SEES_GROUP;
    if (is_atomic_read(call, name))
        note_shared_read(walk);
}

/* Clang's __builtin_* functions can reach intrinsics that have no meaning once work-items share a stack frame. */
static void visit_intrinsic_call(struct walk *walk, LLVMValueRef callee) {
    static const char *const refused[] = {
        "llvm.va_",  "llvm.eh.",   "llvm.stack",  "llvm.returnaddress", "llvm.frameaddress", "llvm.spv.",
        "llvm.x86.", "llvm.coro.", "llvm.thread", "llvm.clear_cache",   "llvm.set.rounding"};
    const char *name = kc_spir_symbol(callee);
    for (size_t i = 0; i < HK_COUNT(refused); i++)
        if (kc_starts_with(name, refused[i]))
            refuse(walk, kc_format(walk->survey->job, "'%s' is not available in a kernel", name));
}

static void visit_user_call(struct walk *walk, LLVMValueRef function) {
    struct kc_survey *survey = walk->survey;
    struct node *node = walk->node;
    struct node *callee = visit_function(survey, function, walk->depth + 1);
    if (callee->active) {
        const char *name = kc_spir_source_name(survey->job, function);
        refuse(walk, kc_format(survey->job, "recursive call to '%s'; OpenCL C has no recursion", name));
        return;
    }
    add_successor(survey, node, callee);
    node->flags |= callee->flags;
    if (callee->flags & READS_SHARED)
        note_shared_read(walk);
    node->inlined_instructions += HK_MIN(callee->inlined_instructions, KC_MAX_INLINED_INSTRUCTIONS);
    node->call_depth = HK_MAX(node->call_depth, callee->call_depth + 1);
    walk->deepest_callee_bytes = HK_MAX(walk->deepest_callee_bytes, callee->private_bytes);
}

static void visit_call(struct walk *walk, LLVMValueRef call) {
    struct kc_job *job = walk->survey->job;
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (LLVMIsAInlineAsm(callee))
        refuse(walk, "inline assembly is not supported");
    else if (!LLVMIsAFunction(callee))
        refuse(walk, "calls through pointers are not supported");
    else if (LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(callee))
        refuse(walk, kc_format(job, "'%s' is defined with another type", kc_spir_source_name(job, callee)));
    else if (LLVMGetIntrinsicID(callee))
        visit_intrinsic_call(walk, callee);
    else if (LLVMIsDeclaration(callee))
        visit_builtin_call(walk, call, callee);
    else if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(callee)))
        refuse(walk, kc_format(job, "'%s' takes a variable number of arguments", kc_spir_source_name(job, callee)));
    else
        visit_user_call(walk, callee);
}

static void visit_instruction(struct walk *walk, LLVMValueRef instruction) {
    walk->instruction = instruction;
    walk->node->inlined_instructions++;
    for (int i = 0, count = LLVMGetNumOperands(instruction); i < count; i++)
        if (LLVMIsAConstant(LLVMGetOperand(instruction, i)))
            visit_constant(walk, LLVMGetOperand(instruction, i));
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLoad:
        visit_load(walk, instruction);
        break;
    case LLVMAlloca:
        visit_alloca(walk, instruction);
        break;
    case LLVMCall:
        visit_call(walk, instruction);
        break;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        if (LLVMGetFirstUse(instruction) && may_be_global(LLVMGetOperand(instruction, 0)))
            note_shared_read(walk);
        break;
    case LLVMIntToPtr:
        walk->node->flags |= KC_KERNEL_LOADS_POINTERS;
        break;
    case LLVMIndirectBr:
    case LLVMCallBr:
    case LLVMInvoke:
    case LLVMVAArg:
        refuse(walk, "computed jumps, exceptions and va_arg are not supported");
        break;
    default:
        break;
    }
}

/* Whatever the order of the blocks, one that is on a cycle lies within the span of some backward edge. The result
 * holds, for each block, how many more such spans start there than ended just before. */
static int *mark_backward_edges(struct kc_job *job, LLVMValueRef function) {
    int *changes = KC_NEW(job, int, LLVMCountBasicBlocks(function) + 1);
    struct kc_map earlier = {0};
    int *change = changes;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block)) {
        kc_map_add(job, &earlier, block, change++);
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
            int *target = kc_map_get(&earlier, LLVMGetSuccessor(terminator, i));
            if (target) {
                ++*target;
                --*change;
            }
        }
    }
    return changes;
}

static void expect_call_depth(struct kc_job *job, LLVMValueRef function, unsigned depth) {
    if (depth > KC_MAX_CALL_DEPTH)
        kc_fail(job, KC_TOO_LARGE, "calls nest more than %d deep at '%s'", KC_MAX_CALL_DEPTH,
                kc_spir_source_name(job, function));
}

static struct node *visit_function(struct kc_survey *survey, LLVMValueRef function, unsigned depth) {
    struct node *node;
    if (!find_node(survey, function, &node))
        return node;
    expect_call_depth(survey->job, function, depth);
    node->active = true;
    if (!kc_spir_may_flush(function))
        node->flags |= KEEPS_DENORMALS;
    struct walk walk = {.survey = survey, .node = node, .depth = depth};
    const int *change = mark_backward_edges(survey->job, function);
    int open_spans = 0;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block)) {
        open_spans += *change++;
        walk.in_loop = open_spans > 0;
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
            visit_instruction(&walk, at);
    }
    node->private_bytes += walk.deepest_callee_bytes;
    node->active = false;
    return node;
}

/* A local variable exists once, however many paths lead to it. */
static uint64_t local_bytes(struct kc_survey *survey, struct node *node, LLVMValueRef kernel) {
    if (node->last_kernel == kernel)
        return 0;
    node->last_kernel = kernel;
    if (LLVMIsAGlobalVariable(node->value))
        return HK_MIN(kc_spir_size_of(survey->module, LLVMGlobalGetValueType(node->value)), KC_MAX_PRIVATE_BYTES);
    if (!(node->flags & KC_KERNEL_SEES_GROUP))
        return 0;
    struct node **successors = (struct node **)node->successors.data;
    uint64_t bytes = 0;
    for (size_t i = 0; i < node->successors.size / sizeof(struct node *); i++)
        bytes += local_bytes(survey, successors[i], kernel);
    return bytes;
}

void kc_survey_kernel(struct kc_survey *survey, LLVMValueRef kernel, struct kc_kernel_info *info) {
    struct kc_job *job = survey->job;
    struct node *node = visit_function(survey, kernel, 0);
    expect_call_depth(job, kernel, node->call_depth);
    if (node->inlined_instructions > KC_MAX_INLINED_INSTRUCTIONS)
        kc_fail(job, KC_TOO_LARGE, "kernel '%s' has more than %d instructions once its calls are inlined",
                kc_spir_symbol(kernel), KC_MAX_INLINED_INSTRUCTIONS);
    if (node->private_bytes > KC_MAX_PRIVATE_BYTES)
        kc_fail(job, KC_TOO_LARGE, "kernel '%s' needs more than %lld bytes of private memory for each work-item",
                kc_spir_symbol(kernel), KC_MAX_PRIVATE_BYTES);
    info->flags |= node->flags & ~(READS_SHARED | KEEPS_DENORMALS);
    if (!(node->flags & KEEPS_DENORMALS))
        info->flags |= KC_KERNEL_FLUSHES_DENORMALS;
    /* An item may wait for another of its group, so they must run together. */
    if (info->flags & KC_KERNEL_POLLS)
        info->flags |= KC_KERNEL_SEES_GROUP;
    info->private_bytes = node->private_bytes;
    info->local_bytes = local_bytes(survey, node, kernel);
}
