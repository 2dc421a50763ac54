#include "output/format.hpp"

#include <algorithm>

// Declares `Format NAME_format()` and calls it, so that a format needs no header.
#define ADD_FORMAT(name)                                                                           \
    extern Format name##_format();                                                                 \
    formats.push_back(name##_format())

namespace ts {

// To add a format, define its function in a new file under output/, and add a line here.
static std::vector<Format> make_formats() {
    std::vector<Format> formats;
    ADD_FORMAT(text);
    ADD_FORMAT(json);
    ADD_FORMAT(csv);
    ADD_FORMAT(perfetto);
    ADD_FORMAT(html);
    ADD_FORMAT(folded);
    ADD_FORMAT(pprof);
    ADD_FORMAT(kubectl);
    ADD_FORMAT(kustomize);
    return formats;
}

const std::vector<Format>& all_formats() {
    static const std::vector<Format> formats = make_formats();
    return formats;
}

const Format* find_format(std::string_view name) {
    const auto found = std::ranges::find(all_formats(), name, &Format::name);
    return found == all_formats().end() ? nullptr : &*found;
}

} // namespace ts
