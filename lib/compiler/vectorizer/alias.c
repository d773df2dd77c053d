/* Tells LLVM which accesses cannot overlap. Scopes do so without the claim that `noalias` on a parameter makes: that
 * not even a barrier can change the memory. */
#include "compiler/vectorizer/prepare.h"

#define HIDDEN_NOALIAS "hetkit.noalias"
#define ALL_SCOPES "hetkit.scopes"

enum { MAX_SCOPES = 64, MAX_MERGE_DEPTH = 4 };

struct scopes {
    const struct kc_ir *ir;
    LLVMMetadataRef domain;
    struct kc_map by_object; /* To its number plus 1. */
    LLVMMetadataRef all[MAX_SCOPES];
    bool is_local[MAX_SCOPES];
    unsigned count;
};

static LLVMMetadataRef named_node(const struct kc_ir *ir, const char *name, LLVMMetadataRef parent) {
    LLVMMetadataRef operands[] = {LLVMMDStringInContext2(ir->context, name, strlen(name)), parent};
    return LLVMMDNodeInContext2(ir->context, operands, parent ? 2 : 1);
}

static void add_scope(struct scopes *scopes, LLVMValueRef object, bool is_local) {
    if (scopes->count == MAX_SCOPES)
        return;
    scopes->is_local[scopes->count] = is_local;
    scopes->all[scopes->count] =
        named_node(scopes->ir, kc_format(scopes->ir->job, "object %u", scopes->count), scopes->domain);
    scopes->count++;
    if (object)
        kc_map_put(scopes->ir->job, &scopes->by_object, object, (void *)(uintptr_t)scopes->count);
}

/* `walking` is the phi that is being followed. */
static LLVMValueRef object_of(LLVMValueRef pointer, LLVMValueRef walking, unsigned depth) {
    pointer = kc_spir_base_of(pointer);
    if (!LLVMIsAPHINode(pointer) || pointer == walking)
        return pointer;
    LLVMValueRef object = NULL;
    for (unsigned i = 0; depth && i < LLVMCountIncoming(pointer); i++) {
        LLVMValueRef incoming = object_of(LLVMGetIncomingValue(pointer, i), pointer, depth - 1);
        if (!incoming || (incoming != pointer && object && incoming != object))
            return NULL;
        if (incoming != pointer)
            object = incoming;
    }
    return object;
}

LLVMValueRef kc_object_of(LLVMValueRef pointer) {
    return object_of(pointer, NULL, MAX_MERGE_DEPTH);
}

/* An access to an unknown object may be to any in its address space. */
static void mark_access(const struct scopes *scopes, LLVMValueRef access) {
    LLVMValueRef pointer = kc_access_pointer(access);
    LLVMValueRef object = kc_object_of(pointer);
    uintptr_t known = object ? (uintptr_t)kc_map_get(&scopes->by_object, object) : 0;
    enum kc_spir_space space = kc_spir_space_of(object ? object : pointer);
    if (!known && (space == KC_SPIR_GENERIC || space == KC_SPIR_PRIVATE))
        return;
    LLVMMetadataRef sides[2][MAX_SCOPES];
    unsigned counts[2] = {0};
    for (unsigned i = 0; i < scopes->count; i++) {
        bool is_apart = known ? i + 1 != known : scopes->is_local[i] != (space == KC_SPIR_LOCAL);
        sides[is_apart][counts[is_apart]++] = scopes->all[i];
    }
    for (int side = 0; side < 2; side++)
        kc_set_metadata(scopes->ir, access, side ? "noalias" : "alias.scope",
                        LLVMMDNodeInContext2(scopes->ir->context, sides[side], counts[side]));
}

void kc_mark_disjoint_accesses(const struct kc_ir *ir, LLVMValueRef kernel, const struct kc_arg_info *args) {
    struct scopes scopes = {ir, .domain = named_node(ir, "objects", NULL)};
    add_scope(&scopes, NULL, false);
    add_scope(&scopes, NULL, true);
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++) {
        bool is_buffer = args[i].kind == KC_ARG_GLOBAL || args[i].kind == KC_ARG_CONSTANT;
        bool is_alone = (ir->variant->flags & KC_DISJOINT_BUFFERS) || (args[i].flags & KC_ARG_RESTRICT);
        if (args[i].kind == KC_ARG_LOCAL || (is_buffer && is_alone))
            add_scope(&scopes, LLVMGetParam(kernel, i), !is_buffer);
    }
    KC_EACH_VARIABLE (variable, ir->module)
        if (kc_spir_space_of(variable) == KC_SPIR_LOCAL)
            add_scope(&scopes, variable, true);
    LLVMAddNamedMetadataOperand(
        ir->module, ALL_SCOPES,
        LLVMMetadataAsValue(ir->context, LLVMMDNodeInContext2(ir->context, scopes.all, scopes.count)));
    KC_EACH_INSTRUCTION (instr, kernel)
        if (kc_access_pointer(instr) && !LLVMIsAtomic(instr))
            mark_access(&scopes, instr);
}

static const struct {
    const char *real, *hidden;
} kinds[] = {{"alias.scope", "hetkit.scope"}, {"noalias", HIDDEN_NOALIAS}};

static void copy_list(const struct kc_ir *ir, LLVMValueRef from, const char *from_kind, LLVMValueRef to,
                      const char *to_kind) {
    LLVMValueRef list = kc_get_metadata(ir, from, from_kind);
    if (list)
        kc_set_metadata(ir, to, to_kind, LLVMValueAsMetadata(list));
}

void kc_copy_scopes(const struct kc_ir *ir, LLVMValueRef from, LLVMValueRef to) {
    for (size_t i = 0; i < HK_COUNT(kinds); i++)
        copy_list(ir, from, kinds[i].real, to, kinds[i].hidden);
}

void kc_mark_outside_objects(const struct kc_ir *ir, LLVMValueRef access) {
    if (!LLVMGetNamedMetadataNumOperands(ir->module, ALL_SCOPES))
        return;
    LLVMValueRef list;
    LLVMGetNamedMetadataOperands(ir->module, ALL_SCOPES, &list);
    kc_set_metadata(ir, access, HIDDEN_NOALIAS, LLVMValueAsMetadata(list));
}

void kc_reveal_scopes(const struct kc_ir *ir) {
    KC_EACH_INSTRUCTION (instr, LLVMGetNamedFunction(ir->module, KC_ENTRY_SYMBOL))
        for (size_t i = 0; kc_access_pointer(instr) && i < HK_COUNT(kinds); i++)
            copy_list(ir, instr, kinds[i].hidden, instr, kinds[i].real);
}

static unsigned read_scopes(const struct kc_ir *ir, LLVMValueRef access, const char *kind, LLVMValueRef *scopes) {
    LLVMValueRef list = kc_get_metadata(ir, access, kind);
    unsigned count = list ? LLVMGetMDNodeNumOperands(list) : 0;
    if (!count || count > MAX_SCOPES)
        return 0;
    LLVMGetMDNodeOperands(list, scopes);
    return count;
}

bool kc_are_disjoint(const struct kc_ir *ir, LLVMValueRef a, LLVMValueRef b) {
    LLVMValueRef own[MAX_SCOPES];
    LLVMValueRef apart[MAX_SCOPES];
    unsigned own_count = read_scopes(ir, a, "alias.scope", own);
    unsigned apart_count = read_scopes(ir, b, "noalias", apart);
    unsigned matches = 0;
    for (unsigned i = 0; i < own_count; i++)
        for (unsigned j = 0; j < apart_count; j++)
            matches += own[i] == apart[j];
    return own_count && matches == own_count;
}
