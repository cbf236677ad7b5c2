// A plugin that keeps clang-tidy's checks to the project's own declarations. Before version 21 they also walk every
// system header, which takes most of the time, and what they find there is thrown away.
#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <clang-tidy/ClangTidyModuleRegistry.h>

#include <set>
#include <vector>

namespace {

using namespace clang;

void find_classes(Decl* decl, std::vector<CXXRecordDecl*>& classes) {
    if (isa<NamespaceDecl, LinkageSpecDecl>(decl)) {
        for (Decl* inner : cast<DeclContext>(decl)->decls()) find_classes(inner, classes);
    } else if (decl->getKind() == Decl::CXXRecord) {
        classes.push_back(cast<CXXRecordDecl>(decl));
    }
}

std::vector<Decl*> own_declarations(const ASTContext& context) {
    std::vector<Decl*> own;
    std::vector<CXXRecordDecl*> our_classes, their_classes;
    for (Decl* decl : context.getTranslationUnitDecl()->decls()) {
        const bool ours = !context.getSourceManager().isInSystemHeader(decl->getLocation());
        if (ours) own.push_back(decl);
        find_classes(decl, ours ? our_classes : their_classes);
    }
    // bugprone-forward-declaration-namespace compares our classes with the system's of the same name.
    std::set<StringRef> names;
    for (const CXXRecordDecl* ours : our_classes) names.insert(ours->getName());
    for (CXXRecordDecl* theirs : their_classes) {
        if (!theirs->getName().empty() && names.count(theirs->getName()) > 0) own.push_back(theirs);
    }
    return own;
}

class OwnCode : public tidy::ClangTidyCheck {
public:
    using ClangTidyCheck::ClangTidyCheck;

    void registerMatchers(ast_matchers::MatchFinder* finder) override {
        finder->addMatcher(ast_matchers::decl().bind("decl"), this);
    }

    // The walk takes its list just after it has met the whole unit. From then on the checks get all of it back, as
    // some follow a call into a system header.
    void check(const ast_matchers::MatchFinder::MatchResult& result) override {
        ASTContext& context = *result.Context;
        const bool at_top = isa<TranslationUnitDecl>(result.Nodes.getNodeAs<Decl>("decl"));
        if (at_top) context.setTraversalScope(own_declarations(context));
        if (m_narrowed) context.setTraversalScope({context.getTranslationUnitDecl()});
        m_narrowed = at_top;
    }

private:
    bool m_narrowed = false;
};

struct Module : tidy::ClangTidyModule {
    void addCheckFactories(tidy::ClangTidyCheckFactories& factories) override {
        factories.registerCheck<OwnCode>("fngfx-own-code");
    }
};

const tidy::ClangTidyModuleRegistry::Add<Module> registration("fngfx", "Leaves out the system headers.");

} // namespace
