/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/check.h"
#include "support/meeting.h"

#include "network/catalogue.h"
#include "roster/live-enrolment.h"
#include "tracking/profiles.h"
#include "tracking/refinement.h"
#include "tracking/tracker.h"

#include <malloc.h>

#define EMBEDDING_SIZE 192
#define SCRIPT(...) ((const Line[]){ __VA_ARGS__, { 0 } })

typedef struct
{
  SidTracker *tracker;
  SidTrackOptions options;
  SidDecisionOptions decision;
  guint64 now, covered;
  guint64 longest_wait; /* from the end of some time until it was covered */
  GArray *turns; /* the final ones, with interned names */
  GArray *guesses; /* the early ones; @end is when they came */
  void (*alter) (SidScores *scores);

  /* For a stream with stretches. */
  SidScoreLayout layout;
  GRand *noise;
  gdouble spoken; /* where the next stretch starts, in seconds */
} Fixture;

static void
collect (const SidTurn *turn, guint64 from, guint64 to, gpointer data)
{
  Fixture *f = data;

  g_assert_cmpuint (from, ==, f->covered);
  f->covered = to;
  if (to > from)
    f->longest_wait = MAX (f->longest_wait, f->now - to);
  if (!turn || turn->stage == SID_TURN_OPEN)
    return;

  SidTurn copy = *turn;

  if (turn->status == SID_STATUS_IDENTIFIED || !f->options.guests)
    g_assert_true (turn->confidence >= 0 && turn->confidence <= 1.0001f);
  else if (f->layout.stretch_delay > 0)
    g_assert_false (turn->confidence < 0 || turn->confidence > 1.0001f);
  else
    g_assert_true (isnan (turn->confidence));
  copy.speaker = g_intern_string (turn->speaker);
  if (turn->stage == SID_TURN_EARLY)
    copy.end = f->now;
  g_array_append_val (
      turn->stage == SID_TURN_FINAL ? f->turns : f->guesses, copy);
}

static void
set_up (Fixture *f, gconstpointer data)
{
  f->tracker = sid_tracker_new (collect, f);
  f->turns = g_array_new (FALSE, FALSE, sizeof (SidTurn));
  f->guesses = g_array_new (FALSE, FALSE, sizeof (SidTurn));
  sid_options_init (sid_track_options, &f->options);
  sid_options_init (sid_decision_options, &f->decision);
  sid_tracker_set_speakers (f->tracker, &meeting_layout, meeting_names);
}

static void
tear_down (Fixture *f, gconstpointer data)
{
  sid_tracker_free (f->tracker);
  g_array_unref (f->turns);
  g_array_unref (f->guesses);
  g_clear_pointer (&f->noise, g_rand_free);
}

static void
play (Fixture *f, const Line *script)
{
  g_autoptr (GPtrArray) records = meeting_records (script);

  sid_tracker_set_options (f->tracker, &f->options, &f->decision);
  for (guint i = 0; i < records->len; i++) {
    if (f->alter)
      f->alter (records->pdata[i]);
    f->now += MEETING_HOP;
    sid_tracker_push (
        f->tracker, records->pdata[i], f->now - MEETING_HOP, f->now);
  }
}

#define TURN(f, index) (&g_array_index ((f)->turns, SidTurn, index))

static void
assert_speakers (Fixture *f, const gchar *expected)
{
  g_autoptr (GString) names = g_string_new (NULL);

  sid_tracker_finish (f->tracker);
  g_assert_cmpuint (f->covered, ==, f->now);
  for (guint i = 0; i < f->turns->len; i++)
    g_string_append_printf (names, "%s%s", i ? " " : "", TURN (f, i)->speaker);
  g_assert_cmpstr (names->str, ==, expected);
}

