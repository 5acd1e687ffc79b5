// Passes that cannot be skipped. Nothing here runs MIR, but another release that compiles the case rightly
// can finish it: the first stage whose output that release gets wrong too has made the fault. Without such a
// release, the passes that only move values are ruled out.

#include "bisect/machine_ir.h"
#include "bisect/pass_search.h"
#include "toolchain/installed.h"
#include "toolchain/releases.h"

namespace lanediff {
namespace {

// Each costs a compile for each stage.
constexpr size_t kMostPeers = 3;
constexpr size_t kMostUnclearStages = 2;
// Releases differ in this many keys of MIR at most.
constexpr int kMostUnknownKeys = 40;

// Those already on this machine, the nearest release first, since their MIR is most alike.
std::vector<const Compiler*> other_llcs(const Compiler& own) {
  std::map<int, const Compiler*> by_release;
  std::vector<fs::path> programs = find_all_installed("llc");
  for (int release = kFirstCondaRelease; release <= kLastCondaRelease; ++release) {
    if (const std::optional<fs::path> cached = find_cached_llc(release)) programs.push_back(*cached);
  }
  for (const fs::path& program : programs) {
    const Compiler& llc = Compiler::identify_installed(program);
    if (llc.identity != own.identity)
      by_release.try_emplace(2 * std::abs(llc.release - own.release) + (llc.release < own.release ? 1 : 0),
                             &llc);
  }
  std::vector<const Compiler*> all;
  all.reserve(by_release.size());
  for (const auto& [distance, llc] : by_release) all.push_back(llc);
  return all;
}

// The key of MIR that a release does not know, or spells otherwise. Its message quotes the line.
std::string_view refused_key(std::string_view log) {
  const std::string_view message = text::after(log, "YAML:");
  if (text::contains(message, "unknown key '"))
    return text::until(text::after(message, "unknown key '"), "'");
  return text::trimmed(text::until(text::after(message, "\n"), ":\n"));
}

// What computes, without its encoding, and once each the constants that are moved. Allocation and its
// lowering only add, drop and change the rest.
std::multiset<std::string> computations_in(const std::string& machine_ir) {
  std::multiset<std::string> opcodes;
  for (const std::string_view instruction : instructions_in(machine_ir)) {
    const std::string_view opcode = text::until(instruction, " ");
    const bool is_move =
        text::starts_with_any(opcode, {"V_MOV_B", "S_MOV_B", "V_ACCVGPR_", "AV_MOV_", "V_PK_MOV_"}) &&
        !text::contains(opcode, "dpp");
    const std::string source(text::until(text::after(instruction, " "), ","));
    if (is_move && source.find_first_of("-0123456789") == 0 && !opcodes.contains(source))
      opcodes.insert(source);
    if (is_move ||
        text::starts_with_any(opcode, {"S_WAIT", "S_NOP", "S_DELAY_ALU", "S_CLAUSE", "S_SENDMSG", "DBG_",
                                       "CFI_", "ADJCALLSTACK", "ATOMIC_FENCE", "BUFFER_WB", "BUFFER_INV",
                                       "BUFFER_GL", "GLOBAL_INV", "GLOBAL_WB"}) ||
        text::is_any(opcode,
                     {"COPY", "PHI", "REG_SEQUENCE", "INSERT_SUBREG", "IMPLICIT_DEF", "KILL", "BUNDLE"}))
      continue;
    std::string plain(opcode);
    for (const char* form : {"_e32", "_e64", "_twoaddr", "_threeaddr"})
      plain = text::replaced(plain, form, "");
    opcodes.insert(plain);
  }
  return opcodes;
}

class SelectionSearch {
 public:
  SelectionSearch(PassSearch& search, const Setup& failing, const std::string& lead)
      : search_(search),
        runner_(search.runner),
        pipeline_(search.pipeline),
        failing_(failing),
        lead_(lead),
        stages_(runner_.trace(failing).changers(pipeline_.first_selector(), pipeline_.passes.size())) {
    runner_.test(failing, "the least that fails");
    symptom_ = runner_.symptom();
    // It does not say that it changes anything.
    if (!stages_.empty() && stages_.front() != pipeline_.first_selector())
      stages_.insert(stages_.begin(), pipeline_.first_selector());
  }

