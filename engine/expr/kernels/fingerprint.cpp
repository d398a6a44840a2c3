#include "column/hash.h"
#include "column/value_index.h"
#include "expr/kernels/families.h"

namespace kote {
namespace {

Vector fingerprints(const Vector& values) {
  const size_t size = values.size();
  Vector result = Vector::allocate(kInt64Type, size);
  auto* out = result.data<uint64_t>();
  if (values.type().is_string()) {
    const auto* texts = values.data<StringRef>();
    for (size_t row = 0; row < size; ++row) out[row] = hash_of(texts[row]);
  } else {
    const Buffer buffer = key_words(values);
    const auto* words = buffer.as<uint64_t>();
    for (size_t row = 0; row < size; ++row) out[row] = hash_of(words[row]);
  }
  if (const uint8_t* mask = values.mask()) {
    for (size_t row = 0; row < size; ++row) out[row] = mask[row] != 0 ? kHashFactor : out[row];
  }
  return result;
}

}  // namespace

void register_fingerprint(FunctionRegistry& registry) {
  registry.add({
      .name = "fingerprint",
      .result_type =
          [](ArgumentTypes types) {
            const bool fits = types.size() == 1 && types[0].kind != Kind::kFloat16;
            return fits ? std::optional(kInt64Type) : std::nullopt;
          },
      .kernel = [](Arguments in, const Type&) { return fingerprints(in[0]); },
      .reads_masks = true,
  });
}

}  // namespace kote
