// The one bridge to Arrow's compute kernels, which bring RE2 and the Unicode tables.
#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/compute/api_scalar.h>
#include <arrow/compute/exec.h>
#include <arrow/compute/function_options.h>
#include <arrow/compute/initialize.h>
#include <arrow/util/bit_util.h>

#include <stdexcept>

#include "column/concat.h"
#include "column/cpu.h"
#include "column/missing.h"
#include "column/selection.h"
#include "column/stopping.h"
#include "expr/text/arrow_options.h"
#include "expr/text/functions.h"
#include "expr/text/unary.h"

namespace kote::text {
namespace {

using ArrowData = std::shared_ptr<arrow::ArrayData>;

/// A vector's strings, one after another. Masked ones are empty, so the array has no nulls.
class PackedStrings {
 public:
  explicit PackedStrings(const Vector& input)
      : size_(input.size()), offsets_(Buffer::of<int64_t>(size_ + 1)) {
    const std::span strings = strings_of(input);
    const uint8_t* mask = input.mask();
    auto* offsets = offsets_.as<size_t>();
    for (size_t row = 0; row < size_; ++row) {
      offsets[row] = bytes_;
      bytes_ += mask != nullptr && mask[row] != 0 ? 0 : strings[row].size();
    }
    offsets[size_] = bytes_;
    text_ = Buffer::allocate(bytes_);
    for (size_t row = 0; row < size_; ++row) {
      char* out = text_.as<char>() + offsets[row];
      if (strings[row].is_inline()) {
        // A copy of a fixed size needs no call. It may run into the buffer's padding.
        std::memcpy(out, strings[row].data(), StringRef::kInline);
      } else {
        std::memcpy(out, strings[row].data(), offsets[row + 1] - offsets[row]);
      }
    }
  }

  bool is_ascii() const {
    return vectorized(
        [](const uint8_t* bytes, size_t count) {
          uint8_t seen = 0;
          for (size_t i = 0; i < count; ++i) seen |= bytes[i];
          return seen < 0x80;
        },
        text_.as(), bytes_);
  }

  /// Good while this object lives.
  ArrowData view() const {
    return arrow::ArrayData::Make(arrow::large_utf8(), static_cast<int64_t>(size_),
                                  {nullptr, arrow::Buffer::Wrap(offsets_.as<int64_t>(), size_ + 1),
                                   arrow::Buffer::Wrap(text_.as(), bytes_)},
                                  0);
  }

 private:
  size_t size_;
  size_t bytes_ = 0;
  Buffer offsets_;
  Buffer text_;
};

template <class Error, class T>
T value_or_fail(arrow::Result<T> result) {
  if (result.status().IsOutOfMemory() || result.status().IsCapacityError()) {
    fail<OutOfMemory>(result.status().message());
  }
  if (!result.ok()) fail<Error>(result.status().message());
  return std::move(result).ValueUnsafe();
}

class PreparedKernel {
 public:
  explicit PreparedKernel(const ArrowKernel& kernel) : name_(kernel.name) {
    static const arrow::Status initialized = arrow::compute::Initialize();
    if (!initialized.ok()) fail(initialized.message());
    if (!kernel.options_type.empty()) {
      options_ = value_or_fail<PlanError>(arrow::compute::FunctionOptions::Deserialize(
          kernel.options_type, arrow::Buffer(kernel.options)));
    }
    const Vector one_string = Vector::flat(kTextType, 1, Buffer::zeroed(sizeof(StringRef)));
    result_ = run<std::invalid_argument>(PackedStrings(one_string))->type->id();
  }

  arrow::Type::type result() const { return result_; }

  template <class Error>
  ArrowData run(const PackedStrings& input) const {
    return value_or_fail<Error>(
               arrow::compute::CallFunction(name_, {arrow::Datum(input.view())}, options_.get()))
        .array();
  }

