#include "tools/op/cases/values.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tools/op/cases/tokens.h"

namespace ascsim::op {
namespace {

using Index = std::size_t;
using Token = Tokens::Token;

constexpr int kMostNesting = 200;
constexpr int kMostCallDepth = 4;
/// Helpers that call helpers could multiply the work without end.
constexpr std::size_t kMostSteps = 2'000'000;

Value number_of(Number value) { return {Value::number, value}; }

class Interpreter {
 public:
  Interpreter(std::string_view source, CallReader reader) : tokens_(source), reader_(std::move(reader)) {}

  /// A test with parameters runs once for each structure in the file's tables.
  void run() {
    scan(0, tokens_.size());
    for (const Index body : std::exchange(parameterised_, {})) {
      for (Value& record : std::vector(records_)) {
        variables_["GetParam"] = std::move(record);
        scan(body, tokens_.skip(body));
      }
    }
  }

  Value literal() {
    Index at = 0;
    return sum(at);
  }

 private:
  bool follows_type(Index at) const {
    if (tokens_.is_word(at - 1))
      return !tokens_.is(at - 1, "return") && !tokens_.is(at - 1, "else") && !tokens_.is(at - 1, "new");
    return tokens_.is(at - 1, ">") || tokens_.is(at - 1, "*") || tokens_.is(at - 1, "&");
  }

  /// Every branch and loop body is taken once.
  void scan(Index at, Index end) {
    while (at < end && ++steps_ < kMostSteps) {
      const bool is_scope = tokens_.is(at - 1, "namespace") || tokens_.is(at - 1, "class") ||
                            tokens_.is(at - 1, "struct") || tokens_.is(at - 1, "public");
      if (tokens_.is(at - 1, "struct") && tokens_.is(at + 1, "{")) note_structure(at);
      if (!tokens_.is_word(at) || is_scope) {
        ++at;
      } else if (tokens_.is(at, "TEST_P")) {
        parameterised_.push_back(tokens_.skip(at + 1));
        at = tokens_.skip(parameterised_.back());
      } else if (!assign(at) && !declare(at)) {
        const bool is_call = tokens_.is(at + 1, "(") ? !tokens_.is(tokens_.skip(at + 1), "{")
                                                     : tokens_.is(at + 2, "push_back");
        is_call ? void(postfix(at)) : void(++at);
      }
    }
  }

  void note_structure(Index name) {
    Value record{Value::list};
    for (Index at = name + 2; at < tokens_[name + 1].partner;
         at = std::max(tokens_.skip(at), after_template(at))) {
      const bool has_value = tokens_.is(at + 1, "=") || tokens_.is(at + 1, "{");
      if (!tokens_.is_word(at) || !follows_type(at) ||
          !(has_value || tokens_.is(at + 1, ";") || tokens_.is(at + 1, "[")))
        continue;
      Index value = tokens_.is(at + 1, "=") ? at + 2 : at + 1;
      record.fields.emplace_back(tokens_[at].text);
      record.items.push_back(has_value ? sum(value) : Value{});
    }
    structures_[std::string(tokens_[name].text)] = std::move(record);
  }

  /// `value` is that of the variable at `name`, which may be a structure or a table of them.
  void name_fields(Index name, Value& value) {
    const bool in_vector = tokens_.is(name - 1, ">");
    const auto structure = structures_.find(std::string(tokens_[name - (in_vector ? 2 : 1)].text));
    if (structure == structures_.end() || !value.fields.empty()) return;
    const auto fill = [&](Value& given) {
      Value record = structure->second;
      std::copy_n(given.items.begin(), std::min(given.items.size(), record.items.size()),
                  record.items.begin());
      records_.push_back(given = std::move(record));
    };
    in_vector || tokens_.is(name + 1, "[") ? void(std::ranges::for_each(value.items, fill)) : fill(value);
  }

  bool assign(Index& at) {
    Index next = at + 1;
    std::string name(tokens_[at].text);
    for (; tokens_.is(next, ".") && tokens_.is_word(next + 1); next += 2)
      name += '.' + std::string(tokens_[next + 1].text);
    // What a loop puts into a vector is not followed.
    const bool is_element = tokens_.is(next, "[") && !follows_type(at);
    if (tokens_.is(next, "[")) next = tokens_.skip(next);
    if (!tokens_.is(next, "=")) return false;
    const Index variable = std::exchange(at, next + 1);
    Value value = sum(at);
    name_fields(variable, value);
    variables_[name] = is_element ? Value{} : std::move(value);
    return true;
  }