static void
test_turns (Fixture *f, gconstpointer data)
{
  const gdouble starts[] = { 1, 5, 8.5, 14.5 }, ends[] = { 5, 8, 12.5, 16.5 },
                azimuths[] = { 0, 90, 200, 200 };

  play (f,
      SCRIPT ({ 1, NOBODY }, { 4, ANN, 0 }, { 3, BOB, 90 }, { 0.5, NOBODY },
          { 2, CLEO, 200 }, { 0.6, NOBODY }, { 1.4, CLEO, 200 }, { 2, NOBODY },
          { 2, CLEO, 200 }));
  assert_speakers (f, "Ann Bob Cleo Cleo");
  g_assert_cmpuint (f->guesses->len, ==, 4);
  for (guint i = 0; i < 4; i++) {
    const SidTurn *guess = &g_array_index (f->guesses, SidTurn, i);

    assert_near (TURN (f, i)->start / 1e9, starts[i], 0.11);
    assert_near (TURN (f, i)->end / 1e9, ends[i], 0.11);
    assert_near (remainder (TURN (f, i)->azimuth - azimuths[i], 360), 0, 2);
    g_assert_cmpfloat (TURN (f, i)->confidence, >, 0.85);
    g_assert_cmpstr (guess->speaker, ==, TURN (f, i)->speaker);
    assert_near (guess->start / 1e9, starts[i], 0.21);
    g_assert_cmpfloat (guess->end / 1e9, <=, starts[i] + 1);
  }
}

static void
test_latency (Fixture *f, gconstpointer data)
{
  const gdouble latencies[] = { 0, 0.25, 1, 8 };

  for (guint i = 0; i < G_N_ELEMENTS (latencies); i++) {
    f->options.latency = latencies[i];
    f->longest_wait = 0;
    play (f, SCRIPT ({ 5, ANN, NAN }, { 2, NOBODY }, { 5, BOB, NAN }));
    sid_tracker_finish (f->tracker);
    assert_near (f->longest_wait / 1e9, floor (latencies[i] * 10) / 10, 1e-9);
  }
}

static void
test_silence (Fixture *f, gconstpointer data)
{
  f->decision.min_speech = 0.2;
  play (f, SCRIPT ({ 5, NOBODY }, { 0.1, ANN, 0 }, { 5, NOBODY }));
  assert_speakers (f, "");
  g_assert_cmpuint (f->guesses->len, ==, 0);
}

static void
test_swapped_seats (Fixture *f, gconstpointer data)
{
  f->options.guests = TRUE;
  play (f,
      SCRIPT ({ 20, ANN, 0 }, { 20, BOB, 90 }, { 20, FIRST_GUEST, 180 },
          { 3, NOBODY }, { 4, ANN, 90 }, { 4, BOB, 180 }, { 4, FIRST_GUEST, 0 },
          { 4, ANN, 90 }));
  assert_speakers (f, "Ann Bob guest-1 Ann Bob guest-1 Ann");
}

static void
test_stranger_in_a_known_seat (Fixture *f, gconstpointer data)
{
  play (f, SCRIPT ({ 60, ANN, 0 }, { 4, FIRST_GUEST, 0 }, { 4, ANN, 0 }));
  assert_speakers (f, "Ann unknown Ann");
  g_assert_true (TURN (f, 1)->status == SID_STATUS_UNKNOWN);
}

static void
test_guests_return (Fixture *f, gconstpointer data)
{
  f->options.guests = TRUE;
  f->options.latency = 5;
  play (f,
      SCRIPT ({ 6, FIRST_GUEST + 1, NAN }, { 6, FIRST_GUEST, NAN },
          { 200, ANN, NAN }, { 300, NOBODY }, { 3, FIRST_GUEST, NAN },
          { 3, FIRST_GUEST + 1, NAN }));
  assert_speakers (f, "guest-1 guest-2 Ann guest-2 guest-1");
  g_assert_true (isnan (TURN (f, 0)->azimuth));
}

