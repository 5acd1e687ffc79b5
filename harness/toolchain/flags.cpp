#include "toolchain/flags.h"

#include "case/wave_size.h"
#include "ir/text/attributes.h"
#include "support/error.h"
#include "toolchain/wave_features.h"

namespace lanediff {
namespace {

using text::is_any;
using text::starts_with_any;
using text::Words;

// llc has thousands of flags and each release adds some, so it is clang's families that are listed.
bool is_front_end_flag(std::string_view flag) {
  if (starts_with_any(flag, {"-fp-contract", "-fast-isel", "-frame-pointer", "-function-sections",
                             "-filetype", "-filter-print", "-float-abi", "-force-", "-fixup-",
                             "-fatal-warnings", "-no-stack-", "-no-phi-", "-no-trap-"})) {
    return false;
  }
  return is_any(flag,
                {"-g", "-g0", "-g1", "-g2", "-g3", "-w", "-x", "-ansi", "-pthread", "-mxnack", "-mcumode"}) ||
         starts_with_any(flag,
                         {"-D", "-U", "-I", "-W", "-R", "-X", "-B", "-f", "-std", "--std", "-cl-", "-include",
                          "-isystem", "-iquote", "-idirafter", "-imacros", "-isysroot", "-pedantic"}) ||
         starts_with_any(flag, {"-gline-", "-gdwarf", "-ggdb", "-gno-", "-gcolumn-", "-gembed-", "-gz"}) ||
         starts_with_any(
             flag, {"-mno-", "-mwavefront", "-munsafe-", "-mtgsplit", "-mamdgpu-", "-mprintf-", "-mdefault-",
                    "-nogpu", "-nohip", "-nostd", "-nobuiltin", "-no-", "-resource-dir"}) ||
         starts_with_any(flag, {"--rocm", "--hip", "--cuda", "--gpu", "--offload", "--no-", "--gcc-",
                                "--sysroot", "--config", "--driver-mode"});
}

// The length of the flag's name, if a path follows it.
std::optional<size_t> path_start(std::string_view flag) {
  for (const std::string_view name :
       {"-I", "-B", "-isystem", "-iquote", "-idirafter", "-isysroot",
        "--sysroot=", "--rocm-path=", "--hip-path=", "--rocm-device-lib-path=", "--hip-device-lib-path=",
        "-fplugin=", "-fpass-plugin=", "-include", "-imacros", "-load=", "-load-pass-plugin="}) {
    if (flag.starts_with(name) && flag.size() > name.size()) return name.size();
  }
  return {};
}

std::string with_absolute_path(const std::string& flag, const fs::path& folder) {
  const std::optional<size_t> start = path_start(flag);
  if (!start) return flag;
  const fs::path path = fs::absolute(folder / flag.substr(*start));
  // These have search paths of their own, as in -include hip/hip_runtime.h.
  const bool is_searched =
      starts_with_any(flag, {"-include", "-imacros", "-load", "-fplugin", "-fpass-plugin"});
  std::error_code ignored;
  return is_searched && !fs::exists(path, ignored) ? flag : flag.substr(0, *start) + path.string();
}

bool passes_next_word_on(std::string_view flag) {
  return is_any(flag, {"-Xclang", "-Xpreprocessor"}) || flag.starts_with("-Xarch_");
}

// Makes one word of a flag and its separate value.
Words with_values_joined(const Words& words) {
  Words joined;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const bool is_last = i + 1 == words.size();
    if (word == "-mllvm" || passes_next_word_on(word)) {
      if (is_last) throw InputError("the flag {} needs a value", word);
      joined.insert(joined.end(), {word, words[++i]});
    } else if (is_any(word, {"-D", "-U", "-I", "-B", "-x", "-include", "-isystem", "-iquote", "-idirafter",
                             "-imacros", "-isysroot"})) {
      if (is_last) throw InputError("the flag {} needs a value", word);
      joined.push_back(word + words[++i]);
    } else if (!word.starts_with('-')) {
      throw InputError("'{}' is not a flag: each flag is one word that starts with '-'", word);
    } else if (!is_last && !words[i + 1].starts_with('-') && !text::contains(word, "=") &&
               (word.starts_with("--") || !is_front_end_flag(word)) && !word.starts_with("-O")) {
      joined.push_back(word + "=" + words[++i]);
    } else {
      joined.push_back(word);
    }
  }
  return joined;
}

void ask_for_wave_size(Flags& flags, unsigned size, Flags::WaveDemand demand) {
  if (flags.wave_demand == Flags::WaveDemand::Fixed && demand != Flags::WaveDemand::Fixed) return;
  flags.wave_size = size;
  flags.wave_demand = demand;
}

// Gives the rest of a list such as "+wavefrontsize64,-xnack".
std::string take_wave_features(Flags& flags, std::string_view features) {
  Words rest;
  for (const std::string_view feature : text::split(features, ",")) {
    if (!is_wave_feature(feature)) rest.emplace_back(feature);
  }
  if (const std::optional<unsigned> size = wave_size_in(features)) {
    ask_for_wave_size(flags, *size, Flags::WaveDemand::Plain);
  } else if (text::contains(features, "-wavefrontsize64")) {
    ask_for_wave_size(flags, 32, Flags::WaveDemand::IfPossible);
  }
  return text::joined(rest, ",");
}

void add_backend_flag(Flags& flags, std::string flag, const fs::path& folder) {
  if (flag.starts_with("--")) flag.erase(0, 1);
  const std::string name(text::until(flag, "="));
  if (is_any(name, {"-mcode-object-version", "-amdhsa-code-object-version"})) {
    flags.code_object_version = text::leading_number(text::after(flag, "="));
    if (!flags.code_object_version) throw InputError("the flag {} needs a number", flag);
    return;
  }
  if (name == "-mattr" && text::contains(flag, "wavefrontsize")) {
    const std::string rest = take_wave_features(flags, text::after(flag, "="));
    if (rest.empty()) return;
    flag = "-mattr=" + rest;
  }
  // Older releases refuse a flag that comes twice. These few are lists.
  if (!is_any(name, {"-mattr", "-load", "-load-pass-plugin", "-run-pass", "-print-before", "-print-after",
                     "-debug-only", "-debug-counter", "-opt-disable"})) {
    std::erase_if(flags.backend, [&](const std::string& old) { return text::until(old, "=") == name; });
  }
  flags.backend.push_back(with_absolute_path(flag, folder));
}

}  // namespace

