// Times OpenCV's calcHist on one core, on the bytes of stdin, to set beside histogram-sweep.
#include "stdin.hpp"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <chrono>

int main() {
    constexpr int row_bytes = 4096, bin_count = 256;
    std::vector<unsigned char> input = read_stdin();
    if (input.empty() || input.size() % row_bytes != 0) {
        std::fputs("opencv-histogram: stdin must have a multiple of 4096 bytes\n", stderr);
        return 1;
    }
    const std::vector<cv::Mat> images{
        cv::Mat(static_cast<int>(input.size() / row_bytes), row_bytes, CV_8U, input.data())};
    cv::setNumThreads(1);

    std::chrono::duration<double, std::milli> best = std::chrono::hours(1);
    for (int run = 0; run < 5; run++) {
        cv::Mat bins;
        const auto start = std::chrono::steady_clock::now();
        cv::calcHist(images, {0}, cv::noArray(), bins, {bin_count}, {0, bin_count});
        best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    }
    std::printf("%.3f GB/s: %zu bytes in %.4f ms\n", input.size() / 1e6 / best.count(), input.size(), best.count());
}
