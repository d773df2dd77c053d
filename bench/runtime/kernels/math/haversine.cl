__kernel void haversine(__global double *kilometres, __global const double *latitude, __global const double *longitude,
                        int n) {
    int i = get_global_id(0);
    if (i < n) {
        double north = sin((latitude[i] - 0.9) / 2);
        double east = sin((longitude[i] - 0.2) / 2);
        kilometres[i] = 2 * 6371 * asin(sqrt(north * north + cos(0.9) * cos(latitude[i]) * east * east));
    }
}
