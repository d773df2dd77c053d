/* Which object each pointer was derived from, and its offset there. Both are computed beside the pointer, so that no
 * arithmetic can lead it into a neighbour unnoticed. One that comes back from memory is looked up by its value. */
#include "compiler/arguments.h"
#include "compiler/checks/checker.h"

#include <ctype.h>

enum { MAX_INTEGER_DEPTH = 6, ASSUMED_ALIGNMENT = 1 << 16, ESCAPED_PADDING = 16 };

static const struct kc_pointee trusted = {.is_trusted = true};

LLVMOpcode kc_operator_of(LLVMValueRef value) {
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : kc_opcode(value);
}

static struct kc_object *add_object(struct kc_checker *checker, LLVMValueRef root, struct kc_object *object) {
    object->root = root;
    kc_map_put(checker->job, &checker->objects, root, object);
    kc_object_number(checker, object);
    return object;
}

void kc_number_arguments(struct kc_checker *checker) {
    const char **names = kc_argument_strings(checker->job, checker->kernel, "kernel_arg_name");
    for (unsigned i = 0; i < LLVMCountParams(checker->kernel); i++) {
        LLVMValueRef parameter = LLVMGetParam(checker->kernel, i);
        enum kc_arg_kind kind = checker->args[i].kind;
        struct kc_object *object = KC_NEW(checker->job, struct kc_object, 1);
        *object = (struct kc_object){.name = names[i], .is_argument = true};
        kc_object_number(checker, object);
        if (kind == KC_ARG_GLOBAL || kind == KC_ARG_CONSTANT || kind == KC_ARG_LOCAL)
            add_object(checker, parameter, object)->space = kc_spir_space_of(parameter);
        else if (kind == KC_ARG_IMAGE)
            object->space = KC_SPIR_GLOBAL;
    }
}

/* A symbol is the variable's name after the function's and a number, or else that of a literal. */
static const char *variable_name(LLVMValueRef global) {
    const char *name = strrchr(kc_spir_symbol(global), '.') + 1;
    return isdigit((unsigned char)*name) || strstr(kc_spir_symbol(global), "..str") ? "" : name;
}

/* NULL unless this is the start of one of the program's objects. */
static struct kc_object *object_at(struct kc_checker *checker, LLVMValueRef root) {
    struct kc_object *object = kc_map_get(&checker->objects, root);
    if (object)
        return object;
    if (kc_opcode(root) == LLVMAlloca && !kc_is_library_memory(checker, root))
        return add_object(checker, root, kc_variable_of(checker, root));
    if (!LLVMIsAGlobalVariable(root) || !kc_starts_with(kc_spir_symbol(root), KC_PROGRAM_PREFIX))
        return NULL;
    object = KC_NEW(checker->job, struct kc_object, 1);
    *object = (struct kc_object){.name = variable_name(root),
                                 .space = LLVMIsGlobalConstant(root) ? KC_SPIR_CONSTANT : kc_spir_space_of(root),
                                 .size = kc_size_of(checker->ir, LLVMGlobalGetValueType(root))};
    return add_object(checker, root, object);
}

static LLVMValueRef load_field(const struct kc_checker *checker, LLVMValueRef address, size_t offset,
                               enum kc_field field) {
    static const size_t offsets[] = {
        [KC_NUMBER] = offsetof(struct kc_check_object, number),
        [KC_READABLE] = offsetof(struct kc_check_object, readable),
        [KC_WRITABLE] = offsetof(struct kc_check_object, writable),
        [KC_FLAGS] = offsetof(struct kc_check_object, flags),
        [KC_SHADOW] = offsetof(struct kc_check_object, shadow),
        [KC_OFFSET] = offsetof(struct kc_check_object, start),
    };
    return kc_load_member(checker, address, offset + offsets[field],
                          field == KC_SHADOW ? checker->ir->ptr : checker->ir->i64);
}

static LLVMValueRef distance(const struct kc_checker *checker, LLVMValueRef from, LLVMValueRef to) {
    return LLVMBuildSub(checker->builder, kc_as_word(checker, to), kc_as_word(checker, from), "");
}

static void load_fields(const struct kc_checker *checker, LLVMValueRef address, size_t offset, LLVMValueRef pointer,
                        LLVMValueRef fields[KC_FIELD_COUNT]) {
    for (enum kc_field field = 0; field < KC_FIELD_COUNT; field++)
        fields[field] = load_field(checker, address, offset, field);
    fields[KC_OFFSET] = distance(checker, fields[KC_OFFSET], pointer);
}

