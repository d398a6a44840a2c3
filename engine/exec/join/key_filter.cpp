#include "exec/join/key_filter.h"

#include <algorithm>
#include <atomic>
#include <bit>

#include "column/missing.h"
#include "exec/row_table.h"
#include "plan/key_tests.h"

namespace kote {
namespace {

/// Each key sets four bits of one word. About one in a hundred other keys passes.
class BloomFilter {
 public:
  BloomFilter(const Vector& key, Run& run)
      : num_words_((key.size() / 4) + 1), words_(Buffer::zeroed(num_words_ * sizeof(uint64_t))) {
    run.parallel_for_rows(key.size(), [&](RowRange rows) {
      const Buffer hashes = hash_rows(std::array{key.slice(rows.begin, rows.size())});
      for (const uint64_t hash : std::span(hashes.as<const uint64_t>(), rows.size()))
        std::atomic_ref(word_of(hash)).fetch_or(bits_of(hash), std::memory_order_relaxed);
    });
  }

  Buffer may_contain(const Vector& probe) const {
    const Buffer hashes = hash_rows({&probe, 1});
    Buffer found = Buffer::allocate(probe.size());
    uint8_t* next = found.as();
    for (const uint64_t hash : std::span(hashes.as<const uint64_t>(), probe.size()))
      *next++ = (~word_of(hash) & bits_of(hash)) == 0 ? 1 : 0;
    return found;
  }

 private:
  uint64_t& word_of(uint64_t hash) const {
    return words_.as<uint64_t>()[partition_of(hash, num_words_)];
  }
  static uint64_t bits_of(uint64_t hash) {
    const auto bit = [&](int shift) { return uint64_t{1} << ((hash >> shift) % 64); };
    return bit(8) | bit(14) | bit(20) | bit(26);
  }

  size_t num_words_;
  Buffer words_;
};

using KeyTest = std::function<Buffer(const Vector&)>;

/// Lets most batches through untested for as long as nearly all rows pass.
class RestingTest {
 public:
  explicit RestingTest(KeyTest test) : test_(std::move(test)) {}

  Vector operator()(const Vector& probe) {
    constexpr int kBatchesToRest = 15;
    if (rest_.load(std::memory_order_relaxed) > 0 && rest_.fetch_sub(1) > 0)
      return Vector::constant<uint8_t>(kBoolType, 1, probe.size());
    const Buffer found = test_(probe);
    if (count_flags(found.as(), probe.size()) > probe.size() - (probe.size() / 4))
      rest_ = kBatchesToRest;
    return Vector::flat(kBoolType, probe.size(), found);
  }

 private:
  KeyTest test_;
  std::atomic<int> rest_ = 0;
};

/// Null if the test would pass nearly everything, or cost more to make than it can save.
KeyTest make_test(const KnownKeys& known, size_t rows_to_test, Run& run) {
  const size_t size = known.values.size();
  std::shared_ptr<const KeyBitmap> bitmap = known.bitmap;
  if (!bitmap && size > rows_to_test / 2) return nullptr;
  if (!bitmap && known.range && KeyBitmap::suits(*known.range, size))
    bitmap = std::make_shared<const KeyBitmap>(known.values, *known.range, run);
  if (bitmap) return [bitmap](const Vector& probe) { return bitmap->contains(probe); };
  if (size > rows_to_test / 8) return nullptr;
  return [bloom = BloomFilter(known.values, run)](const Vector& probe) {
    return bloom.may_contain(probe);
  };
}

FunctionPtr as_function(const KeyTest& test, const std::optional<KeyRange>& range, bool is_steady) {
  Function function{.name = "may_join",
                    .result_type = [](ArgumentTypes) { return kBoolType; },
                    .kernel = {},
                    .reads_masks = true};
  if (is_steady) {
    function.kernel = [test](Arguments in, const Type& type) {
      return Vector::flat(type, in[0].size(), test(in[0]));
    };
  } else {
    function.kernel = [resting = std::make_shared<RestingTest>(test)](Arguments in, const Type&) {
      return (*resting)(in[0]);
    };
  }
  if (range) {
    function.bounds = [least = Bounds::of_constant(range->ends.repeat(0)).range,
                       most = Bounds::of_constant(range->ends.repeat(1)).range](
                          std::span<const Bounds> in, ArgumentTypes, const Type&) {
      const std::optional<Bounds::Range>& own = in[0].range;
      const bool is_apart = own && least && most && (own->max < least->min || most->max < own->min);
      return Bounds::of_truth(in[0].may_be_present && !is_apart, true, false);
    };
  }
  return std::make_shared<const Function>(std::move(function));
}

size_t rows_scanned(const Plan& plan) {
  size_t total = plan.as<Scan>() != nullptr ? plan.as<Scan>()->rows.size() : 0;
  for (const Plan& input : plan.inputs()) total += rows_scanned(input);
  return total;
}

}  // namespace

Plan filter_by_keys(const Plan& plan, const ExprPtr& key, KnownKeys known, Run& run) {
  const size_t rows_to_test = rows_scanned(plan);
  if (rows_to_test < run.settings().batch_rows) return plan;
  std::optional<KeyTest> test;
  const auto term_at = [&](const KeyPlace& place) -> ExprPtr {
    if (!place.spares_work && !known.is_lookup_costly) return nullptr;
    if (!test) {
      if (!known.range) known.range = KeyRange::of(known.values, run);
      test = make_test(known, rows_to_test, run);
    }
    if (!*test) return nullptr;
    return call(as_function(*test, known.range, place.must_be_steady), {place.key});
  };
  return with_key_test(plan, key, term_at, known.values.size());
}

}  // namespace kote
