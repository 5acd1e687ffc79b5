// What ordinary programs ask of the runtime, a part for each subject, and the ways in which they go wrong.

#include <cassert>

#include "checking.inc"

using Ints = std::vector<int>;

__global__ void add(int* values, int count, int amount) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] += amount;
}

__device__ int counter = 5;
__device__ int table[4];
__constant__ float scale[2] = {1, 2};
__managed__ int managed = 7;

__global__ void use_variables(float* out, int* alias) {
  out[threadIdx.x] = scale[threadIdx.x % 2];
  atomicAdd(&counter, 1);
  if (threadIdx.x == 0) {
    *(volatile int*)alias = 11;
    out[0] = ((volatile int*)table)[2];
  }
}
__global__ void use_managed() { managed *= 3; }

void variables() {
  const float scales[] = {0.5f, 4};
  OK(hipMemcpyToSymbol(HIP_SYMBOL(scale), scales, sizeof scales));
  int* address = nullptr;
  OK(hipGetSymbolAddress((void**)&address, HIP_SYMBOL(table)));
  OnDevice<float> out(4);
  for (int round = 0; round < 2; ++round) use_variables<<<1, 4>>>(out, address + 2);
  int count = 0;
  OK(hipMemcpyFromSymbol(&count, HIP_SYMBOL(counter), sizeof count));
  check("variables", count == 13 && out.read() == std::vector<float>{11, 4, 0.5f, 4});
}

struct Node {
  Node* next;
  int value;
};
struct View {
  char tag;
  int** rows;
  Node* list;
};

__global__ void follow(View view) {
  int sum = view.tag;
  for (Node* node = view.list; node != nullptr; node = node->next) sum += node->value;
  view.rows[blockIdx.x][threadIdx.x] = sum;
}

void pointers() {
  OnDevice<int> first(8), second(8);
  OnDevice<int*> rows({first.data, second.data + 4});
  OnDevice<Node> tail({{nullptr, 30}, {}});
  OnDevice<Node> head({{tail.data, 200}, {}});
  for (int round = 0; round < 3; ++round) follow<<<2, 4>>>({1, rows, head});
  check("pointers", first.read()[3] == 231 && second.read() == Ints{0, 0, 0, 0, 231, 231, 231, 231});
}

void memory() {
  int *pinned, *shared, *in_order;
  Ints registered(64, 1);
  OK(hipHostMalloc(&pinned, 256));
  OK(hipMallocManaged(&shared, 256));
  OK(hipMallocAsync((void**)&in_order, 256, nullptr));
  OK(hipHostRegister(registered.data(), 256, 0));
  pinned[63] = shared[63] = 1;
  OK(hipMemsetD32(in_order, 1, 64));
  for (int* values : {pinned, shared, in_order, registered.data()}) add<<<1, 64>>>(values, 64, 2);
  use_managed<<<1, 1>>>();
  int last = 0;
  OK(hipMemcpy(&last, in_order + 63, 4, hipMemcpyDefault));
  check("kinds of memory", pinned[63] == 3 && shared[63] == 3 && registered[63] == 3 && last == 3 && managed == 21);
  hipPointerAttribute_t on_host, on_device;
  OK(hipPointerGetAttributes(&on_host, pinned));
  OK(hipPointerGetAttributes(&on_device, in_order));
  check("attributes", on_host.memoryType == hipMemoryTypeHost && on_device.memoryType == hipMemoryTypeDevice);
  OK(hipFreeAsync(in_order, nullptr));
  check("refusals", hipMemcpy(&last, in_order, 4, hipMemcpyDefault) == hipErrorInvalidValue &&
                        hipMemset(shared, 0, 257) == hipErrorInvalidValue && hipFree(&last) == hipErrorInvalidValue &&
                        hipMalloc(&in_order, size_t{1} << 50) == hipErrorOutOfMemory);
}

// Its second half starts far into a pool.
__global__ void far_apart(int* pool, size_t distance) { pool[distance * blockIdx.x + threadIdx.x] += 1; }

void large() {
  constexpr size_t kCount = 100 << 20;
  OnDevice<int> pool(kCount);
  for (int round = 0; round < 200; ++round) add<<<1, 64>>>(pool + kCount / 2, 64, 1);
  far_apart<<<2, 64>>>(pool + kCount / 2, 1 << 20);
  int near = 0, far = 0;
  OK(hipMemcpy(&near, pool + kCount / 2, 4, hipMemcpyDeviceToHost));
  OK(hipMemcpy(&far, pool + kCount / 2 + (1 << 20), 4, hipMemcpyDeviceToHost));
  check("large", near == 201 && far == 1);
}

void boxes() {
  const Ints rows{1, 2, 3, 4, 5, 6};
  Ints back(4);
  void* plane;
  size_t pitch;
  OK(hipMallocPitch(&plane, &pitch, 12, 2));
  OK(hipMemcpy2D(plane, pitch, rows.data(), 12, 12, 2, hipMemcpyHostToDevice));
  OK(hipMemset2D(plane, pitch, 0xff, 4, 2));
  OK(hipMemcpy2D(back.data(), 8, plane, pitch, 8, 2, hipMemcpyDeviceToHost));
  check("2D", back == Ints{-1, 2, -1, 5});

  hipMemcpy3DParms copy{};
  OK(hipMalloc3D(&copy.srcPtr, make_hipExtent(16, 3, 3)));
  OK(hipMemset3D(copy.srcPtr, 0xff, make_hipExtent(8, 2, 3)));
  copy.srcPos = make_hipPos(4, 1, 1);
  copy.dstPtr = make_hipPitchedPtr(back.data(), 4, 4, 2);
  copy.extent = make_hipExtent(4, 2, 2);
  copy.kind = hipMemcpyDeviceToHost;
  OK(hipMemcpy3D(&copy));
  check("3D", back == Ints{-1, 0, -1, 0});
}

