/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* pyannote's PyanNet, with integers in its LSTMs. The convolutions stay in
 * floats, but get a second axis, without which the runtime would not use its
 * fastest kernels. */
#include "network/quantiser.h"

#define SINC_FILTERS 80
#define SINC_TAPS 251
#define SINC_STRIDE 10
#define CHANNELS 60
#define TAPS 5
#define POOLED 3
#define N_LSTMS 4
#define N_DIRECTIONS 2
#define HIDDEN 128
#define GATES (4 * HIDDEN)
#define N_CLASSES 7

/* Without VNNI, x86 adds pairs of products in 16 bits, which larger weights
 * would overflow. */
#define MOST_STEPS 63

static const gchar *
copy_input (SidGraphReader *original, SidGraphWriter *graph, guint index,
    const gint64 *shape, gsize rank)
{
  gsize n = 1;

  for (gsize i = 0; i < rank; i++)
    n *= shape[i];
  return sid_graph_floats (
      graph, sid_graph_reader_input (original, index, n), shape, rank);
}

static const gchar *
add_norm (SidGraphReader *original, SidGraphWriter *graph, const gchar *x,
    guint n_channels)
{
  sid_graph_reader_take (original, "InstanceNormalization");
  return SID_NODE (graph, "InstanceNormalization", x,
      copy_input (original, graph, 1, SID_INTS (n_channels)),
      copy_input (original, graph, 2, SID_INTS (n_channels)));
}

static const gchar *
add_pooling (SidGraphWriter *graph, const gchar *x)
{
  x = SID_NODE (graph, "MaxPool", x);
  sid_graph_set_ints (graph, "kernel_shape", SID_INTS (1, POOLED));
  sid_graph_set_ints (graph, "strides", SID_INTS (1, POOLED));
  return x;
}

/* From samples to frames x windows x CHANNELS. */
static const gchar *
add_sincnet (SidGraphReader *original, SidGraphWriter *graph)
{
  const gchar *x = add_norm (original, graph, sid_graph_input (graph), 1);

  x = SID_NODE (graph, "Conv",
      sid_graph_reshape (graph, x, SID_INTS (0, 1, 1, -1)),
      sid_graph_floats (graph,
          sid_graph_reader_find (original, (gsize) SINC_FILTERS * SINC_TAPS),
          SID_INTS (SINC_FILTERS, 1, 1, SINC_TAPS)));
  sid_graph_set_ints (graph, "strides", SID_INTS (1, SINC_STRIDE));
  /* The largest magnitude. Unlike Abs, Mul keeps the kernels' own layout. */
  x = add_pooling (graph, SID_NODE (graph, "Mul", x, x));
  x = add_norm (original, graph, SID_NODE (graph, "Sqrt", x), SINC_FILTERS);
  x = SID_NODE (graph, "LeakyRelu", x);
  for (guint layer = 0; layer < 2; layer++) {
    sid_graph_reader_take (original, "Conv");
    x = SID_NODE (graph, "Conv", x,
        copy_input (original, graph, 1,
            SID_INTS (CHANNELS, layer ? CHANNELS : SINC_FILTERS, 1, TAPS)),
        copy_input (original, graph, 2, SID_INTS (CHANNELS)));
    x = add_norm (original, graph, add_pooling (graph, x), CHANNELS);
    x = SID_NODE (graph, "LeakyRelu", x);
  }
  return sid_graph_transpose (graph,
      sid_graph_reshape (graph, x, SID_INTS (0, 0, -1)), SID_INTS (2, 0, 1));
}

typedef struct
{
  const gchar *weights, *scales, *zeros;
} Matrix;

/* The runtime takes the integers transposed. */
static Matrix
quantise_input (
    SidGraphReader *original, SidGraphWriter *graph, guint index, gsize n_in)
{
  const gsize n_rows = (gsize) N_DIRECTIONS * GATES;
  const gfloat *exact = sid_graph_reader_input (original, index, n_rows * n_in);
  g_autofree gint8 *weights = g_new (gint8, n_rows * n_in);
  const gint8 zeros[N_DIRECTIONS * GATES] = { 0 };
  gfloat scales[N_DIRECTIONS * GATES];
  gint8 row[N_DIRECTIONS * HIDDEN];

  for (gsize r = 0; r < n_rows; r++) {
    scales[r] = sid_round_weights (row, exact + r * n_in, n_in, MOST_STEPS, 0);
    for (gsize i = 0; i < n_in; i++)
      weights[(r / GATES * n_in + i) * GATES + r % GATES] = row[i];
  }
  return (Matrix){
    sid_graph_constant (
        graph, SID_ELEMENT_INT8, weights, SID_INTS (N_DIRECTIONS, n_in, GATES)),
    sid_graph_floats (graph, scales, SID_INTS (N_DIRECTIONS, GATES)),
    sid_graph_constant (
        graph, SID_ELEMENT_INT8, zeros, SID_INTS (N_DIRECTIONS, GATES)),
  };
}

static const gchar *
add_lstm (
    SidGraphReader *original, SidGraphWriter *graph, const gchar *x, guint n_in)
{
  sid_graph_reader_take (original, "LSTM");

  const Matrix input = quantise_input (original, graph, 1, n_in),
               recurrence = quantise_input (original, graph, 2, HIDDEN);

  x = SID_NODE (graph, SID_CONTRIB "DynamicQuantizeLSTM", x, input.weights,
      recurrence.weights,
      copy_input (original, graph, 3, SID_INTS (N_DIRECTIONS, 2 * GATES)), "",
      "", "", "", input.scales, input.zeros, recurrence.scales,
      recurrence.zeros);
  sid_graph_set_string (graph, "direction", "bidirectional");
  sid_graph_set_int (graph, "hidden_size", HIDDEN);
  return sid_graph_reshape (graph,
      sid_graph_transpose (graph, x, SID_INTS (0, 2, 1, 3)),
      SID_INTS (0, 0, -1));
}

static const gchar *
add_linear (SidGraphReader *original, SidGraphWriter *graph, const gchar *x,
    guint n_in, guint n_out)
{
  sid_graph_reader_take (original, "MatMul");
  x = SID_NODE (graph, "MatMul", x,
      copy_input (original, graph, 1, SID_INTS (n_in, n_out)));
  sid_graph_reader_take (original, "Add");
  return SID_NODE (
      graph, "Add", x, copy_input (original, graph, 0, SID_INTS (n_out)));
}

static gboolean
build (SidGraphReader *original, SidGraphWriter *graph)
{
  if (sid_graph_reader_count (original, "LSTM") != N_LSTMS)
    return FALSE;

  const gchar *x = add_sincnet (original, graph);

  for (guint layer = 0; layer < N_LSTMS; layer++)
    x = add_lstm (original, graph, x, layer ? N_DIRECTIONS * HIDDEN : CHANNELS);
  x = sid_graph_transpose (graph, x, SID_INTS (1, 0, 2));
  for (guint layer = 0; layer < 2; layer++) {
    x = add_linear (
        original, graph, x, layer ? HIDDEN : N_DIRECTIONS * HIDDEN, HIDDEN);
    x = SID_NODE (graph, "LeakyRelu", x);
  }
  SID_NODE (
      graph, "LogSoftmax", add_linear (original, graph, x, HIDDEN, N_CLASSES));
  return TRUE;
}

const SidQuantiser sid_pyannet_quantiser = { "pyannet-1", build,
  { 1, 1, 32000 } };
