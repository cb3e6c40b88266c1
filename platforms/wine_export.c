/* With zig, maturin exports the module's entry point under its dotted name, which Python never asks for. */
__asm__(".globl \"PyInit_rapidtfidf._core\"\n"
        "\"PyInit_rapidtfidf._core\": jmp PyInit__core\n"
        ".section .drectve\n"
        ".ascii \" -export:PyInit__core\"");
