#include "reduce/host_program.h"

#include <fmt/ranges.h>

#include "case/case_folder.h"
#include "case/pointers.h"
#include "devices/hip_kernel.h"
#include "explain/access_watcher.h"
#include "judge/reference.h"
#include "judge/source_bounds.h"
#include "judge/variables.h"
#include "support/error.h"

// host.cpp.in, as kHostTemplate.
#include "case/text.h"
#include "host.inc"

namespace lanediff {
namespace {

// A compiler takes seconds over this much.
constexpr size_t kMostSourceBytes = 16 << 20;

void require_room(size_t bytes) {
  if (bytes > kMostSourceBytes)
    throw Unsupported("the launch has too much data for a source file of {} MiB", kMostSourceBytes >> 20);
}

std::string string_literal(std::string_view name) {
  std::string text = "\"";
  for (const unsigned char letter : name) {
    const bool is_plain = std::isalnum(letter) != 0 || letter == '_' || letter == '.' || letter == '-';
    text += is_plain ? std::string(1, static_cast<char>(letter)) : fmt::format("\\{:03o}", letter);
  }
  return text + '"';
}

// As words, without the zeros at the end.
std::string words_of(std::span<const u8> bytes) {
  while (!bytes.empty() && bytes.back() == 0) bytes = bytes.first(bytes.size() - 1);
  require_room(bytes.size());
  std::string text = "{";
  for (size_t at = 0; at < bytes.size(); at += sizeof(u32)) {
    u32 word = 0;
    std::memcpy(&word, &bytes[at], std::min(sizeof word, bytes.size() - at));
    text += fmt::format("{}{:#x}", at == 0 ? "" : at % 32 == 0 ? ",\n       " : ", ", word);
  }
  return text + '}';
}

std::string content_of(std::span<const u8> bytes, std::span<const Relocation> relocations) {
  text::Words pointers;
  for (const auto& [at, part, buffer, offset] : relocations)
    pointers.push_back(fmt::format(
        "{{{}, {}, {}, {:#x}}}", at,
        std::array{"kWhole", "kLowHalf", "kHighHalf"}.at(static_cast<size_t>(part)), buffer, offset));
  return fmt::format("{{{}, {}, {{{}}}}}", bytes.size(), words_of(bytes), fmt::join(pointers, ", "));
}

std::string type_of(ScalarType type) {
  const char* kind = type == ScalarType::BF16  ? "kBrainFloat"
                     : is_float(type)          ? "kFloat"
                     : is_signed_integer(type) ? "kSigned"
                                               : "kUnsigned";
  return fmt::format("{{{}, {}}}", kind, size_of(type));
}

// What a buffer should hold, and the rows that say where it may hold something else.
struct Expectation {
  Bytes bytes;
  text::Words open;
  text::Words near;

  void allow(u64 at, ScalarType type, double distance) {
    if (std::isfinite(distance)) {
      near.push_back(fmt::format("{{{}, {}, {:a}}}", at, type_of(type), distance));
    } else {
      open.push_back(fmt::format("{{{}, {}}}", at, size_of(type)));
    }
  }
};

Expectation from_reference(const ReferenceRun& run, size_t index) {
  Expectation wanted{run.buffers[index]};
  const auto is_open = [&](size_t at) {
    const auto has = [&](const std::vector<bool>& flags) { return at < flags.size() && flags[at]; };
    return has(run.undefined[index]) || has(run.unsettled[index]);
  };
  for (size_t at = 0; at < wanted.bytes.size(); ++at) {
    const size_t first = at;
    while (is_open(at)) ++at;
    if (at != first) wanted.open.push_back(fmt::format("{{{}, {}}}", first, at - first));
  }
  for (const auto& [offset, type, error] : run.approximations[index]) wanted.allow(offset, type, error);
  return wanted;
}

Expectation within_tolerance(const Bytes& values, const Buffer& buffer) {
  Expectation wanted{values};
  const double tolerance = buffer.tolerance.value_or(default_tolerance(buffer.type));
  if (!is_float(buffer.type) || tolerance + buffer.absolute_tolerance == 0) return wanted;
  for (size_t at = 0; at < values.size(); at += size_of(buffer.type)) {
    const double value = float_at(buffer.type, &values[at]);
    if (std::isfinite(value))
      wanted.allow(at, buffer.type, tolerance * std::fabs(value) + buffer.absolute_tolerance);
  }
  return wanted;
}

class HostWriter {
 public:
  HostWriter(const CompiledCase& compiled_case, const Finding& finding)
      : compiled_case_(compiled_case),
        finding_(finding),
        name_(compiled_case.subject().kernel),
        kernel_(find_kernel(compiled_case.compiled().back().code, name_)),
        launch_(
            with_variables(*compiled_case.subject().launch, writable_variables(compiled_case, name_).shared)
                .value_or(*compiled_case.subject().launch)),
        reference_(ask_reference(compiled_case, name_, launch_, 1)),
        settings_(compiled_case.settings().run) {
    settings_.source = source_bounds(compiled_case, name_, launch_, reference_);
    if (reference_ && (!reference_->finished() || reference_->open_choice)) reference_.reset();
    if (!reference_ && compiled_case.compiled().size() == 2)
      good_ = run_watching(find_kernel(compiled_case.compiled().front().code, name_), {});
  }

