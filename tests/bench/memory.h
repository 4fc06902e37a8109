/* The most memory that the town ever takes, in a process that does nothing else. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#define BENCH_MEMORY_FLAG "peak-of-town"

/* Starts this program again with that flag. */
double bench_peak_megabytes(uint32_t size);

/* What the flag does: plays the town for ten of its seconds, and prints the peak. */
void bench_print_peak(uint32_t size);

/* By its label in /proc/PID/status, such as "VmRSS:". */
double bench_memory_bytes(pid_t process, const char *label);