  bool run() {
    // GlobalISel's combiners run even where they are told not to optimise.
    const std::optional<size_t> needed =
        search_.last_needed(failing_, pipeline_.first_selector(), pipeline_.last_selector());
    if (needed)
      return search_.blame(
          *needed, lead_ + " The case passes when this pass is skipped, and no later one matters.", true);
    return hand_over() || rule_out_moves();
  }

 private:
  const std::string& label(size_t index) const { return search_.pass(index).label(); }

  // Empty where the compiler cannot stop there.
  const std::string& code_after(size_t stage) {
    const auto [place, is_new] = code_.try_emplace(stage);
    if (is_new) place->second = runner_.code_at(failing_, PassEnd::After, search_.pass(stage));
    return place->second;
  }

  bool hand_over() {
    if (failing_.compiler.compiler().is_clang()) return false;
    std::vector<const Compiler*> peers = other_llcs(failing_.compiler.compiler());
    if (const std::optional<Compiler>& good = runner_.reproducer().good_llc)
      peers.insert(peers.begin(), &*good);
    size_t tried = 0;
    for (const Compiler* llc : peers) {
      const Setup peer{failing_.compiler.by(*llc), failing_.input};
      if (runner_.test(peer, "the same with " + llc->name()) != Outcome::Good) continue;
      if (hand_over_to(peer)) return true;
      if (++tried == kMostPeers) break;
    }
    return false;
  }

  // The peer's own module stands in where it cannot read this one's.
  Setup handed_over(const Setup& peer, size_t stage) {
    const Pass& pass = search_.pass(stage);
    std::string code = code_after(stage);
    bool has_own_module = true;
    for (int attempt = 0;; ++attempt) {
      const Setup setup = runner_.resume(peer, PassEnd::After, pass, code);
      const IrCompiler::Output output = runner_.observe(setup);
      if (!output.failure || attempt == kMostUnknownKeys) return setup;
      if (const std::string_view key = refused_key(output.log); !key.empty()) {
        code = without_key(code, key);
      } else if (std::exchange(has_own_module, false)) {
        const IrCompiler::Output own = runner_.observe(peer.with({"-stop-after=" + pass.name}));
        if (own.failure) return setup;
        const std::string module = read_file(own.file);
        code.replace(0, code.find("\n..."), module.substr(0, module.find("\n...")));
      } else {
        return setup;
      }
    }
  }

  bool hand_over_to(const Setup& peer) {
    const std::string name = peer.compiler.compiler().name();
    // Those since the last stage that the peer finished rightly.
    std::vector<size_t> open;
    size_t unclear = 0;
    bool has_fitted = false;
    for (const size_t stage : stages_) {
      if (stage >= pipeline_.first_allocator()) break;
      if (!search_.needless.contains(stage)) open.push_back(stage);
      if (code_after(stage).empty()) continue;
      const Outcome outcome =
          runner_.test(handed_over(peer, stage), fmt::format("up to {}, and then {}", label(stage), name));
      if (outcome == Outcome::Good) {
        open.clear();
        cleared_ = std::max(cleared_, stage + 1);
      }
      has_fitted |= outcome == Outcome::Good;
      if (outcome == Outcome::Unclear && !has_fitted && ++unclear == kMostUnclearStages) break;
      if (outcome != Outcome::Bad) continue;
      // Another fault may come of the two releases not fitting together.
      if (open.empty() || runner_.symptom() != symptom_) return false;
      const std::string account = fmt::format(
          "{} {} compiles the case rightly, but has the same fault if it goes on from this build's code "
          "after {}",
          lead_, name, label(stage));
      search_.found.first_stage = label(stage);
      const char* part = is_in_selection(stage) ? stage::kSelection : stage::kMachinePasses;
      if (open.size() > 1) return search_.blame_stage(part, account + '.', open);
      if (open.front() == pipeline_.first_selector() && !search_.is_ir_cleared() && !takes_ir_rightly(peer))
        return false;
      search_.setup = failing_;
      search_.blame(open.front(), account + ", and not from before it.", true);
      search_.found.stage = part;
      return true;
    }
    return false;
  }

  // Where the IR interpreter could not clear what the selector is given.
  bool takes_ir_rightly(const Setup& peer) {
    const Pass& selector = search_.pass(pipeline_.first_selector());
    const std::optional<fs::path> ir = runner_.stop_at(failing_, PassEnd::Before, selector);
    return ir && runner_.test(peer.on(*ir).with({"-start-before=" + selector.name}),
                              fmt::format("up to the selector, and then {}",
                                          peer.compiler.compiler().name())) == Outcome::Good;
  }

