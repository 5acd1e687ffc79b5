#pragma once

#include "emulator/observer.h"

namespace lanediff {

// Tells a function of each access to memory.
class AccessWatcher final : public Observer {
 public:
  using Tell = std::function<void(const Wave&, const Instruction&, const Access&)>;

  explicit AccessWatcher(const Tell& tell) : tell_(tell) {}

  bool watches_block(const DecodedBlock&) const override { return false; }
  void accessing(const Wave& wave, const Instruction& instruction, const Access& access) override {
    tell_(wave, instruction, access);
  }

 private:
  const Tell& tell_;
};

}  // namespace lanediff
