__kernel void life(__global int *next, __global const int *board, int width, int height) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    int left = (x + width - 1) % width;
    int right = (x + 1) % width;
    int up = (y + height - 1) % height * width;
    int down = (y + 1) % height * width;
    int neighbours = board[up + left] + board[up + x] + board[up + right] + board[y * width + left] +
                     board[y * width + right] + board[down + left] + board[down + x] + board[down + right];
    next[y * width + x] = neighbours == 3 || (neighbours == 2 && board[y * width + x]);
}
