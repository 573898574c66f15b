/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the made-up scenes of the training do to a known sound. */
#include "support/check.h"
#include "voice/scene.h"

/* The share of a piece's energy within a few hertz of @hertz. */
static gdouble
share_near (const gfloat *piece, gdouble hertz)
{
  const glong centre = lround (hertz * SID_PIECE / SID_SCENE_RATE);
  gdouble energy = 0, near = 0;

  for (guint i = 0; i < SID_PIECE; i++)
    energy += piece[i] * piece[i];
  for (glong bin = centre - 20; bin <= centre + 20; bin++) {
    gdouble real = 0, imaginary = 0;

    for (guint i = 0; i < SID_PIECE; i++) {
      real += piece[i] * cos (2 * G_PI * bin * i / SID_PIECE);
      imaginary += piece[i] * sin (2 * G_PI * bin * i / SID_PIECE);
    }
    near += 2 * (real * real + imaginary * imaginary) / SID_PIECE;
  }
  return near / energy;
}

/* A tone moves with the speed, and keeps the stated distance from the noise. */
static void
test_speed_and_noise (void)
{
  g_autoptr (SidStage) stage = sid_stage_new (1);
  g_autoptr (SidScene) scene = sid_scene_new (stage);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (SidFloats) tone = sid_floats_new (SID_LONGEST_SOURCE);

  for (guint i = 0; i < SID_LONGEST_SOURCE; i++)
    tone[i] = 0.1 * sin (2 * G_PI * 1000 * i / SID_SCENE_RATE);
  g_assert_cmpuint (sid_scene_source (0), ==, SID_PIECE);
  for (guint speed = 0; speed < SID_SPEEDS; speed++) {
    sid_scene_draw_room (scene, random);
    sid_scene_draw_microphone (scene, random, 3);
    sid_scene_draw_noise (scene, random, 10);

    const gdouble share =
        share_near (sid_scene_play (scene, random, tone, speed),
            1000.0 * sid_scene_source (speed) / SID_PIECE);
    const gdouble snr = 10 * log10 (share / (1 - share));

    g_assert_cmpuint (sid_scene_source (speed), <=, SID_LONGEST_SOURCE);
    g_assert_cmpfloat (snr, >, 9.5);
    g_assert_cmpfloat (snr, <, 45);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/voice-scene/speed-and-noise", test_speed_and_noise);
  return g_test_run ();
}
