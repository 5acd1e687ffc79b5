#include "toolchain/shader_kernel.h"

#include "ir/text/attributes.h"
#include "ir/text/body.h"
#include "support/error.h"
#include "toolchain/shader/kernel_abi.h"
#include "toolchain/shader/probe.h"

namespace lanediff {
namespace {

using ir::IrBody;
using text::Words;

constexpr std::string_view kShortPointer = "ptr addrspace(6)";
constexpr std::string_view kConstantPointer = "ptr addrspace(4)";
constexpr std::string_view kAxes = "xyz";

[[noreturn]] void give_up(std::string_view cause) {
  throw Unsupported("RADV's IR for this shader cannot be wrapped in a kernel: {}", cause);
}

bool any_operation(std::string_view) { return true; }

bool is_conversion(std::string_view operation) {
  return text::starts_with_any(operation, {"ptrtoint ", "insertelement ", "bitcast "});
}

bool is_arithmetic(std::string_view operation) {
  return !text::starts_with_any(operation, {"load ", "call "});
}

// The entry point, as it turns into the kernel.
class EntryPoint {
 public:
  EntryPoint(std::string_view header, std::string_view body, const Shader& shader, u32 wave_size)
      : shader_(shader), wave_size_(wave_size), body_(body) {
    const std::string list = IrBody::named(text::after(header.substr(0, header.rfind(')')), "("));
    for (const std::string_view parameter : text::split(list, ",")) {
      const std::string name = IrBody::names_in(parameter).at(0);
      parameters_[name] = text::trimmed(parameter);
      if (parameters_[name].starts_with("i32 %")) local_ids_.push_back(name);
    }
    mend_phis();
    read_probes();
    use_descriptor_table();
    for (const auto& [name, declaration] : parameters_) {
      if (body_.uses(name)) define(name, declaration);
    }
  }

  std::string text(std::string_view attributes) const {
    Words arguments;
    const auto add = [&](std::string_view name, u32 bytes) {
      if (bytes != 0)
        arguments.push_back(fmt::format("{} byref([{} x i8]) align 16 %{}", kConstantPointer, bytes, name));
    };
    add(kDescriptorsArgument, shader_.descriptor_count() * kDescriptorBytes);
    add(kPushArgument, kernel_push_bytes(shader_));
    Words lines = body_.lines;
    lines.insert(lines.begin() + (lines.at(0).starts_with(' ') ? 0 : 1), prologue_.begin(), prologue_.end());
    std::string name;
    for (const char character : shader_.entry_point)
      name += std::isalnum(static_cast<u8>(character)) != 0
                  ? std::string(1, character)
                  : fmt::format("\\{:02X}", static_cast<u8>(character));
    return fmt::format("define amdgpu_kernel void @\"{}\"({}) {}{}\n{}\n}}\n", name,
                       text::joined(arguments, ", "), ir::kNoHostcall, attributes,
                       text::replaced(text::joined(lines, "\n"), kShortPointer, kConstantPointer));
  }

  // Of the intrinsics that the prologue calls.
  const std::set<std::string>& declarations() const { return declarations_; }

 private:
  // RADV 22.3 gives a reduction's float to a phi of integers, which only a parser would notice.
  void mend_phis() {
    // For each cast, its type and its operand.
    std::map<std::string, std::pair<std::string, std::string>> casts;
    for (const std::string& line : body_.lines) {
      const std::string_view operation = IrBody::operation_of(line);
      const Words names = IrBody::names_in(line);
      if (operation.starts_with("bitcast ") && names.size() == 2)
        casts[names[0]] = {std::string(text::trimmed(text::until(text::after(operation, " "), "%"))),
                           names[1]};
    }
    for (std::string& line : body_.lines) {
      if (!IrBody::operation_of(line).starts_with("phi ")) continue;
      const std::string type(text::trimmed(text::until(text::after(line, " = phi "), "[")));
      ir::Renaming uncast;
      for (const std::string& name : IrBody::names_in(IrBody::operation_of(line))) {
        if (casts.contains(name) && casts[name].first == type) uncast[name] = casts[name].second;
      }
      line = ir::renamed(line, uncast);
    }
  }

  // Each is a call with a value, a descriptor and an offset.
  void read_probes() {
    Words operands;
    for (u32 probe = 0; probe < probe_count(shader_); ++probe) {
      const std::string offset = fmt::format(", i32 {},", probe_offset(probe));
      const auto store = std::ranges::find_if(body_.lines, [&](const std::string& line) {
        return text::contains(line, "buffer.store") && text::contains(line, offset);
      });
      if (store == body_.lines.end()) give_up("the stores that name its arguments are missing");
      const Words names = IrBody::names_in(*store);
      body_.lines.erase(store);
      text::append(operands, names);
      descriptor_set_ = only_root(names.at(names.size() - 1));
      // The value can be a constant, such as the wave's index in a small workgroup.
      if (names.size() > 1) probes_.emplace(only_root(names[0]), probe);
    }
    body_.remove_unused(operands);
  }

