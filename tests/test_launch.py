"""A kernel finds its ids, sizes, arguments and memory where each release and code object version puts them."""

import itertools

import pytest

GRID, BLOCK = (2, 3, 2), (5, 4, 7)

# Each work-item stores its ids, sizes from the dispatch packet, and what it passed through flat pointers.
KERNEL = """
    declare i32 @llvm.amdgcn.workitem.id.x()
    declare i32 @llvm.amdgcn.workitem.id.y()
    declare i32 @llvm.amdgcn.workitem.id.z()
    declare i32 @llvm.amdgcn.workgroup.id.x()
    declare i32 @llvm.amdgcn.workgroup.id.y()
    declare i32 @llvm.amdgcn.workgroup.id.z()
    declare i8 addrspace(4)* @llvm.amdgcn.dispatch.ptr()
    @shared = internal addrspace(3) global [140 x i32] undef

    define internal i32 @through(i32* %at, i32 %value) noinline {
      store volatile i32 %value, i32* %at
      %back = load volatile i32, i32* %at
      ret i32 %back
    }

    define amdgpu_kernel void @k(i8 %small, <4 x i32> addrspace(1)* %out) {
      %slot = alloca i32, addrspace(5)
      %x = call i32 @llvm.amdgcn.workitem.id.x()
      %y = call i32 @llvm.amdgcn.workitem.id.y()
      %z = call i32 @llvm.amdgcn.workitem.id.z()
      %gx = call i32 @llvm.amdgcn.workgroup.id.x()
      %gy = call i32 @llvm.amdgcn.workgroup.id.y()
      %gz = call i32 @llvm.amdgcn.workgroup.id.z()
      %z4 = mul i32 %z, 4
      %row = add i32 %z4, %y
      %row5 = mul i32 %row, 5
      %item = add i32 %row5, %x
      %gz3 = mul i32 %gz, 3
      %grow = add i32 %gz3, %gy
      %grow2 = mul i32 %grow, 2
      %group = add i32 %grow2, %gx
      %first = mul i32 %group, 140
      %index = add i32 %first, %item

      %packet = call i8 addrspace(4)* @llvm.amdgcn.dispatch.ptr()
      %words = bitcast i8 addrspace(4)* %packet to i32 addrspace(4)*
      %at.size = getelementptr i32, i32 addrspace(4)* %words, i32 4
      %size.y = load i32, i32 addrspace(4)* %at.size

      %private = addrspacecast i32 addrspace(5)* %slot to i32*
      %wide = zext i8 %small to i32
      %a = call i32 @through(i32* %private, i32 %wide)
      %cell = getelementptr [140 x i32], [140 x i32] addrspace(3)* @shared, i32 0, i32 %item
      %local = addrspacecast i32 addrspace(3)* %cell to i32*
      %b = call i32 @through(i32* %local, i32 %item)

      %v0 = insertelement <4 x i32> undef, i32 %group, i32 0
      %v1 = insertelement <4 x i32> %v0, i32 %b, i32 1
      %v2 = insertelement <4 x i32> %v1, i32 %size.y, i32 2
      %v3 = insertelement <4 x i32> %v2, i32 %a, i32 3
      %at = getelementptr <4 x i32>, <4 x i32> addrspace(1)* %out, i32 %index
      store <4 x i32> %v3, <4 x i32> addrspace(1)* %at
      ret void
    }
"""
EXPECTED = [word for group, item in itertools.product(range(12), range(140))
            for word in (group, item, GRID[1] * BLOCK[1], 200)]


@pytest.mark.parametrize("build, target", [
    ("llc-13 --amdhsa-code-object-version=3", "gfx900"),
    ("llc-13 -O0", "gfx908"),
    ("llc-14", "gfx90a"),
    ("llc-15 -O0 --amdhsa-code-object-version=5", "gfx902"),
    ("llc-16 -mattr=+enable-flat-scratch", "gfx906"),
    ("llc-19 --amdhsa-code-object-version=4", "gfx942"),
    ("llc-22 -global-isel", "gfx90a"),
    ("llc-22 -O0", "gfx950"),
    ("llc-22 -mattr=+enable-flat-scratch", "gfx900"),
])
def test_ids_sizes_and_flat_pointers(project, build, target):
    project.write("k.ll", KERNEL)
    project.write("case.toml", f"""
        source = "k.ll"
        grid = {list(GRID)}
        block = {list(BLOCK)}
        arg = [{{type = "u8", value = 200}}, {{name = "out", type = "u32", expect = {EXPECTED}}}]""")
    outcome = project.run("check", build, "case.toml", "--target", target)
    assert outcome.verdict == "pass", outcome.stdout


def test_preloaded_arguments(project):
    project.write("k.ll", """
        define amdgpu_kernel void @k(ptr addrspace(1) inreg %out, i32 inreg %a, i16 inreg %b) {
          %wide = zext i16 %b to i32
          %sum = add i32 %a, %wide
          store i32 %sum, ptr addrspace(1) %out
          ret void
        }""")
    project.write("case.toml", """
        source = "k.ll"
        target = "gfx942"
        arg = [{type = "u32", expect = [1234]}, {type = "u32", value = 1200}, {type = "u16", value = 34}]""")
    result = project.run("check", "llc-22", "case.toml").result
    assert result["verdict"] == "pass"


def test_hidden_arguments_and_dynamic_lds(project):
    project.write("k.cl", """
        kernel void k(global uint* out, local uint* tile) {
          tile[get_local_id(0)] = get_num_groups(1) * 1000 + get_work_dim() * 100 + get_local_size(0);
          out[get_global_id(1)] = tile[get_local_id(0)] + get_global_offset(0);
        }""")
    project.write("case.toml", """
        source = "k.cl"
        grid = [1, 3]
        block = [9]
        arg = [{type = "u32", expect = [3209, 3209, 3209]}, {local = 36}]""")
    for build in ("clang-15 -mcode-object-version=4", "clang-22"):
        assert project.run("check", build, "case.toml").verdict == "pass"
