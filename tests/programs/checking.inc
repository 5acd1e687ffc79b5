// What the test programs share. Each prints a line for each check, and exits with 1 if one failed.

#include <hip/hip_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#define OK(call)                                                        \
  if (const int status = (call)) {                                      \
    std::printf("line %d: %s gives %d\n", __LINE__, #call, status);     \
    std::exit(1);                                                       \
  }

static int failures = 0;

static void check(const char* what, bool holds) {
  std::printf("%s %s\n", holds ? "ok" : "FAILED", what);
  failures += !holds;
}

template <class T>
struct OnDevice {
  explicit OnDevice(size_t count) : count(count) { OK(hipMalloc((void**)&data, count * sizeof(T))); }
  OnDevice(const std::vector<T>& values) : OnDevice(values.size()) {
    OK(hipMemcpy(data, values.data(), count * sizeof(T), hipMemcpyHostToDevice));
  }
  OnDevice(const OnDevice&) = delete;
  ~OnDevice() { (void)hipFree(data); }

  operator T*() const { return data; }
  std::vector<T> read() const {
    std::vector<T> values(count);
    OK(hipMemcpy(values.data(), data, count * sizeof(T), hipMemcpyDeviceToHost));
    return values;
  }

  T* data = nullptr;
  size_t count;
};

template <class T>
bool are_close(const std::vector<T>& found, const std::vector<T>& wanted, double tolerance = 1e-12) {
  return std::equal(found.begin(), found.end(), wanted.begin(), wanted.end(),
                    [&](T a, T b) { return std::fabs(a - b) <= tolerance * (1 + std::fabs(b)); });
}

// Runs the parts that the arguments name, or all.
static int run_parts(int argc, char** argv, const std::map<std::string, void (*)()>& parts) {
  for (int i = 1; i < argc; ++i) parts.at(argv[i])();
  for (const auto& part : parts) {
    if (argc == 1) part.second();
  }
  return failures != 0;
}
