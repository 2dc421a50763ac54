#pragma once

#include "base/error.hpp"
#include "event.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

namespace ts {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

inline Time at(Duration since_boot) {
    return Time(since_boot);
}

struct EventCollector : EventSink {
    void accept(const Event& event) override { events.push_back(event); }
    std::vector<Event> events;
};

// Returns the message and the hint of the Error that `action` must throw.
template <typename Action>
std::string error_text(const Action& action, ExitStatus status = ExitStatus::usage) {
    try {
        action();
    } catch (const Error& error) {
        EXPECT_EQ(error.status(), status) << error.what();
        return std::string(error.what()) + "\n" + error.hint();
    }
    ADD_FAILURE() << "no Error was thrown";
    return {};
}

// A FakeRoot is a temporary folder with the given files. A name that ends with a slash is a folder.
class FakeRoot {
public:
    FakeRoot(std::initializer_list<std::pair<std::string, std::string>> files)
        : path_(testing::TempDir() + "throttlescope-XXXXXX") {
        EXPECT_NE(mkdtemp(path_.data()), nullptr);
        for (const auto& [name, contents] : files)
            add(name, contents);
    }
    FakeRoot(const FakeRoot&) = delete;
    FakeRoot& operator=(const FakeRoot&) = delete;
    ~FakeRoot() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    void add(const std::string& name, const std::string& contents = "") const {
        std::filesystem::create_directories(std::filesystem::path(path_ + name).parent_path());
        if (!name.ends_with('/'))
            std::ofstream(path_ + name) << contents;
    }

    [[nodiscard]] const std::string& path() const { return path_; }

private:
    std::string path_;
};

} // namespace ts
