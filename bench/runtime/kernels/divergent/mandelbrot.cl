__kernel void mandelbrot(__global int *out, float step, int limit) {
    int column = get_global_id(0);
    int row = get_global_id(1);
    float real = -2 + column * step;
    float imaginary = -1 + row * step;
    float x = 0;
    float y = 0;
    int steps = 0;
    while (steps < limit && x * x + y * y < 4) {
        float next = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next;
        steps++;
    }
    out[row * get_global_size(0) + column] = steps;
}