static void
test_closed_set (Fixture *f, gconstpointer data)
{
  f->decision.closed_set = TRUE;
  play (f, SCRIPT ({ 6, FIRST_GUEST, NAN }));
  sid_tracker_finish (f->tracker);
  g_assert_cmpuint (f->turns->len, >, 0);
  for (guint i = 0; i < f->turns->len; i++)
    g_assert_true (TURN (f, i)->status == SID_STATUS_IDENTIFIED);
}

static void
make_ranks (SidScores *scores)
{
  for (guint s = 0; s < FIRST_GUEST; s++)
    scores->values[s] = scores->values[s] / 3 - 80;
}

static void
test_scores_that_only_rank (Fixture *f, gconstpointer data)
{
  sid_tracker_set_speakers (
      f->tracker, &(SidScoreLayout){ FIRST_GUEST }, meeting_names);
  f->alter = make_ranks;
  play (f, SCRIPT ({ 4, BOB, 0 }, { 4, ANN, 90 }, { 4, BOB, 90 }));
  assert_speakers (f, "Bob Ann Bob");
}

/* More voices come than there are profiles, and the one who matters stays. */
static void
test_many_voices (Fixture *f, gconstpointer data)
{
  Line script[2 * SID_MAX_PROFILES + 3] = { { 30, FIRST_GUEST, 0 } };

  for (gint i = 1; i <= 2 * SID_MAX_PROFILES; i++)
    script[i] = (Line){ 3, FIRST_GUEST + i, i * 100 % 360 };
  script[2 * SID_MAX_PROFILES + 1] = script[0];
  f->options = (SidTrackOptions){ 600, 1, TRUE };
  play (f, script);
  sid_tracker_finish (f->tracker);
  g_assert_cmpuint (f->turns->len, >, SID_MAX_PROFILES);
  g_assert_cmpstr (TURN (f, f->turns->len - 1)->speaker, ==, "guest-1");
}

static void
swap_first_two (SidScores *scores)
{
  const gfloat first = scores->values[0];

  scores->values[0] = scores->values[1];
  scores->values[1] = first;
}

static void
test_new_speakers (Fixture *f, gconstpointer data)
{
  play (f, SCRIPT ({ 4, CLEO, 0 }, { 4, ANN, 90 }));
  sid_tracker_set_speakers (f->tracker, &meeting_layout,
      (const gchar *[]){ "Bob", "Ann", "Dev", NULL });
  f->alter = swap_first_two;
  play (f, SCRIPT ({ 4, ANN, 90 }, { 4, BOB, 200 }));
  assert_speakers (f, "Cleo Ann Bob");
  assert_near ((TURN (f, 1)->end - TURN (f, 1)->start) / 1e9, 8, 0.21);
}

static void
spoil (SidScores *scores)
{
  scores->values[ANN] = scores->values[FIRST_GUEST] =
      scores->direction.seat[0] = NAN;
  scores->values[BOB] = INFINITY;
}

static void
test_spoilt_record (Fixture *f, gconstpointer data)
{
  play (f, SCRIPT ({ 3, ANN, 0 }));
  f->alter = spoil;
  play (f, SCRIPT ({ 0.1, ANN, 0 }));
  f->alter = NULL;
  play (f, SCRIPT ({ 3, ANN, 0 }, { 3, CLEO, 90 }, { 3, ANN, 0 }));
  assert_speakers (f, "Ann Cleo Ann");
}

/* As for a file, with the constants of the shipped voice model. */
static void
set_up_stretches (Fixture *f, gconstpointer data)
{
  set_up (f, data);
  f->noise = g_rand_new_with_seed (0);
  f->options.guests = TRUE;
  f->options.latency = 3600;
  sid_tracker_init_decision (&f->decision);
  f->layout = meeting_layout;
  f->layout.embedding_size = EMBEDDING_SIZE;
  f->layout.stretch_delay = 10 * MEETING_HOP;
  g_assert_true (sid_model_description_read (sid_catalogue_get (SID_JOB_EMBED),
      "similarity", sid_similarity_options, &f->layout.similarity, NULL));
  sid_tracker_set_speakers (f->tracker, &f->layout, meeting_names);
}

