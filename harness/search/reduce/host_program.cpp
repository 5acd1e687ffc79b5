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
#include "bisect/fault.h"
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

  void leave_open(const std::function<bool(size_t)>& is_open) {
    for (size_t at = 0; at < bytes.size(); ++at) {
      const size_t first = at;
      while (at < bytes.size() && is_open(at)) ++at;
      if (at != first) open.push_back(fmt::format("{{{}, {}}}", first, at - first));
    }
  }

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
  wanted.leave_open([&](size_t at) {
    const auto has = [&](const std::vector<bool>& flags) { return at < flags.size() && flags[at]; };
    return has(run.undefined[index]) || has(run.unsettled[index]);
  });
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
    if (compiled_case.compiled().size() == 2)
      good_ = find_kernel(compiled_case.compiled().front().code, name_);
    // The emulator runs in order, so code that only breaks a timing rule gives the right values there.
    const std::optional<LoadedKernel> model = good_ || is_misbehaviour(finding.kind) ? good_ : kernel_;
    if (reference_ || !model) return;
    for (const Disturbance& disturbance : {Disturbance{}, Disturbance{.junk = {Junk::Kind::Zeros}},
                                           Disturbance{.junk = {Junk::Kind::Ones},
                                                       .wave_order = WaveOrder::Reverse,
                                                       .reverses_workgroups = true,
                                                       .reverses_lanes = true}})
      model_runs_.push_back(run(*model, {.disturbance = disturbance}));
    // A few runs do not show all that a clock or the order of atomics may change.
    const auto is_steady = [](const Run& one) {
      return one.finished() && !one.has_read_environment && !one.has_used_atomics;
    };
    if (!std::ranges::all_of(model_runs_, is_steady)) model_runs_.clear();
  }

  HostProgram write() const {
    HipKernel packed = hip_kernel(kernel_, launch_, settings_.source);
    const std::vector<Buffer> buffers = hip_buffers(*kernel_.code, launch_);
    const std::vector<u64> addresses = own_addresses(buffers);
    const std::vector<text::Words> stores = find_stores();
    const std::set<size_t> outputs = buffers_stored_by_ir(compiled_case_, name_, launch_);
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
      const std::optional<Expectation> known =
          expectation_of(i, buffer.has_initial && stores[i].empty() && !outputs.contains(i));
      const Expectation wanted = known.value_or(Expectation{});
      launch += fmt::format(
          R"(    {{{}, {}, /*is_variable=*/{}, /*is_given=*/{}, /*is_known=*/{},
     /*initial=*/{},
     /*expected=*/{},
     /*open=*/{{{}}},
     /*near=*/{{{}}},
     /*stores=*/{{{}}}}},
)",
          string_literal(buffer.name), type_of(buffer.type), buffer.is_variable, buffer.has_initial,
          known.has_value(),
          content_of(buffer.initial,
                     find_relocations(buffer.initial, buffer.pointer_offsets, buffers, addresses)),
          content_of(wanted.bytes, known ? find_relocations_in_output(wanted.bytes, buffer.pointer_offsets,
                                                                      buffers, addresses)
                                         : std::vector<Relocation>()),
          fmt::join(wanted.open, ", "), fmt::join(wanted.near, ",\n       "),
          fmt::join(stores[i], ",\n       "));
      require_room(launch.size());
    }
    std::string source = text::replaced(kHostTemplate, "@MARK@", kWrittenByReduce);
    source = text::replaced(
        source, "@ORIGIN@",
        reference_            ? "are what the IR means, by an interpreter of it"
        : model_runs_.empty() ? "are those that the case states"
        : good_               ? "are those that the case states, or else the good compiler's on an emulator"
                : "are those that the case states, or else the faulty code's own on an emulator,\n// which "
                  "runs in order. They show a fault of timing, and no other");
    source = text::replaced(source, "@TARGET@", compiled_case_.request().target.id());
    return {text::replaced(source, "@LAUNCH@", launch + "  }};"), std::move(packed.code_object)};
  }

 private:
  // By buffer, element, workgroup and wave.
  using Stores = std::map<std::tuple<size_t, u64, u64, unsigned>, u64>;

  Run run(const LoadedKernel& kernel, RunOptions options) const {
    const Program program(kernel.code);
    options.limits = settings_.limits;
    return run_on_emulator(Dispatch(program, *kernel.kernel, launch_, settings_.source), options);
  }

  // Nothing where nothing says what is right.
  std::optional<Expectation> expectation_of(size_t index, bool is_input) const {
    const Buffer& buffer = launch_.buffers[index];
    if (reference_) return from_reference(*reference_, index);
    if (buffer.expected) return within_tolerance(*buffer.expected, buffer);
    if (model_runs_.empty()) return is_input ? std::optional(Expectation{buffer.initial}) : std::nullopt;
    Expectation wanted = within_tolerance(model_runs_.front().buffers[index], buffer);
    // What unwritten state or the order of waves decides, in whole elements.
    Difference unsteady;
    for (const Run& other : model_runs_)
      unsteady.include(differing_elements(buffer, wanted.bytes, other.buffers[index]));
    wanted.leave_open([&](size_t at) { return unsteady.has(at / size_of(buffer.type)); });
    return wanted;
  }

  // The lanes that store, or with `wants_skipped` those that would if they were on.
  Stores stores_of(const LoadedKernel& kernel, bool wants_skipped = false) const {
    const Program program(kernel.code);
    const Dispatch dispatch(program, *kernel.kernel, launch_, settings_.source);
    Stores stores;
    const AccessWatcher::Tell tell = [&](const Wave& wave, const Instruction& instruction,
                                         const Access& access) {
      if (access.space != Access::Space::Global || !access.writes()) return;
      if (wants_skipped && instruction.format != Format::Global && instruction.format != Format::Flat) return;
      for (const unsigned lane :
           LanesOf(wants_skipped ? wave.registers.all_lanes & ~wave.registers.exec() : access.lanes)) {
        for (size_t i = 0; i < launch_.buffers.size(); ++i) {
          const u64 offset = access.addresses[lane] - dispatch.buffer_addresses[i];
          const unsigned size = size_of(launch_.buffers[i].type);
          if (offset >= launch_.buffers[i].initial.size()) continue;
          for (u64 element = offset / size; element * size < offset + access.bytes; ++element)
            stores[{i, element, wave.workgroup, wave.index}] |=
                instruction.format == Format::Smem ? wave.registers.exec() : lane_bit(lane);
        }
      }
      require_room(16 * stores.size());
    };
    run_on_emulator(dispatch,
                    {.limits = settings_.limits, .make_observers = one_observer<AccessWatcher>(tell)});
    return stores;
  }

  // For each buffer, which lanes of which waves answer for each element. A GPU cannot tell.
  std::vector<text::Words> find_stores() const {
    Stores stores = stores_of(kernel_);
    const std::string role = finding_.trace.empty() ? "" : finding_.trace.front().role;
    const Stores lacking = role == "skipped"            ? stores_of(kernel_, true)
                           : role == "missing" && good_ ? stores_of(*good_)
                                                        : Stores();
    std::set<std::pair<size_t, u64>> stored;
    for (const auto& [key, lanes] : stores) stored.emplace(std::get<0>(key), std::get<1>(key));
    for (const auto& [key, lanes] : lacking) {
      if (!stored.contains({std::get<0>(key), std::get<1>(key)})) stores[key] = lanes;
    }

    std::vector<text::Words> rows(launch_.buffers.size());
    for (const auto& [key, lanes] : stores) {
      const auto& [index, element, workgroup, wave] = key;
      rows[index].push_back(fmt::format("{{{}, {}, {}, {:#x}}}", element, workgroup, wave, lanes));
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
  std::optional<LoadedKernel> good_;
  // Without the reference: of code whose values are right, under several disturbances.
  std::vector<Run> model_runs_;
};

}  // namespace

HostProgram make_host_program(const CompiledCase& compiled_case, const Finding& finding) {
  return HostWriter(compiled_case, finding).write();
}

}  // namespace lanediff
