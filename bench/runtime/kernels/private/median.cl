__kernel void median(__global uchar *out, __global const uchar *in, int width) {
    int x = get_global_id(0) + 1;
    int y = get_global_id(1) + 1;
    uchar window[9];
    int count = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            window[count++] = in[(y + dy) * width + x + dx];
    for (int i = 0; i < 5; i++) {
        for (int j = i + 1; j < 9; j++) {
            if (window[j] < window[i]) {
                uchar smaller = window[j];
                window[j] = window[i];
                window[i] = smaller;
            }
        }
    }
    out[y * width + x] = window[4];
}
