// An llc for AMDGPU with the gcn passes in its pipeline.

#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/CommandFlags.h>
#include <llvm/CodeGen/MIRParser/MIRParser.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/LLVMRemarkStreamer.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/InitializePasses.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/PassInfo.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/PluginLoader.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/ToolOutputFile.h>
#include <llvm/Support/WithColor.h>
#include <llvm/Target/TargetLoweringObjectFile.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler_passes/hosts/splicing_manager.h"

namespace lanediff::gcn {
namespace {

// Nearly all of llc's flags belong to libLLVM. These are those that the program itself declares.
const codegen::RegisterCodeGenFlags code_generation_flags;
cl::opt<std::string> input_file(cl::Positional, cl::desc("<IR, bitcode or MIR>"), cl::init("-"));
cl::opt<std::string> output_file("o", cl::desc("The output file"));
cl::opt<std::string> language("x", cl::desc("The input's language: ir or mir"));
cl::opt<std::string> triple_flag("mtriple", cl::desc("The target triple, in place of the input's"));
cl::opt<char> level_flag("O", cl::Prefix, cl::init('2'), cl::desc("The optimisation level, 0 to 3"));
cl::list<std::string> only_passes("run-pass", cl::CommaSeparated, cl::desc("Run only these passes on MIR"));
cl::list<std::string> include_folders("I", cl::desc("A search path for inline assembly"));
cl::opt<bool> skips_verifier("disable-verify", cl::desc("Do not verify the IR"));
cl::opt<bool> keeps_library_calls("disable-simplify-libcalls", cl::desc("Know no library functions"));
cl::opt<bool> discards_names("discard-value-names", cl::desc("Drop the names of local values"));
cl::opt<bool> is_verbose("asm-verbose", cl::init(true), cl::desc("Comment the assembly"));
cl::opt<bool> keeps_comments("preserve-as-comments", cl::init(true),
                             cl::desc("Keep inline assembly's comments"));
cl::opt<bool> shows_encoding("show-mc-encoding", cl::desc("Show encodings in the assembly"));
cl::opt<std::string> remarks_file("pass-remarks-output", cl::desc("Write optimisation remarks to this file"));
cl::opt<std::string> remarks_filter("pass-remarks-filter",
                                    cl::desc("Write the remarks of these passes only"));
cl::opt<std::string> remarks_format("pass-remarks-format", cl::init("yaml"), cl::desc("The remarks' format"));

[[noreturn]] void fail(const Twine& message) {
  WithColor::error(errs(), "llc-gcn") << message << '\n';
  std::exit(1);
}

void initialize_llvm() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMInitializeAMDGPUAsmParser();
  for (const auto initialize : {initializeCore, initializeCodeGen, initializeScalarOpts, initializeIPO,
                                initializeVectorization, initializeTransformUtils}) {
    initialize(*PassRegistry::getPassRegistry());
  }
}

std::unique_ptr<TargetMachine> create_machine(StringRef stated_triple) {
  const StringRef name = triple_flag.empty() ? stated_triple : triple_flag;
  Triple triple(Triple::normalize(name.empty() ? "amdgcn-amd-amdhsa" : name));
  std::string error;
  const Target* target = TargetRegistry::lookupTarget(codegen::getMArch(), triple, error);
  if (target == nullptr || !triple.isAMDGCN())
    fail("unable to get target for " + triple.str() + ": use amdgcn");
  const std::optional<CodeGenOptLevel> level = CodeGenOpt::parseLevel(level_flag);
  if (!level) fail("the optimisation level is 0, 1, 2 or 3");

  TargetOptions options = codegen::InitTargetOptionsFromCodeGenFlags(triple);
  options.MCOptions.AsmVerbose = is_verbose;
  options.MCOptions.PreserveAsmComments = keeps_comments;
  options.MCOptions.ShowMCEncoding = shows_encoding;
  options.MCOptions.IASSearchPaths = include_folders;
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(triple, codegen::getCPUStr(), codegen::getFeaturesStr(), options,
                                  codegen::getExplicitRelocModel(), codegen::getExplicitCodeModel(), *level));
}

struct Input {
  std::unique_ptr<TargetMachine> machine;
  std::unique_ptr<Module> module;
  // Its machine functions are read once the pipeline exists.
  std::unique_ptr<MIRParser> machine_ir;
};

