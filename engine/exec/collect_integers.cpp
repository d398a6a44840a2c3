#include "exec/collect_integers.h"

#include "column/gather.h"

namespace kote {
namespace {

/// A lane's first rows may already span the whole range.
constexpr size_t kBytesOnTrust = size_t{16} << 20;

size_t bytes_allowed_for(size_t rows) { return kBytesOnTrust + (rows * sizeof(int64_t)); }

}  // namespace

std::optional<IntegerSet> collect_integers(Pipeline& pipeline) {
  std::vector<IntegerSet> sets(std::max<size_t>(pipeline.num_lanes(), 1));
  std::atomic<size_t> all_rows = 0;
  std::atomic<bool> suits = true;
  pipeline.run(Schedule::kForward, [&](Lane& lane) {
    size_t rows = 0;
    while (suits && lane.next_morsel()) {
      while (suits && lane.next_batch()) {
        const Vector batch = flatten(lane.output(0));
        const std::span values(batch.data<int64_t>(), batch.size());
        rows += values.size();
        if (batch.mask() != nullptr || !sets[lane.index()].try_add(values, bytes_allowed_for(rows)))
          suits = false;
      }
    }
    all_rows += rows;
  });
  while (suits && sets.size() > 1) {
    suits = sets.front().try_merge(sets.back(), bytes_allowed_for(all_rows));
    sets.pop_back();
  }
  return suits ? std::optional(std::move(sets.front())) : std::nullopt;
}

}  // namespace kote
