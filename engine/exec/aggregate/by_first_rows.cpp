// Only hashes and row numbers are partitioned, to find each row's first equal. A group belongs to
// the stretch of rows that has its first row, so most values are read and written in order, and the
// groups need no sort. The few rows whose group began in an earlier stretch are its strays.
#include "exec/aggregate/by_first_rows.h"

#include <numeric>

#include "column/gather.h"
#include "exec/aggregate/states.h"
#include "exec/collect.h"
#include "exec/first_rows.h"
#include "exec/sort/sort.h"

namespace kote {
namespace {

/// Each stretch lists its strays for every other.
constexpr size_t kMaxStretches = 1024;

struct Stretch {
  RowRange rows;
  size_t num_groups = 0;
  /// Its rows that belong to earlier stretches: by stretch, then in order.
  std::vector<int64_t> strays;
  std::vector<uint32_t> stray_starts;
};

class Stretches {
 public:
  Stretches(const Vector& first_rows, Run& run)
      : first_rows_(first_rows),
        length_(std::max(run.settings().morsel_rows, (first_rows.size() / kMaxStretches) + 1)),
        groups_(Vector::allocate({Kind::kUInt32}, first_rows.size())),
        all_((first_rows.size() + length_ - 1) / length_) {
    run.parallel_for(all_.size(), [&](size_t index) { number_groups(index); });
  }

  size_t size() const { return all_.size(); }

  /// A column for each call, with a row for each of one stretch's groups.
  std::vector<Vector> aggregate(size_t index, const Columns& inputs, const AggregateLayout& layout,
                                Run& run) const {
    AggregateStates states(layout);
    states.grow_to(all_[index].num_groups);
    add_own_rows(all_[index], inputs, states, run);
    add_strays(index, inputs, states);
    states.seal();
    return states.finish(run);
  }

  /// The int64 first row of each group.
  Vector leaders(Run& run) const {
    std::vector<size_t> starts{0};
    for (const Stretch& each : all_) starts.push_back(starts.back() + each.num_groups);
    Vector leaders = Vector::allocate(kInt64Type, starts.back());
    run.parallel_for(all_.size(), [&](size_t index) {
      int64_t* next = leaders.data<int64_t>() + starts[index];
      for (size_t row = all_[index].rows.begin; row < all_[index].rows.end; ++row) {
        if (first_of(row) == row) *next++ = static_cast<int64_t>(row);
      }
    });
    return leaders;
  }

 private:
  size_t first_of(size_t row) const { return first_rows_.data<uint32_t>()[row]; }

  void number_groups(size_t index) {
    Stretch& stretch = all_[index];
    const RowRange rows{index * length_, std::min((index + 1) * length_, first_rows_.size())};
    auto* groups = groups_.data<uint32_t>();
    uint32_t num_groups = 0;
    std::vector<uint32_t> strays;
    std::vector<uint32_t> places(index + 2);
    for (size_t row = rows.begin; row < rows.end; ++row) {
      const size_t first = first_of(row);
      if (first >= rows.begin) {
        groups[row] = first == row ? num_groups++ : groups[first];
      } else {
        strays.push_back(static_cast<uint32_t>(row));
        ++places[(first / length_) + 1];
      }
    }
    std::partial_sum(places.begin(), places.end(), places.begin());
    stretch = {rows, num_groups, std::vector<int64_t>(strays.size()), places};
    for (const uint32_t row : strays) stretch.strays[places[first_of(row) / length_]++] = row;
  }

  void add_own_rows(const Stretch& stretch, const Columns& inputs, AggregateStates& states,
                    Run& run) const {
    const size_t step = run.settings().batch_rows;
    const Buffer is_own = Buffer::allocate(step);
    for (size_t begin = stretch.rows.begin; begin < stretch.rows.end; begin += step) {
      run.check_stop();
      const size_t size = std::min(step, stretch.rows.end - begin);
      for (size_t i = 0; i < size; ++i) is_own.as()[i] = first_of(begin + i) >= stretch.rows.begin;
      const Selection own = Selection::from_bytes(is_own.as(), size);
      Vector latest;
      const auto column = [&](size_t input) -> const Vector& {
        return latest = own.apply(inputs.vectors[input].slice(begin, size));
      };
      const auto positions = [&] {
        return own.apply(Vector::sequence(static_cast<int64_t>(begin), size));
      };
      states.add({own.count(), column, positions}, own.apply(groups_.slice(begin, size)), false);
    }
  }

  void add_strays(size_t index, const Columns& inputs, AggregateStates& states) const {
    std::vector<int64_t> rows;
    for (const Stretch& later : std::span(all_).subspan(index + 1)) {
      rows.insert(rows.end(), later.strays.begin() + later.stray_starts[index],
                  later.strays.begin() + later.stray_starts[index + 1]);
    }
    if (rows.empty()) return;
    const Vector firsts = gather(first_rows_, rows);
    Vector latest;
    const auto column = [&](size_t input) -> const Vector& {
      return latest = gather(inputs.vectors[input], rows);
    };
    const auto positions = [&] {
      return Vector::flat(kInt64Type, rows.size(),
                          Buffer::copy_of(rows.data(), rows.size() * sizeof(int64_t)));
    };
    states.add({rows.size(), column, positions},
               gather(groups_, std::span<const uint32_t>(firsts.data<uint32_t>(), rows.size())),
               false);
  }

  Vector first_rows_;
  size_t length_;
  /// Each row's group within its stretch. Not set for strays.
  Vector groups_;
  std::vector<Stretch> all_;
};

}  // namespace

Columns aggregate_by_first_rows(Columns rows, Aggregate aggregate, Run& run) {
  aggregate.keep_order = false;
  const AggregateLayout layout(aggregate);
  std::vector<Vector> keys(rows.vectors.begin(), rows.vectors.begin() + std::ssize(aggregate.keys));
  for (Vector& key : keys) key = key.is_constant() ? flatten(key) : key;
  const Stretches stretches(first_rows_of(keys, run), run);

  std::vector<std::vector<Vector>> results(stretches.size());
  run.parallel_for(results.size(), [&](size_t index) {
    results[index] = stretches.aggregate(index, rows, layout, run);
  });
  rows.vectors.clear();

  const Vector leaders = stretches.leaders(run);
  Columns groups =
      leaders.size() == rows.num_rows
          ? Columns{rows.num_rows, std::move(keys)}
          : gather_columns(std::move(keys), {leaders.data<int64_t>(), leaders.size()}, run);
  for (Vector& column : concat_columns(std::move(results), run))
    groups.vectors.push_back(std::move(column));
  return groups;
}

}  // namespace kote
