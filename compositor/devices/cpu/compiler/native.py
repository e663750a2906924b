"""From LLVM IR to object code, and from that to functions in this process."""

from functools import cache
from itertools import count, takewhile
from typing import NamedTuple

from llvmlite import binding as llvm

_libraries = count()
# The levels of the x86-64 ABI, each with its lanes and with what it adds to the last. NumPy needs the first too.
_X86_LEVELS = (
    ("x86-64-v2", 4, ""),
    ("x86-64-v3", 8, "avx avx2 bmi bmi2 f16c fma lzcnt movbe xsave"),
    ("x86-64-v4", 16, "avx512bw avx512cd avx512dq avx512f avx512vl"),
)


class Target(NamedTuple):
    triple: str
    cpu: str
    features: str
    lanes: int

    @property
    def has_jit_link(self) -> bool:
        """On Windows llvmlite has only the older linker, which needs ELF and may put sections far apart."""
        return "windows" not in self.triple


@cache
def host() -> Target:
    features = llvm.get_host_cpu_features()
    lanes = 16 if features.get("avx512f") else 8 if features.get("avx2") else 4
    return Target(llvm.get_process_triple(), llvm.get_host_cpu_name(), features.flatten(), lanes)


def families() -> list[Target]:
    """Between them they cover every processor of this architecture. The oldest comes first."""
    triple = host().triple
    levels = _X86_LEVELS if triple.startswith("x86_64") else [("generic", 4, "")]
    return [Target(triple, cpu, "", lanes) for cpu, lanes, _ in levels]


def host_family() -> Target:
    """The newest of those whose code runs here."""
    has = set(host().features.split(","))
    met = takewhile(lambda level: has >= {f"+{name}" for name in level[2].split()}, _X86_LEVELS)
    return families()[len(list(met)) - 1]


def _machine(target: Target) -> llvm.TargetMachine:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    suffix, reloc, model = ("", "pic", "small") if target.has_jit_link else ("-elf", "static", "large")
    return llvm.Target.from_triple(target.triple + suffix).create_target_machine(
        target.cpu, target.features, reloc=reloc, codemodel=model
    )


def optimised(ir: str, target: Target) -> tuple[llvm.TargetMachine, llvm.ModuleRef]:
    machine, module = _machine(target), llvm.parse_assembly(ir, llvm.create_context())
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    # The code is in vectors already, and unrolling it only slows the compiler.
    options = llvm.create_pipeline_tuning_options(2)
    options.loop_vectorization = options.slp_vectorization = options.loop_unrolling = False
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
    return machine, module


def object_code(ir: str, target: Target) -> bytes:
    machine, module = optimised(ir, target)
    return bytes(machine.emit_object(module))


@cache
def _linker(target: Target) -> llvm.LLJIT:
    return llvm.create_lljit_compiler(_machine(target), use_jit_link=target.has_jit_link)


class Loaded:
    """A function whose `address` is good for as long as this lives."""

    def __init__(self, code: bytes, name: str) -> None:
        library = llvm.JITLibraryBuilder().add_object_img(code).export_symbol(name)
        self._library = library.link(_linker(host()), f"{name}-{next(_libraries)}")
        self.address: int = self._library[name]
