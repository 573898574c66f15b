/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Feeds a file from memory through copies of a gst-launch fragment, all in one
 * thread, and prints what that cost.
 *
 *   feed FILE CAPS BYTES-PER-SECOND BYTES-PER-BUFFER STREAMS FRAGMENT */
#include "gstspeakerelements.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static gint n_allocations; /* atomic */

/* GLib's allocators all end in these two. A sanitizer has its own. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) && \
    !defined(__clang__)
extern void *__libc_malloc (size_t size);
extern void *__libc_calloc (size_t count, size_t size);

__attribute__ ((visibility ("default"))) void *
malloc (size_t size)
{
  g_atomic_int_inc (&n_allocations);
  return __libc_malloc (size);
}

__attribute__ ((visibility ("default"))) void *
calloc (size_t count, size_t size)
{
  g_atomic_int_inc (&n_allocations);
  return __libc_calloc (count, size);
}
#endif

typedef struct
{
  GstElement *pipeline;
  GstPad *pad;
} Stream;

static gdouble
resident_megabytes (void)
{
  g_autofree gchar *pages = NULL;

  g_file_get_contents ("/proc/self/statm", &pages, NULL, NULL);
  return g_ascii_strtod (strchr (pages, ' '), NULL) * sysconf (_SC_PAGESIZE) /
      1e6;
}

/* Messages are made and dropped, as if an application read them. */
static GstBusSyncReply
watch_bus (GstBus *bus, GstMessage *message, gpointer data)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    g_error (
        "%s", gst_structure_to_string (gst_message_get_structure (message)));
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
    return GST_BUS_PASS;
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static Stream
start_stream (const gchar *fragment, GstCaps *caps)
{
  g_autoptr (GError) error = NULL;
  GstElement *bin = gst_parse_bin_from_description (fragment, TRUE, &error);
  Stream stream = { gst_pipeline_new (NULL),
    gst_pad_new ("feed", GST_PAD_SRC) };
  GstSegment segment;

  g_assert_no_error (error);

  g_autoptr (GstPad) entry = gst_element_get_static_pad (bin, "sink");

  gst_bus_set_sync_handler (
      GST_ELEMENT_BUS (stream.pipeline), watch_bus, NULL, NULL);
  gst_bin_add (GST_BIN (stream.pipeline), bin);
  gst_pad_link (stream.pad, entry);
  gst_pad_set_active (stream.pad, TRUE);
  gst_element_set_state (stream.pipeline, GST_STATE_PLAYING);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_push_event (stream.pad, gst_event_new_stream_start ("feed"));
  gst_pad_push_event (stream.pad, gst_event_new_caps (caps));
  gst_pad_push_event (stream.pad, gst_event_new_segment (&segment));
  return stream;
}

static void
finish_stream (const Stream *stream)
{
  gst_pad_push_event (stream->pad, gst_event_new_eos ());
  gst_message_unref (gst_bus_timed_pop (
      GST_ELEMENT_BUS (stream->pipeline), GST_CLOCK_TIME_NONE));
  gst_element_set_state (stream->pipeline, GST_STATE_NULL);
  gst_object_unref (stream->pipeline);
  gst_object_unref (stream->pad);
}

static GstBufferList *
cut_file (const gchar *path, guint64 bytes_per_second, gsize buffer_size)
{
  GstBufferList *buffers = gst_buffer_list_new ();
  gchar *data;
  gsize size;

  if (!g_file_get_contents (path, &data, &size, NULL))
    g_error ("Cannot read %s", path);

  g_autoptr (GstBuffer) whole = gst_buffer_new_wrapped (data, size);

  for (gsize done = 0; done < size; done += buffer_size) {
    GstBuffer *buffer = gst_buffer_copy_region (
        whole, GST_BUFFER_COPY_MEMORY, done, MIN (buffer_size, size - done));

    GST_BUFFER_PTS (buffer) =
        gst_util_uint64_scale (done, GST_SECOND, bytes_per_second);
    gst_buffer_list_add (buffers, buffer);
  }
  return buffers;
}

int
main (int argc, char **argv)
{
  g_return_val_if_fail (argc == 7, EXIT_FAILURE);
  gst_init (NULL, NULL);
  gst_speaker_register_elements (NULL);

  const gdouble empty = resident_megabytes ();
  const guint n_streams = g_ascii_strtoull (argv[5], NULL, 10);
  g_autoptr (GstBufferList) buffers =
      cut_file (argv[1], g_ascii_strtoull (argv[3], NULL, 10),
          g_ascii_strtoull (argv[4], NULL, 10));
  g_autoptr (GstCaps) caps = gst_caps_from_string (argv[2]);
  g_autofree Stream *streams = g_new (Stream, n_streams);
  const guint n_buffers = gst_buffer_list_length (buffers);
  const gdouble input = resident_megabytes () - empty;
  const gint64 start = g_get_monotonic_time ();

  for (guint s = 0; s < n_streams; s++)
    streams[s] = start_stream (argv[6], caps);
  for (guint i = 0; i < n_buffers; i++) {
    if (i == n_buffers / 2)
      g_atomic_int_set (&n_allocations, 0);
    for (guint s = 0; s < n_streams; s++) {
      if (gst_pad_push (streams[s].pad,
              gst_buffer_ref (gst_buffer_list_get (buffers, i))) != GST_FLOW_OK)
        g_error ("The fragment refused a buffer");
    }
  }
  printf ("allocations=%d ", g_atomic_int_get (&n_allocations));
  printf ("megabytes=%.2f ", resident_megabytes () - input);
  for (guint s = 0; s < n_streams; s++)
    finish_stream (&streams[s]);
  printf ("seconds=%.6f\n", (g_get_monotonic_time () - start) / 1e6);
  return EXIT_SUCCESS;
}
