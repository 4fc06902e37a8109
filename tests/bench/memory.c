#include "bench/memory.h"

#include "bench/race.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

double bench_peak_megabytes(uint32_t size)
{
    char size_text[16], answer[32] = "";
    snprintf(size_text, sizeof size_text, "%u", size);
    int ends[2], status = 0;
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        bench_fail("starting a process", strerror(errno));
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        execl("/proc/self/exe", "tripline-bench", "--" BENCH_MEMORY_FLAG, size_text, (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    close(ends[1]);
    ssize_t got = read(ends[0], answer, sizeof answer - 1);
    close(ends[0]);
    if (waitpid(child, &status, 0) != child || status != 0 || got <= 0)
        bench_fail("measuring memory", "the second process failed");
    return strtod(answer, NULL);
}

/* From /proc, since getrusage would count what the parent held before the exec. */
static double peak_bytes(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        bench_fail("/proc/self/status", strerror(errno));
    char line[256];
    double kibibytes = 0;
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            kibibytes = strtod(line + 6, NULL);
    fclose(status);
    if (kibibytes == 0)
        bench_fail("/proc/self/status", "it has no VmHWM");
    return kibibytes * 1024;
}

void bench_print_peak(uint32_t size)
{
    bench_run run = {.engine = &bench_tripline, .size = size, .lanes = 1, .ticks = BENCH_TICK_RATE};
    bench_race(&run, 1, (bench_method){.repeats = 9});
    printf("%.1f\n", peak_bytes() / 1e6);
}
