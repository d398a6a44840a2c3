// Sums of integers and decimals that do not wrap, and means that are worked out from them.
#include <cmath>

#include "column/cpu.h"
#include "column/missing.h"
#include "exec/aggregate/accumulators/state_accumulator.h"
#include "expr/sql/wide.h"

namespace kote {
namespace {

using sql::Wide;

/// The sum is `low + wraps * 2^(bits of Low)`.
template <class Low>
struct UnwrappedSum {
  Low low;
  int64_t count;
  int64_t wraps;

  void add(Low value) {
    add_low(value);
    ++count;
  }
  void merge(const UnwrappedSum& other) {
    add_low(other.low);
    count += other.count;
    wraps += other.wraps;
  }
  void add_low(Low value) {
    if (__builtin_add_overflow(low, value, &low)) [[unlikely]]
      wraps += value < 0 ? -1 : 1;
  }

  Wide total() const {
    if constexpr (sizeof(Low) < sizeof(Wide)) return low + (Wide{wraps} * (Wide{1} << 64));
    if (wraps != 0) fail<RangeError>("a sum does not fit 128 bits");
    return low;
  }
};

template <class Low>
class ExactSum final : public StateAccumulator<UnwrappedSum<Low>> {
  using State = UnwrappedSum<Low>;

 public:
  explicit ExactSum(Calls calls) : calls_(calls) {}

  void add(std::span<const uint32_t> groups, Arguments arguments) override {
    if constexpr (std::is_same_v<Low, Wide>) {
      this->add_in_order(groups, 0, [in = arguments[0].data<StringRef>()](State& sum, size_t row) {
        sum.add(sql::unpack_wide(in[row]));
      });
    } else {
      this->template add_each<int64_t>(groups, arguments[0]);
    }
  }

  void add_to_first(size_t num_rows, Arguments arguments) override {
    if constexpr (std::is_same_v<Low, Wide>) return Accumulator::add_to_first(num_rows, arguments);
    // The halves of a batch's values cannot overflow, and so can be added in vector registers.
    const Wide sum = vectorized(
        [](const uint64_t* values, size_t size) {
          uint64_t low = 0;
          uint64_t high = 0;
          const auto add = [&](uint64_t value) {
            low += value & UINT32_MAX;
            high += (value ^ (uint64_t{1} << 63)) >> 32;
          };
          // Memory is read faster in four places at once than in one.
          const size_t quarter = size / 4;
          for (size_t i = 0; i < quarter; ++i) {
            for (size_t part = 0; part < 4; ++part) add(values[(part * quarter) + i]);
          }
          for (size_t i = 4 * quarter; i < size; ++i) add(values[i]);
          return low + ((high - (Wide{size} << 31)) * (Wide{1} << 32));
        },
        arguments[0].data<uint64_t>(), num_rows);
    const auto low = static_cast<int64_t>(sum);
    this->states()->merge(
        {low, static_cast<int64_t>(num_rows), static_cast<int64_t>((sum - low) >> 64)});
  }

  std::vector<Vector> finish(Run& /*run*/) override {
    const Vector is_empty = this->template finish_each<uint8_t>(
        kBoolType, [](const State& state) { return state.count == 0; });
    const bool is_any_empty = count_flags(is_empty.data<uint8_t>(), is_empty.size()) != 0;
    std::vector<Vector> results;
    for (const AggregateCall* call : calls_) {
      const Vector values = call->function == "exact_sum" ? sums() : means(*call);
      results.push_back(is_any_empty ? values.with_mask(is_empty.values_buffer()) : values);
    }
    return results;
  }

 private:
  Vector sums() const {
    TextArena arena;
    const Vector packed = this->template finish_each<StringRef>(
        sql::kBytesType, [&](const State& state) { return sql::pack_wide(state.total(), arena); });
    return Vector::flat(packed.type(), packed.size(), packed.values_buffer(), {}, arena.owner());
  }

  Vector means(const AggregateCall& call) const {
    const auto unit =
        static_cast<long double>(sql::kPowersOfTen.at(static_cast<int>(call.parameter)));
    return this->template finish_each<double>(call.column->type, [&](const State& state) {
      const auto low = static_cast<long double>(state.low);
      const long double sum =
          state.wraps == 0
              ? low
              : low + std::ldexp(static_cast<long double>(state.wraps), 8 * sizeof(Low));
      return static_cast<double>(sum / (unit * state.count));
    });
  }

  Calls calls_;
};

}  // namespace

std::unique_ptr<Accumulator> make_exact_sum(Calls calls) {
  if (calls.front()->arguments.front()->type.is_string())
    return std::make_unique<ExactSum<Wide>>(calls);
  return std::make_unique<ExactSum<int64_t>>(calls);
}

}  // namespace kote
