#include "base/text.hpp"

#include "support.hpp"

namespace ts {
namespace {

TEST(Printable, LeavesOrdinaryTextAlone) {
    EXPECT_EQ(printable(R"(café 日本 😀 my\x2dapp)"), R"(café 日本 😀 my\x2dapp)");
}

TEST(Printable, EscapesCharactersThatControlATerminal) {
    EXPECT_EQ(printable("\x1b[2J\r\n\x7f"), R"(\x1b[2J\x0d\x0a\x7f)");
    // This is a control sequence in one character.
    EXPECT_EQ(printable("\xc2\x9b"), R"(\xc2\x9b)");
    const std::string right_to_left{'\xe2', '\x80', '\xae'};
    EXPECT_EQ(printable(right_to_left), R"(\xe2\x80\xae)");
}

TEST(DisplayWidth, CountsTerminalColumnsAndNotCharacters) {
    EXPECT_EQ(display_width("café"), 4U);
    EXPECT_EQ(display_width("cafe\u0301"), 4U); // The accent is a combining character.
    EXPECT_EQ(display_width("日本😀"), 6U);
    EXPECT_EQ(display_width("█░━·µ→✗"), 7U);
    EXPECT_EQ(pad_right("日本", 6), "日本  ");
}

TEST(ValidUtf8, EscapesEveryKindOfMalformedSequence) {
    EXPECT_EQ(valid_utf8("\xff"), R"(\xff)");
    EXPECT_EQ(valid_utf8("\x80"), R"(\x80)");
    EXPECT_EQ(valid_utf8("\xe6\x97"), R"(\xe6\x97)");                 // This is truncated.
    EXPECT_EQ(valid_utf8("\xc0\xaf"), R"(\xc0\xaf)");                 // This is overlong.
    EXPECT_EQ(valid_utf8("\xed\xa0\x80"), R"(\xed\xa0\x80)");         // This is a surrogate.
    EXPECT_EQ(valid_utf8("\xf4\x90\x80\x80"), R"(\xf4\x90\x80\x80)"); // This is beyond Unicode.
    EXPECT_EQ(valid_utf8("\xc3z\n"), "\\xc3z\n");
}

} // namespace
} // namespace ts
