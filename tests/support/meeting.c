/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/meeting.h"

#include <math.h>

const SidScoreLayout meeting_layout = { FIRST_GUEST, MEETING_VOICE_SIZE, TRUE };
const gchar *const meeting_names[] = { "Ann", "Bob", "Cleo", NULL };

/* Uniform, with a variance of 1. */
static gfloat
draw (GRand *random)
{
  return g_rand_double_range (random, -sqrt (3), sqrt (3));
}

static void
speak (SidScores *scores, const Line *line, GRand *noise)
{
  g_autoptr (GRand) voice = g_rand_new_with_seed (line->voice + 1);

  scores->speech = 0.3f;
  scores->new_speech = 0.1f;
  for (gint s = 0; s < FIRST_GUEST; s++)
    scores->values[s] = (s == line->voice ? 3.f : -2.f) + 1.5f * draw (noise);
  for (guint i = 0; i < MEETING_VOICE_SIZE; i++)
    scores->values[FIRST_GUEST + i] = 0.35f * draw (voice) + draw (noise);
  if (isnan (line->azimuth))
    return;
  scores->direction.strength = 0.6f;
  scores->direction.azimuth =
      fmod (line->azimuth + 360 + 2 * draw (noise), 360);
  for (guint i = 0; i < SID_SEAT_SIZE; i++)
    scores->direction.seat[i] =
        -0.29 * cos ((scores->direction.azimuth - 45.0 * i) * G_PI / 180);
}

GPtrArray *
meeting_records (const Line *script)
{
  GPtrArray *records = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GRand) noise = g_rand_new_with_seed (0);

  for (const Line *line = script; line->seconds > 0; line++) {
    for (glong hop = lround (line->seconds * 1e9 / MEETING_HOP); hop > 0;
         hop--) {
      SidScores *scores = g_malloc0 (SID_SCORES_SIZE (&meeting_layout));

      scores->span = 3 * MEETING_HOP;
      scores->direction.azimuth = NAN;
      if (line->voice != NOBODY)
        speak (scores, line, noise);
      g_ptr_array_add (records, scores);
    }
  }
  return records;
}
