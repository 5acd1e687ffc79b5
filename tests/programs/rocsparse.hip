// Routines of rocSPARSE against dense arithmetic on the host. It needs only a host compiler.

#include <rocsparse/rocsparse.h>

#include "checking.inc"

using Ints = std::vector<int>;
using Doubles = std::vector<double>;

constexpr int n = 300;
constexpr auto kAsIs = rocsparse_operation_none;
constexpr auto kFromZero = rocsparse_index_base_zero;
const double one = 1, zero = 0;

rocsparse_handle handle;
rocsparse_mat_descr general;
rocsparse_mat_info info;

// From a dense matrix in column order.
struct Sparse {
  template <class Entry>
  explicit Sparse(Entry entry) : dense(n * n) {
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < n; ++j) {
        if ((dense[j * n + i] = entry(i, j)) == 0) continue;
        rows.push_back(i), columns.push_back(j), values.push_back(dense[j * n + i]);
      }
      starts.push_back(count = values.size());
    }
  }
  double at(int i, int j) const { return dense[j * n + i]; }
  Doubles times(const Doubles& x) const {
    Doubles y(x.size());
    for (size_t first = 0; first < x.size(); first += n) {
      for (int k = 0; k < count; ++k) y[first + rows[k]] += values[k] * x[first + columns[k]];
    }
    return y;
  }

  Doubles dense, values;
  Ints starts{0}, rows, columns;
  int count = 0;
};

struct DeviceSparse {
  explicit DeviceSparse(const Sparse& m) : values(m.values), starts(m.starts), columns(m.columns) {}
  explicit DeviceSparse(int count) : values(count), starts(n + 1), columns(count) {}
  bool equals(const Sparse& m) const {
    return starts.read() == m.starts && columns.read() == m.columns && are_close(values.read(), m.values);
  }

  OnDevice<double> values;
  OnDevice<int> starts, columns;
};
#define CSR(m) m.values, m.starts, m.columns

std::mt19937 random_bits(1);
double small_number() { return random_bits() % 1000 / 997.0 + 0.1; }
Doubles random_vector(size_t size) {
  Doubles x(size);
  std::generate(x.begin(), x.end(), small_number);
  return x;
}

const Sparse a([](int i, int j) { return i == j ? 50 : random_bits() % 25 == 0 ? small_number() : 0; });
const Doubles x = random_vector(n);

void vectors() {
  Ints places;
  std::vector<float> sparse, dense(x.begin(), x.end()), sum = dense, gathered, scattered = dense;
  float dot = 0, found_dot = 0, two = 2;
  for (int i = 0; i < n; i += 3) {
    places.push_back(i), sparse.push_back(small_number()), gathered.push_back(dense[i]);
    dot += sparse.back() * dense[i], sum[i] += 2 * sparse.back(), scattered[i] = sparse.back();
  }
  const int count = places.size();
  OnDevice<int> d_places(places);
  OnDevice<float> d_sparse(sparse), d_dense(dense), d_gathered(count);
  OK(rocsparse_sdoti(handle, count, d_sparse, d_places, d_dense, &found_dot, kFromZero));
  check("doti", are_close<float>({found_dot}, {dot}, 1e-5));
  OK(rocsparse_sgthr(handle, count, d_dense, d_gathered, d_places, kFromZero));
  check("gthr", d_gathered.read() == gathered);
  OK(rocsparse_saxpyi(handle, count, &two, d_sparse, d_places, d_dense, kFromZero));
  check("axpyi", are_close(d_dense.read(), sum, 1e-6));
  OK(rocsparse_ssctr(handle, count, d_sparse, d_places, d_dense, kFromZero));
  check("sctr", d_dense.read() == scattered);
}

