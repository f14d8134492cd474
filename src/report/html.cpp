#include "report/characters.hpp"
#include "report/content.hpp"
#include "report/formats.hpp"

namespace ensign {

std::string render_html(const Report::Content& content) {
  return "<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<pre>" + xml_escaped(render_text(content, {})) +
         "</pre>\n";
}

}  // namespace ensign
