#include "bench/memory.h"

#include "bench/server/process.h"
#include "bench/timing.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

double bench_peak_megabytes(uint32_t size)
{
    char answer[32];
    bench_name size_text = bench_number(size);
    bench_process child = bench_start(
        (const char *[]){"tripline-bench", "--" BENCH_MEMORY_FLAG, size_text.text, NULL});
    if (!fgets(answer, sizeof answer, child.output))
        bench_fail("measuring memory", "the second process failed");
    bench_stop(&child);
    return strtod(answer, NULL);
}

/* From /proc, since getrusage would count what the parent held before the exec. */
double bench_memory_bytes(pid_t process, const char *label)
{
    char path[32], line[256];
    snprintf(path, sizeof path, "/proc/%d/status", (int)process);
    FILE *status = fopen(path, "r");
    if (!status)
        bench_fail(path, strerror(errno));
    double kibibytes = 0;
    while (fgets(line, sizeof line, status))
        if (strncmp(line, label, strlen(label)) == 0)
            kibibytes = strtod(line + strlen(label), NULL);
    fclose(status);
    if (kibibytes == 0)
        bench_fail(path, "it tells of no memory");
    return kibibytes * 1024;
}

void bench_print_peak(uint32_t size)
{
    bench_run run = {.engine = &bench_tripline,
                     .kind = &bench_town,
                     .size = size,
                     .threads = 1,
                     .ticks = BENCH_TICK_RATE};
    bench_run_interleaved(&run, 1, (bench_method){.repeats = 9});
    printf("%.1f\n", bench_memory_bytes(getpid(), "VmHWM:") / 1e6);
}
