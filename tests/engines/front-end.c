/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The front end against its formulas, written the slow way in double
 * precision. */
#include "features/front-end.h"
#include "support/check.h"

#include <complex.h>

#define LENGTH 480
#define STEP 160
#define FFT_SIZE 512
#define FRAMES 40
#define SAMPLES (LENGTH + (FRAMES - 1) * STEP + 77)

typedef gdouble Row[SID_MAX_DIMENSIONS];

static SidFeatureOptions
options_from (const gchar *text)
{
  SidFeatureOptions options;

  sid_options_init (sid_feature_options, &options);
  g_assert_true (
      sid_options_from_string (sid_feature_options, &options, text, NULL));
  return options;
}

static void
keep_frames (const gfloat *frames, guint n_frames, gpointer data)
{
  g_array_append_vals (data, frames, n_frames);
}

/* An array of frames. A @chunk of 0 stands for random sizes. */
static GArray *
run_front_end (const SidFeatureOptions *options, const gfloat *samples, gsize n,
    gsize chunk)
{
  GArray *frames = g_array_new (FALSE, FALSE,
      SID_FRAME_FLOATS (sid_feature_dimensions (options)) * sizeof (gfloat));
  g_autoptr (SidFrontEnd) front_end =
      sid_front_end_new (options, keep_frames, frames, NULL);

  /* What came before a reset must leave no trace. */
  sid_front_end_push (front_end, samples + n / 2, n / 2);
  sid_front_end_reset (front_end);
  g_array_set_size (frames, 0);
  for (gsize done = 0, size; done < n; done += size) {
    size = chunk ? chunk : (gsize) g_test_rand_int_range (0, 5000);
    size = MIN (size, n - done);
    sid_front_end_push (front_end, samples + done, size);
    g_assert_cmpuint (done + size, <,
        frames->len * sid_feature_step (options) +
            sid_front_end_latency (front_end));
  }
  sid_front_end_finish (front_end);
  return frames;
}

static const gfloat *
frame_at (GArray *frames, guint index)
{
  return (const gfloat *) (frames->data +
      index * g_array_get_element_size (frames));
}

/* Coloured noise of changing level, on an offset. */
static gfloat *
make_signal (gsize n)
{
  gfloat *samples = sid_floats_new (n);
  gdouble state = 0;

  for (gsize i = 0; i < n; i++) {
    state = 0.7 * state + random_normal ();
    samples[i] = 0.1 + 0.02 * state * (1.1 + sin (i / 700.0));
  }
  return samples;
}

static gdouble
mel (gdouble hertz)
{
  return 2595 * log10 (1 + hertz / 700);
}

/* Returns the log-energy. */
static gdouble
slow_bands (const SidFeatureOptions *o, const gfloat *x, gdouble *bands)
{
  const gdouble spacing =
      (mel (sid_feature_top_frequency (o)) - mel (o->low_frequency)) /
      (o->bands + 1);
  gdouble mean = 0, energy = 0, spectrum[FFT_SIZE / 2 + 1];

  for (guint i = 0; i < LENGTH; i++)
    mean += (gdouble) x[i] / LENGTH;
  for (guint i = 0; i < LENGTH; i++)
    energy += pow (x[i] - mean, 2) / LENGTH;
  for (guint k = 0; k <= FFT_SIZE / 2; k++) {
    complex double sum = 0;

    for (guint i = 0; i < LENGTH; i++)
      sum += (x[i] - mean - o->pre_emphasis * (x[i ? i - 1 : 0] - mean)) *
          (0.54 - 0.46 * cos (2 * G_PI * i / (LENGTH - 1))) *
          cexp (-2 * I * G_PI * k * i / FFT_SIZE);
    spectrum[k] = pow (cabs (sum), o->spectrum == SID_SPECTRUM_POWER ? 2 : 1);
  }
  for (guint b = 0; b < o->bands; b++) {
    const gdouble centre = mel (o->low_frequency) + (b + 1) * spacing;
    const gdouble w2 = pow (2 * G_PI * 700 * (pow (10, centre / 2595) - 1), 2);
    gdouble sum = 0, weights = 0;

    for (guint k = 0; k <= FFT_SIZE / 2; k++) {
      const gdouble weight =
          fmax (0, 1 - fabs (mel (k * 16000.0 / FFT_SIZE) - centre) / spacing);

      sum += weight * spectrum[k];
      weights += weight;
    }
    bands[b] = sum / weights;
    if (o->features == SID_FEATURES_PLP)
      bands[b] *=
          (w2 + 56.8e6) * w2 * w2 / (pow (w2 + 6.3e6, 2) * (w2 + 0.38e9));
  }
  return log (energy);
}

