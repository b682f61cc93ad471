// A clang-tidy plug-in that keeps every check to our own code. Otherwise the checks search all of
// the standard library and GoogleTest once per file, only to hide what they find there, and that
// is most of their time.

#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <clang-tidy/ClangTidyModuleRegistry.h>

#include <vector>

namespace {

using clang::ast_matchers::MatchFinder;

class SkipSystemHeaders final : public clang::tidy::ClangTidyCheck {
 public:
  using ClangTidyCheck::ClangTidyCheck;

  // The translation unit is matched before anything in it is visited.
  void registerMatchers(MatchFinder* finder) override {
    finder->addMatcher(clang::ast_matchers::translationUnitDecl(), this);
  }

  void check(const MatchFinder::MatchResult& match) override {
    std::vector<clang::Decl*> ours;
    for (clang::Decl* declaration : match.Context->getTranslationUnitDecl()->decls()) {
      const clang::SourceLocation place = declaration->getLocation();
      if (place.isValid() && !match.SourceManager->isInSystemHeader(place)) {
        ours.push_back(declaration);
      }
    }
    match.Context->setTraversalScope(ours);
  }
};

class Module final : public clang::tidy::ClangTidyModule {
 public:
  void addCheckFactories(clang::tidy::ClangTidyCheckFactories& factories) override {
    factories.registerCheck<SkipSystemHeaders>("jebena-skip-system-headers");
  }
};

const clang::tidy::ClangTidyModuleRegistry::Add<Module> kRegistration("jebena", "Jebena's plug-in");

}  // namespace
