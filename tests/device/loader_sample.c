/* Compiled to the object file that loader.c loads. */
float floorf(float value);

int counter = 40;
alignas(16384) int zeros[3000];
int *pointer = &counter;
static const int primes[] = {2, 3, 5, 7, 11};

int step(int index, float value) {
    return ++*pointer + zeros[2999] + primes[index] + (int)floorf(value);
}
