real normal_cdf(real x) {
    return erfc(-x * (real)M_SQRT1_2) / 2;
}

__kernel void black_scholes(__global real *price, __global const real *spot, __global const real *strike,
                            __global const real *years, int n) {
    const real rate = 0.02;
    const real volatility = 0.3;
    int i = get_global_id(0);
    if (i >= n)
        return;
    real spread = volatility * sqrt(years[i]);
    real d1 = (log(spot[i] / strike[i]) + (rate + volatility * volatility / 2) * years[i]) / spread;
    price[i] = spot[i] * normal_cdf(d1) - strike[i] * exp(-rate * years[i]) * normal_cdf(d1 - spread);
}
