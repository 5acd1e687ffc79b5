#include "reduce/reduce.h"

#include "bisect/passes.h"
#include "case/case_folder.h"
#include "case/write_case.h"
#include "ir/text/function.h"
#include "reduce/candidate.h"
#include "reduce/host_program.h"
#include "reduce/issue_report.h"
#include "reduce/lit_writer.h"
#include "reduce/shrinker.h"
#include "support/error.h"
#include "support/replace_file.h"

namespace lanediff {
namespace {

constexpr int kLastFlushingRelease = 10;

struct Start {
  Tester tester;
  Candidate candidate;
  size_t lines = 0;
};

Start find_start(const Failure& failure, const JudgeSettings& settings) {
  const IrReproducer reproducer = make_ir_reproducer(failure, settings);
  std::shared_ptr<const Launch> stated;
  std::shared_ptr<Launch> bare;
  if (reproducer.subject.launch) {
    stated = std::make_shared<const Launch>(*reproducer.subject.launch);
    // They hold for this kernel only. From here on the reference says what is right.
    bare = std::make_shared<Launch>(*stated);
    for (Buffer& buffer : bare->buffers) buffer.expected.reset();
  }
  for (const Route& route : reproducer.routes) {
    Tester tester(reproducer, route, failure.result, settings);
    const Candidate whole{ir::parse(route.ir), reproducer.subject.kernel, bare};
    Candidate pruned = whole;
    if (whole.kernel) pruned.ir = ir::reachable_from(whole.ir, reproducer.symbols());
    if (tester.start_with(pruned) && !tester.obstacle()) return {tester, pruned, whole.ir.size()};
    // The compiler may crash on another function than the kernel.
    if (const Candidate any{whole.ir}; tester.fault().is_crash() && tester.start_with(any))
      return {tester, any, whole.ir.size()};
    if (tester.obstacle() && &route == &reproducer.routes.back()) {
      pruned.launch = stated;
      if (tester.start_with(pruned)) return {tester, pruned, whole.ir.size()};
    }
    if (pruned.ir != whole.ir && tester.start_with(whole) && !tester.obstacle())
      return {tester, whole, whole.ir.size()};
  }
  throw InputError(
      "{}: its IR does not fail against the IR interpreter. So the expected values are wrong, or the fault "
      "is in "
      "the front end{}",
      failure.result.case_file, failure.result.front_end ? ", " + *failure.result.front_end : "");
}

// Where the kernel has one right output, the case states it, and so stands without the reference.
void expect_what_is_settled(Case& subject, const Candidate& candidate, const Tester& tester) {
  const ReferenceRun run = tester.run_reference(candidate, subject.source);
  if (!run.finished() || run.open_choice) return;
  const bool are_floats_exact =
      !tester.floats_may_vary(subject) && std::ranges::all_of(tester.compilers(), [](const IrCompiler& one) {
        return one.compiler().release > kLastFlushingRelease &&
               !text::contains_any(text::joined(one.flags().backend, " "), {"fp-", "denormal"});
      });
  for (size_t i = 0; i < run.buffers.size(); ++i) {
    Buffer& buffer = subject.launch->buffers[i];
    const bool is_settled =
        std::ranges::count(run.undefined[i], true) + std::ranges::count(run.unsettled[i], true) == 0 &&
        run.approximations[i].empty() && (!is_float(buffer.type) || are_floats_exact);
    const bool is_output = run.buffers[i] != buffer.initial ||
                           std::ranges::all_of(buffer.initial, [](u8 byte) { return byte == 0; });
    if (is_settled && is_output && buffer.pointer_offsets.empty()) buffer.expected = run.buffers[i];
  }
}

fs::path write_files(const Candidate& candidate, const Tester& tester, const fs::path& folder) {
  const fs::path kernel = folder / "kernel.ll";
  write_file(kernel, ir::print(candidate.ir));
  Case subject = tester.case_of(candidate, kernel);
  subject.kernel = candidate.kernel;
  if (subject.launch) {
    expect_what_is_settled(subject, candidate, tester);
  } else {
    subject.launch.emplace();
  }
  return write_case(subject, folder);
}

void write_lit_tests(Reduction& reduction, const Tester& tester) {
  const IrCompiler& bad = tester.compilers().back();
  const fs::path folder = reduction.case_file.parent_path();
  const std::string fault =
      fmt::format("The fault with {}: {}.", bad.compiler().name(), gist_of(reduction.result));
  const auto add = [&](const char* name, const std::string& test) {
    write_file(reduction.lit_tests.emplace_back(folder / name), test);
  };
  add("test.ll", lit_test_from_ir(bad, folder / "kernel.ll", fault));
  if (!reduction.passes) return;
  if (const std::optional<std::string> test = lit_test_from_mir(bad, *reduction.passes, fault))
    add("test.mir", *test);
}

void write_host_program(Reduction& reduction, const Tester& tester) try {
  if (tester.fault().is_crash()) return;
  Result heading;
  const CompiledCase compiled_case(load_case(reduction.case_file), {}, tester.settings(), heading);
  const auto [source, code] = make_host_program(compiled_case, Fault(reduction.result).finding());
  const fs::path file = reduction.case_file.parent_path() / "host.cpp";
  write_file(file, source);
  write_file(file.parent_path() / "host.hsaco", {reinterpret_cast<const char*>(code.data()), code.size()});
  reduction.host_program = file;
} catch (const Unsupported& obstacle) {
  reduction.why_no_host_program = obstacle.what();
}

}  // namespace

Reduction reduce(const Case& subject, const std::optional<Target>& target, const JudgeSettings& settings,
                 const ReduceOptions& options) {
  const auto deadline = std::chrono::steady_clock::now() + options.budget;
  const CaseFolder folder(options.folder, CaseWriter::Reduce);
  folder.require_nothing_at_risk();
  const Failure failure = find_failure(subject, target, settings);
  auto [tester, candidate, lines] = find_start(failure, settings);
  // A folder that cannot be written is met before the long search.
  make_folder(options.folder);
  TemporaryFolder(options.folder).write("proof", "");
  Reduction reduction{.before = size_of(candidate), .obstacle = tester.obstacle()};
  reduction.before.lines = lines;
  if (!reduction.obstacle) {
    Shrinker shrinker(tester, options, deadline);
    candidate = shrinker.shrink(std::move(candidate));
    reduction.ran_out_of_time = shrinker.was_cut_short();
  }
  reduction.after = size_of(candidate);
  reduction.tests = tester.tests();
  folder.clear();
  folder.write([&] { reduction.case_file = write_files(candidate, tester, options.folder); });
  reduction.result = judge_case(reduction.case_file, {}, tester.settings()).front();
  if (tester.fault().outcome_in(reduction.result) != Outcome::Bad)
    throw Unsupported("{}: as written, it no longer has the fault: {}", reduction.case_file.string(),
                      gist_of(reduction.result));
  if (options.bisection_budget.count() > 0)
    reduction.passes =
        bisect_passes(load_case(reduction.case_file), {}, tester.settings(), options.bisection_budget);
  folder.write([&] {
    write_lit_tests(reduction, tester);
    write_host_program(reduction, tester);
  });
  const std::string report = issue_report(reduction, tester);
  folder.write([&] { write_file(options.folder / "report.md", report); });
  return reduction;
}

}  // namespace lanediff
