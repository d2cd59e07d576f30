/* What ranks do besides communicating, and the ways in which they end. For two ranks. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenario.h"

static void ping_pong(void) {
  if (rank == 0) send_one(1, 0, MPI_COMM_WORLD);
  receive_one(1 - rank, 0, MPI_COMM_WORLD);
  if (rank == 1) send_one(0, 0, MPI_COMM_WORLD);
}

static void user_events(void) {
  if (rank == 1) clew_name_tag(0, "ball");
  ping_pong();
  if (rank == 1) return;
  clew_name_tag(5, "five");
  clew_name_tag(5, "other");
  const struct clew_attribute attributes[] = {{"level", -3}, {"pid", 9}};
  clew_event_with("flush", attributes, 2);
  clew_event("");
  clew_event(NULL);
}

static void past_limits(void) {
  enum { Names = 300, Requests = 1005 };
  static char names[Names][16], long_name[257];
  struct clew_attribute attributes[Names];
  for (int i = 0; i < Names; ++i) {
    snprintf(names[i], sizeof names[i], "a%d", i);
    attributes[i] = (struct clew_attribute){names[i], i};
    clew_event_with("one", &attributes[i], 1);
  }
  clew_event_with("kept", attributes, 64);
  clew_event_with("lost", attributes, 65);
  memset(long_name, 'x', 256);
  clew_event(long_name + 1);
  clew_event(long_name);
  static int in[Requests];
  static MPI_Request requests[Requests];
  for (int i = 0; i < Requests; ++i) MPI_Irecv(&in[i], 1, MPI_INT, 0, 0, WORLD, &requests[i]);
}

static void children(void) {
  clew_event("before");
  const pid_t child = fork();
  if (child == 0) {
    for (int i = 0; i < 10000; ++i) clew_event("in_child");
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  REQUIRE(status == 0);
  REQUIRE(system("echo from a shell && mpi_scenario without_mpi") == 0);
  ping_pong();
}

static void append_pid(const char* name) {
  FILE* file = fopen(name, "a");
  REQUIRE(file != NULL);
  fprintf(file, "%d\n", getpid());
  fclose(file);
}

/* Leaves its process id in the file `pids`, and creates `ready` once the events are written. */
static void begin_to_end(void) {
  append_pid("pids");
  ping_pong();
  if (rank == 0) append_pid("ready");
}

static void wait_for_ever(void) { receive_one(MPI_ANY_SOURCE, 1, MPI_COMM_WORLD); }

static void hang(void) {
  begin_to_end();
  wait_for_ever();
}

static void stubborn_hang(void) {
  signal(SIGTERM, SIG_IGN);
  hang();
}

static void call_abort(void) {
  begin_to_end();
  if (rank == 0) MPI_Abort(MPI_COMM_WORLD, 42);
  wait_for_ever();
}

static void die_of(int signal) {
  begin_to_end();
  if (rank == 0) raise(signal);
  wait_for_ever();
}

static void crash(void) { die_of(SIGSEGV); }
static void killed(void) { die_of(SIGKILL); }

/* To the recorder, a limit on the size of files is as a full disk. */
static void outgrow_file(void) {
  const struct rlimit limit = {1 << 18, 1 << 18};
  if (rank == 1) setrlimit(RLIMIT_FSIZE, &limit);
  for (int i = 0; i < 3000; ++i) ping_pong();
}

/* As a wild pointer might: finds an event by its name in the recorder's mapping, and overwrites its start. */
static void overwrite_record(void) {
  ping_pong();
  if (rank == 1) return;
  clew_event("bullseye");
  clew_event("lost");
  FILE* maps = fopen("/proc/self/maps", "r");
  REQUIRE(maps != NULL);
  for (char line[4096]; fgets(line, sizeof line, maps);) {
    char* begin = NULL;
    char* end = NULL;
    if (!strstr(line, "/rank-") || sscanf(line, "%p-%p", (void**)&begin, (void**)&end) != 2) continue;
    for (char* name = begin; name + 8 <= end; ++name) {
      if (memcmp(name, "bullseye", 8) == 0) memset(name - 18, 0xff, 18);
    }
  }
  fclose(maps);
}

const struct Scenario process_scenarios[] = {{"ping_pong", ping_pong},
                                             {"user_events", user_events},
                                             {"past_limits", past_limits},
                                             {"children", children},
                                             {"hang", hang},
                                             {"stubborn_hang", stubborn_hang},
                                             {"abort", call_abort},
                                             {"crash", crash},
                                             {"killed", killed},
                                             {"outgrow_file", outgrow_file},
                                             {"overwrite_record", overwrite_record},
                                             {NULL, NULL}};
