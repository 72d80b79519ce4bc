"""Turns the programs of vf_loops.csv into vector functions, and times them."""

import re
from collections import Counter

from .simulator import Row, Simulator, Values, read_table

SOC = "Ascend950PR_9599"  # the part whose cycle model gave the references
VECTOR_BYTES = 256
# The references give no addresses. Every buffer starts in one bank, and those that are only read may overlap.
INPUT_SPACING = 0x4000
FIRST_OUTPUT = 0x20000
OUTPUT_SPACING = 0x8000

MAIN = """
int main() {
  aclInit(nullptr);
  aclrtSetDevice(0);
  for (uint32_t which = 0; which < %d; ++which) run_loop<<<1, 0, nullptr>>>(which);
  return aclrtSynchronizeDevice();
}
"""


def write_out(program: str) -> str:
    """Replaces each `rep n {...}` with n copies, innermost last."""
    while repeat := re.search(r"rep (\d+) \{", program):
        depth, end = 1, repeat.end()
        while depth > 0:
            depth += {"{": 1, "}": -1}.get(program[end], 0)
            end += 1
        copies = "; ".join([program[repeat.end() : end - 1]] * int(repeat[1]))
        program = program[: repeat.start()] + copies + program[end:]
    return program


def function_source(name: str, case: dict[str, str]) -> str:
    program = write_out(case["program"])
    element, lanes = ("half", 128) if case["dtype"] == "f16" else ("float", 64)
    outputs = sorted(set(re.findall(r"st\((\w)", program)))
    inputs = sorted(set(re.findall(r"ld\((\w)", program)) - set(outputs))
    address = {buffer: i * INPUT_SPACING for i, buffer in enumerate(inputs)}
    address |= {buffer: FIRST_OUTPUT + i * OUTPUT_SPACING for i, buffer in enumerate(outputs)}
    pitch = re.search(r"row pitch (\d+) B", case["note"])
    steps: list[str] = []  # the byte offset that each open loop adds
    accesses: Counter[tuple[str, str]] = Counter()

    def pointer(direction: str, buffer: str) -> str:
        offset = " + ".join(steps) or accesses[direction, buffer] * VECTOR_BYTES
        accesses[direction, buffer] += 1
        return f"(__ubuf__ {element}*)(ub + {address[buffer]} + {offset})"

    lines = [f"RegTensor<{element}> {', '.join(sorted(set(re.findall(r'([a-z])=', program))))};"]
    lines.append("MaskReg mask;" if "mask" in program else f"MaskReg mask = CreateMask<{element}>();")
    for statement in re.findall(r"loop \w+ \{|\}|[^;{} ][^;{}]*", program):
        if statement == "loop N {":
            if "mask" in program:
                lines.append(f"uint32_t left = {int(case['trips']) * lanes};")
            lines += [f"#pragma unroll {case['unroll']}", f"for (uint16_t trip = 0; trip < {case['trips']}; ++trip) {{"]
            steps.append(f"trip * {VECTOR_BYTES}")
        elif (outer := re.fullmatch(r"loop (\d+) \{", statement)) and pitch:
            lines.append(f"for (uint16_t row = 0; row < {outer[1]}; ++row) {{")
            steps.append(f"row * {pitch[1]}")
        elif statement == "}":
            lines.append("}")
            steps.pop()
        elif statement == "mask":
            lines.append(f"mask = UpdateMask<{element}>(left);")
        elif barrier := re.fullmatch(r"bar\((ld|st),(ld|st)\)", statement):
            kinds = [{"ld": "MemType::VEC_LOAD", "st": "MemType::VEC_STORE"}[side] for side in barrier.groups()]
            lines.append(f"LocalMemBar<{', '.join(kinds)}>();")
        elif load := re.fullmatch(r"(\w)=ld\((\w)\)", statement):
            lines.append(f"LoadAlign({load[1]}, {pointer('ld', load[2])});")
        elif store := re.fullmatch(r"st\((\w),(\w)\)", statement):
            lines.append(f"StoreAlign({pointer('st', store[1])}, {store[2]}, mask);")
        elif operation := re.fullmatch(r"(\w)=(\w+)\((.+)\)", statement):
            constant = f", {element}(0.5F)" if operation[2] in ("adds", "muls", "mins", "maxs") else ""
            lines.append(f"{operation[2].capitalize()}({operation[1]}, {operation[3]}{constant}, mask);")
        else:
            raise ValueError(f"{case['id']}: cannot read '{statement}'")
    return f"__simd_vf__ inline void {name}(__ubuf__ uint8_t* ub) {{\n" + "\n".join(lines) + "\n}\n"


def program_source(cases: list[dict[str, str]]) -> str:
    head = '#include "acl/acl.h"\n#include "kernel_operator.h"\nusing namespace AscendC::Reg;\n'
    functions = "".join(function_source(f"Loop{i}", case) for i, case in enumerate(cases))
    calls = "".join(f"  if (which == {i}) AscendC::VF_CALL<Loop{i}>(ub);\n" for i in range(len(cases)))
    kernel = (
        "__global__ __vector__ void run_loop(uint32_t which) {\n"
        "  AscendC::LocalTensor<uint8_t> all(AscendC::TPosition::VECCALC, 0, 248 * 1024);\n"
        "  auto* ub = (__ubuf__ uint8_t*)all.GetPhyAddr();\n" + calls + "}\n"
    )
    return head + functions + kernel + MAIN % len(cases)


def measure_of(case: dict[str, str]) -> str:
    if case["kind"] != "vendor_model":
        return "VF loops, method unstated"
    return "VF loops, not unrolled" if case["unroll"] == "1" else "VF loops, unrolled"


class Loops:
    def __init__(self, simulator: Simulator) -> None:
        self.simulator = simulator
        self.cases = read_table("vf_loops.csv")
        self.source = simulator.folder / "loops.asc"
        self.source.write_text(program_source(self.cases), encoding="utf-8")

    def predict(self, values: Values) -> list[Row]:
        launches, _ = self.simulator.run([self.simulator.build(self.source, "dav-3510")], SOC, values)
        return [
            Row(
                case["id"],
                case["family"],
                measure_of(case),
                "cycles",
                float(case["cycles"]),
                launch["pipes"]["V"]["busy_cycles"],
            )
            for case, launch in zip(self.cases, launches, strict=True)
        ]
