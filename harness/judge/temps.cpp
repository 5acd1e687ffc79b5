#include "judge/temps.h"

#include "case/case_folder.h"
#include "case/source_kind.h"
#include "judge/disassembly.h"
#include "reports/escape.h"
#include "support/error.h"
#include "toolchain/builds.h"
#include "toolchain/compile.h"
#include "toolchain/digest.h"
#include "toolchain/linker.h"

namespace lanediff {
namespace {

using text::Words;

// Files of one name, and variants of one file, differ in the digest.
std::string folder_name(const CompiledCase& compiled_case) {
  constexpr size_t kLongest = 100;
  const Case& subject = compiled_case.subject();
  const std::string target = compiled_case.request().target.id();
  std::string name = fmt::format("{:.{}}-{}", case_name(subject.file), kLongest, target);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-' && letter != '+'; },
      '_');
  Words whole{fs::absolute(subject.file).lexically_normal(), fs::absolute(subject.source).lexically_normal(),
              subject.variant, target};
  text::append(whole, subject.flags);
  // A shader is built anew for each specialisation.
  if (compiled_case.shader() != nullptr)
    whole.push_back(compiled_case.compiled().back().module.ir.value_or("").filename());
  return fmt::format("{}-{:.8}", name, digest(text::joined(whole, "\n")));
}

std::string listing_of(const LoadedKernel& loaded) {
  const Program program(loaded.code);
  std::string listing;
  for (const Symbol& function : loaded.code->functions()) {
    const Kernel* kernel = loaded.code->kernel(function.name);
    const Decoder decoder(loaded.code->target(), (kernel != nullptr ? kernel : loaded.kernel)->wave_size);
    listing += function.name + ":\n";
    for (const Instruction& instruction : disassemble(program, function, decoder))
      listing += fmt::format("  {:<60} ; +{:#x}\n", instruction.text, instruction.address - function.address);
  }
  return listing;
}

// One build's folder.
class TempsWriter {
 public:
  TempsWriter(const CompiledCase& compiled_case, size_t side, fs::path folder)
      : compiled_case_(compiled_case),
        build_(*compiled_case.settings().builds[side]),
        compiled_(compiled_case.compiled()[side]),
        module_(compiled_.module),
        folder_(std::move(folder)) {}

  void write() {
    const std::optional<Job> job = job_of(build_, compiled_case_.request());
    if (job && !module_.runs.empty()) {
      write_compiled(*job);
    } else {
      write_built();
    }
    write_file(folder_ / "commands.sh", script_);
    fs::permissions(folder_ / "commands.sh", fs::perms::owner_exec, fs::perm_options::add);
  }

 private:
  void copy(const fs::path& file, const std::string& name) const {
    write_file(folder_ / name, read_file(file));
  }

  void add_command(Words words, const fs::path& input, const char* output) {
    words.front() = fs::absolute(words.front());
    text::append(words, {input, "-o", output});
    script_ += shell_line(words) + '\n';
  }

  void add_note(const std::string& note) { script_ += "# " + text::replaced(note, "\n", " ") + '\n'; }

  void write_compiled(const Job& job) {
    const bool is_c = job.kind == SourceKind::Hip || job.kind == SourceKind::OpenCl;
    if (is_c) write_unoptimised_ir(job);
    if (module_.ir) copy(*module_.ir, "kernel.ll");
    if (module_.front_end && !is_c)
      add_note(*module_.front_end + " made the IR, and lanediff wrapped it in a kernel.");
    for (const ToolRun& run : module_.runs) {
      if (run.makes_ir) {
        add_command(run.words, run.input, "kernel.ll");
      } else {
        write_code(job, run);
      }
    }
  }

  void write_unoptimised_ir(const Job& job) {
    const Module front = unoptimised_ir(job);
    if (!front.ir) return;
    copy(*front.ir, "source.ll");
    add_command(front.runs.front().words, front.runs.front().input, "source.ll");
  }

