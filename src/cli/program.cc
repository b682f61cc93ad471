#include "cli/program.h"

#include <fcntl.h>

#include <csignal>
#include <cstdio>
#include <new>

#include "base/integers.h"
#include "base/log.h"
#include "base/status-line.h"
#include "base/text.h"
#include "io/file-name.h"
#include "io/lines.h"
#include "io/output.h"
#include "io/temporary-file.h"

namespace jebena {
namespace {

constexpr int kUsageStatus = 1;
constexpr int kNothingDoneStatus = 1;
constexpr int kErrorStatus = 255;

void PrepareProcess() {
  // A closed standard stream would hand its number to the next file that we open. Its place is
  // taken by one that fails in the same way.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
  // Failed writes become errors, so that they are reported and unfinished files are removed.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  TemporaryFile::RemoveAllOnSignals();
}

std::string Echo(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += ShellQuote(word) + ' ';
  return line;
}

}  // namespace

Program::Program(std::string purpose, std::string example, std::string_view notes)
    : purpose_(std::move(purpose)), example_(std::move(example)), notes_(Trim(notes)) {}

template <class T>
const T& Program::AddPositional(std::string name) {
  return std::get<T>(positionals_.emplace_back(Positional{std::move(name), T()}).value);
}

const std::string& Program::Argument(std::string name) {
  return AddPositional<std::string>(std::move(name));
}

const std::optional<std::string>& Program::OptionalArgument(std::string name) {
  name = fmt::format("[{}]", name);
  return AddPositional<std::optional<std::string>>(std::move(name));
}

const std::vector<std::string>& Program::Arguments(std::string name) {
  return AddPositional<std::vector<std::string>>(std::move(name) + "...");
}

// Config files come first wherever they stand, so that the command line wins.
void Program::ApplySettings(const std::vector<OptionSetting>& settings) {
  common_.allow_commands = CommandsFromFilesAllowed();
  for (const OptionSetting& setting : settings) {
    if (setting.name == "allow-commands") options_.Set(setting);
  }
  SetCommandsFromFilesAllowed(common_.allow_commands);
  for (const OptionSetting& setting : settings) {
    if (setting.name == "config" && !setting.value.value_or("").empty()) {
      ApplyConfigFile(*setting.value);
    }
  }
  for (const OptionSetting& setting : settings) options_.Set(setting);
}

void Program::ApplyConfigFile(const std::string& name) {
  std::vector<std::pair<std::string, std::string>> lines;  // Place and value.
  LineReader file(name);
  while (const std::optional<std::string> line = file.Next()) {
    if (WithoutComment(*line).empty()) continue;
    WithContext(file.Place(), [&] {
      const OptionSetting setting = OptionSetting::Parse(WithoutComment(*line));
      options_.Set(setting);
      lines.emplace_back(file.Place(), setting.value.value_or(""));
    });
    // A file can switch safe mode on, and never off.
    if (!common_.allow_commands) SetCommandsFromFilesAllowed(false);
  }
  for (const auto& line : lines) WithContext(line.first, [&] { CheckNameFromFile(line.second); });
}

bool Program::AssignArguments(const std::vector<std::string>& words) {
  // The words beyond those that are required. Optional arguments take them from the left.
  int spare = Size(words);
  for (const Positional& positional : positionals_) {
    if (!std::holds_alternative<std::optional<std::string>>(positional.value)) --spare;
  }
  auto word = words.begin();
  for (Positional& positional : positionals_) {
    if (auto* required = std::get_if<std::string>(&positional.value)) {
      if (word == words.end()) return false;
      *required = *word++;
    } else if (auto* repeated = std::get_if<std::vector<std::string>>(&positional.value)) {
      while (Size(*repeated) <= spare) repeated->push_back(*word++);
      if (repeated->empty()) return false;
    } else if (spare-- > 0) {
      std::get<std::optional<std::string>>(positional.value) = *word++;
    }
  }
  return word == words.end();
}

std::string Program::Usage() const {
  std::string usage = name_ + " [options]";
  for (const Positional& positional : positionals_) usage += ' ' + positional.name;
  return usage;
}

std::string Program::Help() const {
  const std::string notes = notes_.empty() ? "" : fmt::format("\nNotes:\n{}\n", notes_);
  return fmt::format("{}\n\nUsage:\n  {}\n\nExample:\n  {}\n\nOptions:\n{}{}", purpose_, Usage(),
                     example_, options_.Help(), notes);
}

int Program::ParseAndRun(const std::vector<std::string>& words, const std::function<void()>& body) {
  std::vector<OptionSetting> settings;
  auto word = words.begin() + 1;
  for (; word != words.end() && word->starts_with("--") && *word != "--"; ++word) {
    settings.push_back(OptionSetting::Parse(*word));
  }
  const bool options_ended = word != words.end() && *word == "--";
  const std::vector<std::string> arguments(options_ended ? word + 1 : word, words.end());
  ApplySettings(settings);
  ConfigureLog(name_, common_.verbose);

  if (common_.help || (words.size() == 1 && !positionals_.empty())) {
    std::fputs(Help().c_str(), stderr);
    return common_.help ? 0 : kUsageStatus;
  }
  if (common_.print_args) PrintLine(Echo(words));
  for (const std::string& argument : arguments) {
    if (options_ended || !argument.starts_with("--")) continue;
    PrintLine(fmt::format("{}: error: options come before the arguments; move {}", name_,
                          Quote(argument)));
    return kUsageStatus;
  }
  if (!AssignArguments(arguments)) {
    PrintLine(fmt::format("{}: error: wrong number of arguments ({}); usage: {}", name_,
                          arguments.size(), Usage()));
    return kUsageStatus;
  }
  body();
  ReleaseStatusLine();
  return 0;
}

int Program::Run(int argc, const char* const* argv, const std::function<void()>& body) {
  name_ = BaseName(argv[0]);
  PrepareProcess();
  options_.Bind("config", common_.config, "File of options, one --name=value per line");
  options_.Bind("allow-commands", common_.allow_commands,
                "Run the commands that scp and config files name");
  options_.Bind("print-args", common_.print_args, "Echo the command line");
  options_.Bind("verbose", common_.verbose, "Higher levels log more");
  options_.Bind("help", common_.help, "Print this text");

  const auto report = [&](std::string_view cause) {
    PrintLine(fmt::format("{}: error: {}", name_, cause));
  };
  try {
    return ParseAndRun({argv, argv + argc}, body);
  } catch (const ReaderLeft&) {
    std::signal(SIGPIPE, SIG_DFL);
    std::raise(SIGPIPE);
  } catch (const NothingDoneError& error) {
    report(error.what());
    return kNothingDoneStatus;
  } catch (const std::bad_alloc&) {
    report("out of memory");
  } catch (const std::exception& error) {
    report(error.what());
  }
  return kErrorStatus;
}

}  // namespace jebena
