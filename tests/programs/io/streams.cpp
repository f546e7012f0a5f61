// Writes and reads a file through C++ streams, and writes to std::cout.
#include <fstream>
#include <iostream>
#include <string>

int main() {
    std::ofstream out("lines");
    for (int i = 0; i < 3000; i++)
        out << "line " << i << std::endl; // written
    out.close();
    std::ifstream in("lines");
    int count = 0;
    for (std::string line; std::getline(in, line);)
        count++;
    std::cout << count << '\n';
}
