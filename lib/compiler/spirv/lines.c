/* OpLine becomes a line table, as Clang's -gline-tables-only makes. */
#include "compiler/spirv/reader.h"

#include <llvm-c/DebugInfo.h>

static LLVMMetadataRef file_of(struct spv_reader *r, struct spv_id *string) {
    if (!string->file)
        string->file = LLVMDIBuilderCreateFile(r->lines, string->name, strlen(string->name), "", 0);
    return string->file;
}

static void open_lines(struct spv_reader *r, struct spv_id *file) {
    r->lines = LLVMCreateDIBuilder(r->module);
    LLVMDIBuilderCreateCompileUnit(r->lines, LLVMDWARFSourceLanguageOpenCL, file_of(r, file), "", 0, true, "", 0, 0, "",
                                   0, LLVMDWARFEmissionLineTablesOnly, 0, false, false, "", 0, "", 0);
    static const char key[] = "Debug Info Version";
    LLVMAddModuleFlag(r->module, LLVMModuleFlagBehaviorWarning, key, strlen(key),
                      LLVMValueAsMetadata(spv_i32(r, LLVMDebugMetadataVersion())));
}

void spv_close_lines(struct spv_reader *r) {
    if (!r->lines)
        return;
    LLVMDIBuilderFinalize(r->lines);
    LLVMDisposeDIBuilder(r->lines);
    r->lines = NULL;
}

static LLVMMetadataRef add_scope(struct spv_reader *r, LLVMValueRef function, const char *name, LLVMMetadataRef file,
                                 uint32_t line) {
    LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(r->lines, file, NULL, 0, LLVMDIFlagZero);
    LLVMMetadataRef scope = LLVMDIBuilderCreateFunction(r->lines, file, name, strlen(name), "", 0, file, line, type,
                                                        false, true, line, LLVMDIFlagZero, true);
    LLVMSetSubprogram(function, scope);
    return scope;
}

/* A function is taken to start at its first line. One without lines has no table. */
void spv_begin_lines(struct spv_reader *r) {
    struct spv_function *function = r->function;
    const uint32_t *at = function->start;
    while (kc_spirv_opcode(at) != SpvOpLine && kc_spirv_opcode(at) != SpvOpFunctionEnd)
        at = spv_next(r, at);
    if (kc_spirv_opcode(at) != SpvOpLine)
        return;
    spv_decode(r, at);
    struct spv_id *string = spv_operand(r, 0, SPV_STRING);
    function->line = spv_word(r, 1);
    function->scope_file = string;
    if (!r->lines)
        open_lines(r, string);
    const char *name = function->id->name ? function->id->name : kc_spir_symbol(function->ir);
    function->scope = add_scope(r, function->ir, name, file_of(r, string), function->line);
}

static void locate(struct spv_reader *r, uint32_t line, uint32_t column, LLVMMetadataRef scope) {
    LLVMSetCurrentDebugLocation2(
        r->builder, scope ? LLVMDIBuilderCreateDebugLocation(r->job->context, line, column, scope, NULL) : NULL);
}

void spv_locate_kernel(struct spv_reader *r, LLVMValueRef kernel, const char *name, const struct spv_function *body) {
    locate(r, body->line, 0, body->scope ? add_scope(r, kernel, name, body->scope_file->file, body->line) : NULL);
}

/* A call that can be inlined needs a location, if only line 0. */
void spv_forget_line(struct spv_reader *r) {
    locate(r, 0, 0, r->function->scope);
}

static LLVMValueRef read_line(struct spv_reader *r) {
    struct spv_id *string = spv_operand(r, 0, SPV_STRING);
    if (!r->block)
        return NULL;
    LLVMMetadataRef scope = r->function->scope;
    if (string != r->function->scope_file)
        scope = LLVMDIBuilderCreateLexicalBlockFile(r->lines, scope, file_of(r, string), 0);
    locate(r, spv_word(r, 1), spv_word(r, 2), scope);
    return NULL;
}

static LLVMValueRef read_no_line(struct spv_reader *r) {
    if (r->block)
        spv_forget_line(r);
    return NULL;
}

const struct spv_row spv_line_rows[] = {
    {SpvOpLine, read_line, .place = SPV_ANYWHERE},
    {SpvOpNoLine, read_no_line, .place = SPV_ANYWHERE},
    {0},
};