void products() {
  DeviceSparse d(a);
  OnDevice<double> d_x(x), y(n);
  const auto check_product = [&](const char* name) {
    check(name, are_close(y.read(), a.times(x)));
    OK(hipMemset(y, 0, n * sizeof(double)));
  };
  OK(rocsparse_dcsrmv(handle, kAsIs, n, n, a.count, &one, general, CSR(d), nullptr, d_x, &zero, y));
  check_product("csrmv");
  OK(rocsparse_dcsrmv_analysis(handle, kAsIs, n, n, a.count, general, CSR(d), info));
  OK(rocsparse_dcsrmv(handle, kAsIs, n, n, a.count, &one, general, CSR(d), info, d_x, &zero, y));
  check_product("adaptive csrmv");
  OK(rocsparse_dcoomv(handle, kAsIs, n, n, a.count, &one, general, d.values, OnDevice<int>(a.rows), d.columns, d_x, &zero, y));
  check_product("coomv");

  int width = 0;
  OK(rocsparse_csr2ell_width(handle, n, general, d.starts, general, &width));
  DeviceSparse ell(width * n);
  OK(rocsparse_dcsr2ell(handle, n, general, CSR(d), general, width, ell.values, ell.columns));
  OK(rocsparse_dellmv(handle, kAsIs, n, n, &one, general, ell.values, ell.columns, width, d_x, &zero, y));
  check_product("csr2ell and ellmv");

  rocsparse_hyb_mat hybrid;
  OK(rocsparse_create_hyb_mat(&hybrid));
  OK(rocsparse_dcsr2hyb(handle, n, n, general, CSR(d), hybrid, 0, rocsparse_hyb_partition_auto));
  OK(rocsparse_dhybmv(handle, kAsIs, &one, general, hybrid, d_x, &zero, y));
  check_product("csr2hyb and hybmv");

  const Doubles b = random_vector(n * 9);
  OnDevice<double> c(b.size());
  OK(rocsparse_dcsrmm(handle, kAsIs, kAsIs, n, 9, n, a.count, &one, general, CSR(d), OnDevice<double>(b), n, &zero, c, n));
  check("csrmm", are_close(c.read(), a.times(b)));
}

void solves() {
  const Sparse lower([](int i, int j) { return j <= i ? a.at(i, j) : 0; });
  DeviceSparse d(lower);
  OnDevice<double> solution(n);
  size_t bytes = 0;
  OK(rocsparse_dcsrsv_buffer_size(handle, kAsIs, n, lower.count, general, CSR(d), info, &bytes));
  OnDevice<char> room(bytes);
  OK(rocsparse_dcsrsv_analysis(handle, kAsIs, n, lower.count, general, CSR(d), info, rocsparse_analysis_policy_force,
                               rocsparse_solve_policy_auto, room));
  OK(rocsparse_dcsrsv_solve(handle, kAsIs, n, lower.count, &one, general, CSR(d), info, OnDevice<double>(lower.times(x)),
                            solution, rocsparse_solve_policy_auto, room));
  check("csrsv", are_close(solution.read(), x));

  Doubles lu = a.dense;
  for (int k = 0; k < a.count; ++k) {
    const int i = a.rows[k], p = a.columns[k];
    if (p >= i) continue;
    lu[p * n + i] /= lu[p * n + p];
    for (int j = p + 1; j < n; ++j) lu[j * n + i] -= a.at(i, j) != 0 ? lu[p * n + i] * lu[j * n + p] : 0;
  }
  DeviceSparse factors(a);
  OK(rocsparse_dcsrilu0_buffer_size(handle, n, a.count, general, CSR(factors), info, &bytes));
  OnDevice<char> more_room(bytes);
  OK(rocsparse_dcsrilu0_analysis(handle, n, a.count, general, CSR(factors), info, rocsparse_analysis_policy_force,
                                 rocsparse_solve_policy_auto, more_room));
  OK(rocsparse_dcsrilu0(handle, n, a.count, general, CSR(factors), info, rocsparse_solve_policy_auto, more_room));
  check("csrilu0", factors.equals(Sparse([&](int i, int j) { return lu[j * n + i]; })));
}

void sorts() {
  Ints shuffled = a.columns;
  for (int i = 0; i < n; ++i) std::shuffle(&shuffled[a.starts[i]], shuffled.data() + a.starts[i + 1], random_bits);
  OnDevice<int> starts(a.starts), columns(shuffled), order(a.count);
  size_t bytes = 0;
  OK(rocsparse_csrsort_buffer_size(handle, n, n, a.count, starts, columns, &bytes));
  OK(rocsparse_create_identity_permutation(handle, a.count, order));
  OK(rocsparse_csrsort(handle, n, n, a.count, general, starts, columns, order, OnDevice<char>(bytes)));
  Ints permuted = order.read();
  for (int& place : permuted) place = shuffled.at(place);
  check("csrsort", columns.read() == a.columns && permuted == a.columns);

  OnDevice<int> rows(Ints(a.rows.rbegin(), a.rows.rend())), reversed(Ints(a.columns.rbegin(), a.columns.rend()));
  OK(rocsparse_coosort_buffer_size(handle, n, n, a.count, rows, reversed, &bytes));
  OK(rocsparse_coosort_by_row(handle, n, n, a.count, rows, reversed, nullptr, OnDevice<char>(bytes)));
  check("coosort", rows.read() == a.rows && reversed.read() == a.columns);
}

