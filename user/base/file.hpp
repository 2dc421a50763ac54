// Descriptors, and whole small files.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ts {

class Fd {
public:
    Fd() = default;
    explicit Fd(int number) : number_(number) {}
    Fd(Fd&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Fd& operator=(Fd&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    Fd(const Fd&) = delete;
    Fd& operator=(const Fd&) = delete;
    ~Fd();

    [[nodiscard]] int get() const { return number_; }
    // To another owner.
    void release() { number_ = -1; }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_ = -1;
};

// Nothing if it cannot be read; errno says why. Stops once it has `most` bytes or more.
std::optional<std::string> read_file(const std::string& path, std::size_t most = SIZE_MAX);
std::optional<std::string> read_all(const Fd& file, std::size_t most = SIZE_MAX);

// In no order. Nothing if the folder cannot be read.
std::vector<std::string> names_in(const Fd& folder, bool only_folders = false);
std::vector<std::string> names_in(const std::string& path);

bool is_regular_file(int fd);
bool is_folder(const std::string& path);
// Under whatever names. False if either does not exist.
bool is_same_file(const std::string& one, const std::string& other);

// These return 0, or the error's number.
int write_all(int fd, std::string_view bytes);
int write_existing_file(const std::string& path, std::string_view bytes);

} // namespace ts
