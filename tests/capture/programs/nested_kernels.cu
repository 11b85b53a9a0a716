// Kernels that need separate compilation: a parent of others, and a stack that a callee adds to.

__global__ void child(int* total) { atomicAdd(total, 1); }

__device__ __noinline__ void spawn(int* total) { child<<<1, 4>>>(total); }

__global__ void parent(int* total) { spawn(total); }

__device__ __noinline__ int pick(const int* data) {
  int table[50];
  for (int i = 0; i < 50; ++i) table[i] = data[i];
  return table[data[0]];
}

__global__ void caller(int* data) {
  int table[200];
  for (int i = 0; i < 200; ++i) table[i] = data[i];
  data[1] = table[data[0]] + pick(data);
}

void launch_parent(int* total) { parent<<<1, 8>>>(total); }
void launch_caller(int* data) { caller<<<1, 1>>>(data); }