  bool is_in_selection(size_t stage) const {
    return stage <= pipeline_.last_selector() ||
           text::is_any(label(stage),
                        {"si-fix-sgpr-copies", "si-i1-copies", "finalize-isel", "expand-isel-pseudos"});
  }

  // Whether registers that lie elsewhere leave the fault as it is, to the bit.
  bool survives_other_registers() {
    const auto is_same = [&](Outcome outcome) {
      return outcome == Outcome::Bad && runner_.symptom() == symptom_;
    };
    const bool is_fast = pipeline_.position_of({"regallocfast"}) < pipeline_.passes.size();
    const Outcome fast = is_fast ? Outcome::Unclear : runner_.test(failing_.with({"-optimize-regalloc=0"}));
    return is_same(fast != Outcome::Unclear ? fast : search_.test_other_allocator(failing_));
  }

  // The stages that are not cleared, short of those that cannot have changed a value.
  std::vector<size_t> suspects_before(size_t end, bool are_moves_cleared) {
    std::vector<size_t> suspects;
    std::optional<std::multiset<std::string>> before;
    for (const size_t stage : stages_) {
      if (stage >= end) break;
      const std::string& code = code_after(stage);
      const auto after = code.empty() ? std::nullopt : std::optional(computations_in(code));
      const bool only_moves =
          are_moves_cleared && stage > pipeline_.last_selector() && (!after || after == before);
      // The emulator runs in order, so no wait changes a value.
      const bool only_waits = text::is_any(label(stage), {kWaitPass, kHazardPass}) && after == before;
      if (stage >= cleared_ && !only_moves && !only_waits && !search_.needless.contains(stage))
        suspects.push_back(stage);
      if (after) before = after;
    }
    return suspects;
  }

  bool rule_out_moves() {
    const size_t end = pipeline_.passes.size();
    if (cleared_ > pipeline_.last_selector()) {
      return search_.blame_stage(
          stage::kCodeGeneration,
          fmt::format("{} Another release finishes this build's code rightly from after {}, so the fault "
                      "comes later, perhaps only as the code is printed or encoded.",
                      lead_, label(cleared_ - 1)),
          suspects_before(end, false));
    }
    const bool needs_selector = search_.test_other_selector(failing_) == Outcome::Good;
    if (!needs_selector && !search_.is_ir_cleared()) {
      return search_.blame_stage(nullptr,
                                 lead_ +
                                     " Neither the other selector, nor another register allocator, nor "
                                     "skipping any one pass mends it.",
                                 runner_.trace(failing_).changers(search_.cleared, end));
    }
    const bool are_moves_cleared = survives_other_registers();
    const std::vector<size_t> suspects =
        suspects_before(needs_selector ? pipeline_.first_allocator() : end, are_moves_cleared);
    std::string account =
        lead_ +
        (needs_selector
             ? " The case passes with the other selector."
             : " The IR is right when it reaches the selector, and the other selector does not mend it.");
    if (are_moves_cleared)
      account += " Other registers give the very same fault, so passes that only move values are ruled out.";
    if (needs_selector && suspects.size() == 1) {
      search_.setup = failing_;
      return search_.blame(suspects.front(), account + " No other pass changes what the code computes.",
                           false);
    }
    const bool is_selection =
        needs_selector || std::ranges::all_of(suspects, [&](size_t stage) { return is_in_selection(stage); });
    if (is_selection && !needs_selector)
      account += " A fault in printing or encoding an instruction would look the same.";
    return search_.blame_stage(is_selection ? stage::kSelection : stage::kCodeGeneration, account, suspects);
  }

  PassSearch& search_;
  ExperimentRunner& runner_;
  const Pipeline& pipeline_;
  const Setup& failing_;
  const std::string& lead_;
  // The passes from the selector on that change the code.
  std::vector<size_t> stages_;
  std::map<size_t, std::string> code_;
  std::string symptom_;
  // Another release finishes the code rightly from before this pass.
  size_t cleared_ = 0;
};

}  // namespace

bool search_selection(PassSearch& search, const Setup& failing, const std::string& lead) {
  return SelectionSearch(search, failing, lead).run();
}

}  // namespace lanediff
