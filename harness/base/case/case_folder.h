#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "support/files.h"

namespace lanediff {

enum class CaseWriter { Generate, Reduce, Save, Temps };

// A user's folder into which a command writes a case. A hidden list there has the checksums of what the
// command wrote, and it writes again only over files that still match. These throw InputError.
class CaseFolder {
 public:
  CaseFolder(fs::path folder, CaseWriter writer) : folder_(std::move(folder)), writer_(writer) {}
  // `wanted`, with as many '_' after it as it takes to be free.
  static CaseFolder first_free(fs::path wanted, CaseWriter writer);

  const fs::path& path() const { return folder_; }
  // It is missing, empty, or the writer's with nothing edited.
  bool is_free() const;
  // Refuses if a case's files could land on one of the user's.
  void require_nothing_at_risk() const;
  // Lists files that are unlisted, provided that `twin` has each of them too, so that none can be lost.
  void adopt_if_same_as(const fs::path& twin) const;
  // Checks that nothing is at risk, makes the folder, and lists what `write_files` puts there.
  void write(const std::function<void()>& write_files) const;
  // Removes what an earlier run wrote, once it has checked that nothing is at risk.
  void clear() const;
  // Moves what is listed, and removes this folder if that empties it.
  void move_to(const CaseFolder& other) const;

 private:
  fs::path list_file() const;
  std::vector<fs::path> case_files() const;
  bool gives_leave() const;
  std::optional<fs::path> file_at_risk(const fs::path& twin = {}) const;
  void write_list() const;

  fs::path folder_;
  CaseWriter writer_;
};

// Starts the lit tests and the host program of a reduction, after the mark of a comment.
constexpr std::string_view kWrittenByReduce = "Written by lanediff reduce.";

// Whether a command wrote this file or folder beside a case, so that it is no kernel to judge by itself.
bool is_by_product(const fs::path& path);

}  // namespace lanediff