/* A stretch whose embedding has a @share of the voice @other. */
static void
say_like (Fixture *f, gint voice, gdouble seconds, gint other, gdouble share)
{
  g_autofree SidScores *stretch = g_malloc0 (SID_SCORES_SIZE (&f->layout));
  g_autoptr (GRand) own = g_rand_new_with_seed (voice + 1);
  g_autoptr (GRand) others = g_rand_new_with_seed (other + 1);
  gfloat *embedding = SID_SCORES_EMBEDDING (stretch, &f->layout);
  const gdouble noise = sqrt (f->layout.similarity.noise / seconds);

  f->spoken += seconds;
  *stretch = (SidScores){ .span = llround (seconds * 1e9),
    .lag = f->now - llround (f->spoken * 1e9),
    .speech = seconds,
    .new_speech = seconds,
    .embedded = seconds,
    .stretch = TRUE };
  for (gint s = 0; s < (gint) f->layout.n_speakers; s++)
    stretch->values[s] = s == voice ? 10 : -10;
  for (guint i = 0; i < EMBEDDING_SIZE; i++)
    embedding[i] = (1 - share) * g_rand_double_range (own, -1, 1) +
        share * g_rand_double_range (others, -1, 1) +
        noise * g_rand_double_range (f->noise, -1, 1);
  if (f->alter)
    f->alter (stretch);
  sid_tracker_set_options (f->tracker, &f->options, &f->decision);
  sid_tracker_push_stretch (f->tracker, stretch, f->now);
}

static void
say (Fixture *f, gint voice, gdouble seconds)
{
  say_like (f, voice, seconds, voice, 0);
}

/* Lets the time of the stretches so far pass. */
static void
catch_up (Fixture *f)
{
  while (f->now < f->spoken * 1e9) {
    f->now += 5 * MEETING_HOP;
    sid_tracker_push (f->tracker, NULL, f->now - 5 * MEETING_HOP, f->now);
  }
}

/* Each digit is a voice, which says two stretches. */
static void
converse (Fixture *f, const gchar *voices)
{
  for (; *voices; voices++) {
    say (f, *voices - '0', 3);
    say (f, *voices - '0', 3);
    catch_up (f);
  }
}

static void
test_overlap (Fixture *f, gconstpointer data)
{
  say (f, ANN, 4);
  say (f, ANN, 4);
  f->spoken = 5;
  converse (f, "1");
  assert_speakers (f, "Ann Bob");
  assert_near (TURN (f, 0)->end / 1e9, 8, 1e-6);
  assert_near (TURN (f, 1)->start / 1e9, 5, 1e-6);
  assert_near (TURN (f, 1)->end / 1e9, 11, 1e-6);
}

/* The second voice is mixed with the first, and sounds more like that. */
static void
test_overlap_is_two_people (Fixture *f, gconstpointer data)
{
  converse (f, "34");
  f->spoken += 2;
  say (f, 3, 4);
  f->spoken -= 3;
  say_like (f, 4, 2, 3, 0.55);
  f->spoken += 1;
  catch_up (f);
  assert_speakers (f, "guest-1 guest-2 guest-1 guest-2");
}

static void
put_under_another (SidScores *stretch)
{
  stretch->new_speech = 0;
  stretch->embedded = 0.4f;
}

/* Live and with nobody enrolled, a second voice cuts in for @seconds, and is
 * never heard alone meanwhile. */
static void
cut_in (Fixture *f, gdouble seconds)
{
  f->options.latency = 1;
  f->layout.n_speakers = 0;
  sid_tracker_set_speakers (f->tracker, &f->layout, (const gchar *[]){ NULL });
  converse (f, "3");
  say (f, 3, 4);
  f->spoken -= seconds;
  f->alter = put_under_another;
  say (f, 4, seconds);
  f->alter = NULL;
  catch_up (f);
}

