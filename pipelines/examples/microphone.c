/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Says who is speaking into a microphone, until Ctrl-C.
 *
 *   microphone ROSTER [SOURCE]
 *
 * SOURCE is a gst-launch description, such as "alsasrc device=hw:1". */
#include <glib-unix.h>
#include <gst/speakerid/speakerid.h>
#include <locale.h>

typedef struct
{
  GMainLoop *loop;
  GError *error;
} Listener;

static gboolean
on_message (GstBus *bus, GstMessage *message, gpointer data)
{
  Listener *listener = data;
  g_autoptr (GstSpeakerTurn) turn = gst_speaker_turn_parse (message);

  if (turn && turn->is_final)
    g_print ("%s spoke for %.1f s\n", turn->speaker,
        (gdouble) turn->span.duration / GST_SECOND);
  else if (turn)
    g_print ("%s is speaking\n", turn->speaker);
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR && !listener->error)
    gst_message_parse_error (message, &listener->error, NULL);
  if (listener->error || GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
    g_main_loop_quit (listener->loop);
  return G_SOURCE_CONTINUE;
}

static gboolean
on_interrupt (gpointer loop)
{
  g_main_loop_quit (loop);
  return G_SOURCE_REMOVE;
}

int
main (int argc, char **argv)
{
  setlocale (LC_ALL, "");
  gst_init (&argc, &argv);
  if (argc < 2) {
    g_printerr ("Usage: %s ROSTER [SOURCE]\n", argv[0]);
    return 2;
  }

  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  Listener listener = { loop, NULL };
  g_autofree gchar *description =
      g_strdup_printf ("%s ! queue ! speakerid name=id ! fakesink",
          argc > 2 ? argv[2] : "autoaudiosrc");
  g_autoptr (GstElement) pipeline =
      gst_parse_launch (description, &listener.error);

  if (!listener.error) {
    g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

    gst_child_proxy_set (
        GST_CHILD_PROXY (pipeline), "id::roster", argv[1], NULL);
    gst_bus_add_watch (bus, on_message, &listener);
    g_unix_signal_add (SIGINT, on_interrupt, loop);
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    g_main_loop_run (loop);
    gst_element_set_state (pipeline, GST_STATE_NULL);
    gst_bus_remove_watch (bus);
  }

  g_autoptr (GError) error = listener.error;

  if (error)
    g_printerr ("%s\n", error->message);
  return error != NULL;
}
