// The way from Python objects to columns: a function's answers, or the values of an object column.

#include <chrono>
#include <cmath>

#include "bindings.h"
#include "column/error.h"
#include "column/gather.h"
#include "column/hash.h"
#include "column/text_arena.h"

// This needs Python's main header first.
#include <datetime.h>

namespace kote::python {
namespace {

/// Numbers texts. It forgets some, which then get a second entry, so it stays in cache.
class TextEntries {
 public:
  /// Stands for a missing text.
  static constexpr uint32_t kMissing = 0;

  uint32_t code_of(const StringRef& text) {
    if (slots_.empty()) slots_.resize(size_t{1} << kSlotBits, kMissing);
    uint32_t& code = slots_[hash_of(text) >> (64 - kSlotBits)];
    if (code == kMissing || entries_[code] != text) {
      code = entries_.size();
      entries_.push_back(arena_.keep(text));
    }
    return code;
  }

  const StringRef& operator[](uint32_t code) const { return entries_[code]; }
  size_t size() const { return entries_.size(); }

  Dictionary dictionary(bool has_missing) const {
    Buffer mask = has_missing ? Buffer::zeroed(size()) : Buffer();
    if (has_missing) mask.as()[kMissing] = 1;
    return std::make_shared<Vector>(Vector::flat(
        kTextType, size(), Buffer::copy_of(entries_.data(), size() * sizeof(StringRef)),
        std::move(mask), arena_.owner()));
  }

 private:
  static constexpr int kSlotBits = 16;

  std::vector<uint32_t> slots_;
  std::vector<StringRef> entries_{StringRef(std::string_view())};
  TextArena arena_;
};

/// The first answer that is exactly a bool, an int64, a float or a `str` sets the kind, and those
/// of that kind are stored unboxed. Any other is kept as the object that it is. So is a NaN, since
/// people test for it with `is`.
class Answers {
 public:
  explicit Answers(size_t count) : count_(count) {}

  void set(size_t row, nb::object answer) {
    if (!kind_) choose_kind(answer.ptr());
    if (kind_ && store(row, answer.ptr())) return;
    const bool is_nan = PyFloat_CheckExact(answer.ptr()) && std::isnan(float_of(answer.ptr()));
    only_nans_ = only_nans_ && is_nan;
    only_missing_ = only_missing_ && (is_nan || answer.is_none());
    if (others_.empty()) others_.resize(count_);
    others_[row] = std::move(answer);
  }

  nb::object take_numbers() {
    const bool fits = others_.empty() || (kind_ == Kind::kFloat64 && only_nans_);
    if (!kind_ || kind_ == Kind::kString || !fits) return nb::none();
    for (size_t row = 0; row < others_.size(); ++row) {
      if (others_[row]) values_.as<double>()[row] = float_of(others_[row].ptr());
    }
    return to_numpy(values_, count_, {*kind_});
  }

  nb::object take_texts() {
    if (kind_ != Kind::kString || !only_missing_) return nb::none();
    Vector texts = Vector::encoded(texts_.dictionary(!others_.empty()), count_, values_);
    if (texts_.size() > count_ / 2) texts = flatten(texts);
    return nb::cast(ArrayHandle::of(std::move(texts), "answers"));
  }

  nb::list objects() const {
    nb::list all;
    for (size_t row = 0; row < count_; ++row)
      all.append(!others_.empty() && others_[row] ? others_[row] : boxed(row));
    return all;
  }

 private:
  static double float_of(PyObject* answer) { return PyFloat_AS_DOUBLE(answer); }

  size_t width() const { return kind_ == Kind::kString ? sizeof(uint32_t) : Type{*kind_}.width(); }

  void choose_kind(PyObject* answer) {
    if (PyBool_Check(answer)) kind_ = Kind::kBool;
    if (PyLong_CheckExact(answer)) kind_ = Kind::kInt64;
    if (PyFloat_CheckExact(answer) && !std::isnan(float_of(answer))) kind_ = Kind::kFloat64;
    if (PyUnicode_CheckExact(answer) && count_ < UINT32_MAX) kind_ = Kind::kString;
    if (!kind_) return;
    values_ = Buffer::zeroed(count_ * width());
    values_.leave_budget();
  }

  bool store(size_t row, PyObject* answer) {
    if (kind_ == Kind::kBool && PyBool_Check(answer)) {
      values_.as()[row] = static_cast<uint8_t>(answer == Py_True);
      return true;
    }
    if (kind_ == Kind::kInt64 && PyLong_CheckExact(answer)) {
      int overflow = 0;
      values_.as<int64_t>()[row] = PyLong_AsLongLongAndOverflow(answer, &overflow);
      return overflow == 0;
    }
    if (kind_ == Kind::kFloat64 && PyFloat_CheckExact(answer)) {
      values_.as<double>()[row] = float_of(answer);
      return !std::isnan(float_of(answer));
    }
    return kind_ == Kind::kString && PyUnicode_CheckExact(answer) && store_text(row, answer);
  }

