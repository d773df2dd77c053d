#include "row.h"

#include <math.h>

enum { COUNT = 250007, SAMPLES = 512 };

static double normal_cdf(double x) {
    return 0.5 * erfc(-x * M_SQRT1_2);
}

static double call_price(double spot, double strike, double years) {
    double spread = 0.3 * sqrt(years);
    double d1 = (log(spot / strike) + 0.065 * years) / spread;
    return (spot * normal_cdf(d1)) - (strike * exp(-0.02 * years) * normal_cdf(d1 - spread));
}

static void black_scholes(const union value *arg) {
    for (int i = 0; i < COUNT; i++)
        arg[0].f32[i] = (float)call_price(arg[1].f32[i], arg[2].f32[i], arg[3].f32[i]);
}

static void black_scholes_double(const union value *arg) {
    for (int i = 0; i < COUNT; i++)
        arg[0].f64[i] = call_price(arg[1].f64[i], arg[2].f64[i], arg[3].f64[i]);
}

static void gelu(const union value *arg) {
    for (int i = 0; i < COUNT; i++) {
        double x = arg[1].f32[i];
        arg[0].f32[i] = (float)(0.5 * x * (1 + tanh(0.7978845608 * (x + 0.044715 * x * x * x))));
    }
}

static void tone_curve(const union value *arg) {
    for (int i = 0; i < COUNT; i++) {
        double x = arg[1].f32[i];
        arg[0].f32[i] = (float)(x <= 0.0031308 ? 12.92 * x : (1.055 * pow(x, 1 / 2.4)) - 0.055);
    }
}

static void haversine(const union value *arg) {
    for (int i = 0; i < COUNT; i++) {
        double north = sin((arg[1].f64[i] - 0.9) / 2);
        double east = sin((arg[2].f64[i] - 0.2) / 2);
        arg[0].f64[i] = 2 * 6371 * asin(sqrt((north * north) + (cos(0.9) * cos(arg[1].f64[i]) * east * east)));
    }
}

static void periodogram(const union value *arg) {
    for (int i = 0; i < 4 * SAMPLES; i++) {
        double real = 0;
        double imaginary = 0;
        for (int k = 0; k < SAMPLES; k++) {
            real += arg[1].f32[k] * cos(0.01 * i * arg[2].f32[k]);
            imaginary += arg[1].f32[k] * sin(0.01 * i * arg[2].f32[k]);
        }
        arg[0].f32[i] = (float)hypot(real, imaginary);
    }
}

#define OPTIONS(type) \
    {OUT(type, COUNT), IN(type, COUNT, 5, 30), IN(type, COUNT, 1, 100), IN(type, COUNT, 0.25, 10), INT(COUNT)}

static const struct row rows[] = {
    {"black_scholes", .defines = "typedef float real;\n", .global = {COUNT}, .local = {128}, .args = OPTIONS(F32),
     .reference = black_scholes},
    {"black_scholes_double", "black_scholes", "typedef double real;\n", .global = {COUNT}, .local = {128},
     .args = OPTIONS(F64), .reference = black_scholes_double},
    {"gelu", .global = {COUNT}, .args = {OUT(F32, COUNT), IN(F32, COUNT, -5, 5)}, .reference = gelu},
    {"tone_curve", .global = {COUNT}, .args = {OUT(F32, COUNT), IN(F32, COUNT, 0, 1)}, .reference = tone_curve},
    {"haversine", .global = {COUNT}, .local = {64}, .reference = haversine,
     .args = {OUT(F64, COUNT), IN(F64, COUNT, -1.5, 1.5), IN(F64, COUNT, -2, 2), INT(COUNT)}},
    {"periodogram", .global = {4 * SAMPLES}, .local = {64}, .reference = periodogram, .tolerance = 1e-3,
     .args = {OUT(F32, 4 * SAMPLES), IN(F32, SAMPLES, -1, 1), IN(F32, SAMPLES, 0, 5), INT(SAMPLES)}},
};
DEFINE_CLASS(math, KERNEL_CLASS);