/* From the object's entry in the state. */
static void load_own_fields(struct kc_checker *checker, struct kc_object *object, LLVMValueRef pointer,
                            LLVMValueRef fields[KC_FIELD_COUNT]) {
    size_t offset = kc_object_number(checker, object) * sizeof(struct kc_check_object);
    load_fields(checker, checker->state, offsetof(struct kc_check_state, objects) + offset, pointer, fields);
}

const struct kc_pointee *kc_pointee_within(struct kc_checker *checker, struct kc_object *argument,
                                           LLVMValueRef pointer) {
    struct kc_pointee *pointee = KC_NEW(checker->job, struct kc_pointee, 1);
    *pointee = (struct kc_pointee){.object = argument, .alignment = 1};
    load_own_fields(checker, argument, pointer, pointee->fields);
    return pointee;
}

static LLVMValueRef private_shadow(const struct kc_checker *checker, const struct kc_object *object) {
    if (!kc_checks(checker, KC_CHECK_UNSET))
        return LLVMConstNull(checker->ir->ptr);
    return kc_new_variable(checker->ir, LLVMArrayType2(checker->ir->i8, object->size));
}

static void describe_object(struct kc_checker *checker, struct kc_object *object) {
    LLVMValueRef *fields = object->fields;
    unsigned number = kc_object_number(checker, object);
    LLVMPositionBuilderBefore(checker->builder, checker->prologue);
    if (object->space == KC_SPIR_PRIVATE)
        fields[KC_SHADOW] = private_shadow(checker, object);
    else
        load_own_fields(checker, object, object->root, fields);
    fields[KC_NUMBER] = kc_word(checker, number);
    if (object->space == KC_SPIR_LOCAL && kc_checks(checker, KC_CHECK_UNSET))
        kc_object_origin(checker, object);
    if (object->space == KC_SPIR_PRIVATE || object->space == KC_SPIR_LOCAL)
        fields[KC_FLAGS] = kc_word(checker, object->space == KC_SPIR_LOCAL ? KC_OBJECT_WATCHED : 0);
    if (!object->is_argument || object->space == KC_SPIR_LOCAL)
        fields[KC_OFFSET] = kc_word(checker, 0);
    if (!object->is_argument) {
        fields[KC_READABLE] = kc_word(checker, object->size);
        fields[KC_WRITABLE] = kc_word(checker, object->space == KC_SPIR_CONSTANT ? 0 : object->size);
    }
}

static struct kc_pointee start_of(struct kc_checker *checker, struct kc_object *object) {
    if (!object->fields[KC_NUMBER])
        describe_object(checker, object);
    struct kc_pointee pointee = {.object = object, .alignment = ASSUMED_ALIGNMENT};
    memcpy((void *)pointee.fields, (void *)object->fields, sizeof pointee.fields);
    return pointee;
}

static struct kc_pointee nothing(const struct kc_checker *checker) {
    LLVMValueRef zero = kc_word(checker, 0);
    return (struct kc_pointee){
        {kc_word(checker, KC_NO_OBJECT), zero, zero, zero, LLVMConstNull(checker->ir->ptr), zero},
        .alignment = ASSUMED_ALIGNMENT};
}

/* With fields in any case. No pointer of the program's ever leads into the library's memory. */
static struct kc_pointee untrusted(struct kc_checker *checker, LLVMValueRef pointer) {
    const struct kc_pointee *pointee = kc_pointee_of(checker, pointer);
    return pointee->is_trusted ? nothing(checker) : *pointee;
}

/* Operations on constants fold, so they need no place. */
static void position_at(const struct kc_checker *checker, LLVMValueRef value, bool after) {
    LLVMValueRef instr = LLVMIsAInstruction(value) ? value : checker->prologue;
    LLVMPositionBuilderBefore(checker->builder, after && instr == value ? LLVMGetNextInstruction(instr) : instr);
}

static uint64_t element_size(const struct kc_ir *ir, LLVMTypeRef type) {
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    return kc_size_of(ir, type);
}

static struct kc_pointee through_gep(struct kc_checker *checker, LLVMValueRef gep) {
    struct kc_pointee pointee = *kc_pointee_of(checker, LLVMGetOperand(gep, 0));
    if (pointee.is_trusted)
        return pointee;
    position_at(checker, gep, false);
    struct kc_gep terms = kc_gep_terms(checker->ir, gep);
    LLVMValueRef *offset = &pointee.fields[KC_OFFSET];
    uint64_t alignments = pointee.alignment | terms.constant;
    if (terms.constant)
        *offset = LLVMBuildAdd(checker->builder, *offset, kc_word(checker, terms.constant), "");
    for (unsigned i = 0; i < terms.count; i++) {
        LLVMValueRef index = LLVMBuildIntCast2(checker->builder, terms.terms[i].index, checker->ir->i64, true, "");
        *offset = LLVMBuildAdd(checker->builder, *offset,
                               LLVMBuildMul(checker->builder, index, kc_word(checker, terms.terms[i].scale), ""), "");
        alignments |= terms.terms[i].scale;
    }
    pointee.alignment = alignments & -alignments;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    if (!pointee.element_size && (terms.count || type != checker->ir->i8))
        pointee.element_size = element_size(checker->ir, type);
    return pointee;
}

