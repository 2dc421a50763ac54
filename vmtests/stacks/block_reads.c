/* Makes each read of a file wait until this program is killed, as on a file server that is down. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/fanotify.h>
#include <unistd.h>

int main(int count, char** arguments) {
    int watcher = fanotify_init(FAN_CLASS_CONTENT, O_RDONLY);
    if (count != 2 ||
        fanotify_mark(watcher, FAN_MARK_ADD, FAN_ACCESS_PERM, AT_FDCWD, arguments[1]) != 0) {
        perror("block_reads");
        return 1;
    }
    return pause();
}
