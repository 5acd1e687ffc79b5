#include "case/source_kind.h"
#include "devices/vulkan/driver.h"
#include "support/error.h"
#include "toolchain/builds.h"

namespace lanediff {
namespace {

class DriverBuild final : public Build {
 public:
  DriverBuild(std::string word, VulkanDriver driver) : word_(std::move(word)), driver_(std::move(driver)) {}

  const std::string& word() const override { return word_; }
  std::optional<int> reads_ir_up_to() const override { return {}; }
  const VulkanDriver* vulkan_driver() const override { return &driver_; }

  Module compile(const CompileRequest& request) const override {
    if (!is_shader(request.source))
      throw InputError("{}: {} takes only .comp and .spv shaders", request.source.string(), word_);
    return {};
  }

  bool floats_may_vary(const CompileRequest&, const Module&, const std::string&) const override {
    return true;
  }

 private:
  std::string word_;
  VulkanDriver driver_;
};

}  // namespace

std::shared_ptr<const Build> make_driver_build(const std::string& word, const std::string& name,
                                               const text::Words& settings) {
  VulkanDriver driver = name.empty() ? VulkanDriver() : VulkanDriver::named(name);
  for (const std::string& setting : settings) {
    if (text::starts_with_any(setting, {"-", "="}) || !text::contains(setting, "="))
      throw InputError("{}: a driver takes only settings of its environment, such as RADV_DEBUG=llvm", word);
  }
  driver.environment = settings;
  return std::make_shared<DriverBuild>(word, std::move(driver));
}

}  // namespace lanediff
