// Times CUB's DeviceHistogram::HistogramEven on the bytes of stdin, to set beside histogram-sweep on the same GPU.
#include "stdin.hpp"

#include <cub/cub.cuh>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr int bin_count = 256;
constexpr size_t beyond_cache = 256 << 20;

void check(cudaError_t error) {
    if (error != cudaSuccess) {
        std::fprintf(stderr, "cub-histogram: %s\n", cudaGetErrorString(error));
        std::exit(1);
    }
}

// The shortest mean time of `calls` calls in a row, in milliseconds.
template <typename Call> float shortest(int calls, Call call) {
    cudaEvent_t start, end;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    float best = INFINITY;
    for (int round = 0; round < 32; round++) {
        check(cudaEventRecord(start));
        for (int i = 0; i < calls; i++)
            call();
        check(cudaEventRecord(end));
        check(cudaEventSynchronize(end));
        float ms;
        check(cudaEventElapsedTime(&ms, start, end));
        best = std::min(best, ms / calls);
    }
    return best;
}

} // namespace

int main() {
    const std::vector<unsigned char> input = read_stdin();
    if (input.empty() || input.size() > INT_MAX) {
        std::fputs("cub-histogram: stdin must have from 1 to 2^31 - 1 bytes\n", stderr);
        return 1;
    }
    // As in histogram-sweep, copies of a small input take turns, so that none stays in the cache.
    std::vector<unsigned char *> copies(std::clamp<size_t>(beyond_cache / input.size(), 1, 256));
    for (unsigned char *&copy : copies) {
        check(cudaMalloc(&copy, input.size()));
        check(cudaMemcpy(copy, input.data(), input.size(), cudaMemcpyHostToDevice));
    }
    unsigned *bins;
    check(cudaMalloc(&bins, bin_count * sizeof *bins));

    void *scratch = nullptr;
    size_t scratch_bytes = 0, turn = 0;
    const auto count = [&] {
        check(cub::DeviceHistogram::HistogramEven(scratch, scratch_bytes, copies[turn++ % copies.size()], bins,
                                                  bin_count + 1, 0, bin_count, static_cast<int>(input.size())));
    };
    count(); // Without scratch memory, this only asks how much it needs.
    check(cudaMalloc(&scratch, scratch_bytes));
    // A run of calls hides the cost of launching them. CUB gets whichever way is faster.
    const float ms = std::min(shortest(1, count), shortest(16, count));

    std::vector<unsigned> got(bin_count), wanted(bin_count);
    check(cudaMemcpy(got.data(), bins, bin_count * sizeof *bins, cudaMemcpyDeviceToHost));
    for (const unsigned char byte : input)
        wanted[byte]++;
    std::printf("%.3f GB/s: %zu bytes in %.4f ms, %s\n", input.size() / 1e6 / ms, input.size(), ms,
                got == wanted ? "verified" : "wrong");
    return got == wanted ? 0 : 2;
}
