__kernel void rgb_to_gray(__global uchar *gray, __global const uchar *rgb, int n) {
    int i = get_global_id(0);
    if (i < n)
        gray[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}
