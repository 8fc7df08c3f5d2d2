// This follows each student's source, so it sees that student's `phase`.
void sort_by_phases(float* keys, int n) {
    for (int count = 0; count < n; count++) phase<<<n / 512 + 1, 256>>>(keys, n, count % 2);
}
