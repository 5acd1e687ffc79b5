// The module lanediff._native. Arrays cross as files and bytes, so it does not depend on NumPy's release.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "commands/judge.h"
#include "commands/plan.h"
#include "commands/search.h"
#include "reports/escape.h"
#include "reports/json.h"
#include "reports/terminal.h"
#include "support/error.h"
#include "support/own_files.h"

namespace lanediff {
namespace {

namespace py = pybind11;

struct OutputBuffer {
  std::string name;
  ScalarType type;
  Bytes content;
};

// Lets Ctrl-C through, once the cases that have begun are done.
void check_for_interrupt(size_t, size_t) {
  const py::gil_scoped_acquire locked;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

std::vector<Result> judge_tasks(const JudgeOptions& options, std::vector<OutputBuffer>& outputs) {
  const py::gil_scoped_release unlocked;
  JudgeSettings settings = settings_of(options);
  if (!options.uses_expected) {
    settings.take_outputs = [&](const Launch& launch, const std::vector<Bytes>& contents) {
      outputs.clear();
      for (size_t i = 0; i < contents.size(); ++i)
        outputs.push_back({launch.buffers[i].name, launch.buffers[i].type, contents[i]});
    };
  }
  return judge_paths(options, std::move(settings), {.on_progress = check_for_interrupt}).results;
}

py::tuple described(std::span<const Result> results) {
  py::list texts;
  for (const Result& result : results) texts.append(plain_text(terminal_report(result, false)));
  return py::make_tuple(json_report(results), texts);
}

py::tuple judge(const JudgeOptions& options) {
  std::vector<OutputBuffer> outputs;
  const std::vector<Result> results = judge_tasks(options, outputs);
  py::list buffers;
  for (const auto& [name, type, content] : outputs) {
    buffers.append(py::make_tuple(
        name, name_of(type), py::bytearray(reinterpret_cast<const char*>(content.data()), content.size())));
  }
  return py::make_tuple(described(results), buffers);
}

py::tuple bisect(const JudgeOptions& options, unsigned seconds) {
  const PassBisection found = [&] {
    const py::gil_scoped_release unlocked;
    return find_pass({.judge = options, .minutes = seconds / 60.0});
  }();
  using namespace py::literals;
  return py::make_tuple(
      described({&found.failure, 1}),
      py::dict("culprit"_a = found.culprit, "function"_a = found.function, "stage"_a = found.stage,
               "account"_a = plain_text(found.account), "is_confirmed"_a = found.is_confirmed,
               "suspects"_a = py::tuple(py::cast(found.suspects)), "diff"_a = plain_text(found.diff),
               "ran_out_of_time"_a = found.ran_out_of_time, "selector"_a = found.selector,
               "first_stage"_a = found.first_stage));
}

void raise_own(const char* type, const std::exception& error) {
  PyErr_SetString(py::module_::import("lanediff.errors").attr(type).ptr(), plain_text(error.what()).c_str());
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 sets the signature.
void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const InputError& error) {
    raise_own("InputError", error);
  } catch (const Unsupported& error) {
    raise_own("Undecided", error);
  }
}

}  // namespace
}  // namespace lanediff

PYBIND11_MODULE(_native, module) {
  using lanediff::JudgeOptions;
  pybind11::register_local_exception_translator(lanediff::translate);
  pybind11::class_<JudgeOptions>(module, "Options")
      .def(pybind11::init())
      .def_readwrite("builds", &JudgeOptions::builds)
      .def_readwrite("paths", &JudgeOptions::paths)
      .def_readwrite("targets", &JudgeOptions::targets)
      .def_readwrite("device", &JudgeOptions::device)
      .def_readwrite("jobs", &JudgeOptions::jobs)
      .def_readwrite("filter", &JudgeOptions::filter)
      .def_readwrite("max_steps", &JudgeOptions::max_steps)
      .def_readwrite("min_coverage", &JudgeOptions::min_coverage)
      .def_readwrite("effort", &JudgeOptions::effort)
      .def_readwrite("hints", &JudgeOptions::hints)
      .def_readwrite("ignored_rules", &JudgeOptions::ignored_rules)
      .def_readwrite("uses_expected", &JudgeOptions::uses_expected);
  module.def("judge", lanediff::judge);
  module.def("bisect", lanediff::bisect);
  module.def("program", [] {
    return (lanediff::own_file("").parent_path() / "../../bin/lanediff").lexically_normal().string();
  });
  module.attr("version") = LANEDIFF_VERSION;
}