static void
shorten_span (SidScores *stretch)
{
  stretch->span = 3 * MEETING_HOP;
}

/* The embeddings are equally good, and only the lengths of the turns differ. */
static void
test_short_turn_is_doubted (Fixture *f, gconstpointer data)
{
  const gint voices[] = { ANN, FIRST_GUEST };

  converse (f, "03");
  f->alter = shorten_span;
  for (guint i = 0; i < G_N_ELEMENTS (voices); i++)
    say (f, voices[i], 3);
  catch_up (f);
  assert_speakers (f, "Ann guest-1 Ann guest-1");
  for (guint i = 0; i < G_N_ELEMENTS (voices); i++) {
    g_assert_cmpfloat (TURN (f, i)->confidence, >, 0.95);
    assert_near (TURN (f, 2 + i)->confidence, 0.7, 0.05);
  }
}

static void
test_overlap_is_doubted (Fixture *f, gconstpointer data)
{
  converse (f, "01");
  say (f, ANN, 4);
  f->spoken -= 3;
  f->alter = shorten_span;
  say (f, BOB, 2);
  f->spoken += 1;
  catch_up (f);
  assert_speakers (f, "Ann Bob Ann Bob");
  g_assert_cmpfloat (TURN (f, 2)->confidence, >, 0.95);
  assert_near (TURN (f, 3)->confidence, 0.45, 0.05);
}

/* Ann stops while Bob speaks for @seconds, and then goes on. */
static void
interrupt (Fixture *f, gdouble seconds)
{
  converse (f, "1");
  say (f, ANN, 3);
  say (f, BOB, seconds);
  say (f, ANN, 3);
  catch_up (f);
}

static void
test_word_within_a_turn (Fixture *f, gconstpointer data)
{
  interrupt (f, 0.4);
  assert_speakers (f, "Bob Ann Bob");
  assert_near ((TURN (f, 1)->end - TURN (f, 1)->start) / 1e9, 6.4, 1e-6);
}

static void
test_reply_ends_a_turn (Fixture *f, gconstpointer data)
{
  interrupt (f, 1);
  assert_speakers (f, "Bob Ann Bob Ann");
}

static void
test_no_pause_within_a_turn (Fixture *f, gconstpointer data)
{
  f->options.max_pause = 0.2;
  interrupt (f, 0.4);
  assert_speakers (f, "Bob Ann Bob Ann");
}

static void
test_newcomer_under_another (Fixture *f, gconstpointer data)
{
  cut_in (f, 2.5);
  converse (f, "4");
  assert_speakers (f, "guest-1 guest-2");
  assert_near (TURN (f, 1)->start / 1e9, 7.5, 1e-6);
}

static void
test_word_under_another (Fixture *f, gconstpointer data)
{
  cut_in (f, 0.4);
  converse (f, "3");
  assert_speakers (f, "guest-1 unknown");
}

/* With the built-in network's constants. The room makes up so much of each
 * vector that two voices pass the threshold for one. */
static void
test_shared_room (Fixture *f, gconstpointer data)
{
  g_autoptr (GString) expected = g_string_new (NULL);

  sid_options_init (sid_similarity_options, &f->layout.similarity);
  f->layout.similarity.noise = 0.5;
  /* A stream of another kind makes the tracker start afresh. */
  sid_tracker_set_speakers (f->tracker, &meeting_layout, meeting_names);
  sid_tracker_set_speakers (f->tracker, &f->layout, meeting_names);
  for (guint i = 0; i < 12; i++) {
    say_like (f, 3 + i % 3, 5, 9, 0.58);
    g_string_append_printf (expected, "%sguest-%u", i ? " " : "", i % 3 + 1);
  }
  catch_up (f);
  assert_speakers (f, expected->str);
}

