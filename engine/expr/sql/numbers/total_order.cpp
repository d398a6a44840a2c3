// Where SQL's comparisons are not the engine's: NaN equals itself and is the greatest float, NULL
// may equal NULL, and some packed values are equal though their bytes differ.
#include "column/gather.h"
#include "column/hash.h"
#include "column/missing.h"
#include "expr/kernels/families.h"
#include "expr/kernels/map.h"
#include "expr/sql/packed_nested.h"
#include "expr/sql/scalar.h"

namespace kote::sql {
namespace {

template <class Op>
Vector compare_floats(Arguments in, Op op) {
  if (in[0].type().kind == Kind::kFloat32) {
    return map_binary<uint8_t, float>(kBoolType, in[0], in[1], op);
  }
  return map_binary<uint8_t, double>(kBoolType, in[0], in[1], op);
}

Vector totally_equal(Arguments in, const Type& /*result*/) {
  if (in[0].type().is_float()) {
    return compare_floats(in, [](auto a, auto b) { return (a == b) | ((a != a) & (b != b)); });
  }
  static const Function* equal = FunctionRegistry::builtin().find("eq").get();
  return equal->kernel(in, kBoolType);
}

Vector are_same(Arguments in, const Type& result) {
  Vector equal = totally_equal(in, result);
  if (in[0].mask() == nullptr && in[1].mask() == nullptr) return equal;
  return map_rows<uint8_t>(
      kBoolType, equal.size(),
      [](uint8_t same, uint8_t a_is_null, uint8_t b_is_null) {
        return (a_is_null & b_is_null) | (same & ~(a_is_null | b_is_null));
      },
      Operand<uint8_t>(equal), Operand<uint8_t>(mask_of(in[0])), Operand<uint8_t>(mask_of(in[1])));
}

/// Of the same engine type, and equal just for equal values. `values` is flat.
Vector keys_of(const Vector& values, const SqlType& type) {
  if (type.family == Family::kInterval) {
    return map_values(kBytesType, values, [](Interval interval) { return interval.length(); });
  }
  if (type.engine.kind == Kind::kFloat32) {
    return map_values(type.engine, values, [](float value) { return value + 0.0F; });
  }
  if (type.engine.kind == Kind::kFloat64) {
    return map_values(type.engine, values, [](double value) { return value + 0.0; });
  }
  if (type.is_list()) {
    const auto [offsets, elements] = unpack_lists(values, type);
    return pack_lists({offsets.as<int64_t>(), values.size() + 1},
                      keys_of(elements, type.children[0]), {Family::kList}, values.mask_buffer());
  }
  if (type.family != Family::kStruct) return values;
  std::vector<Vector> fields = unpack_structs(values, type);
  for (size_t i = 0; i < fields.size(); ++i) fields[i] = keys_of(fields[i], type.children[i]);
  return pack_structs(fields, values.mask_buffer());
}

Vector hash_rows(Arguments in, const Signature& types) {
  const size_t size = in[0].size();
  const Buffer hashes = Buffer::zeroed(size * sizeof(uint64_t));
  for (const Vector& argument : in) {
    const Vector values = flatten(argument);
    visit_type(values.type(), [&]<class T>(T) {
      for (size_t row = 0; row < size; ++row) {
        uint64_t word = kHashFactor;
        if (values.mask() == nullptr || values.mask()[row] == 0) {
          if constexpr (std::is_same_v<T, StringRef>) {
            word = hash_of(values.data<T>()[row]);
          } else {
            word = key_word(values.data<T>()[row]);
          }
        }
        uint64_t& hash = hashes.as<uint64_t>()[row];
        hash = fold_multiply(hash_of(word) + hash, kHashFactor);
      }
    });
  }
  return Vector::flat(types.result.engine, size, hashes);
}

}  // namespace

void register_total_equality(FunctionRegistry& registry) {
  const auto result_type = [](ArgumentTypes types) {
    const bool fits = types.size() == 2 && types[0] == types[1] && !types[0].has_sentinel() &&
                      types[0].kind != Kind::kFloat16;
    return fits ? std::optional(kBoolType) : std::nullopt;
  };
  registry.add({.name = "total_eq", .result_type = result_type, .kernel = totally_equal});
  registry.add(
      {.name = "is_same", .result_type = result_type, .kernel = are_same, .reads_masks = true});
}

void add_comparisons(ScalarTable& table) {
  table.add("total_lt", kTotal, [](Arguments in, const Signature&) {
    return compare_floats(in, [](auto a, auto b) { return !(a >= b) & (a == a); });
  });

  table.add("sort_key", kTotal, [](Arguments in, const Signature& types) {
    return keys_of(in[0], types.arguments[0]);
  });
  table.add("hash", kSeesNulls, hash_rows);
}

}  // namespace kote::sql
