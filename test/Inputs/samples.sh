# The files that the examples in the docs and in --help name. test/docs.rs runs this in an empty folder.
mkdir -p test/Inputs
for name in kernel.co test/Inputs/saxpy.co; do cp "$ROOT/test/Inputs/saxpy.co" $name; done
for name in libkernels.so old.so new.so; do cp "$ROOT/test/libraries/Inputs/fat.obj" $name; done

gfxobj source --portable kernel.co -o kernel.s
gfxobj source libkernels.so --target gfx1201 | gfxobj build - -o scale.co
for part in 1 2; do gfxobj yaml2obj "$ROOT/test/clrx/Inputs/catalyst.yaml" --docnum=$part; done > kernel.clo
printf '\000\000\201\277' > code.bin

cat > kernel.yaml <<'END'
--- !ELF
FileHeader: {Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_AMDGPU}
END
printf '#--- NAME\ns_endpgm\n' > test.s
printf 'CHECK:      load [[REG:r[0-9]+]]\nCHECK-NEXT: store [[REG]]\n' > test.txt
echo 'RUN: true' | tee kernel.test > test/true.test

# A reference for `gfxobj compare`, so that the tests need no LLVM.
printf '#!/bin/sh\nexec gfxobj objdump "$@"\n' > bin/llvm-objdump-22
chmod +x bin/llvm-objdump-22
