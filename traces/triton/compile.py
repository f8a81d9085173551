"""Writes the listings in this folder. Needs Triton 3.6.0, and no GPU."""
import re
from pathlib import Path
from typing import Any

import triton
from triton.backends.compiler import GPUTarget
from triton.experimental.gluon._runtime import GluonASTSource

import triton_kernels

HERE = Path(__file__).resolve().parent
TYPES = {"a": "*fp16", "b": "*fp16", "c": "*fp32", "M": "i32", "N": "i32", "K": "i32"}


def emit(name: str, kernel: Any, **constants: int) -> None:
    signature = {argument: TYPES.get(argument, "constexpr") for argument in kernel.arg_names}
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(len(TYPES))}
    source = GluonASTSource(kernel, signature, {"BM": 64, "BN": 64, "BK": 64, **constants}, aligned)
    compiled = triton.compile(source, GPUTarget("hip", "gfx1250", 32), {"num_warps": 4})
    # The folder's name is the only thing changed, so that the source is found beside the listing.
    text = re.sub(f'"{re.escape(str(HERE))}"', '"."', compiled.asm["amdgcn"])
    (HERE / f"gluon_{name}_gfx1250.s").write_text(text)
    print(name, "--shared", compiled.metadata.shared)


for slots in 2, 3, 4:
    emit(f"tdm_gemm_b{slots}", triton_kernels.tdm_gemm, SLOTS=slots, SLACK=0)
emit("tdm_gemm_wait_high", triton_kernels.tdm_gemm, SLOTS=3, SLACK=1)
emit("copy_gemm", triton_kernels.copy_gemm, SLOTS=3)