/* Two people's first words are alike, which only their later speech shows to be
 * chance. */
static void
test_early_mistake (Fixture *f, gconstpointer data)
{
  say_like (f, 3, 3, 4, 0.35);
  say_like (f, 4, 3, 3, 0.35);
  converse (f, "3434");
  assert_speakers (f, "guest-1 guest-2 guest-1 guest-2 guest-1 guest-2");
}

static void
test_a_hundred_return (Fixture *f, gconstpointer data)
{
  g_autoptr (GString) expected = g_string_new (NULL);

  for (guint i = 0; i < 300; i++) {
    const guint guest = i < 100 ? i : i * 37 % 100;

    say (f, FIRST_GUEST + guest, 3);
    say (f, FIRST_GUEST + guest, 3);
    f->spoken += 2;
    catch_up (f);
    g_string_append_printf (expected, "%sguest-%u", i ? " " : "", guest + 1);
  }
  assert_speakers (f, expected->str);
}

/* Four people, and thousands of scraps that are like nobody. */
static void
test_ten_hours (Fixture *f, gconstpointer data)
{
  gsize early_heap = 0;
  gint scrap = 100;

  f->options.latency = 60;
  for (guint minute = 0; minute < 600; minute += 4) {
    for (guint i = 0; i < 20; i++) {
      say (f, FIRST_GUEST + i % 4, 8);
      say (f, scrap++, 0.5);
      f->spoken += 3.5;
    }
    catch_up (f);
    for (guint i = 0; i < f->turns->len; i++) {
      const SidTurn *turn = TURN (f, i);
      const guint slot = turn->start / (120 * MEETING_HOP);

      if (turn->start % (120 * MEETING_HOP) == 0)
        g_assert_cmpuint (turn->guest, ==, slot % 4 + 1);
    }
    g_assert_cmpuint (f->turns->len, >=, 10);
    g_array_set_size (f->turns, 0);
    if (minute == 240)
      early_heap = mallinfo2 ().uordblks;
  }
  g_assert_cmpuint (mallinfo2 ().uordblks, <, early_heap + 200000);
}

static guint
count_guests (Fixture *f)
{
  guint most = 0;

  sid_tracker_finish (f->tracker);
  for (guint i = 0; i < f->turns->len; i++)
    most = MAX (most, TURN (f, i)->guest);
  return most;
}

static void
test_fewer_speakers (Fixture *f, gconstpointer data)
{
  f->options.max_speakers = 2;
  converse (f, "345345");
  g_assert_cmpuint (count_guests (f), ==, 2);
}

/* Two voices are so alike that only the count parts them. */
static void
test_more_speakers (Fixture *f, gconstpointer data)
{
  f->options.min_speakers = 3;
  for (guint i = 0; i < 6; i++)
    say_like (f, 3, 8, 4 + i % 3, i % 3 == 2 ? 1 : 0.3);
  catch_up (f);
  assert_speakers (f, "guest-1 guest-2 guest-3 guest-1 guest-2 guest-3");
}

/* Two people who are somewhat alike are not joined to make room for a
 * scrap. */
static void
test_a_scrap_takes_nobodys_place (Fixture *f, gconstpointer data)
{
  f->options.min_speakers = f->options.max_speakers = 2;
  for (guint i = 0; i < 8; i++)
    say_like (f, 3 + i / 2 % 2, 4, 9, 0.45);
  say (f, 5, 1.2);
  catch_up (f);
  g_assert_cmpuint (count_guests (f), ==, 2);
  g_assert_cmpuint (f->turns->len, >=, 4);
  for (guint i = 0; i < 4; i++)
    g_assert_cmpuint (TURN (f, i)->guest, ==, i % 2 + 1);
}

