"""The IR interpreter and the emulator share no semantics, so each operation must come out alike through llc."""

import random
import re
import struct

import pytest

LANES = 256
CELL = 32
INTEGERS = ["i8", "i16", "i24", "i32", "i64", "i128", "<2 x i16>", "<3 x i33>", "<8 x i1>"]
FLOATS = ["half", "bfloat", "float", "double", "<2 x half>"]
SPECIAL_FLOATS = [0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3.0, 255.0, 1e-3, 6e-8, 1e-40, 6e4, 1e38, float("inf"),
                  float("-inf"), float("nan")]

# T is the type of %a, %b and %c, and B the same shape of i1. Each line defines %r, of the type after `->` or T.
INTEGER_OPERATIONS = [
    *(f"{name} T %a, %b" for name in ["add", "sub", "mul", "and", "or", "xor", "add nsw", "sub nuw", "mul nsw",
                                      "or disjoint", "shl", "lshr exact", "ashr"]),
    *(f"%d = call T @llvm.umax(T %b, T ONE); %e = lshr T %a, ONE; {name} T %e, %d"
      for name in ["udiv", "sdiv", "urem", "srem"]),
    *(f"%p = icmp {name} T %a, %b; select B %p, T %a, T %c" for name in ["eq", "ult", "sge", "samesign ugt"]),
    *(f"call T @llvm.{name}(T %a, T %b)" for name in ["smax", "umin", "sadd.sat", "usub.sat"]),
    *(f"call T @llvm.{name}(T %a)" for name in ["ctpop", "bitreverse"]),
    *(f"call T @llvm.{name}(T %a, i1 false)" for name in ["abs", "ctlz", "cttz"]),
    *(f"call T @llvm.{name}(T %a, T %b, T %c)" for name in ["fshl", "fshr"]),
    *(f"%p = call {{T, B}} @llvm.{name}.with.overflow(T %a, T %b); %v = extractvalue {{T, B}} %p, 0;"
      "%o = extractvalue {T, B} %p, 1; select B %o, T %c, T %v" for name in ["sadd", "usub", "umul"]),
]
FLOAT_OPERATIONS = [
    "fneg T %a",
    *(f"{name} T %a, %b" for name in ["fadd", "fsub", "fmul", "fdiv", "fadd nsz", "fmul nnan ninf"]),
    "%p = fmul contract T %a, %b; fadd contract T %p, %c",
    *(f"%p = fcmp {name} T %a, %b; select B %p, T %a, T %c" for name in ["oeq", "ult", "one", "uno"]),
    *(f"call T @llvm.{name}(T %a)" for name in ["fabs", "floor", "ceil", "trunc", "rint", "canonicalize"]),
    *(f"call T @llvm.{name}(T %a, T %b)" for name in ["minnum", "maximum", "minimumnum", "copysign"]),
    *(f"call T @llvm.{name}(T %a, T %b, T %c)" for name in ["fma", "fmuladd"]),
    "%p = call B @llvm.is.fpclass(T %a, i32 615); select B %p, T %b, T %c",
]
# Correct builds differ on these by more than the reference takes for right.
ROUGH_OPERATIONS = [
    *(f"{name} T %a, %b" for name in ["fdiv arcp", "fdiv afn", "frem"]),
    "%p = fadd reassoc nsz T %a, %b; %q = fadd reassoc nsz T %p, %c; fsub reassoc nsz T %q, %a",
    *(f"call T @llvm.{name}(T %a)" for name in ["sqrt", "exp", "exp2", "log", "log2", "sin", "cos"]),
    *(f"call afn T @llvm.{name}(T %a)" for name in ["sqrt", "exp", "log10"]),
    "call T @llvm.pow(T %a, T %b)",
    *(f"call T @llvm.amdgcn.{name}(T %a)" for name in ["rcp", "rsq", "sqrt", "sin", "fract", "log"]),
    "call T @llvm.amdgcn.fmed3(T %a, T %b, T %c)",
    "call T @llvm.amdgcn.div.fixup(T %a, T %b, T %c)",
]
DPP = [0x1b, 0x103, 0x112, 0x125, 0x130, 0x134, 0x138, 0x13c, 0x140, 0x141]
OTHER_OPERATIONS = {
    "i32": [
        *(f"call T @llvm.amdgcn.{name}(T %a, T %b, T %c)"
          for name in ["perm", "alignbyte", "lerp", "sad.u8", "sad.u16", "sad.hi.u8", "msad.u8"]),
        *(f"%w = and T %c, 31; call T @llvm.amdgcn.{name}(T %a, T %b, T %w)" for name in ["ubfe", "sbfe"]),
        *(f"call T @llvm.amdgcn.{name}(T %a, T %b)"
          for name in ["mul.i24", "mulhi.u24", "mbcnt.lo", "mbcnt.hi", "ds.bpermute", "ds.permute"]),
        *(f"call T @llvm.amdgcn.{name}(T %a, T %b, T %c, i1 {clamp})"
          for name in ["sdot4", "udot4", "sdot8", "udot8"] for clamp in ["false", "true"]),
        *(f"call T @llvm.amdgcn.update.dpp(T %a, T %b, T {control}, T 13, T 7, i1 {control % 2})" for control in DPP),
        "call T @llvm.amdgcn.update.dpp(T %a, T %b, T 322, T 10, T 15, i1 0)",
        "call T @llvm.amdgcn.update.dpp(T %a, T %b, T 323, T 12, T 15, i1 0)",
        *(f"call T @llvm.amdgcn.ds.swizzle(T %a, T {pattern})" for pattern in [0x801b, 0x041f, 0x2458]),
        *(f"call T @llvm.amdgcn.wave.reduce.{name}(T %a, T 0)" for name in ["add", "umin", "max", "xor"]),
        "call T @llvm.amdgcn.sffbh(T %a)", "call T @llvm.bswap(T %a)", "call T @llvm.amdgcn.readlane(T %a, T 37)",
        "call T @llvm.amdgcn.writelane(T 5, T 9, T %a)", "call i64 @llvm.amdgcn.icmp(T %a, T %b, T 40) -> i64",
        "call <2 x i16> @llvm.amdgcn.cvt.pk.i16(T %a, T %b) -> <2 x i16>", "call i8 @llvm.scmp(T %a, T %b) -> i8",
        "call T @llvm.sshl.sat(T %a, T %b)", "sitofp T %a to half -> half", "bitcast T %a to <4 x i8> -> <4 x i8>",
    ],
    "i64": ["uitofp T %a to float -> float", "sitofp T %a to double -> double", "trunc nsw T %a to i20 -> i20",
            "sext T %a to i128 -> i128", "bitcast T %a to <16 x i4> -> <16 x i4>",
            "call T @llvm.amdgcn.readfirstlane(T %a)"],
    "i128": ["uitofp T %a to double -> double", "trunc T %a to i70 -> i70", "call T @llvm.bswap(T %a)"],
    "<4 x i32>": [
        "%i = extractelement T %b, i32 0; extractelement T %a, i32 %i -> i32",
        "%i = extractelement T %b, i32 0; insertelement T %a, i32 77, i32 %i",
        "shufflevector T %a, T %b, <3 x i32> <i32 7, i32 poison, i32 1> -> <3 x i32>",
        "call i32 @llvm.vector.reduce.smax(T %a) -> i32", "call i32 @llvm.vector.reduce.mul(T %a) -> i32",
        "%x = extractelement T %a, i32 0; %y = extractelement T %b, i32 0;"
        "call T @llvm.amdgcn.mfma.i32.16x16x16i8(i32 %x, i32 %y, T %c, i32 0, i32 0, i32 0)",
        "%x = extractelement T %a, i32 0; %y = extractelement T %b, i32 0;"
        "call T @llvm.amdgcn.mfma.i32.4x4x4i8(i32 %x, i32 %y, T %c, i32 0, i32 0, i32 0)",
    ],
    "float": [
        "fptosi T %a to i32 -> i32", "fptoui T %a to i64 -> i64", "fptosi T %a to i128 -> i128",
        "fptrunc T %a to half -> half", "fptrunc T %a to bfloat -> bfloat", "fpext T %a to double -> double",
        "call i16 @llvm.fptosi.sat(T %a) -> i16", "call T @llvm.ldexp(T %a, i32 -130)", "call T @llvm.round(T %a)",
        "call {T, i32} @llvm.frexp(T %a) -> {T, i32}", "call i32 @llvm.amdgcn.frexp.exp(T %a) -> i32",
        "call <2 x half> @llvm.amdgcn.cvt.pkrtz(T %a, T %b) -> <2 x half>", "call i32 @llvm.lround(T %a) -> i32",
        "call T @llvm.amdgcn.fmul.legacy(T %a, T %b)", "call i64 @llvm.amdgcn.fcmp(T %a, T %b, i32 4) -> i64",
    ],
    "double": ["fptrunc T %a to half -> half", "fptrunc T %a to float -> float", "call T @llvm.amdgcn.frexp.mant(T %a)",
               *(f"call T @llvm.amdgcn.trig.preop(T %a, i32 {segment})" for segment in [0, 2, 15])],
    "half": ["%e = bitcast T %b to i16; %f = ashr i16 %e, 11; call T @llvm.ldexp(T %a, i16 %f)"],
}

