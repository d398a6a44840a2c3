#include "expr/sql/vectors/float_arrays.h"

#include <cmath>
#include <limits>

#include "column/cpu.h"
#include "column/gather.h"
#include "column/missing.h"
#include "expr/sql/packed_nested.h"

namespace kote::sql {
namespace {

bool is_null_element(float element) { return std::bit_cast<uint32_t>(element) == kNullFloatBits; }
bool is_null_element(double element) { return std::bit_cast<uint64_t>(element) == kNullDoubleBits; }

template <class T>
bool is_finite(FloatArray<T> array) {
  return vectorized(
      [](FloatArray<T> elements) {
        uint32_t any = 0;
        for (size_t i = 0; i < elements.size(); ++i)
          any |= std::abs(elements[i]) <= std::numeric_limits<T>::max() ? 0 : 1;
        return any == 0;
      },
      array);
}

template <class From, class To>
std::optional<Vector> convert_elements(const Vector& values, const Buffer& nulls) {
  RowWriter writer(kBytesType, values.size(), nulls);
  std::vector<To> converted;
  for (size_t row = 0; row < values.size(); ++row) {
    if (nulls.as()[row] != 0) continue;
    const FloatArray<From> array(values.data<StringRef>()[row]);
    converted.resize(array.size());
    vectorized(
        [](FloatArray<From> in, To* __restrict out) {
          for (size_t i = 0; i < in.size(); ++i) out[i] = static_cast<To>(in[i]);
        },
        array, converted.data());
    const StringRef bytes(
        {reinterpret_cast<const char*>(converted.data()), converted.size() * sizeof(To)});
    if (!is_finite(FloatArray<To>(bytes))) return std::nullopt;
    writer.put(row, bytes.view());
  }
  return writer.finish();
}

/// One float as an element of a packed list: see packed_nested.h.
template <class T>
struct PackedFloat {
  using Bits = std::conditional_t<sizeof(T) == sizeof(uint32_t), uint32_t, uint64_t>;
  static constexpr Bits kSign = Bits{1} << ((8 * sizeof(T)) - 1);
  static constexpr char kTag = '\1';
  static constexpr size_t kSize = 1 + sizeof(T);

  static Bits swapped(Bits bits) {
    if constexpr (sizeof(T) == sizeof(uint32_t)) {
      return __builtin_bswap32(bits);
    } else {
      return __builtin_bswap64(bits);
    }
  }
  /// The bits to invert: all those of a negative number, and only the sign of another.
  static Bits flips(bool is_negative) { return (Bits{0} - Bits{is_negative}) | kSign; }

