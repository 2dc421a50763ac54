#include "prometheus/resolver.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/owned.hpp"
#include "base/text.hpp"

#include <event2/dns.h>
#include <event2/event.h>
#include <netinet/in.h>

#include <array>

namespace ts::prometheus {
namespace {

struct Lookup {
    std::optional<int> result;
    std::vector<std::string> addresses;
};

void on_answer(int result, evutil_addrinfo* first, void* context) {
    const Owned<evutil_addrinfo, evutil_freeaddrinfo> owned(first);
    Lookup& lookup = *static_cast<Lookup*>(context);
    lookup.result = result;
    for (const evutil_addrinfo* one = first; one != nullptr; one = one->ai_next) {
        const void* address = &reinterpret_cast<const sockaddr_in*>(one->ai_addr)->sin_addr;
        if (one->ai_family == AF_INET6)
            address = &reinterpret_cast<const sockaddr_in6*>(one->ai_addr)->sin6_addr;
        std::array<char, INET6_ADDRSTRLEN> text{};
        if (evutil_inet_ntop(one->ai_family, address, text.data(), text.size()) != nullptr)
            lookup.addresses.emplace_back(text.data());
    }
}

} // namespace

Resolver::Resolver(event_base* base)
    : base_(base), dns_(base != nullptr ? evdns_base_new(base, 0) : nullptr,
                        [](evdns_base* dns) { evdns_base_free(dns, 0); }) {
    if (!dns_)
        throw Error(ExitStatus::failed, with_reason("cannot set up the HTTP client", errno));
    event_set_log_callback([](int /*severity*/, const char* /*message*/) {});
    // Some name servers do not repeat a question in the same case, as this check requires.
    evdns_base_set_option(dns_.get(), "randomize-case", "0");
    evdns_base_resolv_conf_parse(dns_.get(), DNS_OPTIONS_ALL, "/etc/resolv.conf");
}

std::vector<std::string> Resolver::addresses_of(const std::string& host) {
    evutil_addrinfo hints{};
    hints.ai_socktype = SOCK_STREAM;
    Lookup lookup;
    evdns_getaddrinfo(dns_.get(), host.c_str(), nullptr, &hints, on_answer, &lookup);
    while (!lookup.result && event_base_loop(base_, EVLOOP_ONCE) == 0) {
    }
    if (lookup.addresses.empty())
        throw Error(ExitStatus::failed,
                    format("cannot find the address of {}: {}", quote(host),
                           lookup.result == EVUTIL_EAI_NONAME ? "there is no such host"
                                                              : "no name server gave an answer"),
                    host.find(".svc") != std::string::npos
                        ? "Only pods can look that name up. Use `kubectl throttlescope rightsize`."
                        : "");
    return lookup.addresses;
}

} // namespace ts::prometheus
