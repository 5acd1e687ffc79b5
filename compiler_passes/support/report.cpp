#include "compiler_passes/support/report.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>

namespace lanediff::gcn {
namespace {

cl::opt<std::string> report_file("gcn-report", cl::value_desc("file"),
                                 cl::desc("Write how often each gcn pass fired, and the size of the code"));

void write_line(const std::string& start, StringRef text) {
  static std::error_code error;
  static raw_fd_ostream file(report_file, error);
  if (error) reportFatalUsageError(Twine(report_file) + ": " + error.message());
  file << start << ' ';
  printEscapedString(text, file);
  file << '\n';
  file.flush();
}

// One more than the highest in use, since a wave is given all below it too.
unsigned allocated(const Code& code, StringRef class_name) {
  const ArrayRef<MCPhysReg> all = code.register_class(class_name)->getRegisters();
  unsigned count = all.size();
  while (count > 0 && !code.registers.isPhysRegUsed(all[count - 1], true)) --count;
  return count;
}

// Before register allocation, registers are the 32-bit words of all virtual ones.
std::string size_of(const Code& code) {
  unsigned instructions = 0;
  unsigned valu = 0;
  for (const MachineBasicBlock& block : code.function) {
    for (const MachineInstr& instruction : block.instrs()) {
      if (instruction.isMetaInstruction() || instruction.isBundle()) continue;
      ++instructions;
      valu += code.is_valu(instruction);
    }
  }
  unsigned sgprs = 0;
  unsigned vgprs = 0;
  for (unsigned i = 0; i < code.registers.getNumVirtRegs(); ++i) {
    const Register reg = Register::index2VirtReg(i);
    if (code.registers.reg_nodbg_empty(reg)) continue;
    (code.is_vector(reg) ? vgprs : sgprs) += divideCeil(code.bits(reg), 32);
  }
  if (sgprs + vgprs == 0) {
    sgprs = allocated(code, "SGPR_32");
    vgprs = allocated(code, "VGPR_32") + allocated(code, "AGPR_32");
  }
  return fmt::format("{} {} {} {}", instructions, valu, sgprs, vgprs);
}

unsigned report_final_code(const Code& code) {
  if (report_file.empty()) return 0;
  const bool is_entry = !isCallableCC(code.function.getFunction().getCallingConv());
  write_line((is_entry ? "kernel " : "function ") + size_of(code), code.function.getName());
  return 0;
}

const Registration<report_final_code> report({.name = kReportPass,
                                              .after = "branch-relaxation",
                                              .is_bookkeeping = true});

}  // namespace

void run_and_report(StringRef pass, Code code, Rewrite rewrite) {
  if (report_file.empty()) {
    rewrite(code);
    return;
  }
  const std::string before = size_of(code);
  std::vector<std::string> changes;
  code.changes = &changes;
  const unsigned fired = rewrite(code);
  for (const std::string& change : changes) write_line("change", change);
  write_line(fmt::format("pass {} {} {} {}", pass.str(), fired, before, fired == 0 ? before : size_of(code)),
             code.function.getName());
}

}  // namespace lanediff::gcn