  void write_code(const Job& job, const ToolRun& run) {
    // Any other input is lanediff's copy, in the cache.
    const bool reads_source =
        run.input == job.source() && (job.kind == SourceKind::Hip || job.kind == SourceKind::OpenCl);
    const fs::path input =
        reads_source ? run.input : fs::path("kernel").concat(run.input.extension().string());
    if (!reads_source) copy(run.input, input);
    // The driver links HIP itself.
    const bool is_linked = reads_source && job.kind == SourceKind::Hip;
    add_command(run.words, input, is_linked ? "kernel.hsaco" : "kernel.o");
    if (!is_linked)
      add_command(link_command(&job.compiler, job.flags.is_relocatable()), "kernel.o", "kernel.hsaco");
    if (!module_.failure) copy(module_.code, "kernel.hsaco");
    if (job.kind == SourceKind::Assembly) return;

    Words words = run.words;
    std::erase(words, "-filetype=obj");
    std::ranges::replace(words, std::string("-c"), std::string("-S"));
    add_command(words, input, "kernel.s");
    if (module_.failure) return;
    const TemporaryFolder scratch;
    words.push_back(run.input);
    if (const std::optional<CompileFailure> failure = job.run(words, scratch.path() / "kernel.s")) {
      add_note("That failed, so kernel.s is lanediff's disassembly.");
      write_listing(compiled_.code.front());
    } else {
      copy(scratch.path() / "kernel.s", "kernel.s");
    }
  }

  // A library has too many code objects to copy them all.
  void write_built() {
    const std::optional<std::string>& kernel = compiled_case_.subject().kernel;
    if (compiled_.code.empty() || (!kernel && compiled_.code.size() > 1))
      return add_note("lanediff compiled nothing, and has no one code object to keep.");
    const std::shared_ptr<const CodeObject> code =
        kernel ? find_kernel(compiled_.code, kernel).code : compiled_.code.front();
    add_note(fmt::format("The code was already built, in {}. kernel.s is lanediff's disassembly.",
                         code->origin()));
    write_file(folder_ / "kernel.hsaco",
               {reinterpret_cast<const char*>(code->elf().data()), code->elf().size()});
    write_listing(code);
  }

  void write_listing(const std::shared_ptr<const CodeObject>& code) try {
    if (!code->kernels().empty())
      write_file(folder_ / "kernel.s", listing_of({code, &code->kernels().front()}));
  } catch (const Unsupported& obstacle) {
    add_note(fmt::format("There is no kernel.s: {}.", obstacle.what()));
  }

  const CompiledCase& compiled_case_;
  const Build& build_;
  const Compiled& compiled_;
  const Module& module_;
  fs::path folder_;
  std::string script_ = "#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")\"\n";
};

}  // namespace

Temps save_temps(const CompiledCase& compiled_case, const fs::path& parent) {
  const size_t sides = compiled_case.compiled().size();
  const auto folder_of = [&](const fs::path& folder, size_t side) {
    return CaseFolder(sides == 1 ? folder : folder / name_of(compiled_case.side(side)), CaseWriter::Temps);
  };
  const Case& subject = compiled_case.subject();
  const bool is_users_ir = source_kind(subject.source) == SourceKind::TextIr &&
                           (subject.source == subject.file || is_toml_file(subject.file));
  Temps temps{parent / folder_name(compiled_case)};
  while (!folder_of(temps.folder, 0).is_free() || !folder_of(temps.folder, sides - 1).is_free())
    temps.folder += "_";
  for (size_t side = 0; side < sides; ++side) {
    const CaseFolder folder = folder_of(temps.folder, side);
    folder.clear();
    folder.write([&] { TempsWriter(compiled_case, side, folder.path()).write(); });
    const bool has_front_end = fs::exists(folder.path() / "source.ll");
    const bool has_ir = compiled_case.compiled()[side].module.ir && !is_users_ir;
    temps.reference_ir.push_back(
        has_front_end || has_ir ? std::optional(folder.path() / (has_front_end ? "source.ll" : "kernel.ll"))
                                : std::nullopt);
  }
  return temps;
}

}  // namespace lanediff
