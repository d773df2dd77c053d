#include "compiler/clang.h"

#include "compiler/bounds.h"

#include <clang/AST/Attr.h>
#include <clang/AST/Decl.h>
#include <clang/AST/DeclGroup.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Lookup.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace {

using namespace clang;
namespace vfs = llvm::vfs;

/* The real file system, which reports all that a build learns from it. */
class RecordedDisk : public vfs::ProxyFileSystem {
  public:
    explicit RecordedDisk(const kc_clang_call &call) : ProxyFileSystem(vfs::getRealFileSystem()), call(call) {
    }

    llvm::ErrorOr<vfs::Status> status(const Twine &path) override {
        auto status = ProxyFileSystem::status(path);
        if (!status)
            call.depend(call.user, path.str().c_str(), nullptr, 0);
        return status;
    }

    /* Reads the file once and serves that copy, so that the recorded text is the compiled text. */
    llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override {
        auto found = status(path);
        if (!found)
            return found.getError();
        if (!found->isRegularFile())
            return make_error_code(found->isDirectory() ? std::errc::is_a_directory : std::errc::not_supported);
        if (found->getSize() > KC_MAX_FILE_BYTES)
            return make_error_code(std::errc::file_too_large);
        auto text = getUnderlyingFS().getBufferForFile(path, -1, true, /*IsVolatile=*/true);
        if (!text)
            return text.getError();
        call.depend(call.user, path.str().c_str(), (*text)->getBufferStart(), (*text)->getBufferSize());
        return std::make_unique<Copy>(*found, std::move(*text));
    }

    /* Only anchors the relative paths of files in memory, so it need not be the real one, which may be gone. */
    llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override {
        return "/.hetkit/working/directory";
    }

  private:
    class Copy : public vfs::File {
      public:
        Copy(const vfs::Status &status, std::unique_ptr<llvm::MemoryBuffer> text)
            : found(vfs::Status::copyWithNewSize(status, text->getBufferSize())), text(std::move(text)) {
        }
        llvm::ErrorOr<vfs::Status> status() override {
            return found;
        }
        llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const Twine &name, int64_t, bool, bool) override {
            return llvm::MemoryBuffer::getMemBufferCopy(text->getBuffer(), name);
        }
        std::error_code close() override {
            return {};
        }

      private:
        vfs::Status found;
        std::unique_ptr<llvm::MemoryBuffer> text;
    };

    const kc_clang_call &call;
};

IntrusiveRefCntPtr<vfs::FileSystem> make_file_system(const kc_clang_call &call) {
    auto layers = llvm::makeIntrusiveRefCnt<vfs::OverlayFileSystem>(llvm::makeIntrusiveRefCnt<RecordedDisk>(call));
    auto memory = llvm::makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
    layers->pushOverlay(memory);
    for (const kc_clang_file &file : ArrayRef(call.files, call.file_count))
        memory->addFile(file.path, 0, llvm::MemoryBuffer::getMemBuffer(StringRef(file.text, file.size), file.path));
    return layers;
}

class ClockWatch : public PPCallbacks {
  public:
    explicit ClockWatch(bool &used) : used(used) {
    }
    void MacroExpands(const Token &name, const MacroDefinition &macro, SourceRange, const MacroArgs *) override {
        if (macro.getMacroInfo()->isBuiltinMacro())
            used |= llvm::is_contained({"__DATE__", "__TIME__", "__TIMESTAMP__"}, name.getIdentifierInfo()->getName());
    }

  private:
    bool &used;
};

/* Clang warns of a pragma for an extension that it does not know, or knows only in later versions of the language.
 * Those of the device are macros. */
class ExtensionPragmas : public PPCallbacks {
  public:
    explicit ExtensionPragmas(DiagnosticsEngine &diagnostics) : diagnostics(diagnostics) {
    }
    void PragmaOpenCLExtension(SourceLocation start, const IdentifierInfo *name, SourceLocation end,
                               unsigned) override {
        if (!name->hasMacroDefinition())
            return;
        diagnostics.pushMappings(start);
        diagnostics.setSeverity(diag::warn_pragma_unknown_extension, diag::Severity::Ignored, start);
        diagnostics.setSeverity(diag::warn_pragma_unsupported_extension, diag::Severity::Ignored, start);
        diagnostics.popMappings(end);
    }