  /// A function with its body, or a variable with its constructor's arguments.
  bool declare(Index& at) {
    if (!follows_type(at) || !(tokens_.is(at + 1, "(") || tokens_.is(at + 1, "{"))) return false;
    const Index name = at++;
    const std::string word(tokens_[name].text);
    if (tokens_.is(at, "(") && tokens_.is(tokens_.skip(at), "{")) {
      functions_[word] = at;
      at = word == "main" ? tokens_.skip(at) : tokens_.skip(tokens_.skip(at));
      return true;
    }
    const bool round = tokens_.is(at, "(");
    Value arguments = bracket(at);
    reader_({std::string(tokens_[name - 1].text), arguments, tokens_[name].line}, variables_);
    if (round && tokens_.is(name - 1, ">") && arguments[0].kind != Value::list &&
        arguments.items.size() <= 2) {
      arguments = {.kind = Value::filled,
                   .items = {arguments.items.size() == 2 ? arguments[1] : number_of(0)}};
    } else if (round && arguments.items.size() == 1) {
      arguments = Value(arguments[0]);
    }
    name_fields(name, arguments);
    variables_[word] = std::move(arguments);
    return true;
  }

  /// The items between the bracket at `at` and its partner.
  Value bracket(Index& at) {
    Value list{Value::list};
    const Index end = tokens_.skip(at) - 1;
    if (++nesting_ < kMostNesting) {
      for (++at; at < end; ++at) {
        Value item = sum(at);
        if (tokens_.is(at, ":")) item = {.kind = Value::list, .items = {item, sum(++at)}};
        if (at < end && !tokens_.is(at, ",")) item = {};
        while (at < end && !tokens_.is(at, ",")) at = tokens_.skip(at);
        list.items.push_back(std::move(item));
      }
    }
    --nesting_;
    at = end + 1;
    return list;
  }

  Value sum(Index& at) {
    Value left = product(at);
    while (tokens_.is(at, "+") || tokens_.is(at, "-")) {
      const Number sign = tokens_.is(at++, "+") ? 1 : -1;
      const Value right = product(at);
      left = left.kind == Value::number && right.kind == Value::number
                 ? number_of(left.value + sign * right.value)
                 : Value{};
    }
    return left;
  }

  Value product(Index& at) {
    Value left = postfix(at);
    while (tokens_.is(at, "*") || tokens_.is(at, "/")) {
      const bool times = tokens_.is(at++, "*");
      const Value right = postfix(at);
      const bool known =
          left.kind == Value::number && right.kind == Value::number && (times || right.value != 0);
      left = known ? number_of(times ? left.value * right.value : left.value / right.value) : Value{};
    }
    return left;
  }

  Value postfix(Index& at) {
    Number sign = 1;
    for (; tokens_.is(at, "-") || tokens_.is(at, "+") || tokens_.is(at, "&") || tokens_.is(at, "*"); ++at)
      sign = tokens_.is(at, "-") ? -sign : sign;
    Value value = primary(at);
    while (tokens_.is(at, "[") ||
           ((tokens_.is(at, ".") || tokens_.is(at, "->")) && tokens_.is_word(at + 1))) {
      if (tokens_.is(at, "[")) {
        const Value index = bracket(at)[0];
        value = index.kind == Value::number && index.value >= 0
                    ? Value(value[static_cast<Index>(index.value)])
                    : Value{};
      } else {
        value = member(value, ++at);
      }
    }
    value.value *= sign;
    return value;
  }

  Value member(const Value& object, Index& at) {
    const Token& token = tokens_[at];
    at = after_template(at + 1);
    const std::string name = object.variable + '.' + std::string(token.text);
    const auto field = std::ranges::find(object.fields, token.text);
    if (field != object.fields.end() && !variables_.contains(name))
      return object[field - object.fields.begin()];
    if (!tokens_.is(at, "(")) return look_up(name);
    const WrittenCall call{std::string(token.text), bracket(at), token.line};
    reader_(call, variables_);
    if (token.text == "push_back" && object.kind != Value::unknown) {
      Value& list = variables_[object.variable];
      list.kind = Value::list;
      list.items.push_back(call.arguments[0]);
    }
    if (token.text == "size") return object.kind == Value::list ? number_of(object.items.size()) : Value{};
    return object;
  }