/* Solves the normal equations by elimination, and integrates the log
 * spectrum. */
static void
slow_plp (const SidFeatureOptions *o, const gdouble *bands, gdouble *out)
{
  const gint order = o->cepstra, points = 2 * (o->bands + 1), grid = 512;
  gdouble r[32] = { 0 }, system[32][33] = { { 0 } };

  for (gint lag = 0; lag <= order; lag++) {
    for (gint p = 0; p < points; p++)
      r[lag] +=
          pow (bands[CLAMP (MIN (p, points - p) - 1, 0, (gint) o->bands - 1)],
              o->compression) *
          cos (2 * G_PI * p * lag / points);
  }
  for (gint i = 0; i < order; i++) {
    for (gint j = 0; j <= order; j++)
      system[i][j] = j < order ? r[ABS (i - j)] : r[i + 1];
  }
  for (gint i = 0; i < order; i++) {
    for (gint row = 0; row < order; row++) {
      const gdouble factor = row == i ? 0 : system[row][i] / system[i][i];

      for (gint j = 0; j <= order; j++)
        system[row][j] -= factor * system[i][j];
    }
  }
  memset (out, 0, order * sizeof *out);
  for (gint k = 0; k < grid; k++) {
    complex double inverse = 1;

    for (gint i = 0; i < order; i++)
      inverse -= system[i][order] / system[i][i] *
          cexp (-2 * I * G_PI * k * (i + 1) / grid);
    for (gint n = 1; n <= order; n++)
      out[n - 1] -=
          2 * log (cabs (inverse)) * cos (2 * G_PI * k * n / grid) / grid;
  }
}

/* The static features, then the log-energy. */
static void
slow_statics (const SidFeatureOptions *o, const gfloat *x, gdouble *out)
{
  const guint n = sid_feature_statics (o),
              skipped = o->absolute_energies ? 0 : 1;
  gdouble bands[128] = { 0 }, padded[130] = { 0 }, *logs = padded + 1;

  out[n] = slow_bands (o, x, bands);
  for (guint b = 0; b < o->bands; b++)
    logs[b] = log (bands[b]);
  for (gint i = 0; i < (gint) n; i++) {
    const gint k = i + skipped;

    out[i] = o->features == SID_FEATURES_MEL ? logs[i] : 0;
    if (o->features == SID_FEATURES_FF)
      out[i] = logs[k + 1] - logs[k - 1];
    if (o->features == SID_FEATURES_FF_FIRST_ORDER)
      out[i] = logs[k] - o->alpha * logs[k - 1];
    for (guint b = 0; o->features == SID_FEATURES_MFCC && b < o->bands; b++)
      out[i] += sqrt (2.0 / o->bands) * logs[b] *
          cos (G_PI * (i + 1) * (b + 0.5) / o->bands);
  }
  if (o->features == SID_FEATURES_PLP)
    slow_plp (o, bands, out);
}

static void
slow_deltas (Row *rows, guint n, gint reach)
{
  g_autofree Row *old = g_memdup2 (rows, FRAMES * sizeof (Row));

  for (gint f = 0; f < FRAMES; f++) {
    for (guint i = 0; i < n; i++) {
      gdouble moment = 0, squares = 0;

      for (gint k = -reach; k <= reach; k++) {
        moment += k * old[CLAMP (f + k, 0, FRAMES - 1)][i];
        squares += k * k;
      }
      rows[f][i] = moment / squares;
    }
  }
}

