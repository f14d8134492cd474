// Tests runs against a reference through the library: client REFERENCE RUN...
#include <ensign/error.hpp>
#include <ensign/test.hpp>
#include <iostream>

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  try {
    const ensign::Report report = ensign::test({.reference = argv[1], .runs = {argv + 2, argv + argc}});
    std::cout << report.render(ensign::Format::text);
    return static_cast<int>(report.verdict());
  } catch (const ensign::Error& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
