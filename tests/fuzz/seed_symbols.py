"""Fills a folder with first inputs for the fuzzer of symbols.

A real Go program is far too large, so these are small programs with a table in each of its layouts.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

CODE = """
.text
.globl _start
.type _start, @function
_start: .fill 200, 1, 0x90
.type _ZN4shop4cart3addIiEEvT_, @function
_ZN4shop4cart3addIiEEvT_: .fill 200, 1, 0x90
.size _ZN4shop4cart3addIiEEvT_, 200
end:
.section .note.go.buildid, "a"
.quad 0
.section {section}, "aw"
.balign 8
table: .byte {magic}, 255, 255, 255, 0, 0, 1, 8
{rest}
names: .asciz "main.main"
.section {module}, "aw"
.quad table, names
.fill 20, 8, 0
.quad _start
"""
OLDEST = ".quad 1, _start, function - table, end, 0\nfunction: .quad _start\n.long names - table"
MIDDLE = """.quad 1, 0, names - table, 0, 0, 0, list - table
list: .quad _start, function - list, end, 0\nfunction: .quad _start\n.long 0"""
NEWEST = """.quad 1, 0, {text}, names - table, 0, 0, 0, list - table
list: .long 0, function - list, 400, 0\nfunction: .long 0, 0"""
PROGRAMS = [
    (0xFB, OLDEST, ".gopclntab", ".data"),
    (0xFA, MIDDLE, ".gopclntab", ".data"),
    (0xF0, NEWEST.format(text="_start"), ".data.rel.ro", ".data"),
    (0xF1, NEWEST.format(text=0), ".gopclntab", ".go.module"),
    (0xF1, NEWEST.format(text=0), ".gopclntab", ".data"),
]
PERF_MAP = b"""10 20 JS:*add /app/cart.js:3:14
0x0000000000000020 0x0000000000000040 int shop.Cart.add(int)
100 80 instance void [Shop] Cart::Add(int32)[OptimizedTier1]
180 10 py::add:/app/cart.py
"""
MAPS = b"""00400000-00452000 r-xp 00001000 08:02 173521      /usr/bin/node (deleted)
7f0000000000-7f0000021000 rwxp 00000000 00:00 0
7ffc00000000-7ffc00002000 r-xp 00000000 00:00 0   [vdso]
"""
SYMBOLS = [
    b"_ZNSt6vectorISt4pairIiS0_IccEESaIS2_EE12emplace_backIJS2_EEERS2_DpOT_",
    b"_ZZN4shop3runIJicEEEvDpT_ENKUlvE_clEv",
    b"_ZN4core3fmt9Formatter3pad17h0123456789abcdefE",
    b"_RNvMs_NtCs4fqI2P2rA04_4shop4cartINtB4_4CartFG_RL0_hEuE3add",
    b"_RNvCs1_4shopu8gdel_5qa",
]

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
inputs = [b"\1" + PERF_MAP, b"\2" + PERF_MAP, b"\3" + MAPS, *(b"\4" + one for one in SYMBOLS)]
with tempfile.TemporaryDirectory() as scratch:
    for magic, rest, section, module in PROGRAMS:
        for kind in ("-static", "-static-pie"):
            source = CODE.format(magic=magic, rest=rest, section=section, module=module)
            small = "-Wl,-z,max-page-size=16,-z,common-page-size=16,-z,noseparate-code,--build-id"
            command = ["gcc", "-nostdlib", kind, small, "-o", "program", "-xassembler", "-"]
            subprocess.run(command, input=source.encode(), cwd=scratch, check=True)
            inputs.append(b"\0" + Path(scratch, "program").read_bytes())
for number, contents in enumerate(inputs):
    (folder / f"seed-{number}").write_bytes(contents)
