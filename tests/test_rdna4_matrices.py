"""RDNA 4's matrix and dot-product intrinsics come out alike in the IR interpreter and, through llc, in the emulator."""

import random
import struct

import pytest

# The bytes that each lane has of each buffer.
CELL = 32
RISING_PAIRS = [4, 8, 9, 12, 13, 14]
SMALL = ["fp8.fp8", "fp8.bf8", "bf8.fp8", "bf8.bf8"]
FLOAT_PRODUCTS = [("f32", "f16"), ("f32", "bf16"), ("f16", "f16"), ("bf16", "bf16"), *(("f32", one) for one in SMALL)]
ELEMENTS = {"f32": "float", "f16": "half", "bf16": "i16", "i32": "i32"}
# The bits of a mantissa, and the bias.
FORMATS = {"f32": (23, 127), "f16": (10, 15), "bf16": (7, 127), "fp8": (3, 7), "bf8": (2, 15)}


def width_of(kind):
    return int(kind.lstrip("bfpiu")[:2].rstrip("."))


def numbers(kind, count, draw, is_wild=False):
    """As bytes. Tame floats lie between 1/2 and 4 and are mostly positive, so that their sums keep many digits."""
    if kind not in FORMATS:
        return draw.randbytes(count)
    (mantissa, bias), width = FORMATS[kind], width_of(kind)
    codes = []
    for _ in range(8 * count // width):
        field = draw.choice([0, bias - 6, bias, bias + 4]) if is_wild else bias + draw.randint(-1, 1)
        is_negative = draw.random() < (0.5 if is_wild else 0.1)
        codes.append(is_negative << width - 1 | field << mantissa | draw.getrandbits(mantissa))
    return b"".join(code.to_bytes(width // 8, "little") for code in codes)


def vector(kind, count):
    if kind in ELEMENTS:
        return f"<{count} x {ELEMENTS[kind]}>"
    words = count * width_of(kind) // 32
    return f"<{words} x i32>" if words > 1 else "i32"


def write(project, name, lanes, operands, body, result, is_wild=False):
    """Each operand is a type and the kind of its numbers, and `body` makes %r of %x0, %x1 and so on."""
    draw, size = random.Random(name), lanes * CELL
    arguments = [f'{{type = "u32", count = {size // 4}}}']
    loads = ""
    for i, (kind, content) in enumerate(operands):
        data = (bytes(draw.choice(RISING_PAIRS) * 16 + draw.choice(RISING_PAIRS) for _ in range(size))
                if content == "indices" else numbers(content, size, draw, is_wild))
        arguments.append(f'{{type = "u32", data = {list(struct.unpack(f"<{size // 4}I", data))}}}')
        loads += (f"%at{i} = getelementptr [{CELL} x i8], ptr addrspace(1) %in{i}, i32 %id\n"
                  f"%x{i} = load {kind}, ptr addrspace(1) %at{i}, align 16\n")
    parameters = "".join(f", ptr addrspace(1) %in{i}" for i in range(len(operands)))
    project.write(f"{name}.ll", f"""
        define amdgpu_kernel void @k(ptr addrspace(1) %out{parameters}) {{
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          {loads}{body}
          %to = getelementptr {result}, ptr addrspace(1) %out, i32 %id
          store {result} %r, ptr addrspace(1) %to
          ret void
        }}""")
    project.write(f"{name}.toml", f'source = "{name}.ll"\ntarget = "gfx1201"\nwave_size = {lanes}\nblock = [{lanes}]\n'
                  f'arg = [{", ".join(arguments)}]')


def write_product(project, lanes, total, factors, is_sparse, depth=16, mode=0, is_wild=False, change=None):
    """The bits of `mode` make A signed, make B signed, and clamp. `change` is an operand's number and its new value."""
    kinds = (factors.split(".") * 2)[:2]
    share, length = 16 * depth // lanes, depth * (2 if is_sparse else 1)
    sums = vector(total, 256 // lanes)
    operands = [(vector(kinds[0], share), kinds[0]), (vector(kinds[1], 16 * length // lanes), kinds[1]), (sums, total)]
    if is_sparse:
        operands.append((f"i{2 * max(share, 32 // width_of(kinds[0]))}", "indices"))
    listed = [f"{kind} %x{i}" for i, (kind, _) in enumerate(operands)]
    body = ""
    if change:
        body = f"%changed = {change[1]}\n"
        listed[change[0]] = f"{operands[change[0]][0]} %changed"
    if total == "i32":
        listed = [f"i1 {mode & 1}", listed[0], f"i1 {mode >> 1 & 1}", *listed[1:], f"i1 {mode >> 2}"]
    elif total != "f32" and not is_sparse:
        listed.append("i1 0")
    name = f"{'swmmac' if is_sparse else 'wmma'}.{total}.16x16x{length}.{factors}"
    body += f"%r = call {sums} @llvm.amdgcn.{name}({', '.join(listed)})"
    write(project, f"{name.replace('.', '-')}-{mode}", lanes, operands, body, sums, is_wild)


def verdicts(project, build="llc-22"):
    outcome = project.run("check", build, ".", "--jobs", "1")
    assert outcome.results, outcome.stderr
    assert {result["reference"]["outcome"] for result in outcome.results} == {"defined"}, outcome.stdout
    return {result["name"]: result["verdict"] for result in outcome.results}


def other_than(allowed, found):
    return {name: verdict for name, verdict in found.items() if verdict not in allowed}


@pytest.mark.parametrize("lanes", [32, 64])
@pytest.mark.parametrize("is_sparse", [False, True])
def test_products(project, is_sparse, lanes):
    for total, factors in FLOAT_PRODUCTS:
        write_product(project, lanes, total, factors, is_sparse)
    for factors, depth in [("iu8", 16), ("iu4", 16), ("iu4", 32)]:
        for mode in [1, 6]:
            write_product(project, lanes, "i32", factors, is_sparse, depth, mode)
    # A bf16 sum is truncated four times, which leaves too few bits to compare.
    assert all("-bf16-16x16" in name and verdict == "undecided"
               for name, verdict in other_than(["pass"], verdicts(project)).items())


@pytest.mark.parametrize("lanes", [32, 64])
def test_cut_terms_and_denormals_stay_within_the_bounds(project, lanes):
    for total, factors in FLOAT_PRODUCTS:
        for is_sparse in [False, True]:
            write_product(project, lanes, total, factors, is_sparse, is_wild=True)
    assert other_than(["pass", "undecided"], verdicts(project)) == {}


@pytest.mark.parametrize("is_wild", [False, True])
def test_dot_products(project, is_wild):
    for name in SMALL:
        write(project, name.replace(".", "-"), 64, [*(("i32", kind) for kind in name.split(".")), ("float", "f32")],
              f"%r = call float @llvm.amdgcn.dot4.f32.{name}(i32 %x0, i32 %x1, float %x2)", "float", is_wild)
    for name, kind, pair in [("fdot2", "f16", "<2 x half>"), ("fdot2.f32.bf16", "bf16", "<2 x bfloat>")]:
        write(project, kind, 64, [(pair, kind), (pair, kind), ("float", "f32")],
              f"%r = call float @llvm.amdgcn.{name}({pair} %x0, {pair} %x1, float %x2, i1 0)", "float", is_wild)
    assert other_than(["pass", "undecided"] if is_wild else ["pass"], verdicts(project)) == {}


@pytest.mark.parametrize("lanes", [32, 64])
def test_transposed_loads(project, lanes):
    # Lanes past the first 32 have no address.
    aim = "%loads = icmp ult i32 %id, 32\n%from = select i1 %loads, ptr addrspace(1) %at0, ptr addrspace(1) null\n"
    for bits, kind in [(64, "iu8"), (128, "bf16"), (128, "f16")]:
        result = vector(kind, 256 // lanes)
        write(project, kind, lanes, [("i32", kind)],
              f"{aim}%r = call {result} @llvm.amdgcn.global.load.tr.b{bits}(ptr addrspace(1) %from)", result)
    assert other_than(["pass"], verdicts(project)) == {}


@pytest.mark.parametrize("is_sparse, factors, edit", [
    (True, "f16", "s/(v_swmmac.*)/\\1 neg_lo:[0,1,0]/"), (False, "f16", "s/(v_wmma.*)/\\1 neg_hi:[1,0,0]/"),
    (False, "fp8.bf8", "s/16_fp8_bf8/16_bf8_fp8/")])
def test_a_wrong_product_is_caught(project, is_sparse, factors, edit):
    write_product(project, 32, "f32", factors, is_sparse)
    assert list(verdicts(project, project.edited_llc(edit)).values()) == ["wrong"]


def test_indices_that_do_not_rise_blame_no_build(project):
    write_product(project, 32, "f32", "f16", True, change=(3, "or i16 %x3, 3"))
    assert list(verdicts(project).values()) == ["undecided"]


@pytest.mark.parametrize("change", [(0, "fneg <8 x half> %x0"), (1, "fneg <8 x half> %x1"), (2, "fneg <8 x float> %x2"),
                                    (2, "call <8 x float> @llvm.fabs(<8 x float> %x2)")])
def test_signs_that_become_modifiers(project, change):
    write_product(project, 32, "f32", "f16", False, change=change)
    assert list(verdicts(project).values()) == ["pass"]
