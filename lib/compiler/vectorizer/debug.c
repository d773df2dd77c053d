/* To the debugger, each emitted region is a call of the kernel, inlined into the entry function. It therefore sets a
 * breakpoint in every copy of a line, where it would take only the first within one call. */
#include "compiler/vectorizer/debug.h"

#include <llvm-c/DebugInfo.h>

/* Clang moves a kernel's body to a function with this prefix, and leaves a stub that calls it. */
#define BODY_PREFIX "__clang_ocl_kern_imp_"
#define ENTRY_NAME "hetkit_work_items"
#define ID_NAME "__global_id"

enum { DW_OP_DEREF = 0x06, DW_OP_PLUS_UCONST = 0x23, DW_ATE_UNSIGNED = 0x07 };

/* Operands of metadata that the C API has no accessor for. */
enum {
    VARIABLE_NAME = 1,
    VARIABLE_TYPE = 3,
    VARIABLE_SHOWN_NAME = 4,
    SUBPROGRAM_LINKAGE_NAME = 3,
    SUBPROGRAM_UNIT = 5,
    GLOBAL_EXPRESSION = 1
};

struct variable {
    LLVMMetadataRef description;
    LLVMMetadataRef location; /* NULL for one that we add to the kernel's outermost scope. */
    LLVMValueRef alloca;
    bool is_indirect; /* The alloca holds its address. */
    uint64_t offset;  /* In the record. */
};

struct kc_debug {
    const struct kc_ir *ir;
    LLVMMetadataRef body; /* The subprogram that the user wrote. */
    bool has_stub;
    struct kc_list variables;
    uint64_t record_bytes;

    LLVMMetadataRef entry;
    LLVMValueRef record_address; /* A variable of the entry function. */
    LLVMMetadataRef region_call;
    struct kc_map calls; /* From each call that was inlined in the scalar code to its copy in this region. */
    unsigned call_count;
};

static LLVMValueRef operand_of(const struct kc_ir *ir, LLVMMetadataRef node, unsigned index) {
    LLVMValueRef value = LLVMMetadataAsValue(ir->context, node);
    LLVMValueRef *operands = KC_NEW(ir->job, LLVMValueRef, LLVMGetMDNodeNumOperands(value));
    LLVMGetMDNodeOperands(value, operands);
    return operands[index];
}

static void set_operand(LLVMContextRef context, LLVMMetadataRef node, unsigned index, LLVMMetadataRef operand) {
    LLVMReplaceMDNodeOperandWith(LLVMMetadataAsValue(context, node), index, operand);
}

static unsigned dbg_kind(LLVMValueRef global) {
    return LLVMGetMDKindIDInContext(LLVMGetValueContext(global), "dbg", strlen("dbg"));
}

/* A DIGlobalVariableExpression, or NULL. */
static LLVMMetadataRef description_of(LLVMValueRef global) {
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    LLVMMetadataRef found = NULL;
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == dbg_kind(global))
            found = LLVMValueMetadataEntriesGetMetadata(entries, i);
    LLVMDisposeValueMetadataEntries(entries);
    return found;
}

/* Clang's expressions name an address space, which gdb cannot read from. */
void kc_debug_describe_globals(LLVMModuleRef module) {
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(module);
    KC_EACH_VARIABLE (global, module) {
        LLVMMetadataRef description = description_of(global);
        if (description)
            set_operand(LLVMGetModuleContext(module), description, GLOBAL_EXPRESSION,
                        LLVMDIBuilderCreateExpression(builder, NULL, 0));
    }
    LLVMDisposeDIBuilder(builder);
}

struct kc_debug *kc_debug_create(const struct kc_ir *ir, LLVMValueRef kernel) {
    struct kc_debug *debug = KC_NEW(ir->job, struct kc_debug, 1);
    *debug = (struct kc_debug){.ir = ir, .body = LLVMGetSubprogram(kernel)};
    KC_EACH_INSTRUCTION (instr, kernel) {
        if (strstr(kc_callee_name(instr), BODY_PREFIX) && LLVMGetSubprogram(LLVMGetCalledValue(instr))) {
            debug->body = LLVMGetSubprogram(LLVMGetCalledValue(instr));
            debug->has_stub = true;
        }
    }
    /* gdb would call the kernel by that name. */
    set_operand(ir->context, debug->body, SUBPROGRAM_LINKAGE_NAME, NULL);
    return debug;
}

static void add_variable(struct kc_debug *debug, struct variable variable) {
    struct variable *copy = KC_NEW(debug->ir->job, struct variable, 1);
    *copy = variable;
    kc_list_add(debug->ir->job, &debug->variables, copy);
}

