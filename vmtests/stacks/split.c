/*
 * Spends 70% of its CPU time in seventy() and 30% in thirty(), for the given milliseconds of CPU
 * time. It then prints the share of seventy() by its own clock.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static volatile unsigned long counter;

static double cpu_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

void seventy(long size) {
    for (long i = 0; i < 7 * size; i++)
        counter++;
}

void thirty(long size) {
    for (long i = 0; i < 3 * size; i++)
        counter++;
}

int main(int count, char** arguments) {
    double wanted = count > 1 ? atof(arguments[1]) : 0, in_seventy = 0, now = cpu_ms(), start = now;
    while (now - start < wanted) {
        /* Rounds of one length could keep step with the samples. */
        long size = 5000 + rand() % 10000;
        seventy(size);
        in_seventy += cpu_ms() - now;
        thirty(size);
        now = cpu_ms();
    }
    printf("%f\n", in_seventy / (now - start));
    return 0;
}
