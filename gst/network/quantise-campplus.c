/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* 3D-Speaker's CAM++ for one input at a time, with unsigned bytes between its
 * layers and the channels last. A layer's context is the mean of the whole
 * input. The original adds the mean of each 2 s, which is the same for a short
 * input and gains nothing that we can measure on a long one. */
#include "network/quantiser.h"

#include <math.h>

#define N_CONVOLUTIONS 225
#define BANDS 80
#define HEAD_CHANNELS 32
#define BOTTLENECK 128
#define GROWTH 32
#define MOST_CHANNELS 1024
#define EMBEDDING 192
#define EPSILON 1e-5f

/* The largest values that pass unclipped. They leave room for the peaks that
 * speech in synthetic rooms gives, and a third more or less changes little. */
#define HEAD_RANGE 28.f
#define TDNN_RANGE 3.f
#define NORMALISED_RANGE 10.f
#define BOTTLENECK_RANGE 8.f
#define CONTEXT_RANGE 2.f
/* The same for the channels of a dense block, in their standard deviations. */
#define DENSE_RANGE 8.f

/* The byte that stands for 0. At the bottom, it rectifies the output. */
typedef enum
{
  RECTIFIED = 0,
  SIGNED = 128,
} ZeroPoint;

/* A byte q of channel c stands for centres[c] + steps[c] * (q - zero). Only a
 * layer without padding can take centres other than 0. */
typedef struct
{
  const gchar *name;
  guint n_channels;
  ZeroPoint zero;
  gfloat steps[MOST_CHANNELS], centres[MOST_CHANNELS];
} Tensor;

/* A convolution that is padded to keep the size of its input. */
typedef struct
{
  guint rank, taps; /* the axes that it moves along, and its taps on each */
  guint stride, dilation; /* on the first of those */
  gboolean is_depthwise;
  const gchar *gate; /* a factor for each output channel, or NULL */
  const gfloat *weights, *biases;
} Layer;

/* A batch normalisation, and the statistics of its input. */
typedef struct
{
  gfloat gains[MOST_CHANNELS], biases[MOST_CHANNELS];
  gfloat means[MOST_CHANNELS], deviations[MOST_CHANNELS];
} Norm;

typedef struct
{
  SidGraphReader *original;
  SidGraphWriter *graph;
  Norm norm; /* the next to be applied */
  /* Shared, since each constant takes time to load. */
  const gchar *rectified_zero, *signed_zero, *weights_zero;
} Builder;

static const gchar *
scale_of (Builder *self, gfloat step)
{
  return sid_graph_floats (self->graph, &step, NULL, 0);
}

static const gchar *
zero_of (Builder *self, ZeroPoint zero)
{
  return zero == SIGNED ? self->signed_zero : self->rectified_zero;
}

/* The three inputs by which an operator takes a tensor of equal steps. */
#define QUANTISED(self, tensor) \
  (tensor)->name, scale_of (self, (tensor)->steps[0]), \
      zero_of (self, (tensor)->zero)

static Tensor
tensor_of_range (guint n_channels, gfloat range, ZeroPoint zero)
{
  Tensor tensor = { NULL, n_channels, zero };

  for (guint c = 0; c < n_channels; c++)
    tensor.steps[c] = range / (G_MAXUINT8 - zero);
  return tensor;
}

static void
take_convolution (Builder *self, Layer *layer, gsize n_out, gsize n_in)
{
  sid_graph_reader_take (self->original, "Conv");
  layer->weights = sid_graph_reader_input (self->original, 1,
      n_out * n_in * layer->taps * (layer->rank == 2 ? layer->taps : 1));
  layer->biases = sid_graph_reader_input (self->original, 2, n_out);
}

static void
take_norm (Builder *self, guint n_channels)
{
  Norm *norm = &self->norm;
  const gfloat *inputs[4]; /* scale, bias, mean and variance */

  sid_graph_reader_take (self->original, "BatchNormalization");
  for (guint i = 0; i < G_N_ELEMENTS (inputs); i++)
    inputs[i] = sid_graph_reader_input (self->original, 1 + i, n_channels);
  for (guint c = 0; c < n_channels; c++) {
    norm->means[c] = inputs[2][c];
    norm->deviations[c] = sqrtf (inputs[3][c] + EPSILON);
    norm->gains[c] = inputs[0][c] / norm->deviations[c];
    norm->biases[c] = inputs[1][c] - norm->gains[c] * norm->means[c];
  }
}