  HostProgram write() const {
    HipKernel packed = hip_kernel(kernel_, launch_, settings_.source);
    const std::vector<Buffer> buffers = hip_buffers(*kernel_.code, launch_);
    const std::vector<u64> addresses = own_addresses(buffers);
    const std::vector<text::Words> stores = find_stores();
    const Argument& arguments = packed.arguments;
    std::string launch = fmt::format(
        "const Launch kLaunch = {{\n  {}, {{{}}}, {{{}}}, /*lds=*/{}, /*stack=*/{},\n  /*arguments=*/{},\n  "
        "{{\n",
        string_literal(packed.symbol), fmt::join(packed.grid, ", "), fmt::join(packed.block, ", "),
        packed.dynamic_lds, packed.stack_bytes,
        content_of(arguments.bytes,
                   find_relocations(arguments.bytes, arguments.pointer_offsets, buffers, addresses)));
    for (size_t i = 0; i < buffers.size(); ++i) {
      const Buffer& buffer = buffers[i];
      const Expectation wanted = expectation_of(i);
      launch += fmt::format(
          R"(    {{{}, {}, /*is_variable=*/{}, /*is_given=*/{},
     /*initial=*/{},
     /*expected=*/{},
     /*open=*/{{{}}},
     /*near=*/{{{}}},
     /*stores=*/{{{}}}}},
)",
          string_literal(buffer.name), type_of(buffer.type), buffer.is_variable, buffer.has_initial,
          content_of(buffer.initial,
                     find_relocations(buffer.initial, buffer.pointer_offsets, buffers, addresses)),
          content_of(wanted.bytes,
                     find_relocations_in_output(wanted.bytes, buffer.pointer_offsets, buffers, addresses)),
          fmt::join(wanted.open, ", "), fmt::join(wanted.near, ",\n       "),
          fmt::join(stores[i], ",\n       "));
      require_room(launch.size());
    }
    std::string source = text::replaced(kHostTemplate, "@MARK@", kWrittenByReduce);
    source = text::replaced(source, "@TARGET@", compiled_case_.request().target.id());
    return {text::replaced(source, "@LAUNCH@", launch + "  }};"), std::move(packed.code_object)};
  }

 private:
  Run run_watching(const LoadedKernel& kernel,
                   const std::function<void(const Dispatch&, const Wave&, const Instruction&, const Access&)>&
                       watch) const {
    const Program program(kernel.code);
    const Dispatch dispatch(program, *kernel.kernel, launch_, settings_.source);
    const AccessWatcher::Tell tell = [&](const Wave& wave, const Instruction& instruction,
                                         const Access& access) {
      if (watch) watch(dispatch, wave, instruction, access);
    };
    return run_on_emulator(dispatch,
                           {.limits = settings_.limits, .make_observers = one_observer<AccessWatcher>(tell)});
  }

  Expectation expectation_of(size_t index) const {
    const Buffer& buffer = launch_.buffers[index];
    if (reference_) return from_reference(*reference_, index);
    if (buffer.expected) return within_tolerance(*buffer.expected, buffer);
    if (good_ && good_->finished()) return within_tolerance(good_->buffers[index], buffer);
    return {Bytes(buffer.initial.size()), {fmt::format("{{0, {}}}", buffer.initial.size())}};
  }

  // For each buffer, which lanes of which waves store to each element. A GPU cannot tell.
  std::vector<text::Words> find_stores() const {
    std::map<std::tuple<size_t, u64, u64, unsigned>, u64> lanes;
    run_watching(kernel_, [&](const Dispatch& dispatch, const Wave& wave, const Instruction& instruction,
                              const Access& access) {
      if (access.space != Access::Space::Global || !access.writes()) return;
      for (const unsigned lane : LanesOf(access.lanes)) {
        for (size_t i = 0; i < launch_.buffers.size(); ++i) {
          const u64 offset = access.addresses[lane] - dispatch.buffer_addresses[i];
          const unsigned size = size_of(launch_.buffers[i].type);
          if (offset >= launch_.buffers[i].initial.size()) continue;
          for (u64 element = offset / size; element * size < offset + access.bytes; ++element)
            lanes[{i, element, wave.workgroup, wave.index}] |=
                instruction.format == Format::Smem ? wave.registers.exec() : lane_bit(lane);
        }
      }
      require_room(16 * lanes.size());
    });
    // Lanes that should have stored, and did not.
    const auto buffer = std::ranges::find(launch_.buffers, finding_.argument, &Buffer::name);
    if (buffer != launch_.buffers.end() && finding_.values && finding_.wave && !finding_.trace.empty() &&
        text::is_any(finding_.trace.front().role, {"skipped", "missing"}))
      lanes[{buffer - launch_.buffers.begin(), finding_.values->rows.front().element,
             finding_.wave->workgroup, finding_.wave->wave}] |= finding_.lanes;

    std::vector<text::Words> rows(launch_.buffers.size());
    for (const auto& [key, mask] : lanes) {
      const auto& [index, element, workgroup, wave] = key;
      rows[index].push_back(fmt::format("{{{}, {}, {}, {:#x}}}", element, workgroup, wave, mask));
    }
    return rows;
  }

  const CompiledCase& compiled_case_;
  const Finding& finding_;
  const std::optional<std::string>& name_;
  LoadedKernel kernel_;
  Launch launch_;
  std::optional<ReferenceRun> reference_;
  RunSettings settings_;
  std::optional<Run> good_;
};

}  // namespace

HostProgram make_host_program(const CompiledCase& compiled_case, const Finding& finding) {
  return HostWriter(compiled_case, finding).write();
}

}  // namespace lanediff