PERMUTES = [
    *(f"call T @llvm.amdgcn.{name}(T %a, T %b)" for name in ["mbcnt.lo", "mbcnt.hi", "ds.bpermute", "ds.permute"]),
    *(f"call T @llvm.amdgcn.update.dpp(T %a, T %b, T {control}, T 13, T 7, i1 {control % 2})"
      for control in [0x1b, 0x103, 0x112, 0x125, 0x140, 0x141, 0x155, 0x16a]),
    *(f"call T @llvm.amdgcn.{name}(T %a, T %b, T 305419896, T -19088744, i1 0, i1 0)"
      for name in ["permlane16", "permlanex16"]),
    "call T @llvm.amdgcn.mov.dpp8(T %a, T 5434037)", "call T @llvm.amdgcn.ds.swizzle(T %a, T 9304)",
    "call T @llvm.amdgcn.readlane(T %a, T 21)", "call T @llvm.amdgcn.wavefrontsize()",
    "call T @llvm.amdgcn.wave.reduce.add(T %a, T 0)", "call MASK @llvm.amdgcn.icmp(T %a, T %b, T 40) -> MASK",
    "%p = icmp ult T %a, %b; call MASK @llvm.amdgcn.ballot(i1 %p) -> MASK",
    "%p = icmp ult T %a, %b; call i64 @llvm.amdgcn.ballot(i1 %p) -> i64",
]
RDNA3_OPERATIONS = {
    "i32": [f"call T @llvm.amdgcn.{name}(i1 {mode & 1}, T %a, i1 {mode >> 1 & 1}, T %b, T %c, i1 {mode >> 2})"
            for name in ["sudot4", "sudot8"] for mode in [1, 2, 4, 7]],
    "float": ["call T @llvm.amdgcn.fma.legacy(T %a, T %b, T %c)"],
    "<2 x half>": [
        "%s = extractelement T %c, i32 0; call half @llvm.amdgcn.fdot2.f16.f16(T %a, T %b, half %s) -> half"],
    "<2 x bfloat>": [
        "%s = extractelement T %c, i32 0; call bfloat @llvm.amdgcn.fdot2.bf16.bf16(T %a, T %b, bfloat %s) -> bfloat",
        "%s = bitcast T %c to float; call float @llvm.amdgcn.fdot2.f32.bf16(T %a, T %b, float %s, i1 0) -> float"],
}


