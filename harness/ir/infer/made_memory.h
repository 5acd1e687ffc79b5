#pragma once

#include "infer/values.h"
#include "reference/reference.h"

namespace lanediff {

// The memory of one plan, made up as the reference first touches it. Each pointer leads into the middle of a
// region of its own, which becomes a buffer as long as what was touched.
class MadeMemory final : public MemoryMaker {
 public:
  MadeMemory(const Profile& profile, const Plan& plan);

  // The launch to run with this maker: it has the arguments and variables, but no other buffer.
  const Launch& open_launch() const { return open_; }
  bool allows(u64 address, u64 size) override;
  void make(u64 address, Element element, std::span<u8> bytes) override;

  // For a kernel that the reference cannot follow: makes each buffer long enough for most.
  void assume_lengths();
  // The input that some bytes of the open launch belong to, if any does.
  const Input* input_at(const solve::Place& place) const;
  // Where bytes of the closed launch lie in the open one.
  solve::Place opened(solve::Place place) const;
  // A launch that needs no maker.
  Launch closed_launch() const;

 private:
  struct Made {
    i64 offset;
    u64 bits;
    u8 size;
    bool is_pointer;
  };

  struct Region {
    InputId input;
    unsigned depth;
    // From where its pointer leads.
    i64 low = 0;
    i64 high = 0;
    std::vector<Made> made;

    u64 lead() const { return align_up(-low, 256); }
  };

  Values values_of(InputId input, u64 instance) const;
  u64 new_region(InputId input, unsigned depth);
  Argument argument_for(const Parameter& parameter);
  void patch(const solve::Place& first, std::span<u8> bytes) const;
  Buffer filled_buffer(InputId input, u64 instance, u64 size) const;
  u64 moved(u64 pointer) const;

  const Profile& profile_;
  std::vector<Choice> choices_;
  solve::Patches patches_;
  u64 seed_;
  u32 local_bytes_;
  bool has_plain_floats_;
  std::vector<Region> regions_;
  u64 touched_bytes_ = 0;
  Launch open_;
};

}  // namespace lanediff
