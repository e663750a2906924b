"""From LLVM IR to object code, and from that to functions in this process."""

from functools import cache
from typing import NamedTuple

from llvmlite import binding as llvm


class Target(NamedTuple):
    triple: str
    cpu: str
    features: str
    lanes: int


@cache
def host() -> Target:
    features = llvm.get_host_cpu_features()
    lanes = 16 if features.get("avx512f") else 8 if features.get("avx2") else 4
    return Target(llvm.get_process_triple(), llvm.get_host_cpu_name(), features.flatten(), lanes)


def _machine(target: Target) -> llvm.TargetMachine:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    return llvm.Target.from_triple(target.triple).create_target_machine(target.cpu, target.features, jit=True)


def optimised(ir: str, target: Target) -> tuple[llvm.TargetMachine, llvm.ModuleRef]:
    machine, module = _machine(target), llvm.parse_assembly(ir, llvm.create_context())
    module.triple, module.data_layout = target.triple, str(machine.target_data)
    # The code is in vectors already, and unrolling it only slows the compiler.
    options = llvm.create_pipeline_tuning_options(2)
    options.loop_vectorization = options.slp_vectorization = options.loop_unrolling = False
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
    return machine, module


def object_code(ir: str, target: Target) -> bytes:
    machine, module = optimised(ir, target)
    return bytes(machine.emit_object(module))


class Loaded:
    """A function whose `address` is good for as long as this lives."""

    def __init__(self, code: bytes, name: str) -> None:
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine(host()))
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address(name)
