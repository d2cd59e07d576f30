/* Programs with faults for `diagnose` to find. For two ranks. */
#include <pthread.h>

#include "scenario.h"

/* MPI lets all of these pass. */
static void unnoticed_faults(void) {
  static int numbers[8];
  MPI_Request requests[2];
  MPI_Datatype pair;
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  if (rank == 0) {
    for (int tag = 0; tag < 5; ++tag) MPI_Send(numbers, 1, pair, 1, tag, WORLD);
  } else {
    MPI_Recv(numbers, 2, MPI_FLOAT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < 2; ++i) MPI_Irecv(&numbers[i], 2, MPI_INT, 0, 1 + i, WORLD, &requests[i]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Irecv(&numbers[4], 2, MPI_INT, 0, 3, WORLD, &requests[0]);
  }
  MPI_Allreduce(MPI_IN_PLACE, numbers, 1, MPI_INT, rank == 0 ? MPI_MIN : MPI_MAX, WORLD);
}

static void late_duplicate(void) {
  MPI_Comm copy;
  if (rank == 1) receive_one(0, 0, WORLD);
  MPI_Comm_dup(WORLD, &copy);
  if (rank == 0) send_one(1, 0, WORLD);
}

static void* meet(void* unused) {
  MPI_Barrier(WORLD);
  return unused;
}

/* The thread has ended, so it cannot send what is waited for. */
static void threads_gone(void) {
  pthread_t other;
  int in = 0;
  MPI_Request request;
  pthread_create(&other, NULL, meet, NULL);
  pthread_join(other, NULL);
  MPI_Irecv(&in, 1, MPI_INT, 1 - rank, 0, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void overlapping_calls(void) {
  static int numbers[16];
  MPI_Request request;
  MPI_Sendrecv(numbers, 4, MPI_INT, 1 - rank, 0, numbers + 1, 4, MPI_INT, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(numbers, 4, MPI_INT, 1 - rank, 0, numbers + 4, 4, MPI_INT, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Irecv(numbers + 8, 4, MPI_INT, 1 - rank, 0, WORLD, &request);
  MPI_Allreduce(numbers, numbers + 9, 1, MPI_INT, MPI_MAX, WORLD);
  MPI_Send(numbers, 4, MPI_INT, 1 - rank, 0, WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void receive_probed(const MPI_Status* probed) { receive_one(probed->MPI_SOURCE, probed->MPI_TAG, WORLD); }

/* For three ranks. The first probe could have found either message. */
static void probes_racing(void) {
  MPI_Status first;
  MPI_Status other;
  if (rank != 0) send_one(0, 0, WORLD);
  if (rank == 1) send_one(0, 1, WORLD);
  if (rank != 0) return;
  MPI_Probe(MPI_ANY_SOURCE, 0, WORLD, &first);
  MPI_Probe(1, 1, WORLD, &other);
  MPI_Probe(first.MPI_SOURCE, 0, WORLD, &first);
  receive_probed(&first);
  receive_probed(&other);
  receive_one(3 - first.MPI_SOURCE, 0, WORLD);
}

/* For three ranks. In each round rank 2 sends only once the wildcard has chosen, though before it has returned. */
static void wildcards_chosen_early(void) {
  for (int tag = 0; tag < 3; ++tag) {
    int in = 0;
    MPI_Status status;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 2) receive_one(0, 9, WORLD);
    if (rank != 0) send_one(0, tag, WORLD);
    if (rank == 1 && tag == 2) send_one(0, tag, WORLD);
    if (rank != 0) continue;
    if (tag == 0) MPI_Probe(MPI_ANY_SOURCE, tag, WORLD, &status);
    if (tag == 1) MPI_Mprobe(MPI_ANY_SOURCE, tag, WORLD, &message, &status);
    if (tag == 2) MPI_Irecv(&in, 1, MPI_INT, MPI_ANY_SOURCE, tag, WORLD, &request);
    if (tag == 2) receive_one(1, tag, WORLD);
    send_one(2, 9, WORLD);
    if (tag == 0) receive_probed(&status);
    if (tag == 1) MPI_Mrecv(&in, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    receive_one(2, tag, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
}

static void too_long(void) {
  int numbers[2] = {0};
  if (rank == 0) MPI_Send(numbers, 2, MPI_INT, 1, 0, WORLD);
  if (rank == 1) MPI_Recv(numbers, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static void after_finalize(void) {
  MPI_Finalize();
  MPI_Barrier(WORLD);
}

const struct Scenario fault_scenarios[] = {{"unnoticed_faults", unnoticed_faults},
                                           {"late_duplicate", late_duplicate},
                                           {"threads_gone", threads_gone},
                                           {"overlapping_calls", overlapping_calls},
                                           {"probes_racing", probes_racing},
                                           {"wildcards_chosen_early", wildcards_chosen_early},
                                           {"too_long", too_long},
                                           {"after_finalize", after_finalize},
                                           {NULL, NULL}};