  private:
    DiagnosticsEngine &diagnostics;
};

/* Sees every token and expansion, and ends the input where going on would exhaust the stack or the memory. */
class SizeGuard : public PPCallbacks {
  public:
    explicit SizeGuard(DiagnosticsEngine &diagnostics)
        : diagnostics(diagnostics), stack_base(static_cast<char *>(__builtin_frame_address(0))) {
    }

    /* Macros that expand to nothing yield no token to end the input with, until they are no longer macros. */
    void MacroExpands(const Token &name, const MacroDefinition &, SourceRange, const MacroArgs *) override {
        if (!stopped && ++expansions > KC_MAX_MACRO_EXPANSIONS)
            stop(name, "the program expands more than " + Twine(KC_MAX_MACRO_EXPANSIONS) + " macros");
        if (stopped)
            name.getIdentifierInfo()->setHasMacroDefinition(false);
    }

    void see(const Token &token) {
        if (!stopped)
            check(token);
        if (stopped && token.isNot(tok::eod)) {
            auto &end = const_cast<Token &>(token);
            end.setKind(tok::eof);
            end.setIdentifierInfo(nullptr);
        }
    }

  private:
    void check(const Token &token) {
        count_operator(token);
        if (++tokens > KC_MAX_TOKENS)
            stop(token, "the program expands to more than " + Twine(KC_MAX_TOKENS) + " tokens");
        else if (operators > KC_MAX_STATEMENT_OPERATORS)
            stop(token, "a statement has more than " + Twine(KC_MAX_STATEMENT_OPERATORS) + " operators");
        else if (stack_base - static_cast<char *>(__builtin_frame_address(0)) > KC_MAX_PARSER_STACK_BYTES)
            stop(token, "the program is nested too deeply");
    }

    void count_operator(const Token &token) {
        if (token.is(tok::semi))
            in_initializer = false;
        else if (token.is(tok::l_brace) && previous == tok::equal)
            in_initializer = true;
        if (token.isOneOf(tok::semi, tok::eod) || (token.is(tok::comma) && in_initializer))
            operators = 0;
        else if (tok::getPunctuatorSpelling(token.getKind()) && !token.isOneOf(tok::l_paren, tok::r_paren))
            operators++;
        previous = token.getKind();
    }

    void stop(const Token &token, const Twine &why) {
        diagnostics.Report(token.getLocation(), diagnostics.getCustomDiagID(DiagnosticsEngine::Fatal, "%0"))
            << why.str();
        stopped = true;
    }

    DiagnosticsEngine &diagnostics;
    char *stack_base;
    unsigned tokens = 0;
    unsigned expansions = 0;
    unsigned operators = 0;
    tok::TokenKind previous = tok::unknown;
    bool in_initializer = false;
    bool stopped = false;
};

/* Clang keeps the body of a C99 inline function only if it may be inlined, and a kernel has no other to call. */
class KeepInlineBodies : public ASTConsumer {
  public:
    bool HandleTopLevelDecl(DeclGroupRef group) override {
        for (Decl *declaration : group)
            declaration->dropAttr<NoInlineAttr>();
        return true;
    }
};

/* Left to itself, Clang declares all overloads of a built-in anew each time it meets the name, which takes most of the
 * time and memory of a large program. This has it declare them once. */
class Builtins : public ExternalSemaSource {
  public:
    explicit Builtins(LangOptions &options) : options(options) {
    }

    /* Only asked about names that the program has not declared. It may declare any, and so hide the built-in. */
    bool LookupUnqualified(LookupResult &result, Scope *) override {
        const IdentifierInfo *name = result.getLookupName().getAsIdentifierInfo();
        if (!name || result.isForRedeclaration() || result.getLookupKind() != Sema::LookupOrdinaryName)
            return false;
        auto [entry, is_new] = overloads.try_emplace(name);
        if (is_new) {
            options.DeclareOpenCLBuiltins = true;
            result.getSema().LookupBuiltin(result);
            options.DeclareOpenCLBuiltins = false;
            entry->second.assign(result.begin(), result.end());
            return !result.empty();
        }
        for (NamedDecl *overload : entry->second)
            result.addDecl(overload);
        result.resolveKind();
        return !result.empty();
    }

