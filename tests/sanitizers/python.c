/* Debian's Python, linked with the sanitizer's runtime. LD_PRELOAD would also reach each program that a test starts. */
int Py_BytesMain(int argc, char **argv);

int main(int argc, char **argv) {
    return Py_BytesMain(argc, argv);
}
