#include "expr/sql/scalar.h"

#include <algorithm>

namespace kote::sql {

void ScalarTable::add(const char* name, Traits traits, Kernel kernel) {
  entries_[name] = {traits, kernel, nullptr};
}

void ScalarTable::add_prepared(const char* name, Traits traits, Preparer preparer) {
  entries_[name] = {traits, nullptr, preparer};
}

FunctionPtr ScalarTable::prepare(const std::string& name, Signature signature) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) fail("no SQL kernel is called ", name);
  const auto& [traits, plain, preparer] = found->second;
  std::string listed;
  for (const std::string& option : signature.options) {
    listed += (listed.empty() ? "[" : ", ") + option;
  }
  const auto shared = std::make_shared<const Signature>(std::move(signature));
  const PreparedKernel kernel = plain != nullptr ? plain : preparer(*shared);
  return std::make_shared<const Function>(Function{
      .name = listed.empty() ? name : name + listed + ']',
      .result_type =
          [shared](ArgumentTypes types) {
            const bool fits =
                std::ranges::equal(types, shared->arguments, {}, {}, &SqlType::engine);
            return fits ? std::optional(shared->result.engine) : std::nullopt;
          },
      .kernel = [shared, kernel](Arguments in, const Type&) { return kernel(in, *shared); },
      .reads_masks = traits.reads_masks,
      .can_fail = traits.can_fail,
  });
}

FunctionPtr prepare_scalar(const std::string& name, Signature signature) {
  static const ScalarTable* table = [] {
    auto* all = new ScalarTable;
    for (const auto add_family :
         {add_casts, add_arithmetic, add_comparisons, add_maths, add_strings, add_wildcards,
          add_regexes, add_encodings, add_digests, add_similarities, add_formats,
          add_date_arithmetic, add_lists, add_list_reductions, add_float_arrays, add_measures}) {
      add_family(*all);
    }
    return all;
  }();
  return table->prepare(name, std::move(signature));
}

}  // namespace kote::sql
