#include "emulator/run.h"

#include <algorithm>

#include "emulator/scheduler.h"
#include "support/error.h"

namespace lanediff {
namespace {

// With room for the padding, so that a large buffer is copied only once.
Bytes copy_of(std::span<const u8> content) {
  Bytes copy;
  copy.reserve(content.size() + kLoadPadding);
  copy.assign(content.begin(), content.end());
  return copy;
}

std::span<u8> bytes_of_variable(GlobalMemory& global, u64 address, const Buffer& variable) {
  Allocation* segment = global.find(address);
  if (segment == nullptr || address - segment->address + variable.initial.size() > segment->size) {
    throw InputError("the device variable `{}` lies outside the code object's segments", variable.name);
  }
  return std::span(segment->bytes).subspan(address - segment->address, variable.initial.size());
}

GlobalMemory initial_memory(const Dispatch& dispatch, const Junk& junk) {
  GlobalMemory global;
  for (const Segment& segment : dispatch.program.code().segments()) {
    global.add({.address = kImageBase + segment.address,
                .bytes = copy_of(std::span(dispatch.program.image()).subspan(segment.address, segment.size)),
                .writable = segment.writable,
                .description = segment.executable ? "the code"
                               : segment.writable ? "the device variables"
                                                  : "the constant data"},
               junk);
  }
  global.add({.address = kKernargBase, .bytes = dispatch.kernargs, .description = "the kernel arguments"},
             junk);
  global.add({.address = kDispatchPacketBase,
              .bytes = dispatch.dispatch_packet(),
              .description = "the dispatch packet"},
             junk);
  global.add({.address = kQueueBase, .bytes = Dispatch::queue(), .description = "the queue"}, junk);
  for (size_t i = 0; i < dispatch.launch.buffers.size(); ++i) {
    const Buffer& buffer = dispatch.launch.buffers[i];
    if (!buffer.is_variable) {
      global.add({.address = buffer.address,
                  .bytes = copy_of(buffer.initial),
                  .writable = true,
                  .description = '`' + buffer.name + '`',
                  .buffer = buffer.name},
                 junk);
    } else if (buffer.has_initial) {
      std::ranges::copy(buffer.initial,
                        bytes_of_variable(global, dispatch.buffer_addresses[i], buffer).begin());
    }
  }
  return global;
}

Bytes take_content(GlobalMemory& global, u64 address, const Buffer& buffer) {
  if (buffer.is_variable) return copy_of(bytes_of_variable(global, address, buffer));
  if (buffer.initial.empty()) return {};
  Bytes content = std::move(global.find(address)->bytes);
  content.resize(buffer.initial.size());
  return content;
}

}  // namespace

Run run_on_emulator(const Dispatch& dispatch, const RunOptions& options) {
  GlobalMemory global = initial_memory(dispatch, options.disturbance.junk);
  Run run = run_grid(dispatch, global, options);
  for (size_t i = 0; i < dispatch.launch.buffers.size(); ++i) {
    run.buffers.push_back(take_content(global, dispatch.buffer_addresses[i], dispatch.launch.buffers[i]));
  }
  return run;
}

}  // namespace lanediff
