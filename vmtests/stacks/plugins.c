/*
 * This is a program that loads the given libraries one after the other, and runs each for 500 ms of
 * CPU time. With -DWORK=name, it is such a library. They all get the same address.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

#ifdef WORK
void WORK(void) {
    for (volatile long i = 0; i < 100000; i++)
        continue;
}

void run(void) {
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 2;)
        WORK();
}
#else
int main(int count, char** arguments) {
    for (int i = 1; i < count; i++) {
        void* library = dlopen(arguments[i], RTLD_NOW);
        void (*run)(void) = (void (*)(void))dlsym(library, "run");
        printf("%p\n", (void*)run);
        run();
        dlclose(library);
    }
    return 0;
}
#endif