static void
set_geometry (Builder *self, const Layer *layer)
{
  const gint64 pad = layer->taps / 2 * (gint64) layer->dilation;

  sid_graph_set_ints (
      self->graph, "strides", (gint64[]){ layer->stride, 1 }, layer->rank);
  sid_graph_set_ints (
      self->graph, "dilations", (gint64[]){ layer->dilation, 1 }, layer->rank);
  sid_graph_set_ints (self->graph, "pads", (gint64[]){ pad, pad, pad, pad },
      2 * (gsize) layer->rank);
}

/* Gives @out its name. The steps of both tensors go into the scales of the
 * weights, and so does the gate, which then costs no pass over the frames. */
static void
convolve (Builder *self, const Layer *layer, const Tensor *in, Tensor *out)
{
  SidGraphWriter *graph = self->graph;
  const gsize n_out = out->n_channels,
              n_in = layer->is_depthwise ? 1 : in->n_channels,
              area = layer->rank == 2 ? layer->taps * layer->taps : layer->taps,
              n = n_in * area;
  g_autofree gint8 *weights = g_new (gint8, n_out * n);
  g_autofree gfloat *row = g_new (gfloat, n);
  gfloat scales[MOST_CHANNELS];
  gint32 biases[MOST_CHANNELS];

  for (gsize o = 0; o < n_out; o++) {
    gfloat bias = layer->biases[o] - out->centres[o];

    for (gsize i = 0; i < n; i++) {
      const gsize channel = layer->is_depthwise ? o : i / area;

      row[i] = layer->weights[o * n + i] * in->steps[channel];
      bias += layer->weights[o * n + i] * in->centres[channel];
    }

    const gfloat step = sid_round_weights (
        weights + o * n, row, n, G_MAXINT8, fabsf (bias) / (G_MAXINT32 / 2.f));

    biases[o] = lrintf (bias / step);
    scales[o] = step / out->steps[o];
  }

  const gchar *scale = sid_graph_floats (graph, scales, SID_INTS (n_out));

  if (layer->gate)
    scale = SID_NODE (graph, "Mul", layer->gate, scale);
  out->name = SID_NODE (graph, SID_CONTRIB "QLinearConv", in->name,
      scale_of (self, 1), zero_of (self, in->zero),
      sid_graph_constant (graph, SID_ELEMENT_INT8, weights,
          (gint64[]){ n_out, n_in, layer->taps, layer->taps }, 2 + layer->rank),
      scale, self->weights_zero, scale_of (self, 1), zero_of (self, out->zero),
      sid_graph_constant (graph, SID_ELEMENT_INT32, biases, SID_INTS (n_out)));
  sid_graph_set_int (graph, "channels_last", 1);
  sid_graph_set_int (graph, "group", layer->is_depthwise ? n_out : 1);
  set_geometry (self, layer);
}

/* With the weights of the original's next convolution. */
static Tensor
convolve_next (Builder *self, Layer layer, const Tensor *in, Tensor out)
{
  take_convolution (self, &layer, out.n_channels, in->n_channels);
  convolve (self, &layer, in, &out);
  return out;
}

static Tensor
convolve_head (
    Builder *self, const Tensor *in, guint taps, guint stride, ZeroPoint zero)
{
  return convolve_next (self, (Layer){ 2, taps, stride, 1 }, in,
      tensor_of_range (HEAD_CHANNELS, HEAD_RANGE, zero));
}

/* It stays in floats, since bytes are too coarse for the features. */
static Tensor
add_first_layer (Builder *self)
{
  SidGraphWriter *graph = self->graph;
  Tensor out = tensor_of_range (HEAD_CHANNELS, HEAD_RANGE, RECTIFIED);
  Layer layer = { 2, 3, 1, 1 };
  const gchar *image = sid_graph_reshape (graph,
      sid_graph_transpose (graph, sid_graph_input (graph), SID_INTS (0, 2, 1)),
      SID_INTS (1, 1, BANDS, -1));

  take_convolution (self, &layer, HEAD_CHANNELS, 1);
  image = SID_NODE (graph, "Conv", image,
      sid_graph_floats (graph, layer.weights,
          SID_INTS (HEAD_CHANNELS, 1, layer.taps, layer.taps)),
      sid_graph_floats (graph, layer.biases, SID_INTS (HEAD_CHANNELS)));
  set_geometry (self, &layer);
  out.name = sid_graph_transpose (graph, image, SID_INTS (0, 2, 3, 1));
  out.name = SID_NODE (graph, "QuantizeLinear", QUANTISED (self, &out));
  return out;
}

