/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Linked in under ThreadSanitizer. GLib's locks are bare futexes and
 * GStreamer's reference counts bare atomics, in code that the sanitizer does
 * not see. These wrappers tell it what they order. */
#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

#define WRAP(name, parameters, arguments, before, after) \
  long name parameters; \
  __attribute__ ((visibility ("default"))) long name parameters \
  { \
    static long (*cached) parameters; \
    long (*real) parameters = __atomic_load_n (&cached, __ATOMIC_RELAXED); \
    if (!real) \
      __atomic_store_n ( \
          &cached, real = dlsym (RTLD_NEXT, #name), __ATOMIC_RELAXED); \
    before; \
    const long result = real arguments; \
    after; \
    return result; \
  }

/* clang-format off */
WRAP (g_mutex_lock, (void *lock), (lock), , __tsan_acquire (lock))
WRAP (g_mutex_trylock, (void *lock), (lock), , if ((int) result) __tsan_acquire (lock))
WRAP (g_mutex_unlock, (void *lock), (lock), __tsan_release (lock), )
WRAP (g_cond_wait, (void *cond, void *lock), (cond, lock), __tsan_release (lock), __tsan_acquire (lock))
WRAP (g_cond_wait_until, (void *cond, void *lock, long time), (cond, lock, time), __tsan_release (lock), __tsan_acquire (lock))
WRAP (g_once_init_enter, (void *once), (once), , __tsan_acquire (once))
WRAP (g_once_init_leave, (void *once, long value), (once, value), __tsan_release (once), )
WRAP (g_async_queue_push, (void *queue, void *item), (queue, item), __tsan_release (queue), )
WRAP (g_async_queue_try_pop, (void *queue), (queue), , __tsan_acquire (queue))
WRAP (g_async_queue_timeout_pop, (void *queue, long time), (queue, time), , __tsan_acquire (queue))
WRAP (gst_atomic_queue_push, (void *queue, void *item), (queue, item), __tsan_release (queue), )
WRAP (gst_atomic_queue_pop, (void *queue), (queue), , __tsan_acquire (queue))
WRAP (gst_mini_object_unref, (void *object), (object), __tsan_release (object), )
WRAP (gst_buffer_pool_acquire_buffer, (void *pool, void **buffer, void *how), (pool, buffer, how), , __tsan_acquire (*buffer))
/* clang-format on */
