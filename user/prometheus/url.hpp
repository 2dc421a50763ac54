// A Url is the address of a Prometheus server, as the user typed it.
#pragma once

#include <cstdint>
#include <string>

namespace ts::prometheus {

struct Url {
    bool is_https = false;
    std::string host; // An IPv6 address has no brackets here.
    std::uint16_t port = 0;
    std::string prefix;      // This comes before /api/v1, and does not end with a slash.
    std::string credentials; // These have the form USER:PASSWORD, or are empty.

    [[nodiscard]] std::string host_and_port() const;
    // Returns the URL for messages, without the credentials.
    [[nodiscard]] std::string text() const;
};

// Throws a usage Error if the text is not an HTTP or HTTPS URL. With no scheme, it is HTTP.
Url parse_url(std::string_view typed);

} // namespace ts::prometheus