  static void write(T element, char* out) {
    const auto bits = std::bit_cast<Bits>(element);
    const Bits ordered = swapped(bits ^ flips(bits >= kSign));
    *out = kTag;
    std::memcpy(out + 1, &ordered, sizeof(T));
  }
  static T read(const char* packed) {
    const Bits ordered = swapped(load<Bits>(packed + 1));
    return std::bit_cast<T>(ordered ^ flips(ordered < kSign));
  }
};

/// Nothing if an element is NULL.
template <class T>
std::optional<Vector> unpack_floats(const Vector& lists) {
  using Packed = PackedFloat<T>;
  RowWriter writer(kBytesType, lists.size(), lists.mask_buffer());
  std::vector<T> elements;
  bool has_null = false;
  writer.fill([&](size_t row) -> std::string_view {
    const std::string_view list = lists.data<StringRef>()[row].view();
    elements.resize(list.size() / Packed::kSize);
    bool lacks_tag = list.size() % Packed::kSize != 0;
    for (const char* next = list.data(); T& element : elements) {
      lacks_tag |= *next != Packed::kTag;
      element = Packed::read(std::exchange(next, next + Packed::kSize));
    }
    has_null |= lacks_tag;
    return {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(T)};
  });
  return has_null ? std::nullopt : std::optional(writer.finish());
}

/// Nothing if an element is not finite.
template <class T>
std::optional<Vector> pack_floats(Arguments in) {
  using Packed = PackedFloat<T>;
  RowWriter writer(kBytesType, in);
  std::string list;
  bool are_finite = true;
  writer.fill([&](size_t row) -> std::string_view {
    const FloatArray<T> array(in[0].data<StringRef>()[row]);
    are_finite &= is_finite(array);
    list.resize(array.size() * Packed::kSize);
    char* out = list.data();
    for (size_t i = 0; i < array.size(); ++i) Packed::write(array[i], out + (i * Packed::kSize));
    return list;
  });
  return are_finite ? std::optional(writer.finish()) : std::nullopt;
}

/// With an option, NaN becomes NULL, as it does elsewhere in pandas' data.
Vector as_list(Arguments in, const Signature& types) {
  const std::optional<Vector> packed =
      visit_elements(types.arguments[0], [&]<class T>(T) { return pack_floats<T>(in); });
  if (packed) return *packed;
  auto [offsets, elements] = unpack_lists(in[0], types.arguments[0]);
  if (!types.options.empty()) {
    const Buffer is_nan = Buffer::allocate(elements.size());
    visit_elements(types.arguments[0], [&, &all = elements]<class T>(T) {
      std::transform(all.data<T>(), all.data<T>() + all.size(), is_nan.as(),
                     [](T element) { return std::isnan(element); });
    });
    elements = elements.with_mask(is_nan);
  }
  return pack_lists({offsets.as<int64_t>(), in[0].size() + 1}, elements, types.result);
}

/// The option says whose vectors they are.
Vector require_finite(Arguments in, const Signature& types) {
  for (size_t row = 0; row < in[0].size(); ++row) {
    if (in[0].is_missing(row)) continue;
    if (const auto fault = find_fault(in[0].data<StringRef>()[row], types.result, false))
      fail<DataError>(types.options[0], " has ", *fault, ", but must hold finite numbers");
  }
  return in[0];
}

}  // namespace

std::optional<std::string> find_fault(const StringRef& array, const SqlType& type, bool only_null) {
  return visit_elements(type, [&]<class T>(T) -> std::optional<std::string> {
    const FloatArray<T> elements(array);
    if (is_finite(elements)) return std::nullopt;
    for (size_t i = 0; i < elements.size(); ++i) {
      const T element = elements[i];
      const bool is_null = is_null_element(element);
      if (!is_null && (only_null || std::isfinite(element))) continue;
      const char* kind = std::isnan(element) ? "NaN" : "an infinity";
      return join_text(is_null ? "NULL" : kind, " at position ", i + 1, " (index ", i, ")");
    }
    return std::nullopt;
  });
}

std::optional<Vector> convert_float_arrays(const Vector& values, const SqlType& from,
                                           const SqlType& to) {
  if (from.family == Family::kList) {
    const auto floats = visit_elements(from, [&]<class T>(T) { return unpack_floats<T>(values); });
    const SqlType plain{.family = Family::kArray, .children = from.children};
    return floats ? convert_float_arrays(*floats, plain, to) : std::nullopt;
  }
  const Type& element = from.children[0].engine;
  const Buffer nulls = Buffer::allocate(values.size());
  for (size_t row = 0; row < values.size(); ++row) {
    const bool fits =
        to.width == 0 || values.data<StringRef>()[row].size() == to.width * element.width();
    nulls.as()[row] = fits && !values.is_missing(row) ? 0 : 1;
  }
  if (element == to.children[0].engine)
    return values.with_mask(any_flag(nulls.as(), values.size()) ? nulls : Buffer());
  return element.kind == Kind::kFloat32 ? convert_elements<float, double>(values, nulls)
                                        : convert_elements<double, float>(values, nulls);
}

void add_float_arrays(ScalarTable& table) {
  table.add("as_list", kTotal, as_list);
  table.add("require_finite", kFails, require_finite);
}

}  // namespace kote::sql