/* The roster changes while one of Ann's turns is held. */
static void
test_new_roster (Fixture *f, gconstpointer data)
{
  f->options.latency = 2;
  converse (f, "20");
  sid_tracker_set_speakers (
      f->tracker, &f->layout, (const gchar *[]){ "Bob", "Ann", "Dev", NULL });
  f->alter = swap_first_two;
  converse (f, "010");
  assert_speakers (f, "Cleo Ann Bob Ann");
  assert_near ((TURN (f, 1)->end - TURN (f, 1)->start) / 1e9, 12, 1e-6);
}

static void
spoil_embedding (SidScores *scores)
{
  scores->values[FIRST_GUEST + MEETING_VOICE_SIZE] = NAN;
}

static void
spoil_seconds (SidScores *scores)
{
  scores->new_speech = scores->embedded = INFINITY;
}

static void
spoil_time (SidScores *scores)
{
  scores->span = G_MAXUINT64;
  scores->lag = G_MININT64;
}

static void
test_spoilt_stretches (Fixture *f, gconstpointer data)
{
  void (*const faults[]) (
      SidScores *) = { spoil, spoil_embedding, spoil_seconds, spoil_time };

  converse (f, "0");
  for (guint i = 0; i < G_N_ELEMENTS (faults); i++) {
    f->alter = faults[i];
    say (f, ANN, 0.5);
  }
  f->alter = NULL;
  converse (f, "0310");
  sid_tracker_finish (f->tracker);
  /* The spoilt ones may be nobody's. */
  for (guint i = f->turns->len; i-- > 0;) {
    if (TURN (f, i)->end - TURN (f, i)->start <= 20 * MEETING_HOP &&
        TURN (f, i)->status == SID_STATUS_UNKNOWN && !TURN (f, i)->guest)
      g_array_remove_index (f->turns, i);
  }
  while (f->turns->len > 4 && g_str_equal (TURN (f, 1)->speaker, "Ann"))
    g_array_remove_index (f->turns, 1);
  assert_speakers (f, "Ann guest-1 Bob Ann");
}

/* Eight items of two voices, each of which has a noise of its own. The first
 * voice is in two clusters, and one of its items is with the second voice. */
static void
test_refinement (void)
{
  const guint voices[] = { 0, 0, 0, 0, 0, 0, 1, 1 },
              mended[] = { 0, 0, 0, 0, 0, 0, 6, 6 };
  guint firsts[] = { 0, 0, 0, 3, 3, 5, 5, 5 },
        labels[] = { 7, 7, 7, 8, 8, 9, 9, 9 };
  gfloat products[8][8];
  SidSupport supports[8];
  SidSimilarity constants;
  SidAgglomeration problem = { &constants, 8, supports, *products, 8 };

  sid_options_init (sid_similarity_options, &constants);
  for (guint i = 0; i < 8; i++) {
    supports[i] = sid_support (3, FALSE);
    for (guint j = 0; j < 8; j++)
      products[i][j] = 4.5f * ((voices[i] == voices[j]) + (i == j));
  }
  problem.labels = labels;
  sid_refine (&problem, firsts);
  g_assert_cmpuint (firsts[4], ==, 3);
  g_assert_cmpuint (firsts[7], ==, 5);
  problem.labels = NULL;
  sid_refine (&problem, firsts);
  g_assert_cmpmem (firsts, sizeof firsts, mended, sizeof mended);
}