void streams() {
  OnDevice<int> values(64);
  hipStream_t stream;
  hipEvent_t start, stop;
  OK(hipStreamCreate(&stream));
  OK(hipEventCreate(&start));
  OK(hipEventCreate(&stop));
  OK(hipEventRecord(start, stream));
  hipGraph_t graph;
  hipGraphExec_t ready;
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  add<<<1, 64, 0, stream>>>(values, 64, 5);
  OK(hipStreamEndCapture(stream, &graph));
  OK(hipGraphInstantiate(&ready, graph, nullptr, nullptr, 0));
  for (int round = 0; round < 2; ++round) OK(hipGraphLaunch(ready, stream));
  bool was_called = false;
  OK(hipStreamAddCallback(stream, [](hipStream_t, hipError_t, void* flag) { *(bool*)flag = true; }, &was_called, 0));
  OK(hipEventRecord(stop, stream));
  OK(hipEventSynchronize(stop));
  float milliseconds = -1;
  OK(hipEventElapsedTime(&milliseconds, start, stop));
  check("streams", values.read()[9] == 10 && was_called && milliseconds >= 0);
}

void properties() {
  hipDeviceProp_t device;
  hipFuncAttributes kernel;
  int wave = 0, resident = 0, grid = 0, block = 0;
  OK(hipGetDeviceProperties(&device, 0));
  OK(hipDeviceGetAttribute(&wave, hipDeviceAttributeWarpSize, 0));
  OK(hipFuncGetAttributes(&kernel, (const void*)add));
  OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&resident, add, 256, 30000));
  OK(hipOccupancyMaxPotentialBlockSize(&grid, &block, add));
  std::printf("%s\n", device.gcnArchName);
  const bool is_rdna = device.major >= 10;
  check("properties", device.warpSize == (is_rdna ? 32 : 64) && wave == device.warpSize && device.major >= 9 &&
                          device.maxThreadsDim[2] == 1024 && device.arch.hasDoubles &&
                          device.managedMemory && kernel.maxThreadsPerBlock == 1024 && resident == 2 && block % 64 == 0 && grid > 0);
}

__global__ void greet(const char* unused) {
  if (threadIdx.x % 64 == 1) printf("%s %03d %5.2f %lld %c%%\n", "wave", int(threadIdx.x), threadIdx.x / 4.0, -1LL << 40, 'x');
}
__global__ void insist(int value) { assert(value == 1); }
__global__ void spin(volatile int* flag) {
  while (*flag == 0) {
  }
}

__global__ void store_unwritten(int* out) {
  int value;
  asm volatile("v_mov_b32 %0, v40" : "=v"(value) : : "v41");
  out[threadIdx.x] = threadIdx.x < 60 ? 1 : value;
}
__global__ void copy_first(int* out, const int* in) { out[threadIdx.x] = in[threadIdx.x]; }

// Junk goes into work space. A second kernel passes on this much of that, and the host reads it.
template <int kCount>
void pass_on() {
  OnDevice<int> room(64), out(64), copy(64);
  store_unwritten<<<1, 64>>>(room);
  copy_first<<<1, kCount>>>(out, room);
  OK(hipMemcpy(copy, out, 256, hipMemcpyDeviceToDevice));
  copy.read();
}

void report_end() { std::printf("%s\n", hipGetErrorName(hipDeviceSynchronize())); }

int main(int argc, char** argv) {
  if (argc == 1) return run_parts(argc, argv, {{"variables", variables}, {"pointers", pointers}});
  return run_parts(argc, argv, {
    {"variables", variables}, {"pointers", pointers}, {"memory", memory}, {"large", large}, {"boxes", boxes},
    {"streams", streams}, {"properties", properties},
    {"printf", [] { greet<<<1, 128>>>(nullptr), report_end(); }},
    {"assert", [] { insist<<<1, 1>>>(1), insist<<<1, 1>>>(2), report_end(); }},
    {"overrun", [] { add<<<1, 64>>>(OnDevice<int>(60), 64, 1), report_end(), report_end(); }},
    {"hang", [] { spin<<<1, 1>>>(OnDevice<int>(1)), report_end(); }},
    {"wait-for-host", [] {
       int* flag;
       OK(hipHostMalloc(&flag, 4));
       spin<<<1, 1>>>(flag);
       *flag = 1;
     }},
    {"unread-junk", pass_on<60>}, {"read-junk", pass_on<61>},
    {"lacking", [] {
       hipIpcMemHandle_t handle;
       (void)hipIpcGetMemHandle(&handle, nullptr);
     }},
    {"killed", [] { add<<<1, 64>>>(OnDevice<int>(60), 64, 1), std::abort(); }},
  });
}
