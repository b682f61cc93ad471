// Named options, `--name=value`, each bound to a variable whose first value is its default.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace jebena {

// One `--name=value`. In names, case is ignored and `_` equals `-`.
struct OptionSetting {
  static OptionSetting Parse(std::string_view text);

  std::string name;
  std::optional<std::string> value;
};

class Options {
 public:
  // An optional string may be named without a value, which makes it empty.
  using Variable = std::variant<bool*, int*, float*, double*, std::string*, std::optional<int>*,
                                std::optional<std::string>*>;

  // `variable` must outlive this object.
  template <class T>
  void Bind(std::string name, T& variable, std::string help) {
    Add(std::move(name), Variable{&variable}, std::move(help));
  }

  // Accepts an option that only tunes Kaldi's internals. It is left out of the help.
  void Ignore(std::string name);

  void Set(const OptionSetting& setting);

  // One entry per option, in the order of binding, with its default.
  [[nodiscard]] std::string Help() const;

 private:
  struct Entry {
    std::string name;
    std::optional<Variable> variable;
    std::string default_text;
    std::string help;
  };

  void Add(std::string name, Variable variable, std::string help);

  std::vector<Entry> entries_;
};

}  // namespace jebena
