#include "prometheus/url.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/owned.hpp"
#include "base/text.hpp"

#include <event2/http.h>

namespace ts::prometheus {
namespace {

std::string or_empty(const char* text) {
    return text != nullptr ? text : "";
}

// People copy the address from a page of Prometheus or from a curl command.
std::string prefix_of(std::string path) {
    path = path.substr(0, path.find("/api/v1"));
    path.erase(path.find_last_not_of('/') + 1);
    for (const std::string_view page : {"/graph", "/query"}) {
        if (path.ends_with(page))
            path.erase(path.size() - page.size());
    }
    return path;
}

} // namespace

std::string Url::host_and_port() const {
    const std::string name = host.find(':') != std::string::npos ? format("[{}]", host) : host;
    return port == (is_https ? 443 : 80) ? name : format("{}:{}", name, port);
}

std::string Url::text() const {
    return printable(format("{}://{}{}", is_https ? "https" : "http", host_and_port(), prefix));
}

Url parse_url(std::string_view typed) {
    std::string text(trim(typed));
    if (text.find("://") == std::string::npos)
        text.insert(0, "http://");
    const Owned<evhttp_uri, evhttp_uri_free> uri(
        evhttp_uri_parse_with_flags(text.c_str(), EVHTTP_URI_NONCONFORMANT));
    const std::string scheme = uri ? lower_case(or_empty(evhttp_uri_get_scheme(uri.get()))) : "";
    std::string host = uri ? or_empty(evhttp_uri_get_host(uri.get())) : "";
    // The text is not repeated, because it can hold a password.
    if (host.empty() || (scheme != "http" && scheme != "https"))
        throw Error(ExitStatus::usage, "this is not an HTTP or HTTPS URL",
                    "Write it like http://prometheus:9090 or https://mimir.example/prometheus.");
    if (host.starts_with('['))
        host = host.substr(1, host.size() - 2);
    const bool is_https = scheme == "https";
    const int port = evhttp_uri_get_port(uri.get());
    const Owned<char, free> credentials(
        evhttp_uridecode(or_empty(evhttp_uri_get_userinfo(uri.get())).c_str(), 0, nullptr));
    return {is_https, host,
            static_cast<std::uint16_t>(port > 0   ? port
                                       : is_https ? 443
                                                  : 80),
            prefix_of(or_empty(evhttp_uri_get_path(uri.get()))), or_empty(credentials.get())};
}

} // namespace ts::prometheus
