#include "request_logs/read/json.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

#ifdef __SSE2__
#define RAPIDJSON_SSE2
#endif
#include <rapidjson/reader.h>

#include <algorithm>
#include <map>

namespace ts::request_logs {
namespace {

constexpr unsigned parse_flags =
    rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseStopWhenDoneFlag |
    rapidjson::kParseTrailingCommasFlag | rapidjson::kParseNanAndInfFlag;

// The parser holds a whole string in memory.
constexpr std::size_t max_value_bytes = 16U << 20U;

// A Handler turns RapidJSON's calls into those of a JsonReader. RapidJSON fixes the methods' names.
class Handler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler> {
public:
    explicit Handler(JsonReader& reader) : reader_(reader) {}

    bool Default() { return String("", 0, false); }
    bool String(const char* text, rapidjson::SizeType length, bool /*copy*/) {
        ++tokens;
        reader_.on_value(path_, {text, length});
        return true;
    }
    bool Key(const char* text, rapidjson::SizeType length, bool /*copy*/) {
        constexpr std::size_t max_key_bytes = 256;
        ++tokens;
        path_.set_last({text, std::min<std::size_t>(length, max_key_bytes)});
        return true;
    }
    bool StartObject() {
        if (!StartArray())
            return false;
        path_.push();
        return true;
    }
    bool EndObject(rapidjson::SizeType members) {
        path_.pop();
        reader_.on_object_end(path_);
        return EndArray(members);
    }
    bool StartArray() {
        ++tokens;
        return ++depth_ <= max_json_depth;
    }
    bool EndArray(rapidjson::SizeType /*elements*/) {
        --depth_;
        return true;
    }

    void abandon() {
        depth_ = 0;
        path_.clear();
        reader_.on_damage();
    }

    std::uint64_t tokens = 0;

private:
    JsonReader& reader_;
    JsonPath path_;
    std::size_t depth_ = 0;
};

// A DocumentStream gives RapidJSON the input, however many lines a document has. It ends early if
// one value is too large.
class DocumentStream {
public:
    using Ch = char;

    DocumentStream(Lines& lines, const Handler& handler) : lines_(lines), handler_(handler) {
        refill();
    }
    DocumentStream(const DocumentStream&) = delete;
    DocumentStream& operator=(const DocumentStream&) = delete;
    ~DocumentStream() { lines_.input().skip(static_cast<std::size_t>(next_ - start_)); }

    [[nodiscard]] char Peek() const { return *next_; }
    char Take() {
        const char letter = *next_;
        if (start_ == end_)
            return letter;
        if (letter == lines_.ending()) {
            lines_.count_line();
            line_start_ = Tell() + 1;
        }
        if (++next_ == end_)
            refill();
        return letter;
    }
    [[nodiscard]] std::size_t Tell() const {
        return taken_ + static_cast<std::size_t>(next_ - start_);
    }

    // RapidJSON needs these to compile, but calls them only to parse in place.
    static char* PutBegin() { return nullptr; }
    static void Put(char /*letter*/) {}
    static std::size_t PutEnd(char* /*begin*/) { return 0; }

    [[nodiscard]] bool is_at_line_start() const { return Tell() == line_start_; }
    [[nodiscard]] bool met_large_value() const {
        return taken_ - taken_at_token_ > max_value_bytes;
    }

private:
    void refill() {
        lines_.input().skip(static_cast<std::size_t>(end_ - start_));
        taken_ += static_cast<std::size_t>(end_ - start_);
        if (std::exchange(tokens_, handler_.tokens) != handler_.tokens)
            taken_at_token_ = taken_;
        std::string_view bytes = lines_.input().peek(1).substr(0, max_value_bytes / 256);
        if (bytes.empty() || met_large_value())
            bytes = "";
        start_ = next_ = bytes.data();
        end_ = start_ + bytes.size();
    }

    Lines& lines_;
    const Handler& handler_;
    const char* start_ = nullptr;
    const char* next_ = nullptr;
    const char* end_ = nullptr;
    std::size_t taken_ = 0;
    std::size_t line_start_ = 0;
    std::uint64_t tokens_ = 0;
    std::size_t taken_at_token_ = 0;
};

// A line of text can start with a bracket too, as those of Envoy do.
bool starts_json(std::string_view text) {
    if (!text.starts_with('['))
        return text.starts_with('{');
    const std::string_view rest = trim(text.substr(1));
    return rest.empty() || rest.find_first_of("{[]") == 0;
}

std::string_view problem_of(const rapidjson::ParseResult& result) {
    return result.Code() == rapidjson::kParseErrorTermination ? "is nested more than 64 levels deep"
                                                              : "is not valid JSON";
}

// Takes what follows a document. Returns whether another one starts on the same line.
bool take_separator(auto& stream) {
    while (stream.Peek() == ' ' || stream.Peek() == ',')
        stream.Take();
    return stream.Peek() == '{' || stream.Peek() == '[';
}

class Parser {
public:
    using OnSkip = std::function<void(std::string_view problem)>;