/* The one pointer that an integer was computed from, or NULL. */
static LLVMValueRef pointer_under(LLVMValueRef integer, unsigned depth) {
    LLVMOpcode opcode = kc_operator_of(integer);
    if (opcode == LLVMPtrToInt)
        return LLVMGetOperand(integer, 0);
    if (!depth || (opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMAnd && opcode != LLVMOr))
        return NULL;
    LLVMValueRef left = pointer_under(LLVMGetOperand(integer, 0), depth - 1);
    LLVMValueRef right = pointer_under(LLVMGetOperand(integer, 1), depth - 1);
    if (right)
        return left || opcode == LLVMSub ? NULL : right;
    return left;
}

static struct kc_pointee located(struct kc_checker *checker, LLVMValueRef pointer) {
    struct kc_pointee pointee = {.alignment = 1};
    checker->locates = true;
    position_at(checker, pointer, true);
    load_fields(checker, KC_CALL_CHECKER(checker, "locate", NULL, pointer), 0, pointer, pointee.fields);
    return pointee;
}

static struct kc_pointee through_integer(struct kc_checker *checker, LLVMValueRef pointer) {
    LLVMValueRef source = pointer_under(LLVMGetOperand(pointer, 0), MAX_INTEGER_DEPTH);
    if (!source)
        return located(checker, pointer);
    struct kc_pointee pointee = *kc_pointee_of(checker, source);
    if (pointee.is_trusted)
        return pointee;
    position_at(checker, pointer, true);
    pointee.fields[KC_OFFSET] =
        LLVMBuildAdd(checker->builder, pointee.fields[KC_OFFSET], distance(checker, source, pointer), "");
    pointee.alignment = 1;
    return pointee;
}

/* to_global() and its like give their argument, or null. */
static struct kc_pointee through_call(struct kc_checker *checker, LLVMValueRef call) {
    if (!strstr(kc_callee_name(call), "__to_"))
        return trusted;
    struct kc_pointee pointee = untrusted(checker, LLVMGetOperand(call, 0));
    struct kc_pointee none = nothing(checker);
    position_at(checker, call, true);
    LLVMValueRef is_null = LLVMBuildIsNull(checker->builder, call, "");
    for (enum kc_field field = 0; field < KC_FIELD_COUNT; field++)
        pointee.fields[field] = kc_pick(checker, is_null, none.fields[field], pointee.fields[field]);
    pointee.object = NULL;
    return pointee;
}

static struct kc_pointee through_select(struct kc_checker *checker, LLVMValueRef select) {
    if (kc_pointee_of(checker, LLVMGetOperand(select, 1))->is_trusted &&
        kc_pointee_of(checker, LLVMGetOperand(select, 2))->is_trusted)
        return trusted;
    struct kc_pointee pointee = untrusted(checker, LLVMGetOperand(select, 1));
    struct kc_pointee other = untrusted(checker, LLVMGetOperand(select, 2));
    position_at(checker, select, false);
    for (enum kc_field field = 0; field < KC_FIELD_COUNT; field++)
        pointee.fields[field] = kc_pick(checker, LLVMGetOperand(select, 0), pointee.fields[field], other.fields[field]);
    pointee.object = pointee.object == other.object ? other.object : NULL;
    pointee.alignment = HK_MIN(pointee.alignment, other.alignment);
    return pointee;
}

/* What all the ways to a phi start from; NULL if they differ. */
static LLVMValueRef common_root(struct kc_checker *checker, LLVMValueRef phi) {
    LLVMValueRef root = NULL;
    struct kc_map seen = {};
    struct kc_list merges = {};
    kc_list_add(checker->job, &merges, phi);
    for (unsigned next = 0; next < merges.count; next++) {
        LLVMValueRef merge = merges.items[next];
        for (int i = kc_opcode(merge) == LLVMSelect; i < LLVMGetNumOperands(merge); i++) {
            LLVMValueRef base = kc_spir_base_of(LLVMGetOperand(merge, i));
            LLVMValueRef known = kc_map_get(&checker->roots, base);
            base = known ? known : base;
            if (kc_opcode(base) != LLVMPHI && kc_opcode(base) != LLVMSelect) {
                if (root && root != base)
                    return NULL;
                root = base;
            } else if (kc_map_add(checker->job, &seen, base, base)) {
                kc_list_add(checker->job, &merges, base);
            }
        }
    }
    for (unsigned i = 0; root && i < merges.count; i++)
        kc_map_put(checker->job, &checker->roots, merges.items[i], root);
    return root;
}

