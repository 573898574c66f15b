/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "network/quantiser.h"

#include <math.h>

/* The test's noise is smooth, and as large as log mel energies vary. */
#define TEST_CORRELATION 0.9f
#define TEST_INNOVATION 1.5
/* The squared error, against the variance of the exact output. */
#define MOST_ERROR 0.2

const SidQuantiser *
sid_quantiser_for (SidArchitecture architecture)
{
  static const SidQuantiser *const quantisers[] = {
    [SID_ARCHITECTURE_CAMPPLUS] = &sid_campplus_quantiser,
    [SID_ARCHITECTURE_PYANNET] = &sid_pyannet_quantiser,
  };

  return quantisers[architecture];
}

GBytes *
sid_quantiser_rebuild (const SidQuantiser *self, const gchar *path)
{
  g_autoptr (SidGraphReader) original = sid_graph_reader_open (path);
  g_autoptr (SidGraphWriter) graph = original
      ? sid_graph_writer_new (sid_graph_reader_model (original))
      : NULL;

  return graph && self->build (original, graph) &&
          sid_graph_reader_found_all (original)
      ? sid_graph_writer_finish (graph, SID_ONNX_QUANTISED, self->version)
      : NULL;
}

gfloat *
sid_quantiser_test_input (const SidQuantiser *self)
{
  const gsize n =
      self->test_shape[0] * self->test_shape[1] * self->test_shape[2];
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  gfloat *input = g_new (gfloat, n), last = 0;

  for (gsize i = 0; i < n; i++)
    input[i] = last = TEST_CORRELATION * last +
        g_rand_double_range (random, -TEST_INNOVATION, TEST_INNOVATION);
  return input;
}

gboolean
sid_quantiser_outputs_agree (const gfloat *exact, const gfloat *rough, gsize n)
{
  gdouble sum = 0, squares = 0, error = 0;

  for (gsize i = 0; i < n; i++) {
    sum += exact[i];
    squares += exact[i] * exact[i];
    error += (rough[i] - exact[i]) * (rough[i] - exact[i]);
  }
  return error < MOST_ERROR * (squares - sum * sum / n);
}

/* Each error is carried to the next weight. Neighbouring taps see much the same
 * input, and rectified inputs have a mean, so the errors then cancel. */
gfloat
sid_round_weights (gint8 *rounded, const gfloat *weights, gsize n, gint most,
    gfloat least_step)
{
  gfloat step = MAX (least_step, FLT_MIN), error = 0;

  for (gsize i = 0; i < n; i++)
    step = MAX (fabsf (weights[i]) / most, step);
  for (gsize i = 0; i < n; i++) {
    const gfloat exact = weights[i] / step + error;
    const glong nearest = lrintf (exact);

    rounded[i] = CLAMP (nearest, -most, most);
    error = exact - rounded[i];
  }
  return step;
}