  std::string only_root(const std::string& value) const {
    const std::set<std::string> roots = body_.roots_of(value, any_operation);
    if (roots.size() != 1) give_up("one of its inputs is made of several arguments");
    return *roots.begin();
  }

  // The set's 32-bit address counts as 0, so that what is computed from it is an offset into the table.
  void use_descriptor_table() {
    const auto is_short_pointer = [&](const std::string& name) {
      return parameters_.contains(name) && parameters_.at(name).starts_with(kShortPointer);
    };
    Words replaced;
    for (std::string& line : body_.lines) {
      const std::string_view operation = IrBody::operation_of(line);
      const Words names = IrBody::names_in(line);
      if (!operation.starts_with("inttoptr ") || names.size() != 2) continue;
      if (text::contains(operation, kShortPointer)) {
        line = pointer_into(names[0], kDescriptorsArgument, names[1]);
      } else if (const auto roots = body_.roots_of(names[1], is_conversion);
                 roots.size() == 1 && is_short_pointer(*roots.begin())) {
        // RADV has added a fixed upper half.
        line = pointer_into(names[0], roots.contains(descriptor_set_) ? kDescriptorsArgument : kPushArgument,
                            "0");
        replaced.push_back(names[1]);
      } else if (std::ranges::any_of(body_.roots_of(names[1], is_arithmetic), is_short_pointer)) {
        give_up("it computes with the whole address of its descriptors or push constants");
      }
    }
    body_.remove_unused(replaced);
    for (std::string& line : body_.lines) {
      if (IrBody::operation_of(line) == fmt::format("ptrtoint {} {} to i32", kShortPointer, descriptor_set_))
        line = fmt::format("  {} = or i32 0, 0", ir::defined_name(line));
    }
    if (body_.uses(descriptor_set_)) give_up("it uses the descriptor set in an unknown way");
  }

  static std::string pointer_into(std::string_view name, std::string_view argument, std::string_view offset) {
    return fmt::format("  {} = getelementptr i8, {} %{}, i32 {}", name, kConstantPointer, argument, offset);
  }

  template <class... Args>
  void emit(fmt::format_string<Args...> format, Args&&... args) {
    prologue_.push_back("  " + fmt::format(format, std::forward<Args>(args)...));
  }

  void read_id(const std::string& name, std::string_view kind, size_t axis) {
    const std::string intrinsic = fmt::format("i32 @llvm.amdgcn.{}.id.{}()", kind, kAxes[axis]);
    declarations_.insert(intrinsic);
    emit("{} = call {}", name, intrinsic);
  }

  void define(const std::string& name, std::string_view declaration) {
    constexpr u32 kFirstPush = static_cast<u32>(Probe::FirstPushDword);
    if (declaration.starts_with("<3 x i32>") && !text::contains(declaration, "inreg"))
      return define_local_ids(name);
    if (local_ids_ == Words{name}) return define_packed_local_ids(name);
    if (const auto id = std::ranges::find(local_ids_, name);
        id != local_ids_.end() && local_ids_.size() == kAxes.size())
      return define_local_id(name, id - local_ids_.begin());
    if (declaration.starts_with(kShortPointer) && kernel_push_bytes(shader_) != 0 && !has_push_pointer_) {
      has_push_pointer_ = true;
      return prologue_.push_back(pointer_into(name, kPushArgument, "0"));
    }
    if (!declaration.starts_with("i32 inreg") || !probes_.contains(name))
      give_up(fmt::format("its argument `{}` is not known", declaration));
    const u32 probe = probes_.at(name);
    if (probe <= static_cast<u32>(Probe::WorkgroupZ)) return read_id(name, "workgroup", probe);
    if (probe < kFirstPush) return define_wave_word(name);
    prologue_.push_back(pointer_into(name + ".at", kPushArgument, std::to_string(4 * (probe - kFirstPush))));
    emit("{0} = load i32, {1} {0}.at, align 4", name, kConstantPointer);
  }

  void define_local_ids(const std::string& name) {
    std::string partial = "undef";
    for (size_t axis = 0; axis < kAxes.size(); ++axis) {
      const std::string id = fmt::format("%local.{}", kAxes[axis]);
      const std::string next = axis + 1 == kAxes.size() ? name : id + ".in";
      if (shader_.local_size[axis] > 1) read_id(id, "workitem", axis);
      emit("{} = insertelement <3 x i32> {}, i32 {}, i64 {}", next, partial,
           shader_.local_size[axis] > 1 ? id : "0", axis);
      partial = next;
    }
  }

  void define_local_id(const std::string& name, size_t axis) {
    shader_.local_size[axis] > 1 ? read_id(name, "workitem", axis) : emit("{} = or i32 0, 0", name);
  }