 private:
  std::string name_;
  std::shared_ptr<const arrow::compute::FunctionOptions> options_;
  arrow::Type::type result_;
};

Vector import_booleans(const arrow::ArrayData& data) {
  Vector result = Vector::allocate(kBoolType, data.length);
  const uint8_t* bits = data.buffers[1]->data();
  for (int64_t row = 0; row < data.length; ++row) {
    result.data<uint8_t>()[row] = arrow::bit_util::GetBit(bits, data.offset + row) ? 1 : 0;
  }
  return result;
}

/// The text is copied, so that it counts against the budget and Arrow's spare room is freed.
Vector import_strings(const arrow::ArrayData& data) {
  const auto* offsets = data.GetValues<int64_t>(1);
  const Buffer text = Buffer::copy_of(data.GetValues<char>(2, 0), offsets[data.length]);
  const Buffer strings = Buffer::of<StringRef>(data.length);
  for (int64_t row = 0; row < data.length; ++row) {
    const size_t size = offsets[row + 1] - offsets[row];
    check_string_size(size);
    strings.as<StringRef>()[row] = StringRef::from_padded(text.as<char>() + offsets[row], size);
  }
  return Vector::flat(kTextType, data.length, strings, {}, text.owner());
}

/// `matches` is a struct whose first field is a pair: an offset and a size, in bytes.
Vector import_spans(const arrow::ArrayData& matches, const Vector& input) {
  const arrow::ArrayData& group = *matches.child_data[0];
  const auto* spans = group.child_data[0]->GetValues<int64_t>(1);
  const Buffer mask = Buffer::allocate(input.size());
  int64_t row = -1;
  const Vector parts = map_strings<StringRef>(kTextType, input, [&](const StringRef& string) {
    ++row;
    const bool is_found = matches.IsValid(row) && group.IsValid(row);
    mask.as()[row] = is_found ? 0 : 1;
    return StringRef(is_found ? string.view().substr(spans[2 * row], spans[(2 * row) + 1]) : "");
  });
  return parts.with_mask(mask);
}

Vector import_result(const arrow::ArrayData& data, const Vector& input) {
  switch (data.type->id()) {
    case arrow::Type::BOOL: return import_booleans(data);
    case arrow::Type::LARGE_STRING: return import_strings(data);
    case arrow::Type::STRUCT: return import_spans(data, input);
    default:
      return Vector::flat(
          kInt64Type, input.size(),
          Buffer::copy_of(data.GetValues<int64_t>(1), input.size() * sizeof(int64_t)));
  }
}

Type type_of_result(const std::string& kernel, arrow::Type::type id) {
  if (id == arrow::Type::BOOL) return kBoolType;
  if (id == arrow::Type::INT64) return kInt64Type;
  if (id == arrow::Type::LARGE_STRING || kernel == "extract_regex_span") return kTextType;
  fail("Arrow's ", kernel, " gives a type that the engine lacks");
}

/// Arrow's kernels cannot be stopped, so much text goes to them a piece at a time.
Vector apply_in_pieces(const Vector& input, const Type& type, const auto& apply) {
  constexpr size_t kPieceBytes = size_t{1} << 20;
  const std::span strings = strings_of(input);
  std::vector<Vector> pieces;
  for (size_t begin = 0, end = 0; end < strings.size(); begin = end) {
    for (size_t bytes = 0; end < strings.size() && bytes < kPieceBytes; ++end)
      bytes += sizeof(StringRef) + strings[end].size();
    if (end - begin == strings.size()) break;
    check_current_run();
    pieces.push_back(apply(input.slice(begin, end - begin)));
  }
  return pieces.empty() ? apply(input) : concat(type, std::move(pieces));
}

ArrowKernel with_options(std::string name, const arrow::compute::FunctionOptions& options) {
  return {std::move(name), options.type_name(),
          value_or_fail<PlanError>(options.Serialize())->ToString()};
}

}  // namespace

ArrowKernel regex_search(const std::string& pattern) {
  return with_options("match_substring_regex", arrow::compute::MatchSubstringOptions(pattern));
}

ArrowKernel regex_span(const std::string& pattern) {
  return with_options("extract_regex_span", arrow::compute::ExtractRegexSpanOptions(pattern));
}

ArrowKernel regex_replacement(const std::string& pattern, const std::string& replacement,
                              int64_t limit) {
  return with_options("replace_substring_regex",
                      arrow::compute::ReplaceSubstringOptions(pattern, replacement, limit));
}

ArrowKernel normalization(bool composes) {
  using Options = arrow::compute::Utf8NormalizeOptions;
  return with_options("utf8_normalize", Options(composes ? Options::NFC : Options::NFD));
}

FunctionPtr arrow_function(std::string name, const ArrowKernel& kernel,
                           const std::optional<ArrowKernel>& on_ascii) {
  const PreparedKernel general(kernel);
  const std::optional<PreparedKernel> ascii(on_ascii);
  const Type type = type_of_result(kernel.name, general.result());
  if (ascii && ascii->result() != general.result()) fail(name, " has kernels of two types");
  const auto run = [general, ascii, type](const Vector& input) {
    if (input.size() == 0) return Vector::allocate(type, 0);
    const PackedStrings packed(input);
    const PreparedKernel& chosen = ascii && packed.is_ascii() ? *ascii : general;
    // With its options accepted, a kernel fails only on bytes that are not UTF-8.
    return import_result(*chosen.run<SourceError>(packed), input);
  };
  // A call of RE2 is costly even on the empty text that stands for a masked row.
  const auto run_on_present = [run, type](const Vector& input) {
    if (type != kBoolType || input.mask() == nullptr) return run(input);
    const Selection present = Selection::of_present(input);
    const Vector answers = run(present.apply(input.with_mask({})));
    Vector spread = Vector::allocate(type, input.size());
    const uint8_t fill = 0;
    present.spread(answers.data<uint8_t>(), 1, &fill, spread.data<uint8_t>());
    return spread;
  };
  const bool is_partial = general.result() == arrow::Type::STRUCT;
  return unary(
      std::move(name), type,
      [run_on_present, type](const Vector& input) {
        return apply_in_pieces(input, type, run_on_present);
      },
      is_partial ? Answers::kSometimes : Answers::kAlways);
}

}  // namespace kote::text
