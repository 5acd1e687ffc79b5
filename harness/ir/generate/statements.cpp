#include "generate/statements.h"

#include <fmt/ranges.h>
#include <utility>

#include "generate/expressions.h"

namespace lanediff::generate {
namespace {

constexpr unsigned kDeepestNesting = 4;
constexpr unsigned kDeepestLoop = 2;

// One way into a block where paths meet.
struct Arrival {
  std::string block;
  std::vector<Value> variables;
};

struct Loop {
  std::string exit;
  unsigned depth = 0;
  std::vector<Arrival> arrivals;
  // The count of cross-lane operations when the loop's own current statement began.
  unsigned cross_lane_count = 0;
};

class Statements {
 public:
  Statements(Writer& out, u32 block_size, unsigned size)
      : out_(out),
        dice_(out.dice),
        expressions_(out, scope_),
        block_size_(block_size),
        budget_(size),
        uniform_eighths_(dice_.pick({1, 3, 5, 7})) {
    kinds_.assign(4, &Statements::assign);
    for (const Kind kind : {&Statements::branch, &Statements::branch, &Statements::loop, &Statements::loop,
                            &Statements::store_variable, &Statements::leave_loop, &Statements::compute,
                            &Statements::guarded_use, &Statements::cascade, &Statements::cascade}) {
      if (!dice_.one_in(3)) kinds_.push_back(kind);
    }
    for (const Kind kind : {&Statements::use_stack, &Statements::exchange_through_lds}) {
      if (dice_.one_in(6)) kinds_.push_back(kind);
    }
    if (dice_.one_in(4)) kinds_.insert(kinds_.end(), 2, &Statements::regroup);
  }

  void write(unsigned variables) {
    scope_.temporaries = {{kWord, "%id", false}, {kWord, "%a"}, {kWord, "%b"}, {kWord, "%c"}, {kLong, "%d"}};
    for (unsigned i = 0; i < variables; ++i) {
      const Type type = expressions_.random_type();
      const bool is_uniform = is_uniform_next();
      Value first = is_uniform && dice_.one_in(2) ? expressions_.operand(type, true)
                                                  : expressions_.load(type, is_uniform);
      first.is_uniform = is_uniform;
      scope_.variables.push_back(first);
    }
    if (std::ranges::count(kinds_, &Statements::use_stack) != 0) fill_stack();
    while (budget_ > 0) sequence();
    // Some values must be needed on one path alone, or nothing could sink.
    for (const Value& variable : scope_.variables) {
      if (!dice_.one_in(5)) store(variable);
    }
    store(scope_.temporaries.back());
    out_.line("ret void");
  }

 private:
  using Kind = void (Statements::*)();

  bool is_uniform_next() { return dice_.below(8) < uniform_eighths_; }
  Value& any_variable() { return scope_.variables[dice_.below(scope_.variables.size())]; }

  void sequence() {
    for (unsigned count = dice_.below(4) + (depth_ == 0); count > 0 && budget_ > 0; --count) {
      --budget_;
      if (!loops_.empty() && loops_.back().depth == depth_)
        loops_.back().cross_lane_count = expressions_.cross_lane_count();
      (this->*dice_.pick(kinds_))();
    }
  }

  // A variable keeps its hint, so that uniform ones stay on the scalar unit where control flow lets them.
  void assign() {
    Value& variable = any_variable();
    variable.name = expressions_.fresh(variable.type, variable.is_uniform || is_uniform_next()).name;
  }

  void compute() {
    const Type type = expressions_.random_type();
    expressions_.fresh(type, is_uniform_next());
  }

  // Each store has words of its own, until they run out. From then on it adds to earlier ones.
  void store(const Value& given) {
    Value value = given.type == kFlag ? out_.convert(given, kWord) : given;
    const u32 words = std::max(1U, value.type.total_bits() / 32);
    const bool is_full = next_word_ + words > kOutputWords;
    const u32 word =
        is_full ? dice_.below(kOutputWords - words + 1) : std::exchange(next_word_, next_word_ + words);
    const std::string place = out_.address("%mine", 1, Writer::constant(kWord, word), value.type);
    if (is_full)
      value = out_.binary(
          "add", value,
          out_.define(value.type, false, fmt::format("load {}, {}, align 4", value.type.text(), place)));
    out_.line(
        fmt::format("store {}{}, {}, align 4", dice_.one_in(4) ? "volatile " : "", value.typed(), place));
  }

  void store_variable() { store(dice_.one_in(3) ? dice_.pick(scope_.temporaries) : any_variable()); }

  void meet(const std::string& label, const std::vector<Arrival>& arrivals) {
    out_.start_block(label);
    for (size_t i = 0; i < scope_.variables.size(); ++i) {
      Value& variable = scope_.variables[i];
      variable.name = arrivals[0].variables[i].name;
      std::vector<std::string> inputs;
      bool is_same = true;
      for (const Arrival& arrival : arrivals) {
        inputs.push_back(fmt::format("[ {}, %{} ]", arrival.variables[i].name, arrival.block));
        is_same &= arrival.variables[i].name == variable.name;
      }
      if (!is_same)
        variable.name = out_.define(fmt::format("phi {} {}", variable.type.text(), fmt::join(inputs, ", ")));
    }
  }

