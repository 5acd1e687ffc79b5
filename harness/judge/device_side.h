#pragma once

#include "devices/device.h"
#include "judge/elements.h"
#include "result/finding.h"

namespace lanediff {

// One build's runs on a real device.
struct DeviceSide {
  Side side = Side::Only;
  // Nothing where its compiler crashed.
  std::optional<DeviceRun> run;
  std::vector<Finding> findings;
  // Why it cannot be cleared, if it cannot.
  std::optional<std::string> obstacle;

  bool finished() const { return run && run->end == DeviceRun::End::Finished; }
  bool has(const std::string& signature) const {
    return std::ranges::find(findings, signature, &Finding::signature) != findings.end();
  }
};

}  // namespace lanediff
