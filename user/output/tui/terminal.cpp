#include "output/tui/terminal.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "output/common/output.hpp"
#include "output/tui/top.hpp"

#include <langinfo.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <csignal>

#define NCURSES_NOMACROS
#include <curses.h>

namespace ts {
namespace {

// These signals end the process at once. The others are polled for, so destructors run for them.
constexpr int fatal_signals[] = {SIGQUIT, SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,
                                 SIGILL,  SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};

// These are set before the signal handlers are installed, because a handler cannot call ncurses.
termios original_modes;
std::string_view restore_codes;

extern "C" void restore_and_die(int number) {
    tcsetattr(STDIN_FILENO, TCSANOW, &original_modes);
    [[maybe_unused]] const auto written =
        write(STDOUT_FILENO, restore_codes.data(), restore_codes.size());
    (void)std::signal(number, SIG_DFL);
    (void)std::raise(number);
}

std::string capability(const char* name) {
    const char* text = tigetstr(name);
    return text != nullptr ? text : "";
}

// Returns whether UTF-8 can be used. A node can lack the locale that ssh asks for but have C.UTF-8.
bool set_up_locale() {
    const auto is_utf8 = [](const char* name) {
        return std::setlocale(LC_CTYPE, name) != nullptr &&
               std::string_view(nl_langinfo(CODESET)) == "UTF-8";
    };
    if (is_utf8(""))
        return true;
    for (const char* variable : {"LC_ALL", "LC_CTYPE", "LANG"}) {
        if (const char* value = std::getenv(variable); value != nullptr && *value != '\0')
            return lower_case(value).find("utf") != std::string::npos && is_utf8("C.UTF-8");
    }
    return false;
}

attr_t attributes_of(TextStyle style, bool colour) {
    const auto pair = [&](int number) {
        return colour ? static_cast<attr_t>(COLOR_PAIR(number)) : 0;
    };
    switch (style) {
    case TextStyle::strong:
        return A_BOLD;
    case TextStyle::bar:
        return A_REVERSE;
    case TextStyle::trouble:
        return A_BOLD | pair(1);
    case TextStyle::stalls:
        return pair(1);
    case TextStyle::fine:
        return pair(2);
    case TextStyle::plain:
        break;
    }
    return A_NORMAL;
}

// Writes as much of the text as fits, and reduces `room` by its width.
void put(std::string_view text, std::size_t& room) {
    std::wstring wide;
    for (const Character& character : characters_of(text)) {
        const std::size_t cells = display_width(character);
        if (cells > room) {
            room = 0;
            break;
        }
        room -= cells;
        wide += static_cast<wchar_t>(character.code);
    }
    addwstr(wide.c_str());
}

} // namespace

bool Terminal::is_available() {
    const char* kind = std::getenv("TERM");
    return isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0 &&
           (kind == nullptr || std::string_view(kind) != "dumb");
}

Terminal::Terminal() : utf8_(set_up_locale()) {
    tcgetattr(STDIN_FILENO, &original_modes);
    screen_ = newterm(nullptr, stdout, stdin);
    // A container image may have no terminfo entry for this terminal. Nearly all terminals act as
    // xterm.
    if (screen_ == nullptr) {
        setenv("TERMINFO", BUILT_IN_XTERM, 1);
        screen_ = newterm("xterm", stdout, stdin);
    }
    if (screen_ == nullptr)
        throw Error(ExitStatus::failed, "cannot use this terminal",
                    "Use throttlescope live, which needs no terminal.");

    static const std::string codes =
        capability("sgr0") + capability("cnorm") + capability("rmkx") + capability("rmcup");
    restore_codes = codes;
    for (const int number : fatal_signals)
        (void)std::signal(number, restore_and_die);

    cbreak();
    noecho();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(50);
    curs_set(0);
    colour_ = Output("").wants_colour() && has_colors() && start_color() == OK &&
              use_default_colors() == OK;
    if (colour_) {
        init_pair(1, COLOR_YELLOW, -1);
        init_pair(2, COLOR_CYAN, -1);
    }
}

Terminal::~Terminal() {
    endwin();
    for (const int number : fatal_signals)
        (void)std::signal(number, SIG_DFL);
    delscreen(screen_);
}

ScreenSize Terminal::size() {
    return {static_cast<std::size_t>(getmaxy(stdscr)), static_cast<std::size_t>(getmaxx(stdscr))};
}

void Terminal::show(const std::vector<Line>& lines) const {
    erase();
    for (std::size_t row = 0; row < std::min(lines.size(), size().rows); ++row) {
        const Line& line = lines[row];
        std::size_t room = size().columns;
        wmove(stdscr, static_cast<int>(row), 0);
        for (const Span& span : line.spans) {
            attr_set(A_NORMAL, 0, nullptr);
            attr_on(line.selected ? A_REVERSE : attributes_of(span.style, colour_), nullptr);
            put(utf8_ ? span.text : in_ascii(span.text), room);
        }
        if (line.selected)
            put(std::string(room, ' '), room);
    }
    refresh();
}

std::optional<char32_t> Terminal::next_key() {
    constexpr std::pair<int, Key> named[] = {
        {KEY_UP, key_up},        {KEY_DOWN, key_down},     {KEY_LEFT, key_left},
        {KEY_RIGHT, key_right},  {KEY_PPAGE, key_page_up}, {KEY_NPAGE, key_page_down},
        {KEY_HOME, key_home},    {KEY_END, key_end},       {KEY_ENTER, key_enter},
        {'\n', key_enter},       {'\r', key_enter},        {KEY_BACKSPACE, key_erase},
        {'\b', key_erase},       {0x7f, key_erase},        {0x1b, key_escape},
        {KEY_RESIZE, key_resize}};
    const int key = getch();
    if (key == ERR)
        return std::nullopt;
    // Ctrl-L redraws the screen, for when another program has written over it.
    if (key == '\f')
        clearok(curscr, true);
    const auto* found = std::ranges::find(named, key, &std::pair<int, Key>::first);
    return found != std::end(named) ? char32_t{found->second} : static_cast<char32_t>(key);
}

bool Terminal::is_closed() {
    pollfd input{STDIN_FILENO, POLLIN, 0};
    return poll(&input, 1, 0) > 0 && (input.revents & (POLLHUP | POLLERR | POLLNVAL)) != 0;
}

} // namespace ts