  template <class Body>
  void branch_on(const Value& condition, bool has_else, Body body) {
    const std::string first = out_.fresh("then");
    const std::string end = out_.fresh("end");
    const std::string second = has_else ? out_.fresh("else") : end;
    const Scope before = scope_;
    std::vector<Arrival> arrivals;
    if (!has_else) arrivals.push_back({out_.block, before.variables});
    out_.line(fmt::format("br {}, label %{}, label %{}", condition.typed(), first, second));
    ++depth_;
    for (const std::string& label : has_else ? std::vector{first, second} : std::vector{first}) {
      out_.start_block(label);
      body();
      out_.line("br label %" + end);
      arrivals.push_back({out_.block, std::exchange(scope_.variables, before.variables)});
      scope_.temporaries = before.temporaries;
    }
    --depth_;
    meet(end, arrivals);
  }

  void branch() {
    if (depth_ >= kDeepestNesting) return assign();
    const Value condition = expressions_.condition(is_uniform_next());
    branch_on(condition, dice_.one_in(2), [&] {
      assign();
      sequence();
    });
  }

  // A row of tests, each of which may jump to the end, as in a chain of &&. The PHIs there have many inputs.
  template <class Step>
  void cascade_of(bool is_uniform, Step step) {
    const std::string end = out_.fresh("end");
    std::vector<Arrival> arrivals;
    step();
    const std::vector<Value> temporaries = scope_.temporaries;
    for (unsigned tests = 2 + dice_.below(2); tests > 0; --tests) {
      const std::string next = out_.fresh("test");
      const Value condition = expressions_.condition(is_uniform);
      out_.line(fmt::format("br {}, label %{}, label %{}", condition.typed(), next, end));
      arrivals.push_back({out_.block, scope_.variables});
      out_.start_block(next);
      step();
    }
    out_.line("br label %" + end);
    arrivals.push_back({out_.block, scope_.variables});
    scope_.temporaries = temporaries;
    meet(end, arrivals);
  }

  void cascade() {
    if (depth_ >= kDeepestNesting) return assign();
    cascade_of(is_uniform_next(), [&] {
      for (unsigned count = 1 + dice_.below(3); count > 0; --count) assign();
    });
  }

  // A few words, most of them uniform, are packed into wide values in another order on each path. So a
  // register is needed whole on one path and in part on the next, and moves from one bank to the other.
  void regroup() {
    if (depth_ >= kDeepestNesting) return assign();
    const Type type{32, dice_.pick({2U, 2U, 2U, 4U})};
    std::vector<Value> words{{kWord, dice_.pick({"%a", "%b", "%c"})}, expressions_.fresh(kWord, true)};
    if (dice_.one_in(2)) words.push_back(expressions_.operand(kWord, dice_.one_in(2)));
    std::vector<Value> packs{expressions_.load(type, false)};
    const size_t first = scope_.variables.size();
    scope_.variables.resize(first + 2 + dice_.below(2), packs.front());
    cascade_of(!dice_.one_in(6), [&] {
      for (size_t i = first; i < scope_.variables.size(); ++i) {
        if (dice_.one_in(2)) {
          Value pack = Writer::constant(type, 0);
          for (unsigned at = 0; at < type.elements; ++at)
            pack = out_.insert(pack, dice_.pick(words), Writer::constant(kWord, at));
          packs.push_back(pack);
        }
        scope_.variables[i].name = (dice_.one_in(2) ? packs.back() : dice_.pick(packs)).name;
      }
    });
    for (; scope_.variables.size() > first; scope_.variables.pop_back()) {
      const Value pack = scope_.variables.back();
      store(dice_.one_in(3) ? out_.insert(pack, dice_.pick(words), Writer::constant(kWord, 1)) : pack);
    }
  }

  // A value that only some lanes need, so that the backend wants to sink it.
  void guarded_use() {
    const Type type = expressions_.random_type();
    const Value value =
        dice_.one_in(3) ? expressions_.cross_lane(type, dice_.one_in(2)) : expressions_.fresh(type, false);
    branch_on(expressions_.condition(false), false, [&] { store(value); });
  }

  void leave_if(const Value& condition, const std::string& otherwise) {
    Loop& loop = loops_.back();
    out_.line(fmt::format("br {}, label %{}, label %{}", condition.typed(), loop.exit, otherwise));
    loop.arrivals.push_back({out_.block, scope_.variables});
  }

  void leave_loop() {
    if (loops_.empty()) return loop();
    // If the condition folds to true, the `if` that leads here is no longer in the loop, and other lanes meet
    // in it.
    if (loops_.back().cross_lane_count != expressions_.cross_lane_count()) return assign();
    const std::string stay = out_.fresh("stay");
    leave_if(expressions_.condition(is_uniform_next()), stay);
    out_.start_block(stay);
    scope_.is_converged &= depth_ == loops_.back().depth;
  }

