#include "sim/advise/source_edit.h"

#include <boost/describe.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value_from.hpp>
#include <boost/json/value_to.hpp>

namespace ascsim::advise {

BOOST_DESCRIBE_ENUM(SourceEdit::Action, insert_before, replace, insert_before_loop, insert_after_loop)
BOOST_DESCRIBE_STRUCT(SourcePlace, (), (file, line, words))
BOOST_DESCRIBE_STRUCT(SourceEdit, (), (action, frames, statements))
BOOST_DESCRIBE_STRUCT(Repair, (), (for_race, edits, what, rests_on_our_reading))

std::string to_json(const std::vector<Repair>& repairs) {
  return boost::json::serialize(boost::json::value_from(repairs));
}

std::vector<Repair> repairs_from_json(const std::string& text) {
  boost::json::parse_options options;
  options.allow_invalid_utf8 = true;  // paths are bytes
  return boost::json::value_to<std::vector<Repair>>(boost::json::parse(text, {}, options));
}

}  // namespace ascsim::advise
