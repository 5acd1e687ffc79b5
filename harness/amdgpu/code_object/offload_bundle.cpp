#include "code_object/offload_bundle.h"

#include <llvm/Support/Compression.h>
#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/Error.h>

#include <llvm/Config/llvm-config.h>
#include <algorithm>
#include <memory>

#include "support/bytes.h"
#include "support/error.h"

// The layouts are those of clang's ClangOffloadBundler document. LLVM's own reader trusts the sizes in them.

namespace lanediff {
namespace {

using Visitor = std::function<void(const std::vector<BundleEntry>&)>;
using Cursor = llvm::DataExtractor::Cursor;

constexpr std::string_view kMagic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view kCompressedMagic = "CCOB";

// An ID is like hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-. The host's has no processor.
std::optional<Target> target_of(llvm::StringRef id) {
  const size_t dash = id.find("-gfx");
  if (dash == llvm::StringRef::npos) return std::nullopt;
  const auto feature = [&](const std::string& name) -> std::optional<bool> {
    if (!id.contains(":" + name)) return std::nullopt;
    return id.contains(":" + name + "+");
  };
  return Target{id.substr(dash + 1).split(':').first.str(), feature("sramecc"), feature("xnack")};
}

llvm::DataExtractor extractor_of(llvm::StringRef bytes) {
#if LLVM_VERSION_MAJOR >= 23
  return {bytes, /*IsLittleEndian=*/true};
#else
  return {bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8};
#endif
}

[[noreturn]] void refuse_cut_short() {
  throw InputError("has an offload bundle that is truncated or damaged");
}

// Returns the bundle's size.
u64 read_plain(std::string_view bytes, const Visitor& visit) {
  if (!bytes.starts_with(kMagic)) refuse_cut_short();
  llvm::DataExtractor data = extractor_of(bytes);
  Cursor at(kMagic.size());
  std::vector<BundleEntry> entries;
  u64 end = 0;
  for (u64 left = data.getU64(at); at && left > 0; --left) {
    const u64 offset = data.getU64(at);
    const u64 size = data.getU64(at);
    const llvm::StringRef id = data.getBytes(at, data.getU64(at));
    if (!at || size == 0) continue;
    if (offset > bytes.size() || size > bytes.size() - offset) refuse_cut_short();
    end = std::max(end, offset + size);
    if (const std::optional<Target> target = target_of(id))
      entries.push_back({*target, bytes.substr(offset, size)});
  }
  if (llvm::errorToBool(at.takeError())) refuse_cut_short();
  visit(entries);
  return std::max(end, at.tell());
}

// A damaged size must not become an allocation. Bundles of many similar targets shrink about a hundredfold.
bool is_plausible_size(u64 unpacked, u64 packed) {
  return unpacked <= std::clamp<u64>(packed * 1024, u64{64} << 20, u64{8} << 30);
}

u64 read_compressed(std::string_view bytes, const Visitor& visit) {
  llvm::DataExtractor data = extractor_of(bytes);
  Cursor at(kCompressedMagic.size());
  const u16 version = data.getU16(at);
  const u16 method = data.getU16(at);
  const unsigned size_bytes = version == 3 ? 8 : 4;
  // Version 1 does not state its size, so nothing can follow it.
  if (version == 1 && bytes.size() > UINT32_MAX)
    throw Unsupported("has a compressed bundle of version 1, which does not say where it ends");
  const u64 size = version == 1 ? bytes.size() : data.getUnsigned(at, size_bytes);
  size_t unpacked_size = data.getUnsigned(at, size_bytes);
  data.skip(at, sizeof(u64));  // A hash.
  if (llvm::errorToBool(at.takeError())) refuse_cut_short();
  if (version < 1 || version > 3 || method > 1) {
    throw Unsupported("has a compressed bundle of version {} and method {}, which lanediff cannot read",
                      version, method);
  }
  if (size > bytes.size() || size < at.tell() || !is_plausible_size(unpacked_size, size)) refuse_cut_short();

  namespace compression = llvm::compression;
  const compression::Format format = method == 0 ? compression::Format::Zlib : compression::Format::Zstd;
  if (const char* reason = compression::getReasonIfUnsupported(format)) {
    throw Unsupported("has a compressed bundle, but {}", reason);
  }
  const llvm::ArrayRef packed(reinterpret_cast<const u8*>(bytes.data()) + at.tell(), size - at.tell());
  const auto unpacked = std::make_unique_for_overwrite<u8[]>(unpacked_size);
  llvm::Error error = format == compression::Format::Zlib
                          ? compression::zlib::decompress(packed, unpacked.get(), unpacked_size)
                          : compression::zstd::decompress(packed, unpacked.get(), unpacked_size);
  if (error)
    throw InputError("has a compressed bundle that cannot be unpacked: {}", llvm::toString(std::move(error)));
  read_plain({reinterpret_cast<const char*>(unpacked.get()), unpacked_size}, visit);
  return size;
}

}  // namespace

bool is_offload_bundle(std::string_view bytes) {
  return bytes.starts_with(kMagic) || bytes.starts_with(kCompressedMagic);
}

// Where both fit, a GPU runs its own code before generic code, and by default xnack-.
const BundleEntry* best_entry(const std::vector<BundleEntry>& entries, const Target& target) {
  const BundleEntry* best = nullptr;
  const auto rank = [&](const Target& one) {
    return std::pair(one.processor != target.processor, one.xnack == true);
  };
  for (const BundleEntry& entry : entries) {
    if (entry.target.runs_on(target) && (best == nullptr || rank(entry.target) < rank(best->target)))
      best = &entry;
  }
  return best;
}

u64 read_first_bundle(std::string_view bytes, const Visitor& visit) {
  return bytes.starts_with(kCompressedMagic) ? read_compressed(bytes, visit) : read_plain(bytes, visit);
}

void for_each_bundle(std::string_view bytes, const Visitor& visit) {
  while (!bytes.empty()) {
    bytes.remove_prefix(read_first_bundle(bytes, visit));
    // The linker pads each bundle to its alignment.
    bytes.remove_prefix(std::min(bytes.find_first_not_of('\0'), bytes.size()));
  }
}

}  // namespace lanediff
