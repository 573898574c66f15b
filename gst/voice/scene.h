/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Plays dry speech in made-up rooms, through made-up microphones and noise, and
 * at other speeds, which stand for other people. All of it is one product of
 * spectra, a piece at a time. The convolution is circular, so a piece starts
 * in reverberation, as one cut from running speech does. */
#pragma once

#include <glib.h>

#define SID_SCENE_RATE 16000
#define SID_PIECE 16384 /* samples */
#define SID_SPEEDS 7 /* number 0 is the speech as it is */
/* The most dry samples that a piece takes. */
#define SID_LONGEST_SOURCE 19200

/* Tables that all scenes share. It never changes. */
typedef struct _SidStage SidStage;

SidStage *sid_stage_new (guint32 seed);
void sid_stage_free (SidStage *stage);

/* One thread's room, microphone and noise. @stage outlives it. */
typedef struct _SidScene SidScene;

SidScene *sid_scene_new (const SidStage *stage);
void sid_scene_free (SidScene *scene);

/* A scene is set by these three, in this order. */
void sid_scene_draw_room (SidScene *scene, GRand *random);

/* Draws band limits, and a response that wanders by about @colour dB. */
void sid_scene_draw_microphone (SidScene *scene, GRand *random, gdouble colour);

/* Draws a steady noise, mostly between @least_snr and 25 dB below the
 * speech. */
void sid_scene_draw_noise (SidScene *scene, GRand *random, gdouble least_snr);

/* The dry samples that make a piece at @speed. */
guint sid_scene_source (guint speed);

/* SID_PIECE samples, valid until the next call. */
const gfloat *sid_scene_play (
    SidScene *scene, GRand *random, const gfloat *dry, guint speed);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SidStage, sid_stage_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SidScene, sid_scene_free)