def matrix_product(name, factor, total, arguments):
    """Every 16 lanes load the same A and B."""
    loads = "".join(f"%p{x} = getelementptr [3 x [{CELL} x i8]], ptr addrspace(1) %in, i32 {row}, i32 {i};"
                    f"%m{x} = load {kind}, ptr addrspace(1) %p{x};"
                    for i, (x, kind, row) in enumerate([("a", factor, "%l"), ("b", factor, "%l"), ("c", total, "%id")]))
    listed = arguments.format(a=f"{factor} %ma", b=f"{factor} %mb", c=f"{total} %mc")
    return f"%l = and i32 %id, 15; {loads} call {total} @llvm.amdgcn.wmma.{name}({listed}) -> {total}"


def element_bits(kind, rng, is_tame):
    if kind.startswith("i"):
        width = int(kind[1:])
        edge = rng.choice([0, 1 << (width - 1), 1 << (width // 2)]) + rng.randint(-2, 2)
        return (rng.choice([edge, rng.getrandbits(width), rng.randrange(width)]) % (1 << width)), width
    value = rng.choice(SPECIAL_FLOATS) if rng.random() < 0.4 else rng.gauss(0, 1) * 10 ** rng.randint(-2, 2)
    # One infinity or NaN would fill a whole row of a matrix product.
    if is_tame:
        value = rng.randint(-12, 12) / 4
    if kind == "half":
        return int.from_bytes(struct.pack("<e", min(value, 6e4) if value == 1e38 else value), "little"), 16
    bits = int.from_bytes(struct.pack("<d" if kind == "double" else "<f", value), "little")
    return {"double": (bits, 64), "float": (bits, 32), "bfloat": (bits >> 16, 16)}[kind]


def inputs_of(kind, is_tame):
    rng = random.Random(kind)
    count, element = re.fullmatch(r"<(\d+) x (\w+)>", kind).groups() if kind[0] == "<" else (1, kind)
    words = []
    for _ in range(3 * LANES):
        whole = 0
        for _ in range(int(count)):
            bits, width = element_bits(element, rng, is_tame)
            whole = whole << width | bits
        words += [whole >> shift & (1 << 64) - 1 for shift in range(0, 8 * CELL, 64)]
    return " ".join(map(str, words))


def kernel(name, kind, operation):
    body, _, result = operation.partition(" -> ")
    *lines, last = body.split(";")
    loads = [f"%at{x} = getelementptr [3 x [{CELL} x i8]], ptr addrspace(1) %in, i32 %id, i32 {i}\n"
             f"%{x} = load T, ptr addrspace(1) %at{x}, align 16" for i, x in enumerate("abc")]
    text = "\n".join([
        f"define amdgpu_kernel void @{name}(ptr addrspace(1) %out, ptr addrspace(1) %in) {{",
        "%id = call i32 @llvm.amdgcn.workitem.id.x()", *loads, *lines, f"%r = {last}",
        f"%to = getelementptr [{CELL} x i8], ptr addrspace(1) %out, i32 %id",
        f"store {result or 'T'} %r, ptr addrspace(1) %to, align 16", "ret void }\n"])
    is_vector = kind[0] == "<"
    words = {"T": kind, "B": re.sub(r"\w+>", "i1>", kind) if is_vector else "i1",
             "ONE": f"splat ({kind.split()[2][:-1]} 1)" if is_vector else "1"}
    return re.sub(r"\b(T|B|ONE)\b", lambda word: words[word[0]], text)


def judge(project, kind, operations, build="llc-22", target="gfx90a", is_tame=False):
    """The outputs are plain words, so that floats get no tolerance but the IR interpreter's own bounds."""
    project.write("in.txt", inputs_of(kind, is_tame))
    project.write("k.ll", f"@lds = addrspace(3) global [{LANES} x i32] poison\n" +
                  "".join(kernel(f"k{i}", kind, one) for i, one in enumerate(operations)))
    for i in range(len(operations)):
        project.write(f"{i}.toml", f'source = "k.ll"\nkernel = "k{i}"\ntarget = "{target}"\nblock = [{LANES}]\n'
                      f'arg = [{{type = "u32", count = {LANES * CELL // 4}}}, {{type = "u64", data = "in.txt"}}]')
    outcome = project.run("check", build, ".", "--jobs", "1")
    assert len(outcome.results) == len(operations), outcome.stderr
    return {operations[int(result["name"])]: result for result in outcome.results}


def failures(results, verdicts):
    # Some operations give poison for most inputs.
    results = {operation: result for operation, result in results.items()
               if not (result["reason_code"] == "not-compared" and result["reference"]["undefined_bytes"]
                       and result["compared"] > 0)}
    return {operation: (result["reason"], result["reference"], [found["details"] for found in result["findings"]])
            for operation, result in results.items()
            if result["verdict"] not in verdicts or result["reference"]["outcome"] != "defined"}


@pytest.mark.parametrize("kind", INTEGERS)
def test_integers(project, kind):
    # With one bit, the divisor is -1, and most products overflow.
    operations = [one for one in INTEGER_OPERATIONS if "i1>" not in kind or not re.search("ONE|mul nsw", one)]
    assert failures(judge(project, kind, operations), ["pass"]) == {}


@pytest.mark.parametrize("kind", FLOATS)
def test_floats(project, kind):
    assert failures(judge(project, kind, FLOAT_OPERATIONS), ["pass"]) == {}


@pytest.mark.parametrize("kind", ["half", "float"])
def test_rough_floats_raise_no_alarm(project, kind):
    assert failures(judge(project, kind, ROUGH_OPERATIONS), ["pass", "undecided"]) == {}


@pytest.mark.parametrize("kind", OTHER_OPERATIONS)
def test_conversions_vectors_and_amdgpu_intrinsics(project, kind):
    assert failures(judge(project, kind, OTHER_OPERATIONS[kind]), ["pass"]) == {}


def build_for(wave_size):
    return f"llc-22 -mattr=+wavefrontsize{wave_size}"


@pytest.mark.parametrize("target, wave_size", [("gfx1030", 32), ("gfx1030", 64), ("gfx1100", 32), ("gfx1100", 64)])
def test_lanes_on_rdna(project, target, wave_size):
    operations = [one.replace("MASK", f"i{wave_size}") for one in PERMUTES]
    if (target, wave_size) == ("gfx1100", 64):
        operations.append("call T @llvm.amdgcn.permlane64(T %a)")
    assert failures(judge(project, "i32", operations, build_for(wave_size), target), ["pass"]) == {}


@pytest.mark.parametrize("kind", RDNA3_OPERATIONS)
def test_rdna3_arithmetic(project, kind):
    assert failures(judge(project, kind, RDNA3_OPERATIONS[kind], target="gfx1100"), ["pass"]) == {}


@pytest.mark.parametrize("wave_size", [32, 64])
@pytest.mark.parametrize("kind", ["<8 x i32>", "<16 x half>", "<16 x bfloat>"])
def test_wave_matrix_products(project, kind, wave_size):
    sums = 256 // wave_size
    if kind == "<8 x i32>":
        operations = [matrix_product(f"i32.16x16x16.{name}", factor, f"<{sums} x i32>", arguments)
                      for name, factor in [("iu8", "<4 x i32>"), ("iu4", "<2 x i32>")]
                      for arguments in ["i1 1, {a}, i1 0, {b}, {c}, i1 0", "i1 0, {a}, i1 1, {b}, {c}, i1 1"]]
    else:
        name, element = ("f16", "half") if "half" in kind else ("bf16", "i16")
        factor, halves = f"<16 x {element}>", f"<{2 * sums} x {element}>"
        operations = [matrix_product(f"f32.16x16x16.{name}", factor, f"<{sums} x float>", "{a}, {b}, {c}"),
                      matrix_product(f"{name}.16x16x16.{name}", factor, halves, "{a}, {b}, {c}, i1 0"),
                      matrix_product(f"{name}.16x16x16.{name}.tied", factor, halves, "{a}, {b}, {c}, i1 1")]
    results = judge(project, kind, operations, build_for(wave_size), "gfx1100", is_tame=True)
    # A bf16 sum is truncated eight times, which in plain words leaves too few bits to compare.
    truncated = {one: results.pop(one) for one in operations if "wmma.bf16" in one}
    assert failures(results, ["pass"]) == {} and failures(truncated, ["pass", "undecided"]) == {}


def assembly(mnemonic, sources, result="T"):
    operands = ", ".join(f"${n}" for n in range(sources + 1))
    arguments = ", ".join(f"T %{x}" for x in "abc"[:sources])
    return f'call {result} asm "{mnemonic} {operands}", "=v{",v" * sources}"({arguments}) -> {result}'


ASSEMBLY = {
    "i32": [
        *(assembly(f"v_{name}", 1) for name in ["mov_b32", "not_b32", "bfrev_b32"]),
        *(assembly(f"v_{name}", 2) for name in [
            "and_b32", "or_b32", "xor_b32", "add_u32", "sub_u32", "subrev_u32", "mul_lo_u32", "mul_hi_u32",
            "mul_hi_i32", "mul_u32_u24", "mul_i32_i24", "lshlrev_b32", "lshrrev_b32", "ashrrev_i32", "min_i32",
            "max_i32", "min_u32", "max_u32"]),
        *(assembly(f"v_{name}", 3) for name in [
            "or3_b32", "and_or_b32", "add3_u32", "mad_u32_u24", "mad_i32_i24", "lshl_or_b32", "lshl_add_u32",
            "bfe_u32", "perm_b32", "alignbit_b32", "bfi_b32"]),
        *(assembly(f"v_cvt_f32_{name}", 1, "float") for name in ["i32", "u32"]),
        r'call T asm "v_xor_b32 $0, 0x55aa, $1\0Av_sub_u32 $0, $0, $2", "=&v,v,v"(T %a, T %b)',
        '%s = call T @llvm.amdgcn.readfirstlane(T %a); call T asm "s_lshl_b32 $0, $1, 35", "=s,s,~{scc}"(T %s)',
    ],
    "float": [
        *(assembly(f"v_{name}_f32", 2) for name in ["add", "sub", "mul", "min", "max"]), assembly("v_fma_f32", 3),
        *(assembly(f"v_{name}_f32", 1) for name in ["floor", "trunc", "rndne"]),
        *(assembly(f"v_cvt_{name}_f32", 1, "i32") for name in ["i32", "u32"]), assembly("v_cvt_f16_f32", 1, "half"),
        'call T asm "v_fmac_f32 $0, $1, $2", "=v,v,v,0"(T %a, T %b, T %c)',
        'call T asm "v_mul_f32 $0, -$1, |$2|", "=v,v,v"(T %a, T %b)',
    ],
    "half": [*(assembly(f"v_{name}_f16", 2) for name in ["add", "sub", "mul"]), assembly("v_cvt_f32_f16", 1, "float")],
    "double": [assembly("v_add_f64", 2), assembly("v_mul_f64", 2), assembly("v_fma_f64", 3)],
    "<2 x half>": [*(assembly(f"v_pk_{name}_f16", 2) for name in ["add", "mul", "min", "max"]),
                   assembly("v_pk_fma_f16", 3)],
}


@pytest.mark.parametrize("kind", ASSEMBLY)
def test_inline_assembly(project, kind):
    assert failures(judge(project, kind, ASSEMBLY[kind]), ["pass"]) == {}


def small_float_operations(kind, target):
    formats = ["fp8", "bf8"]
    if kind == "i32":
        yield from (f"call float @llvm.amdgcn.cvt.f32.{name}(T %a, T {byte}) -> float"
                    for name in formats for byte in (0, 3))
        yield from (f"call <2 x float> @llvm.amdgcn.cvt.pk.f32.{name}(T %a, i1 1) -> <2 x float>" for name in formats)
    else:
        yield from (f"call i32 @llvm.amdgcn.cvt.pk.{name}.f32(T %a, T %b, i32 305419896, i1 {word}) -> i32"
                    for name in formats for word in (0, 1))
    if target != "gfx950":
        return
    if kind == "i32":
        yield from (f"call <2 x float> @llvm.amdgcn.cvt.scalef32.pk.f32.{name}(T %a, float 4.0, {place}) -> <2 x float>"
                    for name, place in [("fp8", "i1 1"), ("bf8", "i1 0"), ("fp4", "T 2")])
    else:
        yield "call i32 @llvm.amdgcn.cvt.scalef32.pk.fp4.f32(i32 305419896, T %a, T %b, T 0.5, i32 1) -> i32"


@pytest.mark.parametrize("target", ["gfx942", "gfx950"])
@pytest.mark.parametrize("kind", ["i32", "float"])
def test_small_floats(project, kind, target):
    operations = list(small_float_operations(kind, target))
    assert failures(judge(project, kind, operations, target=target, is_tame=True), ["pass"]) == {}


RESOURCE = ("%rs = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 1000,"
            " T 159744);")
BUFFER_OPERATIONS = [
    # A quarter of the lanes are past the end, and get zeros.
    RESOURCE + "%fat = addrspacecast ptr addrspace(8) %rs to ptr addrspace(7); %i = and T %a, 333;"
    "%p = getelementptr T, ptr addrspace(7) %fat, T %i; load T, ptr addrspace(7) %p",
    RESOURCE + "%w = lshr T %id, 6; %u = call T @llvm.amdgcn.readfirstlane(T %w);"
    "%row = getelementptr [64 x T], ptr addrspace(3) @lds, T %u; %i = and T %a, 1332;"
    "call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %rs, ptr addrspace(3) %row, T 4, T %i, T 0, T 0,"
    " T 0); %p = getelementptr T, ptr addrspace(3) @lds, T %id; load T, ptr addrspace(3) %p",
]


def test_fat_pointers_and_buffer_loads_to_lds(project):
    assert failures(judge(project, "i32", BUFFER_OPERATIONS), ["pass"]) == {}


def test_what_the_hardware_decides_raises_no_alarm(project):
    fat = "%fat = addrspacecast ptr addrspace(8) %rs to ptr addrspace(7);"
    operations = [
        RESOURCE + fat + "%i = add T %id, 900; %p = getelementptr i8, ptr addrspace(7) %fat, T %i;"
        "load <4 x i8>, ptr addrspace(7) %p, align 1 -> <4 x i8>",
        'call i64 asm "s_mov_b64 $0, $1", "=s,n"(i64 -100) -> i64',
        'call T asm "v_add_f32 $0, -$2, $1", "=v,v,n"(T %a, T 1077936128)',
        assembly("v_dot4_i32_i8", 3),
    ]
    results = judge(project, "i32", operations, target="gfx1100")
    assert {result["verdict"] for result in results.values()} <= {"pass", "undecided"}
