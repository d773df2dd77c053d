#pragma once

#include <cstdio>
#include <vector>

inline std::vector<unsigned char> read_stdin() {
    std::vector<unsigned char> input, block(1 << 20);
    while (const size_t got = std::fread(block.data(), 1, block.size(), stdin))
        input.insert(input.end(), block.begin(), block.begin() + got);
    return input;
}
