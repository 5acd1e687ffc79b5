#include "compiler_passes/catalogue/catalogue.h"

namespace lanediff::gcn {

const std::vector<Transformation>& catalogue() {
  // clang-format off
  static const std::vector<Transformation> all = {
    {"regseq-phi", {
      {"off", "", {}, "",
       "a REG_SEQUENCE reaches a PHI through copies"},
      {"on", "", {"gcn-regseq-phi"}, "",
       "the copies between a REG_SEQUENCE and a PHI are removed"},
      {"faulty", "observed", {"gcn-regseq-phi-postra-sink"}, "gcn-regseq-phi-postra-sink",
       "the def of a subregister sinks away from a use of the whole register"},
      {"masked", "observed", {"gcn-regseq-phi", "gcn-regseq-phi-postra-sink"}, "gcn-regseq-phi-postra-sink",
       "the same fault with the change on, which only hides it"}}},
    {"uniform-phi", {
      {"off", "", {"gcn-uniform-phi-undo"}, "",
       "a uniform PHI moves to the VALU for a constant in a VGPR"},
      {"on", "", {"gcn-uniform-phi"}, "",
       "the constant becomes an S_MOV, and the PHI stays scalar"},
      {"faulty", "feared", {"gcn-uniform-phi-keep-scalar", "gcn-uniform-phi", "gcn-uniform-phi-reveal"},
       "gcn-uniform-phi-keep-scalar",
       "the PHI stays scalar although the fold is refused"},
      {"wrong-fold", "injected", {"gcn-uniform-phi-wrong-fold", "gcn-uniform-phi"},
       "gcn-uniform-phi-wrong-fold",
       "an instruction that only reads a constant is folded as if it moved it"}}},
    {"sink-exec", {
      {"off", "", {"gcn-sink-exec-pin", "gcn-sink-exec-unpin"}, "",
       "a VALU instruction's use of EXEC keeps it from sinking"},
      {"on", "", {"gcn-sink-exec-pin", "gcn-sink-exec-unpin", "gcn-sink-exec"}, "",
       "VALU instructions sink, unless they read EXEC as data"},
      {"faulty", "observed",
       {"gcn-sink-exec-pin", "gcn-sink-exec-unpin", "gcn-sink-exec", "gcn-sink-exec-compare"},
       "gcn-sink-exec-compare",
       "a compare sinks past a change of EXEC"},
      {"into-loop", "feared",
       {"gcn-sink-exec-pin", "gcn-sink-exec-unpin", "gcn-sink-exec", "gcn-sink-exec-into-loop"},
       "gcn-sink-exec-into-loop",
       "a def sinks into a divergent loop and is used after it"},
      {"out-of-loop", "observed",
       {"gcn-sink-exec-pin", "gcn-sink-exec-unpin", "gcn-sink-exec", "gcn-sink-exec-out-of-loop"},
       "gcn-sink-exec-out-of-loop",
       "an instruction that reads an SGPR sinks out of a divergent loop"}}},
    {"xnor", {
      {"off", "", {"gcn-xnor-undo"}, "",
       "every xnor is selected for the SALU, and moved to the VALU later"},
      {"on", "", {"gcn-xnor-undo", "gcn-xnor", "gcn-xnor-peephole"}, "",
       "xnor is selected by divergence, and the NOT of an SGPR stays on the SALU"},
      {"faulty", "injected", {"gcn-xnor-undo", "gcn-xnor", "gcn-xnor-peephole", "gcn-xnor-first-lane"},
       "gcn-xnor-first-lane",
       "the peephole also takes a divergent operand, through its first lane"},
      {"no-peephole", "observed", {"gcn-xnor-undo", "gcn-xnor"}, "",
       "no wrong value, but one more VALU instruction"}}},
    {"xnack-clause", {
      {"off", "", {"gcn-xnack-clause-undo"}, "",
       "no memory clauses are formed"},
      {"on", "", {"gcn-xnack-clause-undo", "gcn-xnack-clause"}, "",
       "clauses are formed, without loads whose result is coalesced with an operand"},
      {"faulty", "observed", {"gcn-xnack-clause-undo", "gcn-xnack-clause-coalesced", "gcn-xnack-clause"},
       "gcn-xnack-clause-coalesced",
       "such a load is bundled with early-clobber defs, and the set-up of its address is deleted"},
      {"unbroken", "injected", {"gcn-xnack-clause-undo", "gcn-xnack-clause", "gcn-xnack-clause-unbroken"},
       "gcn-xnack-clause-unbroken",
       "a clause that overwrites its own address stays unbroken"}}},
  };
  // clang-format on
  return all;
}

}  // namespace lanediff::gcn
