// Functions that give each row the value of another row of its partition: shift and fill.
#include <algorithm>
#include <cmath>

#include "column/concat.h"
#include "column/key_index.h"
#include "column/missing.h"
#include "exec/collect.h"
#include "exec/window/functions.h"

namespace kote {
namespace {

size_t row_distance(double parameter, size_t num_rows) {
  return static_cast<size_t>(std::min(std::abs(parameter), static_cast<double>(num_rows)));
}

Vector shift_whole(const Vector& values, const Vector& edge, size_t distance, bool backward,
                   Run& run) {
  const size_t end = backward ? values.size() : values.size() - distance;
  const size_t step = run.settings().morsel_rows;
  std::vector<Vector> parts;
  for (size_t row = backward ? distance : 0; row < end; row += step)
    parts.push_back(values.slice(row, std::min(step, end - row)));
  parts.insert(backward ? parts.end() : parts.begin(), edge.repeat(0, distance));
  return concat_in_parallel(values.type(), std::move(parts), run);
}

/// For each row, the one `distance` before it in its partition, or kNoId. Each partition remembers
/// its latest rows in a ring that is no larger than it is.
Buffer earlier_rows(const Partitions& partitions, size_t distance, bool backward, Run& run) {
  struct Ring {
    uint32_t begin;
    uint32_t end;
    uint32_t next;
  };
  const size_t count = partitions.count();
  const Buffer starts = distance * count > partitions.num_rows() ? partitions.starts() : Buffer();
  const Buffer rings = Buffer::of<Ring>(count);
  uint32_t total = 0;
  for (size_t part = 0; part < count; ++part) {
    const uint32_t* start = starts ? starts.as<uint32_t>() + part : nullptr;
    const auto size =
        static_cast<uint32_t>(starts ? std::min<size_t>(distance, start[1] - start[0]) : distance);
    rings.as<Ring>()[part] = {total, total + size, total};
    total += size;
  }
  const Buffer latest = Buffer::of<uint32_t>(total);
  std::fill_n(latest.as<uint32_t>(), total, kNoId);
  Buffer sources = Buffer::of<uint32_t>(partitions.num_rows());
  partitions.for_each_row(backward, run,
                          [all = rings.as<Ring>(), rows = latest.as<uint32_t>(),
                           out = sources.as<uint32_t>()](size_t row, size_t part) {
                            Ring& ring = all[part];
                            out[row] = std::exchange(rows[ring.next], row);
                            ring.next = ring.next + 1 == ring.end ? ring.begin : ring.next + 1;
                          });
  return sources;
}

/// For each row, the latest of its partition that is not missing, or itself if that is more than
/// `limit` rows away.
Buffer present_rows(const Partitions& partitions, const uint8_t* is_missing, size_t limit,
                    bool backward, Run& run) {
  struct Latest {
    uint32_t row;
    uint32_t uses_left;
  };
  const Buffer states = Buffer::zeroed(partitions.count() * sizeof(Latest));
  Buffer sources = Buffer::of<uint32_t>(partitions.num_rows());
  partitions.for_each_row(
      backward, run,
      [=, all = states.as<Latest>(), out = sources.as<uint32_t>()](size_t row, size_t part) {
        Latest& latest = all[part];
        out[row] = static_cast<uint32_t>(row);
        if (is_missing[row] == 0) {
          latest = {static_cast<uint32_t>(row), static_cast<uint32_t>(limit)};
        } else if (latest.uses_left != 0) {
          --latest.uses_left;
          out[row] = latest.row;
        }
      });
  return sources;
}

template <class T>
void take_or(const T* values, T edge, std::span<const uint32_t> rows, T* out) {
  for (size_t i = 0; i < rows.size(); ++i) out[i] = rows[i] == kNoId ? edge : values[rows[i]];
}

/// The flat `values` at `sources`, and the constant `edge` for kNoId.
Vector take_rows(const Vector& values, const Vector& edge, const Buffer& sources, Run& run) {
  const size_t size = values.size();
  const Buffer taken = Buffer::allocate(size * values.type().width());
  const uint8_t is_edge_masked = edge.mask() != nullptr ? *edge.mask() : 0;
  const Buffer mask =
      values.mask() != nullptr || is_edge_masked != 0 ? Buffer::allocate(size) : Buffer();
  run.parallel_for_rows(size, [&](RowRange range) {
    const std::span<const uint32_t> rows(sources.as<uint32_t>() + range.begin, range.size());
    visit_width(values.type().width(), [&]<class T>(T) {
      take_or(values.data<T>(), *edge.data<T>(), rows, taken.as<T>() + range.begin);
    });
    if (values.mask() != nullptr) {
      take_or(values.mask(), is_edge_masked, rows, mask.as() + range.begin);
    } else if (mask) {
      std::ranges::transform(rows, mask.as() + range.begin,
                             [](uint32_t row) { return row == kNoId; });
    }
  });
  return Vector::flat(values.type(), size, taken, mask, share_text(std::array{values, edge}));
}

}  // namespace

Vector neighbours(const WindowCall& call, const Partitions& partitions, const Vector& values,
                  Run& run) {
  const size_t distance = row_distance(call.parameter, values.size());
  if (distance == 0) return compact(values);
  if (call.function == "fill") {
    const Vector flat = flatten(values);
    const Buffer missing = missing_flags(flat);
    if (!missing) return compact(flat);
    return take_rows(flat, Vector::missing(flat.type()),
                     present_rows(partitions, missing.as(), distance, call.order.descending, run),
                     run);
  }
  const Vector& edge = call.arguments.back()->literal;
  const bool backward = call.parameter < 0;
  if (partitions.count() == 1) return shift_whole(values, edge, distance, backward, run);
  return take_rows(flatten(values), edge, earlier_rows(partitions, distance, backward, run), run);
}

}  // namespace kote
