#pragma once

#include <memory>
#include <variant>

#include "support/bytes.h"
#include "support/files.h"

struct sqlite3;
struct sqlite3_stmt;

namespace lanediff {

// A SQLite file. Everything here throws InputError, naming the file and the cause.
class Database {
 public:
  using Value = std::variant<u64, std::string_view>;

  class Statement {
   public:
    // Binds the values in order, and steps to the first row. False if there is none.
    bool run(std::initializer_list<Value> values = {});
    bool next();
    u64 number(int column) const;
    std::string text(int column) const;

   private:
    friend Database;
    Statement(const Database& database, sqlite3_stmt* statement);

    const Database& database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  };

  // Closing it undoes a transaction that was not committed.
  explicit Database(const fs::path& file);

  void execute(const std::string& statements) const;
  Statement prepare(const char* statement) const;
  u64 number_of(const char* query) const;

 private:
  void check(int status) const;

  fs::path file_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace lanediff
