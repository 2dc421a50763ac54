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

// Those that end a process at once. The others are waited for, and it then unwinds.
constexpr int fatal_signals[] = {SIGQUIT, SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,
                                 SIGILL,  SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};

// Set before the handlers are, since they can call nothing of ncurses.
termios former_modes;
std::string_view way_out;

extern "C" void restore_and_die(int number) {
    tcsetattr(STDIN_FILENO, TCSANOW, &former_modes);
    [[maybe_unused]] const auto written = write(STDOUT_FILENO, way_out.data(), way_out.size());
    (void)std::signal(number, SIG_DFL);
    (void)std::raise(number);
}

std::string capability(const char* name) {
    const char* text = tigetstr(name);
    return text != nullptr ? text : "";
}

// A node may lack the locale that ssh has asked for, and still have this one.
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

attr_t attributes_of(Look look, bool colour) {
    const auto pair = [&](int number) {
        return colour ? static_cast<attr_t>(COLOR_PAIR(number)) : 0;
    };
    switch (look) {
    case Look::strong:
        return A_BOLD;
    case Look::bar:
        return A_REVERSE;
    case Look::trouble:
        return A_BOLD | pair(1);
    case Look::stalls:
        return pair(1);
    case Look::fine:
        return pair(2);
    case Look::plain:
        break;
    }
    return A_NORMAL;
}

// As much as fits.
void put(std::string_view text, std::size_t& room) {
    std::wstring wide;
    for (const Character& character : characters_of(text)) {
        const std::size_t cells = cells_of(text.substr(0, character.length));
        text.remove_prefix(character.length);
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
    tcgetattr(STDIN_FILENO, &former_modes);
    screen_ = newterm(nullptr, stdout, stdin);
    // An image may have no descriptions of terminals, or none of this one. Nearly all act as this.
    if (screen_ == nullptr) {
        setenv("TERMINFO", BUILT_IN_XTERM, 1);
        screen_ = newterm("xterm", stdout, stdin);
    }
    if (screen_ == nullptr)
        throw Error(ExitStatus::failed, "cannot use this terminal",
                    "throttlescope live needs none.");

    static const std::string leaving =
        capability("sgr0") + capability("cnorm") + capability("rmkx") + capability("rmcup");
    way_out = leaving;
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
        for (const Piece& piece : line.pieces) {
            attr_set(A_NORMAL, 0, nullptr);
            attr_on(line.selected ? A_REVERSE : attributes_of(piece.look, colour_), nullptr);
            put(utf8_ ? piece.text : in_ascii(piece.text), room);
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
    // Ctrl-L, for when something else has written over it.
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
