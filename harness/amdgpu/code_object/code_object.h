#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "case/target.h"
#include "code_object/kernel.h"
#include "support/bytes.h"
#include "support/files.h"

namespace lanediff {

struct Segment {
  u64 address = 0;
  u64 size = 0;
  bool writable = false;
  bool executable = false;
};

struct Symbol {
  std::string name;
  u64 address = 0;
  u64 size = 0;
  // Demangled; a function's has no parameter list or return type.
  std::string source_name;
  // A runtime cannot find it by its name.
  bool is_local = false;
};

// Bounds what a damaged file can make lanediff allocate.
constexpr u64 kMaxImageBytes = u64{1} << 30;

// A linked AMDGPU ELF file, checked as it is read: every segment, symbol and entry lies inside image().
// Immutable, and safe to share between threads.
class CodeObject {
 public:
  // `origin` names it in messages. Throws InputError, or Unsupported for a code object before v3.
  static std::shared_ptr<const CodeObject> parse(Bytes elf, const std::string& origin);

  virtual ~CodeObject() = default;
  virtual const std::string& origin() const = 0;
  virtual const Bytes& elf() const = 0;
  virtual const Target& target() const = 0;
  virtual int version() const = 0;
  virtual const std::vector<Kernel>& kernels() const = 0;
  // Null if there is none with that symbol.
  virtual const Kernel* kernel(std::string_view symbol) const = 0;
  virtual const std::vector<Segment>& segments() const = 0;
  // Sorted by address. A function that states no size reaches to the next one, or to its section's end.
  // Every kernel's entry starts one, and code that no symbol covers, as in a stripped file, gets one too.
  virtual const std::vector<Symbol>& functions() const = 0;
  // Sorted by address, local ones included.
  virtual const std::vector<Symbol>& variables() const = 0;
  // Memory from address 0 to the end of the last segment, relocated for loading at `base`. Throws
  // Unsupported for a relocation that it does not know or a symbol that nothing defines.
  virtual Bytes image(u64 base) const = 0;
  // The same, made once for as long as the base stays.
  virtual std::shared_ptr<const Bytes> shared_image(u64 base) const = 0;
  // The metadata's amdhsa.printf.
  virtual std::vector<std::string> printf_formats() const = 0;
  // "file:line", where there is debug info.
  virtual std::optional<std::string> source_line(u64 address) const = 0;
};

// The code objects in `file` that run on `target`, or without one those of its first target. The file is a
// code object, an offload bundle, a host library, program or object with HIP fat binaries, or an archive of
// such objects. Throws InputError, which lists the targets that it does hold.
std::vector<std::shared_ptr<const CodeObject>> load_code_objects(const fs::path& file,
                                                                 const std::optional<Target>& target);

struct LoadedKernel {
  std::shared_ptr<const CodeObject> code;
  const Kernel* kernel = nullptr;
};

// By symbol or demangled name, which may leave out namespaces and template arguments if that is unambiguous;
// with no name, the only kernel. Throws InputError, which lists the kernels and leaves the caller to name the
// case.
LoadedKernel find_kernel(const std::vector<std::shared_ptr<const CodeObject>>& code,
                         const std::optional<std::string>& name);

}  // namespace lanediff
