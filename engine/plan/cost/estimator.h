// Guesses at the sizes of plans, and the search for an order of joins that they guide. They come
// from row counts, statistics and small samples, and change speed, never results.
#pragma once

#include <unordered_map>

#include "plan/cost/sample.h"

namespace kote {

/// A value over all rows of the table that it comes from, before any filter.
struct Spread {
  double distinct;
  double table_rows;
};

/// How the keys of two plans meet.
struct KeyOverlap {
  /// One pair of rows in this many has equal keys.
  double domain;
  /// The factor by which the join changes the number of left rows.
  double growth;
};

class Estimator {
 public:
  double rows(const Plan& plan);
  Spread spread(const Plan& plan, const ExprPtr& value);
  /// `left` has the spread of each of the join's left keys.
  KeyOverlap overlap(const Join& join, std::span<const Spread> left, const Plan& right);

 private:
  /// Each answer takes time in proportion to the plan's width, and a join may have a key for each
  /// of thousands of columns. So past some number of questions about one plan, the rest are
  /// guessed.
  bool may_ask_about(const Plan& plan);
  double estimate_rows(const Plan& plan);
  double selectivity(const Plan& plan, const ExprPtr& term);
  Sample& sample_of(const Plan& scan);

  /// The plans are held so that their identities are not reused.
  std::unordered_map<const void*, std::pair<Plan, double>> rows_;
  std::unordered_map<const void*, Sample> samples_;
  std::unordered_map<const void*, size_t> num_questions_;
};

/// The share of rows for which `term` is true, from its form alone.
double guess_selectivity(const ExprPtr& term);

}  // namespace kote