/* `pointee` is already on record, since a loop leads back to it. */
static void through_phi(struct kc_checker *checker, LLVMValueRef phi, struct kc_pointee *pointee) {
    LLVMValueRef root = common_root(checker, phi);
    bool is_fixed = root && (!LLVMIsAInstruction(root) || kc_opcode(root) == LLVMAlloca);
    *pointee = is_fixed ? *kc_pointee_of(checker, root) : nothing(checker);
    if (pointee->is_trusted)
        return;
    pointee->alignment = 1;
    enum kc_field first = is_fixed ? KC_OFFSET : 0;
    LLVMPositionBuilderBefore(checker->builder, phi);
    for (enum kc_field field = first; field < KC_FIELD_COUNT; field++)
        pointee->fields[field] = LLVMBuildPhi(checker->builder, LLVMTypeOf(pointee->fields[field]), "");
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        struct kc_pointee incoming = untrusted(checker, LLVMGetIncomingValue(phi, i));
        LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi, i);
        for (enum kc_field field = first; field < KC_FIELD_COUNT; field++)
            LLVMAddIncoming(pointee->fields[field], &incoming.fields[field], &block, 1);
    }
}

static struct kc_pointee derive(struct kc_checker *checker, LLVMValueRef pointer) {
    struct kc_object *object = object_at(checker, pointer);
    if (object)
        return start_of(checker, object);
    if (LLVMIsNull(pointer) || LLVMIsUndef(pointer))
        return nothing(checker);
    switch ((int)kc_operator_of(pointer)) {
    case LLVMGetElementPtr:
        return through_gep(checker, pointer);
    case LLVMAddrSpaceCast:
    case LLVMBitCast:
    case LLVMFreeze:
        return *kc_pointee_of(checker, LLVMGetOperand(pointer, 0));
    case LLVMSelect:
        return through_select(checker, pointer);
    case LLVMIntToPtr:
        return through_integer(checker, pointer);
    case LLVMCall:
        return through_call(checker, pointer);
    case LLVMAlloca:
    case 0:
        return trusted;
    default:
        return located(checker, pointer);
    }
}

const struct kc_pointee *kc_pointee_of(struct kc_checker *checker, LLVMValueRef pointer) {
    struct kc_pointee *pointee = kc_map_get(&checker->pointees, pointer);
    if (pointee)
        return pointee;
    pointee = KC_NEW(checker->job, struct kc_pointee, 1);
    if (kc_opcode(pointer) != LLVMPHI)
        *pointee = derive(checker, pointer);
    kc_map_put(checker->job, &checker->pointees, pointer, pointee);
    if (kc_opcode(pointer) == LLVMPHI)
        through_phi(checker, pointer, pointee);
    return pointee;
}

static void remember(struct kc_checker *checker, LLVMValueRef instr, LLVMValueRef pointer) {
    const struct kc_pointee *pointee = kc_pointee_of(checker, pointer);
    if (pointee->is_trusted)
        return;
    const LLVMValueRef *fields = pointee->fields;
    /* Or the end of one work-item's variable would be the start of the next one's. */
    if (pointee->object)
        pointee->object->padded_size = HK_MAX(pointee->object->padded_size, pointee->object->size + ESCAPED_PADDING);
    LLVMPositionBuilderBefore(checker->builder, instr);
    KC_CALL_CHECKER(checker, "remember", NULL, pointer, fields[KC_NUMBER], fields[KC_OFFSET], fields[KC_READABLE],
                    fields[KC_WRITABLE], fields[KC_FLAGS], fields[KC_SHADOW]);
}

void kc_remember_pointers(struct kc_checker *checker, const struct kc_list *instrs) {
    for (unsigned i = 0; checker->locates && i < instrs->count; i++) {
        LLVMValueRef instr = instrs->items[i];
        LLVMOpcode opcode = kc_opcode(instr);
        if (opcode != LLVMStore && opcode != LLVMPtrToInt && opcode != LLVMInsertValue)
            continue;
        LLVMValueRef value = LLVMGetOperand(instr, opcode == LLVMInsertValue);
        if (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMPtrToInt)
            value = LLVMGetOperand(value, 0);
        if (kc_is_pointer(LLVMTypeOf(value)))
            remember(checker, instr, value);
    }
}