static void
test_formula (gconstpointer text)
{
  const SidFeatureOptions options = options_from (text);
  const guint statics = sid_feature_statics (&options);
  g_autoptr (SidFloats) samples = make_signal (SAMPLES);
  g_autoptr (GArray) frames = run_front_end (&options, samples, SAMPLES, 0);
  g_autofree Row *rows = g_new0 (Row, FRAMES);
  guint column = 0;

  g_assert_cmpuint (frames->len, ==, FRAMES);
  for (guint f = 0; f < FRAMES; f++)
    slow_statics (&options, samples + f * STEP, rows[f]);
  for (guint order = 0; order <= options.deltas; order++) {
    for (guint i = 0; i < statics + (order > 0 && options.energy_deltas);
         i++, column++) {
      for (guint f = 0; f < FRAMES; f++)
        assert_near (frame_at (frames, f)[column], rows[f][i], 3e-4);
    }
    slow_deltas (rows, statics + 1, options.delta_reach);
  }
  g_assert_cmpuint (column, ==, sid_feature_dimensions (&options));
}

static void
check_normalised (SidNormalisation mode, GArray *raw, guint frame, guint column,
    gdouble actual)
{
  const guint window = 21, first = CLAMP ((gint) frame - 10, 0, FRAMES - 21);
  const gdouble value = frame_at (raw, frame)[column];
  gdouble mean = 0, square = 0, rank = 0.5;

  for (guint f = first; f < first + window; f++) {
    mean += (gdouble) frame_at (raw, f)[column] / window;
    square += pow (frame_at (raw, f)[column], 2) / window;
    rank += frame_at (raw, f)[column] < value;
  }
  if (mode == SID_NORMALISE_WARP)
    assert_near (erfc (-actual / G_SQRT2) / 2, rank / window, 1e-5);
  else
    assert_near (actual,
        (value - mean) /
            (mode == SID_NORMALISE_MEAN ? 1 : sqrt (square - mean * mean)),
        1e-4);
}

static void
test_normalise (void)
{
  SidFeatureOptions options =
      options_from ("warp-window=0.21 segment-window=0.21");
  g_autoptr (SidFloats) samples = make_signal (SAMPLES);
  g_autoptr (GArray) raw = run_front_end (&options, samples, SAMPLES, 0);

  for (options.normalise = SID_NORMALISE_MEAN;
       options.normalise <= SID_NORMALISE_WARP; options.normalise++) {
    g_autoptr (GArray) frames = run_front_end (&options, samples, SAMPLES, 0);

    g_assert_cmpuint (frames->len, ==, FRAMES);
    for (guint i = 0; i < FRAMES * 90; i++)
      check_normalised (options.normalise, raw, i / 90, i % 90,
          frame_at (frames, i / 90)[i % 90]);
  }
}

static void
test_drop_quietest (void)
{
  const SidFeatureOptions options = options_from ("drop-quietest=0.1");
  g_autoptr (SidFloats) samples = make_signal (SAMPLES);
  g_autoptr (GArray) frames = run_front_end (&options, samples, SAMPLES, 0);
  gdouble energies[FRAMES], bands[128];

  for (guint f = 0; f < FRAMES; f++)
    energies[f] = slow_bands (&options, samples + f * STEP, bands);
  for (guint f = 0; f < FRAMES; f++) {
    guint quieter = 0;

    for (guint other = 0; other < FRAMES; other++)
      quieter += energies[other] < energies[f];
    g_assert_cmpint (SID_FRAME_IS_SPEECH (frame_at (frames, f), 90), ==,
        quieter >= FRAMES / 10);
  }
}

static void
test_chunking (gconstpointer text)
{
  const SidFeatureOptions options = options_from (text);
  const gsize lengths[] = { 0, LENGTH - 1, LENGTH, LENGTH + 2 * STEP, 50001 },
              chunks[] = { 1, STEP, 0 };
  g_autoptr (SidFloats) samples = make_signal (50001);

  for (guint i = 0; i < G_N_ELEMENTS (lengths) * G_N_ELEMENTS (chunks); i++) {
    const gsize n = lengths[i / G_N_ELEMENTS (chunks)];
    g_autoptr (GArray) whole = run_front_end (&options, samples, n, G_MAXSIZE);
    g_autoptr (GArray) cut =
        run_front_end (&options, samples, n, chunks[i % G_N_ELEMENTS (chunks)]);
    const gsize size = g_array_get_element_size (whole);

    g_assert_cmpuint (whole->len, ==, n < LENGTH ? 0 : (n - LENGTH) / STEP + 1);
    g_assert_cmpmem (
        whole->data, whole->len * size, cut->data, cut->len * size);
  }
}