static void find_declarations(struct kc_debug *debug, LLVMValueRef instr) {
    for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(instr); record; record = LLVMGetNextDbgRecord(record)) {
        if (LLVMDbgRecordGetKind(record) != LLVMDbgRecordDeclare)
            continue;
        LLVMValueRef address = LLVMDbgVariableRecordGetValue(record, 0);
        LLVMMetadataRef location = LLVMDbgRecordGetDebugLoc(record);
        if (LLVMIsAAllocaInst(address) && (!debug->has_stub || LLVMDILocationGetInlinedAt(location)))
            add_variable(debug,
                         (struct variable){LLVMDbgVariableRecordGetVariable(record), location, .alloca = address});
    }
}

/* A variable of the kernel that starts as `value`, or that lies at that address. */
static void invent_variable(struct kc_debug *debug, LLVMDIBuilderRef builder, const char *name, LLVMMetadataRef type,
                            LLVMValueRef value) {
    const struct kc_ir *ir = debug->ir;
    LLVMValueRef alloca = kc_new_variable(ir, LLVMTypeOf(value));
    LLVMBuildStore(ir->builder, value, alloca);
    LLVMMetadataRef description = LLVMDIBuilderCreateAutoVariable(
        builder, debug->body, name, strlen(name), LLVMDIScopeGetFile(debug->body), 0, type, false, LLVMDIFlagZero, 0);
    add_variable(debug,
                 (struct variable){description, .alloca = alloca, .is_indirect = kc_is_pointer(LLVMTypeOf(value))});
}

static void add_global_id(struct kc_debug *debug, LLVMDIBuilderRef builder) {
    const struct kc_ir *ir = debug->ir;
    LLVMValueRef ids = LLVMGetPoison(LLVMVectorType(ir->i64, 3));
    for (int dim = 0; dim < 3; dim++)
        ids = kc_insert_part(ir, ids, dim, kc_build_query(ir, KC_GLOBAL_ID + dim));
    LLVMMetadataRef element =
        LLVMDIBuilderCreateBasicType(builder, "size_t", strlen("size_t"), 64, DW_ATE_UNSIGNED, LLVMDIFlagZero);
    LLVMMetadataRef range = LLVMDIBuilderGetOrCreateSubrange(builder, 0, 3);
    invent_variable(debug, builder, ID_NAME,
                    LLVMDIBuilderCreateArrayType(builder, UINT64_C(3) * 64, 0, element, &range, 1), ids);
}

/* These are global to LLVM, but each group has its own. */
static void add_local_variables(struct kc_debug *debug, LLVMDIBuilderRef builder) {
    const struct kc_ir *ir = debug->ir;
    KC_EACH_VARIABLE (global, ir->module) {
        LLVMMetadataRef description = kc_spir_space_of(global) == KC_SPIR_LOCAL ? description_of(global) : NULL;
        if (!description)
            continue;
        LLVMMetadataRef variable = LLVMDIGlobalVariableExpressionGetVariable(description);
        LLVMValueRef name = operand_of(ir, variable, VARIABLE_NAME);
        LLVMValueRef type = operand_of(ir, variable, VARIABLE_TYPE);
        unsigned length = 0;
        const char *text = name && type ? LLVMGetMDString(name, &length) : NULL;
        if (text)
            invent_variable(debug, builder, kc_format(ir->job, "%.*s", (int)length, text), LLVMValueAsMetadata(type),
                            global);
        /* The original would show as optimised out, and gdb ignores one without a name. */
        set_operand(ir->context, variable, VARIABLE_SHOWN_NAME, NULL);
        LLVMGlobalEraseMetadata(global, dbg_kind(global));
    }
}

/* Maps each alloca of constant size to its offset plus 1, and returns the record's alignment. */
static unsigned lay_out_record(struct kc_debug *debug, const struct kc_list *instrs, struct kc_map *offsets) {
    const struct kc_ir *ir = debug->ir;
    unsigned alignment = alignof(max_align_t);
    for (unsigned i = 0; i < instrs->count; i++) {
        LLVMValueRef alloca = LLVMIsAAllocaInst(instrs->items[i]);
        int64_t count;
        if (!alloca || !kc_constant_value(LLVMGetOperand(alloca, 0), &count))
            continue;
        uint64_t offset = hk_align_up(debug->record_bytes, LLVMGetAlignment(alloca));
        kc_map_put(ir->job, offsets, alloca, (void *)(uintptr_t)(offset + 1));
        debug->record_bytes = offset + (count * kc_size_of(ir, LLVMGetAllocatedType(alloca)));
        alignment = HK_MAX(alignment, LLVMGetAlignment(alloca));
    }
    debug->record_bytes = hk_align_up(debug->record_bytes, alignment);
    return alignment;
}

