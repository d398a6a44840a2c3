#include "expr/kernels/binning.h"

#include "column/missing.h"
#include "expr/kernels/map.h"

namespace kote {
namespace {

/// Up to here a vectorised pass for each edge beats a search for each row.
constexpr size_t kFewEdges = 24;

template <class T, class Passes>
Vector count_edges(const Vector& values, std::span<const T> edges, Passes passes) {
  const size_t size = values.size();
  const Buffer counts = Buffer::zeroed(size * sizeof(int64_t));
  if (edges.size() <= kFewEdges) {
    for (const T edge : edges) {
      vectorized(
          [](Passes test, T bound, const T* in, size_t count, int64_t* __restrict out) {
            for (size_t i = 0; i < count; ++i) out[i] += test(in[i], bound) ? 1 : 0;
          },
          passes, edge, values.data<T>(), size, counts.as<int64_t>());
    }
  } else {
    for (size_t row = 0; row < size; ++row) {
      const T value = values.data<T>()[row];
      size_t passed = 0;
      for (size_t span = edges.size(); span > 1; span -= span / 2) {
        passed += passes(value, edges[passed + (span / 2) - 1]) ? span / 2 : 0;
      }
      counts.as<size_t>()[row] = passed + (passes(value, edges[passed]) ? 1 : 0);
    }
  }
  return Vector::flat(kInt64Type, size, counts, missing_flags(values));
}

template <class T>
Vector count_edges(const Vector& values, const Vector& edges, bool or_equal) {
  const std::span<const T> bounds(edges.data<T>(), edges.size());
  return or_equal ? count_edges(values, bounds, std::greater_equal<T>())
                  : count_edges(values, bounds, std::greater<T>());
}

}  // namespace

FunctionPtr edge_counter(const Vector& edges, bool or_equal) {
  const Type type = edges.type();
  if (type.kind != Kind::kFloat64 && type.kind != Kind::kInt64 && !type.has_ticks()) {
    fail("edges cannot be of ", type);
  }
  return std::make_shared<const Function>(Function{
      .name = "count_edges",
      .result_type = fixed_signature({type}, kInt64Type),
      .kernel =
          [edges = Vector::flat(type, edges.size(),
                                Buffer::copy_of(edges.data<char>(), edges.size() * 8)),
           or_equal](Arguments in, const Type&) {
            return edges.type().is_float() ? count_edges<double>(in[0], edges, or_equal)
                                           : count_edges<int64_t>(in[0], edges, or_equal);
          },
      .reads_masks = true,
  });
}

}  // namespace kote
