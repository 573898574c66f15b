/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a network of one input and one output with ONNX Runtime, on the caller's
 * thread. The runtime is loaded when the first network is opened. */
#pragma once

#include <glib.h>

#define SID_ONNX_RANK 3

/* Whether this build has ONNX Runtime. */
gboolean sid_onnx_is_available (void);

/* It never changes, and any number of threads may run it at once. */
typedef struct _SidOnnx SidOnnx;

/* Those that can be quantised. */
typedef enum
{
  SID_ARCHITECTURE_OTHER,
  SID_ARCHITECTURE_CAMPPLUS,
  SID_ARCHITECTURE_PYANNET,
} SidArchitecture;

/* A key of the metadata that only a quantised network has. */
#define SID_ONNX_QUANTISED "gst-speakerid-quantised"

/* The network is quantised if it proves to have that @architecture. A process
 * holds one copy of each state of a file. Errors name the file. */
SidOnnx *sid_onnx_open (
    const gchar *path, SidArchitecture architecture, GError **error);
void sid_onnx_unref (SidOnnx *network);

/* The value of a key of the file's metadata, or NULL. */
gchar *sid_onnx_metadata (const SidOnnx *network, const gchar *key);

/* The size that the file states for an axis of its input; 0 if it is free. */
guint sid_onnx_input_size (const SidOnnx *network, guint axis);

/* Returns the output's floats, for g_free(), and their number in @n_out. */
gfloat *sid_onnx_run (const SidOnnx *network, const gfloat *input,
    const gint64 shape[SID_ONNX_RANK], gsize *n_out, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SidOnnx, sid_onnx_unref)
