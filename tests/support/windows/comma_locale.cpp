#include "support/comma_locale.h"

#include <clocale>
#include <locale>

namespace test {

namespace {

/// MinGW's C++ library has no locale but "C".
struct CommaNumbers : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
};

} // namespace

CommaLocale::CommaLocale() {
    std::locale::global(std::locale(std::locale::classic(), new CommaNumbers));
    REQUIRE(std::setlocale(LC_ALL, "German") != nullptr);
    REQUIRE(std::to_string(0.5).starts_with("0,5"));
}

CommaLocale::~CommaLocale() {
    std::locale::global(std::locale::classic());
}

} // namespace test