void Flags::add(const Words& words, const fs::path& folder) {
  const Words flags = with_values_joined(words);
  for (size_t i = 0; i < flags.size(); ++i) {
    const std::string& flag = flags[i];
    if (flag == "-mllvm") {
      add_backend_flag(*this, flags[++i], folder);
    } else if (passes_next_word_on(flag)) {
      const std::string& value = flags[++i];
      text::append(front_end,
                   {flag, flag.starts_with("-Xarch_") ? with_absolute_path(value, folder) : value});
    } else if (const std::optional<unsigned> size = wave_size_required_by(flag)) {
      ask_for_wave_size(*this, *size, WaveDemand::Fixed);
    } else if (is_any(flag, {"-mwavefrontsize64", "-mno-wavefrontsize64"})) {
      take_wave_features(*this, flag == "-mwavefrontsize64" ? "+wavefrontsize64" : "-wavefrontsize64");
    } else if (flag.starts_with("-O")) {
      level = flag == "-O" ? "1" : flag.substr(flag.starts_with("-O=") ? 3 : 2);
    } else if (is_front_end_flag(flag) || is_any(flag, {"-xhip", "-xcl"})) {
      // The source's extension has settled its language.
      if (!is_any(flag, {"-xhip", "-xcl"})) front_end.push_back(with_absolute_path(flag, folder));
    } else {
      add_backend_flag(*this, flag, folder);
    }
  }
}