/* Each line's frames hold the number of its voice. */
static SidSpeech *
enroll_live (const Line *script, GError **error)
{
  g_autoptr (SidRecipe) recipe = sid_recipe_parse ("blank", "", NULL);
  g_autoptr (SidLiveEnrolment) enrolment =
      sid_live_enrolment_new ("Dev", recipe, 6, TRUE);
  const guint n_floats =
      SID_FRAME_FLOATS (sid_feature_dimensions (&recipe->features));
  g_autofree gfloat *frame = g_new (gfloat, n_floats);
  const guint64 step = 10000000;
  guint64 time = 77 * step;

  for (const Line *line = script; line->seconds > 0; line++) {
    const SidTurn turn = { SID_TURN_OPEN, .guest = line->voice,
      .speaker = "unknown" };

    for (guint i = 0; i < n_floats; i++)
      frame[i] = i == 0 ? line->voice : 1;
    for (glong i = lround (line->seconds * 100);
         i > 0 && !sid_live_enrolment_is_over (enrolment); i--, time += step) {
      sid_live_enrolment_add_frames (enrolment, 0, time, frame, 1);
      sid_live_enrolment_add_turn (enrolment, &turn, time, time + step);
    }
  }
  return sid_live_enrolment_result (enrolment, error);
}

static void
test_one_voice_enrolment (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (SidSpeech) speech =
      enroll_live (SCRIPT ({ 1, 2 }, { 4, 1 }, { 2, 2 }, { 9, 1 }), NULL);
  const GArray *frames = speech->frames[0];

  assert_near (sid_speech_seconds (speech), 6, 0.011);
  for (gsize i = 0; i < frames->len; i++)
    g_assert_cmpfloat (
        ((const gfloat *)
                frames->data)[i * SID_FRAME_FLOATS (speech->dimensions)],
        ==, 1);
  g_assert_null (enroll_live (SCRIPT ({ 4, 1 }, { 6, 2 }, { 9, 1 }), &error));
  g_assert_nonnull (strstr (error->message, "Several people spoke"));
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const gchar *path;
    void (*test) (Fixture *, gconstpointer);
  } tests[] = {
    { "/tracker/turns", test_turns },
    { "/tracker/latency", test_latency },
    { "/tracker/silence", test_silence },
    { "/tracker/swapped-seats", test_swapped_seats },
    { "/tracker/stranger-in-a-known-seat", test_stranger_in_a_known_seat },
    { "/tracker/guests-return", test_guests_return },
    { "/tracker/closed-set", test_closed_set },
    { "/tracker/scores-that-only-rank", test_scores_that_only_rank },
    { "/tracker/many-voices", test_many_voices },
    { "/tracker/new-speakers", test_new_speakers },
    { "/tracker/spoilt-record", test_spoilt_record },
    { "/stretches/overlap", test_overlap },
    { "/stretches/overlap-is-two-people", test_overlap_is_two_people },
    { "/stretches/newcomer-under-another", test_newcomer_under_another },
    { "/stretches/word-under-another", test_word_under_another },
    { "/stretches/short-turn-is-doubted", test_short_turn_is_doubted },
    { "/stretches/overlap-is-doubted", test_overlap_is_doubted },
    { "/stretches/word-within-a-turn", test_word_within_a_turn },
    { "/stretches/reply-ends-a-turn", test_reply_ends_a_turn },
    { "/stretches/no-pause-within-a-turn", test_no_pause_within_a_turn },
    { "/stretches/shared-room", test_shared_room },
    { "/stretches/early-mistake", test_early_mistake },
    { "/stretches/a-hundred-return", test_a_hundred_return },
    { "/stretches/ten-hours", test_ten_hours },
    { "/stretches/fewer-speakers", test_fewer_speakers },
    { "/stretches/more-speakers", test_more_speakers },
    { "/stretches/a-scrap-takes-nobodys-place",
        test_a_scrap_takes_nobodys_place },
    { "/stretches/new-roster", test_new_roster },
    { "/stretches/spoilt", test_spoilt_stretches },
  };

  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (tests); i++)
    g_test_add (tests[i].path, Fixture, NULL,
        g_str_has_prefix (tests[i].path, "/stretches") ? set_up_stretches
                                                       : set_up,
        tests[i].test, tear_down);
  g_test_add_func ("/clusters/refinement", test_refinement);
  g_test_add_func ("/enrolment/one-voice", test_one_voice_enrolment);
  return g_test_run ();
}
