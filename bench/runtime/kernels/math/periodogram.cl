__kernel void periodogram(__global float *power, __global const float *signal, __global const float *times, int n) {
    float frequency = 0.01f * get_global_id(0);
    float real = 0;
    float imaginary = 0;
    for (int k = 0; k < n; k++) {
        real += signal[k] * cos(frequency * times[k]);
        imaginary += signal[k] * sin(frequency * times[k]);
    }
    power[get_global_id(0)] = sqrt(real * real + imaginary * imaginary);
}