Words for_processor(const Words& words, const Target& target) {
  Words kept;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view named = words[i].starts_with("-Xarch_") ? text::after(words[i], "_") : "";
    if (!text::starts_with_any(named, {"gfx", "amdg"}) || i + 1 == words.size()) {
      kept.push_back(words[i]);
    } else if (const std::string& flag = words[++i];
               named.starts_with("amdg") || named == target.processor || named == target.id()) {
      flag.starts_with("-mllvm=") ? text::append(kept, {"-mllvm", std::string(text::after(flag, "="))})
                                  : kept.push_back(flag);
    }
  }
  return kept;
}

void Flags::drop_target_flags(const Target& target) {
  const auto repeats_target = [&](const std::string& flag) {
    const std::string_view value = text::after(flag, "=");
    const bool is_processor = starts_with_any(flag, {"-mcpu=", "--offload-arch="});
    if (!is_processor && !starts_with_any(flag, {"-mtriple=", "-target=", "-march="})) return false;
    if (is_processor ? is_any(value, {target.processor, target.id()})
                     : is_any(value, {"amdgcn", "amdgcn-amd-amdhsa", "amdgcn--amdhsa", "amdgpu",
                                      "amdgpu-amd-amdhsa"}) ||
                           (ir::processor_in_triple(value) == target.processor &&
                            is_any(text::after(value, "-"), {"", "amd-amdhsa", "-amdhsa"}))) {
      return true;
    }
    throw InputError("the flag {} contradicts the target, {} on amdgcn-amd-amdhsa: choose one with --target",
                     flag, target.id());
  };
  for (Words* list : {&front_end, &backend}) {
    Words kept;
    std::ranges::remove_copy_if(*list, std::back_inserter(kept), repeats_target);
    *list = kept;
  }
}

Words Flags::for_llc(std::string_view default_level) const {
  std::string digit = level.value_or(std::string(default_level));
  if (is_any(digit, {"s", "z"})) digit = "2";
  if (digit == "g") digit = "1";
  if (digit == "fast") digit = "3";
  if (!is_any(digit, {"0", "1", "2", "3"})) throw InputError("-O{} is not an optimisation level", digit);
  Words words = {"-O" + digit};
  text::append(words, backend);
  return words;
}

Words Flags::for_front_end(std::string_view default_level) const {
  Words words = {"-O" + level.value_or(std::string(default_level))};
  if (code_object_version) words.push_back(fmt::format("-mcode-object-version={}", *code_object_version));
  if (wave_size == 64U) words.emplace_back("-mwavefrontsize64");
  text::append(words, front_end);
  return words;
}

Words Flags::backend_through_clang() const {
  Words words;
  for (const std::string& flag : backend) {
    // The first three belong to the llc program, not to the library behind -mllvm.
    const std::string value(text::after(flag, "="));
    if (flag.starts_with("-mattr=")) {
      for (const std::string_view feature : text::split(value, ",")) {
        text::append(words, {"-Xclang", "-target-feature", "-Xclang", std::string(feature)});
      }
    } else if (flag.starts_with("-fp-contract=")) {
      words.push_back("-ffp-contract=" + value);
    } else if (flag.starts_with("-load=")) {
      words.push_back("-fplugin=" + value);
    } else {
      text::append(words, {"-mllvm", flag});
    }
  }
  return words;
}

bool Flags::is_relocatable() const {
  const auto last = std::find_if(front_end.rbegin(), front_end.rend(), [](const std::string& flag) {
    return is_any(flag, {"-fgpu-rdc", "-fno-gpu-rdc"});
  });
  return last != front_end.rend() && *last == "-fgpu-rdc";
}

bool Flags::has_front_end_flag(text::Choices spellings) const {
  return std::ranges::any_of(front_end, [&](const std::string& flag) { return is_any(flag, spellings); });
}

std::optional<std::string> Flags::front_end_value(std::string_view prefix) const {
  std::optional<std::string> value;
  for (const std::string& flag : front_end) {
    if (flag.starts_with(prefix)) value = flag.substr(prefix.size());
  }
  return value;
}

std::vector<fs::path> Flags::include_folders() const {
  std::vector<fs::path> folders;
  for (const std::string& flag : front_end) {
    if (flag.starts_with("-I")) folders.emplace_back(flag.substr(2));
  }
  return folders;
}

}  // namespace lanediff