static void
test_bad_samples_harm_only_their_frames (gconstpointer text)
{
  const SidFeatureOptions options = options_from (text);
  const guint dimensions = sid_feature_dimensions (&options);
  const gfloat bad[] = { NAN, INFINITY, -INFINITY, 1e30f };
  g_autoptr (SidFloats) samples = make_signal (SAMPLES);
  g_autoptr (GArray) clean = run_front_end (&options, samples, SAMPLES, 0);

  for (guint i = 0; i < G_N_ELEMENTS (bad); i++) {
    samples[20 * STEP] = bad[i];

    g_autoptr (GArray) frames = run_front_end (&options, samples, SAMPLES, 0);

    for (guint f = 0; f < FRAMES; f++) {
      g_assert_cmpint (SID_FRAME_IS_SPEECH (frame_at (frames, f), dimensions),
          ==, f < 18 || f > 20);
      for (guint d = 0; d < dimensions; d++)
        assert_near (frame_at (frames, f)[d], frame_at (clean, f)[d],
            f < 14 || f > 24 ? 0 : 100);
    }
  }
}

static void
test_gain_does_not_matter (gconstpointer text)
{
  const SidFeatureOptions options = options_from (text);
  g_autoptr (SidFloats) samples = make_signal (SAMPLES);
  g_autoptr (GArray) before = run_front_end (&options, samples, SAMPLES, 0);

  for (guint i = 0; i < SAMPLES; i++)
    samples[i] *= 7;

  g_autoptr (GArray) after = run_front_end (&options, samples, SAMPLES, 0);

  for (gsize i = 0;
       i < FRAMES * SID_FRAME_FLOATS (sid_feature_dimensions (&options)); i++)
    assert_near (frame_at (after, 0)[i], frame_at (before, 0)[i], 1e-3);
}

static void
add_cases (const gchar *path, GTestDataFunc test, const gchar *const *cases)
{
  for (; *cases; cases++) {
    g_autofree gchar *name = g_strdup_printf ("%s/%s", path, *cases);

    g_test_add_data_func (g_strdelimit (name, " ", ','), *cases, test);
  }
}

int
main (int argc, char **argv)
{
  static const gchar plp[] =
      "features=plp bands=24 spectrum=power energy-deltas=true";

  g_test_init (&argc, &argv, NULL);
  add_cases ("/front-end/formula", test_formula,
      (const gchar *[]){ "features=ff",
          "absolute-energies=false bands=34 deltas=1",
          "features=ff-first-order alpha=0.7 deltas=0",
          "features=ff-first-order absolute-energies=false",
          "features=mfcc cepstra=20 pre-emphasis=0.97 delta-reach=3", plp,
          "features=mel bands=64 low-frequency=100 high-frequency=7000",
          NULL });
  add_cases ("/front-end/chunking", test_chunking,
      (const gchar *[]){ "features=ff", plp, "deltas=0 detect-speech=true",
          "normalise=warp warp-window=0.5 drop-quietest=0.1 segment-window=1",
          "normalise=mean-variance segment-window=1 detect-speech=true",
          "delta-reach=10 detect-speech=true", NULL });
  add_cases ("/front-end/bad-samples", test_bad_samples_harm_only_their_frames,
      (const gchar *[]){ "features=ff", plp, NULL });
  add_cases ("/front-end/gain", test_gain_does_not_matter,
      (const gchar *[]){
          "absolute-energies=false", "features=mfcc", plp, NULL });
  g_test_add_func ("/front-end/normalise", test_normalise);
  g_test_add_func ("/front-end/drop-quietest", test_drop_quietest);
  return g_test_run ();
}