void conversions() {
  DeviceSparse d(a), made(a.count);
  OnDevice<int> rows(a.count), lengths(n);
  OK(rocsparse_csr2coo(handle, d.starts, a.count, n, rows, kFromZero));
  check("csr2coo", rows.read() == a.rows);
  OK(rocsparse_coo2csr(handle, rows, a.count, n, made.starts, kFromZero));
  check("coo2csr", made.starts.read() == a.starts);

  size_t bytes = 0;
  OK(rocsparse_csr2csc_buffer_size(handle, n, n, a.count, d.starts, d.columns, rocsparse_action_numeric, &bytes));
  OK(rocsparse_dcsr2csc(handle, n, n, a.count, CSR(d), made.values, made.columns, made.starts, rocsparse_action_numeric,
                        kFromZero, OnDevice<char>(bytes)));
  check("csr2csc", made.equals(Sparse([](int i, int j) { return a.at(j, i); })));

  OnDevice<double> dense(n * n);
  OK(rocsparse_dcsr2dense(handle, n, n, general, CSR(d), dense, n));
  check("csr2dense", dense.read() == a.dense);
  int count = 0;
  OK(rocsparse_dnnz(handle, rocsparse_direction_row, n, n, general, dense, n, lengths, &count));
  check("nnz", count == a.count);
  OK(rocsparse_ddense2csr(handle, n, n, general, dense, n, lengths, CSR(made)));
  check("dense2csr", made.equals(a));
}

void matrices() {
  const Sparse b([](int, int) { return random_bits() % 100 == 0 ? small_number() : 0; });
  const Sparse sum([&](int i, int j) { return a.at(i, j) + b.at(i, j); });
  const Doubles dense_product = a.times(b.dense);
  const Sparse product([&](int i, int j) { return dense_product[j * n + i]; });
  DeviceSparse d_a(a), d_b(b), d_sum(sum.count), d_product(product.count);
  int count = 0;
  OK(rocsparse_csrgeam_nnz(handle, n, n, general, a.count, d_a.starts, d_a.columns, general, b.count, d_b.starts, d_b.columns,
                           general, d_sum.starts, &count));
  OK(rocsparse_dcsrgeam(handle, n, n, &one, general, a.count, CSR(d_a), &one, general, b.count, CSR(d_b), general, CSR(d_sum)));
  check("csrgeam", count == sum.count && d_sum.equals(sum));

  size_t bytes = 0;
  OK(rocsparse_dcsrgemm_buffer_size(handle, kAsIs, kAsIs, n, n, n, &one, general, a.count, d_a.starts, d_a.columns, general,
                                    b.count, d_b.starts, d_b.columns, nullptr, nullptr, 0, nullptr, nullptr, info, &bytes));
  OnDevice<char> room(bytes);
  OK(rocsparse_csrgemm_nnz(handle, kAsIs, kAsIs, n, n, n, general, a.count, d_a.starts, d_a.columns, general, b.count,
                           d_b.starts, d_b.columns, nullptr, 0, nullptr, nullptr, general, d_product.starts, &count, info, room));
  OK(rocsparse_dcsrgemm(handle, kAsIs, kAsIs, n, n, n, &one, general, a.count, CSR(d_a), general, b.count, CSR(d_b), nullptr,
                        nullptr, 0, nullptr, nullptr, nullptr, general, CSR(d_product), info, room));
  check("csrgemm", count == product.count && d_product.equals(product));
}

int main(int argc, char** argv) {
  OK(rocsparse_create_handle(&handle));
  OK(rocsparse_create_mat_descr(&general));
  OK(rocsparse_create_mat_info(&info));
  return run_parts(argc, argv, {{"vectors", vectors}, {"products", products}, {"solves", solves}, {"sorts", sorts},
                                {"conversions", conversions}, {"matrices", matrices}});
}
