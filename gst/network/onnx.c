/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "network/onnx.h"
#include "base/error.h"
#include "network/graph-cache.h"
#include "network/quantiser.h"

#include <gmodule.h>
#include <onnxruntime_c_api.h>

struct _SidOnnx
{
  gchar *name; /* of the file, for messages */
  SidFileStamp stamp;
  const SidQuantiser *quantiser; /* may be NULL */
  guint references; /* the lock of the networks */
  OrtSession *session;
  gchar *input, *output;
  gint64 input_shape[SID_ONNX_RANK];
};

/* The lock is held while a network loads, so that pipelines which start
 * together share it. The runtime's objects are set once, and last for good. */
G_LOCK_DEFINE_STATIC (networks);
static GSList *networks; /* without a reference */
static const OrtApi *ort;
static const gchar *release;
static OrtEnv *environment;
static OrtAllocator *allocator;
static OrtMemoryInfo *memory;

gboolean
sid_onnx_is_available (void)
{
  return TRUE;
}

/* Takes @status. */
static gboolean
succeeds (OrtStatus *status, GError **error)
{
  if (!status)
    return TRUE;

  g_autofree gchar *text =
      g_utf8_make_valid (ort->GetErrorMessage (status), -1);

  g_set_error_literal (error, SID_ERROR, SID_ERROR_DAMAGED,
      g_strchomp (g_strdelimit (text, "\n", ' ')));
  ort->ReleaseStatus (status);
  return FALSE;
}

/* Some releases of the runtime report to their makers. They read the variable
 * as they start, which is before the call that switches it off can be made. */
static gboolean
load_runtime (GError **error)
{
  const OrtApiBase *(*get_base) (void);

  if (environment)
    return TRUE;
  g_setenv ("ORT_DISABLE_TELEMETRY", "1", TRUE);

  GModule *module = g_module_open_full (
      SID_ONNXRUNTIME_LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL, error);

  if (!module)
    return FALSE;
  if (g_module_symbol (module, "OrtGetApiBase", (gpointer *) &get_base)) {
    ort = get_base ()->GetApi (ORT_API_VERSION);
    release = get_base ()->GetVersionString ();
  }
  if (!ort)
    return sid_fail (error, SID_ERROR_VERSION,
        SID_ONNXRUNTIME_LIBRARY
        " is older than the ONNX Runtime of this build");
  return succeeds (ort->GetAllocatorWithDefaultOptions (&allocator), error) &&
      succeeds (ort->CreateCpuMemoryInfo (
                    OrtDeviceAllocator, OrtMemTypeDefault, &memory),
          error) &&
      succeeds (ort->CreateEnv (ORT_LOGGING_LEVEL_FATAL, PACKAGE, &environment),
          error) &&
      succeeds (ort->DisableTelemetryEvents (environment), error);
}

static gboolean
read_input_shape (SidOnnx *self, GError **error)
{
  const OrtTensorTypeAndShapeInfo *tensor = NULL;
  OrtTypeInfo *type = NULL;
  gsize rank = 0;
  const gboolean read =
      succeeds (
          ort->SessionGetInputTypeInfo (self->session, 0, &type), error) &&
      succeeds (ort->CastTypeInfoToTensorInfo (type, &tensor), error) &&
      (!tensor || succeeds (ort->GetDimensionsCount (tensor, &rank), error)) &&
      (rank == SID_ONNX_RANK ||
          sid_fail (error, SID_ERROR_MISMATCH,
              "Its input has %" G_GSIZE_FORMAT " axes, and not %d", rank,
              SID_ONNX_RANK)) &&
      succeeds (ort->GetDimensions (tensor, self->input_shape, rank), error);

  ort->ReleaseTypeInfo (type);
  return read;
}

