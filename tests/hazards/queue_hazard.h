/* Shared by the hazard programs that use a POSIX message queue. */
#ifndef TESTS_QUEUE_HAZARD_H
#define TESTS_QUEUE_HAZARD_H

#include "tests/hazards/hazard.h"

#include <mqueue.h>

/* It has no name left, and holds one message of one byte. */
static inline mqd_t make_queue(void) {
    char name[32];
    snprintf(name, sizeof name, "/hazard-%d", (int)getpid());
    mqd_t queue =
        mq_open(name, O_CREAT | O_RDWR, 0600, &(struct mq_attr){.mq_maxmsg = 1, .mq_msgsize = 1});
    require(queue >= 0 && !mq_unlink(name), "cannot make a queue");
    return queue;
}

#endif
