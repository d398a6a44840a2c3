// SQL's functions of one row. The face resolves overloads and casts arguments; a function here is
// then prepared for exactly those types.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "expr/sql/rows.h"
#include "expr/sql/sql_type.h"

namespace kote::sql {

struct Signature {
  std::vector<SqlType> arguments;
  SqlType result;
  /// Constants that the function is prepared from.
  std::vector<std::string> options;
};

/// Throws std::invalid_argument for a bad option.
FunctionPtr prepare_scalar(const std::string& name, Signature signature);

struct Traits {
  bool can_fail = false;
  bool reads_masks = false;
};
inline constexpr Traits kTotal{};
inline constexpr Traits kFails{.can_fail = true};
inline constexpr Traits kSeesNulls{.reads_masks = true};
inline constexpr Traits kFailsAndSeesNulls{.can_fail = true, .reads_masks = true};

class ScalarTable {
 public:
  using Kernel = Vector (*)(Arguments, const Signature&);
  using PreparedKernel = std::function<Vector(Arguments, const Signature&)>;
  using Preparer = PreparedKernel (*)(const Signature&);

  void add(const char* name, Traits traits, Kernel kernel);
  void add_prepared(const char* name, Traits traits, Preparer preparer);
  /// `Op` is a lambda without captures, as `map_values` takes.
  template <class Op>
  void add_rows(const char* name, Traits traits, Op /*op*/) {
    add(name, traits, [](Arguments in, const Signature& signature) {
      return map_values(signature.result.engine, in, Op{});
    });
  }

  FunctionPtr prepare(const std::string& name, Signature signature) const;

 private:
  struct Entry {
    Traits traits;
    Kernel kernel;
    Preparer preparer;
  };
  std::map<std::string, Entry> entries_;
};

void add_casts(ScalarTable& table);
void add_arithmetic(ScalarTable& table);
void add_comparisons(ScalarTable& table);
void add_maths(ScalarTable& table);
void add_strings(ScalarTable& table);
void add_wildcards(ScalarTable& table);
void add_regexes(ScalarTable& table);
void add_encodings(ScalarTable& table);
void add_digests(ScalarTable& table);
void add_similarities(ScalarTable& table);
void add_formats(ScalarTable& table);
void add_date_arithmetic(ScalarTable& table);
void add_lists(ScalarTable& table);
void add_list_reductions(ScalarTable& table);
void add_float_arrays(ScalarTable& table);
void add_measures(ScalarTable& table);

}  // namespace kote::sql
