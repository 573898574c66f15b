/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names the speaker of audio that a program holds in memory.
 *
 *   appsrc ROSTER CLIP.raw...
 *
 * Each clip is one utterance of 16-bit mono samples at 16 kHz. */
#include <gst/app/gstappsrc.h>
#include <gst/speakerid/speakerid.h>
#include <locale.h>

#define PIPELINE \
  "appsrc name=source format=time caps=\"audio/x-raw, format=S16LE, " \
  "layout=interleaved, rate=16000, channels=1\" ! " \
  "speakerid name=id track=false ! fakesink"
#define BYTES_PER_SECOND (2 * 16000)

/* @position is the time at which the clip starts, and then where it ends. */
static gboolean
push_clip (GstElement *source, const gchar *path, GstClockTime *position,
    GError **error)
{
  gchar *samples;
  gsize size;

  if (!g_file_get_contents (path, &samples, &size, error))
    return FALSE;

  GstBuffer *buffer = gst_buffer_new_wrapped (samples, size);

  GST_BUFFER_PTS (buffer) = *position;
  *position += gst_util_uint64_scale (size, GST_SECOND, BYTES_PER_SECOND);
  gst_app_src_push_buffer (GST_APP_SRC (source), buffer);
  gst_element_send_event (source, gst_speaker_event_new_end_utterance ());
  return TRUE;
}

static void
print_decisions (GstElement *pipeline, GError **error)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  for (gboolean playing = TRUE; playing;) {
    g_autoptr (GstMessage) message =
        gst_bus_timed_pop (bus, GST_CLOCK_TIME_NONE);
    g_autoptr (GstSpeakerDecision) decision =
        gst_speaker_decision_parse (message);

    if (decision)
      g_print ("%s\t%.2f\n", decision->speaker, decision->confidence);
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
      gst_message_parse_error (message, error, NULL);
    playing = !*error && GST_MESSAGE_TYPE (message) != GST_MESSAGE_EOS;
  }
}

int
main (int argc, char **argv)
{
  setlocale (LC_ALL, "");
  gst_init (&argc, &argv);
  if (argc < 3) {
    g_printerr ("Usage: %s ROSTER CLIP.raw...\n", argv[0]);
    return 2;
  }

  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch (PIPELINE, &error);

  if (!error) {
    g_autoptr (GstElement) source =
        gst_bin_get_by_name (GST_BIN (pipeline), "source");
    GstClockTime position = 0;

    gst_child_proxy_set (
        GST_CHILD_PROXY (pipeline), "id::roster", argv[1], NULL);
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    for (int i = 2; i < argc && !error; i++)
      push_clip (source, argv[i], &position, &error);
    gst_app_src_end_of_stream (GST_APP_SRC (source));
    if (!error)
      print_decisions (pipeline, &error);
    gst_element_set_state (pipeline, GST_STATE_NULL);
  }
  if (error)
    g_printerr ("%s\n", error->message);
  return error != NULL;
}
