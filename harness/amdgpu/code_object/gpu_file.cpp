#include "code_object/gpu_file.h"

#include <llvm/Object/Archive.h>

#include "case/source_kind.h"
#include "code_object/elf_file.h"
#include "code_object/elf_target.h"
#include "support/error.h"

namespace lanediff {
namespace {

// Mapped, so that only the wanted target's part of a large library is ever read.
std::unique_ptr<llvm::MemoryBuffer> map_file(const fs::path& file) {
  std::error_code error;
  const bool is_regular = fs::is_regular_file(file, error);
  if (error) throw InputError("cannot read it: {}", error.message());
  if (!is_regular) throw InputError("is not a regular file");
  auto buffer =
      llvm::MemoryBuffer::getFile(file.string(), /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!buffer) throw InputError("cannot read it: {}", buffer.getError().message());
  return std::move(*buffer);
}

bool is_archive(std::string_view bytes) { return bytes.starts_with(llvm::object::ArchiveMagic); }

// The members that have GPU code.
std::vector<std::string_view> members_of(const llvm::MemoryBuffer& file) {
  const auto refuse = [](llvm::Error error) {
    if (error) throw InputError("is a damaged archive: {}", llvm::toString(std::move(error)));
  };
  auto archive = llvm::object::Archive::create(file);
  refuse(archive.takeError());
  std::vector<std::string_view> members;
  llvm::Error error = llvm::Error::success();
  for (const auto& child : (*archive)->children(error)) {
    llvm::Expected<llvm::StringRef> bytes = child.getBuffer();
    refuse(bytes.takeError());
    if (is_offload_bundle(*bytes) || has_gpu_code(*bytes)) members.emplace_back(*bytes);
  }
  refuse(std::move(error));
  return members;
}

}  // namespace

void for_each_bundle_in(const fs::path& file,
                        const std::function<void(const std::vector<BundleEntry>&)>& visit) {
  const std::unique_ptr<llvm::MemoryBuffer> mapped = map_file(file);
  // Or all that was read of a large library would stay resident.
  const auto visit_and_drop = [&](const std::vector<BundleEntry>& entries) {
    visit(entries);
    mapped->dontNeedIfMmap();
  };
  const std::string_view whole = mapped->getBuffer();
  for (const std::string_view bytes : is_archive(whole) ? members_of(*mapped) : std::vector{whole}) {
    if (const std::optional<std::string_view> bundles =
            is_offload_bundle(bytes) ? bytes : host_fat_binary(bytes)) {
      for_each_bundle(*bundles, visit_and_drop);
      continue;
    }
    const Target target = [&] {
      const ElfFile elf = read_elf_file(bytes);
      return code_object_target(elf.flags, code_object_version(elf));
    }();
    visit_and_drop({{target, bytes}});
  }
}

bool may_hold_gpu_code(const fs::path& file) try {
  if (source_kind(file) == SourceKind::CodeObject) return true;
  if (std::error_code ignored; !fs::is_regular_file(file, ignored)) return false;
  const std::unique_ptr<llvm::MemoryBuffer> mapped = map_file(file);
  const std::string_view bytes = mapped->getBuffer();
  return is_archive(bytes) ? !members_of(*mapped).empty() : is_offload_bundle(bytes) || has_gpu_code(bytes);
} catch (const InputError&) {
  return true;
}

}  // namespace lanediff
