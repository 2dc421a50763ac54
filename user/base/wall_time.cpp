#include "base/wall_time.hpp"

#include "base/format.hpp"
#include "base/text.hpp"

#include <ctime>

namespace ts {
namespace {

std::tm local_parts(WallTime time) {
    const std::time_t whole =
        std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
    std::tm parts{};
    localtime_r(&whole, &parts);
    return parts;
}

std::string format_date(const std::tm& parts) {
    return format("{:04}-{:02}-{:02}", parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday);
}

std::string format_offset(const std::tm& parts) {
    const long minutes = std::abs(parts.tm_gmtoff) / 60;
    return format("{}{:02}:{:02}", parts.tm_gmtoff < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

} // namespace

std::string format_time_of_day(WallTime time, int decimals) {
    const std::tm parts = local_parts(time);
    std::string text = format("{:02}:{:02}:{:02}", parts.tm_hour, parts.tm_min, parts.tm_sec);
    if (decimals > 0)
        text += format(".{:09}", (time - std::chrono::floor<std::chrono::seconds>(time)).count())
                    .substr(0, static_cast<std::size_t>(decimals) + 1);
    return text;
}

std::string format_zone(WallTime time) {
    const std::tm parts = local_parts(time);
    const std::string_view zone = parts.tm_zone != nullptr ? parts.tm_zone : "";
    // A TZ that the C library does not know gives UTC under that name, so the offset is shown too.
    const bool plain = zone == "UTC" && parts.tm_gmtoff == 0;
    return plain ? "UTC" : format("{} (UTC{})", printable(zone), format_offset(parts));
}

std::string format_date_and_time(WallTime time) {
    return format("{} {} {}", format_date(local_parts(time)), format_time_of_day(time),
                  format_zone(time));
}

std::string format_iso_time(WallTime time) {
    const std::tm parts = local_parts(time);
    return format("{}T{}{}", format_date(parts), format_time_of_day(time, 6), format_offset(parts));
}

Duration zone_offset(WallTime time) {
    return std::chrono::seconds(local_parts(time).tm_gmtoff);
}

} // namespace ts
