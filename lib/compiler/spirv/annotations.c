/* What comes before a module's types: its modes, names and decorations. */
#include "compiler/spirv/reader.h"

#include "compiler/builtins/signature.h"

static LLVMValueRef read_memory_model(struct spv_reader *r) {
    if (spv_word(r, 1) != SpvMemoryModelOpenCL)
        spv_fail(r, "the memory model is not OpenCL's, so this is a shader and no kernel");
    if (spv_word(r, 0) != SpvAddressingModelPhysical64)
        spv_fail(r, "the addressing model is not Physical64: compile for spirv64");
    r->has_memory_model = true;
    return NULL;
}

static LLVMValueRef read_import(struct spv_reader *r) {
    const char *set = spv_text(r, &(unsigned){0});
    if (strcmp(set, "OpenCL.std") == 0)
        spv_define(r, SPV_OPENCL_STD);
    else if (kc_starts_with(set, "NonSemantic.") || strstr(set, "DebugInfo") || strcmp(set, "SPIRV.debug") == 0)
        spv_define(r, SPV_NON_SEMANTIC);
    else
        spv_fail(r, "the instruction set '%s' is not supported", set);
    return NULL;
}

static LLVMValueRef read_name(struct spv_reader *r) {
    spv_id(r, spv_word(r, 0))->name = spv_text(r, &(unsigned){1});
    return NULL;
}

static LLVMValueRef read_string(struct spv_reader *r) {
    const char *text = spv_text(r, &(unsigned){0});
    spv_define(r, SPV_STRING)->name = text;
    spv_note_arguments(r, text);
    return NULL;
}

static void decorate(struct spv_reader *r, unsigned operand, const struct spv_decorations *added) {
    struct spv_id *target = spv_id(r, spv_word(r, operand));
    if (!target->decorations)
        target->decorations = KC_NEW(r->job, struct spv_decorations, 1);
    struct spv_decorations *own = target->decorations;
    uint32_t attributes = own->operands[SPV_FuncParamAttr] | added->operands[SPV_FuncParamAttr];
    for (int i = 0; i < SPV_DECORATION_COUNT; i++)
        if (added->present >> i & 1)
            own->operands[i] = added->operands[i];
    own->present |= added->present;
    own->operands[SPV_FuncParamAttr] = attributes;
    if (added->linkage_name)
        own->linkage_name = added->linkage_name;
}

static uint32_t read_decoration_operand(struct spv_reader *r, enum spv_decoration decoration, const char **name) {
    unsigned operand = 2;
    switch (decoration) {
    case SPV_LinkageAttributes:
        *name = spv_text(r, &operand);
        if (spv_word(r, operand) > SpvLinkageTypeLinkOnceODR)
            spv_fail(r, "the type of linkage %u is not supported", spv_word(r, operand));
        return spv_word(r, operand);
    case SPV_Alignment:
        return spv_alignment(r, spv_word(r, operand));
    case SPV_FuncParamAttr:
        return spv_word(r, operand) <= SpvFunctionParameterAttributeNoReadWrite ? 1U << spv_word(r, operand) : 0;
    case SPV_AlignmentId:
    case SPV_BuiltIn:
    case SPV_FPFastMathMode:
    case SPV_FPRoundingMode:
    case SPV_SpecId:
        return spv_word(r, operand);
    default:
        return 0;
    }
}

/* The other decorations are hints, or mean nothing in a kernel. */
static LLVMValueRef read_decoration(struct spv_reader *r) {
#define SPECIFIED_NUMBER(name) SpvDecoration##name,
    static const SpvDecoration numbers[] = {SPV_DECORATIONS(SPECIFIED_NUMBER)};
    struct spv_decorations added = {};
    for (int i = 0; i < SPV_DECORATION_COUNT; i++) {
        if (numbers[i] == spv_word(r, 1)) {
            added.present = 1U << i;
            added.operands[i] = read_decoration_operand(r, i, &added.linkage_name);
            decorate(r, 0, &added);
        }
    }
    return NULL;
}

static LLVMValueRef read_group(struct spv_reader *r) {
    spv_define(r, SPV_GROUP);
    return NULL;
}

static LLVMValueRef read_group_decoration(struct spv_reader *r) {
    const struct spv_id *group = spv_operand(r, 0, SPV_GROUP);
    for (unsigned i = 1; group->decorations && i < r->count; i++)
        decorate(r, i, group->decorations);
    return NULL;
}

unsigned spv_declared_alignment(struct spv_reader *r, const struct spv_id *pointer) {
    if (!spv_has(pointer, SPV_AlignmentId))
        return spv_decoration(pointer, SPV_Alignment);
    const struct spv_id *constant = spv_id(r, spv_decoration(pointer, SPV_AlignmentId));
    if (!LLVMIsAConstantInt(constant->value))
        spv_fail(r, "its alignment, %%%u, is not an integer constant defined before it", constant->number);
    return spv_alignment(r, LLVMConstIntGetZExtValue(constant->value));
}

