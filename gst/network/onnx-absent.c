/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A build without ONNX Runtime opens no network, and so never runs one. */
#include "network/onnx.h"
#include "base/error.h"

gboolean
sid_onnx_is_available (void)
{
  return FALSE;
}

SidOnnx *
sid_onnx_open (const gchar *path, SidArchitecture architecture, GError **error)
{
  g_autofree gchar *name = g_filename_display_name (path);

  g_set_error (error, SID_ERROR, SID_ERROR_SETTINGS,
      "The model %s needs ONNX Runtime, and gst-speakerid was built without it",
      name);
  return NULL;
}

void
sid_onnx_unref (SidOnnx *network)
{
  g_assert_not_reached ();
}

gchar *
sid_onnx_metadata (const SidOnnx *network, const gchar *key)
{
  g_assert_not_reached ();
}

guint
sid_onnx_input_size (const SidOnnx *network, guint axis)
{
  g_assert_not_reached ();
}

gfloat *
sid_onnx_run (const SidOnnx *network, const gfloat *input,
    const gint64 shape[SID_ONNX_RANK], gsize *n_out, GError **error)
{
  g_assert_not_reached ();
}
