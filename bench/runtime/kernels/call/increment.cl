/* The second argument is only there for the host's reference. */
__kernel void increment(__global int *counter, int launches) {
    atomic_inc(counter);
}