    Parser(Lines& lines, JsonReader& reader, OnSkip on_skip)
        : lines_(lines), reader_(reader), handler_(reader), on_skip_(std::move(on_skip)) {}

    void read_all() {
        while (const auto line = lines_.peek()) {
            std::string_view text = line->text;
            reader_.line_names = take_kubernetes_prefix(text);
            if (!in_damaged_document_)
                text = trim(text);
            if (!starts_json(text)) {
                if (!in_damaged_document_ && !Collector::is_blank_or_comment(text) &&
                    !text.starts_with("//"))
                    on_skip_("is not JSON");
                lines_.next();
            } else if (one_on_each_line_ && !line->too_long && text.size() > 1) {
                in_damaged_document_ = false;
                read_line(text);
                lines_.next();
            } else {
                lines_.input().skip(static_cast<std::size_t>(text.data() - line->text.data()));
                if (read_documents() && lines_.peek())
                    lines_.next();
            }
        }
    }

private:
    // This is faster than read_documents(), and a damaged line cannot affect the next one.
    void read_line(std::string_view text) {
        // RapidJSON reads 16 bytes at a time, and so it can read past the end.
        line_.assign(text).append(16, '\0');
        rapidjson::InsituStringStream stream(line_.data());
        do {
            const rapidjson::ParseResult result =
                parser_.Parse<parse_flags | rapidjson::kParseInsituFlag>(stream, handler_);
            if (result.IsError()) {
                handler_.abandon();
                return on_skip_(problem_of(result));
            }
        } while (take_separator(stream) || stream.Peek() != '\0');
    }

    // Returns whether it stopped at a problem in the middle of a line.
    bool read_documents() {
        pod_ = reader_.line_names.pod;
        reader_.line_names.pod = pod_;
        const std::uint64_t first_line = lines_.number();
        DocumentStream stream(lines_, handler_);
        rapidjson::ParseResult result;
        do {
            result = parser_.Parse<parse_flags | rapidjson::kParseCommentsFlag>(stream, handler_);
        } while (!result.IsError() && take_separator(stream));
        in_damaged_document_ = result.IsError();
        if (!result.IsError()) {
            one_on_each_line_ = lines_.number() == first_line;
            return false;
        }
        handler_.abandon();
        on_skip_(format("{}, so the rest of its document is missing",
                        stream.met_large_value() ? "has a value of more than 16 MiB"
                        : stream.Peek() == '\0'  ? "ends too early"
                                                 : problem_of(result)));
        return !stream.is_at_line_start();
    }

    Lines& lines_;
    JsonReader& reader_;
    Handler handler_;
    OnSkip on_skip_;
    rapidjson::Reader parser_;
    std::string line_;
    std::string pod_;
    bool one_on_each_line_ = false;
    // The next document starts at a bracket that is not indented.
    bool in_damaged_document_ = false;
};

class FieldSampler : public JsonReader {
public:
    void on_value(const JsonPath& path, std::string_view text) override {
        constexpr std::size_t max_fields = 2000;
        constexpr std::size_t max_text = 64;
        if (path.size() == 0 || fields.size() == max_fields)
            return;
        const bool at_top_level = path.size() == 1;
        const auto [found, is_new] =
            positions_.try_emplace({std::string(path.last()), at_top_level}, fields.size());
        if (is_new)
            fields.push_back({found->first.first, {}, at_top_level});
        if (std::string& value = fields[found->second].value; value.empty())
            value = text.substr(0, max_text);
    }
    void on_object_end(const JsonPath& path) override { on_value(path, {}); }
    void on_damage() override {}

    std::vector<JsonField> fields;

private:
    std::map<std::pair<std::string, bool>, std::size_t> positions_;
};

} // namespace

void read_json(Lines& lines, JsonReader& reader, Collector& collector) {
    Parser(lines, reader, [&](std::string_view problem) { collector.skip(problem); }).read_all();
}

std::vector<JsonField> sample_json_fields(std::string_view start) {
    Input input = Input::of(start);
    Lines lines(input);
    FieldSampler sampler;
    Parser(lines, sampler, [](std::string_view /*problem*/) {}).read_all();
    return std::move(sampler.fields);
}

} // namespace ts::request_logs
