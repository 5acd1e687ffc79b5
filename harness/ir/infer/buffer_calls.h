#pragma once

#include <llvm/IR/Instructions.h>

namespace lanediff {

// A call of one of the intrinsics that go through a buffer resource.
struct BufferCall {
  const llvm::Value* resource = nullptr;
  // The index and the offsets, and then constants.
  llvm::ArrayRef<llvm::Use> offsets;
  const llvm::Value* stored = nullptr;
};

std::optional<BufferCall> as_buffer_call(const llvm::Value& value);
// Whether a value is handed on, perhaps through casts and calls, as the resource of such a call.
bool is_used_as_resource(const llvm::Value& value);

}  // namespace lanediff
