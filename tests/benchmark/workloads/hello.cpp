#include <iostream>
#include <vector>

int main() {
  for (const char* word : std::vector{"hello, ", "world\n"}) std::cout << word;
}
