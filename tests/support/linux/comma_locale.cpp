#include "support/comma_locale.h"

#include <cstdlib>
#include <fstream>
#include <locale>

namespace test {

CommaLocale::CommaLocale() {
    std::ofstream(m_folder / "characters") << "CHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n";
    std::ofstream(m_folder / "definition")
        << "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n";
    setenv("LOCPATH", m_folder.path.c_str(), 1);
    // It exits with 1 for its warnings about the categories that are left out.
    const int status = std::system("cd \"$LOCPATH\" && localedef --quiet -c -f ./characters -i ./definition ./comma");
    REQUIRE(WEXITSTATUS(status) <= 1);
    setenv("LC_ALL", "comma", 1);
    std::locale::global(std::locale("comma"));
    REQUIRE(std::to_string(0.5).starts_with("0,5"));
}

CommaLocale::~CommaLocale() {
    std::locale::global(std::locale::classic());
    unsetenv("LC_ALL");
    unsetenv("LOCPATH");
}

} // namespace test
