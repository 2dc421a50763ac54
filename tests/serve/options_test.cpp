#include "serve/flight/trigger.hpp"
#include "serve/http/address.hpp"
#include "serve/http/gzip.hpp"
#include "support.hpp"

namespace ts {
namespace {

TEST(Address, IsReadAsPeopleTypeIt) {
    const std::pair<const char*, Address> typed[] = {
        {"127.0.0.1:80", {"127.0.0.1", 80}},
        {" LOCALHOST:80 ", {"127.0.0.1", 80}},
        {"8080", {"127.0.0.1", 8080}},
        {":80", {"", 80}},
        {"*:80", {"", 80}},
        {"0.0.0.0", {"0.0.0.0", 9779}},
        {"[::1]:80", {"::1", 80}},
        {"::1", {"::1", 9779}},
        {"http://10.0.0.1:80/metrics", {"10.0.0.1", 80}}};
    for (const auto& [text, address] : typed)
        EXPECT_EQ(parse_address(text), address) << text;
}

TEST(Address, ThatIsAHostNameOrHasNoPortIsRejected) {
    EXPECT_THAT(error_text([] { parse_address("node-1:80"); }), HasSubstr("not looked up"));
    EXPECT_THAT(error_text([] { parse_address(""); }), HasSubstr("not an IP address"));
    for (const char* text : {"127.0.0.1:", ":65536", ":http", "70000"})
        EXPECT_THAT(error_text([&] { parse_address(text); }), HasSubstr("no port")) << text;
}

TEST(Address, ThatIsInUseIsNamedInTheError) {
    Address address{"127.0.0.1", 0};
    const Fd first = listen_on(address);
    EXPECT_THAT(error_text([&] { listen_on(address); }, ExitStatus::failed),
                HasSubstr("cannot listen on 127.0.0.1:" + std::to_string(address.port)));
}

TEST(Trigger, DistinguishesGreaterThanFromAtLeast) {
    EXPECT_EQ(parse_trigger("stall>50ms"), (Trigger{Trigger::On::stall, 50ms + 1ns}));
    EXPECT_EQ(parse_trigger("request>=1s"), (Trigger{Trigger::On::request, 1s}));
    EXPECT_EQ(parse_trigger(" Stops >= 0.1s"), (Trigger{Trigger::On::freeze, 100ms}));
}

TEST(Trigger, WithoutAComparisonSuggestsQuotes) {
    EXPECT_THAT(error_text([] { parse_trigger("stall"); }), HasSubstr("in quotes"));
    EXPECT_THAT(error_text([] { parse_trigger("stall>50"); }), HasSubstr("unit"));
}

TEST(Gzip, IsUsedOnlyIfTheClientAcceptsIt) {
    for (const char* header : {"gzip", "deflate, GZIP", "br;q=1.0, gzip;q=0.8"})
        EXPECT_TRUE(accepts_gzip(header)) << header;
    for (const char* header : {"", "identity", "gzip;q=0", "notgzip"})
        EXPECT_FALSE(accepts_gzip(header)) << header;
}

} // namespace
} // namespace ts
