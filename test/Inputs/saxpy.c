// y = a * x + y, one element for each work-item. saxpy.co was built from this file with LLVM 22:
//
//   clang --target=amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib -O2 -fno-ident -c saxpy.c
//   ld.lld -shared saxpy.o -o saxpy.co && llvm-objcopy -R .comment saxpy.co

#define GLOBAL __attribute__((address_space(1)))

__attribute__((amdgpu_kernel, amdgpu_flat_work_group_size(256, 256)))
void saxpy(unsigned n, float a, GLOBAL const float *x, GLOBAL float *y) {
  unsigned i = __builtin_amdgcn_workgroup_id_x() * 256 + __builtin_amdgcn_workitem_id_x();
  if (i < n)
    y[i] += a * x[i];
}
