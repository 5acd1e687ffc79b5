#pragma once

#include <cstdio>

#include "result/result.h"

namespace lanediff {

// What a trace says before its first step.
struct TraceHeading {
  const Result& result;
  // The one whose run it is, if any.
  const Finding* finding = nullptr;
  WavePlace place;
  // Such as "lane 3 of wave 1 in workgroup 0".
  std::string place_text;
  unsigned wave_size = 64;
  // How the run was disturbed, if it was.
  std::string conditions;
};

// Writes a trace as it comes, as text or as JSON. docs/trace.md describes both. Throws InputError.
class TraceWriter {
 public:
  TraceWriter(const TraceHeading& heading, std::FILE* stream, bool is_json)
      : heading_(heading), stream_(stream), is_json_(is_json) {}

  void add(const WaveStep& step);
  // `ending` says why there are no more steps.
  void finish(const std::string& ending);

 private:
  std::string start() const;
  std::string line_of(const WaveStep& step) const;
  void write(const std::string& text) const;

  const TraceHeading& heading_;
  std::FILE* stream_;
  bool is_json_;
  bool has_started_ = false;
};

}  // namespace lanediff
