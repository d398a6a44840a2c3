// Running totals and extremes. Floats are combined strictly in row order and in their own
// precision, so results have the same bits as those of a plain loop.
#include <limits>

#include "column/growing_array.h"
#include "exec/window/functions.h"

namespace kote {
namespace {

/// Integers wrap.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;

// A state's `add` returns the result so far. For a missing row, `skip` is called instead.

template <class T>
struct RunningSum {
  // The only start that leaves every first value as it is.
  Wrapping<T> sum = -Wrapping<T>{0};

  T add(T value) { return static_cast<T>(sum += static_cast<Wrapping<T>>(value)); }
  void skip() { sum += 0; }
};

template <class T>
struct RunningKahanSum {
  T sum = 0;
  T excess = 0;

  T add(T value) {
    const T corrected = value - excess;
    const T total = sum + corrected;
    excess = (total - sum) - corrected;
    return sum = total;
  }
  void skip() {}
};

template <class T>
struct RunningProduct {
  Wrapping<T> product = 1;

  T add(T value) { return static_cast<T>(product *= static_cast<Wrapping<T>>(value)); }
  void skip() {}
};

/// The earlier of two equal values stays unless `Beats` is true of them.
template <class T, class Beats>
struct RunningExtreme {
  using Limits = std::numeric_limits<T>;
  static constexpr T kMost = Limits::has_infinity ? Limits::infinity() : Limits::max();
  static constexpr T kLeast = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();

  T best = Beats()(kLeast, kMost) ? kMost : kLeast;

  T add(T value) { return best = Beats()(value, best) ? value : best; }
  void skip() {}
};

template <class State, class T>
void accumulate_rows(const Partitions& partitions, const Vector& values, T* out, Run& run) {
  GrowingArray<State> array;
  array.grow_to(partitions.count(), State{});
  partitions.for_each_row(
      RowRange{0, values.size()}, run,
      [states = array.data(), in = values.data<T>(), mask = values.mask(), out,
       has_sentinel = values.type().has_sentinel()](size_t row, size_t part) {
        const T value = in[row];
        if (mask != nullptr ? mask[row] != 0 : has_sentinel && is_sentinel(value)) {
          states[part].skip();
          out[row] = value;
        } else {
          out[row] = states[part].add(value);
        }
      });
}

template <class T>
void accumulate_as(const WindowCall& call, const Partitions& partitions, const Vector& values,
                   T* out, Run& run) {
  const auto with = [&]<class State>(State) {
    accumulate_rows<State>(partitions, values, out, run);
  };
  if (call.function == "running_sum") return with(RunningSum<T>());
  if (call.function == "running_prod") return with(RunningProduct<T>());
  const bool is_min = call.function == "running_min";
  if constexpr (std::is_floating_point_v<T>) {
    if (call.function == "running_kahan_sum") return with(RunningKahanSum<T>());
    if (call.parameter != 0) {
      return is_min ? with(RunningExtreme<T, std::less_equal<>>())
                    : with(RunningExtreme<T, std::greater_equal<>>());
    }
  }
  is_min ? with(RunningExtreme<T, std::less<>>()) : with(RunningExtreme<T, std::greater<>>());
}

}  // namespace

Vector running(const WindowCall& call, const Partitions& partitions, Vector values, Run& run) {
  Vector result =
      values.values_buffer().is_exclusive()
          ? values
          : Vector::allocate(values.type(), values.size()).with_mask(values.mask_buffer());
  visit_fixed(values.type(), [&]<class T>(T) {
    if constexpr (sizeof(T) == 8 || std::is_floating_point_v<T>) {
      accumulate_as(call, partitions, values, result.data<T>(), run);
    }
  });
  return result;
}

}  // namespace kote