static void join_allocas(struct kc_debug *debug, LLVMValueRef kernel) {
    const struct kc_ir *ir = debug->ir;
    struct kc_list instrs = kc_instructions(ir, kernel);
    struct kc_map offsets = {0};
    unsigned alignment = lay_out_record(debug, &instrs, &offsets);
    for (unsigned i = 0; i < debug->variables.count; i++) {
        struct variable *variable = debug->variables.items[i];
        variable->offset = (uintptr_t)kc_map_get(&offsets, variable->alloca) - 1;
    }
    LLVMValueRef record = kc_new_variable(ir, LLVMArrayType2(ir->i8, debug->record_bytes));
    LLVMSetAlignment(record, alignment);
    for (unsigned i = 0; i < instrs.count; i++) {
        uintptr_t place = (uintptr_t)kc_map_get(&offsets, instrs.items[i]);
        if (!place)
            continue;
        LLVMPositionBuilderBefore(ir->builder, instrs.items[i]);
        kc_replace(instrs.items[i], kc_offset_pointer(ir, record, kc_int(ir->i64, (int64_t)place - 1)));
    }
}

void kc_debug_gather_variables(struct kc_debug *debug, LLVMValueRef kernel) {
    const struct kc_ir *ir = debug->ir;
    KC_EACH_INSTRUCTION (instr, kernel)
        find_declarations(debug, instr);
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(ir->module);
    LLVMPositionBuilderBefore(ir->builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(kernel)));
    add_global_id(debug, builder);
    add_local_variables(debug, builder);
    LLVMDisposeDIBuilder(builder);
    kc_debug_describe_globals(ir->module);
    join_allocas(debug, kernel);
}

static LLVMMetadataRef location_in(const struct kc_debug *debug, LLVMMetadataRef scope, unsigned line, unsigned column,
                                   LLVMMetadataRef call) {
    return LLVMDIBuilderCreateDebugLocation(debug->ir->context, line, column, scope, call);
}

/* LLVM tells inlined calls apart by their locations, so each gets a column of its own. */
static unsigned new_column(struct kc_debug *debug) {
    return 1 + (debug->call_count++ % UINT16_MAX);
}

static LLVMMetadataRef copy_of_call(struct kc_debug *debug, LLVMMetadataRef call);

static LLVMMetadataRef in_region(struct kc_debug *debug, LLVMMetadataRef location, unsigned line, unsigned column) {
    LLVMMetadataRef call = LLVMDILocationGetInlinedAt(location);
    if (!call && debug->has_stub)
        return debug->region_call;
    return location_in(debug, LLVMDILocationGetScope(location), line, column,
                       call ? copy_of_call(debug, call) : debug->region_call);
}

static LLVMMetadataRef copy_of_call(struct kc_debug *debug, LLVMMetadataRef call) {
    LLVMMetadataRef copy = kc_map_get(&debug->calls, call);
    if (!copy) {
        copy = in_region(debug, call, LLVMDILocationGetLine(call), new_column(debug));
        kc_map_put(debug->ir->job, &debug->calls, call, copy);
    }
    return copy;
}

static void leave_source(const struct kc_debug *debug) {
    LLVMSetCurrentDebugLocation2(debug->ir->builder, location_in(debug, debug->entry, 0, 0, NULL));
}

void kc_debug_begin_entry(const struct kc_emitter *emitter) {
    struct kc_debug *debug = emitter->debug;
    if (!debug)
        return;
    const struct kc_ir *ir = debug->ir;
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(ir->module);
    LLVMMetadataRef file = LLVMDIScopeGetFile(debug->body);
    LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(builder, file, NULL, 0, LLVMDIFlagZero);
    debug->entry = LLVMDIBuilderCreateFunction(builder, file, ENTRY_NAME, strlen(ENTRY_NAME), "", 0, file, 0, type,
                                               false, true, 0, LLVMDIFlagArtificial, false);
    LLVMDisposeDIBuilder(builder);
    /* gdb finds inlined calls only in the unit that describes the callee. */
    set_operand(ir->context, debug->entry, SUBPROGRAM_UNIT,
                LLVMValueAsMetadata(operand_of(ir, debug->body, SUBPROGRAM_UNIT)));
    LLVMSetSubprogram(LLVMGetBasicBlockParent(LLVMGetInsertBlock(ir->builder)), debug->entry);
    debug->record_address = kc_new_variable(ir, LLVMPointerTypeInContext(ir->context, KC_SPIR_LOCAL));
    leave_source(debug);
}