/* Residual blocks over bands and frames, which halve the bands three times. */
static Tensor
add_head (Builder *self)
{
  Tensor x = add_first_layer (self);

  for (guint block = 0; block < 4; block++) {
    const guint stride = block % 2 ? 1 : 2;
    const Tensor hidden = convolve_head (self, &x, 3, stride, RECTIFIED);
    const Tensor residual = convolve_head (self, &hidden, 3, 1, SIGNED);
    const Tensor shortcut =
        stride > 1 ? convolve_head (self, &x, 1, stride, SIGNED) : x;

    x.name = SID_NODE (self->graph, SID_CONTRIB "QLinearAdd",
        QUANTISED (self, &residual), QUANTISED (self, &shortcut),
        scale_of (self, x.steps[0]), zero_of (self, x.zero));
  }

  const gchar *maps = convolve_head (self, &x, 3, 2, RECTIFIED).name;

  x = tensor_of_range (HEAD_CHANNELS * BANDS / 8, HEAD_RANGE, RECTIFIED);
  x.name = sid_graph_reshape (self->graph,
      sid_graph_transpose (self->graph, maps, SID_INTS (0, 2, 3, 1)),
      SID_INTS (1, -1, x.n_channels));
  return x;
}

static Tensor
normalise (Builder *self, const Tensor *in)
{
  Tensor out = tensor_of_range (in->n_channels, NORMALISED_RANGE, RECTIFIED);

  convolve (self,
      &(Layer){ 1, 1, 1, 1, TRUE, NULL, self->norm.gains, self->norm.biases },
      in, &out);
  return out;
}

/* The next convolution, for one row of floats. */
static const gchar *
add_dense (Builder *self, const gchar *in, guint n_out, guint n_in,
    const gchar *activation)
{
  Layer layer = { 1, 1 };

  take_convolution (self, &layer, n_out, n_in);

  const gchar *out =
      SID_NODE (self->graph, activation ? SID_CONTRIB "FusedGemm" : "Gemm", in,
          sid_graph_floats (self->graph, layer.weights, SID_INTS (n_out, n_in)),
          sid_graph_floats (self->graph, layer.biases, SID_INTS (n_out)));

  sid_graph_set_int (self->graph, "transB", 1);
  if (activation)
    sid_graph_set_string (self->graph, "activation", activation);
  return out;
}

static const gchar *
add_gate (Builder *self, const Tensor *in)
{
  SidGraphWriter *graph = self->graph;
  const gfloat step = CONTEXT_RANGE / G_MAXUINT8;
  const gchar *x = SID_NODE (graph, SID_CONTRIB "QLinearGlobalAveragePool",
      QUANTISED (self, in), scale_of (self, step), zero_of (self, RECTIFIED));

  sid_graph_set_int (graph, "channels_last", 1);
  /* The mean stands for both of the original's. */
  x = SID_NODE (graph, "DequantizeLinear",
      sid_graph_reshape (graph, x, SID_INTS (1, BOTTLENECK)),
      scale_of (self, 2 * step));
  x = add_dense (self, x, BOTTLENECK / 2, BOTTLENECK, "Relu");
  x = add_dense (self, x, GROWTH, BOTTLENECK / 2, "Sigmoid");
  return sid_graph_reshape (graph, x, SID_INTS (GROWTH));
}

