// The frame of every program: options, arguments, help, the error line and the exit status.
//
//   Program program("Average the parameters of several models.", "nnet-average 1.raw 2.raw 3.raw");
//   auto& binary = program.Option("binary", true, "Write in binary form");
//   auto& inputs = program.Arguments("model-in");
//   auto& output = program.Argument("model-out");
//   return program.Run(argc, argv, [&] { ... });
#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.h"
#include "base/options.h"

namespace jebena {

class Program {
 public:
  // The first line of `purpose` stands alone as a summary. `example` is a command that works.
  // `notes` are paragraphs of finer points, which end the help and the program's entry in the
  // manual.
  Program(std::string purpose, std::string example, std::string_view notes = "");

  // For structs of options that bind themselves.
  [[nodiscard]] Options& options() { return options_; }

  // These return variables that get their values when Run() parses the command line.
  template <class T>
  const T& Option(std::string name, T default_value, std::string help) {
    auto variable = std::make_shared<T>(std::move(default_value));
    options_.Bind(std::move(name), *variable, std::move(help));
    variables_.push_back(variable);
    return *variable;
  }
  const std::string& Option(std::string name, const char* default_value, std::string help) {
    return Option<std::string>(std::move(name), default_value, std::move(help));
  }

  // In the order of the command line. A program has some optional ones, or one repeated.
  const std::string& Argument(std::string name);
  const std::optional<std::string>& OptionalArgument(std::string name);
  const std::vector<std::string>& Arguments(std::string name);  // One or more.

  // Parses the command line, calls `body`, and returns the exit status.
  int Run(int argc, const char* const* argv, const std::function<void()>& body);

 private:
  struct Positional {
    std::string name;
    std::variant<std::string, std::optional<std::string>, std::vector<std::string>> value;
  };

  template <class T>
  const T& AddPositional(std::string name);
  void ApplySettings(const std::vector<OptionSetting>& settings);
  void ApplyConfigFile(const std::string& name);
  // False if there are too few or too many.
  bool AssignArguments(const std::vector<std::string>& words);
  [[nodiscard]] std::string Usage() const;
  [[nodiscard]] std::string Help() const;
  int ParseAndRun(const std::vector<std::string>& words, const std::function<void()>& body);

  std::string name_;
  std::string purpose_;
  std::string example_;
  std::string notes_;
  Options options_;
  std::vector<std::shared_ptr<void>> variables_;
  std::list<Positional> positionals_;

  struct {
    bool help = false;
    bool print_args = true;
    bool allow_commands = true;
    int verbose = 0;
    std::string config;
  } common_;
};

}  // namespace jebena
