/* Does a fixed amount of work below the given number of calls, and prints its CPU time in ns. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static volatile unsigned long counter;

void descend(int depth) {
    if (depth > 0)
        descend(depth - 1);
    for (long i = 0; depth == 0 && i < 100000000; i++)
        counter++;
}

int main(int count, char** arguments) {
    clock_t start = clock();
    descend(count > 1 ? atoi(arguments[1]) : 0);
    printf("%ld000\n", (long)(clock() - start));
    return 0;
}