static gboolean
read_signature (SidOnnx *self, GError **error)
{
  gsize n_inputs;

  return succeeds (
             ort->SessionGetInputCount (self->session, &n_inputs), error) &&
      (n_inputs == 1 ||
          sid_fail (error, SID_ERROR_MISMATCH,
              "It has %" G_GSIZE_FORMAT " inputs, and not one", n_inputs)) &&
      succeeds (
          ort->SessionGetInputName (self->session, 0, allocator, &self->input),
          error) &&
      succeeds (ort->SessionGetOutputName (
                    self->session, 0, allocator, &self->output),
          error) &&
      read_input_shape (self, error);
}

static void
unload (SidOnnx *self)
{
  if (!self->session)
    return;
  allocator->Free (allocator, g_steal_pointer (&self->input));
  allocator->Free (allocator, g_steal_pointer (&self->output));
  ort->ReleaseSession (g_steal_pointer (&self->session));
}

/* From @model, or else from the file at @path. The optimised graph is written
 * to @copy, unless that is NULL. It has one thread, so that no result depends
 * on the number of cores. Inputs come in all lengths, and a plan of the memory
 * would be kept for each. */
static gboolean
create_session (SidOnnx *self, const gchar *path, GBytes *model,
    GraphOptimizationLevel level, const gchar *copy, GError **error)
{
  OrtSessionOptions *options = NULL;
  const gboolean created =
      succeeds (ort->CreateSessionOptions (&options), error) &&
      succeeds (ort->SetIntraOpNumThreads (options, 1), error) &&
      succeeds (
          ort->SetSessionGraphOptimizationLevel (options, level), error) &&
      (!copy ||
          succeeds (ort->SetOptimizedModelFilePath (options, copy), error)) &&
      succeeds (ort->DisableMemPattern (options), error) &&
      succeeds (
          ort->SetSessionLogSeverityLevel (options, ORT_LOGGING_LEVEL_FATAL),
          error) &&
      succeeds (model
              ? ort->CreateSessionFromArray (environment,
                    g_bytes_get_data (model, NULL), g_bytes_get_size (model),
                    options, &self->session)
              : ort->CreateSession (environment, path, options, &self->session),
          error) &&
      read_signature (self, error);

  ort->ReleaseSessionOptions (options);
  if (!created)
    unload (self);
  return created;
}

/* The output of a network of its own for the quantiser's test, or NULL. */
static gfloat *
run_test (const SidOnnx *self, const gchar *path, GBytes *model, gsize *n_out)
{
  SidOnnx network = { self->name };
  g_autofree gfloat *input = sid_quantiser_test_input (self->quantiser);
  gfloat *output =
      create_session (&network, path, model, ORT_DISABLE_ALL, NULL, NULL)
      ? sid_onnx_run (&network, input, self->quantiser->test_shape, n_out, NULL)
      : NULL;

  unload (&network);
  return output;
}

/* The quantised model, if it does what the original does. */
static GBytes *
quantise (const SidOnnx *self, const gchar *path)
{
  g_autoptr (GBytes) model =
      self->quantiser ? sid_quantiser_rebuild (self->quantiser, path) : NULL;
  gsize n_exact = 0, n = 0;
  g_autofree gfloat *rough = model ? run_test (self, NULL, model, &n) : NULL;
  g_autofree gfloat *exact =
      rough ? run_test (self, path, NULL, &n_exact) : NULL;

  return exact && n == n_exact && sid_quantiser_outputs_agree (exact, rough, n)
      ? g_steal_pointer (&model)
      : NULL;
}

/* Only the original's faults are errors. */
static gboolean
load (SidOnnx *self, const gchar *path, GError **error)
{
  g_autofree gchar *cached = sid_graph_cache_path (&self->stamp, release,
      self->quantiser ? self->quantiser->version : "float");

  if (cached &&
      create_session (self, cached, NULL, ORT_DISABLE_ALL, NULL, NULL))
    return TRUE;

  g_autoptr (GBytes) model = quantise (self, path);
  g_autofree gchar *copy = cached ? sid_graph_cache_begin (cached) : NULL;

  if (copy)
    sid_graph_cache_end (cached, copy,
        create_session (self, path, model, ORT_ENABLE_ALL, copy, NULL));
  return self->session ||
      create_session (self, path, model, ORT_ENABLE_ALL, NULL, error);
}

