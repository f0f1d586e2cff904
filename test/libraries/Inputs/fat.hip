// A host object with a compressed bundle. fat.obj was built from this file with LLVM 22:
//
//   clang -nogpulib -nogpuinc -O2 -fno-ident -c fat.hip -o fat.obj --offload-compress \
//     --offload-arch=gfx90a:xnack+,gfx90a:xnack-,gfx906:xnack-,gfx1201,gfx1250,gfx11-generic

#define KERNEL(size) __attribute__((global, amdgpu_flat_work_group_size(size, size))) void
#define DEVICE __attribute__((device))

struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__, void *);

static DEVICE const int primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
DEVICE __attribute__((noinline)) int square(int x) { return x * x; }

namespace blas {
template <class T> KERNEL(64) scale(T *x, T factor) { *x *= factor; }
template KERNEL(64) scale(float *, float);
template KERNEL(64) scale(double *, double);

KERNEL(64) scale_by_prime(int *x, int n) { if (n < 8) *x = square(*x) * primes[n]; }
} // namespace blas

extern "C" KERNEL(256) tiles(int *x, int n) {
  volatile __attribute__((shared)) int tile[6144];
  *x = tile[n];
}

extern "C" KERNEL(64) stack(int *x, int n) {
  volatile int frame[64];
  __asm volatile("" ::: "v199");
  *x = frame[n];
}