  // From gfx11 on they arrive in one register, with ten bits each.
  void define_packed_local_ids(const std::string& name) {
    emit("{} = or i32 {}, 0", name, sum_of_local_ids("%packed", {1, 1 << 10, 1 << 20}));
  }

  std::string sum_of_local_ids(std::string_view stem, const Dim3& weights) {
    std::string sum = "0";
    for (size_t axis = 0; axis < kAxes.size(); ++axis) {
      if (shader_.local_size[axis] == 1) continue;
      const std::string id = fmt::format("{}.{}", stem, kAxes[axis]);
      read_id(id, "workitem", axis);
      emit("{0}.scaled = mul i32 {0}, {1}", id, weights[axis]);
      emit("{0}.sum = add i32 {0}.scaled, {1}", id, sum);
      sum = id + ".sum";
    }
    return sum;
  }

  // The hardware's TG_SIZE: the workgroup's waves in bits 5..0, and this wave's index in bits 11..6 and, for
  // RDNA, 24..20. No release lets a kernel ask for it, but waves take consecutive work-items.
  void define_wave_word(const std::string& name) {
    const u64 waves = align_up(volume(shader_.local_size), wave_size_) / wave_size_;
    if (waves == 1) return emit("{} = or i32 0, 1", name);
    const Dim3& size = shader_.local_size;
    const std::string index = sum_of_local_ids("%wave", {1, size[0], size[0] * size[1]});
    declarations_.insert("i32 @llvm.amdgcn.readfirstlane(i32)");
    emit("%wave.first = call i32 @llvm.amdgcn.readfirstlane(i32 {})", index);
    emit("%wave.index = mul i32 %wave.first, {}", ((1 << 6) + (1 << 20)) / wave_size_);
    emit("{} = or i32 %wave.index, {}", name, waves);
  }

  const Shader& shader_;
  u32 wave_size_;
  IrBody body_;
  // By name.
  std::map<std::string, std::string> parameters_;
  // The arguments in single VGPRs: one for each axis, or one for all.
  Words local_ids_;
  std::map<std::string, u32> probes_;
  std::string descriptor_set_;
  bool has_push_pointer_ = false;
  Words prologue_;
  std::set<std::string> declarations_;
};

// Of a line outside the entry point.
bool is_needed(std::string_view line, std::string_view kernel) {
  if (line.starts_with("declare "))
    return text::contains(kernel, fmt::format("@{}(", text::until(text::after(line, "@"), "(")));
  if (!line.starts_with("attributes ")) return !line.starts_with(';');
  const std::string group(text::until(text::after(line, " "), " "));
  return text::contains_any(kernel, {group + "\n", group + " ", group + ","});
}

// Such a line, as the kernel's module needs it.
std::string adapted(std::string_view line) {
  // For HSA, LDS with no initialiser is dynamic.
  if (line.starts_with('@') && text::contains(line, " external addrspace(3) global ")) {
    return fmt::format("{} = internal addrspace(3) global {}] undef, align 16", text::until(line, " "),
                       text::until(text::after(line, " global "), "]"));
  }
  // Each release gives an intrinsic its attributes itself, and may not know those of a newer one.
  if (line.starts_with("declare ") && text::contains(line, "@llvm."))
    return std::string(line.substr(0, line.rfind(')') + 1));
  // A shader runs with IEEE mode off. DumpCode only makes the backend keep its assembly.
  if (line.starts_with("attributes ") && text::contains(line, "amdgpu-flat-work-group-size")) {
    const std::string kept = text::replaced(text::replaced(line, "+DumpCode,", ""), "+DumpCode", "");
    return text::replaced(kept, "= { ", R"(= { "amdgpu-ieee"="false" )");
  }
  return std::string(line);
}

}  // namespace

std::string wrapped_in_kernel(std::string_view radv_ir, const Shader& shader, u32 wave_size) {
  const size_t start = radv_ir.find("define amdgpu_cs void ");
  const size_t end = radv_ir.find("\n}\n", start);
  if (end == text::kNowhere) give_up("it has no compute entry point");
  const std::string_view definition = radv_ir.substr(start, end - start);
  const std::string_view header = text::until(definition, "\n");
  const EntryPoint entry(header, text::after(definition, "\n"), shader, wave_size);
  const std::string kernel = entry.text(header.substr(header.rfind(')') + 1));

  std::string declarations;
  for (const std::string& declaration : entry.declarations()) {
    if (!text::contains(radv_ir, "declare " + declaration)) declarations += "declare " + declaration + "\n";
  }
  const auto surroundings = [&](std::string_view lines) {
    std::string kept;
    for (const std::string_view line : text::lines(lines)) {
      if (is_needed(line, kernel)) kept += adapted(line) + "\n";
    }
    return kept;
  };
  return fmt::format("{}\n{}\n{}{}", surroundings(radv_ir.substr(0, start)), kernel, declarations,
                     surroundings(radv_ir.substr(end + 2)));
}

}  // namespace lanediff