static void
network_free (SidOnnx *self)
{
  unload (self);
  g_free (self->name);
  g_free (self);
}

static void
blame (const SidOnnx *self, GError **error)
{
  g_prefix_error (error, "The model %s cannot be used: ", self->name);
}

SidOnnx *
sid_onnx_open (const gchar *path, SidArchitecture architecture, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&G_LOCK_NAME (networks));
  const SidFileStamp stamp = sid_file_stamp (path);
  const SidQuantiser *quantiser = sid_quantiser_for (architecture);
  SidOnnx *self;

  for (GSList *link = networks; link; link = link->next) {
    self = link->data;
    if (sid_file_stamp_equal (&self->stamp, &stamp) &&
        self->quantiser == quantiser) {
      self->references++;
      return self;
    }
  }
  self = g_new (SidOnnx, 1);
  *self = (SidOnnx){ g_filename_display_name (path), stamp, quantiser, 1 };
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR)) {
    g_set_error (
        error, SID_ERROR, SID_ERROR_NOT_FOUND, "There is no such file");
  } else if (load_runtime (error) && load (self, path, error)) {
    networks = g_slist_prepend (networks, self);
    return self;
  }
  blame (self, error);
  network_free (self);
  return NULL;
}

void
sid_onnx_unref (SidOnnx *self)
{
  G_LOCK (networks);
  const gboolean last = --self->references == 0;
  if (last)
    networks = g_slist_remove (networks, self);
  G_UNLOCK (networks);
  if (last)
    network_free (self);
}

gchar *
sid_onnx_metadata (const SidOnnx *self, const gchar *key)
{
  OrtModelMetadata *metadata = NULL;
  gchar *value = NULL;

  if (succeeds (ort->SessionGetModelMetadata (self->session, &metadata), NULL))
    succeeds (ort->ModelMetadataLookupCustomMetadataMap (
                  metadata, allocator, key, &value),
        NULL);

  gchar *copy = value ? g_utf8_make_valid (value, -1) : NULL;

  allocator->Free (allocator, value);
  ort->ReleaseModelMetadata (metadata);
  return copy;
}

guint
sid_onnx_input_size (const SidOnnx *self, guint axis)
{
  return CLAMP (self->input_shape[axis], 0, G_MAXINT);
}

static gfloat *
copy_floats (OrtValue *value, gsize *n, GError **error)
{
  OrtTensorTypeAndShapeInfo *info = NULL;
  ONNXTensorElementDataType type;
  gpointer data;
  const gboolean read =
      succeeds (ort->GetTensorTypeAndShape (value, &info), error) &&
      succeeds (ort->GetTensorElementType (info, &type), error) &&
      succeeds (ort->GetTensorShapeElementCount (info, n), error) &&
      ((type == ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT && *n > 0) ||
          sid_fail (error, SID_ERROR_MISMATCH, "Its output holds no floats")) &&
      succeeds (ort->GetTensorMutableData (value, &data), error);

  ort->ReleaseTensorTypeAndShapeInfo (info);
  return read ? g_memdup2 (data, *n * sizeof (gfloat)) : NULL;
}

gfloat *
sid_onnx_run (const SidOnnx *self, const gfloat *input,
    const gint64 shape[SID_ONNX_RANK], gsize *n_out, GError **error)
{
  OrtValue *in = NULL, *out = NULL;
  gfloat *floats = NULL;

  if (succeeds (ort->CreateTensorWithDataAsOrtValue (memory, (gpointer) input,
                    shape[0] * shape[1] * shape[2] * sizeof *input, shape,
                    SID_ONNX_RANK, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, &in),
          error) &&
      succeeds (
          ort->Run (self->session, NULL, (const gchar *const *) &self->input,
              (const OrtValue *const *) &in, 1,
              (const gchar *const *) &self->output, 1, &out),
          error))
    floats = copy_floats (out, n_out, error);
  if (!floats)
    blame (self, error);
  ort->ReleaseValue (in);
  ort->ReleaseValue (out);
  return floats;
}
