// The words that the outputs use, explained on one screen.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ts {

struct Glossary {
    struct Term {
        std::string_view word;
        std::string_view meaning;
    };

    std::string_view introduction;
    std::string_view drawing; // It shows one period, and needs a fixed-width font.
    std::vector<Term> terms;
};

const Glossary& glossary();

} // namespace ts
