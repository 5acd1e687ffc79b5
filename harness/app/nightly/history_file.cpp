#include "nightly/history_file.h"

#include <fmt/ranges.h>

#include "case/text.h"
#include "support/error.h"

namespace lanediff {
namespace {

constexpr u64 kApplicationId = 0x4c616e65;
constexpr u64 kSchemaVersion = 1;
constexpr u64 kNightsInTrend = 30;
// Tell a test's extents and the parts of its excuse from the excused signatures, with which they share a
// column.
constexpr std::string_view kEntryMark = "[[known]] ";
constexpr std::string_view kExtentMark = "[[extent]] ";
constexpr std::string_view kLimitMark = "[[limit]] ";
constexpr std::string_view kListMark = "[[list]] ";

constexpr const char* kSchema = R"(
CREATE TABLE nights (
  number INTEGER PRIMARY KEY, started TEXT NOT NULL, exit_code INTEGER NOT NULL,
  pass INTEGER, fixed INTEGER, regressed INTEGER, wrong INTEGER, differs INTEGER, error INTEGER, undecided INTEGER);
CREATE TABLE tests (
  id INTEGER PRIMARY KEY,
  job TEXT, device TEXT, case_file TEXT, target TEXT, kernel TEXT, twin INTEGER,
  last_night INTEGER, since INTEGER, recent TEXT, excused TEXT, was_ever_decided INTEGER,
  UNIQUE (job, device, case_file, target, kernel, twin));
CREATE TABLE outcomes (
  night INTEGER REFERENCES nights, test INTEGER REFERENCES tests,
  verdict TEXT, standing TEXT, signatures TEXT, culprit TEXT, reduced_case TEXT, account TEXT,
  PRIMARY KEY (night, test)) WITHOUT ROWID;
)";

std::string lines_of(const Signatures& signatures) { return fmt::format("{}", fmt::join(signatures, "\n")); }

Signatures signatures_in(const std::string& lines) {
  Signatures signatures;
  for (const std::string_view line : text::split(lines, "\n")) signatures.emplace(line);
  return signatures;
}

std::string excused_column_of(const TestState& state) {
  Signatures lines = state.excuse.signatures;
  for (const std::string& entry : state.excuse.entries) lines.insert(std::string(kEntryMark) + entry);
  for (const std::string& entry : state.excuse.sized_by) lines.insert(std::string(kListMark) + entry);
  for (const auto& [mark, extents] :
       {std::pair(kExtentMark, &state.extents), {kLimitMark, &state.excuse.limits}}) {
    for (const auto& [signature, extent] : *extents)
      lines.insert(fmt::format("{}{} {}", mark, extent, signature));
  }
  return lines_of(lines);
}

void read_excused_column(const std::string& lines, TestState& state) {
  for (const std::string& line : signatures_in(lines)) {
    const std::string rest(text::after(line, " "));
    if (line.starts_with(kEntryMark)) {
      state.excuse.entries.insert(rest);
    } else if (line.starts_with(kListMark)) {
      state.excuse.sized_by.insert(rest);
    } else if (line.starts_with(kExtentMark) || line.starts_with(kLimitMark)) {
      (line.starts_with(kExtentMark) ? state.extents : state.excuse.limits)
          .emplace(text::after(rest, " "), std::strtoull(rest.c_str(), nullptr, 10));
    } else {
      state.excuse.signatures.insert(line);
    }
  }
}

template <class Enum>
Enum named(const std::string& name, Enum last) {
  if (const std::optional<Enum> value = enum_named(name, last)) return *value;
  throw InputError("the history holds the unknown word \"{}\"", name);
}

std::vector<NightTotals> read_nights(const Database& database) {
  std::vector<NightTotals> nights;
  Database::Statement rows = database.prepare("SELECT * FROM nights ORDER BY number DESC LIMIT ?");
  for (bool has_row = rows.run({kNightsInTrend - 1}); has_row; has_row = rows.next()) {
    NightTotals night{rows.number(0), rows.text(1), static_cast<int>(rows.number(2))};
    for (size_t i = 0; i < night.verdicts.size(); ++i) night.verdicts[i] = rows.number(3 + i);
    nights.insert(nights.begin(), night);
  }
  return nights;
}

}  // namespace