void kc_debug_end_entry(const struct kc_emitter *emitter) {
    if (emitter->debug)
        LLVMSetCurrentDebugLocation2(emitter->builder, NULL);
}

void kc_debug_begin_region(const struct kc_emitter *emitter) {
    struct kc_debug *debug = emitter->debug;
    if (!debug)
        return;
    debug->calls = (struct kc_map){0};
    debug->region_call = location_in(debug, debug->entry, 0, new_column(debug), NULL);
}

static void declare(struct kc_debug *debug, LLVMDIBuilderRef builder, const struct variable *variable) {
    LLVMMetadataRef call = variable->location ? LLVMDILocationGetInlinedAt(variable->location) : NULL;
    if (call && !kc_map_get(&debug->calls, call))
        return; /* Its function has no code in this region. */
    LLVMMetadataRef location = variable->location ? in_region(debug, variable->location, 0, 0)
                                                  : location_in(debug, debug->body, 0, 0, debug->region_call);
    uint64_t steps[] = {DW_OP_DEREF, DW_OP_PLUS_UCONST, variable->offset, DW_OP_DEREF};
    LLVMMetadataRef expression =
        LLVMDIBuilderCreateExpression(builder, steps, HK_COUNT(steps) - !variable->is_indirect);
    LLVMDIBuilderInsertDeclareRecordBefore(builder, debug->record_address, variable->description, expression, location,
                                           LLVMGetNextInstruction(debug->record_address));
}

void kc_debug_end_region(const struct kc_emitter *emitter) {
    struct kc_debug *debug = emitter->debug;
    if (!debug)
        return;
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(debug->ir->module);
    for (unsigned i = 0; i < debug->variables.count; i++)
        declare(debug, builder, debug->variables.items[i]);
    LLVMDisposeDIBuilder(builder);
    leave_source(debug);
}

void kc_debug_leave_block(const struct kc_emitter *emitter) {
    LLVMMetadataRef here = emitter->debug ? LLVMGetCurrentDebugLocation2(emitter->builder) : NULL;
    if (here)
        LLVMSetCurrentDebugLocation2(emitter->builder, location_in(emitter->debug, LLVMDILocationGetScope(here), 0, 0,
                                                                   LLVMDILocationGetInlinedAt(here)));
}

void kc_debug_enter_block(const struct kc_emitter *emitter, LLVMBasicBlockRef block) {
    struct kc_debug *debug = emitter->debug;
    bool is_first = block == LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(block));
    if (!debug || (!is_first && emitter->lanes == 1))
        return;
    const struct kc_ir *ir = debug->ir;
    LLVMValueRef record = emitter->queries[KC_FRAME];
    if (emitter->mask.rows[0]) {
        LLVMValueRef bits =
            LLVMBuildBitCast(ir->builder, emitter->mask.rows[0], LLVMIntTypeInContext(ir->context, emitter->lanes), "");
        LLVMValueRef args[] = {LLVMBuildZExt(ir->builder, bits, ir->i64, ""), kc_int(ir->i1, 0)};
        LLVMValueRef lane = kc_call_intrinsic(ir, "llvm.cttz", args, HK_COUNT(args));
        record = kc_offset_pointer(ir, record,
                                   LLVMBuildMul(ir->builder, lane, kc_int(ir->i64, (int64_t)debug->record_bytes), ""));
    }
    LLVMSetVolatile(LLVMBuildStore(ir->builder, record, debug->record_address), true);
}

void kc_debug_locate(const struct kc_emitter *emitter, LLVMValueRef instr) {
    LLVMMetadataRef location = emitter->debug ? LLVMInstructionGetDebugLoc(instr) : NULL;
    if (!location)
        return;
    LLVMMetadataRef before = LLVMGetCurrentDebugLocation2(emitter->builder);
    location = in_region(emitter->debug, location, LLVMDILocationGetLine(location), LLVMDILocationGetColumn(location));
    /* Even unoptimised, vector code is reordered within a block, and a breakpoint would see stale variables. */
    if (before && LLVMDILocationGetLine(before) != LLVMDILocationGetLine(location)) {
        LLVMBasicBlockRef next = kc_new_block(emitter->ir, "line");
        LLVMBuildBr(emitter->builder, next);
        LLVMPositionBuilderAtEnd(emitter->builder, next);
    }
    LLVMSetCurrentDebugLocation2(emitter->builder, location);
}
