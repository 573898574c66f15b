/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/parallel.h"

#include <sched.h>

typedef struct
{
  SidTask task;
  gpointer data;
  guint count;
  gint next; /* atomic */
} Work;

static gpointer
take_tasks (gpointer data)
{
  Work *work = data;
  guint index;

  while ((index = g_atomic_int_add (&work->next, 1)) < work->count)
    work->task (index, work->data);
  return NULL;
}

/* Before GLib 2.80, g_get_num_processors() also counts the cores that taskset
 * or a container has put out of reach. */
guint
sid_parallel_threads (guint jobs)
{
  cpu_set_t allowed;

  if (jobs)
    return jobs;
  return sched_getaffinity (0, sizeof allowed, &allowed) == 0
      ? (guint) CPU_COUNT (&allowed)
      : g_get_num_processors ();
}

void
sid_parallel_for (guint count, guint jobs, SidTask task, gpointer data)
{
  const guint n_threads = MIN (sid_parallel_threads (jobs), count);
  g_autofree GThread **threads = g_new (GThread *, n_threads);
  Work work = { task, data, count, 0 };

  for (guint i = 1; i < n_threads; i++)
    threads[i] = g_thread_new ("speakerid-job", take_tasks, &work);
  take_tasks (&work);
  for (guint i = 1; i < n_threads; i++)
    g_thread_join (threads[i]);
}
