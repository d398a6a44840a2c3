// How alike two strings are. These compare bytes, not characters.
#include <bitset>
#include <numeric>

#include "column/growing_array.h"
#include "column/stopping.h"
#include "expr/sql/scalar.h"
#include "expr/sql/strings/characters.h"

namespace kote::sql {
namespace {

/// These take time for each pair of bytes, so one long pair of texts can take very long.
void check_if_long(Text a, Text b, size_t step) {
  constexpr size_t kManyPairs = size_t{1} << 16;
  if (a.size() * b.size() > kManyPairs && step % 64 == 0) check_current_run();
}

int64_t levenshtein(Text a, Text b) {
  std::vector<int64_t> costs(b.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char byte : a) {
    check_if_long(a, b, costs[0]);
    int64_t diagonal = costs[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const int64_t replaced = std::exchange(diagonal, costs[j]) + (byte == b[j - 1] ? 0 : 1);
      costs[j] = std::min(replaced, std::min(costs[j], costs[j - 1]) + 1);
    }
  }
  return costs.back();
}

/// Lowrance and Wagner's method, in which swapped neighbours may be edited further.
int64_t damerau_levenshtein(Text a, Text b) {
  const Buffer table = Buffer::of<size_t>((a.size() + 1) * (b.size() + 1));
  const auto cost = [&](size_t i, size_t j) -> size_t& {
    return table.as<size_t>()[(i * (b.size() + 1)) + j];
  };
  std::array<size_t, 256> latest_row{};
  for (size_t j = 0; j <= b.size(); ++j) cost(0, j) = j;
  for (size_t i = 1; i <= a.size(); ++i) {
    check_if_long(a, b, i);
    cost(i, 0) = i;
    for (size_t j = 1, column = 0; j <= b.size(); ++j) {
      const bool is_same = a[i - 1] == b[j - 1];
      size_t best = std::min(
          {cost(i - 1, j - 1) + (is_same ? 0 : 1), cost(i, j - 1) + 1, cost(i - 1, j) + 1});
      if (const size_t row = latest_row[static_cast<uint8_t>(b[j - 1])]; row > 0 && column > 0) {
        best = std::min(best, cost(row - 1, column - 1) + (i - row) + (j - column) - 1);
      }
      cost(i, j) = best;
      if (is_same) column = j;
    }
    latest_row[static_cast<uint8_t>(a[i - 1])] = i;
  }
  return static_cast<int64_t>(cost(a.size(), b.size()));
}

double ratio(size_t part, size_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

double jaro(Text a, Text b) {
  const size_t reach = std::max<size_t>(std::max(a.size(), b.size()) / 2, 1) - 1;
  std::vector<bool> is_taken(b.size());
  std::string matched;
  for (size_t i = 0; i < a.size(); ++i) {
    check_if_long(a, b, i);
    for (size_t j = i - std::min(i, reach); j < std::min(i + reach + 1, b.size()); ++j) {
      if (is_taken[j] || a[i] != b[j]) continue;
      is_taken[j] = true;
      matched += a[i];
      break;
    }
  }
  const size_t count = matched.size();
  if (count == 0) return 0;
  size_t misplaced = 0;
  for (size_t j = 0, next = 0; j < b.size(); ++j)
    misplaced += is_taken[j] && b[j] != matched[next++] ? 1 : 0;
  return (ratio(count, a.size()) + ratio(count, b.size()) + ratio(count - (misplaced / 2), count)) /
         3;
}

std::bitset<256> bytes_in(Text text) {
  if (text.empty()) fail<DataError>("jaccard does not take empty text");
  std::bitset<256> bytes;
  for (const char byte : text) bytes.set(static_cast<uint8_t>(byte));
  return bytes;
}

}  // namespace

void add_similarities(ScalarTable& table) {
  table.add_rows("levenshtein", kTotal, [](Text a, Text b) { return levenshtein(a, b); });
  table.add_rows("damerau_levenshtein", kTotal,
                 [](Text a, Text b) { return damerau_levenshtein(a, b); });
  table.add_rows("hamming", kFails, [](Text a, Text b) {
    if (a.size() != b.size() || a.empty())
      fail<DataError>("hamming takes strings of one length, above 0");
    return std::transform_reduce(a.begin(), a.end(), b.begin(), int64_t{0}, std::plus(),
                                 std::not_equal_to());
  });
  table.add_rows("jaccard", kFails, [](Text a, Text b) {
    return ratio((bytes_in(a) & bytes_in(b)).count(), (bytes_in(a) | bytes_in(b)).count());
  });
  table.add_rows("jaro_similarity", kTotal, [](Text a, Text b) { return jaro(a, b); });
  table.add_rows("jaro_winkler_similarity", kTotal, [](Text a, Text b) {
    const double plain = jaro(a, b);
    const auto shared =
        static_cast<double>(std::ranges::mismatch(a.substr(0, 4), b).in2 - b.begin());
    return plain > 0.7 ? plain + (shared * 0.1 * (1 - plain)) : plain;
  });
}

}  // namespace kote::sql
