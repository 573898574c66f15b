/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Independent tasks on several threads. */
#pragma once

#include <glib.h>

typedef void (*SidTask) (guint index, gpointer data);

/* Runs @task for each index below @count, starting them in order, on at most
 * @jobs threads (0 for every core), the caller's being one of them. Returns
 * when all are done. */
void sid_parallel_for (guint count, guint jobs, SidTask task, gpointer data);

/* The number of threads that @jobs stands for. */
guint sid_parallel_threads (guint jobs);
