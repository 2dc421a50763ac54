// A Resolver looks up host names with libevent. A static binary cannot use the node's libc for
// that.
#pragma once

#include <memory>
#include <string>
#include <vector>

struct event_base;
struct evdns_base;

namespace ts::prometheus {

class Resolver {
public:
    explicit Resolver(event_base* base);

    // Returns the numeric addresses, from /etc/hosts or from DNS. Throws an Error if there are
    // none.
    std::vector<std::string> addresses_of(const std::string& host);
    evdns_base* get() { return dns_.get(); }

private:
    event_base* base_;
    std::unique_ptr<evdns_base, void (*)(evdns_base*)> dns_;
};

} // namespace ts::prometheus
