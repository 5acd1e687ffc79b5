#include "toolchain/float_freedom.h"

#include <map>
#include <set>

#include "case/source_kind.h"
#include "toolchain/bitcode.h"
#include "toolchain/ir_text.h"

namespace lanediff {
namespace {

using text::is_any;

bool is_approximate_intrinsic(std::string_view word) {
  if (!word.starts_with("@llvm.")) return false;
  const std::string_view name = text::after(word, word.starts_with("@llvm.amdgcn.") ? "amdgcn." : "llvm.");
  return is_any(
      text::until(name, "."),
      {"fmuladd", "sqrt", "rcp",  "rsq",  "fdiv", "sin",  "cos",   "tan", "sincos", "asin",  "acos", "atan",
       "atan2",   "sinh", "cosh", "tanh", "exp",  "exp2", "exp10", "log", "log2",   "log10", "pow",  "powi"});
}

bool code_allows_variation(std::string_view code) {
  const auto allows = [](std::string_view word) {
    return is_any(word,
                  {"fast", "contract", "reassoc", "arcp", "afn", "nnan", "ninf", "nsz", "frem", "!fpmath"}) ||
           is_approximate_intrinsic(word);
  };
  // Releases expand a division of halves in different ways, none of them exact.
  const auto divides_halves = [](std::string_view line) {
    return text::contains(line, " fdiv ") && text::contains_any(line, {" half ", " half>"});
  };
  return std::ranges::any_of(text::split(code, " \t\n,()"), allows) ||
         std::ranges::any_of(text::lines(code), divides_halves);
}

bool attributes_allow_variation(std::string_view ir) {
  return text::contains_any(ir, {R"(-fp-math"="true")", R"("less-precise-fpmad"="true")"});
}

// A function, a variable or an attribute group.
struct Definition {
  std::string_view ir;
  // The same stretch, without comments and strings.
  std::string_view code;
};

// The globals and attribute groups named in a definition, starting with its own: @f, @"a b", #0.
std::vector<std::string> names_in(const Definition& definition) {
  std::vector<std::string> names;
  const std::string_view code = definition.code;
  for (size_t at = code.find_first_of("@#"); at != text::kNowhere; at = code.find_first_of("@#", at + 1)) {
    const std::string_view rest = definition.ir.substr(at + 1);
    const std::string_view name =
        rest.starts_with('"') ? text::until(rest.substr(1), "\"") : text::until(rest, " \t\n,()[]{}<>=;");
    names.push_back(code[at] + std::string(name));
  }
  return names;
}

std::map<std::string, Definition> definitions_in(std::string_view ir, std::string_view code) {
  std::vector<size_t> starts;
  for (const std::string_view line : text::lines(code)) {
    if (text::starts_with_any(text::trimmed(line), {"define ", "declare ", "attributes ", "@", "!"})) {
      starts.push_back(line.data() - code.data());
    }
  }
  starts.push_back(code.size());
  std::map<std::string, Definition> definitions;
  for (size_t i = 0; i + 1 < starts.size(); ++i) {
    const size_t size = starts[i + 1] - starts[i];
    const Definition definition{ir.substr(starts[i], size), code.substr(starts[i], size)};
    if (text::trimmed(definition.code).starts_with('!')) continue;
    if (const std::vector<std::string> names = names_in(definition); !names.empty()) {
      definitions.emplace(names.front(), definition);
    }
  }
  return definitions;
}

bool flags_allow_variation(const Flags& flags) {
  const auto loosens_backend = [](const std::string& flag) {
    const bool is_off = flag.ends_with("=0") || flag.ends_with("=false");
    return flag == "-fp-contract=fast" ||
           (flag.starts_with("-enable-") && text::contains(flag, "-fp-math") && !is_off);
  };
  return std::ranges::any_of(flags.backend, loosens_backend) || flags.level == "fast" ||
         flags.front_end_value("-ffp-contract=").value_or("").starts_with("fast") ||
         flags.has_front_end_flag({"-ffast-math", "-funsafe-math-optimizations", "-fassociative-math",
                                   "-freciprocal-math", "-fapprox-func", "-ffinite-math-only",
                                   "-fno-signed-zeros", "-ffp-model=fast", "-ffp-model=aggressive",
                                   "-fgpu-approx-transcendentals",
                                   "-fno-hip-fp32-correctly-rounded-divide-sqrt", "-cl-fast-relaxed-math",
                                   "-cl-unsafe-math-optimizations", "-cl-mad-enable", "-cl-finite-math-only",
                                   "-cl-no-signed-zeros"});
}

}  // namespace

bool ir_floats_may_vary(std::string_view ir, const std::string& kernel) {
  const std::string code = without_comments_and_strings(ir);
  const std::map<std::string, Definition> definitions = definitions_in(ir, code);
  if (!definitions.contains("@" + kernel))
    return code_allows_variation(code) || attributes_allow_variation(ir);

  std::vector<std::string> pending = {"@" + kernel};
  std::set<std::string> seen;
  while (!pending.empty()) {
    const auto found = definitions.find(pending.back());
    pending.pop_back();
    if (found == definitions.end() || !seen.insert(found->first).second) continue;
    const Definition& definition = found->second;
    if (code_allows_variation(definition.code) || attributes_allow_variation(definition.ir)) return true;
    text::append(pending, names_in(definition));
  }
  return false;
}

bool source_floats_may_vary(const fs::path& source, const Flags& flags, const std::optional<fs::path>& ir,
                            const std::string& kernel) {
  switch (source_kind(source).value_or(SourceKind::CodeObject)) {
    case SourceKind::Assembly:
    case SourceKind::CodeObject: return false;
    case SourceKind::Glsl:
    case SourceKind::Spirv: return true;
    case SourceKind::Hip:
    case SourceKind::OpenCl:
      return flags.front_end_value("-ffp-contract=") != "off" || flags_allow_variation(flags) ||
             (ir && ir_floats_may_vary(read_file(*ir), kernel));
    case SourceKind::MachineIr:
      // Its instructions are outside the functions' IR.
      return flags_allow_variation(flags) || ir_floats_may_vary(read_ir_text(source), "");
    case SourceKind::TextIr:
    case SourceKind::Bitcode:
      return flags_allow_variation(flags) || ir_floats_may_vary(read_ir_text(ir.value_or(source)), kernel);
  }
  return true;
}

}  // namespace lanediff
