#pragma once

// Takes out of IR text what this LLVM does not know and a run can do without: attributes, flags and debug
// information. It leaves blanks, so that lines keep their numbers.

#include <set>
#include <string>

namespace lanediff::reference {

class UnknownSyntax {
 public:
  explicit UnknownSyntax(std::string_view ir);

  const std::string& ir() const { return ir_; }
  // What has been taken out, other than debug information.
  const std::set<std::string>& left_out() const { return left_out_; }
  // After the parser has stopped at this offset. Returns whether another attempt is worth making.
  bool leave_out_at(size_t offset);

 private:
  void blank(std::string_view part);
  bool strip_debug_information();

  std::string ir_;
  std::set<std::string> left_out_;
};

}  // namespace lanediff::reference
