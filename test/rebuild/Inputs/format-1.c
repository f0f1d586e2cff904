// The objects of the format 1 samples were made from this file:
//   clang --target=amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -O2 -fPIC -g -gdwarf-5 -gembed-source
//     -fdebug-compilation-dir=. -mllvm -amdgpu-s-branch-bits=6 -c format-1.c -o format-1-relocatable.co
//   ld.lld -shared format-1-relocatable.co -o format-1.co
// The samples themselves are what release 0.1 wrote. Never regenerate them.
#define KERNEL __attribute__((amdgpu_kernel, visibility("protected")))
#define LANE __builtin_amdgcn_workitem_id_x()

static const float weights[8] = {1, 2, 3, 5, 8, 13, 21, 34};
static int hits[16];
__attribute__((visibility("default"))) int counter = 5;
__attribute__((visibility("default"))) extern int imported[];
int *pointers[2] = {&counter, hits + 3};

__attribute__((noinline)) static float weigh(float x, int i) { return x * weights[i & 7] + hits[i]++; }

KERNEL void scale(float *x, int n) {
  for (int i = 0; i < n; i++) x[LANE + i] = weigh(x[i], i) + weights[LANE & 7];
  __builtin_amdgcn_s_sleep(1);
}

KERNEL void gather(int *x) {
  x[LANE] = counter + imported[LANE] + *pointers[LANE & 1];
  // An ignored operand field, and two sources in one bank.
  __asm__ volatile(".long 0xd7000001, 0x02020600\n.long 0xc8c60300, 0x00000b04" ::: "v0", "v1", "vcc");
}
