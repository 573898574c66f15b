/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "source.h"

#include "base/error.h"
#include "common/gstspeakercapture.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

/* Of the two readers, the one that is not in use has its state locked. Each is
 * made when it is first needed; the pipeline owns them. */
struct _Source
{
  GstBin *pipeline;
  GstPad *consumer;
  GstElement *decoder; /* uridecodebin */
  /* Finding a decoder takes longer than identifying a short clip, so the
   * commonest kind of file has a fixed reader. */
  GstElement *wav_file, *wav_parser;
};

Source *
source_new (GstBin *pipeline, GstElement *consumer)
{
  return g_memdup2 (
      &(Source){ pipeline, gst_element_get_static_pad (consumer, "sink") },
      sizeof (Source));
}

void
source_free (Source *self)
{
  gst_object_unref (self->consumer);
  g_free (self);
}

gboolean
source_has (const Source *self, GstObject *object)
{
  return object == (gpointer) self->wav_file ||
      object == (gpointer) self->wav_parser ||
      (self->decoder &&
          gst_object_has_as_ancestor (object, GST_OBJECT (self->decoder)));
}

static gchar *
uri_of (const gchar *location, GError **error)
{
  GStatBuf status;

  if (g_str_equal (location, "-"))
    return g_strdup ("fd://0");
  if (g_stat (location, &status) != 0 || g_access (location, R_OK) != 0) {
    const gint number = errno;

    if (strstr (location, "://") && gst_uri_is_valid (location))
      return g_strdup (location);
    g_set_error_literal (error, G_FILE_ERROR, g_file_error_from_errno (number),
        g_strerror (number));
  } else if (S_ISDIR (status.st_mode)) {
    g_set_error_literal (
        error, SID_ERROR, SID_ERROR_INPUT, "This is a folder, not a recording");
  } else if (S_ISREG (status.st_mode) && status.st_size == 0) {
    g_set_error_literal (
        error, SID_ERROR, SID_ERROR_INPUT, "The file is empty");
  } else {
    return gst_filename_to_uri (location, error);
  }
  return NULL;
}

static gboolean
is_pcm_wav (const gchar *path)
{
  enum
  {
    INTEGERS = 1,
    FLOATS = 3,
    EXTENSIBLE = 0xfffe
  };
  FILE *file =
      g_file_test (path, G_FILE_TEST_IS_REGULAR) ? g_fopen (path, "rbe") : NULL;
  guint8 header[46] = { 0 };

  if (!file)
    return FALSE;

  const gboolean complete = fread (header, sizeof header, 1, file) == 1;
  const guint tag = GST_READ_UINT16_LE (header + 20);
  const guint format =
      tag == EXTENSIBLE ? GST_READ_UINT16_LE (header + 44) : tag;

  fclose (file);
  return complete && memcmp (header, "RIFF", 4) == 0 &&
      memcmp (header + 8, "WAVEfmt ", 8) == 0 &&
      (format == INTEGERS || format == FLOATS);
}

/* The first audio track is the recording. */
static void
link_audio (GstElement *reader, GstPad *pad, gpointer data)
{
  gst_pad_link_full (
      pad, ((Source *) data)->consumer, GST_PAD_LINK_CHECK_HIERARCHY);
}

static gboolean
open_wav (Source *self, const gchar *path, GError **error)
{
  if (!self->wav_parser) {
    self->wav_file = gst_speaker_add_element (self->pipeline, "filesrc", error);
    self->wav_parser = self->wav_file
        ? gst_speaker_add_element (self->pipeline, "wavparse", error)
        : NULL;
    if (!self->wav_parser)
      return FALSE;
    gst_element_link (self->wav_file, self->wav_parser);
  }

  g_autoptr (GstPad) pad = gst_element_get_static_pad (self->wav_parser, "src");

  link_audio (self->wav_parser, pad, self);
  g_object_set (self->wav_file, "location", path, NULL);
  return TRUE;
}

static gboolean
open_any (Source *self, const gchar *uri, GError **error)
{
  g_autoptr (GstPad) wav_pad = gst_pad_get_peer (self->consumer);

  if (wav_pad)
    gst_pad_unlink (wav_pad, self->consumer);
  if (!self->decoder) {
    g_autoptr (GstCaps) audio = gst_caps_new_empty_simple ("audio/x-raw");

    self->decoder =
        gst_speaker_add_element (self->pipeline, "uridecodebin", error);
    if (!self->decoder)
      return FALSE;
    g_object_set (
        self->decoder, "caps", audio, "expose-all-streams", FALSE, NULL);
    g_signal_connect (
        self->decoder, "pad-added", G_CALLBACK (link_audio), self);
  }
  g_object_set (self->decoder, "uri", uri, NULL);
  return TRUE;
}

static void
set_idle (GstElement *element, gboolean idle)
{
  if (!element)
    return;
  gst_element_set_locked_state (element, idle);
  if (idle)
    gst_element_set_state (element, GST_STATE_NULL);
}

gboolean
source_open (Source *self, const gchar *location, GError **error)
{
  g_autofree gchar *uri = uri_of (location, error);
  const gboolean wav = uri && is_pcm_wav (location);

  set_idle (self->wav_file, !wav);
  set_idle (self->wav_parser, !wav);
  set_idle (self->decoder, wav);
  return uri &&
      (wav ? open_wav (self, location, error) : open_any (self, uri, error));
}
