#include "expr/conversion/conversions.h"

#include <charconv>
#include <cmath>

#include "column/gather.h"
#include "column/missing.h"
#include "column/text_arena.h"
#include "expr/conversion/time_format.h"
#include "expr/kernels/map.h"

namespace kote {
namespace {

Vector format_floats(Arguments in, const Type& type) {
  const size_t size = in[0].size();
  const Buffer texts = Buffer::of<StringRef>(size);
  TextArena arena;
  std::array<char, 48> digits{};
  for (size_t row = 0; row < size; ++row) {
    const double value = in[0].data<double>()[row];
    const bool is_plain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e16);
    char* end = std::to_chars(digits.begin(), digits.end(), std::isnan(value) ? NAN : value,
                              is_plain ? std::chars_format::fixed : std::chars_format::scientific)
                    .ptr;
    if (is_plain && value == std::trunc(value)) end = std::copy_n(".0", 2, end);
    texts.as<StringRef>()[row] =
        arena.keep(StringRef::from_padded(digits.data(), end - digits.data()));
  }
  return Vector::flat(type, size, texts, missing_flags(in[0]), arena.owner());
}

Vector make_dates(Arguments in, const Type& type) {
  const Vector years = flatten(in[0]);
  const Vector months = flatten(in[1]);
  const Vector days = flatten(in[2]);
  const Vector dates = Vector::allocate(type, years.size());
  const Buffer is_bad = Buffer::allocate(dates.size());
  for (size_t row = 0; row < dates.size(); ++row) {
    const int64_t year = years.data<int64_t>()[row];
    const int64_t month = months.data<int64_t>()[row];
    const int64_t day = days.data<int64_t>()[row];
    const bool is_good =
        year >= -kMaxCivilYear && year <= kMaxCivilYear && is_valid_date(year, month, day);
    is_bad.as()[row] = is_good ? 0 : 1;
    dates.data<int32_t>()[row] =
        is_good ? days_since_1970(static_cast<int32_t>(year), month, day) : 0;
  }
  return dates.with_mask(is_bad);
}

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

void register_conversions(FunctionRegistry& registry) {
  registry.add({
      .name = "format_float",
      .result_type =
          [](ArgumentTypes types) {
            const bool fits = types.size() == 1 && types[0].kind == Kind::kFloat64;
            return fits ? std::optional(Type{Kind::kString}) : std::nullopt;
          },
      .kernel = format_floats,
      .reads_masks = true,
  });
  registry.add({
      .name = "make_date",
      .result_type =
          [](ArgumentTypes types) {
            const bool fits = types.size() == 3 && std::ranges::count(types, kInt64Type) == 3;
            return fits ? std::optional(Type{Kind::kDate}) : std::nullopt;
          },
      .kernel = make_dates,
  });
}

FunctionPtr edge_counter(const Vector& edges, bool or_equal) {
  const Type type = edges.type();
  if (type.kind != Kind::kFloat64 && type.kind != Kind::kInt64 && !type.has_ticks()) {
    fail("edges cannot be of ", type);
  }
  return std::make_shared<const Function>(Function{
      .name = "count_edges",
      .result_type =
          [type](ArgumentTypes types) {
            return types.size() == 1 && types[0] == type ? std::optional(kInt64Type) : std::nullopt;
          },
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
