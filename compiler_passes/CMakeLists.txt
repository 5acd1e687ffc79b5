# The harness reads the catalogue too, so it is kept free of LLVM.
add_library(lanediff_catalogue STATIC catalogue/catalogue.cpp catalogue/selection.cpp)
target_include_directories(lanediff_catalogue PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(lanediff_catalogue PRIVATE fmt::fmt Threads::Threads)
lanediff_use_precompiled(lanediff_catalogue unoptimised)

# The passes spend their time inside libLLVM, so optimising them would only slow the build. NDEBUG makes
# LLVM's headers agree with that library.
lanediff_precompile(llvm_codegen OPTIONS -O0 -DNDEBUG USES lanediff_llvm
                    HEADERS llvm/CodeGen/LiveIntervals.h llvm/CodeGen/MachineFunctionPass.h
                            llvm/CodeGen/MachineInstrBuilder.h llvm/CodeGen/MachineRegisterInfo.h
                            llvm/CodeGen/TargetInstrInfo.h llvm/CodeGen/TargetPassConfig.h
                            llvm/CodeGen/TargetSubtargetInfo.h llvm/IR/Module.h llvm/Target/TargetMachine.h)

# Objects, not an archive: nothing refers to a transformation's file, which registers its own passes.
file(GLOB sources CONFIGURE_DEPENDS *.cpp support/*.cpp)
add_library(gcn_passes OBJECT ${sources})
target_link_libraries(gcn_passes PUBLIC lanediff_catalogue lanediff_llvm fmt::fmt Threads::Threads)
lanediff_use_precompiled(gcn_passes llvm_codegen)

add_executable(llc-gcn hosts/llc_gcn.cpp hosts/splicing_manager.cpp)
add_library(gcn-plugin MODULE hosts/plugin.cpp)
set_target_properties(gcn-plugin PROPERTIES PREFIX "" DEFINE_SYMBOL "")
foreach(host llc-gcn gcn-plugin)
  target_link_libraries(${host} PRIVATE gcn_passes)
  lanediff_use_precompiled(${host} llvm_codegen)
  lanediff_own_file(${host})
endforeach()