  private:
    LangOptions &options;
    llvm::DenseMap<const IdentifierInfo *, std::vector<NamedDecl *>> overloads;
};

/* Unlike EmitLLVMOnlyAction, this neither sets up nor links in Clang's pass pipelines. */
class EmitIr : public ASTFrontendAction {
  public:
    EmitIr(kc_clang_call &call, llvm::LLVMContext &context) : call(call), context(context) {
    }
    LLVMModuleRef release_module() {
        return wrap(module.release());
    }

  protected:
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
        Preprocessor &preprocessor = compiler.getPreprocessor();
        preprocessor.addPPCallbacks(std::make_unique<ClockWatch>(call.used_clock));
        preprocessor.addPPCallbacks(std::make_unique<ExtensionPragmas>(compiler.getDiagnostics()));
        auto guard = std::make_unique<SizeGuard>(compiler.getDiagnostics());
        preprocessor.setTokenWatcher([guard = guard.get()](const Token &token) { guard->see(token); });
        preprocessor.addPPCallbacks(std::move(guard));
        preprocessor.setPreprocessToken(true);
        auto owned_generator = CreateLLVMCodeGen(compiler, "program", context);
        generator = owned_generator.get();
        std::vector<std::unique_ptr<ASTConsumer>> consumers;
        consumers.push_back(std::make_unique<KeepInlineBodies>());
        consumers.push_back(std::move(owned_generator));
        return std::make_unique<MultiplexConsumer>(std::move(consumers));
    }
    void ExecuteAction() override {
        CompilerInstance &compiler = getCompilerInstance();
        compiler.createSema(TU_Complete, nullptr);
        compiler.getSema().addExternalSource(llvm::makeIntrusiveRefCnt<Builtins>(compiler.getLangOpts()));
        ASTFrontendAction::ExecuteAction();
    }
    void EndSourceFileAction() override {
        module = generator->ReleaseModule();
    }

  private:
    kc_clang_call &call;
    llvm::LLVMContext &context;
    CodeGenerator *generator = nullptr;
    std::unique_ptr<llvm::Module> module;
};

LLVMModuleRef compile(kc_clang_call &call, llvm::LLVMContext &context, raw_ostream &log) {
    auto invocation = std::make_shared<CompilerInvocation>();
    DiagnosticOptions plain;
    DiagnosticsEngine argument_errors(DiagnosticIDs::create(), plain, new TextDiagnosticPrinter(log, plain));
    if (!CompilerInvocation::CreateFromArgs(*invocation, ArrayRef(call.arguments, call.argument_count),
                                            argument_errors))
        return nullptr;
    CompilerInstance compiler(invocation);
    compiler.setVirtualFileSystem(make_file_system(call));
    compiler.createDiagnostics(new TextDiagnosticPrinter(log, compiler.getDiagnosticOpts()));
    /* Not ExecuteAction, which prints to stderr and, taking the stack for 8 MiB, moves deep work to other threads. */
    EmitIr action(call, context);
    if (!compiler.createTarget() || !action.BeginSourceFile(compiler, compiler.getFrontendOpts().Inputs[0]))
        return nullptr;
    llvm::consumeError(action.Execute());
    action.EndSourceFile();
    return compiler.getDiagnostics().hasErrorOccurred() ? nullptr : action.release_module();
}

} // namespace

LLVMModuleRef kc_clang_compile(kc_clang_call *call, LLVMContextRef context) {
    std::string text;
    llvm::raw_string_ostream log(text);
    LLVMModuleRef module = compile(*call, *llvm::unwrap(context), log);
    call->log(call->user, text.data(), text.size());
    return module;
}

void kc_clang_link(const LLVMModuleRef *modules, size_t count) {
    llvm::Linker linker(*llvm::unwrap(modules[0]));
    for (size_t i = 1; i < count; i++)
        if (linker.linkInModule(std::unique_ptr<llvm::Module>(llvm::unwrap(modules[i]))))
            return;
}

void kc_clang_on_exhaustion(void (*handler)(void *unused, const char *reason, bool wants_crash_report)) {
    llvm::install_bad_alloc_error_handler(handler);
    llvm::install_out_of_memory_new_handler();
}
