__kernel void ell(__global double *y, __global const int *columns, __global const double *values,
                  __global const double *x, int width, int rows) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    double sum = 0;
    for (int k = 0; k < width; k++) {
        int column = columns[k * rows + row];
        if (column >= 0)
            sum += values[k * rows + row] * x[column];
    }
    y[row] = sum;
}
