#pragma once

#include "infer/values.h"

namespace lanediff {

// Varies plans, by a seeded sequence of draws.
class Mutator {
 public:
  explicit Mutator(const Profile& profile) : profile_(profile) {}

  // `plan` reached the fork. The result may take it another way.
  Plan aimed_at(const Fork& fork, Plan plan);
  // With other values for the inputs that are data, or if not `all`, for about half of them.
  Plan with_data(Plan plan, Pattern pattern, bool all);
  // With two workgroups along each of these axes that the kernel uses, and sizes to match.
  Plan with_groups(Plan plan, std::array<bool, 3> axes) const;
  Plan with_block(Plan plan, const Dim3& block) const;
  // With another workgroup and grid, and sizes to match or not.
  Plan reshaped(Plan plan);
  // With about one in `odds` of the inputs that are data drawn in a new way, each in its own.
  Plan with_any_data(Plan plan, unsigned odds);
  // With fractions for its floats, but for a scalar that the code tests.
  Plan with_fractions(Plan plan);
  // Most integer arguments get one small power of two.
  Plan with_modest_integers(Plan plan);
  // With sizes that take every loop round several times.
  Plan with_large_sizes(Plan plan);

 private:
  u64 draw(u64 count) { return scrambled(draws_++) % count; }
  template <class T>
  T one_of(std::initializer_list<T> values) {
    return values.begin()[draw(values.size())];
  }
  Choice aimed_choice(const Fork::Test& test, const Plan& plan);
  Choice size_choice(const Plan& plan);

  const Profile& profile_;
  u64 draws_ = 0;
};

}  // namespace lanediff
