// Distances, products and norms. Every measure is symmetric in its two vectors.
//
// No sum over FLOATs can overflow or underflow a double. One over DOUBLEs that may have is done
// again, on elements that are scaled by a power of two.
#include <cmath>
#include <limits>

#include "column/cpu.h"
#include "expr/sql/vectors/lane_sums.h"

namespace kote::sql {
namespace {

enum class Measure : uint8_t {
  kCosineSimilarity,
  kCosineDistance,
  kProduct,
  kL2,
  kL2Squared,
  kL1,
  kLinf,
};

Measure measure_named(std::string_view name) {
  constexpr std::array<std::string_view, 7> kNames{
      "cosine_similarity", "cosine_distance", "product", "l2", "l2_squared", "l1", "linf"};
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) fail("no measure of vectors is called ", name);
  return static_cast<Measure>(found - kNames.begin());
}

constexpr double kInfinity = std::numeric_limits<double>::infinity();

constexpr auto kAddProductAndSquare = [](auto& products, auto& squares, const auto& x,
                                         const auto& y) {
  products += x * y;
  squares += x * x;
};
constexpr auto kAddProduct = [](auto& sum, auto&, const auto& x, const auto& y) { sum += x * y; };
constexpr auto kAddSquaredGap = [](auto& sum, auto&, const auto& x, const auto& y) {
  sum += (x - y) * (x - y);
};
constexpr auto kAddGap = [](auto& sum, auto&, const auto& x, const auto& y) {
  sum += x < y ? y - x : x - y;
};

/// Whether a sum lost nothing to overflow or underflow, and two such can be multiplied.
bool is_moderate(double sum) { return std::abs(sum) > 1e-150 && std::abs(sum) < 1e150; }

/// Elements as doubles.
class Widened {
 public:
  template <class T>
  void assign(FloatArray<T> array) {
    elements_.resize(array.size());
    for (size_t i = 0; i < array.size(); ++i) elements_[i] = array[i];
  }
  void assign_zeros(size_t size) { elements_.assign(size, 0); }
  void subtract(const Widened& other) {
    for (size_t i = 0; i < size(); ++i) elements_[i] -= other.elements_[i];
  }

  size_t size() const { return elements_.size(); }
  const double* data() const { return elements_.data(); }

  double dot(const Widened& other) const {
    const FloatArray<double> array(
        std::string_view(reinterpret_cast<const char*>(data()), size() * sizeof(double)));
    return lane_sums(array, other.data(), array.bytes(), kAddProduct).first;
  }

  /// The greatest magnitude, or NaN if any element is.
  double largest() const {
    double most = 0;
    for (const double element : elements_) {
      if (std::isnan(element)) return element;
      most = std::max(most, std::abs(element));
    }
    return most;
  }

  /// Brings the largest element near 1, and returns the power of two that was taken out.
  int normalize() {
    const double most = largest();
    if (most == 0 || !std::isfinite(most)) return 0;
    const int exponent = std::ilogb(most);
    for (double& element : elements_) element = std::ldexp(element, -exponent);
    return exponent;
  }

 private:
  std::vector<double> elements_;
};

/// Measures vectors against one query.
class Measurer {
 public:
  explicit Measurer(Measure measure) : measure_(measure) {}

  size_t size() const { return query_.size(); }
  void set_origin(size_t size) { query_.assign_zeros(size); }
  void set_query(const StringRef& query, const SqlType& type) {
    visit_elements(type, [&]<class T>(T) { query_.assign(FloatArray<T>(query)); });
    if (!is_cosine()) return;
    query_squares_ = query_.dot(query_);
    if (is_moderate(query_squares_)) return;
    query_.normalize();
    query_squares_ = query_.dot(query_);
  }

  bool is_cosine() const {
    return measure_ == Measure::kCosineSimilarity || measure_ == Measure::kCosineDistance;
  }

  template <class T>
  double operator()(FloatArray<T> row, const char* ahead) {
    if (is_cosine()) {
      const auto [product, squares] = sums(row, ahead, kAddProductAndSquare);
      if (is_moderate(squares)) return cosine(product, squares);
      scratch_.assign(row);
      scratch_.normalize();
      return cosine(scratch_.dot(query_), scratch_.dot(scratch_));
    }
    if (measure_ == Measure::kProduct) {
      const double product = sums(row, ahead, kAddProduct).first;
      if (std::isfinite(product)) return product;
      scratch_.assign(row);
      return scaled_product();
    }
    if (measure_ == Measure::kL1) return sums(row, ahead, kAddGap).first;
    if (measure_ != Measure::kLinf) {
      const double squares = sums(row, ahead, kAddSquaredGap).first;
      if (measure_ == Measure::kL2Squared) return squares;
      if (is_moderate(squares)) return std::sqrt(squares);
    }
    scratch_.assign(row);
    scratch_.subtract(query_);
    if (measure_ == Measure::kLinf) return scratch_.largest();
    const int exponent = scratch_.normalize();
    return std::ldexp(std::sqrt(scratch_.dot(scratch_)), exponent);
  }

