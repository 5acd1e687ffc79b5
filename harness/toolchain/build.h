#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "case/float_freedom.h"
#include "case/shader_case.h"
#include "case/target.h"
#include "support/files.h"

namespace lanediff {

struct VulkanDriver;

struct CompileRequest {
  fs::path source;
  Target target;
  // The case's flags. The build's own come after them.
  std::vector<std::string> flags;
  // The newest LLVM release whose IR every llc in the comparison reads, so that all get the same front end.
  std::optional<int> newest_readable_ir;
  std::chrono::seconds time_limit{300};
  // What relative paths in `flags` start from: the case file's folder. Empty means the source's folder.
  fs::path flags_folder;
  // Of a Vulkan shader.
  Specialization specialization;
};

struct CompileFailure {
  enum class Kind {
    // The compiler died, hit an internal error, or ran past its time limit.
    Crashed,
    // The compiler or the linker gave an ordinary error for this input.
    Rejected,
    // It could not be asked: it lacks the target, a flag or the IR's syntax, or the shared front end failed.
    Unusable,
  };

  Kind kind = Kind::Rejected;
  // The tool's own words, shortened.
  std::string message;
};

// One run of a compiler or an assembler.
struct ToolRun {
  // Short of its input and output.
  std::vector<std::string> words;
  fs::path input;
  bool makes_ir = false;
};

// What a build made of one source file, for all its kernels.
struct Module {
  std::optional<CompileFailure> failure;
  // A linked code object, or for a prebuilt build any file that holds code objects.
  fs::path code;
  // The text IR that went into the backend, where there is one.
  std::optional<fs::path> ir;
  // The clang that made the IR for an llc, or RADV for a shader.
  std::optional<std::string> front_end;
  // What -gcn-report wrote, for a build that has the gcn passes.
  std::optional<fs::path> pass_report;
  // What makes it, in order, but for the linker.
  std::vector<ToolRun> runs;
};

// One side of a comparison: a compiler with its flags, or code that is already built. Safe to share between
// threads.
class Build {
 public:
  // Takes a build spec, such as "llc-22 -O0" or "llvm@17". Throws InputError.
  static std::shared_ptr<const Build> resolve(const std::string& spec);

  virtual ~Build() = default;
  // The spec, as the user wrote it.
  virtual const std::string& word() const = 0;
  // Changes whenever its compiler does. Empty where it has none.
  virtual std::string identity() const { return {}; }
  // The release of a build that needs a front end (an llc), else nothing.
  virtual std::optional<int> reads_ir_up_to() const = 0;
  virtual bool is_prebuilt() const { return false; }
  // Such a build compiles a shader only as it runs it, and its modules are empty.
  virtual const VulkanDriver* vulkan_driver() const { return nullptr; }
  // Cached by content. Throws InputError for an unreadable source or a missing tool, and Unsupported for a
  // kind of source that lanediff cannot build.
  virtual Module compile(const CompileRequest& request) const = 0;
  // The text IR that says what the source means: for HIP and OpenCL the front end's, with the device
  // libraries linked and no pass run; for IR, the source. Nothing for assembly, MIR or built code, or if the
  // front end fails. It is made at the first call, and cached. A compiler newer than LLVM 22 may write IR
  // that the reference cannot read, and then another side's is worth asking for.
  virtual std::optional<fs::path> reference_ir(const CompileRequest&, const Module&) const { return {}; }
  // The host side of a HIP source with a `main`, as compile_host_program makes it. Nothing from built code.
  virtual std::optional<Module> host_program(const CompileRequest&) const { return {}; }
  // Whether correct builds of `kernel` may differ in the last places of a float: the source allows
  // contraction or fast math, or calls a function that is only approximate.
  virtual bool floats_may_vary(const CompileRequest& request, const Module& module,
                               const std::string& kernel) const = 0;
  // Whether that goes beyond contraction, so that they may also differ on denormals and infinities.
  virtual bool approximates_floats(const CompileRequest& request, const Module& module,
                                   const std::string& kernel) const {
    return floats_may_vary(request, module, kernel);
  }
  // What its flags and the request's allow beyond what the IR says.
  virtual FloatFreedom float_freedom(const CompileRequest&) const { return {}; }
};

// The target that a source file states for itself: its IR attributes, RUN line, or .amdgcn_target.
std::optional<Target> stated_target(const fs::path& source);

}  // namespace lanediff
