// Each of rocRAND's generators against the host. It needs only a host compiler.

#include "checking.inc"

#define FQUALIFIERS inline
#include <rocrand/rocrand.h>
#include <rocrand/rocrand_mrg32k3a.h>
#include <rocrand/rocrand_mtgp32_11213.h>
#include <rocrand/rocrand_philox4x32_10.h>
#include <rocrand/rocrand_sobol32_precomputed.h>
#include <rocrand/rocrand_sobol64_precomputed.h>
#include <rocrand/rocrand_xorwow.h>

constexpr unsigned kSeed = 1234;
constexpr size_t kCount = 4096;
constexpr unsigned kDimensions = 4;

template <class T>
bool has_moments(const OnDevice<T>& values, double mean, double variance) {
  double sum = 0, squares = 0;
  for (const T value : values.read()) sum += value, squares += (value - mean) * (value - mean);
  return std::fabs(sum / kCount - mean) < 0.1 * std::sqrt(variance) && std::fabs(squares / kCount / variance - 1) < 0.15;
}

// The first numbers must be the host's exactly, and each distribution after them must have its mean and variance.
template <class Host>
void test(const char* name, rocrand_rng_type type, Host on_host) {
  rocrand_generator generator;
  OK(rocrand_create_generator(&generator, type));
  const bool is_quasi = type >= ROCRAND_RNG_QUASI_DEFAULT;
  OK(is_quasi ? rocrand_set_quasi_random_generator_dimensions(generator, kDimensions) : rocrand_set_seed(generator, kSeed));
  OnDevice<unsigned> words(kCount);
  OK(rocrand_generate(generator, words, kCount));
  std::vector<unsigned> wanted;
  for (size_t i = 0; i < kCount; ++i) wanted.push_back(on_host(i));
  check(name, words.read() == wanted);

  OnDevice<float> floats(kCount);
  OnDevice<double> doubles(kCount);
  // rocRAND 5.3 makes Sobol64's floats from the low half of each point, which is 0 for the first 2^32.
  if (type != ROCRAND_RNG_QUASI_SOBOL64) {
    OK(rocrand_generate_uniform(generator, floats, kCount));
    check("  uniform", has_moments(floats, 0.5, 1.0 / 12));
    OK(rocrand_generate_normal(generator, floats, kCount, 3, 2));
    check("  normal", has_moments(floats, 3, 4));
  }
  OK(rocrand_generate_normal_double(generator, doubles, kCount, -1, 3));
  check("  normal double", has_moments(doubles, -1, 9));
  OK(rocrand_generate_poisson(generator, words, kCount, 20));
  check("  poisson", has_moments(words, 20, 20));
  OK(rocrand_destroy_generator(generator));
}

// A point is the sum of the direction numbers that its Gray code picks.
template <class T>
T sobol(const T* directions, size_t index) {
  const size_t point = index % (kCount / kDimensions);
  directions += index / (kCount / kDimensions) * 8 * sizeof(T);
  T sum = 0;
  for (size_t gray = point ^ (point >> 1); gray != 0; gray >>= 1, ++directions) sum ^= gray & 1 ? *directions : 0;
  return sum;
}

// Saito and Matsumoto's recurrence. Each workgroup of 256 has parameters of its own.
unsigned mtgp(size_t index) {
  const mtgp32_fast_params& p = mtgp32dc_params_fast_11213[index / 256];
  unsigned state[MTGP_STATE];
  rocrand_device::rocrand_mtgp32_init_state(state, &p, kSeed + index / 256 + 1);
  const unsigned* s = state + index % 256;
  const unsigned x = (s[0] & p.mask) ^ s[1];
  const unsigned y = x ^ (x << p.sh1) ^ (s[p.pos] >> p.sh2);
  const unsigned t = s[p.pos - 1] ^ (s[p.pos - 1] >> 16);
  return y ^ p.tbl[y & 15] ^ p.tmp_tbl[(t ^ (t >> 8)) & 15];
}

int main(int argc, char** argv) {
  using namespace rocrand_device;
  return run_parts(argc, argv, {
    {"xorwow", [] { test("xorwow", ROCRAND_RNG_PSEUDO_XORWOW, [](size_t i) { return xorwow_engine(kSeed, i, 0)(); }); }},
    {"mrg32k3a", [] {
       test("mrg32k3a", ROCRAND_RNG_PSEUDO_MRG32K3A,
            [](size_t i) { return unsigned((mrg32k3a_engine(kSeed, i, 0)() - 1) * ROCRAND_MRG32K3A_UINT_NORM); });
     }},
    {"mtgp32", [] { test("mtgp32", ROCRAND_RNG_PSEUDO_MTGP32, mtgp); }},
    {"philox", [] {
       philox4x32_10_engine engine(kSeed, 0, 0);
       test("philox", ROCRAND_RNG_PSEUDO_PHILOX4_32_10, [&](size_t) { return engine(); });
     }},
    {"sobol32", [] { test("sobol32", ROCRAND_RNG_QUASI_SOBOL32, [](size_t i) { return sobol(h_sobol32_direction_vectors, i); }); }},
    {"sobol64", [] {
       test("sobol64", ROCRAND_RNG_QUASI_SOBOL64, [](size_t i) { return unsigned(sobol(h_sobol64_direction_vectors, i) >> 32); });
     }},
  });
}