/* Appends GROWTH channels to @x. The next normalisation knows their range. */
static void
add_dense_layer (Builder *self, Tensor *x, guint dilation)
{
  const Tensor normalised = normalise (self, x);
  const Tensor hidden = convolve_next (self, (Layer){ 1, 1, 1, 1 }, &normalised,
      tensor_of_range (BOTTLENECK, BOTTLENECK_RANGE, RECTIFIED));
  Tensor added = { NULL, GROWTH, SIGNED };
  Layer local = { 1, 3, 1, dilation };

  take_convolution (self, &local, GROWTH, BOTTLENECK);
  local.gate = add_gate (self, &hidden);
  take_norm (self, x->n_channels + GROWTH);
  for (guint i = 0; i < GROWTH; i++) {
    const guint c = x->n_channels++;

    x->steps[c] = added.steps[i] =
        (fabsf (self->norm.means[c]) + DENSE_RANGE * self->norm.deviations[c]) /
        G_MAXINT8;
    x->centres[c] = x->steps[c] * ((gint) x->zero - SIGNED);
  }
  convolve (self, &local, &hidden, &added);
  x->name = SID_NODE (self->graph, "Concat", x->name, added.name);
  sid_graph_set_int (self->graph, "axis", 2);
}

/* Halves the channels. */
static Tensor
add_transition (Builder *self, const Tensor *x, gboolean is_last)
{
  const Tensor normalised = normalise (self, x);
  Tensor out = tensor_of_range (
      x->n_channels / 2, NORMALISED_RANGE, is_last ? RECTIFIED : SIGNED);

  if (!is_last)
    take_norm (self, out.n_channels);
  for (guint c = 0; c < out.n_channels && !is_last; c++) {
    out.steps[c] = DENSE_RANGE * self->norm.deviations[c] / G_MAXINT8;
    out.centres[c] = self->norm.means[c];
  }
  return convolve_next (self, (Layer){ 1, 1, 1, 1 }, &normalised, out);
}

static const gchar *
add_mean (Builder *self, const gchar *frames)
{
  const gchar *mean = SID_NODE (self->graph, "ReduceMean", frames);

  sid_graph_set_ints (self->graph, "axes", SID_INTS (1));
  return mean;
}

/* From the mean and the standard deviation of each channel. */
static void
add_embedding (Builder *self, const Tensor *in)
{
  SidGraphWriter *graph = self->graph;
  const guint n = 2 * in->n_channels;
  const gchar *x = SID_NODE (graph, "DequantizeLinear", QUANTISED (self, in));
  const gchar *mean = add_mean (self, x);

  x = SID_NODE (graph, "Sub", x, mean);
  x = add_mean (self, SID_NODE (graph, "Mul", x, x));
  x = SID_NODE (graph, "Concat", mean, SID_NODE (graph, "Sqrt", x));
  sid_graph_set_int (graph, "axis", 2);
  x = add_dense (
      self, sid_graph_reshape (graph, x, SID_INTS (1, n)), EMBEDDING, n, NULL);
  take_norm (self, EMBEDDING);
  x = SID_NODE (graph, "Mul", x,
      sid_graph_floats (graph, self->norm.gains, SID_INTS (EMBEDDING)));
  SID_NODE (graph, "Add", x,
      sid_graph_floats (graph, self->norm.biases, SID_INTS (EMBEDDING)));
}

static gboolean
build (SidGraphReader *original, SidGraphWriter *graph)
{
  static const struct
  {
    guint n_layers, dilation;
  } blocks[] = { { 12, 1 }, { 24, 2 }, { 16, 2 } };
  Builder self = { original, graph,
    .rectified_zero = sid_graph_constant (
        graph, SID_ELEMENT_UINT8, &(guint8){ RECTIFIED }, NULL, 0),
    .signed_zero = sid_graph_constant (
        graph, SID_ELEMENT_UINT8, &(guint8){ SIGNED }, NULL, 0),
    .weights_zero =
        sid_graph_constant (graph, SID_ELEMENT_INT8, &(gint8){ 0 }, NULL, 0) };

  if (sid_graph_reader_count (original, "Conv") != N_CONVOLUTIONS)
    return FALSE;

  Tensor x = add_head (&self);

  x = convolve_next (&self, (Layer){ 1, 5, 2, 1 }, &x,
      tensor_of_range (BOTTLENECK, TDNN_RANGE, RECTIFIED));
  take_norm (&self, x.n_channels);
  for (guint b = 0; b < G_N_ELEMENTS (blocks); b++) {
    for (guint i = 0; i < blocks[b].n_layers; i++)
      add_dense_layer (&self, &x, blocks[b].dilation);
    x = add_transition (&self, &x, b + 1 == G_N_ELEMENTS (blocks));
  }
  add_embedding (&self, &x);
  return TRUE;
}

const SidQuantiser sid_campplus_quantiser = { "campplus-1", build,
  { 1, 200, BANDS } };
