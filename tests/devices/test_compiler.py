import ctypes
import platform
import re
import sys

import numpy as np
import pytest
from llvmlite import binding as llvm
from wgpu.utils.compute import compute_with_buffers

from compositor.devices import shaders
from compositor.devices.code_cache import cached
from compositor.devices.cpu.compiler import native
from compositor.devices.cpu.kernels import ir_of
from compositor.devices.frontend.source import CompileError, File
from tests.devices.programs import INVOCATIONS, RESULTS, Program
from tests.engine.dice import seeds

BUFFERS = """
@group(0) @binding(0) var<storage> given: array<f32>;
@group(0) @binding(1) var<storage, read_write> results: array<f32>;
"""


def run(text, buffers, across=1, down=1, lanes=None):
    ir = ir_of([File("trial.wgsl", text)], "main", lanes or native.host().lanes)
    loaded = native.Loaded(native.object_code(ir, native.host()), "main")
    table = np.array([(each.ctypes.data, each.nbytes // 4) for each in buffers], np.uint64)
    main = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_uint32, ctypes.c_uint32)(loaded.address)
    for row in range(down):
        main(table.ctypes.data, across, row)


def kernel(body, more=""):
    head = "@compute @workgroup_size(16)\nfn main(@builtin(global_invocation_id) at: vec3u)"
    return f"{BUFFERS}{more}{head} {{\n{body} }}"


@pytest.mark.parametrize("seed", seeds(12))
def test_random_programs_agree_with_wgpu(seed):
    text, random = Program(seed).text(), np.random.default_rng(seed)
    words = random.integers(0, 2**32, INVOCATIONS, np.uint32)
    pairs = random.integers(0, 9, (8, 6), np.uint32)
    pairs[:, 2:4] = (random.integers(-9, 9, (8, 2)) / 2).astype(np.float32).view(np.uint32)
    outputs = compute_with_buffers({0: words, 1: pairs}, {2: (RESULTS * INVOCATIONS, "I")}, text, n=(2, 2, 1))
    expected = np.frombuffer(outputs[2], np.uint32)
    assert len(set(expected)) > 1
    for lanes in (4, 8, 16):
        results = np.zeros_like(expected)
        run(text, [words, pairs, results], 2, 2, lanes)
        assert results.tolist() == expected.tolist(), f"at {lanes} lanes:\n{text}"


@pytest.mark.parametrize(
    ("expression", "exact", "low", "high"),
    [
        ("exp2(x)", np.exp2, -20, 20),
        ("log2(x)", np.log2, 1e-6, 50),
        ("pow(x, 2.4)", lambda x: x**2.4, 1e-4, 1),
        ("atan2(x, 0.7)", lambda x: np.arctan2(x, 0.7), -9, 9),
        ("atan2(-0.7, x)", lambda x: np.arctan2(-0.7, x), -9, 9),
        (
            "f32(pack4x8unorm(vec4f(x, 0.0, 1.0, 0.0)))",
            lambda x: np.rint(x.clip(0, 1) * 255) + 0xFF0000,
            -1,
            2,
        ),
        ("f32(i32(x * 1e10))", lambda x: np.sign(x) * 2**31, -9, 9),
        ("f32(7 / i32(x))", lambda x: np.where(x < 1, 7, 7 // np.maximum(x // 1, 1)), 0, 4),
    ],
)
def test_built_in_functions(expression, exact, low, high):
    given, results = np.linspace(low, high, 32, dtype=np.float32), np.zeros(32, np.float32)
    run(kernel(f"let x = given[at.x]; results[at.x] = {expression};"), [given, results], 2)
    assert results == pytest.approx(exact(given.astype(float)), rel=1e-5, abs=1e-5)


@pytest.mark.parametrize("lanes", [4, 8, 16])
def test_subgroup_all_asks_only_the_active_lanes(lanes):
    given, results = np.ones(32, np.float32), np.zeros(32, np.float32)
    given[[1, 22]] = 0
    body = "if at.x != 1u { results[at.x] = f32(subgroupAll(given[at.x] > 0.0)); }"
    run(kernel(body), [given, results], 2, lanes=lanes)
    assert results.tolist() == [at != 1 and at // lanes != 22 // lanes for at in range(32)]


@pytest.mark.parametrize("lanes", [4, 8, 16])
def test_each_invocation_has_its_own_private_array(lanes):
    given, results = np.arange(32, dtype=np.float32), np.zeros(32, np.float32)
    body = """
        for (var n = 0; n < SIZE; n++) { kept[n] = vec2f(given[at.x], f32(n)); }
        if at.x % 3u == 0u { kept[1].x = -1.0; }
        kept[SIZE + 1000].y = 7.0;
        results[at.x] = kept[0].x + 100.0 * kept[1].x + kept[2].y / 8.0;"""
    run(kernel(body, "const SIZE = 3; var<private> kept: array<vec2f, SIZE>;"), [given, results], 2, 1, lanes)
    assert results.tolist() == [at + 100 * (at if at % 3 else -1) + 7 / 8 for at in range(32)]


@pytest.mark.parametrize(
    "index", ["i32(at.x) - 9", "at.x + 5u", "at.x * 1000000u", "0x7fffffffu + at.y", "-i32(at.x)"]
)
def test_no_access_leaves_its_buffer(index):
    given, results = np.full(64, 666, np.float32), np.full(64, 666, np.float32)
    given[24:32] = 1
    pair = f"vec2f(given[{index}], given[{index} + 1])"
    run(
        kernel(f"results[{index}] = 1.0 + given[{index}] + dot({pair}, vec2f(1.0));"),
        [given[24:32], results[24:32]],
    )
    assert results[24:32].min() <= 4 and set(results[24:32]) <= {1, 2, 3, 4, 666}
    assert (results[:24] == 666).all() and (results[32:] == 666).all()


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("let x = nothing;", "nothing is not declared"),
        ("let x = 1.5 + at.x;", "expected u32"),
        ("let x = at.w;", "no member w"),
        ("let x = vec2f(1.0) + vec3f(1.0);", "differ in length"),
        ("given[0] = 1.0;", "cannot be assigned"),
        ("let x = 1; x = 2;", "cannot be assigned"),
        ("if at.x { }", "expected bool"),
        ("break;", "can only leave a loop"),
        ("let x = mat2x2f();", "no function mat2x2f"),
        ("var x: array<f32, 4>;", "outside the subset"),
        ("let x = &results;", "outside the subset"),
        ("let x = again();", "refers to itself"),
    ],
)
def test_a_fault_is_named_with_its_line(body, words):
    text = kernel(body, "fn again() -> f32 { return again(); }\n")
    line = 4 if "again" in body else text.count("\n") + 1
    with pytest.raises(CompileError, match=f"trial.wgsl:{line}: .*{words}"):
        run(text, [])


@pytest.mark.parametrize(
    ("target", "instruction"),
    [
        (native.Target("x86_64-unknown-linux-gnu", "haswell", "", 8), r"vfmadd\d+ps\s.*%ymm"),
        (native.Target("aarch64-unknown-linux-gnu", "neoverse-n1", "", 4), r"fmla\s+v\d+\.4s"),
    ],
    ids=["AVX2", "NEON"],
)
@pytest.mark.parametrize("name", ["blend_plain", "occlude"])
def test_it_emits_vector_code_for_other_processors(target, instruction, name):
    files = shaders.files_of(shaders.kernels()[name], "memory/cpu")
    machine, module = native.optimised(ir_of(files, name, target.lanes), target)
    assembly = machine.emit_assembly(module)
    assert re.search(instruction, assembly)
    assert "%zmm" not in assembly and not re.search(r"^\s+(callq?|bl)\s", assembly, re.MULTILINE)


@pytest.mark.parametrize("name", ["bin", "occlude", "blend_plain"])
def test_intrinsics_have_the_names_that_llvm_gives_them(name):
    """Later versions mend a wrong name. LLVM 20, in llvmlite 0.45 to 0.47, aborts."""
    ir = ir_of(shaders.files_of(shaders.kernels()[name], "memory/cpu"), name, 8)
    written = set(re.findall(r"^declare .* @(.*)\(", ir, re.MULTILINE))
    assert (
        written == {each.name for each in llvm.parse_assembly(ir).functions if each.is_declaration} != set()
    )


@pytest.mark.skipif(sys.platform != "linux" or platform.machine() != "x86_64", reason="links foreign code")
@pytest.mark.parametrize(
    ("target", "magic"),
    [
        (native.Target("x86_64-pc-windows-msvc", "haswell", "", 8), b"\x7fELF"),
        (native.Target("aarch64-unknown-linux-gnu", "neoverse-n1", "", 4), b"\x7fELF"),
        (native.Target("arm64-apple-darwin24.0.0", "apple-m1", "", 4), b"\xcf\xfa\xed\xfe"),
        (native.Target("x86_64-apple-darwin24.0.0", "haswell", "", 8), b"\xcf\xfa\xed\xfe"),
    ],
    ids=["Windows", "Linux on Arm", "Apple silicon", "Intel Mac"],
)
def test_a_kernel_compiles_and_links_for_other_systems(monkeypatch, target, magic):
    """Apple's linker starts only on a Mac, but this machine's reads Mach-O too."""
    prefix = "_" if "apple" in target.triple else ""
    if not prefix:
        monkeypatch.setattr(native, "host", lambda: target)
    files = shaders.files_of(shaders.kernels()["blend_plain"], "memory/cpu")
    code = native.object_code(ir_of(files, "blend_plain", target.lanes), target)
    assert code.startswith(magic)
    assert native.Loaded(code, f"{prefix}blend_plain").address


@pytest.mark.parametrize("fault", [None, "damaged", "shared", "unwritable"])
def test_the_cache_is_used_only_while_it_is_private_and_whole(tmp_path, monkeypatch, fault):
    folder, made = tmp_path / "cache", []
    monkeypatch.setattr("compositor.devices.code_cache.user_cache_path", lambda *_, **__: folder)
    if fault == "unwritable":
        folder.touch()

    def get(key="key"):
        return cached("trial", key, lambda: made.append(1) or key.encode())

    assert get() == b"key"
    if fault == "damaged":
        (file,) = folder.iterdir()
        file.write_bytes(file.read_bytes()[:-1])
    elif fault == "shared":
        if sys.platform == "win32":
            pytest.skip("a mode does not share a folder there")
        folder.chmod(0o777)
    assert (get(), len(made)) == (b"key", 2 if fault else 1)
    assert get("other") == b"other"