Input read_input(LLVMContext& context) {
  Input input;
  const auto layout_for = [&](StringRef triple, StringRef /*layout*/) -> std::optional<std::string> {
    input.machine = create_machine(triple);
    return input.machine->createDataLayout().getStringRepresentation();
  };
  const auto set_attributes = [](Function& function) {
#if LLVM_VERSION_MAJOR >= 23
    codegen::setFunctionAttributes(function, codegen::getCPUStr(), codegen::getFeaturesStr());
#else
    codegen::setFunctionAttributes(codegen::getCPUStr(), codegen::getFeaturesStr(), function);
#endif
  };
  SMDiagnostic problem;
  if (language == "mir" || (language.empty() && StringRef(input_file).ends_with(".mir"))) {
    input.machine_ir = createMIRParserFromFile(input_file, problem, context, set_attributes);
    if (input.machine_ir) input.module = input.machine_ir->parseIRModule(layout_for);
  } else {
    input.module = parseIRFile(input_file, problem, context, ParserCallbacks(layout_for));
  }
  if (!input.module) {
    if (!problem.getMessage().empty()) problem.print("llc-gcn", errs());
    std::exit(1);
  }
  input.module->setTargetTriple(input.machine->getTargetTriple());
  if (!skips_verifier && verifyModule(*input.module, &errs())) fail("input module cannot be verified");
  for_each(*input.module, set_attributes);
  return input;
}

std::string output_name() {
  if (!output_file.empty()) return output_file;
  if (input_file == "-" || codegen::getFileType() == CodeGenFileType::Null) return "-";
  SmallString<128> name(input_file);
  sys::path::replace_extension(name, codegen::getFileType() == CodeGenFileType::ObjectFile ? "o" : "s");
  return name.str().str();
}

void add_only_passes(legacy::PassManager& manager, TargetMachine& machine,
                     MachineModuleInfoWrapperPass* functions, raw_ostream& output) {
  if (TargetPassConfig::hasLimitedCodeGenPipeline()) fail("-run-pass cannot start or stop at a pass");
  TargetPassConfig* config = machine.createPassConfig(manager);
  config->setDisableVerify(skips_verifier);
  manager.add(config);
  manager.add(functions);
  config->printAndVerify("");
  for (const std::string& name : only_passes) {
    if (name == "none") continue;
    const PassInfo* info = PassRegistry::getPassRegistry()->getPassInfo(name);
    if (info == nullptr || info->getNormalCtor() == nullptr) fail(name + " pass is not registered");
    manager.add(info->createPass());
    config->addMachinePostPasses("After " + name);
  }
  config->setInitialized();
  manager.add(createPrintMIRPass(output));
}

void compile(Input& input, raw_pwrite_stream& output) {
  TargetMachine& machine = *input.machine;
  legacy::PassManager manager;
  TargetLibraryInfoImpl library(machine.getTargetTriple(), machine.Options.VecLib);
  if (keeps_library_calls) library.disableAllFunctions();
  manager.add(new TargetLibraryInfoWrapperPass(library));
  manager.add(new RuntimeLibraryInfoWrapper(machine.getTargetTriple()));

  auto* functions = new MachineModuleInfoWrapperPass(&machine);
  if (only_passes.empty()) {
    SplicingManager splicer(manager, make_plan(machine.getOptLevel()));
    if (machine.addPassesToEmitFile(splicer, output, nullptr, codegen::getFileType(), skips_verifier,
                                    functions))
      fail("cannot write that type of file");
  } else {
    if (!input.machine_ir) fail("-run-pass needs MIR");
    add_only_passes(manager, machine, functions, output);
  }
  machine.getObjFileLowering()->Initialize(functions->getMMI().getContext(), machine);
  if (input.machine_ir && input.machine_ir->parseMachineFunctions(*input.module, functions->getMMI()))
    std::exit(1);
  manager.run(*input.module);
}

int run() {
  LLVMContext context;
  context.setDiscardValueNames(discards_names);
  auto remarks = setupLLVMOptimizationRemarks(context, remarks_file, remarks_filter, remarks_format, false);
  if (!remarks) fail(toString(remarks.takeError()));
  Input input = read_input(context);

  std::error_code error;
  ToolOutputFile output(output_name(), error, sys::fs::OF_None);
  if (error) fail(output_name() + ": " + error.message());
  // An object is patched after it is written, which a pipe does not allow.
  SmallString<0> bytes;
  raw_svector_ostream buffer(bytes);
  compile(input, buffer);
  if (context.getDiagHandlerPtr()->HasErrors) return 1;
  output.os() << bytes;
  output.keep();
  if (*remarks) (*remarks)->keep();
  return 0;
}

}  // namespace
}  // namespace lanediff::gcn

int main(int argc, char** argv) {
  const llvm::InitLLVM process(argc, argv);
  lanediff::gcn::initialize_llvm();
  llvm::cl::ParseCommandLineOptions(argc, argv, "llc with lanediff's gcn passes\n");
  return lanediff::gcn::run();
}