/* A name that is not linked serves only messages. Its id keeps it apart from every other, and from LLVM's own. */
static const char *internal_name(struct spv_reader *r) {
    const char *name = r->result->name;
    return kc_format(r->job, "%.200s%%%u", name && !kc_starts_with(name, "llvm.") ? name : "", r->result->number);
}

/* spirv-link leaves one import for each of its inputs that has it. */
static LLVMValueRef find_same_import(struct spv_reader *r, LLVMValueRef global, const char *name) {
    LLVMValueRef earlier = (LLVMIsAFunction(global) ? LLVMGetNamedFunction : LLVMGetNamedGlobal)(r->module, name);
    bool is_same = earlier && LLVMIsDeclaration(earlier) && LLVMTypeOf(earlier) == LLVMTypeOf(global) &&
                   LLVMGlobalGetValueType(earlier) == LLVMGlobalGetValueType(global);
    return is_same ? earlier : NULL;
}

LLVMValueRef spv_apply_linkage(struct spv_reader *r, LLVMValueRef global) {
    static const LLVMLinkage linkages[] = {
        [SpvLinkageTypeExport] = LLVMExternalLinkage,
        [SpvLinkageTypeImport] = LLVMExternalLinkage,
        [SpvLinkageTypeLinkOnceODR] = LLVMWeakODRLinkage,
    };
    bool is_linked = spv_has(r->result, SPV_LinkageAttributes);
    SpvLinkageType type = spv_decoration(r->result, SPV_LinkageAttributes);
    const char *name = is_linked ? r->result->decorations->linkage_name : internal_name(r);
    LLVMValueRef earlier = spv_is_imported(r->result) ? find_same_import(r, global, name) : NULL;
    if (earlier) {
        (LLVMIsAFunction(global) ? LLVMDeleteFunction : LLVMDeleteGlobal)(global);
        return earlier;
    }
    spv_name_global(r, global, name);
    LLVMSetLinkage(global, is_linked ? linkages[type] : LLVMInternalLinkage);
    return global;
}

void spv_name_global(struct spv_reader *r, LLVMValueRef global, const char *name) {
    if (!*name || kc_starts_with(name, "llvm.") || kc_starts_with(name, KC_LIBRARY_PREFIX))
        spv_fail(r, "the name '%s' is reserved", name);
    LLVMSetValueName2(global, name, strlen(name));
    if (strcmp(kc_spir_symbol(global), name) != 0)
        spv_fail(r, "the name '%s' is taken", name);
}

/* A module is judged by the instructions that it uses, not by the capabilities and extensions that it declares. */
const struct spv_row spv_annotation_rows[] = {
    {SpvOpNop, spv_ignore, .place = SPV_ANYWHERE},
    {SpvOpCapability, spv_ignore, .place = SPV_IN_MODULE},
    {SpvOpExtension, spv_ignore, .place = SPV_IN_MODULE},
    {SpvOpExtInstImport, read_import, .place = SPV_IN_MODULE},
    {SpvOpMemoryModel, read_memory_model, .place = SPV_IN_MODULE},
    {SpvOpSource, spv_ignore, .place = SPV_IN_MODULE},
    {SpvOpSourceContinued, spv_ignore, .place = SPV_IN_MODULE},
    {SpvOpSourceExtension, spv_ignore, .place = SPV_IN_MODULE},
    {SpvOpModuleProcessed, spv_ignore, .place = SPV_IN_MODULE},
    {SpvOpString, read_string, .place = SPV_IN_MODULE},
    {SpvOpName, read_name, .place = SPV_IN_MODULE},
    {SpvOpMemberName, spv_ignore, .place = SPV_IN_MODULE},
    {SpvOpDecorate, read_decoration, .place = SPV_IN_MODULE},
    {SpvOpDecorateId, read_decoration, .place = SPV_IN_MODULE},
    {SpvOpDecorateString, spv_ignore, .place = SPV_IN_MODULE},
    {SpvOpMemberDecorate, spv_ignore, .place = SPV_IN_MODULE},
    {SpvOpMemberDecorateString, spv_ignore, .place = SPV_IN_MODULE},
    {SpvOpDecorationGroup, read_group, .place = SPV_IN_MODULE},
    {SpvOpGroupDecorate, read_group_decoration, .place = SPV_IN_MODULE},
    {SpvOpGroupMemberDecorate, spv_ignore, .place = SPV_IN_MODULE},
    {SpvOpAliasDomainDeclINTEL, spv_ignore, .place = SPV_ANYWHERE},
    {SpvOpAliasScopeDeclINTEL, spv_ignore, .place = SPV_ANYWHERE},
    {SpvOpAliasScopeListDeclINTEL, spv_ignore, .place = SPV_ANYWHERE},
    {0},
};
