#include "reference/decode/ir_file.h"

#include <llvm/AsmParser/AsmParserContext.h>
#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/TypeFinder.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

#include "ir/text/older_spelling.h"
#include "reference/decode/inline_assembly.h"
#include "reference/decode/unknown_syntax.h"
#include "support/error.h"
#include "support/shown_path.h"
#include "support/temporary_name.h"

namespace lanediff::reference {
namespace {

constexpr unsigned kMostAttempts = 64;

// As llc does, whatever the file says.
std::optional<std::string> amdgpu_layout(llvm::StringRef, llvm::StringRef) {
  return llvm::Triple("amdgcn-amd-amdhsa").computeDataLayout();
}

[[noreturn]] void refuse(llvm::StringRef cause) {
  throw Unsupported("the IR interpreter, which is built on LLVM {}, cannot read this: {}", LLVM_VERSION_MAJOR,
                    cause.split('\n').first.str());
}

void remove_opaque_calls(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (call == nullptr) continue;
      const llvm::StringRef callee = call->getCalledOperand()->getName();
      if (!call->isInlineAsm() && callee != "printf" && !callee.starts_with("__ockl_printf")) continue;
      if (!call->use_empty()) call->replaceAllUsesWith(llvm::Constant::getNullValue(call->getType()));
      call->eraseFromParent();
    }
  }
}

// A release may have changed what one takes. It then matters only if a work-item reaches it.
void disown_changed_intrinsics(llvm::Module& module) {
  for (llvm::Function& function : module) {
    llvm::SmallVector<llvm::Type*> overloads;
    if (function.getIntrinsicID() == llvm::Intrinsic::not_intrinsic) continue;
#if LLVM_VERSION_MAJOR >= 23
    const bool fits = llvm::Intrinsic::isSignatureValid(&function, overloads);
#else
    const bool fits = llvm::Intrinsic::getIntrinsicSignature(&function, overloads);
#endif
    if (!fits) function.setName("llvm.changed." + function.getName().drop_front(std::strlen("llvm.")).str());
  }
}

}  // namespace

std::optional<llvm::SMDiagnostic> IrFile::parse(const std::string& text) {
  lines_ = std::make_unique<llvm::AsmParserContext>();
  module_ = std::make_unique<llvm::Module>("ir", context_);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), {});
  sources.setDiagHandler([](const llvm::SMDiagnostic&, void*) {});
  llvm::SMDiagnostic error;
  // Upgrading debug info would end the program for a module that is not valid.
  const bool has_failed =
      llvm::LLParser(text, sources, error, module_.get(), nullptr, context_, nullptr, lines_.get())
          .Run(false, amdgpu_layout);
  return has_failed ? std::optional(error) : std::nullopt;
}

void IrFile::parse_newer(const std::string& text) {
  UnknownSyntax syntax(ir::in_older_spelling(text));
  std::string first_error;
  std::optional<int> error_line;
  for (unsigned attempts = 0; const std::optional<llvm::SMDiagnostic> error = parse(syntax.ir());
       ++attempts) {
    // After a word that was no attribute is gone, the parser complains of the gap.
    const std::string place = name_.empty() ? "" : fmt::format("{}:{}: ", name_, error->getLineNo());
    if (std::exchange(error_line, error->getLineNo()) != error->getLineNo())
      first_error = place + error->getMessage().str();
    const size_t offset = error->getLoc().getPointer() - syntax.ir().data();
    if (attempts == kMostAttempts || offset >= syntax.ir().size() || !syntax.leave_out_at(offset))
      refuse(first_error);
  }
  left_out_ = syntax.left_out();
}

IrFile::IrFile(const fs::path& file, bool skips_opaque_calls)
    : name_(is_temporary(file) ? "" : shown_path(file)), lines_(std::make_unique<llvm::AsmParserContext>()) {
  const std::string content = read_text_file(file);
  const llvm::MemoryBufferRef buffer(content, "ir");
  const auto* start = reinterpret_cast<const unsigned char*>(content.data());
  if (content.size() >= 4 && llvm::isBitcode(start, start + content.size())) {
    auto parsed = llvm::parseBitcodeFile(buffer, context_, llvm::ParserCallbacks(amdgpu_layout));
    if (!parsed) refuse(llvm::toString(parsed.takeError()));
    module_ = std::move(*parsed);
  } else if (parse(content)) {
    parse_newer(content);
  }
  // From LLVM 23 on it may name the processor.
  if (module_->getTargetTriple().str().starts_with("amdgpu"))
    module_->setTargetTriple(llvm::Triple("amdgcn-amd-amdhsa"));
  disown_changed_intrinsics(*module_);
  std::string complaint;
  llvm::raw_string_ostream stream(complaint);
  bool has_bad_debug_info = false;
  if (llvm::verifyModule(*module_, &stream, &has_bad_debug_info)) refuse(complaint);
  lower_inline_assembly(*module_);
  if (skips_opaque_calls) remove_opaque_calls(*module_);

  // LLVM works these out on first use, which two threads must not do at once.
  context_.getMDKindID("nofpclass");
  context_.getMDKindID("nsz");
  llvm::TypeFinder structures;
  structures.run(*module_, false);
  for (llvm::StructType* type : structures) {
    if (type->isSized()) module_->getDataLayout().getStructLayout(type);
  }
  for (const llvm::Function& function : *module_) function.arg_begin();
}

IrFile::~IrFile() = default;

std::string IrFile::describe(const llvm::Instruction& instruction) const {
  constexpr size_t kLongest = 160;
  std::string printed;
  llvm::raw_string_ostream(printed) << instruction;
  const llvm::StringRef text =
      llvm::StringRef(printed).split(", !").first.split('\n').first.trim().take_front(kLongest);
#if LLVM_VERSION_MAJOR >= 23
  const auto line = lines_->getInstructionOrArgumentLocation(&instruction);
#else
  const auto line = lines_->getInstructionLocation(&instruction);
#endif
  std::string place = line && !name_.empty()
                          ? fmt::format("{}:{}", name_, line->Start.Line + 1)
                          : fmt::format("`{}`", instruction.getFunction()->getName().str());
  if (const llvm::DILocation* source = instruction.getDebugLoc(); source != nullptr && source->getLine() != 0)
    place += fmt::format(" ({}:{})",
                         shown_source(fs::path(source->getDirectory().str()) / source->getFilename().str()),
                         source->getLine());
  return fmt::format("{}: `{}`", place, text.str());
}

}  // namespace lanediff::reference
