"""Which arguments a Triton kernel may write through, by its IR."""

import re

VALUE = re.compile(r"%[\w$.-]+")
STORE = re.compile(r"store|atomic|scatter|reduce|local_to_global|tt\.call|inline_asm|extern")


def written_parameters(ir: str, kernel: str) -> set[int]:
    """It may name too many, which only leaves their contents unknown to later launches."""
    header, _, body = ir.partition(f"@{kernel}(")[2].partition("\n")
    lines = [line.partition(" loc(")[0] for line in body.splitlines()]
    written: set[str] = set()
    for line in lines:
        if STORE.search(VALUE.sub("", line)) and ("!tt.ptr" in line or "tensordesc" in line):
            written.update(VALUE.findall(line.rpartition(" = %")[2] if " = %" in line else line))

    # A pointer is made from the pointers on its line. A block's opening line names its results.
    steps: list[tuple[set[str], set[str]]] = []
    openers: list[set[str]] = []
    for line in lines:
        names = VALUE.findall(line)
        if line.lstrip().startswith("}") and openers:
            names += openers.pop()
        if "yield" in line or "scf.condition" in line:
            steps.append((openers[-1] if openers else set(), set(names)))
        elif re.search(r"!tt\.ptr|tensordesc", line) and not re.search(r"\.(\w+_)?load\b", line):
            steps.append((set(names if line.endswith(("{", ":")) else names[:1]), set(names)))
        if line.endswith("{"):
            openers.append(set(names))
    while grown := {name for made, used in steps if made & written for name in used} - written:
        written |= grown
    parameters = re.findall(r"(%[\w$.-]+): ", header)
    return {index for index, name in enumerate(parameters) if name in written}