 private:
  template <class T, class Add>
  std::pair<double, double> sums(FloatArray<T> row, const char* ahead, Add /*add*/) const {
    return vectorized([](FloatArray<T> left, const double* right,
                         const char* next) { return lane_sums(left, right, next, Add{}); },
                      row, query_.data(), ahead);
  }

  /// A vector without a direction is infinitely far, so that it sorts after all others.
  double cosine(double product, double squares) const {
    const double ratio = product / std::sqrt(squares * query_squares_);
    const double similarity = std::isnan(ratio) ? -kInfinity : std::clamp(ratio, -1.0, 1.0);
    return measure_ == Measure::kCosineDistance ? 1 - similarity : similarity;
  }

  double scaled_product() {
    Widened query = query_;
    const int exponent = scratch_.normalize() + query.normalize();
    return std::ldexp(scratch_.dot(query), exponent);
  }

  Measure measure_;
  Widened query_;
  double query_squares_ = 0;
  Widened scratch_;
};

/// Far enough for memory to answer, however the rows are scattered.
size_t rows_to_prefetch(size_t row_bytes) {
  constexpr size_t kBytesAhead = 3072;
  return std::clamp<size_t>(kBytesAhead / std::max<size_t>(row_bytes, 1), 1, 32);
}

/// With one argument, its distance from the origin. Unless `is_strict` nothing fails: a wrong
/// length or a NULL element gives NULL.
template <class T>
Vector measure_rows(Arguments in, const Signature& types, size_t side, bool is_strict) {
  const auto* rows = in[side].data<StringRef>();
  const size_t size = in[side].size();
  const size_t other = in.size() - 1 - side;
  const bool is_norm = in.size() == 1;
  const bool has_one_query = !is_norm && in[other].is_constant();
  const auto query_of = [&](size_t row) -> const StringRef& {
    return in[other].data<StringRef>()[has_one_query ? 0 : row];
  };
  Measurer measurer(measure_named(types.options[0]));
  if (has_one_query) measurer.set_query(query_of(0), types.arguments[other]);

  const size_t lead = size == 0 ? 0 : rows_to_prefetch(rows[0].size());
  const auto measure = [&](size_t row) -> std::optional<double> {
    const FloatArray<T> array(rows[row]);
    if (is_norm) {
      if (measurer.size() != array.size()) measurer.set_origin(array.size());
    } else if (!has_one_query) {
      measurer.set_query(query_of(row), types.arguments[other]);
    }
    if (array.size() != measurer.size()) {
      if (!is_strict) return std::nullopt;
      fail<DataError>("The vectors have ", side == 0 ? array.size() : measurer.size(), " and ",
                      side == 0 ? measurer.size() : array.size(), " elements");
    }
    if (array.size() == 0 && measurer.is_cosine()) return std::nullopt;
    const StringRef& later = rows[std::min(row + lead, size - 1)];
    const double value = measurer(array, later.data());
    if (std::isfinite(value)) return value;
    auto fault = find_fault(rows[row], types.arguments[side], is_strict);
    if (!fault) fault = find_fault(query_of(row), types.arguments[other], is_strict);
    if (fault && is_strict) fail<DataError>("A vector has ", *fault);
    return fault ? std::nullopt : std::optional(value);
  };

  RowWriter writer(types.result.engine, in);
  if (types.result.engine.kind == Kind::kFloat32) {
    writer.fill([&](size_t row) { return std::optional<float>(measure(row)); });
  } else {
    writer.fill(measure);
  }
  return writer.finish();
}

template <bool is_strict>
Vector measure_vectors(Arguments in, const Signature& types) {
  const size_t side = in[0].is_constant() ? 1 : 0;
  return visit_elements(types.arguments[side],
                        [&]<class T>(T) { return measure_rows<T>(in, types, side, is_strict); });
}

/// What a cosine is shown as: an infinite one is that of opposite vectors.
Vector bound_cosine(Arguments in, const Signature& types) {
  if (types.result.engine.kind == Kind::kFloat32)
    return map_values(types.result.engine, in, [](float x) { return std::clamp(x, -1.F, 2.F); });
  return map_values(types.result.engine, in, [](double x) { return std::clamp(x, -1.0, 2.0); });
}

/// The same for a value that must sort by itself: opposite vectors stop one step short of the end.
Vector separate_cosine(Arguments in, const Signature& types) {
  constexpr double kStep = std::numeric_limits<double>::epsilon();
  return map_values(types.result.engine, in, [](double x) {
    const double step = std::isinf(x) ? 0 : kStep;
    return std::clamp(x, -1 + (step / 2), 2 - step);
  });
}

}  // namespace

void add_measures(ScalarTable& table) {
  table.add("vector_measure", kFails, measure_vectors<true>);
  table.add("try_vector_measure", kTotal, measure_vectors<false>);
  table.add("bound_cosine", kTotal, bound_cosine);
  table.add("separate_cosine", kTotal, separate_cosine);
}

}  // namespace kote::sql