  // It runs at most eight times. Variables with no PHI in its header start each trip afresh.
  void loop() {
    if (loops_.size() >= kDeepestLoop || depth_ >= kDeepestNesting) return assign();
    const Value trips = out_.binary("and", expressions_.operand(kWord, dice_.one_in(3)), 7);
    const std::string header = out_.fresh("loop");
    const Arrival entry{out_.block, scope_.variables};
    const Scope before = scope_;
    out_.line("br label %" + header);
    out_.start_block(header);
    const size_t phis_at = out_.body.size();
    const Value counter{kWord, '%' + out_.fresh("i")};
    for (Value& variable : scope_.variables) {
      if (!dice_.one_in(3)) variable.name = '%' + out_.fresh();
    }
    const std::vector<Value> at_header = scope_.variables;
    scope_.temporaries.insert(scope_.temporaries.end(), 3, counter);

    loops_.push_back({out_.fresh("exit"), ++depth_});
    assign();
    sequence();
    const Value next = out_.binary("add", counter, 1);
    Value is_done = out_.compare("uge", counter, trips);
    if (dice_.one_in(3)) is_done = out_.binary("or", is_done, expressions_.condition(false));
    leave_if(is_done, header);
    --depth_;

    std::string phis = fmt::format("  {} = phi i32 [ 0, %{} ], [ {}, %{} ]\n", counter.name, entry.block,
                                   next.name, out_.block);
    for (size_t i = 0; i < at_header.size(); ++i) {
      if (at_header[i].name == entry.variables[i].name) continue;
      phis +=
          fmt::format("  {} = phi {} [ {}, %{} ], [ {}, %{} ]\n", at_header[i].name, at_header[i].type.text(),
                      entry.variables[i].name, entry.block, scope_.variables[i].name, out_.block);
    }
    out_.body.insert(phis_at, phis);
    const Loop finished = std::move(loops_.back());
    loops_.pop_back();
    // With one exit, all that the loop computed is still in reach.
    if (finished.arrivals.size() > 1) scope_.temporaries = before.temporaries;
    scope_.is_converged = before.is_converged;
    meet(finished.exit, finished.arrivals);
  }

  void fill_stack() {
    out_.line(fmt::format("%array = alloca [{} x i32], addrspace(5)", kStackWords));
    out_.line(
        fmt::format("%stack = bitcast [{} x i32] addrspace(5)* %array to i32 addrspace(5)*", kStackWords));
    for (u32 i = 0; i < kStackWords; ++i) {
      const Value word = expressions_.operand(kWord, false);
      out_.line(
          fmt::format("store {}, {}", word.typed(), out_.address("%stack", 5, Writer::constant(kWord, i))));
    }
  }

  void load_variable(const std::string& place) {
    const Value loaded = out_.define(kWord, false, "load i32, " + place);
    Value& variable = any_variable();
    variable.name = out_.convert(loaded, variable.type).name;
  }

  void use_stack() {
    const auto place = [&] {
      return out_.address("%stack", 5,
                          out_.binary("and", expressions_.operand(kWord, false), kStackWords - 1));
    };
    const Value word = expressions_.operand(kWord, false);
    out_.line(fmt::format("store {}, {}", word.typed(), place()));
    load_variable(place());
  }

  void barrier() {
    out_.declarations.insert("declare void @llvm.amdgcn.s.barrier()");
    out_.line("fence syncscope(\"workgroup\") release");
    out_.line("call void @llvm.amdgcn.s.barrier()");
    out_.line("fence syncscope(\"workgroup\") acquire");
  }

  void exchange_through_lds() {
    if (depth_ > 0) return assign();
    const std::string lds =
        out_.define(fmt::format("bitcast [{} x i32] addrspace(3)* @lds to i32 addrspace(3)*", kLdsWords));
    out_.declarations.insert(fmt::format("@lds = internal addrspace(3) global [{} x i32] undef", kLdsWords));
    const Value word = expressions_.operand(kWord, false);
    out_.line(fmt::format("store {}, {}", word.typed(), out_.address(lds, 3, {kWord, "%id"})));
    barrier();
    load_variable(out_.address(lds, 3, out_.binary("urem", expressions_.operand(kWord, false), block_size_)));
    barrier();
  }

  Writer& out_;
  Dice& dice_;
  Scope scope_;
  Expressions expressions_;
  u32 block_size_;
  unsigned budget_;
  unsigned uniform_eighths_;
  std::vector<Kind> kinds_;
  std::vector<Loop> loops_;
  unsigned depth_ = 0;
  u32 next_word_ = 0;
};

}  // namespace

void write_body(Writer& out, u32 block_size, unsigned variables, unsigned size) {
  out.declarations.insert("declare i32 @llvm.amdgcn.workitem.id.x()");
  out.line("%id = call i32 @llvm.amdgcn.workitem.id.x()");
  out.line(fmt::format("%mine = getelementptr i32, i32 addrspace(1)* %out, {}",
                       out.binary("mul", {kWord, "%id"}, kOutputWords).typed()));
  Statements(out, block_size, size).write(variables);
}

}  // namespace lanediff::generate
