#include "serve/flight/trigger.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace ts {

Trigger parse_trigger(std::string_view text) {
    const std::size_t sign = text.find('>');
    const std::string word = lower_case(trim(text.substr(0, sign)));
    const auto is = [&](const std::string& name) {
        return word == name || word == name + "s" || word == name + "s.max";
    };
    const bool is_request = is("request") || word == "latency" || word == "latency.max";
    if (sign == std::string_view::npos ||
        !(is_request || is("stall") || is("freeze") || is("stop") || word == "frozen"))
        throw Error(
            ExitStatus::usage,
            format("{} is not stall>TIME, freeze>TIME or request>TIME", quote(text)),
            "Put it in quotes, as in 'stall>50ms', or the shell treats > as a redirection.");
    const bool or_equal = text.substr(sign).starts_with(">=");
    return {is_request    ? Trigger::On::request
            : is("stall") ? Trigger::On::stall
                          : Trigger::On::freeze,
            parse_duration(text.substr(sign + (or_equal ? 2 : 1))) + Duration(or_equal ? 0 : 1)};
}

} // namespace ts
