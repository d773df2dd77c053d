/* Build tool: cuts the compiled library into one module for each function, and prints the C source of archive.h.
 * Linking one small module is far quicker than reading a function lazily out of a large one.
 *
 * Usage: pack FILE.bc... */
#include "compiler/builtins/signature.h"
#include "compiler/spir.h"

#include <err.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BITCODE_ALIGNMENT = 4 };

struct member {
    char key[KC_MAX_BUILTIN_KEY];
    LLVMMemoryBufferRef bitcode;
};

struct archive {
    struct member *members;
    size_t count;
};

static const char *name_of(LLVMValueRef value) {
    size_t length;
    return LLVMGetValueName2(value, &length);
}

static bool is_exported(LLVMValueRef function) {
    return !LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage;
}

static unsigned attribute_kind(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

static void use_c_convention(LLVMValueRef function) {
    LLVMSetFunctionCallConv(function, LLVMCCallConv);
    KC_EACH_USE (use, function) {
        if (LLVMIsACallInst(LLVMGetUser(use)))
            LLVMSetInstructionCallConv(LLVMGetUser(use), LLVMCCallConv);
    }
}

/* Only one work-item need have set what is broadcast. LLVM would take the path on which the others pass it unset for
 * unreachable. */
static void allow_unset_arguments(LLVMValueRef function) {
    unsigned kind = attribute_kind("noundef");
    for (unsigned param = 1; param <= LLVMCountParams(function); param++) {
        LLVMRemoveEnumAttributeAtIndex(function, param, kind);
        KC_EACH_USE (use, function) {
            if (LLVMIsACallInst(LLVMGetUser(use)))
                LLVMRemoveCallSiteEnumAttribute(LLVMGetUser(use), param, kind);
        }
    }
}

static void prepare_function(LLVMValueRef function) {
    use_c_convention(function);
    allow_unset_arguments(function);
    if (LLVMIsDeclaration(function)) {
        if (kc_starts_with(name_of(function), "_Z")) {
            char name[KC_MAX_BUILTIN_KEY];
            snprintf(name, sizeof name, KC_LIBRARY_PREFIX "%s", name_of(function));
            LLVMSetValueName2(function, name, strlen(name));
        }
    } else if (!LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind("noinline"))) {
        LLVMAttributeRef always =
            LLVMCreateEnumAttribute(LLVMGetValueContext(function), attribute_kind("alwaysinline"), 0);
        LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, always);
    }
}

static LLVMMemoryBufferRef extract(LLVMValueRef original, const char *key) {
    LLVMModuleRef module = LLVMCloneModule(LLVMGetGlobalParent(original));
    LLVMValueRef kept = LLVMGetNamedFunction(module, name_of(original));
    LLVMSetValueName2(kept, key, strlen(key));
    KC_EACH_FUNCTION (function, module) {
        if (function != kept && is_exported(function))
            LLVMSetLinkage(function, LLVMInternalLinkage);
    }
    KC_EACH_VARIABLE (variable, module) {
        if (!LLVMIsDeclaration(variable))
            LLVMSetLinkage(variable, LLVMInternalLinkage);
    }
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module, "globaldce", NULL, options);
    if (error)
        errx(EXIT_FAILURE, "%s: %s", key, LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    LLVMDisposeModule(module);
    return bitcode;
}

static void add_function(struct archive *archive, LLVMValueRef function, const char *path) {
    struct kc_signature signature;
    if (!kc_signature_read(function, &signature))
        errx(EXIT_FAILURE, "%s: %s must be static, or have the parameters of a built-in", path, name_of(function));
    struct member *members = reallocarray(archive->members, archive->count + 1, sizeof *members);
    if (!members)
        err(EXIT_FAILURE, "%s", path);
    archive->members = members;
    struct member *member = &members[archive->count++];
    kc_signature_key(&signature, member->key);
    member->bitcode = extract(function, member->key);
}

static void add_file(struct archive *archive, const char *path) {
    LLVMMemoryBufferRef contents;
    char *message;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &contents, &message))
        errx(EXIT_FAILURE, "%s: %s", path, message);
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module;
    if (LLVMParseBitcodeInContext2(context, contents, &module))
        errx(EXIT_FAILURE, "%s is not bitcode", path);
    LLVMSetTarget(module, "");
    LLVMSetSourceFileName(module, "", 0);
    KC_EACH_FUNCTION (function, module)
        prepare_function(function);
    KC_EACH_FUNCTION (function, module) {
        if (is_exported(function))
            add_function(archive, function, path);
    }
    LLVMContextDispose(context);
    LLVMDisposeMemoryBuffer(contents);
}

static int compare_members(const void *left, const void *right) {
    return strcmp(((const struct member *)left)->key, ((const struct member *)right)->key);
}

static size_t padded(size_t size) {
    return (size + BITCODE_ALIGNMENT - 1) / BITCODE_ALIGNMENT * BITCODE_ALIGNMENT;
}

static void print_bytes(const char *bytes, size_t size) {
    putchar('"');
    for (size_t i = 0; i < padded(size); i++)
        printf("\\%o", i < size ? (unsigned char)bytes[i] : 0);
    puts("\"");
}

/* The keys come first and together, so that a search touches few pages. */
static void print_archive(const struct archive *archive) {
    const struct member *end = archive->members + archive->count;
    puts("#include \"compiler/builtins/archive.h\"");
    printf("alignas(%d) const char kc_archive_bytes[] =\n", BITCODE_ALIGNMENT);
    size_t bitcode = 0;
    for (const struct member *member = archive->members; member < end; member++) {
        print_bytes(member->key, strlen(member->key) + 1);
        bitcode += padded(strlen(member->key) + 1);
    }
    for (const struct member *member = archive->members; member < end; member++)
        print_bytes(LLVMGetBufferStart(member->bitcode), LLVMGetBufferSize(member->bitcode));
    puts(";\nconst struct kc_archive_member kc_archive_members[] = {");
    size_t key = 0;
    for (const struct member *member = archive->members; member < end; member++) {
        size_t size = LLVMGetBufferSize(member->bitcode);
        printf("{%zu, %zu, %zu}, /* %s */\n", key, bitcode, size, member->key);
        key += padded(strlen(member->key) + 1);
        bitcode += padded(size);
    }
    printf("};\nconst size_t kc_archive_member_count = %zu;\n", archive->count);
}

int main(int argc, char **argv) {
    struct archive archive = {0};
    for (int i = 1; i < argc; i++)
        add_file(&archive, argv[i]);
    if (!archive.members)
        errx(EXIT_FAILURE, "the library has no functions");
    qsort(archive.members, archive.count, sizeof *archive.members, compare_members);
    for (size_t i = 1; i < archive.count; i++) {
        if (compare_members(&archive.members[i - 1], &archive.members[i]) == 0)
            errx(EXIT_FAILURE, "%s is defined twice", archive.members[i].key);
    }
    print_archive(&archive);
    for (size_t i = 0; i < archive.count; i++)
        LLVMDisposeMemoryBuffer(archive.members[i].bitcode);
    free(archive.members);
    if (fflush(stdout) != 0 || ferror(stdout))
        err(EXIT_FAILURE, "cannot write the archive");
    return EXIT_SUCCESS;
}
