// Hardware defines a read past the end of LDS, and Tensile makes them on purpose. It is a fault only where
// the IR makes none, and then the emulator stops instead.

#include "checks/checkers.h"
#include "checks/citation.h"

namespace lanediff {
namespace {

constexpr Rule kReadPastEnd{"lds-read-past-end", FindingKind::OutOfBounds,
                            "a read lies past the kernel's LDS, and past hardware's allocation gives zero"};

class LdsRangeChecker final : public Observer {
 public:
  LdsRangeChecker(const Dispatch& dispatch, Alarms& alarms) : dispatch_(dispatch), alarms_(alarms) {}

  bool watches_block(const DecodedBlock&) const override { return false; }
  bool watches_space(Access::Space) const override { return false; }

  void reading_past_lds(const Wave& wave, const Instruction& instruction, u64 lanes, bool) override {
    if (!noted_.insert(&instruction).second) return;
    alarms_.raise(
        {.rule = &kReadPastEnd,
         .weight = Alarm::Weight::Note,
         .site = wave.site(instruction),
         .lanes = lanes,
         .message = fmt::format("a read lies past the kernel's {} bytes of LDS", dispatch_.lds_bytes),
         .citation = cite(dispatch_.subtarget(), {"3.6.1", "3.6.1", "3.6.1", "3.3.4.1", "3.3.5.1"})});
  }

 private:
  const Dispatch& dispatch_;
  Alarms& alarms_;
  std::set<const Instruction*> noted_;
};

}  // namespace

Checker lds_range_checker() {
  return {{&kReadPastEnd}, [](const Dispatch& dispatch, Alarms& alarms) -> std::unique_ptr<Observer> {
            if (dispatch.source.stays_in_lds) return nullptr;
            return std::make_unique<LdsRangeChecker>(dispatch, alarms);
          }};
}

}  // namespace lanediff