HistoryFile::HistoryFile(const fs::path& file) : database_(file) {
  // The default journal, unlike the write-ahead log, works on a cluster's network file system.
  database_.execute("PRAGMA synchronous = FULL; BEGIN IMMEDIATE");
  if (database_.number_of("SELECT count(*) FROM sqlite_schema") == 0) {
    database_.execute(fmt::format("{} PRAGMA application_id = {}; PRAGMA user_version = {}", kSchema,
                                  kApplicationId, kSchemaVersion));
  }
  if (database_.number_of("PRAGMA application_id") != kApplicationId)
    throw InputError("{}: is a database, but not lanediff's history", file.string());
  if (const u64 version = database_.number_of("PRAGMA user_version"); version != kSchemaVersion) {
    throw InputError("{}: has schema version {}, and this release of lanediff knows only {}", file.string(),
                     version, kSchemaVersion);
  }
  database_.execute("COMMIT");
}

Past HistoryFile::read() const {
  Past past{.nights = read_nights(database_)};
  Database::Statement rows = database_.prepare(
      "SELECT job, device, case_file, target, kernel, twin, last_night, verdict, signatures, excused,"
      " was_ever_decided, standing, since, recent, culprit, reduced_case, account"
      " FROM tests JOIN outcomes ON night = last_night AND test = id ORDER BY last_night");
  for (bool has_row = rows.run(); has_row; has_row = rows.next()) {
    const fs::path case_file = fs::path(rows.text(2)).lexically_normal();
    TestState& state =
        past.tests[{rows.text(0), rows.text(1), case_file, rows.text(3), rows.text(4), rows.number(5)}];
    state = {.night = rows.number(6),
             .verdict = named(rows.text(7), Verdict::Undecided),
             .signatures = signatures_in(rows.text(8)),
             .was_ever_decided = rows.number(10) != 0,
             .track = {.standing = named(rows.text(11), Standing::Passing),
                       .since = rows.number(12),
                       .recent = rows.text(13),
                       .investigation = {rows.text(14), rows.text(15), rows.text(16)}}};
    read_excused_column(rows.text(9), state);
  }
  return past;
}

void HistoryFile::add_night(const NightTotals& totals, std::span<const TestKey> keys,
                            std::span<const TestState> states) const {
  database_.execute("BEGIN IMMEDIATE");
  const auto& counts = totals.verdicts;
  database_.prepare("INSERT INTO nights VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
      .run({totals.number, totals.started, static_cast<u64>(totals.exit_code), counts[0], counts[1],
            counts[2], counts[3], counts[4], counts[5], counts[6]});
  Database::Statement test = database_.prepare(
      "INSERT INTO tests VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)"
      " ON CONFLICT (job, device, case_file, target, kernel, twin)"
      " DO UPDATE SET last_night = ?7, since = ?8, recent = ?9, excused = ?10, was_ever_decided = ?11");
  Database::Statement outcome = database_.prepare(
      "INSERT INTO outcomes SELECT last_night, id, ?, ?, ?, ?, ?, ? FROM tests"
      " WHERE (job, device, case_file, target, kernel, twin) = (?, ?, ?, ?, ?, ?)");
  for (size_t i = 0; i < keys.size(); ++i) {
    const auto& [job, device, case_file, target, kernel, twin] = keys[i];
    const TestState& state = states[i];
    const auto& [culprit, reduced_case, account] = state.track.investigation;
    test.run({job, device, case_file, target, kernel, twin, totals.number, state.track.since,
              state.track.recent, excused_column_of(state), u64{state.was_ever_decided}});
    outcome.run({name_of(state.verdict), name_of(state.track.standing), lines_of(state.signatures), culprit,
                 reduced_case, account, job, device, case_file, target, kernel, twin});
  }
  database_.execute("COMMIT");
}

}  // namespace lanediff
