// Adds the first `count` elements of two vectors.
kernel void vecadd(global const int *a, global const int *b, global int *c, int count)
{
    int index = get_global_id(0);
    if (index < count)
        c[index] = a[index] + b[index];
}