  bool store_text(size_t row, PyObject* answer) {
    Py_ssize_t size = 0;
    const char* text = PyUnicode_AsUTF8AndSize(answer, &size);
    // A lone surrogate has no UTF-8. What becomes of it is for pandas to say.
    if (text == nullptr) PyErr_Clear();
    if (text == nullptr || size > INT32_MAX) return false;
    values_.as<uint32_t>()[row] = texts_.code_of(StringRef({text, static_cast<size_t>(size)}));
    return true;
  }

  nb::object boxed(size_t row) const {
    if (kind_ == Kind::kBool) return nb::bool_(values_.as()[row] != 0);
    if (kind_ == Kind::kInt64) return nb::int_(values_.as<int64_t>()[row]);
    if (kind_ == Kind::kFloat64) return nb::float_(values_.as<double>()[row]);
    const StringRef& text = texts_[values_.as<uint32_t>()[row]];
    return nb::str(text.data(), text.size());
  }

  size_t count_;
  std::optional<Kind> kind_;
  Buffer values_;
  TextEntries texts_;
  /// Empty, or with a place for each row.
  std::vector<nb::object> others_;
  bool only_nans_ = true;
  bool only_missing_ = true;
};

nb::object call_with(nb::handle function, nb::handle argument) {
  PyObject* answer = PyObject_CallOneArg(function.ptr(), argument.ptr());
  if (answer == nullptr) throw nb::python_error();
  return nb::steal(answer);
}

Answers call_on_each(nb::handle function, const nb::iterable& items, size_t count,
                     const nb::type_object& special, nb::handle convert) {
  Answers answers(count);
  auto* special_type = reinterpret_cast<PyTypeObject*>(special.ptr());
  size_t row = 0;
  for (const nb::handle item : items) {
    if (row == count) fail("there are more than ", count, " items");
    nb::object answer = call_with(function, item);
    if (PyObject_TypeCheck(answer.ptr(), special_type)) answer = call_with(convert, answer);
    answers.set(row++, std::move(answer));
  }
  if (row != count) fail("there are fewer than ", count, " items");
  return answers;
}

nb::object unbox_texts(const nb::iterable& items, size_t count) {
  // pandas tells this NaN from others by its identity.
  const nb::object nan = nb::module_::import_("numpy").attr("nan");
  Answers answers(count);
  size_t row = 0;
  for (const nb::handle item : items) {
    if (row == count || !(item.is(nan) || PyUnicode_CheckExact(item.ptr()))) return nb::none();
    answers.set(row++, nb::borrow(item));
  }
  return row == count ? answers.take_texts() : nb::none();
}

nb::object unbox_dates(const nb::iterable& items, size_t count, nb::handle missing) {
  using namespace std::chrono;
  if (PyDateTimeAPI == nullptr) PyDateTime_IMPORT;
  if (PyDateTimeAPI == nullptr) throw nb::python_error();
  Type type{Kind::kTimestamp, Missing::kSentinel};
  type.unit = TimeUnit::kSecond;
  Vector midnights;
  size_t row = 0;
  bool has_dates = false;
  for (const nb::handle item : items) {
    const bool is_date = PyDate_CheckExact(item.ptr());
    if (row == count || !(is_date || item.is(missing))) return nb::none();
    if (row == 0) midnights = Vector::allocate(type, count);
    int64_t& ticks = midnights.data<int64_t>()[row++] = kNaT;
    if (!is_date) continue;
    const sys_days day = year(PyDateTime_GET_YEAR(item.ptr())) / PyDateTime_GET_MONTH(item.ptr()) /
                         PyDateTime_GET_DAY(item.ptr());
    ticks = seconds(day.time_since_epoch()).count();
    has_dates = true;
  }
  if (row != count || !has_dates) return nb::none();
  return nb::cast(ArrayHandle::of(std::move(midnights), "dates"));
}

}  // namespace

void bind_answers(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Answers>(module, "Answers")
      .def("take_numbers", &Answers::take_numbers)
      .def("take_texts", &Answers::take_texts)
      .def("objects", &Answers::objects);
  module.def("call_on_each", &call_on_each, "function"_a, "items"_a, "count"_a, "special"_a,
             "convert"_a);
  module.def("unbox_texts", &unbox_texts, "items"_a, "count"_a);
  module.def("unbox_dates", &unbox_dates, "items"_a, "count"_a, "missing"_a);
}

}  // namespace kote::python
