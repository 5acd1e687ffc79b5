#include "checks/order/caches.h"

#include "checks/wait_counters.h"

namespace lanediff::order {

std::optional<CacheOperation> cache_operation(const Instruction& instruction) {
  const std::string& name = instruction.opcode->name;
  if (name == "buffer_wbl2") return {{kDevice, false}};
  if (name == "buffer_inv") return {{instruction.text.ends_with("sc1") ? kDevice : kWorkgroup, true}};
  if (name == "buffer_gl0_inv") return {{kWorkgroup, true}};
  if (name == "buffer_gl1_inv" || name == "buffer_invl2" || name.starts_with("buffer_wbinvl1"))
    return {{kDevice, true}};
  return std::nullopt;
}

bool are_waves_apart(const Dispatch& dispatch) {
  constexpr unsigned kWgpMode = 29;
  const bool is_in_wgp_mode = dispatch.program.processor().family() != Family::Gfx9 &&
                              bit(dispatch.kernel.descriptor.rsrc1, kWgpMode);
  return dispatch.waves_per_workgroup > 1 && (is_in_wgp_mode || splits_workgroups(dispatch));
}

}  // namespace lanediff::order
