// rocPRIM's sort, scan and reduce against the standard library's, at sizes that take each of their routes.

#include "checking.inc"

#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_reduce.hpp>
#include <rocprim/device/device_scan.hpp>

constexpr size_t kSizes[] = {100, 5000, 70'001};

std::vector<unsigned> random_words(size_t count) {
  std::vector<unsigned> words(count);
  std::generate(words.begin(), words.end(), std::mt19937(count));
  return words;
}

// The first call asks how much room the second needs.
template <class Algorithm>
void run(Algorithm algorithm) {
  size_t bytes = 0;
  OK(algorithm(nullptr, bytes));
  OK(algorithm(OnDevice<char>(bytes).data, bytes));
}

void sort() {
  for (const size_t size : {kSizes[0], kSizes[1], kSizes[2], size_t{1'100'000}}) {
    std::vector<unsigned> keys = random_words(size);
    OnDevice<unsigned> in(keys), out(size);
    run([&](void* room, size_t& bytes) { return rocprim::radix_sort_keys(room, bytes, in.data, out.data, size); });
    std::sort(keys.begin(), keys.end());
    check("sort", out.read() == keys);
  }
}

void scan() {
  for (const size_t size : kSizes) {
    std::vector<unsigned> values = random_words(size);
    OnDevice<unsigned> in(values), out(size);
    run([&](void* room, size_t& bytes) { return rocprim::inclusive_scan(room, bytes, in.data, out.data, size); });
    std::partial_sum(values.begin(), values.end(), values.begin());
    check("scan", out.read() == values);
  }
}

void reduce() {
  for (const size_t size : kSizes) {
    const std::vector<unsigned> words = random_words(size);
    const std::vector<double> values(words.begin(), words.end());
    OnDevice<double> in(values), out(1);
    run([&](void* room, size_t& bytes) { return rocprim::reduce(room, bytes, in.data, out.data, size); });
    check("reduce", out.read()[0] == std::accumulate(values.begin(), values.end(), 0.0));
  }
}

int main(int argc, char** argv) { return run_parts(argc, argv, {{"sort", sort}, {"scan", scan}, {"reduce", reduce}}); }