  /// `at` unless template arguments start there.
  Index after_template(Index at) const {
    int depth = 0;
    for (Index next = at; tokens_.is(at, "<") && next < tokens_.size(); ++next) {
      depth += int{tokens_.is(next, "<")} - int{tokens_.is(next, ">")};
      if (depth == 0) return next + 1;
      if (tokens_.is(next, ";") || tokens_.is(next, "(") || tokens_.is(next, ")")) break;
    }
    return at;
  }

  Value primary(Index& at) {
    ++steps_;
    const Token& token = tokens_[at];
    if (token.kind == Token::number)
      return ++at, number_of(std::strtold(std::string(token.text).c_str(), nullptr));
    if (token.kind == Token::quoted) return {.kind = Value::text, .word = tokens_.unquoted(at++)};
    if (token.kind == Token::word) return named(at);
    if (token.partner == 0) return {};
    const bool plain = token.text == "(" && !tokens_.is(token.partner - 1, ",");
    const Value list = bracket(at);
    if (!plain || list.items.size() != 1) return list;
    const bool is_cast =
        tokens_[at].kind != Token::punctuation || (tokens_.is(at, "&") && tokens_.is(at - 2, "*"));
    return is_cast ? postfix(at) : list[0];
  }

  Value named(Index& at) {
    while (tokens_.is(after_template(at + 1), "::")) at = after_template(at + 1) + 1;
    const Token& token = tokens_[at];
    const std::string word(token.text);
    at = after_template(at + 1);
    if (tokens_.is(at, "{")) return bracket(at);
    if (word == "GetParam") at = tokens_.skip(at);
    if (!tokens_.is(at, "(")) return look_up(word);
    const WrittenCall call{word, bracket(at), token.line};
    if (!reader_(call, variables_) && functions_.contains(word)) {
      enter(functions_[word], call.arguments);
      return {};
    }
    // A cast, a conversion or a wrapper stands for its argument.
    if (call.arguments.items.empty()) return {.kind = Value::name, .word = word};
    return call.arguments.items.size() == 1 || word.starts_with("aclCreate") ? call.arguments[0]
                                                                             : call.arguments;
  }

  Value look_up(const std::string& word) const {
    if (word == "true" || word == "True") return number_of(1);
    if (word == "false" || word == "False") return number_of(0);
    const auto found = variables_.find(word);
    Value value = found != variables_.end() ? found->second : Value{.kind = Value::name, .word = word};
    value.variable = word;
    return value;
  }

  void enter(Index parameters, const Value& arguments) {
    if (depth_ == kMostCallDepth) return;
    const Variables outside = variables_;
    const Index end = tokens_.skip(parameters) - 1;
    std::size_t position = 0;
    for (Index at = parameters + 1; at < end; at = std::max(tokens_.skip(at), after_template(at))) {
      const bool has_default = tokens_.is(at + 1, "=");
      if (!tokens_.is_word(at) || !follows_type(at) ||
          !(has_default || tokens_.is(at + 1, ",") || at + 1 == end))
        continue;
      Index value = at + 2;
      const bool given = position < arguments.items.size();
      variables_[std::string(tokens_[at].text)] = given || !has_default ? arguments[position] : sum(value);
      ++position;
    }
    ++depth_;
    scan(end + 2, tokens_.skip(end + 1));
    --depth_;
    variables_ = outside;
  }

  const Tokens tokens_;
  const CallReader reader_;
  Variables variables_;
  std::map<std::string, Index> functions_;  // where their parameters start
  Variables structures_;                    // with the defaults of their fields
  std::vector<Value> records_;
  std::vector<Index> parameterised_;  // where their bodies start
  int depth_ = 0;
  int nesting_ = 0;
  std::size_t steps_ = 0;
};

bool flatten(const Value& value, std::vector<Number>& numbers) {
  if (value.kind == Value::number) numbers.push_back(value.value);
  if (value.kind != Value::list && value.kind != Value::filled) return value.kind == Value::number;
  return std::ranges::all_of(value.items, [&](const Value& item) { return flatten(item, numbers); });
}

}  // namespace

const Value& Value::operator[](std::size_t index) const {
  static const Value kUnknown;
  return index < items.size() ? items[index] : kUnknown;
}

std::optional<std::vector<Number>> Value::numbers() const {
  std::vector<Number> all;
  return flatten(*this, all) ? std::optional(all) : std::nullopt;
}

void follow_calls(std::string_view source, const CallReader& reader) { Interpreter(source, reader).run(); }

Value parse_literal(std::string_view text) {
  return Interpreter(text, [](const WrittenCall&, Variables&) { return true; }).literal();
}

}  // namespace ascsim::op
